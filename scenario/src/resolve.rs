//! From a checked set-up back to a file, in which nothing is inherited, drawn or read from elsewhere.

use posse_common::fault::Fault;
use posse_common::layer::LayerSpec;
use posse_common::spec::{Params, Spec};
use posse_world_core::{DoorSetup, GuardSetup, Plan, TargetSetup};
use serde::Serialize;
use serde_json::{Value, json};

use crate::file::VERSION;
use crate::load::Scenario;
use crate::map_table;

impl Scenario {
    /// A scenario file that needs no other file and no flag to play the same run.
    pub fn to_toml(&self) -> String {
        let (setup, limits) = (&self.setup, self.setup.limits);
        let noises = setup.noises.iter().map(|noise| {
            let target = setup.targets.get(noise.target.index()).map(|target| &target.name);
            json!({ "tick": noise.tick, "at": short(noise.sound.at), "loudness": short(noise.sound.loudness), "target": target })
        });
        let objects = setup.objects.iter().map(|(kind, at)| json!({ "kind": kind, "at": short(at) }));
        let mut document = json!({
            "version": VERSION,
            // TOML's integers are signed.
            "seed": i64::try_from(setup.seed.0).map_or_else(|_| setup.seed.0.to_string().into(), Value::from),
            "map": map_table::inline(&setup.grid),
            "run": { "tick_rate": self.tick_rate, "round_ticks": limits.round_ticks, "ticks": limits.ticks, "until": limits.until },
            "squad": { "muster": short(setup.muster), "size": setup.guards.is_empty().then_some(0) },
            "roles": { "blank": outfit(&setup.recruit) },
            "guards": setup.guards.iter().map(guard).collect::<Value>(),
            "targets": setup.targets.iter().map(target).collect::<Value>(),
            "doors": setup.doors.iter().map(door).collect::<Value>(),
            "noises": noises.collect::<Value>(),
            "objects": objects.collect::<Value>(),
            "faults": short(&setup.faults),
        });
        if let Some(survey) = setup.survey {
            merge(&mut document["map"], json!({ "resolution": survey.resolution, "origin": survey.origin }));
        }
        drop_nulls(&mut document);
        toml::to_string(&document).expect("nothing is left that TOML cannot say")
    }
}

/// The assignment that gives a scenario these faults, as `--set` takes it.
pub(crate) fn faults_assignment(faults: &[Fault]) -> String {
    format!(
        "faults={}",
        toml::Value::try_from(short(faults)).expect("a fault has nothing that TOML cannot say")
    )
}

fn guard(guard: &GuardSetup) -> Value {
    let mut table = outfit(guard);
    table["name"] = guard.id.as_str().into();
    (table["at"], table["heading"]) = (short(guard.pose.position), short(guard.pose.heading));
    table
}

fn outfit(guard: &GuardSetup) -> Value {
    let kit = &guard.kit;
    let mut table = short(&kit.settings);
    merge(&mut table, short(kit.body));
    merge(&mut table, short(&kit.abilities));
    if kit.settings.radio.range.is_none() {
        table["radio"]["range"] = "unlimited".into();
    }
    table["sensors"] = guard.true_sensors.iter().zip(&kit.sensors).map(sensor).collect();
    table["layers"] = kit.layers.iter().map(layer).collect();
    table
}

fn sensor((truth, assumed): (&Spec, &Spec)) -> Value {
    let mut table = json!(truth);
    let differences =
        assumed.params.clone().into_iter().filter(|(key, value)| truth.params.get(key) != Some(value));
    table["assume"] =
        json!(Some(differences.collect::<Params>()).filter(|assumptions| !assumptions.is_empty()));
    table
}

fn layer(layer: &LayerSpec) -> Value {
    let mut table = short(layer);
    table["behavior"].take();
    merge(&mut table, json!(layer.behavior));
    table
}

fn target(target: &TargetSetup) -> Value {
    let mut table = match target.plan {
        Plan::Wander(motion) => json!({ "motion": short(motion) }),
        Plan::Heist { objective, speed, linger } => {
            json!({ "objective": short(objective), "speed": short(speed), "linger": linger })
        }
        _ => json!({ "absent": true }),
    };
    let evades = target.evasion.is_some();
    merge(
        &mut table,
        json!({ "name": target.name, "entries": short(&target.entries), "evades": evades, "evasion": short(target.evasion) }),
    );
    table
}

fn door(DoorSetup { name, cells, open, swings, .. }: &DoorSetup) -> Value {
    json!({ "name": name, "at": cells.min.centre(), "to": cells.max.centre(), "open": open, "swings": swings })
}

/// Through text, so that an `f32` of 0.2 is not widened to 0.20000000298023224.
fn short(value: impl Serialize) -> Value {
    serde_json::to_string(&value)
        .and_then(|text| serde_json::from_str(&text))
        .expect("settings are plain data")
}

fn merge(table: &mut Value, more: Value) {
    if let (Value::Object(table), Value::Object(more)) = (table, more) {
        table.extend(more);
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(table) => {
            table.retain(|_, item| !item.is_null());
            table.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
