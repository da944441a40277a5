//! The bootstrap particle filter: predict, update and resample.

use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::grid::Grid;
use posse_common::ids::Tick;
use posse_common::limits::MAX_PARTICLES;
use posse_common::motion::MotionModel;
use posse_common::particles::{Particles, Workspace};
use posse_common::prior::Prior;
use posse_common::random::Stream;
use posse_common::sensor::{Sensor, Vantage};
use posse_common::settings::BeliefSettings;
use posse_common::units::Scale;

use super::divergence::DivergenceDetector;
use super::kld_sampling;
use super::prediction::Predictor;
use super::reinitialization::reinitialize;
use super::sensor_resetting::{Proposals, has_support};
use super::undo::UndoLog;
use crate::constants::LEAD_LIFETIME;
use crate::snapshot::stored;

/// The share of the belief that is re-initialised when the filter diverges.
const DIVERGED_SHARE: f32 = 0.5;

/// The likelihood of finding nobody in a locker that a target is in. It is above 0 so that some belief always remains.
const MISSED_IN_A_LOCKER: f32 = 0.01;

/// Where one target may be. Between calls, the weights sum to 1 and every particle is on walkable ground.
#[derive(Debug)]
pub struct ParticleFilter {
    /// The time that the particles describe.
    tick: Tick,
    particles: Particles,
    max_particles: usize,
    scale: Scale,
    predictor: Predictor,
    status: TrackStatus,
    stream: Stream,
    scratch: Workspace,
    undo: UndoLog,
    /// Whether the particles have been handed out or replaced since [`Self::take_edited`].
    is_edited: bool,
}

/// How well the filter is keeping track of its target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrackStatus {
    divergence: DivergenceDetector,
    /// When the target was last detected, or else when the filter began.
    last_detection: Tick,
    /// When something other than a non-detection last pointed to a place.
    last_lead: Option<Tick>,
}

impl ParticleFilter {
    /// Draws `count` particles from `prior`, for the tick before `first_tick`.
    pub(crate) fn new(
        grid: &Grid,
        prior: &Prior,
        count: usize,
        predictor: Predictor,
        first_tick: Tick,
        mut stream: Stream,
    ) -> Self {
        Self {
            tick: Tick(first_tick.0.saturating_sub(1)),
            particles: prior.sample(grid, count, &mut stream),
            max_particles: count,
            scale: grid.scale(),
            predictor,
            status: TrackStatus {
                divergence: DivergenceDetector::default(),
                last_detection: first_tick,
                last_lead: None,
            },
            stream,
            scratch: Workspace::default(),
            undo: UndoLog::default(),
            is_edited: false,
        }
    }

    /// The prediction step: moves every particle on to `tick`, by the motion model.
    pub(crate) fn predict(&mut self, grid: &Grid, tick: Tick) {
        self.predictor.predict(grid, &mut self.particles, tick.since(self.tick));
        self.tick = tick;
    }

    /// The update step: Bayes' rule for one reading. Returns the reading's marginal likelihood, Σ wᵢ L(z | xᵢ).
    pub fn update(&mut self, sensor: &dyn Sensor, vantage: Vantage<'_>, reading: &[f32]) -> f64 {
        let mut scores = std::mem::take(&mut self.scratch.scores);
        self.score(sensor, vantage, reading, &mut scores);
        let likelihood = self.marginal_likelihood(&scores);
        if reading.is_empty() {
            self.note_miss(likelihood);
            if likelihood <= 0.0 {
                // Every particle was in plain view, and nothing was there.
                self.reinitialize(vantage.grid, 1.0);
                self.score(sensor, vantage, reading, &mut scores);
                self.reweigh_unchecked(&scores);
            } else {
                self.particles.update(&scores, likelihood);
            }
        } else {
            self.note_detection();
            let was_reset = self.reset_from_reading(sensor, vantage, reading, &scores);
            if likelihood > 0.0 && !was_reset {
                self.particles.update(&scores, likelihood);
            }
        }
        self.scratch.scores = scores;
        likelihood
    }

    /// The resampling step, which ends a tick with at most `max_particles` particles.
    /// It first re-initialises a filter that has diverged.
    pub(crate) fn resample(&mut self, grid: &Grid, settings: &BeliefSettings, max_particles: usize) {
        self.max_particles = max_particles;
        if self.status.divergence.has_diverged() {
            self.reinitialize(grid, DIVERGED_SHARE);
        }
        self.status.divergence.end_tick(self.scale);

        let present = self.particles.len();
        let wanted = kld_sampling::particle_count(&self.particles, settings, max_particles, self.scale);
        let is_degenerate = || self.particles.effective_size() < settings.resample_below * present as f32;
        if wanted != present || settings.resample_below == 1.0 || is_degenerate() {
            self.particles.resample(wanted, &mut self.stream, &mut self.scratch);
        }
    }

