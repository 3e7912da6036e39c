"""Packed columns to and from protobuf's wire format, a whole array at a time.

Protobuf's own containers would make a Python object of every number.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_VARINT, _FIXED64, _LENGTH_DELIMITED, _FIXED32 = 0, 1, 2, 5
_MOST_VARINT_BYTES = 5


def _varint(value: int) -> bytes:
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])


def _read_varint(data: memoryview, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, at
        shift += 7


def _field(number: int, payload: bytes) -> bytes:
    return _varint(number << 3 | _LENGTH_DELIMITED) + _varint(len(payload)) + payload


def pack_floats(number: int, values: NDArray[np.float32]) -> bytes:
    return _field(number, values.astype("<f4", copy=False).tobytes())


def pack_uints(number: int, values: NDArray[np.uint32]) -> bytes:
    flat = values.ravel()
    groups = np.empty((flat.size, _MOST_VARINT_BYTES), np.uint8)
    used = np.ones(groups.shape, bool)
    for place in range(_MOST_VARINT_BYTES):
        rest = flat >> 7 * place
        groups[:, place] = rest & 0x7F | (rest >= 0x80).astype(np.uint8) << 7
        if place:
            used[:, place] = rest > 0
    return _field(number, groups[used].tobytes())


def unpack_uints(payload: bytes) -> NDArray[np.uint32]:
    data = np.frombuffer(payload, np.uint8)
    ends = np.flatnonzero(data < 0x80)
    lengths = np.diff(ends, prepend=-1)
    values = data[ends].astype(np.uint32)
    for back in range(1, int(lengths.max(initial=0))):
        longer = np.flatnonzero(lengths > back)
        values[longer] = values[longer] << 7 | data[ends[longer] - back] & 0x7F
    return values


def _walk(message: bytes) -> Iterator[tuple[int, int | memoryview]]:
    """Each whole number and each run of bytes, with its field number."""
    data = memoryview(message)
    at = 0
    while at < len(data):
        tag, at = _read_varint(data, at)
        number, kind = tag >> 3, tag & 7
        if kind == _VARINT:
            value, at = _read_varint(data, at)
            yield number, value
        elif kind == _LENGTH_DELIMITED:
            size, at = _read_varint(data, at)
            yield number, data[at : at + size]
            at += size
        else:
            at += {_FIXED64: 8, _FIXED32: 4}[kind]


def split_fields(message: bytes) -> tuple[dict[int, bytes], dict[int, int]]:
    """A message's packed columns and its whole numbers, by field number."""
    columns: dict[int, bytes] = {}
    numbers: dict[int, int] = {}
    for number, value in _walk(message):
        if isinstance(value, int):
            numbers[number] = value
        else:
            columns[number] = columns.get(number, b"") + value
    return columns, numbers


def read_strings(message: bytes, number: int) -> tuple[str, ...]:
    values = (value for each, value in _walk(message) if each == number)
    return tuple(str(value, "utf-8") for value in values if not isinstance(value, int))
