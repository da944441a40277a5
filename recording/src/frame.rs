//! Converts the state of a world to the scene, frames and events that viewers and recordings get.

use posse_common::geometry::Point;
use posse_common::grid::{Fixture, Grid};
use posse_common::ids::{GuardId, RunId, Tick};
use posse_common::reply::Note;
use posse_common::sensor::Outline;
use posse_common::survey::Survey;
use posse_proto::v1;
use posse_world_core::{Event, GuardView, Plan, Referee, Setup, TargetSetup, TargetView};

/// The scene: all that does not change during a run. `name` is the scenario's, and `tick_rate` is in ticks a second.
pub fn scene(name: &str, setup: &Setup, tick_rate: f64, run: RunId) -> v1::Scene {
    let plan = |target: &TargetSetup| v1::TargetPlan {
        name: target.name.clone(),
        objective: match target.plan {
            Plan::Heist { objective, .. } => Some(objective.into()),
            Plan::Absent | Plan::Wander(_) => None,
        },
    };
    v1::Scene {
        name: name.to_owned(),
        run: format!("{:016x}", run.0),
        grid: Some((&*setup.grid).into()),
        tick_rate,
        round_ticks: setup.limits.round_ticks,
        targets: setup.targets.iter().map(plan).collect(),
        scenario: String::new(),
        shows_units: setup.shows_units,
        map_unknown: setup.is_map_unknown,
        survey: setup.survey.map(|Survey { resolution, origin: [x, y, yaw], .. }| v1::Survey {
            resolution,
            x,
            y,
            yaw,
        }),
    }
}

/// The frame of the present tick. The state of the clock is left for the caller to fill in.
pub fn frame(referee: &Referee, events: Vec<v1::Event>) -> v1::Frame {
    let world = referee.world();
    let summary = referee.summary();
    let grid = world.grid();
    let mut frame = v1::Frame {
        tick: world.tick().0,
        round: world.round().0,
        round_start: world.round_start().0,
        guards: world.guard_views().map(|view| guard(referee, view)).collect(),
        targets: world.target_views().map(|view| target(view, grid)).collect(),
        objects: world.objects().map(Into::into).collect(),
        events,
        outcome: world.outcome().map(|outcome| outcome.to_string()).unwrap_or_default(),
        captures: summary.captures,
        escapes: summary.escapes,
        ..v1::Frame::default()
    };
    add_fixtures(
        &mut frame,
        grid.fixtures().iter().enumerate().map(|(id, fixture)| (fixture, grid.is_on(id))),
    );
    frame
}

/// Adds the doors, and the fixtures that are out of their usual state. Each fixture comes with whether it is on.
pub fn add_fixtures<'a>(frame: &mut v1::Frame, fixtures: impl Iterator<Item = (&'a Fixture, bool)>) {
    for (fixture, is_on) in fixtures {
        if fixture.is_door() {
            frame.doors.push(door((fixture, is_on)));
        }
        if is_on != fixture.usual_state() {
            frame.unusual.push(fixture.name.clone());
        }
    }
}

fn guard(referee: &Referee, view: GuardView<'_>) -> v1::GuardState {
    let mut report = referee.report(view.id).map(v1::Report::from);
    if let Some(report) = &mut report {
        report.particles = None;
        // The guard learns of new tuning only at the next tick, which a pause may delay, so show the world's values.
        report.tau = view.tuning.tau.unwrap_or(report.tau);
        report.trust = view.tuning.trust.unwrap_or(report.trust);
        if !view.up {
            report.beliefs.clear();
        }
    }
    let grid = &referee.world().setup().grid;
    v1::GuardState {
        name: view.id.to_string(),
        position: Some(view.pose.position.into()),
        heading: view.pose.heading,
        up: view.up,
        knocked_out: view.knocked_out,
        device: !view.has_legs,
        sensors: view.sensors.iter().filter_map(|&sensor| outline(grid, sensor)).collect(),
        inventory: view
            .inventory
            .iter()
            .map(|(kind, &count)| v1::Item { kind: kind.clone(), count })
            .collect(),
        report,
    }
}

