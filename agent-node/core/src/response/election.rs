//! Elects the guards that respond to a stimulus, by timers and suppression as in scalable reliable multicast.
//!
//! Each guard ranks itself among its peers by walking distance. The nearest volunteer at once, and say so. Any other
//! waits one round trip for each guard ahead of it, and volunteers only if a place is still free. So nobody needs to know
//! which peers are leashed, busy or deaf, and a responder that falls is replaced. Of too many, the furthest withdraws.

use std::collections::BTreeMap;

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::MAX_GUARDS;
use posse_common::stimulus::Alarm;

use super::context::ResponseContext;
use crate::constants::{RELIEF_MARGIN, STATUS_LIFETIME};
use crate::planning::EscapeRoutes;
use crate::snapshot::stored::{self, Responder};

#[derive(Debug, Default)]
pub(crate) struct Election {
    is_responding: bool,
    /// Since when the guard has seen a free place that it could fill.
    vacant_since: Option<Tick>,
    /// The peers that have lately said that they respond to something.
    responders: BTreeMap<GuardId, Responder>,
}

/// A guard that could respond to the stimulus at `place`.
pub(crate) struct Candidate<'a> {
    pub(crate) place: Point,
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

    /// Records what `sender` said of itself in an alarm that it `sent`.
    pub(crate) fn note_alarm(&mut self, sender: &GuardId, sent: Tick, alarm: &Alarm) {
        if self.responders.get(sender).is_some_and(|known| known.tick > sent) {
            return;
        }
        self.responders.remove(sender);
        if let Some(position) = alarm.responding_from
            && self.responders.len() < MAX_GUARDS
        {
            self.responders
                .insert(sender.clone(), Responder { tick: sent, position, place: alarm.stimulus.at });
        }
    }

    /// Settles the matter without an election: a witness goes, and a guard that cannot go stays.
    pub(crate) fn decide(&mut self, is_responding: bool) {
        self.is_responding = is_responding;
        self.vacant_since = None;
    }

    pub(crate) fn run(&mut self, candidate: &Candidate<'_>, context: &ResponseContext<'_>) {
        let lifetime = context.rules.scale.timeout(STATUS_LIFETIME);
        self.responders.retain(|_, responder| context.tick.since(responder.tick) <= lifetime);
        let rivals: BTreeMap<&GuardId, Point> = self
            .responders
            .iter()
            .filter(|(_, responder)| context.is_same_incident(responder.place, candidate.place))
            .map(|(guard, responder)| (guard, responder.position))
            .collect();
        // Walking distances cost a search, and most ticks need none.
        let is_full = rivals.len() >= candidate.quota;
        if self.is_responding && !is_full {
            return;
        }
        if !self.is_responding && is_full && !candidate.is_chase {
            return self.decide(false);
        }
        let routes = EscapeRoutes::of(context.grid, candidate.place, 0.0);
        let own_distance = routes.distance(candidate.known_position);
        let is_nearer = |guard: &GuardId, position: Point, margin: f32| {
            (routes.distance(position), guard) < (own_distance + margin, context.me)
        };
        if self.is_responding {
            let nearer = rivals.iter().filter(|&(guard, &position)| is_nearer(guard, position, 0.0)).count();
            return self.decide(nearer < candidate.quota);
        }
        let margin =
            if candidate.is_chase { context.rules.scale.cells(RELIEF_MARGIN) } else { f32::INFINITY };
        let taken = rivals.iter().filter(|&(guard, &position)| is_nearer(guard, position, margin)).count();
        let Some(spare) = candidate.quota.checked_sub(taken + 1) else { return self.decide(false) };
        let is_ahead = |&&(peer, position): &&(&GuardId, Point)| {
            !rivals.contains_key(peer) && is_nearer(peer, position, 0.0)
        };
        let turns_to_wait = candidate.peers.iter().filter(is_ahead).count().saturating_sub(spare) as u64;
        let waited = context.tick.since(*self.vacant_since.get_or_insert(context.tick));
        if waited >= turns_to_wait * candidate.round_trip {
            self.decide(true);
        }
    }

    pub(crate) fn save(&self) -> stored::Election {
        let Self { is_responding, vacant_since, .. } = *self;
        stored::Election { is_responding, vacant_since, responders: self.responders.clone() }
    }

    pub(crate) fn restore(
        stored::Election { is_responding, vacant_since, responders }: stored::Election,
    ) -> Self {
        Self { is_responding, vacant_since, responders }
    }
}
