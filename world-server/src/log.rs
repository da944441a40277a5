//! The world's log events. `docs/logs.md` lists them.

use posse_common::fault::Fault;
use posse_common::geometry::Point;
use posse_common::ids::{GuardId, Tick};
use posse_runtime::log::tenths;
use posse_runtime::topic::WORLD;
use posse_scenario::{MapReport, Scenario};
use posse_world_core::Event;
use tracing::{debug, info, warn};

/// Logs what happened in the world at `tick`.
pub fn log_event(Tick(tick): Tick, what: &Event) {
    let event = what.name();
    match what {
        Event::Joined { guard, incarnation } => {
            info!(target: WORLD, event, %guard, tick, incarnation = incarnation.0)
        }
        Event::Down { guard, at } => {
            let (x, y) = rounded(*at);
            warn!(target: WORLD, event, %guard, tick, x, y);
        }
        Event::Detected { guard, target, sensor, at } => {
            let (x, y) = rounded(*at);
            info!(target: WORLD, event, %guard, tick, target, sensor, x, y);
        }
        Event::Captured { guard, target } => {
            info!(target: WORLD, event, %guard, tick, target)
        }
        Event::Noise { at } => {
            let (x, y) = rounded(*at);
            info!(target: WORLD, event, guard = GuardId::WORLD, tick, x, y);
        }
        Event::TippedOff { guard, target, at } => {
            let (x, y) = rounded(*at);
            info!(target: WORLD, event, %guard, tick, target, x, y);
        }
        Event::KnockedOut { guard, target, at } => {
            let (x, y) = rounded(*at);
            info!(target: WORLD, event, %guard, tick, target, x, y);
        }
        Event::Woke { guard, reviver } => {
            info!(target: WORLD, event, %guard, tick, peer = reviver.as_ref().map(GuardId::as_str))
        }
        Event::Collected { guard, kind, left } => info!(target: WORLD, event, %guard, tick, kind, left),
        Event::Swung { door, guard, target, .. } => {
            info!(target: WORLD, event, guard = guard.as_ref().map_or(GuardId::WORLD, GuardId::as_str), tick, door, target)
        }
        Event::Switched { lamp, guard, target, .. } => {
            info!(target: WORLD, event, guard = guard.as_ref().map_or(GuardId::WORLD, GuardId::as_str), tick, lamp, target)
        }
        Event::LockerOpened { locker, guard, .. } => info!(target: WORLD, event, %guard, tick, locker),
        Event::Stolen { loot, target, .. } => {
            info!(target: WORLD, event, guard = GuardId::WORLD, tick, loot, target)
        }
        Event::Tuned { guard, tuning } => {
            let guard = guard.as_ref().map_or(GuardId::WORLD, GuardId::as_str);
            // Converted through text, so that an `f32` of 0.9 is not logged as 0.8999999761581421.
            let [tau, trust] = [tuning.tau, tuning.trust].map(|value| value?.to_string().parse::<f64>().ok());
            info!(target: WORLD, event, guard, tick, tau, trust);
        }
        Event::RoundStarted { round } => {
            info!(target: WORLD, event, guard = GuardId::WORLD, tick, round = round.0)
        }
        Event::RoundEnded { round, outcome, captor, ticks } => {
            let guard = captor.as_ref().map_or(GuardId::WORLD, GuardId::as_str);
            info!(target: WORLD, event, guard, tick, round = round.0, %outcome, ticks);
        }
        other => debug!(target: WORLD, event, guard = GuardId::WORLD, tick, detail = ?other),
    }
}

/// Logs that a scheduled fault begins.
pub fn log_fault(fault: &Fault) {
    let guard = fault.victim().map_or(GuardId::WORLD, GuardId::as_str);
    let keys = serde_json::json!(fault);
    let guards = match fault {
        Fault::Partition { guards, .. } => {
            Some(guards.iter().map(GuardId::as_str).collect::<Vec<_>>().join(","))
        }
        _ => None,
    };
    info!(target: WORLD, event = "fault.began",
        guard,
        tick = fault.span().0.0,
        kind = keys["kind"].as_str(),
        ticks = keys["ticks"].as_u64(),
        guards
    );
}

/// Logs how the scenario's map file was read, if it has one.
pub fn log_map(scenario: &Scenario) {
    let Some(MapReport { file, walls, drawn, coarsened, warnings, dropped, .. }) = &scenario.map else {
        return;
    };
    let file = file.display();
    let guard = GuardId::WORLD;
    let grid = &scenario.setup.grid;
    info!(target: WORLD, event = "map.loaded", guard, tick = 0, %file, width = grid.width(), height = grid.height(), cells_in_play = grid.play_cells().len(), walls, drawn, coarsened);
    for reason in warnings {
        warn!(target: WORLD, event = "map.doubtful", guard, tick = 0, %file, reason);
    }
    for what in dropped {
        info!(target: WORLD, event = "map.dropped", guard, tick = 0, %file, what);
    }
}

fn rounded(point: Point) -> (f64, f64) {
    (tenths(point.x), tenths(point.y))
}
