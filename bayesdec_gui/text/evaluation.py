"""The figures of the Evaluate workspace: costs, rates at each cut, and the quality of the evidence."""

import math
from collections.abc import Sequence

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.analysis.metrics import Metrics
from bayesdec_gui.core.evaluation.case_metrics import Forecasts
from bayesdec_gui.core.evaluation.curves import Rates, Roc
from bayesdec_gui.core.evaluation.resampling import FOLDS
from bayesdec_gui.core.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.core.model.scenario import only_scores
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.text.data import backwards_warning, rows_text
from bayesdec_gui.text.document import Block, Grid, Heading, Keyed, Paragraph
from bayesdec_gui.text.formats import entered, number, percent, probability

Rows = list[Sequence[str | Keyed]]

_WAITING = "…"
_RATES = ("sensitivity", "specificity", "PPV", "NPV", "LR+", "LR−")
_THIS_RULE = {
    "model": "This rule",
    "training data": "This rule, on the data that chose it",
    "other data": "This rule, on data that did not choose it",
}


def why_no_evaluation(analysis: Analysis) -> str:
    if analysis.scenario.data is None:
        return "These features do not say how often each case occurs, and there are no data to count."
    return f"These figures need the data. {rows_text(analysis)}"


def evaluation_blocks(analysis: Analysis, alone: bool = True) -> list[Block]:
    """Unless `alone`, they follow the answer, and leave out what it says."""
    if (metrics := Metrics.of(analysis)) is None:
        return [Paragraph(why_no_evaluation(analysis), quiet=True)] * alone
    warning = backwards_warning(analysis) * alone
    blocks: list[Block] = [Paragraph(warning)] if warning else []
    blocks += [*_costs(metrics), *_rates(metrics), *_evidence(metrics)]
    return blocks + _confusion(metrics) if alone or metrics.evaluator.data else blocks


def trial_label(metrics: Metrics) -> str:
    at = entered(metrics.analysis.scenario.trial_threshold or 0.0)
    return f"x̂ = {at}" if metrics.analysis.rule.line is not None else f"log LR = {at}"


def free_rejection(analysis: Analysis) -> list[str]:
    is_free = analysis.policy.confidence_level is not None and not analysis.losses.matrix[:, -1].any()
    return ["A rejection counts as no loss here, until you give it a cost."] * is_free


def _risk_cells(metrics: Metrics, rule_metrics: RuleMetrics | Unavailable | Pending) -> tuple[str, str]:
    if not isinstance(rule_metrics, RuleMetrics):
        return _WAITING if isinstance(rule_metrics, Pending) else "none", ""
    sign, interval = terms(metrics.analysis.scenario).sign, rule_metrics.risk_interval
    ends = sorted(sign * end for end in interval or ())
    return _about(metrics) + number(sign * rule_metrics.risk), " to ".join(number(end, 3) for end in ends) or "none"


def _about(metrics: Metrics) -> str:
    return "≈ " if metrics.evaluator.sampled else ""


def risks_on_data(metrics: Metrics) -> tuple[Rows, list[str]]:
    """Rows of name, risk and interval for the rule itself, and notes on them."""
    rows: Rows = [(_THIS_RULE[metrics.basis], *_risk_cells(metrics, metrics.rule_metrics))]
    notes = []
    if metrics.basis == "training data":
        if isinstance(held_out := metrics.held_out, Unavailable):
            notes.append(f"There is no cross-validation: {held_out.reason}.")
        else:
            rows.append((f"This rule, cross-validated in {FOLDS} folds", *_risk_cells(metrics, held_out)))
    if isinstance(metrics.rule_metrics, RuleMetrics) and (unseen := metrics.rule_metrics.unseen):
        name, action = metrics.analysis.scenario.classes[unseen[0]], metrics.analysis.policy.actions[unseen[1]]
        notes.append(
            f"No case of “{name}” here gets “{action}”, so the bootstrap cannot see that outcome. "
            f"With so few cases, it could still cost up to {number(unseen[2], 2)} more per case."
        )
    if metrics.impossible:
        notes.append(f"Rows that a fit rules out are decided by the priors alone: {metrics.impossible:,}.")
    return rows, notes


