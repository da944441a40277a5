//! Plays one run of a sweep, in the same way as `posse run`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use posse_lab::{Actions, Scorer, Simulation, panic_text};
use posse_scenario::ScenarioSource;

use crate::heatmap::{HEATMAP_SEEDS, HeatmapCollector};
use crate::plan::Plan;
use crate::run::Run;

impl Plan {
    /// Plays one run, for [`Sweep::add`](crate::Sweep::add). Returns `None` if `is_stopped` returns true before it ends.
    pub fn play(&self, arm: usize, seed: u64, is_stopped: &impl Fn() -> bool) -> Option<String> {
        play(self, arm, seed, is_stopped).map(|run| serde_json::to_string(&run).expect("it is plain data"))
    }
}

/// Plays `arm` on `seed`. An error or a panic gives a failed run. Returns `None` if `is_stopped` returns true
/// before the run ends.
pub(crate) fn play(plan: &Plan, arm: usize, seed: u64, is_stopped: &impl Fn() -> bool) -> Option<Run> {
    let source = plan.arguments[arm].with_seed(seed);
    let manifest = &plan.manifest;
    let has_heat = seed - manifest.first_seed < HEATMAP_SEEDS;
    let outcome = catch_unwind(AssertUnwindSafe(|| play_out(source, manifest.score, has_heat, is_stopped)));
    let run = outcome
        .unwrap_or_else(|panic| Err(format!("crashed: {}", panic_text(&*panic)).into()))
        .unwrap_or_else(|error| Some(Run { error: Some(error.to_string()), ..Run::default() }))?;
    Some(Run { arm, seed, ..run })
}

fn play_out(
    source: ScenarioSource,
    score: bool,
    has_heat: bool,
    is_stopped: &impl Fn() -> bool,
) -> Result<Option<Run>, Box<dyn std::error::Error>> {
    let mut simulation = Simulation::new(source)?;
    if has_heat {
        let sensors = &simulation.lab().registries().sensors;
        simulation.attach(HeatmapCollector::new(&simulation.scenario().setup, sensors)?)?;
    }
    if score {
        simulation.attach(Scorer::default())?;
    }
    while !simulation.is_over() {
        if is_stopped() {
            return Ok(None);
        }
        simulation.step(&Actions::default())?;
    }
    let heatmap = simulation.observer::<HeatmapCollector>().map(|collector| collector.counts().encode());
    let summary = serde_json::from_value(serde_json::to_value(simulation.finish()?)?)?;
    Ok(Some(Run { summary, heatmap, ..Run::default() }))
}
