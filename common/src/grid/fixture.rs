//! Fixtures: the doors, lamps, lockers, vents and loot that are part of a level, and who can pass them.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ability::{Abilities, Ability};
use crate::geometry::{CellBox, Point};
use crate::ids::check_name;
use crate::limits::MAX_LAMP_RADIUS;
use crate::spec::{Invalid, within};
use crate::units::Seconds;

/// A locker swings shut this long after a guard has opened it.
pub const LOCKER_STAYS_OPEN: Seconds = Seconds(1.5);

/// A fixture's index in [`Grid::fixtures`](super::Grid::fixtures). Guards who find fixtures for themselves number them
/// differently, so messages use names.
pub type FixtureId = usize;

/// A fixed part of a level. It has one bit of state: a door or a locker is *on* while it is open, a lamp while it is lit,
/// and loot while it is in its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fixture {
    /// A name that is unique among the level's fixtures.
    pub name: String,
    /// The cells that the fixture covers.
    pub cells: CellBox,
    /// What it is.
    pub kind: FixtureKind,
}

/// What a fixture is, with what a guard is told of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FixtureKind {
    /// A door that opens for whoever walks into it. While closed, it blocks sight and muffles sound.
    Door {
        /// The kind of item without which the door does not open.
        key: Option<String>,
        /// Whether the door should be open.
        is_kept_open: bool,
    },
    /// A door that only a schedule or a command moves. While closed, it is wall.
    RemoteDoor,
    /// A light that casts shadows.
    Lamp {
        /// The distance in cells at which its light has faded to nothing.
        radius: f32,
        /// The light that it adds beside itself, from 0 to 1.
        brightness: f32,
        /// Whether somebody within reach can switch it.
        has_switch: bool,
        /// Whether it should be lit.
        is_kept_on: bool,
    },
    /// A hiding place. Whoever is inside cannot be seen or caught until a guard opens it.
    Locker,
    /// Ground that only an intruder can cross, and that nobody can see into.
    Vent,
    /// Something whose theft a guard would notice.
    Loot,
}

impl Fixture {
    /// The state in which a guard expects the fixture. It is told nothing of a remote door, and hopes to find it open.
    pub fn usual_state(&self) -> bool {
        match self.kind {
            FixtureKind::Door { is_kept_open, .. } => is_kept_open,
            FixtureKind::Lamp { is_kept_on, .. } => is_kept_on,
            FixtureKind::RemoteDoor | FixtureKind::Loot => true,
            FixtureKind::Locker | FixtureKind::Vent => false,
        }
    }

    /// The middle of the fixture.
    pub fn centre(&self) -> Point {
        let first = self.cells.min.centre();
        let last = self.cells.max.centre();
        Point::new(first.x.midpoint(last.x), first.y.midpoint(last.y))
    }

    /// The centre of the fixture's cell that is nearest to `from`.
    pub fn nearest_point(&self, from: Point) -> Point {
        let first = self.cells.min.centre();
        let last = self.cells.max.centre();
        Point::new(from.x.clamp(first.x, last.x), from.y.clamp(first.y, last.y)).cell().centre()
    }

    /// Whether a body at `from` is within `reach` cells of the fixture's edge.
    pub fn is_within(&self, reach: f32, from: Point) -> bool {
        let nearest = self.nearest_point(from);
        let gap = |offset: f32| (offset.abs() - 0.5).max(0.0);
        Point::default().distance(Point::new(gap(nearest.x - from.x), gap(nearest.y - from.y))) <= reach
    }

    /// Whether the fixture decides the terrain of its cells, as all but lamps and loot do.
    pub fn is_terrain(&self) -> bool {
        !matches!(self.kind, FixtureKind::Lamp { .. } | FixtureKind::Loot)
    }

    /// Whether the fixture is a door of either kind.
    pub fn is_door(&self) -> bool {
        matches!(self.kind, FixtureKind::Door { .. } | FixtureKind::RemoteDoor)
    }

    /// Whether the fixture is a locker or a vent.
    pub fn is_hiding_place(&self) -> bool {
        matches!(self.kind, FixtureKind::Locker | FixtureKind::Vent)
    }

    /// Checks the fixture's own values, and that it is within `bounds`.
    pub fn validate(&self, bounds: CellBox) -> Result<(), Invalid> {
        check_name(&self.name).map_err(|bad| bad.under("name"))?;
        if self.cells.area() == 0 || self.cells.intersection(bounds) != self.cells {
            return Err(Invalid::new(format!("`{}` is not on the map", self.name)));
        }
        match &self.kind {
            FixtureKind::Door { key: Some(key), .. } => check_name(key).map_err(|bad| bad.under("key")),
            FixtureKind::Lamp { radius, brightness, .. } => {
                within("radius", *radius, 0.5..=MAX_LAMP_RADIUS)?;
                within("brightness", *brightness, 0.0..=1.0)
            }
            _ => Ok(()),
        }
    }
}

impl FixtureKind {
    /// The kind's name in logs and on the wire, such as `remote-door`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Door { .. } => "door",
            Self::RemoteDoor => "remote-door",
            Self::Lamp { .. } => "lamp",
            Self::Locker => "locker",
            Self::Vent => "vent",
            Self::Loot => "loot",
        }
    }
}

/// What decides which fixtures a body can pass and work.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Access {
    is_intruder: bool,
    has_hands: bool,
    /// Sorted.
    keys: Arc<[String]>,
    /// Whether each hand door is taken to be in its usual state.
    is_lasting: bool,
}

impl Access {
    /// That of a guard.
    pub fn of_guard(abilities: &Abilities) -> Self {
        let has_hands = abilities.actions.contains(&Ability::Open);
        Self { has_hands, keys: abilities.items.iter().cloned().collect(), ..Self::default() }
    }

    /// That of an intruder who carries `items`.
    pub fn of_intruder(items: &BTreeSet<String>) -> Self {
        Self { is_intruder: true, has_hands: true, keys: items.iter().cloned().collect(), is_lasting: false }
    }

    /// This access in the long run, in which a locked door that happens to stand open is no way through.
    pub fn lasting(self) -> Self {
        Self { is_lasting: true, ..self }
    }

    /// Whether the body can change the fixture's state from within reach.
    pub fn can_operate(&self, fixture: &Fixture) -> bool {
        self.has_hands
            && match &fixture.kind {
                FixtureKind::Door { key, .. } => key.as_ref().is_none_or(|key| self.keys.contains(key)),
                FixtureKind::Lamp { has_switch, .. } => *has_switch,
                FixtureKind::Locker => !self.is_intruder,
                FixtureKind::RemoteDoor | FixtureKind::Vent | FixtureKind::Loot => false,
            }
    }

    /// Whether the fixture keeps the body out of its cells while it has the state `is_on`.
    pub fn is_barred_by(&self, fixture: &Fixture, is_on: bool) -> bool {
        match fixture.kind {
            FixtureKind::Door { is_kept_open, .. } => {
                let is_open = if self.is_lasting { is_kept_open } else { is_on };
                !is_open && !self.can_operate(fixture)
            }
            FixtureKind::RemoteDoor => !is_on,
            FixtureKind::Locker | FixtureKind::Vent => !self.is_intruder,
            FixtureKind::Lamp { .. } | FixtureKind::Loot => false,
        }
    }
}
