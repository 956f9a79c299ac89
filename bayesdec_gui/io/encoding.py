"""Numbers and names as strict JSON, and as CSV that a spreadsheet will not run."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from bayesdec_gui.core.decision.rule_1d import Rule1D

Json = dict[str, Any]


def finite(value: float) -> float | None:
    return float(value) + 0.0 if math.isfinite(value) else None


def named(names: Sequence[str], values: Iterable[float]) -> Json:
    # Under the confidence rule, `reject` is the last name and has no risk.
    return {name: finite(value) for name, value in zip(names, values, strict=False)}


def json_text(document: Json) -> str:
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def results_csv(document: Json) -> bytes:
    """One value a row, under the same keys as in the JSON."""
    return csv_bytes([("section", "item", "quantity", "name", "action", "value"), *_rows(document)])


def _rows(document: Json) -> Iterator[list[object]]:
    for section, content in document.items():
        for item, entry in enumerate(content, start=1) if isinstance(content, list) else [("", content)]:
            for keys, value in leaves(entry):
                if value is None and keys[0] in ("from", "to"):
                    value = -math.inf if keys[0] == "from" else math.inf
                yield [section, item, *keys, *[""] * (3 - len(keys)), value]


def leaves(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from leaves(child, (*keys, key))
    elif isinstance(value, list):
        yield from leaves({str(position): child for position, child in enumerate(value, start=1)}, keys)
    else:
        yield keys, value


def as_text_cell(text: str) -> str:
    """The text, with an apostrophe first if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    def cell(value: object) -> object:
        if isinstance(value, float) and not math.isfinite(value):
            return "" if math.isnan(value) else "−∞" if value < 0 else "∞"
        return as_text_cell(value) if isinstance(value, str) else value

    text = io.StringIO()
    csv.writer(text).writerows([cell(value) for value in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8


def threshold_entries(line: Rule1D) -> list[Json]:
    actions = line.policy.actions
    return [{"at": each.at, "below": actions[each.below], "above": actions[each.above]} for each in line.thresholds]
