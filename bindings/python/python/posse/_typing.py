"""The package's type aliases."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Point: TypeAlias = Sequence[float] | Floats
Path: TypeAlias = str | os.PathLike[str]
# Scenario keys with their values, as `--set` takes them.
Settings: TypeAlias = Mapping[str, Any]
