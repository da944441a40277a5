//! The failure detector: heartbeats with a timeout, and direct probes before a verdict, as in SWIM.
//!
//! In a large squad a guard hears few others regularly, so a missed heartbeat proves nothing. The guard monitors a few
//! peers, probes any of them who is overdue, and declares silent only one who does not answer.

use posse_common::guard_map::GuardMap;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_ANNOUNCED_SILENCE, MAX_GUARDS};
use posse_common::settings::Settings;

use crate::snapshot::stored;

/// The ticks between probes of a peer who is overdue.
const PROBE_INTERVAL: u64 = 2;

/// The detector's timeouts, in ticks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timeouts {
    /// Between two heartbeats.
    pub(super) interval: u64,
    /// From when a heartbeat is due until the peer is overdue.
    pub(super) slack: u64,
    /// From when a peer is overdue until it is declared silent.
    pub(super) probing: u64,
}

impl Timeouts {
    pub(super) fn new(settings: &Settings) -> Self {
        let interval = settings.teaming.check_in_interval;
        let delay = settings.radio.delay;
        Self { interval, slack: interval / 2 + delay, probing: settings.teaming.silent_after + 2 * delay }
    }
}

#[derive(Debug)]
pub(super) struct FailureDetector {
    timeouts: Timeouts,
    peers: GuardMap<Peer>,
    /// In the order of their names, the peers who may be overdue or silent. No other is, so a tick need not visit them.
    suspects: Vec<GuardId>,
    /// The last tick in which this guard could hear.
    last_listened: Tick,
    /// When this guard last came back from being down, frozen or knocked out.
    returned: Tick,
}

#[derive(Clone, Copy, Debug, Default)]
struct Peer {
    /// The last tick in which the peer is known to have sent anything.
    last_heard: Tick,
    /// When the peer should next be heard.
    due: Tick,
    /// Since when the peer has been both monitored and overdue.
    overdue_since: Option<Tick>,
    last_probed: Tick,
    /// The peer has been probed for long enough, and is still monitored.
    is_silent: bool,
    /// The peer's silence has been reported, and its return has not.
    is_reported: bool,
}

impl FailureDetector {
    pub(super) fn new(timeouts: Timeouts) -> Self {
        Self {
            timeouts,
            peers: GuardMap::default(),
            suspects: Vec::new(),
            last_listened: Tick(0),
            returned: Tick(0),
        }
    }

    /// What was missed while this guard was down or unconscious says nothing about its peers, so a gap restarts every timer.
    pub(super) fn begin_tick(&mut self, now: Tick) {
        if now.since(self.last_listened) > 1 {
            self.returned = now;
            for peer in self.peers.values_mut() {
                peer.due = peer.due.max(now + self.timeouts.interval);
                peer.overdue_since = None;
                peer.is_silent = false;
            }
        }
        self.last_listened = now;
    }

    /// Starts a timer for `guard`, unless it has one. Returns false if the table is full.
    pub(super) fn track(&mut self, guard: &GuardId, now: Tick) -> bool {
        self.peer(guard, now).is_some()
    }

    fn peer(&mut self, guard: &GuardId, now: Tick) -> Option<&mut Peer> {
        let due = now + self.timeouts.interval;
        self.peers.entry_within(MAX_GUARDS, guard, || Peer { due, ..Peer::default() })
    }

    /// Records that `guard` was alive at `sent`. Returns whether that ends a silence which had been reported.
    pub(super) fn note_alive(&mut self, guard: &GuardId, sent: Tick, now: Tick) -> bool {
        let next_due = now + self.timeouts.interval;
        let Some(peer) = self.peer(guard, now) else { return false };
        if sent <= peer.last_heard || sent > now {
            return false;
        }
        peer.last_heard = sent;
        peer.due = peer.due.max(next_due);
        peer.overdue_since = None;
        peer.is_silent = false;
        std::mem::take(&mut peer.is_reported)
    }

    /// Records that the silence of `guard` is explained. Only something that it sends after `now` ends that.
    pub(super) fn note_departure(&mut self, guard: &GuardId, now: Tick) {
        if let Some(peer) = self.peer(guard, now) {
            peer.last_heard = peer.last_heard.max(now);
            peer.is_reported = true;
        }
    }

    /// Records that `guard` has announced its next heartbeat for `next`. Until then its silence means nothing.
    pub(super) fn expect_at(&mut self, guard: &GuardId, next: Tick, now: Tick) {
        if let Some(peer) = self.peers.get_mut(guard) {
            peer.due = peer.due.max(next.min(now + MAX_ANNOUNCED_SILENCE));
        }
    }

