//! Rasterises the tiles and objects of a Tiled map into terrain.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use posse_common::geometry::{Cell, CellBox};
use posse_common::grid::Terrain;
use posse_common::limits::MAX_MAP_SIDE;
use posse_common::spec::Invalid;

use super::canvas::{Canvas, Mark};
use super::cells::GID_MASK;
use super::item::LayerItem;
use super::layers::FlatLayer;
use super::layout::bounded;
use super::level::Level;
use super::objects::FullObject;
use super::scan::scan;
use super::shape::{Shape, Xy};
use super::tile::Tile;
use crate::names;
use crate::raster::Raster;

/// The steps into which a cell is divided to tell apart the positions of tiles within their cells.
const PHASE_STEPS: i64 = 1 << 24;

/// Gives the terrain of a tile or an object, or `None` if the item is not to be drawn.
pub(super) type TerrainOf<'a> = &'a dyn Fn(&LayerItem<'_>) -> Result<Option<Terrain>, Invalid>;

struct Rasterizer<'a> {
    canvas: Canvas,
    warnings: Vec<String>,
    level: &'a Level,
    terrain_of: TerrainOf<'a>,
}

/// Rasterises every layer, and returns the terrain with any warnings.
pub(super) fn rasterize(level: &Level, terrain_of: TerrainOf<'_>) -> Result<(Raster, Vec<String>), Invalid> {
    let canvas = Canvas::new(level.layout.size)?;
    let mut rasterizer = Rasterizer { canvas, warnings: Vec::new(), level, terrain_of };
    for layer in &level.layers {
        rasterizer.rasterize_tiles(layer).map_err(|bad| layer.locate(bad))?;
        rasterizer.rasterize_objects(layer).map_err(|bad| layer.locate(bad))?;
    }
    Ok((rasterizer.canvas.finish(), rasterizer.warnings))
}

