"""From observed values to beliefs, and the decision at one observation with all its steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesdec_gui.core.decision.bayes import Belief, bayes_update
from bayesdec_gui.core.decision.policy import IMPOSSIBLE, TIE, Policy
from bayesdec_gui.core.model.likelihoods.features import (
    Classifier,
    Columns,
    Distribution,
    Feature,
    Value,
    log_densities,
)
from bayesdec_gui.core.model.probability_model import ProbabilityModel
from bayesdec_gui.core.util.arrays import Bools, Floats, log


def log_likelihoods(features: Sequence[Feature], classes: int, columns: Columns, cases: int) -> Floats:
    """log p(x|C), classes × cases. A variable without a column is marginalised."""
    total = np.zeros((classes, cases))
    missing = np.full(cases, np.nan)
    for feature in features:
        if any(each.name in columns for each in feature.variables):
            own = {each.name: columns.get(each.name, missing) for each in feature.variables}
            total += np.minimum(feature.log_likelihood(own), 1e300)
    return total


def belief_given(model: ProbabilityModel, columns: Columns, cases: int) -> Belief:
    logs = log_likelihoods(model.features, len(model.classes), columns, cases)
    return bayes_update(model.log_priors[:, None], logs)


def loses_precision(belief: Belief) -> Bools:
    """Cases so far out that rounding in the log-likelihoods could show in the posteriors."""
    far = (belief.log_evidence < -1e11) & (belief.log_evidence > -np.inf)
    if far.any():
        contested = belief.log_posteriors[:, far] > 1e-14 * belief.log_evidence[far] - 40
        far[far] = contested.sum(axis=0) > 1
    return far


@dataclass(frozen=True, eq=False)
class Case:
    """The decision at one observation, which may be empty."""

    model: ProbabilityModel
    policy: Policy
    observed: Mapping[str, Value]

    @cached_property
    def _columns(self) -> Columns:
        return {n: np.array([self.model.variable(n).code(value)]) for n, value in self.observed.items()}

    @cached_property
    def log_likelihoods(self) -> Floats:
        """Infinite for a class whose density has a pole here."""
        values = log_likelihoods(self.model.features, len(self.model.classes), self._columns, 1)[:, 0]
        for feature in self.model.features:
            if isinstance(feature, Distribution) and feature.name in self.observed:
                pole = log_densities(feature.per_class, self._columns[feature.name])[:, 0] == np.inf
                values[pole & (values > -np.inf)] = np.inf
        return values

    @cached_property
    def log_joint(self) -> Floats:
        priors = np.array(self.model.priors)
        return np.where(priors > 0, self.log_likelihoods, 0.0) + log(priors)

    @cached_property
    def belief(self) -> Belief:
        return belief_given(self.model, self._columns, 1)

    @property
    def log_evidence(self) -> float:
        return np.inf if self.log_joint.max() == np.inf else float(self.belief.log_evidence[0])

    @cached_property
    def stages(self) -> list["Case"]:
        """The case before anything is observed, and after each variable in turn. A classifier's are one step."""
        stages = [Case(self.model, self.policy, {})]
        for feature in self.model.features:
            seen = [(each.name, self.observed[each.name]) for each in feature.variables if each.name in self.observed]
            for step in [seen] if seen and isinstance(feature, Classifier) else [[each] for each in seen]:
                stages.append(Case(self.model, self.policy, {**stages[-1].observed, **dict(step)}))
        return stages

    @property
    def has_evidence(self) -> bool:
        """A classifier gives likelihoods only up to a factor that the classes share, and so no p(x)."""
        return not any(isinstance(self.model.feature_of(name), Classifier) for name in self.observed)

    @property
    def log_posteriors(self) -> Floats:
        return self.belief.log_posteriors[:, 0] if self.observed else self.model.log_priors

    @property
    def posteriors(self) -> Floats:
        return self.belief.posteriors[:, 0]

    @property
    def risks(self) -> Floats:
        return self.policy.risks(self.posteriors)

    @cached_property
    def action(self) -> int:
        return IMPOSSIBLE if self.too_far_out else int(self.policy.choose(self.belief)[0])

    @property
    def too_far_out(self) -> bool:
        return bool(loses_precision(self.belief)[0])

    @property
    def tied_actions(self) -> list[int]:
        """The later actions that are as good as the chosen one."""
        if self.action >= len(risks := self.risks):  # rejected for want of confidence
            return []
        tied = np.isclose(risks, risks[self.action], rtol=TIE, atol=0.0)
        if tied.sum() > 1 and risks[self.action] == 0:  # they may only have underflowed
            tied &= self.policy.gaps(self.belief)[: len(risks), 0] <= TIE
        return [a for a in range(self.action + 1, len(risks)) if tied[a]]

    @property
    def impossible(self) -> bool:
        return self.action == IMPOSSIBLE
