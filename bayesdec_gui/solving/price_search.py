"""Finds a price for each limit, such that the rule of least priced risk meets them all.

The prices are Lagrange multipliers. Cutting planes on the concave dual find them roughly. Newton's method then settles
them if the rates are smooth, and otherwise each in turn is set to the least price that meets its limit.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesdec_gui.rules.adjustment import Prices
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.util.arrays import Bools, Floats, Ints

PRECISION_ON_DATA = 1e-5
"""The share by which a price for counted cases may be higher than it need be."""

_LEAST_RATE_SCALE = 1e-4  # keeps the linear program well scaled when a limit is at or near 0
_HIGHEST_DUAL_PRICE = 1e4
_HIGHEST_PRICE = 1e90  # an overconfident model's posteriors take a price this large to overturn
_LOWEST_PRICE, _FIRST_PRICE = 1e-90, 1e-3
_A_LITTLE_LOWER = 0.9
_MOST_PLANES = 40  # for each limit
_MOST_NEWTON_STEPS = 12
_MOST_SWEEPS = 12
_MOST_RISES = 8
_SETTLED = 2e-9  # the share of a binding limit that may be left unused where the rates are smooth


class Figures(NamedTuple):
    """Holds how one priced rule does."""

    risk: float
    """Its risk, up to a term that no price can change."""
    confusions: Sequence[Floats]
    """For each constraint, the joint probability of each class and action among the cases that must meet it."""
    errors: Floats | float = 0.0
    """How far the probability that each constraint counts may be off."""


Measure = Callable[[Prices], Figures]


class _Trial(NamedTuple):
    """Holds some prices with the risk that they lead to, and each rate's excess over its limit, in search units."""

    prices: Floats
    risk: float
    excess: Floats

    @property
    def is_feasible(self) -> bool:
        return bool((self.excess <= 0).all())


