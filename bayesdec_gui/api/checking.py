"""The public functions that hold a rule against new cases and against other rules."""

from __future__ import annotations

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bayesdec_gui.api.arguments import Data, as_label, check_is_a_scenario, opened_table, render, table_spec_of, warn
from bayesdec_gui.data.labelled_rows import Grouping, Period
from bayesdec_gui.model.converting import converted
from bayesdec_gui.model.data_spec import READING_OPTIONS
from bayesdec_gui.model.scenario import Scenario, inputs_of, table_of_rule
from bayesdec_gui.util.atomic import StrPath
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import report_progress

if TYPE_CHECKING:
    from bayesdec_gui.analysis.analysis import Analysis
    from bayesdec_gui.analysis.check_setup import Rival
    from bayesdec_gui.api.results.checks import BacktestResult, ComparisonResult
    from bayesdec_gui.files.adapting import Adaptation
    from bayesdec_gui.files.sources import TableSource


Labels = Mapping[Any, Any] | str
"""The class that each label of other cases means: a dict, or a text such as "0=well,1=ill"."""


def source_of(
    data: Data | None, label: str | None, labels: Labels | None, weight: str | None, reading: dict[str, Any]
) -> TableSource:
    """Return the source of labelled cases for these arguments. Without `data`, it is the scenario's own."""
    from bayesdec_gui.files.sources import TableSource

    if data is None and any(value is not None for value in (labels, *reading.values())):
        raise ScenarioError("the options for reading are for other data than the scenario's own; name those (data=)")
    table_spec = None if data is None else table_spec_of(data, reading)
    return TableSource(table_spec, data, as_label(label), as_label(weight), labels)


def grouping_of(by: str | None, period: Period | None) -> Grouping | None:
    """Return the grouping for these arguments, or None if there is to be none."""
    if by is None and period is not None:
        raise ScenarioError("a period needs a column of dates (by=)")
    return None if by is None else Grouping(str(by), converted(period, Period | None, "period"))


Rivals = str | StrPath | Scenario | Sequence[str | StrPath | Scenario]
"""Rules to compare with: scenarios, their files, or other columns of the data."""


def checked_analysis(
    scenario: Scenario,
    on: Data | None,
    grouping: Grouping | None,
    vs: Rivals,
    at_priors: bool,
    label: str | None = None,
    labels: Labels | None = None,
    **reading: Any,
) -> Analysis:
    """Return a scenario's analysis, held against other cases, groups and rules. Raises ScenarioError if they fail."""
    from bayesdec_gui.analysis.analysis import Analysis
    from bayesdec_gui.files.data import analysis_with_data
    from bayesdec_gui.files.page import PageSources
    from bayesdec_gui.files.scenario_file import SUFFIX, load
    from bayesdec_gui.files.sources import check_results_exist, fixed_rival

    if on is None and (given := [k for k, v in {"label": label, "labels": labels, **reading}.items() if v is not None]):
        if unknown := set(given) - {"label", "labels", *READING_OPTIONS}:
            raise TypeError(f"unexpected keyword argument “{unknown.pop()}”")
        raise ScenarioError(f"“{given[0]}” says how to read other cases than the scenario's own; name those (on=)")
    analysis = analysis_with_data(scenario, checks=PageSources().checks(scenario))
    if on is None and grouping is None and not vs:
        return analysis
    own_data = source_of(None, None, None, None, {})

    def rival(given: str | StrPath | Scenario, number: int) -> Rival:
        if isinstance(given, Scenario):
            return fixed_rival(given.title or f"rule {number}", given)
        if (name := os.fspath(given)).lower().endswith(SUFFIX):
            return fixed_rival(Path(name).stem, load(name))
        return own_data.rival_on_column(analysis, name, report_progress)

    rivals = tuple(map(rival, [vs] if isinstance(vs, str | os.PathLike | Scenario) else vs, itertools.count(2)))
    source = own_data if on is None else source_of(on, label, labels, None, reading)
    checks = replace(
        analysis.checks, source=source, at_priors=at_priors or on is None, grouping=grouping, rivals=rivals
    )
    check_results_exist(analysis := Analysis(scenario, analysis.rows, previous=analysis, checks=checks))
    return analysis


