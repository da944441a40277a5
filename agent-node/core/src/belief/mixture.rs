//! The paper's fusion rule: the prior is a mixture of one's own belief and those just received.

use posse_common::geometry::Point;
use posse_common::particles::Particles;

use super::{Belief, Heard, Model};

impl Belief {
    /// His own weight is 1 and each speaker's is the trust in him. Resampling renormalises them.
    pub(super) fn mix_in(&mut self, model: Model<'_>, heard: &[Heard<'_>]) {
        let about_target: Vec<_> = heard.iter().filter(|heard| heard.sample.target == self.target).collect();
        // A peer's later message already contains his earlier one.
        let latest = about_target.chunk_by(|a, b| a.peer == b.peer).filter_map(|messages| messages.last());
        let own_count = self.particles.len();
        for heard in latest {
            let trust = model.settings.belief.trust_of(heard.peer);
            if trust > 0.0 {
                let theirs = self.aged(model, heard);
                self.particles.absorb(&theirs, trust);
                self.credit.note_informant(&(heard.peer.clone(), heard.peer.clone()));
            }
        }
        if self.particles.len() > own_count {
            self.particles = self.particles.resampled(self.allowance, &mut self.stream);
        }
    }

    /// A peer's particles, moved forward to the time of his own.
    pub(super) fn aged(&mut self, model: Model<'_>, heard: &Heard<'_>) -> Particles {
        let points = heard.sample.particles.iter().map(|&packed| Point::from(packed));
        let mut theirs = Particles::at(points.filter(|point| model.grid.is_walkable(point.cell())));
        self.mover.invent_past(model, &mut theirs);
        self.mover.age(model, &mut theirs, self.tick.since(heard.tick));
        theirs
    }
}
