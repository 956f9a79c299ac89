"""The text of the Evaluate workspace: risks, rates at each threshold, the AUC, Brier scores and confusion."""

from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of, known_on_new_cases, on_new_cases, performance_on
from bayesdec_gui.display.document import WAITING, Block, Fold, Grid, Heading, Paragraph, footnote, unfolded
from bayesdec_gui.display.estimates import auc_cell, number_cell
from bayesdec_gui.display.formats import number, probability
from bayesdec_gui.display.rule_words import BASES, cases_name, trial_label
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.trial import TrialFigures
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import shown_action, terms
from bayesdec_gui.topics.coefficients.text import coefficient_blocks
from bayesdec_gui.topics.cut_offs.text import cut_off_blocks
from bayesdec_gui.topics.evaluate.new_cases import Evidence, evidence
from bayesdec_gui.topics.evaluate.result import AsGiven, Measures, known_trial, measures, risk_report
from bayesdec_gui.topics.evaluate.text.accuracy import accuracy_blocks
from bayesdec_gui.topics.evaluate.text.overall import (
    approximately,
    confusion_blocks,
    expectation_blocks,
    gaussian_bound_blocks,
    new_case_blocks,
    risk_cells,
    risk_notes,
    rule_performance_blocks,
    typical_case_notes,
    why_no_evaluation,
)
from bayesdec_gui.topics.inputs.text import warning_blocks


def evaluation_blocks(analysis: Analysis) -> list[Block]:
    """Return the Evaluate workspace's text: the main rates, the expected loss, and the rest in folds."""
    if analysis.pending_rule is not None:
        return [Paragraph(analysis.pending_rule.message, quiet=True)]
    if (evaluator := evaluator_of(analysis)) is None:
        return [
            *expectation_blocks(analysis),
            Paragraph(why_no_evaluation(analysis), quiet=True),
            *coefficient_blocks(analysis),
        ]
    table = accuracy_blocks(analysis, in_brief=True)
    blocks = [*table[:1], *_loss_blocks(analysis, evaluator), *table[1:-1], *warning_blocks(analysis), *table[-1:]]
    if odds_ratios := coefficient_blocks(analysis):
        blocks.append(Fold("Odds ratios", lambda: unfolded(odds_ratios)))

    def details() -> list[Block]:
        sentences = (each for each in _headline_blocks(analysis, evaluator) if isinstance(each, Paragraph))
        losses = [Paragraph(each.text) for each in sentences if not each.quiet]  # its notes are already on show
        return [*losses, *_detail_blocks(analysis, evaluator, with_confusion=True)]

    return [*blocks, *cut_off_blocks(analysis), Fold("More measures", details)]


@when_ready()
def _loss_blocks(analysis: Analysis, evaluator: Evaluator) -> list[Block]:
    """Return the rule's expected loss, on new cases if these chose it, above that of the best single action."""
    report, scenario, words = risk_report(analysis, evaluator), analysis.scenario, terms(analysis.scenario)
    risks, rows = report.risks, list[tuple[str, str]]()

    def cell(risk: float, interval: Interval | UnsetType | None) -> str:
        return number_cell(words.shown(risk), map(words.shown, interval) if interval else None, words.digits)

    expected = None if analysis.checks.on_model or evaluator.needs_no_folds else on_new_cases(analysis)
    if expected is not None and not report.why_not_cross_validated:
        found = analysis.peek(expected)
        rows.append(("On new cases", cell(found.performance.risk, found.risk_interval) if found else WAITING))
    if not rows or risks.basis != "training data":
        own = approximately(risks.sampled) + cell(risks.risk, risks.risk_interval)
        is_sampled = report.performance.method == "quasi-Monte Carlo"
        name = f"On {cases_name(evaluator)}" if rows or evaluator.data is not None else "This rule"
        rows.append((name, risk_cells(report, words)[0] if is_sampled else own))
    constant = report.risks.best_constant
    always = f"Always “{shown_action(scenario, constant.action)}”{', limits aside' if scenario.limits else ''}"
    rows.append((always, number(words.shown(constant.risk), words.digits)))
    notes = [*risk_notes(report), *typical_case_notes(scenario, report.performance)]
    return [Grid(rows, ("", words.risk.capitalize())), *footnote(*notes)]


