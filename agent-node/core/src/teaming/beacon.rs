//! What a guard says of himself: check-ins, and news of his claims.

use posse_common::ids::Tick;
use posse_common::limits::MAX_CHECK_IN_ENTRIES;
use posse_common::message::Payload;
use posse_common::team::{Announcement, CheckIn, Claim};
use serde::{Deserialize, Serialize};

use super::Turn;
use super::records::Records;
use super::roll::Roll;
use crate::event::Event;

/// A goal that has moved fewer cells than this can wait for the next check-in.
const SAME_GOAL: f32 = 5.0;
/// The least ticks between two announcements.
const MIN_GAP: u64 = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Beacon {
    next_check_in: Tick,

    /// The claim that his peers know of, and when he told them.
    told: (Option<Claim>, Tick),
}

impl Beacon {
    pub(super) fn step(
        &mut self,
        turn: &mut Turn<'_>,
        claim: Option<Claim>,
        records: &Records,
        roll: &mut Roll,
    ) {
        let (callers, calls) = (roll.take_callers(), roll.take_calls(turn));
        if turn.reach.nearest.is_empty() {
            return;
        }
        let is_due = turn.tick >= self.next_check_in;
        if is_due {
            let next = turn.tick + turn.settings.teaming.check_in_interval;
            self.next_check_in =
                turn.settings.radio.schedule.map_or(next, |schedule| schedule.next_open(next));
            roll.announced = turn.pose.position;
            let message = turn.radio.broadcast(Payload::CheckIn(self.check_in(turn, claim, records, roll)));
            turn.events.push(Event::CheckedIn { id: message.id() });
        }
        // A check-in is not relayed, so it will not do for news unless it reaches everybody.
        if self.has_news(turn.tick, claim) && !(is_due && turn.radio.reaches_everybody(turn.reach)) {
            self.announce(turn, claim);
        } else if is_due {
            self.told = (claim, turn.tick);
        }
        for peer in calls.iter().chain(callers.iter().filter(|caller| !calls.contains(caller))) {
            let mut check_in = self.check_in(turn, claim, records, roll);
            check_in.wants_answer = calls.contains(peer);
            turn.radio.send(peer, Payload::CheckIn(check_in));
        }
    }

    fn has_news(&self, now: Tick, claim: Option<Claim>) -> bool {
        let has_changed = match (self.told.0, claim) {
            (Some(told), Some(claim)) => {
                told.intent != claim.intent || told.goal.distance(claim.goal) >= SAME_GOAL
            }
            (told, claim) => told.is_some() != claim.is_some(),
        };
        has_changed && now.since(self.told.1) >= MIN_GAP
    }

    fn announce(&mut self, turn: &mut Turn<'_>, claim: Option<Claim>) {
        let hops_left = turn.radio.hops_left(turn.reach, &turn.settings.radio);
        turn.radio.broadcast(Payload::Claim(Announcement {
            origin: None,
            age: 0,
            hops_left,
            position: turn.pose.position,
            claim,
        }));
        self.told = (claim, turn.tick);
    }

    fn check_in(&self, turn: &Turn<'_>, claim: Option<Claim>, records: &Records, roll: &Roll) -> CheckIn {
        let mut check_in = CheckIn::default();
        (check_in.pose, check_in.claim, check_in.next) = (turn.pose, claim, self.next_check_in);
        check_in.duties = turn.duties().take(MAX_CHECK_IN_ENTRIES).collect();
        (check_in.abilities, check_in.answers_silence) =
            (turn.abilities.clone(), turn.stack.answers_silence());
        check_in.records_digest = records.digest();
        if !turn.reach.unlimited {
            let heard_of = records
                .loads()
                .into_keys()
                .filter_map(|holder| Some((holder.clone(), roll.last_heard(holder)?)));
            check_in.vouches = heard_of.take(MAX_CHECK_IN_ENTRIES).collect();
        }
        check_in
    }
}
