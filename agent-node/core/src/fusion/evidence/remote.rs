//! Multiplying received evidence into a filter, as an out-of-sequence measurement.
//!
//! Each particle is scored where it was at the tick that a patch is about, so a late message is as good as a prompt
//! one. For a patch that is older than the particles' history, negative information decays and a sighting is propagated.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::evidence::{Patch, PatchKind, TileId};
use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::MESSAGE_LIFETIME_TICKS;
use posse_common::particles::{Particles, point_in};
use posse_common::random::Stream;

use super::likelihood::Likelihood;
use super::negative_information::decay;
use crate::event::Source;
use crate::filter::{ParticleFilter, Proposals, has_support, sector_density};
use crate::fusion::{Belief, Claimed, FusionContext};
use crate::snapshot::stored;

/// The most ticks of each particle's history that are kept.
pub(in crate::fusion) const MAX_HISTORY_DEPTH: usize = 12;
/// The least likelihood of negative information, so that no peer rules a place out for good.
const NEGATIVE_FLOOR: f32 = 1e-3;
/// The least likelihood of a sighting. It must be able to outweigh the whole of a large map.
const SIGHTING_FLOOR: f32 = 1e-10;
/// The samples drawn in a tile of a sighting for which the sender proposed none.
const SAMPLES_PER_TILE: usize = 4;

/// One origin's evidence, however it came.
#[derive(Clone, Debug)]
pub(in crate::fusion) struct RemoteEvidence {
    pub(in crate::fusion) origin: GuardId,
    pub(in crate::fusion) sequence: u64,
    /// When the origin sent it.
    pub(in crate::fusion) tick: Tick,
    /// The exponent of its likelihood.
    pub(in crate::fusion) trust: f32,
    pub(in crate::fusion) patches: Arc<[Patch]>,
}

impl RemoteEvidence {
    /// The guard's own evidence, which it trusts fully.
    pub(in crate::fusion) fn own(me: &GuardId, sequence: u64, tick: Tick, patches: Arc<[Patch]>) -> Self {
        Self { origin: me.clone(), sequence, tick, trust: 1.0, patches }
    }

    pub(in crate::fusion) fn has_sighting(&self) -> bool {
        self.patches.iter().any(|patch| patch.kind() == PatchKind::Sighting)
    }

    pub(super) fn has_negative_information(&self) -> bool {
        self.patches.iter().any(|patch| patch.kind() == PatchKind::NegativeInformation)
    }

    /// This evidence with only its sightings.
    pub(super) fn sightings(&self) -> Self {
        let sightings = self.patches.iter().filter(|patch| patch.kind() == PatchKind::Sighting);
        Self { patches: sightings.cloned().collect(), ..self.clone() }
    }

    pub(super) fn apply(&self, belief: &mut Belief, context: &mut FusionContext<'_>) {
        let (target, grid) = (belief.target(), context.guard.grid);
        let filter = belief.filter_mut();
        // The origin gathered its non-detections from this tick, or from its last sharp sighting.
        let mut first_miss = Tick(self.sequence).min(self.tick);
        for patch in self.patches.iter() {
            let tick = Tick(self.tick.0.saturating_sub(patch.age.into()));
            let age = filter.tick().since(self.tick) + u64::from(patch.age);
            match patch.kind() {
                PatchKind::NegativeInformation => {
                    apply_negative(filter, grid, patch, age, self.trust);
                    let likelihood = LazyCell::new(|| Likelihood::new(patch, self.trust, NEGATIVE_FLOOR));
                    context.test_sightings(target, false, (first_miss, tick), filter, |point| {
                        likelihood.at(point)
                    });
                }
                PatchKind::Sighting => {
                    let claimed = Claimed::of_patch(
                        Source::Peer(self.origin.clone()),
                        target,
                        tick,
                        patch,
                        grid.scale(),
                    );
                    let claimed = claimed.filter(|_| self.origin != *context.guard.id);
                    if claimed.is_some() {
                        first_miss = first_miss.max(tick);
                    }
                    context.apply_sighting(claimed, filter, |filter| {
                        apply_sighting(filter, grid, patch, age, self.trust)
                    });
                }
            }
        }
    }

    pub(super) fn save(&self) -> stored::Evidence {
        let Self { origin, sequence, tick, trust, patches } = self.clone();
        stored::Evidence { origin, sequence, tick, trust, patches }
    }

    /// Returns `None` if a patch has tiles of no size.
    pub(super) fn restore(stored: stored::Evidence) -> Option<Self> {
        let stored::Evidence { origin, sequence, tick, trust, patches } = stored;
        patches.iter().all(|patch| patch.side > 0).then_some(Self { origin, sequence, tick, trust, patches })
    }
}

