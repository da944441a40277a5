//! Fits an imported map to a scenario: its play area, its cell size and its scale.

use posse_agent_core::Registries;
use posse_common::spec::{Invalid, parse};
use posse_common::units::Scale;
use posse_config::file::LengthUnit;
use posse_config::play_area::{ALL, Choice};
use posse_config::units::{Usage, read_position, read_tick};
use posse_maps::Map;
use serde_json::Value;

use crate::draft::Draft;
use crate::map_table::AREA;
use crate::overrides::Overrides;

/// The largest cell that the loader chooses, in metres. A default guard in cells then sees 7 m.
const LARGEST_CELL: f64 = 0.5;
/// The loader chooses cells so small that the shortest range has at least this many.
const CELLS_IN_A_RANGE: f64 = 8.0;

/// Sets the map's play area, closes a margin that the scenario does not use, and coarsens a fine map that an override
/// gives without a cell size. Returns the factor of that coarsening.
pub(crate) fn fit(
    map: &mut Map,
    draft: &Draft<'_>,
    overrides: &Overrides,
    registries: &Registries,
) -> Result<u32, Invalid> {
    let table = &draft.document["map"];
    name_area(map, &table[AREA]).map_err(|bad| bad.under(AREA).under("map"))?;
    if map.survey.is_none() {
        return Ok(1);
    }
    let usage = Usage::of(&draft.preview(overrides), registries);
    let for_another_map = draft.positions_for_another_map(overrides, map, registries);
    let mut placed = usage.positions(map.survey);
    placed.retain(|point| !for_another_map.contains(point));
    placed.extend(map.markers.iter().flat_map(|marker| &marker.points));
    match placed.into_iter().find(|&point| map.is_in_margin(point)) {
        _ if table[AREA] == ALL => {}
        None => _ = map.close_margin(),
        Some(_) if map.is_play_area_named() => {}
        Some(point) => map.warnings.push(format!(
            "the position {point}, in cells, is outside the building; if that is meant, set `map.area` to choose where to play"
        )),
    }
    if overrides.map.is_none() || table.get("coarsen").is_some() || table.get("cell_size").is_some() {
        return Ok(1);
    }
    let largest = usage.shortest_range.map_or(LARGEST_CELL, |range| range / CELLS_IN_A_RANGE);
    Ok(map.coarsen_to_at_most(largest.min(LARGEST_CELL)))
}

fn name_area(map: &mut Map, area: &Value) -> Result<(), Invalid> {
    match area {
        Value::Null => Ok(()),
        Value::String(word) if word == ALL => Ok(()),
        Value::String(_) => Err(Invalid::new(format!("expected a position [x, y], or \"{ALL}\""))),
        position => map.set_play_area(read_position(position, &map.survey)?),
    }
}

pub(crate) fn area_choice(map: &Map, table: &Value) -> Choice {
    match map.play_area() {
        _ if table[AREA] == ALL => Choice::All,
        Some(point) if map.is_play_area_named() => Choice::Named(point),
        inside => Choice::Inside(inside),
    }
}

/// The true size of a cell and length of a tick.
pub(crate) fn true_scale(map: &Map, run: &Value) -> Result<Scale, Invalid> {
    let tick = read_tick(&run["tick"]).map_err(|bad| bad.under("run.tick"))?;
    Scale::new(map.survey.map_or(Scale::DEFAULT.cell_metres(), |survey| survey.resolution), tick)
}

/// The scale of the defaults and of the built-in constants. In a scenario that counts in cells, they stay in cells.
pub(crate) fn scale_of_defaults(true_scale: Scale, run: &Value, uses_metres: bool) -> Result<Scale, Invalid> {
    let unit: Option<LengthUnit> = parse(run["defaults"].clone()).map_err(|bad| bad.under("run.defaults"))?;
    if unit.map_or(uses_metres, |unit| unit == LengthUnit::Metres) {
        return Ok(true_scale);
    }
    Scale::new(Scale::DEFAULT.cell_metres(), true_scale.tick_seconds())
}
