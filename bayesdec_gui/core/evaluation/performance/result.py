"""The figures of a rule over all cases."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.model.action_class_map import ActionClassMap
from bayesdec_gui.core.util.arrays import Floats


class Estimate(NamedTuple):
    confusion: Floats
    """P(C, α), classes × actions."""
    method: Literal["exact", "integration", "quasi-Monte Carlo", "data"] = "exact"
    error: float = 0.0
    """Of any probability."""
    risk_error: float = 0.0


@dataclass(frozen=True, eq=False)
class Performance:
    estimate: Estimate
    policy: Policy
    class_map: ActionClassMap

    @property
    def confusion(self) -> Floats:
        return self.estimate.confusion

    @property
    def risk(self) -> float:
        return float((self.confusion * self.policy.real.loss).sum())

    @property
    def reject_rate(self) -> float:
        return min(float(self.confusion[:, -1].sum()), 1.0) if self.policy.rejects else 0.0

    @property
    def error_rate(self) -> float | None:
        """The probability of naming the wrong class. A rejection is no error."""
        if not self.class_map.complete:
            return None
        wrong = np.arange(len(self.confusion))[:, None] != np.array(self.class_map.class_of)
        return float(self.confusion[:, : wrong.shape[1]][wrong].sum())
