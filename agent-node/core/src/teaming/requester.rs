//! The requester's side of a transfer, with exponential back-off after refusals.
//! The requester carries on with its own layers while it waits.

use std::cmp::Reverse;
use std::collections::VecDeque;

use posse_common::ability::Ability;
use posse_common::guard_map::GuardMap;
use posse_common::ids::{GuardId, MessageId, Tick};
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::limits::{MAX_GUARDS, MAX_LAYERS};
use posse_common::message::{Motive, Request, Teaming};
use posse_common::settings::AskWhom;
use posse_common::team::Alert;

use super::context::TeamingContext;
use super::membership::Membership;
use super::ownership::OwnershipTable;
use crate::audit::{Audit, Table};
use crate::event::{Event, Exchange, ExchangeStep};
use crate::snapshot::stored;

/// The ticks before a guard's first request, which is time for a check-in to bring it the holder records.
const STARTUP_DELAY: u64 = 3;
/// The back-off after a refusal doubles at most this many times.
const MAX_DOUBLINGS: u32 = 4;
/// The same for a peer who holds more than its share. That peer may have refused only because the layer was on offer to
/// somebody else, and the squad does not settle until it is asked again.
const MAX_DOUBLINGS_IF_OVERLOADED: u32 = 1;
/// In a crowd, a guard that has asked in vain on the off chance waits out that peer's back-off, and this many times
/// `retry_after` more, before it does so again.
const GUESS_PAUSE: u64 = 4;
/// What each `move` layer too many adds to a peer's spare work. A duty that can be copied adds 1.
const SURPLUS_WEIGHT: u32 = 2;

#[derive(Debug, Default)]
pub(super) struct Requester {
    first_request_at: Option<Tick>,
    open: Option<OpenRequest>,
    /// The `move` layer that the guard last accepted. Its record may come after the request has timed out.
    accepted: Option<(String, OpenRequest)>,
    backoffs: GuardMap<Backoff>,
    /// The layers that the guard does not want to be offered, until it gains an item or the map changes.
    blocklist: VecDeque<String>,
    /// How many kinds of item the guard had in the last tick.
    item_kinds: usize,
}

#[derive(Clone, Debug)]
struct OpenRequest {
    id: MessageId,
    peer: GuardId,
    deadline: Tick,
}

#[derive(Clone, Copy, Debug, Default)]
struct Backoff {
    refusals: u32,
    until: Tick,
    /// The spare work that the peer seemed to have when it was asked.
    spare_work: u32,
}

impl Requester {
    /// Times out an open request, and makes a new one if the guard has a motive.
    pub(super) fn step(
        &mut self,
        context: &mut TeamingContext<'_>,
        ownership: &OwnershipTable,
        membership: &Membership,
    ) {
        if let Some(unanswered) = self.open.take_if(|open| open.deadline < context.tick) {
            // The radio may have lost the request, so a peer with spare work is not given up on as if it had refused.
            if let Some(backoff) = self.backoffs.get_mut(&unanswered.peer)
                && backoff.spare_work > 0
            {
                backoff.refusals = 0;
            }
            self.back_off(context, unanswered.peer);
        }
        if context.abilities.items.len() > self.item_kinds {
            self.forget_refusals();
        }
        self.item_kinds = context.abilities.items.len();
        let first_request_at = *self.first_request_at.get_or_insert(context.tick + STARTUP_DELAY);
        if self.open.is_none()
            && context.tick >= first_request_at
            && let Some(motive) = motive(context)
            && let Some((peer, spare_work)) = self.choose_peer(context, motive, ownership, membership)
        {
            self.request(context, motive, peer, spare_work);
        }
    }

    /// Accepts or declines an offer. Returns whether the guard now has a copy of the layer.
    pub(super) fn on_offer(
        &mut self,
        context: &mut TeamingContext<'_>,
        peer: &GuardId,
        request: &MessageId,
        layer: &LayerSpec,
    ) -> bool {
        let Some(open) = self.open.take_if(|open| open.id == *request && open.peer == *peer) else {
            return false;
        };
        let is_move = layer.transfer == Transfer::Move;
        let outcome = if is_move { context.stack.check(layer) } else { context.stack.insert(layer.clone()) };
        if let Err(problem) = outcome {
            self.decline(context, &open, &layer.name, problem.to_string());
            return false;
        }
        context.send(peer, Teaming::Accept { request: request.clone(), layer: layer.name.clone() });
        if is_move {
            self.open = Some(OpenRequest { deadline: context.deadline(), ..open.clone() });
            self.accepted = Some((layer.name.clone(), open));
        } else {
            self.complete(context, &open, &layer.name);
        }
        !is_move
    }

