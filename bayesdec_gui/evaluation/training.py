"""Summarises the rows that a rule is made from, so that it can do without them, and knows those rows again."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.data.fingerprints import fingerprint_of
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.likelihoods.features import Columns, Variable
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.model.saved_rule import ColumnSummary, Histogram, TableLayout, Training
from bayesdec_gui.rules.case import belief_given
from bayesdec_gui.util.arrays import SEED, Floats, Ints, weighted_median
from bayesdec_gui.util.checks import LARGEST, Row
from bayesdec_gui.util.group_codes import group_key
from bayesdec_gui.util.numerals import round_significant, rounded_outwards, shortest_rounding
from bayesdec_gui.util.ranking import SortedValues
from bayesdec_gui.util.round_values import round_values

_MOST_CASES = 20_000  # of each class; more would only find differences that are too small to matter
MOST_QUANTITIES = 20
"""How many variables, and how many posteriors, are watched for a change."""
_BINS_PER_CLASS, _MOST_BINS = 16, 64
_FEWEST_IN_A_BIN = 5  # on average, so that the bins do not give single rows away


def at_most(rows: Ints, count: int = _MOST_CASES) -> Ints:
    """Return these rows, or a seeded random sample of them if there are more than `count`."""
    return rows if len(rows) <= count else np.sort(np.random.default_rng(SEED).choice(rows, count, replace=False))


def are_the_rules_rows(data: AlignedData, training: Training | None) -> bool:
    """Return whether these are the rows that a rule was made from, and so the only ones that it may be solved on.

    With no record of those, any rows will do but those of a file that has changed since the model was fitted to it.
    """
    rows = data.rows_as_read
    if training is None:
        return data.is_training_data or not data.data_spec.names_the_fitted_file
    return training.fingerprint == rows.fingerprint and all(
        rows.fingerprint_with(name) in (None, fingerprint) for name, fingerprint in training.loss_fingerprints.items()
    )


def cases_fingerprint(model: ProbabilityModel, columns: Columns, labels: np.ndarray, weights: Floats | None) -> str:
    """Return a fingerprint of the labelled rows that have every variable, as a model codes them."""
    values = [columns[each.name] for each in model.variables]
    kept = functools.reduce(np.logical_and, (~np.isnan(each) for each in values), labels >= 0)
    arrays = [labels, *values, *([] if weights is None or (weights[kept] == 1).all() else [weights])]
    return fingerprint_of(*(arrays if kept.all() else [each[kept] for each in arrays]))


def summarised(data: AlignedData, loss_columns: Sequence[str], groups: Sequence[str] = ()) -> Training:
    """Return what a rule keeps of its training rows, given the columns that its losses and its limits depend on."""
    rows, dataset, model = data.rows_as_read, data.dataset, data.model

    def summarise() -> Training:
        fitted = replace(data, dataset=data.rows_to_fit.labelled)
        prints = {name: rows.fingerprint_with(name) for name in (*loss_columns, *map(group_key, groups))}
        return Training(
            fingerprint=rows.fingerprint,
            cases_fingerprint=cases_fingerprint(model, fitted.columns, fitted.dataset.labels, fitted.dataset.weights),
            labels=data.data_spec.labels,
            counts=tuple(map(float, dataset.counts)),
            columns={
                data.data_spec.column_of[each.name]: _column_summary(data, each, j < MOST_QUANTITIES)
                for j, each in enumerate(model.variables)
            }
            | {
                name: ColumnSummary(histogram=_histogram(data, dataset.extras[name]))
                for name in loss_columns[:MOST_QUANTITIES]
                if name in dataset.extras and name not in data.columns
            },
            loss_fingerprints={name: each for name, each in prints.items() if each is not None},
            loss_spans=loss_spans(data, loss_columns),
            other_columns=rows.possible_groups,
            layout=rows.layout and TableLayout(rows.layout.width, rows.layout.has_header, rows.layout.places),
            sizes=() if dataset.discount is None else tuple(map(float, dataset.independent_sizes)),
        )

    return dataset.cache.computed(
        ("training", model.variables, data.data_spec, tuple(groups), *loss_columns), summarise
    )


def loss_spans(data: AlignedData, loss_columns: Sequence[str]) -> dict[str, Row]:
    """Return a few round values that span each of the columns that the losses depend on."""
    dataset = data.dataset
    return {
        name: dataset.cache.computed(("span", name), functools.partial(round_values, dataset.extras[name]))
        for name in loss_columns
        if name in dataset.extras
    }


def _samples(data: AlignedData) -> list[Ints]:
    return data.dataset.cache.computed("samples", lambda: list(map(at_most, data.dataset.rows_by_class)))


def _histogram(data: AlignedData, x: Floats) -> Histogram:
    return histogram_of([sorted_values(x[rows], data.dataset.discounted.weights_of(rows)) for rows in _samples(data)])


def _column_summary(data: AlignedData, variable: Variable, is_watched: bool) -> ColumnSummary:
    x, weights = data.columns[variable.name], data.dataset.weights
    summary = ColumnSummary(histogram=_histogram(data, x) if is_watched else None)
    if variable.outcomes or np.isnan(x).all():
        return summary
    if len(data.model.variables) == 1:
        medians = (median_of(x, weights, rows) for rows in _samples(data))
        summary = summary.changed(medians=tuple(each and round_significant(each, 3) for each in medians))
    return summary.changed(range=rounded_outwards(*np.clip([np.nanmin(x), np.nanmax(x)], -LARGEST, LARGEST).tolist()))


def median_of(x: Floats, weights: Floats | None, rows: Ints) -> float | None:
    """Return the median of the values that these rows have, or None if none has one."""
    rows = rows[~np.isnan(x[rows])]
    if not len(rows):
        return None
    return weighted_median(x[rows].clip(-LARGEST, LARGEST), np.ones(len(rows)) if weights is None else weights[rows])


def sorted_values(x: Floats, weights: Floats | None) -> SortedValues:
    """Sort the values that are not missing, with their weights."""
    is_there = ~np.isnan(x)
    return SortedValues.of(x[is_there].clip(-LARGEST, LARGEST), None if weights is None else weights[is_there])


def watched_posteriors(model: ProbabilityModel, columns: Columns, rows: Ints) -> list[Floats]:
    """Return the first few posteriors of some rows, or none if the model's one variable says as much.

    A row that lacks a value gets NaN, because that changes its posteriors although the cases may be as they were.
    """
    if len(model.variables) < 2:
        return []
    absent = np.full(len(rows), np.nan)
    own = {each.name: columns[each.name][rows] if each.name in columns else absent for each in model.variables}
    posteriors = belief_given(model, own, len(rows)).posteriors.round(10)  # equal cases must tie
    watched = posteriors[: 1 if len(model.classes) == 2 else MOST_QUANTITIES]
    return list(np.where(np.isnan(list(own.values())).any(axis=0), np.nan, watched))


def posterior_histograms(data: AlignedData) -> tuple[Histogram, ...]:
    """Return how each of the watched posteriors is spread among the rows of each class."""
    weights_of = data.dataset.discounted.weights_of
    by_class = [
        [sorted_values(x, weights_of(rows)) for x in watched_posteriors(data.model, data.columns, rows)]
        for rows in _samples(data)
    ]
    return tuple(map(histogram_of, zip(*by_class, strict=True)))


def histogram_of(by_class: Sequence[SortedValues]) -> Histogram:
    """Count each class's cases in bins that are about equally full if the classes are equally common.

    Each edge is a round number between two of the values, so it does not matter on which side it counts.
    """
    present = [each for each in by_class if len(each.values)]
    distinct = np.unique(np.concatenate([np.empty(0), *(each.values for each in present)]))
    rows = sum(len(each.values) for each in present)
    bins = min(_BINS_PER_CLASS * len(by_class), _MOST_BINS, max(rows // _FEWEST_IN_A_BIN, 2))
    gaps = np.arange(max(len(distinct) - 1, 0))
    if len(distinct) > bins:
        shares = np.mean([each.share_below(distinct[:-1], inclusive=True) for each in present], axis=0)
        gaps = np.unique(np.searchsorted(shares, np.arange(1, bins) / bins).clip(max=gaps[-1]))
    edges = [_round_number_between(*distinct[gap : gap + 2].tolist()) for gap in gaps]
    counts = (
        each.size * np.diff(each.share_below(edges, inclusive=False), prepend=0.0, append=1.0) for each in by_class
    )
    return Histogram(tuple(edges), tuple(tuple(round_significant(n, 6) for n in row) for row in counts))


def _round_number_between(low: float, high: float) -> float:
    middle = max((low + high) / 2, math.nextafter(low, math.inf))
    return shortest_rounding(middle, lambda each: low < each and abs(each - middle) <= (high - low) / 4)
