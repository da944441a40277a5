//! Message validation: whether a message could be true of this run's map and targets.

use crate::anti_entropy::EvidenceField;
use crate::evidence::{Evidence, Patch, PatchKind};
use crate::geometry::{PackedPoint, Point};
use crate::grid::Grid;
use crate::ids::{TargetId, Tick};
use crate::limits::{
    MAX_LEDGER_ORIGINS, MAX_MAP_NEWS, MAX_MAP_SIDE, MAX_MESSAGE_PARTICLES, MAX_OPAQUE_BYTES, MAX_REACH,
    MAX_READING_VALUES,
};
use crate::map_news::MapNews;
use crate::message::{CatchUp, Message, Payload, Teaming};
use crate::spec::{Invalid, length_within, within};
use crate::team::Claim;

impl Message {
    /// Checks that the message's target is one of `target_count`, its points are on `grid`, and it mentions no tick
    /// later than its own.
    ///
    /// A guard drops and counts a message that fails. A transport may also check, to tell the sender why.
    pub fn validate(&self, grid: &Grid, target_count: usize) -> Result<(), Invalid> {
        if let Some(target) = self.payload.target() {
            check_target(target, target_count)?;
        }
        match &self.payload {
            Payload::Belief(sample) | Payload::Query(sample) => check_particles(grid, &sample.particles),
            Payload::CatchUp(CatchUp { sample, field_ends, .. }) => {
                length_within("field_ends", field_ends.len(), 0..=MAX_LEDGER_ORIGINS)?;
                for &(_, end) in field_ends {
                    check_not_after("field_ends", Tick(end.0.saturating_sub(1)), self.tick)?;
                }
                check_particles(grid, &sample.particles)
            }
            Payload::Digest(digest) => {
                length_within("lacks_from", digest.lacks_from.len(), 0..=MAX_LEDGER_ORIGINS)
            }
            Payload::Field(field) => check_field(grid, field, self.tick),
            Payload::Evidence(evidence) => check_evidence(grid, evidence, self.tick),
            Payload::Answer(reading) => {
                length_within("values", reading.values.len(), 0..=MAX_READING_VALUES)?;
                check_not_after("answer.tick", reading.tick, self.tick)?;
                check_places(grid, "position", [reading.pose.position])
            }
            Payload::Opaque(opaque) => length_within("data", opaque.data.len(), 0..=MAX_OPAQUE_BYTES),
            Payload::CheckIn(check_in) => {
                for &(_, heard) in &check_in.vouches {
                    check_not_after("vouches", heard, self.tick)?;
                }
                check_position_and_claim(grid, check_in.pose.position, check_in.claim)
            }
            Payload::Claim(announcement) => {
                check_position_and_claim(grid, announcement.position, announcement.claim)
            }
            Payload::Alarm(alarm) => {
                check_not_after("alarm.tick", alarm.stimulus.tick, self.tick)?;
                check_places(grid, "position", [alarm.stimulus.at])?;
                length_within("responders", alarm.responders.len(), 0..=MAX_REACH)?;
                for responder in &alarm.responders {
                    check_not_after("responders.tick", responder.tick, self.tick)?;
                }
                check_places(grid, "responders", alarm.responders.iter().map(|responder| responder.position))
            }
            Payload::Teaming(Teaming::Request(request)) => {
                request.position.map_or(Ok(()), |position| check_places(grid, "position", [position]))
            }
            Payload::Teaming(Teaming::Records(records)) => {
                for record in records {
                    check_not_after("records.tick", record.stamp.tick, self.tick)?;
                }
                Ok(())
            }
            Payload::MapNews(news) => check_map_news(grid, news, self.tick),
            Payload::Teaming(_) | Payload::CatchUpRequest | Payload::MapRequest(_) => Ok(()),
        }
    }
}