class PriceSearch:
    """Searches for the prices of some constraints.

    It measures risk as a share of how much the choice of action can matter, and each excess as a share of its limit.

    Parameters
    ----------
    rule : Rule
        The rule without limits.
    constraints : sequence of Constraint
        What the priced rule must meet.
    measure : callable
        Gives the figures of the rule under some prices, quickly.
    is_exact : bool
        Whether those figures are exact, and not counted on a list of cases.
    """

    def __init__(self, rule: Rule, constraints: Sequence[Constraint], measure: Measure, is_exact: bool) -> None:
        self._constraints, self._measure, self._is_exact = constraints, measure, is_exact
        priors, losses = np.array(rule.model.priors), rule.policy.losses.average
        self._risk_unit = float(np.ptp(priors @ losses) + priors @ np.ptp(losses, axis=1)) or 1.0
        self._worst_risk = float(priors @ rule.policy.typical_losses.max(axis=1).clip(0)) / self._risk_unit
        self._rate_units = np.array([c.population_share * max(c.allowed, _LEAST_RATE_SCALE) for c in constraints])
        self._tried: dict[bytes, _Trial] = {}

    def _as_prices(self, prices: Floats) -> Prices:
        by_limit = prices * self._risk_unit / self._rate_units
        return Prices(by_limit, np.sum([self._table(j, price) for j, price in enumerate(by_limit)], axis=0))

    def _table(self, j: int, price: float) -> Floats:
        """Return what the price of one constraint adds to each loss."""
        # A price on errors among decided cases also rewards deciding, so none would leave a case undecided that the
        # model thinks is within the limit. An overconfident model needs that, so the reward stops growing at the last.
        rewarded, constraint = (
            min(price, _HIGHEST_DUAL_PRICE * self._risk_unit / self._rate_units[j]),
            self._constraints[j],
        )
        return rewarded * constraint.price_table + (price - rewarded) * constraint.counted

    def _in_search_units(self, by_limit: Floats) -> Floats:
        return by_limit * self._rate_units / self._risk_unit

    def _excess(self, figures: Figures) -> Floats:
        pairs = zip(self._constraints, figures.confusions, strict=True)
        return np.array([each.excess(confusion) for each, confusion in pairs]) / self._rate_units

    def _try(self, prices: Floats) -> _Trial:
        if (key := prices.tobytes()) not in self._tried:
            figures = self._measure(self._as_prices(prices))
            self._tried[key] = _Trial(prices.copy(), figures.risk / self._risk_unit, self._excess(figures))
        return self._tried[key]

    def on_model(self, accurate: Measure | None, start: Floats | None) -> Prices | None:
        """Return the prices under a model, or None if the limits clash.

        `accurate` gives the figures that must meet the limits, or is None if the rates move in steps. `start` holds
        the prices for a similar problem, if any are known.
        """
        if accurate is not None and start is not None:
            settled = self._by_newton(self._in_search_units(start), accurate)
            if settled is not None:
                return self._as_prices(settled)
        last = self._by_cutting_planes(tolerance=1e-7)
        # No rule that met the limits could have a priced risk above that of the worst rule.
        if max(each.risk + each.prices @ each.excess for each in self._tried.values()) > self._worst_risk + 1e-6:
            return None
        prices = last.prices
        # The linear program cannot resolve the tiny risks that come with a very rare rate.
        is_rare = any(0 < each.allowed < _LEAST_RATE_SCALE for each in self._constraints)
        if is_rare and accurate is not None and (closer := self._one_at_a_time(prices, precision=0.01)):
            prices = self._in_search_units(closer.by_limit)
        if accurate is not None and (settled := self._by_newton(prices, accurate)) is not None:
            return self._as_prices(settled)
        found = self._one_at_a_time(prices, precision=1e-9)
        if found is None or accurate is None or self._is_exact:
            return found
        return self._raised_until_met(self._in_search_units(found.by_limit), accurate) or found

    def on_data(self, start: Floats | None, precision: float = PRECISION_ON_DATA) -> Prices | None:
        """Return the best prices that are found for counted cases, or None if none meet the limits."""
        if start is not None and (found := self._one_at_a_time(self._in_search_units(start), precision)):
            return found
        return self._one_at_a_time(self._by_cutting_planes(tolerance=1e-4).prices, precision)

    def _by_cutting_planes(self, tolerance: float) -> _Trial:
        """Maximise the dual by Kelley's method: each step tries the prices that are worst for the rules so far."""
        from scipy.optimize import linprog  # slow to import

        size = len(self._constraints)
        trial = self._try(np.zeros(size))
        for _ in range(_MOST_PLANES * size):
            tried = list(self._tried.values())
            # The unknowns are the prices and then a priced risk, which is maximised but may not exceed any rule's.
            result = linprog(
                c=[0] * size + [-1],
                A_ub=[[*-each.excess, 1] for each in tried],
                b_ub=[each.risk for each in tried],
                bounds=[(0, _HIGHEST_DUAL_PRICE)] * size + [(None, None)],
            )
            if result.x is None:
                break
            trial = self._try(result.x[:-1].clip(0))
            if trial.risk + trial.prices @ trial.excess > -result.fun - tolerance:
                break
        return trial

    def _by_newton(self, prices: Floats, accurate: Measure) -> Floats | None:
        """Move the prices above 0 until their limits are just met. Return None unless every limit then holds."""
        binding = np.flatnonzero(prices > 0)
        step = 1e-5 if self._is_exact else 0.03  # rates that are sampled move in small jumps

        def times(log_factors: Floats) -> Floats:
            moved = prices.copy()
            moved[binding] *= np.exp(log_factors)
            return moved

        for _ in range(_MOST_NEWTON_STEPS):
            figures = accurate(self._as_prices(prices))
            excess, band = self._excess(figures), np.maximum(figures.errors / 10 / self._rate_units, _SETTLED)
            if (miss := (excess + band / 2)[binding]).size == 0 or (np.abs(miss) <= band[binding] / 2).all():
                return prices if (excess <= 0).all() else None
            moves = step * np.eye(len(binding))
            slopes = [self._try(times(each)).excess - self._try(times(-each)).excess for each in moves]
            change = np.linalg.lstsq(np.transpose(slopes)[binding] / (2 * step), -miss)[0]
            if not change.any():
                return None
            prices = times(change / max(np.abs(change).max(), 1))
        return None

    def _raised_until_met(self, prices: Floats, accurate: Measure) -> Prices | None:
        """Raise the price of each limit that the quick figures meet and the accurate ones do not, ever faster."""
        factor = 1.01
        for _ in range(_MOST_RISES):
            if not (is_broken := self._excess(accurate(self._as_prices(prices))) > 0).any():
                return self._as_prices(prices)
            prices, factor = np.where(is_broken, prices * factor, prices), factor**2
        return None

    def _one_at_a_time(self, prices: Floats, precision: float) -> Prices | None:
        """Set each price in turn to the least that meets its limit, and return the best rule that meets them all.

        The sweeps stop when one finds no better rule than the last, or when some limit cannot be met at any price.
        """
        best, stride, shortfalls = None, 1.0, list[float]()
        for _ in range(_MOST_SWEEPS):
            before, found = prices, []
            for block in self._blocks:
                if (trial := self._least_prices(prices, block, precision)) is None:
                    break
                prices = trial.prices
                found.append(trial)
            feasible = [each for each in found if each.is_feasible]
            if feasible and (best is None or min(each.risk for each in feasible) < best.risk):
                best = min(reversed(feasible), key=lambda each: each.risk)
            elif feasible or len(found) < len(self._blocks):
                break
            shortfalls.append(min(each.excess.clip(0).sum() for each in found))
            if len(prices) == 1 or self._has_stalled(shortfalls):
                break
            # If meeting each limit breaks another, the prices rise by little in each sweep. From the second such sweep
            # on, the last rise is extrapolated, twice as far each time.
            stride = 1.0 if feasible else 2 * stride
            if stride > 2:
                prices = (prices + (stride - 2) * (prices - before).clip(0)).clip(max=_HIGHEST_PRICE)
        if best is None:
            best = min((each for each in self._tried.values() if each.is_feasible), key=lambda e: e.risk, default=None)
        return None if best is None else self._as_prices(best.prices)

    @cached_property
    def _blocks(self) -> list[Ints]:
        """The positions of the prices that are set together, in the order of a sweep."""
        return list(np.arange(len(self._constraints))[:, None])

    def _has_stalled(self, shortfalls: Sequence[float]) -> bool:
        """Return whether more sweeps are hopeless, given how far each so far has been from meeting every limit."""
        return False

    def _least_prices(self, prices: Floats, block: Ints, precision: float) -> _Trial | None:
        """Bisect for the least prices that meet a block of constraints while the others stay, or return None.

        The constraints of a block count different cases, so each trial serves all of their bisections.
        """

        def at(own: Floats) -> _Trial:
            moved = prices.copy()
            moved[block] = own
            return self._try(moved)

        def breaks(own: Floats) -> Bools:
            return at(own).excess[block] > 0

        factor, can_overshoot = 1.01, self._constraints[block[0]].limit.is_among_chosen

        def raised(low: Floats, high: Floats) -> tuple[Floats, Floats] | None:
            nonlocal factor
            while (is_broken := breaks(high)).any():
                if high[is_broken].max() >= _HIGHEST_PRICE:
                    return None
                if can_overshoot:  # among the last few decided cases, one error breaks the limit again
                    factor = min(factor, max(2, high[is_broken].min() ** 0.1))
                low = np.where(is_broken, np.where(high > 0, high, _FIRST_PRICE), low)
                high, factor = np.where(is_broken, (low * factor).clip(max=_HIGHEST_PRICE), high), min(factor**3, 1e30)
            return low, high

        start = np.where(prices[block] > 0, prices[block], _FIRST_PRICE)
        # If a price a little lower is too low, so is none, and cases are far quicker to count near to the last prices.
        if self._is_exact or can_overshoot or not prices[block].all() or not breaks(start * _A_LITTLE_LOWER).all():
            start = start * breaks(np.zeros(len(block)))
        if (bracket := raised(start, start)) is None:
            return None
        low, high = bracket
        while (is_met := ~breaks(low) & (low > _LOWEST_PRICE)).any():
            low, high, factor = np.where(is_met, low / factor, low), np.where(is_met, low, high), min(factor**3, 1e30)
        while (high > low * (1 + precision)).any():
            is_broken = breaks(middle := np.sqrt(low * high))
            low, high = np.where(is_broken, middle, low), np.where(is_broken, high, middle)
        # A step further keeps the rule clear of the tie at which the rate jumps.
        if not breaks(high * (1 + precision)).any():
            return at(high * (1 + precision))
        factor = 1 + precision  # under a count, one group's price can take places from another
        return None if (bracket := raised(high, high)) is None else at(bracket[1])
