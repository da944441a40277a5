//! Version 1 of the snapshot format, and its migration to version 2. The types here must never change.
//!
//! The keys that held copies of settings, or values that can be worked out again, are not read.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use posse_common::evidence::{Evidence, Patch};
use posse_common::geometry::{Cell, CellBox, PackedPoint, Point, Pose};
use posse_common::grid::Terrain;
use posse_common::ids::{GuardId, Incarnation, MessageId, Round, Tick};
use posse_common::layer::{Effector, HolderRecord, LayerSpec};
use posse_common::message::{Message, PastReading, SendReason};
use posse_common::particles;
use posse_common::random::{SimdRng, Stream};
use posse_common::reply::{Counters, Origin};
use posse_common::spec::Spec;
use posse_common::stimulus::StimulusKind;
use posse_common::team::{Alert, CheckIn, Claim};
use serde::Deserialize;
use serde_json::{Value, json};

use super::column::Column;
use super::saved_state::SavedState;
use super::stored;

/// In the heading column, a particle that had not been given one.
const NO_HEADING: f32 = -1.0;
/// A path search kept its costs in square pages with this side.
const PAGE_SIDE: usize = 16;

#[derive(Deserialize)]
pub(super) struct Layer {
    spec: LayerSpec,
    parts: Vec<(Standing, Value)>,
    origin: Option<Origin>,
}

#[derive(Deserialize)]
struct Standing {
    stream: Stream,
    won: Vec<Effector>,
    resting: bool,
    failing: bool,
}

#[derive(Deserialize)]
struct SearchGoal {
    sector: usize,
    point: Point,
    chosen: Tick,
}

#[derive(Deserialize)]
pub(super) struct Memory {
    tick: Tick,
    round: Round,
    changed_cells: Vec<(Cell, Terrain)>,
    beliefs: Vec<Belief>,
    latecomer: Option<Latecomer>,
    repeats: Vec<Repeat>,
    particle_budget: Option<usize>,
    knocked_out: bool,
    nerves: Nerves,
    legs: Legs,
    radio: Radio,
    meta_layer: MetaLayer,
    counters: Counters,
}

#[derive(Deserialize)]
struct Belief {
    tick: Tick,
    particles: Particles,
    allowance: usize,
    mover: Mover,
    trigger: Trigger,
    doubt: Doubt,
    notebook: Notebook,
    diary: Vec<(PastReading, Vec<GuardId>)>,
    register: Register,
    stream: Stream,
    subsampler: Stream,
    glance: Option<Glance>,
    credit: Credit,
}

#[derive(Deserialize)]
struct Particles {
    xs: Vec<f32>,
    ys: Vec<f32>,
    weights: Vec<f32>,
    headings: Vec<f32>,
    past: Vec<Vec<i32>>,
}

#[derive(Deserialize)]
struct Mover {
    noise: SimdRng,
}

#[derive(Deserialize)]
struct Trigger {
    surprise: f64,
    sensed: bool,
    prompted: Option<SendReason>,
    last_sent: Option<Tick>,
    spent: f64,
}

#[derive(Deserialize)]
struct Doubt {
    excess: f64,
    confirmed: Tick,
    lead: Option<Tick>,
}

#[derive(Deserialize)]
struct Notebook {
    begun: Tick,
    side: u16,
    quiet: BTreeMap<u32, [f32; 4]>,
    sightings: Vec<Sighting>,
}

#[derive(Deserialize)]
struct Sighting {
    tick: Tick,
    sensor: usize,
    pose: Pose,
    reading: Vec<f32>,
    proposals: Vec<PackedPoint>,
}

#[derive(Deserialize)]
struct Register {
    sequences: BTreeMap<GuardId, Vec<u64>>,
    kept: Option<Vec<Testimony>>,
}

#[derive(Deserialize)]
struct Testimony {
    origin: GuardId,
    sequence: u64,
    tick: Tick,
    trust: f32,
    patches: Arc<[Patch]>,
}

