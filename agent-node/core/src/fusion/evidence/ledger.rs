//! The ledger: for each origin, which of its evidence a belief includes, and the likelihood field of that evidence.
//!
//! An origin's messages cover consecutive spans of ticks, so a missed message shows as a gap between two spans.

use posse_common::anti_entropy::EvidenceField;
use posse_common::evidence::{Level, Patch, PatchKind};
use posse_common::grid::Grid;
use posse_common::guard_map::GuardMap;
use posse_common::ids::{GuardId, TargetId, Tick};
use posse_common::limits::{MAX_LEDGER_ORIGINS, MESSAGE_LIFETIME_TICKS};
use posse_common::message::Message;

use super::field::{FieldDiffusion, LikelihoodField};
use super::remote::RemoteEvidence;
use crate::constants::{CARRIED_SIGHTING, SHARP_SIGHTING};
use crate::filter::ParticleFilter;
use crate::snapshot::stored;

/// The most spans beyond a gap that are remembered for one origin.
const MAX_SPANS: usize = 32;

#[derive(Clone, Debug, Default)]
pub(in crate::fusion) struct Ledger {
    /// The tick from which a new origin's evidence is lacking.
    start: Tick,
    /// Whether the belief may include evidence from before `start`, as it does after a catch-up.
    has_unknown_past: bool,
    /// An origin is never removed, since its field would then count again.
    entries: GuardMap<Entry>,
    /// The origins whose entries may have changed since [`Self::take_changed`].
    changed: Vec<GuardId>,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// The belief includes all of the origin's evidence before this tick.
    lacks_from: Tick,
    /// The first tick and the end of each later span that the belief includes, in rising order.
    spans: Vec<(Tick, Tick)>,
    /// The belief includes none of the origin's evidence from this tick on.
    end: Tick,
    /// Non-detections that the origin began to gather before this tick may have come in a field already.
    field_end: Tick,
    /// Whether the belief includes more than `field` says. The next copy then replaces `field` without being applied.
    has_unknown_past: bool,
    field: LikelihoodField,
    /// The latest sighting: the sequence of its evidence, the tick that it describes, and its likelihood.
    sighting: Option<(u64, Tick, Patch)>,
}

/// What came of merging a field.
pub(super) struct Merged {
    /// The non-detections that are new to the filter.
    pub(super) news: Patch,
    /// How much the ledger's own copy grew, summed over its tiles.
    pub(super) gained_nats: f32,
}

impl Ledger {
    /// The guard's own entry comes first, so that there is always room for it.
    pub(super) fn new(me: &GuardId, start: Tick) -> Self {
        let mut ledger = Self { start, ..Self::default() };
        ledger.entry(me);
        ledger
    }

