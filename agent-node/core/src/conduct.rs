//! The second half of a guard's tick: from what he believes and what his peers say to what he does.

use std::sync::Arc;

use posse_common::ability::{Abilities, Ability};
use posse_common::briefing::Kit;
use posse_common::geometry::Point;
use posse_common::message::Message;
use posse_common::observation::{Observation, Reach};
use posse_common::reply::Origin;

use crate::agent::{Agent, Memory};
use crate::behavior::{Decision, Outlook, Situation};
use crate::event::Event;
use crate::repertoire::StackAccess;
use crate::teaming::{MetaLayer, Turn};

/// What holds for one tick.
pub(crate) struct Moment<'a> {
    observation: &'a Observation,
    /// Empty while he is off the air.
    reach: &'a Reach,
    abilities: Abilities,
    events: &'a mut Vec<Event>,
}

impl<'a> Moment<'a> {
    pub(crate) fn new(
        kit: &Kit,
        observation: &'a Observation,
        reach: &'a Reach,
        events: &'a mut Vec<Event>,
    ) -> Self {
        let mut abilities = kit.abilities.clone();
        abilities.actions.remove(&Ability::Walk);
        abilities.actions.extend(kit.can(Ability::Walk).then_some(Ability::Walk));
        abilities.items.extend(observation.inventory.keys().cloned());
        Self { observation, reach, abilities, events }
    }
}

impl Agent {
    /// The meta-layer runs before the other layers, as in the paper, and speaks for them afterwards.
    pub(crate) fn conduct_himself(&mut self, moment: &mut Moment<'_>, heard: &[Arc<Message>]) -> Decision {
        let silences = self.with_turn(moment, |meta_layer, turn| meta_layer.step(turn, heard));
        self.credit_new_layers(moment.events);
        silences.into_iter().for_each(|place| self.suspect_foul_play(place));
        let mut decision = self.decide(moment);
        self.voice(moment, &mut decision);
        // Peers would refuse a whole batch for a claim that is off the map.
        let claim = decision.claim.filter(|claim| self.grid.index(claim.goal.cell()).is_some());
        self.with_turn(moment, |meta_layer, turn| meta_layer.announce(turn, claim));
        decision
    }

    fn with_turn<T>(
        &mut self,
        moment: &mut Moment<'_>,
        act: impl FnOnce(&mut MetaLayer, &mut Turn<'_>) -> T,
    ) -> T {
        let (Memory { tick, nerves, radio, meta_layer, counters, .. }, briefing) =
            (&mut self.memory, &self.briefing);
        let (pose, abilities) = (moment.observation.pose, &moment.abilities);
        let mut stack = StackAccess {
            stack: &mut self.stack,
            briefing,
            grid: &self.grid,
            registry: &self.registries.layers,
            abilities,
            position: pose.position,
        };
        let mut turn = Turn {
            tick: *tick,
            me: &briefing.identity.guard,
            grid: &self.grid,
            seed: briefing.seed,
            pose,
            abilities,
            alert: nerves.alert(),
            settings: &briefing.kit.settings,
            reach: moment.reach,
            radio,
            stack: &mut stack,
            counters,
            events: moment.events,
        };
        act(meta_layer, &mut turn)
    }

    fn credit_new_layers(&mut self, events: &[Event]) {
        for event in events {
            if let Some((layer, peer)) = event.layer_gained() {
                let origin = Origin::new(event.name().to_owned(), peer.cloned(), self.memory.tick);
                self.stack.credit(layer, origin);
            }
        }
    }

    fn suspect_foul_play(&mut self, place: Point) {
        let teaming = &self.briefing.kit.settings.teaming;
        let ticks = teaming.check_in_interval + teaming.silent_after;
        self.memory.beliefs.iter_mut().for_each(|belief| belief.suspect(place, ticks, teaming.silence_odds));
    }

    fn decide(&mut self, moment: &mut Moment<'_>) -> Decision {
        let (Memory { tick, beliefs, nerves, meta_layer, .. }, observation) =
            (&mut self.memory, moment.observation);
        let grid = &*self.grid;
        let at_large = beliefs.iter().filter(|belief| !observation.settled.contains(&belief.target()));
        let outlooks: Vec<_> =
            at_large.map(|belief| Outlook::new(grid, belief.particles(), belief.lead_age())).collect();
        let outcry = nerves.update(*tick, grid, &outlooks);
        moment.events.extend(outcry.map(|_| Event::AlertChanged { alert: nerves.alert() }));
        let situation = Situation {
            tick: *tick,
            grid,
            me: &self.briefing.identity.guard,
            pose: observation.pose,
            body: self.briefing.kit.body,
            abilities: &moment.abilities,
            view: self.sensors.iter().find_map(|sensor| sensor.field_of_view()),
            outlooks: &outlooks,
            alert: nerves.alert(),
            objects: &observation.objects,
            fallen: &observation.fallen,
            comrades: &meta_layer.comrades(*tick),
            errand: meta_layer.errand(),
        };
        let outcry = outcry.filter(|_| self.briefing.kit.can(Ability::Speak) && !outlooks.is_empty());
        self.stack.arbitrate(&situation, outcry, observation.wanted.report)
    }

    fn voice(&mut self, moment: &mut Moment<'_>, decision: &mut Decision) {
        let Memory { tick, nerves, .. } = &mut self.memory;
        decision.bark = decision.bark.filter(|cue| nerves.may_bark(*tick, cue));
        moment.events.extend(decision.bark.map(|cue| Event::Barked { cue, alert: nerves.alert() }));
    }
}
