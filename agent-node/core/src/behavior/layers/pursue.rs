//! Runs at a belief that is sure enough of one place. If a nearer comrade is doing so, he covers a way out.

use posse_common::geometry::Point;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse_params};
use posse_common::team::Intent;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::planning::EscapeRoutes;
use crate::planning::best_heading;

/// A chase goes on until the peak has fallen to this share of the confidence that began it.
pub(super) const PERSISTENCE: f32 = 0.6;
/// Within this many cells he goes for it, whoever else does.
pub(super) const POUNCE: f32 = 5.0;
/// Closer than this, the bearing of the peak is mostly noise.
const ARMS_LENGTH: f32 = 2.0;
/// A comrade whose goal is within this many cells of the peak is chasing the same thing.
const SAME_PLACE: f32 = 8.0;
/// He takes over a chase only once he is this many cells nearer than the chaser.
const LEAD: f32 = 3.0;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Pursue {
    /// The share of the belief that must be in one place.
    #[schemars(range(min = 0, max = 1))]
    confidence: f32,
    /// Whether he leaves the chase to a nearer comrade.
    cover: bool,
    #[serde(skip)]
    state: Task,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Task {
    #[default]
    None,
    Chasing,
    Covering(Point),
}

impl Default for Pursue {
    fn default() -> Self {
        Self { confidence: 0.5, cover: true, state: Task::None }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("pursue", |params, _| Ok(Box::new(parse_params::<Pursue>(params)?)))
        .describe::<Pursue>("Runs at the peak of the belief");
}

impl Pursue {
    /// Covers a way out of `peak`, if it has one and a nearer comrade is chasing it.
    fn defer(&mut self, situation: &Situation<'_>, peak: Point) -> Option<Proposal> {
        let mut chasers =
            situation.claims(Intent::Chase).filter(|(_, goal)| goal.distance(peak) <= SAME_PLACE).peekable();
        chasers.peek().filter(|_| self.cover)?;
        let present = if let Task::Covering(post) = self.state { Some(post) } else { None };
        let ways = EscapeRoutes::of(situation.grid, peak);
        let (mine, lead) = (ways.distance(situation.pose.position), present.map_or(0.0, |_| LEAD));
        let is_outrun = chasers
            .any(|(chaser, _)| (ways.distance(chaser.position), chaser.id) < (mine + lead, situation.me));
        let post = (is_outrun && mine > POUNCE).then(|| ways.choose(situation, present))??;
        self.state = Task::Covering(post);
        Some(cover(situation, post, peak).say_if(present.is_none(), "covering"))
    }
}

/// Goes to `post` on an escape route, facing the `peak` of the belief.
pub(super) fn cover(situation: &Situation<'_>, post: Point, peak: Point) -> Proposal {
    Proposal::new("covering a way out")
        .walk_to(post)
        .claiming(Intent::Cover)
        .face(situation.pose.position.bearing(peak))
}

impl Layer for Pursue {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Gaze, Effector::Voice]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], _: &mut Stream) -> Proposal {
        let goal = match situation
            .sure_peak(self.confidence * if self.state == Task::None { 1.0 } else { PERSISTENCE })
        {
            Ok(peak) => peak.position,
            Err(excuse) => {
                self.state = Task::None;
                return Proposal::new(excuse);
            }
        };
        if free.contains(&Effector::Legs)
            && let Some(covering) = self.defer(situation, goal)
        {
            return covering;
        }
        self.state = Task::Chasing;
        let here = situation.pose.position;
        let close_look = (here.distance(goal) < ARMS_LENGTH).then(|| best_heading(situation)).flatten();
        Proposal::new("chasing the peak of his belief")
            .walk_to(goal)
            .claiming(Intent::Chase)
            .face(close_look.unwrap_or(here.bearing(goal)))
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }

    saves_its_state!();
}
