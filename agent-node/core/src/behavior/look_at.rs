//! Turns to face a suspicious place, and leaves the legs alone.

use posse_common::grid::Grid;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, Params, parse_params, within};
use serde::Deserialize;

use super::{Layer, Proposal, Purpose, Situation};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LookAt {
    /// The share of the belief that must be in one place.
    confidence: f32,
}

impl Default for LookAt {
    fn default() -> Self {
        Self { confidence: 0.2 }
    }
}

pub(super) fn build(params: &Params, _: &Grid) -> Result<Box<dyn Layer>, Invalid> {
    let look_at: LookAt = parse_params(params)?;
    within("confidence", look_at.confidence, 0.0..=1.0)?;
    Ok(Box::new(look_at))
}

impl Layer for LookAt {
    fn effectors(&self) -> &'static [Effector] {
        &[Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        match situation.peaks(self.confidence).first() {
            Some(peak) => Proposal::new("watching the peak of his belief")
                .face(situation.pose.position.bearing(peak.position)),
            None => Proposal::new("nothing stands out"),
        }
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }
}
