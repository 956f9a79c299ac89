"""Fits likelihoods to labelled rows: QDA, LDA, naive Bayes or logistic regression."""

import math

import numpy as np

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.fitting.bayesian_fits import conjugate_feature, logistic_feature
from bayesdec_gui.core.model.data_spec import FitOptions
from bayesdec_gui.core.model.likelihoods.continuous import Normal
from bayesdec_gui.core.model.likelihoods.density import FitSettings
from bayesdec_gui.core.model.likelihoods.families import FAMILIES
from bayesdec_gui.core.model.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.core.model.likelihoods.gaussian import ClassModel, Gaussian, MultivariateNormal, is_definite
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import ScenarioError, check_limit
from bayesdec_gui.core.util.progress import Progress, ignore_progress


def fit_features(
    dataset: Dataset, fit_options: FitOptions, progress: Progress = ignore_progress
) -> tuple[Feature, ...]:
    """Fit the chosen model and return its features: those of the numbers, then a table for each categorical column.

    Raises ScenarioError if the rows are too few, or do not suit the model.
    """
    numeric_columns = [name for name in dataset.columns if name not in dataset.outcomes]
    check_limit(len(dataset.columns), "features")
    if fit_options.model in ("qda", "lda"):
        check_limit(len(numeric_columns), "variables in one Gaussian")
    fewest_cases = 2 if fit_options.divisor == "n-1" and numeric_columns and fit_options.model != "lda" else 1
    if dataset.counts.min() < fewest_cases:
        name = dataset.classes[dataset.counts.argmin()]
        cases = "one case" if dataset.counts.min() else "no cases"
        raise ScenarioError(f"class “{name}” has {cases}, too few to fit")
    if fit_options.model == "logistic":
        return (logistic_feature(dataset, fit_options, progress),)
    if fit_options.estimate != "ml":
        return tuple(conjugate_feature(dataset, name, fit_options) for name in (*numeric_columns, *dataset.outcomes))
    if fit_options.model == "naive":
        column_groups = [[name] for name in numeric_columns]
    else:
        column_groups = [numeric_columns] if numeric_columns else []
    features: list[Feature] = []
    for names in column_groups:
        progress(len(features) / len(numeric_columns))
        if fit_options.family == "normal":
            features.append(_fit_normals(dataset, names, fit_options))
        else:
            features.append(_fit_family(dataset, names[0], fit_options))
    return (*features, *(_fit_table(dataset, name, fit_options.shrinkage) for name in dataset.outcomes))


def _fit_normals(dataset: Dataset, names: list[str], fit_options: FitOptions) -> Feature:
    """Fit a normal to these columns in each class, with one pooled covariance under LDA."""
    means, scatters = [], []
    for x in dataset.by_class(np.array([dataset.columns[name] for name in names])):
        offsets = x - x[:, :1]  # a constant then has a scatter of exactly 0, however far from the origin
        shift = offsets.mean(axis=1)
        offsets -= shift[:, None]
        means.append(x[:, 0] + shift)
        scatters.append(offsets @ offsets.T)
    divisors = dataset.counts - 1 if fit_options.divisor == "n-1" else dataset.counts
    pooled = np.sum(scatters, axis=0) / max(divisors.sum(), 1)
    covariances = []
    for k, name in enumerate(dataset.classes):
        is_pooled = fit_options.model == "lda"
        covariance = pooled if is_pooled else scatters[k] / divisors[k]
        # Shrink towards the pooled variances. Shrinking towards the identity would depend on the units.
        covariances.append(
            (1 - fit_options.shrinkage) * covariance + fit_options.shrinkage * np.diag(np.diagonal(pooled))
        )
        description = "the pooled covariance" if is_pooled else f"the covariance of class “{name}”"
        _check_not_singular(
            covariances[-1], pooled, names, f"{description} ({len(dataset) if is_pooled else dataset.counts[k]} rows)"
        )
    pairs = list(zip(means, covariances, strict=True))
    if len(names) == 1:
        return Distribution(names[0], tuple(Normal(float(mean[0]), math.sqrt(cov[0, 0])) for mean, cov in pairs))
    normals = [MultivariateNormal(tuple(mean.tolist()), tuple(map(tuple, cov.tolist()))) for mean, cov in pairs]
    return Gaussian(tuple(names), tuple(ClassModel.of([normal]) for normal in normals))


def _check_not_singular(covariance: Floats, pooled: Floats, names: list[str], description: str) -> None:
    """Raise ScenarioError, naming the column at fault, if the covariance that `description` names is singular."""
    sds = np.sqrt(np.diagonal(covariance))
    if not np.diagonal(pooled).all():
        name = names[np.diagonal(pooled).argmin()]
        raise ScenarioError(f"“{name}” never varies within a class, so no spread can be fitted; treat it as categories")
    if not sds.all():
        cause = f"“{names[sds.argmin()]}” never varies there"
    elif not is_definite(correlations := covariance / np.outer(sds, sds)):
        size = next(n for n in range(2, len(names) + 1) if not is_definite(correlations[:n, :n]))
        cause = f"“{names[size - 1]}” follows exactly from {', '.join(f'“{name}”' for name in names[: size - 1])}"
    else:
        return
    raise ScenarioError(f"{description} is singular: {cause}. Leave that column out, or add some shrinkage")


def _fit_family(dataset: Dataset, name: str, fit_options: FitOptions) -> Feature:
    """Fit the chosen family to one column, separately in each class."""
    family, column, densities = FAMILIES[fit_options.family], dataset.columns[name], []
    settings = FitSettings(fit_options.components, trials=float(column.max()))
    for label, rows in zip(dataset.classes, dataset.rows_by_class, strict=True):
        try:
            densities.append(
                family.fit(column[rows], None if dataset.weights is None else dataset.weights[rows], settings)
            )
        except ScenarioError as error:
            raise ScenarioError(f"“{name}” in class “{label}”: {error}") from None
    return Distribution(name, tuple(densities))


def _fit_table(dataset: Dataset, name: str, shrinkage: float) -> Feature:
    """Return each class's frequencies of a column's categories, shrunk towards those of all the rows."""
    outcomes = dataset.outcomes[name]
    by_class = dataset.by_class(dataset.columns[name])
    counts = np.array([np.bincount(codes.astype(np.intp), minlength=len(outcomes)) for codes in by_class])
    shares = (1 - shrinkage) * counts / dataset.counts[:, None] + shrinkage * counts.sum(axis=0) / len(dataset)
    return Table(name, outcomes, tuple(map(tuple, shares.tolist())))
