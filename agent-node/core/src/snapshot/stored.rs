//! Version 2 of the snapshot format. The names of these fields are its keys.
//!
//! It holds no setting that the briefing has. The module that owns each part says what its fields mean. Messages, layer
//! definitions and the like are stored in the forms in which a game serialises them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use posse_common::evidence::{self, Patch};
use posse_common::geometry::{Cell, CellBox, PackedPoint, Point, Pose};
use posse_common::grid::{Fixture, FixtureId, Terrain};
use posse_common::ids::{GuardId, Incarnation, MessageId, Round, TargetId, Tick};
use posse_common::layer::{Effector, HolderRecord, LayerSpec};
use posse_common::map_news::MapBlock;
use posse_common::message::{Message, PastReading, SendReason};
use posse_common::particles;
use posse_common::random::{SimdRng, Stream};
use posse_common::reply::{Counters, Origin};
use posse_common::stimulus::{Stimulus, StimulusKind};
use posse_common::team::{Alert, CheckIn, Claim};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::column::Column;
use super::saved_state::SavedState;
use crate::event::Source;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Agent {
    pub(crate) tick: Tick,
    pub(crate) round: Round,
    pub(crate) is_knocked_out: bool,
    pub(crate) map: Map,
    /// Set if it has been tuned since the briefing.
    pub(crate) tau: Option<f32>,
    /// Set if it has been tuned since the briefing.
    pub(crate) trust: Option<f32>,
    pub(crate) counters: Counters,
    pub(crate) radio: Radio,
    pub(crate) tracker: Tracker,
    pub(crate) reliability: Reliability,
    pub(crate) teaming: Teaming,
    pub(crate) alerting: Alerting,
    pub(crate) recent_barks: Vec<(String, Tick)>,
    pub(crate) home: Option<Point>,
    pub(crate) layers: Vec<Layer>,
    pub(crate) path: Path,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Map {
    pub(crate) knowledge: MapKnowledge,
    pub(crate) clues: Vec<PendingClue>,
    pub(crate) exchange: MapExchange,
    pub(crate) homes: BTreeMap<GuardId, Point>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MapKnowledge {
    /// The fixtures that follow those of the briefing.
    pub(crate) discovered: Vec<Fixture>,
    /// The state and the record of each fixture.
    pub(crate) fixtures: Vec<(bool, FixtureRecord)>,
    /// Each with its version.
    pub(crate) blocks: Vec<(MapBlock, u64)>,
    pub(crate) changed_cells: Vec<(Cell, Terrain)>,
    pub(crate) added_sectors: Vec<Cell>,
    pub(crate) version: u64,
}

/// How a guard knows the state of a fixture.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FixtureRecord {
    /// When some guard last saw it so.
    pub(crate) tick: Tick,
    /// Whether a guard is known to have left it so.
    pub(crate) is_explained: bool,
    pub(crate) version: u64,
}

/// A fixture that a guard has found out of its usual state.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct PendingClue {
    pub(crate) fixture: FixtureId,
    /// When it was last known to be in order.
    pub(crate) since: Tick,
    pub(crate) noticed: Tick,
}

