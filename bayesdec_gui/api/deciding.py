"""The public functions that apply a scenario."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesdec_gui.api.arguments import (
    Data,
    as_names,
    check_is_a_scenario,
    opened_table,
    render,
    table_spec_of,
    warn,
)
from bayesdec_gui.model.likelihoods.repeats import repeated, with_samples_reduced
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.atomic import StrPath
from bayesdec_gui.util.checks import ScenarioError

if TYPE_CHECKING:
    from bayesdec_gui.api.results.answers import Evaluation
    from bayesdec_gui.gui.app.main_window import MainWindow
    from bayesdec_gui.rules.batch import Decisions


def evaluate(
    scenario: Scenario,
    at: Mapping[str, float | str | None] | None = None,
    *,
    what_if: bool = False,
    interval_width: float | None = None,
) -> Evaluation:
    """Find the best action for one observation, the rule for every other, and how well that rule does.

    Parameters
    ----------
    scenario : Scenario
        The decision problem. It is not changed.
    at : dict, optional
        The observed values by feature name, in place of the scenario's own observation. A feature that is left out,
        or is None, is marginalised. A per-case name sets that value.
    what_if : bool, default False
        Whether to add what would change the decision, the minimax rule and the next study's size. These take longer.
    interval_width : float, optional
        How wide that study's 95% intervals on sensitivity and specificity may be, such as 0.2 for about ±0.1. Giving
        it asks for the study's size.

    Returns
    -------
    Evaluation
        The results, as text or as JSON values.

    Raises
    ------
    ScenarioError
        If `at` names no feature of the scenario, or if every class rules the observation out.

    Warns
    -----
    UserWarning
        If the limits cannot all be met. The results are then those of the rule without them.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
    >>> scenario = bd.Scenario(
    ...     classes=["ill", "well"],
    ...     priors=[0.1, 0.9],
    ...     features=[test],
    ...     actions=["treat", "wait"],
    ...     loss=[[0, 5], [1, 0]],
    ... )
    >>> answer = bd.evaluate(scenario, at={"test": "+"}).to_dict()["observation"]
    >>> round(answer["posteriors"]["ill"], 3), answer["action"]
    (0.5, 'treat')
    """
    from bayesdec_gui.api.results.answers import Evaluation
    from bayesdec_gui.files.data import analysis_with_data
    from bayesdec_gui.files.page import PageSources
    from bayesdec_gui.topics.decide.text.decision import impossible_text

    check_is_a_scenario(scenario)
    if interval_width is not None:
        scenario = replace(scenario, interval_width=interval_width)
    observed = scenario if at is None else replace(scenario, observation=at)
    analysis = analysis_with_data(observed, checks=PageSources().checks(observed))
    if analysis.case.impossible:
        raise ScenarioError(impossible_text(analysis))
    if scenario.limits:
        from bayesdec_gui.topics.limits.text import why_unmet

        warn([why_unmet(analysis)])
    return Evaluation(analysis, what_if, render)


def decide(
    scenario: Scenario,
    data: Data,
    *,
    if_unobserved: str | None = None,
    column_names: Sequence[str] | None = None,
    **reading: Any,
) -> Decisions:
    """Give each of many new cases its posteriors, its risks and the best action.

    Parameters
    ----------
    scenario : Scenario
        The decision problem.
    data : path, dict of columns, DataFrame, Series or array
        The cases, with a column named after each feature and per-case name. A feature's missing column or
        value is marginalised. An array has a row for each case, and a column for each feature in the order in which
        they were fitted or listed, followed by any per-case names.
    if_unobserved : str, optional
        The action for a case with nothing observed. By default the priors decide it.
    column_names : sequence of str, optional
        A name for each column of `data`, in order, for data that have none or other ones.
    **reading
        How to read a file, where the guess is wrong: `sheet`, `header`, `separator`, `decimal`, `encoding` and
        `missing`. Columns in memory take only `decimal` and `missing`.

    Returns
    -------
    Decisions
        Its `posteriors`, `risks` and `actions` have a row for each case.

    Raises
    ------
    ScenarioError
        If the data cannot be read, have none of the features or lack a per-case name, or if the limits cannot be met.

    Warns
    -----
    UserWarning
        If values lie outside all that the rule has seen, a column is all missing, an outcome is new, or a file or a
        DataFrame lacks some of the features.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
    >>> scenario = bd.Scenario(
    ...     classes=["ill", "well"],
    ...     priors=[0.1, 0.9],
    ...     features=[test],
    ...     actions=["treat", "wait"],
    ...     loss=[[0, 5], [1, 0]],
    ... )
    >>> decisions = bd.decide(scenario, {"test": ["+", "-", None]})
    >>> list(decisions.actions)
    ['treat', 'wait', 'wait']
    """
    from bayesdec_gui.display.new_cases import new_case_warnings
    from bayesdec_gui.files.readers.deciding import with_known_missing_codes
    from bayesdec_gui.files.rule_store import rule_to_decide_by
    from bayesdec_gui.rules.batch import plain_numbers
    from bayesdec_gui.rules.new_cases import NewCases

    check_is_a_scenario(scenario)
    rule = rule_to_decide_by(scenario)
    known = rule.saved.table
    if isinstance(data, np.ndarray) and len(scenario.features) == 1 and repeated(scenario.features):
        (feature,) = repeated(scenario.features)
        if data.shape[-1:] == (feature.repeats,):  # a sample, or one in each row
            data = {feature.name: data}
    is_dict = isinstance(data, Mapping) and column_names is None
    if isinstance(data, Mapping):
        data = with_samples_reduced(scenario.features, data)
    numbers = plain_numbers(rule, data) if is_dict else None  # type: ignore[arg-type]
    if numbers is not None and not (reading or (known and (known.missing or known.codings))):
        cases = NewCases(rule, if_unobserved)
        decisions = cases.decide(numbers)
        warn(new_case_warnings(cases))
        return decisions
    from bayesdec_gui.files.readers.deciding import Decider
    from bayesdec_gui.files.readers.matching import wanted_names

    if isinstance(data, np.ndarray) and not data.dtype.names and data.shape == (len(rule.inputs),):
        data = data[None]  # one case
    table_spec = with_known_missing_codes(known, table_spec_of(data, reading))
    with opened_table(data, table_spec, wanted_names(rule.inputs, known)) as table:
        decider = Decider(rule, table, if_unobserved, None if column_names is None else as_names(column_names))
        decisions = decider.decide_all()
    # A dict's keys are chosen by hand, so a missing one is meant.
    warn([*decider.warnings(mention_absent=not is_dict), *decider.empty_rows_note()])
    has_index = hasattr(data, "iloc") and len(data) == len(decisions.posteriors)  # type: ignore[arg-type]
    return replace(decisions, _index=data.index) if has_index else decisions  # type: ignore[union-attr]


def show(scenario: Scenario | StrPath | None = None) -> MainWindow:
    """Open a window on a scenario or a file, and return it at once.

    The window responds while Qt's event loop runs: use `%gui qt` in IPython, or `QApplication.exec()` in a script.

    Parameters
    ----------
    scenario : Scenario or path, optional
        What to open. By default the window opens on the cancer example.

    Returns
    -------
    window
        A Qt main window. Its `scenario` attribute follows the user's edits.

    Raises
    ------
    RuntimeError
        If there is no display, or if PyQt is running in this process. The message says what to do.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
    >>> scenario = bd.Scenario(
    ...     classes=["ill", "well"],
    ...     priors=[0.1, 0.9],
    ...     features=[test],
    ...     actions=["treat", "wait"],
    ...     loss=[[0, 5], [1, 0]],
    ... )
    >>> window = bd.show(scenario)
    >>> window.scenario == scenario
    True
    >>> window.close()
    True
    """
    from bayesdec_gui.gui.app.startup import open_window  # Qt loads only when a window is wanted

    return open_window(scenario)
