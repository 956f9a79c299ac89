"""Fits features to labelled rows under a prior: conjugate class models, and logistic regression."""

import msgspec
import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.independence import units_of
from bayesdec_gui.fitting import mcmc
from bayesdec_gui.fitting.conjugate import (
    ConjugatePosterior,
    NormalMeanAndSd,
    PoissonRate,
    Proportions,
    priors_by_class,
)
from bayesdec_gui.fitting.input_moments import joint_inputs
from bayesdec_gui.fitting.regression import Regression, regression_prior
from bayesdec_gui.fitting.softmax_regression import SoftmaxRegression
from bayesdec_gui.fitting.weight_errors import Penalty, weight_errors
from bayesdec_gui.model.data_spec import FitOptions
from bayesdec_gui.model.learning_setup import default_prior
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.model.likelihoods.joint_inputs import JointInputs
from bayesdec_gui.model.likelihoods.logistic import (
    LogisticModel,
    Outcomes,
    WeightErrors,
    are_indicators,
    spans_of,
    with_indicators,
    with_logarithms,
)
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import Row, ScenarioError
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.progress import Progress

SAVED_DRAWS = 500
"""How many posterior draws a scenario keeps to stand for a sampled posterior."""
_CURE = "Choose the estimate map (estimate=), which has the ridge prior"


def conjugate_feature(dataset: Dataset, name: str, fit_options: FitOptions) -> Feature:
    """Fit one column in each class under a conjugate prior, and return its MAP or posterior predictive feature."""
    outcomes, posteriors = dataset.outcomes.get(name, ()), list[ConjugatePosterior]()
    priors = priors_by_class(
        fit_options.prior or default_prior("proportion" if outcomes else fit_options.family), len(dataset.classes)
    )
    by_class = zip(dataset.classes, dataset.values_to_fit(name), dataset.weights_to_fit(name), priors, strict=True)
    for label, x, weights, prior in by_class:
        try:
            if outcomes:
                posteriors.append(Proportions(outcomes, count_codes(x, len(outcomes), weights), prior))
            elif fit_options.family == "poisson":
                posteriors.append(PoissonRate(x, prior, weights))
            else:
                posteriors.append(NormalMeanAndSd(x, prior, weights))
            # If there is no estimate, fail here, where the class is known.
            posteriors[-1].point_estimates(fit_options.estimate)
        except ScenarioError as error:
            raise ScenarioError(f"“{name}” in class “{label}”: {error}") from None
    if outcomes:
        rows = tuple(tuple(each.point_estimates(fit_options.estimate)) for each in posteriors)
        return Table(name, outcomes, rows, dataset.cases_with(name))
    return Distribution(name, tuple(each.estimate(fit_options.estimate) for each in posteriors))


def count_codes(codes: Floats, size: int, weights: Floats | None = None) -> Floats:
    """Return how often each of the codes from 0 to `size` − 1 occurs."""
    return np.bincount(codes.astype(np.intp), weights, size).astype(float)


def outcomes_of(dataset: Dataset) -> Outcomes:
    """Return the categories of each column as a logistic model holds them."""
    return tuple(dataset.outcomes.get(name, ()) for name in dataset.columns) if dataset.outcomes else ()


def logistic_model(
    names: tuple[str, ...],
    shares: Floats,
    weights: Floats,
    inputs: Floats,
    repeats: Floats | None = None,
    outcomes: Outcomes = (),
    moments: JointInputs | None = None,
    floors: Row = (),
) -> LogisticModel:
    """Return the feature for a logistic regression that was fitted to classes with these shares.

    `inputs` (cases × inputs), which count as `repeats` says, set the range of the plots, and the `moments` of the terms
    unless those are given. `outcomes` names the categories of each input, if any input has them, and
    `floors` are the model's `log_floors`.
    """
    repeats, means = np.ones(len(inputs)) if repeats is None else repeats, []
    for x, categories in zip(inputs.T if len(inputs) else (), outcomes or [()] * len(names), strict=False):
        seen = ~np.isnan(x)
        if categories or not seen.any():
            means.append(float(count_codes(x[seen], len(categories) or 1, repeats[seen]).argmax()))
        else:
            means.append(round_significant(np.average(x[seen], weights=repeats[seen]), 4))
    if moments is None and len(inputs):
        terms = with_indicators(with_logarithms(inputs.T, floors), outcomes)
        moments = joint_inputs(terms, repeats, are_indicators(outcomes, len(terms)))
    rows = tuple(map(tuple, weights.tolist()))
    spans = tuple(
        (0.0, high) if floor else (low, high)
        for (low, high), floor in zip(spans_of(inputs), floors or [0.0] * len(names), strict=True)
    )
    return LogisticModel(names, tuple(shares.tolist()), rows, spans, tuple(means), outcomes, moments, floors)


