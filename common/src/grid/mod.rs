//! The map: an occupancy grid in which each cell also has an occlusion, with line of sight and collision tests.

mod area_mask;
mod areas;
mod batch;
mod batch_collision;
mod batch_steps;
mod changes;
mod clearance;
mod cow_table;
mod distance_field;
mod fixture;
mod fixture_table;
mod fixtures;
mod flow_field;
mod horizon;
mod light;
mod lighting;
mod long_moves;
mod nearest;
mod octile_search;
mod play_area;
mod rays;
mod sector_mass;
mod sector_search;
mod sectors;
mod serialize;
mod sight;
mod sight_table;
mod terrain;
mod text;
mod tile_graph;
mod view;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub(crate) use batch::{BATCH, BatchMask};
pub use changes::LayoutChange;
#[doc(hidden)]
pub use distance_field::DistanceField;
pub(crate) use distance_field::{DistanceFieldCache, Medium, Spread};
pub use fixture::{Access, Fixture, FixtureId, FixtureKind, LOCKER_STAYS_OPEN};
pub(crate) use flow_field::FlowField;
pub use lighting::Lighting;
pub use sector_mass::SectorMasses;
pub use sector_search::SectorSearch;
pub use sectors::{Sector, SectorId, Sectors};
pub use terrain::Terrain;
#[doc(hidden)]
pub use tile_graph::{Tile, TileGraph};
pub use view::MapView;

use self::area_mask::AreaMask;
use self::cow_table::CowTable;
use self::fixture_table::FixtureTable;
use self::flow_field::FlowFieldCache;
use crate::geometry::{Cell, CellBox, Point};
use crate::limits::MAX_MAP_SIDE;
use crate::spec::Invalid;
use crate::units::Scale;

/// A rectangular map with at least one walkable cell. Every cell outside the map counts as wall.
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
    terrain: CowTable<Terrain>,
    revision: u64,
    layout_revision: u64,
    scale: Scale,
    play_area: Option<Arc<AreaMask>>,
    fixtures: Arc<FixtureTable>,
    /// Whether each fixture is on.
    states: Vec<bool>,
    lighting: Arc<Lighting>,
    /// Each cell's light in percent, unless all are fully lit.
    light: Option<CowTable<u8>>,
    /// The map that this one is an overlay of.
    plan: Option<Arc<Grid>>,
    /// Boxes that hold every cell in which the overlay has ever differed from the plan.
    changed: BTreeMap<Cell, CellBox>,
    counts: OnceLock<CellCounts>,
    play_cells: OnceLock<Vec<Cell>>,
    sectors: OnceLock<Sectors>,
    tile_graph: OnceLock<TileGraph>,
    /// Per-cell lookup tables for the SIMD kernels, built on first use.
    sight_table: OnceLock<CowTable<u8>>,
    collision_table: OnceLock<CowTable<u16>>,
    floor_bitmap: OnceLock<CowTable<i32, 32>>,
    flow_fields: FlowFieldCache,
}

#[derive(Clone, Copy, Debug)]
struct CellCounts {
    walkable: isize,
    in_play: isize,
}

