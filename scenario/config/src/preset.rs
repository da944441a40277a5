//! Difficulty presets: how quickly guards notice, how long they persist, how many respond, and how they use the radio.

use posse_agent_core::Registries;
use posse_common::briefing::Body;
use posse_common::limits::MAX_SPEED;
use posse_common::schema::widen;
use posse_common::spec::{Params, Spec};
use posse_common::units::{Metres, Scale, Seconds};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The belief settings that a preset gives defaults for.
pub const SETTINGS: [&str; 2] = ["tau", "trust"];
/// No range is stretched beyond this, nor beyond the limit of its kind of sensor.
const LONGEST_RANGE: Metres = Metres(100.0);
/// The kinds of sensor to which a preset gives an awareness meter.
const EYES: [&str; 3] = ["cone", "camera", "torch"];
/// The reaction time of those sensors under `normal`.
const REACTION: Seconds = Seconds(1.5);

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    Easy,
    Normal,
    Hard,
}

/// What a preset sets. Times are in seconds, and the rest are values or factors on what the scenario gives.
struct Difficulty {
    tau: f64,
    trust: f64,
    reaction_factor: f64,
    range_factor: f64,
    detection_factor: f64,
    run_factor: f32,
    suspicious_for: f64,
    chasing_for: f64,
    searching_for: f64,
    wary_for: f64,
    call_takes: f64,
    investigators: usize,
    responders: usize,
}

const EASY: Difficulty = Difficulty {
    tau: 0.5,
    trust: 0.4,
    reaction_factor: 1.6,
    range_factor: 0.75,
    detection_factor: 0.6,
    run_factor: 1.35,
    suspicious_for: 12.0,
    chasing_for: 3.0,
    searching_for: 15.0,
    wary_for: 30.0,
    call_takes: 1.6,
    investigators: 1,
    responders: 2,
};

const NORMAL: Difficulty = Difficulty {
    tau: 0.9,
    trust: 0.8,
    reaction_factor: 1.0,
    range_factor: 1.0,
    detection_factor: 1.0,
    run_factor: 1.5,
    suspicious_for: 15.0,
    chasing_for: 4.0,
    searching_for: 30.0,
    wary_for: 60.0,
    call_takes: 1.2,
    investigators: 2,
    responders: 3,
};

const HARD: Difficulty = Difficulty {
    tau: 0.998,
    trust: 1.0,
    reaction_factor: 0.6,
    range_factor: 1.25,
    detection_factor: 1.5,
    run_factor: 1.75,
    suspicious_for: 20.0,
    chasing_for: 6.0,
    searching_for: 45.0,
    wary_for: 120.0,
    call_takes: 0.6,
    investigators: 2,
    responders: 4,
};

impl Preset {
    fn difficulty(self) -> Difficulty {
        match self {
            Self::Easy => EASY,
            Self::Normal => NORMAL,
            Self::Hard => HARD,
        }
    }

    pub(crate) fn belief(self) -> Params {
        let values = [self.difficulty().tau, self.difficulty().trust];
        SETTINGS.into_iter().zip(values).map(|(key, value)| (key.to_owned(), value.into())).collect()
    }

    pub(crate) fn alert(self, scale: Scale) -> Params {
        let difficulty = self.difficulty();
        let ticks = |seconds: f64| Value::from(scale.ticks(Seconds(seconds)));
        let values = [
            ("suspicious_for", ticks(difficulty.suspicious_for)),
            ("chasing_for", ticks(difficulty.chasing_for)),
            ("searching_for", ticks(difficulty.searching_for)),
            ("wary_for", ticks(difficulty.wary_for)),
            ("call_takes", ticks(difficulty.call_takes)),
            ("investigators", difficulty.investigators.into()),
            ("responders", difficulty.responders.into()),
        ];
        values.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// Lets a guard run, unless the scenario says how fast it does.
    pub(crate) fn set_run_speed(self, body: &mut Body) {
        body.run_speed.get_or_insert((body.speed * self.difficulty().run_factor).min(MAX_SPEED));
    }

    /// Gives eyes and cameras an awareness meter, or scales the `reaction` that they state. One whose `detection` is low
    /// stays as slow as that makes it on average, and one that is blind stays blind.
    pub(crate) fn set_reaction(self, sensor: &mut Spec, scale: Scale) {
        let given = |key: &str| sensor.params.get(key).and_then(Value::as_f64);
        let usual = (REACTION.0 / scale.tick_seconds()).max(given("detection").map_or(0.0, f64::recip));
        let reaction = given("reaction").unwrap_or(usual) * self.difficulty().reaction_factor;
        if EYES.contains(&sensor.kind.as_str()) && reaction.is_finite() {
            sensor.params.insert("reaction".to_owned(), widen(reaction.clamp(0.01, 1e6) as f32).into());
        }
    }

    /// Scales the `range` of `sensor`, and its `detection` unless it gets a meter, where it states them. Scaling never takes
    /// a value out of its bounds, nor further out if it already is.
    pub(crate) fn scale_sensor(self, sensor: &mut Spec, scale: Scale, registries: &Registries) {
        if matches!(self, Self::Normal) {
            return;
        }
        let Difficulty { range_factor: range, detection_factor: detection, .. } = self.difficulty();
        let stretch = |given: f64, factor: f64, least: f64, most: f64| {
            (given * factor).clamp(given.min(least), given.max(most))
        };
        if let Some(given) = sensor.params.get("range").and_then(Value::as_f64) {
            let description = registries.sensors.kinds().find(|(kind, _)| *kind == sensor.kind);
            let limit =
                description.and_then(|(_, kind)| kind.schema()?["properties"]["range"]["maximum"].as_f64());
            let most = f64::from(scale.cells(LONGEST_RANGE)).min(limit.unwrap_or(f64::INFINITY));
            sensor.params["range"] = stretch(given, range, 1.0, most).into();
        }
        if let Some(given) = sensor.params.get("detection").and_then(Value::as_f64)
            && !EYES.contains(&sensor.kind.as_str())
        {
            // The factor is for a tick of the default length, so that a preset is as hard at any other.
            let stretched = stretch(Scale::DEFAULT.chance_from(scale, given), detection, 0.01, 1.0);
            sensor.params["detection"] = scale.chance_from(Scale::DEFAULT, stretched).into();
        }
    }
}
