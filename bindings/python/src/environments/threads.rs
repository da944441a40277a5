//! The threads on which a batch steps its worlds.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub(super) struct Threads {
    /// 0 stands for one on each core.
    count: usize,
    /// The pool, and the id of the process that started it.
    started: Option<(ThreadPool, u32)>,
}

impl Threads {
    pub(super) fn new(count: usize) -> Self {
        Self { count, started: None }
    }

    /// There is no pool if one thread is enough.
    pub(super) fn pool(&mut self) -> PyResult<Option<&ThreadPool>> {
        self.forget_if_forked();
        if self.count != 1 && self.started.is_none() {
            let pool = ThreadPoolBuilder::new().num_threads(self.count).build();
            let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
            self.started = Some((pool, std::process::id()));
        }
        Ok(self.started.as_ref().map(|(pool, _)| pool))
    }

    /// A child that `multiprocessing` has forked has none of the pool's threads, and would wait for them for ever.
    fn forget_if_forked(&mut self) {
        std::mem::forget(self.started.take_if(|(_, owner)| *owner != std::process::id()));
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.forget_if_forked();
    }
}
