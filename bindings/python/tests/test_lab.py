import ast
import re
import runpy
import sys
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest
from conftest import PACKAGE, run

from posse import lab

SOLUTIONS = PACKAGE / "solutions/lab.py"
SOURCES = {
    node.name: ast.get_source_segment(SOLUTIONS.read_text(), node)
    for node in ast.parse(SOLUTIONS.read_text()).body
    if isinstance(node, ast.FunctionDef)
}


def test_the_notebook_runs_with_the_solutions():
    run(sys.executable, "-m", "posse.lab")
    notebook = nbformat.read("posse-lab.ipynb", as_version=4)
    exercises = [cell for cell in notebook.cells if "exercise" in cell.metadata.get("tags", [])]
    for cell in exercises:
        assert "NotImplementedError" in cell.source
        cell.source = "from __future__ import annotations\n" + SOURCES[re.match(r"def (\w+)", cell.source)[1]]
    notebook.cells.append(nbformat.v4.new_code_cell("assert lab.error(positions, fuse(ada, bob, common), exact) < 0.1"))
    nbclient.NotebookClient(notebook, timeout=150).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum(output.get("text", "").count("Correct") for output in outputs) == len(exercises) == 5
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 10


def test_a_student_s_notebook_is_never_overwritten():
    Path("posse-lab.ipynb").write_text("my work")
    assert "exists already" in run(sys.executable, "-m", "posse.lab", check=False).stderr
    assert Path("posse-lab.ipynb").read_text() == "my work"


@pytest.mark.parametrize(
    ("name", "right", "wrong", "advice"),
    [
        ("predict", "ahead = positions + rng", "raise NotImplementedError  #", "still to be written"),
        ("predict", "return np.where", "np.where", "`return` missing"),
        ("predict", "positions.shape)", "2)", "same move"),
        ("predict", "positions.shape)", "(len(positions), 1))", "x and y are the same"),
        ("predict", "(0, sigma,", "(0, sigma**2,", "variance"),
        ("predict", "(0, sigma,", "(0, 0.5,", "standard deviation of 0.50"),
        ("predict", "rng.normal(0,", "rng.uniform(-sigma,", "not Gaussian"),
        ("predict", "rng.normal", "np.random.normal", "Draw from `rng`"),
        ("predict", "ahead = positions + rng", "ahead = positions; ahead += rng", "changes an array"),
        ("predict", "ahead, positions)", "ahead, ahead)", "inside a wall"),
        ("predict", "can_move(positions, ahead)", "is_walkable(ahead)", "jump over"),
        ("predict", "[:, None]", ".all()", "Nothing moved|each particle by itself"),
        ("likelihood", "return detected * ", "return ", "grid.visibility"),
        ("likelihood", "(2 * noise**2)", "noise**2", "Divide by 2"),
        ("likelihood", "noise**2", "noise", "Square the noise"),
        ("likelihood", "positions - eye", "positions", "likeliest place"),
        ("likelihood", "np.exp", "", "logarithm"),
        ("likelihood", "1 - detected", "np.ones(len(positions))", "evidence too"),
        ("likelihood", "1 - detected", "detected", "and not hidden ones"),
        ("likelihood", "1 - detected", "1 - detected / detection", "can miss"),
        ("likelihood", "reading is None", "not reading", "distance too"),
        ("weigh", "total > 0", "total > 1e-9", "Tiny likelihoods"),
        ("weigh", "weights * likelihoods", "likelihoods", "old weights are lost"),
        ("weigh", "weights * likelihoods", "weights + likelihoods", "does not add"),
        ("weigh", "product / total if", "product if", "Divide them by their sum"),
        ("weigh", " if total > 0 else weights", "", "nothing to divide by"),
        ("resample", "rng.uniform()", "0.5", "always the same"),
        ("resample", "rng.uniform()", "rng.uniform(size=len(weights))", "space the pointers evenly"),
        ("resample", '"right")', '"right") - 1', "off by one"),
        ("resample", "np.cumsum(weights)", "np.cumsum(np.ones(len(weights)))", "came back once"),
        ("fuse", "weigh(own, news)", "weigh(own, theirs)", "counts it twice"),
        ("fuse", "weigh(own, news)", "(own + theirs) / 2", "average"),
        ("fuse", "weigh(own, news)", "own * news", "Divide them by their sum"),
        ("fuse", "weigh(own, news)", "own * theirs / common / np.nansum(own * theirs / common)", "NaN"),
    ],
)
def test_a_usual_mistake_gets_its_own_advice(name, right, wrong, advice):
    assert right in SOURCES[name]
    namespace = runpy.run_path(SOLUTIONS)
    exec(SOURCES[name].replace(right, wrong), namespace)  # noqa: S102
    with pytest.raises(lab.Mistake, match=advice):
        getattr(lab, f"check_{name}")(namespace[name])


def test_other_right_answers_pass(capsys):
    def resample(positions, weights, rng):
        edges = np.floor(np.concatenate([[0], np.cumsum(weights)]) * len(weights) + rng.random()).astype(int)
        return np.repeat(positions, np.diff(edges), axis=0)

    def likelihood(*arguments):
        return 7 * runpy.run_path(SOLUTIONS)["likelihood"](*arguments)

    lab.check_resample(resample)
    lab.check_likelihood(likelihood)
    assert capsys.readouterr().out.count("Correct") == 2
