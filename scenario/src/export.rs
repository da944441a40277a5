//! Writes a checked set-up back as a scenario file in which nothing is inherited, drawn or read from elsewhere.

use posse_common::briefing::Body;
use posse_common::fault::Fault;
use posse_common::geometry::{CellBox, Point};
use posse_common::grid::{Fixture, FixtureKind};
use posse_common::layer::LayerSpec;
use posse_common::spec::{Params, Spec};
use posse_common::units::Scale;
use posse_config::file::{
    FIRST_VERSION, File, FileSeed, LayerKeys, LengthUnit, Member, Noise, Objects, PriorPart, Run, SensorKeys,
    Squad, Target, TipOff,
};
use posse_config::fixture_tables::{Door, Enclosure, Lamp, Light, LightRegion};
use posse_config::play_area;
use posse_config::squad::BLANK;
use posse_scene::{FixtureSchedule, GuardSetup, NoiseSetup, Plan, Setup, TargetSetup, TipSetup};
use serde::Serialize;
use serde_json::Value;

use crate::map_table;

/// The text of a file that plays the same run as `setup`.
pub(crate) fn to_toml(setup: &Setup, tick_rate: f64) -> String {
    let limits = setup.limits;
    let lighting = setup.grid.lighting();
    let scale = setup.grid.scale();
    let file = File {
        // The versions differ only in a default, and a sweep that an earlier release began compares this text.
        version: FIRST_VERSION,
        seed: Some(FileSeed(setup.seed.0)),
        map: map(setup),
        run: Run {
            tick: setup.shows_units.then(|| format!("{} s", scale.tick_seconds()).into()),
            defaults: (scale.cell_metres() != Scale::DEFAULT.cell_metres()).then_some(LengthUnit::Metres),
            tick_rate: Some(tick_rate),
            round_ticks: Some(limits.round_ticks),
            ticks: limits.ticks,
            until: limits.until,
        },
        squad: Squad { muster: setup.muster, size: setup.guards.is_empty().then_some(0), ..Squad::default() },
        roles: [(BLANK.to_owned(), role(&setup.recruit, scale))].into(),
        guards: setup.guards.iter().map(|member| guard(member, scale)).collect(),
        targets: Some(setup.targets.iter().map(target).collect()),
        doors: fixtures(setup, door),
        light: Light { ambient: Some(lighting.ambient).filter(|_| !lighting.is_daylight()) },
        light_regions: lighting.regions.iter().map(light_region).collect(),
        lamps: fixtures(setup, lamp),
        lockers: fixtures(setup, |fixture, _| {
            (fixture.kind == FixtureKind::Locker).then(|| enclosure(fixture))
        }),
        vents: fixtures(setup, |fixture, _| (fixture.kind == FixtureKind::Vent).then(|| enclosure(fixture))),
        noises: setup.noises.iter().map(|scheduled| noise(scheduled, &setup.targets)).collect(),
        priors: setup.targets.iter().flat_map(prior).collect(),
        tips: setup.tips.iter().map(|scheduled| tip(scheduled, &setup.targets)).collect(),
        objects: setup.objects.iter().map(object).collect(),
        faults: setup.faults.clone(),
        ..File::default()
    };
    let mut document = to_value(file);
    drop_nulls(&mut document);
    toml::to_string(&document).expect("nothing is left that TOML cannot say")
}

/// The assignment that gives a scenario these faults, as `--set` takes it.
pub(crate) fn faults_assignment(faults: &[Fault]) -> String {
    let list = toml::Value::try_from(to_value(faults)).expect("a fault has nothing that TOML cannot say");
    format!("faults={list}")
}

fn map(setup: &Setup) -> Value {
    let mut table = to_value(map_table::inline(&setup.grid));
    if setup.is_map_unknown {
        table[map_table::KNOWN] = false.into();
    }
    if let Some(survey) = setup.survey {
        table["resolution"] = survey.resolution.into();
        table["origin"] = to_value(survey.origin);
    }
    // With every area in play, "all" starts bodies in the first guard's area, which a named point may have overruled.
    let first_walker = setup.guards.iter().find(|guard| guard.kit.body.has_legs());
    let starts_apart =
        first_walker.is_some_and(|guard| !setup.grid.connects(guard.pose.position.cell(), setup.area[0]));
    if !setup.grid.play_area_seeds().is_empty() || starts_apart {
        table["area"] = to_value(setup.area[0].centre());
    } else if !play_area::is_connected(&setup.grid) {
        table["area"] = play_area::ALL.into();
    }
    table
}

fn guard(guard: &GuardSetup, scale: Scale) -> Member {
    Member {
        name: Some(guard.id.clone()),
        at: Some(guard.pose.position),
        heading: Some(guard.pose.heading),
        ..role(guard, scale)
    }
}

fn role(guard: &GuardSetup, scale: Scale) -> Member {
    let kit = &guard.kit;
    let mut radio = to_params(&kit.settings.radio);
    if kit.settings.radio.range.is_none() {
        radio.insert("range".to_owned(), "unlimited".into());
    }
    let mut belief = to_params(&kit.settings.belief);
    // The settings leave out `true`, but a rule's own default may be `false`.
    belief.insert("defences".to_owned(), kit.settings.belief.defences.into());
    Member {
        speed: Some(kit.body.speed),
        run_speed: kit.body.run_speed,
        turn_rate: Some(kit.body.turn_rate),
        notice: Some(kit.body.notice),
        reach: (kit.body.reach != Body::ARM || !scale.is_default()).then_some(kit.body.reach),
        actions: Some(kit.abilities.actions.clone()),
        items: Some(kit.abilities.items.clone()),
        sensors: Some(guard.true_sensors.iter().zip(&kit.sensors).map(sensor).collect()),
        layers: Some(kit.layers.iter().map(layer).collect()),
        belief,
        radio,
        teaming: to_params(&kit.settings.teaming),
        alert: to_params(kit.settings.alert).into_iter().filter(|(_, value)| !value.is_null()).collect(),
        ..Member::default()
    }
}

