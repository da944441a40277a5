//! What a guard perceives without a sensor reading: its peers, the reach of its radio, and the map.

use posse_common::briefing::Kit;
use posse_common::geometry::{Point, Pose, turn_between};
use posse_common::grid::{FixtureId, FixtureKind, Grid};
use posse_common::ids::GuardId;
use posse_common::limits::MAX_REACH;
use posse_common::observation::{Observation, Reach, SeenFixture};
use posse_common::sensor::{FieldOfView, Outline, Sensor};
use posse_common::units::Metres;

use crate::map_sight::MapSight;
use crate::radio::in_radio_reach;
use crate::spatial_index::SpatialIndex;

/// A fallen guard that is less conspicuous than this goes unnoticed.
const DIMMEST_BODY: f32 = 0.15;
/// A guard notices the other guards that stand this near, so that it can steer clear of them.
const BYSTANDER_RANGE: Metres = Metres(3.0);
/// A guard always knows the ground this near to it, whatever its `notice`.
const MIN_MAPPING_RANGE: Metres = Metres(1.5);
/// A guard this near to a fixture is seen to be at it.
const ATTENDING_RANGE: Metres = Metres(1.5);

/// A guard, as others can perceive it. A fixed device is neither standing nor fallen.
#[derive(Clone, Debug)]
pub struct Figure {
    /// The guard's name.
    pub id: GuardId,
    /// Where the guard is.
    pub position: Point,
    /// Whether the guard is on its feet.
    pub is_standing: bool,
    /// Whether the guard lies on the floor.
    pub is_fallen: bool,
}

/// The guard that perceives.
#[derive(Clone, Copy, Debug)]
pub struct Observer<'a> {
    /// The guard's index among the figures.
    pub index: usize,
    /// The guard's pose.
    pub pose: Pose,
    /// The guard's body and radio.
    pub kit: &'a Kit,
    /// The views of the guard's working sensors.
    pub sensor_views: &'a [View],
}

/// A wedge in which a guard sees.
#[derive(Clone, Copy, Debug)]
pub struct View {
    wedge: FieldOfView,
    needs_light: bool,
}

impl View {
    /// The view of `sensor`, if it has a shape of sight.
    pub fn of(sensor: &dyn Sensor) -> Option<Self> {
        match sensor.outline()? {
            Outline::Sight { view, .. } => {
                Some(Self { wedge: view, needs_light: !sensor.has_night_vision() })
            }
            Outline::Torch(beam) => Some(Self { wedge: beam, needs_light: false }),
            _ => None,
        }
    }
}

/// Why each fixture is in its present state.
pub trait FixtureHistory {
    /// Whether `guard` was the last to work the fixture.
    fn was_worked_by(&self, fixture: FixtureId, guard: &GuardId) -> bool;

    /// Whether the fixture's state is known to be no intruder's doing.
    fn is_explained(&self, fixture: FixtureId) -> bool;
}

/// Every guard at one tick.
#[derive(Debug)]
pub struct Surroundings {
    figures: Vec<Figure>,
    everyone: SpatialIndex,
    fallen: SpatialIndex,
    is_map_unknown: bool,
}

impl Surroundings {
    /// Indexes `figures`. If the map is unknown, guards are also told of the ground that they see.
    pub fn new(figures: Vec<Figure>, is_map_unknown: bool) -> Self {
        let index = |include: fn(&Figure) -> bool| {
            let included = figures.iter().enumerate().filter(|(_, figure)| include(figure));
            SpatialIndex::new(included.map(|(index, figure)| (index, figure.position)))
        };
        Self { everyone: index(|_| true), fallen: index(|figure| figure.is_fallen), figures, is_map_unknown }
    }

    /// Adds what `observer` perceives on `grid`, and returns the fixtures among that.
    pub fn add_to(
        &self,
        observation: &mut Observation,
        observer: Observer<'_>,
        grid: &Grid,
        history: &impl FixtureHistory,
    ) -> Vec<FixtureId> {
        observation.fallen = self.fallen(observer, grid);
        observation.reach = self.reach(observer, grid);
        observation.bystanders = self.bystanders(observer, grid);
        if !self.is_map_unknown && grid.fixtures().is_empty() {
            return Vec::new();
        }
        let sight = MapSight::new(grid, observer.pose, observer.views(grid).iter().map(|view| view.wedge));
        let seen;
        if self.is_map_unknown {
            (observation.blocks, seen, observation.discovered) = sight.ground();
            observation.discovered.extend(seen.iter().map(|&id| grid.fixtures()[id].clone()));
        } else {
            seen = sight.fixtures();
        }
        for &id in seen.iter().filter(|&&id| grid.fixtures()[id].kind != FixtureKind::Vent) {
            observation.fixtures.push(SeenFixture {
                name: grid.fixtures()[id].name.clone(),
                is_on: grid.is_on(id),
                is_attended: self.is_attended(id, observer, grid, history),
            });
        }
        seen
    }

