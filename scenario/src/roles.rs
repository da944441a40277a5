//! Inheritance: the standard blank guard, then the squad's settings, the `blank` role, a guard's role and
//! the guard himself. Each level is checked as it is applied, so that an error names the key that caused it.

use posse_agent_core::Registries;
use posse_common::ability::Ability;
use posse_common::briefing::Kit;
use posse_common::layer::LayerSpec;
use posse_common::spec::{Invalid, Params, Spec, parse};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::file::Member;
use crate::placement::Placer;
use crate::preset::Preset;
use crate::tactics::Tactics;

/// A guard's equipment at one level of inheritance.
#[derive(Clone, Debug)]
pub(crate) struct Outfit {
    pub(crate) kit: Kit,
    pub(crate) true_sensors: Vec<Spec>,
    /// Where its layers are written, or nothing for the standard ones.
    pub(crate) layers_key: String,
    /// The settings as written so far, without defaults.
    settings: Params,
    /// Some level has said what actions he can take.
    has_actions: bool,
}

impl Outfit {
    /// He can wander, search and pursue, and has no duties.
    pub(crate) fn blank() -> Self {
        let mut kit = Kit::default();
        kit.sensors = vec![Spec::new("cone").with("range", 14).with("detection", 0.9)];
        kit.layers = ["wander", "search", "pursue"].map(|kind| LayerSpec::new(Spec::new(kind))).into();
        Self {
            true_sensors: kit.sensors.clone(),
            kit,
            layers_key: String::new(),
            settings: Params::new(),
            has_actions: false,
        }
    }

    /// This outfit with what `member`, whose table is at `key`, changes.
    pub(crate) fn altered(
        &self,
        (key, member): (&str, &Member),
        placer: &Placer<'_>,
        registries: &Registries,
    ) -> Result<Self, Invalid> {
        let mut outfit = self.clone();
        outfit.kit.body.speed = member.speed.unwrap_or(self.kit.body.speed);
        outfit.kit.body.turn_rate = member.turn_rate.unwrap_or(self.kit.body.turn_rate);
        outfit.kit.body.notice = member.notice.unwrap_or(self.kit.body.notice);
        outfit.kit.abilities.items = member.items.clone().unwrap_or(outfit.kit.abilities.items);
        if let Some(actions) = &member.actions {
            (outfit.kit.abilities.actions, outfit.has_actions) = (actions.clone(), true);
        }
        for (section, changes) in
            [("belief", &member.belief), ("radio", &member.radio), ("teaming", &member.teaming)]
        {
            let merged = outfit.settings.entry(section).or_insert_with(|| Params::new().into());
            changes.iter().for_each(|(key, value)| merged[key] = value.clone());
        }
        // TOML has no null with which to take a limit away again.
        if outfit.settings["radio"]["range"] == "unlimited" {
            outfit.settings["radio"]["range"] = Value::Null;
        }
        outfit.kit.settings = parse(outfit.settings.clone().into())?;
        if let Some(sensors) = &member.sensors {
            (outfit.true_sensors, outfit.kit.sensors) = each("sensors", sensors, sensor)?.into_iter().unzip();
            for specs in [&outfit.true_sensors, &outfit.kit.sensors] {
                registries.sensors.build_all(specs).map_err(|bad| bad.under("sensors"))?;
            }
        }
        if let Some(layers) = &member.layers {
            outfit.kit.layers = each("layers", layers, |entry| layer(entry, placer, registries))?;
            outfit.layers_key = format!("{key}.layers");
        }
        outfit.kit.validate()?;
        Ok(outfit)
    }

    /// Applies what depends on whether he ends up with legs. A fixed device is as it was built.
    pub(crate) fn finished(mut self, preset: Option<Preset>, tactics: Tactics) -> Self {
        if !self.kit.body.has_legs() {
            return self;
        }
        tactics.apply(&mut self.kit);
        if !self.has_actions {
            self.kit.abilities.actions = [Ability::PickUp, Ability::Revive, Ability::Speak].into();
        }
        if let Some(preset) = preset {
            self.kit
                .sensors
                .iter_mut()
                .chain(&mut self.true_sensors)
                .for_each(|sensor| preset.sharpen(sensor));
        }
        self
    }
}

/// Reads every item of the list called `key`.
pub(crate) fn each<T, U>(
    key: &str,
    items: &[T],
    mut read: impl FnMut(&T) -> Result<U, Invalid>,
) -> Result<Vec<U>, Invalid> {
    items
        .iter()
        .enumerate()
        .map(|(index, item)| read(item).map_err(|bad| bad.under(format!("{key}[{index}]"))))
        .collect()
}

/// The sensor as it is, and as the guard is told that it is.
fn sensor(entry: &Spec) -> Result<(Spec, Spec), Invalid> {
    let mut truth = entry.clone();
    let assumptions: Option<Params> = take(&mut truth, "assume")?;
    let mut assumed = truth.clone();
    assumed.params.extend(assumptions.unwrap_or_default());
    Ok((truth, assumed))
}

pub(crate) fn layer(
    entry: &Spec,
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<LayerSpec, Invalid> {
    let mut layer = LayerSpec::new(entry.clone());
    layer.name = take(&mut layer.behavior, "name")?.unwrap_or(layer.name);
    layer.transfer = take(&mut layer.behavior, "transfer")?.unwrap_or_default();
    layer.priority = take(&mut layer.behavior, "priority")?;
    layer.requires = take(&mut layer.behavior, "requires")?.unwrap_or_default();
    layer.cooldown = take(&mut layer.behavior, "cooldown")?.unwrap_or_default();
    layer.copies = take(&mut layer.behavior, "copies")?;
    placer.refit(&mut layer.behavior.params, &layer.name);
    registries.layers.check(&layer, placer.grid)?;
    Ok(layer)
}

/// Removes a key that is the scenario's business and not the builder's.
fn take<T: DeserializeOwned>(spec: &mut Spec, key: &str) -> Result<Option<T>, Invalid> {
    parse(spec.params.remove(key).unwrap_or(Value::Null)).map_err(|bad| bad.under(key))
}
