//! Greedy gaze selection: a sliding window, as wide as the view, over a histogram of visible belief by bearing.

use posse_common::geometry::{CellBox, turn_between};

use crate::constants::TURN_COST;
use crate::perception::Situation;

/// The number of bins in the histogram of bearings.
const BINS: usize = 24;
const BIN_DEGREES: f32 = 360.0 / BINS as f32;
/// The most sight lines traced for one belief.
const MAX_SIGHT_LINES: usize = 96;

/// The heading, in degrees, whose view holds the most visible belief, discounted by the time to turn to it.
///
/// Returns `None` if no belief is visible, or the guard has no directed sensor.
pub fn best_heading(situation: &Situation<'_>) -> Option<f32> {
    best_heading_within(situation, 180.0)
}

/// As [`best_heading`], among the headings that are at most `max_turn` degrees from the guard's own.
pub(super) fn best_heading_within(situation: &Situation<'_>, max_turn: f32) -> Option<f32> {
    let view = situation.view?;
    let visible = visible_mass_by_bearing(situation, view.range);
    let bins_in_view = ((view.angle / BIN_DEGREES) as usize).clamp(1, BINS);
    let cost_per_tick = situation.grid.scale().per_tick(TURN_COST) as f32;
    let candidates = (0..BINS).map(|first| {
        let mass: f32 = (first..first + bins_in_view).map(|bin| visible[bin % BINS]).sum();
        let heading = (first as f32 + bins_in_view as f32 / 2.0) * BIN_DEGREES;
        let turn_ticks =
            turn_between(situation.pose.heading, heading).abs() / situation.body.turn_rate.max(1.0);
        (heading, mass / (1.0 + cost_per_tick * turn_ticks))
    });
    candidates
        .filter(|&(heading, score)| {
            score > 0.0 && turn_between(situation.pose.heading, heading).abs() <= max_turn
        })
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(heading, _)| heading)
}

fn visible_mass_by_bearing(situation: &Situation<'_>, range: f32) -> [f32; BINS] {
    let eye = situation.pose.position;
    let mut bins = [0.0; BINS];
    for outlook in situation.outlooks {
        let around = outlook.particles().within(CellBox::around(eye, range.min(situation.grid.diagonal())));
        let near = around.filter(|(point, _)| point.distance_squared(eye) <= range * range);
        let stride = near.clone().count().div_ceil(MAX_SIGHT_LINES).max(1);
        for (point, weight) in near.step_by(stride) {
            let seen = situation.grid.visibility(eye.cell(), point.cell());
            if seen > 0.0 {
                bins[(eye.bearing(point) / BIN_DEGREES) as usize % BINS] += weight * seen * stride as f32;
            }
        }
    }
    bins
}
