"""Checks of the numbers that callers and their methods hand to Posse."""

import reprlib
import sys
from collections.abc import Iterable

import numpy as np

from posse._native import InputError
from posse._typing import Floats

MAX_SEED = 2**64 - 1
# Posse computes with 32-bit floats.
_LARGEST = float(np.finfo(np.float32).max)


def whole_number(name: str, value: object, least: int, most: int = MAX_SEED) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {reprlib.repr(value)}")
    return int(value)


def names(given: str | Iterable[str]) -> list[str]:
    """One name or several. A string would otherwise be taken for its letters."""
    return [given] if isinstance(given, str) else list(given)


def numbers(what: str, value: object, shape: tuple[int, ...] | None = None, largest: float = _LARGEST) -> Floats:
    """`value` as an array of finite floats."""
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must be numbers, not {reprlib.repr(value)}")
    if shape is not None and array.shape != shape:
        raise InputError(f"{what} must have the shape {shape}, not {array.shape}")
    floats = array.astype(np.float64, copy=False)
    if not (is_finite := np.abs(floats) <= largest).all():
        raise InputError(f"{what} must be finite, and one is {floats[~is_finite].flat[0]}")
    return floats


def reading_values(what: str, reading: object) -> list[float]:
    """A reading as Posse holds it, in which a non-detection has no numbers."""
    if reading is False or reading is np.False_:
        raise InputError(f"{what} is False, which would be a detection of 0; use None for no detection")
    return [] if reading is None else numbers(what, reading).ravel().tolist()


def scaled_scores(what: str, value: object, count: int) -> Floats:
    """Scores with the same ratios as `value`, of which the greatest is 1, so that 32-bit floats can hold them."""
    scores = numbers(what, value, (count,), sys.float_info.max)
    if scores.min(initial=0) < 0:
        raise InputError(f"{what} must not be negative, as a logarithm would be, and one is {scores.min()}")
    greatest = float(scores.max(initial=0))
    return scores / greatest if greatest > 0 else scores
