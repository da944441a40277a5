//! Every length and duration that is built into the world. The map's scale converts each to cells or ticks.

use posse_common::units::{Metres, Seconds, SquareMetres};

/// A guard's detection of a target is logged only if the previous one is older than this.
pub(crate) const DETECTION_DEBOUNCE: Seconds = Seconds(2.0);

// Every intruder

/// An intruder placed at random starts further than this from every guard, if possible.
pub(crate) const SPAWN_CLEARANCE: Metres = Metres(3.0);
/// An intruder with entrances uses one that is further than this from every guard, if possible.
pub(crate) const ENTRANCE_CLEARANCE: Metres = Metres(15.0);
/// How near a player must come to the objective or an exit, and any intruder to a door or a lamp.
pub(crate) const PLAYER_REACH: Metres = Metres(1.0);
/// The least speed of a played intruder, in metres a second. A slower one would be no fun to play.
pub(crate) const MIN_PLAYED_SPEED: f64 = 3.0;

// How the evading bot judges guards

/// How long the bot remembers a guard after losing sight of that guard.
pub(crate) const THREAT_MEMORY: Seconds = Seconds(2.5);
/// The bot extends a guard's view cone by this much, since guards move.
pub(crate) const RANGE_MARGIN: Metres = Metres(2.0);
/// A guard this near may walk into the intruder whichever way the guard faces.
pub(crate) const PROXIMITY_RANGE: Metres = Metres(3.5);
/// The bot approaches a guard from behind, in order to strike, from this far beyond its striking range.
pub(crate) const STALK_DISTANCE: Metres = Metres(2.0);

// How the evading bot plans

/// A planned route ends this much nearer to the goal.
pub(crate) const PLANNING_HORIZON: Metres = Metres(24.0);
/// The time between plans.
pub(crate) const REPLAN_INTERVAL: Seconds = Seconds(0.3);
/// The most ground that is explored in planning a route.
pub(crate) const PLANNING_AREA: SquareMetres = SquareMetres(3000.0);
/// The ground that is considered for hiding places.
pub(crate) const COVER_AREA: SquareMetres = SquareMetres(200.0);
/// The detour that the bot accepts to avoid stopping at a place of danger 1.
pub(crate) const STOPPING_COST: Metres = Metres(60.0);
/// The bot waits in cover if any of this much of the route ahead is exposed.
pub(crate) const LOOKAHEAD: Metres = Metres(8.0);
/// The bot accepts one more exposed metre after each such time without progress, so no camera stops it for ever.
pub(crate) const WAIT_PER_EXPOSED_METRE: Seconds = Seconds(2.5);
/// The bot runs for this long after a guard that can walk has had it in plain view.
pub(crate) const FLIGHT_TIME: Seconds = Seconds(3.0);
/// The bot throws a noise after this long without progress, and at most once in this time.
pub(crate) const THROW_AFTER: Seconds = Seconds(3.0);

// Light and fixtures

/// The evading bot leaves a lamp alone while it knows of a guard this near.
pub(crate) const LAMP_WITNESS_RANGE: Metres = Metres(8.0);
