//! The particle filter of Klaas, Southey and Cheung (2005). `docs/beliefs.md` has the maths.

mod catch_up;
mod count;
mod credit;
mod diary;
mod doubt;
mod evidence;
mod eyewitness;
mod hunch;
mod likelihood;
mod mixture;
mod notebook;
mod quiet;
mod rescue;
mod trigger;

use posse_common::evidence::Evidence;
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::limits::MAX_PARTICLES;
use posse_common::message::{BeliefSample, Payload, SendReason};
use posse_common::motion::Motion;
use posse_common::particles::{Particles, Workspace};
use posse_common::random::{Noise, Seed, Stream};
use posse_common::sensor::{Sensor, Vantage};
use posse_common::settings::{Fusion, Settings};
use serde::{Deserialize, Serialize};

use self::credit::Credit;
use self::diary::Diary;
use self::doubt::Doubt;
use self::evidence::Register;
pub(crate) use self::evidence::Testimony;
use self::eyewitness::Glance;
use self::notebook::Notebook;
use self::trigger::Trigger;
use crate::audit::Weighing;

/// The most particle moves spent on ageing a cloud, so that a long absence cannot stall a guard.
const AGEING_BUDGET: u64 = 4_000_000;
/// The most ticks of each particle's past that are kept.
const MAX_DEPTH: u64 = 12;
/// The ticks for which a sighting can raise an alarm.
const LEAD_TICKS: u64 = 30;

/// What every belief of one guard has in common.
#[derive(Clone, Copy)]
pub(crate) struct Model<'a> {
    pub(crate) me: &'a GuardId,
    pub(crate) grid: &'a Grid,
    pub(crate) settings: &'a Settings,
    pub(crate) sensors: &'a [Box<dyn Sensor>],
    /// The squad is so large that routine messages linger.
    pub(crate) is_crowded: bool,
}

impl Model<'_> {
    fn gathers_evidence(self) -> bool {
        self.settings.belief.fusion == Fusion::Evidence
    }

    /// How far back a peer's evidence usually reaches.
    fn depth(self) -> usize {
        let Settings { belief, radio, .. } = self.settings;
        let a_hop = radio.delay + 1 + if self.is_crowded { radio.linger } else { 0 };
        let usual = belief.min_interval + a_hop * u64::from(radio.hops);
        match belief.fusion {
            Fusion::Evidence => usual.min(MAX_DEPTH) as usize,
            Fusion::Query => MAX_DEPTH as usize,
            _ => 0,
        }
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
    /// The most particles that he may have at present.
    allowance: usize,
    mover: Mover,
    trigger: Trigger,
    doubt: Doubt,
    notebook: Notebook,
    diary: Diary,
    register: Register,
    stream: Stream,
    /// Apart from `stream`, so that speaking does not change what he goes on to believe.
    subsampler: Stream,
    /// Where he last saw the target with his own eyes.
    glance: Option<Glance>,
    credit: Credit,
    /// What peers have put into it in this tick.
    #[serde(skip)]
    weighed: Vec<Weighing>,
    #[serde(skip)]
    room: Workspace,
}

/// The motion model, with its noise.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Mover {
    motion: Motion,
    noise: Noise,
}

impl Mover {
    fn age(&mut self, model: Model<'_>, particles: &mut Particles, ticks: u64) {
        let affordable = (AGEING_BUDGET / particles.len().max(1) as u64).max(model.settings.belief.max_age);
        for _ in 0..ticks.min(affordable) {
            particles.remember(model.depth());
            self.motion.advance(model.grid, particles, &mut self.noise);
        }
    }

    fn invent_past(&mut self, model: Model<'_>, particles: &mut Particles) {
        self.motion.invent_past(model.grid, particles, model.depth(), &mut self.noise);
    }
}

