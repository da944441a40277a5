//! Blocks a way out of the place where he is sure that a target is, and leaves the chase to others.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, Params, parse_params, within};
use serde::Deserialize;

use super::pursue::{PERSISTENCE, POUNCE};
use super::ways_out::WaysOut;
use super::{Layer, Proposal, Purpose, Situation, saves_its_state};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CutOff {
    /// The share of the belief that must be in one place.
    confidence: f32,
    /// His post.
    #[serde(skip)]
    state: Option<Point>,
}

impl Default for CutOff {
    fn default() -> Self {
        Self { confidence: 0.4, state: None }
    }
}

pub(super) fn build(params: &Params, _: &Grid) -> Result<Box<dyn Layer>, Invalid> {
    let cut_off: CutOff = parse_params(params)?;
    within("confidence", cut_off.confidence, 0.0..=1.0)?;
    Ok(Box::new(cut_off))
}

impl Layer for CutOff {
    fn effectors(&self) -> &'static [Effector] {
        &[Effector::Legs, Effector::Gaze, Effector::Voice]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], _: &mut Stream) -> Proposal {
        let present = self.state.take();
        let peak =
            match situation.sure_peak(self.confidence * if present.is_some() { PERSISTENCE } else { 1.0 }) {
                Ok(peak) => peak,
                Err(excuse) => return Proposal::new(excuse),
            };
        let ways = free.contains(&Effector::Legs).then(|| WaysOut::of(situation.grid, peak.position));
        let Some(ways) = ways.filter(|ways| ways.distance(situation.pose.position) > POUNCE) else {
            return Proposal::new("this is no time to stand off");
        };
        self.state = ways.choose(situation, present);
        self.state.map_or(Proposal::new("there is no way out to cover"), |post| {
            ways.cover(situation, post).say_if(present.is_none(), "covering")
        })
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }

    saves_its_state!();
}
