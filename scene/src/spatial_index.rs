//! Nearest-neighbour queries over points. The points are sorted by x, and a query scans a strip that widens as needed.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::limits::MAX_NOTICED;

/// The most entries that a query sorts at first. Few callers want more, and each further batch is twice as large.
const BATCH: usize = 32;

/// A set of points, each with the index of the guard or object at that point.
#[derive(Debug)]
pub struct SpatialIndex {
    /// Sorted by x.
    entries: Vec<(u32, Point)>,
    /// The radius of a disc that holds most of a batch, if the points are spread evenly.
    usual_radius: f32,
}

impl SpatialIndex {
    /// Indexes `entries`.
    pub fn new(entries: impl Iterator<Item = (usize, Point)>) -> Self {
        let mut entries: Vec<_> = entries.map(|(index, at)| (index as u32, at)).collect();
        entries.sort_by(|(_, a), (_, b)| a.x.total_cmp(&b.x));
        let extent = |of: fn(Point) -> f32| {
            let values = entries.iter().map(|&(_, at)| of(at));
            values.clone().fold(0.0, f32::max) - values.fold(f32::MAX, f32::min)
        };
        let area = extent(|at| at.x) * extent(|at| at.y);
        let usual_radius = (area * BATCH as f32 / 4.0 / entries.len() as f32).sqrt().max(1.0);
        Self { entries, usual_radius }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entries within `range` cells of `centre`, nearest first. Of two that are as near, the lower index is first.
    pub(crate) fn within(&self, centre: Point, range: f32) -> impl Iterator<Item = (usize, Point)> {
        let mut radius = self.usual_radius;
        let (mut batch, mut next_key, mut unseen) = (Vec::with_capacity(BATCH), 0, self.entries.len());
        let (mut batch_size, mut is_done) = (BATCH, false);
        std::iter::from_fn(move || {
            while batch.is_empty() && unseen > 0 && !is_done {
                self.scan(centre, radius.min(range), next_key, &mut batch);
                if batch.len() > batch_size {
                    batch.select_nth_unstable_by_key(batch_size, |&(key, _)| key);
                    batch.truncate(batch_size);
                    batch_size *= 2;
                } else {
                    is_done = radius >= range || radius.is_infinite();
                    radius *= 2.0;
                }
                batch.sort_unstable_by_key(|&(key, _)| std::cmp::Reverse(key));
            }
            let (key, at) = batch.pop()?;
            (next_key, unseen) = (key + 1, unseen - 1);
            Some((key as u32 as usize, at))
        })
    }

    /// Adds the entries within `radius` whose keys are at least `least_key`. A key sorts by distance and then by index.
    fn scan(&self, centre: Point, radius: f32, least_key: u64, found: &mut Vec<(u64, Point)>) {
        let first = self.entries.partition_point(|(_, at)| centre.x - at.x > radius);
        for &(index, at) in self.entries[first..].iter().take_while(|(_, at)| at.x - centre.x <= radius) {
            if (at.y - centre.y).abs() <= radius {
                let distance = centre.distance(at);
                let key = u64::from(distance.to_bits()) << 32 | u64::from(index);
                if distance <= radius && key >= least_key {
                    found.push((key, at));
                }
            }
        }
    }

    /// Up to [`MAX_NOTICED`] entries within `range` cells of `eye` and in its line of sight, nearest first.
    pub fn noticed_from(&self, grid: &Grid, eye: Point, range: f32) -> impl Iterator<Item = (usize, Point)> {
        self.within(eye, range)
            .filter(move |(_, at)| grid.visibility(eye.cell(), at.cell()) > 0.0)
            .take(MAX_NOTICED)
    }

    /// Removes the entry `index`.
    pub fn remove(&mut self, index: usize) {
        self.entries.retain(|&(other, _)| other as usize != index);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Whole coordinates make ties common, and the far point makes the rest a cluster.
    fn point() -> impl Strategy<Value = Point> {
        let near = (0..12_u8, 0..12_u8).prop_map(|(x, y)| Point::new(x.into(), y.into()));
        prop_oneof![30 => near, 1 => Just(Point::new(900.0, 700.0))]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_query_finds_what_sorting_all_points_would(
            points in prop::collection::vec(point(), 0..150),
            centre in point(),
            range in prop::sample::select(vec![0.0, 3.0, 5.0, 1000.0, f32::INFINITY]),
        ) {
            let mut expected: Vec<_> = points.iter().copied().enumerate().collect();
            let index = SpatialIndex::new(expected.iter().copied());
            expected.retain(|&(_, at)| centre.distance(at) <= range);
            expected.sort_by_key(|&(_, at)| centre.distance(at).to_bits());
            prop_assert_eq!(Vec::from_iter(index.within(centre, range)), expected);
        }
    }
}
