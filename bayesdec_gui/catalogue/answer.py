"""Puts the answer together from its topics: the decision, the rule, the limits and how well the rule does."""

from functools import partial

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import (
    gaussian_pair,
    performance_on,
)
from bayesdec_gui.display.document import Block, ColouredName, Fold, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import from_log, number, probability
from bayesdec_gui.display.rule_words import coloured_actions, observed_text
from bayesdec_gui.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.model.scenario import has_uncertain_inputs, variables
from bayesdec_gui.model.terms import terms
from bayesdec_gui.rules.gaussian_pair import GaussianPair
from bayesdec_gui.topics.decide.text.boundary import boundary_lines
from bayesdec_gui.topics.decide.text.decision import reason
from bayesdec_gui.topics.decide.text.rule import rule_blocks
from bayesdec_gui.topics.evaluate.overall_text import gaussian_bound_blocks, performance_blocks, rule_performance_blocks
from bayesdec_gui.topics.evaluate.text import confusion_blocks
from bayesdec_gui.topics.inputs.data_text import (
    backwards_warning,
    data_blocks,
)
from bayesdec_gui.topics.threshold.text import trial_blocks
from bayesdec_gui.util.words import join_words


def sureness(analysis: Analysis) -> str:
    """Return the sentence on how sure it is that the action is the best, or "" if no input is uncertain."""
    if not has_uncertain_inputs(analysis.scenario):
        return ""
    from bayesdec_gui.topics.uncertainty.text import sureness_text  # loaded only where it applies

    return sureness_text(analysis)


def band_blocks(analysis: Analysis) -> list[Block]:
    """Return the thresholds' credible bands, or nothing if no input is uncertain."""
    if not has_uncertain_inputs(analysis.scenario):
        return []
    from bayesdec_gui.topics.uncertainty import text as uncertainty

    return uncertainty.band_blocks(analysis)


def decision_blocks(analysis: Analysis) -> list[Block]:
    """Return the action at the observation and its reason, with tables of the posteriors and the risks."""
    scenario, case, words = analysis.scenario, analysis.case, terms(analysis.scenario)
    actions = coloured_actions(analysis)
    where = f"At {observed_text(scenario)}" if observed_text(scenario) else "Before any observation"
    blocks: list[Block] = [
        Heading(f"{where}: {actions[case.action]}"),
        Paragraph(f"{reason(analysis)} {sureness(analysis)}".strip()),
    ]
    if case.impossible:
        return blocks
    if scenario.observation and case.has_evidence:
        blocks.append(
            Paragraph(
                f"The observation's evidence p(x), its likelihood over all classes, is {from_log(case.log_evidence)}.",
                quiet=True,
            )
        )
    classes = [(ColouredName(name, k), probability(case.posteriors[k], 4)) for k, name in enumerate(scenario.classes)]
    risks = [(actions[a], number(words.shown(risk))) for a, risk in enumerate(case.risks)]
    return [
        *blocks,
        Grid(classes, ("Class", "posterior" if case.observed else "prior")),
        Grid(risks, ("Action", words.heading.lower())),
    ]


def boundary_blocks(analysis: Analysis) -> list[Block]:
    """Return the equation of each decision boundary, or nothing unless there are two Gaussian classes."""
    lines = [] if (pair := gaussian_pair(analysis)) is None else boundary_lines(analysis, pair)
    blocks = [block for what, text in lines for block in (Paragraph(f"{what}:", quiet=True), Paragraph(text))]
    return [Heading("The boundary"), *blocks] if blocks else []


def gaussian_blocks(analysis: Analysis) -> list[Block]:
    """Return the boundary between two Gaussian classes, and the bounds on their error."""
    return [*boundary_blocks(analysis), *gaussian_bound_blocks(analysis)]


def warning_blocks(analysis: Analysis) -> list[Block]:
    """Return any warning that the scores run backwards."""
    return [Paragraph(text)] if (text := backwards_warning(analysis)) else []


def limit_blocks(analysis: Analysis) -> list[Block]:
    """Return how the rule stands against its limits, or nothing if it has none."""
    if analysis.limits is None:
        return []
    from bayesdec_gui.topics.limits import text as limits  # loaded only where there are limits

    return limits.limit_blocks(analysis)


def pinned_blocks(analysis: Analysis) -> list[Block]:
    """Return what has changed since a rule was pinned, or nothing if none is."""
    if analysis.checks.pinned is None:
        return []
    from bayesdec_gui.topics.pin import text as pinned  # loaded only once a rule is pinned

    return pinned.pinned_blocks(analysis)


def _broken_limit_blocks(analysis: Analysis) -> list[Block]:
    """Name the limits that the rule broke in the backtest on show, if there is one."""
    if not analysis.checks.is_backtest:
        return []
    from bayesdec_gui.topics.backtest.text import broken_limit_blocks

    return broken_limit_blocks(analysis)


def overall_blocks(analysis: Analysis) -> list[Block]:
    """Return the parts of the answer that do not depend on the observation, such as the rule and its risk."""
    if analysis.pending_rule is not None:
        return [Paragraph("The plots show the last rule until this one is ready.", quiet=True)]
    warning = warning_blocks(analysis)
    limits = limit_blocks(analysis)
    return [
        *([Paragraph(sure)] if (sure := sureness(analysis)) else []),
        *warning,
        *pinned_blocks(analysis),
        *_broken_limit_blocks(analysis),
        *limits,
        *trial_blocks(analysis),
        *rule_blocks(analysis),
        *band_blocks(analysis),
        *performance_blocks(analysis),
        *(
            [Fold("The boundary, and bounds on the error", partial(gaussian_blocks, analysis))]
            if GaussianPair.describes(analysis.scenario)
            else []
        ),
    ]


def handout_blocks(analysis: Analysis) -> list[Block]:
    """Return the rule, its limits and its overall figures, without what takes resampling."""
    limits: list[Block] = []
    if analysis.limits is not None:
        from bayesdec_gui.topics.limits.text import why_unmet  # loaded only where there are limits

        limits.append(Paragraph(why_unmet(analysis) or "The rule meets every limit."))
    return [*limits, *rule_blocks(analysis, intervals=False), *rule_performance_blocks(analysis)]


def fitted_blocks(analysis: Analysis) -> list[Block]:
    """Describe the data and the rule that a fit has just made, leaving out anything that is slow to compute."""
    counted = analysis.line is not None and analysis.line.is_counted
    blocks = [*data_blocks(analysis), *rule_blocks(analysis, intervals=False), *limit_blocks(analysis)]
    if counted and (rows := analysis.cases.rows) is not None:
        blocks += confusion_blocks(analysis, RuleMetrics(performance_on(analysis, rows).get(), 0))
    return blocks


def summary_blocks(analysis: Analysis) -> list[Block]:
    """State the problem, and the decision if there is one, for someone who has not seen the scenario."""
    scenario, names = analysis.scenario, [each.name for each in variables(analysis.scenario)]
    classes = join_words([f"“{name}”" for name in scenario.classes], "or")
    actions = join_words([f"“{name}”" for name in analysis.policy.actions], "or")
    evidence = f", from its {join_words(names)}" if names else ""
    problem = f"A case is {classes}. The task is to choose {actions} for it{evidence}."
    warning = warning_blocks(analysis)
    # With features but no observation, the rule is the answer, and there is no one decision to report.
    return [Paragraph(problem), *warning, *(decision_blocks(analysis) if scenario.observation or not names else [])]
