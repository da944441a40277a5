//! The map: where a body can stand, and how much each cell hides.

mod changes;
mod clearance;
mod horizon;
mod rays;
mod sectors;
mod serialize;
mod sight;
mod sight_table;
mod spread;
mod strides;
mod text;

use std::sync::OnceLock;

pub use sectors::{Sector, SectorId, Sectors};
use serde::{Deserialize, Serialize};
pub(crate) use spread::{Passage, SpreadCache};
pub(crate) use strides::BATCH;

use self::changes::Offspring;
use crate::geometry::{Cell, CellBox, Point};
use crate::limits::MAX_MAP_SIDE;
use crate::spec::Invalid;

/// What one cell is made of. The top bit bars bodies, and the rest is occlusion in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Terrain(u8);

impl Terrain {
    const BLOCKED: u8 = 0x80;

    /// Open ground.
    pub const FLOOR: Terrain = Terrain(0);
    /// Stops bodies and sight.
    pub const WALL: Terrain = Terrain(Self::BLOCKED | 100);
    /// Stops bodies but not sight: water, a window or a railing.
    pub const SEE_THROUGH: Terrain = Terrain(Self::BLOCKED);

    /// Walkable ground that hides `percent` of what is in it or behind it.
    pub fn foliage(percent: u8) -> Terrain {
        Terrain(percent.min(100))
    }

    /// Stops bodies, and hides `percent` of what is behind it.
    pub fn barrier(percent: u8) -> Terrain {
        Terrain(Self::BLOCKED | percent.min(100))
    }

    /// The percentage of sight that it stops.
    #[inline]
    pub fn occlusion(self) -> u8 {
        self.0 & !Self::BLOCKED
    }

    /// The terrain as it goes on the wire.
    pub fn byte(self) -> u8 {
        self.0
    }

    /// Whether a body can stand here.
    #[inline]
    pub fn is_walkable(self) -> bool {
        self.0 & Self::BLOCKED == 0
    }

    /// The share of sight that passes, from 0 to 1.
    #[inline]
    pub fn transparency(self) -> f32 {
        f32::from(100 - self.occlusion()) / 100.0
    }
}

impl TryFrom<u8> for Terrain {
    type Error = Invalid;

    fn try_from(byte: u8) -> Result<Self, Invalid> {
        match byte & !Self::BLOCKED {
            0..=100 => Ok(Self(byte)),
            percent => Err(Invalid::new(format!("a cell's occlusion is {percent}%, which is over 100%"))),
        }
    }
}

/// A rectangular map with at least one walkable cell. Everything outside it is wall.
///
/// ```
/// use posse_common::{geometry::Cell, grid::Grid};
///
/// let grid: Grid = "..5.#.".parse()?;
/// assert_eq!(grid.visibility(Cell::new(0, 0), Cell::new(3, 0)), 0.5);
/// assert_eq!(grid.visibility(Cell::new(0, 0), Cell::new(5, 0)), 0.0);
/// # Ok::<(), posse_common::spec::Invalid>(())
/// ```
#[derive(Clone)]
pub struct Grid {
    width: u32,
    height: u32,
    terrain: Vec<Terrain>,
    revision: u64,
    sectors: OnceLock<Sectors>,
    /// What vector code looks up for each cell, worked out on first use.
    sight_table: OnceLock<Vec<u8>>,
    stride_table: OnceLock<Vec<u16>>,
    offspring: Offspring,
}

impl Grid {
    /// A map from its cells, row by row.
    pub fn new(width: u32, height: u32, terrain: Vec<Terrain>) -> Result<Self, Invalid> {
        Self::check_size(width.into(), height.into())?;
        if terrain.len() != (width * height) as usize {
            return Err(Invalid::new(format!("a {width}x{height} map cannot have {} cells", terrain.len())));
        }
        if !terrain.iter().any(|cell| cell.is_walkable()) {
            return Err(Invalid::new("the map has no walkable cell"));
        }
        let bytes: Vec<u8> = terrain.iter().map(|cell| cell.byte()).collect();
        let revision = xxhash_rust::xxh3::xxh3_64_with_seed(&bytes, width.into());
        let (sectors, sight_table, stride_table, offspring) = Default::default();
        Ok(Self { width, height, terrain, revision, sectors, sight_table, stride_table, offspring })
    }

