//! Means and proportions with 95% confidence intervals (Student's t and Wilson's score interval), the paired
//! t-test, and Tukey's fences for outliers.

use std::collections::BTreeMap;
use std::fmt;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The 97.5th percentile of the standard normal distribution.
pub(crate) const Z: f64 = 1.959_963_984_540_054;

/// One value for each seed, keyed by seed.
pub(crate) type Sample = BTreeMap<u64, f64>;

/// A point estimate with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) value: f64,
    /// The lower and upper bounds. The mean of a single seed has no interval.
    pub(crate) interval: Option<[f64; 2]>,
}

impl Estimate {
    /// The sample mean, with Student's interval: mean ± t(0.975, n - 1) · s / √n. `None` for an empty sample.
    pub(crate) fn mean(sample: &Sample) -> Option<Self> {
        if sample.is_empty() {
            return None;
        }
        let count = sample.len() as f64;
        let value = sample.values().sum::<f64>() / count;
        let Ok(student) = StudentsT::new(0.0, 1.0, count - 1.0) else {
            return Some(Self { value, interval: None });
        };
        let variance = sample.values().map(|each| (each - value).powi(2)).sum::<f64>() / (count - 1.0);
        let margin = student.inverse_cdf(0.975) * (variance / count).sqrt();
        Some(Self { value, interval: Some([value - margin, value + margin]) })
    }

    /// The proportion p of ones in a sample of zeros and ones, with Wilson's score interval, which stays accurate
    /// when p is near 0 or 1: (p + z²/2n ± z · √(p(1 - p)/n + z²/4n²)) / (1 + z²/n).
    pub(crate) fn proportion(sample: &Sample) -> Option<Self> {
        let value = Self::mean(sample)?.value;
        let count = sample.len() as f64;
        let centre = value + Z * Z / (2.0 * count);
        let scale = 1.0 + Z * Z / count;
        let margin = Z * (value * (1.0 - value) / count + Z * Z / (4.0 * count * count)).sqrt();
        let interval = [centre - margin, centre + margin].map(|bound| (bound / scale).clamp(0.0, 1.0));
        Some(Self { value, interval: Some(interval) })
    }
}

/// Prints as in `41.2 (37.0 to 45.4)`, with the decimal places that give the largest number three significant figures.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [low, high] = self.interval.unwrap_or([self.value; 2]);
        let places = decimal_places(self.value.abs().max(low.abs()).max(high.abs()));
        write!(f, "{:.places$}", self.value)?;
        if low < high {
            write!(f, " ({low:.places$} to {high:.places$})")?;
        }
        Ok(())
    }
}

/// The number of decimal places, at most 5, that shows `magnitude` to three significant figures.
pub(crate) fn decimal_places(magnitude: f64) -> usize {
    if magnitude == 0.0 {
        return 0;
    }
    [100.0, 10.0, 1.0, 0.1, 0.01].iter().filter(|&&threshold| magnitude < threshold).count()
}

/// `sample` minus `reference`, for each seed that both have.
pub(crate) fn paired_differences(sample: &Sample, reference: &Sample) -> Sample {
    sample.iter().filter_map(|(seed, value)| Some((*seed, value - reference.get(seed)?))).collect()
}

/// The fewest non-zero paired differences that can be significant, however narrow their interval. With fewer, even
/// differences that all have one sign fail the two-sided sign test: p = 2 / 2⁵ > 0.05.
pub(crate) const MIN_NONZERO_DIFFERENCES: usize = 6;

/// The paired t-test at the 5% level: whether the interval of the mean difference excludes zero, and at least
/// [`MIN_NONZERO_DIFFERENCES`] differences are not zero.
pub(crate) fn is_significant(differences: &Sample) -> bool {
    let interval = Estimate::mean(differences).and_then(|mean| mean.interval);
    let excludes_zero = interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0);
    let nonzero = differences.values().filter(|&&difference| difference != 0.0).count();
    excludes_zero && nonzero >= MIN_NONZERO_DIFFERENCES
}

