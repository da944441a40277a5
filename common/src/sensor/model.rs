//! The [`Sensor`] trait, and what its methods take and return.

use std::collections::VecDeque;
use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use crate::geometry::{CellBox, Point, Pose};
use crate::grid::Grid;
use crate::limits::MAX_TRAIL;
use crate::random::Stream;
use crate::registry::Registry;
use crate::spec::Invalid;
use crate::stimulus::StimulusKind;
use crate::units::Scale;

/// A target that is slower than this, in metres a second, is standing still.
const STILL_BELOW: f32 = 0.05;

/// Sensor builders by kind.
pub type SensorRegistry = Registry<dyn Sensor>;

/// One way of sensing a target. A reading is a short list of numbers, and an empty list means that
/// nothing was sensed, which is evidence too.
///
/// ```
/// use posse_common::geometry::{Point, Pose};
/// use posse_common::sensor::{Vantage, builtin_sensors};
/// use posse_common::spec::Spec;
///
/// let grid = "......".parse()?;
/// let pose = Pose { position: Point::new(2.5, 0.5), heading: 0.0 };
/// let cone = builtin_sensors().build(&Spec::new("cone"))?;
///
/// // An empty reading makes the cell in front of the guard less likely, but not the cell behind.
/// let mut scores = [0.0; 2];
/// cone.score(Vantage::new(&grid, pose), &[], &[4.5, 0.5], &[0.5, 0.5], &mut scores);
/// assert!(scores[0] < 0.5 && scores[1] == 1.0);
/// # Ok::<(), posse_common::spec::Invalid>(())
/// ```
pub trait Sensor: Debug + Send + Sync {
    /// Draws one tick's reading of `quarry`, with misses, noise and false alarms. Only a sensor whose readings a game
    /// makes itself may leave this out.
    fn read(&self, _vantage: Vantage<'_>, _quarry: &Quarry, _stream: &mut Stream) -> Sensed {
        Sensed::Nothing
    }

    /// Writes to `out` the likelihood of `reading` for a target at each position. It is scaled so that
    /// the best conceivable position scores 1, which makes surprise comparable between sensors.
    fn score(&self, vantage: Vantage<'_>, reading: &[f32], xs: &[f32], ys: &[f32], out: &mut [f32]);

    /// The box of cells in which the score of `reading` can differ from a constant background.
    fn footprint(&self, vantage: Vantage<'_>, reading: &[f32]) -> Footprint;

    /// How many numbers a detection has, if that is fixed. A caller's readings are checked against it.
    fn reading_len(&self) -> Option<usize> {
        None
    }

    /// The place that `reading` names, if it names one. A guard in a game then believes a sighting that its map cannot
    /// explain.
    fn position_in(&self, _reading: &[f32]) -> Option<Point> {
        None
    }

    /// What the sensor covers, if that depends on which way its bearer faces.
    fn field_of_view(&self) -> Option<FieldOfView> {
        None
    }

    /// Whether the sensor is visual, so that a decoy cannot trigger it. A guard protects a precise sighting by such a
    /// sensor from its peers' messages. The default is true for a sensor that has a field of view.
    fn is_visual(&self) -> bool {
        self.field_of_view().is_some()
    }

    /// Whether the sensor's shape of sight shows a fallen guard in the dark.
    fn has_night_vision(&self) -> bool {
        false
    }

    /// What a detection by this sensor means to a guard. The default is a sighting if the sensor is visual, and
    /// otherwise a signal.
    fn stimulus(&self) -> StimulusKind {
        if self.is_visual() { StimulusKind::Sighting } else { StimulusKind::Signal }
    }

    /// The share of an [`AwarenessMeter`](super::AwarenessMeter) that `quarry` fills in this tick, if the sensor takes
    /// time to notice a target.
    fn noticing_rate(&self, _vantage: Vantage<'_>, _quarry: &Quarry) -> Option<f32> {
        None
    }

    /// As [`Sensor::noticing_rate`], if a game has worked out the target's `exposure`, from 0 to 1.
    #[doc(hidden)]
    fn noticing_rate_if_exposed(
        &self,
        _vantage: Vantage<'_>,
        _quarry: &Quarry,
        _exposure: f32,
    ) -> Option<f32> {
        None
    }

    /// The shape that the viewer draws for the sensor. A guard also sees fixtures and unknown ground within a shape of sight.
    fn outline(&self) -> Option<Outline> {
        self.field_of_view().map(|view| Outline::Sight { view, fade: None })
    }
}

impl dyn Sensor {
    /// Fails unless `values` has the form of one of this sensor's readings. A filter would take it for no information.
    pub fn check_reading(&self, values: &[f32]) -> Result<(), Invalid> {
        if !values.iter().all(|value| value.is_finite()) {
            return Err(Invalid::new(format!("{values:?} is not finite")));
        }
        match self.reading_len() {
            Some(length) if !values.is_empty() && values.len() != length => {
                Err(Invalid::new(format!("a detection has the length {length}, and {values:?} does not")))
            }
            _ => Ok(()),
        }
    }
}

/// The ground that a sensor covers. Lengths are in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outline {
    /// Whatever its bearer has a line of sight to.
    Sight {
        /// The wedge, which may be a whole turn.
        view: FieldOfView,
        /// The distance at which the chance of detection has halved.
        fade: Option<f32>,
    },
    /// The beam of a torch. A sensor with this outline gives readings only while its bearer has it lit.
    Torch(FieldOfView),
    /// Noises within this path length.
    Earshot(f32),
    /// Everything within this distance.
    Disc(f32),
    /// A line of this length along the heading, which anything opaque stops.
    Beam(f32),
    /// A square with this side.
    Square(f32),
}

/// The map and the pose from which a sensor takes a reading.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Vantage<'a> {
    /// The map.
    pub grid: &'a Grid,
    /// The bearer's pose.
    pub pose: Pose,
}

