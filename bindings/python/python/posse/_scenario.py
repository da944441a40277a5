"""Turns a scenario, Python values for its keys and the user's classes into what the command line would give."""

import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from posse import _native
from posse._adapters import registration
from posse._checks import whole_number
from posse._native import InputError
from posse._parameters import Parameters, parameters_of
from posse._typing import Path, Settings
from posse.methods import BuiltinSensor, Method


class Scenario:
    """Unlike a `Source`, it can be sent to another process."""

    def __init__(
        self, name: Path, seed: int | None, settings: Settings | None, methods: Iterable[type[Method]]
    ) -> None:
        self.name = os.fspath(name)
        self.seed = None if seed is None else whole_number("seed", seed, 0)
        self.methods = list(methods)
        self.parameters = Parameters()
        self.assignments = self.assignments_of(settings or {})

    def source(self, inputs: str | None = None) -> _native.Source:
        return _native.Source(self.name, self.assignments, self.seed, register(self.methods, self.parameters), inputs)

    def assignments_of(self, settings: Settings) -> list[str]:
        """Each setting as `KEY=VALUE`. The classes that the values name are added to the methods."""
        if not isinstance(settings, Mapping):
            raise InputError(f"settings are a dict such as {{'radio.loss': 0.2}}, not {settings!r}")
        return [f"{key}={self.text_of(key, value)}" for key, value in settings.items()]

    def text_of(self, key: str, value: object) -> str:
        """A value as `--set` takes it, where a string needs no quotes."""
        if isinstance(value, str):
            return value
        if isinstance(value, type):
            return self._kind_of(value)
        try:
            return self._toml(value)
        except TypeError as error:
            raise InputError(f"{key}: {error}") from None

    def _toml(self, value: object) -> str:
        match value:
            case np.ndarray() | np.generic():
                return self._toml(value.tolist())
            case os.PathLike():
                return self._toml(os.fspath(value))
            case bool() | str():
                return json.dumps(value, ensure_ascii=False)
            case int() | float():
                return repr(value)
            case type():
                return self._toml({"kind": value})
            case BuiltinSensor():
                return self._toml(value.spec)
            case Method():
                return self._toml({"kind": type(value), **parameters_of(value)})
            case {"kind": type() as method_class, **parameters}:
                kind = self._kind_of(method_class)
                named = {str(name): item for name, item in parameters.items()}
                return self._toml({"kind": kind, **self.parameters.to_plain(method_class, named)})
            case Mapping():
                entries = (f"{self._key(str(key))} = {self._toml(item)}" for key, item in value.items())
                return "{" + ", ".join(entries) + "}"
            case list() | tuple() | range():
                return "[" + ", ".join(self._toml(item) for item in value) + "]"
            case _:
                raise TypeError(f"a scenario cannot hold {value!r}")

    def _key(self, key: str) -> str:
        return key if key.isascii() and key.isidentifier() else self._toml(key)

    def _kind_of(self, method_class: type[Method]) -> str:
        _, kind, _ = registration(method_class, self.parameters)
        self.methods.append(method_class)
        return kind


def register(
    methods: Iterable[type[Method]], parameters: Parameters | None = None
) -> list[tuple[str, str, Callable[[str], object]]]:
    registrations = [registration(method, parameters or Parameters()) for method in dict.fromkeys(methods)]
    kinds = [(role, kind) for role, kind, _ in registrations]
    for role, kind in kinds:
        if kinds.count((role, kind)) > 1:
            raise InputError(f"two classes are the {role} `{kind}`; give one another `kind`")
    return registrations


def warn_of(remarks: list[str], stacklevel: int = 3) -> None:
    """Shows what the command would print about a map, as warnings at the user's call."""
    for remark in remarks:
        warnings.warn(remark.removeprefix("warning: "), stacklevel=stacklevel)
