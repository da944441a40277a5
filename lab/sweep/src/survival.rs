//! The Kaplan-Meier estimator of the time to an event, from right-censored runs.

use crate::statistics::{Estimate, Z};

/// The time from the start of a run to an event, or to censoring.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SurvivalTime {
    /// In ticks or in seconds.
    pub(crate) elapsed: f64,
    /// Whether the run ended before the event happened.
    pub(crate) is_censored: bool,
}

/// For each time t with an event, estimates 1 - S(t), the probability that the event has happened by t.
///
/// S(t) = ∏ (1 - d/n) over the times up to t, where d is the number of events and n the number of runs at risk.
pub(crate) fn kaplan_meier(mut times: Vec<SurvivalTime>) -> Vec<(f64, Estimate)> {
    times.sort_by(|a, b| a.elapsed.total_cmp(&b.elapsed));
    let mut at_risk = times.len() as f64;
    let mut survival = 1.0;
    let mut greenwood_sum = 0.0;
    let mut curve = Vec::new();
    for ties in times.chunk_by(|a, b| a.elapsed == b.elapsed) {
        let events = ties.iter().filter(|time| !time.is_censored).count() as f64;
        if events > 0.0 {
            survival *= 1.0 - events / at_risk;
            greenwood_sum += events / (at_risk * (at_risk - events));
            let interval = Some(greenwood_interval(survival, greenwood_sum));
            curve.push((ties[0].elapsed, Estimate { value: 1.0 - survival, interval }));
        }
        at_risk -= ties.len() as f64;
    }
    curve
}

/// Greenwood's 95% interval for 1 - S on the log-log scale: 1 - S^exp(± z · √V / ln S), where
/// V = Σ d / (n(n - d)) is `greenwood_sum`.
fn greenwood_interval(survival: f64, greenwood_sum: f64) -> [f64; 2] {
    if survival <= 0.0 {
        return [1.0; 2];
    }
    let margin = Z * greenwood_sum.sqrt() / libm::log(survival);
    [margin, -margin].map(|exponent| 1.0 - libm::pow(survival, libm::exp(exponent)))
}

/// The median survival time: the first time at which `curve` reaches 0.5, if there is one.
pub(crate) fn median(curve: &[(f64, Estimate)]) -> Option<f64> {
    curve.iter().find(|(_, probability)| probability.value >= 0.5 - 1e-12).map(|&(time, _)| time)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn survival_times(events: &[f64], censored: &[f64]) -> Vec<SurvivalTime> {
        let of = |times: &[f64], is_censored| {
            times.iter().map(|&ticks| SurvivalTime { elapsed: ticks, is_censored }).collect::<Vec<_>>()
        };
        [of(censored, true), of(events, false)].concat()
    }

    /// The expected values come from `KaplanMeierFitter` of lifelines: `cumulative_density_`, its
    /// interval and `median_survival_time_`.
    #[test]
    fn the_curve_is_that_of_lifelines() {
        let expected = [
            [12.0, 0.08333333, 0.01217443, 0.46102282],
            [30.0, 0.26666667, 0.09438254, 0.62103905],
            [45.0, 0.35833333, 0.15170564, 0.69775032],
            [80.0, 0.57222222, 0.30584338, 0.86126501],
            [150.0, 0.71481481, 0.41309365, 0.94785999],
        ];
        let steps = kaplan_meier(survival_times(
            &[12.0, 30.0, 30.0, 45.0, 80.0, 80.0, 150.0],
            &[20.0, 45.0, 100.0, 200.0, 200.0],
        ));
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
            kaplan_meier(survival_times(&[5.0, 9.0], &[]))[1],
            (9.0, Estimate { value: 1.0, interval: Some([1.0; 2]) })
        );
        assert_eq!(median(&kaplan_meier(survival_times(&[5.0], &[9.0, 9.0]))), None);
    }
}
