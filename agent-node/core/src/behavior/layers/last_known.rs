//! The `last-known` layer, a baseline that acts like the usual guard of games: it runs to the target's last known
//! position, looks round and gives up.

use posse_common::geometry::Point;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse_params};
use posse_common::team::Alert;
use posse_common::units::Dimension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Outlook, Proposal, Purpose, Situation};

/// A detection gives a last known position only if the belief's peak then holds at least this share.
const MIN_PEAK_MASS: f32 = 0.2;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct LastKnown {
    /// The ticks for which the guard looks round at the last known position.
    #[schemars(range(min = 0, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    wait: u64,
    /// The last known position, and the ticks that the guard has spent there.
    #[serde(skip)]
    state: Option<(Point, u64)>,
}

impl Default for LastKnown {
    fn default() -> Self {
        Self { wait: 10, state: None }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("last-known", |params, _| Ok(Box::new(parse_params::<LastKnown>(params)?)))
        .describe::<LastKnown>("Runs to where the target was last sensed");
}

impl Layer for LastKnown {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        if situation.alert == Alert::Calm {
            self.state = None;
            return Proposal::new("nothing has happened");
        }
        let here = situation.pose.position;
        let just_sensed = situation.outlooks.iter().filter(|outlook| outlook.lead_age() == Some(0));
        let located = just_sensed
            .filter_map(Outlook::peak)
            .filter(|peak| peak.mass >= MIN_PEAK_MASS && situation.can_reach(peak.position));
        let fresh =
            located.map(|peak| (peak.position, 0)).min_by_key(|(place, _)| place.distance(here).to_bits());
        self.state =
            fresh.or(self.state).filter(|&(place, spent)| spent <= self.wait && situation.can_reach(place));
        match &mut self.state {
            Some((place, spent)) if situation.is_at(*place) => {
                *spent += 1;
                // Turning by more than 90 degrees a tick would leave gaps between the guard's views.
                Proposal::new("looking round").walk_to(*place).face(situation.pose.heading + 90.0)
            }
            Some((place, _)) => {
                Proposal::new("going where it was last sensed").walk_to(*place).face(here.bearing(*place))
            }
            None => Proposal::new("it has not been sensed lately"),
        }
    }

    fn responds(&self, alert: Alert, _: f32) -> bool {
        alert == Alert::Chasing
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }

    saves_its_state!();
}