def file_performance_blocks(analysis: Analysis, in_a_report: bool) -> list[Block]:
    """Return everything on how well the rule does for a file, with the answer first and no figure twice."""
    if (evaluator := evaluator_of(analysis)) is None:
        return [
            *expectation_blocks(analysis),
            *rule_performance_blocks(analysis, in_a_report),
            *gaussian_bound_blocks(analysis),
        ]
    expected = None if analysis.checks.on_model else known_on_new_cases(analysis)
    overall = [] if expected is None else new_case_blocks(analysis, expected, with_risk=False)
    if analysis.cases.headline is not analysis.cases.examined:
        overall += rule_performance_blocks(analysis, in_a_report)
    elif expected is None:
        overall = rule_performance_blocks(analysis, in_a_report, with_risk=False)[1:]  # less its heading
    return [
        *_headline_blocks(analysis, evaluator),
        *overall,
        *_titled_accuracy_blocks(analysis, evaluator),
        *_detail_blocks(analysis, evaluator, with_confusion=evaluator.data is not None),
        *gaussian_bound_blocks(analysis),
    ]


def _titled_accuracy_blocks(analysis: Analysis, evaluator: Evaluator) -> list[Block]:
    positive, blocks = evaluator.positive, accuracy_blocks(analysis)
    subject = "each class against the rest" if positive is None else f"“{analysis.scenario.classes[positive]}”"
    return [Heading(f"Accuracy for {subject}, on {cases_name(evaluator)}"), *blocks] if blocks else []


@when_ready()
def _headline_blocks(analysis: Analysis, evaluator: Evaluator) -> list[Block]:
    """Say what to expect on new cases, and what the rule loses on the cases at hand against ignoring the evidence."""
    report, words = risk_report(analysis, evaluator), terms(analysis.scenario)
    expectation = [] if analysis.checks.on_model or evaluator.needs_no_folds else expectation_blocks(analysis)
    risk, interval = risk_cells(report, words)
    own = f"{risk} a case" + ("" if expectation or interval in ("", "none") else f" (95% interval {interval})")
    subject = "it" if expectation else f"this rule's {words.heading.lower()}"
    constant, unlimited = report.risks.best_constant, " if there were no limits" if analysis.scenario.limits else ""
    cases = "the data that chose it" if report.risks.basis == "training data" else BASES[report.risks.basis]
    action = shown_action(analysis.scenario, constant.action)
    answer = (
        f"On {cases}, {subject} is {own}. Always choosing "
        f"“{action}”, the best single action{unlimited}, gives {number(words.shown(constant.risk), words.digits)}."
    )
    notes = [*risk_notes(report), *typical_case_notes(analysis.scenario, report.performance)]
    return [
        *expectation,
        Paragraph(answer, strong=not expectation),
        *(Paragraph(note, quiet=True) for note in notes),
    ]


def _detail_blocks(analysis: Analysis, evaluator: Evaluator, with_confusion: bool) -> list[Block]:
    """Return the tables of other rules' risks and the AUC, and perhaps the confusion matrix."""
    found, trial = measures(analysis, evaluator), known_trial(analysis)
    blocks = _simpler_rule_blocks(analysis.scenario, evaluator, found, trial)
    blocks += _evidence_blocks(evaluator, evidence(analysis, evaluator), found.as_given)
    return [*blocks, *_confusion_blocks(analysis, evaluator)] if with_confusion else blocks


@when_ready()
def _confusion_blocks(analysis: Analysis, evaluator: Evaluator) -> list[Block]:
    performance = analysis.need(performance_on(analysis, evaluator.cases))
    return confusion_blocks(performance, analysis.scenario, evaluator.data)


