//! The prioritised stack. A layer subsumes lower ones only on the effectors that it uses.

use posse_common::ability::Abilities;
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::layer::{Effector, LayerSpec};
use posse_common::random::Seed;
use posse_common::reply::{Deed, LayerReport, Origin};
use posse_common::settings::Placing;
use posse_common::spec::Invalid;
use posse_common::team::Claim;

use super::part::Part;
use super::{LayerRegistry, Proposal, Purpose, SavedLayer, Situation, Slot};

const RESTING: &str = "waiting its turn";

/// Lowest layer first. A layer's priority is its place, so priorities are always evenly spaced.
#[derive(Debug)]
pub(crate) struct Stack {
    slots: Vec<Slot>,
}

/// The winners of one tick.
#[derive(Debug, Default)]
pub(crate) struct Decision {
    pub(crate) goal: Option<Point>,
    pub(crate) claim: Option<Claim>,
    pub(crate) gaze: Option<f32>,
    pub(crate) deed: Option<Deed>,
    pub(crate) bark: Option<&'static str>,
    /// Empty unless an explanation was asked for.
    pub(crate) layers: Vec<LayerReport>,
    /// The effectors that are taken, each with its holder's name if an explanation was asked for.
    holders: Vec<(Effector, String)>,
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
        Ok(Self { slots: specs.iter().enumerate().map(slot).collect::<Result<_, _>>()? })
    }

    pub(crate) fn load(
        saved: Vec<SavedLayer>,
        registry: &LayerRegistry,
        grid: &Grid,
    ) -> Result<Self, Invalid> {
        Ok(Self {
            slots: saved
                .into_iter()
                .map(|saved| Slot::load(saved, registry, grid))
                .collect::<Result<_, _>>()?,
        })
    }

    pub(crate) fn save(&self) -> Vec<SavedLayer> {
        self.slots.iter().map(Slot::save).collect()
    }

    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// Whether an errand would be run: by a reflex, or by a pastime that no duty outranks.
    pub(crate) fn answers_silence(&self, abilities: &Abilities) -> bool {
        let mut is_busy = false;
        for part in
            self.slots.iter().filter(|slot| !slot.is_failing(abilities)).flat_map(|slot| &slot.parts).rev()
        {
            if part.layer.answers_silence() && !is_busy {
                return true;
            }
            is_busy |= part.is_work() && part.layer.effectors().contains(&Effector::Legs);
        }
        false
    }

    /// A new round has the next turn, so that a route that he takes over is walked at once.
    pub(crate) fn insert(&mut self, slot: Slot, placing: Placing) {
        let count = self.slots.len();
        let place = match (placing, slot.spec.priority) {
            (Placing::Top, _) => count,
            (Placing::Priority, Some(priority)) => (priority * count as f32).round() as usize,
            _ => {
                self.slots.iter().rposition(|other| other.rank() <= slot.rank()).map_or(0, |below| below + 1)
            }
        };
        if slot.has_rounds() {
            self.parts_mut().for_each(|part| part.standing.resting = part.is_round());
        }
        self.slots.insert(place.min(count), slot);
    }

    pub(crate) fn remove(&mut self, name: &str) {
        let removed = self.slots.extract_if(.., |slot| slot.spec.name == name);
        removed.flat_map(|slot| slot.parts).for_each(|mut part| part.layer.on_removed());
    }

    /// A layer that failed on the old map may work on the new one, and may not be consulted for a long time.
    pub(crate) fn on_map_changed(&mut self) {
        for part in self.parts_mut() {
            part.standing.failing = false;
        }
    }

    pub(crate) fn credit(&mut self, name: &str, origin: Origin) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.spec.name == name) {
            slot.origin = Some(origin);
        }
    }

    /// He is unconscious, so every layer loses every effector.
    pub(crate) fn suspend(&mut self) -> Decision {
        self.parts_mut().for_each(|part| part.release(|_| true));
        let layers = self
            .slots
            .iter()
            .map(|slot| {
                summarise(
                    slot,
                    slot.parts.iter().map(|part| report(part, "he is knocked out".to_owned())).collect(),
                )
            })
            .collect();
        Decision { layers, ..Decision::default() }
    }

    /// Consults the layers from the top, and gives each effector to the first that asks for it.
    /// `outcry` is a bark of the alert level's, which outranks them all.
    pub(crate) fn arbitrate(
        &mut self,
        situation: &Situation<'_>,
        outcry: Option<&'static str>,
        explain: bool,
    ) -> Decision {
        self.wake_rounds(situation.abilities);
        let mut decision = Decision { bark: outcry, ..Decision::default() };
        decision.holders.extend(outcry.map(|_| (Effector::Voice, "his alert level".to_owned())));
        self.slots.iter_mut().rev().for_each(|slot| decision.hear(slot, situation, explain));
        decision.layers.reverse();
        decision
    }

    /// The rounds all start again once none is waiting for its turn. One that lies below a pastime that
    /// walks would wait for ever, and does not count.
    fn wake_rounds(&mut self, abilities: &Abilities) {
        let slots = self.slots.iter().filter(|slot| !slot.is_failing(abilities)).rev();
        if !slots.take_while(|slot| !slot.starves_the_rest()).any(Slot::awaits_turn) {
            self.parts_mut().for_each(|part| part.standing.resting = false);
        }
    }

    fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        self.slots.iter_mut().flat_map(|slot| &mut slot.parts)
    }
}