    /// The time that the particles describe.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The particles.
    pub fn particles(&self) -> &Particles {
        &self.particles
    }

    /// The particles, for a change that the other methods cannot make. The caller must leave weights that sum to 1.
    pub fn particles_mut(&mut self) -> &mut Particles {
        self.is_edited = true;
        self.undo.keep(|| self.particles.clone());
        &mut self.particles
    }

    /// Multiplies the weight of each particle that was inside `area` `ticks` ticks ago by `factor` of its position then,
    /// and normalises. Returns the marginal likelihood.
    pub(crate) fn reweigh_within(&mut self, area: CellBox, ticks: u64, factor: impl Fn(Point) -> f32) -> f64 {
        if self.particles.reweigh_within(area, ticks, factor) { self.particles.normalise() } else { 1.0 }
    }

    /// From now on the filter can give its present particles as the [original](Self::end_undo) ones.
    pub(crate) fn begin_undo(&mut self) {
        self.undo.open(&self.particles);
    }

    /// Returns the particles of [`Self::begin_undo`], if they are wanted.
    pub(crate) fn end_undo(&mut self, is_wanted: bool) -> Option<Particles> {
        let original = is_wanted.then(|| self.undo.original(&self.particles));
        self.undo.close();
        original
    }

    fn replace_particles(&mut self, particles: Particles) {
        let old = std::mem::replace(&mut self.particles, particles);
        self.undo.keep(|| old);
    }

    /// Whether a caller could have made the particles invalid since the last call.
    pub(crate) fn take_edited(&mut self) -> bool {
        std::mem::take(&mut self.is_edited)
    }

    /// The most particles that the filter may have at present.
    pub fn max_particles(&self) -> usize {
        self.max_particles
    }

    /// The scale of the filter's map.
    pub(crate) fn scale(&self) -> Scale {
        self.scale
    }

    /// The motion model that the filter assumes.
    pub fn motion(&self) -> &dyn MotionModel {
        &*self.predictor.model
    }

    /// The filter's random number generator. A fusion rule that draws from it repeats from the run's seed.
    pub fn stream(&mut self) -> &mut Stream {
        &mut self.stream
    }

    /// Multiplies each weight by its own score, and normalises. Scores that would leave no mass change nothing.
    ///
    /// # Panics
    ///
    /// Unless there is one score for each particle, and each is finite and not negative.
    #[track_caller]
    pub fn reweigh(&mut self, scores: &[f32]) {
        let count = self.particles.len();
        assert!(scores.len() == count, "`reweigh` got {} scores for {count} particles", scores.len());
        if let Some(score) = scores.iter().find(|score| !score.is_finite() || **score < 0.0) {
            panic!("`reweigh` got the score {score}; a score is a likelihood, and not its logarithm");
        }
        self.reweigh_unchecked(scores);
    }

    /// As [`Self::reweigh`], for scores that a peer's message may have made NaN. Those change nothing.
    pub(crate) fn reweigh_unchecked(&mut self, scores: &[f32]) {
        let likelihood = self.marginal_likelihood(scores);
        if likelihood > 0.0 {
            self.particles.update(scores, likelihood);
        }
    }

    /// Replaces the particles by a draw from `distribution`, which need not be normalised.
    /// A distribution with no mass changes nothing.
    ///
    /// # Panics
    ///
    /// If a weight of `distribution` is negative or not finite.
    #[track_caller]
    pub fn resample_from(&mut self, distribution: &Particles) {
        if let Some(weight) =
            distribution.weights().iter().find(|weight| !weight.is_finite() || **weight < 0.0)
        {
            panic!("`resample_from` got a particle with the weight {weight}");
        }
        self.resample_from_unchecked(distribution);
    }

    /// As [`Self::resample_from`], for weights that a peer's message has shaped, and which must not cause a panic.
    pub(crate) fn resample_from_unchecked(&mut self, distribution: &Particles) {
        let drawn = distribution.resampled(self.max_particles, &mut self.stream);
        if !drawn.is_empty() {
            self.replace_particles(drawn);
            self.is_edited = true;
        }
    }

