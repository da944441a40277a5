//! Elects the guards that respond to a stimulus, by timers and suppression as in scalable reliable multicast.
//!
//! Each guard ranks itself among its peers by walking distance. The nearest volunteer at once, and say so. Any other
//! waits one round trip for each guard ahead of it, and volunteers only if a place is still free. So nobody needs to know
//! which peers are leashed, busy or deaf, and a responder that falls is replaced. Of too many, the furthest withdraws.
//!
//! Every alarm lists the responders that its sender knows of, so a guard need not hear each of them itself.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_GUARDS, MAX_REACH};
use posse_common::stimulus::{Alarm, Responder, Stimulus};

use super::context::ResponseContext;
use crate::PerPeer;
use crate::constants::{RELIEF_MARGIN, STATUS_LIFETIME};
use crate::planning::EscapeRoutes;
use crate::snapshot::stored::{self, PeerRole};

#[derive(Debug, Default)]
pub(crate) struct Election {
    is_responding: bool,
    /// Since when the guard has seen a free place that it could fill.
    vacant_since: Option<Tick>,
    /// When the guard last perceived its incident, or heard an alarm about it.
    last_news: Tick,
    /// What peers have lately said of their parts.
    roles: BTreeMap<GuardId, PeerRole>,
}

/// A guard that could respond to `stimulus`.
pub(crate) struct Candidate<'a> {
    pub(crate) stimulus: &'a Stimulus,
    /// How many guards should respond.
    pub(crate) quota: usize,
    pub(crate) is_chase: bool,
    /// Where its peers take the guard to be. Ranks go by that, so that every guard gets the same order.
    pub(crate) known_position: Point,
    /// The peers that can walk, each where it last checked in.
    pub(crate) peers: &'a [(&'a GuardId, Point)],
    /// The most ticks that a message and its answer take.
    pub(crate) round_trip: u64,
}

impl Election {
    pub(crate) fn is_responding(&self) -> bool {
        self.is_responding
    }

    /// Records the responders in an alarm that `sender` sent at tick `sent`.
    pub(crate) fn note_alarm(&mut self, sender: &GuardId, sent: Tick, alarm: &Alarm, me: &GuardId) {
        let place = alarm.stimulus.at;
        for Responder { guard, position, tick } in alarm.responders.iter().filter(|other| other.guard != *me)
        {
            self.note_role(guard, PeerRole { tick: *tick, responding_from: Some(*position), place });
        }
        // A withdrawal is kept too, or an older list would bring its sender back.
        self.note_role(sender, PeerRole { tick: sent, responding_from: None, place });
    }

    /// The guard has perceived its incident, or heard of it.
    pub(crate) fn note_news(&mut self, now: Tick) {
        self.last_news = now;
    }

    /// The responders to `stimulus` as far as this guard knows, for its alarm. The guard itself comes first.
    pub(crate) fn responders(
        &self,
        stimulus: &Stimulus,
        context: &ResponseContext<'_>,
    ) -> PerPeer<Responder> {
        let own = Responder { guard: context.me.clone(), position: context.position, tick: context.tick };
        let peers = self.peers_responding(stimulus, context).map(|(guard, position, tick)| Responder {
            guard: guard.clone(),
            position,
            tick,
        });
        self.is_responding.then_some(own).into_iter().chain(peers).take(MAX_REACH).collect()
    }

    /// Settles the matter without an election: a witness goes, and a guard that cannot go stays.
    pub(crate) fn decide(&mut self, is_responding: bool) {
        self.is_responding = is_responding;
        self.vacant_since = None;
    }

    pub(crate) fn run(&mut self, candidate: &Candidate<'_>, context: &ResponseContext<'_>) {
        let rivals: PerPeer<(GuardId, Point)> = self
            .peers_responding(candidate.stimulus, context)
            .map(|(guard, position, _)| (guard.clone(), position))
            .collect();
        // A guard that has lost touch with the incident cannot tell a free place from a responder that it cannot hear.
        let is_in_touch = context.tick.since(self.last_news) <= context.rules.scale.timeout(STATUS_LIFETIME);
        if !self.is_responding && !is_in_touch {
            return self.decide(false);
        }
        // Walking distances cost a search, and most ticks need none.
        let is_full = rivals.len() >= candidate.quota;
        if self.is_responding && !is_full {
            return;
        }
        if !self.is_responding && is_full && !candidate.is_chase {
            return self.decide(false);
        }
        let routes = EscapeRoutes::of(context.grid, candidate.stimulus.at, 0.0);
        let own_distance = routes.distance(candidate.known_position);
        let is_nearer = |guard: &GuardId, position: Point, margin: f32| {
            (routes.distance(position), guard) < (own_distance + margin, context.me)
        };
        if self.is_responding {
            let nearer = rivals.iter().filter(|(guard, position)| is_nearer(guard, *position, 0.0)).count();
            return self.decide(nearer < candidate.quota);
        }
        let margin =
            if candidate.is_chase { context.rules.scale.cells(RELIEF_MARGIN) } else { f32::INFINITY };
        let taken = rivals.iter().filter(|(guard, position)| is_nearer(guard, *position, margin)).count();
        let Some(spare) = candidate.quota.checked_sub(taken + 1) else { return self.decide(false) };
        let is_ahead = |&&(peer, position): &&(&GuardId, Point)| {
            rivals.iter().all(|(rival, _)| rival != peer) && is_nearer(peer, position, 0.0)
        };
        let turns_to_wait = candidate.peers.iter().filter(is_ahead).count().saturating_sub(spare) as u64;
        let waited = context.tick.since(*self.vacant_since.get_or_insert(context.tick));
        if waited >= turns_to_wait * candidate.round_trip {
            self.decide(true);
        }
    }

    pub(crate) fn save(&self) -> stored::Election {
        let Self { is_responding, vacant_since, last_news, .. } = *self;
        stored::Election { is_responding, vacant_since, last_news, roles: self.roles.clone() }
    }

    pub(crate) fn restore(stored: stored::Election) -> Self {
        let stored::Election { is_responding, vacant_since, last_news, roles } = stored;
        Self { is_responding, vacant_since, last_news, roles }
    }

    fn note_role(&mut self, guard: &GuardId, role: PeerRole) {
        let is_news =
            self.roles.get(guard).map_or(self.roles.len() < MAX_GUARDS, |known| known.tick < role.tick);
        if is_news {
            self.roles.insert(guard.clone(), role);
        }
    }

    /// The peers that respond to `stimulus`, each with where and when it said so.
    ///
    /// A peer's silence counts only as far as the guard could have heard it: while the peer is in range, and for a
    /// guard that is not itself responding, only up to its last news of the incident.
    fn peers_responding(
        &self,
        stimulus: &Stimulus,
        context: &ResponseContext<'_>,
    ) -> impl Iterator<Item = (&GuardId, Point, Tick)> {
        let lifetime = context.rules.scale.timeout(STATUS_LIFETIME);
        let listened_until = if self.is_responding { context.tick } else { self.last_news };
        let current = self.roles.iter().filter(move |(guard, role)| {
            let as_of = if context.reach.includes(guard) { listened_until } else { stimulus.tick };
            as_of.since(role.tick) <= lifetime && context.is_same_incident(role.place, stimulus.at)
        });
        current.filter_map(|(guard, role)| Some((guard, role.responding_from?, role.tick)))
    }
}
