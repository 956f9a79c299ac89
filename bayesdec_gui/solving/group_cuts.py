"""Extends the search for cuts on a score to limits that hold in each group of one column.

Each group gets the best cuts on its own rows. Limits over all cases tie the groups together, so those are priced. On
few rows prices move many cases at once and leave room unused, and that is then shared out as in a knapsack.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.rules.adjustment import NamedGroup, Prices
from bayesdec_gui.rules.in_groups import CutsInGroups, OwnCuts
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.cut_search import (
    Placement,
    best_placement,
    cuts_of,
    places_and_masses,
    risk_table,
    smoothed_shares,
)
from bayesdec_gui.solving.price_search import Figures, PriceSearch
from bayesdec_gui.util.arrays import Bools, Floats, Ints
from bayesdec_gui.util.progress import Progress, staying_at

_CASES_FOR_HALF_WEIGHT = 3  # of its rarer class, with which a group's own labels weigh as much as the calibration
_EVEN_PLACES = 400
_PRICE_PRECISION = 1e-2
_CLOSE_ENOUGH = 2e-3  # the share by which the risk may lie above the bound that the prices give
_SHARES_TRIED = 16  # of a limit, for each group

_Placements = dict[NamedGroup, Placement]
_Condition = tuple[Floats, Floats]
"""A table of classes × actions, with the masses below each place that it is applied to. It holds at 0 or less."""


class _Rows(NamedTuple):
    """Holds some rows as each class's mass below each place for a cut, and last its mass with no score."""

    counted: Floats
    expected: Floats
    """The same with the labels leaning towards the calibration, the more so the fewer they are."""
    places: Ints
    """The only places that a cut need be tried at."""


def _running(by_place: Floats) -> Floats:
    return np.column_stack([np.cumsum(by_place[:, :-1], axis=1), by_place[:, -1]])


