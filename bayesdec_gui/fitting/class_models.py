"""Fits likelihoods to labelled rows: QDA, LDA, naive Bayes, logistic regression, or whichever predicts best."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.fitting.bayesian_fits import conjugate_feature, count_codes, logistic_feature
from bayesdec_gui.fitting.choosing import choose_and_fit
from bayesdec_gui.fitting.covariates import fit_score_and_covariates
from bayesdec_gui.fitting.normal_estimates import moments, moments_by_em
from bayesdec_gui.model.data_spec import FitOptions
from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.density import FitSettings
from bayesdec_gui.model.likelihoods.families import FAMILIES
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Table
from bayesdec_gui.model.likelihoods.gaussian import ClassModel, Gaussian, MultivariateNormal, is_definite
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Counts, Floats, as_counts
from bayesdec_gui.util.checks import SIZE_LIMITS, ScenarioError, check_limit
from bayesdec_gui.util.progress import Progress, ignore_progress

_SIGNIFICANCE = 0.05


def check_size(numbers: int, categories: int, fit_options: FitOptions) -> None:
    """Raise ScenarioError if the model cannot take so many columns of numbers and of categories."""
    check_limit(numbers + categories, "features")
    if fit_options.model in ("qda", "lda") and numbers > (most := SIZE_LIMITS["variables in one Gaussian"]):
        raise ScenarioError(
            f"there can be at most {most} variables in one Gaussian, not {numbers:,}. Choose naive Bayes (model=)"
        )


def fit_features(
    dataset: Dataset, fit_options: FitOptions, progress: Progress = ignore_progress
) -> tuple[Feature, ...]:
    """Fit the chosen model and return its features: those of the numbers, then a table for each categorical column.

    Every value that is there is used. Raises ScenarioError if the rows are too few, or do not suit the model.
    """
    if fit_options.has_covariates:
        return (fit_score_and_covariates(dataset, progress),)
    rows = rows_for_fit(dataset, fit_options)
    return at_mix_of(dataset, rows, _fit_features(rows, fit_options, progress))


def rows_for_priors(dataset: Dataset, fit_options: FitOptions) -> Dataset:
    """Return the rows whose mix of classes gives the priors.

    A textbook model of each class takes only the rows that it is fitted to, unless the others' mix differs by more than
    chance, by the G test.
    """
    rows = dataset.with_values(fit_options.needs_complete_rows)
    if fit_options.model in ("auto", "logistic", "covariates") or rows is dataset:
        return dataset
    table = np.array([rows.counts, dataset.counts - rows.counts]).clip(0)
    statistic = 2 * special.rel_entr(table, np.outer(table.sum(axis=1), dataset.class_shares)).sum()
    return dataset if special.chdtrc(len(dataset.classes) - 1, statistic) < _SIGNIFICANCE else rows


def rows_for_fit(dataset: Dataset, fit_options: FitOptions) -> Dataset:
    """Return the rows that this kind of model can learn from. A textbook estimate takes no estimated labels."""
    rows = dataset.with_values(fit_options.needs_complete_rows)
    if fit_options.model == "auto":
        return rows
    return rows.labelled


def at_mix_of(dataset: Dataset, fitted_rows: Dataset, features: Sequence[Feature]) -> tuple[Feature, ...]:
    """Return the features with any logistic model's posteriors as they were fitted, at the mix of all the rows."""

    def moved(model: LogisticModel) -> LogisticModel:
        priors = np.array(model.priors) * dataset.counts / fitted_rows.counts
        return msgspec.structs.replace(model, priors=tuple((priors / priors.sum()).tolist()))

    if len(fitted_rows) == len(dataset):
        return tuple(features)
    return tuple(moved(each) if isinstance(each, LogisticModel) else each for each in features)


