"""Messages from JSON files, by the rules of the `salvo` program."""

import base64
import difflib
import math
import re
import struct
from collections.abc import Collection
from decimal import Decimal, InvalidOperation
from os import PathLike
from typing import Any, TypeVar

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from salvo._json_text import LineError, Value, lines_of, parse_file

M = TypeVar("M", bound=Message)

_INTEGER_RANGES = {
    FieldDescriptor.CPPTYPE_INT32: (-(2**31), 2**31 - 1),
    FieldDescriptor.CPPTYPE_INT64: (-(2**63), 2**63 - 1),
    FieldDescriptor.CPPTYPE_UINT32: (0, 2**32 - 1),
    FieldDescriptor.CPPTYPE_UINT64: (0, 2**64 - 1),
}
_REAL_OVERFLOWS = {
    FieldDescriptor.CPPTYPE_FLOAT: 2.0**128 - 2.0**103,
    FieldDescriptor.CPPTYPE_DOUBLE: math.inf,
}
_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]*")
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE | re.ASCII)


def quoted(text: str) -> str:
    """A file's text for a message: short, and without control characters."""
    shown = "".join(c if c.isprintable() else "?" for c in text[:60])
    return f'"{shown}..."' if len(text) > 60 else f'"{shown}"'


def suggest(misspelt: str, names: Collection[str]) -> str:
    def bare(name: str) -> str:
        return re.sub(r"[-_ ]", "", name[:100].lower())

    written = bare(misspelt)
    by_bare = {bare(name): name for name in names}
    # A missing unit or prefix is likelier than several typos.
    clipped = [
        name
        for name in by_bare
        if min(len(name), len(written)) >= 3
        and (name.startswith(written) or name.endswith(written) or written.startswith(name))
    ]
    near = (
        difflib.get_close_matches(written, by_bare, 1, 0.85)
        or clipped
        or difflib.get_close_matches(written, by_bare, 1, 0.7)
    )
    if near:
        return f"did you mean {quoted(by_bare[near[0]])}?"
    return "it has " + (", ".join(quoted(name)[1:-1] for name in names) or "none")


def _fault(value: Value, path: str, cause: str) -> LineError:
    return LineError(value.line, f"{path}: {cause}" if path else cause)


def _integer(text: str, low: int, high: int) -> int | None:
    try:
        number = Decimal(text) if _DECIMAL.fullmatch(text) else None
    except InvalidOperation:
        return None
    if number is None or not low <= number <= high or number != number.to_integral_value():
        return None
    return int(number)


def _ready_to_narrow(text: str) -> float:
    """A double that rounds to the text's nearest float.

    The nearest double can lie exactly between two floats when the text does not. One with an odd
    last bit never does, so an inexact value goes to its odd neighbour.
    """
    nearest = float(text)
    is_odd = struct.pack("<d", nearest)[0] % 2
    if is_odd or nearest == 0 or math.isinf(nearest) or Decimal(text) == Decimal(nearest):
        return nearest
    return math.nextafter(nearest, math.inf if Decimal(text) > Decimal(nearest) else -math.inf)


