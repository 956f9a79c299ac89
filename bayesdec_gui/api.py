"""The public functions. Import them from `bayesdec_gui`.

Each imports what it needs when it is called, so that `import bayesdec_gui` and the window's start stay quick.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from bayesdec_gui.core.model.converting import as_builtins, converted
from bayesdec_gui.core.model.data_spec import READING_OPTIONS, Divisor, FitOptions, ModelName, TableSpec
from bayesdec_gui.core.model.learning_setup import Estimator, LearningModel, NamedPrior
from bayesdec_gui.core.model.likelihoods.scores import Method, Scale
from bayesdec_gui.core.model.scenario import Scenario, held_rows, variables
from bayesdec_gui.core.util.arrays import SEED
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.core.util.progress import ignore_progress
from bayesdec_gui.io.atomic import StrPath

if TYPE_CHECKING:
    from bayesdec_gui.core.decision.batch import Decisions
    from bayesdec_gui.gui.app.main_window import MainWindow
    from bayesdec_gui.io.readers.table import Table
    from bayesdec_gui.io.results.objects import Evaluation, Lesson


Data = StrPath | Mapping[str, ArrayLike] | Any
"""A file, a dict of columns, or a pandas or polars DataFrame."""


def learn(
    cases: Scenario | Mapping[str, ArrayLike] | ArrayLike, model: LearningModel | None = None, **setup: Any
) -> Lesson:
    """Estimate a model's parameters from a few cases, by maximum likelihood, by MAP and by the whole posterior.

    Parameters
    ----------
    cases : sequence, str, dict of columns or Scenario
        The values; text as it is typed in the Learn workspace, such as "7 of 10"; columns by name; or a scenario,
        whose own `learning` is then used.
    model : {"proportion", "normal", "normal-known-sd", "poisson", "linear", "logistic"}, optional
        What is estimated. By default it is the scenario's own model, or else a proportion.
    **setup
        Any other key of `learning` in a scenario file, such as `prior` or `label`. A `prior` of one row of numbers
        serves every class.

    Returns
    -------
    Lesson
        The three estimates, as text, as JSON values, or put into a scenario.

    Raises
    ------
    ScenarioError
        If the cases cannot be read, or a keyword has a bad value.

    Examples
    --------
    Seven heads in ten tosses, under a Beta(2, 2) prior:

    >>> import bayesdec_gui as bd
    >>> lesson = bd.learn([1] * 7 + [0] * 3, "proportion", prior=[2, 2])
    >>> heads = lesson.to_dict()["estimates"][0]
    >>> [round(heads[key], 3) for key in ("ml", "map", "mean")]
    [0.7, 0.667, 0.643]
    """
    from bayesdec_gui.core.analysis.analysis import Analysis
    from bayesdec_gui.core.learn.compare_estimates import EstimateComparison, setup_in
    from bayesdec_gui.core.learn.setup_edits import placeholder_scenario, with_model
    from bayesdec_gui.core.learn.typed_cases import parse_cases
    from bayesdec_gui.io.data import analysis_with_data
    from bayesdec_gui.io.results.objects import Lesson

    given = {**setup, **({"model": model} if model else {})}
    if "prior" in given:
        given["prior"] = _prior(given["prior"])
    if np.ndim(given.get("sd", ())) == 0:
        given["sd"] = [given["sd"]]
    for key in given.keys() & {"classes", "outcomes"}:
        given[key] = list(map(_label, given[key]))
    if isinstance(cases, Scenario):
        start = setup_in(analysis_with_data(cases))
        if model not in (None, start.model):
            start = with_model(cases, start, converted(model, LearningModel, "learning.model"))
        scenario, given = cases, as_builtins(start) | given
    else:
        columns, rows = parse_cases(cases) if isinstance(cases, str) else _cases(cases)
        scenario, given = placeholder_scenario(), {"model": "proportion", "columns": columns, "cases": rows, **given}
    return Lesson(EstimateComparison(Analysis(replace(scenario, learning=given))))  # type: ignore[arg-type]


def _cases(given: Any) -> tuple[tuple[str, ...], Any]:
    """Return the column names and the rows of a list of values or a dict of columns, with Booleans as 0 and 1."""
    pairs = given.items() if hasattr(given, "items") else [("x", given)]
    columns = {str(name): np.asarray(values, object) for name, values in pairs}
    if len({x.shape for x in columns.values()}) != 1 or any(x.ndim != 1 for x in columns.values()):
        raise ScenarioError("the columns must be lists of one length")
    rows = zip(*columns.values(), strict=True)
    return tuple(columns), [[int(cell) if isinstance(cell, bool | np.bool_) else cell for cell in row] for row in rows]


def evaluate(
    scenario: Scenario, at: Mapping[str, float | str | None] | None = None, *, what_if: bool = False
) -> Evaluation:
    """Find the best action for one observation, the rule for every other, and how well that rule does.

    Parameters
    ----------
    scenario : Scenario
        The decision problem. It is not changed.
    at : dict, optional
        The observed values by feature name, in place of the scenario's own observation. A feature that is left out,
        or is None, is marginalised.
    what_if : bool, default False
        Whether to add what would change the decision, and the minimax rule. These take longer.

    Returns
    -------
    Evaluation
        The results, as text or as JSON values.

    Raises
    ------
    ScenarioError
        If `at` names no feature of the scenario, or if every class rules the observation out.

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
    from bayesdec_gui.io.data import analysis_with_data
    from bayesdec_gui.io.results.objects import Evaluation
    from bayesdec_gui.text.answer import impossible_text

    _check_is_a_scenario(scenario)
    analysis = analysis_with_data(scenario if at is None else replace(scenario, observation=at))
    if analysis.case.impossible:
        raise ScenarioError(impossible_text(analysis))
    return Evaluation(analysis, what_if)


