//! LDtk's projects: IntGrid layers for the terrain, and entities for a scenario.

mod project;
mod values;

use std::path::Path;

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Terrain;
use posse_common::spec::{Invalid, count_within, within};
use serde_json::Value;

use self::project::{Entity, Layer, Level, Project};
use self::values::IntGrid;
use super::marker::near_misses;
use super::raster::MAX_CELLS;
use super::{Format, Map, MapOptions, Marker, Raster, Role, lenient, names};
use crate::inputs::Inputs;

pub(super) fn import(inputs: &Inputs, text: &str, path: &Path, options: &MapOptions) -> Result<Map, Invalid> {
    let mut project: Project = lenient::from_json(text)?;
    let mut levels = project.take_levels();
    let level_names: Vec<String> = levels.iter().map(|level| level.identifier.clone()).collect();
    let level = &mut levels[choose_level(&level_names, options.level.as_deref())?];
    let layers = level.take_layers(inputs, path)?;
    let int_grid = |layer| {
        let checked = IntGrid::new(layer, &project.defs)
            .and_then(|grid| within("__gridSize", layer.grid_size.0, 1.0..=1e6).map(|()| grid));
        checked.map_err(|bad| Invalid::new(format!("layer `{}`: {bad}", layer.name)))
    };
    let mut grids: Vec<IntGrid<'_>> =
        layers.iter().filter(|layer| layer.kind == "IntGrid").map(int_grid).collect::<Result<_, _>>()?;
    let walls = interpret(&mut grids, &options.walls)?;
    let cell_size = cell_size(&grids, &layers);

    let mut map = Map::new(Format::Ldtk, paint(level, &grids, cell_size)?, walls);
    map.facts.push(("level", level.identifier.clone()));
    map.facts.push(("levels", level_names.join(", ")));
    map.facts.push(("values", offer(&grids)));
    if level_names.len() > 1 && options.level.is_none() {
        map.warnings.push(format!(
            "it has {} levels, and the first is used; --level takes {}",
            level_names.len(),
            names::listed(level_names)
        ));
    }
    let entities = layers.iter().flat_map(|layer| layer.entities.iter().map(move |entity| (layer, entity)));
    let guesses: Vec<String> =
        grids.iter().filter(|_| options.walls.is_empty()).flat_map(IntGrid::guesses).collect();
    if !guesses.is_empty() {
        map.warnings
            .push(format!("going by their layers, {}; --walls can name the walls", names::listed(guesses)));
    }
    map.warnings.extend(near_misses(entities.clone().map(|(_, entity)| entity.name.as_str())));
    map.markers = entities.filter_map(|(layer, entity)| marker(layer, entity, cell_size)).collect();
    Ok(map)
}

fn choose_level(levels: &[String], asked: Option<&str>) -> Result<usize, Invalid> {
    let asked = asked.unwrap_or("0");
    let by_number = asked.parse().ok().filter(|&number: &usize| number < levels.len());
    let found = levels.iter().position(|name| names::same(name, asked)).or(by_number);
    found.ok_or_else(|| Invalid::unknown("level", asked, levels.iter().map(String::as_str)).under("level"))
}

