"""Fits features to labelled rows under a prior: conjugate class models, and logistic regression."""

import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.fitting import mcmc
from bayesdec_gui.fitting.conjugate import (
    ConjugatePosterior,
    NormalMeanAndSd,
    PoissonRate,
    Proportions,
    priors_by_class,
)
from bayesdec_gui.fitting.regression import Regression, regression_prior
from bayesdec_gui.model.data_spec import FitOptions
from bayesdec_gui.model.learning_setup import default_prior
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.model.likelihoods.logistic import LogisticModel, Outcomes, spans_of, with_indicators
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.progress import Progress

SAVED_DRAWS = 500
"""How many posterior draws a scenario keeps to stand for a sampled posterior."""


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


def logistic_model(
    names: tuple[str, ...], regression: Regression, weights: Floats, inputs: Floats, outcomes: Outcomes = ()
) -> LogisticModel:
    """Return the feature for a logistic regression in which y is 1 for the first class.

    Each row of `weights` is a point estimate or a posterior draw. `inputs` (cases × inputs) sets the range of the
    plots. `outcomes` names the categories of each input, if any input has them.
    """
    repeats = regression.repeats
    share = float(np.average(regression.y, weights=repeats)) if 0 < regression.y.sum() < len(regression.y) else 0.5
    means = [round_significant(mean, 4) for mean in np.average(inputs, 0, repeats)] if len(inputs) else []
    for j, categories in enumerate(outcomes):
        if categories:
            means[j] = float(count_codes(inputs[:, j], len(categories), repeats).argmax())
    rows = tuple(map(tuple, weights.tolist()))
    return LogisticModel(names, (share, 1 - share), rows, spans_of(inputs), tuple(means), outcomes)


def logistic_feature(dataset: Dataset, fit_options: FitOptions, progress: Progress) -> Feature:
    """Fit a logistic regression to every column, by ML, MAP or MCMC. Raises ScenarioError if that fails."""
    if len(dataset.classes) != 2:
        raise ScenarioError(
            f"logistic regression is for two classes, and there are {len(dataset.classes)}; choose another (model=)"
        )
    outcomes = tuple(dataset.outcomes.get(name, ()) for name in dataset.columns) if dataset.outcomes else ()
    inputs = np.column_stack(list(dataset.columns.values()))
    prior = regression_prior(fit_options.prior, is_linear=False)
    regression = Regression(
        with_indicators(inputs.T, outcomes).T,
        (dataset.labels == 0).astype(float),
        None,
        prior,
        fit_options.width,
        dataset.weights,
    )
    try:
        weights = regression.weights(fit_options.estimate)[None]
    except ScenarioError as error:
        raise ScenarioError(f"{error} Choose the estimate map (estimate=), which has the ridge prior") from None
    if fit_options.estimate == "predictive":
        chains = mcmc.sample_posterior(regression, fit_options.steps, fit_options.seed, progress)
        if not chains.converged:
            raise ScenarioError(f"the sampler has not converged in {fit_options.steps:,} steps; ask for more")
        weights = chains.moment_matched_draws(SAVED_DRAWS)
    return logistic_model(tuple(dataset.columns), regression, weights, inputs, outcomes)
