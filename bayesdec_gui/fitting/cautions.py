"""Words the warnings that go with a new fit: what it left out, and why its figures may mislead."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.fitting.class_models import class_without_values
from bayesdec_gui.fitting.leaks import features_that_give_away_the_label
from bayesdec_gui.model.data_spec import FitOptions
from bayesdec_gui.model.likelihoods.features import Feature
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.rules.case import log_likelihoods
from bayesdec_gui.util.arrays import SEED

_MOST_NAMES_LISTED = 12
_ROWS_TRIED = 5000
_MANY_NUMBERS = 5  # from here on, a class's own covariance has so many entries that a few rows are learnt by heart
_ROWS_PER_NUMBER = 3


def _listing(names: Sequence[str]) -> str:
    listing = ", ".join(f"“{name}”" for name in names[:_MOST_NAMES_LISTED])
    return f"{listing} and {len(names) - _MOST_NAMES_LISTED} more" if len(names) > _MOST_NAMES_LISTED else listing


def _each_of(names: Sequence[str]) -> str:
    """Return the subject of a sentence that is true of each of these columns."""
    return f"Each of {_listing(names)}" if len(names) > 1 else _listing(names)


def left_out_remarks(reasons: Mapping[str, str]) -> list[str]:
    """Return a sentence for each reason why columns were left out. `reasons` is keyed by the column's name."""
    names_by_reason = defaultdict(list)
    for name, reason in reasons.items():
        names_by_reason[reason].append(name)
    return [f"{_each_of(names)} is left out, because {reason}." for reason, names in names_by_reason.items()]


def cautions_on_fit(label: str, dataset: Dataset, features: Sequence[Feature], fit_options: FitOptions) -> list[str]:
    """Return a sentence on each sign that features, fitted to these rows, should not be trusted as they stand."""
    cautions = []
    if leaks := features_that_give_away_the_label(dataset):
        cautions.append(
            f"{_each_of(leaks)} alone gives away “{label}” in every row that has it. "
            "Leave out any column that is an identifier, or is not known before the decision."
        )
    if unseen := [name for name in dataset.columns if class_without_values(dataset, name)]:
        is_filled = isinstance(features[0], LogisticModel)
        remedy = (
            "whose values are then guessed from the other columns"
            if is_filled
            else "which is then taken to be like all the rows together"
        )
        cautions.append(
            f"{_each_of(unseen)} has no values in some class, such as “{class_without_values(dataset, unseen[0])}”, "
            f"{remedy}."
        )
    numbers, fewest = len(dataset.columns) - len(dataset.outcomes), int(dataset.counts.min())
    is_plain_qda = fit_options.model == "qda" and not fit_options.shrinkage
    if is_plain_qda and numbers >= _MANY_NUMBERS and fewest < _ROWS_PER_NUMBER * numbers:
        cautions.append(
            f"Class “{dataset.classes[dataset.counts.argmin()]}” has only {fewest} rows for {numbers} numbers, so a "
            "Gaussian for each class (QDA) will do far better on these rows than on new ones. The default model, "
            "Gaussians of one shape (LDA) or some shrinkage is safer."
        )
    return cautions + _caution_if_worse_than_guessing(dataset, features)


def _caution_if_worse_than_guessing(dataset: Dataset, features: Sequence[Feature]) -> list[str]:
    """Return a sentence if the model errs on its own rows clearly more often than the commonest class would."""
    rows = dataset
    if len(dataset) > _ROWS_TRIED:
        rows = dataset.take(np.random.default_rng(SEED).choice(len(dataset), _ROWS_TRIED, replace=False))
    logs = log_likelihoods(features, len(dataset.classes), rows.columns, len(rows))
    commonest = int(dataset.counts.argmax())
    is_wrong = (logs + np.log(dataset.counts)[:, None]).argmax(axis=0) != rows.labels
    errors = len(rows) * np.average(is_wrong, weights=rows.weights)
    errors_of_guess = len(rows) * np.average(rows.labels != commonest, weights=rows.weights)
    if errors - errors_of_guess <= np.sqrt(errors_of_guess):  # within about one standard error
        return []
    return [
        f"This model does not suit the data: it is wrong on about {errors / len(rows):.0%} of them, and always saying "
        f"“{dataset.classes[commonest]}” on {errors_of_guess / len(rows):.0%}. Try another model."
    ]
