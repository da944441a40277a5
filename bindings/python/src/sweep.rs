//! The engine of `posse.sweep`. Python's worker processes play the runs, since a Python method holds a lock that all
//! the threads of a process share.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use posse_sweep::{Axis, Experiment, Shard, SweepError, Variant};
use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;

use crate::errors::{bad_input, guarded};
use crate::simulation::SIGNAL_INTERVAL;
use crate::source::Source;

/// The key, and each value's name and assignments.
type RawAxis = (String, Vec<(String, Vec<String>)>);

#[pyclass(frozen, module = "posse._native")]
pub(crate) struct Plan(posse_sweep::Plan);

#[pymethods]
impl Plan {
    /// `fingerprints` identifies the code of each of the user's methods.
    #[new]
    fn new(
        source: &Source,
        axes: Vec<RawAxis>,
        seeds: Option<u64>,
        score: bool,
        metrics: Vec<String>,
        fingerprints: BTreeMap<String, String>,
    ) -> PyResult<Self> {
        let mut experiment = Experiment::new(source.0.clone()).map_err(from_sweep)?;
        experiment.vary(axes.into_iter().map(to_axis).collect::<PyResult<_>>()?);
        experiment.seeds = seeds.unwrap_or(experiment.seeds);
        experiment.score &= score;
        experiment.fingerprints = fingerprints;
        if !metrics.is_empty() {
            experiment.metrics = metrics;
        }
        guarded(|| posse_sweep::Plan::new(&experiment, Shard::WHOLE).map(Self).map_err(from_sweep))
    }

    fn remarks(&self) -> Vec<String> {
        self.0.remarks().cloned().collect()
    }

    fn describe(&self, arm: usize) -> String {
        self.0.describe(arm)
    }

    /// Plays one run, and returns it as a line of the journal.
    fn play(&self, py: Python<'_>, arm: usize, seed: u64) -> PyResult<String> {
        py.detach(|| {
            let signals = RefCell::new((Instant::now(), Ok(())));
            let is_interrupted = || {
                let (last_check, outcome) = &mut *signals.borrow_mut();
                if last_check.elapsed() >= SIGNAL_INTERVAL {
                    *last_check = Instant::now();
                    *outcome = Python::attach(|py| py.check_signals());
                }
                outcome.is_err()
            };
            let line = guarded(|| Ok(self.0.play(arm, seed, &is_interrupted)))?;
            signals.into_inner().1?;
            Ok(line.expect("only a signal stops a run"))
        })
    }
}

/// The sweep is `None` once its folder has been released.
#[pyclass(module = "posse._native")]
pub(crate) struct Sweep(Option<posse_sweep::Sweep>);

#[pymethods]
impl Sweep {
    #[new]
    fn new(plan: &Plan, folder: PathBuf) -> PyResult<Self> {
        Ok(Self(Some(posse_sweep::Sweep::open(plan.0.clone(), &folder).map_err(from_sweep)?)))
    }

    fn total(&mut self) -> PyResult<u64> {
        Ok(self.open()?.total())
    }

    fn missing(&mut self) -> PyResult<Vec<(usize, u64)>> {
        Ok(self.open()?.missing())
    }

    fn add(&mut self, line: &str) -> PyResult<()> {
        self.open()?.add(line).map_err(from_sweep)
    }

    /// Writes the report. Returns its path, the table that the command prints, and the rows as JSON.
    fn finish(&mut self, py: Python<'_>) -> PyResult<(Option<PathBuf>, String, String)> {
        let results = self.0.take().and_then(posse_sweep::Sweep::results);
        let results = results.ok_or_else(|| PyRuntimeError::new_err("some runs are missing"))?;
        let report = py.detach(|| results.save()).map_err(from_sweep)?;
        Ok((report, results.to_string(), serde_json::to_string(&results.rows()).expect("it is plain data")))
    }

    fn close(&mut self) {
        self.0 = None;
    }
}

impl Sweep {
    fn open(&mut self) -> PyResult<&mut posse_sweep::Sweep> {
        self.0.as_mut().ok_or_else(|| PyRuntimeError::new_err("the sweep is closed"))
    }
}

fn to_axis((key, values): RawAxis) -> PyResult<Axis> {
    let variants = values.into_iter().map(|(name, assignments)| Variant { name, assignments });
    Axis::new(&key, variants.collect()).map_err(bad_input)
}

fn from_sweep(error: SweepError) -> PyErr {
    match error {
        // The command's flags are arguments here.
        SweepError::BadInput(problem) => bad_input(
            problem.replace("another --out", "another `out`").replace("it --ticks", "it `ticks` in `set`"),
        ),
        _ => PyOSError::new_err(error.to_string()),
    }
}
