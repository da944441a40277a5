//! Imports orthogonal Tiled maps, in XML (TMX) or JSON.
//!
//! The `tiled` crate is not used, because it reads no JSON and puts no limit on decompression.

mod canvas;
mod cells;
mod document;
mod item;
mod layers;
mod layout;
mod level;
mod objects;
mod project;
mod properties;
mod rasterize;
mod rule;
mod scan;
mod shape;
mod terrain;
mod tile;
mod tilesets;
mod walls;
mod world;
mod xml;

use std::path::Path;

use posse_common::spec::Invalid;

use self::layers::FlatLayer;
use self::level::Level;
use self::walls::WallRules;
pub(super) use self::world::world_error;
use crate::format::Format;
use crate::inputs::Inputs;
use crate::map::Map;
use crate::marker::misspelling_warnings;
use crate::names;

/// Imports a Tiled map. `asked` holds the `--walls` names, and is empty if walls are to be detected.
pub(super) fn import(inputs: &Inputs, text: &str, path: &Path, asked: &[String]) -> Result<Map, Invalid> {
    let level = Level::read(inputs, text, path)?;
    let missing = (!level.missing_tilesets.is_empty()).then(|| {
        format!(
            "what these missing tilesets say of walls and foliage is unknown: {}",
            names::join_truncated(level.missing_tilesets.clone())
        )
    });
    let mut walls = WallRules::choose(asked, &level).map_err(|bad| match &missing {
        Some(missing) => Invalid::new(format!("{bad}; also, {missing}")),
        None => bad,
    })?;
    let (raster, warnings) = terrain::build(&level, &mut walls)?;

    let mut map = Map::new(Format::Tiled, raster, walls.to_string());
    map.warnings = missing.into_iter().chain(level.project.warning.clone()).chain(warnings).collect();
    let objects = level.layers.iter().flat_map(|layer| &layer.objects);
    map.warnings.extend(misspelling_warnings(objects.map(|object| object.source.class_or_name())));
    map.facts = facts(&level, &walls);
    for layer in &level.layers {
        map.markers
            .extend(layer.objects.iter().filter_map(|object| object.marker(&level.layout, layer.offset)));
    }
    Ok(map)
}

fn facts(level: &Level, walls: &WallRules) -> Vec<(&'static str, String)> {
    let skipped = names::join_truncated(walls.skipped.iter().map(ToString::to_string));
    let facts = [
        ("not used as walls", Some(skipped).filter(|rules| !rules.is_empty())),
        ("layers", Some(level.layers.iter().map(describe).collect::<Vec<_>>().join(", "))),
        ("top-left cell", level.layout.describe_corner()),
        ("cell size", level.layout.describe_cells()),
        ("project", level.project.path.as_ref().map(|path| path.display().to_string())),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

fn describe(layer: &FlatLayer) -> String {
    if layer.is_tile_layer() {
        format!("{} ({} tiles)", layer.name(), layer.tile_counts.values().sum::<usize>())
    } else {
        format!("{} ({} objects)", layer.name(), layer.objects.len())
    }
}

#[cfg(test)]
mod tests {
    use super::document::Object;
    use super::*;

    /// Checks the tile and object counts of the public maps, which the public API does not expose.
    #[test]
    #[ignore = "needs POSSE_MAPS"]
    fn public_maps_have_their_published_tiles_and_objects() {
        let maps = std::path::PathBuf::from(std::env::var_os("POSSE_MAPS").expect("set POSSE_MAPS"));
        let expected = std::fs::read_to_string(maps.join("expected.tsv")).unwrap();
        let rows: Vec<&str> = expected
            .lines()
            .filter(|row| row.starts_with("tiled/") && !row.contains("expect=refuse"))
            .collect();
        assert!(!rows.is_empty());
        for row in rows {
            let fields: Vec<&str> = row.split('\t').collect();
            let path = maps.join(fields[0]);
            let Level { layout, layers, missing_tilesets, .. } =
                Level::read(&Inputs::default(), &std::fs::read_to_string(&path).unwrap(), &path).unwrap();
            let mut gid_sum = 0;
            let mut flipped = 0;
            let mut columns = std::collections::BTreeSet::new();
            let mut lines = std::collections::BTreeSet::new();
            let mut found = Vec::new();
            for (index, layer) in layers.iter().filter(|layer| layer.is_tile_layer()).enumerate() {
                let count = |x, y, number: u32| {
                    columns.insert(x);
                    lines.insert(y);
                    gid_sum += number & cells::GID_MASK;
                    flipped += u32::from(number > cells::GID_MASK);
                    Ok(())
                };
                layer.source.each_tile(count).unwrap();
                found.push(format!(
                    "tiles.{index}.{}={}",
                    layer.name().replace(' ', "%20"),
                    layer.tile_counts.values().sum::<usize>()
                ));
            }
            let objects = |wanted: fn(&Object) -> bool| {
                layers.iter().flat_map(|layer| &layer.objects).filter(|object| wanted(&object.source)).count()
            };
            found.extend([
                format!("tile_layers={}", found.len()),
                format!("gid_sum={gid_sum}"),
                format!("flipped={flipped}"),
                format!("objects={}", objects(|_| true)),
                format!("polylines={}", objects(|object| object.polyline.is_some())),
                format!("polygons={}", objects(|object| object.polygon.is_some())),
            ]);
            let (width, height) = (layout.size.0 as i64, layout.size.1 as i64);
            if row.contains("infinite=1") {
                let (left, top) = (columns.first().unwrap(), lines.first().unwrap());
                found.extend([
                    format!("min_x={left}"),
                    format!("min_y={top}"),
                    format!("max_x={}", left + width - 1),
                    format!("max_y={}", top + height - 1),
                ]);
            } else {
                assert_eq!(format!("{width} {height}"), fields[1..3].join(" "), "{row}");
            }
            assert!(
                missing_tilesets.is_empty() && found.iter().all(|fact| fields.contains(&fact.as_str())),
                "{found:?} for {row}"
            );
        }
    }
}
