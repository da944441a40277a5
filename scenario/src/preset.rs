//! Difficulty presets: how readily guards send (`tau`), how far they trust one another, and how good their sensors are.

use posse_agent_core::Registries;
use posse_common::spec::{Params, Spec};
use posse_common::units::{Metres, Scale};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The belief settings that a preset gives defaults for.
pub(crate) const SETTINGS: [&str; 2] = ["tau", "trust"];
/// No range is stretched beyond this, nor beyond the limit of its kind of sensor.
const LONGEST_RANGE: Metres = Metres(100.0);

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Preset {
    Easy,
    Normal,
    Hard,
}

impl Preset {
    pub(crate) fn belief(self) -> Params {
        let values = match self {
            Self::Easy => [0.5, 0.4],
            Self::Normal => [0.9, 0.8],
            Self::Hard => [0.985, 1.0],
        };
        SETTINGS.into_iter().zip(values).map(|(key, value)| (key.to_owned(), value.into())).collect()
    }

    /// Scales the `range` and `detection` of `sensor`, where it states them. Scaling never takes a value out of its
    /// bounds, nor further out if it already is.
    pub(crate) fn scale_sensor(self, sensor: &mut Spec, scale: Scale, registries: &Registries) {
        let (range, detection) = match self {
            Self::Easy => (0.75, 0.6),
            Self::Normal => return,
            Self::Hard => (1.25, 1.5),
        };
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
        if let Some(given) = sensor.params.get("detection").and_then(Value::as_f64) {
            // The factor is for a tick of the default length, so that a preset is as hard at any other.
            let stretched = stretch(Scale::DEFAULT.chance_from(scale, given), detection, 0.01, 1.0);
            sensor.params["detection"] = scale.chance_from(Scale::DEFAULT, stretched).into();
        }
    }
}
