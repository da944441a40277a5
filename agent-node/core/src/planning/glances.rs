//! Glances: a guard looks where the belief is thickest, and holds each look long enough for a player to time it.

use posse_common::team::Alert;

use super::gaze::{best_heading, best_heading_within};
use crate::constants::{ALERT_GLANCE, BETWEEN_GLANCES, CALM_GLANCE};
use crate::perception::Situation;
use crate::snapshot::stored::Glance;

/// A guard that may be walking turns its head at most this many degrees for a glance.
const SIDEWAYS: f32 = 60.0;

/// The heading to glance at in this tick, or `None` to look ahead. A guard that `is_standing` may turn right round.
pub(crate) fn next_glance(glance: &mut Glance, situation: &Situation<'_>, is_standing: bool) -> Option<f32> {
    if situation.has_free_gaze {
        return best_heading(situation);
    }
    if situation.tick >= glance.until {
        let is_calm = situation.alert == Alert::Calm;
        let looks_ahead = glance.heading.is_some() && !is_standing;
        let max_turn = if is_standing { 180.0 } else { SIDEWAYS };
        let heading = if looks_ahead { None } else { best_heading_within(situation, max_turn) };
        let time = match (is_calm, heading) {
            (true, Some(_)) => CALM_GLANCE,
            (true, None) => BETWEEN_GLANCES,
            (false, _) => ALERT_GLANCE,
        };
        *glance = Glance { heading, until: situation.tick + situation.grid.scale().ticks(time) };
    }
    glance.heading
}
