"""A threshold of the user's own choosing between two classes, beside the best possible rules."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.decision.score_rule import ScoreRule
from bayesdec_gui.core.util.arrays import Floats, Ints


@dataclass(frozen=True)
class Score:
    thresholds: tuple[float, ...]
    error: float
    risk: float


@dataclass(frozen=True, eq=False)
class Trial:
    """Up to `at`, act as if the class is the one that lies further left; beyond it, as if the other."""

    line: Rule1D
    at: float
    losses: Losses

    @cached_property
    def classes(self) -> Ints:
        """The class assumed below the threshold, and the one above."""
        return self.line.left_to_right

    @cached_property
    def actions(self) -> Ints:
        return np.array(self.losses.action_for_class)[self.classes]

    @cached_property
    def score(self) -> Score:
        joint = self.line.joint_mass(np.array([-np.inf, self.at]), np.array([self.at, np.inf]))
        return self._score((self.at,), joint[:, self.classes])

    @property
    def is_counted(self) -> bool:
        """Then the best rules come from a calibration but are scored on data, and another cut may beat them."""
        return isinstance(self.line, ScoreRule) and self.line.ranking is not None

    @cached_property
    def least_error(self) -> Score:
        return self._best(1 - np.eye(2))

    @cached_property
    def least_risk(self) -> Score:
        """The best rule with the same two actions, which is what a single threshold competes with."""
        return self._best(self._loss)

    def costs(self, joint: Floats) -> Floats:
        """The loss-weighted density of acting as if each class were true."""
        return self._loss.T @ joint

    @property
    def _loss(self) -> Floats:
        return self.losses.matrix[:, self.losses.action_for_class]

    def _best(self, loss: Floats) -> Score:
        solved = replace(self.line, policy=Policy(Losses.of_matrix(loss)))
        return self._score(tuple(each.at for each in solved.thresholds), solved.confusion)

    def _score(self, thresholds: tuple[float, ...], confusion: Floats) -> Score:
        """From the joint probabilities of true class × assumed class."""
        return Score(thresholds, float(confusion[0, 1] + confusion[1, 0]), float((confusion * self._loss).sum()))
