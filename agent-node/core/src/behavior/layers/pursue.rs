//! The `pursue` layer: runs down a target that the guard or a peer has just seen. A guard that has the target in sight
//! always runs at it. Another covers an escape route if a nearer peer is chasing, or heads the target off if the belief
//! says where it is going.

use posse_common::geometry::Point;
use posse_common::ids::Tick;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, parse_params};
use posse_common::team::{Alert, Intent};
use posse_common::units::Dimension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};
use crate::constants::{
    ALWAYS_CHASE_WITHIN, HEAD_OFF_PATIENCE, MIN_BEARING_DISTANCE, SAME_GOAL, TAKEOVER_MARGIN,
};
use crate::planning::{EscapeRoutes, best_heading, interception_point};

/// Hysteresis: a chase or a cover goes on until the peak's mass is below `KEEP_FACTOR * confidence`.
pub(super) const KEEP_FACTOR: f32 = 0.6;
pub(super) const DEFAULT_RING: f32 = 9.0;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Pursue {
    /// The share of the belief that must be in its peak for the guard to run there, and not to the last sighting.
    #[schemars(range(min = 0, max = 1))]
    confidence: f32,
    /// Whether the guard may head the target off, or leave the chase to a nearer peer and cover an escape route.
    cover: bool,
    /// The walking distance from the peak, in cells, at which the guard covers an escape route.
    #[schemars(range(min = 0, max = 10_000), extend("dimension" = Dimension::Length))]
    ring: f32,
    #[serde(skip)]
    state: Task,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Task {
    #[default]
    None,
    Chasing,
    Covering(Point),
    /// The place, and the tick at which the forecast last supported it.
    HeadingOff(Point, Tick),
}

impl Default for Pursue {
    fn default() -> Self {
        Self { confidence: 0.5, cover: true, ring: DEFAULT_RING, state: Task::None }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("pursue", |params, _| Ok(Box::new(parse_params::<Pursue>(params)?)))
        .describe::<Pursue>("Runs down a target that has just been seen");
}

impl Pursue {
    /// Proposes to meet the target on its expected course from `peak`, unless the guard is close enough to chase.
    fn try_head_off(&mut self, situation: &Situation<'_>, peak: Point) -> Option<Proposal> {
        let here = situation.pose.position;
        let near = situation.cells(ALWAYS_CHASE_WITHIN);
        if !self.cover || here.distance(peak) <= near {
            return None;
        }
        let (post, planned) = match (free_interception_point(situation, peak), self.state) {
            (Some(post), _) => (post, situation.tick),
            // Hysteresis: the forecast comes and goes with each sighting, and a guard that followed it would dither.
            (None, Task::HeadingOff(post, planned))
                if situation.tick.since(planned) < situation.grid.scale().ticks(HEAD_OFF_PATIENCE) =>
            {
                (post, planned)
            }
            (None, _) => return None,
        };
        self.state = Task::HeadingOff(post, planned);
        // A place just ahead of the target is as good as the target, and peers should treat the guard as its chaser.
        let intent = if post.distance(peak) <= near { Intent::Chase } else { Intent::Cover };
        Some(
            Proposal::new("heading the target off").walk_to(post).claiming(intent).glance(here.bearing(peak)),
        )
    }

    /// Proposes to cover an escape route from `peak`, if there is one and a nearer peer is chasing the peak.
    fn try_cover(&mut self, situation: &Situation<'_>, peak: Point) -> Option<Proposal> {
        let mut chasers = situation
            .claims(Intent::Chase)
            .filter(|(_, goal)| goal.distance(peak) <= situation.cells(SAME_GOAL))
            .peekable();
        if !self.cover || chasers.peek().is_none() {
            return None;
        }
        let current_post = if let Task::Covering(post) = self.state { Some(post) } else { None };
        let routes = EscapeRoutes::of(situation.grid, peak, self.ring);
        let own_distance = routes.distance(situation.pose.position);
        let margin = if current_post.is_some() { situation.cells(TAKEOVER_MARGIN) } else { 0.0 };
        let is_chaser_nearer = chasers.any(|(chaser, _)| {
            (routes.distance(chaser.position), chaser.id) < (own_distance + margin, situation.me)
        });
        let should_cover = is_chaser_nearer && own_distance > situation.cells(ALWAYS_CHASE_WITHIN);
        if !should_cover {
            return None;
        }
        let post = routes.choose(situation, current_post)?;
        self.state = Task::Covering(post);
        Some(cover(situation, post, peak).say_if(current_post.is_none(), "covering"))
    }
}

/// Where the guard takes the target of a chase to be, or why it has nowhere to run.
pub(super) fn chase_goal(
    situation: &Situation<'_>,
    is_in_chase: bool,
    share: f32,
) -> Result<Point, &'static str> {
    if !is_in_chase {
        return Err(if situation.is_chase_on {
            "the chase is left to others"
        } else {
            "nobody has just been seen"
        });
    }
    let goal = situation.focus(share).ok_or("no belief is sure enough")?;
    situation.approach(goal).ok_or("the target is out of reach")
}

/// Where to meet the target on its expected course from `peak`, unless a nearer peer has claimed that place.
fn free_interception_point(situation: &Situation<'_>, peak: Point) -> Option<Point> {
    let outlook =
        situation.outlooks.iter().find(|outlook| outlook.peak().is_some_and(|own| own.position == peak))?;
    let post = interception_point(situation, &outlook.course()?)?;
    let is_taken = situation.is_left_to_a_peer(post, Intent::Cover, situation.cells(SAME_GOAL));
    (!is_taken).then_some(post)
}

/// Goes to `post` on an escape route, facing the `peak` of the belief.
pub(super) fn cover(situation: &Situation<'_>, post: Point, peak: Point) -> Proposal {
    Proposal::new("covering a way out")
        .walk_to(post)
        .claiming(Intent::Cover)
        .glance(situation.pose.position.bearing(peak))
}

impl Layer for Pursue {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Gaze, Effector::Voice]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], _: &mut Stream) -> Proposal {
        let threshold = self.confidence * if self.state == Task::None { 1.0 } else { KEEP_FACTOR };
        let goal = match chase_goal(situation, situation.alert == Alert::Chasing, threshold) {
            Ok(goal) => goal,
            Err(reason) => {
                self.state = Task::None;
                return Proposal::new(reason);
            }
        };
        if free.contains(&Effector::Legs)
            && !situation.has_target_in_sight
            && let Some(covering) =
                self.try_head_off(situation, goal).or_else(|| self.try_cover(situation, goal))
        {
            return covering;
        }
        self.state = Task::Chasing;
        let here = situation.pose.position;
        let close_look = if here.distance(goal) < situation.cells(MIN_BEARING_DISTANCE) {
            best_heading(situation)
        } else {
            None
        };
        let chase = Proposal::new("chasing the target").walk_to(goal).claiming(Intent::Chase);
        let heading = close_look.unwrap_or(situation.steady_bearing(goal));
        if situation.has_target_in_sight { chase.face(heading) } else { chase.glance(heading) }
    }

    fn responds(&self, alert: Alert, _: f32) -> bool {
        alert == Alert::Chasing
    }

    fn purpose(&self) -> Purpose {
        Purpose::Reflex
    }

    saves_its_state!();
}
