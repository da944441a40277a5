//! Runs at a belief that is sure enough of one place.

use posse_common::grid::Grid;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, Params, parse_params, within};
use serde::Deserialize;

use super::{Layer, Proposal, Situation, aim, saves_its_state};

/// A chase goes on until the peak has fallen to this share of the confidence that began it.
const PERSISTENCE: f32 = 0.6;
/// Closer than this, the bearing of the peak is mostly noise.
const ARMS_LENGTH: f32 = 2.0;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Pursue {
    /// The share of the belief that must be in one place.
    confidence: f32,
    /// Whether he is on a chase.
    #[serde(skip)]
    state: bool,
}

impl Default for Pursue {
    fn default() -> Self {
        Self { confidence: 0.5, state: false }
    }
}

pub(super) fn build(params: &Params, _: &Grid) -> Result<Box<dyn Layer>, Invalid> {
    let pursue: Pursue = parse_params(params)?;
    within("confidence", pursue.confidence, 0.0..=1.0)?;
    Ok(Box::new(pursue))
}

impl Layer for Pursue {
    fn effectors(&self) -> &'static [Effector] {
        &[Effector::Legs, Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        let (here, needed) =
            (situation.pose.position, self.confidence * if self.state { PERSISTENCE } else { 1.0 });
        let sure = situation.peaks(needed);
        let goal = sure.iter().map(|peak| peak.position).find(|&goal| situation.can_reach(goal));
        self.state = goal.is_some();
        let Some(goal) = goal else {
            return Proposal::new(if sure.is_empty() {
                "no belief is sure enough"
            } else {
                "the peak is out of reach"
            });
        };
        let close_look = (here.distance(goal) < ARMS_LENGTH).then(|| aim::best_heading(situation)).flatten();
        Proposal::new("chasing the peak of his belief")
            .walk_to(goal)
            .face(close_look.unwrap_or(here.bearing(goal)))
    }

    fn is_duty(&self) -> bool {
        false
    }

    saves_its_state!();
}
