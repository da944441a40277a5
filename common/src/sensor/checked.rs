//! Checks that a user's sensor keeps the contract of [`Sensor`]. A filter would absorb a breach, and give plausible
//! but wrong figures.

use super::model::{FieldOfView, Footprint, Outline, Quarry, Sensed, Sensor, Vantage};
use crate::geometry::Point;
use crate::random::Stream;
use crate::stimulus::StimulusKind;

/// A score outside the footprint may be this far from the background, so that a footprint can cut off a thin tail.
const FOOTPRINT_TOLERANCE: f32 = 0.1;

#[derive(Debug)]
pub(super) struct CheckedSensor {
    kind: String,
    sensor: Box<dyn Sensor>,
}

impl CheckedSensor {
    pub(super) fn wrap(kind: &str, sensor: Box<dyn Sensor>) -> Box<dyn Sensor> {
        Box::new(Self { kind: kind.to_owned(), sensor })
    }
}

impl Sensor for CheckedSensor {
    fn read(&self, vantage: Vantage<'_>, quarry: &Quarry, stream: &mut Stream) -> Sensed {
        let sensed = self.sensor.read(vantage, quarry, stream);
        if let Sensed::Genuine(values) | Sensed::Spurious(values) = &sensed {
            assert!(
                !values.is_empty() && values.iter().all(|value| value.is_finite()),
                "the sensor `{}` read {values:?}; a detection needs at least one number, and all must be finite",
                self.kind
            );
        }
        sensed
    }

    fn score(&self, vantage: Vantage<'_>, reading: &[f32], xs: &[f32], ys: &[f32], out: &mut [f32]) {
        self.sensor.score(vantage, reading, xs, ys, out);
        let kind = &self.kind;
        let Footprint { bounds, background } = self.sensor.footprint(vantage, reading);
        for ((&x, &y), &score) in xs.iter().zip(ys).zip(&*out) {
            let point = Point::new(x, y);
            assert!(
                score.is_finite() && score >= 0.0,
                "the sensor `{kind}` scored {score} at {point} for the reading {reading:?}; a likelihood is from 0 to 1"
            );
            assert!(
                bounds.contains(point.cell()) || (score - background).abs() <= FOOTPRINT_TOLERANCE,
                "the sensor `{kind}` scored {score} at {point} for the reading {reading:?}, \
                 but its footprint says that the score there is {background}"
            );
        }
    }

    fn footprint(&self, vantage: Vantage<'_>, reading: &[f32]) -> Footprint {
        self.sensor.footprint(vantage, reading)
    }

    fn reading_len(&self) -> Option<usize> {
        self.sensor.reading_len()
    }

    fn position_in(&self, reading: &[f32]) -> Option<Point> {
        self.sensor.position_in(reading)
    }

    fn field_of_view(&self) -> Option<FieldOfView> {
        self.sensor.field_of_view()
    }

    fn is_visual(&self) -> bool {
        self.sensor.is_visual()
    }

    fn has_night_vision(&self) -> bool {
        self.sensor.has_night_vision()
    }

    fn stimulus(&self) -> StimulusKind {
        self.sensor.stimulus()
    }

    fn noticing_rate(&self, vantage: Vantage<'_>, quarry: &Quarry) -> Option<f32> {
        let rate = self.sensor.noticing_rate(vantage, quarry)?;
        assert!(rate >= 0.0, "the sensor `{}` has the noticing rate {rate}; a rate is 0 or more", self.kind);
        Some(rate)
    }

    fn noticing_rate_if_exposed(&self, vantage: Vantage<'_>, quarry: &Quarry, exposure: f32) -> Option<f32> {
        self.sensor.noticing_rate_if_exposed(vantage, quarry, exposure)
    }

    fn outline(&self) -> Option<Outline> {
        self.sensor.outline()
    }
}
