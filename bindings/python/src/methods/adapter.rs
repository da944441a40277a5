//! Calls into the Python object that stands for one instance of a user's class.

use posse_common::spec::{Invalid, Params};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::errors::{InputError, unwind_with};

#[derive(Debug)]
pub(super) struct Adapter(Py<PyAny>);

impl Adapter {
    /// An `InputError` is about the parameters, and is reported as the scenario's.
    pub(super) fn new(factory: &Py<PyAny>, params: &Params) -> Result<Self, Invalid> {
        Python::attach(|py| match factory.call1(py, (json!(params).to_string(),)) {
            Ok(adapter) => Ok(Self(adapter)),
            Err(error) if error.is_instance_of::<InputError>(py) => {
                Err(Invalid::new(error.value(py).to_string()))
            }
            Err(error) => unwind_with(py, error),
        })
    }

    /// Does `work` with the interpreter's lock. An exception ends the tick.
    pub(super) fn with<T>(&self, work: impl for<'py> FnOnce(&Bound<'py, PyAny>) -> PyResult<T>) -> T {
        Python::attach(|py| work(self.0.bind(py)).unwrap_or_else(|error| unwind_with(py, error)))
    }

    /// Calls a method that takes and returns nothing.
    pub(super) fn notify(&self, method: &str) {
        self.with(|adapter| adapter.call_method0(method).map(drop));
    }

    pub(super) fn save(&self) -> Value {
        let json: String = self.with(|adapter| adapter.call_method0("save")?.extract());
        serde_json::from_str(&json).expect("the adapter writes JSON")
    }

    pub(super) fn restore(&self, state: &Value) {
        self.with(|adapter| adapter.call_method1("restore", (state.to_string(),)).map(drop));
    }
}
