//! [`Situation`], the read-only input of every layer and planner.

use posse_common::ability::Abilities;
use posse_common::briefing::Body;
use posse_common::geometry::{Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Tick};
use posse_common::observation::Object;
use posse_common::sensor::{FieldOfView, Sensor};
use posse_common::team::{Alert, Comrade, Intent};
use posse_common::units::Metres;

use super::outlook::{Outlook, Peak};
use crate::constants::ARRIVAL;

/// All that a layer may know in one tick.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Situation<'a> {
    /// The present tick.
    pub tick: Tick,
    /// The map.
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
    /// The objects that the guard notices, nearest first.
    pub objects: &'a [Object],
    /// The knocked-out peers that the guard notices, nearest first.
    pub fallen: &'a [(GuardId, Point)],
    /// The peers that the guard has recently heard from.
    pub comrades: &'a [Comrade<'a>],
    /// Where a peer fell silent, if this guard is the one elected to investigate.
    pub errand: Option<Point>,
}

impl Situation<'_> {
    /// A length in cells, at the map's scale.
    pub fn cells(&self, length: Metres) -> f32 {
        self.grid.scale().cells(length)
    }

    /// Whether the guard can walk to `goal`.
    pub fn can_reach(&self, goal: Point) -> bool {
        self.grid.connects(self.pose.position.cell(), goal.cell())
    }

    /// The peaks that hold at least `share` of their belief, nearest first.
    pub fn peaks(&self, share: f32) -> Vec<Peak> {
        let mut peaks: Vec<Peak> =
            self.outlooks.iter().filter_map(Outlook::peak).filter(|peak| peak.mass >= share).collect();
        peaks.sort_by_key(|peak| peak.position.distance_squared(self.pose.position).to_bits());
        peaks
    }

    /// The nearest peak that holds at least `share` and that the guard can walk to, or the reason why there is none.
    pub(crate) fn nearest_reachable_peak(&self, share: f32) -> Result<Peak, &'static str> {
        let sure = self.peaks(share);
        let reason = if sure.is_empty() { "no belief is sure enough" } else { "the peak is out of reach" };
        sure.into_iter().find(|peak| self.can_reach(peak.position)).ok_or(reason)
    }

    /// Whether the guard is within half a metre of `goal`.
    pub fn is_at(&self, goal: Point) -> bool {
        self.pose.position.distance(goal) <= self.cells(ARRIVAL)
    }

    /// Whether `point` is within the guard's arm's reach, with nothing in the way.
    pub fn can_touch(&self, point: Point) -> bool {
        self.pose.position.distance(point) <= self.body.reach && self.grid.is_clear(self.pose.position, point)
    }

    /// The peers that have claimed a place with `intent`, each with the place.
    pub fn claims(&self, intent: Intent) -> impl Iterator<Item = (&Comrade<'_>, Point)> {
        self.comrades.iter().filter_map(move |comrade| {
            comrade.claim.filter(|claim| claim.intent == intent).map(|claim| (comrade, claim.goal))
        })
    }
}
