//! The requester's side of a hand-over. He carries on with his own layers while he waits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use posse_common::ability::Ability;
use posse_common::ids::{GuardId, MessageId, Tick};
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::limits::{MAX_GUARDS, MAX_LAYERS};
use posse_common::message::{Motive, Request, Teaming};
use posse_common::settings::AskWhom;
use posse_common::team::Alert;
use serde::{Deserialize, Serialize};

use super::Turn;
use super::records::Records;
use super::roll::Roll;
use crate::audit::{Audit, Table};
use crate::event::{Event, Exchange, ExchangeStep};

/// Before his first request he listens for this long, which is time for a check-in to bring him records.
const FIRST_LISTEN: u64 = 3;
/// The wait after a refusal doubles at most this many times.
const MAX_DOUBLINGS: u32 = 4;
/// Or this many, if the peer holds more than his share. He may have refused only because the layer was on offer to
/// somebody else, and the squad does not settle until he is asked again.
const MAX_DOUBLINGS_IF_OVERLOADED: u32 = 1;
/// What one `move` layer too many adds to how much a peer has to spare. A duty that can be copied adds 1.
const SURPLUS_WEIGHT: u32 = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Asker {
    quiet_until: Option<Tick>,
    open: Option<OpenRequest>,
    /// The `move` layer that he last agreed to take. Its record may come after he has stopped waiting.
    promised: Option<(String, OpenRequest)>,
    rebuffs: BTreeMap<GuardId, Rebuff>,
    declined: VecDeque<String>,
    /// How many kinds of item he had in the last tick.
    items: usize,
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
    /// How much the peer seemed to have to spare when he was asked.
    spare: u32,
}

impl Asker {
    pub(super) fn step(&mut self, turn: &mut Turn<'_>, records: &Records, roll: &Roll) {
        if let Some(unanswered) = self.open.take_if(|open| open.deadline < turn.tick) {
            // The radio may have lost it, so a peer with work to spare is not given up on as if he had refused.
            self.rebuffs
                .get_mut(&unanswered.peer)
                .into_iter()
                .filter(|rebuff| rebuff.spare > 0)
                .for_each(|rebuff| rebuff.count = 0);
            self.back_off(turn, unanswered.peer);
        }
        if std::mem::replace(&mut self.items, turn.abilities.items.len()) < self.items {
            self.forget_refusals();
        }
        let quiet_until = *self.quiet_until.get_or_insert(turn.tick + FIRST_LISTEN);
        if self.open.is_none()
            && turn.tick >= quiet_until
            && let Some(motive) = motive(turn)
            && let Some((peer, spare)) = self.choose_peer(turn, motive, records, roll)
        {
            self.ask(turn, motive, peer, spare);
        }
    }

