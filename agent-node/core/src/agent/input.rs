//! Checks what a game tells a guard.

use posse_common::detection::{Detection, Sense};
use posse_common::ids::{TargetId, Tick};
use posse_common::observation::{Observation, Reading};
use posse_common::spec::{Invalid, within};

use super::Agent;

impl Agent {
    pub(super) fn check_input(&self, tick: Tick, observation: &Observation) -> Result<(), Invalid> {
        if tick <= self.tick && !self.tracker.beliefs().is_empty() {
            return Err(Invalid::new(format!("ticks must rise, and {tick} is not after {}", self.tick)));
        }
        let pose = observation.pose;
        if !pose.position.is_finite() || !pose.heading.is_finite() {
            let problem = format!("{} with the heading {} is not a pose", pose.position, pose.heading);
            return Err(Invalid::new(problem).under("pose"));
        }
        for (index, reading) in observation.readings.iter().enumerate() {
            self.check_reading(reading).map_err(|problem| problem.under(format!("readings[{index}]")))?;
        }
        for (index, meter) in observation.awareness.iter().enumerate() {
            let checked = self.check_sensor(meter.sensor).and(self.check_target(meter.target));
            checked.map_err(|problem| problem.under(format!("awareness[{index}]")))?;
        }
        for (index, tip) in observation.tips.iter().enumerate() {
            self.check_target(tip.target).map_err(|problem| problem.under(format!("tips[{index}]")))?;
        }
        for (index, detection) in observation.detections.iter().enumerate() {
            self.check_detection(detection)
                .map_err(|problem| problem.under(format!("detections[{index}]")))?;
        }
        Ok(())
    }

    fn check_detection(&self, &Detection { target, at, sense }: &Detection) -> Result<(), Invalid> {
        if let Sense::Sight(level) = sense {
            within("sense", level, 0.0..=1.0)?;
        }
        if !at.is_finite() {
            return Err(Invalid::new("is not finite").under("at"));
        }
        self.check_target(target)
    }

    fn check_reading(&self, Reading { sensor, target, values }: &Reading) -> Result<(), Invalid> {
        self.check_sensor(*sensor)?;
        self.check_target(*target)?;
        self.sensors[*sensor].check_reading(values).map_err(|problem| problem.under("values"))
    }

    fn check_sensor(&self, sensor: usize) -> Result<(), Invalid> {
        check_index("sensor", sensor, self.briefing.kit.sensors.len())
    }

    fn check_target(&self, target: TargetId) -> Result<(), Invalid> {
        check_index("target", target.index(), self.briefing.targets.len())
    }
}

fn check_index(key: &str, index: usize, count: usize) -> Result<(), Invalid> {
    if index < count {
        return Ok(());
    }
    Err(Invalid::new(format!("the briefing has {count}, so none has the index {index}")).under(key))
}