def _check_is_a_scenario(given: object) -> None:
    if not isinstance(given, Scenario):
        raise TypeError(f"a Scenario is needed, not {type(given).__name__}; `load` reads one from a file")


def _table_spec(data: Data, reading: dict[str, Any]) -> TableSpec:
    """Check the keywords that say how to read the data, and return them with the data's path, if there is one."""
    path = os.fspath(data) if isinstance(data, str | os.PathLike) else ""
    for name in reading:
        if name not in (READING_OPTIONS if path else ("decimal", "missing")):
            where = " for columns in memory" if name in READING_OPTIONS else ""
            raise TypeError(f"unexpected keyword argument “{name}”{where}")
    return converted({**reading, "path": path}, TableSpec, "reading")


@contextmanager
def _table(data: Data, table_spec: TableSpec, wanted: Sequence[str]) -> Iterator[Table]:
    """Open a file, or wrap columns in memory, as a table. Errors inside the block gain the name of the file."""
    from bayesdec_gui.io.readers.formats import naming_file_in_errors, open_table
    from bayesdec_gui.io.readers.memory import table_of

    with naming_file_in_errors(table_spec):
        yield open_table(table_spec, wanted) if table_spec.path else table_of(data, table_spec, wanted)


def _prior(prior: Any) -> Any:
    """Return a prior in the form that a scenario file has, in which a single row of numbers is a list of one row."""
    is_one_row = isinstance(prior, list | tuple | np.ndarray) and all(map(np.isscalar, prior))
    return [prior] if is_one_row else prior


def _names(names: str | Sequence[str] | None) -> list[str]:
    """Return one column name, several or none as a list."""
    return [names] if isinstance(names, str) else [str(name) for name in (() if names is None else names)]


