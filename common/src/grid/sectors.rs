//! A coarse graph of the map, for queries that would cost too much cell by cell.
//!
//! As in hierarchical pathfinding, the map is cut into square blocks. Each connected component of a block is a node.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, Range};
use std::sync::{Arc, OnceLock};

use super::areas::Areas;
use super::cow_table::CowTable;
use crate::geometry::{Cell, CellBox, Point};
use crate::limits::MAX_MAP_SIDE;
use crate::units::{Metres, Scale};

/// A sector's index in [`Sectors`].
pub type SectorId = usize;

const NO_SECTOR: u32 = u32::MAX;
/// The side of a block, which is about that of a large room.
const BLOCK_SIDE: Metres = Metres(8.0);
/// The least side of a block, in cells. Smaller blocks would make queries cost as much as they do cell by cell.
const MIN_BLOCK_SIDE: f32 = 4.0;

/// A connected component of the walkable cells of one block. After a change of the map, a sector may have no cells.
#[derive(Clone, Debug)]
pub struct Sector {
    /// The sector's cell nearest to its centroid.
    pub centre: Cell,
    /// The adjacent sectors.
    pub neighbours: Vec<SectorId>,
    cells: SectorCells,
}

#[derive(Clone, Debug)]
enum SectorCells {
    /// A part of the floor plan's list.
    Planned(Range<usize>),
    Repaired(Vec<Cell>),
}

/// A sector's neighbours with their distances, packed so that a search reads half a cache line for each sector. Spare
/// places lead back to the sector itself. A sector with more neighbours has [`NO_SECTOR`] in all.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Links([(u32, f32); 4]);

/// Every sector of a map. A clone shares all that it has not repaired.
#[derive(Clone, Debug)]
pub struct Sectors {
    bounds: CellBox,
    /// The side of a block, in cells.
    side: i32,
    planned: CowTable<Sector, 16>,
    /// Those of the `planned` sectors.
    links: CowTable<Links, 16>,
    /// The sectors that repairs have needed beyond those of the floor plan, whose ids they follow.
    added: Vec<Sector>,
    /// The floor plan's walkable cells, sector by sector.
    planned_cells: Arc<[Cell]>,
    /// The sector of each cell in row-major order, or [`NO_SECTOR`].
    sector_by_cell: CowTable<u32>,
    /// For each block in row-major order, its sector if it has only one, or else [`NO_SECTOR`]. On a large map this stays in
    /// the cache, and the table of cells does not.
    sector_by_block: CowTable<u32, 64>,
    /// The ids that each block which may change can give to its sectors, by the block's top-left cell.
    ids_by_block: Arc<BTreeMap<Cell, Vec<SectorId>>>,
    areas: Areas,
    /// It is absent until the first repair, and then holds all walkable cells once somebody has asked for them.
    repaired_cells: Option<OnceLock<Vec<Cell>>>,
}

impl Sectors {
    /// The side of a block, in cells, on a map with this scale.
    pub fn side_at(scale: Scale) -> i32 {
        scale.cells(BLOCK_SIDE).round().clamp(MIN_BLOCK_SIDE, MAX_MAP_SIDE as f32) as i32
    }

