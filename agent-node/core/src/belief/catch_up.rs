//! Briefing a guard who joins late. He takes a peer's whole belief, and puts back whatever it lacks.

use posse_common::evidence::CatchUp;
use posse_common::limits::MAX_MESSAGE_PARTICLES;
use posse_common::particles::Particles;

use super::{Belief, Heard, Model, Testimony};
use crate::audit::Weighing;

impl Belief {
    /// From now until a catch-up comes or he gives up on one, he keeps the evidence that he takes in.
    pub(crate) fn await_catch_up(&mut self, waiting: bool) {
        self.register.kept = waiting.then(Vec::new);
    }

    pub(crate) fn awaits_catch_up(&self) -> bool {
        self.register.kept.is_some()
    }

    /// His belief for a latecomer. He must have spoken in this tick, or it would hold evidence with no sequence.
    pub(crate) fn catch_up(&mut self) -> CatchUp {
        let includes = self
            .register
            .sequences
            .iter()
            .map(|(origin, sequences)| (origin.clone(), sequences.clone()))
            .collect();
        CatchUp { sample: self.subsample(self.particles.len().min(MAX_MESSAGE_PARTICLES)), includes }
    }

    /// Replaces as much of his belief as he trusts the peer. Returns whether he used it.
    pub(crate) fn adopt(&mut self, model: Model<'_>, heard: &Heard<'_>, catch_up: &CatchUp) -> bool {
        let trust = model.settings.belief.trust_of(heard.peer);
        let theirs = if trust > 0.0 && self.awaits_catch_up() {
            self.aged(model, heard)
        } else {
            Particles::default()
        };
        if theirs.is_empty() {
            return false;
        }
        self.weighed.push(Weighing::CatchUp);
        self.without_unseeing(|belief| {
            let own = std::mem::replace(&mut belief.particles, theirs);
            belief.put_back(model, catch_up);
            let mut blend = Particles::default();
            blend.absorb(&belief.particles, trust);
            blend.absorb(&own, 1.0 - trust);
            belief.particles = blend.resampled(belief.allowance, &mut belief.stream);
        });
        true
    }

    fn put_back(&mut self, model: Model<'_>, catch_up: &CatchUp) {
        let included = |kept: &Testimony| {
            catch_up
                .includes
                .iter()
                .any(|(origin, sequences)| *origin == kept.origin && sequences.contains(&kept.sequence))
        };
        let patches = self.notebook.patches(model, self.tick).into();
        let unsent = Testimony {
            origin: model.me.clone(),
            sequence: self.notebook.begun.0,
            tick: self.tick,
            trust: 1.0,
            patches,
        };
        let kept = self.register.kept.take().unwrap_or_default();
        kept.iter()
            .chain([&unsent])
            .filter(|kept| !included(kept))
            .for_each(|missing| self.apply(model, missing));
        for (origin, sequences) in &catch_up.includes {
            // A sequence from the future would make all real ones look old.
            for &sequence in sequences.iter().filter(|&&sequence| sequence <= self.tick.0) {
                self.register.note(origin, sequence);
            }
        }
    }
}