def _costs(metrics: Metrics) -> list[Block]:
    analysis, words = metrics.analysis, terms(metrics.analysis.scenario)

    def cells(risk: float | Pending, sure: bool = False) -> tuple[str, str]:
        return _WAITING if isinstance(risk, Pending) else _about(metrics) * (not sure) + number(words.sign * risk), ""

    rows, notes = risks_on_data(metrics)
    pair = (analysis.policy.actions[a] for a in analysis.losses.action_for_class)
    between = ": {} or {}".format(*pair) if len(analysis.scenario.classes) == 2 < len(analysis.policy.actions) else ""
    notes += free_rejection(analysis)
    if metrics.tried is not None:
        rows.append((f"Your threshold, {trial_label(metrics)}{between}", *cells(metrics.tried.risk)))
    if not isinstance(given := metrics.as_given, Unavailable) and (scores := only_scores(analysis.scenario)):
        usual = f"The usual cut, {scores.label} > {number(scores.score_at(0.0))}{between}"
        risk = given if isinstance(given, Pending) else metrics.risk_of_guessing(given.likeliest)
        rows.append(("The highest score, as given" if scores.names[1:] else usual, *cells(risk)))
    action, risk = metrics.constant
    rows.append(("The likeliest class", *cells(metrics.likeliest_risk)))
    rows.append((f"Always “{analysis.policy.actions[action]}”, the best constant", *cells(risk, sure=True)))
    width = 3 if metrics.evaluator.data else 2
    if metrics.evaluator.data:
        notes.append("Classes are weighted to your priors. Intervals are from a seeded bootstrap of each class.")
    grid = Grid([row[:width] for row in rows], ("Rule", words.risk, "95% interval")[:width])
    return [Heading(f"{words.risk.capitalize()} per case"), grid, *(Paragraph(note, quiet=True) for note in notes)]


def _rate_cells(rates: Rates) -> list[str]:
    return [
        "undefined" if math.isnan(value) else percent(value) if i < 4 else number(value, 3)
        for i, value in enumerate(rates)
    ]


def _rates(metrics: Metrics) -> list[Block]:
    analysis, positive = metrics.analysis, metrics.evaluator.positive
    classes, actions = analysis.scenario.classes, analysis.policy.actions
    rows: Rows = [(" or ".join(actions[a] for a in each.called), *_rate_cells(each.metrics)) for each in metrics.points]
    if metrics.tried is not None:
        rows.append(("your threshold", *_rate_cells(metrics.tried.metrics)))
    if positive is not None:
        title = f"Finding “{classes[positive]}”, at a prevalence of {percent(metrics.prevalence)}"
    elif isinstance(metrics.rule_metrics, RuleMetrics):
        title = "Each class against the rest"
        rows = [(Keyed(classes[k], k), *_rate_cells(r)) for k, r in metrics.rule_metrics.by_class().items()]
    if not rows:
        return []
    basis = {"training data": ", on the data that chose the rule", "other data": ", on the data"}.get(metrics.basis, "")
    header = ("Class" if positive is None else "Called positive", *_RATES)
    return [Heading(title + basis + ", by sampling" * metrics.evaluator.sampled), Grid(rows, header)]


def _evidence(metrics: Metrics) -> list[Block]:
    evaluator, rows, digits = metrics.evaluator, Rows(), 3 if metrics.evaluator.sampled else 4

    def shown(value: float | None) -> str:
        return _WAITING if value is None else _about(metrics) + probability(value, digits)

    if evaluator.has_curves:
        area = metrics.roc.auc if isinstance(metrics.roc, Roc) else None
        ends = " to ".join(probability(end, 4) for end in (area and area.interval) or ())
        rows.append((f"AUC of {metrics.number}", shown(area and area.value), ends and f"DeLong 95%: {ends}"))
    elif evaluator.positive is not None:
        rows.append(("AUC", "undefined", "only one class occurs"))
    sources = {"the scores as given, at the data's mix": metrics.as_given} if evaluator.as_given else {}
    for name, found in (sources | {"the posteriors" + ", at your priors" * bool(sources): metrics.forecasts}).items():
        brier, calibration = None, ""
        if isinstance(found, Forecasts):
            brier = found.brier
            if evaluator.data is not None:
                calibration = f"calibration error {number(round(found.reliability.error, 12), 3)}"
        rows.append((f"Brier score of {name}", shown(brier), calibration))
    notes = ["The Brier score is summed over the classes."] * (evaluator.positive is None)
    basis = ", on the data that chose the rule" * (metrics.basis == "training data")
    return [Heading(f"The evidence{basis}"), Grid(rows), *([Paragraph(" ".join(notes), quiet=True)] * bool(notes))]


def _confusion(metrics: Metrics) -> list[Block]:
    if isinstance(rule_metrics := metrics.rule_metrics, Pending):
        return [Paragraph(rule_metrics.message, quiet=True)]
    return confusion_blocks(metrics.analysis, rule_metrics)


def confusion_blocks(analysis: Analysis, rule_metrics: RuleMetrics) -> list[Block]:
    cases = rule_metrics.cases
    cells = (
        [map(percent, row) for row in rule_metrics.conditional]
        if cases is None
        else [map("{:,}".format, row) for row in cases]
    )
    rows: Rows = [(Keyed(name, k), *cells[k]) for k, name in enumerate(analysis.scenario.classes)]
    title = "as shares of each class" if cases is None else "in rows of the data"
    return [Heading(f"Confusion matrix, {title}"), Grid(rows, ("True class", *analysis.policy.actions))]
