"""The user's own cuts on a scenario's one number, which are then the rule."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import msgspec

from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.util import checks
from bayesdec_gui.util.checks import Row, ScenarioError

_CURE = "or go back to the best rule"


def has_one_number(model: ProbabilityModel) -> bool:
    """Return whether all of a model's evidence is one number, on which cuts can lie."""
    return len(model.features) == len(model.axes) == 1 and not model.axes[0].outcomes


class FixedCuts(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Holds cuts that the user specified, and the action in each stretch. A value at a cut gets the action above."""

    at: Row
    """The cuts, in rising order."""
    actions: tuple[str, ...]
    """The names of the actions, from the lowest values to the highest."""

    def __post_init__(self) -> None:
        for cut in self.at:
            checks.REAL.check(cut, "a cut")
        if not self.at or any(low >= high for low, high in pairwise(self.at)):
            raise ScenarioError("give one cut or more, each higher than the one before")
        if len(self.actions) != len(self.at) + 1:
            raise ScenarioError(
                f"the cuts make {len(self.at) + 1} stretches, and each needs an action, but there are "
                f"{len(self.actions)}"
            )
        if any(below == above for below, above in pairwise(self.actions)):
            raise ScenarioError("a cut needs different actions on its two sides")

    def check(self, model: ProbabilityModel, actions: Sequence[str], limits: Sequence[Limit]) -> None:
        """Raise ScenarioError unless the cuts can be the rule for this model, with these actions and limits."""
        if not has_one_number(model):
            raise ScenarioError(f"your cuts (fixed_cuts) need the evidence to be one number; keep it so, {_CURE}")
        for name in self.actions:
            if name not in actions:
                raise ScenarioError(f"your cuts (fixed_cuts) give “{name}”, which must be an action; keep it, {_CURE}")
        if any(each.count is not None for each in limits):
            raise ScenarioError(f"your cuts (fixed_cuts) cannot keep to a count of cases; limit a rate, {_CURE}")

    def renamed(self, old: Sequence[str], new: Sequence[str]) -> Self:
        """Return a copy after the actions `old` have become `new`, position by position."""
        names = dict(zip(old, new, strict=False))
        return msgspec.structs.replace(self, actions=tuple(names.get(each, each) for each in self.actions))