    /// Checks a map's size, which an importer should do before it allocates.
    #[doc(hidden)]
    pub fn check_size(width: u64, height: u64) -> Result<(), Invalid> {
        if [width, height].iter().all(|side| (1..=MAX_MAP_SIDE.into()).contains(side)) {
            return Ok(());
        }
        Err(Invalid::new(format!(
            "the map is {width}x{height}; each side must be from 1 to {MAX_MAP_SIDE} cells"
        )))
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// A hash of the contents. Whatever is worked out from a map is only good for one revision.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The box of all cells.
    pub fn bounds(&self) -> CellBox {
        CellBox { min: Cell::new(0, 0), max: Cell::new(self.width as i32 - 1, self.height as i32 - 1) }
    }

    /// The distance between opposite corners.
    pub fn diagonal(&self) -> f32 {
        Point::default().distance(Point::new(self.width as f32, self.height as f32))
    }

    /// The place of `cell` in row-by-row order, if it is on the map.
    #[inline]
    #[doc(hidden)]
    pub fn index(&self, cell: Cell) -> Option<usize> {
        let (x, y) = (cell.x as u32, cell.y as u32);
        (x < self.width && y < self.height).then(|| (y * self.width + x) as usize)
    }

    /// What `cell` is made of.
    #[inline]
    pub fn terrain(&self, cell: Cell) -> Terrain {
        self.index(cell).map_or(Terrain::WALL, |index| self.terrain[index])
    }

    /// Whether a body can stand in `cell`.
    #[inline]
    pub fn is_walkable(&self, cell: Cell) -> bool {
        self.terrain(cell).is_walkable()
    }

    /// The middle of the nearest walkable cell within about `radius` of `point`.
    pub fn floor_near(&self, point: Point, radius: f32) -> Option<Point> {
        let around = CellBox::around(point, radius).intersection(self.bounds()).cells();
        let floor = around.filter(|&cell| self.is_walkable(cell)).map(Cell::centre);
        floor.min_by_key(|centre| centre.distance_squared(point).to_bits())
    }

    /// Says why a body cannot stand at `point`.
    pub fn check_walkable(&self, point: Point) -> Result<(), Invalid> {
        self.check_inside(point)?;
        if self.is_walkable(point.cell()) {
            return Ok(());
        }
        let advice = self.floor_near(point, 8.0).map(|near| format!("; the nearest is at {near}"));
        Err(Invalid::new(format!("{point} is not on walkable ground{}", advice.unwrap_or_default())))
    }

    /// Checks that `point` is on the map.
    pub fn check_inside(&self, point: Point) -> Result<(), Invalid> {
        let outside = || Invalid::new(format!("{point} is outside the {}x{} map", self.width, self.height));
        self.index(point.cell()).map(drop).ok_or_else(outside)
    }

    /// Works out now the tables that are otherwise made on first use, which takes seconds on the largest maps.
    pub fn prepare(&self) {
        self.sectors();
        self.sight_table();
        self.stride_table();
    }

    /// The map cut into small connected pieces, worked out on first use.
    pub fn sectors(&self) -> &Sectors {
        self.sectors.get_or_init(|| Sectors::new(self))
    }

    /// The sector that holds `cell`, if it is walkable.
    #[inline]
    pub fn sector_at(&self, cell: Cell) -> Option<SectorId> {
        self.sectors().at(self.index(cell)?)
    }

    /// Whether a body can walk from one cell to the other.
    pub fn connects(&self, from: Cell, to: Cell) -> bool {
        let area = |cell| self.sector_at(cell).map(|id| self.sectors()[id].area);
        area(from).is_some() && area(from) == area(to)
    }
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        self.width == other.width && self.terrain == other.terrain
    }
}

impl std::fmt::Debug for Grid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Grid({}x{}, revision {:016x})", self.width, self.height, self.revision)
    }
}