    pub(super) fn on_refusal(&mut self, context: &TeamingContext<'_>, request: &MessageId) {
        if let Some(refused) = self.open.take_if(|open| open.id == *request) {
            self.back_off(context, refused.peer);
        }
    }

    /// A holder record has put `layer` into the guard's stack.
    pub(super) fn on_granted(&mut self, context: &mut TeamingContext<'_>, layer: String) {
        self.open = None;
        match self.accepted.take_if(|(accepted, _)| *accepted == layer) {
            Some((_, request)) => self.complete(context, &request, &layer),
            None => context.events.push(Event::LayerResumed { layer }),
        }
    }

    /// Ends every back-off, and empties the blocklist.
    pub(super) fn forget_refusals(&mut self) {
        self.blocklist.clear();
        self.backoffs.clear();
    }

    pub(super) fn block(&mut self, layer: &str) {
        if self.blocklist.len() >= MAX_LAYERS {
            self.blocklist.pop_front();
        }
        self.blocklist.push_back(layer.to_owned());
    }

    pub(super) fn audit(&self, audit: &mut Audit) {
        audit.note(Table::Guards, self.backoffs.len());
        audit.note(Table::Layers, self.blocklist.len());
    }

    pub(super) fn save(&self) -> stored::Requester {
        let request = |OpenRequest { id, peer, deadline }| stored::Request { id, peer, deadline };
        let backoff = |(peer, &Backoff { refusals, until, spare_work }): (&GuardId, _)| stored::Backoff {
            peer: peer.clone(),
            refusals,
            until,
            spare_work,
        };
        stored::Requester {
            first_request_at: self.first_request_at,
            open: self.open.clone().map(request),
            accepted: self.accepted.clone().map(|(layer, open)| (layer, request(open))),
            backoffs: self.backoffs.iter().map(backoff).collect(),
            blocklist: self.blocklist.iter().cloned().collect(),
            item_kinds: self.item_kinds,
        }
    }

    pub(super) fn restore(stored: stored::Requester) -> Self {
        let request = |stored::Request { id, peer, deadline }| OpenRequest { id, peer, deadline };
        let backoff = |stored::Backoff { peer, refusals, until, spare_work }| {
            (peer, Backoff { refusals, until, spare_work })
        };
        Self {
            first_request_at: stored.first_request_at,
            open: stored.open.map(request),
            accepted: stored.accepted.map(|(layer, open)| (layer, request(open))),
            backoffs: stored.backoffs.into_iter().map(backoff).collect(),
            blocklist: stored.blocklist.into(),
            item_kinds: stored.item_kinds,
        }
    }

    /// The peer to ask, and the spare work that it seems to have.
    fn choose_peer(
        &self,
        context: &TeamingContext<'_>,
        motive: Motive,
        ownership: &OwnershipTable,
        membership: &Membership,
    ) -> Option<(GuardId, u32)> {
        let own_load = context.load();
        let surplus = |peer: &GuardId| ownership.load_of(peer).saturating_sub(own_load + 1);
        let can_be_copied = |duty: &String| !ownership.knows(duty) && !context.stack.has_layer(duty);
        let spare_work = |peer: &GuardId| {
            SURPLUS_WEIGHT * surplus(peer) + u32::from(membership.duties_of(peer).iter().any(can_be_copied))
        };
        // A refusal is forgotten once the peer has more spare work than it had then.
        let backoff = |peer: &GuardId| {
            self.backoffs
                .get(peer)
                .copied()
                .filter(|backoff| backoff.spare_work >= spare_work(peer))
                .unwrap_or_default()
        };
        let is_worth_asking = |peer: &&GuardId| {
            *peer != context.me
                && context.reach.includes(peer)
                && !membership.detector().is_silent(peer)
                && backoff(peer).until <= context.tick
                && (motive != Motive::Underloaded || surplus(peer) > 0)
        };
        let nearby_or_holding = || context.reach.nearest.iter().chain(ownership.holders());
        let peer = match context.settings.teaming.ask_whom {
            AskWhom::Nearest => nearby_or_holding().find(is_worth_asking),
            AskWhom::Random => {
                let anybody: Vec<&GuardId> =
                    context.radio.known_peers().iter().filter(is_worth_asking).collect();
                context.seed.stream(&format!("ask/{}", context.tick)).choose(&anybody).copied()
            }
            AskWhom::Busiest => {
                // A holder with no surplus still gives away a layer that it cannot run, so asking it is no guess.
                let is_holder = |peer: &GuardId| ownership.load_of(peer) > 0;
                // A crowd never runs out of peers to ask on the off chance, and each of them costs a connection.
                let may_guess = motive == Motive::Alarm
                    || self.is_starting(context)
                    || !context.radio.is_crowded(context.reach)
                    || !self.has_guessed_lately(context, is_holder);
                nearby_or_holding()
                    .filter(|peer| may_guess || spare_work(peer) > 0 || is_holder(peer))
                    .filter(is_worth_asking)
                    .min_by_key(|peer| (Reverse(spare_work(peer)), backoff(peer).refusals))
            }
        }?;
        Some((peer.clone(), spare_work(peer)))
    }

