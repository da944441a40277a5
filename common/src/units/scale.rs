//! The size of a cell and the length of a tick, and the types of the cores' physical constants.

use serde::{Deserialize, Serialize};

use crate::spec::{Invalid, within};

/// A length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metres(pub f32);

/// An area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SquareMetres(pub f32);

/// A duration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seconds(pub f64);

/// A wait for radio traffic, in seconds. A message takes a whole tick however long that is, so a timeout never has
/// fewer ticks than it has at [`Scale::DEFAULT`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timeout(pub f64);

/// What a cell and a tick stand for.
///
/// ```
/// use posse_common::units::{Metres, Scale, Seconds};
///
/// let scale = Scale::new(0.25, 0.5)?;
/// assert_eq!((scale.cells(Metres(4.0)), scale.ticks(Seconds(3.0))), (16.0, 6));
/// # Ok::<(), posse_common::spec::Invalid>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedScale")]
pub struct Scale {
    cell_metres: f64,
    tick_seconds: f64,
}

#[derive(Deserialize)]
struct UncheckedScale {
    cell_metres: f64,
    tick_seconds: f64,
}

impl Scale {
    /// Cells of 1 m and ticks of 0.1 s. Every default that is given in cells and ticks is for this scale.
    pub const DEFAULT: Self = Self { cell_metres: 1.0, tick_seconds: 0.1 };

    /// Fails unless a cell is from a micrometre to 10,000 km, and a tick from a millisecond to an hour.
    pub fn new(cell_metres: f64, tick_seconds: f64) -> Result<Self, Invalid> {
        within("", cell_metres, 1e-6..=1e10).map_err(|bad| bad.under("cell_metres"))?;
        within("", tick_seconds, 0.001..=3600.0).map_err(|bad| bad.under("tick_seconds"))?;
        Ok(Self { cell_metres, tick_seconds })
    }

    /// The side of a cell, in metres.
    pub fn cell_metres(self) -> f64 {
        self.cell_metres
    }

    /// The simulated length of a tick, in seconds.
    pub fn tick_seconds(self) -> f64 {
        self.tick_seconds
    }

    /// Whether this is [`Scale::DEFAULT`].
    pub fn is_default(&self) -> bool {
        *self == Self::DEFAULT
    }

    /// A length in cells.
    pub fn cells(self, length: Metres) -> f32 {
        (f64::from(length.0) / self.cell_metres) as f32
    }

    /// An area in cells.
    pub fn area(self, area: SquareMetres) -> usize {
        (f64::from(area.0) / (self.cell_metres * self.cell_metres)).round().max(1.0) as usize
    }

    /// A duration in whole ticks, and at least one.
    pub fn ticks(self, duration: Seconds) -> u64 {
        (duration.0 / self.tick_seconds).round().max(1.0) as u64
    }

    /// The seconds that `ticks` last, rounded to a nanosecond so that they print as a person would write them.
    pub fn seconds(self, ticks: f64) -> f64 {
        (ticks * self.tick_seconds * 1e9).round() / 1e9
    }

    /// A timeout in whole ticks.
    pub fn timeout(self, timeout: Timeout) -> u64 {
        self.ticks(Seconds(timeout.0)).max(Self::DEFAULT.ticks(Seconds(timeout.0)))
    }

    /// The amount in one tick of something that comes at `per_second`.
    pub fn per_tick(self, per_second: f64) -> f64 {
        per_second * self.tick_seconds
    }

    /// The chance in one tick of an event whose chance in one tick of `other` is `chance`.
    pub fn chance_from(self, other: Self, chance: f64) -> f64 {
        if self.tick_seconds == other.tick_seconds {
            return chance;
        }
        1.0 - libm::pow(1.0 - chance, self.tick_seconds / other.tick_seconds)
    }
}

impl Default for Scale {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl TryFrom<UncheckedScale> for Scale {
    type Error = Invalid;

    fn try_from(unchecked: UncheckedScale) -> Result<Self, Invalid> {
        Self::new(unchecked.cell_metres, unchecked.tick_seconds)
    }
}
