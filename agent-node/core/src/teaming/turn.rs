//! What the meta-layer works with during one tick. It sees the stack as no more than a list of definitions.

use posse_common::ability::Abilities;
use posse_common::geometry::{Point, Pose};
use posse_common::grid::Grid;
use posse_common::ids::{GuardId, MessageId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec, Stamp};
use posse_common::message::{Payload, Teaming};
use posse_common::observation::Reach;
use posse_common::random::Seed;
use posse_common::reply::Counters;
use posse_common::settings::Settings;
use posse_common::spec::Invalid;
use posse_common::team::Alert;

use super::is_move;
use crate::event::{Event, Exchange};
use crate::radio::Radio;

/// What the meta-layer may do to the stack below it.
pub(crate) trait Repertoire {
    /// Lowest first.
    fn holdings(&self) -> Vec<Holding<'_>>;
    fn answers_silence(&self) -> bool;
    /// Fails for a layer that he cannot build.
    fn profile(&self, layer: &LayerSpec) -> Result<Profile, Invalid>;
    /// Whether he could take `layer` on.
    fn check(&self, layer: &LayerSpec) -> Result<(), Invalid>;
    fn insert(&mut self, layer: LayerSpec) -> Result<(), Invalid>;
    fn remove(&mut self, name: &str);
}

/// A layer in his stack.
pub(crate) struct Holding<'a> {
    pub(crate) spec: &'a LayerSpec,
    pub(crate) is_duty: bool,
    /// It is a route or a post.
    pub(crate) has_rounds: bool,
    /// He cannot do its work, for whatever reason.
    pub(crate) failing: bool,
    /// No path leads from him to any of its places.
    pub(crate) is_unreachable: bool,
}

/// What decides who is fit for a layer.
pub(crate) struct Profile {
    pub(crate) needs: Abilities,
    pub(crate) places: Vec<Point>,
    pub(crate) is_reflex: bool,
}

impl Profile {
    /// Why a guard with `abilities` at `position` could not run it, if he could not.
    pub(crate) fn obstacle(
        &self,
        grid: &Grid,
        abilities: &Abilities,
        position: Option<Point>,
    ) -> Option<String> {
        let is_cut_off = |from: Point| {
            !self.places.is_empty()
                && !self.places.iter().any(|place| grid.connects(from.cell(), place.cell()))
        };
        abilities
            .shortfall(&self.needs)
            .or_else(|| position.is_some_and(is_cut_off).then(|| "it is out of his reach".to_owned()))
    }

    /// How far the work is from `position`. Work that has no place is everywhere.
    pub(super) fn distance(&self, position: Point) -> f32 {
        self.places.iter().map(|place| place.distance(position)).reduce(f32::min).unwrap_or(0.0)
    }
}

pub(crate) struct Turn<'a> {
    pub(crate) tick: Tick,
    pub(crate) me: &'a GuardId,
    pub(crate) grid: &'a Grid,
    pub(crate) seed: Seed,
    pub(crate) pose: Pose,
    pub(crate) abilities: &'a Abilities,
    pub(crate) alert: Alert,
    pub(crate) settings: &'a Settings,
    pub(crate) reach: &'a Reach,
    pub(crate) radio: &'a mut Radio,
    pub(crate) stack: &'a mut dyn Repertoire,
    pub(crate) counters: &'a mut Counters,
    pub(crate) events: &'a mut Vec<Event>,
}

impl Turn<'_> {
    pub(super) fn send(&mut self, to: &GuardId, message: Teaming) -> MessageId {
        self.radio.send(to, Payload::Teaming(message)).id()
    }

    pub(super) fn log(&mut self, exchange: Exchange) {
        self.events.push(Event::Exchange(exchange));
    }

    /// The names of his layers that are work.
    pub(super) fn duties(&self) -> impl Iterator<Item = String> {
        self.stack.holdings().into_iter().filter(|held| held.is_duty).map(|held| held.spec.name.clone())
    }

    /// When to stop waiting for the answer to a message sent now.
    pub(super) fn deadline(&self) -> Tick {
        self.tick + self.settings.teaming.patience + 2 * self.settings.radio.delay
    }

    /// The most ticks that a message and its answer take, with one to spare each way.
    pub(super) fn round_trip(&self) -> u64 {
        4 + 2 * self.settings.radio.delay
    }

    pub(super) fn takes_over(&self) -> bool {
        self.settings.teaming.takeover.unwrap_or(self.settings.radio.range.is_none())
    }

    pub(super) fn holds(&self, name: &str) -> bool {
        self.stack.holdings().iter().any(|held| held.spec.name == name && is_move(held.spec))
    }

    /// The names of the `move` layers that he holds and cannot walk to.
    pub(super) fn unreachable_layers(&self) -> Vec<String> {
        let holdings = self.stack.holdings().into_iter();
        let unreachable = holdings.filter(|held| is_move(held.spec) && held.is_unreachable);
        unreachable.map(|held| held.spec.name.clone()).collect()
    }

    /// The `move` layers that he holds and can run.
    pub(super) fn load(&self) -> u32 {
        self.stack.holdings().iter().filter(|held| is_move(held.spec) && !held.failing).count() as u32
    }

    /// The record by which `layer` is `holder`'s from now on.
    pub(super) fn sign_over(&self, layer: LayerSpec, holder: &GuardId) -> HolderRecord {
        HolderRecord {
            layer,
            holder: holder.clone(),
            stamp: Stamp { tick: self.tick, author: self.me.clone() },
            vacant: false,
        }
    }
}