    /// A new guard asks its first few peers without a pause, since a layer can spread faster than check-ins tell of it.
    /// The time limit keeps each door that swings, and so ends the back-offs, from setting off another such burst.
    fn is_starting(&self, context: &TeamingContext<'_>) -> bool {
        let peers = context.settings.radio.max_peers;
        let period = peers as u64 * context.settings.teaming.patience;
        self.backoffs.len() < peers
            && self.first_request_at.is_some_and(|first| context.tick < first + period)
    }

    fn has_guessed_lately(&self, context: &TeamingContext<'_>, is_holder: impl Fn(&GuardId) -> bool) -> bool {
        let interval = GUESS_PAUSE * context.settings.teaming.retry_after;
        self.backoffs.iter().any(|(peer, backoff)| {
            backoff.spare_work == 0 && context.tick < backoff.until + interval && !is_holder(peer)
        })
    }

    fn request(&mut self, context: &mut TeamingContext<'_>, motive: Motive, peer: GuardId, spare_work: u32) {
        let repeat = self.backoffs.get(&peer).is_some() || spare_work == 0 && !self.backoffs.is_empty();
        let own_layers = context.stack.layers().into_iter().map(|layer| layer.spec.name.clone());
        let mut request = Request::default();
        request.unwanted = own_layers.chain(self.blocklist.iter().cloned()).collect();
        request.motive = motive;
        request.load = context.load();
        request.repeat = repeat;
        request.position = Some(context.pose.position);
        request.abilities = context.abilities.clone();
        let id = context.send(&peer, Teaming::Request(request));
        let requested = Exchange::new(ExchangeStep::Requested, &id, &peer);
        context.log(Exchange { repeat, reason: Some(motive.to_string()), ..requested });

        let first = self.backoffs.guards().next().filter(|_| self.backoffs.len() >= MAX_GUARDS).cloned();
        if let Some(first) = first {
            self.backoffs.remove(&first);
        }
        self.backoffs.entry(&peer, Backoff::default).spare_work = spare_work;
        self.open = Some(OpenRequest { id, peer, deadline: context.deadline() });
    }

    fn complete(&mut self, context: &mut TeamingContext<'_>, request: &OpenRequest, layer: &str) {
        self.backoffs.clear();
        context.counters.transfers += 1;
        context.log(Exchange::new(ExchangeStep::Accepted, &request.id, &request.peer).about(layer));
    }

    fn decline(
        &mut self,
        context: &mut TeamingContext<'_>,
        request: &OpenRequest,
        layer: &str,
        reason: String,
    ) {
        self.block(layer);
        let declined = Exchange::new(ExchangeStep::Declined, &request.id, &request.peer).about(layer);
        context.log(Exchange { reason: Some(reason.clone()), ..declined });
        context.send(
            &request.peer,
            Teaming::Decline { request: request.id.clone(), layer: layer.to_owned(), reason },
        );
    }

    fn back_off(&mut self, context: &TeamingContext<'_>, peer: GuardId) {
        let backoff = self.backoffs.entry(&peer, Backoff::default);
        let max_doublings =
            if backoff.spare_work >= SURPLUS_WEIGHT { MAX_DOUBLINGS_IF_OVERLOADED } else { MAX_DOUBLINGS };
        backoff.until =
            context.tick + (context.settings.teaming.retry_after << backoff.refusals.min(max_doublings));
        backoff.refusals = backoff.refusals.saturating_add(1);
    }
}

/// Why the guard wants a layer, if its policy lets it ask for that reason. A fixed device is never out of work.
fn motive(context: &TeamingContext<'_>) -> Option<Motive> {
    let layers = context.stack.layers();
    let walks = context.abilities.actions.contains(&Ability::Walk);
    let duties = || layers.iter().filter(|layer| layer.is_duty);
    let has_duties = duties().next().is_some();
    let motives = [
        (Motive::Alarm, context.alert >= Alert::Searching),
        (Motive::Idle, walks && !has_duties),
        (Motive::Failing, walks && has_duties && duties().all(|layer| layer.is_failing)),
        // A guard with only a route or post of its own is meant to stay on it.
        (Motive::Underloaded, context.load() > 0 || walks && !layers.iter().any(|layer| layer.has_rounds)),
    ];
    let allowed = &context.settings.teaming.ask_when;
    motives
        .into_iter()
        .find(|(motive, applies)| *applies && allowed.contains(motive))
        .map(|(motive, _)| motive)
}