    /// Judges the `monitored` peers, who are in the order of their names. Returns those who have just been declared silent.
    pub(super) fn evaluate(&mut self, monitored: &[GuardId], now: Tick) -> Vec<GuardId> {
        for guard in self.suspects.drain(..).filter(|guard| monitored.binary_search(guard).is_err()) {
            if let Some(peer) = self.peers.get_mut(&guard) {
                peer.overdue_since = None;
                peer.is_silent = false;
            }
        }
        let Timeouts { slack, probing, .. } = self.timeouts;
        let mut newly_silent = Vec::new();
        for guard in monitored {
            let Some(peer) = self.peer(guard, now) else { continue };
            let is_overdue = now > peer.due + slack;
            peer.overdue_since = is_overdue.then(|| peer.overdue_since.unwrap_or(now));
            peer.is_silent = peer.overdue_since.is_some_and(|since| now.since(since) >= probing);
            if peer.is_silent && !peer.is_reported {
                peer.is_reported = true;
                newly_silent.push(guard.clone());
            }
            if is_overdue {
                self.suspects.push(guard.clone());
            }
        }
        newly_silent
    }

    /// The peers who are overdue, in the order of their names.
    fn overdue(&self) -> impl Iterator<Item = (&GuardId, Peer)> {
        let suspects = self.suspects.iter().filter_map(|guard| Some((guard, *self.peers.get(guard)?)));
        suspects.filter(|(_, peer)| peer.overdue_since.is_some())
    }

    /// At most `limit` peers to probe now, those who were probed longest ago first.
    /// One silent peer is still probed in each heartbeat interval, in case it was the link that failed.
    pub(super) fn take_probes(
        &mut self,
        now: Tick,
        is_in_range: impl Fn(&GuardId) -> bool,
        limit: usize,
    ) -> Vec<GuardId> {
        let mut overdue: Vec<_> = self.overdue().filter(|(guard, _)| is_in_range(guard)).collect();
        overdue.sort_by_key(|(_, peer)| peer.last_probed);
        let mut may_probe_silent = now.0.is_multiple_of(self.timeouts.interval);
        let mut probes = Vec::new();
        for (guard, peer) in overdue {
            let is_due = if peer.is_silent {
                std::mem::take(&mut may_probe_silent)
            } else {
                now.since(peer.last_probed) >= PROBE_INTERVAL
            };
            if is_due && probes.len() < limit {
                probes.push(guard.clone());
            }
        }
        for guard in &probes {
            if let Some(peer) = self.peers.get_mut(guard) {
                peer.last_probed = now;
            }
        }
        probes
    }

    /// The peers who have been overdue for more than `ticks`.
    pub(super) fn overdue_for(&self, ticks: u64, now: Tick) -> impl Iterator<Item = &GuardId> {
        let is_long_overdue =
            move |peer: &Peer| peer.overdue_since.is_some_and(|since| now.since(since) > ticks);
        self.overdue().filter(move |(_, peer)| is_long_overdue(peer)).map(|(guard, _)| guard)
    }

    /// The peers who are not overdue, each with the tick at which it should next be heard.
    pub(super) fn unsuspected(&self) -> impl Iterator<Item = (&GuardId, Tick)> {
        self.peers
            .iter()
            .filter(|(_, peer)| peer.overdue_since.is_none())
            .map(|(guard, peer)| (guard, peer.due))
    }

    pub(super) fn is_overdue(&self, guard: &GuardId) -> bool {
        self.suspects.contains(guard)
            && self.peers.get(guard).is_some_and(|peer| peer.overdue_since.is_some())
    }

    pub(super) fn is_silent(&self, guard: &GuardId) -> bool {
        self.suspects.contains(guard) && self.peers.get(guard).is_some_and(|peer| peer.is_silent)
    }

    pub(super) fn last_heard(&self, guard: &GuardId) -> Option<Tick> {
        self.peers.get(guard).map(|peer| peer.last_heard).filter(|&heard| heard > Tick(0))
    }

    /// When this guard last came back from being down, frozen or knocked out.
    pub(super) fn returned(&self) -> Tick {
        self.returned
    }

    pub(super) fn peer_count(&self) -> usize {
        self.peers.len()
    }

