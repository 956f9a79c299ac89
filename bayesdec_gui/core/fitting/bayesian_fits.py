"""Features from a whole sample by MAP or the posterior predictive, and logistic models by any estimator."""

import numpy as np

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.fitting import mcmc
from bayesdec_gui.core.fitting.conjugate import Conjugate, MeanAndSd, Proportions, Rate, priors_by_class
from bayesdec_gui.core.fitting.regression import Regression, regression_prior
from bayesdec_gui.core.model.data_spec import FitOptions
from bayesdec_gui.core.model.learning_setup import Estimator, default_prior
from bayesdec_gui.core.model.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.core.model.likelihoods.logistic import LogisticModel, spans_of
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Unavailable
from bayesdec_gui.core.util.numerals import tidy
from bayesdec_gui.core.util.progress import Progress

SAVED_DRAWS = 500


def conjugate_feature(dataset: Dataset, name: str, fit_options: FitOptions) -> Feature:
    outcomes, posteriors = dataset.outcomes.get(name, ()), list[Conjugate]()
    priors = priors_by_class(
        fit_options.prior or default_prior("proportion" if outcomes else fit_options.family), len(dataset.classes)
    )
    for label, x, prior in zip(dataset.classes, dataset.by_class(dataset.columns[name]), priors, strict=True):
        try:
            if outcomes:
                posteriors.append(Proportions(outcomes, tally(x, len(outcomes)), prior))
            else:
                posteriors.append((Rate if fit_options.family == "poisson" else MeanAndSd)(x, prior))
            posteriors[-1].point(fit_options.estimate)
        except ScenarioError as error:
            raise ScenarioError(f"“{name}” in class “{label}”: {error}") from None
    if outcomes:
        return Table(name, outcomes, tuple(tuple(each.point(fit_options.estimate)) for each in posteriors))
    return Distribution(name, tuple(each.estimate(fit_options.estimate) for each in posteriors))


def tally(codes: Floats, size: int) -> Floats:
    return np.bincount(codes.astype(np.intp), minlength=size).astype(float)


def peak_of(regression: Regression, how: Estimator) -> Floats:
    if isinstance(weights := regression.ml if how == "ml" else regression.map, Unavailable):
        raise ScenarioError(weights.reason)
    return weights


def logistic_model(names: tuple[str, ...], regression: Regression, weights: Floats, inputs: Floats) -> LogisticModel:
    """y is 1 for the first class. The plots will span `inputs`."""
    share = float(regression.y.mean()) if 0 < regression.y.sum() < len(regression.y) else 0.5
    means = tuple(tidy(mean, 4) for mean in inputs.mean(axis=0)) if len(inputs) else ()
    return LogisticModel(names, (share, 1 - share), tuple(map(tuple, weights.tolist())), spans_of(inputs), means)


def logistic_feature(dataset: Dataset, fit_options: FitOptions, progress: Progress) -> Feature:
    if len(dataset.classes) != 2:
        raise ScenarioError(f"logistic regression is for two classes, and there are {len(dataset.classes)}")
    for name in dataset.outcomes:
        raise ScenarioError(f"logistic regression takes numbers, and “{name}” holds categories; leave it out")
    inputs, prior = np.column_stack(list(dataset.columns.values())), regression_prior(fit_options.prior, False)
    regression = Regression(inputs, (dataset.labels == 0).astype(float), None, prior, fit_options.width)
    try:
        weights = peak_of(regression, fit_options.estimate)[None]
    except ScenarioError as error:
        raise ScenarioError(f"{error} Choose the estimate map, with the ridge prior") from None
    if fit_options.estimate == "predictive":
        found = mcmc.sample_posterior(regression, fit_options.steps, fit_options.seed, progress)
        if not found.converged:
            raise ScenarioError(f"the sampler has not converged in {fit_options.steps:,} steps; ask for more")
        weights = found.summary(SAVED_DRAWS)
    return logistic_model(tuple(dataset.columns), regression, weights, inputs)
