//! The Kaplan-Meier estimate of how soon something happens, from runs of which some ended first.

use crate::statistics::{Estimate, Z};

/// How long a run waited.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wait {
    pub(crate) ticks: f64,
    /// The run ended, and the event had still not happened.
    pub(crate) is_censored: bool,
}

/// For each tick at which it happened, the share of runs in which it has by then. The interval is Greenwood's, on the
/// log-log scale.
pub(crate) fn curve(mut waits: Vec<Wait>) -> Vec<(f64, Estimate)> {
    waits.sort_by(|a, b| a.ticks.total_cmp(&b.ticks));
    let (mut waiting, mut survival, mut greenwood, mut steps) = (waits.len() as f64, 1.0, 0.0, Vec::new());
    for ties in waits.chunk_by(|a, b| a.ticks == b.ticks) {
        let events = ties.iter().filter(|wait| !wait.is_censored).count() as f64;
        if events > 0.0 {
            survival *= 1.0 - events / waiting;
            greenwood += events / (waiting * (waiting - events));
            let spread = Z * greenwood.sqrt() / libm::log(survival);
            let end =
                |power: f64| if survival > 0.0 { 1.0 - libm::pow(survival, libm::exp(power)) } else { 1.0 };
            steps.push((
                ties[0].ticks,
                Estimate { value: 1.0 - survival, interval: Some([end(spread), end(-spread)]) },
            ));
        }
        waiting -= ties.len() as f64;
    }
    steps
}

/// The first tick by which it has happened in half of the runs, if it ever has.
pub(crate) fn median(curve: &[(f64, Estimate)]) -> Option<f64> {
    curve.iter().find(|(_, share)| share.value >= 0.5 - 1e-12).map(|&(tick, _)| tick)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits(events: &[f64], censored: &[f64]) -> Vec<Wait> {
        let of = |times: &[f64], is_censored| {
            times.iter().map(|&ticks| Wait { ticks, is_censored }).collect::<Vec<_>>()
        };
        [of(censored, true), of(events, false)].concat()
    }

    /// From `KaplanMeierFitter` of lifelines: `cumulative_density_`, its interval and `median_survival_time_`.
    #[test]
    fn the_curve_is_that_of_lifelines() {
        let expected = [
            [12.0, 0.08333333, 0.01217443, 0.46102282],
            [30.0, 0.26666667, 0.09438254, 0.62103905],
            [45.0, 0.35833333, 0.15170564, 0.69775032],
            [80.0, 0.57222222, 0.30584338, 0.86126501],
            [150.0, 0.71481481, 0.41309365, 0.94785999],
        ];
        let steps =
            curve(waits(&[12.0, 30.0, 30.0, 45.0, 80.0, 80.0, 150.0], &[20.0, 45.0, 100.0, 200.0, 200.0]));
        assert_eq!((steps.len(), median(&steps)), (expected.len(), Some(80.0)));
        for ((tick, Estimate { value, interval }), wanted) in steps.into_iter().zip(expected) {
            let found = [tick, value, interval.unwrap()[0], interval.unwrap()[1]];
            assert!(
                found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 1e-7),
                "{found:?}"
            );
        }
    }

    #[test]
    fn it_reaches_one_only_if_nobody_is_left_waiting() {
        assert_eq!(
            curve(waits(&[5.0, 9.0], &[]))[1],
            (9.0, Estimate { value: 1.0, interval: Some([1.0; 2]) })
        );
        assert_eq!(median(&curve(waits(&[5.0], &[9.0, 9.0]))), None);
    }
}