impl Belief {
    /// It could be anywhere.
    pub(crate) fn uniform(
        model: Model<'_>,
        target: TargetId,
        motion: Motion,
        tick: Tick,
        seed: Seed,
    ) -> Self {
        let (mut stream, allowance) = (seed.stream("resample"), model.settings.belief.particles);
        Self {
            target,
            tick: Tick(tick.0.saturating_sub(1)),
            particles: Particles::spread_over(model.grid.sectors().walkable(), allowance, &mut stream),
            allowance,
            mover: Mover { motion, noise: Noise::new(seed.stream("motion")) },
            trigger: Trigger::default(),
            doubt: Doubt::new(tick),
            notebook: Notebook::new(model, tick),
            diary: Diary::default(),
            register: Register::default(),
            stream,
            subsampler: seed.stream("subsample"),
            glance: None,
            credit: Credit::default(),
            weighed: Vec::new(),
            room: Workspace::default(),
        }
    }

    /// Whether a saved belief could have come from [`Self::uniform`] with these arguments, by `now`.
    pub(crate) fn is_sound(&self, model: Model<'_>, target: TargetId, motion: Motion, now: Tick) -> bool {
        (self.target, self.mover.motion) == (target, motion)
            && self.tick <= now
            && (1..=MAX_PARTICLES).contains(&self.allowance)
            && self.notebook.has_tiles_for(model)
            && self.particles.is_sound_on(model.grid)
    }

    pub(crate) fn target(&self) -> TargetId {
        self.target
    }

    pub(crate) fn particles(&self) -> &Particles {
        &self.particles
    }

    pub(crate) fn surprise(&self) -> f64 {
        self.trigger.level(self.tick)
    }

    /// The ticks since a sighting or a hunch shaped it, if one lately has, and not only elimination.
    pub(crate) fn lead_age(&self) -> Option<u64> {
        self.doubt.lead.map(|lead| self.tick.since(lead)).filter(|&age| age <= LEAD_TICKS)
    }

    /// Whether he still listens to what `sender` says that `origin` knows of this target.
    pub(crate) fn heeds(&self, sender: &GuardId, origin: &GuardId) -> bool {
        self.credit.heeds(&(sender.clone(), origin.clone()))
    }

