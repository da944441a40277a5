import json
import signal
import subprocess
import sys
from pathlib import Path

from conftest import SCRIPT, run, summary_of

import posse

SQUAD = ["search", "--guards=2", "--particles=50", "--ticks=30"]
PRIVATE = ["--lockstep", "--no-viewer", "--listen=0", "--observer-listen=0", "--json"]
OWN_COMMAND = """
import posse

class Mine(posse.FusionRule):
    def __init__(self, fails=False):
        self.fails = fails
    def send(self, belief):
        print("sending")
        return belief.histogram(8)
    def fuse(self, belief, message):
        assert not self.fails, "as asked"
        return message.data[belief.blocks(8)] + 0.01

posse.main([Mine])
"""


def test_up_starts_a_process_for_each_guard():
    live = json.loads(run(SCRIPT, "up", *SQUAD, *PRIVATE).stdout)
    assert live["state_hash"] == summary_of(*SQUAD)["state_hash"]


def test_a_script_gets_the_whole_command_with_its_own_methods():
    Path("mine.py").write_text(OWN_COMMAND)
    command = [sys.executable, "-u", "mine.py"]
    headless = json.loads(run(*command, "run", *SQUAD, "--fusion=mine", "--json").stdout)
    live = json.loads(run(*command, "up", *SQUAD, "--fusion=mine", *PRIVATE).stdout)
    assert headless["belief_messages"] > 0 and live["state_hash"] == headless["state_hash"]

    failed = run(*command, "run", *SQUAD, "--fusion=mine", "--set=belief.fusion.fails=true", check=False)
    assert failed.returncode == 101 and "in fuse" in failed.stderr and "as asked" in failed.stderr


def test_the_exit_status_and_the_version_are_the_command_s():
    assert run(sys.executable, "-m", "posse", "--version").stdout == f"posse {posse.__version__}\n"
    assert run(SCRIPT, "run", "absent", check=False).returncode == 2


def test_an_interrupt_ends_a_run_with_its_summary(monkeypatch):
    monkeypatch.setenv("RUST_LOG", "info")
    with subprocess.Popen(
        [SCRIPT, "run", "search", "--until=never", "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if "round.started" in line)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert process.returncode == 0 and json.loads(output)["ticks"] > 0 and "KeyboardInterrupt" not in errors


def test_the_command_starts_without_numpy_and_every_name_can_be_imported():
    run(sys.executable, "-c", "import sys, posse._command; assert 'numpy' not in sys.modules")
    assert all(getattr(posse, name).__doc__ for name in posse.__all__)


def test_the_package_leaves_room_for_the_stubs_of_the_protocol():
    Path("posse/v1").mkdir(parents=True)
    Path("posse/v1/peer_pb2.py").write_text("ANSWER = 42")
    run(sys.executable, "-c", "from posse.v1.peer_pb2 import ANSWER; from posse import Simulation")
