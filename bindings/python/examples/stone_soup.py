"""Scores one guard's estimates with Stone Soup's OSPA and SIAP metrics, with and without its peer's help.

In `range-bearing` one guard measures only distance and the other only direction. It needs `pip install stonesoup`.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from stonesoup.dataassociator.tracktotrack import TrackToTruth
from stonesoup.measures import Euclidean
from stonesoup.metricgenerator.manager import MultiManager
from stonesoup.metricgenerator.ospametric import OSPAMetric
from stonesoup.metricgenerator.tracktotruthmetrics import SIAPMetrics
from stonesoup.types.groundtruth import GroundTruthPath, GroundTruthState
from stonesoup.types.state import GaussianState
from stonesoup.types.track import Track

import posse

START = datetime(2000, 1, 1, tzinfo=UTC)


def play(fusion: str) -> tuple[Any, Any]:
    """The track of the guard that measures distance, and the true path, in metres."""
    simulation = posse.Simulation("range-bearing", seed=1, set={"fusion": fusion, "belief.trust": 1})
    survey = simulation.survey
    track, truth = Track(), GroundTruthPath()
    while not simulation.is_over:
        simulation.step()
        now = START + timedelta(seconds=simulation.ticks * survey.tick_seconds)
        belief = simulation.belief("range")
        in_metres = posse.Particles(survey.to_metres(belief.positions), belief.weights)
        track.append(GaussianState(in_metres.mean, in_metres.covariance, timestamp=now))
        (position,) = simulation.truth().targets.values()
        truth.append(GroundTruthState(survey.to_metres(position), timestamp=now))
    return track, truth


def score(track: Any, truth: Any) -> tuple[float, float]:
    """The mean OSPA distance with a cut-off of 10 m, and the share of the time for which the track is within 3 m."""
    # The states have no velocity, so SIAP's measure of that is not read.
    siap = SIAPMetrics(position_measure=Euclidean(), velocity_measure=Euclidean(), generator_name="siap")
    manager = MultiManager([OSPAMetric(p=1, c=10, generator_name="ospa"), siap], TrackToTruth(association_threshold=3))
    manager.add_data({"tracks": {track}, "groundtruth_paths": {truth}})
    metrics = manager.generate_metrics()
    ospa = np.mean([each.value for each in metrics["ospa"]["OSPA distances"].value])
    return float(ospa), float(metrics["siap"]["SIAP Completeness"].value)


if __name__ == "__main__":
    for fusion in ("none", "evidence"):
        ospa, completeness = score(*play(fusion))
        print(f"{fusion}: OSPA {ospa:.2f} m, completeness {completeness:.2f}")
