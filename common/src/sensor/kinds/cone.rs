//! Sensors that need a line of sight, with the cumulative partial occlusion of Klaas et al.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::geometry::{CellBox, Point, Pose, turn_between, unit_vector};
use crate::schema::{schema_of, widen};
use crate::sensor::detector::{Coverage, Detector, Errors, Measure};
use crate::sensor::scoring::multiply_positive;
use crate::sensor::{FieldOfView, Outline, Sensor, SensorRegistry, Vantage};
use crate::simd::{Portable, Simd, dispatch, update_columns};
use crate::spec::{Invalid, Params, parse_params};
use crate::units::Dimension;

/// Up to this range in cells, computing the horizon costs more than it saves.
const SHORT_SIGHT: f32 = 24.0;
/// The horizon search may visit one cell for this many points, so that a failed search costs little.
const POINTS_PER_CELL: usize = 16;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Keys {
    /// The full opening angle, in degrees.
    #[schemars(range(min = 1, max = 360), extend("dimension" = Dimension::Angle))]
    angle: Option<f32>,
    /// How far the sensor reaches, in cells.
    #[schemars(range(min = 0.5, max = 10_000), extend("dimension" = Dimension::Length))]
    range: Option<f32>,
    /// The distance in cells at which the chance of detection has halved.
    #[schemars(range(min = 0.5, max = 10_000), extend("dimension" = Dimension::Length))]
    fade: Option<f32>,
    /// The probability per tick of detecting a fully exposed target.
    #[schemars(range(min = 0, max = 1), extend("dimension" = Dimension::Chance))]
    detection: Option<f32>,
    /// The ticks in which the awareness meter fills, for a distant target that walks in the open. With it, the sensor
    /// notices a target gradually, and `detection` does nothing.
    #[schemars(range(min = 0.01, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    reaction: Option<f32>,
    /// The standard deviation of a reading, or for a presence sensor the blur of its edge.
    #[schemars(range(min = 0.05, max = 100), extend("dimension" = Dimension::Length))]
    noise: Option<f32>,
    /// The probability per tick of a false alarm.
    #[schemars(range(min = 0, max = 1), extend("dimension" = Dimension::Chance))]
    #[serde(default)]
    false_alarm: f32,
    /// Whether the sensor works as well in the dark as in the light.
    night_vision: Option<bool>,
}

#[derive(Debug)]
struct Cone {
    /// The full opening angle, in degrees.
    angle: f32,
    range: Option<f32>,
    /// The distance at which the chance of detection has halved.
    fade: Option<f32>,
    /// The ticks in which the awareness meter fills, if there is one.
    reaction: Option<f32>,
    light: LightResponse,
}

/// How the light at a target bears on its exposure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum LightResponse {
    /// It does not.
    None,
    /// Darkness hides the target.
    NeedsLight,
    /// The sensor shows only what darkness hides from an eye, so that a target in the light does not count twice.
    Torch,
}

impl LightResponse {
    #[inline]
    fn factor(self, vantage: Vantage<'_>, point: Point) -> f32 {
        match self {
            Self::None => 1.0,
            Self::NeedsLight => vantage.grid.conspicuity(vantage.pose.position, point),
            Self::Torch => 1.0 - vantage.grid.conspicuity(vantage.pose.position, point),
        }
    }
}

/// The default of `detection`.
const DETECTION: f32 = 0.9;

/// What one of this file's kinds measures, and its defaults.
struct Kind {
    measure: Measure,
    noise: f32,
    cone: Cone,
}

const ALL_ROUND: Cone =
    Cone { angle: 360.0, range: None, fade: None, reaction: None, light: LightResponse::None };
const EYES: Kind = Kind {
    measure: Measure::Position,
    noise: 0.5,
    cone: Cone { angle: 90.0, light: LightResponse::NeedsLight, ..ALL_ROUND },
};
const CAMERA: Kind =
    Kind { cone: Cone { angle: 60.0, range: Some(30.0), fade: Some(12.0), ..EYES.cone }, ..EYES };
