//! Source reliability: a sequential probability ratio test of "faulty" against "sound", for each peer and each of the guard's
//! own sensors, on how its sightings turn out. A sighting counts only with the probability that it is genuine, so a faulty
//! camera cannot lead the squad.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::ids::{TargetId, Tick};
use posse_common::particles::Particles;

use super::tentative_track::{Claimed, TentativeTrack};
use crate::event::{Event, Source};
use crate::filter::ParticleFilter;
use crate::snapshot::stored::{self, Standing};

/// The log-odds that a source is faulty before any outcome: 1 to 9.
const PRIOR_LOG_ODDS: f32 = -2.2;
/// The probability that a lone sighting is refuted if it is false.
const REFUTED_IF_FALSE: f32 = 0.8;
/// The same if it is genuine, and the target slips away.
const REFUTED_IF_GENUINE: f32 = 0.05;
/// What a confirmed sighting takes from the log-odds. False alarms too agree at times, by chance.
const CONFIRMED: f32 = 1.0;
/// The log-odds stay within this range, so that a source can break or be mended at any time.
const LOG_ODDS: RangeInclusive<f32> = -4.0..=7.0;
/// The probability that a lone sighting by a faulty source is genuine.
const FAULTY_RELIABILITY: f32 = 0.01;
/// A sighting can be confirmed only while the non-detections since have at least this likelihood.
const PLAUSIBLE: f32 = 0.3;
/// The factor on the odds that a sighting is genuine, if it agrees with an earlier one.
const CORROBORATION: f32 = 20.0;
/// A sighting that is genuine with this probability or more is applied as it is.
const CERTAIN: f32 = 0.8;
/// A source is logged as distrusted below this reliability, which takes three refuted sightings in a row.
const DISTRUSTED_BELOW: f32 = 0.02;
/// It is logged as trusted again above this.
const TRUSTED_ABOVE: f32 = 0.5;
/// The most tentative tracks, and the most sources with a record.
const MAX_TRACKS: usize = 16;
const MAX_SOURCES: usize = 256;

/// What a guard has learned of its sources. The records outlast a round, as a fault does.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reliability {
    records: BTreeMap<Source, Record>,
    /// The sightings whose outcome is still open, oldest first.
    tracks: Vec<TentativeTrack>,
}

#[derive(Clone, Copy, Debug)]
struct Record {
    /// The log-odds that the source is faulty.
    log_odds: f32,
    is_distrusted: bool,
}

impl Default for Record {
    fn default() -> Self {
        Self { log_odds: PRIOR_LOG_ODDS, is_distrusted: false }
    }
}

impl Record {
    /// The probability that the source's next lone sighting is genuine.
    fn reliability(self) -> f32 {
        let sound = 1.0 / (1.0 + libm::expf(self.log_odds));
        sound + (1.0 - sound) * FAULTY_RELIABILITY
    }
}

impl Reliability {
    pub(crate) fn start_round(&mut self) {
        self.tracks.clear();
    }

    /// Applies a sighting with `update`, and mixes the result with the belief that would hold if the sighting were false.
    pub(crate) fn apply_sighting<T>(
        &mut self,
        claimed: Claimed,
        (filter, grid): (&mut ParticleFilter, &Grid),
        events: &mut Vec<Event>,
        update: impl FnOnce(&mut ParticleFilter) -> T,
    ) -> T {
        self.expire_tracks(filter, events);
        let reliability = self.reliability_of(&claimed.source);
        let is_confirmed = |track: &mut TentativeTrack| {
            track.likelihood() >= PLAUSIBLE && track.agrees_with(&claimed, filter)
        };
        let confirmed: Vec<_> = self.tracks.extract_if(.., is_confirmed).collect();
        // A real target too is missed for some ticks in a row, so a recent sighting that agrees is held against nobody.
        let is_continued =
            |track: &mut TentativeTrack| track.is_recent(filter) && track.agrees_with(&claimed, filter);
        let continues_a_track = self.tracks.extract_if(.., is_continued).count() > 0;
        let odds_factor = if confirmed.is_empty() { 1.0 } else { CORROBORATION };
        let genuine = odds_factor * reliability / (odds_factor * reliability + 1.0 - reliability);
        let standing = match (confirmed.is_empty(), genuine >= CERTAIN) {
            (false, _) => Standing::Corroborated,
            (true, true) if continues_a_track => Standing::Corroborated,
            (true, true) => Standing::Believed,
            (true, false) => Standing::Doubted,
        };
        for track in confirmed {
            self.record_outcome(track.source(), -CONFIRMED, events);
        }
        if self.tracks.len() == MAX_TRACKS {
            self.tracks.remove(0);
        }
        self.tracks.push(TentativeTrack::new(claimed, standing, filter.particles(), grid));

        if genuine >= CERTAIN {
            return update(filter);
        }
        let mut mixture = Particles::default();
        mixture.append_scaled(filter.particles(), 1.0 - genuine);
        let status = filter.status();
        let outcome = update(filter);
        // A sighting that is probably false is no lead, and does not show that the filter is on track.
        if genuine < 0.5 {
            filter.set_status(status);
        }
        mixture.append_scaled(filter.particles(), genuine);
        filter.resample_from_unchecked(&mixture);
        outcome
    }

