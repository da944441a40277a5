//! Imports LDtk projects. IntGrid values, entities and tile layers give the terrain, and entities give the markers.

mod art;
mod entity;
mod feature;
mod int_grid;
mod markers;
mod meaning;
mod project;
mod rasterize;
mod walls;

use std::path::Path;

use posse_common::spec::{Invalid, within};

use self::feature::Feature;
use self::meaning::Meaning;
use self::project::{Definitions, Layer, LayerKind, Level, Project};
use self::rasterize::Canvas;
use self::walls::Walls;
use crate::format::Format;
use crate::inputs::Inputs;
use crate::map::Map;
use crate::marker::misspelling_warnings;
use crate::options::MapOptions;
use crate::raster::Raster;
use crate::{lenient, names};

/// LDtk's default grid size, in pixels.
const DEFAULT_CELL_SIZE: f64 = 16.0;

pub(super) fn import(inputs: &Inputs, text: &str, path: &Path, options: &MapOptions) -> Result<Map, Invalid> {
    let mut project: Project = lenient::from_json(text)?;
    let mut levels = project.take_levels();
    let level_names: Vec<String> = levels.iter().map(|level| level.identifier.clone()).collect();
    let level = &mut levels[choose_level(&level_names, options.level.as_deref())?];
    let layers = level.take_layers(inputs, path)?;
    let mut features = Vec::new();
    for layer in &layers {
        let in_layer = |bad| Invalid::new(format!("layer `{}`: {bad}", layer.name));
        features.extend(read_layer(layer, &project.defs).map_err(in_layer)?);
    }
    let walls = if options.walls.is_empty() {
        Walls::detect(&mut features, level)?
    } else {
        Walls::named(&mut features, &layers, &options.walls)?
    };
    let (raster, cell_size) = draw(level, &layers, &features, &walls)?;

    let mut map = Map::new(Format::Ldtk, raster, walls.description);
    map.facts.push(("level", level.identifier.clone()));
    map.facts.push(("levels", level_names.join(", ")));
    map.facts.push(("values", walls::inventory(&features)));
    if level_names.len() > 1 && options.level.is_none() {
        map.warnings.push(format!(
            "it has {} levels, and the first is used; --level takes {}",
            level_names.len(),
            names::join_truncated(level_names)
        ));
    }
    map.warnings.extend(walls.warnings);
    let others =
        features.iter().filter(|feature| !feature.is_on_grid() && feature.meaning.terrain().is_none());
    map.warnings.extend(misspelling_warnings(others.map(|entity| entity.name.as_str())));
    map.markers = markers::markers(&layers, cell_size);
    Ok(map)
}

/// The index of the level that `asked` gives by name, or else by number from 0. The default is the first level.
fn choose_level(levels: &[String], asked: Option<&str>) -> Result<usize, Invalid> {
    let asked = asked.unwrap_or("0");
    let by_number = asked.parse().ok().filter(|&number: &usize| number < levels.len());
    let found = levels.iter().position(|name| names::same(name, asked)).or(by_number);
    found.ok_or_else(|| Invalid::unknown("level", asked, levels.iter().map(String::as_str)).under("level"))
}

fn read_layer<'a>(layer: &'a Layer, definitions: &Definitions) -> Result<Vec<Feature<'a>>, Invalid> {
    within("__gridSize", layer.grid_size.0, 1.0..=1e6)?;
    match layer.kind {
        LayerKind::IntGrid => int_grid::features(layer, definitions),
        LayerKind::Entities => entity::features(layer),
        LayerKind::Tiles => Ok(Feature::of_tiles(layer).into_iter().collect()),
        LayerKind::Other => Ok(Vec::new()),
    }
}

/// The level's terrain, and the side of its cells in pixels.
fn draw(
    level: &Level,
    layers: &[Layer],
    features: &[Feature<'_>],
    walls: &Walls,
) -> Result<(Raster, f64), Invalid> {
    let is_drawn = |feature: &&Feature<'_>| match feature.meaning {
        Meaning::Terrain(_) | Meaning::Bridge => true,
        Meaning::Floor | Meaning::Passage => walls.are_the_rest,
        Meaning::Ignored | Meaning::Unknown => false,
    };
    let drawn: Vec<_> = features.iter().filter(is_drawn).collect();
    let first_layers_size = layers.first().map_or(DEFAULT_CELL_SIZE, |layer| layer.grid_size.0);
    let cell_size = rasterize::cell_size(drawn.iter().copied()).unwrap_or(first_layers_size);
    let mut canvas = Canvas::new(level, cell_size)?;
    canvas.check_work(&drawn)?;
    if walls.are_the_rest {
        canvas.wall_in(&drawn);
    }
    canvas.paint(&drawn);
    Ok((canvas.raster, cell_size))
}
