"""Finds the column of true classes in a table of new cases, or makes sure that there is none."""

from difflib import SequenceMatcher

from bayesdec_gui.files.readers.inputs import InputReader
from bayesdec_gui.files.readers.label_matching import LabelMatcher
from bayesdec_gui.files.readers.labels import MOST_CLASSES
from bayesdec_gui.files.readers.roles import is_named_like_a_label
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.cells import NO_LABEL, clean_label, label_key
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.words import join_words

NO_LABEL_COLUMN = "none"
"""What the user names in place of a column, to say that the cases have no labels."""

_LEAST_LIKENESS = 0.8
_SPARE_LABELS = 2  # beside the classes, such as "pending"


def label_position(rule: Rule, table: Table, matcher: LabelMatcher, label: str | None = None) -> int | None:
    """Return the column of true classes, or None if the table has none.

    It is the one called `label`, or else the one named as in the training table, or else the only one that holds the
    classes. Raises ScenarioError if there is no such column but some other might be it.
    """
    if label is not None:
        return None if label == NO_LABEL_COLUMN and table.find(label) is None else table.position(label)
    if matcher.table is not None and (position := table.find(matcher.table.label)) is not None:
        return position
    values = {j: _first_values(table, j) for j in _unexplained_columns(rule, table)}
    fitting = [
        j
        for j, own in values.items()
        if own and all(matcher.class_of(each, table.value_labels.get(j, {}).get(each)) is not None for each in own)
    ]
    if len(fitting) > 1:
        raise ScenarioError(
            f"several columns hold only the classes {matcher.listing}; name the column of true classes (label=)"
        )
    if fitting:
        table.add_remark(f"The true classes are taken from “{table.names[fitting[0]]}”.")
        return fitting[0]
    doubtful = [j for j, own in values.items() if _may_be_labels(table.names[j], own, matcher)]
    if len(doubtful) == 1 and not values[doubtful[0]]:  # its labels may start further down
        return doubtful[0]
    if doubtful:
        names = join_words([f"“{table.names[j]}”" for j in doubtful[:3]])
        raise ScenarioError(
            f"no column holds only the classes {matcher.listing}, but {names} may stand for them; name the column of "
            f"true classes (label=), or say that there is none yet (label={NO_LABEL_COLUMN!r})"
        )
    if matcher.given:
        raise ScenarioError("no column holds the labels that are matched; name the column of true classes (label=)")
    return None


def _unexplained_columns(rule: Rule, table: Table) -> list[int]:
    """List the columns that the rule does not read, and that did not stand beside the label in its training table."""
    inputs, training = InputReader(rule, table), rule.saved.training
    others = training.other_columns if training is not None and table.header else ()
    taken = {*inputs.positions.values(), *map(table.find, rule.group_columns)}
    return [j for j, name in enumerate(table.names) if j not in taken and name not in others]


def _first_values(table: Table, position: int) -> list[str]:
    cells = table.head[str(position)].drop_nulls().unique().head(MOST_CLASSES + _SPARE_LABELS + len(NO_LABEL) + 2)
    return [clean_label(each) for each in cells if label_key(each) not in ("", *NO_LABEL)]


def _may_be_labels(name: str, values: list[str], matcher: LabelMatcher) -> bool:
    """Return whether a column has few values, and they or its name are like those of true classes."""
    if len(values) > len(matcher.classes) + _SPARE_LABELS:
        return False
    known = "" if matcher.table is None else matcher.table.label
    if is_named_like_a_label(name) or SequenceMatcher(None, name.lower(), known.lower()).ratio() >= _LEAST_LIKENESS:
        return True
    if all(each.removeprefix("-").isdecimal() for each in values):
        return len(values) == len(matcher.classes)
    return any(k is not None for k in matcher.suggestion(values).values())