fn sensor((truth, assumed): (&Spec, &Spec)) -> Spec {
    let mut differences = assumed.params.clone();
    differences.retain(|key, value| truth.params.get(key) != Some(value));
    let assume = if differences.is_empty() { None } else { Some(differences) };
    let mut table = truth.clone();
    table.params.extend(to_params(SensorKeys { assume }));
    table
}

fn layer(layer: &LayerSpec) -> Spec {
    let keys = LayerKeys {
        name: Some(layer.name.clone()),
        transfer: layer.transfer,
        priority: layer.priority,
        requires: layer.requires.clone(),
        cooldown: layer.cooldown,
        copies: layer.copies,
    };
    let mut table = layer.behavior.clone();
    table.params.extend(to_params(keys));
    table
}

fn target(target: &TargetSetup) -> Target {
    let shared = Target {
        name: Some(target.name.clone()),
        entries: target.entries.clone(),
        evades: Some(target.evasion.is_some()),
        evasion: target.evasion,
        items: target.items.clone(),
        loot: target.loot.clone(),
        ..Target::default()
    };
    match &target.plan {
        Plan::Absent => Target { absent: true, ..shared },
        Plan::Wander(motion) => Target { motion: Some(motion.clone()), ..shared },
        &Plan::Heist { objective, speed, linger } => {
            Target { objective: Some(objective), speed: Some(speed), linger: Some(linger), ..shared }
        }
    }
}

/// The tables that `write` makes of the map's fixtures, each of which it is given with its schedule.
fn fixtures<T>(setup: &Setup, write: impl Fn(&Fixture, &FixtureSchedule) -> Option<T>) -> Vec<T> {
    let table = |fixture: &Fixture| {
        let schedule = setup.schedules.iter().find(|schedule| schedule.fixture == fixture.name);
        write(fixture, schedule.unwrap_or(&FixtureSchedule::new(&fixture.name, fixture.usual_state())))
    };
    setup.grid.fixtures().iter().filter_map(table).collect()
}

fn door(fixture: &Fixture, schedule: &FixtureSchedule) -> Option<Door> {
    let (by_hand, key) = match &fixture.kind {
        FixtureKind::Door { key, .. } => (Some(true), key.clone()),
        FixtureKind::RemoteDoor => (None, None),
        _ => return None,
    };
    Some(Door {
        name: fixture.name.clone(),
        at: fixture.cells.min.centre(),
        to: Some(fixture.cells.max.centre()),
        open: schedule.starts_on,
        swings: schedule.toggles.iter().copied().collect(),
        by_hand,
        key,
    })
}

fn lamp(fixture: &Fixture, schedule: &FixtureSchedule) -> Option<Lamp> {
    let FixtureKind::Lamp { radius, brightness, has_switch, is_kept_on } = fixture.kind else { return None };
    Some(Lamp {
        name: Some(fixture.name.clone()),
        at: fixture.centre(),
        radius: Some(radius),
        brightness: Some(brightness),
        on: Some(is_kept_on),
        by_hand: Some(has_switch),
        switches: schedule.toggles.iter().copied().collect(),
    })
}

fn enclosure(fixture: &Fixture) -> Enclosure {
    let CellBox { min, max } = fixture.cells;
    Enclosure { name: Some(fixture.name.clone()), at: min.centre(), to: Some(max.centre()) }
}

fn light_region(&(CellBox { min, max }, level): &(CellBox, f32)) -> LightRegion {
    LightRegion { name: None, at: min.centre(), to: Some(max.centre()), level }
}

fn noise(noise: &NoiseSetup, targets: &[TargetSetup]) -> Noise {
    Noise {
        tick: noise.tick,
        at: noise.sound.at,
        loudness: Some(noise.sound.loudness),
        target: targets.get(noise.target.index()).map(|target| target.name.clone()),
    }
}

fn prior(target: &TargetSetup) -> impl Iterator<Item = PriorPart> {
    target.prior.regions().iter().map(|&(cells, weight)| PriorPart {
        target: Some(target.name.clone()),
        at: Some(cells.min.centre()),
        to: Some(cells.max.centre()),
        weight: Some(weight),
        ..PriorPart::default()
    })
}

fn tip(TipSetup { tick, guard, tip, .. }: &TipSetup, targets: &[TargetSetup]) -> TipOff {
    TipOff {
        tick: *tick,
        guard: guard.to_string(),
        at: tip.at,
        radius: Some(tip.radius),
        confidence: Some(tip.confidence),
        target: targets.get(tip.target.index()).map(|target| target.name.clone()),
    }
}

fn object((kind, at): &(String, Point)) -> Objects {
    Objects { kind: kind.clone(), at: Some(*at), count: None }
}

/// Converts through text, so that an `f32` of 0.2 is not widened to 0.20000000298023224.
fn to_value(value: impl Serialize) -> Value {
    let text = serde_json::to_string(&value).expect("a scenario is plain data");
    serde_json::from_str(&text).expect("it was just written")
}

fn to_params(table: impl Serialize) -> Params {
    serde_json::from_value(to_value(table)).expect("a struct is a table")
}

/// TOML has no null, so a key without a value is left out.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(table) => {
            table.retain(|_, item| !item.is_null());
            for item in table.values_mut() {
                drop_nulls(item);
            }
        }
        Value::Array(items) => {
            for item in items {
                drop_nulls(item);
            }
        }
        _ => {}
    }
}
