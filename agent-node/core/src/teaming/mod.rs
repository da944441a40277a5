//! The meta-layer of Heckel, Youngblood and Ketkar (2010): a guard who wants work asks a peer for a layer.
//!
//! On a lossy link the two can never both know that a hand-over finished. So a `move` layer changes hands
//! at one instant, when the giver writes a holder record, and gossip carries that record to everybody.
//! The same records let a duty outlive its holder.

mod asking;
mod beacon;
mod giving;
mod records;
mod roll;
mod succession;
mod turn;

use std::sync::Arc;

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, MessageId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec, Transfer};
use posse_common::limits::MAX_RECORDS_PER_MESSAGE;
use posse_common::message::{Message, Payload, Teaming};
use posse_common::team::{Claim, Comrade};
use serde::{Deserialize, Serialize};

use self::asking::Asker;
use self::beacon::Beacon;
use self::giving::Giver;
use self::records::Records;
use self::roll::Roll;
use self::succession::Succession;
pub(crate) use self::turn::{Holding, Profile, Repertoire, Turn};
use crate::audit::{Audit, Table};
use crate::event::Event;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MetaLayer {
    records: Records,
    asker: Asker,
    giver: Giver,
    roll: Roll,
    beacon: Beacon,
    succession: Succession,
}

impl MetaLayer {
    pub(crate) fn new(me: &GuardId, stack: &[LayerSpec]) -> Self {
        Self { records: Records::of_starting_stack(me, stack), ..Self::default() }
    }

    /// Everything but speaking for himself, which waits for his decision. Returns where peers have just fallen silent.
    pub(crate) fn step(&mut self, turn: &mut Turn<'_>, heard: &[Arc<Message>]) -> Vec<Point> {
        self.roll.listen(turn, heard);
        heard.iter().for_each(|message| self.handle(turn, message));
        let silences = self.roll.call(turn, &self.records);
        self.succession.vacate_unreachable(turn, &mut self.records, &self.giver);
        if let Some(record) = self.succession.step(turn, &mut self.records, &self.roll) {
            self.inherit(turn, record);
        }
        self.asker.step(turn, &self.records, &self.roll);
        self.spread_news(turn);
        silences
    }

    /// Checks in, calls whoever is overdue, and tells of a changed claim.
    pub(crate) fn announce(&mut self, turn: &mut Turn<'_>, claim: Option<Claim>) {
        self.beacon.step(turn, claim.filter(|_| turn.settings.teaming.claims), &self.records, &mut self.roll);
    }

    /// A door may bring a vacant layer within everybody's reach at once, so the queue for it forms afresh. It also
    /// changes who has what to spare, so earlier refusals say nothing.
    pub(crate) fn on_map_changed(&mut self) {
        self.succession.forget_queues();
        self.asker.forget_refusals();
    }

    pub(crate) fn comrades(&self, now: Tick) -> Vec<Comrade<'_>> {
        self.roll.comrades(now)
    }

    pub(crate) fn errand(&self) -> Option<Point> {
        self.roll.errand()
    }

    pub(crate) fn measure(&self, audit: &mut Audit) {
        audit.note(Table::Records, self.records.iter().count());
        self.roll.measure(audit);
        self.asker.measure(audit);
        self.giver.measure(audit);
    }

    fn handle(&mut self, turn: &mut Turn<'_>, message: &Message) {
        let peer = &message.from.guard;
        match &message.payload {
            Payload::Teaming(Teaming::Request(request)) => {
                self.giver.on_request(turn, &message.id(), request)
            }
            Payload::Teaming(Teaming::Offer { request, layer }) => self.on_offer(turn, peer, request, layer),
            Payload::Teaming(Teaming::Refuse { request, .. }) => self.asker.on_refusal(turn, request),
            Payload::Teaming(Teaming::Accept { request, .. }) if request.guard == *peer => {
                self.on_accept(turn, request)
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

    fn on_offer(&mut self, turn: &mut Turn<'_>, peer: &GuardId, request: &MessageId, layer: &LayerSpec) {
        // Should the giver die now, this may be all that is left of the layer. Any later record beats it.
        if !self.records.knows(&layer.name) && !turn.holds(&layer.name) {
            self.records.merge(&records::first(layer.clone(), peer), turn.tick);
        }
        if self.asker.on_offer(turn, peer, request, layer) {
            self.giver.on_taken(turn.tick, layer);
        }
    }

    fn on_accept(&mut self, turn: &mut Turn<'_>, request: &MessageId) {
        let Some(record) = self.giver.on_accept(turn, request) else { return };
        // Otherwise a layer that fails for everybody would go round for ever. Nobody takes one that he cannot reach.
        let fails_here = |held: &Holding<'_>| held.failing && !held.is_unreachable;
        if turn.stack.holdings().iter().any(|held| fails_here(held) && held.spec.name == record.layer.name) {
            self.asker.shun(&record.layer.name);
        }
        self.learn(turn, &record);
        turn.send(&request.guard, Teaming::Records(vec![record]));
    }

    /// The records alone decide which `move` layers he runs.
    fn learn(&mut self, turn: &mut Turn<'_>, record: &HolderRecord) {
        if !self.records.merge(record, turn.tick) {
            return;
        }
        let layer = record.layer.name.clone();
        let Some(definition) = self.records.definition(&layer).cloned() else { return };
        match (record.holder == *turn.me, turn.holds(&layer)) {
            (false, true) => {
                turn.stack.remove(&layer);
                turn.events.push(Event::LayerReleased { layer, holder: record.holder.clone() });
            }
            (true, false) if turn.stack.insert(definition.clone()).is_ok() => {
                self.giver.on_taken(turn.tick, &definition);
                self.asker.on_granted(turn, layer);
            }
            (true, false) => self.records.vacate(&layer),
            _ => {}
        }
    }

    /// Takes on a vacant layer, or says that he still has it.
    fn inherit(&mut self, turn: &mut Turn<'_>, vacant: HolderRecord) {
        let is_new_to_him = !turn.holds(&vacant.layer.name);
        if is_new_to_him && turn.stack.insert(vacant.layer.clone()).is_err() {
            return;
        }
        self.records.merge(&turn.sign_over(vacant.layer.clone(), turn.me), turn.tick);
        if is_new_to_him {
            self.giver.on_taken(turn.tick, &vacant.layer);
            turn.events.push(Event::LayerReclaimed { layer: vacant.layer.name, from: vacant.holder });
        }
    }

    /// A changed record is passed on at once. If that is lost, the next check-in repairs it.
    fn spread_news(&mut self, turn: &mut Turn<'_>) {
        let news = self.records.take_news();
        if !turn.reach.nearest.is_empty() {
            for records in news.chunks(MAX_RECORDS_PER_MESSAGE) {
                turn.radio.broadcast(Payload::Teaming(Teaming::Records(records.to_vec())));
            }
        }
    }
}

fn is_move(layer: &LayerSpec) -> bool {
    layer.transfer == Transfer::Move
}
