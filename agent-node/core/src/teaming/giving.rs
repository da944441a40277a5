//! The giver's side of a hand-over. He goes on running a layer until the moment that he signs it over.

use posse_common::ids::{MessageId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec, Stamp, Transfer};
use posse_common::message::{Request, Teaming};
use serde::{Deserialize, Serialize};

use super::Turn;
use crate::event::{Exchange, ExchangeStep};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Giver {
    /// `move` layers on offer, each to one guard at a time.
    offers: Vec<Offer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Offer {
    request: MessageId,
    layer: LayerSpec,
    expires: Tick,
}

impl Giver {
    pub(super) fn expire(&mut self, now: Tick) {
        self.offers.retain(|offer| offer.expires >= now);
    }

    pub(super) fn on_request(&mut self, turn: &mut Turn<'_>, id: &MessageId, request: &Request) {
        let peer = &id.guard;
        // A guard has one request open at a time, so a new one voids whatever was offered before.
        self.offers.retain(|offer| offer.request.guard != *peer);
        let Some(layer) = self.choose(turn, request) else {
            let reason = "nothing to spare".to_owned();
            turn.send(peer, Teaming::Refuse { request: id.clone(), reason: reason.clone() });
            let refused = Exchange::new(ExchangeStep::Refused, id, peer);
            return turn.log(Exchange { reason: Some(reason), repeat: request.repeat, ..refused });
        };
        turn.log(Exchange::new(ExchangeStep::Offered, id, peer).about(&layer.name));
        if layer.transfer == Transfer::Move {
            self.offers.push(Offer { request: id.clone(), layer: layer.clone(), expires: turn.deadline() });
        }
        turn.send(peer, Teaming::Offer { request: id.clone(), layer });
    }

    /// The record that signs the layer over, if the offer still stands.
    pub(super) fn on_accept(&mut self, turn: &Turn<'_>, request: &MessageId) -> Option<HolderRecord> {
        let offer = self.offers.remove(self.offers.iter().position(|offer| offer.request == *request)?);
        let stamp = Stamp { tick: turn.tick, author: turn.me.clone() };
        turn.holds(&offer.layer.name).then(|| HolderRecord {
            layer: offer.layer,
            holder: request.guard.clone(),
            stamp,
        })
    }

    pub(super) fn withdraw(&mut self, request: &MessageId) {
        self.offers.retain(|offer| offer.request != *request);
    }

    /// His highest layer that can go. A `move` layer goes only if that evens the load, so none bounces back.
    fn choose(&self, turn: &Turn<'_>, request: &Request) -> Option<LayerSpec> {
        let overloaded =
            turn.load().saturating_sub(self.offers.len() as u32) >= request.load.saturating_add(2);
        let can_go = |layer: &&LayerSpec| {
            let free = match layer.transfer {
                Transfer::Never => false,
                Transfer::Copy => true,
                Transfer::Move => {
                    overloaded && self.offers.iter().all(|offer| offer.layer.name != layer.name)
                }
            };
            free && !request.unwanted.contains(&layer.name)
        };
        let stack = turn.stack.layers();
        stack.iter().rposition(can_go).map(|index| super::for_transfer(&stack, index))
    }
}
