"""Finds how the overall figures have changed since a rule was pinned, and which cases now get another action."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.check_setup import Pin
from bayesdec_gui.analysis.figures import headline, performance_on, positive_class
from bayesdec_gui.evaluation.case_sets import CaseSets
from bayesdec_gui.evaluation.cases import DataCases
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.performance.sampling import draws
from bayesdec_gui.evaluation.row_queues import row_queues
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.likelihoods.features import Columns
from bayesdec_gui.model.scenario import NOT_IN_A_PIN, Scenario
from bayesdec_gui.rules.batch import claims_of, decide_columns, decide_with_room
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.case import belief_given
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.deferred import Deferred, Unavailable
from bayesdec_gui.util.group_codes import group_key
from bayesdec_gui.util.progress import Progress, ignore_progress

_DRAWS = 2**14
_FEW_ROWS = 20_000
_NEGLIGIBLE = 1e-9


class Change(NamedTuple):
    """Holds one figure under the pinned rule and under the present one."""

    before: float
    now: float
    error: float
    """How far apart numerical error alone could put them."""

    @property
    def difference(self) -> float:
        """The present figure minus the earlier one, or 0 if they are within their error."""
        return 0.0 if abs(self.now - self.before) <= self.error else self.now - self.before


class FigureChanges(NamedTuple):
    """Holds each overall figure before and now."""

    risk: Change
    error_rate: Change | None
    action_shares: dict[str, Change]
    have_same_losses: bool


class Move(NamedTuple):
    """Holds the share of all cases, at the present priors, that got one action before and get another now."""

    before: str
    now: str
    share: float


class Moves(NamedTuple):
    """Holds how the cases move from the pinned rule's actions to the present rule's, with the largest move first."""

    moves: list[Move]
    is_sampled: bool


def pinned_keys(solved: Scenario) -> dict[str, Any]:
    """Return what to keep as "before" of a scenario that holds its solved rule."""
    return {key: value for key, value in solved.to_dict().items() if key not in NOT_IN_A_PIN}


def pin(earlier: Scenario) -> Pin:
    """Return a pinned scenario's rule and figures. Those on its rows were saved with the rule."""
    analysis = Analysis(earlier)
    saved, cases = analysis.cases.saved, analysis.cases.examined
    examined = Deferred.of(saved) if saved is not None else None if cases is None else performance_on(analysis, cases)
    return Pin(earlier, analysis.rule, positive_class(analysis), headline(analysis), examined)


def figure_changes(before: Performance, now: Performance) -> FigureChanges:
    """Set the pinned rule's overall figures beside the present ones."""
    error, new_names = before.error + now.error + _NEGLIGIBLE, now.losses.actions
    old = dict(zip(_as_named_now(before.losses.actions, new_names), before.confusion.sum(axis=0), strict=True))
    new = dict(zip(new_names, now.confusion.sum(axis=0), strict=True))
    old_rate, new_rate = before.error_rate, now.error_rate
    return FigureChanges(
        risk=Change(before.risk, now.risk, before.risk_error + now.risk_error + _NEGLIGIBLE * abs(before.risk)),
        error_rate=None if old_rate is None or new_rate is None else Change(old_rate, new_rate, error),
        action_shares={name: Change(old.get(name, 0.0), new.get(name, 0.0), error) for name in old | new},
        have_same_losses=np.array_equal(before.losses.matrix, now.losses.matrix),
    )


