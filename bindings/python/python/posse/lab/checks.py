"""Checks of a student's functions. Each tries small cases, and names the usual mistake that an answer looks like."""

from collections.abc import Callable
from typing import Any

import numpy as np

from posse._native import Grid
from posse._typing import Floats
from posse.lab.gallery import ADA, GRID
from posse.methods import Sensor

# Enough particles for a sampling error well below each tolerance.
_MANY = 20_000


class Mistake(AssertionError):
    """What is wrong with an answer."""

    def _render_traceback_(self) -> list[str]:
        # A notebook shows this in place of a traceback through the check.
        return [f"Not yet: {self}"]


def check_predict(predict: Callable[..., Any]) -> None:
    """Raises `Mistake` unless `predict(grid, positions, sigma, rng)` is a Gaussian walk that walls stop."""
    field = Grid(("." * 60 + "\n") * 60)
    start = np.full((_MANY, 2), 30.5)
    for sigma in (0.5, 2.0):
        moves = _call(predict, start.shape, field, start, sigma, np.random.default_rng(1)) - start
        _check_moves(moves, sigma)
    again = _call(predict, start.shape, field, start, 2.0, np.random.default_rng(1)) - start
    _require(
        np.array_equal(again, moves), "The same `rng` gave other moves. Draw from `rng`, and not from `np.random`."
    )

    rooms = Grid((("." * 9 + "#" + "." * 10) + "\n") * 20)
    start = np.full((_MANY, 2), [8.5, 10.5])
    ends = _call(predict, start.shape, rooms, start, 1.0, np.random.default_rng(2))
    _require(rooms.is_walkable(ends).all(), "Some particles end inside a wall. Ask `grid.can_move`.")
    _require((ends[:, 0] < 9).all(), "Some particles jump over a thin wall. Test the whole move, and not only its end.")
    stayed = (ends == start).all(axis=1).mean()
    _require(stayed > 0.2, "A particle whose move is blocked must stay where it was, and not slide or try again.")
    _require(stayed < 0.4, "Particles whose way is free stay still too. Decide for each particle by itself.")
    print("Correct: a Gaussian walk that walls stop.")


def _check_moves(moves: Floats, sigma: float) -> None:
    _require(moves.any(), "Nothing moved on open ground. Return the new positions where `can_move` is true.")
    spread = moves.std(axis=0)
    _require(spread.max() > 1e-6, "Every particle made the same move. Draw one move for each.")
    _require(spread.min() > 1e-6, "The particles move along one axis only. Draw a move in x and one in y.")
    _require(np.abs(moves.mean(axis=0)).max() < 0.1 * sigma, "The particles drift one way. The mean move must be 0.")
    _require(
        abs(np.mean(moves.prod(axis=1)) / spread.prod()) < 0.1,
        "The moves in x and y are the same. Draw them independently.",
    )
    for wrong in (sigma**2, sigma**0.5):
        _require(not np.allclose(spread, wrong, 0.05), "`sigma` is the standard deviation, and not the variance.")
    kurtosis = np.mean((moves / spread) ** 4)
    _require(abs(kurtosis - 3) < 0.4, "The moves are not Gaussian. Use `rng.normal`.")
    _require(
        np.allclose(spread, sigma, 0.05),
        f"With sigma = {sigma}, the moves have a standard deviation of {spread.mean():.2f} along each axis.",
    )


