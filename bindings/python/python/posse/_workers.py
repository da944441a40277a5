"""Plays a sweep's runs in worker processes, since the threads of one process would queue for Python's lock."""

import functools
import itertools
import pickle
import signal
import sys
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait

import cloudpickle
import loky

from posse import _native
from posse._native import InputError

# A worker whose parent has been killed ends after this many idle seconds.
_IDLE_SECONDS = 10
# Each worker has a core to itself, so NumPy's libraries must not start threads for the others.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

# In a worker: the function that makes the plan.
_pickled = b""


def core_count() -> int:
    return int(loky.cpu_count())


def play(plan: _native.Plan, arm: int, seed: int) -> str:
    """Returns the run as a line of the journal."""
    try:
        return plan.play(arm, seed)
    except Exception as error:
        error.add_note(f"This happened in the sweep's run with seed {seed}" + f", {plan.describe(arm)}".rstrip(", "))
        raise


def pickle_by_value(make_plan: Callable[[], _native.Plan], own_modules: Iterable[str]) -> bytes:
    """A worker that imported the user's modules would miss what has been changed in memory, or on disk, since."""
    modules = [sys.modules[name] for name in {*own_modules} - cloudpickle.list_registry_pickle_by_value()]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(make_plan))
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"a method names something that no worker can be sent ({error}); pass workers=1") from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def play_in_processes(make_plan: bytes, runs: Iterable[tuple[int, int]], workers: int) -> Generator[str, None, None]:
    """Yields each run as it ends. Closing the generator ends the workers at once."""
    executor = loky.ProcessPoolExecutor(
        workers, timeout=_IDLE_SECONDS, initializer=_start, initargs=(make_plan,), env=_ONE_THREAD
    )
    queue = iter(runs)
    pending: set[Future[str]] = set()
    try:
        while True:
            pending.update(executor.submit(_play, *run) for run in itertools.islice(queue, 2 * workers - len(pending)))
            if not pending:
                return
            done, pending = wait(pending, return_when=FIRST_COMPLETED)
            # The runs that succeeded are saved before a failure is raised.
            for future in sorted(done, key=lambda future: future.exception() is not None):
                yield future.result()
    finally:
        executor.shutdown(kill_workers=bool(pending))


def _start(pickled: bytes) -> None:
    global _pickled
    _pickled = pickled
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _play(arm: int, seed: int) -> str:
    try:
        return play(_plan(), arm, seed)
    except Exception as error:
        try:
            cloudpickle.loads(cloudpickle.dumps(error))
        except Exception:  # noqa: BLE001
            # The parent could not rebuild this exception, and would lose its traceback too.
            raise RuntimeError(f"{type(error).__name__}: {error}") from error
        raise


@functools.cache
def _plan() -> _native.Plan:
    """Made during a run and not in `_start`, so that an exception reaches the parent."""
    plan: _native.Plan = cloudpickle.loads(_pickled)()
    return plan
