//! `posse.Grid`.

use std::sync::Arc;

use numpy::ndarray::Array2;
use numpy::{Element, IntoPyArray};
use posse_common::geometry::{Cell, Point};
use posse_common::grid;
use pyo3::prelude::*;

use crate::arrays::{Array, ArrayLike, Matrix, Points, to_point};
use crate::errors::bad_input;

/// A map. `Grid(text)` reads one that is drawn with `#` for walls and `.` for floor.
///
/// Its arrays are indexed `[y, x]`, and are copies. A position is `(x, y)` in cells, with y downwards.
#[pyclass(frozen, module = "posse")]
pub(crate) struct Grid(pub(crate) Arc<grid::Grid>);

#[pymethods]
impl Grid {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        Ok(Self(Arc::new(text.parse().map_err(bad_input)?)))
    }

    /// The number of columns.
    #[getter]
    fn width(&self) -> u32 {
        self.0.width()
    }

    /// The number of rows.
    #[getter]
    fn height(&self) -> u32 {
        self.0.height()
    }

    /// Whether a body can stand in each cell.
    #[getter]
    fn walkable<'py>(&self, py: Python<'py>) -> Matrix<'py, bool> {
        self.by_cell(py, |cell| self.0.is_walkable(cell))
    }

    /// Whether a target could be in each cell. Floor that is outside the level is not in play.
    #[getter]
    fn in_play<'py>(&self, py: Python<'py>) -> Matrix<'py, bool> {
        self.by_cell(py, |cell| self.0.is_in_play(cell))
    }

    /// The share of sight that each cell blocks, from 0 to 1.
    #[getter]
    fn occlusion<'py>(&self, py: Python<'py>) -> Matrix<'py> {
        self.by_cell(py, |cell| f64::from(self.0.terrain(cell).occlusion()) / 100.0)
    }

    /// The light in each cell, from 0 to 1.
    #[getter]
    fn light<'py>(&self, py: Python<'py>) -> Matrix<'py> {
        self.by_cell(py, |cell| f64::from(self.0.light_percent(cell)) / 100.0)
    }

    /// Whether a body can stand at each position.
    fn is_walkable<'py>(&self, py: Python<'py>, positions: ArrayLike<'py>) -> PyResult<Array<'py, bool>> {
        let points = Points::new(&positions)?;
        Ok(points.arrange(py, points.iter().map(|point| self.0.is_walkable(point.cell()))))
    }

    /// Whether a body can go in a straight line from each start to its end.
    fn can_move<'py>(
        &self,
        py: Python<'py>,
        starts: ArrayLike<'py>,
        ends: ArrayLike<'py>,
    ) -> PyResult<Array<'py, bool>> {
        let starts = Points::new(&starts)?;
        let ends = Points::new(&ends)?;
        if starts.pairs.len() != ends.pairs.len() {
            return Err(bad_input(format!(
                "there are {} starts and {} ends",
                starts.pairs.len(),
                ends.pairs.len()
            )));
        }
        Ok(ends.arrange(py, starts.iter().zip(ends.iter()).map(|(start, end)| self.0.is_clear(start, end))))
    }

    /// Whether a body can walk from `start` to each position, by any way.
    fn connects<'py>(
        &self,
        py: Python<'py>,
        start: [f32; 2],
        positions: ArrayLike<'py>,
    ) -> PyResult<Array<'py, bool>> {
        let start = to_point(start)?.cell();
        let points = Points::new(&positions)?;
        Ok(points.arrange(py, points.iter().map(|point| self.0.connects(start, point.cell()))))
    }

    /// How well each position can be seen from `eye`, from 0 to 1, whichever way the eye faces and whatever the light.
    fn visibility<'py>(
        &self,
        py: Python<'py>,
        eye: [f32; 2],
        positions: ArrayLike<'py>,
    ) -> PyResult<Array<'py>> {
        let eye = to_point(eye)?;
        self.0.check_inside(eye).map_err(bad_input)?;
        let points = Points::new(&positions)?;
        let seen = |point: Point| match self.0.index(point.cell()) {
            Some(_) => self.0.visibility(eye.cell(), point.cell()).into(),
            None => 0.0,
        };
        Ok(points.arrange(py, points.iter().map(seen)))
    }

    /// The walking distance in cells from the nearest of `sources` to each cell. It is infinite where there is no way.
    fn distances<'py>(&self, py: Python<'py>, sources: ArrayLike<'py>) -> PyResult<Matrix<'py>> {
        let mut cells = Vec::new();
        for source in Points::new(&sources)?.iter() {
            self.0.check_walkable(source).map_err(bad_input)?;
            cells.push(source.cell());
        }
        let distances = py.detach(|| self.0.walking_distances(&cells));
        Ok(self.by_cell(py, |cell| distances[self.0.bounds().offset_of(cell)].into()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        // A map serialises as a floor plan, with each fixture in its usual state.
        let grid = &*self.0;
        let states: Vec<bool> = (0..grid.fixtures().len()).map(|id| grid.is_on(id)).collect();
        let light: Vec<u8> = grid.bounds().cells().map(|cell| grid.light_percent(cell)).collect();
        let json = serde_json::to_string(&(grid, states, light)).expect("it is plain data");
        Ok((py.get_type::<Self>().getattr("_from_json")?, (json,)))
    }

    #[staticmethod]
    fn _from_json(json: &str) -> PyResult<Self> {
        let (plan, states, light): (Arc<grid::Grid>, Vec<bool>, Vec<u8>) =
            serde_json::from_str(json).map_err(bad_input)?;
        let mut view = grid::MapView::new(plan.clone());
        for (id, is_on) in (0..plan.fixtures().len()).zip(states) {
            view.switch(id, is_on);
        }
        for (cell, percent) in plan.bounds().cells().zip(light) {
            view.set_light_percent(cell, percent);
        }
        Ok(Self(view.grid().clone()))
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        Self(self.0.clone())
    }

    fn __repr__(&self) -> String {
        format!("<Grid of {} x {} cells>", self.0.width(), self.0.height())
    }
}

impl Grid {
    fn by_cell<'py, T: Element>(&self, py: Python<'py>, value: impl Fn(Cell) -> T) -> Matrix<'py, T> {
        let shape = (self.0.height() as usize, self.0.width() as usize);
        Array2::from_shape_fn(shape, |(y, x)| value(Cell::new(x as i32, y as i32))).into_pyarray(py)
    }
}
