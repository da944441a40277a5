//! The requester's side of a hand-over. He carries on with his own layers while he waits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use posse_common::ids::{GuardId, MessageId, Tick};
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::limits::MAX_LAYERS;
use posse_common::message::{Request, Teaming};
use serde::{Deserialize, Serialize};

use super::Turn;
use super::records::Records;
use crate::event::{Event, Exchange, ExchangeStep};

/// Before his first request he listens for this long, which is time for a check-in to bring him records.
const FIRST_LISTEN: u64 = 3;
/// The wait after a refusal doubles at most this many times.
const MAX_DOUBLINGS: u32 = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Asker {
    quiet_until: Option<Tick>,
    open: Option<OpenRequest>,
    /// The `move` layer that he last agreed to take. Its record may come after he has stopped waiting.
    promised: Option<(String, OpenRequest)>,
    rebuffs: BTreeMap<GuardId, Rebuff>,
    declined: VecDeque<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OpenRequest {
    id: MessageId,
    peer: GuardId,
    deadline: Tick,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Rebuff {
    count: u32,
    until: Tick,
}

impl Asker {
    pub(super) fn step(&mut self, turn: &mut Turn<'_>, records: &Records) {
        if let Some(unanswered) = self.open.take_if(|open| open.deadline < turn.tick) {
            self.back_off(turn, unanswered.peer);
        }
        let quiet_until = *self.quiet_until.get_or_insert(turn.tick + FIRST_LISTEN);
        if self.open.is_none() && turn.tick >= quiet_until && turn.stack.wants_work() {
            self.ask(turn, records);
        }
    }

    pub(super) fn on_offer(
        &mut self,
        turn: &mut Turn<'_>,
        peer: &GuardId,
        request: &MessageId,
        layer: &LayerSpec,
    ) {
        let Some(open) = self.open.take_if(|open| open.id == *request && open.peer == *peer) else { return };
        let verdict = if layer.transfer == Transfer::Move {
            turn.stack.check(layer)
        } else {
            turn.stack.insert(layer.clone())
        };
        if let Err(problem) = verdict {
            return self.decline(turn, &open, &layer.name, problem.to_string());
        }
        turn.send(peer, Teaming::Accept { request: request.clone(), layer: layer.name.clone() });
        if layer.transfer == Transfer::Move {
            self.open = Some(OpenRequest { deadline: turn.deadline(), ..open.clone() });
            self.promised = Some((layer.name.clone(), open));
        } else {
            self.complete(turn, &open, &layer.name);
        }
    }

    pub(super) fn on_refusal(&mut self, turn: &Turn<'_>, request: &MessageId) {
        if let Some(refused) = self.open.take_if(|open| open.id == *request) {
            self.back_off(turn, refused.peer);
        }
    }

    /// A holder record has put `layer` into his stack.
    pub(super) fn on_granted(&mut self, turn: &mut Turn<'_>, layer: String) {
        self.open = None;
        match self.promised.take_if(|(promised, _)| *promised == layer) {
            Some((_, request)) => self.complete(turn, &request, &layer),
            None => turn.events.push(Event::LayerResumed { layer }),
        }
    }

    /// He asks whoever is known to hold the most, and failing that the peer who has refused him least.
    fn ask(&mut self, turn: &mut Turn<'_>, records: &Records) {
        let (load, loads) = (turn.load(), records.loads());
        let spare = |peer: &GuardId| loads.get(peer).map_or(0, |theirs| theirs.saturating_sub(load + 1));
        let rebuff = |peer: &GuardId| self.rebuffs.get(peer).copied().unwrap_or_default();
        let busy = loads
            .keys()
            .copied()
            .filter(|&peer| spare(peer) > 0 && peer != turn.me && turn.reach.includes(peer));
        let candidates = turn.reach.nearest.iter().chain(busy).filter(|peer| rebuff(peer).until <= turn.tick);
        let Some(peer) = candidates.min_by_key(|peer| (Reverse(spare(peer)), rebuff(peer).count)).cloned()
        else {
            return;
        };

        let repeat = rebuff(&peer).count > 0 || spare(&peer) == 0 && !self.rebuffs.is_empty();
        let mine = turn.stack.layers().into_iter().map(|layer| layer.name.clone());
        let unwanted = mine.chain(self.declined.iter().cloned()).collect();
        let id = turn.send(&peer, Teaming::Request(Request { load, unwanted, repeat }));
        turn.log(Exchange { repeat, ..Exchange::new(ExchangeStep::Requested, &id, &peer) });
        self.open = Some(OpenRequest { id, peer, deadline: turn.deadline() });
    }

    fn complete(&mut self, turn: &mut Turn<'_>, request: &OpenRequest, layer: &str) {
        self.rebuffs.clear();
        turn.counters.transfers += 1;
        turn.log(Exchange::new(ExchangeStep::Accepted, &request.id, &request.peer).about(layer));
    }

    fn decline(&mut self, turn: &mut Turn<'_>, request: &OpenRequest, layer: &str, reason: String) {
        if self.declined.len() >= MAX_LAYERS {
            self.declined.pop_front();
        }
        self.declined.push_back(layer.to_owned());
        let declined = Exchange::new(ExchangeStep::Declined, &request.id, &request.peer).about(layer);
        turn.log(Exchange { reason: Some(reason.clone()), ..declined });
        turn.send(
            &request.peer,
            Teaming::Decline { request: request.id.clone(), layer: layer.to_owned(), reason },
        );
    }

    fn back_off(&mut self, turn: &Turn<'_>, peer: GuardId) {
        let rebuff = self.rebuffs.entry(peer).or_default();
        rebuff.until = turn.tick + (turn.settings.teaming.retry_after << rebuff.count.min(MAX_DOUBLINGS));
        rebuff.count = rebuff.count.saturating_add(1);
    }
}