impl Grid {
    /// Creates a map from its cells, in row-major order.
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
        Ok(Self {
            width,
            height,
            terrain: terrain.into(),
            revision,
            layout_revision: revision,
            scale: Scale::DEFAULT,
            play_area: None,
            fixtures: Arc::default(),
            states: Vec::new(),
            lighting: Arc::default(),
            light: None,
            plan: None,
            changed: BTreeMap::new(),
            counts: OnceLock::new(),
            play_cells: OnceLock::new(),
            sectors: OnceLock::new(),
            tile_graph: OnceLock::new(),
            sight_table: OnceLock::new(),
            collision_table: OnceLock::new(),
            floor_bitmap: OnceLock::new(),
            flow_fields: FlowFieldCache::default(),
        })
    }

    /// A map of the same size and scale that is all floor, which is what a guard with no floor plan starts from.
    pub fn blank(&self) -> Self {
        let floor = vec![Terrain::FLOOR; self.terrain.len()];
        Self::new(self.width, self.height, floor).expect("the size is that of a map").with_scale(self.scale)
    }

    /// Returns this map with another [scale](Self::scale).
    pub fn with_scale(mut self, scale: Scale) -> Self {
        if scale != self.scale {
            self.scale = scale;
            self.sectors.take();
            self.forget_play_area();
        }
        self
    }

    /// The scale at which guards and the world apply their physical constants on this map, such as the radius of a peak.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// Checks a map's size in cells. An importer should call this before it allocates.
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

    /// A hash of the map's terrain. Data derived from a map is valid for one revision only.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// As [`revision`](Self::revision), but a change that leaves the same cells walkable does not alter it.
    pub fn layout_revision(&self) -> u64 {
        self.layout_revision
    }

    /// Whether this map is a clone of `other` and still equal to it. Unlike `==`, it does not visit every cell.
    #[doc(hidden)]
    pub fn is_unchanged_copy_of(&self, other: &Self) -> bool {
        let has_same_light = match (&self.light, &other.light) {
            (Some(own), Some(theirs)) => own.is_unchanged_copy_of(theirs),
            (own, theirs) => own.is_none() && theirs.is_none(),
        };
        self.revision == other.revision
            && Arc::ptr_eq(&self.fixtures, &other.fixtures)
            && self.states == other.states
            && self.scale == other.scale
            && self.play_area_seeds() == other.play_area_seeds()
            && has_same_light
    }

    /// The box of all cells.
    #[inline]
    pub fn bounds(&self) -> CellBox {
        CellBox { min: Cell::new(0, 0), max: Cell::new(self.width as i32 - 1, self.height as i32 - 1) }
    }

    /// The distance between opposite corners of the map, in cells.
    pub fn diagonal(&self) -> f32 {
        Point::default().distance(Point::new(self.width as f32, self.height as f32))
    }

    /// The row-major index of `cell`, if `cell` is on the map.
    #[inline]
    #[doc(hidden)]
    pub fn index(&self, cell: Cell) -> Option<usize> {
        let x = cell.x as u32;
        let y = cell.y as u32;
        (x < self.width && y < self.height).then(|| (y * self.width + x) as usize)
    }

    /// The terrain of `cell`, which is wall outside the map.
    #[inline]
    pub fn terrain(&self, cell: Cell) -> Terrain {
        self.index(cell).map_or(Terrain::WALL, |index| self.terrain[index])
    }

    /// Whether a body can stand in `cell`.
    #[inline]
    pub fn is_walkable(&self, cell: Cell) -> bool {
        self.terrain(cell).is_walkable()
    }

    /// The centre of the nearest walkable cell within about `radius` cells of `point`.
    pub fn floor_near(&self, point: Point, radius: f32) -> Option<Point> {
        let around = CellBox::around(point, radius).intersection(self.bounds()).cells();
        let floor = around.filter(|&cell| self.is_walkable(cell)).map(Cell::centre);
        floor.min_by_key(|centre| centre.distance_squared(point).to_bits())
    }

    /// Checks that a body can stand at `point`. The error suggests a walkable point nearby, if there is one.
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
        if self.index(point.cell()).is_some() {
            return Ok(());
        }
        Err(Invalid::new(format!("{point} is outside the {}x{} map", self.width, self.height)))
    }

    /// Builds the tables that are otherwise built on first use. This takes seconds on the largest maps.
    pub fn prepare(&self) {
        self.sectors();
        self.tile_graph();
        self.sight_table();
        self.collision_table();
        self.floor_bitmap();
        self.play_cell_count();
        self.sectors().area(0);
    }

    /// The map's partition into small connected sectors, built on first use.
    #[inline]
    pub fn sectors(&self) -> &Sectors {
        self.sectors.get_or_init(|| {
            let changeable = self
                .fixtures()
                .iter()
                .filter(|fixture| fixture.is_terrain())
                .flat_map(|fixture| fixture.cells.cells());
            Sectors::new(
                self.bounds(),
                Sectors::side_at(self.scale),
                |cell| self.is_walkable(cell),
                changeable,
            )
        })
    }

    /// The sector that contains `cell`, if `cell` is walkable.
    #[inline]
    pub fn sector_at(&self, cell: Cell) -> Option<SectorId> {
        self.sectors().at(self.index(cell)?)
    }

    /// The flow field towards `goal`, built on first use.
    pub(crate) fn flow_field(&self, goal: Cell) -> Arc<FlowField> {
        self.flow_fields.get_or_build(self.bounds(), goal, |cell| self.is_walkable(cell))
    }

    /// The map's coarse tiles, built on first use.
    #[doc(hidden)]
    pub fn tile_graph(&self) -> &TileGraph {
        self.tile_graph.get_or_init(|| {
            let is_in_play = |cell| self.is_in_play(cell);
            let Some(plan) = &self.plan else {
                return TileGraph::new(self.bounds().max, self.scale, is_in_play);
            };
            let mut graph = plan.tile_graph().clone();
            self.changed.values().for_each(|&area| graph.repair(area, is_in_play));
            graph
        })
    }

    /// Drops all that depends on the play area. An overlay becomes a floor plan, since it no longer matches its own.
    fn forget_play_area(&mut self) {
        self.plan = None;
        self.changed.clear();
        self.counts.take();
        self.play_cells.take();
        self.tile_graph.take();
    }

    /// Whether a body can walk from one cell to the other.
    pub fn connects(&self, from: Cell, to: Cell) -> bool {
        let area = |cell| self.sector_at(cell).map(|id| self.sectors().area(id));
        area(from).is_some() && area(from) == area(to)
    }
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        self.width == other.width
            && self.terrain.iter().eq(other.terrain.iter())
            && self.fixtures() == other.fixtures()
            && self.states == other.states
            && self.lighting == other.lighting
            && self.scale == other.scale
            && self.play_area_seeds() == other.play_area_seeds()
    }
}

impl std::fmt::Debug for Grid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Grid({}x{}, revision {:016x})", self.width, self.height, self.revision)
    }
}
