//! Every length and duration that is built into a guard. The map's scale converts each to cells or ticks.
//!
//! A count of radio hops, such as the ticks between two probes, is not here: a message takes one tick at any scale.

use posse_common::units::{Metres, Seconds, SquareMetres, Timeout};

// The filter

/// How long a lead counts as recent.
pub(crate) const LEAD_LIFETIME: Seconds = Seconds(3.0);
/// The surprise that an ordinary search causes, in nats a second.
pub(crate) const ORDINARY_SURPRISE: f64 = 1.0;
/// The side of a bin in KLD sampling.
pub(crate) const KLD_BIN: Metres = Metres(2.0);
/// Whoever silenced a peer was this near to where that peer last said that it was.
pub(crate) const ATTACKER_RADIUS: Metres = Metres(6.0);
/// A pseudo-measurement over a larger radius than this would say nothing.
pub(crate) const MAX_ATTACKER_RADIUS: Metres = Metres(20.0);

// Fusion

/// About half the width of the strip that a walking guard clears.
pub(crate) const CLEARED_RADIUS: Metres = Metres(6.0);
/// A sighting whose footprint is no larger than this says precisely where the target is.
pub(crate) const SHARP_SIGHTING: SquareMetres = SquareMetres(256.0);
/// How long the guard protects its own sighting from peers' messages. This bridges the readings that miss.
pub(crate) const SIGHTING_PROTECTION: Seconds = Seconds(1.0);
/// The surprise that a peer is forgiven, in nats a second.
pub(crate) const FORGIVEN_SURPRISE: f64 = 2.5;
/// How long a sighting waits to be confirmed or refuted.
pub(crate) const TRACK_LIFETIME: Timeout = Timeout(2.0);
/// The default of `belief.quarantine`.
pub(crate) const QUARANTINE: Seconds = Seconds(60.0);
/// The interval between a guard's digests while some guards are out of its range.
pub(crate) const DIGEST_INTERVAL: Timeout = Timeout(1.5);
/// The interval at which a guard with no peer in range moves its non-detections into its own field.
pub(crate) const ARCHIVE_INTERVAL: Seconds = Seconds(1.5);
/// How long a guard passes on a sighting to those who missed it.
pub(crate) const CARRIED_SIGHTING: Seconds = Seconds(10.0);

// The radio

/// The burst of the byte budget: how much of it can be saved up.
pub(crate) const BUDGET_BURST: Seconds = Seconds(2.0);
/// How much of the byte budget retransmissions leave for news.
pub(crate) const BUDGET_RESERVE: Seconds = Seconds(0.5);

// Teaming

/// How long a guard relies on what a peer said of its position and claim.
pub(crate) const STATUS_LIFETIME: Timeout = Timeout(3.0);
/// A claimed goal that has moved less than this can wait for the next check-in.
pub(crate) const CLAIM_TOLERANCE: Metres = Metres(5.0);
/// A far-off peer's claim to search is relayed only by a guard who is this near to the claimed place.
pub(crate) const RELAYED_CLAIM_RANGE: Metres = Metres(32.0);
/// The default of `teaming.errand_timeout`.
pub(crate) const ERRAND_TIMEOUT: Seconds = Seconds(60.0);
/// This near to where a peer fell silent, the errand is done.
pub(crate) const ERRAND_ARRIVAL: Metres = Metres(1.5);

// Perception

/// The default of `belief.peak_radius`.
pub(crate) const PEAK_RADIUS: Metres = Metres(4.0);
/// The default of `alert.suspicious_for`.
pub(crate) const SUSPICIOUS_FOR: Seconds = Seconds(15.0);
/// The default of `alert.chasing_for`.
pub(crate) const CHASING_FOR: Timeout = Timeout(4.0);
/// The default of `alert.searching_for`.
pub(crate) const SEARCHING_FOR: Seconds = Seconds(30.0);
/// The default of `alert.wary_for`.
pub(crate) const WARY_FOR: Seconds = Seconds(60.0);
/// Stimuli of one kind with shorter gaps than this are one episode, and add to suspicion once.
pub(crate) const EPISODE_GAP: Seconds = Seconds(2.0);
/// The time in which suspicion falls by 1.
pub(crate) const SUSPICION_DECAY: Seconds = Seconds(30.0);
/// How long after its last sighting a guard still has the target in sight. This bridges the readings that miss.
pub(crate) const IN_SIGHT_FOR: Seconds = Seconds(1.0);
/// How long a guard keeps facing something that it saw or heard.
pub(crate) const ORIENTING_TIME: Seconds = Seconds(2.0);
/// About how long a bark takes to say.
pub(crate) const BARK_LENGTH: Seconds = Seconds(1.0);
/// The default of `alert.bark_cooldown`.
pub(crate) const BARK_COOLDOWN: Seconds = Seconds(5.0);

// Responding

/// Two stimuli that are this near each other are the same incident.
pub(crate) const SAME_INCIDENT: Metres = Metres(15.0);
/// The interval at which a witness or a responder repeats its alarm.
pub(crate) const ALARM_INTERVAL: Timeout = Timeout(1.0);
/// A stimulus that has moved less than this can wait for the next repeat.
pub(crate) const ALARM_TOLERANCE: Metres = Metres(3.0);
/// For this long after the squad has heard an alarm, a guard radios updates without stopping.
pub(crate) const CALL_LASTS: Seconds = Seconds(10.0);
/// A guard that sees a target this near goes for it at once, and radios on the run.
pub(crate) const LUNGE_WITHIN: Metres = Metres(3.0);
/// A guard joins a chase that has enough responders if it is this much nearer than one of them.
pub(crate) const RELIEF_MARGIN: Metres = Metres(10.0);
/// For this long after an alarm, a guard that it sends somewhere runs.
pub(crate) const HURRY_FOR: Seconds = Seconds(10.0);
/// It slows to a walk this near to its goal.
pub(crate) const HURRY_BEYOND: Metres = Metres(5.0);

