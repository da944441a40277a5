//! Checks that each `move` layer has one holder. Safety: there is at most one, unless a suspected failure, a restart or
//! a change of the map excuses a second. Liveness: there is exactly one once the squad has recovered.

use std::collections::{BTreeMap, BTreeSet};

use posse_agent_core::Event;
use posse_common::ability::{Abilities, Ability};
use posse_common::geometry::{Cell, Point};
use posse_common::grid::{Access, Grid};
use posse_common::ids::GuardId;
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::message::{Payload, Teaming};
use posse_common::spec::{Params, parse};
use posse_common::waypoint::Waypoint;
use posse_world_core::{Setup, World};
use serde_json::Value;

use super::findings::{Rule, Verdict, require};
use super::record::{GuardStep, Record};
use super::recovery::Recovery;

#[derive(Debug)]
pub(super) struct Layers {
    layers: BTreeMap<String, Layer>,
    /// The guards whose processes run, as they were at their last steps.
    present: BTreeMap<GuardId, Member>,
    /// The layers that each guard has held or been told of: first now, then as of its checkpoint.
    known: BTreeMap<GuardId, [BTreeSet<String>; 2]>,
    /// Pairs of a guard and a peer that its failure detector has declared silent.
    suspicions: BTreeSet<(GuardId, GuardId)>,

    pub(super) recovery: Recovery,
}

#[derive(Debug)]
struct Layer {
    spec: LayerSpec,
    places: Vec<Point>,
    /// The guard whose kit has the layer. It runs the layer again whenever it starts without a checkpoint.
    first_holder: GuardId,
    /// The guards that may think that they hold the layer: the first holder, and any that has held it or been named as
    /// its holder and has not since been awake in a recovered squad.
    claimants: BTreeSet<GuardId>,
    /// Whether a second holder is excused: a claimant has been declared silent or has restarted, the map has changed,
    /// or the holder cannot reach the layer's places.
    is_in_doubt: bool,
    /// The walking guards that have held the layer, as they were then. They show which abilities are enough to run it.
    past_holders: BTreeMap<GuardId, Member>,
    /// The layer's holder since the squad recovered.
    settled_with: Option<GuardId>,
}

/// One guard, as of its last step.
#[derive(Clone, Debug)]
struct Member {
    holds: Vec<String>,
    is_awake: bool,
    walks: bool,
    abilities: Abilities,
    cell: Cell,
    /// The layout of the ground that the guard takes itself to have for its duties.
    layout_revision: u64,
    /// The layers that it takes to be within its reach.
    reachable: BTreeSet<String>,
}

impl Layers {
    pub(super) fn new(setup: &Setup, recovery: Recovery) -> Self {
        let mut layers = BTreeMap::new();
        for guard in &setup.guards {
            for spec in guard.kit.layers.iter().filter(|spec| spec.transfer == Transfer::Move) {
                let layer = Layer {
                    spec: spec.clone(),
                    places: places(&spec.behavior.params),
                    first_holder: guard.id.clone(),
                    claimants: [guard.id.clone()].into(),
                    is_in_doubt: false,
                    past_holders: BTreeMap::new(),
                    settled_with: None,
                };
                layers.insert(spec.name.clone(), layer);
            }
        }
        Self {
            layers,
            present: BTreeMap::new(),
            known: BTreeMap::new(),
            suspicions: BTreeSet::new(),

            recovery,
        }
    }

    pub(super) fn note(&mut self, world: &World, record: &Record<'_>) -> Verdict {
        match *record {
            Record::Stepped(ref stepped) => self.track_guard(world, stepped),
            Record::Closed => return self.check_holders(world),
            Record::Saved(guard) => {
                let [now, saved] = self.known.entry(guard.clone()).or_default();
                saved.clone_from(now);
            }
            Record::Halted(guard) => {
                self.present.remove(guard);
                self.recovery.disturb(world.tick());
            }
            Record::Started { guard, remembers } => {
                let [now, saved] = self.known.entry(guard.clone()).or_default();
                *now = if remembers { saved.clone() } else { BTreeSet::new() };
                mark_in_doubt(&mut self.layers, guard);
                self.recovery.disturb(world.tick());
            }

            Record::Opened | Record::Acted { .. } => {}
        }
        Ok(())
    }

