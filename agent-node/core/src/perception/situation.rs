//! [`Situation`], the read-only input of every layer and planner.

use posse_common::ability::Abilities;
use posse_common::briefing::Body;
use posse_common::geometry::{Point, Pose, turn_between};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Tick};
use posse_common::observation::Object;
use posse_common::sensor::{FieldOfView, Sensor};
use posse_common::stimulus::Stimulus;
use posse_common::team::{Alert, Comrade, Intent};
use posse_common::units::Metres;

use super::leash::LeashArea;
use super::outlook::{Outlook, Peak};
use super::reachability::Reachability;
use crate::constants::{ARRIVAL, FLIGHT_SPEED, PEAK_RADIUS};

/// A guard that faces within this many degrees of something does not turn further.
const NEAR_ENOUGH: f32 = 8.0;

/// All that a layer may know in one tick.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Situation<'a> {
    /// The present tick.
    pub tick: Tick,
    /// The map as the guard takes it to be. It is walkable wherever a target could be, so ask [`can_reach`](Self::can_reach).
    pub grid: &'a Grid,
    /// The guard's name.
    pub me: &'a GuardId,
    /// The guard's position and heading.
    pub pose: Pose,
    /// The limits of the guard's body, such as its speed and turn rate.
    pub body: Body,
    /// The actions that the guard can take, and the items that it has.
    pub abilities: &'a Abilities,
    /// The guard's sensors, as it believes them to be.
    pub sensors: &'a [Box<dyn Sensor>],
    /// The field of view of the guard's first directed sensor.
    pub view: Option<FieldOfView>,
    /// The guard's belief about each target at large.
    pub outlooks: &'a [Outlook<'a>],
    /// The guard's alert level.
    pub alert: Alert,
    /// The stimulus that the guard is attending to, its own or a radioed one. A calm guard has none.
    pub stimulus: Option<&'a Stimulus>,
    /// Whether the guard is one of those that leave their duties for that stimulus.
    pub is_responding: bool,
    /// Whether the guard has itself seen a target in the last second.
    pub has_target_in_sight: bool,
    /// Whether a peer's or the guard's own sighting is recent enough for a chase.
    pub is_chase_on: bool,
    /// The objects that the guard notices, nearest first.
    pub objects: &'a [Object],
    /// The knocked-out peers that the guard notices, nearest first.
    pub fallen: &'a [(GuardId, Point)],
    /// The peers that the guard has recently heard from.
    pub comrades: &'a [Comrade<'a>],
    /// Where a peer fell silent, if this guard is the one elected to investigate.
    pub errand: Option<Point>,
    /// Whether one of the guard's layers is about to help a fallen peer.
    pub(crate) has_patient: bool,
    /// The heading of the path that the guard is following, if it is following one.
    pub(crate) course: Option<f32>,
    /// The setting `alert.free_gaze`.
    pub(crate) has_free_gaze: bool,
    pub(crate) leash: Option<&'a LeashArea>,
    pub(crate) reachability: Reachability<'a>,
}

impl<'a> Situation<'a> {
    /// The situation of a calm guard who is alone and has no belief, with which to test a layer. Set other fields as needed.
    /// [`Agent::outlook`](crate::Agent::outlook) gives a belief.
    ///
    /// ```
    /// use posse_agent_core::prelude::*;
    ///
    /// let (grid, ada) = ("....#.".parse()?, "ada".parse()?);
    /// let abilities = Kit::default().starting_abilities();
    /// let pose = Pose { position: Point::new(0.5, 0.5), heading: 0.0 };
    /// let mut situation = Situation::new(&grid, &ada, pose, &abilities);
    /// situation.alert = Alert::Searching;
    /// assert!(situation.can_reach(Point::new(3.5, 0.5)) && !situation.can_reach(Point::new(5.5, 0.5)));
    /// # Ok::<(), Invalid>(())
    /// ```
    pub fn new(grid: &'a Grid, me: &'a GuardId, pose: Pose, abilities: &'a Abilities) -> Self {
        Self {
            tick: Tick(1),
            grid,
            me,
            pose,
            body: Body::default(),
            abilities,
            sensors: &[],
            view: None,
            outlooks: &[],
            alert: Alert::Calm,
            stimulus: None,
            is_responding: false,
            has_target_in_sight: false,
            is_chase_on: false,
            objects: &[],
            fallen: &[],
            comrades: &[],
            errand: None,
            has_patient: false,
            course: None,
            has_free_gaze: false,
            leash: None,
            reachability: Reachability::new(grid, grid, pose.position, abilities),
        }
    }

