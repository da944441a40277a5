//! The engine of `posse.Sensor.builtin`.

use posse_common::random::Seed;
use posse_common::sensor::{Quarry, Sensed, Sensor, Vantage, builtin_sensors};
use pyo3::prelude::*;

use crate::arrays::{Array, ArrayLike, Points, Vector, to_point, to_pose};
use crate::errors::bad_input;
use crate::grid::Grid;
use crate::source::parse_spec;
use crate::views::raw_reading;

#[pyclass(frozen, module = "posse._native")]
pub(crate) struct BuiltinSensor {
    kind: String,
    sensor: Box<dyn Sensor>,
}

#[pymethods]
impl BuiltinSensor {
    /// `spec` is a JSON object with the kind and its parameters.
    #[new]
    fn new(spec: &str) -> PyResult<Self> {
        let spec = parse_spec(spec)?;
        Ok(Self { sensor: builtin_sensors().build(&spec).map_err(bad_input)?, kind: spec.kind })
    }

    /// A reading, and whether it is a false alarm.
    fn read<'py>(
        &self,
        py: Python<'py>,
        grid: &Grid,
        pose: [f32; 3],
        target: [f32; 2],
        seed: u64,
    ) -> PyResult<(Option<Vector<'py>>, bool)> {
        let quarry = Quarry::at(to_point(target)?);
        let sensed = self.sensor.read(vantage(grid, pose)?, &quarry, &mut Seed(seed).stream("read"));
        let is_false_alarm = matches!(sensed, Sensed::Spurious(_));
        Ok((raw_reading(py, &sensed.into_reading()), is_false_alarm))
    }

    fn likelihood<'py>(
        &self,
        py: Python<'py>,
        grid: &Grid,
        pose: [f32; 3],
        reading: Vec<f32>,
        positions: ArrayLike<'py>,
    ) -> PyResult<Array<'py>> {
        check_values(&self.kind, &*self.sensor, &reading)?;
        let points = Points::new(&positions)?;
        let (xs, ys) = points.columns();
        let mut scores = vec![0.0; xs.len()];
        self.sensor.score(vantage(grid, pose)?, &reading, &xs, &ys, &mut scores);
        Ok(points.arrange(py, scores.into_iter().map(f64::from)))
    }

    /// The angle and the range of the sensor's field of view, if it has one.
    fn view(&self) -> Option<(f32, f32)> {
        self.sensor.field_of_view().map(|view| (view.angle, view.range))
    }
}

fn vantage(grid: &Grid, pose: [f32; 3]) -> PyResult<Vantage<'_>> {
    let pose = to_pose(pose)?;
    grid.0.check_inside(pose.position).map_err(bad_input)?;
    Ok(Vantage::new(&grid.0, pose))
}

pub(crate) fn check_values(kind: &str, sensor: &(dyn Sensor + 'static), values: &[f32]) -> PyResult<()> {
    sensor.check_reading(values).map_err(|problem| bad_input(problem.under(kind)))
}
