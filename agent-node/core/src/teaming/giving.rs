//! The giver's side of a hand-over. He goes on running a layer until the moment that he signs it over.

use std::collections::BTreeMap;

use posse_common::ids::{GuardId, MessageId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec, Transfer};
use posse_common::message::{Motive, Request, Teaming};
use posse_common::settings::Offering;
use serde::{Deserialize, Serialize};

use super::{Holding, Turn, is_move};
use crate::audit::{Audit, Table};
use crate::event::{Exchange, ExchangeStep};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Giver {
    /// The unanswered offer to each guard. A guard has one request open at a time.
    offers: BTreeMap<GuardId, Offer>,
    /// By layer.
    rations: BTreeMap<String, Ration>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Offer {
    request: MessageId,
    layer: LayerSpec,
    /// Until then, a `move` layer is offered to nobody else.
    expires: Tick,
}

/// What limits the transfers of one layer.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Ration {
    cool_at: Tick,
    /// How much of its `copies` has gone with his offers.
    spent: u32,
}

impl Giver {
    pub(super) fn on_request(&mut self, turn: &mut Turn<'_>, id: &MessageId, request: &Request) {
        let peer = &id.guard;
        if let Some(earlier) =
            self.offers.remove(peer).filter(|offer| !request.unwanted.contains(&offer.layer.name))
        {
            self.refund(&earlier.layer);
        }
        let mut layer = match self.choose(turn, request) {
            Ok(layer) => layer,
            Err(reason) => {
                turn.send(peer, Teaming::Refuse { request: id.clone(), reason: reason.clone() });
                let refused = Exchange::new(ExchangeStep::Refused, id, peer);
                return turn.log(Exchange { reason: Some(reason), repeat: request.repeat, ..refused });
            }
        };
        if !is_move(&layer) {
            self.spend(turn.tick, &mut layer);
        }
        turn.log(Exchange::new(ExchangeStep::Offered, id, peer).about(&layer.name));
        self.offers.insert(
            peer.clone(),
            Offer { request: id.clone(), layer: layer.clone(), expires: turn.deadline() },
        );
        turn.send(peer, Teaming::Offer { request: id.clone(), layer });
    }

    /// The record that signs a `move` layer over, if the offer still stands.
    pub(super) fn on_accept(&mut self, turn: &Turn<'_>, request: &MessageId) -> Option<HolderRecord> {
        let offer = self
            .close(request)
            .filter(|offer| offer.expires >= turn.tick && turn.holds(&offer.layer.name))?;
        Some(turn.sign_over(offer.layer, &request.guard))
    }

    pub(super) fn withdraw(&mut self, request: &MessageId) {
        self.close(request).inspect(|offer| self.refund(&offer.layer));
    }

    /// A layer has come into his stack from a peer.
    pub(super) fn on_taken(&mut self, now: Tick, layer: &LayerSpec) {
        self.rations.insert(layer.name.clone(), Ration { cool_at: now + layer.cooldown.into(), spent: 0 });
    }

    /// Whether the cooldown of `layer` lets it change hands.
    pub(super) fn has_cooled(&self, now: Tick, layer: &str) -> bool {
        self.rations.get(layer).is_none_or(|ration| now >= ration.cool_at)
    }

    pub(super) fn measure(&self, audit: &mut Audit) {
        audit.note(Table::Guards, self.offers.len());
    }

    fn close(&mut self, request: &MessageId) -> Option<Offer> {
        self.offers.get(&request.guard).filter(|offer| offer.request == *request)?;
        self.offers.remove(&request.guard)
    }

    /// A copy counts from its offer, since the acceptance may be lost. It takes half of what is left of
    /// `copies` with it, so the limit holds across the squad with nobody keeping count.
    fn spend(&mut self, now: Tick, layer: &mut LayerSpec) {
        let ration = self.rations.entry(layer.name.clone()).or_default();
        layer.copies = layer.copies.map(|copies| (copies - ration.spent - 1) / 2);
        ration.spent += layer.copies.map_or(0, |passed_on| passed_on + 1);
        ration.cool_at = now + layer.cooldown.into();
    }

    fn refund(&mut self, offered: &LayerSpec) {
        if let Some((ration, passed_on)) = self.rations.get_mut(&offered.name).zip(offered.copies) {
            ration.spent = ration.spent.saturating_sub(passed_on + 1);
        }
    }

    fn choose(&self, turn: &Turn<'_>, request: &Request) -> Result<LayerSpec, String> {
        let (holdings, mut excuse, mut best) = (turn.stack.holdings(), "nothing to spare".to_owned(), None);
        for held in holdings.iter().filter(|held| self.can_go(turn, held, request)) {
            match cost(turn, held, request) {
                Ok(cost) if best.is_none_or(|(_, least)| cost <= least) => best = Some((held.spec, cost)),
                Ok(_) => {}
                Err(obstacle) => excuse = obstacle,
            }
        }
        best.map(|(layer, _)| layer.clone()).ok_or(excuse)
    }

    /// A `move` layer that he can run goes only if that evens the load, so none bounces back.
    fn can_go(&self, turn: &Turn<'_>, held: &Holding<'_>, request: &Request) -> bool {
        let (layer, ration) = (held.spec, self.rations.get(&held.spec.name).copied().unwrap_or_default());
        let on_offer =
            || self.offers.values().filter(|offer| is_move(&offer.layer) && offer.expires >= turn.tick);
        let evens_the_load =
            || turn.load().saturating_sub(on_offer().count() as u32) >= request.load.saturating_add(2);
        let is_free = match layer.transfer {
            Transfer::Never => false,
            Transfer::Copy => layer.copies.is_none_or(|copies| copies > ration.spent),
            Transfer::Move => {
                (held.failing || evens_the_load()) && on_offer().all(|offer| offer.layer.name != layer.name)
            }
        };
        is_free && self.has_cooled(turn.tick, &layer.name) && !request.unwanted.contains(&layer.name)
    }
}

/// The lowest is offered: a layer of the sort that is asked for, then one that he cannot run himself, then
/// the one that is nearest to the requester compared with him.
fn cost(turn: &Turn<'_>, held: &Holding<'_>, request: &Request) -> Result<(bool, bool, f32), String> {
    if turn.settings.teaming.offer == Offering::Highest {
        return Ok(Default::default());
    }
    let profile = turn.stack.profile(held.spec).map_err(|problem| problem.to_string())?;
    if let Some(obstacle) = profile.obstacle(turn.grid, &request.abilities, request.position) {
        return Err(obstacle);
    }
    let detour =
        request.position.map_or(0.0, |there| profile.distance(there) - profile.distance(turn.pose.position));
    Ok((profile.is_reflex != (request.motive == Motive::Alarm), !held.failing, detour))
}
