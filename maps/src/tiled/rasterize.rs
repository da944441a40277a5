//! Rasterises the tiles and objects of a Tiled map into terrain.

use std::collections::BTreeMap;

use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::grid::Terrain;
use posse_common::spec::Invalid;

use super::Layout;
use super::cells::GID_MASK;
use super::layers::FlatLayer;
use super::tilesets::TilesetIndex;
use super::walls::{LayerItem, WallRules};
use crate::raster::{MAX_CELLS, Raster, terrain_from};
use crate::{lenient, names};

struct Rasterizer<'a> {
    raster: Raster,
    warnings: Vec<String>,
    walls: &'a WallRules,
    tilesets: &'a TilesetIndex,
    layout: &'a Layout,
    /// The cells that have been visited for objects so far, which [`MAX_CELLS`] limits.
    work: u64,
}

/// Rasterises every layer, and returns the terrain with any warnings.
pub(super) fn rasterize(
    layout: &Layout,
    layers: &[FlatLayer],
    walls: &WallRules,
    tilesets: &TilesetIndex,
) -> Result<(Raster, Vec<String>), Invalid> {
    let raster = Raster::all_floor(layout.size.0, layout.size.1)?;
    let mut rasterizer = Rasterizer { raster, warnings: Vec::new(), walls, tilesets, layout, work: 0 };
    for layer in layers {
        rasterizer.rasterize_tiles(layer).map_err(|bad| layer.locate(bad))?;
        rasterizer.rasterize_objects(layer).map_err(|bad| layer.locate(bad))?;
    }
    Ok((rasterizer.raster, rasterizer.warnings))
}

impl Rasterizer<'_> {
    /// The terrain of a tile or an object, or `None` if the item is no wall and has no `occlusion` property.
    fn terrain_of(&self, item: &LayerItem<'_>) -> Result<Option<Terrain>, Invalid> {
        let is_wall = self.walls.is_wall(item);
        let Some(given) = item.property("occlusion") else { return Ok(is_wall.then_some(Terrain::WALL)) };
        match lenient::number(given).filter(|share| (0.0..=1.0).contains(share)) {
            Some(share) => Ok(Some(terrain_from(is_wall, (100.0 * share).round() as u8))),
            None => Err(Invalid::new(format!(
                "the property `occlusion` must be a number from 0 to 1, not {given}"
            ))),
        }
    }

    fn rasterize_tiles(&mut self, layer: &FlatLayer) -> Result<(), Invalid> {
        let mut by_gid = BTreeMap::new();
        for &gid in layer.tiles.by_gid.keys() {
            if let Some(terrain) = self.terrain_of(&LayerItem::tile(layer, gid, self.tilesets))? {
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
        if by_gid.is_empty() {
            return Ok(());
        }
        let (x, y) = layer.offset;
        if x.abs() >= self.layout.tile.0 / 2.0 || y.abs() >= self.layout.tile.1 / 2.0 {
            self.warn(layer, format!("its offset of {x}, {y} pixels is ignored"));
        }
        let (left, top) = self.layout.corner;
        layer.source.each_tile(|x, y, number| {
            if let Some(&terrain) = by_gid.get(&(number & GID_MASK)) {
                self.raster.overlay(Cell::new((x - left) as i32, (y - top) as i32), terrain);
            }
        })
    }

    /// The gid that means floor by The Mana World's convention: the first tile of a tileset called `collision`, if the
    /// second tile is also used and the first has no entry in the tileset.
    fn floor_collision_tile(&self, walls: &BTreeMap<u32, Terrain>) -> Option<u32> {
        walls.keys().copied().find(|&gid| {
            let is_first = self
                .tilesets
                .set_of(gid)
                .is_some_and(|(first, set)| first == gid && names::same(&set.name, "collision"));
            is_first && walls.contains_key(&(gid + 1)) && self.tilesets.tile(gid).is_none()
        })
    }

    fn rasterize_objects(&mut self, layer: &FlatLayer) -> Result<(), Invalid> {
        let map = CellBox {
            min: Cell::new(0, 0),
            max: Cell::new(self.raster.width as i32 - 1, self.raster.height as i32 - 1),
        };
        let mut edge_lines = 0;
        let mut too_thin = Vec::new();
        let mut cropped = Vec::new();
        let is_outside = |point: &Point| {
            point.x < -0.5
                || point.y < -0.5
                || point.x > map.max.x as f32 + 1.5
                || point.y > map.max.y as f32 + 1.5
        };
        for (object, shape) in &layer.objects {
            let item = LayerItem::object(layer, object);

            let terrain = self
                .terrain_of(&item)
                .map_err(|bad| Invalid::new(format!("object {}: {bad}", object.id.0)))?;
            if item.is_edge_line() {
                edge_lines += 1;
                continue;
            }
            let Some(terrain) = terrain else { continue };
            self.add_work(4 * shape.perimeter())?;
            let runs = shape.runs(map);
            self.add_work(runs.iter().map(|run| run.area() as u64).sum())?;
            if runs.is_empty() {
                too_thin.push(object.id.0.to_string());
            } else if shape.points.iter().any(is_outside) {
                cropped.push(object.id.0.to_string());
            }
            for run in runs {
                for cell in run.cells() {
                    self.raster.overlay(cell, terrain);
                }
            }
        }
        if edge_lines > 0 {
            self.warn(
                layer,
                format!("{edge_lines} collision lines run between cells, and block nothing here"),
            );
        }
        if !cropped.is_empty() {
            self.warn(
                layer,
                format!(
                    "the objects {} reach beyond the map, and are cut off there",
                    names::join_truncated(cropped)
                ),
            );
        }
        if !too_thin.is_empty() {
            self.warn(
                layer,
                format!(
                    "the objects {} cover the middle of no cell, and have no effect",
                    names::join_truncated(too_thin)
                ),
            );
        }
        Ok(())
    }

    /// Counts `cells` against the work limit, so that a small file cannot take unbounded time.
    fn add_work(&mut self, cells: u64) -> Result<(), Invalid> {
        self.work += cells;
        if self.work > MAX_CELLS {
            Err(Invalid::new("its objects are too many or too large to draw"))
        } else {
            Ok(())
        }
    }

    fn warn(&mut self, layer: &FlatLayer, warning: String) {
        self.warnings.push(layer.locate(Invalid::new(warning)).to_string());
    }
}
