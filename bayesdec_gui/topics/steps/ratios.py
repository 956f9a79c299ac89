"""Forms the ratio of two densities piece by piece, and finds where it has some value, in closed form if it can."""

import functools
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from bayesdec_gui.display.notation.templates import chain, maths
from bayesdec_gui.display.notation.tree import Equation, joined, operation, rounded, rounded_exp
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.likelihoods.density import Density, centre_and_spread
from bayesdec_gui.topics.steps.algebra.products import Product, factored, written_factors
from bayesdec_gui.topics.steps.algebra.solving import Solution, Solver
from bayesdec_gui.topics.steps.algebra.sums import Sum, times
from bayesdec_gui.topics.steps.algebra.values import DIGITS, NoClosedForm, applied, inside
from bayesdec_gui.topics.steps.family_formulas import corners, density_near, ends
from bayesdec_gui.util.numerals import rounded as rounded_to
from bayesdec_gui.util.remembering import remembered

_MOST_PIECES = 7
_FAR = 30  # spreads from 0, beyond which powers of x would cancel each other's digits


def origin_for(density: Density) -> float:
    """Return the point from which to measure x: 0, or a round one near a density that is narrow and far from 0."""
    centre, spread = centre_and_spread(density)
    starts_at_zero = any(part.support[0] == 0 for _, part in density.parts)
    return rounded_to(centre, spread) if abs(centre) > _FAR * spread and not starts_at_zero else 0.0