def _simpler_rule_blocks(
    scenario: Scenario, evaluator: Evaluator, found: Measures, trial: TrialFigures | None
) -> list[Block]:
    """Return the table of the risks of simpler rules."""
    policy, words = evaluator.rule.policy, terms(scenario)
    pair = (shown_action(scenario, policy.actions[a]) for a in policy.losses.action_for_class)
    # A single threshold chooses between two actions, which need naming if there are more.
    between = ": {} or {}".format(*pair) if len(scenario.classes) == 2 and len(policy.actions) > 2 else ""
    risks: dict[str, float | None] = {}
    if trial is not None:
        risks[f"Your threshold, {trial_label(trial.own.thresholds[0], evaluator.line)}{between}"] = trial.own.risk
    if found.as_given is not UNSET and (scores := evaluator.rule.model.only_scores):
        usual = f"The usual cut, {scores.label} > {number(scores.score_scale.score_at(0.0))}{between}"
        risks["The highest score, as given" if len(scores.names) > 1 else usual] = found.as_given.risk
    risks["Acting on the likeliest class"] = found.likeliest_class_risk
    rows = [
        (name, WAITING if risk is None else approximately(evaluator.sampled) + number(words.shown(risk), words.digits))
        for name, risk in risks.items()
    ]
    return [
        Heading(f"Simpler rules, on {cases_name(evaluator)}"),
        Grid(rows, ("Rule", f"{words.risk} a case")),
        *footnote("These rules are not held to the limits." if scenario.limits else ""),
    ]


def _evidence_blocks(evaluator: Evaluator, found: Evidence, as_given: AsGiven | UnsetType) -> list[Block]:
    """Return the table of how good the evidence is, whatever the losses: its AUC, Brier scores and calibration."""
    rows, is_counted = list[tuple[str, str, str]](), evaluator.data is not None
    held_out = ", cross-validated" if found.basis == "held-out data" else ""

    def value_text(value: float | None) -> str:
        digits = 3 if evaluator.sampled else 4
        return WAITING if value is None else approximately(evaluator.sampled) + probability(value, digits)

    if evaluator.has_curves:
        auc = found.auc
        value, interval = value_text(auc and auc.value), ""
        if auc is not None and auc.interval is not None:
            value, _, ends = auc_cell(auc.value, auc.interval).removesuffix(")").partition(" (")
            interval = f"95% interval {ends} ({auc.method})"
        elif auc is not None and is_counted:
            interval = "no interval: a class has only one case"
        how = held_out if evaluator.line is None else ""  # one number's AUC needs no fit, and so no folds
        rows.append((f"AUC of {evaluator.threshold_variable}{how}", value, interval))
    elif evaluator.positive is not None:
        rows.append(("AUC", "undefined", "only one class occurs"))
    sources: dict[str, Evidence | AsGiven] = {f"the probabilities{held_out}": found}
    if as_given is not UNSET:
        sources = {
            "the scores as given, with the classes as common as in the data": as_given,
            f"the probabilities at your prevalence{held_out}": found,
        }
    for name, each in sources.items():
        error = each.calibration_error if is_counted else None
        calibration = "" if error is None else f"calibration error {number(round(error, 12), 3)}"
        rows.append((f"Brier score of {name}", value_text(each.brier_score), calibration))
    notes = footnote(
        "The AUC is the chance that a positive case ranks above a negative one." if evaluator.has_curves else "",
        "The Brier score is the mean squared error of the probabilities, so 0 is perfect.",
        "It is summed over the classes." if evaluator.positive is None else "",
        "The calibration error is the mean gap between stated probabilities and observed shares." if is_counted else "",
    )
    cases = "" if held_out else f", on {BASES[found.basis]}"
    return [Heading(f"How informative the evidence is{cases}"), Grid(rows), *notes]
