"""How well the rule does over all cases, and how exactly that is known."""

import math

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.overall.performance import Estimate, Performance
from bayesdec_gui.core.quadratic import GaussianPair
from bayesdec_gui.words.document import Block, Grid, Heading, Keyed, Paragraph
from bayesdec_gui.words.formats import number, percent, probability
from bayesdec_gui.words.terms import terms

_PLANE_PROMISE = 1e-4
_VISIBLE = 1e-6


def performance_blocks(analysis: Analysis, pending: str | None = None) -> list[Block]:
    """With `pending`, that text stands in for figures that are not ready; otherwise they are waited for."""
    blocks: list[Block] = [Heading("Over all cases")]
    if pending is not None and not analysis.is_ready:
        return [*blocks, Paragraph(pending, quiet=True)]
    if (performance := analysis.performance) is None:
        note = "Likelihood values cover only the named observations, so no overall risk follows from them."
        return [*blocks, Paragraph(note, quiet=True)]
    blocks += _figures(analysis, performance)
    if analysis.rule is None or performance.estimate.error > _VISIBLE:
        blocks.append(Paragraph(_method(performance.estimate), quiet=True))
    if analysis.gaussian_pair is not None and analysis.least_error is not None:
        blocks += _bounds(analysis.gaussian_pair, analysis.least_error)
    return blocks


def _sampled(value: float, error: float) -> str:
    places = 1 - math.floor(math.log10(error))
    if not 0 <= places <= 9:
        return f"{number(value)} ± {number(error, 2)}"
    return f"{value:.{places}f} ± {error:.{places}f}".replace("-", "−")


def _rate(value: float, estimate: Estimate) -> str:
    return _sampled(value, estimate.error) if estimate.method == "quasi-Monte Carlo" else probability(value, 4)


def _figures(analysis: Analysis, performance: Performance) -> list[Block]:
    words, estimate = terms(analysis.scenario), performance.estimate
    # Under a confidence rule the risk is that of this rule, and need not be the least possible.
    overall = words.overall if analysis.policy.level is None else words.risk.capitalize()
    risk, sampled = words.sign * performance.risk, estimate.method == "quasi-Monte Carlo"
    figures = [(overall, _sampled(risk, estimate.risk_error) if sampled and estimate.risk_error else number(risk))]
    if performance.error_rate is not None:
        figures.append(("Error rate", _rate(performance.error_rate, estimate)))
    if analysis.policy.rejects:
        figures.append(("Reject rate", _rate(performance.reject_rate, estimate)))
    rows: list[tuple[str | Keyed, ...]] = [
        (Keyed(name, k), *map(percent, performance.confusion[k])) for k, name in enumerate(analysis.scenario.classes)
    ]
    return [Grid(figures), Grid(rows, ("True class", *analysis.policy.actions))]


def _method(estimate: Estimate) -> str:
    if estimate.method == "exact" and estimate.error > _VISIBLE:
        return (
            f"These may be off by {percent(estimate.error)} of cases, which lie nearer to the edge of a support "
            "than 16-digit numbers can resolve."
        )
    if estimate.method == "exact":
        return "Exact, with every feature observed."
    if estimate.method == "integration":
        within = number(max(estimate.error, estimate.risk_error, _PLANE_PROMISE), 1)
        return f"Integrated numerically to within {within}, with every feature observed."
    return (
        "Estimated by seeded quasi-Monte Carlo, with every feature observed. "
        f"± is a 99% interval, and each share is within {percent(estimate.error)}."
    )


def _bounds(pair: GaussianPair, least: Performance) -> list[Block]:
    rows = [
        ("Mahalanobis distance", number(pair.mahalanobis)),
        ("Least possible error", _rate(least.risk, least.estimate)),
        ("Chernoff bound", number(pair.chernoff_bound)),
        ("Bhattacharyya bound", number(pair.bhattacharyya_bound)),
    ]
    note = "The error and its bounds are for the likeliest class, with no rejects and no regard to losses."
    return [Heading("Two Gaussian classes"), Grid(rows), Paragraph(note, quiet=True)]
