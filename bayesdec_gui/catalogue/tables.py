"""The list of the tables for a paper, by the names that commands ask for them by."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.answer import post_test_blocks
from bayesdec_gui.display.document import Block, Grid, Paragraph, standing_alone, unfolded
from bayesdec_gui.topics.backtest.text import backtest_blocks
from bayesdec_gui.topics.coefficients.text import coefficient_blocks
from bayesdec_gui.topics.compare.text import comparison_blocks
from bayesdec_gui.topics.cut_offs.text import cut_off_blocks
from bayesdec_gui.topics.evaluate.text.accuracy import accuracy_blocks
from bayesdec_gui.util.checks import ScenarioError


class Table(NamedTuple):
    """Says where a table for a paper is found."""

    blocks: Callable[[Analysis], list[Block]]
    needs: str
    is_asked_for: Callable[[Analysis], bool] | None = None
    """Says whether an analysis's checks call for it. It is None for a table of the scenario's own cases."""


TABLES = {
    "accuracy": Table(accuracy_blocks, "labelled cases or a model, and a rule that tells the classes apart"),
    "cut-offs": Table(cut_off_blocks, "two classes along one number"),
    "coefficients": Table(coefficient_blocks, "a logistic model"),
    "post-test": Table(post_test_blocks, "two classes and one table of outcomes"),
    "groups": Table(backtest_blocks, "labelled cases in groups (by=)", lambda each: each.checks.grouping is not None),
    "validation": Table(backtest_blocks, "other labelled cases (on=)", lambda each: each.checks.is_on_other_cases),
    "comparison": Table(comparison_blocks, "another rule to compare with (vs=)", lambda each: bool(each.checks.rivals)),
}


def table_among(blocks: Iterable[Block], name: str) -> Grid | None:
    """Return the first table of this name in full, with its caption and footnote, or None if there is none."""
    shown = unfolded(blocks)
    positions = (i for i, each in enumerate(shown) if isinstance(each, Grid) and each.name == name)
    return next((standing_alone(shown, i).in_full() for i in positions), None)


def named_table(analysis: Analysis, name: str) -> Grid:
    """Return a table for a paper, as the analysis's checks ask for it or else from the first saved section that does.

    Raises ScenarioError if there is no such name, or the analysis has no such table.
    """
    if name == "accuracy" and analysis.checks.is_on_other_cases:
        name = "validation"  # which holds the accuracy on those cases
    if (table := TABLES.get(name)) is None:
        raise ScenarioError(f"no table is called “{name}”; choose from {', '.join(TABLES)}")
    source: Analysis | None = analysis
    if table.is_asked_for is not None:
        sections = map(analysis.of_section, [None, *range(len(analysis.sections))])
        source = next(filter(table.is_asked_for, sections), None)
    elif analysis.checks.source is not None:
        raise ScenarioError(f"the table “{name}” is of all the scenario's own cases, with no others, groups or rivals")
    if source is None:
        raise ScenarioError(f"the table “{name}” needs {table.needs}")
    if (found := table_among(blocks := table.blocks(source), name)) is None:
        only = blocks[0] if len(blocks) == 1 else None  # a lone sentence says why there is no result
        raise ScenarioError(only.text if isinstance(only, Paragraph) else f"the table “{name}” needs {table.needs}")
    return found
