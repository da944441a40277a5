//! The meta-layer of Heckel, Youngblood and Ketkar (2010): an idle guard asks a peer for a layer.
//!
//! On a lossy link the two can never both know that a hand-over finished. So a `move` layer changes hands
//! at one instant, when the giver writes a holder record, and gossip carries that record to everybody.

mod asking;
mod giving;
mod records;

use std::sync::Arc;

use posse_common::ids::{GuardId, MessageId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec, Transfer};
use posse_common::limits::MAX_RECORDS_PER_MESSAGE;
use posse_common::message::{CheckIn, Message, Payload, Teaming};
use posse_common::observation::Reach;
use posse_common::reply::Counters;
use posse_common::settings::Settings;
use posse_common::spec::Invalid;
use serde::{Deserialize, Serialize};

use self::asking::Asker;
use self::giving::Giver;
use self::records::Records;
use crate::event::{Event, Exchange};
use crate::radio::Radio;

/// What the meta-layer may do to the stack below it.
pub(crate) trait Repertoire {
    /// Lowest first.
    fn layers(&self) -> Vec<&LayerSpec>;
    fn wants_work(&self) -> bool;
    fn check(&self, layer: &LayerSpec) -> Result<(), Invalid>;
    fn insert(&mut self, layer: LayerSpec) -> Result<(), Invalid>;
    fn remove(&mut self, name: &str);
}

/// What the meta-layer works with during one tick.
pub(crate) struct Turn<'a> {
    pub(crate) tick: Tick,
    pub(crate) me: &'a GuardId,
    pub(crate) settings: &'a Settings,
    pub(crate) reach: &'a Reach,
    pub(crate) radio: &'a mut Radio,
    pub(crate) stack: &'a mut dyn Repertoire,
    pub(crate) counters: &'a mut Counters,
    pub(crate) events: &'a mut Vec<Event>,
}

impl Turn<'_> {
    fn send(&mut self, to: &GuardId, message: Teaming) -> MessageId {
        self.radio.send(to, Payload::Teaming(message)).id()
    }

    fn log(&mut self, exchange: Exchange) {
        self.events.push(Event::Exchange(exchange));
    }

    /// When to stop waiting for the answer to a message sent now.
    fn deadline(&self) -> Tick {
        self.tick + self.settings.teaming.patience + 2 * self.settings.radio.delay
    }

    fn holds(&self, name: &str) -> bool {
        self.stack.layers().iter().any(|layer| layer.name == name && layer.transfer == Transfer::Move)
    }

    fn load(&self) -> u32 {
        self.stack.layers().iter().filter(|layer| layer.transfer == Transfer::Move).count() as u32
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MetaLayer {
    records: Records,
    asker: Asker,
    giver: Giver,
    next_check_in: Tick,
}

impl MetaLayer {
    pub(crate) fn new(me: &GuardId, stack: &[LayerSpec]) -> Self {
        let records = Records::of_starting_stack(me, stack);
        Self { records, asker: Asker::default(), giver: Giver::default(), next_check_in: Tick::default() }
    }

    pub(crate) fn step(&mut self, turn: &mut Turn<'_>, heard: &[Arc<Message>]) {
        self.giver.expire(turn.tick);
        heard.iter().for_each(|message| self.handle(turn, message));
        self.asker.step(turn, &self.records);
        self.check_in(turn);
    }

    fn handle(&mut self, turn: &mut Turn<'_>, message: &Message) {
        let peer = &message.from.guard;
        match &message.payload {
            Payload::Teaming(Teaming::Request(request)) => {
                self.giver.on_request(turn, &message.id(), request)
            }
            Payload::Teaming(Teaming::Offer { request, layer }) => {
                self.asker.on_offer(turn, peer, request, layer)
            }
            Payload::Teaming(Teaming::Refuse { request, .. }) => self.asker.on_refusal(turn, request),
            Payload::Teaming(Teaming::Accept { request, .. }) if request.guard == *peer => {
                if let Some(record) = self.giver.on_accept(turn, request) {
                    self.learn(turn, &record);
                    turn.send(peer, Teaming::Records(vec![record]));
                }
            }
            Payload::Teaming(Teaming::Decline { request, .. }) => self.giver.withdraw(request),
            Payload::Teaming(Teaming::Records(records)) => {
                records.iter().for_each(|record| self.learn(turn, record))
            }
            Payload::CheckIn(check_in) if check_in.records_digest != self.records.digest() => {
                for records in self.records.all().chunks(MAX_RECORDS_PER_MESSAGE) {
                    turn.send(peer, Teaming::Records(records.to_vec()));
                }
            }
            _ => {}
        }
    }

    /// The records alone decide which `move` layers he runs.
    fn learn(&mut self, turn: &mut Turn<'_>, record: &HolderRecord) {
        if !self.records.merge(record, turn.tick) {
            return;
        }
        let layer = record.layer.name.clone();
        match (record.holder == *turn.me, turn.holds(&layer)) {
            (false, true) => {
                turn.stack.remove(&layer);
                turn.events.push(Event::LayerReleased { layer, holder: record.holder.clone() });
            }
            (true, false) if turn.stack.insert(record.layer.clone()).is_ok() => {
                self.asker.on_granted(turn, layer)
            }
            _ => {}
        }
    }

    fn check_in(&mut self, turn: &mut Turn<'_>) {
        if turn.tick < self.next_check_in || turn.reach.nearest.is_empty() {
            return;
        }
        self.next_check_in = turn.tick + turn.settings.teaming.check_in_interval;
        let message =
            turn.radio.broadcast(Payload::CheckIn(CheckIn { records_digest: self.records.digest() }));
        turn.events.push(Event::CheckedIn { id: message.id() });
    }
}

/// The layer at `index` as it travels: with its own priority, or else the share of the others below it.
fn for_transfer(stack: &[&LayerSpec], index: usize) -> LayerSpec {
    let mut layer = stack[index].clone();
    layer.priority.get_or_insert(if stack.len() > 1 { index as f32 / (stack.len() - 1) as f32 } else { 1.0 });
    layer
}