    /// Moves the belief on to `tick`, from the mixture of his own particles and any just heard.
    pub(crate) fn predict(&mut self, model: Model<'_>, tick: Tick, heard: &[Heard<'_>]) {
        self.weighed.clear();
        self.credit.begin(tick);
        let Some(skipped) = tick.since(self.tick).checked_sub(1) else { return };
        self.mover.age(model, &mut self.particles, skipped);
        self.tick = self.tick + skipped;
        if !heard.is_empty() {
            self.without_unseeing(|belief| belief.mix_in(model, heard));
        }
        // A sample does not say what the peer sensed.
        if heard.iter().any(|heard| heard.sample.target == self.target) {
            self.doubt.lead = Some(tick);
        }
        self.mover.age(model, &mut self.particles, 1);
        self.tick = tick;
        self.notebook.fade(freshness(self.mover.motion, skipped + 1));
    }

    /// Takes in a reading of his own sensor number `index`, and notes it for his next message.
    pub(crate) fn sense(&mut self, model: Model<'_>, index: usize, vantage: Vantage<'_>, reading: &[f32]) {
        let Some(sensor) = model.sensors.get(index) else { return };
        let likelihood = self.weigh(model, sensor.as_ref(), vantage, reading);
        self.trigger.note(likelihood, !reading.is_empty());
        if reading.is_empty() {
            self.credit.note_nothing(self.tick, likelihood);
        } else if let Some(glance) = Glance::of(self.tick, sensor.as_ref(), vantage, reading) {
            self.glance = Some(glance);
            self.credit.pardon();
        }
        if model.settings.belief.fusion == Fusion::Query {
            self.write_in_diary(model, index, vantage.pose, reading);
        } else if model.gathers_evidence() && reading.is_empty() {
            self.notebook.note_nothing(sensor.as_ref(), vantage);
        } else if model.gathers_evidence() {
            let proposals = self.subsample(model.settings.belief.message_particles).particles;
            self.notebook.note_sighting(model, self.tick, (index, vantage.pose), reading, proposals);
        }
    }

    /// Bayes' rule for one reading. Returns how likely it was.
    pub(crate) fn weigh(
        &mut self,
        model: Model<'_>,
        sensor: &dyn Sensor,
        vantage: Vantage<'_>,
        reading: &[f32],
    ) -> f64 {
        let mut scores = std::mem::take(&mut self.room.scores);
        scores.resize(self.particles.len(), 0.0);
        sensor.score(vantage, reading, self.particles.xs(), self.particles.ys(), &mut scores);
        let (likelihood, sensed) = (mean_score(&self.particles, &scores), !reading.is_empty());
        self.doubt.note(self.tick, likelihood, sensed);
        let is_rescued = sensed && self.rescue_from_reading(model, sensor, vantage, reading, &scores);
        if likelihood > 0.0 && !is_rescued {
            self.particles.update(&scores, likelihood);
        } else if !sensed {
            // Every particle was in plain view, and nothing was there.
            self.spread(model, 1.0);
            self.reweigh(&score(&self.particles, sensor, vantage, reading));
        }
        self.room.scores = scores;
        likelihood
    }

    /// Ends the tick's update, with at most `allowance` particles.
    pub(crate) fn settle(&mut self, model: Model<'_>, allowance: usize) {
        self.allowance = allowance;
        if self.doubt.is_conclusive() {
            self.spread(model, 0.5);
        }
        self.doubt.fade();
        let (settings, present) = (&model.settings.belief, self.particles.len());
        let count = count::wanted(&self.particles, settings, allowance);
        let is_degenerate = || self.particles.effective_size() < settings.resample_below * present as f32;
        if count != present || settings.resample_below == 1.0 || is_degenerate() {
            self.particles.resample(count, &mut self.stream, &mut self.room);
        }
    }

    /// A message, if he has cause to send one. Evidence may be relayed `hops_left` times.
    pub(crate) fn speak(&mut self, model: Model<'_>, hops_left: u32) -> Option<(SendReason, Payload)> {
        let reason = self.trigger.fire(self.tick, &model.settings.belief)?;
        if model.settings.belief.fusion == Fusion::Query {
            return Some((
                SendReason::Query,
                Payload::Query(self.subsample(model.settings.belief.message_particles)),
            ));
        }
        if !model.gathers_evidence() {
            return Some((reason, Payload::Belief(self.subsample(model.settings.belief.message_particles))));
        }
        let (sequence, patches) = self.notebook.tear_off(model, self.tick);
        let evidence = Evidence { target: self.target, origin: None, sequence, age: 0, hops_left, patches };
        self.register.enter(Testimony::first_hand(model.me, self.tick, &evidence));
        Some((reason, Payload::Evidence(evidence)))
    }

    /// Makes him speak at the next chance, surprised or not.
    pub(crate) fn prompt(&mut self, reason: SendReason) {
        self.trigger.prompt(reason);
    }

    fn subsample(&mut self, count: usize) -> BeliefSample {
        BeliefSample {
            target: self.target,
            particles: self.particles.resampled(count, &mut self.subsampler).packed(),
        }
    }

    /// Applies `scores` unless that would leave nothing, as when he can see the whole map.
    fn reweigh(&mut self, scores: &[f32]) {
        let evidence = mean_score(&self.particles, scores);
        if evidence > 0.0 {
            self.particles.update(scores, evidence);
        }
    }
}

fn score(particles: &Particles, sensor: &dyn Sensor, vantage: Vantage<'_>, reading: &[f32]) -> Vec<f32> {
    let mut scores = vec![0.0; particles.len()];
    sensor.score(vantage, reading, particles.xs(), particles.ys(), &mut scores);
    scores
}

/// The weighted mean, where the paper has the sum, which grows with the number of particles.
fn mean_score(particles: &Particles, scores: &[f32]) -> f64 {
    let mean = particles.weighted_sum(scores);
    // An embedder's sensor may return NaN, which must not reach the weights.
    if mean.is_finite() { mean } else { 0.0 }
}

/// The power to which "he was not here" is raised after `ticks`, as he may since have walked in.
fn freshness(motion: Motion, ticks: u64) -> f32 {
    /// About half the width of what a guard clears as he walks, in cells.
    const CLEARED: f32 = 6.0;
    libm::expf(-(ticks as f32) / motion.ticks_to_stray(CLEARED))
}
