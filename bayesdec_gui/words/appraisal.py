"""The figures of the Evaluate workspace: costs, rates at each cut, and the quality of the evidence."""

import math
from collections.abc import Sequence

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.appraisal.appraisal import Unavailable
from bayesdec_gui.core.appraisal.curves import Rates
from bayesdec_gui.core.appraisal.operating import Operation
from bayesdec_gui.core.appraisal.resampling import FOLDS
from bayesdec_gui.core.figures import Figures
from bayesdec_gui.core.line import Line
from bayesdec_gui.core.policy import actions_of_guesses
from bayesdec_gui.core.scenario import only_scores
from bayesdec_gui.core.terms import terms
from bayesdec_gui.words.data import backwards_warning, rows_text
from bayesdec_gui.words.document import Block, Grid, Heading, Keyed, Paragraph
from bayesdec_gui.words.formats import entered, number, percent, probability

Rows = list[Sequence[str | Keyed]]

_WAITING = "…"
_RATES = ("sensitivity", "specificity", "PPV", "NPV", "LR+", "LR−")
_THIS_RULE = {
    "model": "This rule",
    "training data": "This rule, on the data that chose it",
    "other data": "This rule, on data that did not choose it",
}


def why_no_appraisal(analysis: Analysis) -> str:
    if analysis.scenario.data is None:
        return "These features do not say how often each case occurs, and there are no data to count."
    return f"These figures need the data. {rows_text(analysis)}"


def appraisal_blocks(analysis: Analysis, alone: bool = True) -> list[Block]:
    """Unless `alone`, they follow the answer, and leave out what it says."""
    if (figures := Figures.of(analysis)) is None:
        return [Paragraph(why_no_appraisal(analysis), quiet=True)] * alone
    warning = backwards_warning(analysis) * alone
    blocks: list[Block] = [Paragraph(warning)] if warning else []
    blocks += [*_costs(figures), *_rates(figures), *_evidence(figures)]
    return blocks + _confusion(figures) if alone or figures.appraisal.data else blocks


def trial_label(figures: Figures) -> str:
    at = entered(figures.analysis.scenario.trial_threshold or 0.0)
    return f"x̂ = {at}" if isinstance(figures.analysis.rule, Line) else f"log LR = {at}"


def free_rejection(analysis: Analysis) -> list[str]:
    is_free = analysis.policy.level is not None and not analysis.policy.loss[:, -1].any()
    return ["A rejection counts as no loss here, until you give it a cost."] * is_free


def _risk_cells(figures: Figures, operation: Operation | Unavailable | None) -> tuple[str, str]:
    if not isinstance(operation, Operation):
        return _WAITING if operation is None else "none", ""
    sign, interval = terms(figures.analysis.scenario).sign, operation.risk_interval
    ends = sorted(sign * end for end in interval or ())
    return _about(figures) + number(sign * operation.risk), " to ".join(number(end, 3) for end in ends) or "none"


def _about(figures: Figures) -> str:
    return "≈ " if figures.appraisal.sampled else ""


def risks_on_data(figures: Figures) -> tuple[Rows, list[str]]:
    """Rows of name, risk and interval for the rule itself, and notes on them."""
    rows: Rows = [(_THIS_RULE[figures.basis], *_risk_cells(figures, figures.operation))]
    notes = []
    if figures.basis == "training data":
        if isinstance(held_out := figures.held_out, Unavailable):
            notes.append(f"There is no cross-validation: {held_out.reason}.")
        else:
            rows.append((f"This rule, cross-validated in {FOLDS} folds", *_risk_cells(figures, held_out)))
    if figures.operation is not None and (unseen := figures.operation.unseen):
        name, action = figures.analysis.scenario.classes[unseen[0]], figures.analysis.policy.actions[unseen[1]]
        notes.append(
            f"No case of “{name}” here gets “{action}”, so the bootstrap cannot see that outcome. "
            f"With so few cases, it could still cost up to {number(unseen[2], 2)} more per case."
        )
    if figures.impossible:
        notes.append(f"Rows that a fit rules out are decided by the priors alone: {figures.impossible:,}.")
    return rows, notes