    fn track_guard(&mut self, world: &World, stepped: &GuardStep<'_>) {
        let guard = stepped.guard();
        let member = Member::of(stepped, &self.layers);
        // News of a door changes who can reach what, and may leave a layer vacant in the middle of a hand-over.
        if member.walks
            && !self.layers.is_empty()
            && self.present.get(guard).is_some_and(|last| last.layout_revision != member.layout_revision)
        {
            for layer in self.layers.values_mut() {
                layer.is_in_doubt = true;
            }
            self.recovery.disturb(world.tick());
        }
        let [known, _] = self.known.entry(guard.clone()).or_default();
        for (name, layer) in self.layers.iter_mut().filter(|(name, _)| member.holds.contains(name)) {
            known.insert(name.clone());
            layer.claimants.insert(guard.clone());
            if member.walks && !layer.past_holders.contains_key(guard) {
                layer.past_holders.insert(guard.clone(), member.clone());
            }
        }
        if member.is_awake {
            for message in &stepped.audit.heard {
                let Payload::Teaming(Teaming::Records(records)) = &message.payload else { continue };
                for record in records {
                    known.insert(record.layer.name.clone());
                    if let Some(layer) = self.layers.get_mut(&record.layer.name) {
                        layer.claimants.insert(record.holder.clone());
                    }
                }
            }
        }
        for event in &stepped.step.events {
            match event {
                Event::PeerSilent { peer, .. } => {
                    self.suspicions.insert((guard.clone(), peer.clone()));
                }
                Event::PeerBack { peer } => {
                    self.suspicions.remove(&(guard.clone(), peer.clone()));
                }
                // The record names its holder from now on, even if no other guard has heard it.
                Event::LayerReleased { layer, holder } => {
                    if let Some(layer) = self.layers.get_mut(layer) {
                        layer.claimants.insert(holder.clone());
                    }
                }
                _ => {}
            }
        }
        for (_, suspect) in self.suspicions.iter().filter(|(suspecter, _)| suspecter == guard) {
            mark_in_doubt(&mut self.layers, suspect);
        }
        // A knock-out is a fault like any other, and a new item is a valid reason for a hand-over.
        let state = (member.is_awake, member.abilities.clone());
        let previous = self.present.insert(guard.clone(), member);
        if previous.is_none_or(|last| (last.is_awake, last.abilities) != state) {
            self.recovery.disturb(world.tick());
        }
    }

    fn check_holders(&mut self, world: &World) -> Verdict {
        let now = world.tick();
        if world.setup().faults.iter().any(|fault| fault.covers(now)) {
            self.recovery.disturb(now);
        }
        let is_due = self.recovery.is_due(now);
        let awake = self.present.iter().filter(|(_, member)| member.is_awake);
        for (name, layer) in &mut self.layers {
            let holding = awake.clone().filter(|(_, member)| member.holds.contains(name));
            let is_cut_off = holding.clone().any(|(_, member)| layer.is_unreachable_for(member));
            let holders: Vec<&GuardId> = holding.map(|(guard, _)| guard).collect();
            require(holders.len() <= 1 || layer.is_in_doubt && !is_due, Rule::LayerRunTwice, || {
                format!("{} and {} both run `{name}`", holders[0], holders[1])
            })?;
            // A holder that cannot reach the layer's places keeps the layer until it hears of a takeover.
            layer.is_in_doubt |= is_cut_off;
            let holder = if is_due { holders.first().copied().cloned() } else { None };
            let before = std::mem::replace(&mut layer.settled_with, holder.clone());
            if !is_due {
                continue;
            }
            if let Some(holder) = &holder {
                // A dead guard may still have the layer in its checkpoint, and a knocked-out one in its stack.
                layer.claimants.retain(|guard| {
                    [holder, &layer.first_holder].contains(&guard)
                        || !self.present.get(guard).is_some_and(|member| member.is_awake)
                });
                layer.is_in_doubt = is_cut_off;
            }
            // A layer with a cooldown may change hands late, because the scenario asks for the delay.
            if let Some(before) = before
                && holder.as_ref() != Some(&before)
                && layer.spec.cooldown == 0
            {
                return Err((
                    Rule::LayerRestless,
                    format!("`{name}` left {before} after the squad had recovered"),
                ));
            }
            // The layer needs a holder only if an awake guard knows of it, and an awake guard can run it.
            let is_known = awake.clone().any(|(guard, _)| self.known[guard][0].contains(name));
            let needs_holder =
                is_known && awake.clone().any(|(_, member)| layer.can_be_run_by(member, world.grid()));
            require(holder.is_some() || !needs_holder, Rule::LayerLost, || format!("nobody runs `{name}`"))?;
            require(!is_cut_off || !needs_holder || layer.spec.cooldown > 0, Rule::LayerLost, || {
                format!("{} holds `{name}`, and cannot reach it as another could", holders[0])
            })?;
        }
        Ok(())
    }
}