def fit(
    data: Data,
    label: str,
    features: str | Sequence[str] | None = None,
    *,
    model: ModelName | None = None,
    categories: Sequence[str] = (),
    family: str = "normal",
    components: int = 2,
    divisor: Divisor = "n",
    shrinkage: float = 0.0,
    positive: object = None,
    estimate: Estimator = "ml",
    prior: NamedPrior | ArrayLike | None = None,
    width: float = 1.0,
    seed: int = SEED,
    steps: int = FitOptions().steps,
    complete_rows: bool = False,
    **reading: Any,
) -> Scenario:
    """Fit priors and likelihoods to labelled cases, and return a scenario with zero-one loss.

    Parameters
    ----------
    data : path, dict of columns or DataFrame
        The cases. A scenario keeps rows that are given in memory, but a saved file keeps only a path.
    label : str
        The column of true classes.
    features : str or sequence of str, optional
        The columns to fit. By default, every other column but identifiers, such as row numbers and codes.
    model : {"qda", "lda", "naive", "logistic"}, optional
        By default it is "qda", unless `family` or `estimate` needs "naive". If the rows cannot settle a covariance for
        each class, the default gives way to "lda" or "naive", with a warning.
    categories : sequence of str
        Columns of numbers that are only codes for categories.
    family : str, default "normal"
        The distribution of each number under naive Bayes, such as "gamma" or "mixture".
    components : int, default 2
        The number of normals in a mixture.
    divisor : {"n", "n-1"}, default "n"
        The divisor of a variance. "n" gives the maximum-likelihood estimate.
    shrinkage : float, default 0
        How far, from 0 to 1, each class's covariance or table row moves towards the pooled one.
    positive : optional
        The label of the positive class, if there are two.
    estimate : {"ml", "map", "predictive"}, default "ml"
        Maximum likelihood, the posterior's mode, or the posterior predictive distribution.
    prior : str or array-like, optional
        The prior of the parameters for "map" and "predictive": a name such as "jeffreys", or its numbers.
    width : float, default 1
        The standard deviation of the prior of a logistic model's weights.
    seed, steps : int
        The seed and the length of the chains that sample a logistic model's posterior.
    complete_rows : bool, default False
        Whether to leave out every row with a missing value. By default the fit uses every value that is there, except
        that a logistic model always needs complete rows.
    **reading
        How to read a file, where the guess is wrong: `sheet`, `header`, `separator`, `decimal`, `encoding` and
        `missing`. Columns in memory take only `decimal` and `missing`.

    Returns
    -------
    Scenario
        It has the labels as classes, their frequencies as priors, and an action for each class. Its notes say what
        was left out or assumed.

    Raises
    ------
    ScenarioError
        If the data cannot be read or fitted. The message names the column or the row.

    Warns
    -----
    UserWarning
        If a column or a row is left out, or if a feature alone gives away the label.

    Examples
    --------
    Two classes with equal variances and the means 2 and 6 are cut half way:

    >>> import bayesdec_gui as bd
    >>> birds = {"species": ["wren", "wren", "robin", "robin"], "length": [1.0, 3.0, 5.0, 7.0]}
    >>> scenario = bd.fit(birds, "species")
    >>> round(bd.evaluate(scenario).to_dict()["thresholds"][0]["at"], 6)
    4.0
    """
    from bayesdec_gui.io.readers.importing import fit_table

    default = "qda" if family == "normal" and estimate == "ml" else "naive"
    how = {
        "model": model or default,
        "family": family,
        "components": components,
        "divisor": divisor,
        "shrinkage": shrinkage,
    }
    how |= {"estimate": estimate, "prior": _prior(prior), "width": width, "seed": seed, "steps": steps}
    how |= {"complete_rows": complete_rows}
    fit_options, columns = converted(how, FitOptions, "fit"), None if features is None else _names(features)
    with _table(data, _table_spec(data, reading), [str(label), *(columns or ())]) as table:
        choices = columns, _names(categories), fit_options, _label(positive)
        scenario = fit_table(table, str(label), *choices, ignore_progress, may_simplify=model is None)
    _warn(_remarks_on_rows(scenario))
    return scenario


def _remarks_on_rows(scenario: Scenario) -> Sequence[str]:
    rows = held_rows(scenario)
    return () if rows is None else rows.remarks


def _warn(messages: Iterable[str]) -> None:
    """Issue each message that is not empty as a warning at the line that called the public function."""
    for message in filter(None, messages):
        warnings.warn(message, stacklevel=3)


