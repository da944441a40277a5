//! An undo log, with which a filter can say what its particles were before a peer's message without copying them all.
//!
//! Most messages change only the weights, and most of the rest replace the particles, so that the old ones are spare.

use posse_common::particles::Particles;

#[derive(Debug, Default)]
pub(super) struct UndoLog {
    is_open: bool,
    /// The weights when the log was opened.
    weights: Vec<f32>,
    /// The other columns then, if the filter no longer has them.
    replaced: Option<Particles>,
}

impl UndoLog {
    pub(super) fn open(&mut self, particles: &Particles) {
        self.is_open = true;
        particles.weights().clone_into(&mut self.weights);
    }

    /// More than the weights is about to change. `old` gives the particles as they are, and is called only if needed.
    pub(super) fn keep(&mut self, old: impl FnOnce() -> Particles) {
        if self.is_open && self.replaced.is_none() {
            self.replaced = Some(old());
        }
    }

    /// The particles as they were when the log was opened, given those of the `present`.
    pub(super) fn original(&mut self, present: &Particles) -> Particles {
        let mut original = self.replaced.take().unwrap_or_else(|| present.clone());
        original.set_weights(&self.weights);
        original
    }

    pub(super) fn close(&mut self) {
        self.is_open = false;
        self.replaced = None;
    }
}
