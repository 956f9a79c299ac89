"""Splits rows into stratified folds, and fits a scenario's model again without each, for cross-validation."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.independence import units_of, whole_case_folds
from bayesdec_gui.evaluation.population import Population, of_rows, row_log_likelihoods
from bayesdec_gui.evaluation.resampling import fit_again, fit_key
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.likelihoods.features import Feature
from bayesdec_gui.util.arrays import SEED, Bools
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.progress import Progress, ignore_progress, part_of, staying_at

FOLDS = 10
_MOST_REPEATED = 1_000_000  # cases up to which weighted rows are written out one by one


class Fold(NamedTuple):
    """Holds one fold of the rows, beside the others and the features that were fitted to those."""

    is_held_out: Bools
    """Marks this fold among the rows that `in_folds` returns."""
    training: Dataset
    test: Dataset
    features: tuple[Feature, ...]
    """They are named after the data's columns."""
    progress: Progress
    """The callback for whatever is done with this fold."""


@contextmanager
def unavailable_in_a_fold() -> Iterator[None]:
    """Turn a refusal to fit or solve some fold into the reason why there is no cross-validation."""
    try:
        yield
    except ScenarioError as error:
        raise Unavailable(f"with a tenth of the rows held out, {str(error).partition('. ')[0]}") from None


def in_folds(dataset: Dataset) -> tuple[Dataset, NDArray[np.int8]]:
    """Return the same cases as rows that each lie in one fold, and the fold of each row.

    The rows of one patient or customer stay together. Without those, the cases that a weight counts are spread over
    the folds, as repeated rows would be.
    """

    def split() -> tuple[Dataset, NDArray[np.int8]]:
        rows, random = dataset, np.random.default_rng(SEED)
        if (cases := units_of(dataset)) is not None:
            return rows, whole_case_folds(cases, dataset.labels, FOLDS, random).astype(np.int8)
        if dataset.weights is not None:
            copies = np.ceil(dataset.weights).clip(max=2**40).astype(np.intp)
            if copies.sum() > _MOST_REPEATED and copies.max() > 1:
                by_fold = random.multinomial(copies, np.full(FOLDS, 1 / FOLDS))
                row, fold = np.nonzero(by_fold)
                weights = (dataset.weights / copies)[row] * by_fold[row, fold]
                return replace(dataset.take(row), weights=weights), fold.astype(np.int8)
            rows = replace(dataset, weights=dataset.weights / copies).take(np.repeat(np.arange(len(dataset)), copies))
        folds = np.empty(len(rows), np.int8)
        folds[np.concatenate([random.permutation(each) for each in rows.rows_by_class])] = np.arange(len(rows)) % FOLDS
        return rows, folds

    return dataset.cache.computed("in folds", split)


def fitted_folds(data: AlignedData, progress: Progress, refit: bool = True) -> Iterator[Fold]:
    """Yield each fold with a fit to the others. Raises ScenarioError if one of those cannot be fitted.

    Without `refit`, each gets the model's own features, whose variables must then be named after the columns.
    """
    rows, folds = in_folds(data.dataset)
    for fold in range(int(folds.max()) + 1):
        fold_progress, training = part_of(progress, fold / FOLDS, (fold + 1) / FOLDS), rows.take(folds != fold)
        fold_progress(0.0)
        if rows.label_shares is not None:  # the estimates have seen the held-out labels
            estimate = partial(_estimated_again, training, data, staying_at(fold_progress, 0))
            training = rows.cache.computed(("estimated", fold), estimate)
        fit = partial(fit_again, data, training, part_of(fold_progress, 0, 0.5))
        # Limits are solved in each fold after every edit, and the fits stay the same.
        features = rows.cache.computed(("fold", fold, fit_key(data)), fit) if refit else data.model.features
        yield Fold(folds == fold, training, rows.take(folds == fold), features, part_of(fold_progress, 0.5, 1))


def _estimated_again(rows: Dataset, data: AlignedData, progress: Progress) -> Dataset:
    from bayesdec_gui.fitting.missing_labels import with_estimated_labels  # the first frame needs no fitting

    scored_classes = rows.classes if data.model.only_scores else None
    return with_estimated_labels(rows, scored_classes, progress, data.data_spec.has_covariates)


def held_out(data: AlignedData, progress: Progress, refit: bool = True) -> Population:
    """Return the rows, each with the likelihoods that a fit to the other folds gives it.

    Raises ScenarioError if a fold cannot be fitted.
    """

    def cross_validate() -> Population:
        rows, _ = in_folds(data.dataset)
        logs = np.empty((len(rows.classes), len(rows)))
        for fold in fitted_folds(data, progress, refit):
            test = fold.test
            logs[:, fold.is_held_out] = row_log_likelihoods(fold.features, test.columns, test, ignore_progress)
        population = of_rows(logs, rows)
        if not refit:
            return population
        # The rule itself has seen these rows and decides them, so leaving them out would flatter it.
        return replace(population, ruled_out=population.ruled_out[:0], by_priors=len(population.ruled_out))

    return data.dataset.cache.computed(("held out", fit_key(data) if refit else data.model.features), cross_validate)
