//! The engine of `posse.ExactFilter`.

use posse_common::motion::builtin_motion_models;
use pyo3::prelude::*;

use crate::arrays::{ArrayLike, Matrix, Vector, floats, from_columns, vector};
use crate::errors::bad_input;
use crate::grid::Grid;
use crate::source::parse_spec;

#[pyclass(module = "posse._native")]
pub(crate) struct ExactFilter(posse_lab::ExactFilter);

#[pymethods]
impl ExactFilter {
    /// `motion` is a JSON object with the kind of a built-in motion model, and its parameters.
    #[new]
    fn new(grid: &Grid, motion: &str) -> PyResult<Self> {
        let spec = parse_spec(motion)?;
        let model = builtin_motion_models().build(&spec).map_err(bad_input)?;
        let filter = posse_lab::ExactFilter::new(&grid.0, model.into());
        filter
            .map(Self)
            .ok_or_else(|| bad_input(format!("the motion model `{}` has no exact filter", spec.kind)))
    }

    fn predict(&mut self, py: Python<'_>) {
        py.detach(|| self.0.predict());
    }

    /// `likelihoods` has been checked, and has one entry for each position.
    fn reweigh(&mut self, likelihoods: ArrayLike<'_>) {
        self.0.reweigh(&floats(&likelihoods));
    }

    fn positions<'py>(&self, py: Python<'py>) -> Matrix<'py> {
        let (xs, ys): (Vec<f32>, Vec<f32>) = self.0.iter().map(|(point, _)| (point.x, point.y)).unzip();
        from_columns(py, xs.len(), &[xs, ys])
    }

    fn weights<'py>(&self, py: Python<'py>) -> Vector<'py> {
        vector(py, &self.0.iter().map(|(_, mass)| mass).collect::<Vec<_>>())
    }
}
