//! From tiles and objects to terrain.

use std::collections::BTreeMap;

use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::grid::Terrain;
use posse_common::spec::Invalid;

use super::Layout;
use super::catalogue::Catalogue;
use super::cells::GID_MASK;
use super::sheet::Sheet;
use super::walls::{Thing, Walls};
use crate::raster::{MAX_CELLS, made_of};
use crate::{Raster, lenient, names};

struct Painter<'a> {
    raster: Raster,
    warnings: Vec<String>,
    walls: &'a Walls,
    catalogue: &'a Catalogue,
    layout: &'a Layout,
    /// The cells that objects have covered so far.
    work: u64,
}

/// The terrain, and warnings about it.
pub(super) fn paint(
    layout: &Layout,
    sheets: &[Sheet],
    walls: &Walls,
    catalogue: &Catalogue,
) -> Result<(Raster, Vec<String>), Invalid> {
    let raster = Raster::open(layout.size.0, layout.size.1)?;
    let mut painter = Painter { raster, warnings: Vec::new(), walls, catalogue, layout, work: 0 };
    for sheet in sheets {
        painter
            .paint_tiles(sheet)
            .and_then(|()| painter.paint_objects(sheet))
            .map_err(|bad| sheet.blame(bad))?;
    }
    Ok((painter.raster, painter.warnings))
}

impl Painter<'_> {
    /// `None` if it leaves the floor as it is.
    fn terrain_of(&self, thing: &Thing<'_>) -> Result<Option<Terrain>, Invalid> {
        let is_wall = self.walls.include(thing);
        let Some(given) = thing.property("occlusion") else { return Ok(is_wall.then_some(Terrain::WALL)) };
        match lenient::number(given).filter(|share| (0.0..=1.0).contains(share)) {
            Some(share) => Ok(Some(made_of(is_wall, (100.0 * share).round() as u8))),
            None => Err(Invalid::new(format!(
                "the property `occlusion` must be a number from 0 to 1, not {given}"
            ))),
        }
    }

    fn paint_tiles(&mut self, sheet: &Sheet) -> Result<(), Invalid> {
        let mut by_gid = BTreeMap::new();
        for &gid in sheet.tiles.by_gid.keys() {
            by_gid.extend(
                self.terrain_of(&Thing::tile(sheet, gid, self.catalogue))?.map(|terrain| (gid, terrain)),
            );
        }
        if let Some(open) = self.open_collision_tile(&by_gid) {
            by_gid.remove(&open);
            self.warn(
                sheet,
                "the first tile of its collision tileset is taken for floor, as in The Mana World".to_owned(),
            );
        }
        if by_gid.is_empty() {
            return Ok(());
        }
        let (x, y) = sheet.offset;
        if x.abs() >= self.layout.tile.0 / 2.0 || y.abs() >= self.layout.tile.1 / 2.0 {
            self.warn(sheet, format!("its offset of {x}, {y} pixels is ignored"));
        }
        let (left, top) = self.layout.corner;
        sheet.layer.each_tile(|x, y, number| {
            if let Some(&terrain) = by_gid.get(&(number & GID_MASK)) {
                self.raster.overlay(Cell::new((x - left) as i32, (y - top) as i32), terrain);
            }
        })
    }

    /// A tileset called `collision` whose first tile is used beside its second.
    fn open_collision_tile(&self, walls: &BTreeMap<u32, Terrain>) -> Option<u32> {
        walls.keys().copied().find(|&gid| {
            let is_first = self
                .catalogue
                .set_of(gid)
                .is_some_and(|(first, set)| first == gid && names::same(&set.name, "collision"));
            is_first && walls.contains_key(&(gid + 1)) && self.catalogue.tile(gid).is_none()
        })
    }

    fn paint_objects(&mut self, sheet: &Sheet) -> Result<(), Invalid> {
        let map = CellBox {
            min: Cell::new(0, 0),
            max: Cell::new(self.raster.width as i32 - 1, self.raster.height as i32 - 1),
        };
        let (mut edge_lines, mut slivers, mut cropped) = (0, Vec::new(), Vec::new());
        let is_outside = |point: &Point| {
            point.x < -0.5
                || point.y < -0.5
                || point.x > map.max.x as f32 + 1.5
                || point.y > map.max.y as f32 + 1.5
        };
        for (object, shape) in &sheet.objects {
            let thing = Thing::object(sheet, object);
            edge_lines += usize::from(thing.is_edge_line());
            let terrain = self
                .terrain_of(&thing)
                .map_err(|bad| Invalid::new(format!("object {}: {bad}", object.id.0)))?;
            let Some(terrain) = terrain.filter(|_| !thing.is_edge_line()) else { continue };
            self.spend(4 * shape.perimeter())?;
            let runs = shape.runs(map);
            self.spend(runs.iter().map(|run| run.area() as u64).sum())?;
            cropped.extend(
                (!runs.is_empty() && shape.points.iter().any(is_outside)).then(|| object.id.0.to_string()),
            );
            slivers.extend(runs.is_empty().then(|| object.id.0.to_string()));
            runs.into_iter().flat_map(CellBox::cells).for_each(|cell| self.raster.overlay(cell, terrain));
        }
        if edge_lines > 0 {
            self.warn(
                sheet,
                format!("{edge_lines} collision lines run between cells, and block nothing here"),
            );
        }
        if !cropped.is_empty() {
            self.warn(
                sheet,
                format!("the objects {} reach beyond the map, and are cut off there", names::listed(cropped)),
            );
        }
        if !slivers.is_empty() {
            self.warn(
                sheet,
                format!(
                    "the objects {} cover the middle of no cell, and have no effect",
                    names::listed(slivers)
                ),
            );
        }
        Ok(())
    }

    fn spend(&mut self, cells: u64) -> Result<(), Invalid> {
        self.work += cells;
        if self.work > MAX_CELLS {
            Err(Invalid::new("its objects are too many or too large to draw"))
        } else {
            Ok(())
        }
    }

    fn warn(&mut self, sheet: &Sheet, warning: String) {
        self.warnings.push(sheet.blame(Invalid::new(warning)).to_string());
    }
}
