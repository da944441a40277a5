"""A particle filter over the position of one target."""

from collections.abc import Callable

import numpy as np

from guard.terrain import Floats, Ints, Place, Terrain

Likelihood = Callable[[Floats], Floats]

# The uniform share of the prior, which lets the filter accept a sighting far from every particle.
DOUBT = 0.01


class Belief:
    def __init__(self, terrain: Terrain, count: int, sigma: float, rng: np.random.Generator) -> None:
        self._terrain, self._count, self._sigma, self._rng = terrain, count, sigma, rng
        floor = terrain.floor()
        self._area = len(floor)
        self.points = self._scatter(floor, 1)
        self.weights = np.full(count, 1 / count)

    def predict(self) -> None:
        # A door that closes on a particle rules it out.
        self.weigh(self._terrain.walkable(self.points).astype(float))
        self.points = self._walk(self.points, 1)

    def weigh(self, likelihoods: Floats) -> float:
        """Applies Bayes' rule, with a likelihood for each particle. Returns the reading's marginal likelihood."""
        weights = self.weights * likelihoods
        total = float(weights.sum())
        if total <= 0:
            self._resample(self._scatter(self._terrain.floor(), 1), np.ones(self._count))
        else:
            self.weights = weights / total
            if 1 / (self.weights**2).sum() < self._count / 2:
                self._resample(self.points, self.weights)
        return total

    def sight(self, likelihood: Likelihood, tiles: Ints, side: int = 1, age: int = 0) -> None:
        """Applies a sighting from `age` ticks ago, and draws new particles in the tiles that it favours."""
        # A random walk is time-reversible, so this samples where each particle was at that time.
        weights = (1 - DOUBT) * self.weights * likelihood(self._walk(self.points, age))
        if not len(tiles):
            return
        fresh = self._scatter(tiles, side)
        fresh = fresh[self._terrain.in_play(fresh)]
        prior = DOUBT * len(tiles) * side**2 / self._area / self._count
        self._resample(
            np.concatenate([self.points, self._walk(fresh, age)]), np.concatenate([weights, prior * likelihood(fresh)])
        )

    def mix(self, sample: Floats, trust: float, age: int) -> None:
        """The mixture rule: a peer's whole sample counts `trust` times as much as this belief."""
        sample = sample[self._terrain.in_play(sample)]
        if len(sample):
            self._resample(
                np.concatenate([self.points, self._walk(sample, age)]),
                np.concatenate([self.weights, np.full(len(sample), trust / len(sample))]),
            )

    def sample(self, count: int) -> Floats:
        return self.points[_systematic(self.weights, count, 0.5)]

    def peak(self) -> tuple[Place, float]:
        """The likeliest place, and the share of the belief within 4 cells of it."""
        candidates = self.sample(32)
        distances = np.linalg.norm(candidates[:, None] - self.points, axis=-1)
        best = (np.exp(-(distances**2) / 4) @ self.weights).argmax()
        return (candidates[best, 0], candidates[best, 1]), float(self.weights[distances[best] < 4].sum())

    def _scatter(self, tiles: Ints, side: int) -> Floats:
        chosen = tiles[self._rng.integers(len(tiles), size=self._count)]
        return (chosen + self._rng.random((self._count, 2))) * side

    def _walk(self, points: Floats, ticks: int) -> Floats:
        for _ in range(ticks):
            moved = points + self._rng.normal(0, self._sigma, points.shape)
            points = np.where(self._terrain.passable(points, moved)[:, None], moved, points)
        return points

    def _resample(self, points: Floats, weights: Floats) -> None:
        self.points = points[_systematic(weights, self._count, self._rng.random())]
        self.weights = np.full(self._count, 1 / self._count)


def _systematic(weights: Floats, count: int, offset: float) -> Ints:
    sums = weights.cumsum()
    return np.asarray(np.searchsorted(sums, (np.arange(count) + offset) / count * sums[-1]))
