"""A method's parameters on their way through a scenario, which holds only plain values and writes 1.0 as 1."""

import copy
import inspect
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from posse._fingerprint import Fingerprint
from posse._native import InputError
from posse.methods import Method


class Parameters:
    """Remembers the Python value behind each plain one, so that a constructor gets what its caller gave."""

    def __init__(self) -> None:
        self.given: list[tuple[type[Method], str, object, object]] = []
        """The class, the parameter's name, the plain value and the original."""

    def to_plain(self, method_class: type[Method], parameters: Mapping[str, object]) -> dict[str, object]:
        plain = {name: plain_value(value) for name, value in parameters.items()}
        self.given.extend((method_class, name, plain[name], value) for name, value in parameters.items())
        return plain

    def from_plain(self, method_class: type[Method], plain: Mapping[str, object]) -> dict[str, Any]:
        """The arguments for one instance. They are copies, so that no two guards share a list."""
        signature = inspect.signature(method_class.__init__)
        try:
            signature.bind(None, **plain)
        except TypeError as error:
            raise InputError(f"{method_class.__name__}: {error}") from None
        arguments = {}
        for name, value in plain.items():
            originals = (original for *key, original in self.given if key == [method_class, name, value])
            original = next(originals, value)
            is_whole = original is value and type(value) is int
            is_float = is_whole and name in signature.parameters and _takes_float(signature.parameters[name])
            arguments[name] = float(original) if is_float else copy.deepcopy(original)  # type: ignore[arg-type]
        return arguments


def parameters_of(method: Method) -> dict[str, object]:
    """The arguments that `method` was constructed with, by name."""
    args, kwargs = method._arguments
    names = list(inspect.signature(type(method).__init__).parameters)[1:]
    parameters = dict(zip(names, args, strict=False)) | kwargs
    if "kind" in parameters:
        raise InputError(f"{type(method).__name__} has a parameter called `kind`, which in a scenario names the class")
    if changed := _changed_attributes(method):
        raise InputError(
            f"{type(method).__name__}.{changed[0]} has changed since the constructor ran, and Posse makes its own "
            "instances from the constructor's arguments; make it one of those"
        )
    return parameters


def _changed_attributes(method: Method) -> list[str]:
    """Two new instances tell an attribute that has been changed from one that is different every time."""
    args, kwargs = method._arguments
    given, first, second = (
        {name: Fingerprint(value).text for name, value in vars(each).items() if name not in ("_arguments", "_rng")}
        for each in (method, type(method)(*args, **kwargs), type(method)(*args, **kwargs))
    )
    return [name for name in given if given[name] != first.get(name) == second.get(name)]


def plain_value(value: object) -> object:
    """`value` as a scenario can hold it. Anything else, such as an array or a function, becomes a name with a hash."""
    match value:
        case np.generic():
            return plain_value(value.item())
        case bool() | str():
            return value
        case int() | float() if math.isfinite(value) and abs(value) < 1e15:
            return value
        case None | int() | float():
            return repr(value)
        case list() | tuple():
            return [plain_value(item) for item in value]
        case dict():
            return {str(key): plain_value(item) for key, item in value.items()}
        case _:
            return f"{getattr(value, '__name__', type(value).__name__)} {Fingerprint(value).text[:8]}"


def _takes_float(parameter: inspect.Parameter) -> bool:
    return isinstance(parameter.default, float) or parameter.annotation in (float, "float")
