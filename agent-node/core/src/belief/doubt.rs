//! Getting unstuck. If a whole cloud sits in plain view, seeing nothing lowers every weight alike, and
//! normalising undoes it. So a run of such readings is taken as proof that the belief itself is wrong.

use posse_common::geometry::{Cell, Point};
use posse_common::grid::{SectorId, Sectors};
use posse_common::ids::Tick;
use posse_common::particles::Particles;
use serde::{Deserialize, Serialize};

use super::trigger::IMPOSSIBLE;
use super::{Belief, Model};

/// The surprise a tick, in nats, that an ordinary search may cause without raising doubt.
const TOLERATED: f64 = 0.1;
/// Odds of about a thousand to one against the belief, in nats.
const CONCLUSIVE: f64 = 7.0;
/// The share of a spread that goes anywhere at all, in case the sighting behind the belief was false.
const ANYWHERE: f32 = 0.2;

/// Page's cumulative sum test, on the surprise of sensing nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Doubt {
    excess: f64,
    /// When he last sensed the target, or the round began.
    confirmed: Tick,
    /// When something other than finding nothing last pointed to a place.
    pub(super) lead: Option<Tick>,
}

impl Doubt {
    pub(super) fn new(tick: Tick) -> Self {
        Self { excess: 0.0, confirmed: tick, lead: None }
    }

    pub(super) fn note(&mut self, tick: Tick, likelihood: f64, sensed: bool) {
        if sensed {
            *self = Self { lead: Some(tick), ..Self::new(tick) };
        } else {
            self.excess -= libm::log(likelihood.clamp(IMPOSSIBLE, 1.0));
        }
    }

    pub(super) fn fade(&mut self) {
        self.excess = (self.excess - TOLERATED).max(0.0);
    }

    pub(super) fn is_conclusive(&self) -> bool {
        self.excess > CONCLUSIVE
    }
}

impl Belief {
    /// The map has changed, and no target is where there is now a wall.
    pub(crate) fn keep_to_the_floor(&mut self, model: Model<'_>) {
        let is_free = |(point, _): (Point, f32)| f32::from(model.grid.is_walkable(point.cell()));
        let free: Vec<f32> = self.particles.iter().map(is_free).collect();
        if free.contains(&0.0) {
            self.particles.reweigh(&free);
            self.particles = self.particles.resampled(free.len(), &mut self.stream);
        }
        if self.particles.is_empty() {
            self.spread(model, 1.0);
        }
    }

    /// Moves `share` of the belief to wherever the target could have got to since he last sensed it.
    pub(super) fn spread(&mut self, model: Model<'_>, share: f32) {
        let count = self.allowance;
        let nearby = Particles::spread_over(&self.within_reach(model), count, &mut self.stream);
        let anywhere = Particles::spread_over(model.grid.sectors().walkable(), count, &mut self.stream);
        let mut mixture = Particles::default();
        mixture.absorb(&self.particles, 1.0 - share);
        mixture.absorb(&nearby, share * (1.0 - ANYWHERE));
        mixture.absorb(&anywhere, share * ANYWHERE);
        self.particles = mixture.resampled(count, &mut self.stream);
        self.doubt.excess = 0.0;
    }

    fn within_reach(&self, model: Model<'_>) -> Vec<Cell> {
        let sectors = model.grid.sectors();
        let mut occupied: Vec<SectorId> =
            self.particles.iter().filter_map(|(point, _)| model.grid.sector_at(point.cell())).collect();
        occupied.sort_unstable();
        occupied.dedup();
        // One block more than the pace allows, since distances run between the centres of sectors.
        let reach =
            self.mover.motion.pace() * self.tick.since(self.doubt.confirmed) as f32 + Sectors::SIDE as f32;
        let reached = sectors.nearest_first(&occupied).take_while(|&(_, distance)| distance <= reach);
        let cells: Vec<Cell> = reached.flat_map(|(id, _)| sectors.cells(id)).copied().collect();
        if cells.is_empty() { sectors.walkable().to_vec() } else { cells }
    }
}
