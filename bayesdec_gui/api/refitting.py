"""The public functions that make next month's rule from this month's, and say what changed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from bayesdec_gui.api.arguments import Data, check_is_a_scenario, render, warn
from bayesdec_gui.api.checking import Labels, source_of
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.progress import report_progress

if TYPE_CHECKING:
    from bayesdec_gui.api.results.changes import ChangesResult


def refit(
    scenario: Scenario,
    data: Data,
    label: str | None = None,
    *,
    labels: Labels | None = None,
    weight: str | None = None,
    priors: Mapping[Any, float] | ArrayLike | Literal["counted"] | None = None,
    **reading: Any,
) -> Scenario:
    """Make the same rule again on new rows: the same columns, model, losses and limits, fitted and solved afresh.

    Parameters
    ----------
    scenario : Scenario
        A scenario that was made from data, which need not be at hand. It is not changed.
    data : path, dict of columns or DataFrame
        The new cases, with every column that the rule uses. Some may have no label.
    label, labels, weight : optional
        As for `backtest`.
    priors : dict, array-like or "counted", optional
        By default, priors that were counted or estimated follow the new rows, and those that you typed stay.
        "counted" counts them in the new rows whatever they were. Numbers are as for `fit`.
    **reading
        How to read a file, as for `decide`.

    Returns
    -------
    Scenario
        It holds the new rows and its solved rule. `changes` says how it differs from the old one.

    Raises
    ------
    ScenarioError
        If the data lack a column or a class, or if the limits cannot all be met on them.

    Warns
    -----
    UserWarning
        If priors that stay are far from the new rows' mix, or if rows are left out.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> january = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
    >>> bd.refit(january, {"y": ["a", "a", "a", "b", "b"], "x": [1.0, 2.0, 4.0, 5.0, 7.0]}).priors
    (0.6, 0.4)
    """
    from bayesdec_gui.analysis.analysis import Analysis
    from bayesdec_gui.files.refitting import refitted
    from bayesdec_gui.topics.refit.text import refit_warnings

    check_is_a_scenario(scenario)
    new = refitted(scenario, source_of(data, label, labels, weight, reading), priors, report_progress)
    warn(refit_warnings(Analysis(new)))
    return new


def changes(old: Scenario, new: Scenario) -> ChangesResult:
    """Say what has changed from a rule to its refit, and how many of the new rows get another action.

    Parameters
    ----------
    old, new : Scenario
        The earlier scenario, and the one that `refit` made from it. Both rules are tried on the rows of `new`.

    Returns
    -------
    ChangesResult
        The results, as text or as JSON values.

    Raises
    ------
    ScenarioError
        If the rows of `new` are not at hand, or the two have other classes or actions.

    Examples
    --------
    The cut moves from 4 to 6, and so past the case at 5:

    >>> import bayesdec_gui as bd
    >>> old = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
    >>> new = bd.refit(old, {"y": ["a", "a", "b", "b"], "x": [3.0, 5.0, 7.0, 9.0]})
    >>> bd.changes(old, new).to_dict()["moves"]
    [{'before': 'say b', 'now': 'say a', 'cases': 1, 'share': 0.25}]
    """
    from bayesdec_gui.api.results.changes import ChangesResult
    from bayesdec_gui.files.refitting import changes_since

    check_is_a_scenario(old)
    check_is_a_scenario(new)
    return ChangesResult(changes_since(old, new, report_progress), render)
