"""The Bayes decision rule for a model and its losses."""

import functools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesdec_gui.core.decision.axis_rule import AxisRule
from bayesdec_gui.core.decision.case import Case
from bayesdec_gui.core.decision.discrete_rule import DiscreteRule
from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.decision.slices import Slicer
from bayesdec_gui.core.model.aligned_data import AlignedData
from bayesdec_gui.core.model.likelihoods.features import Value
from bayesdec_gui.core.model.probability_model import ProbabilityModel
from bayesdec_gui.core.model.rule_options import RateLimit
from bayesdec_gui.core.model.scenario import Scenario, model_of
from bayesdec_gui.core.util.checks import ScenarioError


@dataclass(frozen=True, eq=False)
class DecisionRule:
    """Gives an action for any observation: the model turns it into posteriors, and the policy picks from those."""

    model: ProbabilityModel
    policy: Policy
    data: AlignedData | None = None
    """The labelled rows that the rule was solved with, if any."""

    @property
    def is_limited(self) -> bool:
        """Whether a rate limit steers the rule, so that it need not have the least risk."""
        return self.policy.prices is not None

    def case(self, observed: Mapping[str, Value]) -> Case:
        """Decide one case. Variables that are not observed are marginalised."""
        return Case(self.model, self.policy, observed)

    def action_if_unobserved(self, name: str | None) -> int:
        """Return the position of the action for a case with nothing observed: the one named, or the priors' choice.

        Raises ScenarioError if there is no action of that name.
        """
        if name is None:
            return self.case({}).action
        if name not in self.policy.actions:
            known = ", ".join(f"“{each}”" for each in self.policy.actions)
            raise ScenarioError(f"no action is called “{name}” (if_unobserved=); the scenario has {known}")
        return self.policy.actions.index(name)

    def holding(self, held: Mapping[str, Value]) -> Slicer:
        """Return a view of the rule with these variables fixed, from which it can be cut along one or two others."""
        return Slicer(self.model, self.policy, held)

    def showing(self, shown: Sequence[str], observed: Mapping[str, Value]) -> Slicer:
        """Return the view for a plot along the `shown` axes, with the other variables fixed as observed."""
        return Slicer.showing(self.model, self.policy, shown, observed)

    @cached_property
    def axis(self) -> AxisRule | None:
        """The whole rule as regions along the model's only variable, or None if it has several or none."""
        if len(self.model.axes) != 1 or len(self.model.features) > 1:
            return None
        return self.holding({}).along(self.model.axes[0].name, self.data)

    @property
    def line(self) -> Rule1D | None:
        """The whole rule as thresholds, or None unless the model's only variable is a number."""
        return self.axis if isinstance(self.axis, Rule1D) else None

    @property
    def table(self) -> DiscreteRule | None:
        """The whole rule as an action for each outcome, or None unless the model's only variable has outcomes."""
        return self.axis if isinstance(self.axis, DiscreteRule) else None


def solve(
    model: ProbabilityModel, losses: Losses, limits: Sequence[RateLimit] = (), data: AlignedData | None = None
) -> DecisionRule:
    """Find the rule of least risk, given the price of each limit.

    The best rule that keeps some rates within limits is the Bayes rule once each limited outcome costs more by the
    limit's price, which is its Lagrange multiplier.

    Parameters
    ----------
    model : ProbabilityModel
        The priors and the likelihoods.
    losses : Losses
        The loss table and the reject option.
    limits : sequence of RateLimit
        A limit has no effect if it has no price, or if the class or the action that it names is gone.
    data : AlignedData, optional
        Labelled rows. A rule on scores uses them to place its cuts and to count the cases between them.

    Returns
    -------
    DecisionRule
        Its regions and thresholds are computed when first read.
    """
    priced = tuple(limit.changed(rate=0.0) for limit in limits if limit.price)
    return DecisionRule(model, _policy(losses, model.classes, priced), data)


def rule_for(scenario: Scenario, data: AlignedData | None = None) -> DecisionRule:
    """Solve a scenario under its own losses and its own limit."""
    limits = [] if scenario.cap is None else [scenario.cap]
    return solve(model_of(scenario), Losses.of(scenario), limits, data)


# Cached, so that an edit which leaves the losses alone reuses the policy, and whatever is cached by it.
@functools.lru_cache(maxsize=16)
def _policy(losses: Losses, classes: tuple[str, ...], limits: tuple[RateLimit, ...]) -> Policy:
    prices = []
    for limit in limits:
        with suppress(ScenarioError):
            prices.append((limit.price or 0.0) * losses.limited_cells(limit, classes))
    return Policy(losses, np.sum(prices, axis=0) if prices else None)
