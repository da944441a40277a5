//! A coarse graph of the map, for questions that would cost too much cell by cell.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Index, Range};

use super::strides::locate;
use super::{BATCH, Grid};
use crate::geometry::{Cell, CellBox, Point};
use crate::simd::dispatch;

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

    /// The block that one sector is in.
    pub fn block(&self, id: SectorId) -> CellBox {
        block_of(self[id].centre)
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
        // An entry is a distance above an id, and the bits of non-negative floats sort as the floats do.
        let mut open: BinaryHeap<_> = starts.iter().map(|&id| Reverse(id as u64)).collect();
        // For each, the bits of the least distance so far, or 0 once it is done.
        let mut best = vec![u32::MAX; self.count()];
        std::iter::from_fn(move || {
            let mut entries = std::iter::from_fn(|| open.pop())
                .map(|Reverse(entry)| ((entry >> 32) as u32, entry as u32 as usize));
            let (bits, id) = entries.find(|&(_, id)| best[id] > 0)?;
            best[id] = 0;
            let (distance, centre) = (f32::from_bits(bits), self[id].centre.centre());
            for &next in &self[id].neighbours {
                let further = (distance + centre.distance(self[next].centre.centre())).to_bits();
                if further < best[next] {
                    best[next] = further;
                    open.push(Reverse(u64::from(further) << 32 | next as u64));
                }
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
        let block = block_of(seed);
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

impl Grid {
    pub(crate) fn mass_by_sector(&self, xs: &[f32], ys: &[f32], weights: &[f32]) -> Vec<f32> {
        let Sectors { sectors, owners, .. } = self.sectors();
        let (mut masses, mut places) = (vec![0.0; sectors.len()], [0; BATCH]);
        for ((xs, ys), weights) in xs.chunks(BATCH).zip(ys.chunks(BATCH)).zip(weights.chunks(BATCH)) {
            dispatch!(locate(self, xs, ys, &mut places));
            let places = &mut places[..weights.len()];
            places
                .iter_mut()
                .for_each(|place| *place = owners.get(*place as usize).map_or(-1, |&owner| owner as i32));
            for (&owner, weight) in places.iter().zip(weights) {
                masses.get_mut(owner as usize).into_iter().for_each(|mass| *mass += weight);
            }
        }
        masses
    }
}

impl Index<SectorId> for Sectors {
    type Output = Sector;

    fn index(&self, id: SectorId) -> &Sector {
        &self.sectors[id]
    }
}

fn block_of(cell: Cell) -> CellBox {
    let min = cell.shifted(-cell.x % Sectors::SIDE, -cell.y % Sectors::SIDE);
    CellBox { min, max: min.shifted(Sectors::SIDE - 1, Sectors::SIDE - 1) }
}

fn middle(cells: &[Cell]) -> Cell {
    let mean = |of: fn(&Cell) -> i32| cells.iter().map(of).sum::<i32>() as f32 / cells.len() as f32 + 0.5;
    let centre = Point::new(mean(|cell| cell.x), mean(|cell| cell.y));
    let distance = |cell: &&Cell| cell.centre().distance_squared(centre).to_bits();
    *cells.iter().min_by_key(distance).expect("a sector holds the cell that it grew from")
}
