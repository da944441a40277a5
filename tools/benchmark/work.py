"""What every contender is given, and what it hands back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# W1, as `RangeFilter` in lab/benches/work.rs has it.
PRIOR_MEAN, PRIOR_SIGMA = 128.0, 2.0
BEACON = 100.5
RANGE_SIGMA = 2.0

# Both W1 and W2, as the scenario `bench` has them.
WALK_SIGMA = 0.6
DETECTION = 0.9


@dataclass
class Outcome:
    """The processor time of one particle-step, and equally weighted particles of the last posterior."""

    nanoseconds: float
    xs: Floats
    ys: Floats


def ranges(steps: int) -> Floats:
    """What the beacon measures of a target that walks as the filters assume."""
    generator = np.random.default_rng(1)
    path = PRIOR_MEAN + np.cumsum(generator.normal(0, WALK_SIGMA, (steps, 2)), axis=0)
    return np.asarray(np.hypot(*(path - BEACON).T) + generator.normal(0, RANGE_SIGMA, steps))
