"""Drives guards from a robots' log, with no simulated world, and writes what each believes as CSV.

The log has a row for each robot and camera frame, in order of time. `x`, `y` and `yaw` are the robot's pose, in metres
and radians in the map's frame. `seen_x` and `seen_y` are where it detected a person, and are empty if it did not.
`robots.csv` is made up: it comes from a simulation.
"""

import argparse
import csv
import sys
from pathlib import Path

import posse

COLUMNS = ["time", "robot", "x", "y", "yaw", "seen_x", "seen_y"]


def replay(scenario: Path, log: Path, delimiter: str) -> None:
    guards: dict[str, posse.Guard] = {}
    start: float | None = None
    output = csv.writer(sys.stdout, lineterminator="\n")
    with log.open(newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file, restval="", delimiter=delimiter)
        rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or []]
        if missing := [column for column in COLUMNS if column not in rows.fieldnames]:
            raise ValueError(f"{log} has no column {', '.join(missing)}, if its --delimiter is {delimiter!r}")
        output.writerow(["time", "robot", "peak_x", "peak_y", "peak_mass", "alert"])
        for fields in rows:
            row = {column: fields[column].strip() for column in COLUMNS}
            if not any(row.values()):
                continue
            try:
                time = float(row["time"])
                start = time if start is None else start
                if row["robot"] not in guards:
                    guards[row["robot"]] = posse.Guard(scenario, row["robot"])
                guard = guards[row["robot"]]
                step(guard, time - start, row, peers=list(guards.values()))
            except ValueError as error:
                raise ValueError(f"{log}, line {rows.line_num}: {error}") from None
            belief = guard.belief()
            x, y = guard.survey.to_metres(belief.peak)
            output.writerow([time, guard.name, f"{x:.2f}", f"{y:.2f}", f"{belief.peak_mass:.2f}", guard.alert])


def step(guard: posse.Guard, seconds: float, row: dict[str, str], peers: list[posse.Guard]) -> None:
    survey = guard.survey
    x, y = survey.to_cells([float(row["x"]), float(row["y"])])
    pose = (x, y, survey.to_heading(float(row["yaw"])))
    has_seen = row["seen_x"] or row["seen_y"]
    seen = survey.to_cells([float(row["seen_x"]), float(row["seen_y"])]) if has_seen else None
    guard.step(pose, {"cone": seen}, tick=1 + round(seconds / survey.tick_seconds), peers=peers)


if __name__ == "__main__":
    here = Path(__file__).parent
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("log", nargs="?", type=Path, default=here / "robots.csv")
    parser.add_argument("--scenario", type=Path, default=here / "robots.toml")
    parser.add_argument("--delimiter", default=",")
    args = parser.parse_args()
    try:
        replay(args.scenario, args.log, args.delimiter)
    except (OSError, ValueError) as error:
        parser.exit(2, f"error: {error}\n")
