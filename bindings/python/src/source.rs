//! A scenario with its overrides and the user's methods.

use posse_common::spec::Spec;
use posse_maps::Inputs;
use posse_scenario::{MapReport, Scenario, ScenarioSource};
use pyo3::prelude::*;

use crate::errors::bad_input;
use crate::methods::{RawMethod, registries_with};

#[pyclass(frozen, module = "posse._native")]
pub(crate) struct Source(pub(crate) ScenarioSource);

#[pymethods]
impl Source {
    /// `inputs` is what [`Self::inputs`] returned in another process.
    #[new]
    #[pyo3(signature = (scenario, assignments, seed, methods, inputs=None))]
    fn new(
        scenario: &str,
        assignments: Vec<String>,
        seed: Option<u64>,
        methods: Vec<RawMethod>,
        inputs: Option<&str>,
    ) -> PyResult<Self> {
        let mut source = ScenarioSource::new(scenario).with_registries(registries_with(methods)?);
        for assignment in &assignments {
            source = source.with(assignment);
        }
        if let Some(seed) = seed {
            source = source.with_seed(seed);
        }
        if let Some(inputs) = inputs {
            source = source.with_inputs(Inputs::unpack(inputs.as_bytes()).map_err(bad_input)?);
        }
        Ok(Self(source))
    }

    /// The files that have been read so far.
    fn inputs(&self) -> String {
        self.0.inputs().pack()
    }
}

/// What the command would print about the scenario's map.
pub(crate) fn remarks(scenario: &Scenario) -> Vec<String> {
    scenario.map.iter().flat_map(MapReport::remarks).collect()
}

/// Reads a JSON object that has a kind and its parameters.
pub(crate) fn parse_spec(json: &str) -> PyResult<Spec> {
    serde_json::from_str(json).map_err(bad_input)
}
