//! Difficulty presets: how readily guards send (`tau`), how far they trust one another, and how good their sensors are.

use posse_common::spec::{Params, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The belief settings that a preset gives defaults for.
pub(crate) const SETTINGS: [&str; 2] = ["tau", "trust"];
/// No range is stretched beyond this many cells, since some kinds of sensor have a limit.
const LONGEST_RANGE: f64 = 100.0;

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
    pub(crate) fn scale_sensor(self, sensor: &mut Spec) {
        let (range, detection) = match self {
            Self::Easy => (0.75, 0.6),
            Self::Normal => return,
            Self::Hard => (1.25, 1.5),
        };
        let scalings = [("range", range, [1.0, LONGEST_RANGE]), ("detection", detection, [0.01, 1.0])];
        for (key, factor, [least, most]) in scalings {
            if let Some(given) = sensor.params.get(key).and_then(|value| value.as_f64()) {
                sensor.params[key] = (given * factor).clamp(given.min(least), given.max(most)).into();
            }
        }
    }
}
