"""The accuracy table of the rule on the cases that Evaluate examines."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of
from bayesdec_gui.display.abridging import whole_table
from bayesdec_gui.display.document import WAITING, Block
from bayesdec_gui.display.estimates import auc_cell
from bayesdec_gui.display.formats import count_text, entered_text
from bayesdec_gui.display.rule_words import BASES, trial_label
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.model.terms import shown_action
from bayesdec_gui.topics.evaluate.new_cases import leads_with_new_cases
from bayesdec_gui.topics.evaluate.result import known_metrics, known_roc, known_trial, operating_points
from bayesdec_gui.topics.evaluate.text.rates import Test, accuracy_table, brief_accuracy_table, class_tests, cut_tests


def accuracy_blocks(analysis: Analysis, in_brief: bool = False) -> list[Block]:
    """Return the table of the rates at each cut or for each class, or nothing if there are none or none yet.

    A paper needs the counts on the study's own rows. If those chose the rule, the cross-validated rates follow them.
    `in_brief` shows one set of rates, and ends with a fold of the whole table.
    """
    if (evaluator := evaluator_of(analysis)) is None or (metrics := known_metrics(analysis, evaluator)) is None:
        return []
    rule, positive = evaluator.rule, evaluator.positive
    if positive is None:
        tests = class_tests(metrics, rule.model.classes)
    else:
        tests = cut_tests(rule, analysis.line, metrics, operating_points(analysis, evaluator), positive)
    if leads_with_new_cases(analysis, evaluator) and not evaluator.needs_no_folds:
        expected = analysis.peek(evaluator.on_new_cases)
        held_out = WAITING if expected is None else RuleMetrics(expected.performance)
        tests = [each._replace(held_out=held_out) for each in tests]
    if positive is not None and evaluator.has_curves and (trial := known_trial(analysis)) is not None:
        tests.append(Test(_trial_name(analysis, positive), RuleMetrics(trial.performance), positive, [positive]))
    are_real = evaluator.data is not None and not evaluator.data.dataset.labelled.sampled
    if are_real and metrics.counts is not None and metrics.performance.estimates is None:
        cases = f"in {count_text(float(metrics.counts.sum()))} cases"
    else:
        cases = f"on {BASES[metrics.performance.basis]}"
    tests = [
        each._replace(name=shown_action(analysis.scenario, each.name)) if isinstance(each.name, str) else each
        for each in tests
    ]
    table = accuracy_table(tests, rule.model.classes, cases, are_real, _auc_sentence(analysis, evaluator))
    if not in_brief or not table:
        return table
    return [*brief_accuracy_table(tests, table, are_real, by_class=positive is None), whole_table(table)]


def _trial_name(analysis: Analysis, positive: int) -> str:
    line, at = analysis.line, analysis.scenario.trial_threshold or 0.0
    if line is None:
        return f"{trial_label(at, line).replace('=', '≥')} (tried)"
    return f"{line.name} {'≥' if line.left_to_right[1] == positive else '<'} {entered_text(at)} (tried)"


def _auc_sentence(analysis: Analysis, evaluator: Evaluator) -> str:
    """Give the AUC of the one number that the cuts are on, which no fit can flatter, or "" if there is none."""
    if analysis.line is None or evaluator.sampled or (roc := known_roc(analysis, evaluator)) is None:
        return ""
    return f"The area under the ROC curve of {analysis.line.name} is {auc_cell(roc.auc.value, roc.auc.interval)}."
