//! The donor's side of a transfer. The donor goes on running a `move` layer until it writes the record that gives it away.

use std::collections::BTreeMap;

use posse_common::ids::{GuardId, MessageId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec, Transfer};
use posse_common::message::{Motive, Request, Teaming};
use posse_common::settings::Offering;

use super::context::TeamingContext;
use super::layer_store::LayerInfo;
use crate::audit::{Audit, Table};
use crate::event::{Exchange, ExchangeStep};
use crate::snapshot::stored;

#[derive(Debug, Default)]
pub(super) struct Donor {
    /// The unanswered offer to each requester. A guard has one request open at a time.
    offers: BTreeMap<GuardId, Offer>,
    /// By layer.
    quotas: BTreeMap<String, TransferQuota>,
}

#[derive(Clone, Debug)]
struct Offer {
    request: MessageId,
    layer: LayerSpec,
    /// Until this tick, a `move` layer is offered to nobody else.
    expires: Tick,
}

/// What limits the transfers of one layer.
#[derive(Clone, Copy, Debug, Default)]
struct TransferQuota {
    cooldown_ends: Tick,
    /// How many of the layer's `copies` have gone with this guard's offers.
    copies_spent: u32,
}

impl Donor {
    pub(super) fn on_request(&mut self, context: &mut TeamingContext<'_>, id: &MessageId, request: &Request) {
        let peer = &id.guard;
        if let Some(earlier) = self.offers.remove(peer)
            && !request.unwanted.contains(&earlier.layer.name)
        {
            self.refund(&earlier.layer);
        }
        let mut layer = match self.choose(context, request) {
            Ok(layer) => layer,
            Err(reason) => {
                context.send(peer, Teaming::Refuse { request: id.clone(), reason: reason.clone() });
                let refused = Exchange::new(ExchangeStep::Refused, id, peer);
                context.log(Exchange { reason: Some(reason), repeat: request.repeat, ..refused });
                return;
            }
        };
        if layer.transfer != Transfer::Move {
            self.spend(context.tick, &mut layer);
        }
        context.log(Exchange::new(ExchangeStep::Offered, id, peer).about(&layer.name));
        self.offers.insert(
            peer.clone(),
            Offer { request: id.clone(), layer: layer.clone(), expires: context.deadline() },
        );
        context.send(peer, Teaming::Offer { request: id.clone(), layer });
    }

    /// The record that gives a `move` layer to the requester, if the offer still stands.
    pub(super) fn on_accept(
        &mut self,
        context: &TeamingContext<'_>,
        request: &MessageId,
    ) -> Option<HolderRecord> {
        let offer = self.close(request)?;
        let still_stands = offer.expires >= context.tick && context.holds(&offer.layer.name);
        still_stands.then(|| context.new_record(offer.layer, &request.guard))
    }

    pub(super) fn on_decline(&mut self, request: &MessageId) {
        if let Some(offer) = self.close(request) {
            self.refund(&offer.layer);
        }
    }

    /// Starts the cooldown of a layer that has come into the stack from a peer.
    pub(super) fn on_layer_gained(&mut self, now: Tick, layer: &LayerSpec) {
        self.quotas.insert(
            layer.name.clone(),
            TransferQuota { cooldown_ends: now + layer.cooldown.into(), copies_spent: 0 },
        );
    }

    /// Whether the cooldown of `layer` lets it change hands.
    pub(super) fn has_cooled(&self, now: Tick, layer: &str) -> bool {
        self.quotas.get(layer).is_none_or(|quota| now >= quota.cooldown_ends)
    }

    pub(super) fn audit(&self, audit: &mut Audit) {
        audit.note(Table::Guards, self.offers.len());
    }

    pub(super) fn save(&self) -> stored::Donor {
        let offer = |Offer { request, layer, expires }| stored::Offer { request, layer, expires };
        let quota = |(layer, &TransferQuota { cooldown_ends, copies_spent }): (&String, _)| {
            stored::TransferQuota { layer: layer.clone(), cooldown_ends, copies_spent }
        };
        stored::Donor {
            offers: self.offers.values().cloned().map(offer).collect(),
            quotas: self.quotas.iter().map(quota).collect(),
        }
    }

