"""Allows, with no labels, for a column of the losses that says more of the class than a rule's posteriors do.

If frauds are larger than other payments with the same score, the posteriors understate what the missed ones cost.
"""

import numpy as np

from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.evaluation.training import sorted_values
from bayesdec_gui.topics.backtest.drift import Watched
from bayesdec_gui.topics.backtest.reference import SIGNIFICANCE
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.records import Record

_RAKING_STEPS = 20
_TINY = 1e-12


class Allowance(Record, frozen=True):
    """Holds the expected loss once some columns of the losses count as evidence too."""

    columns: list[str]
    risk: float


def allowance(cases: Outcomes, posteriors: Floats, watched: list[Watched]) -> Allowance | None:
    """Return the expected loss with each telling column allowed for, or None if there is no such column.

    The posteriors (classes × cases) are raked until each class is spread over such a column as it was in training.
    """
    weights = cases.independent_weights
    mix = posteriors @ weights / weights.sum()
    telling = [each for each in watched if not each.is_evidence and _tells(each, cases, posteriors * weights, mix)]
    if not telling:
        return None
    bins = [np.searchsorted(each.known.edges, cases.columns[each.name], "right") for each in telling]
    for _ in range(_RAKING_STEPS):
        for each, own in zip(telling, bins, strict=True):
            wanted = (mix[:, None] * each.by_class).clip(_TINY)
            found = np.array([np.bincount(own, row * weights, wanted.shape[1]) for row in posteriors])
            posteriors = posteriors * (wanted / found.clip(_TINY))[:, own]
            posteriors /= posteriors.sum(axis=0)
    losses = (cases.losses.of_cases(cases.actions, cases.columns) * posteriors).sum(axis=0)
    return Allowance([each.name for each in telling], float(np.average(losses, weights=weights)))


def _tells(column: Watched, cases: Outcomes, weights_by_class: Floats, mix: Floats) -> bool:
    """Return whether a column is spread as it was over all cases, but not as the posteriors part them into classes."""
    if column.tested(mix, 1, SIGNIFICANCE).changed:
        return False
    classes = np.eye(len(mix))
    return any(
        column._replace(values=sorted_values(cases.columns[column.name], weights_by_class[k]))
        .tested(classes[k], len(mix), SIGNIFICANCE)
        .changed
        for k in np.flatnonzero(mix > _TINY)
    )
