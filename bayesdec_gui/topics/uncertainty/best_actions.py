"""Counts the best actions of an uncertain case over its draws, at one observation or along a variable."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.topics.uncertainty.chances import Chances, chances_of_best
from bayesdec_gui.topics.uncertainty.draws import UncertainCase
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.progress import Progress, staying_at, with_progress

_CURVE_DRAWS = 2**14
_TIED_SHARE = 0.01  # a mean difference in risk below this share of its usual size may be sampling error


def _chances(case: UncertainCase, progress: Progress) -> Chances:
    def best_actions(size: int, repeat: int) -> Ints:
        progress(0.5)
        return case.best_actions(case.draw(size, repeat))

    return chances_of_best(best_actions, len(case.policy.actions))


def at_observation(case: UncertainCase, progress: Progress) -> Chances:
    """Return each action's chance of being the best, and which actions are best on average."""
    found, draws = _chances(case, progress), case.draw(_CURVE_DRAWS, 0)
    risks = case.policy.risks(case.posteriors(draws), draws.constants)
    excess = risks - risks[risks.mean(axis=1).argmin()]
    are_tied = excess.mean(axis=1) <= _TIED_SHARE * np.abs(excess).mean(axis=1)
    return found._replace(best_on_average=tuple(np.flatnonzero(are_tied).tolist()))


def by_outcome(name: str, outcomes: Sequence[str], case: UncertainCase, progress: Progress) -> Floats:
    """Return each action's chance of being the best (rows) at each outcome of the variable `name` (columns)."""
    cases = (replace(case, observed={**case.observed, name: each}) for each in with_progress(outcomes, progress))
    return np.transpose([_chances(each, staying_at(progress, 0.5)).probabilities for each in cases])


def along(line: Rule1D, x: Floats, case: UncertainCase, progress: Progress) -> Floats:
    """Return each action's chance of being the best (rows) at each x (columns)."""
    draws, logs = case.draw(_CURVE_DRAWS, 0), line.log_likelihoods(x)
    chosen = (case.best_actions(draws, logs[:, [i]]) for i in with_progress(range(len(x)), progress))
    counts = [np.bincount(each[each != IMPOSSIBLE], minlength=len(case.policy.actions)) for each in chosen]
    return np.transpose(counts) / _CURVE_DRAWS
