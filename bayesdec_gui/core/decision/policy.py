"""The choice of an action from the posteriors: the one of least risk, unless the case is rejected."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from bayesdec_gui.core.decision.bayes import Belief
from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.util.arrays import NEARLY_INFINITE, Floats, Ints, log, log_sum

TIE = 1e-12
"""The relative difference within which two risks count as equal."""
IMPOSSIBLE = -1
"""The action index of an observation that every class rules out."""

_UNDERFLOW = 1e-290  # a regret below this may have lost digits, and is computed again in log space
_LARGEST_GAP = 1e6  # keeps gaps finite, so that they can be subtracted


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
        """Return R(α|x) = Σ loss(C, α) P(C|x), as actions × cases, from posteriors as classes × cases.

        Any prices are included. A rejection by confidence is not chosen by its risk, and has no row.
        """
        return self.priced_losses.T @ posteriors

    def choose(self, belief: Belief) -> Ints:
        """Return the position of each case's action, or IMPOSSIBLE. Among equal risks, the earliest action wins."""
        posteriors = belief.posteriors
        regrets = self.regret.T @ posteriors
        least = regrets.min(axis=0)
        # The second term covers rounding when gains and losses cancel to a risk of zero.
        tolerance = TIE * np.abs(self._least_losses @ posteriors + least) + 1e-14 * least
        chosen = (regrets <= least + tolerance).argmax(axis=0)
        underflows = self._underflows(regrets) & (tolerance < _UNDERFLOW)
        if underflows.any():
            logs = self._log_regrets(belief.log_posteriors[:, underflows])
            chosen[underflows] = (logs <= logs.min(axis=0) + TIE).argmax(axis=0)
        if self.confidence_level is not None:
            chosen[posteriors.max(axis=0) <= self.confidence_level * (1 + TIE)] = len(self.actions) - 1
        chosen[belief.log_evidence == -np.inf] = IMPOSSIBLE
        return chosen

    def tally(self, actions: Ints, masses: Floats) -> Floats:
        """Add up masses (classes × cases) into classes × actions, leaving out the impossible cases."""
        # Adding 1 moves IMPOSSIBLE to bin 0, which is dropped.
        return np.array([np.bincount(actions + 1, row, len(self.actions) + 1)[1:] for row in masses])

    def gaps(self, belief: Belief) -> Floats:
        """Return how far each action is from being chosen, as actions × cases.

        An action's gap is the log of its expected regret over the least one, so the best action has 0. Under the
        confidence rule, the distance from the level in log odds is the gap of rejecting, or else is added to the other
        gaps. Differences of gaps are smooth in x, and cross zero at the thresholds.
        """
        posteriors = belief.posteriors
        regrets = self.regret.T @ posteriors
        logs = np.log(np.maximum(regrets, 1e-300))
        underflows = self._underflows(regrets)
        if underflows.any():
            logs[:, underflows] = np.maximum(self._log_regrets(belief.log_posteriors[:, underflows]), -NEARLY_INFINITE)
        gaps = np.minimum(logs - logs.min(axis=0), _LARGEST_GAP)
        if self.confidence_level is None:
            return gaps
        surplus = np.clip(_top_log_odds(belief) - special.logit(self.confidence_level), -_LARGEST_GAP, _LARGEST_GAP)
        return np.vstack([gaps, surplus]) - np.minimum(surplus, 0.0)

    @cached_property
    def _least_losses(self) -> Floats:
        return self.priced_losses.min(axis=1)

    @cached_property
    def regret(self) -> Floats:
        """Each loss minus the least for its class, as classes × actions. Unlike losses, these never cancel in sums."""
        return self.priced_losses - self._least_losses[:, None]

    @staticmethod
    def _underflows(regrets: Floats) -> np.ndarray:
        """Mark the cases in which several actions' expected regrets are too small to compare as plain floats."""
        return np.count_nonzero(regrets < _UNDERFLOW, axis=0) > 1

    def _log_regrets(self, log_posteriors: Floats) -> Floats:
        """Return the log of each action's expected regret, as actions × cases."""
        return np.array([log_sum(log(column)[:, None] + log_posteriors) for column in self.regret.T])


def _top_log_odds(belief: Belief) -> Floats:
    """Return the log odds of each case's likeliest class against the rest, even if its posterior rounds to 1."""
    others = np.maximum(belief.log_posteriors, -NEARLY_INFINITE)
    top = others.argmax(axis=0), np.arange(others.shape[1])
    best = others[top]
    others[top] = -NEARLY_INFINITE
    return best - log_sum(others)