// Locomotion and gaze

/// How far ahead on its path a guard aims.
pub(crate) const PATH_LOOKAHEAD: Metres = Metres(3.0);
/// The distance that a guard tries to keep from another.
pub(crate) const PERSONAL_SPACE: Metres = Metres(1.0);
/// How long a calm guard holds a glance.
pub(crate) const CALM_GLANCE: Seconds = Seconds(1.5);
/// How long it then looks ahead.
pub(crate) const BETWEEN_GLANCES: Seconds = Seconds(3.0);
/// How long any other guard holds a glance.
pub(crate) const ALERT_GLANCE: Seconds = Seconds(1.0);

// Searching

/// Added to the path cost, so that a small nearby mass does not beat a large one slightly further off.
pub(crate) const SEARCH_DISTANCE_OFFSET: Metres = Metres(25.0);
/// A sector is discounted unless every claimed goal is this much further from it than the guard is.
pub(crate) const CLAIM_REACH: Metres = Metres(16.0);
/// Added to both of those distances, so that even a claimed sector has some utility.
pub(crate) const CLAIM_SOFTNESS: Metres = Metres(4.0);
/// Two goals, or a goal and a peak, that are this near each other are the same choice.
pub(crate) const SAME_GOAL: Metres = Metres(8.0);
/// The penalty for turning: a heading scores `visible mass / (1 + TURN_COST * seconds to turn to it)`.
pub(crate) const TURN_COST: f64 = 1.5;

// Covering escape routes

/// The search for routes stops this far beyond the ring. Ground further off adds nothing to a gate's score, and a guard
/// there is too far away to help.
pub(crate) const BEYOND_RING: Metres = Metres(51.0);
/// A peer that is this near to a gate covers it in part.
pub(crate) const GATE_COVER: Metres = Metres(12.0);
/// Added to the guard's distance from every gate, so that a major route can beat a minor one that is nearer.
pub(crate) const GATE_DISTANCE_OFFSET: Metres = Metres(10.0);

/// A guard does not walk further than this to head a target off.
pub(crate) const INTERCEPTION_RANGE: Metres = Metres(60.0);

// Layers

/// A guard that is this near to its goal has arrived.
pub(crate) const ARRIVAL: Metres = Metres(0.5);
/// A guard that is this near to the peak never covers an escape route, even if a peer is chasing.
pub(crate) const ALWAYS_CHASE_WITHIN: Metres = Metres(5.0);
/// This near to the peak its bearing is mostly noise, so the guard faces the most visible mass instead.
pub(crate) const MIN_BEARING_DISTANCE: Metres = Metres(2.0);
/// Hysteresis: a covering guard takes over the chase only once it is this much nearer than every chaser.
pub(crate) const TAKEOVER_MARGIN: Metres = Metres(3.0);
/// How long a guard keeps heading a target off after the forecast has lapsed.
pub(crate) const HEAD_OFF_PATIENCE: Seconds = Seconds(2.0);
/// A guard that is this near to its post or a waypoint takes up the heading that it has there.
pub(crate) const ON_THE_SPOT: Metres = Metres(0.1);
/// How far a guard looks round something suspicious, in walking distance.
pub(crate) const INVESTIGATION_RADIUS: Metres = Metres(6.0);
/// A search widens from that at this rate, in metres a second.
pub(crate) const SEARCH_SPREAD: f64 = 1.5;
/// It widens no further than this.
pub(crate) const MAX_SEARCH_RADIUS: Metres = Metres(20.0);
/// Two places to look at that are this near each other are the same.
pub(crate) const SAME_SPOT: Metres = Metres(3.0);
/// A guard looks at such a place from this distance.
pub(crate) const LOOKING_DISTANCE: Metres = Metres(1.0);
/// How long it looks round there.
pub(crate) const LOOKING_TIME: Seconds = Seconds(2.0);
/// The fastest that a chasing guard expects a target to go, in metres a second.
pub(crate) const FLIGHT_SPEED: f64 = 5.0;
/// A guard that is this near to where it left its duty counts as back.
pub(crate) const BACK_ON_DUTY: Metres = Metres(2.0);

// The map

/// The interval at which a guard asks one peer for the map news that it has missed.
pub(crate) const MAP_REQUEST_INTERVAL: Timeout = Timeout(1.0);
/// The interval at which a guard radios the ground that it has newly seen.
pub(crate) const MAP_NEWS_INTERVAL: Seconds = Seconds(0.5);
/// A remote door that nobody has seen closed for this long is taken to be open again, so that somebody goes to try it.
pub(crate) const CLOSED_DOOR_MEMORY: Seconds = Seconds(30.0);
/// A guard goes at most this far out of its way to open a locker.
pub(crate) const LOCKER_RANGE: Metres = Metres(12.0);
/// A locker at this distance needs twice as much belief to be worth opening as one at hand.
pub(crate) const LOCKER_DISTANCE_OFFSET: Metres = Metres(6.0);
/// The most ground that is searched for the mouth of a vent or the door of a locked room.
pub(crate) const APPROACH_AREA: SquareMetres = SquareMetres(600.0);
