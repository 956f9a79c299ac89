"""Makes the default fit: tries regularised models by cross-validation, and keeps the one that predicts best."""

import math
from itertools import compress
from typing import NamedTuple

import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.fitting.distinct_rows import DistinctRows
from bayesdec_gui.fitting.penalised_logistic import count_terms, logistic_path, penalised_logistic
from bayesdec_gui.fitting.regularised_classes import (
    Covariances,
    class_moments,
    covariances_to_try,
    normal_features,
    normal_log_likelihoods,
    smoothed_shares,
)
from bayesdec_gui.model.likelihoods.features import Feature, Table
from bayesdec_gui.util.arrays import Bools, Floats, log_sum
from bayesdec_gui.util.progress import Progress, part_of

FOLDS = 5
FEWEST_CASES = 10
"""With fewer cases than this to hold out, cross-validation could only choose by chance."""
_MOST_ROWS = 4000  # on which the models are compared
_MOST_TERMS = 1500  # of a logistic model
_ADDED_CASES = (0.5, 2.0, 8.0)  # to each outcome of a table
_NO_GAIN = 0.02  # in the log likelihood of all the held-out cases
_TOLERANCE = 0.02  # the share by which class models may predict worse than a logistic one, and still be kept


class ClassModels(NamedTuple):
    """Describes a model of each class: a Gaussian for any numbers, and a table for each column of categories."""

    covariances: Covariances | None
    added_cases: float | None


class Logistic(NamedTuple):
    """Describes a logistic regression, by the strength of its ridge penalty."""

    penalty: float


class Trial(NamedTuple):
    """Holds a model, and its mean log loss on the held-out cases, which is NaN if they were too few."""

    model: ClassModels | Logistic
    log_loss: float = math.nan
    by_row: Floats = np.empty(0)
    """The log loss of each row that was held out."""


class Choice(NamedTuple):
    """Holds the default fit, and the grounds for it."""

    features: tuple[Feature, ...]
    chosen: Trial
    rival: Trial | None
    """The best model of the other kind, if one was tried."""
    tried: int


def choose_and_fit(dataset: Dataset, progress: Progress) -> Choice:
    """Choose a model by its held-out log loss, and fit it to all the rows. Every class needs a case.

    Class models say more, such as how often each case occurs. But they assume more, and when they are wrong it is by
    far, in a few cases that the folds may not hold. So they are kept only if they are safely as good as logistic ones.
    """
    rows = DistinctRows.of(dataset)
    folds = _Folds(dataset, rows.thinned(_MOST_ROWS))
    if folds.held_out.sum() < FEWEST_CASES:
        by_kind = [[Trial(_for_few_cases(dataset, rows))]]
    else:
        by_kind = [folds.class_models(part_of(progress, 0, 0.2)), folds.logistic_models(part_of(progress, 0.2, 0.8))]
    best = [min(trials, key=lambda each: each.log_loss) for trials in by_kind if trials]
    if len(best) == 2 and not folds.is_safely_as_good(*best):
        best.reverse()
    chosen, *others = best or [Trial(Logistic(1.0))]
    features = _fitted(chosen.model, dataset, rows, part_of(progress, 0.8, 1))
    return Choice(features, chosen, next(iter(others), None), sum(map(len, by_kind)))


def _is_number(dataset: Dataset) -> Bools:
    return np.array([name not in dataset.outcomes for name in dataset.columns])


def _for_few_cases(dataset: Dataset, rows: DistinctRows) -> ClassModels | Logistic:
    """Return the model with the fewest parameters: shared variances, or a logistic one if they would be 0."""
    numbers = rows.with_columns(_is_number(dataset))
    if len(numbers.values) and not class_moments(numbers, rows.weights[None]).vary:
        return Logistic(1.0)
    covariances = Covariances(math.inf, 1.0) if len(numbers.values) else None
    return ClassModels(covariances, _ADDED_CASES[0] if dataset.outcomes else None)


def _fitted(
    model: ClassModels | Logistic, dataset: Dataset, rows: DistinctRows, progress: Progress
) -> tuple[Feature, ...]:
    if isinstance(model, Logistic):
        return (penalised_logistic(dataset, rows, model.penalty, progress),)
    features, is_number = list[Feature](), _is_number(dataset)
    if model.covariances is not None:
        names = list(compress(dataset.columns, is_number))
        features += normal_features(names, rows.with_columns(is_number), model.covariances, progress)
    for name, codes in zip(dataset.columns, rows.values, strict=True):
        if (outcomes := dataset.outcomes.get(name)) is not None and model.added_cases is not None:
            shares = smoothed_shares(codes, len(outcomes), rows, rows.weights[None], model.added_cases)[0]
            likelihoods = tuple(map(tuple, shares.tolist()))
            features.append(Table(name, outcomes, likelihoods, dataset.cases_with(name), new_is_missing=True))
    return tuple(features)


