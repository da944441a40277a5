//! The particle filter of Klaas, Southey and Cheung (2005). `docs/beliefs.md` has the maths.

mod doubt;
mod mixture;
mod rescue;
mod trigger;

use posse_common::grid::Grid;
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::message::{BeliefSample, SendReason};
use posse_common::particles::Particles;
use posse_common::random::{Noise, Seed, Stream};
use posse_common::sensor::{Sensor, Vantage};
use posse_common::settings::BeliefSettings;
use serde::{Deserialize, Serialize};

use self::doubt::Doubt;
use self::trigger::Trigger;

/// The most particle moves spent on ageing a cloud, so that a long absence cannot stall a guard.
const AGEING_BUDGET: u64 = 4_000_000;

/// What every belief of one guard has in common.
#[derive(Clone, Copy)]
pub(crate) struct Model<'a> {
    pub(crate) grid: &'a Grid,
    pub(crate) settings: &'a BeliefSettings,
}

impl Model<'_> {
    fn age(self, particles: &mut Particles, ticks: u64, noise: &mut Noise) {
        let affordable = (AGEING_BUDGET / particles.len().max(1) as u64).max(self.settings.max_age);
        (0..ticks.min(affordable)).for_each(|_| self.settings.motion.advance(self.grid, particles, noise));
    }
}

/// A peer's belief, as it was at `tick`.
pub(crate) struct Heard<'a> {
    pub(crate) peer: &'a GuardId,
    pub(crate) tick: Tick,
    pub(crate) sample: &'a BeliefSample,
}

/// Where one guard thinks one target is. Between calls, the weights sum to 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Belief {
    target: TargetId,
    /// The time that the particles describe.
    tick: Tick,
    particles: Particles,
    trigger: Trigger,
    doubt: Doubt,
    noise: Noise,
    stream: Stream,
    /// Apart from `stream`, so that speaking does not change what he goes on to believe.
    subsampler: Stream,
}

impl Belief {
    /// He could be anywhere.
    pub(crate) fn uniform(model: Model<'_>, target: TargetId, tick: Tick, seed: Seed) -> Self {
        let mut stream = seed.stream("resample");
        let particles =
            Particles::spread_over(model.grid.sectors().walkable(), model.settings.particles, &mut stream);
        Self {
            target,
            tick: Tick(tick.0.saturating_sub(1)),
            particles,
            trigger: Trigger::default(),
            doubt: Doubt::new(tick),
            noise: Noise::new(seed.stream("motion")),
            stream,
            subsampler: seed.stream("subsample"),
        }
    }

    pub(crate) fn target(&self) -> TargetId {
        self.target
    }

    pub(crate) fn particles(&self) -> &Particles {
        &self.particles
    }

    /// Moves the belief on to `tick`, from the mixture of his own particles and those just heard.
    pub(crate) fn predict(&mut self, model: Model<'_>, tick: Tick, heard: &[Heard<'_>]) {
        let Some(skipped) = tick.since(self.tick).checked_sub(1) else { return };
        model.age(&mut self.particles, skipped, &mut self.noise);
        self.tick = self.tick + skipped;
        self.mix_in(model, heard);
        model.age(&mut self.particles, 1, &mut self.noise);
        self.tick = tick;
    }

    /// Bayes' rule for one of his own readings.
    pub(crate) fn weigh(
        &mut self,
        model: Model<'_>,
        sensor: &dyn Sensor,
        vantage: Vantage<'_>,
        reading: &[f32],
    ) {
        let mut scores = vec![0.0; self.particles.len()];
        sensor.score(vantage, reading, self.particles.xs(), self.particles.ys(), &mut scores);
        let likelihood = mean_score(&self.particles, &scores);
        let sensed = !reading.is_empty();
        self.trigger.note(likelihood, sensed);
        self.doubt.note(self.tick, likelihood, sensed);
        if sensed && let Some(rescued) = self.rescue(model, sensor, vantage, reading, &scores) {
            self.particles = rescued;
        } else if likelihood > 0.0 {
            self.particles.reweigh(&scores);
            self.particles.normalise();
        } else if !sensed {
            // Every particle was in plain view, and nothing was there.
            self.spread(model, 1.0);
            self.discount(sensor, vantage, reading);
        }
    }

    /// Ends the tick's update.
    pub(crate) fn settle(&mut self, model: Model<'_>) {
        if self.doubt.is_conclusive() {
            self.spread(model, 0.5);
        }
        self.doubt.fade();
        let count = model.settings.particles;
        if self.particles.effective_size() < model.settings.resample_below * count as f32 {
            self.particles = self.particles.resampled(count, &mut self.stream);
        }
    }

    /// A message, if he is surprised enough to send one.
    pub(crate) fn speak(&mut self, model: Model<'_>) -> Option<(SendReason, BeliefSample)> {
        let reason = self.trigger.fire(self.tick, model.settings)?;
        let sample = self.particles.resampled(model.settings.message_particles, &mut self.subsampler);
        let particles = sample.iter().map(|(point, _)| point.into()).collect();
        Some((reason, BeliefSample { target: self.target, particles }))
    }

    /// He is back after being down, with news that nobody has heard.
    pub(crate) fn rejoin(&mut self) {
        self.trigger.rejoin();
    }

    /// Applies a reading unless that would leave nothing, as when he can see the whole map.
    fn discount(&mut self, sensor: &dyn Sensor, vantage: Vantage<'_>, reading: &[f32]) {
        let mut scores = vec![0.0; self.particles.len()];
        sensor.score(vantage, reading, self.particles.xs(), self.particles.ys(), &mut scores);
        if mean_score(&self.particles, &scores) > 0.0 {
            self.particles.reweigh(&scores);
            self.particles.normalise();
        }
    }
}

/// The weighted mean, where the paper has the sum, which grows with the number of particles.
fn mean_score(particles: &Particles, scores: &[f32]) -> f64 {
    let mean: f64 =
        particles.weights().iter().zip(scores).map(|(weight, score)| f64::from(weight * score)).sum();
    // An embedder's sensor may return NaN, which must not reach the weights.
    if mean.is_finite() { mean } else { 0.0 }
}