def _as_named_now(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    """Return the pinned rule's actions, with any that has since been renamed under its new name."""
    if len(old) != len(new):
        return old
    return tuple(b if a not in new and b not in old else a for a, b in zip(old, new, strict=True))


def moves(analysis: Analysis, pinned: Pin) -> Deferred[Moves]:
    """Decide the present cases by both rules: the rows of the data, or else the cases of the model."""

    def work(progress: Progress) -> Moves:
        shares, is_sampled = _joint_shares(pinned.rule, analysis.rule, analysis.cases, progress)
        return Moves(listed_moves(pinned.rule, analysis.rule, shares), is_sampled)

    line, data = analysis.axis, analysis.data
    is_quick = line is not None and (data is None or (line.is_counted and len(data.dataset) <= _FEW_ROWS))
    return analysis.rule_cache.deferred(("moves", pinned), work, is_quick)


def listed_moves(before: Rule, now: Rule, shares: Floats) -> list[Move]:
    """Return the moves in a table of shares, which has the actions before as rows, with the largest first."""
    new = now.policy.actions
    old = _as_named_now(before.policy.actions, new)
    found = [Move(old[i], new[j], shares[i, j]) for i, j in np.argwhere(shares > _NEGLIGIBLE) if old[i] != new[j]]
    return sorted(found, key=lambda each: -each.share)


def tally_of(before: Rule, now: Rule, old: Ints, new: Ints, masses: Floats) -> Floats:
    """Add up the cases' masses for each action before (rows) and now (columns)."""
    shape, has_both = (len(before.policy.actions), len(now.policy.actions)), (old >= 0) & (new >= 0)
    cells = np.ravel_multi_index((old[has_both], new[has_both]), shape)
    return np.bincount(cells, masses[has_both], shape[0] * shape[1]).reshape(shape).astype(float)


def columns_for(rule: Rule, data: AlignedData) -> Columns:
    """Return another rule's rows as this one reads them. Raises Unavailable if they lack one of its columns."""
    extras = data.dataset.with_groups(rule.policy.group_columns).extras
    kinds = {(each.name, bool(each.outcomes)) for each in data.model.variables}
    if any((each.name, bool(each.outcomes)) not in kinds for each in rule.model.variables):
        raise Unavailable("the earlier rule needs other evidence")
    needed = {*rule.policy.losses.column_names, *map(group_key, rule.policy.group_columns)}
    if not needed <= {*extras, *data.columns}:
        raise Unavailable("the earlier rule's losses or limits need another column")
    # Each model numbers the categories that it has met in its own way.
    own = data if rule.model.variables == data.model.variables else replace(data, model=rule.model)
    return {**extras, **own.columns}


def _joint_shares(before: Rule, now: Rule, case_sets: CaseSets, progress: Progress) -> tuple[Floats, bool]:
    """Return the share of all cases for each action before (rows) and now (columns), and whether they were sampled."""
    priors, tally = np.array(now.model.priors), partial(tally_of, before, now)

    def on_columns(columns: Columns, masses: Floats) -> Floats:
        return tally(_actions(before, columns, len(masses)), _actions(now, columns, len(masses)), masses)

    if (rows := case_sets.rows) is not None:
        dataset = rows.data.dataset
        masses = (priors / np.where(dataset.counts > 0, dataset.counts, 1))[dataset.labels]
        masses = masses if dataset.weights is None else masses * dataset.weights
        return tally(_on_rows(before, now, rows), _on_rows(now, now, rows), masses), False
    if not set(before.model.variables) <= set(now.model.variables):
        raise Unavailable("the earlier rule needs other evidence")
    if before.line is not None and now.line is not None and now.line.has_masses and case_sets.headline:
        return tally(*_along_line(before.line, now.line)), False
    if (cases := case_sets.model) is None:
        raise Unavailable("these features do not say how often each case occurs")
    if before.model.features == now.model.features and len(before.model.priors) == len(priors):
        population = cases.population(now, progress)
        old, new = (
            each.policy.choose(bayes_update(each.model.log_priors[:, None], population.log_likelihoods))
            for each in (before, now)
        )
        return tally(old, new, priors @ population.shares), cases.are_sampled(now)
    by_class = zip(draws(now.model, _DRAWS, 0), priors, strict=True)
    return np.sum([on_columns(each, np.full(_DRAWS, p / _DRAWS)) for each, p in by_class], axis=0), True


def _actions(rule: Rule, columns: Columns, cases: int) -> Ints:
    """Return each case's action by itself. A per-case name that has no column takes its typical value."""
    if rule.policy.counts or (rule.policy.losses.per_case and not rule.policy.losses.vary_with(columns)):
        return rule.policy.choose(belief_given(rule.model, columns, cases), columns)
    return decide_columns(rule, columns, cases)._chosen.astype(np.intp)


def _on_rows(rule: Rule, now: Rule, rows: DataCases) -> Ints:
    """Return the rows' actions once they have competed for any places of a rule, at the present priors."""
    columns, size = columns_for(rule, rows.data), len(rows.data.dataset)
    if not rule.policy.counts:
        return _actions(rule, columns, size)
    grouped = rows.data.dataset.with_groups(rule.policy.group_columns)
    queues = row_queues(now, rule.policy.counts, replace(rows.row_population(now, ignore_progress), rows=grouped))
    return queues.places(claims_of(decide_with_room(rule, columns, size))).of_whole_rows


def _along_line(before: Rule1D, now: Rule1D) -> tuple[Ints, Ints, Floats]:
    """Return both rules' actions and the share of the cases, in each interval between the cuts of either."""
    highs = np.unique([np.inf, *(region.high for line in (before, now) for region in line.regions)])
    old, new = (
        np.array([*(each.action for each in line.regions), -1])[np.searchsorted([r.high for r in line.regions], highs)]
        for line in (before, now)
    )
    return old, new, now.joint_mass(np.append(-np.inf, highs[:-1]), highs).sum(axis=0)
