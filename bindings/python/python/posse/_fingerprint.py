"""A hash of a method's code and of all that it names, by which a sweep knows that it would mix two versions' runs.

Source text would not do: a notebook's classes have none, and a class depends on functions and values outside it.
A pickle would not either, since it differs from one process to the next.
"""

import contextlib
import copyreg
import dis
import functools
import hashlib
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType

import numpy as np

# What Python adds to a class or a module, and no result depends on.
_IGNORED = {"__doc__", "__module__", "__qualname__", "__firstlineno__", "__slotnames__", "__static_attributes__"}


class Fingerprint:
    def __init__(self, root: object) -> None:
        self.own_modules: set[str] = set()
        """The user's modules that hold any of it, which leaves out installed libraries."""
        digest = hashlib.sha256()
        # Holding a value keeps its id from being used again.
        seen: dict[int, tuple[int, object]] = {}
        stack = [root]
        while stack:
            value = stack.pop()
            if value is None or isinstance(value, str | bytes | int | float | complex):
                text = repr(value)
            elif not isinstance(value, tuple) and id(value) in seen:
                text = f"the same as {seen[id(value)][0]}"
            else:
                if not isinstance(value, tuple):
                    seen[id(value)] = (len(seen), value)
                members = list(self._members(value))
                stack.extend(members)
                text = f"{type(value).__name__} of {len(members)}"
            digest.update(text.encode(errors="backslashreplace") + b"\0")
        self.text = digest.hexdigest()[:16]

    def _members(self, value: object) -> Iterator[object]:
        match value:
            case np.ndarray() if not value.dtype.hasobject:
                yield from (value.shape, str(value.dtype), hashlib.sha256(value.tobytes()).digest())
            case list() | tuple():
                yield from value
            case dict() | MappingProxyType():
                yield from (item for item in value.items() if item[0] not in _IGNORED)
            case set() | frozenset():
                yield from sorted(Fingerprint(item).text for item in value)
            case CodeType():
                yield from (value.co_code, value.co_consts, value.co_names)
            case CellType():
                with contextlib.suppress(ValueError):  # The cell is empty.
                    yield value.cell_contents
            case property():
                yield from (value.fget, value.fset)
            case staticmethod() | classmethod():
                yield value.__func__
            case FunctionType() if self._is_own(value.__module__):
                yield from (value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__)
                yield from self._named_by(value.__code__, value.__globals__)
            case type() if self._is_own(value.__module__):
                yield from (value.__bases__, vars(value))
            case ModuleType() if self._is_own(value.__name__):
                yield from (item for item in vars(value).items() if not item[0].startswith("__"))
            case FunctionType() | type() | ModuleType():
                yield from (getattr(value, "__module__", None), value.__name__)
            case _:
                yield from _pickled_parts(value)
        if callable(value) and not isinstance(value, type):
            yield getattr(value, "__wrapped__", None)

    def _named_by(self, code: CodeType, namespace: dict[str, object]) -> Iterator[object]:
        for instruction in dis.get_instructions(code):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                yield namespace.get(instruction.argval)
            elif instruction.opname == "IMPORT_NAME" and (file := _own_file(instruction.argval.partition(".")[0])):
                yield from (each.read_bytes() for each in _sources(file))
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from self._named_by(constant, namespace)

    def _is_own(self, module: str | None) -> bool:
        package = (module or "__main__").partition(".")[0]
        is_own = package == "__main__" or package not in sys.modules or _own_file(package) is not None
        if is_own and module in sys.modules and package != "__main__":
            self.own_modules.add(module)
        return is_own


def _pickled_parts(value: object) -> Iterator[object]:
    """What `pickle` would store of any other object. A lock or an open file counts by its type alone."""
    yield type(value)
    try:
        parts = copyreg.dispatch_table.get(type(value), lambda each: each.__reduce_ex__(4))(value)
    except Exception:  # noqa: BLE001
        return
    for part in [parts] if isinstance(parts, str) else parts:
        yield list(part) if isinstance(part, Iterator) else part


def _own_file(package: str) -> Path | None:
    """The file or the folder of a top-level module, unless that is installed or is part of Python or Posse."""
    if package in ("", "posse", "__main__") or package in sys.stdlib_module_names:
        return None
    if module := sys.modules.get(package):
        origin = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", [])), None)
    else:
        origin = getattr(importlib.util.find_spec(package), "origin", None)
    return Path(origin) if origin and not _is_installed(origin) else None


def _sources(origin: Path) -> list[Path]:
    """The files of a module, or of a whole package."""
    folder = origin.parent if origin.name == "__init__.py" else origin
    return sorted(folder.rglob("*.py")) if folder.is_dir() else [origin]


@functools.cache
def _is_installed(file: str) -> bool:
    folders = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    return any(Path(file).resolve().is_relative_to(Path(folder).resolve()) for folder in folders)
