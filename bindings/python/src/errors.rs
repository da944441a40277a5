//! Rust's errors as Python exceptions, and Python's exceptions on their way through Rust.
//!
//! The traits that a user's class stands behind cannot fail. So an exception is set aside, the tick unwinds, and
//! [`guarded`] raises the exception again.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

use posse_lab::{SimulationError, panic_text};
use posse_runtime::exit::BadInput;
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(posse, InputError, PyValueError, "A scenario, a map, a name or a number is wrong.");

thread_local! {
    static PENDING: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// The `posse` command has no Python caller to raise an exception in.
static PRINTS_TRACEBACKS: AtomicBool = AtomicBool::new(false);

pub(crate) fn print_tracebacks() {
    PRINTS_TRACEBACKS.store(true, Ordering::Relaxed);
}

/// Unwinds to the nearest [`guarded`], which raises `error`.
pub(crate) fn unwind_with(py: Python<'_>, error: PyErr) -> ! {
    let text = error.to_string();
    if PRINTS_TRACEBACKS.load(Ordering::Relaxed) {
        error.display(py);
    } else {
        PENDING.set(Some(error));
    }
    resume_unwind(Box::new(text))
}

/// Does `work`, which may call a user's class. That class's exception is raised even if `work` caught the unwinding.
pub(crate) fn guarded<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    match PENDING.take() {
        Some(error) => Err(error),
        None => outcome.unwrap_or_else(|panic| Err(PyRuntimeError::new_err(panic_text(&*panic).to_owned()))),
    }
}

pub(crate) fn bad_input(problem: impl Display) -> PyErr {
    InputError::new_err(problem.to_string())
}

pub(crate) fn from_simulation(error: SimulationError) -> PyErr {
    match error {
        SimulationError::Load(_) | SimulationError::Invalid(_) => bad_input(error),
        SimulationError::Observer(_) => PyOSError::new_err(error.to_string()),
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

pub(crate) fn from_output(error: anyhow::Error) -> PyErr {
    let text = format!("{error:#}");
    if error.is::<BadInput>() { bad_input(text) } else { PyOSError::new_err(text) }
}

/// The error for a simulation or a guard whose last tick was cut short.
pub(crate) fn unfinished_tick(remedy: &str) -> PyErr {
    PyRuntimeError::new_err(format!("an exception left a tick half played; {remedy}"))
}
