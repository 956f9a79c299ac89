"""Finds the column of scores for each class, by the columns' names."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.files.readers.identifiers import why_named_as_identifier
from bayesdec_gui.files.readers.layout import normalise_name
from bayesdec_gui.files.readers.numbers import NumberReader, holds_numbers
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.cells import NO_CATEGORY
from bayesdec_gui.util.checks import ScenarioError

# What may surround a class's name even if the other classes' columns have something else: "P(cat)", "prob_cat".
_USUAL_AFFIXES = re.compile(
    r"^\W*(p|prob|proba|probability|pred|score|logit|log ?p|log ?prob|class)(?![a-z])[\W_]*|\)$"
)
_SCORE_WORDS = re.compile(r"score|prob|logit|pred|conf|softmax|posterior|\bp\b|^$")  # ^$: the class's name alone
_SUM_TOLERANCE = 0.02
_NO_PROBABILITY = 1e100

Affixes = tuple[str, str]


class ScoreColumns(NamedTuple):
    """Holds the columns of scores that were found in a table."""

    classes: dict[int, str]
    """The class of each, by its index. It is empty unless every class has a column."""
    doubtful: tuple[int, ...] = ()
    """Other columns of numbers, which could hold the scores of a class that has no cases."""
    are_surely_scores: bool = False
    """Whether their names or their sums show them to be scores, and not measurements such as x1 and x2."""


def class_of(column: str, classes: Sequence[str]) -> str | None:
    """Return the class that a column is named after, as "cat", "P(cat)" and "prob_cat" are, or None."""
    names = {normalise_name(name): name for name in classes}
    return names.get(normalise_name(column)) or names.get(_USUAL_AFFIXES.sub("", normalise_name(column)).strip())


def _match_names(names: Mapping[int, str], classes: Sequence[str]) -> tuple[dict[int, str], Affixes | None]:
    """Return each class's column, and the text before and after the class's name if they share it.

    No columns are returned unless exactly one set of them fits.
    """
    sets: dict[Affixes, dict[int, str]] = defaultdict(dict)
    keys = [(name, normalise_name(name)) for name in classes]
    for j, column in names.items():
        text = normalise_name(column)
        for name, key in keys:
            for match in re.finditer(re.escape(key), text) if key in text else ():
                sets[text[: match.start()], text[match.end() :]][j] = name
    complete = {affixes: found for affixes, found in sets.items() if len(set(found.values())) == len(classes)}
    if len(complete) > 1:
        complete = {affixes: found for affixes, found in complete.items() if _SCORE_WORDS.search("".join(affixes))}
    if len(complete) == 1:
        affixes, found = complete.popitem()
        return found, affixes
    named = {j: each for j, column in names.items() if (each := class_of(column, classes))}
    return (named if sorted(named.values()) == sorted(classes) else {}), None


def _between(column: str, affixes: Affixes | None) -> str | None:
    """Return the part of a column's name between these affixes, in its own spelling, or None if it lacks them."""
    if affixes is None:
        return column
    before, after = (re.escape(text).replace(r"\ ", r"[\s_]+") for text in affixes)
    match = re.fullmatch(rf"(?i)[\s_]*{before}(.+?){after}[\s_]*", column)
    return match[1] if match else None


def find_score_columns(table: Table, label: int, classes: Sequence[str]) -> ScoreColumns:
    """Find a column for each class, and any column for a class that has no cases."""
    if len(classes) < 2:
        return ScoreColumns({})
    found, affixes = _match_names({j: name for j, name in enumerate(table.names) if j != label}, classes)
    if not found:
        return ScoreColumns({})
    has_score_names = _SCORE_WORDS.search("".join(affixes or ())) is not None
    others = [
        j
        for j in range(len(table.names))
        if j != label and j not in found and holds_numbers(table, j) and not why_named_as_identifier(table, j)
    ]
    named_alike = {j: name for j in others if (name := _between(table.names[j], affixes))}
    values = {j: _first_numbers(table, j) for j in (*found, *named_alike)}
    without_cases, doubtful = _columns_that_complete_the_sum(values, list(found)), []
    sum_to_one = without_cases is not None
    if without_cases is None:  # logits, where only a column's name, place and decimals can speak for it
        without_cases = [
            j for j in named_alike if any(affixes or ()) or (min(found) < j < max(found) and (values[j] % 1 > 0).any())
        ]
        doubtful = [j for j in named_alike if j not in without_cases]
    found |= {j: named_alike[j] for j in without_cases}
    return ScoreColumns(dict(sorted(found.items())), tuple(doubtful), has_score_names or sum_to_one)


def _columns_that_complete_the_sum(values: Mapping[int, Floats], found: list[int]) -> list[int] | None:
    """Return the other columns that the `found` ones need in order to sum to 1, or None if no choice of them does.

    The values may be probabilities, percentages or log-probabilities.
    """
    highest = max(np.nanmax(values[j], initial=-np.inf) for j in found)
    if highest <= 0:
        values = {j: np.exp(x.clip(max=1)) for j, x in values.items()}
    elif highest > 1 + _SUM_TOLERANCE:
        values = {j: x / 100 for j, x in values.items()}
    candidates = [j for j, x in values.items() if j not in found and not ((x < 0) | (x > 1)).any()]

    def distance_from_one(added: list[int]) -> Floats:
        return np.nan_to_num(np.abs(np.sum([values[j] for j in (*found, *added)], axis=0) - 1))

    choices: list[list[int]] = [[], *([j] for j in candidates), candidates]
    best = min(choices, key=lambda added: round(float(distance_from_one(added).mean()), 9))
    return best if distance_from_one(best).max() <= _SUM_TOLERANCE else None


def _first_numbers(table: Table, position: int) -> Floats:
    """Return the numbers in a column's first rows, or a number that is no probability if they cannot be read."""
    try:
        return NumberReader(table, position, is_measurement=False)(table.head)
    except ScenarioError:
        return np.full(len(table.head), _NO_PROBABILITY)


def classes_of(columns: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Return the class of each column of scores. One that matches no label is a class with no cases.

    Raises ScenarioError if a label has no column.
    """
    labels = [
        name for name in labels if name.casefold() not in NO_CATEGORY or any(class_of(c, [name]) for c in columns)
    ]
    found, affixes = _match_names(dict(enumerate(columns)), labels)
    classes = [
        found.get(j) or class_of(column, labels) or _between(column, affixes) or column
        for j, column in enumerate(columns)
    ]
    if unmatched := [name for name in labels if name not in classes]:
        listing = ", ".join(f"“{column}”" for column in columns[:12])
        raise ScenarioError(f"no column of scores is named after the class “{unmatched[0]}”; they are {listing}")
    return classes
