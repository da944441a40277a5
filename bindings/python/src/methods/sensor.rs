//! A Python class as a [`Sensor`].

use posse_common::geometry::{Cell, CellBox};
use posse_common::random::Stream;
use posse_common::sensor::{FieldOfView, Footprint, Outline, Quarry, Sensed, Sensor, Vantage};
use pyo3::prelude::*;

use super::adapter::Adapter;
use super::grid_cache::GridCache;
use crate::arrays::{floats, from_columns, raw_pose, vector};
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
        if xs.is_empty() {
            return;
        }
        let scores = self.adapter.with(|adapter| {
            let py = adapter.py();
            let grid = self.grids.get(py, vantage.grid)?;
            let positions = from_columns(py, xs.len(), &[xs, ys]);
            let arguments = (grid, raw_pose(vantage.pose), raw_reading(py, reading), positions);
            Ok(floats(&adapter.call_method1("likelihood", arguments)?.extract()?))
        });
        out[..scores.len()].copy_from_slice(&scores);
    }

    /// The background is the score in a corner of the map that is out of range, if there is one.
    fn footprint(&self, vantage: Vantage<'_>, reading: &[f32]) -> Footprint {
        let map = vantage.grid.bounds();
        let bounds =
            CellBox::around(vantage.pose.position, self.range.min(vantage.grid.diagonal())).intersection(map);
        let corners = [map.min, map.max, Cell::new(map.min.x, map.max.y), Cell::new(map.max.x, map.min.y)];
        let mut background = [f32::from(reading.is_empty())];
        if let Some(far) = corners.into_iter().find(|&corner| !bounds.contains(corner)).map(Cell::centre) {
            self.score(vantage, reading, &[far.x], &[far.y], &mut background);
        }
        Footprint { bounds, background: background[0] }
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
