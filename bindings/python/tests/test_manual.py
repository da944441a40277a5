import re
import sys

import pytest
from conftest import PACKAGE, run

BLOCKS = [
    pytest.param(block, id=f"{page}-{number}")
    for page in ("python", "learning")
    for number, block in enumerate(
        re.findall(r"```python\n(.*?)```", (PACKAGE.parents[1] / f"docs/{page}.md").read_text(), re.DOTALL)
    )
]


@pytest.mark.parametrize("block", BLOCKS)
def test_each_example_of_the_manual_runs(block, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    assert "Warning" not in run(sys.executable, "-c", block).stderr