    /// Tests the open sightings of `target` against non-detections from the ticks `first` to `last`.
    /// `likelihood` gives the likelihood of those for a target at a point. Only the guard's own test its own sightings, so that
    /// no peer can make it doubt its eyes.
    pub(crate) fn note_misses(
        &mut self,
        (target, is_own): (TargetId, bool),
        (first, last): (Tick, Tick),
        (filter, grid): (&mut ParticleFilter, &Grid),
        events: &mut Vec<Event>,
        likelihood: impl Fn(Point) -> f32,
    ) {
        self.expire_tracks(filter, events);
        let is_refuted = |track: &mut TentativeTrack| {
            let may_test = is_own || matches!(track.source(), Source::Peer(_));
            may_test && track.precedes(target, first) && track.is_refuted_by(last, filter, grid, &likelihood)
        };
        for track in self.tracks.extract_if(.., is_refuted).collect::<Vec<_>>() {
            // A target that two sightings showed was there, and has got away.
            if track.standing() == Standing::Corroborated {
                continue;
            }
            self.record_outcome(track.source(), log_ratio(&track, REFUTED_IF_GENUINE), events);
            let reliability = self.reliability_of(track.source());
            // Believing the sighting discarded every other place, and those are now likely again.
            let is_tracking = self.tracks.iter().any(|open| open.standing() == Standing::Corroborated);
            if track.standing() == Standing::Believed && !is_tracking && reliability < CERTAIN {
                filter.spread(grid, 1.0 - reliability);
            }
        }
    }

    /// Whether the source's sightings have so often proved false that they should alert nobody.
    pub(crate) fn is_distrusted(&self, source: &Source) -> bool {
        self.records.get(source).is_some_and(|record| record.is_distrusted)
    }

    /// Whether any sighting's outcome is still open.
    pub(crate) fn has_tracks(&self) -> bool {
        !self.tracks.is_empty()
    }

    /// A lone sighting that nothing followed counts against its source as far as the guards would have seen a real target.
    fn expire_tracks(&mut self, filter: &ParticleFilter, events: &mut Vec<Event>) {
        for track in self.tracks.extract_if(.., |track| track.has_expired(filter)).collect::<Vec<_>>() {
            if track.standing() != Standing::Corroborated {
                self.record_outcome(track.source(), log_ratio(&track, track.likelihood()).max(0.0), events);
            }
        }
    }

    fn reliability_of(&self, source: &Source) -> f32 {
        self.records.get(source).copied().unwrap_or_default().reliability()
    }

    fn record_outcome(&mut self, source: &Source, log_likelihood_ratio: f32, events: &mut Vec<Event>) {
        if self.records.len() == MAX_SOURCES && !self.records.contains_key(source) {
            return;
        }
        let record = self.records.entry(source.clone()).or_default();
        record.log_odds = (record.log_odds + log_likelihood_ratio).clamp(*LOG_ODDS.start(), *LOG_ODDS.end());
        let reliability = record.reliability();
        let has_crossed =
            if record.is_distrusted { reliability > TRUSTED_ABOVE } else { reliability < DISTRUSTED_BELOW };
        if has_crossed {
            record.is_distrusted = !record.is_distrusted;
            events.push(Event::TrustChanged {
                source: source.clone(),
                reliability,
                is_trusted: !record.is_distrusted,
            });
        }
    }

    pub(crate) fn save(&self) -> stored::Reliability {
        let save = |(source, record): (&Source, &Record)| stored::SourceRecord {
            source: source.clone(),
            log_odds: record.log_odds,
            is_distrusted: record.is_distrusted,
        };
        stored::Reliability {
            records: self.records.iter().map(save).collect(),
            tracks: self.tracks.iter().map(TentativeTrack::save).collect(),
        }
    }

    pub(crate) fn restore(stored: stored::Reliability) -> Self {
        let restore = |stored::SourceRecord { source, log_odds, is_distrusted }| {
            (source, Record { log_odds, is_distrusted })
        };
        Self {
            records: stored.records.into_iter().take(MAX_SOURCES).map(restore).collect(),
            tracks: stored.tracks.into_iter().take(MAX_TRACKS).map(TentativeTrack::restore).collect(),
        }
    }
}

/// The log-likelihood ratio of faulty to sound, for a lone sighting that was followed by non-detections which have the
/// probability `if_genuine` for a real target. A sound source too gives the false alarms that its own model admits to.
fn log_ratio(track: &TentativeTrack, if_genuine: f32) -> f32 {
    let if_sound = if_genuine + track.admitted_doubt() * (REFUTED_IF_FALSE - if_genuine);
    libm::logf(REFUTED_IF_FALSE / if_sound.max(REFUTED_IF_GENUINE))
}