const TORCH: Kind =
    Kind { cone: Cone { angle: 40.0, range: Some(8.0), light: LightResponse::Torch, ..ALL_ROUND }, ..EYES };
const RANGE: Kind = Kind { measure: Measure::Range, noise: 1.0, cone: ALL_ROUND };
const DIRECTION: Kind = Kind { measure: Measure::Bearing, noise: 4.0, cone: ALL_ROUND };

pub(super) fn register(registry: &mut SensorRegistry) {
    registry.register("cone", |params| EYES.build(params)).describe_by("A pair of eyes", || EYES.schema());
    registry
        .register("camera", |params| CAMERA.build(params))
        .describe_by("Narrower than a cone, and poor at a distance", || CAMERA.schema());
    registry
        .register("torch", |params| TORCH.build(params))
        .describe_by("Lights the dark for a guard who is searching, and gives the guard away", || {
            TORCH.schema()
        });
    registry
        .register("range", |params| RANGE.build(params))
        .describe_by("Measures the distance to a target, but not its bearing", || RANGE.schema());
    registry
        .register("direction", |params| DIRECTION.build(params))
        .describe_by("Measures the bearing of a target, but not its distance", || DIRECTION.schema());
}

impl Kind {
    fn build(&self, params: &Params) -> Result<Box<dyn Sensor>, Invalid> {
        let keys: Keys = parse_params(params)?;
        let cone = Cone {
            angle: keys.angle.unwrap_or(self.cone.angle),
            range: keys.range.or(self.cone.range),
            fade: keys.fade.or(self.cone.fade),
            reaction: keys.reaction,
            light: match (self.cone.light, keys.night_vision) {
                (LightResponse::Torch, Some(_)) => {
                    return Err(Invalid::new("a torch is its own light").under("night_vision"));
                }
                (_, Some(true)) => LightResponse::None,
                (_, Some(false)) => LightResponse::NeedsLight,
                (light, None) => light,
            },
        };
        let errors = Errors {
            detection: if keys.reaction.is_some() { 1.0 } else { keys.detection.unwrap_or(DETECTION) },
            noise: keys.noise.unwrap_or(self.noise),
            false_alarm: keys.false_alarm,
        };
        Ok(Detector::boxed(errors, self.measure, cone.range, cone))
    }

    /// The schema of [`Keys`], with this kind's defaults and the dimension of its noise.
    fn schema(&self) -> Value {
        let mut schema = schema_of::<Keys>();
        let keys = &mut schema["properties"];
        let defaults = [
            ("angle", Some(self.cone.angle)),
            ("range", self.cone.range),
            ("fade", self.cone.fade),
            ("detection", Some(DETECTION)),
            ("noise", Some(self.noise)),
        ];
        for (key, default) in defaults {
            if let Some(default) = default {
                keys[key]["default"] = widen(default).into();
            }
        }
        if self.cone.light != LightResponse::Torch {
            keys["night_vision"]["default"] = (self.cone.light == LightResponse::None).into();
        }
        if matches!(self.measure, Measure::Bearing) {
            keys["noise"]["dimension"] = json!(Dimension::Angle);
        }
        schema
    }
}

/// A cone placed at one tick's pose.
struct Wedge {
    eye: Point,
    ahead: (f32, f32),
    /// The cosine of half the opening angle. Unlike a difference of angles, a dot product needs no wrapping at 360°.
    edge: f32,
    reach: f32,
    /// `1 / fade²`. Exposure at distance d is `1 / (1 + d² / fade²)`.
    inverse_fade_squared: Option<f32>,
}

impl Cone {
    fn wedge(&self, vantage: Vantage<'_>) -> Wedge {
        Wedge {
            eye: vantage.pose.position,
            ahead: unit_vector(vantage.pose.heading),
            // The slack keeps points exactly on an edge inside, whichever way rounding goes.
            edge: unit_vector(self.angle / 2.0).0 - 1e-5,
            reach: self.reach(vantage),
            inverse_fade_squared: self.fade.map(|fade| 1.0 / (fade * fade)),
        }
    }
}