impl<'a> Vantage<'a> {
    /// Creates the vantage of a sensor at `pose`.
    pub fn new(grid: &'a Grid, pose: Pose) -> Self {
        Self { grid, pose }
    }
}

/// The ground truth about a target, from which sensors draw their readings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Quarry {
    /// The target's position.
    pub position: Point,
    /// The target's past positions, one for each tick, latest first.
    pub trail: VecDeque<Point>,
    /// This tick's noises that a listener could mistake for the target.
    pub noises: Vec<Sound>,
    /// The loudness of the target's footsteps, as for a [`Sound`]. At 0 they are as quiet as listeners assume.
    pub footfall: f32,
}

impl Quarry {
    /// A target that has just appeared at `position`.
    pub fn at(position: Point) -> Self {
        Self { position, ..Self::default() }
    }

    /// Advances one tick: adds the current position to the trail, and moves the target to `position`.
    pub fn move_to(&mut self, position: Point) {
        self.trail.truncate(MAX_TRAIL - 1);
        self.trail.push_front(std::mem::replace(&mut self.position, position));
    }

    /// The speed of the target's last move, in metres a second, if it has a trail.
    pub(super) fn speed(&self, scale: Scale) -> Option<f32> {
        let cells = self.trail.front()?.distance(self.position);
        Some(cells * (scale.cell_metres() / scale.tick_seconds()) as f32)
    }

    /// Whether the target is known to be standing still.
    pub(super) fn is_still(&self, scale: Scale) -> bool {
        self.speed(scale).is_some_and(|speed| speed < STILL_BELOW)
    }
}

/// A noise that no target made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sound {
    /// The position of the noise.
    pub at: Point,
    /// The probability of hearing the noise is `loudness * (1 - path length / listener's range)`, capped at 1.
    pub loudness: f32,
}

impl Sound {
    /// The loudness of a thrown stone, and the default loudness of a noise.
    pub const STONE: f32 = 4.0;
    /// The [`Quarry::footfall`] of a runner, in a tick of the default length.
    pub const RUNNING: f64 = 0.5;
    /// The greatest loudness allowed.
    pub const MAX_LOUDNESS: f32 = 1000.0;
}

/// A reading with its true cause. The guard receives only the numbers.
#[derive(Clone, Debug, PartialEq)]
pub enum Sensed {
    /// Nothing was sensed.
    Nothing,
    /// The target caused this reading.
    Genuine(Vec<f32>),
    /// A false alarm or a decoy caused this reading.
    Spurious(Vec<f32>),
}

impl Sensed {
    /// The reading as the guard gets it.
    pub fn into_reading(self) -> Vec<f32> {
        match self {
            Self::Nothing => Vec::new(),
            Self::Genuine(reading) | Self::Spurious(reading) => reading,
        }
    }
}

/// The region in which a reading is informative. Outside `bounds`, every position scores `background`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    /// The cells that may score something else.
    pub bounds: CellBox,
    /// The score everywhere else.
    pub background: f32,
}

/// The wedge that a directed sensor covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FieldOfView {
    /// The full opening angle, in degrees.
    pub angle: f32,
    /// The range in cells, which may be infinite.
    pub range: f32,
}