    /// The fallen guards within the observer's `notice`, and those further off that its visual sensors have in view.
    fn fallen(&self, observer: Observer<'_>, grid: &Grid) -> Vec<(GuardId, Point)> {
        if self.fallen.is_empty() {
            return Vec::new();
        }
        let Pose { position, heading } = observer.pose;
        let views = observer.views(grid);
        let range = views.iter().map(|view| view.wedge.range).fold(observer.kit.body.notice, f32::max);
        let is_seen = |&(_, at): &(usize, Point)| {
            let (distance, turn) = (position.distance(at), turn_between(heading, position.bearing(at)).abs());
            let is_lit = grid.conspicuity(position, at) >= DIMMEST_BODY;
            let shows_it = |&View { wedge, needs_light }: &View| {
                distance <= wedge.range && turn <= wedge.angle / 2.0 && (is_lit || !needs_light)
            };
            is_lit && distance <= observer.kit.body.notice || views.iter().any(shows_it)
        };
        self.named(self.fallen.noticed_from(grid, position, range).filter(is_seen))
    }

    fn bystanders(&self, observer: Observer<'_>, grid: &Grid) -> Vec<(GuardId, Point)> {
        let range = grid.scale().cells(BYSTANDER_RANGE);
        let near = self.everyone.noticed_from(grid, observer.pose.position, range);
        self.named(near.filter(|&(index, _)| index != observer.index && self.figures[index].is_standing))
    }

    fn reach(&self, sender: Observer<'_>, grid: &Grid) -> Reach {
        let radio = &sender.kit.settings.radio;
        let receivers = in_radio_reach(grid, &self.everyone, sender.index, sender.pose.position, radio);
        let mut nearest = Vec::with_capacity(MAX_REACH.min(self.figures.len() - 1));
        nearest.extend(receivers.map(|index| self.figures[index].id.clone()));
        Reach { nearest, unlimited: radio.range.is_none() }
    }

    fn named(&self, entries: impl Iterator<Item = (usize, Point)>) -> Vec<(GuardId, Point)> {
        entries.map(|(index, at)| (self.figures[index].id.clone(), at)).collect()
    }

    fn is_attended(
        &self,
        id: FixtureId,
        observer: Observer<'_>,
        grid: &Grid,
        history: &impl FixtureHistory,
    ) -> bool {
        let fixture = &grid.fixtures()[id];
        if grid.is_on(id) == fixture.usual_state() {
            return false;
        }
        if history.is_explained(id) {
            return true;
        }
        let body = observer.kit.body;
        let range = grid.scale().cells(ATTENDING_RANGE).max(body.reach + body.top_speed());
        let half_diagonal = fixture.centre().distance(fixture.cells.min.centre()) + 1.0;
        let near = self.everyone.within(fixture.centre(), half_diagonal + range);
        near.map(|(index, _)| &self.figures[index]).any(|guard| {
            guard.is_standing
                && fixture.is_within(range, guard.position)
                && grid.visibility(observer.pose.position.cell(), guard.position.cell()) > 0.0
                && history.was_worked_by(id, &guard.id)
        })
    }
}

impl Observer<'_> {
    /// The wedges within which the guard sees. A fixed device with no eyes has none.
    fn views(self, grid: &Grid) -> Vec<View> {
        let mut views = self.sensor_views.to_vec();
        let body = self.kit.body;
        if body.has_legs() || !views.is_empty() {
            // A guard must see whatever stops its next step.
            let least = grid.scale().cells(MIN_MAPPING_RANGE).max(body.top_speed() + 1.0);
            let wedge = FieldOfView { angle: 360.0, range: body.notice.max(least) };
            views.push(View { wedge, needs_light: true });
        }
        views
    }
}
