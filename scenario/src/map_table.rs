//! A scenario's `[map]`: where its map comes from, and how to read it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use posse_common::geometry::Point;
use posse_common::grid::{Grid, Terrain};
use posse_common::schema::schema_of;
use posse_common::spec::{Invalid, Params, parse};
use posse_config::play_area;
use posse_maps::{Inputs, Map, MapOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::builtin;

/// The keys that each give a map.
pub(crate) const SOURCES: [&str; 4] = ["file", "text", "builtin", "cells"];
/// The key that chooses the play area.
pub(crate) const AREA: &str = "area";
/// The key that says whether guards are briefed with the floor plan.
pub(crate) const KNOWN: &str = "known";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Source {
    /// A Tiled, LDtk, ROS, Moving AI, picture or text map, relative to this file.
    File(String),
    /// A map with one row on each line: # is wall, . floor, 1 to 9 foliage and ~ see-through.
    Text(String),
    /// manor, museum, field, jungle or islands. For a level of your own, write `file = "level.tmx"` instead.
    Builtin(#[schemars(extend("enum" = builtin::map_names().collect::<Vec<_>>()))] String),
    /// An exact grid, for a map whose occlusion a text map would round.
    Cells {
        /// The number of cells in a row.
        #[schemars(range(min = 1))]
        width: u32,
        /// One byte for each cell, as in the protocol's `Grid`.
        base64: String,
    },
}

/// The schema of `[map]`, which has the key of each [`Source`] beside the options.
pub(crate) fn schema() -> Value {
    let mut table = schema_of::<MapOptions>();
    table["additionalProperties"] = false.into();
    for variant in schema_of::<Source>()["oneOf"].as_array().into_iter().flatten() {
        for (key, value) in variant["properties"].as_object().into_iter().flatten() {
            table["properties"][key] = value.clone();
            table["properties"][key]["description"] = variant["description"].clone();
        }
    }
    table["properties"][AREA] = json!({
        "description": "A point in the connected area where bodies start and belief lives, or all.",
        "anyOf": [schema_of::<Point>(), { "const": play_area::ALL }], });
    table["properties"][KNOWN] = json!({
        "description": "Whether guards are briefed with the floor plan. If not, they get only its size, and map what they see.",
        "type": "boolean",
        "default": true,
    });
    table
}

/// The value of `map.known`.
pub(crate) fn is_known(table: &Value) -> Result<bool, Invalid> {
    let known: Option<bool> = parse(table[KNOWN].clone()).map_err(|bad| bad.under(KNOWN).under("map"))?;
    Ok(known.unwrap_or(true))
}

/// Splits the table into its source, if it has one, and its options. It leaves out `area` and `known`.
pub(crate) fn split(table: &Value) -> Result<(Option<Source>, MapOptions), Invalid> {
    let not_a_table = || Invalid::new("it is a table; write `map.file = \"level.tmx\"`");
    let mut table: Params = table.as_object().cloned().ok_or_else(not_a_table)?;
    let known = || SOURCES.into_iter().chain(MapOptions::KEYS).chain([AREA, KNOWN]);
    if let Some(unknown) = table.keys().find(|key| known().all(|known| known != *key)) {
        return Err(Invalid::unknown("key", unknown, known()).under(unknown.escape_debug()));
    }
    table.remove(AREA);
    table.remove(KNOWN);
    let (source, options): (Params, Params) =
        table.into_iter().partition(|(key, _)| SOURCES.contains(&key.as_str()));
    if source.len() > 1 {
        return Err(Invalid::new(format!(
            "give only one of {}",
            source.keys().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(" and ")
        )));
    }
    let source = if source.is_empty() { None } else { Some(parse(source.into())?) };
    Ok((source, parse(options.into())?))
}

impl Source {
    /// The file to read, or else the map itself.
    pub(crate) fn open(
        self,
        inputs: &Inputs,
        scenario: &Path,
        options: &MapOptions,
    ) -> Result<Opened, Invalid> {
        let map = match self {
            Self::File(name) => {
                let path = inputs.beside(scenario, &name);
                let missing = || {
                    Invalid::new(format!(
                        "there is no file {}; a path is relative to the scenario",
                        path.display()
                    ))
                };
                return if inputs.exists(&path) {
                    Ok(Opened::File(path))
                } else {
                    Err(missing().under("file"))
                };
            }
            Self::Text(text) => Map::from_text(&text)
                .map_err(|bad| Invalid::new(format!("within it, {bad}")).under("text"))?,
            Self::Builtin(name) => {
                builtin::map(&name).and_then(Map::from_text).map_err(|bad| bad.under("builtin"))?
            }
            Self::Cells { width, base64 } => from_cells(width, &base64).map_err(|bad| bad.under("cells"))?,
        };
        map.adjusted(options).map(Box::new).map(Opened::Inline)
    }
}

pub(crate) enum Opened {
    File(PathBuf),
    Inline(Box<Map>),
}

fn from_cells(width: u32, base64: &str) -> Result<Map, Invalid> {
    let bytes = BASE64_STANDARD.decode(base64).map_err(|error| Invalid::new(error.to_string()))?;
    let height = (bytes.len() / width.max(1) as usize) as u32;
    let grid = Grid::new(width, height, bytes.into_iter().map(Terrain::try_from).collect::<Result<_, _>>()?)?;
    Ok(Map::from_grid(&grid))
}

/// A source that holds `grid` exactly, but for its fixtures, as text where that will do.
pub(crate) fn inline(grid: &Arc<Grid>) -> Source {
    let enclosed = grid
        .fixtures()
        .iter()
        .flat_map(|fixture| fixture.cells.cells())
        .filter(|&cell| grid.is_enclosed(cell));
    let map =
        Map::from_grid(&grid.with_changes(&enclosed.map(|cell| (cell, Terrain::FLOOR)).collect::<Vec<_>>()));
    let text = format!("{map}\n");
    if Map::from_text(&text).is_ok_and(|same| same.terrain() == map.terrain()) {
        return Source::Text(text);
    }
    let bytes: Vec<u8> = map.terrain().iter().map(|cell| cell.byte()).collect();
    Source::Cells { width: grid.width(), base64: BASE64_STANDARD.encode(bytes) }
}
