//! One guard's true sensors: draws their readings, and logs genuine detections.

use posse_common::geometry::Pose;
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::observation::{MeterLevel, Reading};
use posse_common::random::{Seed, Stream};
use posse_common::sensor::{
    AwarenessMeter, FieldOfView, Outline, Quarry, Sensed, Sensor, SensorRegistry, Vantage,
};
use posse_common::spec::Invalid;
use posse_scene::{GuardSetup, View};

use crate::constants::DETECTION_DEBOUNCE;
use crate::event::Event;

/// An intruder, as far as sensing needs to know it.
#[derive(Clone, Copy)]
pub(crate) struct SensedTarget<'a> {
    pub(crate) id: TargetId,
    pub(crate) name: &'a str,
    pub(crate) quarry: &'a Quarry,
}

/// The sensors of one guard, with their random stream.
#[derive(Debug)]
pub(crate) struct SensorSuite {
    sensors: Vec<Box<dyn Sensor>>,
    /// The kind of each sensor, for the log.
    kinds: Vec<String>,
    /// By target, and then by sensor.
    meters: Vec<Vec<AwarenessMeter>>,
    stream: Stream,
    log: DetectionLog,
    is_torch_lit: bool,
}

impl SensorSuite {
    pub(crate) fn new(
        setup: &GuardSetup,
        registry: &SensorRegistry,
        seed: Seed,
        targets: usize,
    ) -> Result<Self, Invalid> {
        let sensors =
            registry.build_all(&setup.true_sensors).map_err(|bad| bad.under("sensors").under(&setup.id))?;
        Ok(Self {
            meters: vec![vec![AwarenessMeter::default(); sensors.len()]; targets],
            sensors,
            kinds: setup.true_sensors.iter().map(|spec| spec.kind.clone()).collect(),
            stream: seed.stream(&format!("sensing/{}", setup.id)),
            log: DetectionLog { guard: setup.id.clone(), latest: vec![None; targets] },
            is_torch_lit: false,
        })
    }

    /// The true field of view of the first directional sensor.
    pub(crate) fn field_of_view(&self) -> Option<FieldOfView> {
        self.sensors.iter().find_map(|sensor| sensor.field_of_view())
    }

    /// Every sensor but a torch that is not lit.
    fn working(&self) -> impl Iterator<Item = &dyn Sensor> {
        let all = self.sensors.iter().map(AsRef::as_ref);
        all.filter(|sensor| self.is_torch_lit || !matches!(sensor.outline(), Some(Outline::Torch(_))))
    }

    pub(crate) fn outlines(&self) -> impl Iterator<Item = Outline> {
        self.working().filter_map(Sensor::outline)
    }

    pub(crate) fn views(&self) -> impl Iterator<Item = View> {
        self.working().filter_map(View::of)
    }

    /// The beam of the guard's torch, if it has one that is lit.
    pub(crate) fn torch(&self) -> Option<FieldOfView> {
        self.outlines().find_map(|outline| if let Outline::Torch(beam) = outline { Some(beam) } else { None })
    }

    pub(crate) fn set_torch(&mut self, is_lit: bool) {
        self.is_torch_lit = is_lit;
    }

    /// Draws one reading for each of `targets` and each sensor that is working.
    pub(crate) fn read(
        &mut self,
        grid: &Grid,
        pose: Pose,
        tick: Tick,
        targets: &[SensedTarget<'_>],
        events: &mut Vec<Event>,
    ) -> Vec<Reading> {
        let mut readings = Vec::new();
        for &target in targets {
            for (index, sensor) in self.sensors.iter().enumerate() {
                // Each reading has its own fork, so that its number of draws cannot leak the target's position.
                let mut stream = self.stream.fork();
                let meter = &mut self.meters[target.id.index()][index];
                if !self.is_torch_lit && matches!(sensor.outline(), Some(Outline::Torch(_))) {
                    *meter = AwarenessMeter::default();
                    continue;
                }
                let sensed = meter.read(&**sensor, Vantage::new(grid, pose), target.quarry, &mut stream);
                if matches!(sensed, Sensed::Genuine(_)) {
                    self.log.record(grid, tick, target, &self.kinds[index], events);
                }
                readings.push(Reading { sensor: index, target: target.id, values: sensed.into_reading() });
            }
        }
        readings
    }

    /// The awareness meters for `targets` that have reached a glimpse, as the guard perceives them.
    pub(crate) fn meter_levels(&self, targets: &[SensedTarget<'_>]) -> Vec<MeterLevel> {
        let mut levels = Vec::new();
        for target in targets {
            for (sensor, meter) in self.meters[target.id.index()].iter().enumerate() {
                if meter.perceived_level() > 0.0 {
                    levels.push(MeterLevel { sensor, target: target.id, level: meter.perceived_level() });
                }
            }
        }
        levels
    }

    /// The exact level of the fullest meter for any of `targets`.
    pub(crate) fn awareness(&self, targets: impl Iterator<Item = TargetId>) -> f32 {
        targets.flat_map(|target| &self.meters[target.index()]).map(|meter| meter.level()).fold(0.0, f32::max)
    }

    pub(crate) fn empty_meters(&mut self) {
        for meters in &mut self.meters {
            meters.fill(AwarenessMeter::default());
        }
    }

    /// Logs contact with `target` as a detection by the sensor kind `touch`.
    pub(crate) fn record_touch(
        &mut self,
        grid: &Grid,
        tick: Tick,
        target: SensedTarget<'_>,
        events: &mut Vec<Event>,
    ) {
        self.log.record(grid, tick, target, "touch", events);
    }

    pub(crate) fn forget_detections(&mut self) {
        self.log.latest.fill(None);
    }
}

/// Debounces one guard's detections into [`Event::Detected`].
#[derive(Debug)]
struct DetectionLog {
    guard: GuardId,
    /// The tick of the latest detection of each target.
    latest: Vec<Option<Tick>>,
}

impl DetectionLog {
    fn record(
        &mut self,
        grid: &Grid,
        tick: Tick,
        target: SensedTarget<'_>,
        sensor: &str,
        events: &mut Vec<Event>,
    ) {
        let previous = self.latest[target.id.index()].replace(tick);
        if previous.is_none_or(|previous| tick.since(previous) > grid.scale().ticks(DETECTION_DEBOUNCE)) {
            events.push(Event::Detected {
                guard: self.guard.clone(),
                target: target.name.to_owned(),
                sensor: sensor.to_owned(),
                at: target.quarry.position,
            });
        }
    }
}