def _fit_features(dataset: Dataset, fit_options: FitOptions, progress: Progress) -> tuple[Feature, ...]:
    numeric_columns = [name for name in dataset.columns if name not in dataset.outcomes]
    check_size(len(numeric_columns), len(dataset.outcomes), fit_options)
    fewest_cases = 0
    if fit_options.divisor == "n-1" and numeric_columns:
        fewest_cases = 1 if fit_options.model == "lda" else 2
    if not (count := dataset.labelled.counts.min()) or count < fewest_cases:
        name = dataset.classes[dataset.labelled.counts.argmin()]
        cases = {0: "no cases", 1: "one case"}.get(count, f"weights that add up to {count:g}")
        raise ScenarioError(f"class “{name}” has {cases}, too few to fit")
    if fit_options.model == "auto":
        return choose_and_fit(dataset, progress).features
    if fit_options.model == "logistic":
        return (
            logistic_feature(dataset if fit_options.estimate == "ml" else dataset.discounted, fit_options, progress),
        )
    if fit_options.estimate != "ml":
        names = (*numeric_columns, *dataset.outcomes)
        return tuple(conjugate_feature(dataset.discounted, name, fit_options) for name in names)
    if fit_options.model == "naive":
        column_groups = [[name] for name in numeric_columns]
    else:
        column_groups = [numeric_columns] if numeric_columns else []
    features: list[Feature] = []
    for group in column_groups:
        progress(len(features) / len(numeric_columns))
        if fit_options.family == "normal":
            features.append(_fit_normals(dataset, group, fit_options, progress))
        else:
            features.append(_fit_family(dataset, group[0], fit_options))
    return (*features, *(_fit_table(dataset, name, fit_options.shrinkage) for name in dataset.outcomes))


def class_without_values(dataset: Dataset, name: str) -> str | None:
    """Return the first class in whose rows this column is always missing, or None."""
    if not dataset.has_gaps:
        return None
    counts = np.bincount(dataset.labels[~np.isnan(dataset.columns[name])], minlength=len(dataset.classes))
    return None if counts.all() else dataset.classes[counts.argmin()]


def _fit_normals(dataset: Dataset, names: list[str], fit_options: FitOptions, progress: Progress) -> Feature:
    """Fit a normal to these columns in each class, with one pooled covariance under LDA."""
    by_class, weights = _values_together(dataset, names, fit_options)
    counts = as_counts(np.array([x.shape[1] if w is None else w.sum() for x, w in zip(by_class, weights, strict=True)]))
    if dataset.has_gaps and any(np.isnan(x).any() for x in by_class):
        # EM starts from each variable's own variance, so none of those may be 0.
        varies = [np.diag(np.nanmax(x, axis=1) > np.nanmin(x, axis=1)).astype(float) for x in by_class]
        _checked_covariances(varies, counts, dataset.classes, names, fit_options)
        by_em = moments_by_em(by_class, weights, lambda scatters: _covariances(scatters, counts, fit_options), progress)
        if by_em is None:
            raise ScenarioError(
                "too few rows have their values together to settle a covariance, or one column follows from others. "
                "Add some shrinkage (shrinkage=), or choose naive Bayes (model=)"
            )
        estimates = by_em
    else:
        estimates = list(map(moments, by_class, weights))
    means, scatters = zip(*estimates, strict=True)
    pairs = zip(means, _checked_covariances(scatters, counts, dataset.classes, names, fit_options), strict=True)
    if len(names) == 1:
        return Distribution(names[0], tuple(Normal(float(mean[0]), math.sqrt(cov[0, 0])) for mean, cov in pairs))
    normals = [MultivariateNormal(tuple(mean.tolist()), tuple(map(tuple, cov.tolist()))) for mean, cov in pairs]
    return Gaussian(tuple(names), tuple(ClassModel.of([normal]) for normal in normals))


def _values_together(
    dataset: Dataset, names: list[str], fit_options: FitOptions
) -> tuple[list[Floats], list[Floats | None]]:
    """Return each class's values of these columns as variables × rows, and the weights of those rows.

    A row that has none of the values is left out.
    """
    if len(names) == 1 and fit_options.model != "lda":
        return [values[None] for values in dataset.values_to_fit(names[0])], dataset.weights_to_fit(names[0])
    for name in names:
        if label := class_without_values(dataset, name):
            raise ScenarioError(
                f"class “{label}” has no value of “{name}”. Leave it out (features=), or choose naive Bayes (model=)"
            )
    values, rows = np.array([dataset.columns[name] for name in names]), dataset.rows_by_class
    if dataset.has_gaps:
        has_a_value = ~np.isnan(values).all(axis=0)
        rows = [each[has_a_value[each]] for each in rows]
    return [values.take(each, axis=1) for each in rows], list(map(dataset.weights_of, rows))


