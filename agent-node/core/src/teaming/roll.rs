//! The roll call: what each peer last said of himself, and who has fallen silent.
//!
//! In a large squad a guard hears few others regularly, so a missed check-in proves nothing. He watches a
//! few, calls any of them who is overdue, and takes for silent only one who does not answer.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_ANNOUNCED_SILENCE, MAX_GUARDS};
use posse_common::message::{Message, Payload};
use posse_common::team::{Announcement, CheckIn, Claim, Comrade};
use serde::{Deserialize, Serialize};

use super::Turn;
use super::records::Records;
use crate::audit::{Audit, Table};
use crate::event::Event;

/// Besides his neighbours in name order, he watches this many of the nearest, or all if he talks to all.
const NEAREST_WATCHED: usize = 3;
/// The ticks between calls to a peer who is overdue.
const CALL_INTERVAL: u64 = 2;
/// The ticks for which he relies on what a peer said of his position and goal.
const RECENT: u64 = 30;
/// The ticks after which he gives up an errand.
const ERRAND_TICKS: u64 = 600;
/// Within this many cells of the place, he has had his look.
const ARRIVED: f32 = 1.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Roll {
    entries: BTreeMap<GuardId, Entry>,
    /// The last tick in which he could hear.
    listened: Tick,
    /// When he last came back from being down, frozen or knocked out.
    pub(super) returned: Tick,
    /// Where he was at his own last check-in. Elections go by that, so that everybody gets the same result.
    pub(super) announced: Point,
    /// Those who have called him, and are owed a check-in.
    callers: Vec<GuardId>,
    /// Silent peers to look for, where they last were, and since when.
    errands: Vec<(GuardId, Point, Tick)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Entry {
    /// The last tick at which he is known to have sent anything.
    heard: Tick,
    /// When he should next be heard.
    due: Tick,
    /// Since when he has been both watched and overdue.
    overdue: Option<Tick>,
    called: Tick,
    /// His silence is in the log, and his return is not.
    reported: bool,
    /// He has been called for long enough, and is still watched.
    silent: bool,
    check_in: Option<CheckIn>,
    /// When he made his latest announcement.
    announced: Option<Tick>,
    /// When he last gave his position and his claim, and those.
    whereabouts: Option<(Tick, Point, Option<Claim>)>,
}

impl Roll {
    pub(super) fn listen(&mut self, turn: &mut Turn<'_>, heard: &[Arc<Message>]) {
        // What was missed while he was down or deaf says nothing about the others.
        if turn.tick.since(std::mem::replace(&mut self.listened, turn.tick)) > 1 {
            self.returned = turn.tick;
            let due = turn.tick + turn.settings.teaming.check_in_interval;
            self.entries.values_mut().for_each(|entry| {
                (entry.due, entry.overdue, entry.silent) = (entry.due.max(due), None, false)
            });
        }
        for message in heard {
            self.note_life(turn, &message.from.guard, message.tick);
            match &message.payload {
                Payload::CheckIn(check_in) => self.hear_check_in(turn, message, check_in),
                Payload::Claim(news) => self.hear_claim(turn, message, news),
                _ => {}
            }
        }
    }

    /// Judges those whom he watches, and returns where any who have just fallen silent last were.
    pub(super) fn call(&mut self, turn: &mut Turn<'_>, records: &Records) -> Vec<Point> {
        let (watched, now, settings) = (self.watched(turn, records), turn.tick, turn.settings);
        let (slack, grace) = (
            settings.teaming.check_in_interval / 2 + settings.radio.delay,
            settings.teaming.silent_after + 2 * settings.radio.delay,
        );
        for guard in &watched {
            self.entry(turn, guard);
        }
        let mut fallen = Vec::new();
        for (guard, entry) in &mut self.entries {
            entry.overdue =
                (watched.contains(guard) && now > entry.due + slack).then(|| entry.overdue.unwrap_or(now));
            entry.silent = entry.overdue.is_some_and(|since| now.since(since) >= grace);
            if entry.silent && !std::mem::replace(&mut entry.reported, true) {
                let at = entry
                    .whereabouts
                    .filter(|&(told, ..)| now.since(told) <= RECENT + slack + grace)
                    .map(|(_, at, _)| at);
                turn.events.push(Event::PeerSilent { peer: guard.clone(), at });
                fallen.extend(at.map(|at| (guard.clone(), at, now)));
            }
        }
        let doubted = self
            .entries
            .iter()
            .filter(|(_, entry)| entry.overdue.is_some_and(|since| now.since(since) > turn.round_trip()));
        turn.radio.pass_over(doubted.map(|(guard, _)| guard.clone()).collect());
        let places = fallen.iter().map(|&(_, at, _)| at).collect();
        self.run_errands(turn, fallen);
        places
    }

    /// Those whom he should call now. Of the silent, he tries one at a time, in case it was the link that failed.
    pub(super) fn take_calls(&mut self, turn: &Turn<'_>) -> Vec<GuardId> {
        let mut overdue: Vec<_> = self
            .entries
            .iter_mut()
            .filter(|(guard, entry)| entry.overdue.is_some() && turn.reach.includes(guard))
            .collect();
        overdue.sort_by_key(|(_, entry)| entry.called);
        let mut may_try_silent = turn.tick.0.is_multiple_of(turn.settings.teaming.check_in_interval);
        overdue.retain(|(_, entry)| {
            if entry.silent {
                std::mem::take(&mut may_try_silent)
            } else {
                turn.tick.since(entry.called) >= CALL_INTERVAL
            }
        });
        overdue.truncate(turn.settings.radio.max_peers);
        overdue.iter_mut().for_each(|(_, entry)| entry.called = turn.tick);
        overdue.into_iter().map(|(guard, _)| guard.clone()).collect()
    }

    pub(super) fn take_callers(&mut self) -> Vec<GuardId> {
        std::mem::take(&mut self.callers)
    }

    pub(super) fn is_silent(&self, guard: &GuardId) -> bool {
        self.entries.get(guard).is_some_and(|entry| entry.silent)
    }

    pub(super) fn last_heard(&self, guard: &GuardId) -> Option<Tick> {
        self.entries.get(guard).map(|entry| entry.heard).filter(|&heard| heard > Tick(0))
    }

    pub(super) fn duties_of(&self, guard: &GuardId) -> &[String] {
        self.entries
            .get(guard)
            .and_then(|entry| entry.check_in.as_ref())
            .map_or(&[], |check_in| &check_in.duties)
    }

    /// The latest check-ins of those who seem to be well.
    pub(super) fn present(&self, now: Tick) -> impl Iterator<Item = (&GuardId, &CheckIn)> {
        let well = self
            .entries
            .iter()
            .filter(move |(_, entry)| entry.overdue.is_none() && now.since(entry.due) <= RECENT);
        well.filter_map(|(guard, entry)| Some((guard, entry.check_in.as_ref()?)))
    }

    pub(super) fn comrades(&self, now: Tick) -> Vec<Comrade<'_>> {
        let recent =
            self.entries.iter().filter(|(_, entry)| entry.overdue.is_none()).filter_map(|(guard, entry)| {
                entry
                    .whereabouts
                    .filter(|&(told, ..)| now.since(told) <= RECENT)
                    .map(|(_, position, claim)| Comrade::new(guard, position, claim))
            });
        recent.collect()
    }

    pub(super) fn errand(&self) -> Option<Point> {
        self.errands.first().map(|&(_, place, _)| place)
    }

    pub(super) fn measure(&self, audit: &mut Audit) {
        for length in [self.entries.len(), self.callers.len(), self.errands.len()] {
            audit.note(Table::Guards, length);
        }
    }

    fn entry(&mut self, turn: &Turn<'_>, guard: &GuardId) -> Option<&mut Entry> {
        if !self.entries.contains_key(guard) && guard != turn.me && self.entries.len() < MAX_GUARDS {
            let due = turn.tick + turn.settings.teaming.check_in_interval;
            self.entries.insert(guard.clone(), Entry { due, ..Entry::default() });
        }
        self.entries.get_mut(guard)
    }

    fn note_life(&mut self, turn: &mut Turn<'_>, guard: &GuardId, sent: Tick) {
        let Some(entry) = self.entry(turn, guard).filter(|entry| entry.heard < sent && sent <= turn.tick)
        else {
            return;
        };
        (entry.heard, entry.overdue, entry.silent) = (sent, None, false);
        entry.due = entry.due.max(turn.tick + turn.settings.teaming.check_in_interval);
        if std::mem::take(&mut entry.reported) {
            turn.events.push(Event::PeerBack { peer: guard.clone() });
            self.errands.retain(|(sought, ..)| sought != guard);
        }
    }

    fn hear_check_in(&mut self, turn: &mut Turn<'_>, message: &Message, check_in: &CheckIn) {
        let sender = &message.from.guard;
        check_in.vouches.iter().for_each(|(guard, sent)| self.note_life(turn, guard, *sent));
        if check_in.wants_answer && !self.callers.contains(sender) {
            self.callers.push(sender.clone());
        }
        if let Some(entry) = self.entry(turn, sender)
            && entry.place(turn, message.tick, check_in.pose.position, check_in.claim)
        {
            let next = check_in.next.min(turn.tick + MAX_ANNOUNCED_SILENCE);
            (entry.due, entry.check_in) = (entry.due.max(next), Some(check_in.clone()));
        }
    }

    fn hear_claim(&mut self, turn: &mut Turn<'_>, message: &Message, news: &Announcement) {
        let (origin, told) = (
            news.origin.as_ref().unwrap_or(&message.from.guard),
            Tick(message.tick.0.saturating_sub(news.age.into())),
        );
        let Some(entry) = self.entry(turn, origin) else { return };
        // A check-in may have told him as much, but that is not relayed.
        let is_news = entry.announced < Some(told);
        if is_news {
            entry.announced = Some(told);
            entry.place(turn, told, news.position, news.claim);
        }
        if is_news && news.hops_left > 0 && !turn.reach.nearest.is_empty() {
            let (origin, age, hops_left) =
                (Some(origin.clone()), turn.tick.since(told) as u32, news.hops_left - 1);
            turn.radio.broadcast(Payload::Claim(Announcement { origin, age, hops_left, ..news.clone() }));
        }
    }

    /// A guard who is mostly off the air cannot judge others. Out of reach, silence may be distance, so
    /// there he watches only holders, and only if he is to take over from them.
    fn watched(&self, turn: &Turn<'_>, records: &Records) -> BTreeSet<GuardId> {
        if !turn.radio.is_on_air() || turn.settings.radio.schedule.is_some() {
            return BTreeSet::new();
        }
        let count = if turn.radio.reaches_everybody(turn.reach) { usize::MAX } else { NEAREST_WATCHED };
        let mut watched: BTreeSet<GuardId> = turn.reach.nearest.iter().take(count).cloned().collect();
        if turn.reach.unlimited {
            watched.extend(turn.radio.ring_up_to_the_living().cloned());
            // A holder who does not exist is nobody's neighbour.
            let holders = records.iter().map(|record| &record.holder);
            watched.extend(holders.filter(|holder| !turn.radio.acquaintances().contains(holder)).cloned());
        } else if turn.takes_over() {
            watched.extend(records.iter().map(|record| record.holder.clone()));
        }
        watched
    }

    /// The nearest who is fit to go does.
    fn run_errands(&mut self, turn: &Turn<'_>, mut fallen: Vec<(GuardId, Point, Tick)>) {
        fallen.retain(|&(_, place, _)| {
            let can_go = |from: Point| turn.grid.connects(from.cell(), place.cell());
            let mut rivals = self
                .present(turn.tick)
                .filter(|(_, other)| other.answers_silence && can_go(other.pose.position));
            turn.stack.answers_silence()
                && can_go(turn.pose.position)
                && rivals.all(|(rival, other)| {
                    (self.announced.distance(place), turn.me) < (other.pose.position.distance(place), rival)
                })
        });
        self.errands.extend(fallen);
        self.errands.retain(|&(_, place, since)| {
            turn.pose.position.distance(place) > ARRIVED && turn.tick.since(since) < ERRAND_TICKS
        });
    }
}

impl Entry {
    /// Notes what he said at `told`, unless he has said something since.
    fn place(&mut self, turn: &Turn<'_>, told: Tick, position: Point, claim: Option<Claim>) -> bool {
        let is_latest = self.whereabouts.is_none_or(|(known, ..)| known <= told);
        if is_latest {
            self.whereabouts = Some((told, position, claim.filter(|_| turn.settings.teaming.claims)));
        }
        is_latest
    }
}
