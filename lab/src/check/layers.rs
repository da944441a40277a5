//! Each `move` layer has one holder: at most one unless something excuses a second, and exactly one once the
//! squad has recovered.

use std::collections::{BTreeMap, BTreeSet};

use posse_agent_core::Event;
use posse_common::ability::{Abilities, Ability};
use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;
use posse_common::ids::GuardId;
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::message::{Payload, Teaming};
use posse_common::spec::{Params, parse};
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
    /// The layers that each guard has had or been told of, now and in his checkpoint.
    known: BTreeMap<GuardId, [BTreeSet<String>; 2]>,
    /// Who takes whom for silent.
    suspicions: BTreeSet<(GuardId, GuardId)>,
    map_revision: u64,
    pub(super) recovery: Recovery,
}

#[derive(Debug)]
struct Layer {
    spec: LayerSpec,
    places: Vec<Point>,
    /// His kit has it, so he runs it again whenever he starts blank.
    first_holder: GuardId,
    /// He, and whoever has held it or been named as its holder, and has not since been up in a recovered squad.
    claimants: BTreeSet<GuardId>,
    /// One of those has been taken for silent, or has restarted.
    is_in_doubt: bool,
    /// Those who walk and have held it, and who show what it takes to.
    bearers: BTreeMap<GuardId, Member>,
    /// Its holder since the squad recovered.
    settled_with: Option<GuardId>,
}

#[derive(Clone, Debug)]
struct Member {
    holds: Vec<String>,
    is_awake: bool,
    walks: bool,
    abilities: Abilities,
    cell: Cell,
}

impl Layers {
    pub(super) fn new(setup: &Setup, recovery: Recovery) -> Self {
        let mut layers = BTreeMap::new();
        for guard in &setup.guards {
            for spec in guard.kit.layers.iter().filter(|spec| spec.transfer == Transfer::Move) {
                let (claimants, bearers) = ([guard.id.clone()].into(), BTreeMap::new());
                let layer = Layer {
                    spec: spec.clone(),
                    places: places(&spec.behavior.params),
                    first_holder: guard.id.clone(),
                    claimants,
                    is_in_doubt: false,
                    bearers,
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
            map_revision: setup.grid.revision(),
            recovery,
        }
    }

    pub(super) fn note(&mut self, world: &World, record: &Record<'_>) -> Verdict {
        match *record {
            Record::Stepped(ref stepped) => self.follow(world, stepped),
            Record::Closed => return self.judge(world),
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
                doubt(&mut self.layers, guard);
                self.recovery.disturb(world.tick());
            }
            // A door that swings changes who can reach what, and may leave a layer vacant in the middle of a hand-over.
            Record::Opened if self.map_revision != world.grid().revision() => {
                self.map_revision = world.grid().revision();
                self.layers.values_mut().for_each(|layer| layer.is_in_doubt = true);
                self.recovery.disturb(world.tick());
            }
            Record::Opened | Record::Acted { .. } => {}
        }
        Ok(())
    }

    fn follow(&mut self, world: &World, stepped: &GuardStep<'_>) {
        let (guard, member) = (stepped.guard(), Member::of(stepped));
        let [known, _] = self.known.entry(guard.clone()).or_default();
        for (name, layer) in self.layers.iter_mut().filter(|(name, _)| member.holds.contains(name)) {
            known.insert(name.clone());
            layer.claimants.insert(guard.clone());
            if member.walks && !layer.bearers.contains_key(guard) {
                layer.bearers.insert(guard.clone(), member.clone());
            }
        }
        for message in stepped.audit.heard.iter().filter(|_| member.is_awake) {
            let Payload::Teaming(Teaming::Records(records)) = &message.payload else { continue };
            for record in records {
                known.insert(record.layer.name.clone());
                self.layers.entry(record.layer.name.clone()).and_modify(|layer| {
                    layer.claimants.insert(record.holder.clone());
                });
            }
        }
        for event in &stepped.step.events {
            match event {
                Event::PeerSilent { peer, .. } => self.suspicions.insert((guard.clone(), peer.clone())),
                Event::PeerBack { peer } => self.suspicions.remove(&(guard.clone(), peer.clone())),
                _ => continue,
            };
        }
        for (_, suspect) in self.suspicions.iter().filter(|(suspecter, _)| suspecter == guard) {
            doubt(&mut self.layers, suspect);
        }
        // A knock-out is a fault like any other, and a new item is a fair reason to trade.
        let state = (member.is_awake, member.abilities.clone());
        if self
            .present
            .insert(guard.clone(), member)
            .is_none_or(|last| (last.is_awake, last.abilities) != state)
        {
            self.recovery.disturb(world.tick());
        }
    }

    fn judge(&mut self, world: &World) -> Verdict {
        let (now, setup) = (world.tick(), world.setup());
        if setup.faults.iter().any(|fault| fault.covers(now)) {
            self.recovery.disturb(now);
        }
        let (is_due, connected) =
            (self.recovery.is_due(now), self.present.iter().filter(|(_, member)| member.is_awake));
        for (name, layer) in &mut self.layers {
            let holding = connected.clone().filter(|(_, member)| member.holds.contains(name));
            let is_cut_off =
                holding.clone().any(|(_, member)| layer.is_unreachable_for(member, world.grid()));
            let holders: Vec<&GuardId> = holding.map(|(guard, _)| guard).collect();
            require(holders.len() <= 1 || layer.is_in_doubt && !is_due, Rule::LayerRunTwice, || {
                format!("{} and {} both run `{name}`", holders[0], holders[1])
            })?;
            // A holder who is cut off keeps the layer until he hears that it has been taken over.
            layer.is_in_doubt |= is_cut_off;
            let holder = holders.first().filter(|_| is_due).copied().cloned();
            let before = std::mem::replace(&mut layer.settled_with, holder.clone());
            if !is_due {
                continue;
            }
            if let Some(holder) = &holder {
                // One who is dead may have it in his checkpoint, and one who is knocked out in his stack.
                layer.claimants.retain(|guard| {
                    [holder, &layer.first_holder].contains(&guard)
                        || !self.present.get(guard).is_some_and(|member| member.is_awake)
                });
                layer.is_in_doubt = is_cut_off;
            }
            // A cooldown is the scenario's own way of putting a hand-over off.
            if let Some(before) =
                before.filter(|before| holder.as_ref() != Some(before) && layer.spec.cooldown == 0)
            {
                return Err((
                    Rule::LayerRestless,
                    format!("`{name}` left {before} after the squad had recovered"),
                ));
            }
            // With everybody who knew of it dead, or nobody left who can run it, it is beyond saving.
            let is_known = connected.clone().any(|(guard, _)| self.known[guard][0].contains(name));
            let is_owed = is_known && connected.clone().any(|(_, member)| layer.suits(member, world.grid()));
            require(holder.is_some() || !is_owed, Rule::LayerLost, || format!("nobody runs `{name}`"))?;
            require(!is_cut_off || !is_owed || layer.spec.cooldown > 0, Rule::LayerLost, || {
                format!("{} holds `{name}`, and cannot reach it as another could", holders[0])
            })?;
        }
        Ok(())
    }
}

fn doubt(layers: &mut BTreeMap<String, Layer>, guard: &GuardId) {
    layers.values_mut().for_each(|layer| layer.is_in_doubt |= layer.claimants.contains(guard));
}

impl Layer {
    fn is_unreachable_for(&self, member: &Member, grid: &Grid) -> bool {
        !self.places.is_empty() && !self.places.iter().any(|at| grid.connects(at.cell(), member.cell))
    }

