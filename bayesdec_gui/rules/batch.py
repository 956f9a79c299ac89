"""Deciding many cases at once, from a column of values for each variable."""

import html
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.model.likelihoods.features import Classifier, Columns, Variable
from bayesdec_gui.model.likelihoods.polynomial import Polynomial
from bayesdec_gui.rules.case import belief_given, log_likelihoods, loses_precision
from bayesdec_gui.rules.overruling import Overruled, Overruling
from bayesdec_gui.rules.policy import IMPOSSIBLE, TIE, Policy
from bayesdec_gui.rules.queues import Claims, gains_of, queues_of
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import Bools, Floats, Ints, product
from bayesdec_gui.util.checks import LARGEST, ScenarioError
from bayesdec_gui.util.threads import map_in_threads

NOTHING_OBSERVED = "(nothing observed)"
"""What overrules a case that gets the action which the user named for cases with no evidence."""
_ROWS_SHOWN = 10  # in a notebook
_CHUNK = 8192  # keeps the working arrays in cache
_ENTRIES = 2**20  # of a longer chunk's terms and posteriors together
_CLEAR_MARGIN = 1e-4  # a lead of this size is far beyond the rounding of single precision
_EVIDENCE_LIMIT = 1e100  # with p(x) within this factor of 1, only a posterior under 1e-200 can underflow too soon


