//! A guard's log events. `docs/logs.md` lists them.

use posse_agent_core::{Event, Exchange, Load, MessageEvent, Source};
use posse_common::briefing::Briefing;
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::traffic::{Discard, References};
use posse_runtime::log::tenths;
use posse_runtime::topic::{ALERTS, BELIEF, BELIEF_RECEIVED, LAYERS, PEERS, PROCESS, RADIO};
use tracing::{Level, debug, info};

/// Whether the log is to have an event for every message, which a guard reports only if it is asked to.
pub fn logs_every_message() -> bool {
    tracing::event_enabled!(target: RADIO, Level::DEBUG)
}

/// Logs what the guard of `briefing` did at `tick`.
pub fn log_event(briefing: &Briefing, Tick(tick): Tick, what: &Event) {
    let event = what.name();
    let guard = briefing.identity.guard.as_str();
    // With one target there is no need to say which.
    let name =
        |target: &TargetId| briefing.targets.get(target.index()).filter(|_| briefing.targets.len() > 1);
    match what {
        Event::BeliefSent {
            id,
            target,
            reason,
            load: Load { particles, tiles, origin, since, .. },
            bytes,
        } => {
            let (origin, target) = (origin.as_ref().map(GuardId::as_str), name(target));
            info!(target: BELIEF, event, guard, tick, %id, %reason, origin, tiles, particles, bytes, since, target);
        }
        Event::BeliefReceived { id, target, load: Load { particles, tiles, origin, .. }, age } => {
            let (peer, origin, target) =
                (id.guard.as_str(), origin.as_ref().map(GuardId::as_str), name(target));
            info!(target: BELIEF_RECEIVED, event, guard, tick, %id, peer, origin, tiles, particles, age, target);
        }
        Event::Exchange(exchange) => log_exchange(event, guard, tick, exchange),
        Event::LayerReleased { layer, holder } => {
            info!(target: LAYERS, event, guard, tick, peer = %holder, layer)
        }
        Event::LayerResumed { layer } => info!(target: LAYERS, event, guard, tick, layer),
        Event::LayerReclaimed { layer, from } => {
            info!(target: LAYERS, event, guard, tick, peer = %from, layer)
        }
        Event::PeerSilent { peer, at } => {
            let (x, y) = at.map(|at| (tenths(at.x), tenths(at.y))).unzip();
            info!(target: PEERS, event, guard, tick, %peer, x, y);
        }
        Event::PeerBack { peer } => info!(target: PEERS, event, guard, tick, %peer),
        Event::TrustChanged { source, reliability, .. } => {
            let (peer, sensor) = match source {
                Source::Peer(peer) => (Some(peer.as_str()), None),
                Source::Sensor(index) => (None, briefing.kit.sensors.get(*index).map(|sensor| &sensor.kind)),
                _ => (None, None),
            };
            let reliability = (f64::from(*reliability) * 100.0).round() / 100.0;
            info!(target: BELIEF, event, guard, tick, peer, sensor, reliability);
        }
        Event::PeerQuarantined { peer, ticks } => info!(target: PEERS, event, guard, tick, %peer, ticks),
        Event::AlarmRaised { id, stimulus, alert, at } => {
            info!(target: ALERTS, event, guard, tick, %id, %stimulus, %alert, x = tenths(at.x), y = tenths(at.y))
        }
        Event::AlarmAnswered { peer, stimulus } => {
            info!(target: ALERTS, event, guard, tick, %peer, %stimulus)
        }
        Event::Barked { cue, alert } => info!(target: ALERTS, event, guard, tick, cue = &**cue, %alert),
        Event::AlertChanged { alert } => debug!(target: ALERTS, event, guard, tick, %alert),
        Event::CheckedIn { id } => debug!(target: PEERS, event, guard, tick, %id),
        Event::Message(step) => {
            log_message(event, guard, tick, step, step.message.payload.target().as_ref().and_then(name))
        }
        other => debug!(target: PROCESS, event, guard, tick, detail = ?other),
    }
}

fn log_exchange(event: &str, guard: &str, tick: u64, exchange: &Exchange) {
    let Exchange { request: id, peer, layer, reason, .. } = exchange;
    if exchange.repeat {
        debug!(target: LAYERS, event, guard, tick, %id, %peer, layer, reason);
    } else {
        info!(target: LAYERS, event, guard, tick, %id, %peer, layer, reason);
    }
}

fn log_message(event: &str, guard: &str, tick: u64, step: &MessageEvent, target: Option<&String>) {
    let message = &step.message;
    let (kind, payload) = message.payload.class();
    let References { request, layer, is_repeat, origin, since } = message.payload.references();
    // A level must be a constant. The fields are worked out only if that level is on.
    macro_rules! log_at {
        ($level:expr) => {
            tracing::event!(
                target: RADIO,
                $level,
                event,
                guard,
                tick,
                id = %message.id(),
                peer = step.peer.as_ref().map(GuardId::as_str),
                %kind,
                payload,
                reason = step.cause().map(Discard::name),
                bytes = message.encoded_size(),
                copy = step.copy(),
                age = step.copy().is_none().then(|| Tick(tick).since(message.tick)),
                request = request.map(tracing::field::display),
                layer,
                repeat = is_repeat.then_some(true),
                origin = origin.map(GuardId::as_str),
                since,
                target,
            )
        };
    }
    if step.is_routine() { log_at!(Level::DEBUG) } else { log_at!(Level::INFO) }
}
