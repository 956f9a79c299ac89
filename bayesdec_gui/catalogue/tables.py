"""The list of the tables for a paper, by the names that commands ask for them by."""

from collections.abc import Iterable
from typing import NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.sections import Request, sections_for
from bayesdec_gui.display.document import Block, Grid, standing_alone, unfolded
from bayesdec_gui.util.checks import ScenarioError


class Table(NamedTuple):
    """Says where a table for a paper is found."""

    sections: tuple[str, ...]
    """The keys of the result sections that may hold it, with the one to prefer first."""
    needs: str


TABLES = {
    "accuracy": Table(("backtest", "performance"), "labelled cases or a model, and a rule that tells classes apart"),
    "cut-offs": Table(("cut-offs",), "labelled cases with one score for two classes"),
    "groups": Table(("backtest",), "a column of groups (by=)"),
    "validation": Table(("backtest",), "other labelled cases (on=)"),
    "comparison": Table(("comparison",), "another rule to compare with (vs=)"),
    "coefficients": Table(("inputs",), "a logistic model"),
}


def table_among(blocks: Iterable[Block], name: str) -> Grid | None:
    """Return the first table of this name with its caption and footnote, or None if there is none."""
    shown = unfolded(blocks)
    named = (standing_alone(shown, i) for i, each in enumerate(shown) if isinstance(each, Grid) and each.name == name)
    return next(named, None)


def named_table(analysis: Analysis, name: str) -> Grid:
    """Return a table for a paper. Raises ScenarioError if there is no such name, or the analysis has no such table."""
    if name not in TABLES:
        raise ScenarioError(f"no table is called “{name}”; choose from {', '.join(TABLES)}")
    request = Request("report")
    sections = {each.key: each for each in sections_for(analysis, request)}
    for key in TABLES[name].sections:
        if key in sections and (table := table_among(sections[key].blocks(analysis, request), name)) is not None:
            return table
    raise ScenarioError(f"the table “{name}” needs {TABLES[name].needs}")
