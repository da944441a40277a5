//! Reconciles a game's word with the guard's own map, where the two differ.

use posse_common::detection::{Detection, Sense};
use posse_common::geometry::{Cell, CellBox, Point};
use posse_common::observation::{MeterLevel, Observation, Reading};
use posse_common::sensor::Vantage;
use posse_common::units::Metres;

use super::Agent;
use crate::fusion::GuardModel;

/// The map explains a sighting if it lets the guard see some floor this near to it.
const SIGHTING_TOLERANCE: Metres = Metres(1.0);

impl Agent {
    /// What stands for `observation`, if the guard is off its ground or has detections to turn into readings.
    pub(super) fn amended(&self, observation: &Observation) -> Option<Observation> {
        let position = self.position_on_ground(observation);
        if position == observation.pose.position && observation.detections.is_empty() {
            return None;
        }
        let mut amended = observation.clone();
        amended.pose.position = position;
        let guard = GuardModel::new(&self.briefing, self.mapper.grid(), &self.sensors);
        for &Detection { target, at, sense } in &observation.detections {
            let at = guard.grid.nearest_in_play(at).unwrap_or(at);
            let sensor = guard.detection_sensor(sense);
            amended.readings.push(Reading { sensor, target, values: vec![at.x, at.y] });
            if let Sense::Sight(level) = sense {
                amended.awareness.push(MeterLevel { sensor, target, level });
            }
        }
        Some(amended)
    }

    /// What stands for `observation`, if it has sightings that the guard's map rules out. They become detections, since the
    /// filter would otherwise drop them.
    #[doc(hidden)]
    pub fn with_sightings_vouched_for(&self, observation: &Observation) -> Option<Observation> {
        let mut vouched: Option<Observation> = None;
        for (index, reading) in observation.readings.iter().enumerate().rev() {
            let Some(at) = self.impossible_sighting(reading, observation) else { continue };
            let is_its_meter =
                |meter: &&MeterLevel| meter.sensor == reading.sensor && meter.target == reading.target;
            let level = observation.awareness.iter().find(is_its_meter).map_or(1.0, |meter| meter.level);
            let vouched = vouched.get_or_insert_with(|| observation.clone());
            vouched.readings.remove(index);
            vouched.detections.push(Detection { target: reading.target, at, sense: Sense::Sight(level) });
        }
        vouched
    }

    fn impossible_sighting(&self, reading: &Reading, observation: &Observation) -> Option<Point> {
        let sensor = &self.sensors[reading.sensor];
        let at = sensor.position_in(&reading.values).filter(|_| sensor.is_visual())?;
        let grid = self.mapper.grid();
        let mut vantage = Vantage::new(grid, observation.pose);
        vantage.pose.position = self.position_on_ground(observation);
        let near = CellBox::around(at, grid.scale().cells(SIGHTING_TOLERANCE)).intersection(grid.bounds());
        let floor = near.cells().map(Cell::centre).chain([at]).filter(|point| grid.is_in_play(point.cell()));
        let (xs, ys): (Vec<f32>, Vec<f32>) = floor.map(|point| (point.x, point.y)).unzip();
        let mut scores = vec![0.0; xs.len()];
        sensor.score(vantage, &reading.values, &xs, &ys, &mut scores);
        scores.iter().all(|&score| score == 0.0).then_some(at)
    }

    /// From inside a wall, a guard could plan no path and would see nothing. A fixed device may be mounted anywhere.
    fn position_on_ground(&self, observation: &Observation) -> Point {
        let position = observation.pose.position;
        if !self.briefing.kit.body.has_legs() {
            return position;
        }
        self.ground(observation).nearest_walkable(position).unwrap_or(position)
    }
}
