import json
import os
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

matplotlib.use("agg")

PACKAGE = Path(__file__).parents[1]
# The console script of the wheel, and the command that Cargo built if there is one.
SCRIPT = str(Path(sys.executable).with_name("posse"))
REFERENCE = os.environ.get("POSSE", SCRIPT)


@pytest.fixture(autouse=True)
def private_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POSSE_RUNTIME_DIR", str(tmp_path / "runtime"))
    monkeypatch.setenv("RUST_LOG", "off")


def run(*arguments, check=True):
    result = subprocess.run([str(each) for each in arguments], capture_output=True, text=True, check=False)
    assert not check or result.returncode == 0, result.stderr
    return result


def summary_of(*arguments):
    return json.loads(run(REFERENCE, "run", "--json", *arguments).stdout)


def level(rows, body):
    """Writes a scenario with a text map, and returns its path."""
    path = Path(f"level-{len(list(Path().glob('level-*')))}.toml")
    path.write_text(f'version = 2\n[map]\ntext = """\n{rows}\n"""\n{body}')
    return path
