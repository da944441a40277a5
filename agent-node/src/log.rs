//! A guard's log events. `docs/logs.md` lists them.

use posse_agent_core::{Event, Exchange, Load, Source};
use posse_common::briefing::Briefing;
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_runtime::log::tenths;
use tracing::{debug, info};

/// Logs what the guard of `briefing` did at `tick`.
pub fn log_event(briefing: &Briefing, Tick(tick): Tick, what: &Event) {
    let event = what.name();
    let guard = briefing.identity.guard.as_str();
    // With one target there is no need to say which.
    let name =
        |target: &TargetId| briefing.targets.get(target.index()).filter(|_| briefing.targets.len() > 1);
    match what {
        Event::BeliefSent { id, target, reason, load: Load { particles, tiles, origin, .. }, bytes } => {
            let (origin, target) = (origin.as_ref().map(GuardId::as_str), name(target));
            info!(event, guard, tick, %id, %reason, origin, tiles, particles, bytes, target);
        }
        Event::BeliefReceived { id, target, load: Load { particles, tiles, origin, .. }, age } => {
            let (peer, origin, target) =
                (id.guard.as_str(), origin.as_ref().map(GuardId::as_str), name(target));
            info!(event, guard, tick, %id, peer, origin, tiles, particles, age, target);
        }
        Event::Exchange(exchange) => log_exchange(event, guard, tick, exchange),
        Event::LayerReleased { layer, holder } => {
            info!(event, guard, tick, peer = %holder, layer)
        }
        Event::LayerResumed { layer } => info!(event, guard, tick, layer),
        Event::LayerReclaimed { layer, from } => {
            info!(event, guard, tick, peer = %from, layer)
        }
        Event::PeerSilent { peer, at } => {
            let (x, y) = at.map(|at| (tenths(at.x), tenths(at.y))).unzip();
            info!(event, guard, tick, %peer, x, y);
        }
        Event::PeerBack { peer } => info!(event, guard, tick, %peer),
        Event::TrustChanged { source, reliability, .. } => {
            let (peer, sensor) = match source {
                Source::Peer(peer) => (Some(peer.as_str()), None),
                Source::Sensor(index) => (None, briefing.kit.sensors.get(*index).map(|sensor| &sensor.kind)),
                _ => (None, None),
            };
            let reliability = (f64::from(*reliability) * 100.0).round() / 100.0;
            info!(event, guard, tick, peer, sensor, reliability);
        }
        Event::PeerQuarantined { peer, ticks } => info!(event, guard, tick, %peer, ticks),
        Event::AlarmRaised { id, stimulus, alert, at } => {
            info!(event, guard, tick, %id, %stimulus, %alert, x = tenths(at.x), y = tenths(at.y))
        }
        Event::AlarmAnswered { peer, stimulus } => info!(event, guard, tick, %peer, %stimulus),
        Event::Barked { cue, alert } => info!(event, guard, tick, cue = &**cue, %alert),
        Event::AlertChanged { alert } => debug!(event, guard, tick, %alert),
        Event::CheckedIn { id } => debug!(event, guard, tick, %id),
        other => debug!(event, guard, tick, detail = ?other),
    }
}

fn log_exchange(event: &str, guard: &str, tick: u64, exchange: &Exchange) {
    let Exchange { request: id, peer, layer, reason, .. } = exchange;
    if exchange.repeat {
        debug!(event, guard, tick, %id, %peer, layer, reason);
    } else {
        info!(event, guard, tick, %id, %peer, layer, reason);
    }
}