@dataclass(frozen=True)
class Piece:
    """Holds an interval of x on which each of two densities has one formula."""

    low: float
    high: float
    densities: tuple[Density, Density]
    formulas: tuple[Tree | None, Tree | None]
    """Each is None if its density is 0 here."""

    @property
    def spread(self) -> float:
        """The width of the narrower class."""
        return min(centre_and_spread(each)[1] for each in self.densities)

    @functools.cached_property
    def points(self) -> list[float]:
        """Some values of x across the piece, and where the classes' cases lie in it."""
        across = [inside(self.low, self.high, self.spread, share) for share in (0.382, 0.07, 0.71, 0.93)]
        typical = [c + z * spread for c, spread in map(centre_and_spread, self.densities) for z in (-2.1, 0.1, 2.1)]
        held = [x for x in typical if self.low < x < self.high]
        return held if held and math.isinf(self.high - self.low) else across + held

    @functools.cached_property
    def products(self) -> tuple[Product, Product] | None:
        """Each density as a product, or None if one is 0 or cannot be written so."""
        first, second = self.formulas
        if first is None or second is None:
            return None
        origin = origin_for(min(self.densities, key=lambda each: centre_and_spread(each)[1]))
        try:
            return factored(first, self.points[0], origin), factored(second, self.points[0], origin)
        except NoClosedForm:
            return None

    @functools.cached_property
    def ratio(self) -> Product | None:
        """The first density over the second, with what they share cancelled, or None without `products`."""
        with suppress(NoClosedForm):
            return None if self.products is None else self.products[0] * self.products[1] ** -1.0
        return None

    @property
    def is_shared(self) -> bool:
        """Whether both classes are possible here."""
        return None not in self.formulas

    def digits_for(self, product: Product) -> int:
        """Return the digits that a product needs, to be as good as four digits across the piece."""
        needs = [product.exponent.digits_for(self.points, 1.5e-3)]
        for factor, power in product.factors:
            sizes = [abs(factor.at(x)) for x in self.points]
            needs += [
                factor.digits_for([x], 1e-3 * size / abs(power))
                for x, size in zip(self.points, sizes, strict=True)
                if size
            ]
        return min(max(needs), DIGITS[-4])

    def solved(self, log_t: float) -> Solution | None:
        """Return the lines that solve ratio = t in closed form, or None if there is none."""
        if (ratio := self.ratio) is None:
            return None
        if ratio.is_constant:
            return Solution([], [])
        solver = Solver(self.low, self.high, self.spread)
        if ratio.has_exponential:
            ways = [functools.partial(self._by_logarithms, ratio, log_t, solver)]
        else:
            powers = dict.fromkeys([1.0, min(abs(power) for _, power in ratio.factors)])
            ways = [functools.partial(self._cross_multiplied, ratio, log_t, each, solver) for each in powers]
        for way in ways:
            with suppress(NoClosedForm):
                solution = way()
                if all(self._has_ratio(x, log_t) for x in solution.roots if self.low < x < self.high):
                    return solution
        return None

    def _has_ratio(self, x: float, log_t: float) -> bool:
        """Return whether a root is real, and not one that came from raising both sides to a power."""
        if self.densities[0].counts:
            return True
        first, second = (float(each.log_density(np.array([x]))[0]) for each in self.densities)
        return abs(first - second - log_t) < 1e-3 * (1 + abs(first))

    def _by_logarithms(self, ratio: Product, log_t: float, solver: Solver) -> Solution:
        log_t = 0.0 if abs(log_t) < 1e-13 else log_t
        return solver.solve(ratio.logarithm(self.points), log_t, applied("ln", _exp_for_log(log_t)))

    def _cross_multiplied(self, ratio: Product, log_t: float, power: float, solver: Solver) -> Solution:
        """Solve front × (top / bottom)^power = t, where the top and the bottom multiply out."""
        base = Product(Sum(), ratio.factors) ** (1 / power)
        if any(abs(each - round(each)) > 1e-9 for _, each in base.factors) or abs(log_t) > 600:
            raise NoClosedForm
        top, bottom = (
            functools.reduce(Sum.__mul__, (each ** round(k) for each, k in base.side(sign)), Sum.number(1))
            for sign in (1, -1)
        )
        digits, front, t, rows = self.digits_for(ratio), ratio.front, math.exp(log_t), []
        if power != 1:
            root = Product(Sum.number((log_t - math.log(front)) / power)).front
            working = maths("({} / {})^(1 / {})", rounded(t, digits), rounded(front, digits), rounded(power, 6))
            rows.append(Equation(base.written(digits), chain(working, rounded(root, digits))))
            front, t = 1.0, root
        if bottom.is_constant:
            solution = solver.solve(top * front, t)
            return Solution(rows + solution.rows[bool(rows) :], solution.roots)
        left = times(front, written_factors(base.side(1), digits), digits)
        right = operation("*", rounded(t, digits), joined("juxtapose", written_factors(base.side(-1), digits)))
        difference = top * front - bottom * t
        solution = Solution([], []) if difference.is_constant else solver.solve(difference, 0.0)
        return Solution([*rows, Equation(left, right), *solution.rows], solution.roots)


def _exp_for_log(log_t: float) -> Tree:
    """Return t, with more digits where it is so near to 1 that its logarithm would lose them."""
    if not 0 < abs(log_t) < 0.1:
        return rounded_exp(log_t)
    return rounded(math.exp(log_t), 3 - math.floor(math.log10(abs(log_t))))


@remembered(32)
def pieces(one: Density, other: Density) -> list[Piece]:
    """Return the pieces on which either of two densities is possible, or none if they are too much to write."""
    try:
        has_one_corner = one.kinks == other.kinks and one.family() == other.family() == "laplace"
        edges = sorted(ends(one) | ends(other) if has_one_corner else corners(one) | corners(other))
        found, spread = [], min(centre_and_spread(each)[1] for each in (one, other))
        for low, high in pairwise(edges):
            near = inside(low, high, spread)
            formulas = density_near(one, near, not has_one_corner), density_near(other, near, not has_one_corner)
            if formulas != (None, None):
                found.append(Piece(low, high, (one, other), formulas))
    except NoClosedForm:
        return []
    return found if len(found) <= _MOST_PIECES else []


def has_closed_form(densities: Sequence[Density]) -> bool:
    """Return whether the ratio of any two of some densities can be solved for x by hand."""
    found = [pieces(*pair) for pair in combinations(densities, 2)]
    return all(found) and all(piece.solved(0.1) is not None for each in found for piece in each if piece.is_shared)
