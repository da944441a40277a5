//! Which way to look so as to clear the most belief.

use posse_common::geometry::{CellBox, turn_between};

use crate::perception::Situation;

const BINS: usize = 24;
const BIN_DEGREES: f32 = 360.0 / BINS as f32;
/// The most sight lines traced for one belief.
const SAMPLES: usize = 96;
/// The share of its worth that a heading loses for each tick spent turning to it.
const TURN_COST: f32 = 0.15;

/// The heading whose view holds the most visible mass, if any mass is visible.
pub fn best_heading(situation: &Situation<'_>) -> Option<f32> {
    let view = situation.view?;
    let visible = visible_mass_by_bearing(situation, view.range);
    let spread = ((view.angle / BIN_DEGREES) as usize).clamp(1, BINS);
    let candidates = (0..BINS).map(|first| {
        let mass: f32 = (first..first + spread).map(|bin| visible[bin % BINS]).sum();
        let heading = (first as f32 + spread as f32 / 2.0) * BIN_DEGREES;
        let turning = turn_between(situation.pose.heading, heading).abs() / situation.body.turn_rate.max(1.0);
        (heading, mass / (1.0 + TURN_COST * turning))
    });
    candidates
        .filter(|&(_, worth)| worth > 0.0)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(heading, _)| heading)
}

fn visible_mass_by_bearing(situation: &Situation<'_>, range: f32) -> [f32; BINS] {
    let (eye, mut bins) = (situation.pose.position, [0.0; BINS]);
    for outlook in situation.outlooks {
        let around = outlook.particles().within(CellBox::around(eye, range.min(situation.grid.diagonal())));
        let near = around.filter(|(point, _)| point.distance_squared(eye) <= range * range);
        let stride = near.clone().count().div_ceil(SAMPLES).max(1);
        for (point, weight) in near.step_by(stride) {
            let seen = situation.grid.visibility(eye.cell(), point.cell());
            if seen > 0.0 {
                bins[(eye.bearing(point) / BIN_DEGREES) as usize % BINS] += weight * seen * stride as f32;
            }
        }
    }
    bins
}