def _scalar(value: Value, field: Any, path: str) -> int | float | str | bytes:
    text = value.text
    if field.cpp_type in _INTEGER_RANGES:
        low, high = _INTEGER_RANGES[field.cpp_type]
        if (integer := _integer(text, low, high)) is not None:
            return integer
        cause = f"expected a whole number from {low} to {high}"
    elif field.cpp_type in _REAL_OVERFLOWS:
        cause = "expected a number"
        if _NOT_FINITE.fullmatch(text):
            return float(text)
        if _DECIMAL.fullmatch(text):
            is_single = field.cpp_type == FieldDescriptor.CPPTYPE_FLOAT
            real = _ready_to_narrow(text) if is_single else float(text)
            if abs(real) < _REAL_OVERFLOWS[field.cpp_type]:
                return real
            cause = "the number is too large"
    elif field.cpp_type == FieldDescriptor.CPPTYPE_BOOL:
        if text in ("true", "false"):
            return text == "true"
        cause = "expected true or false"
    elif field.cpp_type == FieldDescriptor.CPPTYPE_ENUM:
        for member in field.enum_type.values:
            if text in (member.name, str(member.number)):
                return int(member.number)
        hint = suggest(text, list(field.enum_type.values_by_name))
        cause = f"{field.enum_type.name} has no such value; {hint}"
    elif field.type == FieldDescriptor.TYPE_BYTES:
        digits = text.rstrip("=")
        if value.kind == "string" and _BASE64.fullmatch(digits) and len(digits) % 4 != 1:
            return base64.urlsafe_b64decode(digits + "=" * (-len(digits) % 4))
        cause = "expected base64 in quotes"
    elif value.kind == "string":
        return text
    else:
        cause = "expected text in quotes"
    is_shown = value.kind not in ("object", "list") and "seed" not in field.name
    raise _fault(value, path, f"found {quoted(text)}, but {cause}" if is_shown else cause)


def _fill_field(message: Message, field: Any, value: Value, path: str) -> None:
    target = getattr(message, field.name)
    if field.message_type and field.message_type.GetOptions().map_entry:
        if value.kind != "object":
            raise _fault(value, path, "expected an object {...} of keys and their values")
        value_field = field.message_type.fields_by_name["value"]
        for key, item in zip(value.keys, value.items, strict=True):
            here = f"{path}[{quoted(key.text)}]"
            if key.text in target:
                raise _fault(key, here, "this key is given twice")
            if value_field.message_type:
                _fill(target[key.text], item, here)
            else:
                target[key.text] = _scalar(item, value_field, here)
    elif field.is_repeated:
        if value.kind != "list":
            raise _fault(value, path, "expected a list [...]")
        for index, item in enumerate(value.items):
            if field.message_type:
                _fill(target.add(), item, f"{path}[{index}]")
            else:
                target.append(_scalar(item, field, f"{path}[{index}]"))
    elif field.message_type:
        _fill(target, value, path)
    else:
        setattr(message, field.name, _scalar(value, field, path))


def _fill(message: Message, value: Value, path: str) -> None:
    kind = message.DESCRIPTOR
    if value.kind != "object":
        raise _fault(value, path, f"expected an object {{...}} with the fields of {kind.name}")
    message.SetInParent()
    seen = set()
    for key, item in zip(value.keys, value.items, strict=True):
        field = kind.fields_by_name.get(key.text) or kind.fields_by_camelcase_name.get(key.text)
        if field is None:
            if ":" in key.text:  # It runs on into its value, which may be a seed.
                cause = "a field's name has a colon in it; close its quote before the colon"
                raise _fault(key, path, cause)
            hint = suggest(key.text, [each.name for each in kind.fields])
            raise _fault(key, path, f"{kind.name} has no field {quoted(key.text)}; {hint}")
        here = f"{path}.{field.name}" if path else field.name
        if field.name in seen:
            raise _fault(key, here, "this field is given twice")
        seen.add(field.name)
        if item.kind == "word" and item.text == "null":
            continue
        if field.containing_oneof and (rival := message.WhichOneof(field.containing_oneof.name)):
            raise _fault(key, here, f"only one of {rival} and {field.name} may be given")
        _fill_field(message, field, item, here)


def to_message(value: Value, message_type: type[M], path: str | PathLike[str]) -> M:
    message = message_type()
    with lines_of(path):
        _fill(message, value, "")
    return message


def read_json(path: str | PathLike[str], message_type: type[M]) -> M:
    """Reads a request or a weapon file (a `v1.Setup`) as the `salvo` program does.

    Comments, trailing commas, UTF-16 and camelCase are allowed. Raises `FileError`.
    """
    return to_message(parse_file(path), message_type, path)
