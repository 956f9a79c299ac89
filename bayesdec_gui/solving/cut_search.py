"""Finds the best of all cuts on one score that meet the limits, by branch and bound.

The risk and each limit are sums of one term for each cut, and a term depends only on the shares of the two classes
below its cut. The least of each term over a block of neighbouring positions therefore bounds every rule whose cuts lie
in those blocks. Blocks are halved until they are single positions, and dropped as soon as they cannot win.
"""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.rules.adjustment import Cuts
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.util.arrays import Floats, Ints, log
from bayesdec_gui.util.gaps import cuts_in_gaps
from bayesdec_gui.util.progress import Progress, part_of

_MOST_BOXES = 400_000
_ROUNDING = 1e-15  # in a sum of a few shares
_AGAINST_REJECTING = 1e-10  # of the largest loss; among rules of equal risk, this picks the one that rejects least


class CutSearch(NamedTuple):
    """Holds the best cuts that were found, or None if there were none."""

    cuts: Cuts | None
    is_complete: bool
    """Whether every rule was tried or ruled out. With many actions and many rows, there may be too many."""


class Placement(NamedTuple):
    """Holds cuts as positions among the sorted scores, from the negative end to the positive."""

    ends: Ints
    """Where each action's stretch starts, and where the last one ends. A stretch may be empty."""
    actions: Ints
    if_missing: int | None


def best_cuts(
    line: ScoreRule, constraints: Sequence[Constraint], progress: Progress, data: AlignedData | None = None
) -> CutSearch:
    """Search for the cuts of least risk, in each order of the actions that limits could make the best.

    If the losses differ from case to case, `data` holds the rows that the line has sorted.
    """
    feature, shares = line.feature, _shares_below(line)
    tables = [risk_table(line), *(c.coefficients / c.population_share for c in constraints)]
    totals = np.einsum("tka,kn->atn", (np.array(tables) * line.priors[:, None])[:, feature.order], shares)
    if data is not None:
        totals[:, 0] = _risks_below(line, data) / (np.abs(line.policy.typical_losses).max() or 1)
    elif line.ranking is not None and feature.calibration.smooths_counts:
        # The limits are counted on the rows. The risk is not, or every cut would follow the luck of those near it.
        totals[:, 0] = np.einsum("ka,kn->an", (tables[0] * line.priors[:, None])[feature.order], smoothed_shares(line))
    found, is_complete = best_placement(line, totals, progress)
    return CutSearch(None if found is None else cuts_of(line, found), is_complete)


def risk_table(line: ScoreRule) -> Floats:
    """Return the losses as shares of the largest, with a slight bias against rejecting."""
    losses = line.policy.typical_losses
    return losses / (np.abs(losses).max() or 1) + _AGAINST_REJECTING * (
        np.arange(losses.shape[1]) == line.policy.reject
    )


def best_placement(line: ScoreRule, totals: Floats, progress: Progress) -> tuple[Placement | None, bool]:
    """Return where the cuts give the least risk within the constraints, and whether the search was complete.

    `totals` is actions × (the risk, and then each constraint) × positions. It holds what each action adds if it is
    taken up to each position, and last if it is taken for the cases with no score.
    """
    totals, of_unscored = totals[..., :-1], totals[..., -1]
    if_missing = np.argsort(of_unscored[:, 0], kind="stable").tolist() if any(line.unscored) else [None]
    best, least_risk, is_complete, searches = None, np.inf, True, list(product(if_missing, _orders_of_actions(line)))
    for i, (action, order) in enumerate(searches):
        terms = [totals[below] - totals[above] for below, above in pairwise(order)]
        part = part_of(progress, i / len(searches), (i + 1) / len(searches))
        constant = totals[order[-1], :, -1] + (0.0 if action is None else of_unscored[action])
        positions, risk, has_finished = _branch_and_bound(constant, terms, part)
        is_complete &= has_finished
        if positions is not None and risk < least_risk - _ROUNDING:
            ends = np.concatenate([[0], positions, [totals.shape[2] - 1]]).astype(np.intp)
            best, least_risk = Placement(ends, np.array(order), action), risk
    return best, is_complete


