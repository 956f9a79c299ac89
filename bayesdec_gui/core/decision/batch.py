"""Deciding many cases at once."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesdec_gui.core.decision.case import belief_given, log_likelihoods, loses_precision
from bayesdec_gui.core.decision.policy import IMPOSSIBLE, TIE, Policy
from bayesdec_gui.core.decision.rule import DecisionRule, rule_for
from bayesdec_gui.core.model.likelihoods.features import Columns, Variable
from bayesdec_gui.core.model.likelihoods.polynomial import Polynomial
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.model.scenario import Scenario, variable, variables
from bayesdec_gui.core.util.arrays import Bools, Floats
from bayesdec_gui.core.util.cells import NO_CATEGORY, NO_NUMBER
from bayesdec_gui.core.util.checks import LARGEST, ScenarioError

_CHUNK = 8192  # keeps the working arrays in cache
_CLOSE = 1e-4
_FAR = 1e100  # within this, only a posterior under 1e-200 can underflow too soon


@dataclass(frozen=True, eq=False)
class Decisions:
    """One row per case. An impossible case has NaN for its numbers and None for its action."""

    posteriors: Floats
    """Cases × classes."""
    _chosen: NDArray[np.int32] = field(repr=False)
    _policy: Policy = field(repr=False)

    @cached_property
    def risks(self) -> Floats:
        """Cases × actions, in terms of loss, with a last column for `reject` under the cost rule."""
        return self._policy.risks(self.posteriors.T).T

    @cached_property
    def actions(self) -> NDArray[np.object_]:
        """The name of each case's action."""
        return np.array([*self._policy.actions, None], dtype=object)[self._chosen]


def joined(parts: Sequence[Decisions]) -> Decisions:
    chosen = np.concatenate([part._chosen for part in parts])
    return Decisions(np.vstack([part.posteriors for part in parts]), chosen, parts[0]._policy)


def variables_in(scenario: Scenario, keys: Collection[str]) -> Sequence[Variable]:
    """Other keys are passed over, unless one could be a misspelling of a feature that is missing."""
    needed = variables(scenario)
    return needed if needed and all(each.name in keys for each in needed) else [variable(scenario, key) for key in keys]


def decide(scenario: Scenario, data: Mapping[str, ArrayLike]) -> Decisions:
    """Decide many cases. `data` maps feature names to columns of equal length.

    A feature that is left out, and any None or NaN, is marginalised.
    """
    columns = {each.name: _column(each, data[each.name]) for each in variables_in(scenario, data)}
    lengths = {len(column) for column in columns.values()}
    if len(lengths) != 1:
        found = ", ".join(f"“{name}” has {len(column)}" for name, column in columns.items())
        wanted = ", ".join(f"“{each.name}”" for each in variables(scenario))
        raise ScenarioError(f"the columns differ in length: {found}" if found else f"give a column for {wanted}")
    return decide_columns(rule_for(scenario), columns, lengths.pop())


def decide_columns(rule: DecisionRule, columns: Columns, cases: int) -> Decisions:
    """Plain arithmetic settles nearly every case. Those it leaves in doubt are decided as a single case would be."""
    model, policy, classes = rule.model, rule.policy, len(rule.model.classes)
    polynomial, others = Polynomial.of(model.features, columns.keys(), model.log_priors)
    posteriors, chosen, sure = np.empty((classes, cases)), np.empty(cases, np.int32), np.empty(cases, bool)
    for start in range(0, cases, _CHUNK):
        part = slice(start, min(start + _CHUNK, cases))
        chunk, size = {name: x[part] for name, x in columns.items()}, part.stop - start
        with np.errstate(all="ignore"):
            joint = polynomial(chunk, size)
            if others:
                joint += log_likelihoods(others, classes, chunk, size)
            chosen[part], sure[part] = _plainly(joint, policy, posteriors[:, part])
    doubtful = np.flatnonzero(~sure)
    for start in range(0, len(doubtful), _CHUNK):
        rows = doubtful[start : start + _CHUNK]
        belief = belief_given(model, {name: x[rows] for name, x in columns.items()}, len(rows))
        chosen[rows] = np.where(loses_precision(belief), IMPOSSIBLE, policy.choose(belief))
        for name in columns:
            if not isinstance(model.feature_of(name), Scores):  # a score may be infinite, but no measurement
                chosen[rows[np.abs(columns[name][rows]) >= LARGEST]] = IMPOSSIBLE
        posteriors[:, rows] = np.where(chosen[rows] == IMPOSSIBLE, np.nan, belief.posteriors)
    return Decisions(posteriors.T, chosen, policy)


def _plainly(joint: Floats, policy: Policy, posteriors: Floats) -> tuple[Floats, Bools]:
    """Fills in the posteriors from the log joint. Gives the actions, and which cases are neither close nor far out."""
    total = np.exp(joint, out=joint).sum(axis=0)
    np.multiply(joint, 1 / total, out=posteriors)
    # Regrets never cancel, so single precision is enough to tell a clear winner.
    regrets = (policy.regret.T / np.abs(policy.priced_losses).max()).astype(np.float32) @ posteriors.astype(np.float32)
    best = regrets <= regrets.min(axis=0) * (1 + _CLOSE) + 10 * TIE
    # One product counts the best actions and, if there is one, finds it. argmin down a short axis is far slower.
    count, chosen = np.array([np.ones(len(best)), np.arange(len(best))], np.float32) @ best.astype(np.float32)
    sure = (count == 1) & (total > 1 / _FAR) & (total < _FAR)
    if policy.confidence_level is not None:
        likeliest = posteriors.max(axis=0)
        chosen[likeliest < policy.confidence_level] = policy.reject
        sure &= np.abs(likeliest - policy.confidence_level) > _CLOSE
    return chosen, sure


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
        with np.errstate(all="ignore"):
            surely_small = numbers @ numbers < LARGEST  # one quick pass
        return numbers if surely_small else numbers.clip(-LARGEST, LARGEST)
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
                folded, text = [name.casefold() for name in observed.outcomes], str(value).strip().casefold()
                if text not in folded and text in ("", *(NO_CATEGORY if folded else NO_NUMBER)):
                    codes[value] = np.nan
                elif folded:
                    codes[value] = [*folded, text].index(text)  # past the end: impossible
                else:
                    raise ScenarioError(f"case {row + 1}: {error}") from None
        column[row] = codes[value]
    return column
