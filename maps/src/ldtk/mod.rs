//! Imports LDtk projects. IntGrid layers give the terrain, and entities give the markers.

mod int_grid;
mod project;

use std::path::Path;

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Terrain;
use posse_common::spec::{Invalid, count_within, within};
use serde_json::Value;

use self::int_grid::IntGrid;
use self::project::{Definitions, Entity, Layer, Level, Project};
use crate::format::Format;
use crate::inputs::Inputs;
use crate::map::Map;
use crate::marker::{Marker, Role, misspelling_warnings};
use crate::options::MapOptions;
use crate::raster::{MAX_CELLS, Raster};
use crate::{lenient, names};

pub(super) fn import(inputs: &Inputs, text: &str, path: &Path, options: &MapOptions) -> Result<Map, Invalid> {
    let mut project: Project = lenient::from_json(text)?;
    let mut levels = project.take_levels();
    let level_names: Vec<String> = levels.iter().map(|level| level.identifier.clone()).collect();
    let level = &mut levels[choose_level(&level_names, options.level.as_deref())?];
    let layers = level.take_layers(inputs, path)?;
    let mut grids = Vec::new();
    for layer in layers.iter().filter(|layer| layer.kind == "IntGrid") {
        let in_layer = |bad| Invalid::new(format!("layer `{}`: {bad}", layer.name));
        grids.push(read_int_grid(layer, &project.defs).map_err(in_layer)?);
    }
    let walls = assign_terrain(&mut grids, &options.walls)?;
    let cell_size = cell_size(&grids, &layers);

    let mut map = Map::new(Format::Ldtk, rasterize(level, &grids, cell_size)?, walls);
    map.facts.push(("level", level.identifier.clone()));
    map.facts.push(("levels", level_names.join(", ")));
    map.facts.push(("values", list_candidates(&grids)));
    if level_names.len() > 1 && options.level.is_none() {
        map.warnings.push(format!(
            "it has {} levels, and the first is used; --level takes {}",
            level_names.len(),
            names::join_truncated(level_names)
        ));
    }
    let guesses: Vec<String> = grids.iter().flat_map(IntGrid::guesses).collect();
    if options.walls.is_empty() && !guesses.is_empty() {
        map.warnings.push(format!(
            "going by their layers, {}; --walls can name the walls",
            names::join_truncated(guesses)
        ));
    }
    let entities = layers.iter().flat_map(|layer| layer.entities.iter().map(move |entity| (layer, entity)));
    map.warnings.extend(misspelling_warnings(entities.clone().map(|(_, entity)| entity.name.as_str())));
    map.markers = entities.filter_map(|(layer, entity)| marker(layer, entity, cell_size)).collect();
    Ok(map)
}

fn read_int_grid<'a>(layer: &'a Layer, definitions: &Definitions) -> Result<IntGrid<'a>, Invalid> {
    let grid = IntGrid::new(layer, definitions)?;
    within("__gridSize", layer.grid_size.0, 1.0..=1e6)?;
    Ok(grid)
}

/// The index of the level that `asked` gives by name, or else by number from 0. The default is the first level.
fn choose_level(levels: &[String], asked: Option<&str>) -> Result<usize, Invalid> {
    let asked = asked.unwrap_or("0");
    let by_number = asked.parse().ok().filter(|&number: &usize| number < levels.len());
    let found = levels.iter().position(|name| names::same(name, asked)).or(by_number);
    found.ok_or_else(|| Invalid::unknown("level", asked, levels.iter().map(String::as_str)).under("level"))
}

