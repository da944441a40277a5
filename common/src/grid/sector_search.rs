//! Shortest paths between sectors, by Dijkstra's algorithm with a bucket queue.
//!
//! A bucket holds the distances of one whole cell. No link is shorter than that, so no sector of a bucket can shorten the
//! path to another, and sorting each bucket as it is opened gives the order that a heap would.

use super::sectors::{SectorId, Sectors};

/// Labels are kept in pages that are made on demand, so that a short search on a huge map stays small.
const PAGE: usize = 64;
/// Any other label is the bits of a distance, which sort as non-negative floats do.
const UNREACHED: u32 = u32::MAX;
const NO_PAGE: u32 = u32::MAX;
/// The entry at this index is in no bucket, and ends every list.
const END: u32 = 0;

/// A queued sector, in the list of its bucket.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    sector: u32,
    label: u32,
    next: u32,
}

/// The sectors that can be reached from some starts, nearest first. See [`Sectors::nearest_first`].
#[derive(Debug)]
pub struct SectorSearch<'a> {
    sectors: &'a Sectors,
    /// Where each page starts in `labels`.
    pages: Vec<u32>,
    labels: Vec<u32>,
    entries: Vec<Entry>,
    /// The first entry of each bucket. It is a ring that is longer than any link, and its length is a power of two.
    buckets: Vec<u32>,
    next_bucket: usize,
    /// The entries that are in buckets.
    waiting: usize,
    /// The labels and sectors that remain of the open bucket, furthest first.
    open: Vec<u64>,
}

impl Sectors {
    /// The sectors reachable from any of `starts`, nearest first, by Dijkstra's algorithm.
    ///
    /// Each comes with its approximate walking distance in cells, measured from sector centre to sector centre.
    pub fn nearest_first(&self, starts: &[SectorId]) -> SectorSearch<'_> {
        SectorSearch::new(self, starts)
    }
}

impl<'a> SectorSearch<'a> {
    fn new(sectors: &'a Sectors, starts: &[SectorId]) -> Self {
        let mut search = Self {
            sectors,
            pages: vec![NO_PAGE; sectors.count().div_ceil(PAGE)],
            labels: Vec::with_capacity(16 * PAGE),
            entries: Vec::with_capacity(16 * PAGE),
            buckets: vec![END; (sectors.longest_link() + 2).next_power_of_two()],
            next_bucket: 0,
            waiting: 0,
            open: Vec::with_capacity(PAGE),
        };
        search.entries.push(Entry::default());
        for &start in starts {
            search.relax(start, 0.0);
        }
        search
    }

    /// The distance of `sector`, if that is known and below `limit`. The search goes on for as long as it takes to tell,
    /// and yields at most `budget` more sectors, which it counts down.
    pub fn distance_below(&mut self, sector: SectorId, limit: f32, budget: &mut usize) -> Option<f32> {
        loop {
            let own = key(self.label(sector), sector as u32);
            let front = self.front();
            if front.is_none_or(|front| own < front) {
                return Some(distance_of(own)).filter(|&distance| distance < limit);
            }
            if *budget == 0 || front.is_some_and(|front| distance_of(front) >= limit) {
                return None;
            }
            *budget -= 1;
            self.next();
        }
    }

    fn label(&self, sector: SectorId) -> u32 {
        match self.pages[sector / PAGE] {
            NO_PAGE => UNREACHED,
            start => self.labels[start as usize + sector % PAGE],
        }
    }

    #[inline(always)]
    fn relax(&mut self, sector: SectorId, distance: f32) {
        let page = &mut self.pages[sector / PAGE];
        if *page == NO_PAGE {
            *page = add_page(&mut self.labels);
        }
        let (known, label) = (&mut self.labels[*page as usize + sector % PAGE], distance.to_bits());
        if label < *known {
            *known = label;
            let ring_mask = self.buckets.len() - 1;
            let first = &mut self.buckets[distance as i32 as usize & ring_mask];
            let next = std::mem::replace(first, self.entries.len() as u32);
            self.entries.push(Entry { sector: sector as u32, label, next });
            self.waiting += 1;
        }
    }

    /// The key of the nearest sector that has not been yielded.
    #[inline]
    fn front(&mut self) -> Option<u64> {
        while self.open.is_empty() && self.waiting > 0 {
            self.open_next_bucket();
        }
        self.open.last().copied()
    }

    fn open_next_bucket(&mut self) {
        let bucket = self.next_bucket & (self.buckets.len() - 1);
        self.next_bucket += 1;
        let mut index = std::mem::replace(&mut self.buckets[bucket], END);
        while index != END {
            let Entry { sector, label, next } = self.entries[index as usize];
            if label == self.label(sector as SectorId) {
                self.open.push(key(label, sector));
            }
            self.waiting -= 1;
            index = next;
        }
        self.open.sort_unstable_by(|a, b| b.cmp(a));
    }
}

impl Iterator for SectorSearch<'_> {
    type Item = (SectorId, f32);

    #[inline]
    fn next(&mut self) -> Option<(SectorId, f32)> {
        let front = self.front()?;
        self.open.pop();
        let (sector, distance) = (front as u32 as SectorId, distance_of(front));
        self.sectors.for_each_link(
            sector,
            #[inline(always)]
            |next, length| self.relax(next, distance + length),
        );
        Some((sector, distance))
    }
}

/// Returns where the new page starts.
#[cold]
fn add_page(labels: &mut Vec<u32>) -> u32 {
    labels.extend([UNREACHED; PAGE]);
    (labels.len() - PAGE) as u32
}

/// Sorts by distance, and then by sector.
fn key(label: u32, sector: u32) -> u64 {
    u64::from(label) << 32 | u64::from(sector)
}

/// It is NaN for a sector that has not been reached.
fn distance_of(key: u64) -> f32 {
    f32::from_bits((key >> 32) as u32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::dijkstra::{Dijkstra, PathTree};
    use crate::grid::{Grid, Terrain};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn it_yields_what_a_heap_would_and_finds_one_distance_within_a_budget(
            walls in prop::collection::vec(prop::bool::weighted(0.35), 60 * 50),
            picks in prop::collection::vec(any::<prop::sample::Index>(), 1..4),
            budget in 0..300_usize,
            limit in 0.0..90.0_f32,
        ) {
            let terrain = walls.iter().map(|&is_wall| if is_wall { Terrain::WALL } else { Terrain::FLOOR });
            let grid = Grid::new(60, 50, terrain.collect()).unwrap();
            let sectors = grid.sectors();
            let starts: Vec<_> = picks.iter().map(|pick| pick.index(sectors.count())).collect();
            let mut heap = Dijkstra::new(PathTree::default(), &starts);
            let mut expected = Vec::new();
            while let Some((id, distance)) = heap.settle_next() {
                expected.push((id, distance));
                for &next in &sectors[id].neighbours {
                    heap.relax(id, next, distance + sectors[id].centre.centre().distance(sectors[next].centre.centre()));
                }
            }
            prop_assert_eq!(&Vec::from_iter(sectors.nearest_first(&starts)), &expected);

            let (mut search, mut left) = (sectors.nearest_first(&starts), budget);
            for id in 0..sectors.count() {
                let found = expected.iter().take(budget).find(|&&(other, distance)| other == id && distance < limit);
                prop_assert_eq!(search.distance_below(id, limit, &mut left), found.map(|&(_, distance)| distance));
            }
        }
    }
}