@dataclass(frozen=True, eq=False)
class Decisions:
    """Holds the posteriors, the risks and the action for each case that was given to `decide`.

    The rows are in the order of the cases. An impossible case has NaN for its numbers and None for its action. A case
    that lacks a value which its losses need has its posteriors, but no action.

    Attributes
    ----------
    posteriors : ndarray of shape (n_cases, n_classes)
        The probability of each class given the case, in the order of the scenario's classes.
    risks : ndarray of shape (n_cases, n_actions)
        The expected loss of each action. Under the cost rule, the reject option adds a last column.
    actions : ndarray of shape (n_cases,)
        The name of the action that is chosen for each case.
    gains : dict of ndarray of shape (n_cases,)
        What each case gains by an action that has a count or a limit on its share.
    overruled_by : ndarray of shape (n_cases,)
        The limits that overrule the action of least risk, or None.
    extra_risk : ndarray of shape (n_cases,)
        The risk of each case's action over the least risk.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
    >>> scenario = bd.Scenario(
    ...     classes=["ill", "well"],
    ...     priors=[0.1, 0.9],
    ...     features=[test],
    ...     actions=["treat", "wait"],
    ...     loss=[[0, 5], [1, 0]],
    ... )
    >>> decisions = bd.decide(scenario, {"test": ["+", "-", None]})

    The third case has no test result, so its posteriors are the priors.

    >>> decisions.posteriors.round(3).tolist()
    [[0.5, 0.5], [0.012, 0.988], [0.1, 0.9]]
    >>> decisions.risks.round(3).tolist()
    [[0.5, 2.5], [0.988, 0.061], [0.9, 0.5]]
    >>> decisions.actions.tolist()
    ['treat', 'wait', 'wait']
    """

    posteriors: Floats
    """The probability of each class given each case, as cases × classes."""
    _chosen: NDArray[np.int32] = field(repr=False)
    _policy: Policy = field(repr=False)
    _own_columns: Columns = field(repr=False)
    _classes: tuple[str, ...] = field(repr=False)
    _index: Any = field(default=None, repr=False)
    _overruling: Overruling | None = field(default=None, repr=False)
    _is_dictated: Bools | None = field(default=None, repr=False)
    _queued: tuple[int, ...] = field(default=(), repr=False)

    @cached_property
    def risks(self) -> Floats:
        """The expected loss of each action for each case.

        Returns
        -------
        ndarray of shape (n_cases, n_actions)
            The columns are in the order of the scenario's actions. Under the cost rule, the reject option adds a last
            column. A utility is negated. Limits do not enter them.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
        >>> scenario = bd.Scenario(
        ...     classes=["ill", "well"],
        ...     priors=[0.1, 0.9],
        ...     features=[test],
        ...     actions=["treat", "wait"],
        ...     loss=[[0, 5], [1, 0]],
        ... )
        >>> bd.decide(scenario, {"test": ["+"]}).risks.round(3).tolist()
        [[0.5, 2.5]]
        """
        return self._policy.risks(self.posteriors.T, self._own_columns).T

    @cached_property
    def actions(self) -> NDArray[np.object_]:
        """The name of the action that is chosen for each case.

        Returns
        -------
        ndarray of shape (n_cases,)
            An array of objects: the name of an action or of the reject option, or None for a case that gets none.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
        >>> scenario = bd.Scenario(
        ...     classes=["ill", "well"],
        ...     priors=[0.1, 0.9],
        ...     features=[test],
        ...     actions=["treat", "wait"],
        ...     loss=[[0, 5], [1, 0]],
        ... )
        >>> bd.decide(scenario, {"test": ["+", "-", "no such outcome"]}).actions.tolist()
        ['treat', 'wait', None]
        """
        # UNKNOWN_LOSS and IMPOSSIBLE are −2 and −1, so they pick the Nones at the end.
        return np.array([*self._policy.actions, None, None], dtype=object).take(self._chosen)

    @cached_property
    def gains(self) -> dict[str, Floats]:
        """What each case gains by an action that has a count or a limit on its share, by which to sort its queue.

        Returns
        -------
        dict of ndarray of shape (n_cases,)
            By the action's name: the risk of the best other action less its own, at the prices of any other limits.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
        >>> scenario = bd.Scenario(
        ...     classes=["ill", "well"],
        ...     priors=[0.5, 0.5],
        ...     features=[test],
        ...     actions=["treat", "wait"],
        ...     loss=[[0, 1], [1, 0]],
        ...     limits=[{"on": "action", "of": "treat", "count": 1}],
        ... )
        >>> decisions = bd.decide(scenario, {"test": ["-", "+", "+"]})
        >>> decisions.gains["treat"].round(3).tolist(), decisions.actions.tolist()
        ([-0.8, 0.8, 0.8], ['wait', 'treat', 'wait'])
        """
        return gains_of(self._policy, self._queued, self.posteriors.T, self._own_columns)

    @cached_property
    def overruled_by(self) -> NDArray[np.object_]:
        """The limits that overrule the action of least risk, for each case.

        Returns
        -------
        ndarray of shape (n_cases,)
            An array of objects: the limits' names, joined by " + ", or None where the action has the least risk.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
        >>> limit = {"on": "misses", "of": "ill", "rate": 0.2}
        >>> scenario = bd.Scenario(classes=["ill", "well"], priors=[0.05, 0.95], features=[test], limits=[limit])
        >>> bd.decide(scenario, {"test": ["+", "-"]}).overruled_by.tolist()
        ['missed ill', None]
        """
        texts, positions = self._reasons
        return np.array(texts, dtype=object).take(positions)

    @property
    def extra_risk(self) -> Floats:
        """The risk of each case's action over the least risk, which is what overruling that case costs.

        Returns
        -------
        ndarray of shape (n_cases,)
            It is 0 where the action has the least risk, and NaN for a case that gets no action.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
        >>> limit = {"on": "misses", "of": "ill", "rate": 0.2}
        >>> scenario = bd.Scenario(classes=["ill", "well"], priors=[0.05, 0.95], features=[test], limits=[limit])
        >>> bd.decide(scenario, {"test": ["+", "-"]}).extra_risk.round(3).tolist()
        [0.357, 0.0]
        """
        return self._overruled.extra_risk

    @cached_property
    def _overruled(self) -> Overruled:
        overruling = self._overruling or Overruling(Policy(self._policy.losses), (), self._classes)
        found = overruling.of(self._chosen, self.posteriors.T, self.risks.T, self._own_columns, in_batch=True)
        if self._is_dictated is not None:
            found.by[:, self._is_dictated], found.charges[:, self._is_dictated] = False, 0.0
        return found

    @cached_property
    def _reasons(self) -> tuple[list[str | None], Ints]:
        """The texts that occur in `overruled_by`, and the position of each case's text."""
        texts: list[str | None] = [None]
        positions = np.zeros(len(self._chosen), np.intp)
        causes = list(zip(self._overruling.names if self._overruling else (), self._overruled.by, strict=True))
        if self._is_dictated is not None:
            causes.append((NOTHING_OBSERVED, self._is_dictated & (self.extra_risk > 0)))
        for name, cases in causes:
            earlier, among_them = np.unique(positions[cases], return_inverse=True)
            positions[cases] = len(texts) + among_them
            texts += [" + ".join(filter(None, [texts[each], name])) for each in earlier]
        return texts, positions

    def to_frame(self, index: Any = None) -> Any:
        """Return the decisions as a pandas DataFrame, with the columns that `bayesdec decide` adds.

        Parameters
        ----------
        index : array-like, optional
            The rows' labels. By default they are those of the DataFrame or Series that was decided, if any.

        Returns
        -------
        pandas.DataFrame
            A posterior for each class, a risk for each action, any gains, and the action. If limits change the rule,
            `overruled_by`, `extra_risk` and the charge of each limit that has a price follow. This needs pandas.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
        >>> list(bd.decide(scenario, {"x": [2.0, 6.0]}).to_frame())
        ['P(a)', 'P(b)', 'risk(say a)', 'risk(say b)', 'action']
        """
        import pandas  # only for those who ask for it

        return pandas.DataFrame(self._columns, index=self._index if index is None else index)

    @property
    def _columns(self) -> dict[str, np.ndarray]:
        values = [*self.posteriors.T, *self.risks.T, *self.gains.values(), self.actions]
        if self._overruling is not None:
            values += [self.overruled_by, self.extra_risk, *self._overruled.charges]
        return dict(
            zip(added_column_names(self._classes, self._policy, self._overruling, self._queued), values, strict=True)
        )

    def _repr_html_(self) -> str:
        first = replace(
            self,
            posteriors=self.posteriors[:_ROWS_SHOWN],
            _chosen=self._chosen[:_ROWS_SHOWN],
            _own_columns={name: values[:_ROWS_SHOWN] for name, values in self._own_columns.items()},
            _is_dictated=None if self._is_dictated is None else self._is_dictated[:_ROWS_SHOWN],
        )._columns
        texts = [
            [name, *(f"{x:.4g}" if isinstance(x, float) else str(x) for x in values)] for name, values in first.items()
        ]
        rows = ("".join(f"<td>{html.escape(cell)}</td>" for cell in row) for row in zip(*texts, strict=True))
        return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table><p>{len(self._chosen):,} cases in all</p>"