    /// `changeable` are the cells that are known to change. The first change of any other costs a pass over all sectors.
    pub(super) fn new(
        bounds: CellBox,
        side: i32,
        is_walkable: impl Fn(Cell) -> bool,
        changeable: impl Iterator<Item = Cell>,
    ) -> Self {
        let mut sector_by_cell = vec![NO_SECTOR; bounds.area()];
        let mut cells = Vec::new();
        let mut spans = Vec::new();
        for seed in bounds.cells() {
            let start = cells.len();
            flood_fill(seed, block_of(seed, side), &mut cells, |cell| {
                let is_free = is_walkable(cell) && sector_by_cell[bounds.offset_of(cell)] == NO_SECTOR;
                if is_free {
                    sector_by_cell[bounds.offset_of(cell)] = spans.len() as u32;
                }
                is_free
            });
            if cells.len() > start {
                spans.push(start..cells.len());
            }
        }
        let sector_by_cell = CowTable::from(sector_by_cell);
        let sector = |(id, span): (SectorId, Range<usize>)| Sector {
            centre: most_central(&cells[span.clone()]),
            neighbours: neighbours_of(id, &cells[span.clone()], bounds, &sector_by_cell),
            cells: SectorCells::Planned(span),
        };
        let mut sectors = Self {
            bounds,
            side,
            planned: spans.into_iter().enumerate().map(sector).collect::<Vec<_>>().into(),
            links: Vec::new().into(),
            added: Vec::new(),
            planned_cells: cells.into(),
            sector_by_cell,
            sector_by_block: Vec::new().into(),
            ids_by_block: Arc::default(),
            areas: Areas::default(),
            repaired_cells: None,
        };
        sectors.links = (0..sectors.count()).map(|id| sectors.links_of(id)).collect::<Vec<_>>().into();
        sectors.sector_by_block = sectors.sole_sectors().into();
        for cell in changeable {
            sectors.make_changeable(block_of(cell, side));
        }
        sectors
    }

    /// The number of sectors, which is at least 1.
    pub fn count(&self) -> usize {
        self.planned.len() + self.added.len()
    }

    /// The cells of one sector.
    pub fn cells(&self, id: SectorId) -> &[Cell] {
        match &self[id].cells {
            SectorCells::Planned(span) => &self.planned_cells[span.clone()],
            SectorCells::Repaired(cells) => cells,
        }
    }

    /// The block that contains one sector.
    pub fn block(&self, id: SectorId) -> CellBox {
        block_of(self[id].centre, self.side)
    }

    /// The label of a sector's connected area, which is the id of the area's first sector.
    pub fn area(&self, id: SectorId) -> u32 {
        self.areas.label(id, self.count(), |id| &self[id].neighbours)
    }

    /// Every walkable cell of the map, grouped by sector.
    pub fn walkable(&self) -> &[Cell] {
        let gather = || (0..self.count()).flat_map(|id| self.cells(id)).copied().collect();
        self.repaired_cells.as_ref().map_or(&self.planned_cells, |cells| cells.get_or_init(gather))
    }

    /// The cells of the largest connected area.
    pub fn largest_area(&self) -> Vec<Cell> {
        self.area_cells(self.largest_area_label())
    }

    /// The label of the largest connected area.
    pub fn largest_area_label(&self) -> u32 {
        *self.areas.largest.get_or_init(|| {
            let mut sizes = vec![0; self.count()];
            for id in 0..self.count() {
                sizes[self.area(id) as usize] += self.cells(id).len();
            }
            (0..sizes.len()).max_by_key(|&area| (sizes[area], Reverse(area))).unwrap_or(0) as u32
        })
    }

    /// The cells of one connected area.
    pub fn area_cells(&self, area: u32) -> Vec<Cell> {
        let inside = (0..self.count()).filter(|&id| self.area(id) == area);
        inside.flat_map(|id| self.cells(id)).copied().collect()
    }

    /// Calls `visit` with each neighbour of a sector, and the distance between their centres.
    #[inline]
    pub(super) fn for_each_link(&self, id: SectorId, mut visit: impl FnMut(SectorId, f32)) {
        match self.links.get(id) {
            Some(&Links([(NO_SECTOR, _), ..])) | None => {
                self.measure_links(id).for_each(|(to, length)| visit(to, length))
            }
            Some(Links(links)) => links.iter().for_each(|&(to, length)| visit(to as SectorId, length)),
        }
    }

    fn measure_links(&self, id: SectorId) -> impl Iterator<Item = (SectorId, f32)> {
        let centre = self[id].centre.centre();
        self[id].neighbours.iter().map(move |&next| (next, centre.distance(self[next].centre.centre())))
    }

    fn links_of(&self, id: SectorId) -> Links {
        let mut links = [(id as u32, 1.0); 4];
        if self[id].neighbours.len() > links.len() {
            return Links([(NO_SECTOR, 0.0); 4]);
        }
        for (link, (to, length)) in links.iter_mut().zip(self.measure_links(id)) {
            *link = (to as u32, length);
        }
        Links(links)
    }

