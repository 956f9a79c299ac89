"""From log-likelihoods to posteriors, and from posteriors to an action."""

import functools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdec_gui.core.model.action_class_map import ActionClassMap, action_class_map
from bayesdec_gui.core.model.scenario import REJECT, ConfidenceRule, CostRule, RateLimit, Scenario, in_force, payoffs
from bayesdec_gui.core.util.arrays import Bools, Floats, Ints, log, log_sum
from bayesdec_gui.core.util.checks import Matrix, ScenarioError

TIE = 1e-12
IMPOSSIBLE = -1
"""The action index of an observation that every class rules out."""

_UNDERFLOW = 1e-290
_OUT_OF_THE_RUNNING = 1e6


class Belief(NamedTuple):
    """Posteriors (classes × cases) and evidence. An impossible case has all posteriors 0."""

    log_posteriors: Floats
    log_evidence: Floats

    @property
    def posteriors(self) -> Floats:
        return np.exp(self.log_posteriors)


def bayes_update(log_priors: Floats, log_likelihoods: Floats) -> Belief:
    """Bayes' rule. The arguments broadcast to classes × cases."""
    # Taking the largest likelihood out first keeps the priors' digits when the likelihoods are minute.
    finite = np.where(log_priors > -np.inf, np.minimum(log_likelihoods, 1e300), -np.inf)
    top = finite.max(axis=0)
    possible = top > -np.inf
    joint = finite - np.where(possible, top, 0.0) + log_priors
    total = log_sum(joint)
    return Belief(joint - np.where(possible, total, 0.0), top + total)


@dataclass(frozen=True, eq=False)
class Policy:
    """The decision rule on posteriors: the losses and the reject option.

    `loss` is classes × actions. If `rejects`, its last column is the reject option, which competes on
    risk unless a confidence `level` governs it. Under a cap, `loss` includes its price, and `real` does not.
    """

    loss: Floats
    actions: tuple[str, ...]
    rejects: bool = False
    level: float | None = None
    uncapped: "Policy | None" = None

    @staticmethod
    def of(scenario: Scenario) -> "Policy":
        """The same object for the same losses, so that what follows from them alone is worked out once."""
        real = _policy(payoffs(scenario), scenario.utility is not None, scenario.actions, scenario.reject)
        return (
            real
            if (cap := in_force(scenario)) is None
            else _priced(real, cap, scenario.classes, action_class_map(scenario))
        )

    @property
    def real(self) -> "Policy":
        """By which a rule is judged, whatever it chooses by."""
        return self.uncapped or self

    @property
    def reject(self) -> int | None:
        return len(self.actions) - 1 if self.rejects else None

    @property
    def contenders(self) -> Floats:
        """The loss columns that compete on risk."""
        return self.loss if self.level is None else self.loss[:, :-1]

    def without_reject(self) -> "Policy":
        return Policy(self.loss[:, :-1], self.actions[:-1]) if self.rejects else self

    def risks(self, posteriors: Floats) -> Floats:
        """R(α|x) = Σ loss(C, α) P(C|x), contending actions × cases."""
        return self.contenders.T @ posteriors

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
        if self.level is not None:
            chosen[posteriors.max(axis=0) <= self.level * (1 + TIE)] = len(self.actions) - 1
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
        if self.level is None:
            return gaps
        surplus = np.clip(_top_log_odds(belief) - special.logit(self.level), -_OUT_OF_THE_RUNNING, _OUT_OF_THE_RUNNING)
        return np.vstack([gaps, surplus]) - np.minimum(surplus, 0.0)

    @cached_property
    def _unavoidable(self) -> Floats:
        return self.contenders.min(axis=1)

    @cached_property
    def regret(self) -> Floats:
        """Loss beyond the least for the class. Sums of these never cancel, as sums of losses can."""
        return self.contenders - self._unavoidable[:, None]

    @staticmethod
    def _faint(regrets: Floats) -> np.ndarray:
        """Cases where the choice rests on posteriors that underflow."""
        return np.count_nonzero(regrets < _UNDERFLOW, axis=0) > 1

    def _log_regrets(self, log_posteriors: Floats) -> Floats:
        return np.array([log_sum(log(column)[:, None] + log_posteriors) for column in self.regret.T])


@functools.lru_cache(maxsize=16)
def _policy(matrix: Matrix, gains: bool, actions: tuple[str, ...], rule: CostRule | ConfidenceRule | None) -> Policy:
    loss = 0.0 - np.array(matrix) if gains else np.array(matrix)
    if rule is None:
        return Policy(loss, actions)
    costs = np.zeros(len(loss)) if rule.costs is None else np.array(rule.costs)
    level = rule.level if isinstance(rule, ConfidenceRule) else None
    return Policy(np.column_stack([loss, costs]), (*actions, REJECT), True, level)


@functools.lru_cache(maxsize=16)
def _priced(real: Policy, cap: RateLimit, classes: tuple[str, ...], named: ActionClassMap) -> Policy:
    try:
        cells = capped_cells(real, cap, classes, named)
    except ScenarioError:  # what was capped is gone
        return real
    return replace(real, loss=real.loss + (cap.price or 0.0) * cells, uncapped=real)


def actions_of_guesses(policy: Policy, named: ActionClassMap) -> list[int]:
    """For each class, the action that names it, or else the best one if it is certain."""
    best = policy.real.without_reject().loss.argmin(axis=1).tolist()
    return [named.class_of.index(k) if k in named.class_of else action for k, action in enumerate(best)]


def capped_cells(policy: Policy, cap: RateLimit, classes: tuple[str, ...], named: ActionClassMap) -> Bools:
    """Classes × actions. A rejection, or an action that is no class's own, is neither a miss nor a false positive."""
    cells, names = np.zeros(policy.loss.shape, bool), policy.actions if cap.on == "action" else classes
    if cap.of not in names:
        raise ScenarioError(f"the cap is on “{cap.of}”, which is not one of {', '.join(names)}")
    k, guesses = names.index(cap.of), actions_of_guesses(policy, named)
    if cap.on == "action":
        cells[:, k] = True
    elif cap.on == "misses":
        cells[k, [action for action in guesses if action != guesses[k]]] = True
    else:
        cells[np.not_equal(guesses, guesses[k]), guesses[k]] = True
    return cells


def _top_log_odds(belief: Belief) -> Floats:
    """Of the likeliest class against the rest, also where its posterior rounds to 1."""
    others = np.maximum(belief.log_posteriors, -1e300)
    top = others.argmax(axis=0), np.arange(others.shape[1])
    best, others[top] = others[top], -1e300
    return best - log_sum(others)