    /// Returns whether he now has a copy.
    pub(super) fn on_offer(
        &mut self,
        turn: &mut Turn<'_>,
        peer: &GuardId,
        request: &MessageId,
        layer: &LayerSpec,
    ) -> bool {
        let Some(open) = self.open.take_if(|open| open.id == *request && open.peer == *peer) else {
            return false;
        };
        let verdict = if layer.transfer == Transfer::Move {
            turn.stack.check(layer)
        } else {
            turn.stack.insert(layer.clone())
        };
        if let Err(problem) = verdict {
            self.decline(turn, &open, &layer.name, problem.to_string());
            return false;
        }
        turn.send(peer, Teaming::Accept { request: request.clone(), layer: layer.name.clone() });
        if layer.transfer == Transfer::Move {
            self.open = Some(OpenRequest { deadline: turn.deadline(), ..open.clone() });
            self.promised = Some((layer.name.clone(), open));
        } else {
            self.complete(turn, &open, &layer.name);
        }
        layer.transfer != Transfer::Move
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

    /// Ends every back-off, and lets him be offered the layers that he declined.
    pub(super) fn forget_refusals(&mut self) {
        self.declined.clear();
        self.rebuffs.clear();
    }

    /// He will not be offered `layer` again, until he gains an item or the map changes.
    pub(super) fn shun(&mut self, layer: &str) {
        if self.declined.len() >= MAX_LAYERS {
            self.declined.pop_front();
        }
        self.declined.push_back(layer.to_owned());
    }

    pub(super) fn measure(&self, audit: &mut Audit) {
        audit.note(Table::Guards, self.rebuffs.len());
        audit.note(Table::Layers, self.declined.len());
    }

    /// Whom to ask, and how much that peer seems to have to spare.
    fn choose_peer(
        &self,
        turn: &Turn<'_>,
        motive: Motive,
        records: &Records,
        roll: &Roll,
    ) -> Option<(GuardId, u32)> {
        let (load, loads, holdings) = (turn.load(), records.loads(), turn.stack.holdings());
        let surplus = |peer: &GuardId| loads.get(peer).map_or(0, |theirs| theirs.saturating_sub(load + 1));
        let is_new =
            |duty: &&String| !records.knows(duty) && holdings.iter().all(|held| held.spec.name != **duty);
        let spare = |peer: &GuardId| {
            SURPLUS_WEIGHT * surplus(peer) + u32::from(roll.duties_of(peer).iter().any(|duty| is_new(&duty)))
        };
        // A refusal is forgotten once the peer has more to spare than he had.
        let rebuff = |peer: &GuardId| {
            self.rebuffs.get(peer).copied().filter(|rebuff| rebuff.spare >= spare(peer)).unwrap_or_default()
        };
        let is_worth_asking = |peer: &&GuardId| {
            *peer != turn.me
                && turn.reach.includes(peer)
                && !roll.is_silent(peer)
                && rebuff(peer).until <= turn.tick
                && (motive != Motive::Underloaded || surplus(peer) > 0)
        };
        let mut candidates = turn.reach.nearest.iter().chain(loads.keys().copied()).filter(is_worth_asking);
        let peer = match turn.settings.teaming.ask_whom {
            AskWhom::Nearest => candidates.next(),
            AskWhom::Random => {
                let anybody: Vec<&GuardId> =
                    turn.radio.acquaintances().iter().filter(is_worth_asking).collect();
                turn.seed.stream(&format!("ask/{}", turn.tick)).choose(&anybody).copied()
            }
            _ => candidates.min_by_key(|peer| (Reverse(spare(peer)), rebuff(peer).count)),
        }?;
        Some((peer.clone(), spare(peer)))
    }

    fn ask(&mut self, turn: &mut Turn<'_>, motive: Motive, peer: GuardId, spare: u32) {
        let repeat = self.rebuffs.contains_key(&peer) || spare == 0 && !self.rebuffs.is_empty();
        let mine = turn.stack.holdings().into_iter().map(|held| held.spec.name.clone());
        let mut request = Request::default();
        request.unwanted = mine.chain(self.declined.iter().cloned()).collect();
        (request.motive, request.load, request.repeat) = (motive, turn.load(), repeat);
        (request.position, request.abilities) = (Some(turn.pose.position), turn.abilities.clone());
        let id = turn.send(&peer, Teaming::Request(request));
        turn.log(Exchange {
            repeat,
            reason: Some(motive.to_string()),
            ..Exchange::new(ExchangeStep::Requested, &id, &peer)
        });
        if self.rebuffs.len() >= MAX_GUARDS {
            self.rebuffs.pop_first();
        }
        self.rebuffs.entry(peer.clone()).or_default().spare = spare;
        self.open = Some(OpenRequest { id, peer, deadline: turn.deadline() });
    }

    fn complete(&mut self, turn: &mut Turn<'_>, request: &OpenRequest, layer: &str) {
        self.rebuffs.clear();
        turn.counters.transfers += 1;
        turn.log(Exchange::new(ExchangeStep::Accepted, &request.id, &request.peer).about(layer));
    }

    fn decline(&mut self, turn: &mut Turn<'_>, request: &OpenRequest, layer: &str, reason: String) {
        self.shun(layer);
        let declined = Exchange::new(ExchangeStep::Declined, &request.id, &request.peer).about(layer);
        turn.log(Exchange { reason: Some(reason.clone()), ..declined });
        turn.send(
            &request.peer,
            Teaming::Decline { request: request.id.clone(), layer: layer.to_owned(), reason },
        );
    }

    fn back_off(&mut self, turn: &Turn<'_>, peer: GuardId) {
        let rebuff = self.rebuffs.entry(peer).or_default();
        let most = if rebuff.spare >= SURPLUS_WEIGHT { MAX_DOUBLINGS_IF_OVERLOADED } else { MAX_DOUBLINGS };
        rebuff.until = turn.tick + (turn.settings.teaming.retry_after << rebuff.count.min(most));
        rebuff.count = rebuff.count.saturating_add(1);
    }
}

/// Why he wants a layer, if his policy lets him ask for that reason. A fixed device is never out of work.
fn motive(turn: &Turn<'_>) -> Option<Motive> {
    let (holdings, walks) = (turn.stack.holdings(), turn.abilities.actions.contains(&Ability::Walk));
    let mut duties = holdings.iter().filter(|held| held.is_duty).peekable();
    let has_duties = duties.peek().is_some();
    let motives = [
        (Motive::Alarm, turn.alert >= Alert::Searching),
        (Motive::Idle, walks && !has_duties),
        (Motive::Failing, walks && has_duties && duties.all(|held| held.failing)),
        // One with only a route or post of his own is meant to stay on it.
        (Motive::Underloaded, turn.load() > 0 || walks && !holdings.iter().any(|held| held.has_rounds)),
    ];
    let allowed = &turn.settings.teaming.ask_when;
    motives
        .into_iter()
        .find(|(motive, applies)| *applies && allowed.contains(motive))
        .map(|(motive, _)| motive)
}
