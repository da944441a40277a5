//! Weak evidence that no sensor gave: a comrade's silence.

use posse_common::geometry::Point;

use super::Belief;

/// Whoever did it was within this many cells of where the victim last said that he was.
const NEARBY: f32 = 6.0;
/// A hunch about more ground than this says nothing.
const WIDEST: f32 = 20.0;

impl Belief {
    /// A target is `odds` times likelier wherever it could have got to in `ticks` from near `place`.
    /// Everybody who has this hunch has it at first hand, so it goes into no message.
    pub(crate) fn suspect(&mut self, place: Point, ticks: u64, odds: f32) {
        let radius = (NEARBY + self.mover.motion.pace() * (ticks as f32).sqrt() * 2.0).min(WIDEST);
        let scores: Vec<f32> = self
            .particles
            .iter()
            .map(|(point, _)| if point.distance(place) <= radius { 1.0 } else { 1.0 / odds })
            .collect();
        self.reweigh(&scores);
        self.doubt.lead = Some(self.tick);
    }
}
