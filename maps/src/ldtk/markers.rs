//! Converts the entities that are guards, routes and so on to markers.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use serde_json::Value;

use super::project::{Entity, Field, Layer};
use crate::marker::{Marker, Role};
use crate::{lenient, names};

/// The fields that hold the name of another marker.
const REFERENCE_FIELDS: [&str; 2] = ["guard", "target"];

pub(super) fn markers(layers: &[Layer], cell_size: f64) -> Vec<Marker> {
    let entities = layers.iter().flat_map(|layer| layer.entities.iter().map(move |entity| (layer, entity)));
    let mut markers: Vec<Marker> =
        entities.filter_map(|(layer, entity)| marker(layer, entity, cell_size)).collect();
    respell_references(&mut markers);
    markers
}

/// Converts an entity to a marker, if its identifier names a role. A field that is a list of points extends the
/// marker's line, and any other field but `name` becomes a property.
fn marker(layer: &Layer, entity: &Entity, cell_size: f64) -> Option<Marker> {
    let role = Role::of(&entity.name)?;
    let to_cells = |x: f64, y: f64| {
        Point::new(((x + layer.offset_x.0) / cell_size) as f32, ((y + layer.offset_y.0) / cell_size) as f32)
    };
    let bounds = entity.rectangle();
    let centre = to_cells(bounds.left + bounds.width / 2.0, bounds.top + bounds.height / 2.0);
    let name = entity.field("name").map(property).unwrap_or_default();
    let name = name.as_str().unwrap_or_default();
    let corners =
        [to_cells(bounds.left, bounds.top), to_cells(bounds.left + bounds.width, bounds.top + bounds.height)];
    let points = if role.is_box() { corners.to_vec() } else { vec![centre] };
    let mut marker = Marker::new(role, name, entity.iid.clone(), entity.label(), points);
    let waypoint = |point: &Value| {
        let x = (lenient::number(point.get("cx")?)? + 0.5) * layer.grid_size.0;
        let y = (lenient::number(point.get("cy")?)? + 0.5) * layer.grid_size.0;
        Some(to_cells(x, y))
    };
    for field in &entity.fields {
        let value = property(field);
        if names::same(&field.name, "name") || value.is_null() {
            continue;
        }
        let line: Option<Vec<Point>> =
            value.as_array().and_then(|points| points.iter().map(waypoint).collect());
        if let Some(line) = line {
            marker.points.extend(line);
        } else {
            marker.properties.insert(field.name.to_lowercase(), value);
        }
    }
    Some(marker)
}

/// A field's value, with an enum in a scenario's spelling, a reference as the entity's id, and a list without its unset
/// entries.
fn property(field: &Field) -> Value {
    let convert = |value: &Value| match value.as_str() {
        Some(identifier) if field.kind.contains("Enum") => kebab_case(identifier).into(),
        _ => value.get("entityIid").unwrap_or(value).clone(),
    };
    match field.value.as_array() {
        Some(items) => items.iter().filter(|item| !item.is_null()).map(convert).collect(),
        None => convert(&field.value),
    }
}

/// Spells `Pick_up`, `PickUp` and `PICK_UP` as `pick-up`. LDtk capitalises identifiers, and allows no hyphen in them.
fn kebab_case(identifier: &str) -> String {
    let mut name = String::new();
    let mut follows_lower_case = false;
    for letter in identifier.chars() {
        if follows_lower_case && letter.is_uppercase() {
            name.push('-');
        }
        follows_lower_case = letter.is_lowercase();
        name.extend(letter.to_lowercase());
    }
    name.replace('_', "-")
}

/// Lets an enum such as `Old_Tom` refer to the marker whose name is the text `Old Tom`.
fn respell_references(markers: &mut [Marker]) {
    let as_enum = |name: &str| kebab_case(name).replace(' ', "-");
    let mut spellings: BTreeMap<String, String> =
        markers.iter().map(|marker| (as_enum(&marker.name), marker.name.clone())).collect();
    spellings.extend(markers.iter().map(|marker| (marker.name.clone(), marker.name.clone())));
    for marker in markers {
        for key in REFERENCE_FIELDS {
            if let Some(Value::String(name)) = marker.properties.get_mut(key)
                && let Some(spelling) = spellings.get(name)
            {
                name.clone_from(spelling);
            }
        }
    }
}
