"""Guesses what each column of a table is for, from its name and its first rows."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress
from bayesdec_gui.io.readers.cells import (
    MOST_CLASSES,
    LabelReader,
    NumberReader,
    clean_label,
    holds_numbers,
    missing_label_texts,
    natural_order,
)
from bayesdec_gui.io.readers.layout import normalise_name
from bayesdec_gui.io.readers.table import Table

Role = Literal["class", "number", "category", "unused"]

_LABEL_NAMES = re.compile(r"\b(label|class|truth|true|obs|outcome|target|y|species|diagnosis|status|disease)\b")
_MODEL_OUTPUT_NAMES = re.compile(r"\b(pred|predicted|prediction|fold|resample|split)\b")
_SCORE_NAMES = re.compile(r"score|marker|prob|logit|pred|\brisk\b|^p\b")
_ID_NAMES = re.compile(r"id$|^(row|index|no|nr|#|unnamed.*)$")
# What surrounds a class's name in the name of its column of scores, as in "P(cat)" or "prob_cat".
_SCORE_AFFIXES = re.compile(
    r"^\W*(p|prob|proba|probability|pred|score|logit|log ?p|log ?prob|class)(?![a-z])[\W_]*|\)$"
)
_NEGATIVE_LABELS = {
    "0",
    "-1",
    "no",
    "n",
    "false",
    "f",
    "negative",
    "neg",
    "good",
    "control",
    "healthy",
    "normal",
    "benign",
}
_NEGATIVE_LABELS |= {"legit", "legitimate", "genuine", "ok", "ham", "well", "absent", "alive"}


class Guess(NamedTuple):
    """Holds the guessed role of each column, and the kind of evidence in the table."""

    roles: list[Role]
    scores: bool
    """Whether the numbers are a classifier's scores, rather than measurements."""


def count_labels(table: Table, position: int, progress: Progress) -> dict[str, int]:
    """Count each label in a whole column. The labels are in natural order, without those that mean "missing"."""
    reader, counts = LabelReader(table, position, MOST_CLASSES), np.zeros(MOST_CLASSES + 1, np.intp)
    for batch in table.batches(progress):
        counts += np.bincount(reader(batch) + 1, minlength=len(counts))
    count_of = dict(zip(reader.texts, counts[1:].tolist(), strict=False))  # the first count is of empty cells
    return {
        text: count_of[text]
        for text in natural_order(reader.texts)
        if text.casefold() not in missing_label_texts(table)
    }


def count_first_values(table: Table, position: int) -> dict[str, int]:
    """Count each value in a column's first 1,000 rows, in natural order and without those that mean "missing".

    Values that differ only in letter case count as one.
    """
    spelling_and_count: dict[str, tuple[str, int]] = {}
    for value, count in table.head[str(position)].head(1000).drop_nulls().value_counts(sort=True).iter_rows():
        if (text := clean_label(value)) and text.casefold() not in missing_label_texts(table):
            spelling, so_far = spelling_and_count.get(text.casefold(), (text, 0))
            spelling_and_count[text.casefold()] = spelling, so_far + count
    counts = dict(spelling_and_count.values())
    return {text: counts[text] for text in natural_order(list(counts))}


def why_unusable(table: Table, position: int) -> str:
    """Return the reason why a column cannot be evidence, or an empty text if it can."""
    if (numeric := holds_numbers(table, position)) is None:
        return "its first rows are empty"
    values = count_first_values(table, position)
    all_distinct = len(values) == sum(values.values())
    if not numeric and len(values) > max(20, sum(values.values()) / 2):
        return "nearly every row has a text of its own"
    if table.header and not table.original_names[position] and all_distinct:
        return "it has no name and only numbers the rows"
    return ""


def is_an_id(table: Table, position: int) -> bool:
    """Return whether a column looks like an identifier: it is named like one, with mostly distinct whole values."""
    values = count_first_values(table, position) if _ID_NAMES.search(normalise_name(table.names[position])) else {}
    return len(values) > sum(values.values()) / 2 and not any(set(text) & set(".,") for text in values)


