//! What a caller may read of a guard between its steps.

use std::sync::Arc;

use posse_common::briefing::Briefing;
use posse_common::geometry::{Cell, Point};
use posse_common::grid::{Grid, MapView};
use posse_common::ids::{TargetId, Tick};
use posse_common::layer::LayerSpec;
use posse_common::observation::Observation;
use posse_common::particles::Particles;
use posse_common::reply::Counters;
use posse_common::team::{Alert, Comrade};

use super::Agent;
use crate::audit::{Audit, Table};
use crate::fusion::{Belief, RuleProperties};
use crate::perception::Outlook;

/// Where a guard is going.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The place at which the guard will stand.
    pub destination: Point,
    /// The centres of the cells that lead there, nearest first. There are none while the guard plans, or is a step away.
    pub waypoints: Vec<Point>,
    /// The guard's speed, in cells per tick.
    pub speed: f32,
}

impl Agent {
    /// Where the guard's last step sent it, if anywhere.
    pub fn route(&self) -> Option<Route> {
        let (destination, speed) = self.locomotion.destination().filter(|_| !self.is_knocked_out)?;
        Some(Route { destination, waypoints: self.locomotion.waypoints().map(Cell::centre).collect(), speed })
    }

    /// What the guard was told on joining, with any settings that have been tuned since.
    pub fn briefing(&self) -> &Briefing {
        &self.briefing
    }

    /// The map as the guard takes it to be: that of its briefing, with all that it has seen or been told since.
    ///
    /// ```
    /// # use posse_agent_core::prelude::*;
    /// # let identity = Identity { run: RunId(1), guard: "ada".parse()?, incarnation: Incarnation(1) };
    /// # let briefing = Briefing::new(identity, std::sync::Arc::new("........".parse()?), Kit::default());
    /// # let mut agent = Agent::new(briefing.clone(), Registries::default())?;
    /// # let observation = Observation::new(Round(1), Pose { position: Point::new(0.5, 0.5), heading: 0.0 });
    /// let mut observation = observation;
    /// let door = Cell::new(4, 0);
    /// observation.changed_cells.push((door, Terrain::WALL));
    /// agent.step(Tick(1), &observation, Vec::new());
    /// assert!(!agent.grid().is_walkable(door));
    /// # Ok::<(), Invalid>(())
    /// ```
    pub fn grid(&self) -> &Grid {
        self.mapper.grid()
    }

    /// The same map, with the ground that each kind of body can walk on it.
    pub fn map(&self) -> &MapView {
        self.mapper.view()
    }

    /// The guard's belief about `target`, once it has taken a step.
    pub fn belief(&self, target: TargetId) -> Option<&Particles> {
        self.tracker.beliefs().get(target.index()).map(|belief| belief.filter().particles())
    }

    /// The same belief, with summaries such as its peak.
    pub fn outlook(&self, target: TargetId) -> Option<Outlook<'_>> {
        let belief = self.tracker.beliefs().get(target.index())?;
        Some(Outlook::new(self.mapper.grid(), belief.filter(), &self.briefing.kit.settings.belief))
    }

    /// How much the guard's own readings of `target` have surprised it since its last message, in nats.
    pub fn unsent_surprise(&self, target: TargetId) -> f64 {
        self.tracker.beliefs().get(target.index()).map_or(0.0, Belief::surprise)
    }

    /// The peers that the guard has recently heard from.
    pub fn comrades(&self) -> Vec<Comrade<'_>> {
        self.meta_layer.comrades(self.tick).into_vec()
    }

    /// The map on which only the ground that the guard can walk is walkable, with the items of `observation`.
    pub fn ground(&self, observation: &Observation) -> Arc<Grid> {
        let changed = self.equipment.changed_by(&self.briefing.kit, observation);
        self.mapper.view().ground(&changed.as_ref().unwrap_or(&self.equipment).access)
    }

    /// The tick of the guard's last step.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The guard's alert level.
    pub fn alert(&self) -> Alert {
        self.alerting.alert.level()
    }

    /// The guard's stack, lowest layer first.
    pub fn layers(&self) -> impl Iterator<Item = &LayerSpec> {
        self.stack.slots().iter().map(|slot| slot.spec())
    }

    /// The properties of the guard's fusion rule.
    pub fn rule_properties(&self) -> RuleProperties {
        self.tracker.rule_properties()
    }

    /// The guard's running totals.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// What the guard did in its last step, and how full its tables are.
    #[doc(hidden)]
    pub fn audit(&self) -> Audit {
        let mut audit = Audit { heard: self.heard.clone(), ..Audit::default() };
        audit.note(Table::Layers, self.stack.slots().len());
        self.radio.audit(&mut audit);
        self.meta_layer.audit(&mut audit);
        self.tracker.audit(&mut audit);
        audit
    }
}
