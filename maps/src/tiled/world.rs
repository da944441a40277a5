//! Tiled's `.world` files, which arrange several maps and have no terrain of their own.

use posse_common::spec::Invalid;
use serde_json::Value;

use crate::names;

/// The error for a world that was given in place of a map. The error lists the world's maps.
pub(crate) fn world_error(text: &str) -> Invalid {
    let world: Value = serde_json::from_str(text).unwrap_or_default();
    let strings = |list: &str, key: &'static str| {
        let entries = world[list].as_array().into_iter().flatten();
        entries.filter_map(move |entry| Some(entry[key].as_str()?.replace(char::is_control, "?")))
    };
    let patterns = strings("patterns", "regexp").map(|pattern| format!("the files that match `{pattern}`"));
    let maps = names::join_truncated(strings("maps", "fileName").chain(patterns));
    if maps.is_empty() {
        return Invalid::new("it is a Tiled world, and lists no maps");
    }
    Invalid::new(format!("it is a Tiled world; open one of its maps: {maps}"))
}
