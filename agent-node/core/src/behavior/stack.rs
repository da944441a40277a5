//! The prioritised stack. A layer subsumes lower ones only on the effectors that it uses.

use posse_common::briefing::Body;
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::layer::{Effector, LayerSpec, Transfer};
use posse_common::limits::MAX_LAYERS;
use posse_common::random::{Seed, Stream};
use posse_common::reply::LayerReport;
use posse_common::spec::Invalid;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Layer, LayerRegistry, Proposal, Situation};

/// Lowest layer first. A layer's priority is its place, so priorities are always evenly spaced.
#[derive(Debug)]
pub(crate) struct Stack {
    seed: Seed,
    slots: Vec<Slot>,
}

#[derive(Debug)]
struct Slot {
    layer: Box<dyn Layer>,
    standing: Standing,
}

/// What the stack knows about one layer.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Standing {
    spec: LayerSpec,
    stream: Stream,
    /// The effectors that it held in the last tick.
    won: Vec<Effector>,
    /// It has had its turn, and waits for the others of its kind to have theirs.
    resting: bool,
    /// When last consulted, it wanted nothing.
    idle: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedLayer {
    standing: Standing,
    state: Value,
}

/// The winners of one tick.
#[derive(Debug, Default)]
pub(crate) struct Decision {
    pub(crate) goal: Option<Point>,
    pub(crate) gaze: Option<f32>,
    /// Empty unless an explanation was asked for.
    pub(crate) layers: Vec<LayerReport>,
}

impl Stack {
    pub(crate) fn new(
        specs: &[LayerSpec],
        registry: &LayerRegistry,
        grid: &Grid,
        seed: Seed,
    ) -> Result<Self, Invalid> {
        let slot = |(index, spec): (usize, &LayerSpec)| {
            Slot::new(spec.clone(), registry, grid, seed).map_err(|bad| bad.under(format!("layers[{index}]")))
        };
        Ok(Self { seed, slots: specs.iter().enumerate().map(slot).collect::<Result<_, _>>()? })
    }

    pub(crate) fn load(
        saved: Vec<SavedLayer>,
        registry: &LayerRegistry,
        grid: &Grid,
        seed: Seed,
    ) -> Result<Self, Invalid> {
        let slot = |SavedLayer { standing, state }| {
            let mut layer = registry.build(&standing.spec, grid)?;
            layer.restore(state)?;
            Ok(Slot { layer, standing })
        };
        Ok(Self { seed, slots: saved.into_iter().map(slot).collect::<Result<_, Invalid>>()? })
    }

    pub(crate) fn save(&self) -> Vec<SavedLayer> {
        self.slots
            .iter()
            .map(|slot| SavedLayer { standing: slot.standing.clone(), state: slot.layer.save() })
            .collect()
    }

    pub(crate) fn specs(&self) -> impl Iterator<Item = &LayerSpec> {
        self.slots.iter().map(|slot| &slot.standing.spec)
    }

    pub(crate) fn has_duty(&self) -> bool {
        self.slots.iter().any(|slot| slot.layer.is_duty() || slot.standing.spec.transfer != Transfer::Never)
    }

    /// Whether he could take `spec` on.
    pub(crate) fn check(
        &self,
        spec: &LayerSpec,
        registry: &LayerRegistry,
        grid: &Grid,
        body: Body,
    ) -> Result<(), Invalid> {
        let problem = if self.specs().any(|mine| mine.name == spec.name) {
            "he has a layer of that name"
        } else if self.slots.len() >= MAX_LAYERS {
            "his stack is full"
        } else if registry.build(spec, grid)?.effectors().contains(&Effector::Legs) && !body.has_legs() {
            "he has no legs"
        } else {
            return Ok(());
        };
        Err(Invalid::new(problem))
    }

    /// Puts `spec` above the share of the stack that its normalised priority gives.
    pub(crate) fn insert(
        &mut self,
        spec: LayerSpec,
        registry: &LayerRegistry,
        grid: &Grid,
    ) -> Result<(), Invalid> {
        let place = (spec.priority.unwrap_or(1.0) * self.slots.len() as f32).round() as usize;
        self.slots.insert(place.min(self.slots.len()), Slot::new(spec, registry, grid, self.seed)?);
        Ok(())
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.slots.retain(|slot| slot.standing.spec.name != name);
    }

