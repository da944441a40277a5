//! A Python class as a [`Sensor`].

use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::random::Stream;
use posse_common::sensor::{FieldOfView, Footprint, Outline, Quarry, Sensed, Sensor, Vantage};
use pyo3::prelude::*;

use super::adapter::Adapter;
use super::grid_cache::GridCache;
use crate::arrays::{floats, from_columns, raw_point, raw_pose, vector};
use crate::views::raw_reading;

#[derive(Debug)]
struct PythonSensor {
    adapter: Adapter,
    /// The likelihood is constant beyond this many cells, which may be infinite.
    range: f32,
    angle: Option<f32>,
    grids: GridCache,
}

pub(super) fn build(adapter: Adapter) -> Box<dyn Sensor> {
    let (range, angle) = adapter.with(|adapter| adapter.call_method0("properties")?.extract());
    Box::new(PythonSensor { adapter, range, angle, grids: GridCache::default() })
}

impl PythonSensor {
    fn bounds(&self, vantage: Vantage<'_>) -> CellBox {
        CellBox::around(vantage.pose.position, self.range.min(vantage.grid.diagonal()))
    }

    /// The scores at those of `points` that are on the map, and the background. That is the score in a corner of the
    /// map that is out of range, if there is one.
    fn scores(
        &self,
        vantage: Vantage<'_>,
        reading: &[f32],
        points: impl Iterator<Item = Point>,
    ) -> (Vec<f32>, f32) {
        let CellBox { min, max } = vantage.grid.bounds();
        let corners = [min, max, Cell::new(min.x, max.y), Cell::new(max.x, min.y)];
        let far = corners.into_iter().find(|&corner| !self.bounds(vantage).contains(corner));
        let on_map = points.filter(|point| vantage.grid.index(point.cell()).is_some());
        let (xs, ys): (Vec<f32>, Vec<f32>) = on_map.chain(far.map(Cell::centre)).map(raw_point).unzip();
        let mut scores = Vec::new();
        if !xs.is_empty() {
            scores = self.adapter.with(|adapter| {
                let py = adapter.py();
                let grid = self.grids.get(py, vantage.grid)?;
                let positions = from_columns(py, xs.len(), &[&xs, &ys]);
                let arguments = (grid, raw_pose(vantage.pose), raw_reading(py, reading), positions);
                Ok(floats(&adapter.call_method1("likelihood", arguments)?.extract()?))
            });
        }
        let background = far.and_then(|_| scores.pop()).unwrap_or(reading.is_empty().into());
        (scores, background)
    }
}

impl Sensor for PythonSensor {
    fn read(&self, vantage: Vantage<'_>, quarry: &Quarry, stream: &mut Stream) -> Sensed {
        let (values, is_false_alarm): (Vec<f32>, bool) = self.adapter.with(|adapter| {
            let py = adapter.py();
            let is_present = vantage.grid.index(quarry.position.cell()).is_some();
            let target = is_present.then(|| vector(py, &[quarry.position.x, quarry.position.y]));
            let arguments =
                (self.grids.get(py, vantage.grid)?, raw_pose(vantage.pose), target, stream.bits());
            adapter.call_method1("read", arguments)?.extract()
        });
        match (values.is_empty(), is_false_alarm) {
            (true, _) => Sensed::Nothing,
            (false, true) => Sensed::Spurious(values),
            (false, false) => Sensed::Genuine(values),
        }
    }

    fn score(&self, vantage: Vantage<'_>, reading: &[f32], xs: &[f32], ys: &[f32], out: &mut [f32]) {
        let points = || xs.iter().zip(ys).map(|(&x, &y)| Point::new(x, y));
        let (scores, background) = self.scores(vantage, reading, points());
        let mut scores = scores.into_iter();
        // The last row or column of a tile may be off the map, where the user's code should not have to work.
        for (point, score) in points().zip(out) {
            *score = vantage.grid.index(point.cell()).and_then(|_| scores.next()).unwrap_or(background);
        }
    }

    fn footprint(&self, vantage: Vantage<'_>, reading: &[f32]) -> Footprint {
        Footprint {
            bounds: self.bounds(vantage),
            background: self.scores(vantage, reading, std::iter::empty()).1,
        }
    }

    fn field_of_view(&self) -> Option<FieldOfView> {
        self.angle.map(|angle| FieldOfView { angle, range: self.range })
    }

    fn outline(&self) -> Option<Outline> {
        match self.field_of_view() {
            Some(view) => Some(Outline::Sight { view, fade: None }),
            None => self.range.is_finite().then_some(Outline::Disc(self.range)),
        }
    }
}
