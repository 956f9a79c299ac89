"""Features from a whole sample by MAP or the posterior predictive, and logistic models by any estimator."""

import numpy as np

from bayesdec_gui.core.arrays import Floats
from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.data.sample import Sample
from bayesdec_gui.core.data.source import Recipe
from bayesdec_gui.core.learning import chains
from bayesdec_gui.core.learning.conjugate import Conjugate, MeanAndSd, Proportions, Rate, priors_by_class
from bayesdec_gui.core.learning.regression import Regression, regression_prior
from bayesdec_gui.core.learning.setup import Estimator, default_prior
from bayesdec_gui.core.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.core.likelihoods.logistic import LogisticModel, spans_of
from bayesdec_gui.core.numerals import tidy
from bayesdec_gui.core.progress import Progress

SAVED_DRAWS = 500


def conjugate_feature(sample: Sample, name: str, recipe: Recipe) -> Feature:
    outcomes, posteriors = sample.outcomes.get(name, ()), list[Conjugate]()
    priors = priors_by_class(
        recipe.prior or default_prior("proportion" if outcomes else recipe.family), len(sample.classes)
    )
    for label, x, prior in zip(sample.classes, sample.by_class(sample.columns[name]), priors, strict=True):
        try:
            if outcomes:
                posteriors.append(Proportions(outcomes, tally(x, len(outcomes)), prior))
            else:
                posteriors.append((Rate if recipe.family == "poisson" else MeanAndSd)(x, prior))
            posteriors[-1].point(recipe.estimate)
        except ScenarioError as error:
            raise ScenarioError(f"“{name}” in class “{label}”: {error}") from None
    if outcomes:
        return Table(name, outcomes, tuple(tuple(each.point(recipe.estimate)) for each in posteriors))
    return Distribution(name, tuple(each.estimate(recipe.estimate) for each in posteriors))


def tally(codes: Floats, size: int) -> Floats:
    return np.bincount(codes.astype(np.intp), minlength=size).astype(float)


def peak_of(regression: Regression, how: Estimator) -> Floats:
    if isinstance(weights := regression.ml if how == "ml" else regression.map, str):
        raise ScenarioError(weights)
    return weights


def logistic_model(names: tuple[str, ...], regression: Regression, weights: Floats, inputs: Floats) -> LogisticModel:
    """y is 1 for the first class. The plots will span `inputs`."""
    share = float(regression.y.mean()) if 0 < regression.y.sum() < len(regression.y) else 0.5
    means = tuple(tidy(mean, 4) for mean in inputs.mean(axis=0)) if len(inputs) else ()
    return LogisticModel(names, (share, 1 - share), tuple(map(tuple, weights.tolist())), spans_of(inputs), means)


def logistic_feature(sample: Sample, recipe: Recipe, progress: Progress) -> Feature:
    if len(sample.classes) != 2:
        raise ScenarioError(f"logistic regression is for two classes, and there are {len(sample.classes)}")
    for name in sample.outcomes:
        raise ScenarioError(f"logistic regression takes numbers, and “{name}” holds categories; leave it out")
    inputs, prior = np.column_stack(list(sample.columns.values())), regression_prior(recipe.prior, False)
    regression = Regression(inputs, (sample.labels == 0).astype(float), None, prior, recipe.width)
    try:
        weights = peak_of(regression, recipe.estimate)[None]
    except ScenarioError as error:
        raise ScenarioError(f"{error} Choose the estimate map, with the ridge prior") from None
    if recipe.estimate == "predictive":
        found = chains.sample(regression, recipe.steps, recipe.seed, progress)
        if not found.converged:
            raise ScenarioError(f"the sampler has not converged in {recipe.steps:,} steps; ask for more")
        weights = found.summary(SAVED_DRAWS)
    return logistic_model(tuple(sample.columns), regression, weights, inputs)