/// Multiplies in the new part of a likelihood field. Its non-detections are old, so the divergence test is not told.
pub(super) fn apply_field(filter: &mut ParticleFilter, grid: &Grid, news: &Patch, trust: f32) {
    let likelihood = Likelihood::new(news, trust, NEGATIVE_FLOOR);
    filter.reweigh_within(likelihood.bounds, 0, |point| unless_hidden(&likelihood, grid, point));
}

/// Touches only the particles among the patch's tiles.
fn apply_negative(filter: &mut ParticleFilter, grid: &Grid, patch: &Patch, age: u64, trust: f32) {
    let is_remembered = filter.particles().has_history(age);
    let exponent = if is_remembered { trust } else { trust * decay(filter.motion(), age, filter.scale()) };
    let ticks_ago = if is_remembered { age } else { 0 };
    let likelihood = Likelihood::new(patch, exponent, NEGATIVE_FLOOR);
    let marginal_likelihood =
        filter.reweigh_within(likelihood.bounds, ticks_ago, |point| unless_hidden(&likelihood, grid, point));
    filter.note_miss(marginal_likelihood);
}

/// A tile's non-detections are those of its open floor, and say nothing of a locker or a vent beside that.
#[inline]
fn unless_hidden(likelihood: &Likelihood, grid: &Grid, point: Point) -> f32 {
    if grid.is_hiding_place(point.cell()) { 1.0 } else { likelihood.at(point) }
}

fn apply_sighting(filter: &mut ParticleFilter, grid: &Grid, patch: &Patch, age: u64, trust: f32) {
    let likelihood = Likelihood::new(patch, trust, SIGHTING_FLOOR);
    let background = likelihood.background;
    filter.note_detection();

    let particles = filter.particles();
    let score = |index| likelihood.at(particles.past_point(index, age));
    let exact: Option<Vec<f32>> =
        particles.has_history(age).then(|| (0..particles.len()).map(score).collect());
    if let Some(scores) = &exact
        && has_support(particles, scores, background)
    {
        filter.reweigh_unchecked(scores);
        return;
    }

    let proposals = propose(filter, grid, &likelihood, age);
    // Either the belief or the proposals must be smoothed into a density, and the broader loses less by that.
    if exact.is_none() && concentration(filter.particles(), grid) > concentration(&proposals.particles, grid)
    {
        let density = sector_density(grid, &proposals.particles);
        let score = |(point, _)| background + proposals.integral * density(point);
        let scores: Vec<f32> = filter.particles().iter().map(score).collect();
        if has_support(filter.particles(), &scores, background) {
            filter.reweigh_unchecked(&scores);
            return;
        }
    }
    filter.inject(grid, proposals, exact.as_deref());
}

/// The sum of the squares of the sectors' masses, which is 1 if all the mass is in one sector.
fn concentration(particles: &Particles, grid: &Grid) -> f32 {
    particles.mass_by_sector(grid).iter().map(|(_, mass)| mass * mass).sum()
}

/// Draws particles from a sighting that is `age` ticks old, and moves them to the present.
fn propose(filter: &mut ParticleFilter, grid: &Grid, likelihood: &Likelihood<'_>, age: u64) -> Proposals {
    let samples = sample_excess(grid, likelihood, filter.stream());
    let mut particles = samples.resampled(filter.max_particles(), filter.stream());
    // The sender chooses the age, and must not be able to stall the receiver with it.
    filter.propagate(grid, &mut particles, age.min(MESSAGE_LIFETIME_TICKS));
    Proposals { particles, integral: samples.total() as f32, background: likelihood.background }
}

/// Samples of the likelihood's excess over its background, whose weights sum to its integral.
/// The sender's proposals say where in a tile the samples lie. The tiles alone decide the mass.
fn sample_excess(grid: &Grid, likelihood: &Likelihood<'_>, stream: &mut Stream) -> Particles {
    let patch = likelihood.patch;
    let mut proposed = BTreeMap::<TileId, Vec<Point>>::new();
    for point in patch.proposals.iter().map(|&packed| Point::from(packed)) {
        if grid.is_in_play(point.cell()) {
            proposed.entry(TileId::of(point.cell(), patch.side)).or_default().push(point);
        }
    }
    let mut samples = Vec::new();
    for &(tile, level) in &patch.tiles {
        let on_map = tile.cells(patch.side).intersection(grid.bounds()).cells();
        let floor: Vec<Cell> = on_map.filter(|&cell| grid.is_in_play(cell)).collect();
        let mut draw = || stream.choose(&floor).copied().map(|cell| point_in(cell, stream));
        let points =
            proposed.remove(&tile).unwrap_or_else(|| (0..SAMPLES_PER_TILE).filter_map(|_| draw()).collect());
        let excess = (likelihood.of(level) - likelihood.background).max(0.0);
        let weight = excess * floor.len() as f32 / points.len() as f32;
        samples.extend(points.into_iter().map(|point| (point, weight)));
    }
    samples.into_iter().collect()
}