    pub(super) fn start(&self) -> Tick {
        self.start
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (&GuardId, &Entry)> {
        self.entries.iter()
    }

    /// The entries that may have changed since the last call.
    pub(super) fn take_changed(&mut self) -> impl Iterator<Item = (GuardId, &Entry)> {
        let entries = &self.entries;
        self.changed.drain(..).filter_map(|origin| entries.get(&origin).map(|entry| (origin, entry)))
    }

    /// Whether the non-detections in this evidence may have come in a field already.
    pub(super) fn is_covered_by_field(&self, origin: &GuardId, sequence: u64) -> bool {
        self.entries.get(origin).is_some_and(|entry| sequence < entry.field_end.0)
    }

    /// Records evidence that the filter now includes. The guard's own evidence leaves no gap, even after a restart.
    pub(super) fn record(
        &mut self,
        evidence: &RemoteEvidence,
        is_own: bool,
        filter: &ParticleFilter,
        grid: &Grid,
    ) {
        let Some(entry) = self.entry(&evidence.origin) else { return };
        if is_own {
            entry.has_unknown_past = false;
        }
        entry.add_span(if is_own { Tick(0) } else { Tick(evidence.sequence) }, evidence.tick + 1);
        let diffusion = FieldDiffusion::new(grid, filter.motion());
        entry.field.advance(diffusion, filter.tick());
        for patch in evidence.patches.iter() {
            let tick = Tick(evidence.tick.0.saturating_sub(patch.age.into()));
            match patch.kind() {
                PatchKind::Sighting => entry.keep_sighting(evidence.sequence, tick, patch),
                PatchKind::NegativeInformation => {
                    entry.field.multiply(&LikelihoodField::of_patch(grid, patch, tick))
                }
            }
        }
    }

    /// Merges the field of `message`. Returns `None` if the field reaches no further than the ledger does.
    pub(super) fn merge(
        &mut self,
        message: &Message,
        field: &EvidenceField,
        filter: &ParticleFilter,
        grid: &Grid,
    ) -> Option<Merged> {
        let sent = message.tick;
        // The origin's own copy holds whatever a catch-up could have brought.
        let is_baseline = |entry: &Entry| entry.has_unknown_past && message.from.guard == field.origin;
        let entry = self
            .entry(&field.origin)
            .filter(|entry| entry.lacks_from < field.lacks_from || is_baseline(entry))?;
        let diffusion = FieldDiffusion::new(grid, filter.motion());
        let mut theirs = LikelihoodField::of_patch(grid, &field.negative, sent);
        theirs.advance(diffusion, filter.tick());
        entry.field.advance(diffusion, filter.tick());
        let nats_before = entry.field.nats_under(&theirs);
        let mut news = entry.field.merge(&theirs);
        if std::mem::take(&mut entry.has_unknown_past) {
            news = LikelihoodField::empty(sent);
        }
        let gained_nats = entry.field.nats_under(&theirs) - nats_before;
        entry.add_span(Tick(0), field.lacks_from);
        entry.end = entry.end.max(field.end);
        entry.field_end = entry.field_end.max(field.end);
        if let Some((sequence, patch)) = &field.sighting {
            entry.keep_sighting(*sequence, Tick(sent.0.saturating_sub(patch.age.into())), patch);
        }
        Some(Merged { news: news.to_patch(grid.tile_graph()), gained_nats })
    }

    /// The field of `origin` for a peer, with any recent sighting.
    pub(super) fn field_message(
        &mut self,
        target: TargetId,
        origin: &GuardId,
        filter: &ParticleFilter,
        grid: &Grid,
    ) -> Option<EvidenceField> {
        let entry = self.entries.get_mut(origin).filter(|entry| !entry.has_unknown_past)?;
        entry.field.advance(FieldDiffusion::new(grid, filter.motion()), filter.tick());
        let lifetime = grid.scale().ticks(CARRIED_SIGHTING).min(MESSAGE_LIFETIME_TICKS);
        let recent = entry.sighting.as_ref().filter(|(_, tick, _)| filter.tick().since(*tick) <= lifetime);
        Some(EvidenceField {
            target,
            origin: origin.clone(),
            lacks_from: entry.lacks_from,
            end: entry.end,
            negative: entry.field.to_patch(grid.tile_graph()),
            sighting: recent.map(|(sequence, tick, patch)| {
                (*sequence, Patch { age: filter.tick().since(*tick) as u32, ..patch.clone() })
            }),
        })
    }

    /// Whether the belief includes a sharp sighting from after `tick`, beside which an older one says little.
    pub(super) fn has_sharp_sighting_after(&self, tick: Tick, grid: &Grid) -> bool {
        let mut sightings = self.entries.values().filter_map(|entry| entry.sighting.as_ref());
        sightings.any(|(_, seen, patch)| {
            let area = patch.tiles.len() * usize::from(patch.side).pow(2);
            *seen > tick && patch.background == Level(u8::MAX) && area <= grid.scale().area(SHARP_SIGHTING)
        })
    }

    /// Each origin of which the belief includes a field, with the end of that field.
    pub(super) fn field_ends(&self) -> Vec<(GuardId, Tick)> {
        let with_field = self.entries.iter().filter(|(_, entry)| entry.field_end > Tick(0));
        with_field.map(|(origin, entry)| (origin.clone(), entry.field_end)).collect()
    }

    /// The belief has been replaced at `now` by one whose fields have these ends, and whose other contents are unknown.
    pub(super) fn forget_past(&mut self, now: Tick, field_ends: &[(GuardId, Tick)]) {
        self.start = now;
        self.has_unknown_past = true;
        self.changed = self.entries.guards().cloned().collect();
        for entry in self.entries.values_mut() {
            entry.has_unknown_past = true;
            entry.add_span(Tick(0), now);
        }
        for (origin, end) in field_ends {
            if let Some(entry) = self.entry(origin) {
                entry.field_end = entry.field_end.max(*end);
            }
        }
    }

    /// The entry of `origin`, which is created if there is room.
    fn entry(&mut self, origin: &GuardId) -> Option<&mut Entry> {
        let entry = self.entries.entry_within(MAX_LEDGER_ORIGINS, origin, || Entry {
            lacks_from: self.start,
            spans: Vec::new(),
            end: self.start,
            field_end: Tick(0),
            has_unknown_past: self.has_unknown_past,
            field: LikelihoodField::empty(self.start),
            sighting: None,
        })?;
        if !self.changed.contains(origin) {
            self.changed.push(origin.clone());
        }
        Some(entry)
    }

    pub(super) fn save(&self) -> stored::Ledger {
        let save = |(origin, entry): (&GuardId, &Entry)| stored::LedgerEntry {
            origin: origin.clone(),
            lacks_from: entry.lacks_from,
            spans: entry.spans.clone(),
            end: entry.end,
            field_end: entry.field_end,
            has_unknown_past: entry.has_unknown_past,
            field: entry.field.save(),
            sighting: entry.sighting.clone(),
        };
        stored::Ledger {
            start: self.start,
            has_unknown_past: self.has_unknown_past,
            entries: self.entries.iter().map(save).collect(),
        }
    }

    /// Returns `None` if no ledger on `grid` could have had the stored state.
    pub(super) fn restore(stored: stored::Ledger, grid: &Grid) -> Option<Self> {
        let mut entries = Vec::new();
        for stored::LedgerEntry {
            origin,
            lacks_from,
            spans,
            end,
            field_end,
            has_unknown_past,
            field,
            sighting,
        } in stored.entries
        {
            let field = LikelihoodField::restore(field, grid)?;
            entries.push((
                origin,
                Entry { lacks_from, spans, end, field_end, has_unknown_past, field, sighting },
            ));
        }
        let entries = GuardMap::from_iter(entries);
        (entries.len() <= MAX_LEDGER_ORIGINS).then_some(Self {
            start: stored.start,
            has_unknown_past: stored.has_unknown_past,
            changed: entries.guards().cloned().collect(),
            entries,
        })
    }
}

impl Entry {
    pub(super) fn lacks_from(&self) -> Tick {
        self.lacks_from
    }

