"""Deciding on observed cases: one with all its steps, or many at once."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesdec_gui.core.arrays import Bools, Floats, Ints, log
from bayesdec_gui.core.checks import LARGEST, ScenarioError
from bayesdec_gui.core.likelihoods.features import Columns, Distribution, Feature, Value, Variable, log_densities
from bayesdec_gui.core.likelihoods.scores import Scores
from bayesdec_gui.core.policy import IMPOSSIBLE, TIE, Belief, Policy, update
from bayesdec_gui.core.scenario import Scenario, feature_of, variable, variables

_CHUNK = 8192  # keeps the working arrays in cache, and BLAS on one thread


def log_likelihoods(features: Sequence[Feature], classes: int, columns: Columns, cases: int) -> Floats:
    """log p(x|C), classes × cases. A variable without a column is marginalised."""
    total = np.zeros((classes, cases))
    missing = np.full(cases, np.nan)
    for feature in features:
        if any(each.name in columns for each in feature.variables):
            own = {each.name: columns.get(each.name, missing) for each in feature.variables}
            total += np.minimum(feature.log_likelihood(own), 1e300)
    return total


def belief_given(scenario: Scenario, columns: Columns, cases: int) -> Belief:
    logs = log_likelihoods(scenario.features, len(scenario.classes), columns, cases)
    return update(log(np.array(scenario.priors))[:, None], logs)


def _swamped(belief: Belief) -> Bools:
    """Cases so far out that rounding in the log-likelihoods could show in the posteriors."""
    far = (belief.log_evidence < -1e11) & (belief.log_evidence > -np.inf)
    if far.any():
        contested = belief.log_posteriors[:, far] > 1e-14 * belief.log_evidence[far] - 40
        far[far] = contested.sum(axis=0) > 1
    return far


@dataclass(frozen=True, eq=False)
class Case:
    """The decision at one observation, which may be empty."""

    scenario: Scenario
    policy: Policy
    observed: Mapping[str, Value]

    @cached_property
    def _columns(self) -> Columns:
        return {n: np.array([variable(self.scenario, n).code(value)]) for n, value in self.observed.items()}

    @cached_property
    def log_likelihoods(self) -> Floats:
        """Infinite for a class whose density has a pole here."""
        values = log_likelihoods(self.scenario.features, len(self.scenario.classes), self._columns, 1)[:, 0]
        for feature in self.scenario.features:
            if isinstance(feature, Distribution) and feature.name in self.observed:
                pole = log_densities(feature.per_class, self._columns[feature.name])[:, 0] == np.inf
                values[pole & (values > -np.inf)] = np.inf
        return values

    @cached_property
    def log_joint(self) -> Floats:
        priors = np.array(self.scenario.priors)
        return np.where(priors > 0, self.log_likelihoods, 0.0) + log(priors)

    @cached_property
    def belief(self) -> Belief:
        return belief_given(self.scenario, self._columns, 1)

    @property
    def log_evidence(self) -> float:
        return np.inf if self.log_joint.max() == np.inf else float(self.belief.log_evidence[0])

    @cached_property
    def stages(self) -> list["Case"]:
        """The case before anything is observed, and after each variable in turn. A set of scores is one step."""
        stages = [Case(self.scenario, self.policy, {})]
        for feature in self.scenario.features:
            seen = [(each.name, self.observed[each.name]) for each in feature.variables if each.name in self.observed]
            for step in [seen] if seen and isinstance(feature, Scores) else [[each] for each in seen]:
                stages.append(Case(self.scenario, self.policy, {**stages[-1].observed, **dict(step)}))
        return stages

    @property
    def has_evidence(self) -> bool:
        """Scores give likelihoods only up to a factor that the classes share, and so no p(x)."""
        return not any(isinstance(feature_of(self.scenario, name), Scores) for name in self.observed)

    @property
    def log_posteriors(self) -> Floats:
        return self.belief.log_posteriors[:, 0] if self.observed else log(np.array(self.scenario.priors))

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
        return bool(_swamped(self.belief)[0])

    @property
    def tied_actions(self) -> list[int]:
        """The later actions that are as good as the chosen one."""
        risks = self.risks
        tied = np.isclose(risks, risks[self.action], rtol=TIE, atol=0.0)
        if tied.sum() > 1 and risks[self.action] == 0:  # they may only have underflowed
            tied &= self.policy.gaps(self.belief)[: len(risks), 0] <= TIE
        return [a for a in range(self.action + 1, len(risks)) if tied[a]]

    @property
    def impossible(self) -> bool:
        return self.action == IMPOSSIBLE


@dataclass(frozen=True, eq=False)
class Decisions:
    """One row per case. An impossible case has NaN for its numbers and None for its action."""

    posteriors: Floats
    """Cases × classes."""
    risks: Floats
    """Cases × actions, in terms of loss, with a last column for `reject` under the cost rule."""
    _chosen: Ints
    _names: tuple[str, ...]

    @cached_property
    def actions(self) -> NDArray[np.object_]:
        """The name of each case's action."""
        return np.array([*self._names, None], dtype=object)[self._chosen]


