//! Sharing the map, by push-pull gossip. A guard broadcasts what it has newly seen, and at intervals asks one peer after
//! another for whatever it has missed. The answers include what those peers were told, so news crosses any number of hops.

use std::collections::{BTreeMap, BTreeSet};

use posse_common::ids::{GuardId, Tick};
use posse_common::limits::{MAX_GUARDS, MAX_MAP_NEWS};
use posse_common::map_news::{MapNews, MapRequest};
use posse_common::message::Payload;
use posse_common::observation::Reach;

use super::knowledge::Knowledge;
use crate::constants::{MAP_NEWS_INTERVAL, MAP_REQUEST_INTERVAL};
use crate::radio::Radio;
use crate::snapshot::stored::{self, MapEntry};

#[derive(Debug, Default)]
pub(super) struct MapExchange {
    /// What the guard has seen for itself and not yet broadcast.
    unsent: BTreeSet<MapEntry>,
    /// The version of each peer's map up to which the guard has everything.
    cursors: BTreeMap<GuardId, u64>,
    last_broadcast: Tick,
    last_request: Option<(GuardId, Tick)>,
}

impl MapExchange {
    pub(super) fn note_seen(&mut self, entry: MapEntry) {
        self.unsent.insert(entry);
    }

    pub(super) fn note_answer(&mut self, peer: &GuardId, through: u64) {
        if through > 0 && (self.cursors.len() < MAX_GUARDS || self.cursors.contains_key(peer)) {
            self.cursors.insert(peer.clone(), through);
        }
    }

    pub(super) fn answer(peer: &GuardId, request: MapRequest, knowledge: &Knowledge, radio: &mut Radio) {
        let mut news = knowledge.news_since(request.since);
        if news.fixtures.is_empty() && news.blocks.is_empty() {
            return;
        }
        if request.digest == knowledge.digest() {
            news = MapNews { through: knowledge.version(), ..MapNews::default() };
        }
        radio.send(peer, Payload::MapNews(news));
    }

    pub(super) fn send(&mut self, now: Tick, knowledge: &Knowledge, reach: &Reach, radio: &mut Radio) {
        let scale = knowledge.grid().scale();
        // News of a fixture cannot wait, or a comrade would take the guard's own door for a clue. It sorts first.
        let is_urgent = matches!(self.unsent.first(), Some(MapEntry::Fixture(_)));
        if is_urgent
            || (!self.unsent.is_empty() && now.since(self.last_broadcast) >= scale.ticks(MAP_NEWS_INTERVAL))
        {
            let entries = std::iter::from_fn(|| self.unsent.pop_first()).take(MAX_MAP_NEWS);
            radio.broadcast(Payload::MapNews(knowledge.news_of(entries)));
            self.last_broadcast = now;
        }
        let last = self.last_request.as_ref();
        if last.is_none_or(|&(_, tick)| now.since(tick) >= scale.timeout(MAP_REQUEST_INTERVAL)) {
            let later =
                reach.nearest.iter().filter(|&peer| last.is_some_and(|(asked, _)| peer > asked)).min();
            if let Some(peer) = later.or(reach.nearest.iter().min()) {
                let since = self.cursors.get(peer).copied().unwrap_or(0);
                radio.send(peer, Payload::MapRequest(MapRequest { since, digest: knowledge.digest() }));
                self.last_request = Some((peer.clone(), now));
            }
        }
    }

    pub(super) fn save(&self) -> stored::MapExchange {
        stored::MapExchange {
            unsent: self.unsent.clone(),
            cursors: self.cursors.clone(),
            last_broadcast: self.last_broadcast,
            last_request: self.last_request.clone(),
        }
    }

    pub(super) fn restore(stored: stored::MapExchange, knowledge: &Knowledge) -> Self {
        let stored::MapExchange { mut unsent, cursors, last_broadcast, last_request } = stored;
        unsent.retain(|&entry| knowledge.has_entry(entry));
        Self { unsent, cursors, last_broadcast, last_request }
    }
}
