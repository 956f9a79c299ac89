"""Encodes results as strict JSON, and as CSV in which a spreadsheet will take nothing for a formula."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

Json = dict[str, Any]


def finite_or_none(value: float) -> float | None:
    """Return the value as a plain float, or None if it is infinite or NaN. Adding 0.0 turns −0.0 into 0.0."""
    return float(value) + 0.0 if math.isfinite(value) else None


def by_name(names: Sequence[str], values: Iterable[float]) -> Json:
    """Pair names with numbers as a JSON object, with None for a number that is not finite."""
    # Under the confidence rule, `reject` is the last name and has no risk.
    if isinstance(values, np.ndarray) and np.isfinite(values).all():  # far quicker for a large matrix's rows
        return dict(zip(names, (values + 0.0).tolist(), strict=False))
    return {name: finite_or_none(value) for name, value in zip(names, values, strict=False)}


def json_text(document: Json) -> str:
    """Return the document as indented, strict JSON that ends in a newline."""
    # The json module indents in pure Python, which takes seconds for a large matrix.
    return msgspec.json.format(json.dumps(document, allow_nan=False), indent=2) + "\n"


def results_csv(document: Json) -> bytes:
    """Return the results as CSV with one value in each row, under the same keys as in the JSON."""
    return csv_bytes([("section", "item", "quantity", "name", "action", "value"), *_rows(document)])


def _rows(document: Json) -> Iterator[list[object]]:
    """Yield a row for each value: its section, its item's number if the section is a list, three keys, and itself.

    Any further keys are joined to the third.
    """
    for section, content in document.items():
        items = enumerate(content, start=1) if isinstance(content, list) else [("", content)]
        for item, entry in items:
            for keys, value in leaves(entry):
                if value is None and keys[0] in ("from", "to"):  # the open end of a region
                    value = -math.inf if keys[0] == "from" else math.inf
                first, second, *others = *keys, "", ""
                yield [section, item, first, second, " ".join(filter(None, others)), value]


def leaves(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield the path of keys to each plain value in nested JSON, and the value. A list's keys are "1", "2"…"""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from leaves(child, (*keys, key))
    elif isinstance(value, list):
        yield from leaves({str(position): child for position, child in enumerate(value, start=1)}, keys)
    else:
        yield keys, value


def escape_formula(text: str) -> str:
    """Return the text, with an apostrophe first if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_bytes(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    """Return the rows as UTF-8 CSV, with NaN as an empty cell, infinity as ∞, and formulas escaped."""

    def cell(value: object) -> object:
        if isinstance(value, float) and not math.isfinite(value):
            if math.isnan(value):
                return ""
            return "−∞" if value < 0 else "∞"
        return escape_formula(value) if isinstance(value, str) else value

    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([cell(value) for value in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the byte order mark to read UTF-8