/// Excuses a second holder of every layer that `guard` may think that it holds.
fn mark_in_doubt(layers: &mut BTreeMap<String, Layer>, guard: &GuardId) {
    for layer in layers.values_mut() {
        layer.is_in_doubt |= layer.claimants.contains(guard);
    }
}

impl Layer {
    fn is_unreachable_for(&self, member: &Member) -> bool {
        !self.places.is_empty() && !member.reachable.contains(&self.spec.name)
    }

    /// Whether `member` can surely run the layer: it meets the requirements, has every action of some past holder, and
    /// can reach the layer's places, or else where that holder stood.
    fn can_be_run_by(&self, member: &Member, grid: &Grid) -> bool {
        let is_a_match_for = |past_holder: &Member| {
            past_holder.abilities.actions.is_subset(&member.abilities.actions)
                && if self.places.is_empty() {
                    grid.connects(past_holder.cell, member.cell)
                } else {
                    !self.is_unreachable_for(member)
                }
        };
        let mut needed =
            self.spec.requires.actions.iter().filter(|action| !member.abilities.actions.contains(action));
        member.walks
            && needed.all(|&action| action == Ability::Walk)
            && self.spec.requires.items.is_subset(&member.abilities.items)
            && self.past_holders.values().any(is_a_match_for)
    }
}

/// The waypoints and posts in a layer's parameters, and in those of a group's members.
fn places(params: &Params) -> Vec<Point> {
    let under = |(key, value): (&String, &Value)| match key.as_str() {
        "route" => Waypoint::positions(value),
        "at" => parse::<Point>(value.clone()).into_iter().collect(),
        "layers" => {
            value.as_array().into_iter().flatten().filter_map(Value::as_object).flat_map(places).collect()
        }
        _ => Vec::new(),
    };
    params.iter().flat_map(under).collect()
}

impl Member {
    fn of(stepped: &GuardStep<'_>, layers: &BTreeMap<String, Layer>) -> Self {
        let kit = &stepped.agent.briefing().kit;
        let observation = stepped.observation;
        let mut abilities = kit.abilities.clone();
        abilities.items.extend(observation.inventory.keys().cloned());
        let moving = stepped.agent.layers().filter(|layer| layer.transfer == Transfer::Move);
        let cell = observation.pose.position.cell();
        let ground = stepped.agent.map().ground_for_duties(&Access::of_guard(&abilities), cell);
        let reachable =
            layers.iter().filter(|(_, layer)| layer.places.iter().any(|at| ground.connects(at.cell(), cell)));
        Self {
            layout_revision: ground.layout_revision(),
            reachable: reachable.map(|(name, _)| name.clone()).collect(),
            holds: moving.map(|layer| layer.name.clone()).collect(),
            is_awake: !observation.knocked_out,
            walks: kit.body.has_legs(),
            abilities,
            cell,
        }
    }
}
