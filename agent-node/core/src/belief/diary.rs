//! The query rule of Rosencrantz, Gordon and Thrun (2003): raw readings, kept until a peer's belief calls for one.

use posse_common::geometry::Pose;
use posse_common::ids::GuardId;
use posse_common::limits::{MAX_READING_VALUES, MAX_SENSORS};
use posse_common::message::PastReading;
use posse_common::sensor::Vantage;
use serde::{Deserialize, Serialize};

use super::notebook::Notebook;
use super::{Belief, Heard, Model, Testimony, freshness, score};

/// His readings of the last `max_age` ticks, oldest first, each with the peers who have had it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Diary(Vec<(PastReading, Vec<GuardId>)>);

impl Belief {
    /// A sighting outdates its sensor's earlier ones, which would be the more surprising for being stale.
    pub(super) fn write_in_diary(&mut self, model: Model<'_>, sensor: usize, pose: Pose, values: &[f32]) {
        let (target, tick, sensor) = (self.target, self.tick, sensor as u32);
        let is_outdated =
            |old: &PastReading| old.sensor == sensor && !old.values.is_empty() && !values.is_empty();
        self.diary
            .0
            .retain(|(old, _)| tick.since(old.tick) < model.settings.belief.max_age && !is_outdated(old));
        let entry = (PastReading { target, tick, sensor, pose, values: values.to_vec() }, Vec::new());
        self.diary.0.extend((values.len() <= MAX_READING_VALUES).then_some(entry));
    }

    /// Of the readings that the asker has not had, the one that his sample makes least likely.
    pub(crate) fn answer(&mut self, model: Model<'_>, query: &Heard<'_>) -> Option<PastReading> {
        let (theirs, motion, now) = (self.aged(model, query), self.mover.motion, self.tick);
        let likelihood = |reading: &PastReading| {
            let sensor = model.sensors.get(reading.sensor as usize)?;
            let scores =
                score(&theirs, sensor.as_ref(), Vantage::new(model.grid, reading.pose), &reading.values);
            let power =
                if reading.values.is_empty() { freshness(motion, now.since(reading.tick)) } else { 1.0 };
            Some(libm::pow(theirs.weighted_sum(&scores), power.into()))
        };
        let untold = self
            .diary
            .0
            .iter_mut()
            .rev()
            .filter(|(_, told)| !theirs.is_empty() && !told.contains(query.peer));
        let rated = untold.filter_map(|entry| Some((likelihood(&entry.0)?, entry)));
        let (_, (reading, told)) = rated.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
        told.push(query.peer.clone());
        Some(reading.clone())
    }

    /// Scores a peer's reading with his own sensor, and then ages and applies it as the evidence rule would.
    pub(crate) fn hear_answer(&mut self, model: Model<'_>, peer: &GuardId, reading: &PastReading) {
        let (index, trust) = (reading.sensor as usize, model.settings.belief.trust_of(peer));
        let is_usable = trust > 0.0
            && reading.tick <= self.tick
            && model.grid.index(reading.pose.position.cell()).is_some();
        let Some(sensor) = model.sensors.get(index).filter(|_| is_usable) else { return };
        let mut page = Notebook::new(model, reading.tick);
        if reading.values.is_empty() {
            page.note_nothing(sensor.as_ref(), Vantage::new(model.grid, reading.pose));
        } else {
            page.note_sighting(model, reading.tick, (index, reading.pose), &reading.values, Vec::new());
        }
        let testimony = Testimony {
            origin: peer.clone(),
            sequence: reading.tick.0 * MAX_SENSORS as u64 + u64::from(reading.sensor),
            tick: reading.tick,
            trust,
            patches: page.patches(model, reading.tick).into(),
        };
        self.hear(model, peer, &testimony);
    }
}
