//! Difficulty levels: how readily guards talk, how far they believe one another, and how keen they are.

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

    /// Scales the `range` and `detection` that `sensor` gives.
    pub(crate) fn scale_sensor(self, sensor: &mut Spec) {
        let (range, detection) = match self {
            Self::Easy => (0.75, 0.6),
            Self::Normal => return,
            Self::Hard => (1.25, 1.5),
        };
        for (key, factor, bounds) in
            [("range", range, [1.0, LONGEST_RANGE]), ("detection", detection, [0.01, 1.0])]
        {
            if let Some(given) = sensor.params.get(key).and_then(|value| value.as_f64()) {
                sensor.params[key] =
                    (given * factor).clamp(given.min(bounds[0]), given.max(bounds[1])).into();
            }
        }
    }
}
