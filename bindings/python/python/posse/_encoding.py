"""An array as the bytes of a radio message: a byte for its type, its shape, and its little-endian values.

NumPy's own format would add over a hundred bytes to each message, and so to the traffic that a sweep compares.
"""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from posse._native import InputError

# The limit of the protocol.
MAX_BYTES = 1 << 20
# The index of a type is its code on the wire.
_TYPES = [
    np.dtype(f"<{code}")
    for code in ["b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
]


def encode(what: str, value: object) -> bytes:
    try:
        array = np.asarray(value)
        code = _TYPES.index(array.dtype.newbyteorder("<"))
    except ValueError:
        raise InputError(f"{what} must be one array of numbers, not a {type(value).__name__}") from None
    data = struct.pack(f"<BB{array.ndim}I", code, array.ndim, *array.shape) + array.astype(_TYPES[code]).tobytes()
    if len(data) > MAX_BYTES:
        raise InputError(f"{what} takes {len(data)} bytes, and the limit is {MAX_BYTES}")
    return data


def decode(data: bytes) -> NDArray[Any] | None:
    """Returns `None` for bytes that `encode` did not make."""
    try:
        shape = struct.unpack_from(f"<{data[1]}I", data, 2)
        return np.frombuffer(data, _TYPES[data[0]], offset=2 + 4 * len(shape)).reshape(shape).copy()
    except (IndexError, ValueError, struct.error):
        return None