def cuts_of(line: ScoreRule, placement: Placement) -> Cuts:
    """Return the cuts on the score that lie at some positions."""
    is_used = np.diff(placement.ends) > 0
    cuts, actions = _cuts_at(line, placement.ends[:-1][is_used][1:]), placement.actions[is_used]
    if line.feature.lower:
        cuts, actions = cuts[::-1], actions[::-1]
    return Cuts(line.feature, cuts, actions, placement.if_missing)


def _orders_of_actions(line: ScoreRule) -> list[list[int]]:
    """List the orders in which the actions can follow each other, from the negative end of the score to the positive.

    Without limits, they come in the order in which they favour the positive class. A limit on errors makes each class's
    own action favour that class more, which can move it outwards past other actions.
    """
    losses, (negative, positive) = line.policy.typical_losses, line.feature.order
    order = np.argsort(losses[negative] - losses[positive], kind="stable").tolist()
    low, high = (line.policy.losses.action_for_class[k] for k in (negative, positive))
    if order.index(low) >= order.index(high):
        return [order]
    others = [action for action in order if action not in (low, high)]
    return [
        [*others[:i], low, *others[i:j], high, *others[j:]]
        for i in range(order.index(low), -1, -1)
        for j in range(order.index(high) - 1, len(others) + 1)
    ]


def _shares_below(line: ScoreRule) -> Floats:
    """Return the share of the negatives and of the positives below each place for a cut, and last with no score."""
    if line.ranking is not None:
        unscored = np.array(line.unscored)[line.feature.order, None]
        return np.hstack([(1 - unscored) * line.ranking.shares_at_each_cut, unscored])
    assert line.steps is not None  # without data, the steps are all that is known
    steps = line.steps.shares[line.feature.order, :: int(line.feature.sign)]
    return np.pad(np.cumsum(steps, axis=1), ((0, 0), (1, 1)))


def smoothed_shares(line: ScoreRule) -> Floats:
    """Return `_shares_below` with the cases at each score parted between the classes as the calibration says."""
    ranking, feature = line.ranking, line.feature
    assert ranking is not None
    logs = np.column_stack([line.log_likelihoods(feature.sign * ranking.distinct_scores), feature.if_missing])
    shares, sizes = _shares_below(line), ranking.sizes / (1 - np.array(line.unscored)[feature.order]).clip(1e-300)
    posteriors = bayes_update(log(sizes / sizes.sum())[:, None], logs[feature.order]).posteriors
    cases = np.einsum("k,kn->n", sizes, np.column_stack([np.diff(shares[:, :-1]), shares[:, -1]])) * posteriors
    below = np.cumsum(np.pad(cases[:, :-1], ((0, 0), (1, 0))), axis=1)
    return np.column_stack([below, cases[:, -1]]) / np.maximum(sizes, 1e-300)[:, None]


def places_and_masses(line: ScoreRule, data: AlignedData) -> tuple[Ints, Floats]:
    """Return the first column of `_shares_below` that each row counts in, and its share of all cases at the priors."""
    assert line.ranking is not None
    dataset = data.dataset
    places = 1 + np.searchsorted(line.ranking.distinct_scores, line.feature.sign * line.feature.score(data.columns))
    masses = (line.priors / np.where(dataset.counts > 0, dataset.counts, 1))[dataset.labels]
    return places, masses if dataset.weights is None else masses * dataset.weights


