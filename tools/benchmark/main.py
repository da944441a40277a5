"""Posse against other particle filters, in interleaved runs on one pinned core. `scripts/race` starts it."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import in_numba
import in_particles
import in_posse
import in_stone_soup
from work import BEACON, Floats, Outcome, ranges

RangeFilter = Callable[[int, Floats, int, int], Outcome]

# Each filter with the fraction of the usual number of runs that it gets, since one is far slower.
RANGE_FILTERS: dict[str, tuple[RangeFilter, float]] = {
    "Posse": (in_posse.run_range, 1),
    "numba": (in_numba.run_range, 1),
    "particles": (in_particles.run_range, 0.25),
    "Stone Soup": (in_stone_soup.run_range, 0.025),
}
RANGE_STEPS = 50
CHECKED_PARTICLES, CHECKED_TICKS = 50_000, 30


def check(what: str, distance: float, tolerance: float) -> None:
    print(f"{what}: {distance:.3f}, of {tolerance:.3f} allowed", file=sys.stderr)
    if distance > tolerance:
        sys.exit(f"error: the posteriors differ: {what}")


def check_range_posteriors() -> None:
    """The mean and the spread of the distance and of the arc from the beacon, as shares of numba's spread."""

    def moments(run: RangeFilter) -> Floats:
        cloud = run(CHECKED_PARTICLES, ranges(RANGE_STEPS), 1, 1)
        polar = np.array(
            [np.hypot(cloud.xs - BEACON, cloud.ys - BEACON), np.arctan2(cloud.ys - BEACON, cloud.xs - BEACON)]
        )
        return np.array([polar.mean(axis=1), polar.std(axis=1)])

    reference = moments(in_numba.run_range)
    for name, (run, _) in RANGE_FILTERS.items():
        if name != "numba":
            check(f"W1, {name} from numba", float((abs(moments(run) - reference) / reference[1]).max()), 0.1)


def check_sight_posteriors(level: Path, rows: list[str]) -> bool:
    """Posse must be about as near to numba as numba is to itself. Returns whether a blind filter would have failed."""
    poses = in_posse.route(level, CHECKED_TICKS)
    # Polar bins around the guard. The rings are narrowest near the guard, where it has looked.
    rings, sectors = 4 * 2.0 ** np.arange(12), np.linspace(-np.pi, np.pi, 9)[1:-1]

    def masses(cloud: Outcome) -> Floats:
        dx, dy = cloud.xs - poses[-1, 0], cloud.ys - poses[-1, 1]
        bins = 8 * np.digitize(np.hypot(dx, dy), rings) + np.digitize(np.arctan2(dy, dx), sectors)
        return np.bincount(bins, minlength=8 * 13).astype(float)

    def distance(first: Floats, second: Floats) -> float:
        """The Hellinger distance of the counts. Square roots equalise the noise, so a small cleared area counts too."""
        return float(np.linalg.norm(np.sqrt(first) - np.sqrt(second)))

    reference, *again = (masses(in_numba.run_sight(CHECKED_PARTICLES, rows, poses, seed)) for seed in range(4))
    tolerance = 2 * max(distance(reference, other) for other in again)
    ours = masses(in_posse.posterior(level, CHECKED_PARTICLES, CHECKED_TICKS))
    check(f"W2 {level.stem}, Posse from numba", distance(reference, ours), tolerance)
    blind = masses(in_numba.run_sight(CHECKED_PARTICLES, rows, poses[:1], 9))
    print(f"  a filter that looked only once: {distance(reference, blind):.3f}", file=sys.stderr)
    return distance(reference, blind) > tolerance


def row(work: str, count: int, times: dict[str, list[float]]) -> None:
    ratio = median(theirs / ours for ours, theirs in zip(times["Posse"], times["numba"], strict=True))
    cells = [f"{median(times[name]):.1f}" if name in times else "" for name in RANGE_FILTERS]
    print(f"| {work} | {count:,} | {' | '.join(cells)} | {ratio:.1f} |", flush=True)


def race_range(count: int, budget: int, rounds: int) -> None:
    times: dict[str, list[float]] = {name: [] for name in RANGE_FILTERS}
    for seed in range(rounds):
        for name, (run, share) in RANGE_FILTERS.items():
            runs = round(budget * share / count / RANGE_STEPS)
            times[name].append(run(count, ranges(RANGE_STEPS if runs else 5), max(runs, 1), seed).nanoseconds)
    row("W1", count, times)


def race_sight(level: Path, rows: list[str], count: int, budget: int, rounds: int) -> None:
    ticks = budget // count
    poses = in_posse.route(level, ticks)
    times: dict[str, list[float]] = {"Posse": [], "numba": []}
    for seed in range(rounds):
        times["Posse"].append(in_posse.time_sight(level, count, ticks))
        times["numba"].append(in_numba.run_sight(count, rows, poses, seed).nanoseconds)
    row(f"W2 {level.stem}", count, times)


def race_guard(level: Path, rows: list[str], rounds: int) -> str:
    poses, ours, theirs = in_posse.route(level, 2000), [], []
    for seed in range(rounds):
        ours.append(in_posse.harness("ticks", "search", level, 2000))
        theirs.append(in_numba.run_sight(2000, rows, poses, seed).nanoseconds * 2000 / 1000)
    mean, slow = (median(result[key] for result in ours) * 1e6 for key in ("mean", "p99"))
    return f"| {level.stem} | {mean:.1f} | {slow:.0f} | {slow / mean:.1f} | {median(theirs):.1f} |"


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("maps", nargs="*", type=Path)
    parser.add_argument("--quick", action="store_true", help="one short round, at 10,000 particles")
    args = parser.parse_args()
    counts, budget, rounds = ([10_000], 5_000_000, 1) if args.quick else ([1000, 10_000, 100_000], 20_000_000, 3)

    for name, recipe in {"jungle": (256, 16, 25), "open": (1024, 0.1, 0)}.items():
        (folder / f"{name}.txt").write_text(in_posse.harness("map", *recipe))
    levels = {
        level: in_posse.call("posse", "map", "show", level).split() for level in [*sorted(folder.iterdir()), *args.maps]
    }
    check_range_posteriors()
    is_telling = [check_sight_posteriors(level, rows) for level, rows in levels.items()]
    if not any(is_telling):
        sys.exit("error: on no map can the check tell a blind filter from one that sees")

    print(
        f"Nanoseconds a particle-step\n\n| Work | Particles | {' | '.join(RANGE_FILTERS)} | numba / Posse |\n{'|---' * 7}|"
    )
    for count in counts:
        race_range(count, budget, rounds)
    for level, rows in levels.items():
        for count in counts if level.parent == folder else [10_000]:
            race_sight(level, rows, count, budget, rounds)
    print("\nMicroseconds a tick, at 2,000 particles\n")
    print(f"| Map | Guard on `search`, mean | 99th percentile | Ratio | numba's bare W2 step |\n{'|---' * 5}|")
    for level in args.maps or list(levels)[:1]:
        print(race_guard(level, levels[level], rounds), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
