//! A Python class as a [`SearchPlanner`].

use posse_agent_core::behavior::Situation;
use posse_agent_core::planning::{PlanStatus, SearchPlanner};
use posse_common::random::Stream;
use posse_common::spec::Invalid;
use pyo3::prelude::*;
use serde_json::Value;

use super::adapter::Adapter;
use super::situation::{SituationConverter, reachable_near};

#[derive(Debug)]
struct PythonPlanner {
    adapter: Adapter,
    situations: SituationConverter,
}

pub(super) fn build(adapter: Adapter) -> Box<dyn SearchPlanner> {
    Box::new(PythonPlanner { adapter, situations: SituationConverter::default() })
}

impl SearchPlanner for PythonPlanner {
    fn plan(&mut self, situation: &Situation<'_>, _budget: usize, stream: &mut Stream) -> PlanStatus {
        let goal: Option<[f32; 2]> = self.adapter.with(|adapter| {
            let situation = self.situations.convert(adapter.py(), situation)?;
            adapter.call_method1("plan", (situation, stream.bits()))?.extract()
        });
        goal.and_then(|goal| reachable_near(situation, goal)).map_or(PlanStatus::NoGoal, PlanStatus::Goal)
    }

    fn reset(&mut self) {
        self.adapter.notify("interrupt");
    }

    fn save(&self) -> Value {
        self.adapter.save()
    }

    fn restore(&mut self, state: Value) -> Result<(), Invalid> {
        self.adapter.restore(&state);
        Ok(())
    }
}