fn check_target(target: TargetId, count: usize) -> Result<(), Invalid> {
    if target.index() < count {
        return Ok(());
    }
    Err(Invalid::new(format!("{target} is unknown, since there are {count}")).under("target"))
}

fn check_map_news(grid: &Grid, news: &MapNews, sent: Tick) -> Result<(), Invalid> {
    length_within("fixtures", news.fixtures.len(), 0..=MAX_MAP_NEWS)?;
    length_within("discovered", news.discovered.len(), 0..=MAX_MAP_NEWS)?;
    length_within("blocks", news.blocks.len(), 0..=MAX_MAP_NEWS)?;
    // News from the future would outrank all that the receiver sees.
    news.fixtures.iter().try_for_each(|fixture| check_not_after("fixtures.tick", fixture.tick, sent))?;
    for fixture in &news.discovered {
        fixture.validate(grid.bounds()).map_err(|problem| problem.under("discovered"))?;
    }
    news.blocks
        .iter()
        .try_for_each(|block| block.validate(grid.bounds()))
        .map_err(|problem| problem.under("blocks"))
}

fn check_evidence(grid: &Grid, evidence: &Evidence, sent: Tick) -> Result<(), Invalid> {
    // A sequence number is a tick. One from the future would make all genuine evidence look old.
    check_not_after("sequence", Tick(evidence.sequence), sent)?;
    evidence.patches.iter().try_for_each(|patch| check_patch(grid, patch))
}

fn check_field(grid: &Grid, field: &EvidenceField, sent: Tick) -> Result<(), Invalid> {
    // An end in the future would make the receiver ignore the origin's genuine evidence.
    check_not_after("end", Tick(field.end.0.saturating_sub(1)), sent)?;
    within("lacks_from", field.lacks_from.0, 0..=field.end.0)?;
    if field.negative.kind() != PatchKind::NegativeInformation {
        return Err(Invalid::new("its background must be 0").under("negative"));
    }
    if let Some((sequence, patch)) = &field.sighting {
        check_not_after("sighting_sequence", Tick(*sequence), sent)?;
        if patch.kind() != PatchKind::Sighting {
            return Err(Invalid::new("its background must be above 0").under("sighting"));
        }
        check_patch(grid, patch)?;
    }
    check_patch(grid, &field.negative)
}

fn check_patch(grid: &Grid, Patch { side, tiles, proposals, .. }: &Patch) -> Result<(), Invalid> {
    within("side", u32::from(*side), 1..=MAX_MAP_SIDE)?;
    if !tiles.is_sorted_by(|(earlier, _), (later, _)| earlier < later) {
        return Err(Invalid::new("they are not in rising order").under("tiles"));
    }
    check_places(grid, "tiles", tiles.iter().map(|(tile, _)| tile.cells(*side).min.centre()))?;
    check_particles(grid, proposals)
}

fn check_position_and_claim(grid: &Grid, position: Point, claim: Option<Claim>) -> Result<(), Invalid> {
    check_places(grid, "position", [position])?;
    claim.map_or(Ok(()), |claim| check_places(grid, "claim", [claim.goal]))
}

fn check_particles(grid: &Grid, particles: &[PackedPoint]) -> Result<(), Invalid> {
    length_within("particles", particles.len(), 0..=MAX_MESSAGE_PARTICLES)?;
    check_places(grid, "particles", particles.iter().map(|&packed| packed.into()))
}

fn check_places(grid: &Grid, key: &str, places: impl IntoIterator<Item = Point>) -> Result<(), Invalid> {
    match places.into_iter().find(|place| grid.index(place.cell()).is_none()) {
        Some(outside) => grid.check_inside(outside).map_err(|problem| problem.under(key)),
        None => Ok(()),
    }
}

fn check_not_after(key: &str, tick: Tick, sent: Tick) -> Result<(), Invalid> {
    if tick <= sent {
        return Ok(());
    }
    Err(Invalid::new(format!("{tick} is in the future of a message sent at {sent}")).under(key))
}
