//! Surprise, or self-information: minus the logarithm of a likelihood.

/// Stands in for a likelihood of zero, whose infinite surprise would not serialise.
const LEAST_LIKELIHOOD: f64 = 1e-300;

/// −ln `likelihood`, in nats. It is finite and never negative.
pub(crate) fn surprise(likelihood: f64) -> f64 {
    -libm::log(likelihood.clamp(LEAST_LIKELIHOOD, 1.0))
}
