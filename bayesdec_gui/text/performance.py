"""How well the rule does over all cases, and how exactly that is known."""

import math

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.evaluation.performance.result import Performance
from bayesdec_gui.core.model.likelihoods.features import Classifier
from bayesdec_gui.core.model.scenario import RateLimit
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.core.util.numerals import tidy
from bayesdec_gui.text.document import Block, Grid, Heading, Keyed, Paragraph
from bayesdec_gui.text.evaluation import free_rejection, risks_on_data, why_no_evaluation
from bayesdec_gui.text.formats import entered, number, percent, probability

_PLANE_PROMISE = 1e-4
_VISIBLE = 1e-6
_FAINTEST = 1e-12  # the integration does not look into tails that hold less


def performance_blocks(analysis: Analysis, in_a_report: bool = False) -> list[Block]:
    """A report always names the method, and has a fuller table for the data."""
    return [*_overall(analysis, in_a_report), *([] if in_a_report else _on_the_data(analysis)), *_bounds(analysis)]


def _overall(analysis: Analysis, in_a_report: bool) -> list[Block]:
    modelled = analysis.is_generative and analysis.scenario.data is not None
    blocks: list[Block] = [Heading("Over all cases" + ", if the model holds" * modelled)]
    if not analysis.has_performance:
        values = "Likelihood values cover only the named observations, so no overall risk follows from them."
        scored = any(isinstance(feature, Classifier) for feature in analysis.scenario.features)
        return [*blocks, Paragraph(why_no_evaluation(analysis) if scored else values, quiet=True)]
    if isinstance(performance := analysis.ask(analysis.overall), Pending):
        return [*blocks, Paragraph(performance.message, quiet=True)]
    blocks += [*_figures(analysis, performance), *(Paragraph(note, quiet=True) for note in free_rejection(analysis))]
    if performance.method == "data":
        metrics = Metrics.of(analysis)
        chose = " that chose the rule" * (metrics is None or metrics.basis == "training data")
        blocks.append(Paragraph(f"Counted on the data{chose}, with the classes weighted to your priors.", quiet=True))
    elif in_a_report or analysis.rule.axis is None or performance.error > _VISIBLE:
        blocks.append(Paragraph(_method(performance), quiet=True))
    return blocks


def _on_the_data(analysis: Analysis) -> list[Block]:
    if (metrics := Metrics.of(analysis)) is None or metrics.evaluator.data is None:
        return []
    rows, notes = risks_on_data(metrics)
    names = ("Same data" if metrics.basis == "training data" else "Other data", "Cross-validated")
    grid = Grid(
        [(name, *row[1:]) for name, row in zip(names, rows, strict=False)],
        ("On", terms(analysis.scenario).risk, "95% interval"),
    )
    return [Heading("How far to trust it"), grid, *(Paragraph(note, quiet=True) for note in notes)]


def _sampled(value: float, error: float) -> str:
    places = 1 - math.floor(math.log10(error))
    if not 0 <= places <= 9:
        return f"{number(value)} ± {number(error, 2)}"
    return f"{value:.{places}f} ± {error:.{places}f}".replace("-", "−")


def _rate(value: float, performance: Performance) -> str:
    if performance.method == "quasi-Monte Carlo":
        return (
            _sampled(value, performance.error)
            if value > performance.error
            else f"< {number(value + performance.error, 1)}"
        )
    return _integrated(value, performance.error) if performance.method == "integration" else probability(value, 4)


def _integrated(value: float, error: float) -> str:
    """With no more digits than the integration supports."""
    error = max(error, _FAINTEST)
    if abs(value) < 10 * error:
        return f"< {number(20 * error, 1)}" if value >= 0 else "≈ 0"
    return probability(value, min(math.floor(math.log10(abs(value) / error)) + 1, 4))


def _figures(analysis: Analysis, performance: Performance) -> list[Block]:
    words = terms(analysis.scenario)
    is_least = (
        analysis.policy.confidence_level is None and not analysis.rule.is_limited and performance.method != "data"
    )
    overall = words.overall if is_least else words.risk.capitalize()
    write = {"quasi-Monte Carlo": _sampled, "integration": _integrated}.get(performance.method)
    risk = words.sign * performance.risk
    metrics = [(overall, write(risk, performance.risk_error) if write and performance.risk_error else number(risk))]
    if performance.error_rate is not None:
        metrics.append(("Error rate", _rate(performance.error_rate, performance)))
    if analysis.losses.rejects:
        metrics.append(("Reject rate", _rate(performance.reject_rate, performance)))
    rows: list[tuple[str | Keyed, ...]] = [
        (Keyed(name, k), *map(percent, performance.confusion[k])) for k, name in enumerate(analysis.scenario.classes)
    ]
    return [Grid(metrics), Grid(rows, ("True class", *analysis.policy.actions))]


def _method(performance: Performance) -> str:
    if performance.method == "exact" and performance.error > _VISIBLE:
        return (
            f"These may be off by {percent(performance.error)} of cases, which lie nearer to the edge of a support "
            "than 16-digit numbers can resolve."
        )
    if performance.method == "exact":
        return "Exact for these tables, with every feature observed."
    if performance.method == "integration":
        shares, risk = (number(max(error, _PLANE_PROMISE), 1) for error in (performance.error, performance.risk_error))
        within = shares if shares == risk else f"{shares} (the risk to within {risk})"
        return f"Integrated numerically to within {within}, with every feature observed."
    return (
        "Estimated by seeded quasi-Monte Carlo, with every feature observed. "
        f"± is a 99% interval, and each share is within {percent(performance.error)}."
    )


def _bounds(analysis: Analysis) -> list[Block]:
    if (pair := analysis.gaussian_pair) is None:
        return []
    least = analysis.ask(analysis.least_error)
    rows = [
        ("Mahalanobis distance", number(pair.mahalanobis)),
        ("Least possible error", "…" if isinstance(least, Pending) else _rate(least.risk, least)),
        ("Chernoff bound", number(pair.chernoff_bound)),
        ("Bhattacharyya bound", number(pair.bhattacharyya_bound)),
    ]
    note = (
        "The distance uses the average of the two covariances. "
        "The error and its bounds are for the likeliest class, with no rejects and no regard to losses."
    )
    return [Heading("Two Gaussian classes"), Grid(rows), Paragraph(note, quiet=True)]


def cap_name(cap: RateLimit) -> str:
    forms = {"misses": "misses of “{}”", "false_positives": "false positives for “{}”", "action": "cases that get “{}”"}
    return forms[cap.on].format(cap.of)


def cap_notice(analysis: Analysis) -> str:
    if (cap := analysis.scenario.cap) is None or not analysis.rule.is_limited:
        return ""
    text = (
        f"A cap of {entered(tidy(100 * cap.rate))}% on {cap_name(cap)} is in force: the rule chooses as if each cost "
        f"{entered(cap.price or 0.0)} more. Overall figures leave that price out."
    )
    performance = analysis.ask(analysis.overall) if analysis.has_performance else None
    cells = analysis.losses.limited_cells(cap, analysis.scenario.classes)
    if isinstance(performance, Performance) and (rate := performance.rate_in(cells)) > 1.005 * cap.rate:
        text += f" The rate is now {percent(rate)}, over the cap; adopt it again in What if."
    return text
