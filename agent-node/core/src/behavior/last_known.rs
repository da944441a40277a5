//! The usual guard of games, as a baseline: he runs to where the target was last sensed, looks round and gives up.

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, Params, parse_params, within};
use serde::Deserialize;

use super::{Layer, Outlook, Proposal, Purpose, Situation, saves_its_state};

/// A sighting tells him where to go if it puts this share of his belief in one place.
const LOCATED: f32 = 0.2;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LastKnown {
    /// The ticks for which he looks round when he gets there.
    wait: u64,
    /// The place, and the ticks that he has spent there.
    #[serde(skip)]
    state: Option<(Point, u64)>,
}

impl Default for LastKnown {
    fn default() -> Self {
        Self { wait: 10, state: None }
    }
}

pub(super) fn build(params: &Params, _: &Grid) -> Result<Box<dyn Layer>, Invalid> {
    let layer: LastKnown = parse_params(params)?;
    within("wait", layer.wait, 0..=1_000_000)?;
    Ok(Box::new(layer))
}

impl Layer for LastKnown {
    fn effectors(&self) -> &'static [Effector] {
        &[Effector::Legs, Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        let (here, just_sensed) = (
            situation.pose.position,
            situation.outlooks.iter().filter(|outlook| outlook.lead_age == Some(0)),
        );
        let located = just_sensed
            .filter_map(Outlook::peak)
            .filter(|peak| peak.mass >= LOCATED && situation.can_reach(peak.position));
        let news =
            located.map(|peak| (peak.position, 0)).min_by_key(|(place, _)| place.distance(here).to_bits());
        self.state =
            news.or(self.state).filter(|&(place, spent)| spent <= self.wait && situation.can_reach(place));
        match &mut self.state {
            Some((place, spent)) if situation.is_at(*place) => {
                *spent += 1;
                // Any more than a quarter turn at a time would leave gaps between his looks.
                Proposal::new("looking round").walk_to(*place).face(situation.pose.heading + 90.0)
            }
            Some((place, _)) => {
                Proposal::new("going where it was last sensed").walk_to(*place).face(here.bearing(*place))
            }
            None => Proposal::new("it has not been sensed lately"),
        }
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }

    saves_its_state!();
}