    /// A bound, in cells, on the distance between the centres of two adjacent sectors.
    pub(super) fn longest_link(&self) -> usize {
        3 * self.side as usize
    }

    /// A cell of the block of each sector that the floor plan lacks, in the order of their ids.
    #[doc(hidden)]
    pub fn added_blocks(&self) -> Vec<Cell> {
        self.added.iter().map(|sector| block_of(sector.centre, self.side).min).collect()
    }

    #[inline]
    pub(super) fn at(&self, index: usize) -> Option<SectorId> {
        let sector = self.sector_by_cell[index];
        (sector != NO_SECTOR).then_some(sector as usize)
    }

    pub(super) fn cell_count(&self) -> usize {
        self.sector_by_cell.len()
    }

    /// The sector of a walkable cell, from the index of its block in row-major order and from its own.
    #[inline]
    pub(super) fn of_walkable(&self, block: usize, cell: usize) -> Option<u32> {
        let known = |sector: Option<&u32>| sector.copied().filter(|&sector| sector != NO_SECTOR);
        known(self.sector_by_block.get(block)).or_else(|| known(self.sector_by_cell.get(cell)))
    }

    /// The side of a block in cells, and the number of blocks in a row.
    pub(super) fn block_layout(&self) -> (i32, i32) {
        (self.side, self.bounds.max.x / self.side + 1)
    }

    fn block_index(&self, cell: Cell) -> usize {
        (cell.y / self.side * self.block_layout().1 + cell.x / self.side) as usize
    }

    fn sole_sectors(&self) -> Vec<u32> {
        let mut by_block = vec![None; self.block_index(self.bounds.max) + 1];
        for id in 0..self.count() {
            let sole = &mut by_block[self.block_index(self[id].centre)];
            *sole = Some(if sole.is_none() { id as u32 } else { NO_SECTOR });
        }
        by_block.into_iter().map(|sole| sole.unwrap_or(NO_SECTOR)).collect()
    }
}

/// Repair after a change of the map.
impl Sectors {
    /// Partitions the blocks of the `flipped` cells again, and links their sectors to those around.
    pub(super) fn repair(&mut self, flipped: &[Cell], is_walkable: impl Fn(Cell) -> bool) {
        let corners: BTreeSet<Cell> = flipped.iter().map(|&cell| block_of(cell, self.side).min).collect();
        let mut stale = BTreeSet::new();
        for corner in corners {
            let block = block_of(corner, self.side);
            self.make_changeable(block);
            self.partition(block, &is_walkable);
            self.sector_by_block.set(self.block_index(corner), NO_SECTOR);
            stale.extend(&self.ids_by_block[&corner]);
            stale.extend(self.sectors_in(block.expanded(1)));
        }
        for id in stale {
            let neighbours = neighbours_of(id, self.cells(id), self.bounds, &self.sector_by_cell);
            if neighbours != self[id].neighbours {
                self.sector_mut(id).neighbours = neighbours;
            }
            if id < self.links.len() {
                self.links.set(id, self.links_of(id));
            }
        }
        self.repaired_cells = Some(OnceLock::new());
    }

    /// Adds an empty sector to the block of each of `cells`.
    pub(super) fn reserve(&mut self, cells: &[Cell]) {
        let bounds = self.bounds;
        for &cell in cells.iter().filter(|&&cell| bounds.contains(cell)) {
            let block = block_of(cell, self.side);
            self.make_changeable(block);
            self.add_sector(block);
        }
    }

    fn make_changeable(&mut self, block: CellBox) {
        if !self.ids_by_block.contains_key(&block.min) {
            let ids = self.sectors_in(block).into_iter().collect();
            Arc::make_mut(&mut self.ids_by_block).insert(block.min, ids);
        }
        for &id in &self.ids_by_block[&block.min] {
            self.areas.make_changeable(id, false);
        }
    }

