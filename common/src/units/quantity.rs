//! Quantities such as `"0.5 m/s"`: parsing them, and converting them to cells and ticks.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Scale;
use crate::spec::Invalid;

/// What a parameter measures, and so which quantities a scenario may give for it.
///
/// A kind's parameter declares its dimension in its schema. The loader then converts quantities and the parameter's
/// default, so the kind's builder gets only cells and ticks.
///
/// ```
/// use posse_common::units::Dimension;
///
/// #[derive(schemars::JsonSchema)]
/// struct Lamp {
///     #[schemars(extend("dimension" = Dimension::Length))]
///     range: f32,
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Dimension {
    /// Cells, or `"4 m"`.
    Length,
    /// Cells a tick, or `"0.5 m/s"`.
    Speed,
    /// Degrees, or `"1.57 rad"`.
    Angle,
    /// Degrees a tick, or `"90 deg/s"`.
    AngleRate,
    /// Ticks, or `"30 s"`.
    Duration,
    /// A duration that waits for radio traffic. A longer tick does not lower its default number of ticks.
    Timeout,
    /// A probability in each tick, or the rate of a Poisson process, as in `"3 /s"`.
    Chance,
    /// Bytes a tick, or `"2 kB/s"`.
    DataRate,
    /// The standard deviation of a random walk's step: cells, `"0.1 m"`, or `"0.5 m/s"` for the deviation after 1 s.
    StepLength,
    /// The same for a heading: degrees, `"0.2 rad"`, or `"30 deg/s"` for the deviation after 1 s.
    StepAngle,
}

/// What a unit measures, apart from any time that it is divided by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Base {
    Metres,
    Degrees,
    Seconds,
    Bytes,
    Events,
}

/// The spellings of each unit, with its size.
const UNITS: [(&[&str], Base, f64); 16] = [
    (&["m", "metre", "metres", "meter", "meters"], Base::Metres, 1.0),
    (&["cm"], Base::Metres, 0.01),
    (&["mm"], Base::Metres, 0.001),
    (&["km"], Base::Metres, 1000.0),
    (&["ft"], Base::Metres, 0.3048),
    (&["deg", "°", "degree", "degrees"], Base::Degrees, 1.0),
    (&["rad"], Base::Degrees, 180.0 / std::f64::consts::PI),
    (&["s", "sec", "second", "seconds"], Base::Seconds, 1.0),
    (&["ms"], Base::Seconds, 0.001),
    (&["min", "minute", "minutes"], Base::Seconds, 60.0),
    (&["h", "hour", "hours"], Base::Seconds, 3600.0),
    (&["B"], Base::Bytes, 1.0),
    (&["kB"], Base::Bytes, 1000.0),
    (&["bit"], Base::Bytes, 0.125),
    (&["kbit"], Base::Bytes, 125.0),
    (&[""], Base::Events, 1.0),
];

/// A number with a unit.
///
/// ```
/// use posse_common::units::{Dimension, Quantity, Scale};
///
/// let speed: Quantity = "1.5 m/s".parse()?;
/// assert_eq!(speed.convert(Dimension::Speed, Scale::new(0.25, 0.5)?)?, 3.0);
/// # Ok::<(), posse_common::spec::Invalid>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    /// In the base's own unit.
    amount: f64,
    base: Base,
    /// The seconds that the amount is divided by, if this is a rate.
    per_seconds: Option<f64>,
}

impl Quantity {
    /// Parses `text`, and converts it to cells and ticks. An error says what `dimension` expects.
    pub fn read(text: &str, dimension: Dimension, scale: Scale) -> Result<f64, Invalid> {
        let explain = |bad: Invalid| Invalid::new(format!("{bad}; expected {}", dimension.description()));
        text.parse::<Self>().map_err(explain)?.convert(dimension, scale)
    }

    /// Parses a length, and returns its metres.
    pub fn read_metres(text: &str) -> Result<f64, Invalid> {
        Self::read(text, Dimension::Length, Scale::DEFAULT)
    }

