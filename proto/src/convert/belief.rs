//! Wire conversions for beliefs and evidence.

use posse_common::anti_entropy::{EvidenceDigest, EvidenceField};
use posse_common::evidence::{Evidence, Level, Patch, TileId};
use posse_common::geometry::{PackedPoint, Pose};
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::limits::{
    MAX_GUARDS, MAX_HOPS, MAX_LEDGER_ORIGINS, MAX_MAP_SIDE, MAX_MESSAGE_PARTICLES, MAX_READING_VALUES,
    MAX_REMEMBERED_EVIDENCE, MAX_SENSORS, MAX_SIGHTINGS, MAX_TILES,
};
use posse_common::message::{BeliefSample, CatchUp, PastReading};
use posse_common::spec::{Invalid, count_within, length_within, within};

use super::{all, bounded, optional, required};
use crate::v1;

impl From<&BeliefSample> for v1::BeliefSample {
    fn from(sample: &BeliefSample) -> Self {
        Self { target: sample.target.0, coordinates: flatten(&sample.particles) }
    }
}

impl TryFrom<v1::BeliefSample> for BeliefSample {
    type Error = Invalid;

    fn try_from(wire: v1::BeliefSample) -> Result<Self, Invalid> {
        Ok(Self {
            target: TargetId(wire.target),
            particles: pair_up(&wire.coordinates).map_err(|bad| bad.under("coordinates"))?,
        })
    }
}

impl From<&Evidence> for v1::Evidence {
    fn from(Evidence { target, origin, sequence, age, hops_left, patches }: &Evidence) -> Self {
        let origin = origin.as_ref().map(ToString::to_string);
        Self {
            target: target.0,
            origin,
            sequence: *sequence,
            age: *age,
            hops_left: *hops_left,
            patches: all(patches),
        }
    }
}

impl TryFrom<v1::Evidence> for Evidence {
    type Error = Invalid;

    fn try_from(
        v1::Evidence { target, origin, sequence, age, hops_left, patches }: v1::Evidence,
    ) -> Result<Self, Invalid> {
        within("hops_left", hops_left, 0..=MAX_HOPS)?;
        let origin = origin.map(|origin| required("origin", Some(origin))).transpose()?;
        Ok(Self {
            target: TargetId(target),
            origin,
            sequence,
            age,
            hops_left,
            patches: bounded("patches", patches, MAX_SIGHTINGS + 1)?.into(),
        })
    }
}

impl From<&Patch> for v1::Patch {
    fn from(patch: &Patch) -> Self {
        Self {
            age: patch.age,
            side: patch.side.into(),
            background: patch.background.0.into(),
            runs: patch.runs().collect(),
            levels: patch.tiles.iter().map(|(_, level)| level.0).collect(),
            proposals: flatten(&patch.proposals),
            is_tip: patch.is_tip,
        }
    }
}

impl TryFrom<v1::Patch> for Patch {
    type Error = Invalid;

    fn try_from(wire: v1::Patch) -> Result<Self, Invalid> {
        within("side", wire.side, 1..=MAX_MAP_SIDE)?;
        within("background", wire.background, 0..=255)?;
        length_within("levels", wire.levels.len(), 0..=MAX_TILES)?;
        let ids = tile_ids(&wire.runs, wire.levels.len())
            .ok_or_else(|| Invalid::new("they do not match the levels").under("runs"))?;
        Ok(Self {
            age: wire.age,
            side: wire.side as u16,
            background: Level(wire.background as u8),
            tiles: ids.into_iter().zip(wire.levels.into_iter().map(Level)).collect(),
            proposals: pair_up(&wire.proposals).map_err(|bad| bad.under("proposals"))?,
            is_tip: wire.is_tip,
        })
    }
}

impl From<&CatchUp> for v1::CatchUp {
    fn from(catch_up: &CatchUp) -> Self {
        let includes = catch_up.includes.iter().map(|(origin, sequences)| v1::IncludedEvidence {
            origin: origin.to_string(),
            sequences: sequences.clone(),
        });
        Self {
            sample: Some((&catch_up.sample).into()),
            includes: includes.collect(),
            field_ends: all(&catch_up.field_ends),
        }
    }
}

impl TryFrom<v1::CatchUp> for CatchUp {
    type Error = Invalid;

    fn try_from(wire: v1::CatchUp) -> Result<Self, Invalid> {
        length_within("includes", wire.includes.len(), 0..=MAX_GUARDS)?;
        let included = |v1::IncludedEvidence { origin, sequences }| {
            length_within("sequences", sequences.len(), 0..=MAX_REMEMBERED_EVIDENCE)?;
            Ok((required("origin", Some(origin))?, sequences))
        };
        Ok(Self {
            sample: required("sample", wire.sample)?,
            includes: wire.includes.into_iter().map(included).collect::<Result<_, Invalid>>()?,
            field_ends: bounded("field_ends", wire.field_ends, MAX_LEDGER_ORIGINS)?,
        })
    }
}