    /// Consults the layers from the top, and gives each effector to the first that asks for it.
    pub(crate) fn arbitrate(&mut self, situation: &Situation<'_>, explain: bool) -> Decision {
        self.wake_rested();
        let mut decision = Decision::default();
        let mut holders: Vec<(Effector, usize)> = Vec::new();
        for index in (0..self.slots.len()).rev() {
            let holder = |effector| holders.iter().find(|held| held.0 == effector).map(|held| held.1);
            let proposal = self.slots[index].consult(situation, |effector| holder(effector).is_some());
            if explain {
                decision.layers.insert(0, self.explain(index, proposal, holder));
            }
            for &effector in &self.slots[index].standing.won {
                holders.push((effector, index));
                match (effector, proposal) {
                    (Effector::Legs, Some(proposal)) => decision.goal = proposal.legs,
                    (Effector::Gaze, Some(proposal)) => decision.gaze = proposal.gaze,
                    _ => {}
                }
            }
        }
        decision
    }

    /// Once every layer of a kind has had its turn or has nothing to do, they all start again.
    fn wake_rested(&mut self) {
        let rested = |slot: &Slot| {
            let kind = &slot.standing.spec.behavior.kind;
            let mut alike = self
                .slots
                .iter()
                .map(|other| &other.standing)
                .filter(|other| other.spec.behavior.kind == *kind);
            slot.standing.resting && alike.all(|other| other.resting || other.idle)
        };
        let woken: Vec<usize> = (0..self.slots.len()).filter(|&index| rested(&self.slots[index])).collect();
        woken.into_iter().for_each(|index| self.slots[index].standing.resting = false);
    }

    fn explain(
        &self,
        index: usize,
        proposal: Option<Proposal>,
        holder: impl Fn(Effector) -> Option<usize>,
    ) -> LayerReport {
        let Slot { layer, standing } = &self.slots[index];
        let own = proposal.map(|proposal| proposal.reason).or(standing.resting.then_some("waiting its turn"));
        let lost = layer.effectors().iter().filter_map(|&effector| {
            holder(effector)
                .map(|above| format!("{effector} subsumed by {}", self.slots[above].standing.spec.name))
        });
        let reasons: Vec<String> = own.map(str::to_owned).into_iter().chain(lost).collect();
        let reason = if reasons.is_empty() { "he has no legs".to_owned() } else { reasons.join("; ") };
        LayerReport { name: standing.spec.name.clone(), won: standing.won.clone(), reason }
    }
}

impl Slot {
    fn new(spec: LayerSpec, registry: &LayerRegistry, grid: &Grid, seed: Seed) -> Result<Self, Invalid> {
        let (layer, stream) = (registry.build(&spec, grid)?, seed.stream(&format!("layer/{}", spec.name)));
        Ok(Self { layer, standing: Standing { spec, stream, won: Vec::new(), resting: false, idle: false } })
    }

    /// The layer's proposal, unless it is resting or has nothing left to control.
    fn consult(&mut self, situation: &Situation<'_>, taken: impl Fn(Effector) -> bool) -> Option<Proposal> {
        let standing = &mut self.standing;
        if std::mem::take(&mut standing.won).into_iter().any(&taken) {
            self.layer.on_suppressed();
        }
        let usable = |&effector: &Effector| {
            !taken(effector) && (effector != Effector::Legs || situation.body.has_legs())
        };
        let mut free: Vec<Effector> = self.layer.effectors().iter().copied().filter(usable).collect();
        if free.is_empty() || standing.resting {
            return None;
        }
        let proposal = self.layer.propose(situation, &free, &mut standing.stream);
        free.retain(|&effector| proposal.uses(effector));
        (standing.idle, standing.resting, standing.won) = (free.is_empty(), proposal.turn_over, free);
        Some(proposal)
    }
}
