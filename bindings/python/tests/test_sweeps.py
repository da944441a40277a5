import sys
import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import PACKAGE, REFERENCE, run

import posse

QUICK = {"set": {"particles": 50, "ticks": 20}, "seeds": 3, "progress": False}


def rule(body="return None"):
    """A class as a notebook defines it: one that no worker could import."""
    namespace = {"posse": posse, "np": np, "__name__": "__main__"}
    source = f"""
def helper(belief):
    {body}

class Mine(posse.FusionRule):
    def __init__(self, size=1):
        self.size = size
    def send(self, belief):
        return np.zeros(self.size)
    def fuse(self, belief, message):
        return helper(belief)
"""
    exec(source, namespace)  # noqa: S102
    return namespace["Mine"]


def test_a_sweep_writes_the_files_of_the_command():
    rows = posse.sweep("search", {"belief.tau": [0.5, 0.9], "fusion": ["mixture", "evidence"]}, out="ours", **QUICK)
    flags = ["--vary=belief.tau=0.5,0.9", "--vary=fusion=mixture,evidence", "--seeds=3", "--particles=50", "--ticks=20"]
    printed = run(REFERENCE, "sweep", "search", *flags, "--out=theirs").stdout
    for name in ("runs.csv", "means.csv"):
        assert Path("ours", name).read_text() == Path("theirs", name).read_text()
    assert printed.startswith(rows.table) and rows.report.is_file()
    frame, saved = pd.DataFrame(rows), pd.read_csv("ours/runs.csv")
    assert set(frame.columns) == set(saved.columns) and frame["belief.tau"].dtype == float
    assert frame["state_hash"].tolist() == saved["state_hash"].tolist()


def test_a_method_plays_the_same_in_workers_in_this_process_and_in_a_simulation():
    mine = rule("return belief.positions[:, 0]")
    vary = {"fusion": ["evidence", mine, mine(size=9)]}
    rows = posse.sweep("search", vary, out="two", workers=2, **QUICK)
    assert rows == posse.sweep("search", vary, out="one", workers=1, **QUICK)
    (row,) = [row for row in rows if (row["seed"], row["fusion"]) == (2, "mine(size=9)")]
    assert posse.Simulation("search", 2, QUICK["set"] | {"fusion": mine(9)}).run()["state_hash"] == row["state_hash"]


def test_groups_of_settings_have_names():
    radios = {"good": {}, "dead": {"radio.loss": 1}}
    rows = posse.sweep("search", {"radio": radios}, out="out", workers=1, **QUICK)
    assert {(row["radio"], row["lost_messages"] > 0) for row in rows} == {("good", False), ("dead", True)}


@pytest.mark.parametrize("workers", [1, 2])
def test_an_exception_stops_the_sweep_and_the_mended_method_resumes_it(workers):
    with pytest.raises(KeyError) as caught:
        posse.sweep("search", {"fusion": ["none", rule("return {}['oops']")]}, out="out", workers=workers, **QUICK)
    story = "".join(traceback.format_exception(caught.value))
    assert "in helper" in story and "fusion=mine" in story
    kept = Path("out/journal.jsonl").read_text()
    assert workers > 1 or kept.count("\n") == 1

    rows = posse.sweep("search", {"fusion": ["none", rule()]}, out="out", workers=workers, **QUICK)
    journal = Path("out/journal.jsonl").read_text()
    assert len(rows) == journal.count("\n") == 6 and journal.startswith(kept)


def test_runs_of_an_edited_method_are_never_mixed_with_the_old_ones():
    def play(body):
        return posse.sweep("search", {"fusion": [rule(body)]}, out="out", workers=1, **QUICK)

    assert play("return None") == play("return None  # Only a comment has changed.")
    before = Path("out/manifest.json").read_text()
    with pytest.raises(posse.InputError, match="another version of `mine`"):
        play("return belief.weights")
    assert Path("out/manifest.json").read_text() == before


def test_the_first_example_is_short_runs_twice_and_is_on_the_first_screen_of_the_manual():
    script = PACKAGE / "examples/fusion_rule.py"
    assert len(script.read_text().splitlines()) < 40
    for _ in range(2):
        printed = run(sys.executable, script).stdout
        assert all(name in printed for name in ("evidence", "mixture", "minimum", "report.html"))
    errors = pd.read_csv("minimum/runs.csv").groupby("fusion")["belief_error"].mean()
    assert errors["evidence"] < errors["minimum"] < errors["mixture"]

    first_screen = "".join((PACKAGE.parents[1] / "docs/python.md").read_text().splitlines(True)[:45])
    assert script.read_text().split("\n\n", 1)[1] in first_screen


@pytest.mark.parametrize(
    ("vary", "message"),
    [({"fusion": "evidence"}, "needs a list"), ({"fusion": []}, "missing a value"), ({"radio.loss": [0, 2]}, "loss=2")],
)
def test_a_bad_design_is_refused_before_a_folder_is_made(vary, message):
    with pytest.raises(posse.InputError, match=message):
        posse.sweep("search", vary, out="out", **QUICK)
    assert not Path("out").exists()
