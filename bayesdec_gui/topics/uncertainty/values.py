"""Finds what it is worth to know each uncertain input exactly before acting, which is often called its EVPPI."""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.topics.uncertainty.chances import REPEATS
from bayesdec_gui.topics.uncertainty.draws import Draws, UncertainCase
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress
from bayesdec_gui.util.quasi_random import half_width

TARGET_SHARE = 0.03
_NEGLIGIBLE = 0.002  # a value below this share of the value of knowing everything needs no such accuracy
_WORTH_NAMING = 0.05  # the share of the value of knowing everything
_SIZES = (2**11, 32), (2**13, 64), (2**15, 128)  # draws of the input that is known, and of the others for each
_GROWTH = 8  # of the work, from each of those sizes to the next
_MOST_WORK = 3e8


class Worth(NamedTuple):
    """Holds how much the risk of this case is expected to fall, with its 99% sampling error."""

    value: float
    error: float

    @property
    def is_above_zero(self) -> bool:
        """Whether the value is too large to be sampling error."""
        return self.value > self.error


class ValuesOfKnowing(NamedTuple):
    """Holds the worth of knowing each input alone, by its name, and of knowing all of them."""

    each: dict[str, Worth]
    everything: Worth

    @property
    def ranked(self) -> list[tuple[str, Worth]]:
        """Each input's name and worth, from the most valuable."""
        return sorted(self.each.items(), key=lambda item: -item[1].value)

    @property
    def foremost(self) -> str | None:
        """The name of the most valuable input, or None if no input is worth measuring alone."""
        name, best = self.ranked[0]
        return name if best.value > max(best.error, _WORTH_NAMING * self.everything.value) else None


def values_of_knowing(case: UncertainCase, progress: Progress) -> ValuesOfKnowing:
    """Estimate the values with ever more draws, until each is within `TARGET_SHARE` of its size."""
    for size, inner in _SIZES:
        estimates = []
        for repeat in range(REPEATS):
            progress(repeat / REPEATS)
            draws = case.draw(size, repeat)
            estimates.append(_values(case, draws, inner, progress))
        means, errors = np.mean(estimates, axis=0), half_width(np.array(estimates))
        next_work = _GROWTH * REPEATS * size * inner * len(case.scenario.classes) * len(draws.log_factors)
        if (errors <= TARGET_SHARE * np.maximum(means, _NEGLIGIBLE * means[-1])).all() or next_work > _MOST_WORK:
            break
    *each, everything = map(Worth, means.tolist(), errors.tolist())
    return ValuesOfKnowing(dict(zip([*draws.log_factors, *draws.constants], each, strict=True)), everything)


def _gain(risks: Floats, mean_risks: Floats) -> float:
    """Return the mean saving from acting on each draw's risks (actions × draws), and not on their means.

    The risks are first moved to have those very means, which cancels most of the error of averaging the other inputs.
    """
    risks = risks + (mean_risks - risks.mean(axis=1))[:, None]
    return float((risks[mean_risks.argmin()] - risks.min(axis=0)).mean())


def _values(case: UncertainCase, draws: Draws, inner: int, progress: Progress) -> list[float]:
    """Return the value of knowing each factor, each constant and everything, from one set of draws.

    The losses and the posteriors depend on different inputs, so the mean of their product is that of their means.
    """
    policy, posteriors = case.policy, case.posteriors(draws)
    mean_posteriors = posteriors.mean(axis=1, keepdims=True)
    mean_losses = np.array(
        [
            policy.risks(np.tile(row[:, None], draws.size), draws.constants).mean(axis=1)
            for row in np.eye(len(posteriors))
        ]
    )
    mean_risks, values = (mean_losses.T @ mean_posteriors)[:, 0], []
    total = sum(draws.log_factors.values(), start=np.zeros((1, draws.size)))
    for own in draws.log_factors.values():
        progress(0.5)
        # The other factors are averaged over their first few draws. If there are no others, one draw says it all.
        rest = (total - own).T[: inner if len(draws.log_factors) > 1 else 1]
        given = np.mean(
            [case.posteriors(Draws({"known": own}, {}, draws.size), each[:, None]) for each in rest], axis=0
        )
        values.append(_gain(mean_losses.T @ given, mean_risks))
    fixed = np.tile(mean_posteriors, draws.size)
    for name, own in draws.constants.items():
        progress(0.5)
        others = (
            Draws({}, draws.constants, draws.size).take(np.full(draws.size, j))
            for j in range(inner if len(draws.constants) > 1 else 1)
        )
        values.append(
            _gain(np.mean([policy.risks(fixed, each.constants | {name: own}) for each in others], axis=0), mean_risks)
        )
    return [*values, _gain(policy.risks(posteriors, draws.constants), mean_risks)]
