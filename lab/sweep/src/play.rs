//! Plays one run of a sweep, in the same way as `posse run`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use posse_common::observation::Wanted;
use posse_lab::{Lab, panic_text};
use posse_scenario::ScenarioSource;
use serde_json::json;

use crate::heatmap::{HEATMAP_SEEDS, HeatmapCollector};
use crate::plan::Plan;
use crate::run::Run;

/// Plays `arm` on `seed`. An error or a panic gives a failed run. Returns `None` if `is_stopped` returns true
/// before the run ends.
pub(crate) fn play(
    plan: &Plan,
    arm: usize,
    seed: u64,
    is_stopped: &(impl Fn() -> bool + Sync),
) -> Option<Run> {
    let (args, manifest) = (plan.arguments[arm].with_seed(seed), &plan.manifest);
    let has_heat = seed - manifest.first_seed < HEATMAP_SEEDS;
    let outcome = catch_unwind(AssertUnwindSafe(|| play_out(&args, manifest.score, has_heat, is_stopped)));
    let run = outcome
        .unwrap_or_else(|panic| Err(format!("crashed: {}", panic_text(&*panic)).into()))
        .unwrap_or_else(|error| Some(Run { error: Some(error.to_string()), ..Run::default() }))?;
    Some(Run { arm, seed, ..run })
}

fn play_out(
    args: &ScenarioSource,
    score: bool,
    has_heat: bool,
    is_stopped: &impl Fn() -> bool,
) -> Result<Option<Run>, Box<dyn std::error::Error>> {
    let mut setup = args.load()?.setup;
    setup.limits.rounds = setup.limits.is_open_ended().then_some(1);
    let mut collector = has_heat.then(|| HeatmapCollector::new(&setup)).transpose()?;
    let mut wanted = Wanted::default();
    wanted.digest = true;
    let lab = Lab::new(setup, Default::default(), wanted)?;
    let mut lab = if score { lab.scored() } else { lab };
    while !lab.referee().is_over() {
        if is_stopped() {
            return Ok(None);
        }
        lab.step();
        collector.iter_mut().for_each(|collector| collector.record(lab.referee().world()));
    }
    let parts = [json!(lab.referee().summary()), json!(lab.score())];
    let summary = parts.iter().filter_map(|part| part.as_object().cloned()).flatten().collect();
    Ok(Some(Run {
        summary,
        heatmap: collector.map(|collector| collector.counts().encode()),
        ..Run::default()
    }))
}