    /// Moves other particles `ticks` on by this filter's motion model, and gives them a history like its own.
    pub fn propagate(&mut self, grid: &Grid, particles: &mut Particles, ticks: u64) {
        self.predictor.backfill_history(grid, particles);
        self.predictor.predict(grid, particles, ticks);
    }

    /// Records a non-detection with this marginal likelihood, for the divergence test.
    pub fn note_miss(&mut self, likelihood: f64) {
        self.status.divergence.add_miss(likelihood);
    }

    /// Records that the target has been detected. That resets the divergence test, and is a lead.
    pub fn note_detection(&mut self) {
        self.status.divergence.reset();
        self.status.last_detection = self.tick;
        self.note_lead();
    }

    /// Records that something points to a place. If that came from a peer that raises no alarms, a sharp peak
    /// then counts as its report.
    pub fn note_lead(&mut self) {
        self.status.last_lead = Some(self.tick);
    }

    /// The ticks since the last lead, if that was recent.
    pub(crate) fn lead_age(&self) -> Option<u64> {
        self.status
            .last_lead
            .map(|lead| self.tick.since(lead))
            .filter(|&age| age <= self.scale.ticks(LEAD_LIFETIME))
    }

    pub(crate) fn status(&self) -> TrackStatus {
        self.status
    }

    pub(crate) fn set_status(&mut self, status: TrackStatus) {
        self.status = status;
    }

    /// Applies a pseudo-measurement: the target is `odds` times likelier within `radius` of `place` than elsewhere.
    pub(crate) fn favour_disc(&mut self, place: Point, radius: f32, odds: f32) {
        let score = |(point, _): (Point, f32)| if point.distance(place) <= radius { 1.0 } else { 1.0 / odds };
        let scores: Vec<f32> = self.particles.iter().map(score).collect();
        self.reweigh_unchecked(&scores);
        self.note_lead();
    }

    /// Applies the detection that `proposals` were drawn from. Returns false if it explains nothing.
    /// `scores` is its likelihood at the present particles, if that is known.
    pub(crate) fn inject(&mut self, grid: &Grid, proposals: Proposals, scores: Option<&[f32]>) -> bool {
        let Some(posterior) =
            proposals.posterior(grid, &self.particles, scores, self.max_particles, &mut self.stream)
        else {
            return false;
        };
        self.replace_particles(posterior);
        true
    }

    /// Moves `share` of the belief to anywhere in the play area.
    pub(crate) fn spread(&mut self, grid: &Grid, share: f32) {
        let mut anywhere = Particles::uniform_over(grid.play_cells(), self.max_particles, &mut self.stream);
        self.predictor.backfill_history(grid, &mut anywhere);
        let mut mixture = Particles::default();
        mixture.append_scaled(&self.particles, 1.0 - share);
        mixture.append_scaled(&anywhere, share);
        self.resample_from_unchecked(&mixture);
    }

    /// Removes the particles that a change of the map has left inside walls.
    pub(crate) fn project_onto(&mut self, grid: &Grid) {
        self.keep_where(grid, |cell| grid.is_walkable(cell));
    }

    /// Applies a look into a box of cells that all but proves it empty.
    pub(crate) fn rule_out(&mut self, cells: CellBox) {
        let likelihood = self.reweigh_within(cells, 0, |_| MISSED_IN_A_LOCKER);
        self.note_miss(likelihood);
    }

    /// Replaces the particles that are outside the cells which `is_kept` accepts by copies of the others.
    pub(crate) fn keep_where(&mut self, grid: &Grid, is_kept: impl Fn(Cell) -> bool) {
        let mask: Vec<f32> =
            self.particles.iter().map(|(point, _)| f32::from(is_kept(point.cell()))).collect();
        if mask.contains(&0.0) {
            self.particles.reweigh(&mask);
            let kept = self.particles.resampled(mask.len(), &mut self.stream);
            self.replace_particles(kept);
        }
        if self.particles.is_empty() {
            self.reinitialize(grid, 1.0);
        }
    }

    pub(crate) fn save(&self) -> stored::Filter {
        stored::Filter {
            tick: self.tick,
            particles: (&self.particles).into(),
            max_particles: self.max_particles,
            motion_rng: self.predictor.rng.clone(),
            resampling_rng: self.stream.clone(),
            divergence: self.status.divergence.sum(),
            last_detection: self.status.last_detection,
            last_lead: self.status.last_lead,
        }
    }

