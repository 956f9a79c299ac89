"""Matches the columns of a table of new cases to a scenario's variables, and refuses where that would be a guess."""

import re
from collections.abc import Sequence
from contextlib import suppress

from bayesdec_gui.core.model.data_spec import DataSpec
from bayesdec_gui.core.model.likelihoods.features import Variable
from bayesdec_gui.core.model.scenario import Scenario, inputs_of
from bayesdec_gui.core.util.cells import find_label
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.io.readers.formats import open_table
from bayesdec_gui.io.readers.table import Table

_MADE_UP_NAME = re.compile(r"column (\d+)")


def wanted_names(scenario: Scenario) -> list[str]:
    """Return the column names to look for in new cases: the features', and those in the scenario's own data."""
    return [*(each.name for each in inputs_of(scenario)), *(scenario.data.columns if scenario.data else ())]


def match_columns(scenario: Scenario, table: Table, column_names: Sequence[str] | None) -> dict[Variable, int]:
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
        return _match_by_place(scenario, table)
    fitted_names, positions = scenario.data.column_of if scenario.data else {}, {}
    for each in inputs_of(scenario):
        for name in (each.name, fitted_names.get(each.name, each.name)):
            if each not in positions and (position := named.find(name)) is not None:
                positions[each] = position
    if not positions:
        needed = " or ".join(f"“{each.name}”" for each in inputs_of(scenario)[:12])
        present = ", ".join(f"“{name}”" for name in named.names[:12])
        raise ScenarioError(f"no column is called {needed}; it has {present}. Name its columns anew (column_names=)")
    return positions


def _match_by_place(scenario: Scenario, table: Table) -> dict[Variable, int]:
    """Match a table with no header: one that has just the features, or the layout of the fitted table."""
    wanted, data_spec, width = inputs_of(scenario), scenario.data, len(table.names)
    column_of = data_spec.column_of if data_spec else {}
    # A fit puts its numbers before its categories, but a file has them in the order of the fitted table.
    order = {name: i for i, name in enumerate(column_of)}
    in_order = sorted(wanted, key=lambda each: order.get(each.name, len(order)))
    is_in_file = not table.table_spec.is_in_memory
    fitted = _fitted_table(data_spec) if data_spec and (is_in_file or width > len(wanted) > 1) else None
    if fitted is not None and fitted.header and not is_in_file:  # an array has nothing to do with that file's layout
        fitted = None
    places: dict[Variable, int] = {}
    with suppress(ScenarioError, KeyError):
        places = {each: _place(column_of[each.name], fitted) for each in in_order}
    # If the features were fitted in another order than the file's, nothing shows which order is meant now.
    is_order_unclear = is_in_file and list(places.values()) != sorted(places.values())
    if width == len(wanted) and not is_order_unclear:
        return {each: j for j, each in enumerate(in_order)}
    if places and fitted is not None and data_spec is not None:
        label = fitted.position(data_spec.label)
        if width == len(fitted.names):
            return places
        # One column is gone. It is the label's, unless a column beside that place still holds the labels.
        if width == len(fitted.names) - 1 and not any(_holds_labels(table, j, data_spec) for j in (label - 1, label)):
            return {each: j - 1 if j > label else j for each, j in places.items()}
    listing = ", ".join(f"“{each.name}”" for each in in_order[:12])
    more = " and so on" if len(in_order) > 12 else ""
    raise ScenarioError(
        f"it has {width} {'column' if width == 1 else 'columns'} and no header, so nothing shows which is "
        f"{listing}{more}. Add a header, or name every column in order (column_names=)"
    )


def _fitted_table(data_spec: DataSpec) -> Table | None:
    """Return the table that the scenario refers to, or None if it cannot be opened."""
    with suppress(ScenarioError):
        if not data_spec.is_in_memory:
            return open_table(data_spec, [data_spec.label, *data_spec.columns])
    return None


def _place(column: str, fitted: Table | None) -> int:
    """Return a column's index in the fitted table. If that is gone, only a name such as "column 3" tells."""
    if fitted is not None:
        return fitted.position(column)
    if match := _MADE_UP_NAME.fullmatch(column):
        return int(match[1]) - 1
    raise ScenarioError("the fitted table is gone")


def _holds_labels(table: Table, position: int, data_spec: DataSpec) -> bool:
    if not 0 <= position < len(table.names):
        return False
    values = table.head[str(position)].drop_nulls().unique()
    return all(find_label(value, data_spec.labels + data_spec.ignored) is not None for value in values)