def _covariances(scatters: Sequence[Floats], divisors: Counts, fit_options: FitOptions) -> list[Floats]:
    """Divide each class's scatter by its divisor, or pool them under LDA, and then apply any shrinkage."""
    pooled = np.sum(scatters, axis=0) / (divisors.sum() if divisors.sum() > 0 else 1)
    pairs = zip(scatters, np.where(divisors > 0, divisors, 1), strict=True)
    own = [pooled if fit_options.model == "lda" else scatter / divisor for scatter, divisor in pairs]
    # Shrink towards the pooled variances. Shrinking towards the identity would depend on the units.
    return [(1 - fit_options.shrinkage) * each + fit_options.shrinkage * np.diag(np.diagonal(pooled)) for each in own]


def _checked_covariances(
    scatters: Sequence[Floats], counts: Counts, classes: Sequence[str], names: list[str], fit_options: FitOptions
) -> list[Floats]:
    """Return each class's covariance, or raise a ScenarioError that names the column that makes one singular."""
    pooled_scatter = np.diagonal(np.sum(scatters, axis=0))
    if not pooled_scatter.all():
        first, *others = (f"“{name}”" for name, scatter in zip(names, pooled_scatter, strict=True) if not scatter)
        likewise = f". The same goes for {', '.join(others)}" if others else ""
        raise ScenarioError(
            f"{first} never varies within a class, so no spread can be fitted; "
            f"treat it as categories (categories=), or leave it out (features=){likewise}"
        )
    covariances = _covariances(scatters, counts - 1 if fit_options.divisor == "n-1" else counts, fit_options)
    for label, count, covariance in zip(classes, counts, covariances, strict=True):
        if cause := _why_singular(covariance, names):
            whose = f"the covariance of class “{label}” ({count} rows)"
            if fit_options.model == "naive":
                whose = f"the covariance of class “{label}” ({count} rows with a value)"
            elif fit_options.model == "lda":
                whose = f"the pooled covariance ({counts.sum()} rows)"
            raise ScenarioError(
                f"{whose} is singular: {cause}. Leave that column out (features=), or add some shrinkage (shrinkage=)"
            )
    return covariances


def _why_singular(covariance: Floats, names: list[str]) -> str:
    """Say which column makes a covariance singular, or return an empty text if it is not."""
    sds = np.sqrt(np.diagonal(covariance))
    if not sds.all():
        return f"“{names[sds.argmin()]}” never varies there"
    if is_definite(correlations := covariance / np.outer(sds, sds)):
        return ""
    size = next(n for n in range(2, len(names) + 1) if not is_definite(correlations[:n, :n]))
    others = ", ".join(f"“{name}”" for name in names[: size - 1]) if size <= 6 else "the columns before it"
    return f"“{names[size - 1]}” follows exactly from {others}"


def _fit_family(dataset: Dataset, name: str, fit_options: FitOptions) -> Feature:
    """Fit the chosen family to one column, separately in each class."""
    family, column, densities = FAMILIES[fit_options.family], dataset.columns[name], []
    settings = FitSettings(fit_options.components, trials=float(max(map(np.max, dataset.values_to_fit(name)))))
    present = np.flatnonzero(~np.isnan(column))
    for k, label in enumerate(dataset.classes):
        rows = present[dataset.labels[present] == k]
        if not len(rows):  # as in `Dataset.values_to_fit`
            rows = present
        try:
            densities.append(family.fit(column[rows], dataset.weights_of(rows), settings))
        except ScenarioError as error:
            cure = "Choose another family (family=), or leave the column out (features=)"
            raise ScenarioError(f"“{name}” in class “{label}”: {error}. {cure}") from None
    return Distribution(name, tuple(densities))


def _fit_table(dataset: Dataset, name: str, shrinkage: float) -> Feature:
    """Return each class's frequencies of a column's categories, shrunk towards those of all the rows."""
    outcomes = dataset.outcomes[name]
    by_class = zip(dataset.values_to_fit(name), dataset.weights_to_fit(name), strict=True)
    counts = np.array([count_codes(codes, len(outcomes), weights) for codes, weights in by_class])
    own_shares, pooled_shares = counts / counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / counts.sum()
    shares = (1 - shrinkage) * own_shares + shrinkage * pooled_shares
    return Table(name, outcomes, tuple(map(tuple, shares.tolist())), dataset.cases_with(name))
