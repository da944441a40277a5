//! How good the guards' beliefs are, against the exact filter and against the truth.

use posse_agent_core::{Agent, RemoteMeasurement};
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::{Round, TargetId};
use posse_common::spec::Params;
use posse_world_core::TargetSetup;
use serde::Serialize;

use super::blocks::{Blocks, by_block, total_variation};
use super::reference::Reference;
use crate::lab::Lab;
use crate::observer::Observer;

/// The share of a belief in the region that calibration is about.
const REGION: f32 = 0.9;
/// The log score spreads this share of a belief evenly over all blocks, since a block may hold no particle.
const SMOOTHING: f32 = 0.01;

/// Means over every tick, guard who is up, and target at large. Each is `None` if there was nothing to average.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The total-variation distance, over blocks of 8 by 8 m, from the exact filter that is fed every reading.
    /// For a motion model with no transition kernel, or too large a one, a large particle filter takes the place of the exact one.
    pub belief_error: Option<f64>,
    /// How often the target is in the fewest blocks that hold 90% of the belief.
    pub calibration: Option<f64>,
    /// The share of the belief in the block where the target is.
    pub truth_probability: Option<f64>,
    /// The natural logarithm of that share. Unlike the two scores above, it punishes both vagueness and false certainty.
    pub truth_log_probability: Option<f64>,
}

/// An observer that scores every belief at every tick. It adds the fields of [`Score`] to the results.
#[derive(Debug, Default)]
pub struct Scorer {
    round: Round,
    /// By target. There is none if the first guard's motion model cannot be built.
    filters: Vec<Option<Reference>>,
    error: Mean,
    covered: Mean,
    truth: Mean,
    log_truth: Mean,
}

impl Observer for Scorer {
    fn after_guards(&mut self, lab: &Lab) {
        let world = lab.referee().world();
        if self.round != world.round() {
            self.round = world.round();
            self.filters = references(lab);
        }
        let measurements = lab.measurements();
        for (target, truth) in world.at_large() {
            let exact = self.filters[target.index()]
                .as_mut()
                .map(|filter| step_filter(filter, world.grid(), target, &measurements));
            for (_, agent) in lab.agents() {
                self.add_belief(agent, target, exact.as_deref(), truth);
            }
        }
    }

    fn add_results(&self, extra: &mut Params) {
        if let serde_json::Value::Object(score) = serde_json::json!(self.score()) {
            extra.extend(score);
        }
    }
}

impl Scorer {
    /// The score so far.
    pub fn score(&self) -> Score {
        Score {
            belief_error: self.error.value(),
            calibration: self.covered.value(),
            truth_probability: self.truth.value(),
            truth_log_probability: self.log_truth.value(),
        }
    }

    /// The positions and probabilities of the filter that beliefs about `target` are compared with.
    /// There is none before the first tick.
    pub fn reference(&self, target: TargetId) -> Option<impl Iterator<Item = (Point, f32)>> {
        Some(self.filters.get(target.index())?.as_ref()?.iter())
    }

    fn add_belief(&mut self, agent: &Agent, target: TargetId, exact: Option<&[f32]>, truth: Option<Point>) {
        let Some(belief) = agent.belief(target) else { return };
        let grid = &agent.briefing().grid;
        let masses = by_block(grid, belief.iter());
        if let Some(exact) = exact {
            self.error.add(total_variation(&masses, exact));
        }
        if let Some(truth) = truth {
            let at_truth = masses[Blocks::of(grid).index(truth)];
            self.truth.add(at_truth);
            self.log_truth.add(log_score(at_truth, masses.len()));
            self.covered.add(chance_in_region(&masses, at_truth));
        }
    }
}

/// One filter for each target. It has the motion model that the first guard assumes, so that the error measures only
/// sampling and fusion.
fn references(lab: &Lab) -> Vec<Option<Reference>> {
    let world = lab.referee().world();
    let setup = world.setup();
    let settings = &setup.guards.first().unwrap_or(&setup.recruit).kit.settings.belief;
    let filter = |TargetSetup { name, prior, .. }: &TargetSetup| {
        let motion = lab.registries().motion_models.build(settings.motion_for(name)).ok()?;
        let seed = setup.seed.derive(&format!("reference/{}/{name}", world.round()));
        Some(Reference::new(world.grid(), prior, motion.into(), seed))
    };
    setup.targets.iter().map(filter).collect()
}

/// Advances `filter` by one tick with every reading of `target`, and returns its mass in each block.
fn step_filter(
    filter: &mut Reference,
    grid: &Grid,
    target: TargetId,
    measurements: &[RemoteMeasurement<'_>],
) -> Vec<f32> {
    filter.predict(grid);
    filter.update(grid, measurements.iter().filter(|measurement| measurement.reading.target == target));
    filter.by_block(grid)
}

fn log_score(at_truth: f32, blocks: usize) -> f32 {
    libm::logf((1.0 - SMOOTHING) * at_truth + SMOOTHING / blocks as f32)
}

/// Whether a block of mass `own` is in the region. Among equal blocks, of which only some are needed, the
/// answer is the share that are.
fn chance_in_region(masses: &[f32], own: f32) -> f32 {
    let heavier: f32 = masses.iter().filter(|&&mass| mass > own).sum();
    let equal = masses.iter().filter(|&&mass| mass == own).count() as f32;
    if heavier >= REGION || own == 0.0 { 0.0 } else { ((REGION - heavier) / own).ceil().min(equal) / equal }
}

#[derive(Debug, Default)]
struct Mean {
    sum: f64,
    count: u64,
}

impl Mean {
    fn add(&mut self, value: f32) {
        self.sum += f64::from(value);
        self.count += 1;
    }

    fn value(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::{chance_in_region, log_score};

    #[test]
    fn the_log_score_ranks_knowledge_above_ignorance_and_ignorance_above_false_certainty() {
        let scores = [1.0, 0.01, 0.0].map(|at_truth| (log_score(at_truth, 100) * 100.0).round() / 100.0);
        assert_eq!(scores, [-0.01, -4.61, -9.21]);
    }

    #[test]
    fn the_region_is_the_fewest_blocks_that_hold_nine_tenths() {
        let masses = [0.6, 0.25, 0.1, 0.05, 0.0];
        assert_eq!(masses.map(|own| chance_in_region(&masses, own)), [1.0, 1.0, 1.0, 0.0, 0.0]);
        assert_eq!(chance_in_region(&[1.0 / 32.0; 32], 1.0 / 32.0), 29.0 / 32.0);
    }
}
