//! A coarse graph of the map, for queries that would cost too much cell by cell.
//!
//! As in hierarchical pathfinding, the map is cut into square blocks. Each connected component of a block is a node.

use std::cmp::Reverse;
use std::ops::{Index, Range};

use crate::dijkstra::{DenseLabels, Dijkstra};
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

/// A connected component of the walkable cells of one block.
#[derive(Clone, Debug)]
pub struct Sector {
    /// The sector's cell nearest to its centroid.
    pub centre: Cell,
    /// The label of the sector's connected area. Two sectors share it exactly when a body can walk between them.
    pub area: u32,
    /// The adjacent sectors.
    pub neighbours: Vec<SectorId>,
    cells: Range<usize>,
}

/// Every sector of a map.
#[derive(Clone, Debug)]
pub struct Sectors {
    /// The side of a block, in cells.
    side: i32,
    sectors: Vec<Sector>,
    /// All walkable cells, sector by sector.
    cells: Vec<Cell>,
    /// The sector of each cell in row-major order, or [`NO_SECTOR`].
    sector_by_cell: Vec<u32>,
}

impl Sectors {
    /// The side of a block, in cells, on a map with this scale.
    pub fn side_at(scale: Scale) -> i32 {
        scale.cells(BLOCK_SIDE).round().clamp(MIN_BLOCK_SIDE, MAX_MAP_SIDE as f32) as i32
    }

    /// `walkable_index` gives the row-major index of a walkable cell, and `None` for any other cell.
    pub(super) fn new(bounds: CellBox, side: i32, walkable_index: impl Fn(Cell) -> Option<usize>) -> Self {
        let sector_by_cell = vec![NO_SECTOR; bounds.area()];
        let mut this = Self { side, sectors: Vec::new(), cells: Vec::new(), sector_by_cell };
        for cell in bounds.cells() {
            if walkable_index(cell).is_some_and(|index| this.at(index).is_none()) {
                this.flood_fill(cell, &walkable_index);
            }
        }
        this.link_neighbours(&walkable_index);
        this.label_areas();
        this
    }

    /// The number of sectors, which is at least 1.
    pub fn count(&self) -> usize {
        self.sectors.len()
    }

    /// The cells of one sector.
    pub fn cells(&self, id: SectorId) -> &[Cell] {
        &self.cells[self.sectors[id].cells.clone()]
    }

    /// The block that contains one sector.
    pub fn block(&self, id: SectorId) -> CellBox {
        self.block_of(self[id].centre)
    }

    /// Every walkable cell of the map, grouped by sector.
    pub fn walkable(&self) -> &[Cell] {
        &self.cells
    }

    /// The cells of the largest connected area.
    pub fn largest_area(&self) -> Vec<Cell> {
        let mut sizes = vec![0; self.count()];
        for sector in &self.sectors {
            sizes[sector.area as usize] += sector.cells.len();
        }
        let largest = (0..sizes.len()).max_by_key(|&area| (sizes[area], Reverse(area))).unwrap_or(0);
        self.area_cells(largest as u32)
    }

    /// The cells of one connected area.
    pub fn area_cells(&self, area: u32) -> Vec<Cell> {
        let inside = (0..self.count()).filter(|&id| self[id].area == area);
        inside.flat_map(|id| self.cells(id)).copied().collect()
    }

    /// The sectors reachable from any of `starts`, nearest first, by Dijkstra's algorithm.
    ///
    /// Each comes with its approximate walking distance in cells, measured from sector centre to sector centre.
    pub fn nearest_first(&self, starts: &[SectorId]) -> impl Iterator<Item = (SectorId, f32)> + use<'_> {
        let mut search = Dijkstra::new(DenseLabels::new(self.count()), starts);
        std::iter::from_fn(move || {
            let (id, distance) = search.settle_next()?;
            let centre = self[id].centre.centre();
            for &next in &self[id].neighbours {
                search.relax(id, next, distance + centre.distance(self[next].centre.centre()));
            }
            Some((id, distance))
        })
    }

    #[inline]
    pub(super) fn at(&self, index: usize) -> Option<SectorId> {
        let sector = self.sector_by_cell[index];
        (sector != NO_SECTOR).then_some(sector as usize)
    }

    pub(super) fn sector_by_cell(&self) -> &[u32] {
        &self.sector_by_cell
    }

    fn block_of(&self, cell: Cell) -> CellBox {
        let min = cell.shifted(-cell.x % self.side, -cell.y % self.side);
        CellBox { min, max: min.shifted(self.side - 1, self.side - 1) }
    }

    /// Adds the sector that contains `seed`.
    fn flood_fill(&mut self, seed: Cell, walkable_index: impl Fn(Cell) -> Option<usize>) {
        let block = self.block_of(seed);
        let start = self.cells.len();
        let mut open = vec![seed];
        while let Some(cell) = open.pop() {
            let Some(index) = walkable_index(cell) else { continue };
            if block.contains(cell) && self.sector_by_cell[index] == NO_SECTOR {
                self.sector_by_cell[index] = self.sectors.len() as u32;
                self.cells.push(cell);
                open.extend(cell.sides());
            }
        }
        let centre = most_central(&self.cells[start..]);
        self.sectors.push(Sector {
            centre,
            area: NO_SECTOR,
            neighbours: Vec::new(),
            cells: start..self.cells.len(),
        });
    }

    fn link_neighbours(&mut self, walkable_index: impl Fn(Cell) -> Option<usize>) {
        for id in 0..self.count() {
            let touching = self.cells(id).iter().flat_map(|cell| cell.sides());
            let mut neighbours: Vec<_> = touching
                .filter_map(|cell| self.at(walkable_index(cell)?))
                .filter(|&other| other != id)
                .collect();
            neighbours.sort_unstable();
            neighbours.dedup();
            neighbours.shrink_to_fit();
            self.sectors[id].neighbours = neighbours;
        }
    }

    /// Labels each connected area with the id of its first sector.
    fn label_areas(&mut self) {
        for first in 0..self.count() {
            let mut open = vec![first];
            while let Some(id) = open.pop() {
                if self.sectors[id].area == NO_SECTOR {
                    self.sectors[id].area = first as u32;
                    open.extend(&self.sectors[id].neighbours);
                }
            }
        }
    }
}

impl Index<SectorId> for Sectors {
    type Output = Sector;

    fn index(&self, id: SectorId) -> &Sector {
        &self.sectors[id]
    }
}

fn most_central(cells: &[Cell]) -> Cell {
    let mean = |of: fn(&Cell) -> i32| cells.iter().map(of).sum::<i32>() as f32 / cells.len() as f32 + 0.5;
    let centre = Point::new(mean(|cell| cell.x), mean(|cell| cell.y));
    let distance = |cell: &&Cell| cell.centre().distance_squared(centre).to_bits();
    *cells.iter().min_by_key(distance).expect("a sector holds the cell that it grew from")
}
