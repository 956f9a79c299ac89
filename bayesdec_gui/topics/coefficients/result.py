"""Gathers a logistic model's odds ratios, for the positive class. They need only the model, and never its rows."""

from typing import Literal, NamedTuple

import numpy as np
from msgspec import UNSET, UnsetType, field

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import positive_class
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.encoding import Json
from bayesdec_gui.util.records import Record, as_json, if_any
from bayesdec_gui.util.wilson import Z_95


class Coefficient(Record, frozen=True, kw_only=True):
    """Holds what one term of a logistic model does to the odds of a class, with the other terms held."""

    name: str
    """The input's name, or for a category such as "smoker = yes"."""
    of: str = field(name="class")
    against: str
    per: Literal["unit", "doubling"] | UnsetType
    reference: str | UnsetType
    """For a category, the one that it is compared with."""
    coefficient: float
    standard_error: float | UnsetType
    odds_ratio: float
    odds_ratio_interval: Interval | UnsetType
    p_value: float | UnsetType
    """That of Wald's test, unless the fit had a penalty or a prior."""


class OddsTable(NamedTuple):
    """Holds a logistic model, and its intercept and coefficients for each class that is reported."""

    model: LogisticModel
    intercepts: list[float]
    by_class: list[list[Coefficient]]


def logistic_model_of(analysis: Analysis) -> LogisticModel | None:
    """Return the scenario's logistic model, if it has one."""
    return next((each for each in analysis.scenario.features if isinstance(each, LogisticModel)), None)


def odds_table(analysis: Analysis, model: LogisticModel) -> OddsTable:
    """Return the coefficients for the positive one of two classes, or else for each class against the last."""
    classes, positive = analysis.scenario.classes, positive_class(analysis)
    pairs = [(k, len(classes) - 1) for k in range(len(classes) - 1)] if positive is None else [(positive, 1 - positive)]
    draws = -model.draws if positive else model.draws
    weights, errors, ends = draws, None, None
    if model.is_sampled:
        weights, errors = draws.mean(axis=0, keepdims=True), draws.std(axis=0, keepdims=True)
        ends = np.quantile(draws, [0.025, 0.975], axis=0, keepdims=True)
    elif model.errors is not None and model.errors.standard_errors:
        errors = np.array(model.errors.standard_errors)
        ends = np.array([weights - Z_95 * errors, weights + Z_95 * errors])
    is_tested = model.errors is not None and model.errors.method != "penalised" and not model.is_sampled
    terms: list[tuple[str, Literal["unit", "doubling"] | None, str | None]] = []
    for each in model.variables:
        terms += [(f"{each.name} = {outcome}", None, each.outcomes[0]) for outcome in each.outcomes[1:]]
        if not each.outcomes:
            terms.append((each.name, "doubling" if each.name in model.logged else "unit", None))

    def coefficient(row: int, j: int) -> Coefficient:
        (name, per, reference), weight = terms[j - 1], float(weights[row, j])
        error = None if errors is None else float(errors[row, j])
        return Coefficient(
            name=name,
            of=classes[pairs[row][0]],
            against=classes[pairs[row][1]],
            per=UNSET if per is None else per,
            reference=if_any(reference),
            coefficient=weight,
            standard_error=if_any(error),
            odds_ratio=float(_exp(weights[row, j])),
            odds_ratio_interval=UNSET if ends is None else Interval(*_exp(ends[:, row, j]).tolist()),
            p_value=float(2 * special.ndtr(-abs(weight / error))) if error and is_tested else UNSET,
        )

    by_class = [[coefficient(row, j) for j in range(1, len(terms) + 1)] for row in range(len(pairs))]
    return OddsTable(model, weights[:, 0].tolist(), by_class)


def _exp(x: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(x)


def coefficient_results(analysis: Analysis) -> Json:
    """Return a logistic model's coefficients as JSON, or nothing if the scenario has no such model."""
    if (model := logistic_model_of(analysis)) is None:
        return {}
    return {"coefficients": [as_json(each) for row in odds_table(analysis, model).by_class for each in row]}
