//! A fusion rule: the cell-wise minimum of two beliefs, normalised. A place stays likely only if both guards think so.
//!
//! Fusing the same belief twice changes little, so the rule needs no record of what it has already counted.

use posse_agent_core::common::message::Payload;
use posse_agent_core::common::particles::Particles;
use posse_agent_core::fusion::{Belief, FusionContext, FusionRule, Receipt, RuleProperties};
use posse_agent_core::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A histogram has at most this many cells along a side, so that a message stays far below the limit of 1 MiB.
const MAX_CELLS_ACROSS: u32 = 256;
/// Added to each of the sender's cells, in particles. A cell that is empty only by sampling error is then not ruled out.
const PSEUDO_COUNT: f32 = 1.0;
/// A sender with this share of its belief in one cell has located the target.
const LOCATED: f32 = 0.5;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Minimum {
    /// The side of a histogram's cell, in cells of the map. Every guard must have the same.
    #[schemars(range(min = 1, max = 64))]
    side: u32,
}

impl Default for Minimum {
    fn default() -> Self {
        Self { side: 4 }
    }
}

pub(crate) fn register(registries: &mut Registries) {
    registries
        .fusion_rules
        .register("minimum", |params| Ok(Box::new(parse_params::<Minimum>(params)?)))
        .describe::<Minimum>("The cell-wise minimum of two beliefs");
}

impl FusionRule for Minimum {
    /// A histogram is large and carries sampling error, so it is sent only after a real surprise.
    fn properties(&self) -> RuleProperties {
        let mut properties = RuleProperties::default();
        properties.default_tau = 0.9;
        properties
    }

    fn send(&mut self, belief: &mut Belief, context: &mut FusionContext<'_>) {
        let Some(reason) = belief.poll_trigger(context) else { return };
        let masses = Cells::new(context.guard.grid, self.side).histogram(belief.filter().particles());
        let data = masses.iter().flat_map(|mass| mass.to_le_bytes()).collect();
        context.broadcast(reason, context.opaque(belief.target(), data));
    }

    fn fuse(&mut self, belief: &mut Belief, message: &Message, context: &mut FusionContext<'_>) -> Receipt {
        let cells = Cells::new(context.guard.grid, self.side);
        let Some(theirs) = decode(&message.payload, cells.count()) else { return Receipt::Dropped };
        let particles = belief.filter().particles();
        let own = cells.histogram(particles);
        let smoothing = PSEUDO_COUNT / particles.len() as f32;
        // Scaling each particle by min(own, theirs) / own leaves its cell with min(own, theirs).
        let scale = |(point, _): (Point, f32)| {
            let cell = cells.index(point);
            ((theirs[cell] + smoothing) / own[cell]).min(1.0)
        };
        let scales: Vec<f32> = particles.iter().map(scale).collect();
        belief.filter_mut().reweigh(&scales);
        if theirs.iter().all(|&mass| mass < LOCATED) {
            return Receipt::Used;
        }
        // Only a belief with a recent lead raises the alert level, and only a sender that names a place can be quarantined.
        belief.filter_mut().note_lead();
        Receipt::Located
    }
}

/// The sender's histogram, unless the bytes are not `count` probabilities.
fn decode(payload: &Payload, count: usize) -> Option<Vec<f32>> {
    let Payload::Opaque(opaque) = payload else { return None };
    let (words, []) = opaque.data.as_chunks() else { return None };
    let masses: Vec<f32> = words.iter().map(|&word| f32::from_le_bytes(word)).collect();
    let is_valid = masses.len() == count && masses.iter().all(|mass| (0.0..=1.01).contains(mass));
    is_valid.then_some(masses)
}

/// The square cells of a histogram over the map, row by row.
struct Cells {
    side: u32,
    columns: u32,
    rows: u32,
}

impl Cells {
    fn new(grid: &Grid, least_side: u32) -> Self {
        let side = least_side.max(grid.width().max(grid.height()).div_ceil(MAX_CELLS_ACROSS));
        Self { side, columns: grid.width().div_ceil(side), rows: grid.height().div_ceil(side) }
    }

    fn count(&self) -> usize {
        (self.columns * self.rows) as usize
    }

    fn index(&self, point: Point) -> usize {
        (point.y as u32 / self.side * self.columns + point.x as u32 / self.side) as usize
    }

    fn histogram(&self, particles: &Particles) -> Vec<f32> {
        let mut masses = vec![0.0; self.count()];
        for (point, weight) in particles.iter() {
            masses[self.index(point)] += weight;
        }
        masses
    }
}
