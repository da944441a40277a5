//! Heartbeats, which the protocol calls check-ins, and announcements of a changed claim.

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::MAX_CHECK_IN_ENTRIES;
use posse_common::message::Payload;
use posse_common::team::{Announcement, CheckIn, Claim};

use super::context::TeamingContext;
use super::membership::Membership;
use super::ownership::OwnershipTable;
use crate::constants::CLAIM_TOLERANCE;
use crate::event::Event;
use crate::snapshot::stored;

/// The fewest ticks between two announcements.
const MIN_GAP: u64 = 2;

#[derive(Debug, Default)]
pub(super) struct Heartbeat {
    next_check_in: Tick,
    /// Where the guard was at its last broadcast check-in.
    checked_in_at: Point,
    /// The claim that the peers know of.
    known_claim: Option<Claim>,
    /// When the peers were told of it.
    claim_sent: Tick,
}

impl Heartbeat {
    /// Broadcasts a check-in if one is due, announces a changed claim, and sends and answers probes.
    pub(super) fn step(
        &mut self,
        context: &mut TeamingContext<'_>,
        claim: Option<Claim>,
        ownership: &OwnershipTable,
        membership: &mut Membership,
    ) {
        let probed_by = membership.take_probed_by();
        let probes = membership.take_probes(context);
        if context.reach.nearest.is_empty() {
            return;
        }
        let is_due = context.tick >= self.next_check_in;
        if is_due {
            let next = context.tick + context.settings.teaming.check_in_interval;
            self.next_check_in =
                context.settings.radio.schedule.map_or(next, |schedule| schedule.next_open(next));
            self.checked_in_at = context.pose.position;
            let check_in = self.check_in(context, claim, ownership, membership);
            let message = context.radio.broadcast(Payload::CheckIn(check_in));
            context.events.push(Event::CheckedIn { id: message.id() });
        }
        // A check-in is not relayed, so it stands in for an announcement only if it reaches everybody.
        let needs_announcing = self.has_claim_changed(context, claim)
            && !(is_due && context.radio.reaches_everybody(context.reach));
        if needs_announcing {
            announce(context, claim);
        }
        if needs_announcing || is_due {
            self.known_claim = claim;
            self.claim_sent = context.tick;
        }
        for peer in probes.iter().chain(probed_by.iter().filter(|peer| !probes.contains(peer))) {
            let mut check_in = self.check_in(context, claim, ownership, membership);
            check_in.wants_answer = probes.contains(peer);
            context.radio.send(peer, Payload::CheckIn(check_in));
        }
    }

    /// Where the guard was at its last broadcast check-in. Elections go by that, so that every guard gets the same result.
    pub(super) fn checked_in_at(&self) -> Point {
        self.checked_in_at
    }

    pub(super) fn save(&self) -> stored::Heartbeat {
        let Self { next_check_in, checked_in_at, known_claim, claim_sent } = *self;
        stored::Heartbeat { next_check_in, checked_in_at, known_claim, claim_sent }
    }

    pub(super) fn restore(stored: stored::Heartbeat) -> Self {
        let stored::Heartbeat { next_check_in, checked_in_at, known_claim, claim_sent } = stored;
        Self { next_check_in, checked_in_at, known_claim, claim_sent }
    }

    fn has_claim_changed(&self, context: &TeamingContext<'_>, claim: Option<Claim>) -> bool {
        let has_changed = match (self.known_claim, claim) {
            (Some(known), Some(claim)) => {
                known.intent != claim.intent
                    || known.goal.distance(claim.goal) >= context.grid.scale().cells(CLAIM_TOLERANCE)
            }
            (known, claim) => known.is_some() != claim.is_some(),
        };
        has_changed && context.tick.since(self.claim_sent) >= MIN_GAP
    }

    fn check_in(
        &self,
        context: &TeamingContext<'_>,
        claim: Option<Claim>,
        ownership: &OwnershipTable,
        membership: &Membership,
    ) -> CheckIn {
        let mut check_in = CheckIn::default();
        check_in.pose = context.pose;
        check_in.claim = claim;
        check_in.next = self.next_check_in;
        check_in.duties = context.duties().take(MAX_CHECK_IN_ENTRIES).collect();
        check_in.abilities = context.abilities.clone();
        check_in.answers_silence = context.stack.answers_silence();
        check_in.raises_alarms = context.raises_alarms;
        check_in.records_digest = ownership.digest();
        if !context.reach.unlimited {
            let vouch = |holder: &GuardId| Some((holder.clone(), membership.detector().last_heard(holder)?));
            check_in.vouches = ownership.holders().filter_map(vouch).take(MAX_CHECK_IN_ENTRIES).collect();
        }
        check_in
    }
}

fn announce(context: &mut TeamingContext<'_>, claim: Option<Claim>) {
    let hops_left = context.radio.relays_needed(context.reach);
    let announcement =
        Announcement { origin: None, age: 0, hops_left, position: context.pose.position, claim };
    context.radio.broadcast(Payload::Claim(announcement));
}
