"""Class models from labelled cases: QDA, LDA and naive Bayes."""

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


def fitted(dataset: Dataset, fit_options: FitOptions, progress: Progress = ignore_progress) -> tuple[Feature, ...]:
    """The numbers first, then a table for each column of categories."""
    numbers = [name for name in dataset.columns if name not in dataset.outcomes]
    check_limit(len(dataset.columns), "features")
    if fit_options.model in ("qda", "lda"):
        check_limit(len(numbers), "variables in one Gaussian")
    least = 2 if fit_options.divisor == "n-1" and numbers and fit_options.model != "lda" else 1
    if dataset.counts.min() < least:
        name = dataset.classes[dataset.counts.argmin()]
        raise ScenarioError(f"class “{name}” has {('no cases', 'one case')[dataset.counts.min()]}, too few to fit")
    if fit_options.model == "logistic":
        return (logistic_feature(dataset, fit_options, progress),)
    if fit_options.estimate != "ml":
        return tuple(conjugate_feature(dataset, name, fit_options) for name in (*numbers, *dataset.outcomes))
    features: list[Feature] = []
    for names in [[name] for name in numbers] if fit_options.model == "naive" else [numbers] * bool(numbers):
        progress(len(features) / len(numbers))
        normal = fit_options.family == "normal"
        features.append(_normal(dataset, names, fit_options) if normal else _of_family(dataset, names[0], fit_options))
    return (*features, *(_table(dataset, name, fit_options.shrinkage) for name in dataset.outcomes))


def _normal(dataset: Dataset, names: list[str], fit_options: FitOptions) -> Feature:
    means, scatters = [], []
    for x in dataset.by_class(np.array([dataset.columns[name] for name in names])):
        offsets = x - x[:, :1]  # a constant then has a scatter of exactly 0, however far from the origin
        shift = offsets.mean(axis=1)
        offsets -= shift[:, None]
        means.append(x[:, 0] + shift)
        scatters.append(offsets @ offsets.T)
    divisors = dataset.counts - (fit_options.divisor == "n-1")
    pooled = np.sum(scatters, axis=0) / max(divisors.sum(), 1)
    covariances = []
    for k, name in enumerate(dataset.classes):
        shared = fit_options.model == "lda"
        own = pooled if shared else scatters[k] / divisors[k]
        # Towards each number's own pooled variance, and not the identity, which would depend on the units.
        covariances.append((1 - fit_options.shrinkage) * own + fit_options.shrinkage * np.diag(np.diagonal(pooled)))
        owner = "the pooled covariance" if shared else f"the covariance of class “{name}”"
        _check_regular(
            covariances[-1], pooled, names, f"{owner} ({len(dataset) if shared else dataset.counts[k]} rows)"
        )
    pairs = list(zip(means, covariances, strict=True))
    if len(names) == 1:
        return Distribution(names[0], tuple(Normal(float(m[0]), math.sqrt(c[0, 0])) for m, c in pairs))
    normals = [MultivariateNormal(tuple(m.tolist()), tuple(map(tuple, c.tolist()))) for m, c in pairs]
    return Gaussian(tuple(names), tuple(ClassModel.of([normal]) for normal in normals))


def _check_regular(covariance: Floats, pooled: Floats, names: list[str], owner: str) -> None:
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
    raise ScenarioError(f"{owner} is singular: {cause}. Leave that column out, or add some shrinkage")


def _of_family(dataset: Dataset, name: str, fit_options: FitOptions) -> Feature:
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


def _table(dataset: Dataset, name: str, shrinkage: float) -> Feature:
    outcomes = dataset.outcomes[name]
    by_class = dataset.by_class(dataset.columns[name])
    counts = np.array([np.bincount(codes.astype(np.intp), minlength=len(outcomes)) for codes in by_class])
    shares = (1 - shrinkage) * counts / dataset.counts[:, None] + shrinkage * counts.sum(axis=0) / len(dataset)
    return Table(name, outcomes, tuple(map(tuple, shares.tolist())))
