//! Reads an IntGrid layer as one feature for each value in use.

use std::collections::BTreeMap;

use posse_common::grid::Grid;
use posse_common::spec::Invalid;

use super::feature::{Area, Feature};
use super::meaning::Meaning;
use super::project::{Definitions, Layer};
use crate::lenient::Cells;

/// The identifiers that a project gives to a value and to the value's group.
#[derive(Clone, Copy, Default)]
struct ValueNames<'a> {
    own: Option<&'a str>,
    group: Option<&'a str>,
}

pub(super) fn features<'a>(layer: &'a Layer, definitions: &Definitions) -> Result<Vec<Feature<'a>>, Invalid> {
    let mut cells_by_value: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for (&value, index) in checked_values(layer)?.iter().zip(0..) {
        cells_by_value.entry(value).or_default().push(index);
    }
    let names = value_names(layer, definitions);
    let features = cells_by_value.into_iter().map(|(value, cells)| {
        let names = names.get(&i64::from(value)).filter(|_| value != 0).copied().unwrap_or_default();
        feature(layer, value, names, cells)
    });
    Ok(features.collect())
}

/// The layer's values, once their number is known to match the layer's size.
fn checked_values(layer: &Layer) -> Result<&[u32], Invalid> {
    let (width, height) = (layer.width.size(), layer.height.size());
    Grid::check_size(width, height)?;
    let Some(Cells::Listed(values)) = &layer.values else {
        return Err(Invalid::new("it has no `intGridCsv`; save the project with LDtk 0.8 or later"));
    };
    if values.len() as u64 != width * height {
        return Err(Invalid::new(format!("it has {} cells, but its size is {width}x{height}", values.len())));
    }
    Ok(values)
}

/// The names of the values that the project defines for `layer`. A definition with no `value` is numbered by its
/// position, from 1.
fn value_names<'a>(layer: &Layer, definitions: &'a Definitions) -> BTreeMap<i64, ValueNames<'a>> {
    let mut names = BTreeMap::new();
    let Some(definition) = definitions.layers.iter().find(|definition| definition.identifier == layer.name)
    else {
        return names;
    };
    let groups = definition.int_grid_values_groups.iter();
    let groups: BTreeMap<i64, &str> =
        groups.filter_map(|group| Some((group.uid.0, group.identifier.as_deref()?))).collect();
    for (entry, position) in definition.int_grid_values.iter().zip(1..) {
        let group = entry.group_uid.and_then(|uid| groups.get(&uid.0).copied());
        let value = entry.value.map_or(position, |number| number.0);
        names.insert(value, ValueNames { own: entry.identifier.as_deref(), group });
    }
    names
}

/// A value means what its own name and its group's name say, or else what its layer's name says.
fn feature<'a>(layer: &'a Layer, value: u32, names: ValueNames<'_>, cells: Vec<u32>) -> Feature<'a> {
    let [own, group] = [names.own, names.group].map(|name| name.map_or(Meaning::Unknown, Meaning::of));
    let named = if value == 0 { Meaning::Ignored } else { own.refined_by(group) };
    let is_guess = named == Meaning::Unknown;
    Feature {
        layer,
        name: names.own.map_or_else(|| value.to_string(), str::to_owned),
        value: Some(value),
        labels: names.group.map(str::to_owned).into_iter().collect(),
        meaning: if is_guess { Meaning::of(&layer.name) } else { named },
        is_guess,
        area: Area::Cells(cells),
    }
}
