"""The Bayes decision rule for a model and its losses."""

import functools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesdec_gui.core.decision.adjustment import Adjustment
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
from bayesdec_gui.core.model.rule_options import Cap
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
        """Whether limits or a cap change the rule, so that it need not have the least risk."""
        return self.policy.cap_prices is not None or self.policy.adjustment is not None

    def adjusted(self, adjustment: Adjustment | None) -> "DecisionRule":
        """Return the same rule under another adjustment for limits, or under none."""
        if adjustment is self.policy.adjustment:
            return self
        return replace(self, policy=replace(self.policy, adjustment=adjustment))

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
    model: ProbabilityModel, losses: Losses, cap: Cap | None = None, data: AlignedData | None = None
) -> DecisionRule:
    """Find the rule of least risk. `core.limits` then adjusts it to meet any limits.

    Parameters
    ----------
    model : ProbabilityModel
        The priors and the likelihoods.
    losses : Losses
        The loss table and the reject option.
    cap : Cap, optional
        Its price is added to the losses that it counts. It has no effect if it has no price, or if the class or the
        action that it names is gone.
    data : AlignedData, optional
        Labelled rows. A rule on scores uses them to place its cuts and to count the cases between them.

    Returns
    -------
    DecisionRule
        Its regions and thresholds are computed when first read.
    """
    priced = cap.changed(rate=0.0) if cap is not None and cap.price else None
    return DecisionRule(model, _policy(losses, model.classes, priced), data)


def unlimited_rule(scenario: Scenario, data: AlignedData | None = None) -> DecisionRule:
    """Solve a scenario under its own losses and any version 1 cap, but without its limits."""
    losses = Losses.of(scenario)
    if data is not None and losses.per_case:
        losses = losses.averaged_over(data.dataset)
    return solve(model_of(scenario), losses, scenario.cap, data)


# Cached, so that an edit which leaves the losses alone reuses the policy, and whatever is cached by it.
@functools.lru_cache(maxsize=16)
def _policy(losses: Losses, classes: tuple[str, ...], cap: Cap | None) -> Policy:
    with suppress(ScenarioError):
        if cap is not None:
            return Policy(losses, np.where(losses.limited_cells(cap, classes), cap.price or 0.0, 0.0))
    return Policy(losses)