def class_of(column: str, classes: Sequence[str]) -> str | None:
    """Return the class that a column is named after, as "cat", "P(cat)" and "prob_cat" are, or None."""
    names = {normalise_name(name): name for name in classes}
    return names.get(normalise_name(column)) or names.get(_SCORE_AFFIXES.sub("", normalise_name(column)).strip())


def class_columns(table: Table, label: int, classes: Sequence[str]) -> dict[int, str]:
    """Return the class of each column of scores by its index, or nothing unless each class has just one column."""
    named = {j: name for j, column in enumerate(table.names) if j != label and (name := class_of(column, classes))}
    if len(classes) < 2 or sorted(named.values()) != sorted(classes):
        return {}
    # A class with no cases shows only by its column, which lies among the others.
    between = range(min(named), max(named) + 1)
    return {j: named.get(j, table.names[j]) for j in between if j in named or (j != label and holds_numbers(table, j))}


def classes_of(columns: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Return the class of each column of scores. One that matches no label is a class with no cases.

    Raises ScenarioError if a label has no column.
    """
    classes = [class_of(column, labels) or column for column in columns]
    if unmatched := [name for name in labels if name not in classes and name.casefold() not in ("na", "nan", "n/a")]:
        listing = ", ".join(f"“{column}”" for column in columns[:12])
        raise ScenarioError(f"no column of scores is named after the class “{unmatched[0]}”; they are {listing}")
    return classes


def likely_positive(values: dict[str, int]) -> str | None:
    """Guess the positive class from the labels' counts: the one that does not read as a no, or else the rarer."""
    return min(reversed(values), key=lambda text: (text.casefold() in _NEGATIVE_LABELS, values[text]), default=None)


def guess(table: Table, label: int | None = None, scores: bool | None = None) -> Guess:
    """Guess the role of each column.

    `label` is the index of the column of true classes, and `scores` says whether the evidence is a classifier's
    scores. Each is guessed too if it is None.
    """
    columns, rows = range(len(table.names)), min(len(table.head), 1000)
    values = [count_first_values(table, j) for j in columns]
    numeric = [holds_numbers(table, j) for j in columns]
    names = list(map(normalise_name, table.names))

    def signs_of_label(j: int) -> tuple[bool, ...]:
        """Return the signs that a column holds the true classes, with the strongest first."""
        has_few_values = 0 < len(values[j]) <= min(100, max(rows / 2, 2))
        has_score_columns = has_few_values and bool(class_columns(table, j, list(values[j])))
        return (
            has_few_values,
            not _MODEL_OUTPUT_NAMES.search(names[j]),
            bool(_LABEL_NAMES.search(names[j])),
            has_score_columns,
            len(values[j]) > 1,
            not numeric[j],
            len(values[j]) == 2,
        )

    if label is None:
        label = max(columns, key=signs_of_label)
    ids = [j for j in columns if is_an_id(table, j)]
    evidence = [j for j in columns if j not in (label, *ids) and not why_unusable(table, j)]
    numbers = [j for j in evidence if numeric[j] and (len(values[j]) > 2 or len(evidence) == 1)]
    likely_scores = [j for j in numbers if _SCORE_NAMES.search(names[j])]
    if not likely_scores:
        likely_scores = [j for j in numbers if _holds_probabilities(table, j)]
    score_columns = list(class_columns(table, label, list(values[label])))
    if scores is None:
        has_one_candidate = len(numbers) == 1 or len(likely_scores) == 1
        scores = bool(score_columns) or (len(values[label]) <= 2 and has_one_candidate)
    if scores:
        used = score_columns or (likely_scores or numbers)[:1]
    else:
        used = [j for j in evidence if not _MODEL_OUTPUT_NAMES.search(names[j])]
    roles: list[Role] = ["unused"] * len(names)
    for j in used:
        roles[j] = "number" if numeric[j] else "category"
    roles[label] = "class"
    return Guess(roles, scores)


def _holds_probabilities(table: Table, position: int) -> bool:
    """Return whether a column's first rows hold only numbers from 0 to 1, apart from missing values."""
    try:
        values = NumberReader(table, position, finite=False)(table.head)
    except ScenarioError:
        return False
    return bool(np.all((values >= 0) & (values <= 1), where=~np.isnan(values)))