/// Assigns a terrain to every IntGrid value, and describes the values that are walls. `asked` is `--walls`.
fn assign_terrain(grids: &mut [IntGrid<'_>], asked: &[String]) -> Result<String, Invalid> {
    let found: Vec<Vec<bool>> = grids.iter_mut().map(|grid| grid.assign_terrain(asked)).collect();
    for (index, name) in asked.iter().enumerate() {
        if name != "none" && found.iter().all(|in_grid| !in_grid[index]) {
            return Err(names::no_such_walls(name, &list_candidates(grids)));
        }
    }
    let walls: Vec<String> = grids
        .iter()
        .flat_map(|grid| grid.values(|terrain| terrain == Some(Terrain::WALL)))
        .map(|(name, _)| name)
        .collect();
    match (walls.is_empty(), asked.is_empty()) {
        (false, _) => Ok(names::join_truncated(walls)),
        (true, false) => Ok("none".to_owned()),
        (true, true) => Err(names::no_walls(&list_candidates(grids))),
    }
}

/// Lists the values that `--walls` can name, each with its number of cells.
fn list_candidates(grids: &[IntGrid<'_>]) -> String {
    let values = grids
        .iter()
        .flat_map(|grid| grid.values(|_| true))
        .map(|(name, count)| format!("`{name}` ({count})"));
    names::join_truncated(values)
}

/// The side of an output cell, in pixels: the grid size of the finest layer that gives terrain, or else of the first
/// layer.
fn cell_size(grids: &[IntGrid<'_>], layers: &[Layer]) -> f64 {
    let finest = grids
        .iter()
        .filter(|grid| !grid.terrain.is_empty())
        .map(|grid| grid.layer.grid_size.0)
        .reduce(f64::min);
    finest.or(layers.first().map(|layer| layer.grid_size.0)).unwrap_or(16.0).max(1.0)
}

/// Resamples the IntGrid layers by nearest neighbour: each output cell takes the value at its centre.
fn rasterize(level: &Level, grids: &[IntGrid<'_>], cell_size: f64) -> Result<Raster, Invalid> {
    let [width, height] =
        [level.px_wid, level.px_hei].map(|pixels| (pixels.size() as f64 / cell_size).ceil() as u64);
    let mut raster = Raster::all_floor(width, height)?;
    let mut work = 0;
    for IntGrid { layer, cells, terrain, .. } in grids.iter().filter(|grid| !grid.terrain.is_empty()) {
        // Pairs each output column (or row) that overlaps the layer with the layer's column (or row).
        let overlap = |output_count: u64, offset: f64, layer_count: i64| {
            let mut pairs = Vec::new();
            for output in 0..output_count as i32 {
                let centre = (f64::from(output) + 0.5) * cell_size - offset;
                let source = (centre / layer.grid_size.0).floor() as i64;
                if (0..layer_count).contains(&source) {
                    pairs.push((output, source));
                }
            }
            pairs
        };
        let columns = overlap(width, layer.offset_x.0, layer.width.0);
        let rows = overlap(height, layer.offset_y.0, layer.height.0);
        work += (columns.len() * rows.len()) as u64;
        count_within("cells in all layers", work, 0..=MAX_CELLS)?;
        for &(y, row) in &rows {
            for &(x, column) in &columns {
                if let Some(&found) = terrain.get(&cells[(row * layer.width.0 + column) as usize]) {
                    raster.overlay(Cell::new(x, y), found);
                }
            }
        }
    }
    Ok(raster)
}

/// Converts an entity to a marker, if its identifier names a role. A field that is a list of points extends the
/// marker's line, and any other field but `name` becomes a property.
fn marker(layer: &Layer, entity: &Entity, cell_size: f64) -> Option<Marker> {
    let role = Role::of(&entity.name)?;
    let to_cells = |x: f64, y: f64| {
        Point::new(((x + layer.offset_x.0) / cell_size) as f32, ((y + layer.offset_y.0) / cell_size) as f32)
    };
    let [x, y] = entity.px.map(|pixels| pixels.0);
    let [pivot_x, pivot_y] = entity.pivot.map(|fraction| fraction.0);
    let centre = to_cells(x + (0.5 - pivot_x) * entity.width.0, y + (0.5 - pivot_y) * entity.height.0);
    let name = entity
        .fields
        .iter()
        .find(|field| names::same(&field.name, "name"))
        .and_then(|field| field.value.as_str());
    let label = format!("the entity {} at pixel {x}, {y}", entity.name);
    let mut marker = Marker::new(role, name.unwrap_or_default(), entity.iid.clone(), label, vec![centre]);
    let waypoint = |point: &Value| {
        let x = (lenient::number(point.get("cx")?)? + 0.5) * layer.grid_size.0;
        let y = (lenient::number(point.get("cy")?)? + 0.5) * layer.grid_size.0;
        Some(to_cells(x, y))
    };
    for field in &entity.fields {
        if names::same(&field.name, "name") || field.value.is_null() {
            continue;
        }
        let line: Option<Vec<Point>> =
            field.value.as_array().and_then(|points| points.iter().map(waypoint).collect());
        if let Some(line) = line {
            marker.points.extend(line);
        } else {
            let value = field.value.get("entityIid").unwrap_or(&field.value);
            marker.properties.insert(field.name.to_lowercase(), value.clone());
        }
    }
    Some(marker)
}