def _risks_below(line: ScoreRule, data: AlignedData) -> Floats:
    """Return the risk of giving each action (rows) to the cases of each column of `_shares_below`, at their losses."""
    assert line.ranking is not None
    dataset, distinct = data.dataset, line.ranking.distinct_scores
    places, masses = places_and_masses(line, data)
    risks = []
    for action in range(line.policy.typical_losses.shape[1]):
        losses = line.policy.losses.incurred(dataset.labels, np.full(len(dataset), action), dataset.extras)
        by_place = np.bincount(places, masses * losses, len(distinct) + 2)  # NaN sorts after every score
        risks.append(np.append(np.cumsum(by_place[:-1]), by_place[-1]))
    return np.array(risks)


def _cuts_at(line: ScoreRule, positions: Ints) -> Floats:
    """Return a round number for the cut at each of these places, which all lie between two scores."""
    feature = line.feature
    if line.ranking is None:
        assert line.steps is not None
        return line.steps.edges[:: int(feature.sign)][positions - 1]
    sides = feature.sign * line.ranking.distinct_scores[np.array([positions - 1, positions])]
    return np.array(cuts_in_gaps(sides.min(axis=0), sides.max(axis=0)))


def _block_minima(term: Floats) -> list[Floats]:
    """Return each row's minima over blocks of 1, 2, 4… positions. A row's last block is followed by an empty one."""
    levels = []
    while True:
        term = np.pad(term, ((0, 0), (0, term.shape[1] % 2)), constant_values=np.inf)
        levels.append(term)
        if term.shape[1] == 2:
            return levels
        term = np.minimum(term[:, ::2], term[:, 1::2])


def _branch_and_bound(constant: Floats, terms: list[Floats], progress: Progress) -> tuple[Ints | None, float, bool]:
    """Return the rising positions at which the first row of the sum is least while the others are at most 0.

    The sum is `constant` plus one column of each of `terms`. Also returns its least value, and whether the search was
    complete.
    """
    if not terms:
        return (np.empty(0, np.intp) if (constant[1:] <= _ROUNDING).all() else None), constant[0], True
    minima = list(map(_block_minima, terms))
    # A box is a block for each cut, and a column of `boxes`. Level `n` has blocks of 2ⁿ positions.
    top, boxes = len(minima[0]), np.zeros((len(terms), 1), np.intp)
    for each in minima:
        each.append(each[-1].min(axis=1, keepdims=True))
    levels, best, best_risk, is_complete = np.full(len(terms), top), None, np.inf, True

    def total(at_levels: Ints, blocks: Ints) -> Floats:
        parts = (each[level][:, block] for each, level, block in zip(minima, at_levels, blocks, strict=True))
        return sum(parts, start=constant[:, None])

    for step in range(top * len(terms)):
        progress(step / (top * len(terms)))
        j = step % len(terms)
        levels[j] -= 1
        boxes = np.repeat(boxes, 2, axis=1)
        boxes[j] = 2 * boxes[j] + np.arange(boxes.shape[1]) % 2
        # `first` holds the lowest positions in each box that do not fall from one cut to the next. If that pushes a
        # cut out of its block, the box holds no rule with rising cuts.
        first, bounds = np.maximum.accumulate(boxes << levels[:, None]), total(levels, boxes)
        can_rise = (first >> levels[:, None] == boxes).all(axis=0)
        may_win = can_rise & (bounds[1:] <= _ROUNDING).all(axis=0) & (bounds[0] < best_risk - _ROUNDING)
        boxes, first, least_risks = boxes[:, may_win], first[:, may_win], bounds[0, may_win]
        at_first = total(np.zeros_like(levels), first)
        risks = np.where((at_first[1:] <= _ROUNDING).all(axis=0), at_first[0], np.inf)
        if risks.min(initial=np.inf) < best_risk - _ROUNDING:
            best, best_risk = first[:, risks.argmin()], risks.min()
        if boxes.shape[1] > _MOST_BOXES:
            # Half of the room goes to the best rules that are known, and half to the best bounds.
            kept = np.union1d(
                *(np.argpartition(each, _MOST_BOXES // 2)[: _MOST_BOXES // 2] for each in (risks, least_risks))
            )
            boxes, is_complete = boxes[:, kept], False
    return best, best_risk, is_complete