    /// Parses a duration, and returns its seconds.
    pub fn read_seconds(text: &str) -> Result<f64, Invalid> {
        Self::read(text, Dimension::Duration, Scale::new(1.0, 1.0)?)
    }

    /// The quantity in cells, ticks, degrees and bytes. A duration is not rounded to whole ticks.
    pub fn convert(self, dimension: Dimension, scale: Scale) -> Result<f64, Invalid> {
        use Dimension::*;
        let amount = if self.base == Base::Metres { self.amount / scale.cell_metres() } else { self.amount };
        let share_in_a_tick = self.per_seconds.map(|seconds| scale.tick_seconds() / seconds);
        Ok(match (dimension, self.base, share_in_a_tick) {
            (Length | StepLength, Base::Metres, None) | (Angle | StepAngle, Base::Degrees, None) => amount,
            (Duration | Timeout, Base::Seconds, None) => amount / scale.tick_seconds(),
            (Speed, Base::Metres, Some(share))
            | (AngleRate, Base::Degrees, Some(share))
            | (DataRate, Base::Bytes, Some(share)) => amount * share,
            (StepLength, Base::Metres, Some(share)) | (StepAngle, Base::Degrees, Some(share)) => {
                amount * share.sqrt()
            }
            (Chance, Base::Events, Some(share)) => -libm::expm1(-amount * share),
            _ => {
                return Err(Invalid::new(format!(
                    "expected {}, not {}",
                    dimension.description(),
                    self.kind()
                )));
            }
        })
    }

    /// Whether the quantity is a length or a speed.
    pub fn is_spatial(self) -> bool {
        self.base == Base::Metres
    }

    fn kind(self) -> &'static str {
        match (self.base, self.per_seconds.is_some()) {
            (Base::Metres, false) => "a length",
            (Base::Metres, true) => "a speed",
            (Base::Degrees, false) => "an angle",
            (Base::Degrees, true) => "an angle rate",
            (Base::Seconds, false) => "a duration",
            (Base::Seconds, true) => "a ratio of durations",
            (Base::Bytes, false) => "a size in bytes",
            (Base::Bytes, true) => "a data rate",
            (Base::Events, _) => "a rate of events",
        }
    }
}

impl FromStr for Quantity {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let problem = |what: &str| Invalid::new(format!("`{}` {what}", text.escape_debug()));
        // No unit starts with an e, so an e is always that of an exponent.
        let is_numeric = |symbol: char| symbol.is_ascii_digit() || "+-.eE".contains(symbol);
        let unit = text.trim().trim_start_matches(is_numeric);
        let number = text.trim().strip_suffix(unit).and_then(|number| number.parse::<f64>().ok());
        let number = number.filter(|number| number.is_finite());
        let number = number.ok_or_else(|| problem("does not start with a number"))?;
        let (numerator, denominator) = match unit.trim() {
            "" => return Err(problem("has no unit; a bare number goes without quotes")),
            "Hz" => ("", Some("s")),
            unit => unit.split_once('/').map_or((unit, None), |(above, below)| (above, Some(below))),
        };
        let find = |name: &str| {
            let unit = UNITS.iter().find(|(spellings, ..)| spellings.contains(&name.trim()));
            unit.map(|&(_, base, size)| (base, size)).ok_or_else(|| problem("has an unknown unit"))
        };
        let (base, size) = find(numerator)?;
        let per_seconds = match denominator.map(find).transpose()? {
            None => None,
            Some((Base::Seconds, seconds)) => Some(seconds),
            Some(_) => return Err(problem("is divided by something other than a time")),
        };
        Ok(Self { amount: number * size, base, per_seconds })
    }
}

