"""Takes a first look at a second table of labelled cases, to find what the user must settle before it is used."""

from contextlib import suppress
from typing import NamedTuple

import msgspec
import numpy as np

from bayesdec_gui.files.readers.formats import open_table
from bayesdec_gui.files.readers.label_column import label_position
from bayesdec_gui.files.readers.label_matching import LabelMatcher
from bayesdec_gui.files.readers.labelled_cases import texts_without_class
from bayesdec_gui.files.readers.labels import MOST_CLASSES, LabelReader
from bayesdec_gui.files.readers.matching import match_columns
from bayesdec_gui.files.readers.roles import count_first_values, guess
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.files.sources import expected_names, is_own_sheet
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.cells import find_label, label_key
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress


class FoundLabel(NamedTuple):
    """Describes one label of a column of true classes."""

    text: str
    rows: int
    suggested: int | None
    """The position of its likeliest class, or None if nothing speaks for one."""
    is_known: bool
    """Whether the scenario has that class under this very label."""


def found_labels(owner: Scenario, table: Table, position: int, progress: Progress) -> list[FoundLabel]:
    """Count the labels in a whole column, and suggest a class for each. Those that need none are not listed."""
    matcher, reader = LabelMatcher.of(owner), LabelReader(table, position, MOST_CLASSES)
    counts = np.zeros(MOST_CLASSES + 1, np.intp)  # the first is of empty cells
    for batch in table.batches(progress):
        counts += np.bincount(reader(batch) + 1, minlength=len(counts))
    blanks = texts_without_class(matcher, table, position)
    rows = {
        text: int(count)
        for text, count in zip(reader.texts, counts[1:], strict=False)
        if label_key(text) not in blanks or matcher.class_of(text) is not None
    }
    return [
        FoundLabel(text, rows[text], k, k is not None and k == find_label(text, matcher.labels))
        for text, k in matcher.suggestion(list(rows)).items()
    ]


def likely_label_column(owner: Scenario, rule: Rule, table: Table) -> int | None:
    """Return the column that a backtest would take the true classes from, or else the likeliest other, if any."""
    matcher = LabelMatcher.of(owner)
    with suppress(ScenarioError):
        return label_position(rule, table, matcher)
    inputs, guessed = match_columns(rule, table, None).values(), guess(table).roles.index("class")

    def suitability(j: int) -> tuple[bool, ...]:
        values = list(count_first_values(table, j))
        has_as_many = len(values) == len(owner.classes)
        return (
            j not in inputs,
            has_as_many,
            j == guessed,
            has_as_many and None not in matcher.suggestion(values).values(),
        )

    return max(range(len(table.names)), key=suitability)


def table_to_ask_about(owner: Scenario, rule: Rule, table_spec: TableSpec, progress: Progress) -> TableSpec | None:
    """Return the table to show the user if it has several sheets, or other labels than the scenario's; or else None.

    In the workbook that holds the scenario's own data, that is another sheet with the rule's columns, if there is one.
    A table that cannot be used for another reason needs no question, and is refused when it is read.
    """
    wanted = expected_names(owner)
    try:
        table = open_table(table_spec, wanted)
        if len(table.sheets) > 1:
            return _other_sheet(rule, table, wanted) if is_own_sheet(owner, table) else table_spec
        inputs = match_columns(rule, table, None)
        if len(inputs) == len(table.names):
            return None
    except ScenarioError:
        return None
    with suppress(ScenarioError):
        position = label_position(rule, table, matcher := LabelMatcher.of(owner))
        if position is None:
            return None
        is_same_column = matcher.table is None or table.find(matcher.table.label) == position
        if is_same_column and all(each.is_known for each in found_labels(owner, table, position, progress)):
            return None
    return table_spec


def _other_sheet(rule: Rule, table: Table, wanted: list[str]) -> TableSpec:
    for name in table.sheets:
        other = msgspec.structs.replace(table.table_spec, sheet=name, header=None)
        with suppress(ScenarioError):
            if name != table.sheet and match_columns(rule, open_table(other, wanted), None):
                return other
    return table.table_spec
