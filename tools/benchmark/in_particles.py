"""W1 in Chopin's `particles`, as a Feynman-Kac model, which spares it the cost of distribution objects."""

import time

import numpy as np
import particles

from work import BEACON, PRIOR_MEAN, PRIOR_SIGMA, RANGE_SIGMA, WALK_SIGMA, Floats, Outcome


class RangeModel(particles.FeynmanKac):
    def __init__(self, readings: Floats, seed: int) -> None:
        super().__init__(len(readings))
        self.readings, self.generator = readings, np.random.Generator(np.random.SFC64(seed))

    def M0(self, N: int) -> Floats:
        return self.M(0, self.generator.normal(PRIOR_MEAN, PRIOR_SIGMA, (N, 2)))

    def M(self, t: int, xp: Floats) -> Floats:
        return xp + WALK_SIGMA * self.generator.standard_normal(xp.shape)

    def logG(self, t: int, xp: Floats, x: Floats) -> Floats:
        distances = np.sqrt((x[:, 0] - BEACON) ** 2 + (x[:, 1] - BEACON) ** 2)
        return np.asarray(-0.5 / RANGE_SIGMA**2 * (distances - self.readings[t]) ** 2)


def run_range(count: int, readings: Floats, runs: int, seed: int) -> Outcome:
    def play(readings: Floats) -> particles.SMC:
        smc = particles.SMC(fk=RangeModel(readings, seed), N=count, resampling="systematic", ESSrmin=1, collect="off")
        smc.run()
        return smc

    np.random.seed(seed)
    smc = play(readings[:2])
    start = time.process_time()
    for _ in range(runs):
        smc = play(readings)
    seconds = time.process_time() - start
    cloud = smc.X[particles.resampling.systematic(smc.W)]
    return Outcome(seconds * 1e9 / (runs * len(readings) * count), cloud[:, 0], cloud[:, 1])
