//! Group membership: feeds the failure detector and the peer table from the radio, relays claims, and chooses whom to monitor.

use std::sync::Arc;

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::MAX_REACH;
use posse_common::message::{Message, Payload};
use posse_common::observation::Reach;
use posse_common::settings::Settings;
use posse_common::team::{Announcement, CheckIn, Claim, Comrade, Intent};
use posse_common::units::Scale;

use super::context::TeamingContext;
use super::failure_detector::{FailureDetector, Timeouts};
use super::ownership::OwnershipTable;
use super::peer_table::{PeerTable, Status};
use crate::PerPeer;
use crate::audit::{Audit, Table};
use crate::constants::{RELAYED_CLAIM_RANGE, STATUS_LIFETIME};
use crate::event::Event;
use crate::snapshot::stored;

/// Besides its neighbours on the ring, a guard monitors this many of the nearest, or all if it sends to all.
const NEAREST_MONITORED: usize = 3;

#[derive(Debug)]
pub(super) struct Membership {
    detector: FailureDetector,
    table: PeerTable,
    /// The peers who have probed this guard, and are owed a check-in.
    probed_by: Vec<GuardId>,
    /// [`STATUS_LIFETIME`], in ticks.
    status_lifetime: u64,
    /// The peers that were last judged. It is kept so that listing them need not allocate.
    monitored: Vec<GuardId>,
}

impl Membership {
    pub(super) fn new(settings: &Settings, scale: Scale) -> Self {
        Self {
            detector: FailureDetector::new(Timeouts::new(settings)),
            table: PeerTable::default(),
            probed_by: Vec::new(),
            status_lifetime: scale.timeout(STATUS_LIFETIME),
            monitored: Vec::new(),
        }
    }

    /// Takes in this tick's messages. Returns the silent peers who have been heard again.
    pub(super) fn receive(
        &mut self,
        context: &mut TeamingContext<'_>,
        heard: &[Arc<Message>],
    ) -> Vec<GuardId> {
        self.detector.begin_tick(context.tick);
        let mut returned = Vec::new();
        for message in heard {
            self.note_alive(context, &message.from.guard, message.tick, &mut returned);
            match &message.payload {
                Payload::CheckIn(check_in) => {
                    for (guard, sent) in &check_in.vouches {
                        self.note_alive(context, guard, *sent, &mut returned);
                    }
                    self.on_check_in(context, message, check_in);
                }
                Payload::Claim(announcement) => self.on_announcement(context, message, announcement),
                _ => {}
            }
        }
        returned
    }

    /// Runs the failure detector. Returns the peers who have just fallen silent and whose last position is recent.
    pub(super) fn detect_failures(
        &mut self,
        context: &mut TeamingContext<'_>,
        ownership: &OwnershipTable,
    ) -> Vec<(GuardId, Point)> {
        let now = context.tick;
        let Timeouts { slack, probing, .. } = Timeouts::new(context.settings);
        let mut located = Vec::new();
        list_monitored(context, ownership, &mut self.monitored);
        for peer in self.detector.evaluate(&self.monitored, now) {
            let status = self
                .table
                .status(&peer)
                .filter(|status| now.since(status.tick) <= self.status_lifetime + slack + probing);
            context
                .events
                .push(Event::PeerSilent { peer: peer.clone(), at: status.map(|status| status.position) });
            if let Some(status) = status {
                located.push((peer, status.position));
            }
        }
        let suspected = self.detector.overdue_for(context.round_trip(), now);
        context.radio.set_suspected(suspected);
        located
    }

    /// The peers whom this guard should probe now.
    pub(super) fn take_probes(&mut self, context: &TeamingContext<'_>) -> Vec<GuardId> {
        self.detector.take_probes(
            context.tick,
            |guard| context.reach.includes(guard),
            context.settings.radio.max_peers,
        )
    }

    /// The peers who have probed this guard since the last call.
    pub(super) fn take_probed_by(&mut self) -> Vec<GuardId> {
        std::mem::take(&mut self.probed_by)
    }

    pub(super) fn note_departure(&mut self, peer: &GuardId, now: Tick) {
        self.detector.note_departure(peer, now);
        self.table.remove(peer);
    }

    pub(super) fn detector(&self) -> &FailureDetector {
        &self.detector
    }

    pub(super) fn duties_of(&self, guard: &GuardId) -> &[String] {
        self.table.duties(guard)
    }

    pub(super) fn raises_alarms(&self, guard: &GuardId) -> bool {
        self.table.check_in(guard).is_some_and(|check_in| check_in.raises_alarms)
    }

    /// The latest check-ins of the peers who seem to be alive.
    pub(super) fn live_peers(&self, now: Tick) -> impl Iterator<Item = (&GuardId, &CheckIn)> {
        let live =
            self.detector.unsuspected().filter(move |&(_, due)| now.since(due) <= self.status_lifetime);
        live.filter_map(|(guard, _)| Some((guard, self.table.check_in(guard)?)))
    }

