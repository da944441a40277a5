"""A squad of guards who hunt an intruder without cheating. Start at `Simulation`, `sweep` or `posse.envs`."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

from posse import _native

__version__ = _native.VERSION

# The stubs that protoc generates for Posse's protocol are `posse.v1`, in a folder of the user's.
__path__ = pkgutil.extend_path(__path__, __name__)

if TYPE_CHECKING:
    from posse import envs as envs, lab as lab
    from posse._command import main as main
    from posse._native import Grid as Grid, InputError as InputError, Survey as Survey
    from posse.beliefs import Belief as Belief, Particles as Particles
    from posse.exact import ExactFilter as ExactFilter
    from posse.guard import Guard as Guard
    from posse.methods import (
        FalseAlarm as FalseAlarm,
        FusionRule as FusionRule,
        Layer as Layer,
        Message as Message,
        MotionModel as MotionModel,
        Peer as Peer,
        Planner as Planner,
        Proposal as Proposal,
        Sensor as Sensor,
        Situation as Situation,
    )
    from posse.observations import (
        Event as Event,
        GuardAction as GuardAction,
        GuardObservation as GuardObservation,
        IntruderAction as IntruderAction,
        IntruderObservation as IntruderObservation,
        Pose as Pose,
        Reading as Reading,
        SeenGuard as SeenGuard,
        Truth as Truth,
    )
    from posse.plotting import plot as plot
    from posse.simulation import Simulation as Simulation
    from posse.sweeps import Rows as Rows, sweep as sweep
else:
    # Each name is imported when it is first used, since `posse up` starts this package once for each guard.
    _NAMES = {
        "_command": "main",
        "_native": "Grid InputError Survey",
        "beliefs": "Belief Particles",
        "exact": "ExactFilter",
        "guard": "Guard",
        "methods": "FalseAlarm FusionRule Layer Message MotionModel Peer Planner Proposal Sensor Situation",
        "observations": "Event GuardAction GuardObservation IntruderAction IntruderObservation Pose Reading SeenGuard Truth",
        "plotting": "plot",
        "simulation": "Simulation",
        "sweeps": "Rows sweep",
    }
    _MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name in ("envs", "lab"):
            return importlib.import_module(f"posse.{name}")
        if name not in _MODULES:
            raise AttributeError(f"module 'posse' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"posse.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, "envs", "lab"})
