"""The decision rule for one variable with named outcomes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesdec_gui.model.likelihoods.features import Values
from bayesdec_gui.rules.axis_rule import AxisRule, Region
from bayesdec_gui.rules.bayes import Belief, bayes_update
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.util.arrays import Floats, Ints, log


@dataclass(frozen=True, eq=False)
class DiscreteRule(AxisRule):
    """Gives an action for each outcome of a table of likelihoods."""

    feature: Values

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.feature.outcomes

    @property
    def is_discrete(self) -> bool:
        return True

    @property
    def has_masses(self) -> bool:
        return self.feature.is_generative

    @property
    def value_range(self) -> tuple[float, float]:
        return 0.0, len(self.outcomes) - 1.0

    @cached_property
    def likelihoods(self) -> Floats:
        """P(outcome|C), as classes × outcomes."""
        return np.array(self.feature.likelihoods)

    def log_likelihoods(self, x: Floats) -> Floats:
        return log(self.likelihoods[:, x.astype(np.intp)])

    @cached_property
    def joint(self) -> Floats:
        """P(C, outcome), as classes × outcomes."""
        return self.priors[:, None] * self.likelihoods

    @cached_property
    def outcome_beliefs(self) -> Belief:
        """The posteriors and the evidence for every outcome."""
        return bayes_update(self.log_priors[:, None], log(self.likelihoods))

    @cached_property
    def actions(self) -> Ints:
        """The action for each outcome, or IMPOSSIBLE where no class can produce it."""
        return self.policy.choose(self.outcome_beliefs)

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        return tuple(
            Region(position - 0.5, position + 0.5, action, self.joint[:, position])
            for position, action in enumerate(self.actions.tolist())
            if action != IMPOSSIBLE
        )

    @cached_property
    def actions_used(self) -> set[int]:
        return set(self.actions.tolist()) - {IMPOSSIBLE}

    @cached_property
    def confusion(self) -> Floats:
        return self.policy.tally(self.actions, self.joint)
