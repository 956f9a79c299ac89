"""Guesses what each column of a table is for, from its name and its first rows."""

import re
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from bayesdec_gui.display.codings import coding_phrases
from bayesdec_gui.files.readers.case_column import candidates, repeats_in_first_rows
from bayesdec_gui.files.readers.codings import likely_coding, na_is_a_place, ratings_in, stated_order
from bayesdec_gui.files.readers.identifiers import why_named_as_identifier, why_values_identify
from bayesdec_gui.files.readers.labels import (
    MOST_CLASSES,
    LabelReader,
    missing_class_texts,
    missing_label_texts,
    natural_order,
)
from bayesdec_gui.files.readers.numbers import NumberReader, holds_numbers, missing_number_texts
from bayesdec_gui.files.readers.score_columns import find_score_columns
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.util.cells import clean_label
from bayesdec_gui.util.checks import SIZE_LIMITS, ScenarioError
from bayesdec_gui.util.progress import Progress

Role = Literal["class", "number", "covariate", "category", "weight", "sampling weight", "case", "unused"]

_LABEL_NAMES = re.compile(
    r"\b(label|class|truth|true|obs|outcome|target|y|species|diagnosis|status|disease|survived|died|churn|fraud|default)\b"
)
_MODEL_OUTPUT_NAMES = re.compile(r"\b(pred|predicted|prediction|fold|resample|split)\b")
_SCORE_NAMES = re.compile(r"score|marker|prob|logit|pred|\brisk\b|^p\b")
_NEGATIVE_LABELS = re.compile(
    r"0|-1|no?|f(alse)?|neg(ative)?|good|control|healthy|normal|benign|legit(imate)?|genuine|ok|ham|well|absent|alive"
)
_MOST_SEARCHED = 300  # columns, among which each candidate for the label is tried for columns of scores
_SPARE_COLUMNS = 100  # beyond the limit on features, since some columns may turn out to be unused


class Guess(NamedTuple):
    """Holds the guessed role of each column, and the kind of evidence in the table."""

    roles: list[Role]
    scores: bool
    """Whether the numbers are a classifier's scores, rather than measurements."""


def is_named_like_a_label(name: str) -> bool:
    """Return whether a column's name is one that true classes often have, such as "outcome" or "is_fraud"."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()
    return bool(_LABEL_NAMES.search(words)) and not _MODEL_OUTPUT_NAMES.search(words)


def count_labels(table: Table, position: int, is_one_score: bool, progress: Progress) -> dict[str, int]:
    """Count each label in a whole column. The labels are in natural order, without those that mean "missing"."""
    reader, counts = LabelReader.of_classes(table, position), np.zeros(MOST_CLASSES + 1, np.intp)
    for batch in table.batches(progress):
        counts += np.bincount(reader(batch) + 1, minlength=len(counts))
    count_of = dict(zip(reader.texts, counts[1:].tolist(), strict=False))  # the first count is of empty cells
    blanks = missing_class_texts(table, position, reader.texts, is_one_score)
    return {text: count_of[text] for text in natural_order(reader.texts) if text.casefold() not in blanks}


def count_first_values(table: Table, position: int) -> dict[str, int]:
    """Count each value in a column's first 1,000 rows, in natural order and without those that mean "missing".

    Values that differ only in letter case count as one.
    """
    spelling_and_count: dict[str, tuple[str, int]] = {}
    for value, count in table.head[str(position)].head(1000).drop_nulls().value_counts(sort=True).iter_rows():
        if (text := clean_label(value)) and text.casefold() not in missing_label_texts(table, position):
            spelling, so_far = spelling_and_count.get(text.casefold(), (text, 0))
            spelling_and_count[text.casefold()] = spelling, so_far + count
    counts = dict(spelling_and_count.values())
    return {text: counts[text] for text in natural_order(list(counts))}


def check_width(table: Table) -> None:
    """Raise ScenarioError if the table has so many columns that they cannot all be features."""
    if len(table.names) > (most := SIZE_LIMITS["features"]) + _SPARE_COLUMNS:
        raise ScenarioError(
            f"it has {len(table.names):,} columns, and there can be at most {most:,} features; "
            "name those to fit (features=), or save a file with fewer"
        )


def why_left_out(table: Table, position: int) -> str:
    """Return the reason why a column should not be evidence, or an empty text if it may be."""

    def reason() -> str:
        if holds_numbers(table, position) is None:
            return "its first rows are empty"
        return why_named_as_identifier(table, position) or why_values_identify(table, position)

    return table.cache.computed(("why left out", position), reason)


def evidence_columns(table: Table, label: int, weight: int | None = None) -> list[int]:
    """Return the columns besides the label and the weight that may be evidence.

    A table's only column of numbers is evidence even if it happens to count upwards.
    """
    check_width(table)
    others = [j for j in range(len(table.names)) if j not in (label, weight)]
    if evidence := [j for j in others if not why_left_out(table, j)]:
        return evidence
    return [j for j in others if holds_numbers(table, j) and not why_named_as_identifier(table, j)][-1:]


def role_as_evidence(table: Table, position: int) -> Role:
    """Return the role that a column has among measurements, unless it holds the true class."""
    if why_left_out(table, position) or _MODEL_OUTPUT_NAMES.search(table.normalised_names[position]):
        return "unused"
    return "number" if holds_numbers(table, position) else "category"


def explanation(table: Table, position: int, role: Role, scores: bool) -> str:
    """Say in a phrase why a column has this role, or what to beware of if that goes against the guess."""
    reason, name = why_left_out(table, position), table.normalised_names[position]
    if role == "class":
        return "the truth that is to be predicted"
    if role == "weight":
        return "how many cases each row stands for"
    if role == "sampling weight":
        return "scales each row up, but narrows no interval"
    if role == "case":
        return "rows that share it are one patient or customer"
    if role == "unused":
        if not reason and not scores and _MODEL_OUTPUT_NAMES.search(name):
            return "its name is that of a model's output"
        return reason or ("not the score, but may be a covariate or in a loss" if scores else "you left it out")
    if role == "covariate":
        role = "number" if holds_numbers(table, position) or stated_order(table, position) else "category"
    if role == "number" and not reason:
        if phrases := table.cache.computed(
            ("coding", position), lambda: coding_phrases(likely_coding(table, position))
        ):
            return "; ".join(phrases)
        if holds_numbers(table, position) is False:
            return "it holds words; give their order below"
    if role == "category" and not reason and na_is_a_place(table, position) and "NA" in table.head[str(position)]:
        return "places, of which “NA” is one"
    missing = missing_number_texts(table) if role == "number" else ["", *missing_label_texts(table, position)]
    cells = table.head[str(position)].cast(pl.String).str.strip_chars().str.to_lowercase().fill_null("")
    gaps = cells.is_in(list(missing)).sum() / len(cells)
    if role == "category":
        text = f"{len(count_first_values(table, position)):,} different values"
    else:
        text = "it holds numbers" if holds_numbers(table, position) else "read as numbers"
    if gaps:
        text += f", {max(gaps, 0.01):.0%} missing"
    return f"used, though {reason}" if reason else text


def likely_positive(values: dict[str, int]) -> str | None:
    """Guess the positive class from the labels' counts: the one that does not read as a no, or else the rarer."""
    return min(
        reversed(values),
        key=lambda text: (bool(_NEGATIVE_LABELS.fullmatch(text.casefold())), values[text]),
        default=None,
    )


