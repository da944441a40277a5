//! Upgrades the resolved scenarios that earlier releases stored in recordings and sweep folders.

use std::path::Path;

use posse_common::grid::Grid;
use posse_config::play_area;
use posse_maps::Inputs;

use crate::map_table::{self, AREA, Opened};

/// Rewrites a stored resolved scenario so that this release accepts it.
///
/// Earlier releases allowed `min_particles` above `particles` and treated the two as equal, so `min_particles` is
/// capped. They let belief live on every walkable cell, so a map with several areas gets `area = "all"`. Text that
/// needs no change, or is not TOML, is returned as it is.
pub fn upgrade_resolved(text: &str) -> String {
    let Ok(stored) = text.parse::<toml::Table>() else { return text.to_owned() };
    let mut upgraded = stored.clone();
    for (_, value) in &mut upgraded {
        cap_min_particles(value);
    }
    if let Some(toml::Value::Table(map)) = upgraded.get_mut("map")
        && !map.contains_key(AREA)
        && inline_grid(map).is_some_and(|grid| !play_area::is_connected(&grid))
    {
        map.insert(AREA.to_owned(), play_area::ALL.into());
    }
    if upgraded == stored { text.to_owned() } else { upgraded.to_string() }
}

fn inline_grid(map: &toml::Table) -> Option<Grid> {
    let (source, options) = map_table::split(&serde_json::json!(map)).ok()?;
    match source?.open(&Inputs::default(), Path::new(""), &options).ok()? {
        Opened::Inline(map) => map.to_grid().ok(),
        Opened::File(_) => None,
    }
}

fn cap_min_particles(value: &mut toml::Value) {
    match value {
        toml::Value::Array(items) => {
            for item in items {
                cap_min_particles(item);
            }
        }
        toml::Value::Table(table) => {
            let count = |key| table.get(key).and_then(toml::Value::as_integer);
            if let Some((least, most)) = count("min_particles").zip(count("particles")) {
                table.insert("min_particles".to_owned(), least.min(most).into());
            }
            for (_, value) in table {
                cap_min_particles(value);
            }
        }
        _ => {}
    }
}