def _costs(figures: Figures) -> list[Block]:
    analysis, words = figures.analysis, terms(figures.analysis.scenario)

    def cells(risk: float | None, sure: bool = False) -> tuple[str, str]:
        return _WAITING if risk is None else _about(figures) * (not sure) + number(words.sign * risk), ""

    rows, notes = risks_on_data(figures)
    pair = (analysis.policy.actions[a] for a in actions_of_guesses(analysis.policy, analysis.naming))
    between = ": {} or {}".format(*pair) if len(analysis.scenario.classes) == 2 < len(analysis.policy.actions) else ""
    notes += free_rejection(analysis)
    if figures.tried is not None:
        rows.append((f"Your threshold, {trial_label(figures)}{between}", *cells(figures.tried.risk)))
    if figures.appraisal.as_given is not None and (scores := only_scores(analysis.scenario)):
        usual = f"The usual cut, {scores.label} > {number(scores.score_at(0.0))}{between}"
        risk = figures.as_given and figures.risk_of_guessing(figures.as_given.likeliest)
        rows.append(("The highest score, as given" if scores.names[1:] else usual, *cells(risk)))
    action, risk = figures.constant
    rows.append(("The likeliest class", *cells(figures.likeliest_risk)))
    rows.append((f"Always “{analysis.policy.actions[action]}”, the best constant", *cells(risk, sure=True)))
    width = 3 if figures.appraisal.data else 2
    if figures.appraisal.data:
        notes.append("Classes are weighted to your priors. Intervals are from a seeded bootstrap of each class.")
    grid = Grid([row[:width] for row in rows], ("Rule", words.risk, "95% interval")[:width])
    return [Heading(f"{words.risk.capitalize()} per case"), grid, *(Paragraph(note, quiet=True) for note in notes)]


def _rate_cells(rates: Rates) -> list[str]:
    return [
        "undefined" if math.isnan(value) else percent(value) if i < 4 else number(value, 3)
        for i, value in enumerate(rates)
    ]


def _rates(figures: Figures) -> list[Block]:
    analysis, positive = figures.analysis, figures.appraisal.positive
    classes, actions = analysis.scenario.classes, analysis.policy.actions
    rows: Rows = [(" or ".join(actions[a] for a in each.called), *_rate_cells(each.figures)) for each in figures.points]
    if figures.tried is not None:
        rows.append(("your threshold", *_rate_cells(figures.tried.figures)))
    if positive is not None:
        title = f"Finding “{classes[positive]}”, at a prevalence of {percent(figures.prevalence)}"
    elif figures.operation is not None:
        title = "Each class against the rest"
        rows = [(Keyed(classes[k], k), *_rate_cells(r)) for k, r in figures.operation.by_class(analysis.naming).items()]
    if not rows:
        return []
    basis = {"training data": ", on the data that chose the rule", "other data": ", on the data"}.get(figures.basis, "")
    header = ("Class" if positive is None else "Called positive", *_RATES)
    return [Heading(title + basis + ", by sampling" * figures.appraisal.sampled), Grid(rows, header)]


def _evidence(figures: Figures) -> list[Block]:
    appraisal, rows, digits = figures.appraisal, Rows(), 3 if figures.appraisal.sampled else 4

    def shown(value: float | None) -> str:
        return _WAITING if value is None else _about(figures) + probability(value, digits)

    if appraisal.has_curves:
        area = figures.roc.auc if figures.roc else None
        ends = " to ".join(probability(end, 4) for end in (area and area.interval) or ())
        rows.append((f"AUC of {figures.number}", shown(area and area.value), ends and f"DeLong 95%: {ends}"))
    elif appraisal.positive is not None:
        rows.append(("AUC", "undefined", "only one class occurs"))
    sources = {"the scores as given, at the data's mix": figures.as_given} if appraisal.as_given else {}
    for name, found in (sources | {"the posteriors" + ", at your priors" * bool(sources): figures.forecasts}).items():
        calibration = (
            f"calibration error {number(round(found.reliability.error, 12), 3)}" if found and appraisal.data else ""
        )
        rows.append((f"Brier score of {name}", shown(found and found.brier), calibration))
    notes = ["The Brier score is summed over the classes."] * (appraisal.positive is None)
    basis = ", on the data that chose the rule" * (figures.basis == "training data")
    return [Heading(f"The evidence{basis}"), Grid(rows), *([Paragraph(" ".join(notes), quiet=True)] * bool(notes))]


def _confusion(figures: Figures) -> list[Block]:
    if (operation := figures.operation) is None:
        return [Paragraph(figures.analysis.pending, quiet=True)]
    return confusion_blocks(figures.analysis, operation)


def confusion_blocks(analysis: Analysis, operation: Operation) -> list[Block]:
    cases = operation.cases
    cells = (
        [map(percent, row) for row in operation.conditional]
        if cases is None
        else [map("{:,}".format, row) for row in cases]
    )
    rows: Rows = [(Keyed(name, k), *cells[k]) for k, name in enumerate(analysis.scenario.classes)]
    title = "as shares of each class" if cases is None else "in rows of the data"
    return [Heading(f"Confusion matrix, {title}"), Grid(rows, ("True class", *analysis.policy.actions))]
