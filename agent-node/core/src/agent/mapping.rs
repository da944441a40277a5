//! The phases of a guard's tick that pass what it learns of the map to the rest of the guard.

use posse_common::geometry::Point;
use posse_common::ids::{GuardId, Tick};
use posse_common::observation::Observation;
use posse_common::stimulus::StimulusKind;

use super::Agent;
use crate::fusion::GuardModel;
use crate::mapping::Clue;

impl Agent {
    /// Takes in this tick's news of the map. Belief leaves the cells that have closed.
    pub(super) fn update_map(&mut self, tick: Tick, observation: &Observation) {
        if self.round != observation.round {
            // A latecomer does not know when the round began.
            let is_on_time = tick.since(self.tick) <= 1;
            self.mapper.start_round(if is_on_time { tick } else { self.tick });
        }
        let change = self.mapper.update(tick, observation, &self.heard, &self.briefing);
        if !change.is_any() {
            return;
        }
        self.tracker.on_map_changed(self.mapper.grid());
        if change.has_opened {
            self.locomotion.forget_path();
        } else {
            self.locomotion.drop_blocked_path(self.mapper.grid());
        }
        // While a guard explores, walls turn up in every tick, and an election that began afresh each time would never end.
        if change.has_opened || !self.briefing.is_map_unknown {
            self.meta_layer.on_map_changed();
            self.stack.on_map_changed();
        }
    }

    /// The clues that the guard finds in this tick: fixtures that nobody has explained, and fallen peers that are news.
    pub(super) fn find_clues(&mut self, observation: &Observation) -> Vec<Clue> {
        let grace = self.briefing.kit.settings.radio.round_trip();
        let mut clues = self.mapper.take_clues(self.tick, grace, observation.knocked_out);
        let can_notice = self.briefing.kit.body.has_legs()
            || GuardModel::new(&self.briefing, self.mapper.grid(), &self.sensors).has_eyes();
        for (peer, at) in observation.fallen.iter().filter(|_| can_notice) {
            if !self.alerting.knows_fallen(peer) && !self.has_nearer_witness(peer, *at, observation) {
                let since = self.meta_layer.last_heard(peer).unwrap_or_default();
                clues.push(Clue { kind: StimulusKind::Body, at: *at, since });
            }
        }
        // A kind of stimulus that the guard is set to ignore does not move its belief either.
        clues.retain(|clue| self.rules.weights.of(clue.kind) != Some(0.0));
        clues
    }

    /// Whether a peer is better placed to notice the body of `fallen`. A body must count once, however many find it.
    fn has_nearer_witness(&self, fallen: &GuardId, body: Point, observation: &Observation) -> bool {
        let own_rank = (observation.pose.position.distance(body), &self.briefing.identity.guard);
        self.meta_layer.walking_peers(self.tick).into_iter().any(|(peer, at)| {
            let is_standing = peer != fallen && observation.fallen.iter().all(|(other, _)| other != peer);
            is_standing
                && (at.distance(body), peer) < own_rank
                && self.mapper.grid().visibility(at.cell(), body.cell()) > 0.0
        })
    }
}
