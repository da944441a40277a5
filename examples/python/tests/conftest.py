import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent
FLAGS = "--paused --no-viewer --listen 0 --observer-listen 0 --log-format json --trace-particles"


class Squad:
    """A paused `posse up` of one Rust guard on free ports, and the processes that a test adds to it."""

    def __init__(self, folder):
        self.folder = folder
        self.posse = os.environ.get("POSSE", "posse")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("POSSE_") and k != "RUST_LOG"}
        self.env["POSSE_RUNTIME_DIR"] = str(folder / "runtime")
        # Nothing listens there, so a call that went to the proxy would fail.
        self.env |= {"https_proxy": "http://127.0.0.1:1", "no_proxy": "", "no_grpc_proxy": ""}
        self.processes = []
        self.events = []

    def start(self, *command):
        process = subprocess.Popen(
            command, env=self.env, cwd=EXAMPLES, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        self.processes.append(process)
        return process

    def up(self, scenario, *flags):
        (self.folder / "scenario.toml").write_text(scenario)
        self.launcher = self.start(
            self.posse,
            "up",
            self.folder / "scenario.toml",
            "--trace",
            self.folder / "trace.jsonl",
            *FLAGS.split(),
            *flags,
        )
        self.world = self.wait_for("world.started")
        self.wait_for("guard.joined")
        while not json.loads(self.ctl("addresses"))["guards"]:
            assert self.launcher.poll() is None

    def wait_for(self, event):
        for line in self.launcher.stderr:
            assert line.startswith("{"), line + self.launcher.stderr.read()
            self.events.append(json.loads(line))
            if self.events[-1]["event"] == event:
                return self.events[-1]
        pytest.fail(f"the squad ended without {event}")

    def guard(self, *arguments):
        return self.start(sys.executable, "-m", "guard", *arguments)

    def recruit(self):
        guard = self.guard()
        said = ""
        for line in guard.stderr:
            said += line
            if line.startswith("joined as"):
                guard.address = line.split()[-1]
                return guard
        pytest.fail(said)

    def ctl(self, *arguments):
        return subprocess.run([self.posse, "ctl", *arguments], env=self.env, check=True, capture_output=True).stdout

    def play(self):
        """Plays to the end of the run, and returns each guard's lines of the trace."""
        self.ctl("resume")
        self.events += [json.loads(line) for line in self.launcher.stderr if line.startswith("{")]
        assert self.launcher.wait() == 0
        trace = {}
        for line in (self.folder / "trace.jsonl").read_text().splitlines():
            tick = json.loads(line)
            for guard in tick["guards"]:
                trace.setdefault(guard["id"], []).append({**guard, "targets": tick["targets"]})
        return trace

    def logged(self, event):
        return [entry for entry in self.events if entry["event"] == event]


@pytest.fixture
def squad(tmp_path):
    squad = Squad(tmp_path)
    yield squad
    for process in squad.processes:
        # The launcher's children end with it.
        process.kill()
        process.wait()
        process.stderr.close()
