"""Results as frozen records, which give their own JSON."""

import math
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

T = TypeVar("T")


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """Serves as the base of the published results. A field's name is its key, and one that is UNSET is left out."""


def if_any(value: T | None) -> T | UnsetType:
    """Return a value for a field whose key is to be left out, and not null, where there is none."""
    return UNSET if value is None else value


def as_json(record: Record) -> dict[str, Any]:
    """Return a record as lists, dicts, strings and numbers. Strict JSON has no infinity, so None stands for it."""
    return _plain(record)


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return float(value) + 0.0 if math.isfinite(value) else None  # adding 0.0 turns −0.0 into 0.0
    if isinstance(value, msgspec.Struct):
        pairs = zip(value.__struct_encode_fields__, msgspec.structs.astuple(value), strict=True)
        return {key: _plain(each) for key, each in pairs if each is not UNSET}
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if hasattr(value, "_asdict"):  # msgspec would write a named tuple, such as an interval, as a list
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
