"""Turns Python values into the JSON that a permit covers."""

import dataclasses
import datetime
import enum
import json
import math
import pathlib
import uuid
from collections.abc import Mapping
from decimal import Decimal

import pydantic
from pydantic import JsonValue

from ._errors import ArgumentError

# The server's rules and digests hold a number as a double.
_MAX_EXACT_INTEGER = 2**53
_TEXTUAL = (datetime.date, datetime.time, datetime.timedelta, uuid.UUID, pathlib.PurePath, pydantic.AnyUrl)
_ANY: pydantic.TypeAdapter[object] = pydantic.TypeAdapter(object)


def to_json(value: object, path: str) -> JsonValue:
    """Return all that value holds as JSON, or raise an ArgumentError that names its path.

    Pydantic's own serializer would not do: it leaves out excluded fields, hides secrets and
    drains iterators, so a person would approve something other than what the function gets.
    """
    match value:
        case enum.Enum():
            return to_json(value.value, path)
        case None | bool():
            return value
        case str():
            return _text(value, path)
        case int() | float() | Decimal():
            return _number(value, path)
        case list() | tuple():
            return [to_json(item, f"{path}[{i}]") for i, item in enumerate(value)]
        case set() | frozenset():
            # An approval is for one digest, which must be the same in another process.
            return sorted((to_json(item, f"{path}[]") for item in value), key=json.dumps)
        case Mapping():
            return to_object(value, path)
        case pydantic.RootModel():
            return to_json(value.root, path)
        case pydantic.BaseModel():
            return to_object(dict(iter(value)), path)
        case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return to_object({field.name: getattr(value, field.name) for field in dataclasses.fields(value)}, path)
        case _ if isinstance(value, _TEXTUAL):
            return str(_ANY.dump_python(value, mode="json"))
    raise ArgumentError(f"{path} is of type {type(value).__name__}, which cannot be sent as JSON")


def to_object(value: Mapping[str, object], path: str) -> dict[str, JsonValue]:
    """Return a mapping as a JSON object."""
    result: dict[str, JsonValue] = {}
    for key, item in value.items():
        name = to_json(key, f"a key of {path}")
        name = name if isinstance(name, str) else json.dumps(name)
        if name in result:
            raise ArgumentError(f"{path} has two keys that are both {name!r} in JSON")
        result[name] = to_json(item, f"{path}.{name}")
    return result


def _text(value: str, path: str) -> str:
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ArgumentError(f"{path} is not valid Unicode") from None
    return value


def _number(value: int | float | Decimal, path: str) -> int | float:
    if isinstance(value, Decimal):
        exact = value.is_finite() and Decimal(repr(float(value))) == value
    else:
        exact = isinstance(value, int) or math.isfinite(value)
    if not exact or not -_MAX_EXACT_INTEGER <= value <= _MAX_EXACT_INTEGER:
        raise ArgumentError(f"{path} is a number that JSON cannot hold exactly; pass it as a string")
    return int(value) if value == int(value) and not isinstance(value, float) else float(value)