    pub(super) fn save(&self) -> stored::FailureDetector {
        let save = |(guard, peer): (&GuardId, &Peer)| {
            let Peer { last_heard, due, overdue_since, last_probed, is_silent, is_reported } = *peer;
            stored::Liveness {
                guard: guard.clone(),
                last_heard,
                due,
                overdue_since,
                last_probed,
                is_silent,
                is_reported,
            }
        };
        stored::FailureDetector {
            peers: self.peers.iter().map(save).collect(),
            last_listened: self.last_listened,
            returned: self.returned,
        }
    }

    pub(super) fn restore(timeouts: Timeouts, stored: stored::FailureDetector) -> Self {
        let restore = |stored::Liveness {
                           guard,
                           last_heard,
                           due,
                           overdue_since,
                           last_probed,
                           is_silent,
                           is_reported,
                       }| {
            (guard, Peer { last_heard, due, overdue_since, last_probed, is_silent, is_reported })
        };
        let peers: GuardMap<Peer> = stored.peers.into_iter().map(restore).collect();
        Self {
            timeouts,
            suspects: peers.guards().cloned().collect(),
            peers,
            last_listened: stored.last_listened,
            returned: stored.returned,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::RangeInclusive;

    use super::*;

    fn bob() -> GuardId {
        "bob".parse().unwrap()
    }

    /// A detector that heard from bob at tick 1. The next heartbeat is due at 11, so bob is overdue from 17.
    fn detector() -> FailureDetector {
        let mut detector = FailureDetector::new(Timeouts { interval: 10, slack: 5, probing: 25 });
        detector.begin_tick(Tick(1));
        detector.note_alive(&bob(), Tick(1), Tick(1));
        detector
    }

    /// Monitors bob through `ticks`. Returns the ticks at which bob was probed, and those at which it was declared
    /// silent.
    fn monitor(detector: &mut FailureDetector, ticks: RangeInclusive<u64>) -> (Vec<u64>, Vec<u64>) {
        let mut probes = Vec::new();
        let mut verdicts = Vec::new();
        for tick in ticks {
            detector.begin_tick(Tick(tick));
            verdicts.extend(detector.evaluate(&[bob()], Tick(tick)).iter().map(|_| tick));
            probes.extend(detector.take_probes(Tick(tick), |_| true, 8).iter().map(|_| tick));
        }
        (probes, verdicts)
    }

    #[test]
    fn a_silent_peer_is_probed_often_then_reported_once_and_then_probed_seldom() {
        let (probes, verdicts) = monitor(&mut detector(), 2..=70);
        assert_eq!(verdicts, [42]);
        assert_eq!(probes, Vec::from_iter((17..42).step_by(2).chain([50, 60, 70])));
    }

    #[test]
    fn an_answer_to_a_probe_ends_the_suspicion() {
        let mut detector = detector();
        monitor(&mut detector, 2..=40);
        assert!(detector.is_overdue(&bob()) && !detector.note_alive(&bob(), Tick(39), Tick(40)));
        assert_eq!(monitor(&mut detector, 41..=55), (vec![], vec![]));
    }

    #[test]
    fn only_a_message_newer_than_the_last_brings_a_silent_peer_back() {
        let mut detector = detector();
        monitor(&mut detector, 2..=50);
        for replayed_or_forged in [1, 51] {
            assert!(
                !detector.note_alive(&bob(), Tick(replayed_or_forged), Tick(50))
                    && detector.is_silent(&bob())
            );
        }
        assert!(detector.note_alive(&bob(), Tick(49), Tick(50)) && !detector.is_silent(&bob()));
    }

    #[test]
    fn the_guards_own_absence_counts_against_nobody() {
        let mut detector = detector();
        monitor(&mut detector, 2..=30);
        assert_eq!(monitor(&mut detector, 500..=600).1, [541]);
        assert_eq!(detector.returned(), Tick(500));
    }

    #[test]
    fn an_announced_silence_is_honoured_up_to_the_limit() {
        let mut detector = detector();
        detector.expect_at(&bob(), Tick(u64::MAX), Tick(1));
        assert_eq!(monitor(&mut detector, 2..=4000).1, [1 + MAX_ANNOUNCED_SILENCE + 31]);
    }

    #[test]
    fn a_peer_who_is_not_monitored_is_never_overdue() {
        let mut detector = detector();
        for tick in (2..200).map(Tick) {
            detector.begin_tick(tick);
            assert!(detector.evaluate(&[], tick).is_empty() && !detector.is_overdue(&bob()));
        }
    }
}
