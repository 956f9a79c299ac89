"""Computes a confusion matrix in the plane: each vertical line is solved exactly, and x is integrated adaptively."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from bayesdec_gui.evaluation.performance.envelope import Envelope
from bayesdec_gui.evaluation.performance.result import Estimate
from bayesdec_gui.model.likelihoods.density import centre_and_spread
from bayesdec_gui.rules import boundaries
from bayesdec_gui.rules.boundaries import Segments
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.rule_2d import Rule2D, Term
from bayesdec_gui.rules.scan import lattice_cells, scan_points, spacings
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress, staying_at
from bayesdec_gui.util.threads import map_in_threads

_CELL_TOLERANCE = 2e-7  # a cell is halved until that changes no action's probability by more than this
_RELATIVE_TOLERANCE = 1e-4  # nor by more than this share of that probability
_RAREST = 1e-10  # share of a class; anything rarer is held to the tolerance of this
_OUTSIDE = 2e-12  # the share of a class that may lie beyond the scanned range
_MOST_ROUNDS = 40
_ENTRIES_AT_ONCE = 400_000  # points × terms
_LINES_AT_ONCE = 512
_FEW_RIDGES = 4  # with more, their points overlap so much that thinning them saves time


def integrate(plane: Rule2D, losses: Losses, progress: Progress) -> Estimate:
    """Integrate the confusion matrix by the adaptive trapezium rule, halving each cell of x until it is accurate.

    Each class's density is a sum of terms, which are integrated side by side. `losses` sets how closely the risk must
    be computed.
    """
    class_of_term = np.array([k for k, terms in enumerate(plane.terms) for _ in terms])
    terms = [term for each in plane.terms for term in each]
    weights = np.exp(plane.log_priors)[class_of_term] * [term.weight for term in terms]
    loss = losses.matrix[class_of_term]
    risk_tolerance = max(_CELL_TOLERANCE, 1e-10 * np.abs(loss).max())

    def trapezium(low: Floats, high: Floats, at_low: Floats, at_high: Floats) -> Floats:
        """Return the joint probabilities, as cells × terms × actions, from the action shares at the cells' ends.

        Each cell's own probability is exact, so a density's poles and edges do no harm.
        """
        mass = np.array([term.x_density.mass(low, high) for term in terms]).T * weights
        return mass[:, :, None] * (at_low + at_high) / 2

    x = _first_nodes(plane, terms)
    at_nodes = _action_shares(plane, terms, x, progress)
    low, high, at_low, at_high = x[:-1], x[1:], at_nodes[:-1], at_nodes[1:]
    total, errors, error, risk_error = np.zeros(loss.shape), np.zeros(loss.shape), 0.0, 0.0
    for depth in range(_MOST_ROUNDS):
        middle = (low + high) / 2
        # Each round has fewer cells left to halve, so it is taken for a third of the remaining work.
        at_middle = _action_shares(plane, terms, middle, staying_at(progress, 1 - (2 / 3) ** (depth + 1)))
        halves = trapezium(low, middle, at_low, at_middle) + trapezium(middle, high, at_middle, at_high)
        change = halves - trapezium(low, high, at_low, at_high)
        cell_error, cell_risk_error = np.abs(change).sum(axis=1).max(axis=1), np.abs((change * loss).sum(axis=(1, 2)))
        split = (cell_error > _CELL_TOLERANCE) | (cell_risk_error > risk_tolerance)
        # A rare error must be accurate for its own size too.
        sizes = np.maximum(total + halves.sum(axis=0), _RAREST * weights[:, None])
        split |= (np.abs(change) > _RELATIVE_TOLERANCE * sizes).any(axis=(1, 2))
        split &= (low < middle) & (middle < high) & (depth < _MOST_ROUNDS - 1)
        total += (halves + change / 3)[~split].sum(axis=0)  # Richardson's extrapolation
        error, risk_error = error + cell_error[~split].sum(), risk_error + cell_risk_error[~split].sum()
        errors += np.abs(change[~split]).sum(axis=0)
        if not split.any():
            break
        low, high = np.concatenate([low[split], middle[split]]), np.concatenate([middle[split], high[split]])
        at_low = np.concatenate([at_low[split], at_middle[split]])
        at_high = np.concatenate([at_middle[split], at_high[split]])
    confusion, cell_errors = np.zeros((2, *losses.matrix.shape))
    np.add.at(cell_errors, class_of_term, errors / 3 + _OUTSIDE * weights[:, None])
    np.add.at(confusion, class_of_term, np.maximum(total, 0))
    # What the last halving changed is three times the error left where the integrand is smooth.
    return Estimate(confusion, "integration", float(error) / 3, float(risk_error) / 3, cell_errors)


def _first_nodes(plane: Rule2D, terms: list[Term]) -> Floats:
    """Return the x values to start from, so that no narrow part of the integrand falls between two of them.

    They cover each term's own range, each place where two thin ridges of density cross, and each decision boundary that
    is nearly vertical.
    """
    nodes = [scan_points([term.x_density for term in terms], with_tails=False)]
    for one, other in combinations(terms, 2):
        if shear_gap := one.shear - other.shear:
            (y1, width1), (y2, width2) = centre_and_spread(one.y_density), centre_and_spread(other.y_density)
            crossing = one.pivot + (y2 - y1 + other.shear * (one.pivot - other.pivot)) / shear_gap
            width = (width1 + width2) / abs(shear_gap)
            if width < 0.3 * min(centre_and_spread(term.x_density)[1] for term in (one, other)):
                nodes.append(crossing + width * np.linspace(-8, 8, 33))
    # A vertical boundary lies between vertical lines, so it is sought along horizontal ones.
    flipped_terms = [term for each in plane.flipped.terms for term in each]
    parts = [part for term in flipped_terms for _, part in term.x_density.parts]
    heights = np.unique([part.quantiles(np.linspace(-2.45, 2.55, 11)) for part in parts])
    known = np.sort(np.concatenate(nodes))
    for segments in _vertical_segments(plane.flipped, flipped_terms, heights):
        is_needed = np.isfinite(segments.low) & np.isfinite(segments.high)
        if len(terms) > _FEW_RIDGES:  # there would be thousands, most of them in segments that have a node already
            is_needed &= known.searchsorted(segments.low, "right") >= known.searchsorted(segments.high, "left")
        nodes.append((segments.low[is_needed] + segments.high[is_needed]) / 2)
    x = np.unique(np.concatenate(nodes))
    return x[(x >= nodes[0][0]) & (x <= nodes[0][-1])]


def _vertical_segments(plane: Rule2D, terms: list[Term], x: Floats) -> Iterator[Segments]:
    """Return the segments of constant action on the vertical lines at `x`, some lines at a time."""
    if len(terms) <= _FEW_RIDGES or (envelope := Envelope.of(plane)) is None:
        yield from _scanned_segments(plane, terms, x)
        return
    for start in range(0, len(x), _LINES_AT_ONCE):
        traced = envelope.segments(chunk := x[start : start + _LINES_AT_ONCE])
        for segments in _scanned_segments(plane, terms, chunk) if traced is None else [traced]:
            yield segments._replace(line=segments.line + start)


def _scanned_segments(plane: Rule2D, terms: list[Term], x: Floats) -> Iterator[Segments]:
    """Return the same segments for any densities and any rule, by a search along each line."""
    # Terms whose centres lie on parallel lines can share their scan points.
    ridges: dict[tuple[float, float], list[Term]] = {}
    for term in terms:
        ridges.setdefault((term.shear, term.pivot if term.shear else 0.0), []).append(term)
    scans = [scan_points([term.y_density for term in ridge], stride=3, with_tails=False) for ridge in ridges.values()]
    points, spacing = np.concatenate(scans), np.concatenate(list(map(spacings, scans)))
    shear, pivot = np.repeat(list(ridges), list(map(len, scans)), axis=0).T

    def scan_at(x_chunk: Floats) -> Floats:
        scan = points + shear * (x_chunk[:, None] - pivot)
        return _thinned(scan, spacing) if len(ridges) > _FEW_RIDGES else np.sort(scan)

    chunk = max(_ENTRIES_AT_ONCE // (scan_at(x[len(x) // 2 :][:1]).shape[1] * len(terms)), 8)

    def solve_from(start: int) -> Segments:
        segments = _solve_lines(plane, x[start : start + chunk], scan_at(x[start : start + chunk]))
        return segments._replace(line=segments.line + start)

    return map_in_threads(solve_from, range(0, len(x), chunk))


def _thinned(scan: Floats, spacing: Floats) -> Floats:
    """Return sorted scan points (lines × points) with about one for each cell of a lattice as fine as they need."""
    cells = lattice_cells(scan, spacing)
    order = np.argsort(cells)
    is_repeat = np.diff(np.take_along_axis(cells, order, 1), prepend=np.nan) == 0
    most = int((~is_repeat).sum(axis=1).max())
    # Every line must have as many points, so one that needs fewer keeps some repeats.
    kept = np.take_along_axis(order, np.argsort(is_repeat, kind="stable")[:, :most], 1)
    return np.sort(np.take_along_axis(scan, kept, 1))


def _solve_lines(plane: Rule2D, x: Floats, scan: Floats) -> Segments:
    return boundaries.find_segments(lambda lines, y: plane.belief(x[lines], y), plane.policy, scan)


def _action_shares(plane: Rule2D, terms: list[Term], x: Floats, progress: Progress) -> Floats:
    """Return P(action | x, term), as x values × terms × actions."""
    found = []
    for segments in _vertical_segments(plane, terms, x):
        progress(0.0)
        found.append([column[segments.action != IMPOSSIBLE] for column in segments])
    line, low, high, action = map(np.concatenate, zip(*found, strict=True))
    shares = np.zeros((len(x), len(terms), len(plane.policy.actions)))
    for t, term in enumerate(terms):
        lift = term.y_shift(x[line])
        np.add.at(shares[:, t], (line, action), term.y_density.mass(low - lift, high - lift))
    return shares