class _Folds:
    """Scores models on the same stratified folds. Every array has the folds as its first axis."""

    def __init__(self, dataset: Dataset, rows: DistinctRows) -> None:
        self._dataset, self._rows = dataset, rows
        held_out = rows.held_out(FOLDS)
        self._training = np.maximum(rows.weights - held_out, 0)
        # Each fold lists its own rows first, and is padded to the same length with rows of no weight.
        size = np.count_nonzero(held_out, axis=1).max()
        self._tested = np.argsort(held_out == 0, axis=1, kind="stable")[:, :size]
        self.held_out = np.take_along_axis(held_out, self._tested, axis=1)

    def _trial(self, model: ClassModels | Logistic, log_joint: Floats) -> Trial:
        """Score a model by its log posteriors for the tested rows, which need not be normalised."""
        own = np.take_along_axis(log_joint, self._rows.labels[self._tested][:, None], axis=1)[:, 0]
        by_row = log_sum(log_joint.swapaxes(0, 1)) - own
        return Trial(model, float(np.average(by_row, weights=self.held_out)), by_row)

    def is_safely_as_good(self, trial: Trial, rival: Trial) -> bool:
        """Return whether a log loss is within `_TOLERANCE` of a rival's, with one standard error to spare."""
        excess = trial.log_loss - rival.log_loss
        unit = np.broadcast_to(self._rows.unit, len(self._rows))[self._tested]
        variance = np.average(unit * (trial.by_row - rival.by_row - excess) ** 2, weights=self.held_out)
        return bool(excess + math.sqrt(variance / self.held_out.sum()) <= _TOLERANCE * rival.log_loss)

    def class_models(self, progress: Progress) -> list[Trial]:
        """Try each way to regularise the Gaussians with each smoothing of the tables."""
        rows, is_number = self._rows, _is_number(self._dataset)
        log_priors = np.log(np.column_stack([self._training[:, own].sum(axis=1) for own in rows.by_class]))[..., None]
        normals: dict[Covariances | None, Floats | float] = {} if is_number.any() else {None: 0.0}
        numbers = rows.with_columns(is_number)
        if is_number.any() and (moments := class_moments(numbers, self._training)).vary:
            x, candidates = numbers.values[:, self._tested].swapaxes(0, 1), covariances_to_try(numbers)
            for how in candidates:
                progress(len(normals) / len(candidates))
                normals[how] = normal_log_likelihoods(moments, how, x)
        tables: dict[float | None, Floats | float] = {None: 0.0}
        if self._dataset.outcomes:
            tables = {added: self._table_logs(added) for added in _ADDED_CASES}
        return [
            self._trial(ClassModels(how, added), log_priors + of_numbers + of_categories)
            for how, of_numbers in normals.items()
            for added, of_categories in tables.items()
        ]

    def _table_logs(self, added: float) -> Floats:
        logs = np.zeros((FOLDS, self._rows.classes, self._tested.shape[1]))
        for name, codes in zip(self._dataset.columns, self._rows.values, strict=True):
            if outcomes := self._dataset.outcomes.get(name):
                shares = smoothed_shares(codes, len(outcomes), self._rows, self._training, added)
                tested = codes[self._tested][:, None]
                own = np.take_along_axis(shares, np.nan_to_num(tested).astype(np.intp), axis=2)
                logs += np.where(np.isnan(tested), 0.0, np.log(own))
        return logs

    def logistic_models(self, progress: Progress) -> list[Trial]:
        """Try ever weaker penalties, for as long as that helps."""
        dataset, trials = self._dataset, list[Trial]()
        # One column of categories has nothing that its table cannot say.
        if count_terms(dataset) > _MOST_TERMS or len(dataset.outcomes) == len(dataset.columns) == 1:
            return trials
        for penalty, logs in logistic_path(dataset, self._rows, self._training):
            progress(1 - 0.8 ** len(trials))
            tested = np.take_along_axis(logs, self._tested[:, None], axis=2)
            trials.append(self._trial(Logistic(penalty), tested))
            gain = (trials[-2].log_loss - trials[-1].log_loss) * self.held_out.sum() if len(trials) > 1 else math.inf
            # A penalty above the rarest class's size leaves almost no slopes, so a small gain there means nothing.
            if gain < _NO_GAIN and penalty <= self._rows.counts.min():
                break
        return trials
