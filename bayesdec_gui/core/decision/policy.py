"""The choice of an action from the posteriors: the one of least risk, unless the case is rejected."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from bayesdec_gui.core.decision.bayes import Belief
from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.util.arrays import Floats, Ints, log, log_sum

TIE = 1e-12
IMPOSSIBLE = -1
"""The action index of an observation that every class rules out."""

_UNDERFLOW = 1e-290
_OUT_OF_THE_RUNNING = 1e6


@dataclass(frozen=True, eq=False)
class Policy:
    """Picks an action for each case from its posteriors. It does not depend on the features."""

    losses: Losses
    prices: Floats | None = None
    """What rate limits add to each loss, classes × actions. They steer the choice, but nobody pays them."""

    @property
    def actions(self) -> tuple[str, ...]:
        """The names of the actions, with the reject option last if there is one."""
        return self.losses.actions

    @property
    def reject(self) -> int | None:
        """The position of the reject option among the actions, or None if there is none."""
        return len(self.actions) - 1 if self.losses.rejects else None

    @property
    def confidence_level(self) -> float | None:
        """The posterior that some class must exceed for a case not to be rejected, under the confidence rule."""
        return self.losses.confidence_level

    def without_reject(self) -> "Policy":
        """Return the policy that chooses among the user's own actions alone."""
        if not self.losses.rejects:
            return self
        return Policy(self.losses.without_reject(), None if self.prices is None else self.prices[:, :-1])

    @cached_property
    def priced_losses(self) -> Floats:
        """The losses plus any prices, for the actions that are chosen by their risk. Use them only to choose."""
        competing = self.losses.competing
        return competing if self.prices is None else competing + self.prices[:, : competing.shape[1]]

    def risks(self, posteriors: Floats) -> Floats:
        """R(α|x) = Σ loss(C, α) P(C|x), contending actions × cases."""
        return self.priced_losses.T @ posteriors

    def choose(self, belief: Belief) -> Ints:
        """The action for each case: least risk, and the earliest among ties."""
        posteriors = belief.posteriors
        regrets = self.regret.T @ posteriors
        least = regrets.min(axis=0)
        # The second term covers rounding when gains and losses cancel to a risk of zero.
        slack = TIE * np.abs(self._unavoidable @ posteriors + least) + 1e-14 * least
        chosen = (regrets <= least + slack).argmax(axis=0)
        faint = self._faint(regrets) & (slack < _UNDERFLOW)
        if faint.any():
            logs = self._log_regrets(belief.log_posteriors[:, faint])
            chosen[faint] = (logs <= logs.min(axis=0) + TIE).argmax(axis=0)
        if self.confidence_level is not None:
            chosen[posteriors.max(axis=0) <= self.confidence_level * (1 + TIE)] = len(self.actions) - 1
        chosen[belief.log_evidence == -np.inf] = IMPOSSIBLE
        return chosen

    def tally(self, actions: Ints, masses: Floats) -> Floats:
        """Add up masses (classes × cases) by each case's action, leaving out the impossible."""
        return np.array([np.bincount(actions + 1, row, len(self.actions) + 1)[1:] for row in masses])

    def gaps(self, belief: Belief) -> Floats:
        """How far each action is from being chosen, actions × cases, on a log scale.

        The best action has 0. Differences of gaps are smooth in x and cross zero at the thresholds.
        """
        posteriors = belief.posteriors
        regrets = self.regret.T @ posteriors
        logs = np.log(np.maximum(regrets, 1e-300))
        faint = self._faint(regrets)
        if faint.any():
            logs[:, faint] = np.maximum(self._log_regrets(belief.log_posteriors[:, faint]), -1e300)
        gaps = np.minimum(logs - logs.min(axis=0), _OUT_OF_THE_RUNNING)
        if self.confidence_level is None:
            return gaps
        surplus = np.clip(
            _top_log_odds(belief) - special.logit(self.confidence_level), -_OUT_OF_THE_RUNNING, _OUT_OF_THE_RUNNING
        )
        return np.vstack([gaps, surplus]) - np.minimum(surplus, 0.0)

    @cached_property
    def _unavoidable(self) -> Floats:
        return self.priced_losses.min(axis=1)

    @cached_property
    def regret(self) -> Floats:
        """Loss beyond the least for the class. Sums of these never cancel, as sums of losses can."""
        return self.priced_losses - self._unavoidable[:, None]

    @staticmethod
    def _faint(regrets: Floats) -> np.ndarray:
        """Cases where the choice rests on posteriors that underflow."""
        return np.count_nonzero(regrets < _UNDERFLOW, axis=0) > 1

    def _log_regrets(self, log_posteriors: Floats) -> Floats:
        return np.array([log_sum(log(column)[:, None] + log_posteriors) for column in self.regret.T])


def _top_log_odds(belief: Belief) -> Floats:
    """Of the likeliest class against the rest, also where its posterior rounds to 1."""
    others = np.maximum(belief.log_posteriors, -1e300)
    top = others.argmax(axis=0), np.arange(others.shape[1])
    best, others[top] = others[top], -1e300
    return best - log_sum(others)
