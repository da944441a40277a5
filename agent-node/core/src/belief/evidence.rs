//! The evidence rule: a peer's tiles are multiplied into the weights, once.
//!
//! Each particle is scored where it was at the moment that a patch is about, so a late message is as good
//! as a prompt one. Beyond the particles' memory, "not here" fades with age and a sighting spreads.

use std::collections::BTreeMap;
use std::sync::Arc;

use posse_common::evidence::{Evidence, Level, Patch, TileId};
use posse_common::geometry::Point;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_GUARDS, MAX_REMEMBERED_EVIDENCE, MESSAGE_LIFETIME_TICKS};
use posse_common::particles::{Particles, point_in};
use serde::{Deserialize, Serialize};

use super::likelihood::Likelihood;
use super::{Belief, Model, freshness};
use crate::audit::{Audit, Table, Weighing};

/// One message cannot lower a place by more than this factor, so no peer rules it out for good.
const QUIET_FLOOR: f32 = 1e-3;
/// A sighting must be able to outweigh the whole of a large map, so its floor is much lower.
const SIGHTING_FLOOR: f32 = 1e-10;
/// Samples for a tile of a sighting in which the sender proposed none.
const SAMPLES_PER_TILE: usize = 4;

/// One origin's evidence, however it came.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Testimony {
    pub(crate) origin: GuardId,
    pub(crate) sequence: u64,
    /// When the origin sent it.
    pub(crate) tick: Tick,
    pub(crate) trust: f32,
    pub(crate) patches: Arc<[Patch]>,
}

impl Testimony {
    pub(super) fn first_hand(me: &GuardId, tick: Tick, evidence: &Evidence) -> Self {
        Self {
            origin: me.clone(),
            sequence: evidence.sequence,
            tick,
            trust: 1.0,
            patches: evidence.patches.clone(),
        }
    }
}

/// Which evidence a belief already includes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Register {
    /// Sorted, by origin.
    pub(super) sequences: BTreeMap<GuardId, Vec<u64>>,
    /// While he waits for a catch-up, what he has taken in, since the catch-up may lack it.
    pub(super) kept: Option<Vec<Testimony>>,
}

impl Register {
    /// Whether it is new.
    pub(super) fn enter(&mut self, testimony: Testimony) -> bool {
        let is_new = self.note(&testimony.origin, testimony.sequence);
        if let Some(kept) = self.kept.as_mut().filter(|kept| is_new && kept.len() < MAX_REMEMBERED_EVIDENCE) {
            kept.push(testimony);
        }
        is_new
    }

    /// A sequence older than all that he remembers counts as seen.
    pub(super) fn note(&mut self, origin: &GuardId, sequence: u64) -> bool {
        let has_room = self.sequences.len() < MAX_GUARDS || self.sequences.contains_key(origin);
        has_room
            && crate::recent::note(
                self.sequences.entry(origin.clone()).or_default(),
                sequence,
                MAX_REMEMBERED_EVIDENCE,
            )
    }
}

impl Belief {
    /// Takes in a peer's evidence, unless he has it already. Returns whether it was new.
    pub(crate) fn hear(&mut self, model: Model<'_>, sender: &GuardId, testimony: &Testimony) -> bool {
        let is_new = self.register.enter(testimony.clone());
        if is_new {
            self.without_unseeing(|belief| belief.apply(model, testimony));
        }
        if is_new && testimony.patches.iter().any(|patch| patch.background > Level(0)) {
            self.credit.note_informant(&(sender.clone(), testimony.origin.clone()));
        }
        is_new
    }

    pub(crate) fn measure(&self, audit: &mut Audit) {
        audit.weighed.extend(self.weighed.iter().map(|weighing| (self.target, weighing.clone())));
        audit.note(Table::Guards, self.register.sequences.len());
        let lengths =
            self.register.sequences.values().map(Vec::len).chain(self.register.kept.iter().map(Vec::len));
        lengths.for_each(|length| audit.note(Table::EvidenceSequences, length));
    }