def joined(parts: Sequence[Decisions]) -> Decisions:
    posteriors, risks = np.vstack([part.posteriors for part in parts]), np.vstack([part.risks for part in parts])
    return Decisions(posteriors, risks, np.concatenate([part._chosen for part in parts]), parts[0]._names)


def decide(scenario: Scenario, data: Mapping[str, ArrayLike]) -> Decisions:
    """Decide many cases. `data` maps feature names to columns of equal length.

    A feature that is left out, and any None or NaN, is marginalised.
    """
    columns = {name: _column(variable(scenario, name), data[name]) for name in data}
    lengths = {len(column) for column in columns.values()}
    if len(lengths) != 1:
        found = ", ".join(f"“{name}” has {len(column)}" for name, column in columns.items())
        wanted = ", ".join(f"“{each.name}”" for each in variables(scenario))
        raise ScenarioError(f"the columns differ in length: {found}" if found else f"give a column for {wanted}")
    return decide_columns(scenario, columns, lengths.pop())


def decide_columns(scenario: Scenario, columns: Columns, cases: int) -> Decisions:
    policy = Policy.of(scenario)
    posteriors = np.empty((len(scenario.classes), cases))
    risks = np.empty((policy.contenders.shape[1], cases))
    chosen = np.empty(cases, np.intp)
    for start in range(0, cases, _CHUNK):
        part = slice(start, min(start + _CHUNK, cases))
        belief = belief_given(scenario, {name: x[part] for name, x in columns.items()}, part.stop - start)
        posteriors[:, part] = belief.posteriors
        risks[:, part] = policy.risks(posteriors[:, part])
        chosen[part] = np.where(_swamped(belief), IMPOSSIBLE, policy.choose(belief))
    posteriors[:, chosen == IMPOSSIBLE] = risks[:, chosen == IMPOSSIBLE] = np.nan
    return Decisions(posteriors.T, risks.T, chosen, policy.actions)


def _column(observed: Variable, values: ArrayLike) -> Floats:
    observed = Variable(observed.name, observed.outcomes)  # a fractional count is one impossible case, not an error
    try:
        array = np.atleast_1d(np.asarray(values, dtype=object if observed.outcomes else None))
    except ValueError:
        raise ScenarioError(f"the column “{observed.name}” must hold one value for each case") from None
    if array.ndim != 1:
        raise ScenarioError(f"the column “{observed.name}” must have one dimension, not {array.ndim}")
    if array.dtype.kind in "fiub":
        numbers = array.astype(float, copy=False)
        if not (np.abs(numbers) > LARGEST).any():
            return numbers
    codes: dict[object, float] = {}
    column = np.full(len(array), np.nan)
    for row, value in enumerate(array.tolist()):
        if value is None or value != value:
            continue
        if not isinstance(value, Hashable):
            raise ScenarioError(f"case {row + 1}: “{observed.name}” must be one value")
        if value not in codes:
            try:
                codes[value] = observed.code(observed.read(value))
            except ScenarioError as error:
                raise ScenarioError(f"case {row + 1}: {error}") from None
        column[row] = codes[value]
    return column
