//! The `posse` command, run by Python.

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::prelude::*;

use crate::errors::print_tracebacks;
use crate::methods::{RawMethod, registries_with};

/// The exit status of a Rust program that has panicked, by which `posse up` knows that a guard has crashed.
const PANIC_STATUS: u8 = 101;

/// Runs the command, and returns its exit status. `launcher` is Python with the arguments that start this program again.
#[pyfunction]
pub(crate) fn main(
    py: Python<'_>,
    args: Vec<OsString>,
    launcher: (OsString, Vec<OsString>),
    methods: Vec<RawMethod>,
) -> PyResult<u8> {
    let registries = registries_with(methods)?;
    print_tracebacks();
    let run = || posse::main_with(registries, args, launcher);
    let status = py.detach(|| catch_unwind(AssertUnwindSafe(run)));
    posse_runtime::stderr::flush();
    Ok(status.unwrap_or(PANIC_STATUS))
}