    pub(super) fn restore(stored: stored::Donor) -> Self {
        let offer = |stored::Offer { request, layer, expires }| {
            (request.guard.clone(), Offer { request, layer, expires })
        };
        let quota = |stored::TransferQuota { layer, cooldown_ends, copies_spent }| {
            (layer, TransferQuota { cooldown_ends, copies_spent })
        };
        Self {
            offers: stored.offers.into_iter().map(offer).collect(),
            quotas: stored.quotas.into_iter().map(quota).collect(),
        }
    }

    fn close(&mut self, request: &MessageId) -> Option<Offer> {
        if self.offers.get(&request.guard)?.request != *request {
            return None;
        }
        self.offers.remove(&request.guard)
    }

    /// Splits the layer's remaining `copies` in two, as binary spray-and-wait routing does: the copy gets one half and the
    /// donor keeps the other, so the limit holds across the squad with no shared counter. A copy counts from its offer,
    /// since the acceptance may be lost.
    fn spend(&mut self, now: Tick, layer: &mut LayerSpec) {
        let quota = self.quotas.entry(layer.name.clone()).or_default();
        if let Some(copies) = &mut layer.copies {
            *copies = (*copies - quota.copies_spent - 1) / 2;
            quota.copies_spent += *copies + 1;
        }
        quota.cooldown_ends = now + layer.cooldown.into();
    }

    fn refund(&mut self, offered: &LayerSpec) {
        if let Some(quota) = self.quotas.get_mut(&offered.name)
            && let Some(passed_on) = offered.copies
        {
            quota.copies_spent = quota.copies_spent.saturating_sub(passed_on + 1);
        }
    }

    /// The layer to offer, or the reason for refusing. Of equally good layers, the highest in the stack is offered.
    fn choose(&self, context: &TeamingContext<'_>, request: &Request) -> Result<LayerSpec, String> {
        let mut reason = "nothing to spare".to_owned();
        let mut best = None;
        for layer in context.stack.layers().iter().filter(|layer| self.can_offer(context, layer, request)) {
            match offer_cost(context, layer, request) {
                Ok(cost) if best.is_none_or(|(_, least)| cost <= least) => best = Some((layer.spec, cost)),
                Ok(_) => {}
                Err(obstacle) => reason = obstacle,
            }
        }
        best.map(|(layer, _)| layer.clone()).ok_or(reason)
    }

    /// A `move` layer that the donor can run is offered only if that evens the load, so that it does not bounce back.
    fn can_offer(&self, context: &TeamingContext<'_>, layer: &LayerInfo<'_>, request: &Request) -> bool {
        let name = &layer.spec.name;
        let is_available = match layer.spec.transfer {
            Transfer::Never => false,
            Transfer::Copy => {
                let spent = self.quotas.get(name).map_or(0, |quota| quota.copies_spent);
                layer.spec.copies.is_none_or(|copies| copies > spent)
            }
            Transfer::Move => {
                let is_open =
                    |offer: &&Offer| offer.layer.transfer == Transfer::Move && offer.expires >= context.tick;
                let open_offers = || self.offers.values().filter(is_open);
                let evens_the_load = || {
                    context.load().saturating_sub(open_offers().count() as u32)
                        >= request.load.saturating_add(2)
                };
                (layer.is_failing || evens_the_load()) && open_offers().all(|offer| offer.layer.name != *name)
            }
        };
        is_available && self.has_cooled(context.tick, name) && !request.unwanted.contains(name)
    }
}

/// Ranks a layer for a requester, lowest first: one of the sort that is asked for, then one that the donor cannot run, then
/// the one that is nearest to the requester compared with the donor. Fails if the requester could not run it.
fn offer_cost(
    context: &TeamingContext<'_>,
    layer: &LayerInfo<'_>,
    request: &Request,
) -> Result<(bool, bool, f32), String> {
    if context.settings.teaming.offer == Offering::Highest {
        return Ok(Default::default());
    }
    let profile = context.stack.profile(layer.spec).map_err(|problem| problem.to_string())?;
    if let Some(obstacle) = profile.obstacle(
        &context.ground_of(&request.abilities, request.position.unwrap_or_default()),
        &request.abilities,
        request.position,
    ) {
        return Err(obstacle);
    }
    let is_wrong_sort = profile.is_reflex != (request.motive == Motive::Alarm);
    let detour = request
        .position
        .map_or(0.0, |there| profile.distance(there) - profile.distance(context.pose.position));
    Ok((is_wrong_sort, !layer.is_failing, detour))
}