/// The mean across `samples` for each seed that all of them have. Runs that share a seed are not independent, so
/// they count as one observation.
pub(crate) fn pool(samples: &[&Sample]) -> Sample {
    let mut pooled = Sample::new();
    let Some(first) = samples.first() else { return pooled };
    for seed in first.keys() {
        let total: Option<f64> = samples.iter().map(|sample| sample.get(seed)).sum();
        if let Some(total) = total {
            pooled.insert(*seed, total / samples.len() as f64);
        }
    }
    pooled
}

/// The seeds and values outside Tukey's outer fences, Q1 - 3 · IQR and Q3 + 3 · IQR.
pub(crate) fn outliers(sample: &Sample) -> Vec<(u64, f64)> {
    if sample.is_empty() {
        return Vec::new();
    }
    let mut sorted: Vec<f64> = sample.values().copied().collect();
    sorted.sort_by(f64::total_cmp);
    let q1 = quantile(&sorted, 0.25);
    let q3 = quantile(&sorted, 0.75);
    let fences = q1 - 3.0 * (q3 - q1)..=q3 + 3.0 * (q3 - q1);
    sample.iter().map(|(&seed, &value)| (seed, value)).filter(|(_, value)| !fences.contains(value)).collect()
}

/// A quantile of `sorted`, which must not be empty, by linear interpolation between the two nearest values.
fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let position = fraction * (sorted.len() - 1) as f64;
    let below = sorted[position.floor() as usize];
    let above = sorted[position.ceil() as usize];
    below + (above - below) * position.fract()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIMES: [f64; 10] = [31.0, 47.0, 12.0, 95.0, 58.0, 23.0, 410.0, 66.0, 39.0, 74.0];
    const OTHER_TIMES: [f64; 10] = [35.0, 44.0, 30.0, 120.0, 58.0, 41.0, 402.0, 90.0, 52.0, 71.0];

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

    /// The expected intervals come from SciPy: `ttest_1samp`, `ttest_rel` and
    /// `binomtest(..).proportion_ci(method="wilson")`.
    #[test]
    fn intervals_are_those_of_scipy() {
        assert_interval(Estimate::mean(&sample(&TIMES)), [2.01359573, 168.98640427]);
        assert_interval(Estimate::mean(&sample(&TIMES[..2])), [-62.64963789, 140.64963789]);
        assert_interval(
            Estimate::mean(&(0..2000).map(|seed| (seed, (seed % 17) as f64)).collect()),
            [7.76873726, 8.19826274],
        );
        assert_interval(
            Estimate::mean(&paired_differences(&sample(&OTHER_TIMES), &sample(&TIMES))),
            [0.06600288, 17.53399712],
        );
        assert_interval(
            Estimate::proportion(&sample(&[1.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0])),
            [0.35893445, 0.91778108],
        );
        assert_interval(Estimate::proportion(&sample(&[1.0; 20])), [0.83887484, 1.00000000]);
    }

    #[test]
    fn one_seed_has_no_interval_and_none_has_no_mean() {
        assert_eq!(Estimate::mean(&sample(&[4.0])), Some(Estimate { value: 4.0, interval: None }));
        assert_eq!(Estimate::mean(&sample(&[])), None);
    }

    #[test]
    fn a_seed_that_one_side_lacks_is_left_out_of_pairs_and_pools() {
        let whole = sample(&[1.0, 2.0, 3.0]);
        let partial = Sample::from([(1, 5.0), (3, 9.0)]);
        assert_eq!(paired_differences(&partial, &whole), Sample::from([(1, 4.0), (3, 6.0)]));
        assert_eq!(pool(&[&whole, &partial]), Sample::from([(1, 3.0), (3, 6.0)]));
    }

    #[test]
    fn a_tie_or_a_few_seeds_decide_nothing() {
        let is_clear = |values: &[f64]| is_significant(&sample(values));
        assert_eq!([is_clear(&[0.0; 9]), is_clear(&[1.0; 5]), is_clear(&[1.0; 6])], [false, false, true]);
    }

    #[test]
    fn only_what_is_far_out_is_an_outlier() {
        assert_eq!(outliers(&sample(&TIMES)), [(7, 410.0)]);
    }
}
