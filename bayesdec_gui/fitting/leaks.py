"""Finds features that alone give away the label, as an identifier or a value recorded afterwards does."""

import math

import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats

_FIRST_LOOK = 2000  # rows, enough to rule out every column of a large table
_LOG_SIGNIFICANCE = math.log(0.05)


def features_that_give_away_the_label(dataset: Dataset) -> list[str]:
    """Return the columns that tell the classes apart without one error, where luck would rarely do that."""
    sample = dataset.take(np.arange(0, len(dataset), len(dataset) // _FIRST_LOOK + 1))

    def gives_away(name: str, rows: Dataset) -> bool:
        by_class = [values for values in rows.values_by_class(name) if len(values)]
        if sum(map(len, by_class)) < len(rows) / 2:  # it then says nothing of most rows
            return False
        log_chance = _log_chance_of_pure_outcomes if name in rows.outcomes else _log_chance_of_separate_ranges
        return log_chance(by_class) < _LOG_SIGNIFICANCE

    return [name for name in dataset.columns if gives_away(name, sample) and gives_away(name, dataset)]


def _log_chance_of_separate_ranges(by_class: list[Floats]) -> float:
    """Return the log of the chance that shuffled labels would not overlap, or 0 if these classes do.

    For K classes of nₖ rows, N in all, the chance is K! ∏ nₖ! / N!.
    """
    ranges = np.array(sorted((values.min(), values.max()) for values in by_class)).reshape(-1, 2)
    if (ranges[1:, 0] <= ranges[:-1, 1]).any():
        return 0.0
    sizes = np.array(list(map(len, by_class)))
    return float(special.gammaln([len(sizes) + 1, *(sizes + 1)]).sum() - special.gammaln(sizes.sum() + 1))


def _log_chance_of_pure_outcomes(by_class: list[Floats]) -> float:
    """Return the log of the chance that random labels would give each outcome one class, or 0 if these do not.

    For class shares pₖ and outcomes that have nₒ rows, the chance is ∏ₒ Σₖ pₖ^nₒ.
    """
    counted = [np.unique(codes, return_counts=True) for codes in by_class]
    outcomes = [outcome for each, _ in counted for outcome in each.tolist()]
    if len(counted) < 2 or len(set(outcomes)) < len(outcomes):
        return 0.0
    counts, sizes = np.concatenate([each for _, each in counted]), np.array(list(map(len, by_class)))
    return float(special.logsumexp(counts[:, None] * np.log(sizes / sizes.sum()), axis=1).sum())
