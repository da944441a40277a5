//! `posse._native`: what the Python package needs from Rust. `python/posse/_native.pyi` has its types.
//!
//! The module passes arrays, tuples and JSON. The classes that users see are in Python, except for `Grid` and `Survey`.
#![cfg(feature = "extension")]

mod arrays;
mod belief;
mod command;
mod environments;
mod errors;
mod exact_filter;
mod grid;
mod guard;
mod methods;
mod picture;
mod recording;
mod sensor;
mod simulation;
mod source;
mod survey;
mod sweep;
mod views;

/// A tick makes many small allocations, at which this allocator is quicker than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        command::main,
        environments::Worlds,
        errors::InputError,
        exact_filter::ExactFilter,
        grid::Grid,
        guard::Guard,
        sensor::BuiltinSensor,
        simulation::Simulation,
        source::Source,
        survey::Survey,
        sweep::{Plan, Sweep},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
