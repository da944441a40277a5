//! Duplicate suppression for evidence. The set of what a belief already includes prevents data incest, which is counting
//! one reading twice because it came by two routes.

use posse_common::guard_map::GuardMap;
use posse_common::ids::GuardId;
use posse_common::limits::{MAX_GUARDS, MAX_REMEMBERED_EVIDENCE};

use super::remote::RemoteEvidence;
use crate::audit::{Audit, Table};
use crate::radio::ReplayWindow;
use crate::snapshot::stored;

#[derive(Clone, Debug, Default)]
pub(super) struct FusedSet {
    by_origin: GuardMap<ReplayWindow<MAX_REMEMBERED_EVIDENCE>>,
    /// While the guard waits for a catch-up, the evidence that it has fused meanwhile, which the catch-up may lack.
    retained: Option<Vec<RemoteEvidence>>,
}

impl FusedSet {
    /// Returns whether the evidence is new.
    pub(super) fn insert(&mut self, evidence: RemoteEvidence) -> bool {
        let is_new = self.insert_sequence(&evidence.origin, evidence.sequence);
        if is_new
            && let Some(retained) = &mut self.retained
            && retained.len() < MAX_REMEMBERED_EVIDENCE
        {
            retained.push(evidence);
        }
        is_new
    }

    /// Returns whether the sequence is new.
    pub(super) fn insert_sequence(&mut self, origin: &GuardId, sequence: u64) -> bool {
        let window = self.by_origin.entry_within(MAX_GUARDS, origin, ReplayWindow::default);
        window.is_some_and(|window| window.insert(sequence))
    }

    /// Each origin, with its recent sequences in rising order.
    pub(super) fn sequences(&self) -> Vec<(GuardId, Vec<u64>)> {
        self.by_origin.iter().map(|(origin, window)| (origin.clone(), window.sequences().to_vec())).collect()
    }

    /// Starts or stops retaining new evidence. Either drops what was retained before.
    pub(super) fn set_retaining(&mut self, is_retaining: bool) {
        self.retained = is_retaining.then(Vec::new);
    }

    pub(super) fn is_retaining(&self) -> bool {
        self.retained.is_some()
    }

    /// Stops retaining, and returns what was retained.
    pub(super) fn take_retained(&mut self) -> Vec<RemoteEvidence> {
        self.retained.take().unwrap_or_default()
    }

    pub(super) fn audit(&self, audit: &mut Audit) {
        audit.note(Table::Guards, self.by_origin.len());
        for window in self.by_origin.values() {
            audit.note(Table::EvidenceSequences, window.sequences().len());
        }
        audit.note(Table::EvidenceSequences, self.retained.as_ref().map_or(0, Vec::len));
    }

    pub(super) fn save(&self) -> stored::FusedSet {
        stored::FusedSet {
            sequences: self.sequences(),
            retained: self
                .retained
                .as_ref()
                .map(|retained| retained.iter().map(RemoteEvidence::save).collect()),
        }
    }

    /// Returns `None` if the retained evidence is malformed.
    pub(super) fn restore(stored: stored::FusedSet) -> Option<Self> {
        let by_origin =
            stored.sequences.into_iter().map(|(origin, sequences)| (origin, sequences.into())).collect();
        let retained = match stored.retained {
            Some(retained) => Some(retained.into_iter().map(RemoteEvidence::restore).collect::<Option<_>>()?),
            None => None,
        };
        Some(Self { by_origin, retained })
    }
}