def added_column_names(
    classes: Sequence[str], policy: Policy, overruling: Overruling | None, queued: Sequence[int]
) -> list[str]:
    """Return the names of the columns that deciding adds: posteriors, risks, gains, the action and any overruling."""
    risks = (f"risk({name})" for name in policy.actions[: policy.priced_losses.shape[1]])
    names = [*(f"P({name})" for name in classes), *risks, *(f"gain({policy.actions[a]})" for a in queued), "action"]
    return names if overruling is None else [*names, *overruling.column_names]


def concatenate_decisions(parts: Sequence[Decisions]) -> Decisions:
    """Concatenate the decisions that one rule made for several batches of cases."""
    chosen = np.concatenate([part._chosen for part in parts])
    columns = {name: np.concatenate([part._own_columns[name] for part in parts]) for name in parts[0]._own_columns}
    is_dictated = None
    if any(part._is_dictated is not None for part in parts):
        marks = (
            np.zeros(len(part._chosen), bool) if part._is_dictated is None else part._is_dictated for part in parts
        )
        is_dictated = np.concatenate(list(marks))
    posteriors = np.vstack([part.posteriors for part in parts])
    return replace(parts[0], posteriors=posteriors, _chosen=chosen, _own_columns=columns, _is_dictated=is_dictated)


