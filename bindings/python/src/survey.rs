//! `posse.Survey`.

use posse_common::geometry::{Point, normal_angle};
use posse_common::survey;
use posse_common::units::Scale;
use posse_world_core::Setup;
use pyo3::prelude::*;

use crate::arrays::{Array, ArrayLike, Points};

/// Converts between a scenario's cells and ticks, and a robot's metres and seconds.
///
/// A map that has a resolution is in the frame of ROS, with y upwards. On any other map, metres are cells.
#[pyclass(frozen, module = "posse")]
pub(crate) struct Survey {
    frame: Option<survey::Survey>,
    scale: Scale,
}

impl Survey {
    pub(crate) fn of(setup: &Setup) -> Self {
        Self { frame: setup.survey, scale: setup.scale() }
    }
}

#[pymethods]
impl Survey {
    /// The side of a cell, in metres.
    #[getter]
    fn cell_metres(&self) -> f64 {
        self.scale.cell_metres()
    }

    /// The length of a tick, in seconds.
    #[getter]
    fn tick_seconds(&self) -> f64 {
        self.scale.tick_seconds()
    }

    /// Converts positions from cells to metres.
    fn to_metres<'py>(&self, py: Python<'py>, positions: ArrayLike<'py>) -> PyResult<Array<'py>> {
        let points = Points::new(&positions)?;
        let convert = |point: Point| {
            self.frame.map_or([point.x.into(), point.y.into()], |frame| frame.to_metres(point))
        };
        Ok(points.arrange_pairs(py, points.iter().map(convert)))
    }

    /// Converts positions from metres to cells.
    fn to_cells<'py>(&self, py: Python<'py>, positions: ArrayLike<'py>) -> PyResult<Array<'py>> {
        let points = Points::new(&positions)?;
        let cells = points.pairs.iter().map(|&metres| survey::Survey::locate(self.frame, metres));
        Ok(points.arrange_pairs(py, cells.map(|point| [point.x.into(), point.y.into()])))
    }

    /// Converts a yaw in radians, from the x axis of the frame in metres towards its y axis, to a heading in degrees.
    fn to_heading(&self, yaw: f64) -> f32 {
        let on_map = self.frame.map_or(yaw, |frame| frame.origin[2] - yaw);
        normal_angle(on_map.to_degrees() as f32)
    }
}
