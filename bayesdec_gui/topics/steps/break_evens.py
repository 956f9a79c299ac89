"""Follows each change of action between two classes from the losses to a posterior, a likelihood ratio and x."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.counts import Poisson
from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.model.likelihoods.positive import Exponential
from bayesdec_gui.rules.odds import OddsCut, cuts_at_thresholds, odds_cuts
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.steps.by_hand import line_by_hand
from bayesdec_gui.util.numerals import round_significant

_ROUNDING = 1e-12  # a root this near to 0, as a share of a class's spread, is 0

Method = Literal["exponential", "poisson", "equal sds", "quadratic", "search"]
"""How the values of x with some likelihood ratio are found. All but the last are closed forms."""


class Quadratic(NamedTuple):
    """Holds the coefficients of a x² + 2 b x + c = 0, with its discriminant b² − a c."""

    a: float
    b: float
    c: float
    discriminant: float


class Crossing(NamedTuple):
    """Holds the values of x, in rising order, at which the likelihood ratio has some value."""

    method: Method
    roots: tuple[float, ...]
    quadratic: Quadratic | None = None


class BreakEven(NamedTuple):
    """Holds the working for one change of action. Each pair of numbers has the subject class first."""

    below: int
    above: int
    """The action that takes over from `below` as the subject's posterior rises."""
    gaps: tuple[float, float] | None
    """How much the two actions' losses differ in each class, or None if a confidence level sets the posteriors."""
    posteriors: tuple[float, float]
    log_ratio: float | None
    """The log of the subject's likelihood over the other's, or None if there is no feature or a prior is 0."""
    crossing: Crossing | None
    """Where that ratio is reached, if there are densities along one number and that is known."""


def break_evens(rule: Rule, cuts: Iterable[OddsCut], subject: int) -> list[BreakEven]:
    """Return the working for some of a rule's cuts on the odds, in order of the `subject` class's rising posterior."""
    model, policy, other, found = rule.model, rule.policy, 1 - subject, []
    searched = _searched(rule)
    for cut in sorted(cuts, key=lambda cut: cut.log_odds, reverse=bool(subject)):
        gaps, log_ratio, crossing = None, None, None
        if policy.confidence_level is None or policy.reject not in (cut.below, cut.above):
            sizes = np.abs(policy.priced_losses[:, cut.above] - policy.priced_losses[:, cut.below])
            gaps = round_significant(sizes[subject], 12), round_significant(sizes[other], 12)
        if model.features and all(model.priors):
            log_odds = -cut.log_odds if subject else cut.log_odds
            log_ratio = float(log_odds - model.log_priors[subject] + model.log_priors[other])
            crossing = _solved(rule, subject, log_ratio) or searched.get(cut)
        below, above = (cut.above, cut.below) if subject else (cut.below, cut.above)
        posteriors = cut.posteriors[subject], cut.posteriors[other]
        found.append(BreakEven(below, above, gaps, posteriors, log_ratio, crossing))
    return found


def _solved(rule: Rule, subject: int, log_ratio: float) -> Crossing | None:
    """Return the crossing by a closed form, or None if there is none, the classes are alike or it overflows."""
    if (line := line_by_hand(rule)) is None:
        return None
    with np.errstate(all="ignore"):
        crossing = _closed_form(line.densities[subject], line.densities[1 - subject], np.float64(log_ratio))
    if not np.isfinite([*crossing.roots, *(crossing.quadratic or ())]).all():
        return None
    roots = (0.0 if abs(root) < _ROUNDING * line.spread else float(root) for root in crossing.roots)
    return crossing._replace(roots=tuple(sorted(roots)))


def _closed_form(one: Density, other: Density, log_ratio: np.float64) -> Crossing:
    """Solve ln(one(x) / other(x)) = log_ratio, in NumPy's floats so that an overflow gives ∞ and does not raise."""
    if isinstance(one, Exponential | Poisson) and isinstance(other, Exponential | Poisson):
        log_rates, gap = np.log(one.rate) - np.log(other.rate), one.rate - other.rate
        if isinstance(one, Poisson):
            return Crossing("poisson", ((log_ratio + gap) / log_rates,))
        return Crossing("exponential", ((log_rates - log_ratio) / gap,))
    assert isinstance(one, Normal) and isinstance(other, Normal)
    means, variances = np.array([one.mean, other.mean]), np.square([one.sd, other.sd])
    if one.sd == other.sd:
        return Crossing("equal sds", (means.mean() + variances[0] * log_ratio / (one.mean - other.mean),))

    def coefficients(origin: float) -> tuple[float, float, float]:
        a, minus_b, c = (float(np.diff((means - origin) ** power / variances)[0]) for power in range(3))
        return a, -minus_b, float(c + 2 * (np.log(other.sd) - np.log(one.sd) - log_ratio))

    # The roots are measured from the narrower class's mean, or they would lose digits when the means are far from 0.
    origin = one.mean if one.sd < other.sd else other.mean
    a, b, c = coefficients(origin)
    quadratic = Quadratic(*coefficients(0.0), b * b - a * c)
    if quadratic.discriminant <= 0:
        return Crossing("quadratic", () if quadratic.discriminant else (origin - np.divide(b, a),), quadratic)
    q = -(b + np.copysign(np.sqrt(quadratic.discriminant), b))  # this form never subtracts nearly equal numbers
    return Crossing("quadratic", (origin + q / a, origin + c / q), quadratic)


def _searched(rule: Rule) -> dict[OddsCut, Crossing]:
    """Return the rule's own thresholds along a density, by the cut that the odds pass through smoothly there."""
    if (line := rule.line) is None or not line.has_densities:
        return {}
    roots: dict[OddsCut, list[float]] = {}
    for threshold, (cut, jumps) in zip(line.thresholds, cuts_at_thresholds(line, odds_cuts(rule.policy)), strict=True):
        if cut is not None and not jumps:
            roots.setdefault(cut, []).append(threshold.at)
    return {cut: Crossing("search", tuple(values)) for cut, values in roots.items()}
