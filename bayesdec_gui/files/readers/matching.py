"""Matches the columns of a table of new cases to a rule's variables, and refuses where that would be a guess."""

import re
from collections.abc import Sequence
from contextlib import suppress

from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.model.data_spec import DataSpec
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.model.saved_rule import TableLayout
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.cells import find_label
from bayesdec_gui.util.checks import ScenarioError

_MADE_UP_NAME = re.compile(r"column (\d+)")


def wanted_names(inputs: Sequence[Variable], training_table: DataSpec | None) -> list[str]:
    """Return the column names to look for in new cases: the inputs', and those in the training table."""
    return [*(each.name for each in inputs), *(training_table.columns if training_table else ())]


def match_columns(rule: Rule, table: Table, column_names: Sequence[str] | None) -> dict[Variable, int]:
    """Return the index of each variable's column, for those that have one.

    A column is found by the variable's name, or by the name that it had in the fitted data. `column_names` names the
    table's columns in order, in place of any header.
    """
    if column_names is not None:
        if len(column_names) != len(table.names):
            raise ScenarioError(
                f"it has {len(table.names)} columns, but {len(column_names)} are named (column_names=); name each one"
            )
        named = Table(table.table_spec, column_names)
    elif table.header:
        named = table
    else:
        return _match_by_place(rule, table)
    fitted_names, positions = rule.saved.table.column_of if rule.saved.table else {}, {}
    for each in rule.inputs:
        for name in (each.name, fitted_names.get(each.name, each.name)):
            if each not in positions and (position := named.find(name)) is not None:
                positions[each] = position
    if not positions:
        needed = " or ".join(f"“{each.name}”" for each in rule.inputs[:12])
        present = ", ".join(f"“{name}”" for name in named.names[:12])
        cure = f". Name its columns anew (column_names=){table.encoding_advice}"
        raise ScenarioError(f"no column is called {needed}; it has {present}{cure}")
    return positions


def match_group_columns(rule: Rule, table: Table, column_names: Sequence[str] | None) -> dict[str, int]:
    """Return the index of each column in whose groups a limit holds. Raises ScenarioError if one is not there."""
    named = table if column_names is None else Table(table.table_spec, column_names)
    positions = {}
    for name in rule.group_columns:
        if (position := named.find(name)) is None:
            raise ScenarioError(f"a limit holds in each “{name}”, and no column is called that; add one")
        positions[name] = position
    return positions


def _match_by_place(rule: Rule, table: Table) -> dict[Variable, int]:
    """Match a table with no header: one that has just the features, or the layout of the fitted table."""
    wanted, data_spec, width = rule.inputs, rule.saved.table, len(table.names)
    column_of = data_spec.column_of if data_spec else {}
    # A fit puts its numbers before its categories, but a file has them in the order of the fitted table.
    order = {name: i for i, name in enumerate(column_of)}
    in_order = sorted(wanted, key=lambda each: order.get(each.name, len(order)))
    is_in_file = not table.table_spec.is_in_memory
    fitted = rule.saved.training.layout if rule.saved.training and (is_in_file or width > len(wanted) > 1) else None
    if (
        fitted is not None and fitted.has_header and not is_in_file
    ):  # an array has nothing to do with that file's layout
        fitted = None
    places: dict[Variable, int] = {}
    with suppress(ScenarioError, KeyError):
        places = {each: _place(column_of[each.name], fitted) for each in in_order}
    # If the features were fitted in another order than the file's, nothing shows which order is meant now.
    is_order_unclear = is_in_file and list(places.values()) != sorted(places.values())
    if width == len(wanted) and not is_order_unclear:
        return {each: j for j, each in enumerate(in_order)}
    if places and fitted is not None and data_spec is not None and data_spec.label in fitted.places:
        label = fitted.places[data_spec.label]
        if width == fitted.width:
            return places
        # One column is gone. It is the label's, unless a column beside that place still holds the labels.
        if width == fitted.width - 1 and not any(_holds_labels(table, j, data_spec) for j in (label - 1, label)):
            return {each: j - 1 if j > label else j for each, j in places.items()}
    listing = ", ".join(f"“{each.name}”" for each in in_order[:12])
    more = " and so on" if len(in_order) > 12 else ""
    raise ScenarioError(
        f"it has {width} {'column' if width == 1 else 'columns'} and no header, so nothing shows which is "
        f"{listing}{more}. Add a header, or name every column in order (column_names=)"
    )


def _place(column: str, fitted: TableLayout | None) -> int:
    """Return a column's index in the fitted table. If its layout is not known, only a name like "column 3" tells."""
    if fitted is not None:
        return fitted.places[column]
    if match := _MADE_UP_NAME.fullmatch(column):
        return int(match[1]) - 1
    raise ScenarioError("the fitted table's layout is not known")


def _holds_labels(table: Table, position: int, data_spec: DataSpec) -> bool:
    if not 0 <= position < len(table.names):
        return False
    values = table.head[str(position)].drop_nulls().unique()
    return all(find_label(value, data_spec.labels + data_spec.ignored) is not None for value in values)
