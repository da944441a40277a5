//! What the meta-layer works with during one tick.

use std::sync::Arc;

use posse_common::ability::Abilities;
use posse_common::geometry::Point;
use posse_common::geometry::Pose;
use posse_common::grid::{Access, Grid, MapView};
use posse_common::ids::{GuardId, MessageId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec, Stamp};
use posse_common::message::{Payload, Teaming};
use posse_common::observation::Reach;
use posse_common::random::Seed;
use posse_common::reply::Counters;
use posse_common::settings::Settings;
use posse_common::team::Alert;

use super::layer_store::LayerStore;
use crate::event::{Event, Exchange};
use crate::radio::Radio;

pub(crate) struct TeamingContext<'a> {
    pub(crate) tick: Tick,
    pub(crate) me: &'a GuardId,
    pub(crate) grid: &'a Grid,
    pub(crate) map: &'a MapView,
    pub(crate) seed: Seed,
    pub(crate) pose: Pose,
    pub(crate) abilities: &'a Abilities,
    pub(crate) alert: Alert,
    pub(crate) raises_alarms: bool,
    pub(crate) settings: &'a Settings,
    /// Empty while the guard is off the air.
    pub(crate) reach: &'a Reach,
    pub(crate) radio: &'a mut Radio,
    pub(crate) stack: &'a mut dyn LayerStore,
    pub(crate) counters: &'a mut Counters,
    pub(crate) events: &'a mut Vec<Event>,
}

impl TeamingContext<'_> {
    pub(super) fn send(&mut self, to: &GuardId, message: Teaming) -> MessageId {
        self.radio.send(to, Payload::Teaming(message)).id()
    }

    /// The ground that a guard with these abilities can count on for its duties.
    pub(super) fn ground_of(&self, abilities: &Abilities, position: Point) -> Arc<Grid> {
        self.map.ground_for_duties(&Access::of_guard(abilities), position.cell())
    }

    pub(super) fn log(&mut self, exchange: Exchange) {
        self.events.push(Event::Exchange(exchange));
    }

    /// The names of the guard's layers that are work.
    pub(super) fn duties(&self) -> impl Iterator<Item = String> {
        self.stack.layers().into_iter().filter(|layer| layer.is_duty).map(|layer| layer.spec.name.clone())
    }

    /// When to stop waiting for the answer to a message that is sent now.
    pub(super) fn deadline(&self) -> Tick {
        self.tick + self.settings.teaming.patience + 2 * self.settings.radio.delay
    }

    /// The most ticks that a message and its answer take, with one to spare each way.
    pub(super) fn round_trip(&self) -> u64 {
        self.settings.radio.round_trip()
    }

    /// Whether the guard takes over the layers of a peer who has failed.
    pub(super) fn is_failover_on(&self) -> bool {
        self.settings.teaming.takeover.unwrap_or(self.settings.radio.range.is_none())
    }

    /// Whether the guard has the `move` layer called `name`.
    pub(super) fn holds(&self, name: &str) -> bool {
        self.stack.move_layers().iter().any(|layer| layer.spec.name == name)
    }

    /// The names of the `move` layers that the guard holds and cannot walk to.
    pub(super) fn unreachable_layers(&self) -> Vec<String> {
        let unreachable = self.stack.move_layers().into_iter().filter(|layer| layer.is_unreachable);
        unreachable.map(|layer| layer.spec.name.clone()).collect()
    }

    /// The number of `move` layers that the guard holds and can run.
    pub(super) fn load(&self) -> u32 {
        self.stack.move_layers().iter().filter(|layer| !layer.is_failing).count() as u32
    }

    /// A record, written by this guard now, which says that `holder` holds `layer`.
    pub(super) fn new_record(&self, layer: LayerSpec, holder: &GuardId) -> HolderRecord {
        let stamp = Stamp { tick: self.tick, author: self.me.clone() };
        HolderRecord { layer, holder: holder.clone(), stamp, vacant: false }
    }
}
