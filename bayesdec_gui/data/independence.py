"""Works out how many independent cases some rows are worth, and deals them to folds without parting a case."""

from typing import NamedTuple, Protocol

import numpy as np

from bayesdec_gui.util.arrays import Floats, Ints


class WeightedRows(Protocol):
    """Stands for labelled rows with their weights. `Dataset` says what each attribute means."""

    @property
    def labels(self) -> np.ndarray: ...
    @property
    def weights(self) -> Floats | None: ...
    @property
    def cases(self) -> Ints | None: ...
    @property
    def sampled(self) -> bool: ...
    @property
    def label_shares(self) -> Floats | None: ...


class Discount(NamedTuple):
    """Holds, for each class, the factor that turns its count into the number of independent cases behind it."""

    labelled: Floats
    """For a figure that needs the true class, which only the labelled rows show."""
    any_row: Floats
    """For a share of all cases. A case that has rows in several classes is parted among them."""


def discount_of(rows: WeightedRows, classes: int) -> Discount | None:
    """Return what the rows are worth, or None if each counted case is an independent one with a known class.

    A case's rows are taken to be as alike as copies, which errs on the safe side. The number of cases is then Kish's:
    the square of their total weight, over the sum of their squares.
    """
    if rows.cases is None and not rows.sampled and rows.label_shares is None:
        return None
    labels = rows.labels.astype(np.intp)
    weights = np.ones(len(labels)) if rows.weights is None else rows.weights
    shares = np.full(len(labels), np.nan) if rows.label_shares is None else rows.label_shares
    known = np.where(np.isnan(shares), weights, 0.0)
    # For each row, the weight of its whole case, and that of the case's labelled rows in the same class.
    whole: np.ndarray = np.ones(len(labels))
    alike: np.ndarray = whole
    if rows.cases is not None:
        _, cell = np.unique(rows.cases * classes + labels, return_inverse=True)
        whole, alike = np.bincount(rows.cases, weights)[rows.cases], np.bincount(cell, known)[cell]
    elif rows.sampled:
        whole, alike = weights / np.nan_to_num(shares, nan=1.0), known

    def total(values: Floats) -> Floats:
        return np.bincount(labels, values, classes).astype(float).clip(1e-300)

    counts = total(weights)
    # A class that only estimates stand for counts as one case, which leaves its intervals wide open.
    sizes = np.where(total(known) > 1e-300, total(known) ** 2 / total(known * alike), 1.0)
    is_present = counts > 1e-300
    return Discount(
        np.where(is_present, sizes / counts, 1.0), np.where(is_present, counts / total(weights * whole), 1.0)
    )


def units_of(rows: WeightedRows) -> Ints | None:
    """Return a code from 0 up for each row's case, or None if a row's weight counts cases that may be parted."""
    if rows.cases is not None:
        return np.unique(rows.cases, return_inverse=True)[1]
    return np.arange(len(rows.labels)) if rows.sampled else None


def units_by_class(units: Ints, labels: np.ndarray) -> list[Ints]:
    """Return the cases of each class. One that has rows in several classes goes with the rarest of them."""
    rarest_first = np.argsort(np.bincount(labels), kind="stable")
    rank = np.full(units.max() + 1, len(rarest_first))
    np.minimum.at(rank, units, np.argsort(rarest_first)[labels])
    return [np.flatnonzero(rank == j) for j in range(len(rarest_first))]


def whole_case_folds(units: Ints, labels: np.ndarray, folds: int, random: "np.random.Generator") -> Ints:
    """Return each row's fold, with the cases of each class dealt evenly among the folds."""
    order = np.concatenate([random.permutation(each) for each in units_by_class(units, labels)])
    return (np.argsort(order) % folds)[units]
