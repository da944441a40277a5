//! One guard's true sensors. Each reading comes from the grid, or from the game where the game has spoken.

use std::collections::BTreeMap;

use posse_common::detection::{Detection, Sense};
use posse_common::ids::TargetId;
use posse_common::observation::{MeterLevel, Observation, Reading};
use posse_common::random::Stream;
use posse_common::sensor::{AwarenessMeter, Outline, Quarry, Sensed, Sensor, Vantage};
use posse_scene::View;
use serde::{Deserialize, Serialize};

use super::intruders::Target;
use crate::input::Sight;

/// What changes as a guard senses.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SenseState {
    /// By target and sensor. A guard with no working eyes has one past its sensors, for what the game says that it sees.
    meters: BTreeMap<(TargetId, usize), AwarenessMeter>,
    stream: Stream,
    pub(super) is_torch_lit: bool,
}

#[derive(Debug)]
pub(super) struct Senses {
    pub(super) sensors: Vec<Box<dyn Sensor>>,
    pub(super) state: SenseState,
}

impl SenseState {
    pub(super) fn new(stream: Stream) -> Self {
        Self { meters: BTreeMap::new(), stream, is_torch_lit: false }
    }

    pub(super) fn reset(&mut self) {
        self.meters.clear();
        self.is_torch_lit = false;
    }

    pub(super) fn forget(&mut self, target: TargetId) {
        self.meters.retain(|&(about, _), _| about != target);
    }

    pub(super) fn has_noticed(&self, target: TargetId) -> bool {
        self.meters.iter().any(|(&(about, _), meter)| about == target && meter.perceived_level() > 0.0)
    }

    /// The exact level of the fullest meter.
    pub(super) fn awareness(&self) -> f32 {
        self.meters.values().map(|meter| meter.level()).fold(0.0, f32::max)
    }
}

impl Senses {
    fn working(&self) -> impl Iterator<Item = &dyn Sensor> {
        self.sensors.iter().map(AsRef::as_ref).filter(|&sensor| self.is_working(sensor))
    }

    pub(super) fn outlines(&self) -> Vec<Outline> {
        self.working().filter_map(Sensor::outline).collect()
    }

    pub(super) fn views(&self) -> Vec<View> {
        self.working().filter_map(View::of).collect()
    }

    /// Adds all that the guard senses of one target, except by a sensor whose reading the game has already put into
    /// `observation`. Returns whether the guard detected the target itself.
    pub(super) fn read(
        &mut self,
        observation: &mut Observation,
        vantage: Vantage<'_>,
        (id, target): (TargetId, &Target),
        sight: Sight,
    ) -> bool {
        let eyes =
            self.sensors.iter().position(|sensor| sensor.is_visual() && self.is_working(sensor.as_ref()));
        if eyes.is_some() {
            self.state.meters.remove(&(id, self.sensors.len()));
        }
        let level = self.look(vantage, (id, target), eyes, sight);
        let detection = target.position.filter(|_| level > 0.0);
        observation.detections.extend(detection.map(|at| Detection {
            target: id,
            at,
            sense: Sense::Sight(level),
        }));
        let mut has_detected = detection.is_some();

        for (index, sensor) in self.sensors.iter().enumerate() {
            // Each reading has its own fork, so that its number of draws cannot leak the target's position.
            let mut stream = self.state.stream.fork();
            let is_reported =
                observation.readings.iter().any(|reading| (reading.target, reading.sensor) == (id, index));
            let is_working = self.is_working(sensor.as_ref());
            let is_replaced = sensor.is_visual() && sight != Sight::ByGrid;
            if !is_working || (is_replaced && Some(index) != eyes) {
                self.state.meters.remove(&(id, index));
            }
            // Eyes that reported nothing would contradict the game's detection.
            if !is_working || is_reported || (is_replaced && detection.is_some()) {
                continue;
            }
            let mut sensed = Sensed::Nothing;
            if !is_replaced {
                let meter = self.state.meters.entry((id, index)).or_default();
                sensed = meter.read(sensor.as_ref(), vantage, &target.quarry, &mut stream);
                if meter.perceived_level() > 0.0 {
                    observation.awareness.push(MeterLevel {
                        sensor: index,
                        target: id,
                        level: meter.perceived_level(),
                    });
                }
            }
            has_detected |= matches!(sensed, Sensed::Genuine(_));
            observation.readings.push(Reading { sensor: index, target: id, values: sensed.into_reading() });
        }
        has_detected
    }

    /// Fills the meter of the sensor `eyes` by what the game says is in view. Returns the level at which the guard then
    /// perceives the target, or 0 if it does not.
    fn look(
        &mut self,
        vantage: Vantage<'_>,
        (id, target): (TargetId, &Target),
        eyes: Option<usize>,
        sight: Sight,
    ) -> f32 {
        let rate_at = |exposure| {
            let off_floor = Quarry::at(target.position?);
            let quarry = if target.is_on_floor() { &target.quarry } else { &off_floor };
            self.sensors[eyes?].noticing_rate_if_exposed(vantage, quarry, exposure)
        };
        let rate = match sight {
            // The eyes' own reading will fill or drain their meter.
            Sight::ByGrid if eyes.is_some() => return 0.0,
            Sight::ByGrid | Sight::Hidden | Sight::Exposed(0.0) => 0.0,
            // Eyes with no `reaction` notice at once.
            Sight::Exposed(exposure) => rate_at(exposure).unwrap_or(1.0),
            Sight::Seen => 1.0,
        };
        let meter = self.state.meters.entry((id, eyes.unwrap_or(self.sensors.len()))).or_default();
        meter.advance(rate, vantage.grid.scale());
        if rate > 0.0 { meter.perceived_level() } else { 0.0 }
    }

    pub(super) fn has_torch(&self) -> bool {
        self.sensors.iter().any(|sensor| matches!(sensor.outline(), Some(Outline::Torch(_))))
    }

    fn is_working(&self, sensor: &dyn Sensor) -> bool {
        self.state.is_torch_lit || !matches!(sensor.outline(), Some(Outline::Torch(_)))
    }
}
