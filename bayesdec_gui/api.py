"""The public functions. Import them from `bayesdec_gui`.

Each imports what it needs when it is called, so that `import bayesdec_gui` and the window's start stay quick.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from bayesdec_gui.core.model.converting import as_builtins, converted
from bayesdec_gui.core.model.data_spec import READING, Divisor, FitOptions, ModelName, TableSpec
from bayesdec_gui.core.model.learning_setup import Estimator, NamedPrior, Topic
from bayesdec_gui.core.model.likelihoods.scores import Method, Scale
from bayesdec_gui.core.model.scenario import Scenario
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


def learn(cases: Scenario | Mapping[str, ArrayLike] | ArrayLike, model: Topic | None = None, **setup: Any) -> Lesson:
    """Learn from a list of values, text as typed in the window, a dict of columns, or a scenario's own `learning`.

    The keywords are the keys of `learning` in a scenario file. A prior may be one row of numbers, for every class.
    """
    from bayesdec_gui.core.analysis.analysis import Analysis
    from bayesdec_gui.core.learn.compare_estimates import EstimateComparison, setup_in
    from bayesdec_gui.core.learn.setup_edits import undecided, with_model
    from bayesdec_gui.core.learn.typed_cases import parse_cases
    from bayesdec_gui.io.data import analysed
    from bayesdec_gui.io.results.objects import Lesson

    given = {**setup, **({"model": model} if model else {})}
    if "prior" in given:
        given["prior"] = _prior(given["prior"])
    if np.ndim(given.get("sd", ())) == 0:
        given["sd"] = [given["sd"]]
    for key in given.keys() & {"classes", "outcomes"}:
        given[key] = list(map(_label, given[key]))
    if isinstance(cases, Scenario):
        start = setup_in(analysed(cases))
        start = (
            start
            if model in (None, start.model)
            else with_model(cases, start, converted(model, Topic, "learning.model"))
        )
        scenario, given = cases, as_builtins(start) | given
    else:
        columns, rows = parse_cases(cases) if isinstance(cases, str) else _cases(cases)
        scenario, given = undecided(), {"model": "proportion", "columns": columns, "cases": rows, **given}
    return Lesson(EstimateComparison(Analysis(replace(scenario, learning=given))))  # type: ignore[arg-type]


def _cases(given: Any) -> tuple[tuple[str, ...], Any]:
    pairs = given.items() if hasattr(given, "items") else [("x", given)]
    columns = {str(name): np.asarray(values, object) for name, values in pairs}
    if len({x.shape for x in columns.values()}) != 1 or any(x.ndim != 1 for x in columns.values()):
        raise ScenarioError("the columns must be lists of one length")
    rows = zip(*columns.values(), strict=True)
    return tuple(columns), [[int(cell) if isinstance(cell, bool | np.bool_) else cell for cell in row] for row in rows]


def evaluate(
    scenario: Scenario, at: Mapping[str, float | str | None] | None = None, *, what_if: bool = False
) -> Evaluation:
    """Solve the scenario. `at` takes the place of its observation, and what it leaves out is marginalised.

    `what_if` adds what would change the decision, and minimax. Raises ScenarioError if the observation is impossible.
    """
    from bayesdec_gui.io.data import analysed
    from bayesdec_gui.io.results.objects import Evaluation
    from bayesdec_gui.text.answer import impossible_text

    _check_is_a_scenario(scenario)
    analysis = analysed(scenario if at is None else replace(scenario, observation=at))
    if analysis.case.impossible:
        raise ScenarioError(impossible_text(analysis))
    return Evaluation(analysis, what_if)


def _check_is_a_scenario(given: object) -> None:
    if not isinstance(given, Scenario):
        raise TypeError(f"a Scenario is needed, not {type(given).__name__}; `load` reads one from a file")


def _table_spec(data: Data, reading: dict[str, Any]) -> TableSpec:
    path = os.fspath(data) if isinstance(data, str | os.PathLike) else ""
    for name in reading:
        if name not in (READING if path else ("decimal", "missing")):
            raise TypeError(f"unexpected keyword argument “{name}”" + " for columns in memory" * (name in READING))
    return converted({**reading, "path": path}, TableSpec, "reading")


@contextmanager
def _table(data: Data, table_spec: TableSpec, wanted: Sequence[str]) -> Iterator[Table]:
    """Errors name the file."""
    from bayesdec_gui.io.readers.table import about, open_table, table_of  # polars loads only when a table is wanted

    with about(table_spec):
        yield open_table(table_spec, wanted) if table_spec.path else table_of(data, table_spec)


def _prior(prior: Any) -> Any:
    is_one_row = isinstance(prior, list | tuple | np.ndarray) and all(map(np.isscalar, prior))
    return [prior] if is_one_row else prior


def _names(names: str | Sequence[str] | None) -> list[str]:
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
    **reading: Any,
) -> Scenario:
    """Fit priors and likelihoods to labelled cases, in a file or in columns by name.

    The arguments are the flags of `bayesdec fit`. The scenario's notes say whatever was left out or assumed.
    """
    from bayesdec_gui.io.readers.importing import fit_table

    model = model or ("qda" if family == "normal" and estimate == "ml" else "naive")
    how = {"model": model, "family": family, "components": components, "divisor": divisor, "shrinkage": shrinkage}
    how |= {"estimate": estimate, "prior": _prior(prior), "width": width, "seed": seed, "steps": steps}
    fit_options, columns = converted(how, FitOptions, "fit"), None if features is None else _names(features)
    with _table(data, _table_spec(data, reading), [str(label), *(columns or ())]) as table:
        return fit_table(table, str(label), columns, _names(categories), fit_options, _label(positive), ignore_progress)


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
    """Make a scenario from a classifier's scores: one column for two classes, or a column named after each class.

    The arguments are the flags of `bayesdec scores`. Scores that run the wrong way give a UserWarning.
    """
    from bayesdec_gui.core.analysis.analysis import Analysis
    from bayesdec_gui.core.fitting.scenarios import Scoring
    from bayesdec_gui.io.readers.importing import score_table
    from bayesdec_gui.text.data import backwards_warning

    how = converted({"scale": scale, "calibration": calibration, "lower": lower}, Scoring, "scores")
    with _table(data, _table_spec(data, reading), [str(label), *_names(score)]) as table:
        scenario = score_table(table, str(label), _names(score), _label(positive), how, ignore_progress)
    if warning := backwards_warning(Analysis(scenario)):
        warnings.warn(warning, stacklevel=2)
    return scenario


def _label(value: object) -> str | None:
    return None if value is None else exact_text(value) if isinstance(value, float) else str(value)


def decide(scenario: Scenario, data: Data, **reading: Any) -> Decisions:
    """Decide many cases, in a file or in columns by feature name.

    A feature that is left out, and any missing value, is marginalised.
    """
    from bayesdec_gui.core.decision import batch

    _check_is_a_scenario(scenario)
    if isinstance(data, Mapping):
        if not (reading or (scenario.data and scenario.data.missing)):
            return batch.decide(scenario, data)
        batch.variables_in(scenario, data)
    from bayesdec_gui.io.readers.deciding import Decider, like_the_data, wanted_names

    with _table(data, like_the_data(scenario, _table_spec(data, reading)), wanted_names(scenario)) as table:
        decider = Decider(scenario, table)
        if decider.absent:
            warnings.warn(decider.lack, stacklevel=2)
        return decider.everything()


def show(scenario: Scenario | StrPath | None = None) -> MainWindow:
    """Open a window on a scenario or a file, and return it at once. `window.scenario` follows the edits.

    The window responds while Qt's event loop runs: use `%gui qt` in IPython, or `QApplication.exec()`.
    """
    from bayesdec_gui.gui.app.startup import open_window  # Qt loads only when a window is wanted

    return open_window(scenario)