def check_has_loss_columns(rule: Rule, present: Collection[str]) -> None:
    """Raise ScenarioError unless the names that are `present` include each one that the losses depend on."""
    for name in rule.per_case:
        if name not in present:
            raise ScenarioError(
                f"the losses depend on each case's “{name}”, and no column is called that; "
                f"add one, or make “{name}” a constant"
            )


def inputs_in(rule: Rule, keys: Collection[str]) -> Sequence[Variable]:
    """Return the rule's inputs that `keys` name.

    A key that names no input is ignored if every input is present. Otherwise it may be a misspelling, and raises
    ScenarioError.
    """
    check_has_loss_columns(rule, keys)
    needed = {each.name: each for each in rule.inputs}
    if needed and all(name in keys for name in needed):
        return list(needed.values())
    return [needed.get(key) or rule.model.variable(key) for key in keys]


def plain_numbers(rule: Rule, data: Mapping[str, Any]) -> Columns | None:
    """Return the columns of a dict as floats, if they all are plain arrays of numbers that need no reading.

    Returns None if some must be read cell by cell, as a file's are. Raises ScenarioError if no key names a variable.
    """
    if rule.group_columns:
        return None
    given = inputs_in(rule, data)
    if not given:
        raise ScenarioError("give a column for " + ", ".join(f"“{each.name}”" for each in rule.model.variables))
    columns = {}
    for each in given:
        try:
            array = np.atleast_1d(np.asanyarray(data[each.name]))
        except ValueError:
            raise ScenarioError(f"the column “{each.name}” must hold one value for each case") from None
        is_plain = type(array) is np.ndarray and (array.dtype == np.float64 or array.dtype.kind in "iub")
        if array.ndim != 1 or (len(array) and (each.outcomes or not is_plain)):
            return None
        columns[each.name] = array.astype(float, copy=False)
    return columns if len(set(map(len, columns.values()))) == 1 else None


def decide_columns(rule: Rule, columns: Columns, cases: int) -> Decisions:
    """Decide `cases` cases from columns of numbers, with NaN for a missing value. They compete for any places."""
    return with_places(rule, decide_with_room(rule, columns, cases), columns)


def claims_of(decisions: Decisions) -> Claims:
    """Return the claims to a place of some cases that were decided as if there were room for all."""
    policy, chosen, is_dictated = decisions._policy, decisions._chosen, decisions._is_dictated
    claims = Claims.under(policy, decisions.posteriors.T, decisions._own_columns, chosen)
    return claims if is_dictated is None else claims.dictated(policy.counts, is_dictated, chosen)


def with_places(rule: Rule, decisions: Decisions, columns: Columns, weights: Floats | None = None) -> Decisions:
    """Return the decisions of a whole batch, kept to the rule's counts. A weighted row takes so many places."""
    if not rule.policy.counts:
        return decisions
    places = queues_of(rule, columns, len(decisions._chosen), weights).places(claims_of(decisions))
    return replace(decisions, _chosen=places.of_whole_rows.astype(np.int32))


