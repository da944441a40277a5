//! Converts the durations and positions of `posse ctl` to the ticks and cells of the running world.

use std::str::FromStr;

use posse_common::geometry::Point;
use posse_common::spec::Invalid;
use posse_common::survey::Survey;
use posse_common::units::{Dimension, Quantity, Scale};
use posse_proto::v1::Scene;

/// An argument that is a bare number or has a unit.
#[derive(Clone, Copy, Debug)]
pub(super) enum Measure<T> {
    Bare(T),
    WithUnit(Quantity),
}

impl<T> Measure<T> {
    pub(super) fn has_unit(&self) -> bool {
        matches!(self, Self::WithUnit(_))
    }
}

impl<T: FromStr<Err: ToString>> FromStr for Measure<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.ends_with(char::is_alphabetic) {
            return text.parse().map(Self::WithUnit).map_err(|bad: Invalid| bad.to_string());
        }
        text.parse().map(Self::Bare).map_err(|bad: T::Err| bad.to_string())
    }
}

/// What a world's cells and ticks stand for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct WorldUnits {
    scale: Scale,
    survey: Option<Survey>,
}

impl WorldUnits {
    pub(super) fn of(scene: Scene) -> Result<Self, Invalid> {
        let grid = scene.grid.unwrap_or_default();
        let survey = scene.survey.map(|survey| Survey {
            resolution: survey.resolution,
            origin: [survey.x, survey.y, survey.yaw],
            rows: grid.height,
        });
        Ok(Self { scale: grid.scale.map(Scale::try_from).transpose()?.unwrap_or_default(), survey })
    }

    /// A duration above zero is at least one tick.
    pub(super) fn ticks(self, duration: Measure<u32>) -> Result<u32, Invalid> {
        match duration {
            Measure::Bare(ticks) => Ok(ticks),
            Measure::WithUnit(time) => {
                let ticks = time.convert(Dimension::Duration, self.scale)?;
                Ok(if ticks > 0.0 { ticks.round().max(1.0) as u32 } else { 0 })
            }
        }
    }

    pub(super) fn cells(self, length: Measure<f32>) -> Result<f32, Invalid> {
        match length {
            Measure::Bare(cells) => Ok(cells),
            Measure::WithUnit(length) => {
                let cell_metres = self.survey.map_or(self.scale.cell_metres(), |survey| survey.resolution);
                Ok((length.convert(Dimension::Length, Scale::DEFAULT)? / cell_metres) as f32)
            }
        }
    }

    pub(super) fn position(self, x: Measure<f32>, y: Measure<f32>) -> Result<Point, Invalid> {
        match (x, y) {
            (Measure::Bare(x), Measure::Bare(y)) => Ok(Point::new(x, y)),
            (Measure::WithUnit(x), Measure::WithUnit(y)) => {
                let [x, y] = [x, y].map(|length| length.convert(Dimension::Length, Scale::DEFAULT));
                Ok(Survey::locate(self.survey, [x?, y?]))
            }
            _ => Err(Invalid::new("give both x and y with a unit, or both in cells")),
        }
    }
}