def check_likelihood(likelihood: Callable[..., Any]) -> None:
    """Raises `Mistake` unless `likelihood(grid, eye, reading, positions, noise, detection)` is a range finder's."""
    rows, columns = np.nonzero(GRID.walkable)
    positions = np.column_stack([columns, rows]) + 0.5
    is_seen = GRID.visibility(ADA[:2], positions) > 0
    noise, detection = 1.5, 0.7
    sensor = Sensor.builtin("range", noise=noise, detection=detection)

    def answer(reading: float | None) -> Floats:
        scores = _call(likelihood, (len(positions),), GRID, ADA.position, reading, positions, noise, detection)
        _require(scores.min() >= 0, "Some likelihoods are negative. Return the likelihood, and not its logarithm.")
        _require(scores.max() > 0, f"For the reading {reading}, every likelihood is 0.")
        return scores / float(scores.max())

    scores, right = answer(6.0), sensor.likelihood(GRID, ADA, 6.0, positions)
    _require(scores[~is_seen].max() < 0.01, "A range was measured, so the intruder is in sight. Use `grid.visibility`.")
    best = np.linalg.norm(positions[scores.argmax()] - ADA.position)
    _require(abs(best - 6) < 0.5, f"For a reading of 6, the likeliest place is {best:.1f} cells from the eye.")
    for power, advice in [(2, "Divide by 2 * noise**2."), (noise, "Square the noise."), (noise**2, "Use `noise`.")]:
        _require(not _is_close(scores, right**power), f"The ring is too thin. {advice}")
    _require(_is_close(scores, right), "The ring is in the right place, but is no Gaussian with this `noise`.")

    is_zero_a_range = _is_close(answer(0.0), sensor.likelihood(GRID, ADA, 0.0, positions))
    _require(is_zero_a_range, "A reading of 0 is a distance too. Test for `reading is None`.")

    scores, right = answer(None), sensor.likelihood(GRID, ADA, None, positions)
    _require(np.ptp(scores) > 0, "Seeing nothing is evidence too: it makes the places in sight less likely.")
    _require(scores[~is_seen].min() > 0.99, "Seeing nothing must count against places in sight, and not hidden ones.")
    _require(scores[is_seen].min() > 0, "The sensor can miss, so seeing nothing does not rule a place out.")
    _require(_is_close(scores, right), "An intruder in sight is missed with the probability 1 - detection.")
    print("Correct: a ring where Ada can see, and negative information when she measures nothing.")


def check_weigh(weigh: Callable[..., Any]) -> None:
    """Raises `Mistake` unless `weigh(weights, likelihoods)` is Bayes' rule."""
    prior, likelihoods = np.array([0.1, 0.2, 0.3, 0.4]), np.array([0.9, 0.0, 0.6, 0.2])
    result = _call(weigh, prior.shape, prior, likelihoods)
    shares = _normalised(result)
    _require(not np.allclose(shares, prior), "The weights did not change. Use the likelihoods.")
    _require(not np.allclose(shares, _normalised(likelihoods)), "The old weights are lost, and with them the past.")
    _require(not np.allclose(shares, _normalised(prior + likelihoods)), "Bayes' rule multiplies. It does not add.")
    _require(np.allclose(shares, _normalised(prior * likelihoods)), "Multiply each weight by its own likelihood.")
    _require(np.isclose(result.sum(), 1), f"The weights sum to {result.sum():.3f}. Divide them by their sum.")
    is_scale_free = np.allclose(_call(weigh, prior.shape, prior, likelihoods * 1e-30), result)
    _require(is_scale_free, "Tiny likelihoods are evidence too, since only their ratios count. Compare the sum with 0.")
    advice = "If every likelihood is 0, there is nothing to divide by. Keep the old weights then."
    with np.errstate(all="ignore"):
        _require(np.allclose(_call(weigh, prior.shape, prior, np.zeros(4), if_nan=advice), prior), advice)
    print("Correct: Bayes' rule.")


