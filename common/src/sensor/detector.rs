//! The detector model that most sensors share: a coverage area, a measured quantity and error rates.
//!
//! A false alarm takes the place of a real reading, so the likelihood of a reading z is
//! `false_alarm * u(z) + (1 - false_alarm) * detection * exposure(x) * g(z | x)`, where u is the density of
//! false alarms and g that of the noise.

use std::f32::consts::{PI, TAU};
use std::fmt::Debug;

use super::noticing::{MIN_EXPOSURE, Noticing};
use super::scoring::{NOISE_REACH, fit_bearing, fit_distance, keep_within, multiply_positive, rescale};
use super::{FieldOfView, Footprint, Outline, Quarry, Sensed, Sensor, Vantage};
use crate::geometry::{CellBox, Point, normal_angle};
use crate::random::Stream;
use crate::simd::dispatch;
use crate::stimulus::StimulusKind;

/// The points that are scored at a time where a second column is needed, so that it fits on the stack.
const CHUNK: usize = 256;

/// The area in which a sensor can detect a target.
pub(super) trait Coverage: Debug + Send + Sync + 'static {
    /// How exposed a target is at each point, from 0 to 1.
    fn exposure(&self, vantage: Vantage<'_>) -> impl Fn(Point) -> f32;

    /// Multiplies each of `values` by the exposure of its point. Only the points within reach are looked at one by one.
    fn attenuate(&self, vantage: Vantage<'_>, xs: &[f32], ys: &[f32], values: &mut [f32]) {
        // The margin allows for rounding.
        dispatch!(keep_within(vantage.pose.position, 1.001 * self.reach(vantage), (xs, ys), values));
        multiply_positive((xs, ys), values, || self.exposure(vantage));
    }

    /// The distance beyond which exposure is 0.
    fn reach(&self, vantage: Vantage<'_>) -> f32;

    /// The cells outside which exposure is 0.
    fn bounds(&self, vantage: Vantage<'_>) -> CellBox {
        CellBox::around(vantage.pose.position, self.reach(vantage))
    }

    /// The opening angle in degrees, if the sensor points along its bearer's heading.
    fn opening(&self) -> Option<f32> {
        None
    }

    /// Whether the sensor is visual.
    fn needs_line_of_sight(&self) -> bool {
        false
    }

    /// Whether the sensor sees as well in the dark as in the light.
    fn has_night_vision(&self) -> bool {
        false
    }

    /// What a detection means to a guard.
    fn stimulus(&self) -> StimulusKind {
        if self.needs_line_of_sight() { StimulusKind::Sighting } else { StimulusKind::Signal }
    }

    /// The sensor's reaction time in ticks, if it fills an awareness meter and does not detect by chance.
    fn reaction(&self) -> Option<f32> {
        None
    }

    /// The shape of the coverage, unless it is a disc.
    fn outline(&self) -> Option<Outline> {
        None
    }

    /// How exposed the real target is, where that depends on more than its position.
    fn exposure_of(&self, vantage: Vantage<'_>, quarry: &Quarry) -> f32 {
        self.exposure(vantage)(quarry.position)
    }

    /// The probability per tick of a decoy that the guard allows for. It changes the likelihood, and no reading.
    fn expected_decoys(&self) -> f32 {
        0.0
    }

    /// The position of a decoy, such as a noise, that triggers the sensor in this tick.
    fn decoy(&self, _vantage: Vantage<'_>, _quarry: &Quarry, _stream: &mut Stream) -> Option<Point> {
        None
    }
}

/// What a reading holds.
#[derive(Clone, Copy, Debug)]
pub(super) enum Measure {
    /// `[x, y]`, with noise in cells.
    Position,
    /// `[cells]`.
    Range,
    /// `[degrees]`, with noise in degrees.
    Bearing,
    /// `[1]`. The noise blurs the edge of the coverage.
    Presence,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Errors {
    /// The probability per tick of detecting a fully exposed target.
    pub(super) detection: f32,
    /// The standard deviation of a reading, in the unit of its [`Measure`].
    pub(super) noise: f32,
    /// The probability per tick of a false alarm.
    pub(super) false_alarm: f32,
}

impl Errors {
    /// The share of a reading's greatest likelihood that false alarms account for, given the density of
    /// false alarms and the greatest density of the noise.
    pub(super) fn false_share(self, false_density: f32, peak_density: f32) -> f32 {
        let spurious = self.false_alarm * false_density;
        let genuine = (1.0 - self.false_alarm) * self.detection * peak_density;
        if spurious > 0.0 { spurious / (spurious + genuine) } else { 0.0 }
    }
}

/// The exposure at `depth` cells inside an edge that is blurred over about `noise` cells.
pub(super) fn soft_edge(depth: f32, noise: f32) -> f32 {
    (0.5 + depth / (4.0 * noise)).clamp(0.0, 1.0)
}

#[derive(Debug)]
pub(super) struct Detector<C> {
    coverage: C,
    measure: Measure,
    errors: Errors,
    view: Option<FieldOfView>,
    outline: Option<Outline>,
    noticing: Option<Noticing>,
}

impl<C: Coverage> Detector<C> {
    /// Creates a sensor. `range` is used only by layers that aim the sensor, and by viewers.
    pub(super) fn boxed(
        errors: Errors,
        measure: Measure,
        range: Option<f32>,
        coverage: C,
    ) -> Box<dyn Sensor> {
        let view =
            coverage.opening().map(|angle| FieldOfView { angle, range: range.unwrap_or(f32::INFINITY) });
        let outline = coverage.outline().or(range.map(Outline::Disc));
        let noticing = coverage.reaction().map(|reaction| Noticing { reaction, opening: coverage.opening() });
        Box::new(Self { coverage, measure, errors, view, outline, noticing })
    }

    /// The probability of a genuine reading. An awareness meter withholds those that come before a glimpse.
    fn detection_chance(&self, vantage: Vantage<'_>, quarry: &Quarry) -> f32 {
        let exposure = self.coverage.exposure_of(vantage, quarry);
        match self.noticing {
            Some(_) => f32::from(exposure >= MIN_EXPOSURE),
            None => self.errors.detection * exposure,
        }
    }

    /// Replaces each `fit * exposure` by the fit alone, or by 0 where a target is hidden. Once a meter gives readings, it
    /// gives them wherever the target is exposed at all.
    fn ignore_partial_exposure(
        &self,
        eye: Point,
        reading: &[f32],
        (xs, ys): (&[f32], &[f32]),
        out: &mut [f32],
    ) {
        let mut fits = [0.0; CHUNK];
        for (out, points) in out.chunks_mut(CHUNK).zip(xs.chunks(CHUNK).zip(ys.chunks(CHUNK))) {
            self.fit(eye, reading, points, &mut fits[..out.len()]);
            for (score, &fit) in out.iter_mut().zip(&fits) {
                *score = if *score > 0.0 && *score >= MIN_EXPOSURE * fit { fit } else { 0.0 };
            }
        }
    }

    fn measure(&self, eye: Point, source: Point, (first, second): (f32, f32)) -> Vec<f32> {
        let noise = self.errors.noise;
        match self.measure {
            Measure::Position => vec![source.x + noise * first, source.y + noise * second],
            Measure::Range => vec![eye.distance(source) + noise * first],
            Measure::Bearing => vec![normal_angle(eye.bearing(source) + noise * first)],
            Measure::Presence => vec![1.0],
        }
    }

    /// Writes g(z | x) for each point, scaled to a peak of 1: the likelihood of `reading` for a fully exposed target.
    fn fit(&self, eye: Point, reading: &[f32], (xs, ys): (&[f32], &[f32]), out: &mut [f32]) {
        let noise = self.errors.noise;
        match (self.measure, reading) {
            (Measure::Position, &[x, y]) => {
                dispatch!(fit_distance(Point::new(x, y), 0.0, noise, (xs, ys), out))
            }
            (Measure::Range, &[range]) => dispatch!(fit_distance(eye, range, noise, (xs, ys), out)),
            (Measure::Bearing, &[bearing]) => dispatch!(fit_bearing(eye, bearing, noise, (xs, ys), out)),
            _ => out.fill(1.0),
        }
    }

    /// Draws a false alarm, uniformly over all readings that the sensor could report.
    fn false_reading(&self, vantage: Vantage<'_>, stream: &mut Stream) -> Vec<f32> {
        let eye = vantage.pose.position;
        let reach = self.coverage.reach(vantage);
        let bearing =
            vantage.pose.heading + (stream.uniform() - 0.5) * self.coverage.opening().unwrap_or(360.0);
        let share =
            if matches!(self.measure, Measure::Range) { stream.uniform() } else { stream.uniform().sqrt() };
        self.measure(eye, eye.offset(bearing, reach * share), (0.0, 0.0))
    }

    fn false_share(&self, vantage: Vantage<'_>) -> f32 {
        let reach = self.coverage.reach(vantage);
        let opening = self.coverage.opening().unwrap_or(360.0);
        let width = self.errors.noise * TAU.sqrt();
        let (extent, peak_width) = match self.measure {
            Measure::Position => (PI * reach * reach * opening / 360.0, width * width),
            Measure::Range => (reach, width),
            Measure::Bearing => (opening, width),
            Measure::Presence => (1.0, 1.0),
        };
        // A decoy says as little about the target as a false alarm does.
        let false_alarm = (self.errors.false_alarm + self.coverage.expected_decoys()).min(1.0);
        Errors { false_alarm, ..self.errors }.false_share(1.0 / extent, 1.0 / peak_width)
    }
}

impl<C: Coverage> Sensor for Detector<C> {
    fn read(&self, vantage: Vantage<'_>, quarry: &Quarry, stream: &mut Stream) -> Sensed {
        let eye = vantage.pose.position;
        if stream.chance(self.errors.false_alarm) {
            Sensed::Spurious(self.false_reading(vantage, stream))
        } else if let Some(source) = self.coverage.decoy(vantage, quarry, stream) {
            Sensed::Spurious(self.measure(eye, source, stream.normal_pair()))
        } else if stream.chance(self.detection_chance(vantage, quarry)) {
            Sensed::Genuine(self.measure(eye, quarry.position, stream.normal_pair()))
        } else {
            Sensed::Nothing
        }
    }

    fn score(&self, vantage: Vantage<'_>, reading: &[f32], xs: &[f32], ys: &[f32], out: &mut [f32]) {
        self.fit(vantage.pose.position, reading, (xs, ys), out);
        self.coverage.attenuate(vantage, xs, ys, out);
        if let Some(noticing) = self.noticing {
            if reading.is_empty() {
                return noticing.score_miss(vantage, xs, ys, out);
            }
            self.ignore_partial_exposure(vantage.pose.position, reading, (xs, ys), out);
        }
        let floor = if reading.is_empty() { 1.0 } else { self.false_share(vantage) };
        let gain = if reading.is_empty() { -self.errors.detection } else { 1.0 - floor };
        if floor > 0.0 {
            dispatch!(rescale(floor, gain, out));
        }
    }

    fn footprint(&self, vantage: Vantage<'_>, reading: &[f32]) -> Footprint {
        let eye = vantage.pose.position;
        let slack = NOISE_REACH * self.errors.noise;
        let covered = self.coverage.bounds(vantage);
        let bounds = match (self.measure, reading) {
            (_, []) => return Footprint { bounds: covered, background: 1.0 },
            (Measure::Position, &[x, y]) => covered.intersection(CellBox::around(Point::new(x, y), slack)),
            (Measure::Range, &[range]) => covered.intersection(CellBox::around(eye, range + slack)),
            _ => covered,
        };
        Footprint { bounds, background: self.false_share(vantage) }
    }

    fn reading_len(&self) -> Option<usize> {
        Some(match self.measure {
            Measure::Position => 2,
            Measure::Range | Measure::Bearing | Measure::Presence => 1,
        })
    }

    fn position_in(&self, reading: &[f32]) -> Option<Point> {
        match (self.measure, reading) {
            (Measure::Position, &[x, y]) => Some(Point::new(x, y)),
            _ => None,
        }
    }

    fn noticing_rate_if_exposed(&self, vantage: Vantage<'_>, quarry: &Quarry, exposure: f32) -> Option<f32> {
        Some(self.noticing?.rate_of(vantage, quarry, exposure))
    }

    fn field_of_view(&self) -> Option<FieldOfView> {
        self.view
    }

    fn is_visual(&self) -> bool {
        self.coverage.needs_line_of_sight()
    }

    fn has_night_vision(&self) -> bool {
        self.coverage.has_night_vision()
    }

    fn stimulus(&self) -> StimulusKind {
        self.coverage.stimulus()
    }

    fn noticing_rate(&self, vantage: Vantage<'_>, quarry: &Quarry) -> Option<f32> {
        let noticing = self.noticing?;
        Some(noticing.rate_of(vantage, quarry, self.coverage.exposure_of(vantage, quarry)))
    }

    fn outline(&self) -> Option<Outline> {
        self.outline
    }
}