/// The shape that a viewer draws for a sensor.
pub fn outline(grid: &Grid, outline: Outline) -> Option<v1::Outline> {
    let (shape, size, angle, fade) = match outline {
        Outline::Sight { view, fade } => ("sight", view.range.min(grid.diagonal()), view.angle, fade),
        Outline::Torch(beam) => ("torch", beam.range.min(grid.diagonal()), beam.angle, None),
        Outline::Earshot(range) => ("earshot", range, 0.0, None),
        Outline::Disc(range) => ("disc", range, 0.0, None),
        Outline::Beam(range) => ("beam", range, 0.0, None),
        Outline::Square(side) => ("square", side, 0.0, None),
        _ => return None,
    };
    Some(v1::Outline { shape: shape.to_owned(), size, angle, fade: fade.unwrap_or_default() })
}

fn door((fixture, open): (&Fixture, bool)) -> v1::DoorState {
    let v1::Fixture { name, x, y, width, height, .. } = fixture.into();
    v1::DoorState { name, x, y, width, height, open }
}

fn target(view: TargetView<'_>, grid: &Grid) -> v1::TargetState {
    v1::TargetState {
        position: view.position.map(Into::into),
        at_large: view.at_large,
        captor: name_of(view.captor),
        loot: view.loot,
        exits: view.exits.iter().map(|&exit| exit.into()).collect(),
        player: view.player.map(|player| v1::PlayerState {
            throws: player.throws,
            knock_outs: player.knock_outs,
            running: player.running,
            victim: name_of(player.victim),
            operable: player.operable.map(|id| grid.fixtures()[id].name.clone()).unwrap_or_default(),
            items: player.items.iter().cloned().collect(),
            light: player.light,
        }),
    }
}

/// The world's events, followed by the guards' own.
pub fn events(world: &[(Tick, Event)], notes: &[(Tick, GuardId, Note)]) -> Vec<v1::Event> {
    let noted = notes.iter().map(|(tick, guard, note)| v1::Event {
        tick: tick.0,
        guard: guard.to_string(),
        note: Some(note.into()),
        position: None,
    });
    world.iter().map(|(tick, event)| world_event(*tick, event)).chain(noted).collect()
}

fn world_event(tick: Tick, event: &Event) -> v1::Event {
    let mut note = v1::Note { event: event.name().to_owned(), ..v1::Note::default() };
    let (guard, position): (Option<&GuardId>, Option<&Point>) = match event {
        Event::Joined { guard, .. } => (Some(guard), None),
        Event::Down { guard, at } => (Some(guard), Some(at)),
        Event::Detected { guard, target, sensor, at } => {
            note.subject = target.clone();
            note.detail = sensor.clone();
            (Some(guard), Some(at))
        }
        Event::Captured { guard, target: subject } | Event::Collected { guard, kind: subject, .. } => {
            note.subject = subject.clone();
            (Some(guard), None)
        }
        Event::Noise { at } => (None, Some(at)),
        Event::TippedOff { guard, target, at } => {
            note.subject = target.clone();
            (Some(guard), Some(at))
        }
        Event::KnockedOut { guard, target, at } => {
            note.subject = target.clone().unwrap_or_default();
            (Some(guard), Some(at))
        }
        Event::Woke { guard, reviver } => {
            note.peer = name_of(reviver.as_ref());
            (Some(guard), None)
        }
        Event::Swung { door: name, at, guard, target, .. }
        | Event::Switched { lamp: name, at, guard, target, .. } => {
            note.subject = name.clone();
            note.detail = target.clone().unwrap_or_default();
            (guard.as_ref(), Some(at))
        }
        Event::LockerOpened { locker, at, guard } => {
            note.subject = locker.clone();
            (Some(guard), Some(at))
        }
        Event::Stolen { loot, at, target } => {
            note.subject = loot.clone();
            note.detail = target.clone();
            (None, Some(at))
        }
        Event::Tuned { guard, .. } => (guard.as_ref(), None),
        Event::RoundEnded { outcome, captor, .. } => {
            note.detail = outcome.to_string();
            (captor.as_ref(), None)
        }
        _ => (None, None),
    };
    v1::Event {
        tick: tick.0,
        guard: name_of(guard),
        note: Some(note),
        position: position.map(|&at| at.into()),
    }
}

fn name_of(guard: Option<&GuardId>) -> String {
    guard.map(GuardId::to_string).unwrap_or_default()
}
