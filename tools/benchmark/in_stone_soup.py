"""W1 in Stone Soup, with its vectorised particle state, predictor, updater and resampler."""

import time
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from stonesoup.models.measurement.nonlinear import NonLinearGaussianMeasurement
from stonesoup.models.transition.linear import CombinedLinearGaussianTransitionModel, RandomWalk
from stonesoup.predictor.particle import ParticlePredictor
from stonesoup.resampler.particle import SystematicResampler
from stonesoup.types.array import StateVectors
from stonesoup.types.detection import Detection
from stonesoup.types.hypothesis import SingleHypothesis
from stonesoup.types.state import ParticleState
from stonesoup.updater.particle import ParticleUpdater

from work import BEACON, PRIOR_MEAN, PRIOR_SIGMA, RANGE_SIGMA, WALK_SIGMA, Floats, Outcome

START = datetime(2000, 1, 1, tzinfo=UTC)


class Range(NonLinearGaussianMeasurement):
    @property
    def ndim_meas(self) -> int:
        return 1

    def function(self, state: ParticleState, noise: bool = False, **kwargs: Any) -> StateVectors:
        offsets = np.asarray(state.state_vector) - BEACON
        return np.sqrt(offsets[:1] ** 2 + offsets[1:] ** 2).view(StateVectors)


def run_range(count: int, readings: Floats, runs: int, seed: int) -> Outcome:
    np.random.seed(seed)
    predictor = ParticlePredictor(CombinedLinearGaussianTransitionModel([RandomWalk(WALK_SIGMA**2)] * 2))
    sensor = Range(ndim_state=2, mapping=(0, 1), noise_covar=np.array([[RANGE_SIGMA**2]]))
    updater = ParticleUpdater(sensor, resampler=SystematicResampler())
    prior = np.random.normal(PRIOR_MEAN, PRIOR_SIGMA, (2, count)).view(StateVectors)
    start = time.process_time()
    for _ in range(runs):
        state = ParticleState(prior, log_weight=np.full(count, -np.log(count)), timestamp=START)
        for step, reading in enumerate(readings, 1):
            now = START + timedelta(seconds=step)
            detection = Detection([reading], timestamp=now, measurement_model=sensor)
            state = updater.update(SingleHypothesis(predictor.predict(state, timestamp=now), detection))
    seconds, cloud = time.process_time() - start, np.asarray(state.state_vector, dtype=float)
    return Outcome(seconds * 1e9 / (runs * len(readings) * count), cloud[0], cloud[1])