/// Multiplies each value by the exposure of its point, ignoring occlusion.
#[inline(always)]
fn cull<S: Simd>(simd: S, wedge: &Wedge, xs: &[f32], ys: &[f32], values: &mut [f32]) {
    update_columns!(simd, [xs, ys], [values], |[x, y], [value]| {
        let (dx, dy) = (x - wedge.eye.x, y - wedge.eye.y);
        let squared = dx * dx + dy * dy;
        let ahead = dx * wedge.ahead.0 + dy * wedge.ahead.1;
        // Both sides are squared with their signs kept, which saves a square root.
        let is_aside = (ahead * ahead.abs()).less(squared * (wedge.edge * wedge.edge.abs()));
        if let Some(inverse_fade_squared) = wedge.inverse_fade_squared {
            *value = *value / (squared * inverse_fade_squared + 1.0);
        }
        *value = value.only(!(is_aside | squared.above(wedge.reach * wedge.reach)));
    });
}

impl Coverage for Cone {
    fn exposure(&self, vantage: Vantage<'_>) -> impl Fn(Point) -> f32 {
        let wedge = self.wedge(vantage);
        move |point| {
            let mut exposure = [1.0];
            cull(Portable, &wedge, &[point.x], &[point.y], &mut exposure);
            if exposure[0] > 0.0 {
                exposure[0]
                    * self.light.factor(vantage, point)
                    * vantage.grid.visibility(wedge.eye.cell(), point.cell())
            } else {
                0.0
            }
        }
    }

    fn attenuate(&self, vantage: Vantage<'_>, xs: &[f32], ys: &[f32], values: &mut [f32]) {
        let mut wedge = self.wedge(vantage);
        if wedge.reach > SHORT_SIGHT && self.angle < 360.0 {
            let horizon = vantage.grid.horizon(
                wedge.eye.cell(),
                vantage.pose.heading,
                self.angle,
                xs.len() / POINTS_PER_CELL,
            );
            wedge.reach = wedge.reach.min(horizon.unwrap_or(f32::INFINITY));
        }
        // A 360° cone with no range and no fade has nothing to cull.
        if self.angle < 360.0 || self.range.is_some() || self.fade.is_some() {
            dispatch!(cull(&wedge, xs, ys, values));
        }
        if self.light == LightResponse::Torch || vantage.grid.has_darkness() {
            multiply_positive((xs, ys), values, || |point| self.light.factor(vantage, point));
        }
        vantage.grid.attenuate_by_visibility(vantage.pose.position.cell(), xs, ys, values);
    }

    fn reach(&self, vantage: Vantage<'_>) -> f32 {
        self.range.unwrap_or_else(|| vantage.grid.diagonal())
    }

    fn bounds(&self, vantage: Vantage<'_>) -> CellBox {
        let Pose { position, heading } = vantage.pose;
        let half = self.angle / 2.0;
        let axes =
            [0.0, 90.0, 180.0, 270.0].into_iter().filter(|&axis| turn_between(heading, axis).abs() <= half);
        let tips =
            axes.chain([heading - half, heading + half]).map(|way| position.offset(way, self.reach(vantage)));
        // The tolerance at the wedge's edges widens with distance.
        let margin = 0.01 * self.reach(vantage);
        tips.fold(CellBox::around(position, 0.0), |bounds, tip| bounds.union(CellBox::around(tip, margin)))
    }

    fn opening(&self) -> Option<f32> {
        (self.angle < 360.0).then_some(self.angle)
    }

    fn needs_line_of_sight(&self) -> bool {
        true
    }

    fn has_night_vision(&self) -> bool {
        self.light == LightResponse::None
    }

    fn reaction(&self) -> Option<f32> {
        self.reaction
    }

    fn outline(&self) -> Option<Outline> {
        let view = FieldOfView { angle: self.angle, range: self.range.unwrap_or(f32::INFINITY) };
        Some(if self.light == LightResponse::Torch {
            Outline::Torch(view)
        } else {
            Outline::Sight { view, fade: self.fade }
        })
    }
}
