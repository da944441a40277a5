//! The awareness meter, which makes noticing a target take time. It involves no chance, so the same approach gives the
//! same timing.

use serde::{Deserialize, Serialize};

use super::model::{Quarry, Sensed, Sensor, Vantage};
use crate::random::Stream;
use crate::units::{Scale, Seconds};

/// The time in which a full meter drains.
const DRAIN_TIME: Seconds = Seconds(5.0);
/// Once a guard has a glimpse it peers at the place, and the meter fills at least as fast as from empty in this time.
const PEERING_TIME: Seconds = Seconds(8.0);
/// The levels that mean something to a guard: a sighting, a sighting if it is wary, and a glimpse.
const STEPS: [f32; 3] = [1.0, 0.67, AwarenessMeter::GLIMPSE];

/// How far one sensor has got with noticing one target. Whoever owns the world keeps one for each such pair, and takes
/// the sensor's readings through it.
///
/// ```
/// use posse_common::geometry::{Point, Pose};
/// use posse_common::random::Seed;
/// use posse_common::sensor::{AwarenessMeter, Quarry, Sensed, Vantage, builtin_sensors};
/// use posse_common::spec::Spec;
///
/// let grid = "..........".parse()?;
/// let vantage = Vantage::new(&grid, Pose { position: Point::new(0.5, 0.5), heading: 0.0 });
/// let eyes = builtin_sensors().build(&Spec::new("cone").with("reaction", 15))?;
/// let (thief, mut stream) = (Quarry::at(Point::new(8.5, 0.5)), Seed(1).stream("eyes"));
///
/// let mut meter = AwarenessMeter::default();
/// let unnoticed = (0..).take_while(|_| meter.read(&*eyes, vantage, &thief, &mut stream) == Sensed::Nothing).count();
/// assert_eq!(unnoticed, 3);
/// # Ok::<(), posse_common::spec::Invalid>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AwarenessMeter {
    level: f32,
}

impl AwarenessMeter {
    /// From this level the sensor returns readings.
    pub const GLIMPSE: f32 = 0.3;

    /// From 0 to 1. It stays at 0 for a sensor that detects by chance.
    pub fn level(self) -> f32 {
        self.level
    }

    /// The level as a guard may know it, rounded down to 0, 0.3, 0.67 or 1. The exact level would give away a target that
    /// the guard has not noticed, and mark a false alarm.
    pub fn perceived_level(self) -> f32 {
        STEPS.into_iter().find(|&step| self.level >= step).unwrap_or(0.0)
    }

    /// Fills the meter by a [noticing rate](Sensor::noticing_rate) for one tick, or drains it if that is 0.
    pub fn advance(&mut self, rate: f32, scale: Scale) {
        let over = |time: Seconds| 1.0 / scale.ticks(time) as f32;
        let change = match rate {
            0.0 => -over(DRAIN_TIME),
            _ if self.level >= Self::GLIMPSE => rate.max(over(PEERING_TIME)),
            _ => rate,
        };
        self.level = (self.level + change).clamp(0.0, 1.0);
    }

    /// Fills or drains the meter for one tick, and returns that tick's reading.
    pub fn read(
        &mut self,
        sensor: &dyn Sensor,
        vantage: Vantage<'_>,
        quarry: &Quarry,
        stream: &mut Stream,
    ) -> Sensed {
        let sensed = sensor.read(vantage, quarry, stream);
        let Some(rate) = sensor.noticing_rate(vantage, quarry) else { return sensed };
        self.advance(rate, vantage.grid.scale());
        // A reading that came with a lower level would be marked as false.
        if matches!(sensed, Sensed::Spurious(_)) {
            self.level = self.level.max(Self::GLIMPSE);
        }
        if self.level < Self::GLIMPSE { Sensed::Nothing } else { sensed }
    }
}