/// One thing that a guard can know of the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum MapEntry {
    Fixture(FixtureId),
    /// The block with this corner.
    Block(Cell),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MapExchange {
    pub(crate) unsent: BTreeSet<MapEntry>,
    pub(crate) cursors: BTreeMap<GuardId, u64>,
    pub(crate) last_broadcast: Tick,
    pub(crate) last_request: Option<(GuardId, Tick)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tracker {
    /// By target, or none before the first step.
    pub(crate) beliefs: Vec<Belief>,
    pub(crate) rule: SavedState,
    pub(crate) particle_budget: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Belief {
    pub(crate) filter: Filter,
    pub(crate) trigger: SendTrigger,
    pub(crate) sampling_rng: Stream,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Filter {
    pub(crate) tick: Tick,
    pub(crate) particles: Particles,
    pub(crate) max_particles: usize,
    pub(crate) motion_rng: SimdRng,
    pub(crate) resampling_rng: Stream,
    pub(crate) divergence: f64,
    pub(crate) last_detection: Tick,
    pub(crate) last_lead: Option<Tick>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Particles {
    pub(crate) xs: Column,
    pub(crate) ys: Column,
    /// One value, if all are equal.
    pub(crate) weights: Column,
    pub(crate) extra: Vec<Column>,
    pub(crate) history: Vec<Column>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SendTrigger {
    pub(crate) surprise: f64,
    pub(crate) has_detection: bool,
    pub(crate) forced: Option<SendReason>,
    pub(crate) last_sent: Option<Tick>,
    pub(crate) surprise_when_sent: f64,
}

/// The key of an [`Accumulator`] for each target, in a rule's [`SavedState`].
pub(crate) const ACCUMULATORS: &str = "posse.accumulators";
/// The key of a [`FusedSet`] for each target.
pub(crate) const FUSED_SETS: &str = "posse.fused";
/// The key of a list of [`Retransmission`].
pub(crate) const RETRANSMISSIONS: &str = "posse.retransmissions";
/// The key of the tick at which a peer last missed a message, and the number of repeats from then on.
pub(crate) const LAST_LOSS: &str = "posse.last_loss";
/// The key of a [`Ledger`] for each target.
pub(crate) const LEDGERS: &str = "posse.ledgers";
/// The key of an [`AntiEntropy`] for each target.
pub(crate) const ANTI_ENTROPY: &str = "posse.anti_entropy";
/// The key of an optional [`CatchUpRequests`].
pub(crate) const CATCH_UP_REQUESTS: &str = "posse.catch_up";
/// The key of the [`Measurements`] for each target.
pub(crate) const MEASUREMENTS: &str = "posse.measurements";
/// The key of a [`Reputation`] for each target.
pub(crate) const REPUTATIONS: &str = "posse.reputations";
/// The key of an [`OwnDetection`] for each target.
pub(crate) const OWN_DETECTIONS: &str = "posse.own_detections";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Accumulator {
    pub(crate) first_tick: Tick,
    pub(crate) negative: NegativeInformation,
    pub(crate) sightings: Vec<Sighting>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct NegativeInformation {
    pub(crate) side: u16,
    pub(crate) tiles: Column,
    /// Four for each tile.
    pub(crate) nats: Column,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sighting {
    pub(crate) tick: Tick,
    pub(crate) sensor: usize,
    pub(crate) pose: Pose,
    pub(crate) reading: Vec<f32>,
    pub(crate) proposals: Vec<PackedPoint>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FusedSet {
    pub(crate) sequences: Vec<(GuardId, Vec<u64>)>,
    pub(crate) retained: Option<Vec<Evidence>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub(crate) origin: GuardId,
    pub(crate) sequence: u64,
    pub(crate) tick: Tick,
    pub(crate) trust: f32,
    pub(crate) patches: Arc<[Patch]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ledger {
    pub(crate) start: Tick,
    pub(crate) has_unknown_past: bool,
    pub(crate) entries: Vec<LedgerEntry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LedgerEntry {
    pub(crate) origin: GuardId,
    pub(crate) lacks_from: Tick,
    pub(crate) spans: Vec<(Tick, Tick)>,
    pub(crate) end: Tick,
    pub(crate) field_end: Tick,
    pub(crate) has_unknown_past: bool,
    pub(crate) field: Field,
    pub(crate) sighting: Option<(u64, Tick, Patch)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Field {
    pub(crate) tick: Tick,
    pub(crate) window: CellBox,
    pub(crate) deficits: Column,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AntiEntropy {
    pub(crate) contacts: Vec<(GuardId, Tick)>,
    pub(crate) gaps: BTreeMap<GuardId, (Tick, Tick, u32)>,
    pub(crate) last_digest: Tick,
    pub(crate) last_complete_digest: Tick,
    pub(crate) owed: BTreeMap<GuardId, Tick>,
    pub(crate) allowance: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Retransmission {
    pub(crate) evidence: evidence::Evidence,
    pub(crate) first_sent: Tick,
    pub(crate) repeats_left: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CatchUpRequests {
    pub(crate) attempts: usize,
    pub(crate) next_attempt: Tick,
}

/// Each reading, with the peers who have been sent it.
pub(crate) type Measurements = Vec<(PastReading, Vec<GuardId>)>;

/// Each entry starts with a sender and the origin that it names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Reputation {
    pub(crate) sums: Vec<(GuardId, GuardId, f64)>,
    pub(crate) quarantined: Vec<(GuardId, GuardId, Tick)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reliability {
    pub(crate) records: Vec<SourceRecord>,
    pub(crate) tracks: Vec<TentativeTrack>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SourceRecord {
    pub(crate) source: Source,
    pub(crate) log_odds: f32,
    pub(crate) is_distrusted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TentativeTrack {
    pub(crate) source: Source,
    pub(crate) target: TargetId,
    pub(crate) tick: Tick,
    pub(crate) place: Point,
    pub(crate) error: f32,
    pub(crate) likelihoods: [f32; 9],
    pub(crate) background: f32,
    pub(crate) standing: Standing,
    pub(crate) admitted_doubt: f32,
}

/// How the guard took a sighting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Standing {
    /// It agreed with an earlier sighting.
    Corroborated,
    /// It stood alone, and the guard took it as certain.
    Believed,
    /// It stood alone, and the guard allowed for its being false.
    Doubted,
}

/// When the guard last had a sharp sighting, and its footprint.
pub(crate) type OwnDetection = Option<(Tick, CellBox)>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Radio {
    pub(crate) tick: Tick,
    pub(crate) sequence: u64,
    pub(crate) balance: Option<f32>,
    pub(crate) held: Vec<HeldMessage>,
    pub(crate) senders: Vec<Sender>,
    pub(crate) peers: Peers,
    pub(crate) broadcasts: Vec<Arc<Message>>,
    pub(crate) addressed: Vec<(GuardId, Arc<Message>)>,
    /// Each broadcast that has yet to go to these guards.
    pub(crate) overflow: Vec<(Arc<Message>, Vec<GuardId>)>,
}

/// When a message is due, and the message.
pub(crate) type HeldMessage = (Tick, Arc<Message>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sender {
    pub(crate) guard: GuardId,
    pub(crate) incarnation: Incarnation,
    pub(crate) latest: Tick,
    pub(crate) sequences: Vec<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Peers {
    pub(crate) known: BTreeSet<GuardId>,
    pub(crate) suspected: BTreeSet<GuardId>,
    pub(crate) sticky: Vec<GuardId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Teaming {
    pub(crate) membership: Membership,
    pub(crate) heartbeat: Heartbeat,
    pub(crate) errands: Vec<Errand>,
    pub(crate) ownership: Ownership,
    pub(crate) requester: Requester,
    pub(crate) donor: Donor,
    pub(crate) failover: Failover,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Membership {
    pub(crate) detector: FailureDetector,
    pub(crate) statuses: Vec<PeerStatus>,
    pub(crate) probed_by: Vec<GuardId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FailureDetector {
    pub(crate) peers: Vec<Liveness>,
    pub(crate) last_listened: Tick,
    pub(crate) returned: Tick,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Liveness {
    pub(crate) guard: GuardId,
    pub(crate) last_heard: Tick,
    pub(crate) due: Tick,
    pub(crate) overdue_since: Option<Tick>,
    pub(crate) last_probed: Tick,
    pub(crate) is_silent: bool,
    pub(crate) is_reported: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PeerStatus {
    pub(crate) guard: GuardId,
    pub(crate) check_in: Option<CheckIn>,
    pub(crate) last_announcement: Option<Tick>,
    pub(crate) status: Option<(Tick, Point, Option<Claim>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Heartbeat {
    pub(crate) next_check_in: Tick,
    pub(crate) checked_in_at: Point,
    pub(crate) known_claim: Option<Claim>,
    pub(crate) claim_sent: Tick,
}

/// A silent peer, where it last was, and when the errand began.
pub(crate) type Errand = (GuardId, Point, Tick);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ownership {
    pub(crate) records: Vec<HolderRecord>,
    pub(crate) changed: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Requester {
    pub(crate) first_request_at: Option<Tick>,
    pub(crate) open: Option<Request>,
    pub(crate) accepted: Option<(String, Request)>,
    pub(crate) backoffs: Vec<Backoff>,
    pub(crate) blocklist: Vec<String>,
    pub(crate) item_kinds: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) id: MessageId,
    pub(crate) peer: GuardId,
    pub(crate) deadline: Tick,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Backoff {
    pub(crate) peer: GuardId,
    pub(crate) refusals: u32,
    pub(crate) until: Tick,
    pub(crate) spare_work: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Donor {
    pub(crate) offers: Vec<Offer>,
    pub(crate) quotas: Vec<TransferQuota>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) request: MessageId,
    pub(crate) layer: LayerSpec,
    pub(crate) expires: Tick,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TransferQuota {
    pub(crate) layer: String,
    pub(crate) cooldown_ends: Tick,
    pub(crate) copies_spent: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failover {
    pub(crate) vacant_since: BTreeMap<String, Tick>,
    pub(crate) unreachable_since: BTreeMap<String, Tick>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Alerting {
    pub(crate) alert: AlertState,
    pub(crate) incident: Incident,
    pub(crate) election: Election,
    pub(crate) alarms: AlarmSender,
    pub(crate) known_bodies: Vec<GuardId>,
    pub(crate) was_hit: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AlertState {
    pub(crate) level: Alert,
    pub(crate) since: Tick,
    pub(crate) suspicion: (f32, Tick),
    pub(crate) last_perceived: Vec<(StimulusKind, Tick)>,
    pub(crate) suspected: Option<Tick>,
    pub(crate) search_start: Option<Tick>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Incident {
    pub(crate) stimulus: Option<Stimulus>,
    pub(crate) settled: usize,
    pub(crate) last_settled: Tick,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Election {
    pub(crate) is_responding: bool,
    pub(crate) vacant_since: Option<Tick>,
    pub(crate) last_news: Tick,
    pub(crate) roles: BTreeMap<GuardId, PeerRole>,
}

/// What a peer last said of its part in an incident.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct PeerRole {
    pub(crate) tick: Tick,
    /// Where the peer was, if it was responding.
    pub(crate) responding_from: Option<Point>,
    /// The place of its stimulus.
    pub(crate) place: Point,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AlarmSender {
    pub(crate) call: Option<Call>,
    pub(crate) has_news: bool,
    pub(crate) squad_knows: Option<(Alert, Tick)>,
    pub(crate) last_sent: Option<SentAlarm>,
    pub(crate) relay: Option<u32>,
}

/// A radio call that a guard is making.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    pub(crate) about: Alert,
    pub(crate) began: Tick,
    pub(crate) is_on_the_run: bool,
}

/// What a guard's peers last heard from it about a stimulus.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SentAlarm {
    pub(crate) tick: Tick,
    pub(crate) at: Point,
    pub(crate) responding_from: Option<Point>,
    /// How many responders the alarm listed.
    pub(crate) listed: usize,
}

/// The glance that a guard is holding, or with no heading its look ahead.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Glance {
    pub(crate) heading: Option<f32>,
    pub(crate) until: Tick,
}

/// The state of an `investigate` layer that has somewhere to look.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Investigation {
    /// The place that the guard looks round.
    pub(crate) centre: Point,
    /// The spot that it is going to.
    pub(crate) spot: Point,
    /// When it got there.
    pub(crate) arrived: Option<Tick>,
    pub(crate) glance: Glance,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Layer {
    pub(crate) spec: LayerSpec,
    pub(crate) leaves: Vec<Leaf>,
    /// For each condition: when its layer began to run, and at which alert level.
    pub(crate) timers: Vec<Option<(Tick, Alert)>>,
    pub(crate) origin: Option<Origin>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Leaf {
    pub(crate) rng: Stream,
    pub(crate) won: Vec<Effector>,
    pub(crate) is_resting: bool,
    pub(crate) is_failing: bool,
    /// What the layer's own `save` returned.
    pub(crate) state: Value,
}

/// The state of a `search` layer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Search {
    pub(crate) goal: Option<(Point, Tick)>,
    pub(crate) glance: Glance,
    pub(crate) is_planning: bool,
    pub(crate) planner: Value,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Path {
    pub(crate) planned_for: Option<(u64, Cell)>,
    pub(crate) search: Option<PathSearch>,
    pub(crate) waypoints: Vec<Cell>,
    pub(crate) pending: Option<(Point, usize)>,
    pub(crate) pivoted_at: Option<f32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PathSearch {
    pub(crate) start: Cell,
    pub(crate) goal: Cell,
    pub(crate) open: Vec<(Cell, u64)>,
    pub(crate) costs: Vec<(Cell, u64)>,
}

impl From<&particles::Particles> for Particles {
    fn from(particles: &particles::Particles) -> Self {
        let floats = |values: &[f32]| Column::of_floats(values.iter().copied());
        let weights = match particles.weights() {
            all @ [first, ..] if all.iter().all(|weight| weight == first) => &all[..1],
            all => all,
        };
        let packed =
            |positions: &[i32]| Column(positions.iter().map(|position| position.cast_unsigned()).collect());
        Self {
            xs: floats(particles.xs()),
            ys: floats(particles.ys()),
            weights: floats(weights),
            extra: particles.extra_columns().iter().map(|column| floats(column)).collect(),
            history: particles.history().map(packed).collect(),
        }
    }
}

impl From<Particles> for particles::Particles {
    fn from(stored: Particles) -> Self {
        let xs = stored.xs.into_floats();
        let mut weights = stored.weights.into_floats();
        if let [only] = weights[..] {
            weights = vec![only; xs.len()];
        }
        let extra = stored.extra.into_iter().map(Column::into_floats).collect();
        let packed = |column: Column| column.0.into_iter().map(u32::cast_signed).collect();
        Self::from_columns(
            [xs, stored.ys.into_floats(), weights],
            extra,
            stored.history.into_iter().map(packed).collect(),
        )
    }
}
