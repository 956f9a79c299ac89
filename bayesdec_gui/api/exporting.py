"""The public functions that write a scenario's rule as code, its report and its tables."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bayesdec_gui.api.arguments import Data, as_names, check_is_a_scenario
from bayesdec_gui.api.checking import Labels, Rivals, checked_analysis, grouping_of
from bayesdec_gui.data.labelled_rows import Period
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.atomic import StrPath, write_atomically
from bayesdec_gui.util.checks import ScenarioError


def rule(
    scenario: Scenario,
    path: StrPath,
    *,
    dialect: str | None = None,
    if_unobserved: str | None = None,
    plan: bool = False,
) -> None:
    """Write the scenario's rule as Python, SQL or JSON, which decides every case as `decide` does.

    The file records the rule's digest, which is also in the saved scenario.

    Parameters
    ----------
    scenario : Scenario
        The decision problem.
    path : path
        The file to write. Its ending chooses the language: .py, .sql or .json.
    dialect : str, optional
        The database that SQL is for, such as "duckdb". By default it runs on PostgreSQL, SQLite and DuckDB.
    if_unobserved : str, optional
        The action for a case with nothing observed. By default the priors decide it.
    plan : bool, default False
        Whether to write the best plan of tests instead, as .py or .json.

    Raises
    ------
    ScenarioError
        If the limits cannot be met, the rule does not fit the language, or the path holds a file of another kind.

    Examples
    --------
    >>> import runpy
    >>> import bayesdec_gui as bd
    >>> bd.rule(bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y"), "rule.py")
    >>> runpy.run_path("rule.py")["decide"](6)
    'say b'
    """
    from bayesdec_gui.files.code.export import RuleWriter
    from bayesdec_gui.files.data import analysis_with_data
    from bayesdec_gui.files.formats import DIALECTS, RULES, format_of
    from bayesdec_gui.files.overwriting import check_replaceable
    from bayesdec_gui.files.rule_store import rule_to_decide_by

    check_is_a_scenario(scenario)
    check_replaceable(path, "export", scenario)
    if plan:
        from bayesdec_gui.files.code.plan import PLAN_FORMATS, plan_content

        kind = format_of(path, PLAN_FORMATS)
        write_atomically(path, plan_content(analysis_with_data(scenario), kind))
        return
    kind = format_of(path, RULES)
    if dialect is not None and kind != "sql":
        raise ScenarioError(f"a dialect (dialect=) is for SQL, so end the name {path} in .sql")
    if dialect not in (None, *DIALECTS):
        raise ScenarioError(f"“{dialect}” is not a dialect (dialect=); choose from {', '.join(DIALECTS)}")
    writer = RuleWriter(rule_to_decide_by(scenario), if_unobserved)
    write_atomically(path, writer.content(kind, dialect))


def report(
    scenario: Scenario,
    path: StrPath,
    *,
    sections: str | Sequence[str] | None = None,
    at: Mapping[str, float | str | None] | None = None,
    on: Data | None = None,
    by: str | None = None,
    period: Period | None = None,
    vs: Rivals = (),
    at_priors: bool = False,
    label: str | None = None,
    labels: Labels | None = None,
    **reading: Any,
) -> None:
    """Write a report that opens with the rule, how well it should do, and what was assumed.

    Parameters
    ----------
    scenario : Scenario
        The decision problem.
    path : path
        The file to write, ending in .html or .pdf.
    sections : str or sequence of str, optional
        The sections that follow the summary, such as ``["rule", "limits"]``. ``"default"`` stands for the usual ones,
        and ``"all"`` for every one. A report on data usually leaves out the case that the scenario holds.
    at : dict, optional
        The observed values, as for `evaluate`. The usual sections then include the decision on that case.
    on : path, dict of columns or DataFrame, optional
        Other labelled cases to backtest the rule on.
    by, period : str, optional
        The groups that get figures of their own, as for `backtest`.
    vs : str, Scenario or a sequence of them, optional
        Rules to compare with: scenarios, their files, or other columns of the scenario's data.
    at_priors : bool, default False
        Whether to weight the classes of `on` to the scenario's priors.
    label, labels, **reading : optional
        How to read `on`, as for `backtest`.

    Raises
    ------
    ScenarioError
        If a section is unknown, the other cases or rules cannot be used, or the path holds a file of another kind.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> bd.report(bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y"), "report.html")
    """
    from bayesdec_gui.files.formats import REPORTS, format_of
    from bayesdec_gui.files.overwriting import check_replaceable
    from bayesdec_gui.gui.app import startup

    check_is_a_scenario(scenario)
    kind = format_of(path, REPORTS)
    check_replaceable(path, "export", scenario, *([on] if isinstance(on, str | os.PathLike) else []))
    observed = scenario if at is None else replace(scenario, observation=at)
    analysis = checked_analysis(observed, on, grouping_of(by, period), vs, at_priors, label, labels, **reading)
    startup.application_for_notebook()
    names = None if sections is None else [name for each in as_names(sections) for name in each.split(",")]
    write_atomically(path, startup.report_without_window(analysis, kind, names, with_case=bool(at)))


def table(
    scenario: Scenario,
    name: str,
    path: StrPath,
    *,
    on: Data | None = None,
    by: str | None = None,
    period: Period | None = None,
    vs: Rivals = (),
    at_priors: bool = False,
    label: str | None = None,
    labels: Labels | None = None,
    **reading: Any,
) -> None:
    """Write one table for a paper, with its caption and its footnote unless it is CSV.

    Parameters
    ----------
    scenario : Scenario
        The decision problem.
    name : {"accuracy", "cut-offs", "groups", "validation", "comparison", "coefficients", "post-test"}
        The table. "groups" needs `by`, "validation" needs `on`, and "comparison" needs `vs`.
    path : path
        The file to write, ending in .docx, .xlsx or .csv.
    on, by, period, vs, at_priors, label, labels, **reading : optional
        The other cases, the groups and the other rules, as for `report`.

    Raises
    ------
    ScenarioError
        If the scenario has no such table, or the path holds a file of another kind.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> bd.table(bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y"), "accuracy", "accuracy.docx")
    """
    from bayesdec_gui.catalogue.tables import named_table
    from bayesdec_gui.files.formats import TABLES, format_of
    from bayesdec_gui.files.overwriting import check_replaceable
    from bayesdec_gui.files.table_files import table_content

    check_is_a_scenario(scenario)
    kind = format_of(path, TABLES)
    check_replaceable(path, "export", scenario, *([on] if isinstance(on, str | os.PathLike) else []))
    analysis = checked_analysis(scenario, on, grouping_of(by, period), vs, at_priors, label, labels, **reading)
    write_atomically(path, table_content(named_table(analysis, name), kind))