def guess(table: Table, label: int | None = None, scores: bool | None = None) -> Guess:
    """Guess the role of each column.

    `label` is the index of the column of true classes, and `scores` says whether the evidence is a classifier's
    scores. Each is guessed too if it is None.
    """
    check_width(table)
    columns, rows = range(len(table.names)), min(len(table.head), 1000)
    values = [count_first_values(table, j) for j in columns]
    numeric = [bool(stated_order(table, j)) or holds_numbers(table, j) for j in columns]
    names = table.normalised_names

    def signs_of_label(j: int) -> tuple[bool, ...]:
        """Return the signs that a column holds the true classes, with the strongest first."""
        has_few_values = 0 < len(values[j]) <= min(100, max(rows / 2, 2))
        has_score_columns = (
            has_few_values
            and len(values[j]) < len(names) <= _MOST_SEARCHED
            and find_score_columns(table, j, list(values[j])).are_surely_scores
        )
        return (
            has_few_values,
            not _MODEL_OUTPUT_NAMES.search(names[j]),
            bool(_LABEL_NAMES.search(names[j])),
            has_score_columns,
            len(values[j]) > 1,
            not numeric[j],
            j in (0, len(names) - 1) and not numeric[j],
            len(values[j]) == 2,
            j == len(names) - 1,
        )

    if label is None:
        label = max(columns, key=signs_of_label)
    cases = candidates(table, {label})
    evidence = [j for j in evidence_columns(table, label) if j not in cases]
    numbers = [j for j in evidence if numeric[j] and (len(values[j]) > 2 or len(evidence) == 1)]
    if not numbers and (scores or len(evidence) == 1):
        numbers = [j for j in evidence if len(values[j]) > 2 and ratings_in(table, j)]
    likely_scores = [j for j in numbers if _SCORE_NAMES.search(names[j])]
    if not likely_scores:
        likely_scores = [j for j in numbers if _holds_probabilities(table, j)]
    found = find_score_columns(table, label, list(values[label]))
    score_columns = list(found.classes) if scores or found.are_surely_scores else []
    if scores is None:
        has_one_candidate = len(numbers) == 1 or len(likely_scores) == 1
        scores = bool(score_columns) or (len(values[label]) <= 2 and has_one_candidate)
    if scores:
        used = score_columns or (likely_scores or numbers)[:1]
    else:
        used = [j for j in evidence if not _MODEL_OUTPUT_NAMES.search(names[j])]
    roles: list[Role] = ["unused"] * len(names)
    for j in used:
        roles[j] = "number" if numeric[j] or scores else "category"
    for j in [j for j in cases if repeats_in_first_rows(table, j)][:1]:
        roles[j] = "case"
    roles[label] = "class"
    return Guess(roles, scores)


def may_be_logged(table: Table, position: int) -> bool:
    """Return whether a column's first rows hold amounts: more than two different numbers, none of them negative."""

    def check() -> bool:
        try:
            values = NumberReader(table, position, is_measurement=True)(table.head)
        except ScenarioError:
            return False
        present = np.unique(values[~np.isnan(values)])
        return len(present) > 2 and bool(present[0] >= 0 or likely_coding(table, position).missing)

    return table.cache.computed(("may be logged", position), check)


def _holds_probabilities(table: Table, position: int) -> bool:
    """Return whether a column's first rows hold only numbers from 0 to 1, apart from missing values."""
    try:
        values = NumberReader(table, position, is_measurement=False)(table.head)
    except ScenarioError:
        return False
    return bool(np.all((values >= 0) & (values <= 1), where=~np.isnan(values)))