    fn suits(&self, member: &Member, grid: &Grid) -> bool {
        let is_a_match_for = |bearer: &Member| {
            bearer.abilities.actions.is_subset(&member.abilities.actions)
                && if self.places.is_empty() {
                    grid.connects(bearer.cell, member.cell)
                } else {
                    !self.is_unreachable_for(member, grid)
                }
        };
        let mut needed =
            self.spec.requires.actions.iter().filter(|action| !member.abilities.actions.contains(action));
        member.walks
            && needed.all(|&action| action == Ability::Walk)
            && self.spec.requires.items.is_subset(&member.abilities.items)
            && self.bearers.values().any(is_a_match_for)
    }
}

/// The waypoints and posts in a layer's parameters, and in those of a group's members.
fn places(params: &Params) -> Vec<Point> {
    let under = |(key, value): (&String, &Value)| match key.as_str() {
        "route" => parse(value.clone()).unwrap_or_default(),
        "at" => parse::<Point>(value.clone()).into_iter().collect(),
        "layers" => {
            value.as_array().into_iter().flatten().filter_map(Value::as_object).flat_map(places).collect()
        }
        _ => Vec::new(),
    };
    params.iter().flat_map(under).collect()
}

impl Member {
    fn of(stepped: &GuardStep<'_>) -> Self {
        let (kit, observation) = (&stepped.agent.briefing().kit, stepped.observation);
        let mut abilities = kit.abilities.clone();
        abilities.items.extend(observation.inventory.keys().cloned());
        let moving = stepped.agent.layers().filter(|layer| layer.transfer == Transfer::Move);
        Self {
            holds: moving.map(|layer| layer.name.clone()).collect(),
            is_awake: !observation.knocked_out,
            walks: kit.body.has_legs(),
            abilities,
            cell: observation.pose.position.cell(),
        }
    }
}