def logistic_feature(dataset: Dataset, fit_options: FitOptions, progress: Progress) -> Feature:
    """Fit a logistic regression to every column, by ML, MAP or MCMC. Raises ScenarioError if that fails."""
    outcomes, inputs = outcomes_of(dataset), np.column_stack(list(dataset.columns.values()))
    fit = _two_class_weights if len(dataset.classes) == 2 else _multinomial_weights
    names, floors = tuple(dataset.columns), _log_floors(dataset, fit_options.log)
    terms = with_indicators(with_logarithms(inputs.T, floors), outcomes)
    weights = fit(terms, dataset, fit_options, progress)
    model = logistic_model(names, dataset.class_shares, weights, inputs, dataset.weights, outcomes, floors=floors)
    if fit_options.is_sampled:  # its draws say how well the weights are known
        return model
    return msgspec.structs.replace(model, errors=_errors(weights, terms, dataset, fit_options))


def _log_floors(dataset: Dataset, logged: tuple[str, ...]) -> Row:
    """Return half the least positive value of each of the `logged` columns, and 0 for each other column.

    That is the custom for a marker that reads 0 when there is too little to detect.
    """
    floors = dict.fromkeys(dataset.columns, 0.0)
    for name in filter(floors.__contains__, logged):
        x = dataset.columns[name]
        if name in dataset.outcomes:
            raise ScenarioError(f"“{name}” holds categories, which have no logarithm (log=)")
        if x.min() < 0 or x.max() == 0:
            raise ScenarioError(f"“{name}” holds {x.min():g}, which has no logarithm; use it as it is (log=)")
        floors[name] = round_significant(float(x[x > 0].min()) / 2, 4)
    return tuple(floors.values()) if any(floors.values()) else ()


def _errors(weights: Floats, terms: Floats, dataset: Dataset, fit_options: FitOptions) -> WeightErrors:
    """Return the standard errors of weights that were fitted by ML or MAP."""
    prior = "flat" if fit_options.estimate == "ml" else regression_prior(fit_options.prior, is_linear=False)
    labels = dataset.labels.astype(np.intp)
    if prior == "flat":
        return weight_errors(weights, terms, labels, dataset.weights, units_of(dataset))
    penalty = Penalty(2 / fit_options.width**2 * np.eye(len(terms)), (prior == "gaussian") / fit_options.width**2)
    return weight_errors(weights, terms, labels, dataset.weights, penalty=penalty)


def _two_class_weights(terms: Floats, dataset: Dataset, fit_options: FitOptions, progress: Progress) -> Floats:
    """Return one row of weights for the first class's log odds, or a row for each posterior draw."""
    prior, y = regression_prior(fit_options.prior, is_linear=False), (dataset.labels == 0).astype(float)
    regression = Regression(terms.T, y, None, prior, fit_options.width, dataset.weights)
    try:
        weights = regression.weights(fit_options.estimate)[None]
    except ScenarioError as error:
        raise ScenarioError(f"{error} {_CURE}") from None
    if fit_options.estimate == "predictive":
        chains = mcmc.sample_posterior(regression, fit_options.steps, fit_options.seed, progress)
        if not chains.converged:
            raise ScenarioError(f"the sampler has not converged in {fit_options.steps:,} steps; ask for more")
        weights = chains.moment_matched_draws(SAVED_DRAWS)
    return weights


def _multinomial_weights(terms: Floats, dataset: Dataset, fit_options: FitOptions, progress: Progress) -> Floats:
    """Return a row of weights for each class but the last.

    Under the ridge prior, the slopes of the log odds of any two classes have the prior's width as their sd.
    """
    prior = regression_prior(fit_options.prior, is_linear=False)
    if fit_options.estimate == "predictive" or prior == "gaussian":
        raise ScenarioError(
            "a logistic regression of more than two classes takes the estimate ml or map (estimate=), "
            "and the prior ridge or flat (prior=)"
        )
    repeats = (np.ones(len(dataset)) if dataset.weights is None else dataset.weights)[None]
    labels = dataset.labels.astype(np.intp)
    if fit_options.estimate == "map" and prior == "ridge":
        regression = SoftmaxRegression(terms, labels, repeats)
        regression.solve(2 / fit_options.width**2, 1e-12, progress)
        return regression.weights
    scales = np.append(1.0, np.where(np.ptp(terms, axis=1) > 0, terms.std(axis=1), 1))
    regression = SoftmaxRegression(terms / scales[1:, None], labels, repeats)
    if not regression.has_full_rank:
        cause = "the cases are too few, or an input is constant or follows from the others"
        raise ScenarioError(f"ML has no single answer: {cause}. {_CURE}")
    # If the likelihood has a maximum, a penalty that is already tiny no longer matters.
    regression.solve(1e-7, 1e-12, progress)
    earlier = regression.weights[:, 1:]
    regression.solve(1e-9, 1e-14, progress)
    if np.abs(regression.weights[:, 1:] - earlier).max() > 0.05:
        cause = "ever larger weights fit ever better"
        raise ScenarioError(f"Some classes are separable, so ML has no finite answer: {cause}. {_CURE}")
    return regression.weights / scales