def scores(
    data: Data,
    label: str,
    score: str | Sequence[str] | None = None,
    positive: object = None,
    *,
    scale: Scale | None = None,
    calibration: Method | None = None,
    lower: bool = False,
    **reading: Any,
) -> Scenario:
    """Turn a classifier's scores, or a marker, into a scenario with calibrated posteriors and zero-one loss.

    Parameters
    ----------
    data : path, dict of columns or DataFrame
        The cases. A scenario keeps rows that are given in memory, but a saved file keeps only a path.
    label : str
        The column of true classes.
    score : str or sequence of str, optional
        One column for two classes, or one for each class. By default, the columns that are named after the classes.
    positive : optional
        The label of the class that a single score speaks for.
    scale : {"any", "probability", "log-probability", "logit"}, optional
        What the scores are. By default it is worked out from their values.
    calibration : {"isotonic", "logistic", "temperature", "none"}, optional
        How scores become posteriors. By default it is "isotonic" for two classes, and "none" for more.
    lower : bool, default False
        Whether the positive class has the lower scores.
    **reading
        How to read a file, where the guess is wrong: `sheet`, `header`, `separator`, `decimal`, `encoding` and
        `missing`. Columns in memory take only `decimal` and `missing`.

    Returns
    -------
    Scenario
        It has the labels as classes, their frequencies as priors, and an action for each class.

    Raises
    ------
    ScenarioError
        If the data cannot be read, or the scores cannot be matched to the classes.

    Warns
    -----
    UserWarning
        If the scores run the wrong way, so that the AUC is below 0.5, or if a column or a row is left out.

    Examples
    --------
    Three of the four pairs of a fraud and a good payment are in the right order:

    >>> import bayesdec_gui as bd
    >>> payments = {"truth": ["good", "good", "fraud", "fraud"], "score": [0.1, 0.6, 0.4, 0.9]}
    >>> scenario = bd.scores(payments, "truth", "score", positive="fraud")
    >>> bd.evaluate(scenario).to_dict()["evaluation"]["auc"]
    0.75
    """
    from bayesdec_gui.core.analysis.analysis import Analysis
    from bayesdec_gui.core.fitting.scenarios import ScoreOptions
    from bayesdec_gui.io.readers.importing import score_table
    from bayesdec_gui.text.data import backwards_warning

    how = converted({"scale": scale, "calibration": calibration, "lower": lower}, ScoreOptions, "scores")
    with _table(data, _table_spec(data, reading), [str(label), *_names(score)]) as table:
        scenario = score_table(table, str(label), _names(score), _label(positive), how, ignore_progress)
    _warn([backwards_warning(Analysis(scenario)), *_remarks_on_rows(scenario)])
    return scenario


def _label(value: object) -> str | None:
    """Return a label as the text that a file would hold, so that 1.0 matches the class “1”."""
    return None if value is None else exact_text(value) if isinstance(value, float) else str(value)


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
        The cases, with a column named after each feature. A missing column or value is marginalised. An array has a
        row for each case, and a column for each feature in the order in which they were fitted or listed.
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
        If the data cannot be read, or have none of the features.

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
    from bayesdec_gui.core.decision.batch import plain_numbers
    from bayesdec_gui.io.data import new_cases_for
    from bayesdec_gui.text.new_cases import new_case_warnings

    _check_is_a_scenario(scenario)
    is_dict = isinstance(data, Mapping) and column_names is None
    numbers = plain_numbers(scenario, data) if is_dict else None  # type: ignore[arg-type]
    if numbers is not None and not (reading or (scenario.data and scenario.data.missing)):
        cases = new_cases_for(scenario, if_unobserved)
        decisions = cases.decide(numbers)
        _warn(new_case_warnings(cases))
        return decisions
    from bayesdec_gui.io.readers.deciding import Decider, with_scenario_missing_codes
    from bayesdec_gui.io.readers.matching import wanted_names

    if isinstance(data, np.ndarray) and not data.dtype.names and data.shape == (len(variables(scenario)),):
        data = data[None]  # one case
    table_spec = with_scenario_missing_codes(scenario, _table_spec(data, reading))
    with _table(data, table_spec, wanted_names(scenario)) as table:
        decider = Decider(scenario, table, if_unobserved, None if column_names is None else _names(column_names))
        decisions = decider.decide_all()
    # A dict's keys are chosen by hand, so a missing one is meant.
    _warn([*decider.warnings(mention_absent=not is_dict), *decider.empty_rows_note()])
    return decisions


def show(scenario: Scenario | StrPath | None = None) -> MainWindow:
    """Open a window on a scenario or a file, and return it at once.

    The window responds while Qt's event loop runs: use `%gui qt` in IPython, or `QApplication.exec()` in a script.

    Parameters
    ----------
    scenario : Scenario or path, optional
        What to open. By default the window opens as it does from the command line.

    Returns
    -------
    window
        A Qt main window. Its `scenario` attribute follows the user's edits.

    Raises
    ------
    RuntimeError
        If there is no display.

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
