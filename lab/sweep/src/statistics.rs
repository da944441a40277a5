//! Means and shares, with 95% intervals.

use std::collections::BTreeMap;
use std::fmt;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The 97.5th percentile of the standard normal distribution.
pub(crate) const Z: f64 = 1.959_963_984_540_054;

/// One number for each seed.
pub(crate) type Sample = BTreeMap<u64, f64>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) value: f64,
    /// One seed gives none.
    pub(crate) interval: Option<[f64; 2]>,
}

impl Estimate {
    /// With Student's interval.
    pub(crate) fn mean(sample: &Sample) -> Option<Self> {
        let count = sample.len() as f64;
        let value = (!sample.is_empty()).then(|| sample.values().sum::<f64>() / count)?;
        let interval = StudentsT::new(0.0, 1.0, count - 1.0).ok().map(|student| {
            let variance = sample.values().map(|each| (each - value).powi(2)).sum::<f64>() / (count - 1.0);
            let margin = student.inverse_cdf(0.975) * (variance / count).sqrt();
            [value - margin, value + margin]
        });
        Some(Self { value, interval })
    }

    /// The mean of zeros and ones, with Wilson's interval, which stays honest when nearly all are alike.
    pub(crate) fn share(sample: &Sample) -> Option<Self> {
        let (value, count) = (Self::mean(sample)?.value, sample.len() as f64);
        let (centre, scale) = (value + Z * Z / (2.0 * count), 1.0 + Z * Z / count);
        let margin = Z * (value * (1.0 - value) / count + Z * Z / (4.0 * count * count)).sqrt();
        Some(Self {
            value,
            interval: Some([centre - margin, centre + margin].map(|end| (end / scale).clamp(0.0, 1.0))),
        })
    }
}

/// As in `41.2 (37.0 to 45.4)`, to three figures of the largest of them.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places =
            decimals(self.interval.iter().flatten().fold(self.value.abs(), |most, end| most.max(end.abs())));
        write!(f, "{:.places$}", self.value)?;
        match self.interval.filter(|[low, high]| low < high) {
            Some([low, high]) => write!(f, " ({low:.places$} to {high:.places$})"),
            None => Ok(()),
        }
    }
}

/// The decimal places that give a number of this size three figures.
pub(crate) fn decimals(size: f64) -> usize {
    if size == 0.0 { 0 } else { [100.0, 10.0, 1.0, 0.1, 0.01].iter().filter(|&&step| size < step).count() }
}

/// `sample` less `reference`, on the seeds that both have.
pub(crate) fn difference(sample: &Sample, reference: &Sample) -> Sample {
    sample.iter().filter_map(|(seed, value)| Some((*seed, value - reference.get(seed)?))).collect()
}

/// With fewer paired differences that are not zero, even all of one sign would be no surprise, however narrow their interval.
pub(crate) const FEWEST_DIFFERENCES: usize = 6;

/// Whether paired differences show which side is ahead.
pub(crate) fn is_clear_of_zero(differences: &Sample) -> bool {
    let interval = Estimate::mean(differences).and_then(|mean| mean.interval);
    interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0)
        && differences.values().filter(|&&each| each != 0.0).count() >= FEWEST_DIFFERENCES
}

/// The mean for each seed that all have. Runs of one seed are not independent, so they count as one.
pub(crate) fn pool(samples: &[&Sample]) -> Sample {
    let total = |seed: &u64| samples.iter().map(|sample| sample.get(seed)).sum::<Option<f64>>();
    let seeds = samples.first().into_iter().flat_map(|first| first.keys());
    seeds.filter_map(|seed| Some((*seed, total(seed)? / samples.len() as f64))).collect()
}

/// The seeds that are more than three interquartile ranges outside the quartiles, which Tukey calls far out.
pub(crate) fn outliers(sample: &Sample) -> impl Iterator<Item = (u64, f64)> {
    let mut sorted: Vec<f64> = sample.values().copied().collect();
    sorted.sort_by(f64::total_cmp);
    let quantile = |share: f64| {
        let place = share * sorted.len().checked_sub(1)? as f64;
        let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
        Some(below + (above - below) * place.fract())
    };
    let (low, high) = quantile(0.25).zip(quantile(0.75)).unwrap_or_default();
    let usual = low - 3.0 * (high - low)..=high + 3.0 * (high - low);
    sample.iter().map(|(&seed, &value)| (seed, value)).filter(move |(_, value)| !usual.contains(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIMES: [f64; 10] = [31.0, 47.0, 12.0, 95.0, 58.0, 23.0, 410.0, 66.0, 39.0, 74.0];
    const RIVAL: [f64; 10] = [35.0, 44.0, 30.0, 120.0, 58.0, 41.0, 402.0, 90.0, 52.0, 71.0];

    fn sample(values: &[f64]) -> Sample {
        (1..).zip(values.iter().copied()).collect()
    }

    fn assert_interval(estimate: Option<Estimate>, expected: [f64; 2]) {
        let interval = estimate.unwrap().interval.unwrap();
        assert!(
            interval.iter().zip(expected).all(|(end, wanted)| (end - wanted).abs() < 1e-7),
            "{interval:?}"
        );
    }

    /// From SciPy: `ttest_1samp`, `ttest_rel` and `binomtest(..).proportion_ci(method="wilson")`.
    #[test]
    fn intervals_are_those_of_scipy() {
        assert_interval(Estimate::mean(&sample(&TIMES)), [2.01359573, 168.98640427]);
        assert_interval(Estimate::mean(&sample(&TIMES[..2])), [-62.64963789, 140.64963789]);
        assert_interval(
            Estimate::mean(&(0..2000).map(|seed| (seed, (seed % 17) as f64)).collect()),
            [7.76873726, 8.19826274],
        );
        assert_interval(
            Estimate::mean(&difference(&sample(&RIVAL), &sample(&TIMES))),
            [0.06600288, 17.53399712],
        );
        assert_interval(
            Estimate::share(&sample(&[1.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0])),
            [0.35893445, 0.91778108],
        );
        assert_interval(Estimate::share(&sample(&[1.0; 20])), [0.83887484, 1.00000000]);
    }

    #[test]
    fn one_seed_has_no_interval_and_none_has_no_mean() {
        assert_eq!(Estimate::mean(&sample(&[4.0])), Some(Estimate { value: 4.0, interval: None }));
        assert_eq!(Estimate::mean(&sample(&[])), None);
    }

    #[test]
    fn a_seed_that_one_side_lacks_is_left_out_of_pairs_and_pools() {
        let (whole, holed) = (sample(&[1.0, 2.0, 3.0]), Sample::from([(1, 5.0), (3, 9.0)]));
        assert_eq!(difference(&holed, &whole), Sample::from([(1, 4.0), (3, 6.0)]));
        assert_eq!(pool(&[&whole, &holed]), Sample::from([(1, 3.0), (3, 6.0)]));
    }

    #[test]
    fn a_tie_or_a_few_seeds_decide_nothing() {
        let is_clear = |values: &[f64]| is_clear_of_zero(&sample(values));
        assert_eq!([is_clear(&[0.0; 9]), is_clear(&[1.0; 5]), is_clear(&[1.0; 6])], [false, false, true]);
    }

    #[test]
    fn only_what_is_far_out_is_an_outlier() {
        assert_eq!(outliers(&sample(&TIMES)).collect::<Vec<_>>(), [(7, 410.0)]);
    }
}