def decide_with_room(rule: Rule, columns: Columns, cases: int) -> Decisions:
    """Decide each of some cases by itself, as if any counts had a place for all.

    A fast pass settles nearly every case. Near ties and extreme values are then decided in log space, as a single case
    would be, so that both routes agree.
    """
    model, policy, classes = rule.model, rule.policy.with_room, len(rule.model.classes)
    evidence = [each.name for each in model.variables if each.name in columns]
    polynomial, other_features = Polynomial.of(model.features, evidence, model.log_priors)
    posteriors, chosen, is_clear = np.empty((classes, cases)), np.empty(cases, np.int32), np.empty(cases, bool)
    # Few and long steps let threads work side by side, as each takes Python's lock again after every one.
    step = _CHUNK if other_features else min(max(_ENTRIES // sum(polynomial.coefficients.shape), _CHUNK), 4 * _CHUNK)

    def decide_from(start: int) -> None:
        part = slice(start, min(start + step, cases))
        chunk, size = {name: x[part] for name, x in columns.items()}, part.stop - start
        with np.errstate(all="ignore"):
            log_joint = polynomial(chunk, size)
            if other_features:
                log_joint += log_likelihoods(other_features, classes, chunk, size)
            chosen[part], is_clear[part] = _decide_quickly(log_joint, policy, chunk, posteriors[:, part])

    list(map_in_threads(decide_from, range(0, cases, step)))
    doubtful = np.flatnonzero(~is_clear)
    for start in range(0, len(doubtful), _CHUNK):
        rows = doubtful[start : start + _CHUNK]
        chunk = {name: x[rows] for name, x in columns.items()}
        belief = belief_given(model, chunk, len(rows))
        chosen[rows] = np.where(loses_precision(belief), IMPOSSIBLE, policy.choose(belief, chunk))
        for name in evidence:
            if not isinstance(model.feature_of(name), Classifier):  # its input may be infinite, a measurement may not
                chosen[rows[np.abs(columns[name][rows]) >= LARGEST]] = IMPOSSIBLE
        posteriors[:, rows] = np.where(chosen[rows] == IMPOSSIBLE, np.nan, belief.posteriors)
    # Copied, because the risks are worked out later, by when the caller may have changed its arrays.
    names = {*policy.losses.column_names, *(each.group.name for each in policy.group_prices)}
    names |= {each.key for each in policy.named_groups}
    own_columns = {name: columns[name].copy() for name in names if name in columns}
    return Decisions(
        posteriors.T,
        chosen,
        rule.policy,
        own_columns,
        model.classes,
        _overruling=rule.overruling,
        _queued=rule.queued_actions,
    )


def _decide_quickly(log_joint: Floats, policy: Policy, columns: Columns, posteriors: Floats) -> tuple[Floats, Bools]:
    """Return each case's action, and whether it is clear enough to trust without working in log space.

    Writes the posteriors into `posteriors`, and overwrites `log_joint`. Both are classes × cases.
    """
    joint = np.exp(log_joint, out=log_joint)
    evidence = joint.sum(axis=0)
    np.multiply(joint, 1 / evidence, out=posteriors)
    if policy.losses.per_case or policy.has_prices_by_case:
        risks = policy.priced_risks(policy.risks(posteriors, columns), posteriors, columns)
        least = risks.min(axis=0)  # NaN where a loss is unknown, so that no action is best there
        best = risks <= least + _CLEAR_MARGIN * np.abs(least) + 10 * TIE * np.abs(policy.priced_losses).max()
    else:
        # Regrets never cancel, so single precision is enough to tell a clear winner.
        scaled_regret = policy.regret.T / np.abs(policy.priced_losses).max()
        regrets = product(scaled_regret.astype(np.float32), posteriors.astype(np.float32))
        best = regrets <= regrets.min(axis=0) * (1 + _CLEAR_MARGIN) + 10 * TIE
    # One product counts the best actions and, if there is one, finds it. argmin down a short axis is far slower.
    ones_and_positions = np.array([np.ones(len(best)), np.arange(len(best))], np.float32)
    count, chosen = product(ones_and_positions, best.astype(np.float32))
    is_clear = (count == 1) & (evidence > 1 / _EVIDENCE_LIMIT) & (evidence < _EVIDENCE_LIMIT)
    if policy.confidence_level is not None:
        top_posterior = posteriors.max(axis=0)
        chosen[top_posterior < policy.confidence_level] = policy.reject
        is_clear &= np.abs(top_posterior - policy.confidence_level) > _CLEAR_MARGIN
    if policy.losses.per_case:
        is_clear &= policy.losses.are_known(columns)
    if policy.adjustment is not None and not policy.follows_risks:
        policy.adjustment.apply(chosen, np.log(posteriors), columns)
        is_clear &= (posteriors > 1 / _EVIDENCE_LIMIT).all(axis=0)  # a smaller one may have lost digits
    return chosen, is_clear