impl Dimension {
    /// What a value of this dimension may be, in words.
    pub fn description(self) -> &'static str {
        match self {
            Self::Length => r#"a length such as "4 m""#,
            Self::Speed => r#"a speed such as "0.5 m/s""#,
            Self::Angle => r#"an angle such as "90 deg""#,
            Self::AngleRate => r#"an angle rate such as "90 deg/s""#,
            Self::Duration | Self::Timeout => r#"a duration such as "30 s""#,
            Self::Chance => r#"a rate of events such as "3 /s""#,
            Self::DataRate => r#"a data rate such as "2 kB/s""#,
            Self::StepLength => r#"a length such as "0.1 m", or a spread such as "0.5 m/s""#,
            Self::StepAngle => r#"an angle such as "15 deg", or a spread such as "30 deg/s""#,
        }
    }

    /// The value at `scale` that is physically the same as `value` at [`Scale::DEFAULT`].
    pub fn rescale(self, value: f64, scale: Scale) -> f64 {
        let cell = scale.cell_metres();
        let tick = scale.tick_seconds() / Scale::DEFAULT.tick_seconds();
        match self {
            Self::Length => value / cell,
            Self::Speed => value * tick / cell,
            Self::Angle => value,
            Self::AngleRate | Self::DataRate => value * tick,
            Self::Duration => value / tick,
            Self::Timeout => value / tick.min(1.0),
            Self::Chance => scale.chance_from(Scale::DEFAULT, value),
            Self::StepLength => value * tick.sqrt() / cell,
            Self::StepAngle => value * tick.sqrt(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Dimension::*;
    use super::*;

    fn read(text: &str, dimension: Dimension) -> Result<f64, String> {
        Quantity::read(text, dimension, Scale::new(0.25, 0.5).unwrap()).map_err(|bad| bad.to_string())
    }

    #[test]
    fn each_dimension_converts_to_cells_and_ticks() {
        let cases = [
            ("4 m", Length, 16.0),
            (" 50cm ", Length, 2.0),
            ("1e-3 km", Length, 4.0),
            ("3.6 km / h", Speed, 2.0),
            ("-3.141592653589793 rad", Angle, -180.0),
            ("90°/s", AngleRate, 45.0),
            ("2 min", Duration, 240.0),
            ("250 ms", Timeout, 0.5),
            ("2 /s", Chance, 0.632_120_558_8),
            ("2 Hz", Chance, 0.632_120_558_8),
            ("9.6 kbit/s", DataRate, 600.0),
            ("0.5 m", StepLength, 2.0),
            ("1 m/s", StepLength, 2.828_427_124_7),
            ("30 deg/s", StepAngle, 21.213_203_435_6),
        ];
        for (text, dimension, expected) in cases {
            assert!((read(text, dimension).unwrap() - expected).abs() < 1e-9, "{text}");
        }
    }

    #[test]
    fn an_error_says_what_was_expected() {
        let expected = r#"expected a speed such as "0.5 m/s""#;
        assert_eq!(read("4 m", Speed), Err(format!("{expected}, not a length")));
        assert_eq!(read("4 knots", Speed), Err(format!("`4 knots` has an unknown unit; {expected}")));
        for text in ["", "fast", "4", "1e999 m/s", "0,5 m/s", "4 m/m", "4 m/", "4 m/s/s", "--4 m/s"] {
            assert!(read(text, Speed).unwrap_err().ends_with(expected), "{text}");
        }
    }

    proptest! {
        #[test]
        fn no_text_makes_the_parser_panic(text in r"[-+0-9.eE ]{0,6}\PC{0,6}") {
            prop_assert!(text.parse::<Quantity>().map_or(true, |_| text.contains(|c: char| c.is_ascii_digit())));
        }

        #[test]
        fn a_rescaled_default_is_the_same_quantity(amount in 0.01..20.0, cell in 0.01..10.0, tick in 0.01..2.0) {
            let scale = Scale::new(cell, tick).unwrap();
            let units = [
                (Length, "m"), (Speed, "m/s"), (Angle, "rad"), (AngleRate, "deg/s"), (Duration, "s"), (Chance, "/s"),
                (DataRate, "B/s"), (StepLength, "m/s"), (StepAngle, "deg/s"),
            ];
            for (dimension, unit) in units {
                let at = |scale| Quantity::read(&format!("{amount} {unit}"), dimension, scale).unwrap();
                prop_assert!((dimension.rescale(at(Scale::DEFAULT), scale) / at(scale) - 1.0).abs() < 1e-9);
            }
        }
    }
}
