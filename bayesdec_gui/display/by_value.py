"""Puts a rule with per-case losses into a table of its cuts at several values, such as amounts."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from bayesdec_gui.display.document import Block, ColouredName, Grid, Paragraph
from bayesdec_gui.display.formats import abbreviate, distinct_texts, entered_text
from bayesdec_gui.display.rule_words import edge_texts
from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.rules.by_value import RuleAtValue, RuleByValue
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.util.words import join_words

_MOST_COLUMNS = 3  # of cuts; with more, the answer's panel is too narrow


def held_text(held: Mapping[str, Value | None]) -> str:
    """Return some values as a phrase, such as "segment = web and a new region". None is a group that was never seen."""
    return join_words([f"a new {name}" if x is None else f"{name} = {entered_text(x)}" for name, x in held.items()])


def by_value_blocks(table: RuleByValue, actions: Sequence[ColouredName]) -> list[Block]:
    """Return a sentence and a table that give the rule at each value. `actions` has each action's name and colour."""
    subject = f"For {held_text(table.held)}, a case" if table.held else "A case"
    rows: list[list[str | ColouredName]] = [[entered_text(row.value)] for row in table.rows]
    header: list[str | ColouredName] = [table.name]
    if (order := _shared_order(table.rows)) is not None and 1 < len(order) <= _MOST_COLUMNS + 1:
        opening = f"{subject} gets “{actions[order[0]]}”, unless {table.along} is above a cut for its {table.name}:"
        header += [actions[action] for action in order[1:]]
        for cells, row in zip(rows, table.rows, strict=True):
            starts = _starts(row)
            cells += [starts.get(action, "never") for action in order[1:]]
        text_columns = 1
    else:
        opening = f"{subject} is decided at its own {table.name}:"
        header.append(f"by {table.along}")
        for cells, row in zip(rows, table.rows, strict=True):
            cells.append(_in_words(row, actions))
        text_columns = 3
    lines = [row.axis for row in table.rows if isinstance(row.axis, ScoreRule) and row.axis.has_met_gaps]
    if lines:
        header.append("if missing")
        for cells, line in zip(rows, lines, strict=True):
            cells.append(actions[line.action_if_missing].text)
    return [Paragraph(opening), Grid(rows, header, text_columns)]


def _shared_order(rows: Sequence[RuleAtValue]) -> list[int] | None:
    """Return an order in which the actions follow each other along a number at every value, if there is one."""
    if any(row.axis is not None and row.axis.outcomes for row in rows):
        return None
    sorter = TopologicalSorter({each.action: () for row in rows for each in row.stretches})
    for row in rows:
        for below, above in pairwise(row.stretches):
            sorter.add(above.action, below.action)
    try:
        return list(sorter.static_order())
    except CycleError:
        return None


def cut_texts(row: RuleAtValue) -> list[str]:
    """Return the text of the lower end of each stretch but the first."""
    cuts = [each.low for each in row.stretches[1:]]
    if isinstance(row.axis, Rule1D):
        return list(map(edge_texts(row.axis).__getitem__, cuts))
    return distinct_texts([0.0, *cuts, 1.0], 1.0)[1:-1]


def _starts(row: RuleAtValue) -> dict[int, str]:
    """Return the text of the cut above which each action is taken."""
    return dict(zip((each.action for each in row.stretches), ["−∞", *cut_texts(row)], strict=True))


def _in_words(row: RuleAtValue, actions: Sequence[ColouredName]) -> str:
    """Return the rule at one value as a phrase, such as "wait, treat above 2, wait above 5"."""
    if len({each.action for each in row.stretches}) == 1:
        return f"always {actions[row.stretches[0].action]}"
    if row.axis is not None and (outcomes := row.axis.outcomes):
        by_action: dict[int, list[str]] = {}
        for i, outcome in enumerate(outcomes):
            for action in (each.action for each in row.stretches if each.low < i < each.high):
                by_action.setdefault(action, []).append(outcome)
        return "; ".join(f"{actions[a]} if {join_words(abbreviate(names), 'or')}" for a, names in by_action.items())
    first, *rest = (actions[each.action].text for each in row.stretches)
    return ", ".join(abbreviate([first, *map("{} above {}".format, rest, cut_texts(row))]))
