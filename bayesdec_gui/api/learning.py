"""The public function that estimates parameters from a few cases."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from bayesdec_gui.api.arguments import (
    as_label,
    prior_as_stored,
    render,
)
from bayesdec_gui.model.converting import as_builtins, converted
from bayesdec_gui.model.learning_setup import LearningModel
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import ScenarioError

if TYPE_CHECKING:
    from bayesdec_gui.api.results.answers import Lesson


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
    from bayesdec_gui.api.results.answers import Lesson
    from bayesdec_gui.files.data import analysis_with_data
    from bayesdec_gui.topics.learn.estimates import setup_in
    from bayesdec_gui.topics.learn.lessons import lesson_of
    from bayesdec_gui.topics.learn.setup_edits import placeholder_scenario, with_model
    from bayesdec_gui.topics.learn.typed_cases import parse_cases

    given = {**setup, **({"model": model} if model else {})}
    if "prior" in given:
        given["prior"] = prior_as_stored(given["prior"])
    if np.ndim(given.get("sd", ())) == 0:
        given["sd"] = [given["sd"]]
    for key in given.keys() & {"classes", "outcomes"}:
        given[key] = list(map(as_label, given[key]))
    if isinstance(cases, Scenario):
        start = setup_in(analysis_with_data(cases))
        if model not in (None, start.model):
            start = with_model(cases, start, converted(model, LearningModel, "learning.model"))
        scenario, given = cases, as_builtins(start) | given
    else:
        # With a class and a number on each line, a model of numbers takes those as measured, and not as counts.
        as_counts = given.get("model", "proportion") == "proportion" or "label" not in given
        columns, rows = parse_cases(cases, as_counts=as_counts) if isinstance(cases, str) else _cases(cases)
        scenario, given = placeholder_scenario(), {"model": "proportion", "columns": columns, "cases": rows, **given}
    analysis = analysis_with_data(replace(scenario, learning=given))  # type: ignore[arg-type]
    lesson_of(setup_in(analysis))  # refuses cases that do not suit the model
    return Lesson(analysis, render)


def _cases(given: Any) -> tuple[tuple[str, ...], Any]:
    """Return the column names and the rows of a list of values or a dict of columns, with Booleans as 0 and 1."""
    pairs = given.items() if hasattr(given, "items") else [("x", given)]
    columns = {str(name): np.asarray(values, object) for name, values in pairs}
    if len({x.shape for x in columns.values()}) != 1 or any(x.ndim != 1 for x in columns.values()):
        raise ScenarioError("the columns must be lists of one length")
    rows = zip(*columns.values(), strict=True)
    return tuple(columns), [[int(cell) if isinstance(cell, bool | np.bool_) else cell for cell in row] for row in rows]
