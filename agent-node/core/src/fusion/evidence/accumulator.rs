//! The likelihood of a guard's own readings since its last message.

use std::sync::Arc;

use posse_common::evidence::Patch;
use posse_common::geometry::{CellBox, PackedPoint, Point, Pose};
use posse_common::ids::Tick;
use posse_common::limits::{MAX_MAP_SIDE, MAX_SIGHTINGS, MAX_TILES};
use posse_common::sensor::{Sensor, Vantage};

use super::negative_information::NegativeInformation;
use super::sighting::Sighting;
use super::tiles::{covered_cells, side_for};
use crate::constants::SHARP_SIGHTING;
use crate::fusion::GuardModel;
use crate::snapshot::stored;

/// A sighting whose false-alarm background is below this supersedes its sensor's earlier sightings.
const CLEAR_BACKGROUND: f32 = 0.01;

#[derive(Clone, Debug)]
pub(in crate::fusion) struct EvidenceAccumulator {
    /// The first tick that this evidence covers, which is also the sequence under which it will be sent.
    first_tick: Tick,
    negative: NegativeInformation,
    /// Oldest first.
    sightings: Vec<Sighting>,
}

impl EvidenceAccumulator {
    pub(in crate::fusion) fn new(guard: GuardModel<'_>, first_tick: Tick) -> Self {
        Self { first_tick, negative: NegativeInformation::new(tile_side(guard)), sightings: Vec::new() }
    }

    pub(super) fn sequence(&self) -> u64 {
        self.first_tick.0
    }

    /// The ticks since this evidence began.
    pub(in crate::fusion) fn age(&self, now: Tick) -> u64 {
        now.since(self.first_tick)
    }

    pub(in crate::fusion) fn has_sightings(&self) -> bool {
        !self.sightings.is_empty()
    }

    /// Raises the negative information to the power `exponent`.
    pub(in crate::fusion) fn decay(&mut self, exponent: f32) {
        self.negative.decay(exponent);
    }

    pub(in crate::fusion) fn add_miss(&mut self, sensor: &dyn Sensor, vantage: Vantage<'_>) {
        self.negative.add_miss(sensor, vantage);
    }

    /// `sensor` is the sensor's index in the guard's kit.
    pub(in crate::fusion) fn add_sighting(
        &mut self,
        guard: GuardModel<'_>,
        tick: Tick,
        (sensor, pose): (usize, Pose),
        reading: &[f32],
        proposals: Vec<PackedPoint>,
    ) {
        let footprint = guard.sensors[sensor].footprint(Vantage::new(guard.grid, pose), reading);
        if footprint.background < CLEAR_BACKGROUND && !guard.is_indirect(sensor) {
            self.sightings.retain(|earlier| earlier.sensor != sensor);
            // Where the target is not stops mattering only once a sighting says precisely where it is.
            if footprint.bounds.area() <= guard.grid.scale().area(SHARP_SIGHTING) {
                self.negative.clear();
            }
        }
        if self.sightings.len() == MAX_SIGHTINGS {
            self.sightings.remove(0);
        }
        self.sightings.push(Sighting { tick, sensor, pose, reading: reading.to_vec(), proposals });
    }

    /// A patch for each sighting, oldest first, and then one for the negative information.
    pub(in crate::fusion) fn patches(&self, guard: GuardModel<'_>, now: Tick) -> Vec<Patch> {
        let sightings = self.sightings.iter().filter_map(|sighting| sighting.to_patch(guard, now));
        sightings.chain(self.negative.to_patch(guard.grid)).collect()
    }

    /// Returns the sequence and the patches, and starts afresh with the next tick.
    pub(in crate::fusion) fn flush(&mut self, guard: GuardModel<'_>, now: Tick) -> (u64, Arc<[Patch]>) {
        let flushed = (self.sequence(), self.patches(guard, now).into());
        self.first_tick = now + 1;
        self.negative.clear();
        self.sightings.clear();
        flushed
    }

    pub(in crate::fusion) fn save(&self) -> stored::Accumulator {
        stored::Accumulator {
            first_tick: self.first_tick,
            negative: self.negative.save(),
            sightings: self.sightings.iter().map(Sighting::save).collect(),
        }
    }

    /// Returns `None` if this guard could not have had the stored state.
    pub(in crate::fusion) fn restore(stored: stored::Accumulator, guard: GuardModel<'_>) -> Option<Self> {
        let sides = guard.settings.belief.tile..=MAX_MAP_SIDE as u16;
        if !sides.contains(&stored.negative.side) || stored.sightings.len() > MAX_SIGHTINGS {
            return None;
        }
        Some(Self {
            first_tick: stored.first_tick,
            negative: NegativeInformation::restore(stored.negative)?,
            sightings: stored.sightings.into_iter().map(Sighting::restore).collect(),
        })
    }
}

/// A sensor that covers a huge area gets larger tiles, which bounds both the work and the message.
fn tile_side(guard: GuardModel<'_>) -> u16 {
    let middle = Point::new(guard.grid.width() as f32 / 2.0, guard.grid.height() as f32 / 2.0);
    let vantages =
        [0.0, 90.0, 180.0, 270.0].map(|heading| Vantage::new(guard.grid, Pose { position: middle, heading }));
    let mut widest = 0;
    for sensor in guard.sensors {
        let covered = vantages.iter().map(|&vantage| covered_cells(sensor.as_ref(), vantage, &[]));
        widest = widest.max(covered.reduce(CellBox::union).map_or(0, CellBox::area));
    }
    side_for(widest, MAX_TILES).max(guard.settings.belief.tile)
}