class GroupCutSearch:
    """Searches for the cuts of every group, and for those of a group that was never seen."""

    def __init__(
        self, rule: Rule, line: ScoreRule, data: AlignedData, constraints: Sequence[Constraint], progress: Progress
    ) -> None:
        self._rule, self._line, self._rows, self._progress = rule, line, data.dataset, staying_at(progress, 0.5)
        self._constraints, self._risks = constraints, risk_table(line)
        self._shared = [each for each in constraints if each.group is None and not each.is_for_new_groups]
        self._places, self._masses = places_and_masses(line, data)
        smoothed = line.priors[:, None] * smoothed_shares(line)[np.argsort(line.feature.order)]
        self._smoothed = np.column_stack([np.diff(smoothed[:, :-1], prepend=0.0), smoothed[:, -1]])
        self._all = self._rows_of(np.ones(len(self._rows), bool))
        groups = dict.fromkeys(each.group for each in constraints if each.group is not None)
        self._groups = {group: self._rows_of(group.holds(self._rows.extras)) for group in groups}
        self.is_complete = True
        """Whether every rule was tried or ruled out."""

    def _rows_of(self, is_member: Bools) -> _Rows:
        size, places = self._smoothed.shape[1], self._places[is_member]
        labels, masses = self._rows.labels[is_member], self._masses[is_member]
        counted = np.array([np.bincount(places, masses * (labels == k), size) for k in (0, 1)], float)
        everyone = np.bincount(self._places, self._rows.weights, size)
        share = np.bincount(places, self._rows.weights_of(is_member), size) / np.where(everyone > 0, everyone, 1)
        cases = self._rows.take(is_member).independent_sizes.min()
        weight = cases / (cases + _CASES_FOR_HALF_WEIGHT)
        # A cut lies midway, by the count of all rows, in each gap between the group's own scores.
        own = np.unique(places[places < size - 1])
        # Within a run of one class, the risk and the limits change evenly, so few of those gaps need be tried.
        only_class = np.sign(counted[:, own]).T @ [1, -1]
        is_tried = (only_class[:-1] * only_class[1:] < 1) | (
            np.arange(len(own[1:])) % (1 + len(own) // _EVEN_PLACES) == 0
        )
        middles = np.unique(np.concatenate([[0], ((own[:-1] + own[1:] - 1) // 2)[is_tried], [size - 2]]))
        return _Rows(_running(counted), _running(weight * counted + (1 - weight) * share * self._smoothed), middles)

    def _best(
        self, rows: _Rows, conditions: Sequence[_Condition], prices: Floats | float, room: Floats | None = None
    ) -> Placement | None:
        """Return the cuts of least priced risk on some rows. `room` is what the last conditions may add up to."""
        is_on_own_rows = all(masses is rows.counted for _, masses in conditions)
        places = rows.places if is_on_own_rows else self._all.places
        kept = np.append(places, -1)
        terms = [(self._risks, rows.expected), *conditions]
        totals = np.stack([table.T @ masses[:, kept] for table, masses in terms], axis=1)
        totals[:, 0] += np.broadcast_to(prices, self._risks.shape).T @ rows.counted[:, kept]
        if room is not None:
            totals[:, -len(room) :, :-1] -= room[:, None]
        found, is_complete = best_placement(self._line, totals, self._progress)
        self.is_complete &= is_complete
        return None if found is None else found._replace(ends=places[found.ends])

    def _best_in(self, group: NamedGroup, prices: Floats | float = 0.0, room: Floats | None = None) -> Placement | None:
        """Return a group's best cuts. If it has too few cases, they meet its limits on all of the rows as well."""
        rows, own = self._groups[group], [each for each in self._constraints if each.group == group]
        conditions = [(each.coefficients / each.population_share, rows.counted) for each in own]
        if room is not None:
            conditions += [(each.coefficients, rows.counted) for each in self._shared]
        wider = [self._on_all(self._constraints[each.position]) for each in own if each.leans_on_all_rows]
        found = self._best(rows, wider + conditions, prices, room)
        return found if found is not None or not wider or room is not None else self._best(rows, conditions, prices)

    def _on_all(self, constraint: Constraint) -> _Condition:
        return constraint.coefficients / constraint.population_share, self._all.counted

    def _for_new_groups(self) -> Placement | None:
        """Return the best cuts that meet the limits on all rows together, or at least those that have groups."""
        grouped = [self._on_all(each) for each in self._constraints if each.is_for_new_groups]
        rows = self._all._replace(expected=_running(self._smoothed))
        found = self._best(rows, grouped + list(map(self._on_all, self._shared)), 0.0)
        return found if found is not None or not self._shared else self._best(rows, grouped, 0.0)

    def cuts(self) -> CutsInGroups | None:
        """Return the best cuts that are found, or None if none meet the limits."""
        if (others := self._for_new_groups()) is None or (found := self._priced(0.0)) is None:
            self.is_complete = False  # there may be a rule for every known group, though there is none for the others
            return None
        in_no_group = self._all.counted - sum(each.counted for each in self._groups.values())
        if self._shared and (found := self._within_shared_limits(found, self._tally(others, in_no_group))) is None:
            return None
        plain = cuts_of(self._line, others)
        own = tuple(OwnCuts(group, cuts_of(self._line, each)) for group, each in found.items())
        return CutsInGroups(plain.feature, plain.cuts, plain.actions, plain.if_missing, own)

    def _priced(self, prices: Floats | float) -> _Placements | None:
        found = {}
        for group in self._groups:
            if (best := self._best_in(group, prices)) is None:
                return None
            found[group] = best
        return found

    def _tally(self, placement: Placement, masses: Floats) -> Floats:
        """Return the mass of each class that gets each action."""
        confusion = np.zeros(self._risks.shape)
        confusion[:, placement.actions] = np.diff(masses[:, placement.ends])
        if placement.if_missing is not None:
            confusion[:, placement.if_missing] += masses[:, -1]
        return confusion

    def _risk(self, placements: _Placements) -> float:
        tallies = (self._tally(each, self._groups[group].expected) for group, each in placements.items())
        return float(sum((each * self._risks).sum() for each in tallies))

    def _confusion(self, placements: _Placements) -> Floats:
        tallies = (self._tally(each, self._groups[group].counted) for group, each in placements.items())
        return sum(tallies, np.zeros(self._risks.shape))

    def _excess(self, confusion: Floats) -> Floats:
        return np.array([each.excess(confusion) for each in self._shared])

    def _within_shared_limits(self, free: _Placements, in_no_group: Floats) -> _Placements | None:
        """Return the groups' cuts once they meet the limits over all cases too, or None if no prices lead there."""
        unit, tried = float(np.abs(self._line.policy.typical_losses).max()) or 1.0, dict[bytes, _Placements]()

        def measure(prices: Prices) -> Figures:
            found = tried[prices.table.tobytes()] = self._priced(prices.table / unit) or free
            return Figures(unit * self._risk(found), [self._confusion(found) + in_no_group] * len(self._shared))

        def room_left_by(placements: _Placements) -> Floats:
            return -self._excess(self._confusion(placements) + in_no_group)

        if (room_left_by(free) >= 0).all():
            return free
        self.is_complete = False
        prices = PriceSearch(self._rule, self._shared, measure, is_exact=False).on_data(None, _PRICE_PRECISION)
        if prices is None:
            return None
        best = tried[prices.table.tobytes()]
        bound = self._risk(best) - prices.by_limit @ room_left_by(best) / unit
        for j in np.flatnonzero(prices.by_limit):
            if self._risk(best) - bound > _CLOSE_ENOUGH * abs(bound):
                best = self._shared_out(int(j), best, room_left_by(best))
        for group in self._groups:
            room = room_left_by({other: each for other, each in best.items() if other != group})
            best[group] = self._best_in(group, room=room) or best[group]
        return best

    def _shared_out(self, j: int, best: _Placements, room: Floats) -> _Placements:
        """Return the best combination of each group's cuts at several shares of the shared limit `j`."""
        whole = self._shared[j].allowed * self._confusion(best)[self._shared[j].among].sum()
        # Each combination is its use of the limit, its risk and its cuts. Only those that no other beats are kept.
        combinations: list[tuple[float, float, _Placements]] = [(0.0, 0.0, {})]
        for group, present in best.items():
            own = self._confusion({group: present})
            options, allowed = [present], self._excess(own) + room / len(best)
            lowest, step = self._excess(own)[j] - own[self._shared[j].counted].sum(), None
            allowed[j] = lowest + whole
            while allowed[j] >= lowest and (found := self._best_in(group, room=allowed)) is not None:
                options.append(found)
                used = self._excess(self._confusion({group: found}))[j]
                step = step or max(used - lowest, 1e-9) / _SHARES_TRIED
                allowed[j] = min(used - 1e-12, allowed[j] - step)
            figures = [(self._excess(self._confusion({group: x}))[j], self._risk({group: x}), x) for x in options]
            joined = [
                (a + used, b + risk, cuts | {group: x}) for a, b, cuts in combinations for used, risk, x in figures
            ]
            combinations = []
            for each in sorted(joined, key=lambda each: each[:2]):
                if not combinations or each[1] < combinations[-1][1]:
                    combinations.append(each)
        most = self._excess(self._confusion(best))[j] + room[j]
        return next((cuts for used, _, cuts in reversed(combinations) if used <= most), best)