/// Gives every value its terrain, and says which are walls.
fn interpret(grids: &mut [IntGrid<'_>], asked: &[String]) -> Result<String, Invalid> {
    let found: Vec<Vec<bool>> = grids.iter_mut().map(|grid| grid.interpret(asked)).collect();
    let is_unknown =
        |&(index, name): &(usize, &String)| name != "none" && found.iter().all(|in_grid| !in_grid[index]);
    if let Some((_, name)) = asked.iter().enumerate().find(is_unknown) {
        return Err(names::no_such_walls(name, &offer(grids)));
    }
    let walls: Vec<String> = grids
        .iter()
        .flat_map(|grid| grid.values(|terrain| terrain == Some(Terrain::WALL)))
        .map(|(name, _)| name)
        .collect();
    match (walls.is_empty(), asked.is_empty()) {
        (false, _) => Ok(names::listed(walls)),
        (true, false) => Ok("none".to_owned()),
        (true, true) => Err(names::no_walls(&offer(grids))),
    }
}

fn offer(grids: &[IntGrid<'_>]) -> String {
    let values = grids
        .iter()
        .flat_map(|grid| grid.values(|_| true))
        .map(|(name, count)| format!("`{name}` ({count})"));
    names::listed(values)
}

/// In pixels: that of the finest layer that makes terrain, or else of any layer.
fn cell_size(grids: &[IntGrid<'_>], layers: &[Layer]) -> f64 {
    let finest = grids
        .iter()
        .filter(|grid| !grid.terrain.is_empty())
        .map(|grid| grid.layer.grid_size.0)
        .reduce(f64::min);
    finest.or(layers.first().map(|layer| layer.grid_size.0)).unwrap_or(16.0).max(1.0)
}

/// Each of our cells takes the value that lies at its middle.
fn paint(level: &Level, grids: &[IntGrid<'_>], cell_size: f64) -> Result<Raster, Invalid> {
    let [width, height] =
        [level.px_wid, level.px_hei].map(|pixels| (pixels.size() as f64 / cell_size).ceil() as u64);
    let mut raster = Raster::open(width, height)?;
    let mut work = 0;
    for IntGrid { layer, cells, terrain, .. } in grids.iter().filter(|grid| !grid.terrain.is_empty()) {
        // Each of our columns or rows that lies over the layer, with the layer's.
        let overlap = |ours: u64, offset: f64, count: i64| -> Vec<(i32, i64)> {
            let under = |ours: i32| {
                (((f64::from(ours) + 0.5) * cell_size - offset) / layer.grid_size.0).floor() as i64
            };
            (0..ours as i32)
                .map(|ours| (ours, under(ours)))
                .filter(|(_, theirs)| (0..count).contains(theirs))
                .collect()
        };
        let (columns, rows) = (
            overlap(width, layer.offset_x.0, layer.width.0),
            overlap(height, layer.offset_y.0, layer.height.0),
        );
        work += (columns.len() * rows.len()) as u64;
        count_within("cells in all layers", work, 0..=MAX_CELLS)?;
        for (&(y, row), &(x, column)) in
            rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)))
        {
            if let Some(&found) = terrain.get(&cells[(row * layer.width.0 + column) as usize]) {
                raster.overlay(Cell::new(x, y), found);
            }
        }
    }
    Ok(raster)
}

/// A field that is a list of points carries its line on.
fn marker(layer: &Layer, entity: &Entity, cell_size: f64) -> Option<Marker> {
    let role = Role::of(&entity.name)?;
    let to_cells = |x: f64, y: f64| {
        Point::new(((x + layer.offset_x.0) / cell_size) as f32, ((y + layer.offset_y.0) / cell_size) as f32)
    };
    let ([x, y], [across, down]) = (entity.px.map(|pixels| pixels.0), entity.pivot.map(|share| share.0));
    let middle = to_cells(x + (0.5 - across) * entity.width.0, y + (0.5 - down) * entity.height.0);
    let name = entity
        .fields
        .iter()
        .find(|field| names::same(&field.name, "name"))
        .and_then(|field| field.value.as_str());
    let label = format!("the entity {} at pixel {x}, {y}", entity.name);
    let mut marker = Marker::new(role, name.unwrap_or_default(), entity.iid.clone(), label, vec![middle]);
    for field in
        entity.fields.iter().filter(|field| !names::same(&field.name, "name") && !field.value.is_null())
    {
        let waypoint = |point: &Value| {
            let [x, y] =
                ["cx", "cy"].map(|key| Some((lenient::number(point.get(key)?)? + 0.5) * layer.grid_size.0));
            Some(to_cells(x?, y?))
        };
        match field
            .value
            .as_array()
            .and_then(|points| points.iter().map(waypoint).collect::<Option<Vec<_>>>())
        {
            Some(line) => marker.points.extend(line),
            None => drop(marker.properties.insert(
                field.name.to_lowercase(),
                field.value.get("entityIid").unwrap_or(&field.value).clone(),
            )),
        }
    }
    Some(marker)
}
