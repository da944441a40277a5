"""Experiments: a scenario played on many seeds, with some of its keys varied."""

from __future__ import annotations

import contextlib
import functools
import html
import json
import os
import pathlib
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from tqdm import tqdm

from posse import _native, _workers
from posse._checks import names, whole_number
from posse._fingerprint import Fingerprint
from posse._native import InputError
from posse._parameters import parameters_of, plain_value
from posse._scenario import Scenario, warn_of
from posse._typing import Path, Settings
from posse.methods import BuiltinSensor, Method

# The name of each value of a key, with its assignments.
_Variants: TypeAlias = list[tuple[str, list[str]]]


class Rows(list[dict[str, Any]]):
    """One dict for each run, as `pandas.DataFrame` takes them. Printing it shows the means and the ranking."""

    def __init__(self, rows: Iterable[dict[str, Any]], report: pathlib.Path, table: str) -> None:
        super().__init__(rows)
        self.report = report
        """The path of the HTML report."""
        self.table = table
        """The means and the ranking, as text."""

    def __str__(self) -> str:
        return f"{self.table}\n\nThe report is {self.report}"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


def sweep(
    scenario: Path,
    vary: Mapping[str, Iterable[Any] | Mapping[str, Settings]] | None = None,
    *,
    out: Path,
    seeds: int | None = None,
    seed: int | None = None,
    set: Settings | None = None,
    methods: Iterable[type[Method]] = (),
    metrics: str | Iterable[str] = (),
    score: bool = True,
    workers: int | None = None,
    progress: bool = True,
) -> Rows:
    """Plays every combination of the values in `vary` on the same seeds, and writes a report, as `posse sweep` does.

    Args:
        scenario: A built-in scenario's name, or the path of a scenario, a map or an experiment.
        vary: Each key's values, which may be your methods. In place of a list, a dict gives names to groups of settings.
        out: The folder for the results. The same call resumes a sweep that was stopped.
        seeds: How many seeds to play each combination on. The default is 20.
        seed: The first of them.
        set: The settings that all runs share.
        methods: Your classes that a file names.
        metrics: The columns of the table, of which the first decides what won.
        score: Whether to score the beliefs against the exact filter.
        workers: The number of processes. The default is one for each core. With 1 the runs are played in this process,
            where a debugger can stop them.
        progress: Whether to show a progress bar.
    """
    base = Scenario(scenario, seed, set, methods)
    axes = []
    originals = {}
    for key, values in (vary or {}).items():
        variants, originals[key] = _variants(base, key, values)
        axes.append((key, variants))
    seeds = None if seeds is None else whole_number("seeds", seeds, 1)
    workers = _workers.core_count() if workers is None else whole_number("workers", workers, 1, 1024)
    source = base.source()
    design = (axes, seeds, score, names(metrics), {method.kind: Fingerprint(method).text for method in base.methods})
    plan = _native.Plan(source, *design)
    warn_of(plan.remarks())

    with contextlib.closing(_native.Sweep(plan, out)) as folder:
        missing = folder.missing()
        if workers == 1:
            played = (_workers.play(plan, *run) for run in missing)
        else:
            make_plan = functools.partial(_plan_again, base, source.inputs(), design)
            own_modules = Fingerprint([base.methods, base.parameters.given]).own_modules
            pickled = _workers.pickle_by_value(make_plan, own_modules)
            played = _workers.play_in_processes(pickled, missing, max(1, min(workers, len(missing))))
        bar = tqdm(total=folder.total(), initial=folder.total() - len(missing), unit="run", disable=not progress)
        with bar, contextlib.closing(played):
            try:
                for line in played:
                    folder.add(line)
                    bar.update()
            except KeyboardInterrupt as interrupt:
                interrupt.add_note(f"The runs so far are in {out}, and the same call carries on.")
                raise
        report, table, runs = folder.finish()
    assert report, "only a shard has no report"
    rows = Rows((_row(originals, *run) for run in json.loads(runs)), report, table)
    if errors := [row["error"] for row in rows if row["error"]]:
        warn_of([f"{len(errors)} of {len(rows)} runs failed, and their rows say why; the first: {errors[0]}"])
    return rows


def _plan_again(base: Scenario, inputs: str, design: tuple[Any, ...]) -> _native.Plan:
    """A worker's plan, from the files as the parent read them."""
    return _native.Plan(base.source(inputs), *design)


def _variants(base: Scenario, key: str, values: object) -> tuple[_Variants, dict[str, object]]:
    """The variants of one key, and the numbers among its values by their names."""
    if isinstance(values, Mapping):
        return [(str(name), base.assignments_of(settings)) for name, settings in values.items()], {}
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"`{key}` needs a list of values to try, not {values!r}")
    variants = []
    numbers: dict[str, object] = {}
    for value in values:
        text = base.text_of(key, value)
        variants.append((_name_of(base, key, value), [f"{key}={text}"]))
        if isinstance(value, int | float | np.number):
            numbers[text] = value
    return variants, numbers


def _name_of(base: Scenario, key: str, value: object) -> str:
    if isinstance(value, os.PathLike):
        return str(value)
    if not isinstance(value, Method) or isinstance(value, BuiltinSensor):
        return base.text_of(key, value)
    parameters = ", ".join(f"{name}={plain_value(item)}" for name, item in parameters_of(value).items())
    return f"{value.kind}({parameters})" if parameters else value.kind


def _row(
    originals: dict[str, dict[str, object]],
    seed: int,
    varied: list[tuple[str, str]],
    summary: dict[str, Any],
    error: str | None,
) -> dict[str, Any]:
    # The summary has a field `ticks`, so a varied one is called `run.ticks`.
    values = {
        key: originals.get(key, originals.get(key.removeprefix("run."), {})).get(name, name) for key, name in varied
    }
    return {"seed": seed, **values, **summary, "error": error}