    pub(super) fn apply(&mut self, model: Model<'_>, testimony: &Testimony) {
        self.weighed.push(Weighing::Evidence(testimony.origin.clone(), testimony.sequence));
        for patch in testimony.patches.iter() {
            let lag = self.tick.since(testimony.tick) + u64::from(patch.age);
            if patch.background == Level(0) {
                self.apply_quiet(patch, lag, testimony.trust);
            } else {
                self.apply_sighting(model, patch, lag, testimony.trust);
            }
        }
    }

    /// Only the particles among its tiles are touched.
    fn apply_quiet(&mut self, patch: &Patch, lag: u64, trust: f32) {
        let (lag, power) = if self.particles.remembers(lag) {
            (lag, trust)
        } else {
            (0, trust * freshness(self.mover.motion, lag))
        };
        let likelihood = Likelihood::new(patch, power, QUIET_FLOOR);
        let is_changed = self.particles.reweigh_within(likelihood.bounds, lag, |point| likelihood.at(point));
        let evidence = if is_changed { self.particles.normalise() } else { 1.0 };
        self.doubt.note(self.tick, evidence, false);
    }

    fn apply_sighting(&mut self, model: Model<'_>, patch: &Patch, lag: u64, trust: f32) {
        let likelihood = Likelihood::new(patch, trust, SIGHTING_FLOOR);
        self.doubt.note(self.tick, 1.0, true);
        let score = |index| likelihood.at(self.particles.point_at(index, lag));
        let exact: Option<Vec<f32>> =
            self.particles.remembers(lag).then(|| (0..self.particles.len()).map(score).collect());
        if let Some(scores) = exact.as_ref().filter(|scores| self.has_support(scores, likelihood.background))
        {
            return self.reweigh(scores);
        }
        let (fresh, integral) = self.propose(model, &likelihood, lag);
        // One of the two clouds has to be evened out over sectors, and the broader loses less by it.
        let sharpness =
            |cloud: &Particles| cloud.mass_by_sector(model.grid).iter().map(|mass| mass * mass).sum::<f32>();
        if exact.is_none() && sharpness(&self.particles) > sharpness(&fresh) {
            let density = super::rescue::sector_density(model.grid, &fresh);
            let spread: Vec<f32> = self
                .particles
                .iter()
                .map(|(point, _)| likelihood.background + integral * density(point))
                .collect();
            if self.has_support(&spread, likelihood.background) {
                return self.reweigh(&spread);
            }
        }
        self.admit(model, (fresh, integral), likelihood.background, exact.as_deref());
    }

    /// Particles drawn from the part of a sighting that is above its background and moved to the present,
    /// with the integral of that part. The tiles alone decide how much mass goes where.
    fn propose(&mut self, model: Model<'_>, likelihood: &Likelihood<'_>, lag: u64) -> (Particles, f32) {
        let (patch, mut proposed) = (likelihood.patch, BTreeMap::<TileId, Vec<Point>>::new());
        for point in patch
            .proposals
            .iter()
            .map(|&packed| Point::from(packed))
            .filter(|point| model.grid.is_walkable(point.cell()))
        {
            proposed.entry(TileId::of(point.cell(), patch.side)).or_default().push(point);
        }
        let mut samples = Vec::new();
        for &(tile, level) in &patch.tiles {
            let inside = tile.cells(patch.side).intersection(model.grid.bounds()).cells();
            let cells: Vec<_> = inside.filter(|&cell| model.grid.is_walkable(cell)).collect();
            let mut anywhere =
                || self.stream.choose(&cells).copied().map(|cell| point_in(cell, &mut self.stream));
            let points = proposed
                .remove(&tile)
                .unwrap_or_else(|| (0..SAMPLES_PER_TILE).filter_map(|_| anywhere()).collect());
            let weight = (likelihood.of(level) - likelihood.background).max(0.0) * cells.len() as f32
                / points.len() as f32;
            samples.extend(points.into_iter().map(|point| (point, weight)));
        }
        let samples: Particles = samples.into_iter().collect();
        let mut fresh = samples.resampled(self.allowance, &mut self.stream);
        self.mover.invent_past(model, &mut fresh);
        // The sender chooses the age, and must not be able to stall him with it.
        self.mover.age(model, &mut fresh, lag.min(MESSAGE_LIFETIME_TICKS));
        (fresh, samples.total() as f32)
    }
}
