//! A Python class as a [`Layer`].

use posse_agent_core::behavior::{Layer, Proposal, Purpose, Situation};
use posse_common::ids::check_name;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse};
use posse_common::team::Intent;
use pyo3::prelude::*;
use serde_json::{Value, json};

use super::adapter::Adapter;
use super::situation::{SituationConverter, reachable_near};
use crate::errors::bad_input;

const PURPOSES: [(&str, Purpose); 3] =
    [("pastime", Purpose::Pastime), ("duty", Purpose::Duty), ("reflex", Purpose::Reflex)];

/// The goal, the heading, the cue, whether the goal is claimed, and the reason.
type RawProposal = (Option<[f32; 2]>, Option<f32>, Option<String>, bool, String);

#[derive(Debug)]
struct PythonLayer {
    adapter: Adapter,
    effectors: Vec<Effector>,
    purpose: Purpose,
    situations: SituationConverter,
}

pub(super) fn build(adapter: Adapter) -> Result<Box<dyn Layer>, Invalid> {
    let (effectors, purpose): (Vec<String>, String) =
        adapter.with(|adapter| adapter.call_method0("properties")?.extract());
    let effectors = parse(json!(effectors)).map_err(|problem| problem.under("effectors"))?;
    let (_, purpose) = PURPOSES[Invalid::find("purpose", &purpose, PURPOSES.iter().map(|&(name, _)| name))?];
    Ok(Box::new(PythonLayer { adapter, effectors, purpose, situations: SituationConverter::default() }))
}

impl Layer for PythonLayer {
    fn effectors(&self) -> &[Effector] {
        &self.effectors
    }

    fn purpose(&self) -> Purpose {
        self.purpose
    }

    fn propose(&mut self, situation: &Situation<'_>, _free: &[Effector], stream: &mut Stream) -> Proposal {
        let (goal, face, cue, is_claimed, reason) = self.adapter.with(|adapter| {
            let situation = self.situations.convert(adapter.py(), situation)?;
            let proposal: RawProposal =
                adapter.call_method1("propose", (situation, stream.bits()))?.extract()?;
            if let Some(cue) = &proposal.2 {
                check_name(cue).map_err(|problem| bad_input(problem.under("say")))?;
            }
            Ok(proposal)
        });
        let mut proposal = Proposal::new(reason);
        proposal.legs = goal.and_then(|goal| reachable_near(situation, goal));
        proposal.intent = (is_claimed && proposal.legs.is_some()).then_some(Intent::Search);
        proposal.gaze = face;
        proposal.voice = cue.map(Into::into);
        proposal
    }

    fn on_suppressed(&mut self) {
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