def backtest(
    scenario: Scenario,
    data: Data,
    label: str | None = None,
    *,
    labels: Labels | None = None,
    by: str | None = None,
    period: Period | None = None,
    at_priors: bool = False,
    weight: str | None = None,
    **reading: Any,
) -> BacktestResult:
    """Apply the unchanged rule to new cases, and find what it cost, how its limits ran and what has changed.

    With no labels, it gives each action's share against its limit, the expected loss, and any drift.

    Parameters
    ----------
    scenario : Scenario
        The decision problem. Its rule is applied as it stands, and is not solved on these cases.
    data : path, dict of columns or DataFrame
        The cases, with the columns that `decide` needs, and their true classes where those are known.
    label : str, optional
        The column of true classes. By default it is the scenario's own, or the only one that holds its classes.
        "none" says that there is none, which is needed only if some other column might be taken for it.
    labels : dict or str, optional
        The class that each label means, if these cases spell or code them otherwise: `{0: "well", 1: "ill"}`, or
        "0=well,1=ill". A label that is matched to None, or to nothing, means that the class is not known.
    by : str, optional
        A column whose groups get figures of their own. Many numbers are parted into quartiles.
    period : {"day", "week", "month", "quarter", "year"}, optional
        How long a group is, if `by` holds dates. By default that suits their span.
    at_priors : bool, default False
        Whether to weight the classes to the scenario's priors, and not take them at their own mix.
    weight : str, optional
        The column that says how many cases each row stands for. By default it is the scenario's own, if any.
    **reading
        How to read a file, as for `decide`.

    Returns
    -------
    BacktestResult
        The results, as text or as JSON values. Its `limits_met` is False if a limit was broken beyond chance.

    Raises
    ------
    ScenarioError
        If the data cannot be read, a label is not one of the classes, or the limits cannot all be met.

    Warns
    -----
    UserWarning
        If rows are left out, values are unlike those that the rule has seen, or it was fitted to these very rows.

    Examples
    --------
    The rule cuts at 4, so it gets one of these four cases wrong:

    >>> import bayesdec_gui as bd
    >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
    >>> bd.backtest(scenario, {"y": ["a", "b", "b", "b"], "x": [2.0, 3.0, 5.0, 7.0]}).to_dict()["risk"]
    0.25
    """
    from bayesdec_gui.analysis.check_setup import Checks
    from bayesdec_gui.api.results.checks import BacktestResult
    from bayesdec_gui.files.rule_store import analysis_of_rule
    from bayesdec_gui.topics.backtest.result import requested_backtest
    from bayesdec_gui.topics.backtest.text import backtest_warnings, left_out_text

    check_is_a_scenario(scenario)
    checks = Checks(
        source=source_of(data, label, labels, weight, reading), at_priors=at_priors, grouping=grouping_of(by, period)
    )
    result = requested_backtest(analysis := analysis_of_rule(scenario, checks)).get()
    warn([left_out_text(result.summary.left_out), *backtest_warnings(result)])
    return BacktestResult(analysis, result, render)


def compare(
    *scenarios: Scenario | StrPath | Sequence[Scenario | StrPath] | Mapping[str, Scenario],
    data: Data | None = None,
    at_priors: bool = False,
    label: str | None = None,
    labels: Labels | None = None,
    weight: str | None = None,
    **reading: Any,
) -> ComparisonResult:
    """Apply two or more unchanged rules to the same cases, and find the paired differences in their losses and AUCs.

    Only the rows that every rule can use are counted, and every rule is charged the first scenario's losses.

    Parameters
    ----------
    *scenarios : Scenario or path
        The rules. They may also be given as one list, or as one dict by their names.
    data : path, dict of columns or DataFrame, optional
        The labelled cases. By default they are the first scenario's own data.
    at_priors : bool, default False
        Whether to weight the classes to the first scenario's priors, and not take them at their own mix.
    label, labels, weight : optional
        As for `backtest`.
    **reading
        How to read a file, as for `decide`.

    Returns
    -------
    ComparisonResult
        The results, as text or as JSON values.

    Raises
    ------
    ScenarioError
        If the scenarios have other classes or actions than the first, or the data lack a column that one needs.

    Warns
    -----
    UserWarning
        If some rows cannot be used by every rule.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> cases = {"y": [0, 0, 1, 1], "a": [1, 2, 3, 4], "b": [1, 3, 2, 4]}
    >>> found = bd.compare(bd.scores(cases, "y", "a", 1), bd.scores(cases, "y", "b", 1))
    >>> found.to_dict()["pairs"][0]["auc_difference"]
    0.25
    """
    from bayesdec_gui.analysis.check_setup import Checks
    from bayesdec_gui.api.results.checks import ComparisonResult
    from bayesdec_gui.files.rule_store import analysis_of_rule
    from bayesdec_gui.files.sources import fixed_rival
    from bayesdec_gui.topics.compare.result import requested_comparison
    from bayesdec_gui.topics.compare.text import shared_rows_text

    (name, first), *others = _by_name(scenarios).items()
    rivals = tuple(fixed_rival(*each) for each in others)
    checks = Checks(
        source=source_of(data, label, labels, weight, reading), at_priors=at_priors, rivals=rivals, name=name
    )
    result = requested_comparison(analysis := analysis_of_rule(first, checks)).get()
    warn([shared_rows_text(result.summary), *result.remarks])
    return ComparisonResult(analysis, result, render)