#[derive(Deserialize)]
struct Glance {
    tick: Tick,
    place: CellBox,
}

#[derive(Deserialize)]
struct Credit {
    against: Vec<((GuardId, GuardId), f64)>,
    disgraced: Vec<((GuardId, GuardId), Tick)>,
}

#[derive(Deserialize)]
struct Latecomer {
    attempts: usize,
    next_attempt: Tick,
}

#[derive(Deserialize)]
struct Repeat {
    evidence: Evidence,
    first_sent: Tick,
    times_left: u32,
}

#[derive(Deserialize)]
struct Nerves {
    alert: Alert,
    since: Tick,
    barked: Vec<(String, Tick)>,
}

#[derive(Deserialize)]
struct Legs {
    navigator: Navigator,
}

#[derive(Deserialize)]
struct Navigator {
    planned_for: Option<(u64, Cell)>,
    search: Option<PathSearch>,
    waypoints: Vec<Cell>,
    pending: Option<(Point, usize)>,
}

#[derive(Deserialize)]
struct PathSearch {
    start: Cell,
    goal: Cell,
    open: Vec<(u64, u64, Cell)>,
    pages_across: usize,
    pages: Vec<u32>,
    costs: Vec<u64>,
}

#[derive(Deserialize)]
struct Radio {
    budget: Option<(f32, f32)>,
    tick: Tick,
    sequence: u64,
    inbox: Inbox,
    peers: Peers,
    broadcasts: Vec<Arc<Message>>,
    addressed: Vec<(GuardId, Arc<Message>)>,
}

#[derive(Deserialize)]
struct Inbox {
    held: Vec<(Tick, Option<Arc<Message>>)>,
    senders: BTreeMap<GuardId, Sender>,
}

#[derive(Deserialize)]
struct Sender {
    incarnation: Incarnation,
    latest: Tick,
    seen: Vec<u64>,
}

#[derive(Deserialize)]
struct Peers {
    known: BTreeSet<GuardId>,
    doubted: BTreeSet<GuardId>,
    habitual: Vec<GuardId>,
}

#[derive(Deserialize)]
struct MetaLayer {
    records: Records,
    asker: Asker,
    giver: Giver,
    roll: Roll,
    beacon: Beacon,
    succession: Succession,
}

