"""Class models from labelled cases: QDA, LDA and naive Bayes."""

import math

import numpy as np

from bayesdec_gui.core.arrays import Floats
from bayesdec_gui.core.checks import ScenarioError, check_limit
from bayesdec_gui.core.data.estimates import estimate
from bayesdec_gui.core.data.sample import Sample
from bayesdec_gui.core.data.source import Recipe
from bayesdec_gui.core.learning.fitting import conjugate_feature, logistic_feature
from bayesdec_gui.core.likelihoods.continuous import Normal
from bayesdec_gui.core.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.core.likelihoods.gaussian import Bell, ClassModel, Gaussian, is_definite
from bayesdec_gui.core.progress import Progress, unwatched


def fitted(sample: Sample, recipe: Recipe, progress: Progress = unwatched) -> tuple[Feature, ...]:
    """The numbers first, then a table for each column of categories."""
    numbers = [name for name in sample.columns if name not in sample.outcomes]
    check_limit(len(sample.columns), "features")
    if recipe.model in ("qda", "lda"):
        check_limit(len(numbers), "variables in one Gaussian")
    least = 2 if recipe.divisor == "n-1" and numbers and recipe.model != "lda" else 1
    if sample.counts.min() < least:
        name = sample.classes[sample.counts.argmin()]
        raise ScenarioError(f"class “{name}” has {('no cases', 'one case')[sample.counts.min()]}, too few to fit")
    if recipe.model == "logistic":
        return (logistic_feature(sample, recipe, progress),)
    if recipe.estimate != "ml":
        return tuple(conjugate_feature(sample, name, recipe) for name in (*numbers, *sample.outcomes))
    features: list[Feature] = []
    for names in [[name] for name in numbers] if recipe.model == "naive" else [numbers] * bool(numbers):
        progress(len(features) / len(numbers))
        normal = recipe.family == "normal"
        features.append(_normal(sample, names, recipe) if normal else _of_family(sample, names[0], recipe))
    return (*features, *(_table(sample, name, recipe.shrinkage) for name in sample.outcomes))


def _normal(sample: Sample, names: list[str], recipe: Recipe) -> Feature:
    means, scatters = [], []
    for x in sample.by_class(np.array([sample.columns[name] for name in names])):
        offsets = x - x[:, :1]  # a constant then has a scatter of exactly 0, however far from the origin
        shift = offsets.mean(axis=1)
        offsets -= shift[:, None]
        means.append(x[:, 0] + shift)
        scatters.append(offsets @ offsets.T)
    divisors = sample.counts - (recipe.divisor == "n-1")
    pooled = np.sum(scatters, axis=0) / max(divisors.sum(), 1)
    covariances = []
    for k, name in enumerate(sample.classes):
        shared = recipe.model == "lda"
        own = pooled if shared else scatters[k] / divisors[k]
        # Towards each number's own pooled variance, and not the identity, which would depend on the units.
        covariances.append((1 - recipe.shrinkage) * own + recipe.shrinkage * np.diag(np.diagonal(pooled)))
        owner = "the pooled covariance" if shared else f"the covariance of class “{name}”"
        _check_regular(covariances[-1], pooled, names, f"{owner} ({len(sample) if shared else sample.counts[k]} rows)")
    pairs = list(zip(means, covariances, strict=True))
    if len(names) == 1:
        return Distribution(names[0], tuple(Normal(float(m[0]), math.sqrt(c[0, 0])) for m, c in pairs))
    bells = [Bell(tuple(m.tolist()), tuple(map(tuple, c.tolist()))) for m, c in pairs]
    return Gaussian(tuple(names), tuple(ClassModel.of([bell]) for bell in bells))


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


def _of_family(sample: Sample, name: str, recipe: Recipe) -> Feature:
    densities, largest = [], float(sample.columns[name].max())
    for label, x in zip(sample.classes, sample.by_class(sample.columns[name]), strict=True):
        try:
            densities.append(estimate(recipe.family, x, recipe.components, largest))
        except ScenarioError as error:
            raise ScenarioError(f"“{name}” in class “{label}”: {error}") from None
    return Distribution(name, tuple(densities))


def _table(sample: Sample, name: str, shrinkage: float) -> Feature:
    outcomes = sample.outcomes[name]
    by_class = sample.by_class(sample.columns[name])
    counts = np.array([np.bincount(codes.astype(np.intp), minlength=len(outcomes)) for codes in by_class])
    shares = (1 - shrinkage) * counts / sample.counts[:, None] + shrinkage * counts.sum(axis=0) / len(sample)
    return Table(name, outcomes, tuple(map(tuple, shares.tolist())))
