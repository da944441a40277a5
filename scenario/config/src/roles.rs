//! Inheritance: the standard blank guard, then the squad's settings, the `blank` role, a guard's role and the guard's
//! own table. Each level is checked as it is applied, so that an error names the key that caused it.

use posse_agent_core::Registries;
use posse_common::ability::Ability;
use posse_common::briefing::Kit;
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::limits::MAX_SPEED;
use posse_common::schema::widen;
use posse_common::settings::{BeliefSettings, Settings};
use posse_common::spec::{Invalid, Params, Spec, parse, parse_params};
use posse_common::units::{Dimension, Scale};
use posse_common::waypoint::Waypoint;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::file::{File, LayerKeys, Member, SensorKeys};
use crate::lists::each;
use crate::locks;
use crate::placement::Placer;
use crate::units::PhysicalDefaults;

/// A guard's equipment at one level of inheritance.
#[derive(Clone, Debug)]
pub(crate) struct ResolvedRole {
    pub(crate) kit: Kit,
    pub(crate) true_sensors: Vec<Spec>,
    /// The key at which the layers are written. It is empty for the standard layers.
    pub(crate) layers_key: String,
    /// The settings as written so far, without defaults.
    settings: Params,
    /// Whether any level so far has listed `actions`.
    has_actions: bool,
}

impl ResolvedRole {
    /// A guard that can wander, search and pursue, and has no duties.
    pub(crate) fn blank(defaults: PhysicalDefaults<'_>) -> Self {
        let mut kit = Kit::default();
        // A fixed device has none, and those of a guard who walks are chosen last.
        kit.abilities.actions.clear();
        let body = &mut kit.body;
        body.speed = defaults.real(Dimension::Speed, body.speed).min(MAX_SPEED);
        body.turn_rate = defaults.real(Dimension::AngleRate, body.turn_rate).min(180.0);
        body.notice = defaults.real(Dimension::Length, body.notice).min(1000.0);
        body.reach = defaults.real(Dimension::Length, body.reach).clamp(0.01, 1000.0);
        let range = defaults.real(Dimension::Length, 14.0).clamp(0.5, 10_000.0);
        let detection = defaults.real(Dimension::Chance, 0.9);
        kit.sensors =
            vec![Spec::new("cone").with("range", written(range)).with("detection", written(detection))];
        kit.layers = ["wander", "search", "pursue"].map(|kind| LayerSpec::new(Spec::new(kind))).into();
        Self {
            true_sensors: kit.sensors.clone(),
            kit,
            layers_key: String::new(),
            settings: Params::new(),
            has_actions: false,
        }
    }

    /// This role with the changes of `member`, whose table is at `key`.
    pub(crate) fn overridden_by(
        &self,
        (key, member): (&str, &Member),
        placer: &Placer<'_>,
        registries: &Registries,
    ) -> Result<Self, Invalid> {
        let mut role = self.clone();
        role.kit.body.speed = member.speed.unwrap_or(self.kit.body.speed);
        role.kit.body.run_speed = member.run_speed.or(self.kit.body.run_speed);
        role.kit.body.turn_rate = member.turn_rate.unwrap_or(self.kit.body.turn_rate);
        role.kit.body.notice = member.notice.unwrap_or(self.kit.body.notice);
        role.kit.body.reach = member.reach.unwrap_or(self.kit.body.reach);
        if let Some(items) = &member.items {
            role.kit.abilities.items = items.clone();
        }
        if let Some(actions) = &member.actions {
            role.kit.abilities.actions = actions.clone();
            role.has_actions = true;
        }
        role.kit.settings = role.merge_settings(member, placer.grid.scale(), registries)?;
        if let Some(sensors) = &member.sensors {
            (role.true_sensors, role.kit.sensors) = each("sensors", sensors, sensor)?.into_iter().unzip();
            for specs in [&role.true_sensors, &role.kit.sensors] {
                registries.sensors.build_all(specs).map_err(|bad| bad.under("sensors"))?;
            }
        }
        if let Some(layers) = &member.layers {
            role.kit.layers = each("layers", layers, |entry| layer(entry, placer, registries))?;
            role.layers_key = format!("{key}.layers");
        }
        role.kit.validate()?;
        Ok(role)
    }

    /// The role as a guard plays it, with the squad-wide choices and the defaults of its sensors and layers.
    pub(crate) fn finished(mut self, file: &File, scale: Scale, registries: &Registries) -> Self {
        if self.kit.body.has_legs() {
            self.apply_squad_choices(file, scale, registries);
        } else {
            self.kit.body.run_speed = None;
        }
        let defaults = PhysicalDefaults::new(scale, registries);
        for sensor in self.kit.sensors.iter_mut().chain(&mut self.true_sensors) {
            if let Some(preset) = file.preset {
                preset.set_reaction(sensor, scale);
            }
            defaults.fill_spec("sensor", sensor);
        }
        for layer in &mut self.kit.layers {
            defaults.fill_spec("layer", &mut layer.behavior);
        }
        self
    }