def _by_name(arguments: Sequence[Any]) -> dict[str, Scenario]:
    """Return the scenarios to compare by their names, from scenarios and paths, or one list or dict of them."""
    from bayesdec_gui.files.scenario_file import load
    from bayesdec_gui.files.sources import distinct_names

    given = arguments[0] if len(arguments) == 1 and isinstance(arguments[0], list | tuple | Mapping) else arguments
    if len(given) < 2:
        raise ScenarioError("a comparison needs two scenarios or more")
    items = list(given.values() if isinstance(given, Mapping) else given)
    paths = [os.fspath(each) if isinstance(each, str | os.PathLike) else None for each in items]
    scenarios = [each if path is None else load(path) for each, path in zip(items, paths, strict=True)]
    for each in scenarios:
        check_is_a_scenario(each)
    names = map(str, given) if isinstance(given, Mapping) else distinct_names(scenarios, paths)
    return dict(zip(names, scenarios, strict=True))


def adapt(scenario: Scenario, data: Data, *, weight: str | None = None, **reading: Any) -> Scenario:
    """Return the scenario with the priors that make some unlabelled cases likeliest.

    This assumes that each class still looks as it did, and that only their shares have changed.

    Parameters
    ----------
    scenario : Scenario
        The decision problem. It is not changed.
    data : path, dict of columns, DataFrame, Series or array
        The cases, as for `decide`.
    weight : str, optional
        As for `backtest`.
    **reading
        How to read a file, as for `decide`.

    Returns
    -------
    Scenario
        The last line of its notes gives a 95% interval for each prior.

    Raises
    ------
    ScenarioError
        If the data cannot be read, or cannot tell the classes apart.

    Warns
    -----
    UserWarning
        If a change of priors alone cannot explain the cases, or if an estimate is 0.

    Examples
    --------
    A test is positive for 80% of the ill and 20% of the well. If 30% of the results are positive, one in six is ill:

    >>> import bayesdec_gui as bd
    >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.8, 0.2], [0.2, 0.8]]}
    >>> scenario = bd.Scenario(
    ...     classes=["ill", "well"], priors=[0.5, 0.5], features=[test],
    ...     actions=["treat", "wait"], loss=[[0, 5], [1, 0]]
    ... )
    >>> round(bd.adapt(scenario, {"test": 3 * ["+"] + 7 * ["-"]}).priors[0], 6)
    0.166667
    """
    result = adaptation(scenario, data, weight, reading)
    warn(result.warnings)
    return result.scenario


def adaptation(scenario: Scenario, data: Data, weight: str | None, reading: dict[str, Any]) -> Adaptation:
    """Estimate the priors for the arguments of `adapt`, and return them with their intervals and any warnings."""
    from bayesdec_gui.files.adapting import adapted
    from bayesdec_gui.files.readers.deciding import with_known_missing_codes
    from bayesdec_gui.files.readers.matching import wanted_names

    check_is_a_scenario(scenario)
    table_spec = with_known_missing_codes(known := table_of_rule(scenario), table_spec_of(data, reading))
    with opened_table(data, table_spec, wanted_names(inputs_of(scenario), known)) as table:
        return adapted(scenario, table, as_label(weight), report_progress)