#[derive(Deserialize)]
struct Records {
    by_layer: BTreeMap<String, HolderRecord>,
    news: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Asker {
    quiet_until: Option<Tick>,
    open: Option<OpenRequest>,
    promised: Option<(String, OpenRequest)>,
    rebuffs: BTreeMap<GuardId, Rebuff>,
    declined: Vec<String>,
    items: usize,
}

#[derive(Deserialize)]
struct OpenRequest {
    id: MessageId,
    peer: GuardId,
    deadline: Tick,
}

#[derive(Deserialize)]
struct Rebuff {
    count: u32,
    until: Tick,
    spare: u32,
}

#[derive(Deserialize)]
struct Giver {
    offers: BTreeMap<GuardId, Offer>,
    rations: BTreeMap<String, Ration>,
}

#[derive(Deserialize)]
struct Offer {
    request: MessageId,
    layer: LayerSpec,
    expires: Tick,
}

#[derive(Deserialize)]
struct Ration {
    cool_at: Tick,
    spent: u32,
}

#[derive(Deserialize)]
struct Roll {
    entries: BTreeMap<GuardId, Entry>,
    listened: Tick,
    returned: Tick,
    announced: Point,
    callers: Vec<GuardId>,
    errands: Vec<(GuardId, Point, Tick)>,
}

#[derive(Deserialize)]
struct Entry {
    heard: Tick,
    due: Tick,
    overdue: Option<Tick>,
    called: Tick,
    reported: bool,
    silent: bool,
    check_in: Option<CheckIn>,
    announced: Option<Tick>,
    whereabouts: Option<(Tick, Point, Option<Claim>)>,
}

#[derive(Deserialize)]
struct Beacon {
    next_check_in: Tick,
    told: (Option<Claim>, Tick),
}

#[derive(Deserialize)]
struct Succession {
    noticed: BTreeMap<String, Tick>,
}

pub(super) fn migrate(layers: Vec<Layer>, memory: Memory) -> stored::Agent {
    let Nerves { alert, since, barked } = memory.nerves;
    let Navigator { planned_for, search, waypoints, pending } = memory.legs.navigator;
    stored::Agent {
        tick: memory.tick,
        round: memory.round,
        is_knocked_out: memory.knocked_out,
        map: stored::Map {
            knowledge: stored::MapKnowledge { changed_cells: memory.changed_cells, ..Default::default() },
            ..Default::default()
        },
        tau: None,
        trust: None,
        counters: memory.counters,
        radio: radio(memory.radio),
        tracker: stored::Tracker {
            rule: rule_state(&memory.beliefs, memory.latecomer, memory.repeats),
            beliefs: memory.beliefs.into_iter().map(belief).collect(),
            particle_budget: memory.particle_budget,
        },
        reliability: stored::Reliability::default(),
        teaming: teaming(memory.meta_layer),
        alerting: alerting(alert, since, memory.tick),
        recent_barks: barked,
        home: None,
        layers: layers.into_iter().map(layer).collect(),
        path: stored::Path {
            planned_for,
            search: search.map(path_search),
            waypoints,
            pending,
            pivoted_at: None,
        },
    }
}

fn belief(old: Belief) -> stored::Belief {
    let Particles { xs, ys, weights, headings, past } = old.particles;
    let mut extra = Vec::new();
    if !headings.is_empty() {
        let convert = |heading| if heading == NO_HEADING { particles::Particles::UNSET } else { heading };
        extra.push(headings.into_iter().map(convert).collect());
    }
    let Trigger { surprise, sensed, prompted, last_sent, spent } = old.trigger;
    stored::Belief {
        filter: stored::Filter {
            tick: old.tick,
            particles: (&particles::Particles::from_columns([xs, ys, weights], extra, past)).into(),
            max_particles: old.allowance,
            motion_rng: old.mover.noise,
            resampling_rng: old.stream,
            divergence: old.doubt.excess,
            last_detection: old.doubt.confirmed,
            last_lead: old.doubt.lead,
        },
        trigger: stored::SendTrigger {
            surprise,
            has_detection: sensed,
            forced: prompted,
            last_sent,
            surprise_when_sent: spent,
        },
        sampling_rng: old.subsampler,
    }
}

/// Version 1 held the state of every rule, and did not say which was in use. Each rule reads only its own keys.
fn rule_state(beliefs: &[Belief], latecomer: Option<Latecomer>, repeats: Vec<Repeat>) -> SavedState {
    let mut state = SavedState::default();
    state.put_per_target(stored::ACCUMULATORS, beliefs, |belief| accumulator(&belief.notebook));
    state.put_per_target(stored::FUSED_SETS, beliefs, |belief| fused_set(&belief.register));
    state.put_per_target(stored::MEASUREMENTS, beliefs, |belief| belief.diary.clone());
    state.put_per_target(stored::REPUTATIONS, beliefs, |belief| reputation(&belief.credit));
    state.put_per_target(stored::OWN_DETECTIONS, beliefs, |belief| {
        belief.glance.as_ref().map(|glance| (glance.tick, glance.place))
    });
    let requests = latecomer
        .map(|Latecomer { attempts, next_attempt }| stored::CatchUpRequests { attempts, next_attempt });
    state.put_unchecked(stored::CATCH_UP_REQUESTS, &requests);
    let retransmission = |Repeat { evidence, first_sent, times_left }| stored::Retransmission {
        evidence,
        first_sent,
        repeats_left: times_left,
    };
    state
        .put_unchecked(stored::RETRANSMISSIONS, &repeats.into_iter().map(retransmission).collect::<Vec<_>>());
    state
}

fn accumulator(old: &Notebook) -> stored::Accumulator {
    let sighting = |old: &Sighting| stored::Sighting {
        tick: old.tick,
        sensor: old.sensor,
        pose: old.pose,
        reading: old.reading.clone(),
        proposals: old.proposals.clone(),
    };
    stored::Accumulator {
        first_tick: old.begun,
        negative: stored::NegativeInformation {
            side: old.side,
            tiles: Column(old.quiet.keys().copied().collect()),
            nats: Column::of_floats(old.quiet.values().flatten().copied()),
        },
        sightings: old.sightings.iter().map(sighting).collect(),
    }
}

fn fused_set(old: &Register) -> stored::FusedSet {
    let evidence = |old: &Testimony| stored::Evidence {
        origin: old.origin.clone(),
        sequence: old.sequence,
        tick: old.tick,
        trust: old.trust,
        patches: old.patches.clone(),
    };
    stored::FusedSet {
        sequences: old.sequences.clone().into_iter().collect(),
        retained: old.kept.as_ref().map(|kept| kept.iter().map(evidence).collect()),
    }
}

fn reputation(old: &Credit) -> stored::Reputation {
    stored::Reputation {
        sums: old.against.iter().cloned().map(|((sender, origin), sum)| (sender, origin, sum)).collect(),
        quarantined: old
            .disgraced
            .iter()
            .cloned()
            .map(|((sender, origin), until)| (sender, origin, until))
            .collect(),
    }
}

fn radio(old: Radio) -> stored::Radio {
    let sender = |(guard, Sender { incarnation, latest, seen })| stored::Sender {
        guard,
        incarnation,
        latest,
        sequences: seen,
    };
    stored::Radio {
        tick: old.tick,
        sequence: old.sequence,
        balance: old.budget.map(|(_, savings)| savings),
        // A lost message left only its tick.
        held: old.inbox.held.into_iter().filter_map(|(due, message)| Some((due, message?))).collect(),
        senders: old.inbox.senders.into_iter().map(sender).collect(),
        peers: stored::Peers {
            known: old.peers.known,
            suspected: old.peers.doubted,
            sticky: old.peers.habitual,
        },
        broadcasts: old.broadcasts,
        addressed: old.addressed,
        overflow: Vec::new(),
    }
}

fn teaming(old: MetaLayer) -> stored::Teaming {
    let (known_claim, claim_sent) = old.beacon.told;
    let offer = |Offer { request, layer, expires }| stored::Offer { request, layer, expires };
    let quota = |(layer, Ration { cool_at, spent })| stored::TransferQuota {
        layer,
        cooldown_ends: cool_at,
        copies_spent: spent,
    };
    stored::Teaming {
        heartbeat: stored::Heartbeat {
            next_check_in: old.beacon.next_check_in,
            checked_in_at: old.roll.announced,
            known_claim,
            claim_sent,
        },
        errands: old.roll.errands.clone(),
        membership: membership(old.roll),
        ownership: stored::Ownership {
            records: old.records.by_layer.into_values().collect(),
            changed: old.records.news,
        },
        requester: requester(old.asker),
        donor: stored::Donor {
            offers: old.giver.offers.into_values().map(offer).collect(),
            quotas: old.giver.rations.into_iter().map(quota).collect(),
        },
        failover: stored::Failover {
            vacant_since: old.succession.noticed,
            unreachable_since: BTreeMap::new(),
        },
    }
}

fn membership(old: Roll) -> stored::Membership {
    let mut peers = Vec::new();
    let mut statuses = Vec::new();
    for (guard, entry) in old.entries {
        peers.push(stored::Liveness {
            guard: guard.clone(),
            last_heard: entry.heard,
            due: entry.due,
            overdue_since: entry.overdue,
            last_probed: entry.called,
            is_silent: entry.silent,
            is_reported: entry.reported,
        });
        if entry.whereabouts.is_some() {
            statuses.push(stored::PeerStatus {
                guard,
                check_in: entry.check_in,
                last_announcement: entry.announced,
                status: entry.whereabouts,
            });
        }
    }
    let detector = stored::FailureDetector { peers, last_listened: old.listened, returned: old.returned };
    stored::Membership { detector, statuses, probed_by: old.callers }
}

fn requester(old: Asker) -> stored::Requester {
    let request = |OpenRequest { id, peer, deadline }| stored::Request { id, peer, deadline };
    let backoff = |(peer, Rebuff { count, until, spare })| stored::Backoff {
        peer,
        refusals: count,
        until,
        spare_work: spare,
    };
    stored::Requester {
        first_request_at: old.quiet_until,
        open: old.open.map(request),
        accepted: old.promised.map(|(layer, open)| (layer, request(open))),
        backoffs: old.rebuffs.into_iter().map(backoff).collect(),
        blocklist: old.declined,
        item_kinds: old.items,
    }
}

/// Version 1 had no stimuli, so the time limit of the guard's level starts with the snapshot.
fn alerting(level: Alert, since: Tick, now: Tick) -> stored::Alerting {
    let alert = stored::AlertState {
        level,
        since,
        last_perceived: if level == Alert::Chasing {
            vec![(StimulusKind::Sighting, now)]
        } else {
            Vec::new()
        },
        suspected: (level == Alert::Suspicious).then_some(now),
        search_start: (level >= Alert::Searching).then_some(now),
        ..stored::AlertState::default()
    };
    stored::Alerting { alert, ..stored::Alerting::default() }
}

fn layer(old: Layer) -> stored::Layer {
    let kinds = leaf_kinds(&old.spec.behavior);
    let mut leaves = Vec::new();
    for (index, (Standing { stream, won, resting, failing }, mut state)) in old.parts.into_iter().enumerate()
    {
        // The `search` layer had no planner apart from itself.
        if kinds.get(index).is_some_and(|kind| kind == "search")
            && let Ok(SearchGoal { sector, point, chosen }) = SearchGoal::deserialize(&state)
        {
            state = json!(stored::Search {
                goal: Some((point, chosen)),
                glance: stored::Glance::default(),
                is_planning: false,
                planner: json!((sector, point))
            });
        }
        // The `investigate` layer had only the place that it was going to.
        if kinds.get(index).is_some_and(|kind| kind == "investigate")
            && let Ok(place) = Point::deserialize(&state)
        {
            let glance = stored::Glance::default();
            state = json!(stored::Investigation { centre: place, spot: place, arrived: None, glance });
        }
        leaves.push(stored::Leaf { rng: stream, won, is_resting: resting, is_failing: failing, state });
    }
    stored::Layer { spec: old.spec, leaves, timers: Vec::new(), origin: old.origin }
}

/// The kinds of a layer's behaviours, lowest first.
fn leaf_kinds(spec: &Spec) -> Vec<String> {
    match spec.params.get("layers").map(Vec::<Spec>::deserialize) {
        Some(Ok(members)) if spec.kind == "group" => members.iter().flat_map(leaf_kinds).collect(),
        _ => vec![spec.kind.clone()],
    }
}

fn path_search(old: PathSearch) -> stored::PathSearch {
    let mut costs = Vec::new();
    let pages_across = old.pages_across.max(1);
    for (page, &start) in old.pages.iter().enumerate() {
        // A page that had not been made started beyond the end.
        let page_costs = old.costs.iter().skip(start as usize).take(PAGE_SIDE * PAGE_SIDE);
        for (offset, &cost) in page_costs.enumerate().filter(|&(_, &cost)| cost != u64::MAX) {
            let x = page % pages_across * PAGE_SIDE + offset % PAGE_SIDE;
            let y = page / pages_across * PAGE_SIDE + offset / PAGE_SIDE;
            costs.push((Cell::new(x as i32, y as i32), cost));
        }
    }
    let open = old.open.into_iter().map(|(total, remaining, cell)| (cell, total.saturating_sub(remaining)));
    stored::PathSearch { start: old.start, goal: old.goal, open: open.collect(), costs }
}
