"""A guess at what each column of a table is for, from its first rows."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress
from bayesdec_gui.io.readers.cells import (
    MOST_CLASSES,
    Labels,
    Numbers,
    cleaned,
    holds_numbers,
    natural_order,
    no_category,
)
from bayesdec_gui.io.readers.layout import folded
from bayesdec_gui.io.readers.table import Table

Role = Literal["class", "number", "category", "unused"]

_LABEL_NAMES = re.compile(r"\b(label|class|truth|true|obs|outcome|target|y|species|diagnosis|status|disease)\b")
_GUESS_NAMES = re.compile(r"\b(pred|predicted|prediction|fold|resample|split)\b")
_SCORE_NAMES = re.compile(r"score|marker|prob|logit|pred|\brisk\b|^p\b")
_ID_NAMES = re.compile(r"id$|^(row|index|no|nr|#|unnamed.*)$")
_WRAPPING = re.compile(r"^\W*(p|prob|proba|probability|pred|score|logit|log ?p|log ?prob|class)(?![a-z])[\W_]*|\)$")
_NEGATIVE = {"0", "-1", "no", "n", "false", "f", "negative", "neg", "good", "control", "healthy", "normal", "benign"}
_NEGATIVE |= {"legit", "legitimate", "genuine", "ok", "ham", "well", "absent", "alive"}


class Guess(NamedTuple):
    roles: list[Role]
    scores: bool
    """Whether the numbers are a classifier's scores, rather than measurements."""


def labels_in(table: Table, position: int, progress: Progress) -> dict[str, int]:
    """How often each label stands in the whole column."""
    reader, counts = Labels(table, position, MOST_CLASSES), np.zeros(MOST_CLASSES + 1, np.intp)
    for batch in table.batches(progress):
        counts += np.bincount(reader(batch) + 1, minlength=len(counts))
    found = dict(zip(reader.texts, counts[1:].tolist(), strict=False))
    return {text: found[text] for text in natural_order(reader.texts) if text.casefold() not in no_category(table)}


def values_in(table: Table, position: int) -> dict[str, int]:
    """How often each text stands in the first rows."""
    found: dict[str, tuple[str, int]] = {}
    for value, times in table.head[str(position)].head(1000).drop_nulls().value_counts(sort=True).iter_rows():
        if (text := cleaned(value)) and text.casefold() not in no_category(table):
            spelling, so_far = found.get(text.casefold(), (text, 0))
            found[text.casefold()] = spelling, so_far + times
    counts = dict(found.values())
    return {text: counts[text] for text in natural_order(list(counts))}


def useless(table: Table, position: int) -> str:
    """Why the column is no evidence, if it is not."""
    if (numeric := holds_numbers(table, position)) is None:
        return "its first rows are empty"
    values = values_in(table, position)
    distinct = len(values) == sum(values.values())
    if not numeric and len(values) > max(20, sum(values.values()) / 2):
        return "nearly every row has a text of its own"
    if table.header and not table.given[position] and distinct:
        return "it has no name and only numbers the rows"
    return ""


def is_an_id(table: Table, position: int) -> bool:
    values = values_in(table, position) if _ID_NAMES.search(folded(table.names[position])) else {}
    return len(values) > sum(values.values()) / 2 and not any(set(text) & set(".,") for text in values)


def class_of(column: str, classes: Sequence[str]) -> str | None:
    names = {folded(name): name for name in classes}
    return names.get(folded(column)) or names.get(_WRAPPING.sub("", folded(column)).strip())


def class_columns(table: Table, label: int, classes: Sequence[str]) -> dict[int, str]:
    """The columns named after the classes, if there is just one for each."""
    named = {j: name for j, column in enumerate(table.names) if j != label and (name := class_of(column, classes))}
    if len(classes) < 2 or sorted(named.values()) != sorted(classes):
        return {}
    # A class with no cases shows only by its column, which lies among the others.
    between = range(min(named), max(named) + 1)
    return {j: named.get(j, table.names[j]) for j in between if j in named or (j != label and holds_numbers(table, j))}


def classes_of(columns: Sequence[str], labels: Sequence[str]) -> list[str]:
    """The class of each column. One that matches no label is a class with no cases."""
    classes = [class_of(column, labels) or column for column in columns]
    if lacking := [name for name in labels if name not in classes and name.casefold() not in ("na", "nan", "n/a")]:
        listing = ", ".join(f"“{column}”" for column in columns[:12])
        raise ScenarioError(f"no column of scores is named after the class “{lacking[0]}”; they are {listing}")
    return classes


def likely_positive(values: dict[str, int]) -> str | None:
    """The label that does not read as a no, or else the rarer one."""
    return min(reversed(values), key=lambda text: (text.casefold() in _NEGATIVE, values[text]), default=None)


def guess(table: Table, label: int | None = None, scores: bool | None = None) -> Guess:
    """The label's column and the kind of evidence are guessed too, unless they are given."""
    columns, rows = range(len(table.names)), min(len(table.head), 1000)
    values, numeric = [values_in(table, j) for j in columns], [holds_numbers(table, j) for j in columns]
    names = list(map(folded, table.names))

    def as_label(j: int) -> tuple[bool, ...]:
        few, named = 0 < len(values[j]) <= min(100, max(rows / 2, 2)), bool(_LABEL_NAMES.search(names[j]))
        classes = few and bool(class_columns(table, j, list(values[j])))
        return (
            few,
            not _GUESS_NAMES.search(names[j]),
            named,
            classes,
            len(values[j]) > 1,
            not numeric[j],
            len(values[j]) == 2,
        )

    label = max(columns, key=as_label) if label is None else label
    ids = [j for j in columns if is_an_id(table, j)]
    evidence = [j for j in columns if j not in (label, *ids) and not useless(table, j)]
    numbers = [j for j in evidence if numeric[j] and (len(values[j]) > 2 or len(evidence) == 1)]
    likely = [j for j in numbers if _SCORE_NAMES.search(names[j])] or [j for j in numbers if _is_a_share(table, j)]
    score_columns = list(class_columns(table, label, list(values[label])))
    if scores is None:
        scores = bool(score_columns) or (len(values[label]) <= 2 and 1 in (len(numbers), len(likely)))
    roles: list[Role] = ["unused"] * len(names)
    for j in (
        (score_columns or (likely or numbers)[:1])
        if scores
        else [j for j in evidence if not _GUESS_NAMES.search(names[j])]
    ):
        roles[j] = "number" if numeric[j] else "category"
    roles[label] = "class"
    return Guess(roles, scores)


def _is_a_share(table: Table, position: int) -> bool:
    try:
        values = Numbers(table, position, finite=False)(table.head)
    except ScenarioError:
        return False
    return bool(np.all((values >= 0) & (values <= 1), where=~np.isnan(values)))
