"""A 90-minute lab on particle filters and fusion. `python -m posse.lab` copies its notebook to the present folder."""

from posse.lab.checks import (
    Mistake,
    check_fuse,
    check_likelihood,
    check_predict,
    check_resample,
    check_weigh,
)
from posse.lab.gallery import ADA, BOB, DETECTION, GRID, NOISE, RANGE_FINDER, SIGMA, exact_filter, scatter, story
from posse.lab.pictures import compare, error

__all__ = [
    "ADA",
    "BOB",
    "DETECTION",
    "GRID",
    "NOISE",
    "RANGE_FINDER",
    "SIGMA",
    "Mistake",
    "check_fuse",
    "check_likelihood",
    "check_predict",
    "check_resample",
    "check_weigh",
    "compare",
    "error",
    "exact_filter",
    "scatter",
    "story",
]
