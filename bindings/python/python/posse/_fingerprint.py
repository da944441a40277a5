"""A hash of a method's code, by which a sweep knows that it would mix the runs of two versions.

Source text would not do: a notebook's classes have none, and a class depends on the functions and constants it names.
"""

import functools
import hashlib
import sys
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, ModuleType

import numpy as np

# What Python and its decorators add to a class, and what a method's results cannot depend on.
_IGNORED = {"__doc__", "__module__", "__qualname__", "__firstlineno__", "__slotnames__", "__static_attributes__"}


def fingerprint(method_class: type) -> str:
    digest = hashlib.sha256()
    for part in _parts(method_class, {}):
        digest.update(part.encode(errors="backslashreplace") + b"\0")
    return digest.hexdigest()[:16]


def _parts(value: object, seen: dict[int, object]) -> Iterator[str]:
    """Describes `value` and all that it refers to, apart from installed libraries."""
    if value is None or isinstance(value, str | bytes | int | float | complex | range | np.generic):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield f"{value.shape} {value.dtype} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, set | frozenset):
        yield from sorted(part for item in value for part in _parts(item, seen))
    elif id(value) not in seen:
        # Holding the value keeps its id from being used again.
        seen[id(value)] = value
        for member in _members(value):
            yield from _parts(member, seen)


def _members(value: object) -> Iterator[object]:
    if isinstance(value, list | tuple):
        yield from value
    elif isinstance(value, dict):
        for key, item in value.items():
            if key not in _IGNORED:
                yield from (key, item)
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_consts, value.co_names)
    elif isinstance(value, property):
        yield value.fget
    elif isinstance(value, staticmethod | classmethod):
        yield value.__func__
    elif isinstance(value, FunctionType | type) and _is_installed(value.__module__):
        yield from (value.__qualname__, getattr(value, "__wrapped__", None))
    elif isinstance(value, FunctionType):
        yield from (value.__code__, value.__defaults__, value.__kwdefaults__)
        yield from (cell.cell_contents for cell in value.__closure__ or () if _is_filled(cell))
        yield from (value.__globals__.get(name) for name in _names(value.__code__))
    elif isinstance(value, type):
        yield from value.__bases__
        for name, member in vars(value).items():
            if name not in _IGNORED:
                yield from (name, member)
    elif isinstance(value, ModuleType):
        if not _is_installed(value.__name__):
            yield from (member for name, member in vars(value).items() if not name.startswith("__"))
    elif isinstance(value, functools.partial):
        yield from (value.func, value.args, value.keywords)
    elif not _is_installed(type(value).__module__):
        yield from (type(value), getattr(value, "__dict__", None))
    else:
        yield getattr(value, "__wrapped__", None)


def _is_filled(cell: CellType) -> bool:
    try:
        return cell.cell_contents is not None
    except ValueError:
        return False


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_installed(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    if package == "__main__":
        return False
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package == "posse" or package in sys.stdlib_module_names or "-packages" in file
