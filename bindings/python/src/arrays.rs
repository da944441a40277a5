//! Points, poses and columns as NumPy arrays and tuples. Python gets 64-bit floats, which hold Posse's exactly.

use numpy::ndarray::{Array2, ArrayD};
use numpy::{AllowTypeChange, Element, IntoPyArray, PyArray1, PyArray2, PyArrayDyn, PyArrayLikeDyn};
use posse_common::geometry::{Point, Pose, normal_angle};
use pyo3::prelude::*;

use crate::errors::bad_input;

/// Anything that NumPy can make an array of floats from.
pub(crate) type ArrayLike<'py> = PyArrayLikeDyn<'py, f64, AllowTypeChange>;
pub(crate) type Vector<'py> = Bound<'py, PyArray1<f64>>;
pub(crate) type Matrix<'py, T = f64> = Bound<'py, PyArray2<T>>;
pub(crate) type Array<'py, T = f64> = Bound<'py, PyArrayDyn<T>>;
/// x and y.
pub(crate) type RawPoint = (f32, f32);
/// x, y and the heading.
pub(crate) type RawPose = (f32, f32, f32);

/// The contents of an array whose last axis is x and y.
pub(crate) struct Points {
    pub(crate) pairs: Vec<[f64; 2]>,
    /// The lengths of the other axes.
    shape: Vec<usize>,
}

impl Points {
    pub(crate) fn new(array: &ArrayLike<'_>) -> PyResult<Self> {
        let array = array.as_array();
        let Some((2, shape)) = array.shape().split_last() else {
            let shape = array.shape();
            return Err(bad_input(format!(
                "positions need x and y in their last axis, but the shape is {shape:?}"
            )));
        };
        let numbers: Vec<f64> = array.iter().copied().collect();
        if let Some(number) = numbers.iter().find(|&&number| !(number as f32).is_finite()) {
            return Err(bad_input(format!("{number:?} is not a coordinate")));
        }
        Ok(Self { pairs: numbers.as_chunks().0.to_vec(), shape: shape.to_vec() })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Point> {
        self.pairs.iter().map(|&[x, y]| Point::new(x as f32, y as f32))
    }

    /// The x and the y column.
    pub(crate) fn columns(&self) -> (Vec<f32>, Vec<f32>) {
        self.iter().map(|point| (point.x, point.y)).unzip()
    }

    /// One value for each point, arranged as the points were.
    pub(crate) fn arrange<'py, T: Element>(
        &self,
        py: Python<'py>,
        values: impl Iterator<Item = T>,
    ) -> Array<'py, T> {
        shaped(py, self.shape.clone(), values.collect())
    }

    /// One pair for each point, arranged as the points were.
    pub(crate) fn arrange_pairs<'py>(
        &self,
        py: Python<'py>,
        pairs: impl Iterator<Item = [f64; 2]>,
    ) -> Array<'py> {
        shaped(py, [&self.shape[..], &[2]].concat(), pairs.flatten().collect())
    }
}

pub(crate) fn shaped<T: Element>(py: Python<'_>, shape: Vec<usize>, values: Vec<T>) -> Array<'_, T> {
    ArrayD::from_shape_vec(shape, values).expect("the values fill the shape").into_pyarray(py)
}

pub(crate) fn vector<'py>(py: Python<'py>, values: &[f32]) -> Vector<'py> {
    PyArray1::from_iter(py, values.iter().copied().map(f64::from))
}

/// A matrix with `rows` rows, and these columns.
pub(crate) fn from_columns<'py>(py: Python<'py>, rows: usize, columns: &[impl AsRef<[f32]>]) -> Matrix<'py> {
    Array2::from_shape_fn((rows, columns.len()), |(row, column)| columns[column].as_ref()[row].into())
        .into_pyarray(py)
}

/// The numbers of `array`, in row-major order.
pub(crate) fn floats(array: &ArrayLike<'_>) -> Vec<f32> {
    array.as_array().iter().map(|&value| value as f32).collect()
}

pub(crate) fn raw_point(point: Point) -> RawPoint {
    (point.x, point.y)
}

pub(crate) fn raw_pose(pose: Pose) -> RawPose {
    (pose.position.x, pose.position.y, pose.heading)
}

pub(crate) fn to_point([x, y]: [f32; 2]) -> PyResult<Point> {
    let point = Point::new(x, y);
    if point.is_finite() { Ok(point) } else { Err(bad_input(format!("{point} is not a position"))) }
}

pub(crate) fn to_pose([x, y, heading]: [f32; 3]) -> PyResult<Pose> {
    if !heading.is_finite() {
        return Err(bad_input(format!("{heading} is not a heading")));
    }
    Ok(Pose { position: to_point([x, y])?, heading: normal_angle(heading) })
}
