//! The `sweep` layer: swings the gaze to and fro over an arc, or in full circles, as a rotating camera does.

use posse_common::geometry::{normal_angle, turn_between};
use posse_common::grid::Grid;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::spec::{Invalid, Params, parse_params};
use posse_common::units::Dimension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Purpose, Situation};

/// A guard that is walking sweeps this many degrees to either side of its course instead.
const WALKING_ARC: f32 = 45.0;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Sweep {
    /// The arc, as two headings in degrees. It runs from the first to the second, turning from +x towards +y. Without
    /// one, the guard turns full circles.
    #[schemars(extend("dimension" = Dimension::Angle))]
    between: Option<[f32; 2]>,
    /// How fast the gaze turns, in degrees a tick.
    #[schemars(range(min = 0.01, max = 179), extend("dimension" = Dimension::AngleRate))]
    turn_rate: f32,
    /// Whether the gaze is swinging back towards the first heading.
    #[serde(skip)]
    state: bool,
}

impl Default for Sweep {
    fn default() -> Self {
        Self { between: None, turn_rate: 5.0, state: false }
    }
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry.register("sweep", build).describe::<Sweep>("Swings the guard's gaze");
}

fn build(params: &Params, _: &Grid) -> Result<Box<dyn Layer>, Invalid> {
    let mut sweep: Sweep = parse_params(params)?;
    if sweep.between.is_some_and(|[from, to]| (to - from).abs() >= 360.0) {
        sweep.between = None;
    }
    Ok(Box::new(sweep))
}

impl Sweep {
    fn next_heading(&mut self, heading: f32, between: Option<[f32; 2]>) -> f32 {
        let Some([from, to]) = between else { return heading + self.turn_rate };
        let half = normal_angle(to - from) / 2.0;
        // Measured from the middle, so that a gaze that another layer left outside the arc comes back the short way.
        let off_centre = turn_between(from + half, heading);
        if off_centre.abs() >= half - 1e-3 {
            self.state = off_centre > 0.0;
        }
        let next_off_centre = if self.state {
            (off_centre - self.turn_rate).max(-half)
        } else {
            (off_centre + self.turn_rate).min(half)
        };
        from + half + next_off_centre
    }
}

impl Layer for Sweep {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Gaze]
    }

    fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
        let course = situation.course.filter(|_| !situation.has_free_gaze);
        let between = course.map(|course| [course - WALKING_ARC, course + WALKING_ARC]).or(self.between);
        Proposal::new("sweeping").glance(normal_angle(self.next_heading(situation.pose.heading, between)))
    }

    fn purpose(&self) -> Purpose {
        Purpose::Pastime
    }

    saves_its_state!();
}
