"""Puts the answer into words: the decision at the observation, the rule, and how well the rule does."""

from functools import partial
from itertools import islice

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import (
    gaussian_pair,
    performance_on,
    positive_class,
    trial_figures,
    trial_on_line,
)
from bayesdec_gui.analysis.fixing import own_data
from bayesdec_gui.display.document import Block, ColouredName, Fold, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import as_sentence, distinct_texts, entered_text, from_log, number, probability
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.model.scenario import Scenario, has_uncertain_inputs, only_scores, per_case_names, variables
from bayesdec_gui.model.terms import terms
from bayesdec_gui.rule.gaussian_pair import GaussianPair
from bayesdec_gui.rule.rule_1d import Rule1D
from bayesdec_gui.rule.score_rule import ScoreRule
from bayesdec_gui.topics.decide.text.boundary import boundary_lines
from bayesdec_gui.topics.decide.text.rule import coloured_actions, edge_texts, rule_blocks, score_texts, typical_text
from bayesdec_gui.topics.evaluate.overall_text import gaussian_bound_blocks, performance_blocks, rule_performance_blocks
from bayesdec_gui.topics.evaluate.text import confusion_blocks
from bayesdec_gui.topics.inputs.data_text import OTHER_ROWS, backwards_warning, calibration_text, rows_text, source_name
from bayesdec_gui.util.words import join_words

_MOST_LISTED_VALUES = 12


def observed_text(scenario: Scenario) -> str:
    """Return the observation as a phrase, such as "x = 1 and y = 2"."""
    values = {**scenario.observation, **{name: scenario.per_case[name] for name in per_case_names(scenario)}}
    texts = [f"{name} = {entered_text(value)}" for name, value in islice(values.items(), _MOST_LISTED_VALUES)]
    rest = len(values) - len(texts)
    return join_words([*texts, f"{rest:,} more"] if rest else texts)


def impossible_text(analysis: Analysis) -> str:
    """Return a clause that says why the observation has no posteriors."""
    opening = f"the observation {observed_text(analysis.scenario)} is"
    if analysis.case.too_far_out:
        return f"{opening} so far from every class that 16-digit numbers cannot compare them"
    if not analysis.case.has_evidence:
        return f"{opening} impossible: a score is off its scale, or every class with a prior above 0 rules it out"
    return f"{opening} impossible: every class with a prior above 0 rules it out"


def reason(analysis: Analysis) -> str:
    """Return the sentences that say why the action at the observation was chosen, or why none was."""
    case, policy, words = analysis.case, analysis.policy, terms(analysis.scenario)
    if case.impossible:
        return f"{as_sentence(impossible_text(analysis))} Nothing is chosen."
    opening = "" if case.observed else "Nothing is observed, so the priors decide. "
    if policy.confidence_level is not None and case.action == policy.reject:
        return f"{opening}No posterior exceeds the confidence level {entered_text(policy.confidence_level)}."
    if case.is_overruled:
        other = policy.actions[case.action_without_limits]
        return f"It is chosen to meet the limits. Without them, “{other}” would have the {words.best} {words.risk}."
    value = number(words.sign * case.risks[case.action])
    tied = [f"“{policy.actions[a]}”" for a in case.tied_actions]
    tie = f" It ties with {join_words(tied)}, and comes first." if tied else ""
    return f"{opening}It has the {words.best} {words.risk}, {value}.{tie}"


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


@when_ready("Your threshold")
def trial_blocks(analysis: Analysis) -> list[Block]:
    """Return a table that compares the user's own threshold with the rules of least error and of least risk."""
    if (trial := trial_on_line(analysis)) is None or (line := analysis.line) is None:
        return []
    words, figures = terms(analysis.scenario), analysis.need(trial_figures(analysis, trial))
    below, above = (trial.losses.actions[k] for k in trial.classes)
    if trial.is_counted:  # on the data, the calibrated rules need not be the best, so they are not called that
        error_name, risk_name = "Likeliest class", f"By {words.payoff}"
    else:
        error_name, risk_name = "Least error", f"{words.best.capitalize()} {words.payoff}"
    scores = {"Yours": figures.own, error_name: figures.least_error, risk_name: figures.least_risk}
    rows = [
        (name, _thresholds_text(each.thresholds, line), probability(each.error, 4), number(words.shown(each.risk)))
        for name, each in scores.items()
        if each is not None
    ]
    note = f"Your threshold x̂ means “{below}” below it, and “{above}” from there on."
    if len(analysis.policy.actions) > 2:
        note += " All three use these two actions alone."
    if analysis.losses.per_case:
        note += f" The cut for {words.risk} is the one at {typical_text(analysis.scenario)}."
    if trial.is_counted:
        note += " The other two come from the fit. All are counted on the data, where yours may happen to win."
    blocks: list[Block] = [Heading("Your threshold")]
    if figures.in_place_of_cuts:
        texts = edge_texts(line)
        edges = [(f"in place of {texts[cut]}", number(words.shown(risk))) for cut, risk in figures.in_place_of_cuts]
        blocks.append(Grid(edges, ("x̂ as one of the rule's cuts", words.risk)))
    return [*blocks, Grid(rows, ("Rule", "at", "error", words.risk)), Paragraph(note, quiet=True)]


def _thresholds_text(thresholds: tuple[float, ...], line: Rule1D) -> str:
    """Return the thresholds if there are one or two, and otherwise how many there are."""
    texts = score_texts(line, thresholds) if isinstance(line, ScoreRule) else distinct_texts(thresholds, line.spread)
    return ", ".join(texts) if 0 < len(thresholds) < 3 else f"{len(thresholds)} cuts"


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


def data_blocks(analysis: Analysis) -> list[Block]:
    """Describe the scenario's data, if any: their source, their rows, the calibration and the positive class."""
    scenario, data_spec = analysis.scenario, analysis.scenario.data
    if data_spec is None:
        return []
    blocks: list[Block] = [Heading(f"Data: {source_name(data_spec)}"), Paragraph(rows_text(analysis))]
    if analysis.data is not None and own_data(analysis) is None:
        blocks.append(Paragraph(OTHER_ROWS))
    if scores := only_scores(scenario):
        scale = "" if scores.scale == "any" else f", on a {scores.scale} scale,"
        blocks.append(Paragraph(f"The scores{scale} are {calibration_text(scores)}."))
    if (positive := positive_class(analysis)) is not None:
        blocks.append(Paragraph(f"The positive class is “{scenario.classes[positive]}”."))
    return blocks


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