impl Rasterizer<'_> {
    fn rasterize_tiles(&mut self, layer: &FlatLayer) -> Result<(), Invalid> {
        let by_gid = self.tile_terrains(layer)?;
        if by_gid.is_empty() {
            return Ok(());
        }
        // Copies of a tile with the same flips and the same position within a cell cover the same pattern of cells.
        let mut patterns = BTreeMap::new();
        let mut checked_gids = BTreeSet::new();
        let mut outside = 0;
        layer.source.each_tile(|x, y, number| {
            let Some(&terrain) = by_gid.get(&(number & GID_MASK)) else { return Ok(()) };
            let [left, top] = self.level.layout.tile_corner([x, y], layer.offset);
            let (column, phase_x) = cell_and_phase(left);
            let (row, phase_y) = cell_and_phase(top);
            let marks = match patterns.entry((number, phase_x, phase_y)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let phase = [phase_x, phase_y].map(|steps| f64::from(steps) / PHASE_STEPS as f64);
                    let marks = self.tile_pattern(number, phase, terrain)?;
                    if checked_gids.insert(number & GID_MASK) {
                        self.canvas.check_cost(&marks, layer.tile_counts[&(number & GID_MASK)])?;
                    }
                    new.insert(marks)
                }
            };
            outside += usize::from(!self.canvas.paint(marks, [column, row], terrain)?);
            Ok(())
        })?;
        if outside > 0 {
            self.warn(layer, format!("{outside} of its tiles are drawn outside the map, and have no effect"));
        }
        Ok(())
    }

    /// The terrain of each gid that is to be drawn in a layer.
    fn tile_terrains(&mut self, layer: &FlatLayer) -> Result<BTreeMap<u32, Terrain>, Invalid> {
        let mut by_gid = BTreeMap::new();
        for &gid in layer.tile_counts.keys() {
            if let Some(terrain) = (self.terrain_of)(&LayerItem::tile(layer, self.level.tilesets.tile(gid)))?
            {
                by_gid.insert(gid, terrain);
            }
        }
        if let Some(floor_gid) = self.floor_collision_tile(&by_gid) {
            by_gid.remove(&floor_gid);
            self.warn(
                layer,
                "the first tile of its collision tileset is taken for floor, as in The Mana World".to_owned(),
            );
        }
        Ok(by_gid)
    }

    /// The gid that means floor by The Mana World's convention: the first tile of a tileset called `collision`, if the
    /// second tile is also used and the first has no entry in the tileset.
    fn floor_collision_tile(&self, walls: &BTreeMap<u32, Terrain>) -> Option<u32> {
        let tilesets = &self.level.tilesets;
        walls.keys().copied().find(|&gid| {
            let is_first = tilesets.name_starting_at(gid).is_some_and(|name| names::same(name, "collision"));
            is_first && walls.contains_key(&(gid + 1)) && !tilesets.has_entry(gid)
        })
    }

    /// The cells that a tile covers if its place in the grid starts at `phase`, which is within cell 0, 0.
    fn tile_pattern(&mut self, number: u32, phase: Xy, terrain: Terrain) -> Result<Vec<Mark>, Invalid> {
        let Level { layout, tilesets, .. } = self.level;
        let tile = tilesets.tile(number);
        let reach = MAX_MAP_SIDE as i32;
        let window = CellBox { min: Cell::new(-reach, -reach), max: Cell::new(reach, reach) };
        let mut marks = Vec::new();
        for shape in tile_shapes(tile, terrain) {
            let in_pixels = tile.in_layer(&shape, number, layout.grid);
            let shape = in_pixels.map(|pixel| [0, 1].map(|axis| phase[axis] + pixel[axis] / layout.side));
            if !shape.points.as_flattened().iter().all(|at| at.abs() <= f64::from(reach)) {
                let gid = number & GID_MASK;
                return Err(Invalid::new(format!(
                    "tile {gid} reaches more than {reach} cells from its place"
                )));
            }
            marks.extend(scan(&shape, window, &mut self.canvas.budget)?);
        }
        Ok(marks)
    }

    fn rasterize_objects(&mut self, layer: &FlatLayer) -> Result<(), Invalid> {
        let mut edge_lines = 0;
        let mut cropped = Vec::new();
        for object in &layer.objects {
            let id = object.source.id.0;
            let item = LayerItem::object(layer, object);
            let terrain =
                (self.terrain_of)(&item).map_err(|bad| Invalid::new(format!("object {id}: {bad}")))?;
            if item.is_edge_line() {
                edge_lines += 1;
            } else if let Some(terrain) = terrain
                && !self.rasterize_object(object, layer.offset, terrain)?
            {
                cropped.push(id.to_string());
            }
        }
        if edge_lines > 0 {
            self.warn(
                layer,
                format!("{edge_lines} collision lines run between cells, and block nothing here"),
            );
        }
        if !cropped.is_empty() {
            let ids = names::join_truncated(cropped);
            self.warn(layer, format!("the objects {ids} reach beyond the map, and are cut off there"));
        }
        Ok(())
    }

    /// Paints an object. Returns whether it is within the map, give or take half a cell.
    fn rasterize_object(
        &mut self,
        object: &FullObject,
        offset: Xy,
        terrain: Terrain,
    ) -> Result<bool, Invalid> {
        let layout = &self.level.layout;
        let size = [layout.size.0 as f64, layout.size.1 as f64];
        let shapes = match &object.tile {
            Some(tile) => {
                tile_shapes(tile, terrain).iter().map(|shape| tile.as_object(shape, &object.source)).collect()
            }
            None => vec![object.outline()],
        };
        let mut is_within = true;
        for shape in shapes {
            // A line along the map's right or bottom edge belongs to the last column or row.
            let pull_in = |at: f64, edge: f64| if at == edge { edge - 1e-3 } else { at };
            let shape = layout.place(&shape, offset).map(|[x, y]| [pull_in(x, size[0]), pull_in(y, size[1])]);
            let marks = scan(&shape, self.canvas.bounds, &mut self.canvas.budget)?;
            self.canvas.paint(&marks, [0, 0], terrain)?;
            is_within &= [0, 1].into_iter().all(|axis| {
                let (min, max) = shape.extent(axis);
                min >= -0.5 && max <= size[axis] + 0.5
            });
        }
        Ok(is_within)
    }

    fn warn(&mut self, layer: &FlatLayer, warning: String) {
        self.warnings.push(layer.locate(Invalid::new(warning)).to_string());
    }
}

/// Splits a coordinate into whole cells and the rest, in [`PHASE_STEPS`].
fn cell_and_phase(coordinate: f64) -> (i32, i32) {
    let steps = (bounded(coordinate) * PHASE_STEPS as f64) as i64;
    (steps.div_euclid(PHASE_STEPS) as i32, steps.rem_euclid(PHASE_STEPS) as i32)
}

/// The parts of a tile that have `terrain`: its collision shapes if it blocks and has any, or else its whole image.
fn tile_shapes(tile: &Tile, terrain: Terrain) -> Vec<Shape> {
    if terrain.is_walkable() || tile.entry.shapes.is_empty() {
        vec![tile.image()]
    } else {
        tile.entry.shapes.clone()
    }
}