    /// These concern only guards that walk. A fixed device stays as it is.
    fn apply_squad_choices(&mut self, file: &File, scale: Scale, registries: &Registries) {
        // With no layer for it, a guard on a route would walk past every clue.
        if self.layers_key.is_empty() && file.has_work_for_hands() {
            self.kit.layers.insert(2, LayerSpec::new(Spec::new("investigate")));
        }
        file.squad.tactics.unwrap_or_default().apply(&mut self.kit);
        if !self.has_actions {
            self.kit.abilities.actions = [Ability::PickUp, Ability::Revive, Ability::Speak].into();
            if file.has_work_for_hands() {
                self.kit.abilities.actions.insert(Ability::Open);
            }
        }
        if let Some(preset) = file.preset {
            preset.set_run_speed(&mut self.kit.body);
            for sensor in self.kit.sensors.iter_mut().chain(&mut self.true_sensors) {
                preset.scale_sensor(sensor, scale, registries);
            }
        }
    }

    /// Adds the settings of `member` to those written so far, and parses the result.
    fn merge_settings(
        &mut self,
        member: &Member,
        scale: Scale,
        registries: &Registries,
    ) -> Result<Settings, Invalid> {
        for (section, changes) in [
            ("belief", &member.belief),
            ("radio", &member.radio),
            ("teaming", &member.teaming),
            ("alert", &member.alert),
        ] {
            let merged = self.settings.entry(section).or_insert_with(|| Params::new().into());
            for (key, value) in changes {
                match (&mut merged[key], value) {
                    // A role that changes one weight keeps the squad's others.
                    (Value::Object(weights), Value::Object(changed)) if key == "weights" => {
                        weights.extend(changed.clone())
                    }
                    (setting, _) => *setting = value.clone(),
                }
            }
        }
        // TOML has no null with which to lift a limit again.
        if self.settings["radio"]["range"] == "unlimited" {
            self.settings["radio"]["range"] = Value::Null;
        }
        let mut tables = self.settings.clone();
        if let Some(belief) = tables["belief"].as_object_mut() {
            // The default model has a default step, which is filled in below only if the model is named.
            belief.entry("motion").or_insert_with(|| json!(BeliefSettings::default().motion));
        }
        for (section, table) in &mut tables {
            PhysicalDefaults::new(scale, registries).fill(section, table);
        }
        let mut settings: Settings = parse(tables.into())?;
        let belief = &mut settings.belief;
        registries.check_belief_settings(belief)?;
        let rule = registries.rule_properties(&belief.fusion)?;
        if self.settings["belief"].get("trust").is_none() {
            belief.trust = rule.default_trust;
        }
        if self.settings["belief"].get("defences").is_none() {
            belief.defences = rule.default_defences;
        }
        // A guard in another language gets these in its briefing, and cannot know the defaults.
        for motion in belief.motion_of.values_mut().chain([&mut belief.motion]) {
            *motion = registries.motion_models.with_defaults(motion);
        }
        Ok(settings)
    }
}

/// `number` as a file would have it.
fn written(number: f32) -> Value {
    if number.fract() == 0.0 { (number as i64).into() } else { widen(number).into() }
}

/// The true sensor, and the sensor that the guard is told of.
fn sensor(entry: &Spec) -> Result<(Spec, Spec), Invalid> {
    let (keys, truth): (SensorKeys, _) = split_keys(entry)?;
    let mut assumed = truth.clone();
    assumed.params.extend(keys.assume.unwrap_or_default());
    Ok((truth, assumed))
}

pub(crate) fn layer(
    entry: &Spec,
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<LayerSpec, Invalid> {
    let (keys, behavior): (LayerKeys, _) = split_keys(entry)?;
    let mut layer = LayerSpec::new(behavior);
    layer.name = keys.name.unwrap_or(layer.name);
    layer.transfer = keys.transfer;
    layer.priority = keys.priority;
    layer.requires = keys.requires;
    layer.cooldown = keys.cooldown;
    layer.copies = keys.copies;
    placer.refit(&mut layer.behavior.params, &layer.name);
    registries.check_layer(&layer, placer.grid)?;
    if layer.transfer != Transfer::Never
        && let Some(route) = layer.behavior.params.get("route")
    {
        layer.requires.items.extend(locks::keys_between(&Waypoint::positions(route), placer.map));
    }
    Ok(layer)
}

/// Splits a table into the fields of `K`, which the scenario reads, and the rest, which the kind's builder reads.
fn split_keys<K: Serialize + DeserializeOwned>(entry: &Spec) -> Result<(K, Spec), Invalid> {
    let keys: K = parse_params(&entry.params)?;
    let fields = json!(keys);
    let mut rest = entry.clone();
    rest.params.retain(|key, _| fields.get(key).is_none());
    Ok((keys, rest))
}