impl From<&(GuardId, Tick)> for v1::OriginTick {
    fn from((origin, tick): &(GuardId, Tick)) -> Self {
        Self { origin: origin.to_string(), tick: tick.0 }
    }
}

impl TryFrom<v1::OriginTick> for (GuardId, Tick) {
    type Error = Invalid;

    fn try_from(wire: v1::OriginTick) -> Result<Self, Invalid> {
        Ok((required("origin", Some(wire.origin))?, Tick(wire.tick)))
    }
}

impl From<&EvidenceDigest> for v1::EvidenceDigest {
    fn from(digest: &EvidenceDigest) -> Self {
        Self { target: digest.target.0, lacks_from: all(&digest.lacks_from), is_complete: digest.is_complete }
    }
}

impl TryFrom<v1::EvidenceDigest> for EvidenceDigest {
    type Error = Invalid;

    fn try_from(wire: v1::EvidenceDigest) -> Result<Self, Invalid> {
        let lacks_from = bounded("lacks_from", wire.lacks_from, MAX_LEDGER_ORIGINS)?;
        Ok(Self { target: TargetId(wire.target), lacks_from, is_complete: wire.is_complete })
    }
}

impl From<&EvidenceField> for v1::EvidenceField {
    fn from(field: &EvidenceField) -> Self {
        Self {
            target: field.target.0,
            origin: field.origin.to_string(),
            lacks_from: field.lacks_from.0,
            end: field.end.0,
            negative: Some((&field.negative).into()),
            sighting: field.sighting.as_ref().map(|(_, patch)| patch.into()),
            sighting_sequence: field.sighting.as_ref().map_or(0, |&(sequence, _)| sequence),
        }
    }
}

impl TryFrom<v1::EvidenceField> for EvidenceField {
    type Error = Invalid;

    fn try_from(wire: v1::EvidenceField) -> Result<Self, Invalid> {
        Ok(Self {
            target: TargetId(wire.target),
            origin: required("origin", Some(wire.origin))?,
            lacks_from: Tick(wire.lacks_from),
            end: Tick(wire.end),
            negative: required("negative", wire.negative)?,
            sighting: optional("sighting", wire.sighting)?.map(|patch| (wire.sighting_sequence, patch)),
        })
    }
}

impl From<&PastReading> for v1::PastReading {
    fn from(PastReading { target, tick, sensor, pose, values }: &PastReading) -> Self {
        let position = Some(pose.position.into());
        let heading = pose.heading;
        Self { target: target.0, tick: tick.0, sensor: *sensor, position, heading, values: values.clone() }
    }
}

impl TryFrom<v1::PastReading> for PastReading {
    type Error = Invalid;

    fn try_from(
        v1::PastReading { target, tick, sensor, position, heading, values }: v1::PastReading,
    ) -> Result<Self, Invalid> {
        within("sensor", sensor as usize, 0..=MAX_SENSORS)?;
        within("heading", heading, 0.0..=360.0)?;
        length_within("values", values.len(), 0..=MAX_READING_VALUES)?;
        for &value in &values {
            within("values", value, -1e6..=1e6)?;
        }
        let pose = Pose { position: required("position", position)?, heading };
        Ok(Self { target: TargetId(target), tick: Tick(tick), sensor, pose, values })
    }
}

/// Decodes run-length encoded tile ids. Returns `None` unless there are exactly `count` and all are in range.
fn tile_ids(runs: &[u32], count: usize) -> Option<Vec<TileId>> {
    let (pairs, []) = runs.as_chunks() else { return None };
    let mut ids = Vec::new();
    let mut next = 0_u32;
    for &[skip, length] in pairs {
        let first = next.checked_add(skip)?;
        next = first.checked_add(length)?;
        if next > TileId::LIMIT || ids.len() + length as usize > count {
            return None;
        }
        ids.extend((first..next).map(TileId));
    }
    (ids.len() == count).then_some(ids)
}

fn flatten(points: &[PackedPoint]) -> Vec<u32> {
    points.iter().flat_map(|&PackedPoint(x, y)| [x.into(), y.into()]).collect()
}

fn pair_up(coordinates: &[u32]) -> Result<Vec<PackedPoint>, Invalid> {
    let (pairs, []) = coordinates.as_chunks() else { return Err(Invalid::new("an x has no y")) };
    count_within("particles", pairs.len(), 0..=MAX_MESSAGE_PARTICLES)?;
    let narrow = |value: u32| u16::try_from(value).map_err(|_| Invalid::new("a particle is off every map"));
    pairs.iter().map(|&[x, y]| Ok(PackedPoint(narrow(x)?, narrow(y)?))).collect()
}
