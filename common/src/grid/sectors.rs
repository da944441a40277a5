//! A coarse graph of the map, for questions that would cost too much cell by cell.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Index, Range};

use super::Grid;
use crate::geometry::{Cell, CellBox, Point};

/// A sector's place in [`Sectors`].
pub type SectorId = usize;

const NO_SECTOR: u32 = u32::MAX;

/// The walkable cells of one block that connect without leaving it.
#[derive(Clone, Debug)]
pub struct Sector {
    /// Its cell nearest to its centre of mass.
    pub centre: Cell,
    /// Sectors have the same area exactly when a body can walk from one to the other.
    pub area: u32,
    /// The sectors one step away.
    pub neighbours: Vec<SectorId>,
    cells: Range<usize>,
}

/// Every sector of a map.
#[derive(Clone, Debug)]
pub struct Sectors {
    sectors: Vec<Sector>,
    /// All walkable cells, sector by sector.
    cells: Vec<Cell>,
    owners: Vec<u32>,
}

impl Sectors {
    /// The side of a block, in cells.
    pub const SIDE: i32 = 8;

    pub(super) fn new(grid: &Grid) -> Self {
        let owners = vec![NO_SECTOR; (grid.width() * grid.height()) as usize];
        let mut this = Self { sectors: Vec::new(), cells: Vec::new(), owners };
        for cell in grid.bounds().cells() {
            if grid.is_walkable(cell) && this.owner(grid, cell).is_none() {
                this.grow_sector(grid, cell);
            }
        }
        this.link_neighbours(grid);
        this.label_areas();
        this
    }

    /// How many sectors there are: at least one.
    pub fn count(&self) -> usize {
        self.sectors.len()
    }

    /// The cells of one sector.
    pub fn cells(&self, id: SectorId) -> &[Cell] {
        &self.cells[self.sectors[id].cells.clone()]
    }

    /// Every walkable cell of the map, with neighbours close together.
    pub fn walkable(&self) -> &[Cell] {
        &self.cells
    }

    /// The cells of the largest connected area.
    pub fn largest_area(&self) -> Vec<Cell> {
        let mut sizes = vec![0; self.count()];
        self.sectors.iter().for_each(|sector| sizes[sector.area as usize] += sector.cells.len());
        let largest = (0..sizes.len()).max_by_key(|&area| (sizes[area], Reverse(area))).unwrap_or(0);
        self.area_cells(largest as u32)
    }

    /// The cells of one connected area.
    pub fn area_cells(&self, area: u32) -> Vec<Cell> {
        let inside = (0..self.count()).filter(|&id| self[id].area == area);
        inside.flat_map(|id| self.cells(id)).copied().collect()
    }

    /// The sectors that can be reached from any of `starts`, nearest first, each with a rough walking distance.
    pub fn nearest_first(&self, starts: &[SectorId]) -> impl Iterator<Item = (SectorId, f32)> + use<'_> {
        // The bits of non-negative floats sort as the floats do.
        let mut open: BinaryHeap<_> = starts.iter().map(|&id| Reverse((0_u32, id))).collect();
        let mut done = vec![false; self.count()];
        std::iter::from_fn(move || {
            let (bits, id) =
                std::iter::from_fn(|| open.pop()).map(|entry| entry.0).find(|&(_, id)| !done[id])?;
            done[id] = true;
            let (distance, centre) = (f32::from_bits(bits), self[id].centre.centre());
            for &next in self[id].neighbours.iter().filter(|&&next| !done[next]) {
                open.push(Reverse((
                    (distance + centre.distance(self[next].centre.centre())).to_bits(),
                    next,
                )));
            }
            Some((id, distance))
        })
    }

    #[inline]
    pub(super) fn at(&self, index: usize) -> Option<SectorId> {
        let owner = self.owners[index];
        (owner != NO_SECTOR).then_some(owner as usize)
    }

    fn owner(&self, grid: &Grid, cell: Cell) -> Option<SectorId> {
        self.at(grid.index(cell)?)
    }

    fn grow_sector(&mut self, grid: &Grid, seed: Cell) {
        let min = Cell::new(seed.x - seed.x % Self::SIDE, seed.y - seed.y % Self::SIDE);
        let block = CellBox { min, max: min.shifted(Self::SIDE - 1, Self::SIDE - 1) };
        let (start, mut open) = (self.cells.len(), vec![seed]);
        while let Some(cell) = open.pop() {
            let Some(index) = grid.index(cell) else { continue };
            if block.contains(cell) && grid.is_walkable(cell) && self.owners[index] == NO_SECTOR {
                self.owners[index] = self.sectors.len() as u32;
                self.cells.push(cell);
                open.extend(cell.sides());
            }
        }
        let centre = middle(&self.cells[start..]);
        self.sectors.push(Sector {
            centre,
            area: NO_SECTOR,
            neighbours: Vec::new(),
            cells: start..self.cells.len(),
        });
    }

    fn link_neighbours(&mut self, grid: &Grid) {
        for id in 0..self.count() {
            let touching = self.cells(id).iter().flat_map(|cell| cell.sides());
            let mut neighbours: Vec<_> =
                touching.filter_map(|cell| self.owner(grid, cell)).filter(|&other| other != id).collect();
            neighbours.sort_unstable();
            neighbours.dedup();
            neighbours.shrink_to_fit();
            self.sectors[id].neighbours = neighbours;
        }
    }

    /// An area is named after its first sector.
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

fn middle(cells: &[Cell]) -> Cell {
    let mean = |of: fn(&Cell) -> i32| cells.iter().map(of).sum::<i32>() as f32 / cells.len() as f32 + 0.5;
    let centre = Point::new(mean(|cell| cell.x), mean(|cell| cell.y));
    let distance = |cell: &&Cell| cell.centre().distance_squared(centre).to_bits();
    *cells.iter().min_by_key(distance).expect("a sector holds the cell that it grew from")
}
