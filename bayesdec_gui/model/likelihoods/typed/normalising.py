"""Checks that a formula is a density but for a constant, and finds that constant and the probabilities."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from bayesdec_gui.model import formulas
from bayesdec_gui.model.formula_text import quoted
from bayesdec_gui.model.likelihoods.density import LOG_DENSITY_FLOOR, Tails
from bayesdec_gui.model.likelihoods.typed.corners import Piece, X, inner_point, roots, smooth_pieces, values_at
from bayesdec_gui.model.likelihoods.typed.logarithms import signed_log
from bayesdec_gui.model.likelihoods.typed.rays import Ray
from bayesdec_gui.util.arrays import Floats, log_sum
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.remembering import remembered

_ROUNDING = 2e-13  # an area this near to 1 is 1
_LEAST_POWER = 1e-3  # of the distance from an end, for the density to be 0 or ∞ there
_NEAR_FLOOR = LOG_DENSITY_FLOOR / 10  # a logarithm below this is the floor, give or take rounding


@remembered(256)
def normalised(text: str, low: float, high: float) -> "Normalised":
    """Return a typed density between two bounds, or raise a ScenarioError that says where it is none."""
    tree = formulas.parse(text, [X], only_names=True)
    try:
        with np.errstate(all="ignore"):
            return Normalised(tree, low, high)
    except ScenarioError as error:
        raise ScenarioError(f"the density {quoted(text)} {error}") from None


class Normalised:
    """Holds a formula's pieces, and all that follows from their integrals. The caller silences NumPy's warnings."""

    def __init__(self, tree: formulas.Tree, low: float, high: float) -> None:
        pieces = [each._replace(tree=0.0) if _is_zero(each) else each for each in smooth_pieces(tree, low, high)]
        kept = [i for i, each in enumerate(pieces) if each.tree != 0]
        if not kept:
            raise ScenarioError(f"is 0 {_range_text(low, high)}, so it cannot be normalised")
        self.pieces = tuple(pieces[kept[0] : kept[-1] + 1])
        """The pieces as typed, from the first to the last that is not 0."""
        self._logs = [signed_log(each.tree).log for each in self.pieces]
        self._rays: list[Ray] = []
        for piece in self.pieces:
            self._rays += _checked_rays(piece) if piece.tree != 0 else []
        for ray in self._rays:
            ray.check_area()
        log_masses = np.array([ray.log_unit + math.log(ray.total) for ray in self._rays])
        log_area = float(log_sum(log_masses[:, None])[0])
        self.log_constant = -log_area if abs(log_area) > _ROUNDING else 0.0
        """The logarithm of what the formula is multiplied by."""
        self._shares = np.exp(log_masses - log_area)
        self._before = np.cumsum(np.append(0.0, self._shares[:-1]))
        self._after = np.cumsum(np.append(0.0, self._shares[:0:-1]))[::-1]
        self._starts = np.array([ray.end - ray.length if ray.side < 0 else ray.end for ray in self._rays])
        self.edges = np.array([self.pieces[0].low, *(each.high for each in self.pieces)])
        self.at_edges = [self._log_at_edge(tree, edge) + self.log_constant for edge in self.edges.tolist()]
        """The log density at each edge: what the formula says there, or else its limit."""

    def _log_at_edge(self, tree: formulas.Tree, edge: float) -> float:
        if math.isinf(edge):
            return -math.inf
        limits = [_limit(ray) for ray in self._rays if ray.end == edge] or [-math.inf]
        stated = float(formulas.evaluate(tree, {X: edge}))
        if not stated >= 0 or (stated > 1e4 and math.inf in limits):  # rounding can hide a pole, as in 1 / cos(x)
            return max(limits)
        is_rounded_zero = max(limits) == -math.inf and stated < 1e-14
        is_underflow = stated == 0 and -math.inf < max(limits) < -700
        return max(limits) if is_rounded_zero or is_underflow else float(np.log(stated))

    def log_density(self, x: Floats) -> Floats:
        """Return log p(x), which is −∞ only where the formula is 0."""
        logs = np.full(x.shape, -np.inf)
        for piece, log in zip(self.pieces, self._logs, strict=True):
            inside = (x > piece.low) & (x < piece.high)
            if piece.tree != 0 and inside.any():
                at = x[inside]
                found = np.array(np.broadcast_to(values_at(log, at), at.shape)) + self.log_constant
                if (is_lost := ~(np.abs(found) < -LOG_DENSITY_FLOOR)).any():
                    found[is_lost] = np.where(np.isin(at[is_lost], _zeros(piece)), -np.inf, LOG_DENSITY_FLOOR)
                logs[inside] = found
        for edge, log in zip(self.edges, self.at_edges, strict=True):
            logs[x == edge] = log
        return logs

    def tails(self, x: Floats) -> Tails:
        """Return P(X ≤ x) and P(X > x)."""
        below, above = np.zeros(x.shape), np.ones(x.shape)
        positions = np.maximum(self._starts.searchsorted(x, "right") - 1, 0)
        for i in np.unique(positions):
            ray, here = self._rays[i], positions == i
            masses = ray.split((ray.side * (x[here] - ray.end)).clip(0, ray.length))
            left, right = (each * self._shares[i] / ray.total for each in masses[:: ray.side])
            below[here], above[here] = self._before[i] + left, self._after[i] + right
        return np.minimum(below, 1), np.minimum(above, 1)

    def quantiles(self, below: Floats, above: Floats) -> Floats:
        """Return the x at which P(X ≤ x) = `below` and P(X > x) = `above`."""
        from_left, from_right = self._before.searchsorted(below) - 1, (-self._after).searchsorted(-above)
        positions = np.where(below < above, from_left, from_right).clip(0, len(self._rays) - 1)
        x = np.empty(below.shape)
        for i in np.unique(positions):
            ray, here = self._rays[i], positions == i
            shares = (below[here] - self._before[i], above[here] - self._after[i])[:: ray.side]
            masses = (np.maximum(each, 0) / self._shares[i] * ray.total for each in shares)
            x[here] = ray.end + ray.side * ray.distances(*masses)
        return x

    @functools.cached_property
    def turning_points(self) -> tuple[float, ...]:
        """A point near each peak and each trough."""
        with np.errstate(all="ignore"):
            return tuple(np.concatenate([ray.turning_points() for ray in self._rays]).tolist())

    def mean(self) -> float:
        """Return the mean, or NaN if the tails are too heavy for one."""
        return float(sum(share * ray.mean() for share, ray in zip(self._shares, self._rays, strict=True) if share))


def _is_zero(piece: Piece) -> bool:
    """Return whether a piece is 0 throughout, as x − x is."""
    middle = inner_point(piece.low, piece.high)
    x = np.array([inner_point(piece.low, middle), middle, inner_point(middle, piece.high)])
    is_sum = isinstance(piece.tree, formulas.Operation) and piece.tree.operator in ("+", "-")
    # Even the logarithm of exp(−exp(x)) overflows to −∞, though it is nowhere 0. In a sum, −∞ means that terms cancel.
    may_have_underflowed = _uses_exp(piece.tree) and not is_sum
    return not may_have_underflowed and bool(np.all(values_at(signed_log(piece.tree).log, x) == -np.inf))


def _uses_exp(tree: formulas.Tree) -> bool:
    return isinstance(tree, formulas.Operation) and (tree.operator == "exp" or any(map(_uses_exp, tree.operands)))


@remembered(256)
def _zeros(piece: Piece) -> list[float]:
    """Return the points inside a piece at which it touches 0, or none if they have no end."""
    try:
        return roots(piece.tree, piece.low, piece.high)
    except ScenarioError:
        return []


def _limit(ray: Ray) -> float:
    """Return the limit of the logarithm of a formula at the end of a ray."""
    near, nearest = ray.log_values(ray.edges[0] * np.array([1e6, 1.0])).tolist()
    if abs(nearest - near) > _LEAST_POWER * math.log(1e6):
        return math.copysign(math.inf, nearest - near)
    return float(nearest)


def _rays(piece: Piece) -> Iterator[Ray]:
    low, high, tree = piece
    if math.isinf(low) and math.isinf(high):
        yield from (Ray(tree, 0.0, side, math.inf) for side in (-1, 1))
        return
    length = (high - low) / 2
    if low < 0 < high and length > 1e3:  # near 0, a distance from a far end would have too few digits
        yield from (*_rays(Piece(low, 0.0, tree)), *_rays(Piece(0.0, high, tree)))
        return
    yield from (Ray(tree, end, side, length) for end, side in ((low, 1), (high, -1)) if math.isfinite(end))


def _checked_rays(piece: Piece) -> list[Ray]:
    """Return the rays that cover a piece, or raise ScenarioError if it is negative or has no value."""
    middle = inner_point(piece.low, piece.high)
    log, sign = (values_at(each, middle) for each in signed_log(piece.tree))
    if np.isnan(sign) or not log < np.inf:
        raise _wrong_near(piece, middle)
    # A ray whose highest value is at the floor holds no probability that a float can show.
    rays = [ray for ray in _rays(piece) if ray.log_unit > _NEAR_FLOOR]
    for ray in rays:
        if (x := ray.wrong_point()) is not None:
            raise _wrong_near(piece, x)
    if not rays:
        raise ScenarioError(f"is too small to compute with {_range_text(piece.low, piece.high)}")
    return rays


def _wrong_near(piece: Piece, x: float) -> ScenarioError:
    """Return the error for a formula that is negative or has no value at x, with the whole stretch where that is so."""
    log, sign = (values_at(each, x) for each in signed_log(piece.tree))
    cure = "correct it, or give the range on which it holds"
    if not (sign < 0 and log < np.inf):
        return ScenarioError(f"has no value {_range_text(piece.low, piece.high)}; {cure}")
    cuts = _zeros(piece)
    try:
        cuts = cuts or roots(piece.tree, max(piece.low, x - 100), min(piece.high, x + 100))
    except ScenarioError:
        return ScenarioError(f"is negative at x = {x:.6g}; {cure}")
    low, high = max([piece.low, *(c for c in cuts if c < x)]), min([piece.high, *(c for c in cuts if c > x)])
    return ScenarioError(f"is negative {_range_text(low, high)}; {cure}")


def _range_text(low: float, high: float) -> str:
    if math.isinf(low):
        return "for every x" if math.isinf(high) else f"for x below {high:.6g}"
    return f"for x above {low:.6g}" if math.isinf(high) else f"for x from {low:.6g} to {high:.6g}"
