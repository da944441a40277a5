//! A guard's belief about one target, as a fusion rule sees it.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::{TargetId, Tick};
use posse_common::message::{BeliefSample, SendReason};
use posse_common::particles::Particles;
use posse_common::random::Stream;

use super::context::FusionContext;
use super::send_trigger::SendTrigger;
use crate::filter::ParticleFilter;
use crate::snapshot::stored;

/// The particle filter for one target, with its send trigger.
#[derive(Debug)]
pub struct Belief {
    target: TargetId,
    filter: ParticleFilter,
    trigger: SendTrigger,
    /// Apart from the filter's generator, so that sending a sample does not change what the guard goes on to believe.
    sampler: Stream,
}

impl Belief {
    pub(crate) fn new(target: TargetId, filter: ParticleFilter, sampler: Stream) -> Self {
        Self { target, filter, trigger: SendTrigger::default(), sampler }
    }

    /// The target that the belief is about.
    pub fn target(&self) -> TargetId {
        self.target
    }

    /// The filter.
    pub fn filter(&self) -> &ParticleFilter {
        &self.filter
    }

    /// The filter, for a rule to change.
    pub fn filter_mut(&mut self) -> &mut ParticleFilter {
        &mut self.filter
    }

    /// Why a message about this target is due, if one is. The trigger then starts afresh, so the caller must send.
    pub fn poll_trigger(&mut self, context: &FusionContext<'_>) -> Option<SendReason> {
        self.trigger.poll(self.filter.tick(), context.trigger_settings())
    }

    /// Makes the trigger fire at the next poll, whatever the surprise.
    pub fn force_trigger(&mut self, reason: SendReason) {
        self.trigger.force(reason);
    }

    /// Draws `count` particles in proportion to weight, as they are radioed.
    pub fn subsample(&mut self, count: usize) -> BeliefSample {
        let particles = self.filter.particles().resampled(count, &mut self.sampler).packed();
        BeliefSample { target: self.target, particles }
    }

    /// The particles of a sample that was `sent` earlier, moved on to the filter's tick. Any out of play are left out.
    pub fn propagate_sample(&mut self, grid: &Grid, sample: &BeliefSample, sent: Tick) -> Particles {
        let points = sample.particles.iter().map(|&packed| Point::from(packed));
        let mut particles = Particles::at(points.filter(|point| grid.is_in_play(point.cell())));
        self.filter.propagate(grid, &mut particles, self.filter.tick().since(sent));
        particles
    }

    /// Adds one of the guard's own readings to the send trigger.
    pub(crate) fn add_to_trigger(&mut self, likelihood: f64, is_detection: bool) {
        self.trigger.add_reading(likelihood, is_detection);
    }

    /// Makes the trigger fire at the next poll, if the last message was at least `min_interval` ticks ago.
    pub(crate) fn request_message(&mut self, min_interval: u64) {
        self.trigger.request(self.filter.tick(), min_interval);
    }

    /// The surprise that the send trigger reached in this tick, in nats.
    pub(crate) fn surprise(&self) -> f64 {
        self.trigger.surprise_at(self.filter.tick())
    }

    pub(crate) fn save(&self) -> stored::Belief {
        stored::Belief {
            filter: self.filter.save(),
            trigger: self.trigger.save(),
            sampling_rng: self.sampler.clone(),
        }
    }

    /// Takes on a stored state. Returns `None` if no belief could have had it on `grid` by `now`.
    pub(crate) fn restored(self, stored: stored::Belief, grid: &Grid, now: Tick) -> Option<Self> {
        Some(Self {
            target: self.target,
            filter: self.filter.restored(stored.filter, grid, now)?,
            trigger: SendTrigger::restore(stored.trigger),
            sampler: stored.sampling_rng,
        })
    }
}