    fn partition(&mut self, block: CellBox, is_walkable: impl Fn(Cell) -> bool) {
        let mut is_taken = vec![false; block.area()];
        let mut components = Vec::new();
        for seed in block.intersection(self.bounds).cells() {
            let mut cells = Vec::new();
            flood_fill(seed, block, &mut cells, |cell| {
                is_walkable(cell) && !std::mem::replace(&mut is_taken[block.offset_of(cell)], true)
            });
            if !is_walkable(seed) {
                self.sector_by_cell.set(self.bounds.offset_of(seed), NO_SECTOR);
            } else if !cells.is_empty() {
                components.push(cells);
            }
        }
        while self.ids_by_block[&block.min].len() < components.len() {
            self.add_sector(block);
        }
        let mut components = components.into_iter();
        for id in self.ids_by_block[&block.min].clone() {
            let cells = components.next().unwrap_or_default();
            for &cell in &cells {
                self.sector_by_cell.set(self.bounds.offset_of(cell), id as u32);
            }
            let sector = self.sector_mut(id);
            sector.centre = if cells.is_empty() { block.min } else { most_central(&cells) };
            sector.cells = SectorCells::Repaired(cells);
        }
    }

    fn add_sector(&mut self, block: CellBox) {
        let id = self.count();
        self.added.push(Sector {
            centre: block.min,
            neighbours: Vec::new(),
            cells: SectorCells::Planned(0..0),
        });
        Arc::make_mut(&mut self.ids_by_block).entry(block.min).or_default().push(id);
        self.areas.make_changeable(id, true);
    }

    fn sectors_in(&self, area: CellBox) -> BTreeSet<SectorId> {
        area.intersection(self.bounds)
            .cells()
            .filter_map(|cell| self.at(self.bounds.offset_of(cell)))
            .collect()
    }

    fn sector_mut(&mut self, id: SectorId) -> &mut Sector {
        match id.checked_sub(self.planned.len()) {
            Some(index) => &mut self.added[index],
            None => self.planned.get_mut(id),
        }
    }
}

impl Index<SectorId> for Sectors {
    type Output = Sector;

    #[inline]
    fn index(&self, id: SectorId) -> &Sector {
        self.planned.get(id).unwrap_or_else(|| &self.added[id - self.planned.len()])
    }
}

fn block_of(cell: Cell, side: i32) -> CellBox {
    let min = cell.shifted(-cell.x % side, -cell.y % side);
    CellBox { min, max: min.shifted(side - 1, side - 1) }
}

/// Appends the cells of `block` that are connected to `seed`. `take` marks a cell, and returns false if it is not free.
fn flood_fill(seed: Cell, block: CellBox, cells: &mut Vec<Cell>, mut take: impl FnMut(Cell) -> bool) {
    if !take(seed) {
        return;
    }
    cells.push(seed);
    let mut open = seed.sides().to_vec();
    while let Some(cell) = open.pop() {
        if block.contains(cell) && take(cell) {
            cells.push(cell);
            open.extend(cell.sides());
        }
    }
}

fn neighbours_of(
    id: SectorId,
    cells: &[Cell],
    bounds: CellBox,
    sector_by_cell: &CowTable<u32>,
) -> Vec<SectorId> {
    let touching = cells.iter().flat_map(|cell| cell.sides()).filter(|&cell| bounds.contains(cell));
    let others =
        touching.map(|cell| sector_by_cell[bounds.offset_of(cell)]).filter(|&other| other != NO_SECTOR);
    let mut neighbours: Vec<_> = others.map(|other| other as SectorId).filter(|&other| other != id).collect();
    neighbours.sort_unstable();
    neighbours.dedup();
    neighbours.shrink_to_fit();
    neighbours
}

fn most_central(cells: &[Cell]) -> Cell {
    let mean = |of: fn(&Cell) -> i32| cells.iter().map(of).sum::<i32>() as f32 / cells.len() as f32 + 0.5;
    let centre = Point::new(mean(|cell| cell.x), mean(|cell| cell.y));
    let distance = |cell: &&Cell| cell.centre().distance_squared(centre).to_bits();
    *cells.iter().min_by_key(distance).expect("a sector holds the cell that it grew from")
}