    /// Takes on a stored state. Returns `None` if no filter could have had it on `grid` by `now`.
    pub(crate) fn restored(mut self, stored: stored::Filter, grid: &Grid, now: Tick) -> Option<Self> {
        self.tick = stored.tick;
        self.particles = stored.particles.into();
        self.max_particles = stored.max_particles;
        self.predictor.rng = stored.motion_rng;
        self.stream = stored.resampling_rng;
        self.status = TrackStatus {
            divergence: DivergenceDetector::with_sum(stored.divergence),
            last_detection: stored.last_detection,
            last_lead: stored.last_lead,
        };
        let is_valid = self.tick <= now
            && (1..=MAX_PARTICLES).contains(&self.max_particles)
            && self.particles.is_valid_on(grid);
        is_valid.then_some(self)
    }

    fn score(&self, sensor: &dyn Sensor, vantage: Vantage<'_>, reading: &[f32], scores: &mut Vec<f32>) {
        scores.resize(self.particles.len(), 0.0);
        sensor.score(vantage, reading, self.particles.xs(), self.particles.ys(), scores);
    }

    /// The weighted mean of `scores`. The paper uses their sum, which grows with the number of particles.
    fn marginal_likelihood(&self, scores: &[f32]) -> f64 {
        let mean = self.particles.weighted_sum(scores);
        // An absurd reading or message may give NaN, which must not reach the weights.
        if mean.is_finite() { mean } else { 0.0 }
    }

    /// Sensor resetting. Returns false if the present particles explain the reading, or if no place does.
    fn reset_from_reading(
        &mut self,
        sensor: &dyn Sensor,
        vantage: Vantage<'_>,
        reading: &[f32],
        scores: &[f32],
    ) -> bool {
        let footprint = sensor.footprint(vantage, reading);
        if has_support(&self.particles, scores, footprint.background) {
            return false;
        }
        let drawn = Proposals::from_reading(
            sensor,
            vantage,
            reading,
            footprint,
            self.max_particles,
            &mut self.stream,
        );
        let Some(mut proposals) = drawn else { return false };
        self.predictor.backfill_history(vantage.grid, &mut proposals.particles);
        self.inject(vantage.grid, proposals, Some(scores))
    }

    /// Moves `share` of the belief to wherever the target could have got to since it was last detected.
    fn reinitialize(&mut self, grid: &Grid, share: f32) {
        let distance = self.motion().pace() * self.tick.since(self.status.last_detection) as f32;
        let particles =
            reinitialize(grid, &self.particles, distance, share, self.max_particles, &mut self.stream);
        self.replace_particles(particles);
        self.status.divergence.reset();
    }
}

#[cfg(test)]
mod tests {
    use posse_common::geometry::Pose;
    use posse_common::grid::Terrain;
    use posse_common::motion::builtin_motion_models;
    use posse_common::random::{Seed, SimdRng};
    use posse_common::sensor::builtin_sensors;
    use posse_common::spec::Spec;

    use super::*;

    /// Sensor resetting and re-initialisation do allocate, so the readings here are ones that the particles explain.
    #[test]
    fn predicting_updating_and_resampling_allocate_nothing_in_steady_state() {
        let grid = Grid::new(32, 32, vec![Terrain::FLOOR; 32 * 32]).unwrap();
        let vantage = Vantage::new(&grid, Pose { position: Point::new(16.5, 16.5), heading: 0.0 });
        let sensor =
            builtin_sensors().build(&Spec::new("range").with("noise", 3).with("detection", 0.2)).unwrap();
        let mut settings = BeliefSettings::default();
        settings.resample_below = 1.0;
        for motion in ["walk", "step", "runner"] {
            let predictor = Predictor {
                model: builtin_motion_models().build(&Spec::new(motion)).unwrap().into(),
                rng: SimdRng::new(Seed(1).stream("motion")),
                history_depth: 4,
                max_message_age: 30,
            };
            let mut filter = ParticleFilter::new(
                &grid,
                &Prior::default(),
                1000,
                predictor,
                Tick(1),
                Seed(1).stream("filter"),
            );
            let mut play = |ticks: std::ops::Range<u64>| {
                for tick in ticks {
                    filter.predict(&grid, Tick(tick));
                    filter.update(&*sensor, vantage, if tick % 2 == 0 { &[9.0] } else { &[] });
                    filter.resample(&grid, &settings, 1000);
                }
            };
            play(1..10);
            assert_eq!(allocation_counter::measure(|| play(10..40)).count_total, 0, "{motion}");
        }
    }
}