impl Decision {
    fn hear(&mut self, slot: &mut Slot, situation: &Situation<'_>, explain: bool) {
        let (shortfall, is_resting, mut parts) =
            (situation.abilities.shortfall(&slot.needs), slot.is_resting(), Vec::new());
        for part in slot.parts.iter_mut().rev() {
            // A group's pastimes rest with its rounds, or they would keep the legs from his other rounds.
            let rests = is_resting && part.layer.purpose() == Purpose::Pastime;
            let excuse = shortfall.as_deref().or(rests.then_some(RESTING));
            let proposal =
                part.consult(situation, |effector| excuse.is_some() || self.holder(effector).is_some());
            let mut name = String::new();
            if explain {
                let reason = excuse.map_or_else(|| self.reason(part, proposal.as_ref()), str::to_owned);
                parts.insert(0, report(part, reason));
                name =
                    [slot.spec.name.as_str(), &part.path].join(if part.path.is_empty() { "" } else { "/" });
            }
            proposal.inspect(|proposal| {
                part.standing.won.iter().for_each(|&effector| self.grant(effector, proposal, &name))
            });
        }
        self.layers.extend(explain.then(|| summarise(slot, parts)));
    }

    fn grant(&mut self, effector: Effector, proposal: &Proposal, name: &str) {
        self.holders.push((effector, name.to_owned()));
        match effector {
            Effector::Legs => {
                self.goal = proposal.legs;
                self.claim = proposal.intent.zip(proposal.legs).map(|(intent, goal)| Claim { intent, goal });
            }
            Effector::Gaze => self.gaze = proposal.gaze,
            Effector::Hands => self.deed = proposal.hands.clone(),
            Effector::Voice => self.bark = proposal.voice,
            _ => {}
        }
    }

    fn holder(&self, effector: Effector) -> Option<&str> {
        self.holders.iter().find(|(held, _)| *held == effector).map(|(_, name)| name.as_str())
    }

    fn reason(&self, part: &Part, proposal: Option<&Proposal>) -> String {
        let own = proposal.map(|proposal| proposal.reason).or(part.standing.resting.then_some(RESTING));
        // Few layers have anything to say in a given tick, so a taken voice is no news unless it is all that one has.
        let effectors = part.layer.effectors();
        let lost = effectors
            .iter()
            .filter(|&&effector| effector != Effector::Voice || effectors.len() == 1)
            .filter_map(|&effector| {
                self.holder(effector).map(|above| format!("{effector} subsumed by {above}"))
            });
        let reasons: Vec<String> = own.map(str::to_owned).into_iter().chain(lost).collect();
        if reasons.is_empty() { "he has none of its effectors".to_owned() } else { reasons.join("; ") }
    }
}

fn report(part: &Part, reason: String) -> LayerReport {
    let mut report = LayerReport::default();
    (report.name, report.won, report.reason) = (part.path.clone(), part.standing.won.clone(), reason);
    report.places = part.layer.places().to_vec();
    report
}

/// A group speaks through its highest part that won something.
fn summarise(slot: &Slot, mut parts: Vec<LayerReport>) -> LayerReport {
    let mut whole = parts.pop_if(|only| only.name.is_empty()).unwrap_or_default();
    if let Some(leader) = parts.iter().rfind(|part| !part.won.is_empty()).or(parts.last()) {
        whole.reason = leader.reason.clone();
    }
    whole.won.extend(parts.iter().flat_map(|part| &part.won));
    whole.won.sort_unstable();
    (whole.name, whole.origin, whole.parts) = (slot.spec.name.clone(), slot.origin.clone(), parts);
    whole
}