    /// The tick from which to ask the origin for its field. There is none unless the belief lacks some evidence that is
    /// older than evidence that it includes, or the entry needs a copy to start from.
    pub(super) fn wanted_from(&self) -> Option<Tick> {
        if self.has_unknown_past {
            Some(Tick(0))
        } else {
            (self.lacks_from < self.end).then_some(self.lacks_from)
        }
    }

    /// The tick of the latest sighting, if that sighting was gathered from `tick` on.
    pub(super) fn sighting_from(&self, tick: Tick) -> Option<Tick> {
        self.sighting.as_ref().filter(|(sequence, ..)| *sequence >= tick.0).map(|&(_, seen, _)| seen)
    }

    fn add_span(&mut self, first: Tick, end: Tick) {
        self.end = self.end.max(end);
        self.spans.insert(self.spans.partition_point(|&(other, _)| other < first), (first, end));
        self.spans.dedup_by(|later, earlier| {
            let is_adjacent = later.0 <= earlier.1;
            if is_adjacent {
                earlier.1 = earlier.1.max(later.1);
            }
            is_adjacent
        });
        while self.spans.first().is_some_and(|&(first, _)| first <= self.lacks_from) {
            self.lacks_from = self.lacks_from.max(self.spans.remove(0).1);
        }
        if self.spans.len() > MAX_SPANS {
            self.spans.remove(0);
        }
    }

    fn keep_sighting(&mut self, sequence: u64, tick: Tick, patch: &Patch) {
        if self.sighting.as_ref().is_none_or(|&(_, kept, _)| kept <= tick) {
            // By the time that it is carried, the target has moved further than the proposals could place it.
            let patch = Patch { proposals: Vec::new(), tiles: patch.tiles.clone(), ..*patch };
            self.sighting = Some((sequence, tick, patch));
        }
    }
}
