//! Taking a guard's snapshot, and restoring one.

use posse_common::observation::Tuning;
use posse_common::spec::Invalid;

use super::Agent;
use super::alerting::Alerting;
use crate::behavior::Stack;
use crate::fusion::{GuardModel, Reliability};
use crate::locomotion::Locomotion;
use crate::mapping::Mapper;
use crate::perception::Barks;
use crate::radio::Radio;
use crate::snapshot::{Snapshot, stored};
use crate::teaming::MetaLayer;
use crate::tracker::Tracker;

impl Agent {
    /// The guard's state between two steps.
    pub fn snapshot(&self) -> Snapshot {
        let state = stored::Agent {
            tick: self.tick,
            round: self.round,
            is_knocked_out: self.is_knocked_out,
            map: self.mapper.save(),
            tau: self.tuning.tau,
            trust: self.tuning.trust,
            counters: self.counters,
            radio: self.radio.save(),
            tracker: self.tracker.save(),
            reliability: self.reliability.save(),
            teaming: self.meta_layer.save(),
            alerting: self.alerting.save(),
            recent_barks: self.barks.save(),
            home: self.home,
            layers: self.stack.save(),
            path: self.locomotion.save(),
        };
        Snapshot::new(self.briefing.identity.clone(), self.briefing.grid.revision(), state)
    }

    /// Takes on the state in `snapshot`. It changes nothing if that is another guard's, run's or map's, or is damaged.
    ///
    /// In the same incarnation the guard carries on exactly as it would have. In a later one it is a guard who was down:
    /// its next step predicts its beliefs to the present, and radios what it knew.
    pub fn restore(&mut self, snapshot: Snapshot) -> Result<(), Invalid> {
        let briefing = &self.briefing;
        let is_same_incarnation = *snapshot.identity() == briefing.identity;
        let state = snapshot.into_state_for(&briefing.identity, briefing.grid.revision())?;

        let mapper = Mapper::restore(state.map, briefing)?;
        let guard = GuardModel::new(briefing, mapper.grid(), &self.sensors);
        let tuning = Tuning::new(state.tau, state.trust)?;
        let mut tracker = Tracker::new(briefing, &self.registries)?.restored(
            state.tracker,
            state.round,
            state.tick,
            guard,
        )?;
        let stack = Stack::restore(state.layers, self.registries.layer_factory(&briefing.grid))?;
        let locomotion = Locomotion::restore(state.path, mapper.grid())
            .ok_or_else(|| Invalid::new("its path does not fit this map"))?;
        let alerting = Alerting::restore(state.alerting, state.tick, &self.rules)
            .ok_or_else(|| Invalid::new("its stimuli are later than its own tick"))?;

        // Nothing can fail from here on.
        self.radio = Radio::new(briefing, !tracker.rule_properties().is_radio_off);
        self.counters = Default::default();
        if is_same_incarnation {
            self.radio.restore(state.radio, briefing);
            self.counters = state.counters;
        } else {
            tracker.note_rejoining();
        }
        self.meta_layer = MetaLayer::restore(state.teaming, briefing);
        self.tick = state.tick;
        self.round = state.round;
        self.is_knocked_out = state.is_knocked_out;
        self.mapper = mapper;
        self.tracker = tracker;
        self.reliability = Reliability::restore(state.reliability);
        self.alerting = alerting;
        self.barks = Barks::restore(state.recent_barks);
        self.home = state.home;
        self.stack = stack;
        self.locomotion = locomotion;
        self.set_tuning(tuning);
        Ok(())
    }
}
