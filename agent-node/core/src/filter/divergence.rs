//! Divergence detection, by Page's cumulative sum (CUSUM) test on the surprise of non-detections.
//!
//! If every particle is in plain view, a non-detection lowers all weights alike, and normalising undoes that. So the
//! weights cannot show that the whole belief is wrong, but a run of surprising non-detections can:
//! S ← max(0, S + surprise − `ORDINARY_SURPRISE`) each tick, and the filter has diverged when S exceeds `THRESHOLD`.

use super::surprise::surprise;
use crate::constants::ORDINARY_SURPRISE;

use posse_common::units::Scale;

/// Odds of about a thousand to one against the belief, in nats.
const THRESHOLD: f64 = 7.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DivergenceDetector {
    sum: f64,
}

impl DivergenceDetector {
    pub(super) fn with_sum(sum: f64) -> Self {
        Self { sum }
    }

    pub(super) fn sum(self) -> f64 {
        self.sum
    }

    /// Adds a non-detection that had this likelihood under the belief.
    pub(super) fn add_miss(&mut self, likelihood: f64) {
        self.sum += surprise(likelihood);
    }

    pub(super) fn has_diverged(self) -> bool {
        self.sum > THRESHOLD
    }

    pub(super) fn end_tick(&mut self, scale: Scale) {
        self.sum = (self.sum - scale.per_tick(ORDINARY_SURPRISE)).max(0.0);
    }

    pub(super) fn reset(&mut self) {
        self.sum = 0.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first tick at which the test fires, given one non-detection a tick with these likelihoods.
    fn alarm(likelihoods: impl IntoIterator<Item = f64>) -> Option<usize> {
        let mut detector = DivergenceDetector::default();
        for (tick, likelihood) in (1..).zip(likelihoods) {
            detector.add_miss(likelihood);
            if detector.has_diverged() {
                return Some(tick);
            }
            detector.end_tick(Scale::DEFAULT);
        }
        None
    }

    #[test]
    fn an_ordinary_search_never_fires() {
        assert_eq!(alarm([0.91; 10_000]), None);
    }

    #[test]
    fn it_fires_when_the_surprise_less_the_drift_passes_the_threshold() {
        // The least n with n ln(1 / likelihood) − 0.1 (n − 1) > 7.
        assert_eq!([0.0, 0.1, 0.5].map(|likelihood| alarm([likelihood; 100])), [Some(1), Some(4), Some(12)]);
    }

    #[test]
    fn a_long_calm_does_not_delay_a_later_alarm() {
        assert_eq!(alarm([1.0; 500].into_iter().chain([0.1; 100])), Some(504));
    }

    #[test]
    fn a_reset_forgets_the_evidence() {
        let mut detector = DivergenceDetector::default();
        detector.add_miss(0.0);
        assert!(detector.has_diverged() && detector.sum().is_finite());
        detector.reset();
        assert!(!detector.has_diverged());
    }
}