    /// The peers who are not overdue and have lately given their position.
    pub(super) fn comrades(&self, now: Tick) -> PerPeer<Comrade<'_>> {
        let recent =
            self.table.statuses().filter(|(_, status)| now.since(status.tick) <= self.status_lifetime);
        let live = recent.filter(|(guard, _)| !self.detector.is_overdue(guard));
        let mut comrades = PerPeer::with_capacity(self.table.len());
        live.for_each(|(guard, status)| comrades.push(Comrade::new(guard, status.position, status.claim)));
        comrades
    }

    pub(super) fn audit(&self, audit: &mut Audit) {
        audit.note(Table::Guards, self.detector.peer_count());
        audit.note(Table::Guards, self.probed_by.len());
    }

    pub(super) fn save(&self) -> stored::Membership {
        stored::Membership {
            detector: self.detector.save(),
            statuses: self.table.save(),
            probed_by: self.probed_by.clone(),
        }
    }

    pub(super) fn restore(stored: stored::Membership, settings: &Settings, scale: Scale) -> Self {
        Self {
            detector: FailureDetector::restore(Timeouts::new(settings), stored.detector),
            table: PeerTable::restore(stored.statuses),
            probed_by: stored.probed_by,
            status_lifetime: scale.timeout(STATUS_LIFETIME),
            monitored: Vec::new(),
        }
    }

    fn note_alive(
        &mut self,
        context: &mut TeamingContext<'_>,
        guard: &GuardId,
        sent: Tick,
        returned: &mut Vec<GuardId>,
    ) {
        if guard != context.me && self.detector.note_alive(guard, sent, context.tick) {
            context.events.push(Event::PeerBack { peer: guard.clone() });
            returned.push(guard.clone());
        }
    }

    fn on_check_in(&mut self, context: &TeamingContext<'_>, message: &Message, check_in: &CheckIn) {
        let sender = &message.from.guard;
        if check_in.wants_answer && !self.probed_by.contains(sender) {
            self.probed_by.push(sender.clone());
        }
        let status = status(context, message.tick, check_in.pose.position, check_in.claim);
        if self.detector.track(sender, context.tick) && self.table.record_check_in(sender, check_in, status) {
            self.detector.expect_at(sender, check_in.next, context.tick);
        }
    }

    fn on_announcement(
        &mut self,
        context: &mut TeamingContext<'_>,
        message: &Message,
        announcement: &Announcement,
    ) {
        let origin = announcement.origin.as_ref().unwrap_or(&message.from.guard);
        if origin == context.me || !self.detector.track(origin, context.tick) {
            return;
        }
        let made = Tick(message.tick.0.saturating_sub(announcement.age.into()));
        let is_new = self
            .table
            .record_announcement(origin, status(context, made, announcement.position, announcement.claim));
        if is_new && announcement.hops_left > 0 && is_worth_relaying(context, origin, announcement.claim) {
            context.radio.broadcast(Payload::Claim(Announcement {
                origin: Some(origin.clone()),
                age: context.tick.since(made) as u32,
                hops_left: announcement.hops_left - 1,
                ..announcement.clone()
            }));
        }
    }
}

/// In a large squad, where a far-off neighbour on the ring will search is of no use to the guards around this one.
fn is_worth_relaying(context: &TeamingContext<'_>, origin: &GuardId, claim: Option<Claim>) -> bool {
    let Reach { nearest, unlimited } = context.reach;
    let is_far_off = *unlimited && nearest.len() == MAX_REACH && !nearest.contains(origin);
    let range = context.grid.scale().cells(RELAYED_CLAIM_RANGE);
    let is_a_distant_search =
        |claim: Claim| claim.intent == Intent::Search && claim.goal.distance(context.pose.position) > range;
    let is_useless = is_far_off && claim.is_some_and(is_a_distant_search);
    !nearest.is_empty() && !is_useless
}

fn status(context: &TeamingContext<'_>, tick: Tick, position: Point, claim: Option<Claim>) -> Status {
    Status { tick, position, claim: if context.settings.teaming.claims { claim } else { None } }
}

/// Lists the peers that the failure detector judges. A guard who is mostly off the air judges nobody. With a limited range,
/// silence may be distance, so beyond the nearest only the holders of layers are monitored, and only if failover is on.
fn list_monitored(context: &TeamingContext<'_>, ownership: &OwnershipTable, monitored: &mut Vec<GuardId>) {
    monitored.clear();
    let radio = &*context.radio;
    if !radio.is_on_air() || context.settings.radio.schedule.is_some() {
        return;
    }
    let count = if radio.reaches_everybody(context.reach) { usize::MAX } else { NEAREST_MONITORED };
    monitored.extend(context.reach.nearest.iter().take(count).cloned());
    let holders = ownership.iter().map(|record| &record.holder);
    if context.reach.unlimited {
        monitored.extend(radio.ring_until_live().cloned());
        // A holder who does not exist is nobody's neighbour on the ring.
        monitored
            .extend(holders.filter(|holder| radio.known_peers().binary_search(holder).is_err()).cloned());
    } else if context.is_failover_on() {
        monitored.extend(holders.cloned());
    }
    monitored.retain(|guard| guard != context.me);
    monitored.sort_unstable();
    monitored.dedup();
}
