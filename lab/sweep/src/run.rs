//! One run, played as `posse run` plays it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use posse_common::observation::Wanted;
use posse_common::spec::Params;
use posse_lab::{Lab, panic_text};
use posse_scenario::ScenarioSource;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::heat::{HEAT_SEEDS, Surveyor};
use crate::plan::Plan;

/// One line of the journal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) cell: usize,
    pub(crate) seed: u64,
    /// Empty if it failed.
    pub(crate) summary: Params,
    pub(crate) error: Option<String>,
    /// A packed [`Tally`](crate::heat::Tally).
    pub(crate) heat: Option<String>,
}

impl Run {
    /// It is `None` if `is_stopped` came true first.
    pub(crate) fn play(
        plan: &Plan,
        cell: usize,
        seed: u64,
        is_stopped: &(impl Fn() -> bool + Sync),
    ) -> Option<Self> {
        let (args, manifest) = (plan.arguments[cell].with_seed(seed), &plan.manifest);
        let has_heat = seed - manifest.first_seed < HEAT_SEEDS;
        let outcome =
            catch_unwind(AssertUnwindSafe(|| play_out(&args, manifest.score, has_heat, is_stopped)));
        let run = outcome
            .unwrap_or_else(|panic| Err(format!("crashed: {}", panic_text(&*panic)).into()))
            .unwrap_or_else(|error| Some(Self { error: Some(error.to_string()), ..Self::default() }))?;
        Some(Self { cell, seed, ..run })
    }

    pub(crate) fn number(&self, field: &str) -> Option<f64> {
        self.summary.get(field)?.as_f64()
    }
}

fn play_out(
    args: &ScenarioSource,
    score: bool,
    has_heat: bool,
    is_stopped: &impl Fn() -> bool,
) -> Result<Option<Run>, Box<dyn std::error::Error>> {
    let mut setup = args.load()?.setup;
    setup.limits.rounds = setup.limits.is_open_ended().then_some(1);
    let mut surveyor = has_heat.then(|| Surveyor::new(&setup)).transpose()?;
    let mut wanted = Wanted::default();
    wanted.digest = true;
    let lab = Lab::new(setup, Default::default(), wanted)?;
    let mut lab = if score { lab.scored() } else { lab };
    while !lab.referee().is_over() {
        if is_stopped() {
            return Ok(None);
        }
        lab.step();
        surveyor.iter_mut().for_each(|surveyor| surveyor.note(lab.referee().world()));
    }
    let parts = [json!(lab.referee().summary()), json!(lab.score())];
    let summary = parts.iter().filter_map(|part| part.as_object().cloned()).flatten().collect();
    Ok(Some(Run { summary, heat: surveyor.map(|surveyor| surveyor.tally.pack()), ..Run::default() }))
}
