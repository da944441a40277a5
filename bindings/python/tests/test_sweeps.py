import importlib
import sys
import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import PACKAGE, REFERENCE, run

import posse
from posse._fingerprint import Fingerprint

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


def test_workers_play_a_module_as_it_is_in_memory(monkeypatch):
    Path("own_gain.py").write_text("GAIN = 0")
    Path("own_rule.py").write_text(
        "import own_gain, posse\n"
        "class Mine(posse.FusionRule):\n"
        "    def send(self, belief): return [0]\n"
        "    def fuse(self, belief, message): return belief.positions[:, 0] ** own_gain.GAIN\n"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    module = importlib.import_module("own_rule")

    def play(out, workers):
        return posse.sweep("search", {"fusion": [module.Mine]}, out=out, workers=workers, **QUICK)

    before = play("before", 2)
    module.own_gain.GAIN = 2
    assert play("two", 2) == play("one", 1) != before


def test_an_exception_that_cannot_be_pickled_keeps_its_story():
    body = "raise type('Odd', (Exception,), {'__init__': lambda self, a, b: Exception.__init__(self, a + b)})('x', 'y')"
    with pytest.raises(RuntimeError, match="Odd: xy") as caught:
        posse.sweep("search", {"fusion": [rule(body)]}, out="out", workers=2, **QUICK)
    story = "".join(traceback.format_exception(caught.value))
    assert "in helper" in story and "fusion=mine" in story


def fingerprint(member, before=""):
    namespace = {"__name__": "__main__"}
    imports = "import dataclasses, functools, math, pathlib, types, numpy as np, pandas as pd, posse"
    exec(f"{imports}\n{before}\nclass Mine(posse.Planner):\n    {member}", namespace)  # noqa: S102
    return Fingerprint(namespace["Mine"]).text


@pytest.mark.parametrize(
    ("member", "before", "first", "second"),
    [
        ("combine = np.EDIT", "", "minimum", "maximum"),
        ("def plan(self, f=np.EDIT): pass", "", "minimum", "maximum"),
        ("def plan(self): return f", "from math import EDIT as f", "exp", "log"),
        ("size = functools.cached_property(lambda self: EDIT)", "", "1", "2"),
        ("f = np.vectorize(lambda x: EDIT)", "", "1", "2"),
        ("def plan(self): return [f() for _ in 'a']", "f = functools.cache(lambda: EDIT)", "1", "2"),
        ("f = C().get", "class C:\n    def get(self): return EDIT", "1", "2"),
        ("config = types.SimpleNamespace(gain=EDIT)", "", "1", "2"),
        ("config = C(EDIT)", "@dataclasses.dataclass(slots=True)\nclass C:\n    gain: int", "1", "2"),
        ("file = pathlib.Path('EDIT')", "", "a", "b"),
        ("table = pd.Series([EDIT])", "", "1", "2"),
        ("table = np.array([{EDIT}])", "", "'a', 'b'", "'a', 'c'"),
        ("sensor = posse.Sensor.builtin('cone', range=EDIT)", "", "1", "2"),
        ("grid = posse.Grid('.EDIT')", "", ".", "#"),
    ],
)
def test_a_fingerprint_repeats_and_shows_each_kind_of_edit(member, before, first, second):
    prints = [
        fingerprint(member.replace("EDIT", each), before.replace("EDIT", each)) for each in (first, first, second)
    ]
    assert prints[0] == prints[1] != prints[2]


def test_a_fingerprint_ignores_a_global_that_only_shares_an_attribute_s_name():
    member = "def plan(self, situation): return situation.tick"
    assert fingerprint(member) == fingerprint(member, "tick = 5")