    /// A length in cells, at the map's scale.
    pub fn cells(&self, length: Metres) -> f32 {
        self.grid.scale().cells(length)
    }

    /// The map on which only the ground that this guard can walk is walkable.
    pub fn ground(&self) -> &Grid {
        self.reachability.ground
    }

    /// Whether the guard can walk to `goal`.
    pub fn can_reach(&self, goal: Point) -> bool {
        self.reachability.can_reach(goal)
    }

    /// The goal to walk to for something at `place`. That is the place itself if the guard can reach it, or if it is in a
    /// locker that the guard will open on arrival. Otherwise it is the nearest way out of there, such as a vent's mouth.
    pub fn approach(&self, place: Point) -> Option<Point> {
        self.reachability.approach(place)
    }

    /// The peaks that hold at least `share` of their belief, nearest first.
    pub fn peaks(&self, share: f32) -> Vec<Peak> {
        let mut peaks: Vec<Peak> =
            self.outlooks.iter().filter_map(Outlook::peak).filter(|peak| peak.mass >= share).collect();
        peaks.sort_by_key(|peak| peak.position.distance_squared(self.pose.position).to_bits());
        peaks
    }

    /// Where the guard takes the cause of its stimulus to be now. That is a peak that holds at least `share`, if the
    /// cause could have got there since, and otherwise the place of the stimulus. A guard with a free gaze goes by its
    /// belief alone, and so wastes no time on a place that the belief has ruled out.
    pub fn focus(&self, share: f32) -> Option<Point> {
        let mut peaks = self.peaks(share).into_iter().map(|peak| peak.position);
        let Some(stimulus) = self.stimulus else { return peaks.next() };
        let seconds = self.grid.scale().seconds(self.tick.since(stimulus.tick) as f64);
        let reach = self.cells(Metres(PEAK_RADIUS.0 + (FLIGHT_SPEED * seconds) as f32));
        let fits = |peak: &Point| {
            peak.distance(stimulus.at) <= reach && self.grid.connects(peak.cell(), stimulus.at.cell())
        };
        peaks.find(fits).or((!self.has_free_gaze).then_some(stimulus.at))
    }

    /// The heading with which to watch `place`. It ignores the jitter of an estimate, which would make the head shake.
    pub(crate) fn steady_bearing(&self, place: Point) -> f32 {
        let bearing = self.pose.position.bearing(place);
        let is_near_enough = turn_between(self.pose.heading, bearing).abs() < NEAR_ENOUGH;
        if is_near_enough && !self.has_free_gaze { self.pose.heading } else { bearing }
    }

    /// Whether the guard can walk to `goal`, and no leash forbids it.
    pub(crate) fn may_go_to(&self, goal: Point) -> bool {
        self.can_reach(goal) && self.leash.is_none_or(|leash| leash.contains(goal))
    }

    /// Whether a peer that is nearer to `place` than this guard has claimed a goal within `radius` cells of it.
    pub(crate) fn is_left_to_a_peer(&self, place: Point, intent: Intent, radius: f32) -> bool {
        let own_rank = (self.pose.position.distance(place), self.me);
        self.claims(intent).any(|(peer, goal)| {
            goal.distance(place) <= radius && (peer.position.distance(place), peer.id) < own_rank
        })
    }

    /// Whether the guard is within half a metre of `goal`.
    pub fn is_at(&self, goal: Point) -> bool {
        self.pose.position.distance(goal) <= self.cells(ARRIVAL)
    }

    /// Whether `point` is within the guard's arm's reach, with nothing in the way.
    pub fn can_touch(&self, point: Point) -> bool {
        self.pose.position.distance(point) <= self.body.reach
            && self.grid.is_unobstructed(self.pose.position, point)
    }

    /// The peers that have claimed a place with `intent`, each with the place.
    pub fn claims(&self, intent: Intent) -> impl Iterator<Item = (&Comrade<'_>, Point)> {
        self.comrades.iter().filter_map(move |comrade| {
            comrade.claim.filter(|claim| claim.intent == intent).map(|claim| (comrade, claim.goal))
        })
    }
}
