"""Parts each row that has no label among the classes, so that whatever counts weighted rows counts it too."""

from dataclasses import replace

import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.util.arrays import Bools, Floats, Ints

_LEAST_SHARE = 1e-12  # of an unlabelled row that any class gets, so that every weight stays above 0
_MOST_COPIES = 2_000_000  # of unlabelled rows, over all classes


def with_copies_of(dataset: Dataset, is_unlabelled: Bools, most: int = _MOST_COPIES) -> Dataset:
    """Return the rows with each of these, whose label means nothing, parted equally among the classes.

    If that would make more than `most` copies, an evenly spread sample of them stands for all.
    """
    classes, unlabelled = len(dataset.classes), dataset.take(is_unlabelled)
    step = -(-len(unlabelled) * classes // most)
    chosen = np.flatnonzero(is_unlabelled)[unlabelled.content_order[::step] if step > 1 else slice(None)]
    labelled = np.flatnonzero(~is_unlabelled)
    rows = dataset.take(np.concatenate([labelled, np.tile(chosen, classes)]))
    labels = np.append(dataset.labels[labelled], np.repeat(np.arange(classes, dtype=np.int16), len(chosen)))
    shares = np.where(np.arange(len(rows)) < len(labelled), np.nan, 1 / classes)
    scale = np.nan_to_num(shares * len(unlabelled) / len(chosen), nan=1.0)
    weights = scale if rows.weights is None else scale * rows.weights
    return replace(rows, labels=labels, weights=weights, label_shares=shares, unlabelled_rows=len(unlabelled))


def with_label_shares(dataset: Dataset, posteriors: Floats) -> Dataset:
    """Return the rows with each unlabelled one parted anew. `posteriors` has that of each copy's own class."""
    assert dataset.weights is not None and dataset.label_shares is not None
    weights, shares, is_copy = dataset.weights.copy(), dataset.label_shares.copy(), ~dataset.is_labelled
    shares[is_copy] = np.maximum(posteriors, _LEAST_SHARE)
    weights[is_copy] *= shares[is_copy] / dataset.label_shares[is_copy]
    parted = replace(dataset, weights=weights, label_shares=shares)
    parted.cache.computed("labelled", lambda: dataset.labelled)  # and so keeps what was fitted to those
    return parted


def as_in_the_table(dataset: Dataset) -> Dataset:
    """Return the rows with one copy of each unlabelled one, at its whole weight. That copy's label means nothing."""
    if dataset.label_shares is None or dataset.weights is None:
        return dataset
    whole = replace(dataset, weights=dataset.weights / np.nan_to_num(dataset.label_shares, nan=1.0))
    return whole.take(dataset.is_labelled | (dataset.labels == 0))


def origins_of_rows(dataset: Dataset) -> Ints:
    """Return each row's own position, or for a copy of an unlabelled row, that of the one in `as_in_the_table`."""
    origins, is_copy = np.arange(len(dataset)), ~dataset.is_labelled
    for k in np.unique(dataset.labels[is_copy]).tolist():
        origins[is_copy & (dataset.labels == k)] = np.flatnonzero(is_copy & (dataset.labels == 0))
    return origins
