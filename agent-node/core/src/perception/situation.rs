//! What a layer may know.

use posse_common::ability::Abilities;
use posse_common::briefing::Body;
use posse_common::geometry::{Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, Tick};
use posse_common::observation::Object;
use posse_common::sensor::{FieldOfView, Sensor};
use posse_common::team::{Alert, Comrade, Intent};

use super::outlook::{Outlook, Peak};

/// One tick, as a layer sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Situation<'a> {
    /// The present.
    pub tick: Tick,
    /// The map.
    pub grid: &'a Grid,
    /// The guard's name.
    pub me: &'a GuardId,
    /// His pose.
    pub pose: Pose,
    /// What his body can do.
    pub body: Body,
    /// The actions that he can take, and the items that he has.
    pub abilities: &'a Abilities,
    /// The guard's sensors, as it believes them to be.
    pub sensors: &'a [Box<dyn Sensor>],
    /// What his first directed sensor covers.
    pub view: Option<FieldOfView>,
    /// His belief about each target at large.
    pub outlooks: &'a [Outlook<'a>],
    /// How alarmed he is.
    pub alert: Alert,
    /// The objects that he notices, nearest first.
    pub objects: &'a [Object],
    /// The comrades whom he notices on the ground, nearest first.
    pub fallen: &'a [(GuardId, Point)],
    /// The comrades whom he has lately heard from.
    pub comrades: &'a [Comrade<'a>],
    /// Where a comrade fell silent, if he is the one to go and look.
    pub errand: Option<Point>,
}

impl Situation<'_> {
    /// Whether he can walk to `goal`.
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

    /// The nearest peak that holds `share` and that he can walk to, or why there is none.
    pub(crate) fn sure_peak(&self, share: f32) -> Result<Peak, &'static str> {
        let sure = self.peaks(share);
        let excuse = if sure.is_empty() { "no belief is sure enough" } else { "the peak is out of reach" };
        sure.into_iter().find(|peak| self.can_reach(peak.position)).ok_or(excuse)
    }

    /// Whether he is at `goal`, or as good as.
    pub fn is_at(&self, goal: Point) -> bool {
        self.pose.position.distance(goal) <= 0.5
    }

    /// Whether his hands would reach `point` from where he is.
    pub fn can_touch(&self, point: Point) -> bool {
        self.pose.position.distance(point) <= Body::ARM && self.grid.is_clear(self.pose.position, point)
    }

    /// The comrades who have claimed a place with `intent`, each with the place.
    pub fn claims(&self, intent: Intent) -> impl Iterator<Item = (&Comrade<'_>, Point)> {
        self.comrades.iter().filter_map(move |comrade| {
            comrade.claim.filter(|claim| claim.intent == intent).map(|claim| (comrade, claim.goal))
        })
    }
}
