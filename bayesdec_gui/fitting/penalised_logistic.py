"""Fits the default's logistic candidate: a ridge penalty on standardised inputs, tuned by cross-validation."""

import math
from collections.abc import Iterator

import msgspec
import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.fitting.bayesian_fits import logistic_model, outcomes_of
from bayesdec_gui.fitting.distinct_rows import DistinctRows
from bayesdec_gui.fitting.input_moments import joint_inputs
from bayesdec_gui.fitting.softmax_regression import SoftmaxRegression
from bayesdec_gui.fitting.weight_errors import Penalty, weight_errors
from bayesdec_gui.model.likelihoods.joint_inputs import JointInputs
from bayesdec_gui.model.likelihoods.logistic import LogisticModel, Outcomes, are_indicators, with_indicators
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress

_LEAST_PENALTY = 0.01
_DOUBTFUL_CASES = 2  # as in Laplace's rule of succession, by which n cases out of n give (n + 1) / (n + 2)
_ROUGH, _FINE = 0.05, 1e-10  # gains in log likelihood at which to stop, for a fold and for the final fit
_MOST_ENTRIES = 20_000_000  # rows × (terms + classes) in the final fit
_MOST_ENTRIES_FOR_MOMENTS = 500_000


def logistic_path(dataset: Dataset, rows: DistinctRows, training: Floats) -> Iterator[tuple[float, Floats]]:
    """Yield ever weaker penalties, each with the log posteriors of a fit to each row of `training` weights."""
    outcomes = outcomes_of(dataset)
    terms, _ = _filled_terms(rows, outcomes, needs_moments=False)
    regression = SoftmaxRegression(_standardising(terms, rows, outcomes) @ terms, rows.labels, training, _doubt(rows))
    strongest = math.ceil(2 * math.log10(min(rows.weights.sum(), 1e4)))
    for power in range(strongest, round(2 * math.log10(_LEAST_PENALTY)) - 1, -1):
        regression.solve(penalty := 10 ** (power / 2), _ROUGH)
        yield penalty, regression.log_posteriors


def penalised_logistic(dataset: Dataset, rows: DistinctRows, penalty: float, progress: Progress) -> LogisticModel:
    """Fit the model with this penalty. A missing value is put at its mean, given the rest of its row."""
    outcomes = outcomes_of(dataset)
    some = rows.thinned(_MOST_ENTRIES // (count_terms(dataset) + rows.classes))
    terms, inputs = _filled_terms(some, outcomes, needs_moments=True)
    standardising = _standardising(terms, some, outcomes)
    regression = SoftmaxRegression(standardising @ terms, some.labels, some.weights[None], _doubt(rows))
    regression.solve(penalty, _FINE, progress)
    weights = np.column_stack([regression.weights[:, 0], regression.weights[:, 1:] @ standardising])
    shares = rows.counts / rows.counts.sum()
    model = logistic_model(tuple(dataset.columns), shares, weights, rows.values.T, rows.weights, outcomes, inputs)
    # A term's slope is standardisingᵀ times the penalised slopes, so its prior covariance is in proportion to this.
    covariance = standardising.T @ standardising / penalty
    prior = Penalty(np.linalg.inv(covariance + np.diag(np.diagonal(covariance) == 0)))  # a constant term has none
    return msgspec.structs.replace(
        model, errors=weight_errors(weights, terms, some.labels, some.weights, penalty=prior)
    )


def _doubt(rows: DistinctRows) -> float:
    """Return the share of each label to spread over all the classes, so that a fit gains nothing by being certain."""
    return float(_DOUBTFUL_CASES / (rows.weights.sum() + _DOUBTFUL_CASES))


def count_terms(dataset: Dataset) -> int:
    """Return how many slopes each class would have."""
    return len(dataset.columns) + sum(len(each) - 2 for each in dataset.outcomes.values())


def _filled_terms(rows: DistinctRows, outcomes: Outcomes, needs_moments: bool) -> tuple[Floats, JointInputs | None]:
    """Return the terms × rows with their gaps filled, and the terms' moments if those were needed."""
    terms = with_indicators(rows.values, outcomes)
    has_gap, is_indicator = np.isnan(terms).any(axis=0), are_indicators(outcomes, len(terms))
    if not (needs_moments or has_gap.any()):
        return terms, None
    some = rows.thinned(max(_MOST_ENTRIES_FOR_MOMENTS // len(terms), 2000)) if has_gap.any() else rows
    inputs = joint_inputs(with_indicators(some.values, outcomes), some.weights, is_indicator)
    terms = terms.copy()
    for part in np.array_split(np.flatnonzero(has_gap), len(rows) // 20_000 + 1):
        terms[:, part] = inputs.completed(terms[:, part], is_indicator).terms
    return terms, inputs


def _standardising(terms: Floats, rows: DistinctRows, outcomes: Outcomes) -> Floats:
    """Return the matrix that turns terms into the inputs whose slopes are penalised.

    A number is divided by its sd. A category's first outcome gets an indicator too, so that none is special, and their
    scale is that at which two equally common outcomes count as a standardised number does.
    """
    offsets = terms - terms[:, :1]
    offsets -= np.average(offsets, axis=1, weights=rows.weights)[:, None]
    sds = np.sqrt(offsets**2 @ rows.weights / rows.weights.sum())
    scales = np.where(are_indicators(outcomes, len(terms)), math.sqrt(2), (sds > 0) / np.where(sds > 0, sds, 1))
    owners = np.repeat(np.arange(len(outcomes)), [len(names[1:]) or 1 for names in outcomes])
    firsts = [-math.sqrt(2) * (owners == j) for j, names in enumerate(outcomes) if names]
    return np.vstack([np.diag(scales), *firsts])