def check_resample(resample: Callable[..., Any]) -> None:
    """Raises `Mistake` unless `resample(positions, weights, rng)` is systematic resampling."""
    weights = np.array([0.0, 0.46, 0.03, 0.17, 0.0, 0.04, 0.3, 0.0])
    positions = np.column_stack([np.arange(8.0), np.arange(8.0) + 10])
    rng = np.random.default_rng(1)
    tallies = []
    for _ in range(2000):
        drawn = _call(resample, positions.shape, positions, weights, rng)
        is_copy = (drawn[:, None] == positions).all(axis=2)
        _require(is_copy.any(axis=1).all(), "Each new particle must be a copy of an old one, with both x and y.")
        tallies.append(is_copy.sum(axis=0))
    counts, expected = np.array(tallies), weights * len(weights)
    _require(
        not (counts == 1).all(), "Each particle came back once. Heavy ones must be copied, and light ones dropped."
    )
    _require(np.ptp(counts.mean(axis=0)) > 0.3, "Every particle is as likely to be drawn. Use the weights.")
    _require(not counts[:, weights == 0].any(), "A particle with no weight was drawn. Is an index off by one?")
    _require(np.ptp(counts, axis=0).any(), "The result is always the same. Draw u from 0 to 1, and divide u + k by N.")
    _require(
        np.allclose(counts.mean(axis=0), expected, atol=0.12),
        "On average, a particle must get `len(weights) * weight` copies. Yours get "
        f"{counts.mean(axis=0).round(1)} in place of {expected.round(1)}.",
    )
    _require(
        (np.abs(counts - expected) < 1).all(),
        "That is right on average, but noisier than it need be. Draw one random offset, and space the pointers evenly.",
    )
    print("Correct: systematic resampling.")


def check_fuse(fuse: Callable[..., Any]) -> None:
    """Raises `Mistake` unless `fuse(own, theirs, common)` counts what both guards knew only once."""
    common = np.array([0.5, 0.25, 0.15, 0.1])
    first, second = np.array([0.2, 0.9, 0.5, 1.0]), np.array([0.6, 0.1, 1.0, 0.4])
    own, theirs = _normalised(common * first), _normalised(common * second)
    result = _call(fuse, common.shape, own, theirs, common)
    usual = [
        (own, "The peer's belief is not used."),
        (theirs, "The guard's own news is lost."),
        (own + theirs, "An average keeps places that one guard has ruled out. Independent evidence multiplies."),
        (own * theirs, "Both beliefs hold `common`, so their product counts it twice. Take it out once."),
        (own * theirs * common, "That counts `common` three times. Divide by it."),
        (first * second, "That takes `common` out twice, so that it is not counted at all."),
        (own + theirs - common, "Probabilities combine by multiplying and dividing. Only their logarithms add."),
    ]
    for wrong, advice in usual:
        _require(not np.allclose(_normalised(result), _normalised(wrong)), advice)
    right = _normalised(own * second)
    _require(np.allclose(_normalised(result), right), "The peer's news is the ratio of its belief to the common one.")
    _require(np.isclose(result.sum(), 1), f"The weights sum to {result.sum():.3f}. Divide them by their sum.")
    advice = "Where `common` is 0, the division gives NaN. Those places are ruled out, and must get 0."
    with np.errstate(all="ignore"):
        result = _call(fuse, (5,), *(np.append(belief, 0) for belief in (own, theirs, common)), if_nan=advice)
    _require(np.allclose(result, np.append(right, 0)), advice)
    print("Correct: a channel filter.")


def _call(function: Callable[..., Any], shape: tuple[int, ...], *arguments: Any, if_nan: str = "") -> Floats:
    """Calls a student's function with copies of the arrays, and checks the form of its result."""
    copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
    name = function.__name__
    try:
        result = function(*copies)
    except NotImplementedError:
        raise Mistake(f"`{name}` is still to be written.") from None
    _require(result is not None, f"`{name}` returns nothing. Is a `return` missing?")
    _require(isinstance(result, np.ndarray), f"`{name}` must return one NumPy array, not a {type(result).__name__}.")
    _require(result.shape == shape, f"`{name}` returns the shape {result.shape}, where {shape} is due.")
    _require(np.isfinite(result).all(), if_nan or f"`{name}` returns NaN or infinity.")
    for original, copy in zip(arguments, copies, strict=True):
        is_kept = not isinstance(original, np.ndarray) or np.array_equal(original, copy)
        _require(is_kept, f"`{name}` changes an array that it was given, as `+=` and `*=` do. Make a new one.")
    return np.asarray(result, np.float64)


def _require(is_right: object, advice: str) -> None:
    if not is_right:
        raise Mistake(advice)


def _is_close(first: Floats, second: Floats) -> bool:
    return np.allclose(first, second / second.max(), atol=0.02)


def _normalised(weights: Floats) -> Floats:
    return weights / float(weights.sum() or 1)
