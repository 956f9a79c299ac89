"""Writes out the worked steps from the priors to the action, with the user's own numbers."""

from functools import partial

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import normal_pair, performance_on
from bayesdec_gui.analysis.lesson import is_only_a_lesson
from bayesdec_gui.analysis.scope import has_case_to_decide
from bayesdec_gui.display import document
from bayesdec_gui.display.by_value import held_text
from bayesdec_gui.display.document import Block, Equations, Fold, Heading, Paragraph, Step, folded_if, numbered
from bayesdec_gui.display.notation.templates import equation, maths
from bayesdec_gui.display.notation.tree import integral, joined, rounded
from bayesdec_gui.display.rule_words import observed_text, typical_text
from bayesdec_gui.editing.edits.limits import with_neyman_pearson
from bayesdec_gui.evaluation.cases import ModelCases
from bayesdec_gui.model.likelihoods.covariates import ScoreAndCovariates
from bayesdec_gui.model.likelihoods.features import Classifier
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.scenario import stated_positive
from bayesdec_gui.model.terms import terms
from bayesdec_gui.rules.by_value import groups_shown
from bayesdec_gui.rules.case import Case
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.topics.decide.text.decision import reason
from bayesdec_gui.topics.decide.text.rule import rule_table
from bayesdec_gui.topics.inputs.text import calibration_text
from bayesdec_gui.topics.steps.by_hand import has_zero_one_loss, line_by_hand, log_odds_sums, normals_by_hand
from bayesdec_gui.topics.steps.derivations.bounds import bound_blocks
from bayesdec_gui.topics.steps.derivations.errors import ERROR_TITLE, error_step, outcome_steps, overall_risk_steps
from bayesdec_gui.topics.steps.derivations.likelihoods import likelihood_steps
from bayesdec_gui.topics.steps.derivations.minimax import has_minimax_working, minimax_working
from bayesdec_gui.topics.steps.derivations.neyman_pearson import (
    NeymanPearson,
    comparison_blocks,
    limit_steps,
    neyman_pearson,
)
from bayesdec_gui.topics.steps.derivations.posteriors import posterior_steps, update_steps
from bayesdec_gui.topics.steps.derivations.risks import priced_risk_steps, risk_step
from bayesdec_gui.topics.steps.derivations.samples import sample_steps
from bayesdec_gui.topics.steps.derivations.thresholds import rule_steps
from bayesdec_gui.topics.steps.error_terms import has_error_terms, has_terms

_LARGEST_LOG = 600  # of a ratio of variances that the bounds can be worked out with


def steps_text(analysis: Analysis) -> str:
    """Return the worked steps as plain text."""
    return document.as_text(step_blocks(analysis))


def steps_latex(analysis: Analysis) -> str:
    """Return the worked steps as LaTeX."""
    return document.latex_to_paste(step_blocks(analysis.blocking))


def step_blocks(analysis: Analysis) -> list[Block]:
    """Return the decision and the numbered steps that lead to it, and then those of any lesson's ML and MAP."""
    scenario, rounding = analysis.scenario, Paragraph("Results are shown to 4 digits.", quiet=True)
    if is_only_a_lesson(scenario):
        return [*_lesson_blocks(analysis), rounding]
    opening = f"Observed: {observed_text(scenario)}." if scenario.observation else "Nothing is observed."
    end = f"“{_verdict(analysis.case)}”" if scenario.observation or not scenario.features else "the rule"
    blocks: list[Block] = [Paragraph(f"{opening} These steps lead to {end}.", strong=True)]
    blocks += numbered(decision_steps(analysis))
    if scenario.learning is not None and not scenario.learning.is_stated:
        blocks += _lesson_blocks(analysis)
    return [*blocks, rounding]


def _lesson_blocks(analysis: Analysis) -> list[Block]:
    """Return the steps from a lesson's cases to ML and MAP, and then those to the estimate of least loss."""
    from bayesdec_gui.topics.learn.text.losses import loss_blocks, loss_steps  # loaded only where there is a lesson
    from bayesdec_gui.topics.learn.text.steps import estimate_steps

    assert analysis.scenario.learning is not None
    if analysis.scenario.learning.is_stated:
        return loss_blocks(analysis)
    title = "From the cases to the estimates"
    opening = Paragraph(f"{title}.", strong=True) if is_only_a_lesson(analysis.scenario) else Heading(title)
    return [opening, *numbered([*estimate_steps(analysis), *loss_steps(analysis)])]


def _verdict(case: Case) -> str:
    return "impossible" if case.impossible else case.policy.actions[case.action]


def decision_steps(analysis: Analysis) -> list[Step]:
    """Return the steps to the action at the observation and to the whole rule, and then those that judge the rule."""
    if (problem := neyman_pearson(analysis)) is not None:
        steps = _neyman_pearson_steps(analysis, problem)
    elif analysis.case.observed or not analysis.scenario.features:
        steps = [*_case_steps(analysis), *_whole_rule_steps(analysis)]
    else:  # with nothing observed yet, the question is the rule
        steps = _whole_rule_steps(analysis)
        if has_case_to_decide(analysis) or not steps:
            steps += _case_steps(analysis)
    steps = [*sample_steps(analysis.scenario), *steps]
    if (pair := normal_pair(analysis)) is not None and np.ptp(pair.log_determinants) < _LARGEST_LOG:
        # The bounds are on the error of naming the likelier class, which under other losses is a question apart.
        bounds = partial(bound_blocks, pair, analysis.rule.model)
        body = folded_if(not has_zero_one_loss(analysis.rule), "The working for the bounds", bounds)
        steps.append(("The Bhattacharyya and Chernoff bounds on the least possible error", body))
    steps += _whole_limit_steps(analysis)
    if has_minimax_working(analysis):
        steps.append(
            (
                "If the priors are unknown: minimax",
                [Fold("The working for minimax", partial(minimax_working, analysis))],
            )
        )
    return [step for i, step in enumerate(steps) if step not in steps[:i]]  # several may need the same inverse


def _case_steps(analysis: Analysis) -> list[Step]:
    """Return the steps from the likelihoods to the action of least risk."""
    rule, case, wording = analysis.rule, analysis.case, terms(analysis.scenario)
    steps = [] if case.has_evidence else _classifier_steps(rule, case, stated_positive(analysis.scenario) or 0)
    if case.observed:
        steps += [*likelihood_steps(case), *posterior_steps(case)]
        steps += update_steps(case) if len(rule.model.features) > 1 else []
    if not case.impossible:
        steps += [risk_step(case, wording), *priced_risk_steps(case, wording)]
    when = " before any observation" if rule.model.features and not case.observed else ""
    return [*steps, (f"Decision{when}: {_verdict(case)}", [Paragraph(reason(analysis))])]


def _whole_rule_steps(analysis: Analysis) -> list[Step]:
    """Return the steps to the thresholds or the boundary, and on to the error rate and the risk."""
    scenario, rule, wording, steps = analysis.scenario, analysis.rule, terms(analysis.scenario), list[Step]()
    at_values = f", at {typical_text(scenario)}" if rule.policy.losses.per_case else ""
    for_groups = f", for {held_text(groups)}" if (groups := groups_shown(rule)) else ""
    is_derived = not rule.policy.has_fixed_cuts
    for title, blocks in (
        rule_steps(rule, rule.odds_cuts, stated_positive(scenario) or 0, wording) if is_derived else ()
    ):
        steps.append((title + at_values + for_groups, blocks))
    if groups:  # the model does not say which cases are in each, so it gives no error or risk of the whole rule
        has_table = not at_values and (line_by_hand(rule) is not None or isinstance(rule.line, ScoreRule))
        return [*steps, (f"The rule{for_groups}", rule_table(analysis, shares=False))] if has_table else steps
    if not has_terms(rule):
        return [*steps, *_score_cut_steps(analysis, at_values), *_integrated_error_steps(analysis)]
    steps += outcome_steps(rule, wording)
    if line_by_hand(rule) is not None:  # the error's terms refer to these regions
        steps.append(("The rule", rule_table(analysis, shares=False)))
    if has_error := has_error_terms(rule):
        steps.append(error_step(rule))
    is_the_error = has_error and np.array_equal(rule.policy.losses.matrix, 1 - np.eye(len(scenario.classes)))
    return steps if is_the_error else [*steps, *overall_risk_steps(rule, wording, has_error)]


def _score_cut_steps(analysis: Analysis, at_values: str) -> list[Step]:
    """Return the cuts on a score, and where they come from. `at_values` names the typical case of per-case losses."""
    if not isinstance(analysis.line, ScoreRule) or not analysis.line.thresholds:
        return []
    if analysis.policy.has_fixed_cuts:
        title, origin = "The rule", "These cuts are your own."
    elif analysis.policy.follows_risks:
        title, origin = f"The rule{at_values}", "The cuts are where the calibrated posterior passes those values."
    else:
        title = "The rule"
        origin = "The limits set these cuts, by a search on the data that leaves any margin which a confidence needs."
    return [(title, [Paragraph(origin), *rule_table(analysis, shares=False)])]


def _neyman_pearson_steps(analysis: Analysis, problem: NeymanPearson) -> list[Step]:
    """Return the steps to the rule that a limit sets, and then to its action. No posterior or risk comes into them."""
    case, steps = analysis.case, limit_steps(problem)
    if line_by_hand(analysis.rule) is not None:
        steps.append(("The rule", rule_table(analysis, shares=False)))
    if not case.observed:
        return steps
    why = [Paragraph(reason(analysis))] if case.impossible else comparison_blocks(problem, case)
    return [*steps, *likelihood_steps(case), (f"Decision: {_verdict(case)}", why)]


def _whole_limit_steps(analysis: Analysis) -> list[Step]:
    """Return the Neyman-Pearson test, which a book asks for, if the rule of least risk leaves its one limit unused."""
    scenario, rule = analysis.scenario, analysis.rule
    is_on_an_error = [each.on in ("misses", "false_positives") for each in scenario.limits] == [True]
    if not is_on_an_error or rule.is_limited or scenario.data or rule.policy.losses.matrix.shape != (2, 2):
        return []
    if not has_terms(rule) or (problem := neyman_pearson(Analysis(with_neyman_pearson(scenario)))) is None:
        return []
    text = (
        "The rule above has the least risk, and keeps to the limit with room to spare. This test uses all of the limit "
        "to detect more, whatever the losses."
    )
    return [("The Neyman-Pearson test, for comparison", [Paragraph(text)]), *limit_steps(problem)[-2:]]


def _integrated_error_steps(analysis: Analysis) -> list[Step]:
    """Return the step that sets up the error of Gaussian classes whose boundaries leave it no closed form."""
    rule = analysis.rule
    if normals_by_hand(rule.model) is None or not rule.policy.losses.class_map.complete or rule.policy.losses.per_case:
        return []
    found = analysis.peek(performance_on(analysis, ModelCases(analysis.model_cache)))
    total = maths("∑ P(C) {}", integral(maths("p(x | C)"), maths("x"), maths("W(C)")))
    if found is not None and found.error_rate is not None:
        digits = 1 + sum(found.error_rate > size * found.error for size in (10, 100, 1000))
        total = maths("{} ≈ {}", total, rounded(found.error_rate, digits))
    text = "W(C) is the region in which another class than C is named. The integrals are computed numerically."
    return [(ERROR_TITLE, [Equations([equation("P('error') = {}", total)]), Paragraph(text)])]


def _classifier_steps(rule: Rule, case: Case, positive: int) -> list[Step]:
    """Return the steps that turn each classifier's output into likelihoods, or say why it is marginalised."""
    steps: list[Step] = []
    for feature in (each for each in rule.model.features if isinstance(each, Classifier)):
        observed = {name: value for name, value in case.observed.items() if name in feature.names}
        likelihoods = np.exp(rule.case(observed).log_likelihoods)
        if len(observed) < len(feature.names) and (feature.needs_all or not observed):
            title = "The logistic model's inputs" if isinstance(feature, LogisticModel) else "Scores"
            cause = "They count only if every one is given" if feature.needs_all else "None of them is given"
            steps.append((title, [Paragraph(f"{cause}, so they are left out.")]))
        elif likelihoods.any():
            if isinstance(feature, LogisticModel):
                steps += _log_odds_steps(case, feature, positive)
            elif isinstance(feature, ScoreAndCovariates):
                steps.append(_effects_step(case, feature))
            if isinstance(feature, Scores) and feature.coverage is not None:
                title = "what its calibration gives, times the share of each class that had a score and a label"
                denominators = np.ones(len(likelihoods))
            elif isinstance(feature, Scores) and feature.calibration.steps is not None:
                title = "the share of each class's cases in the band of scores that holds this one"
                denominators = feature.calibration.steps.sizes
            elif isinstance(feature, Scores) and feature.calibration.sizes is not None:
                title = "the likelihood ratio that the calibration's curve has at this score, against the other class"
                denominators = np.ones(2)
            else:
                title = "the probability that it gives each class, divided by that class's assumed prior"
                denominators = np.array(feature.priors)
            rows = []
            for name, likelihood, denominator in zip(rule.model.classes, likelihoods, denominators, strict=True):
                top, bottom, value = (rounded(each) for each in (likelihood * denominator, denominator, likelihood))
                is_plain = denominator == 1
                parts = (
                    ("p(x | {}) = {}", name, value)
                    if is_plain
                    else ("p(x | {}) = {} / {} = {}", name, top, bottom, value)
                )
                rows.append(equation(*parts))
            source = "the logistic model" if isinstance(feature, LogisticModel) else "the calibration"
            source = f"scores {calibration_text(feature)}" if isinstance(feature, Scores) else source
            note = Paragraph("Only their ratio matters, so one may be above 1.", quiet=True)
            steps.append((f"Likelihood, up to a common factor, from {source}: {title}", [Equations(rows), note]))
    return steps


def _effects_step(case: Case, feature: ScoreAndCovariates) -> Step:
    """Return the step that adds up the effects of a score and its covariates."""
    rows, parts = [], [feature.intercept]
    for variable, effect in zip(feature.variables, feature.effects, strict=True):
        value = case.observed.get(variable.name)
        parts.append(float(effect.at(np.array(np.nan if value is None else variable.code(value)))))
        given = maths("{} = {}", variable.name, "missing" if value is None else value)
        rows.append(equation("f({}) = {}", given, rounded(parts[-1])))
    rows.append(equation("z = {} = {}", joined("+", list(map(rounded, parts))), rounded(sum(parts))))
    title = (
        f"Each column's fitted effect f adds to the log odds z of “{case.model.classes[1]}”, "
        "whose probability is 1 / (1 + exp(−z))"
    )
    return title, [Equations(rows)]


def _log_odds_steps(case: Case, model: LogisticModel, positive: int) -> list[Step]:
    """Return the steps that add up a logistic model's log odds, or a note if it averages over many weights."""
    (*classes, last), title = case.model.classes, "The logistic model"
    if model.is_sampled:
        text = f"Its probabilities are averaged over {len(model.weights)} draws of the weights, and good to about 0.02."
        return [(title, [Paragraph(text)])]
    sums, variances = log_odds_sums(model, case.observed, for_second=positive == 1)
    symbols = [maths("z({})", name) if len(classes) > 1 else maths("z") for name in classes]
    rows = [
        equation(
            "{} = {}",
            maths("{}({})", "log₂", max(float(case.observed[name]), floor)),
            rounded(sums[0].inputs[model.terms.index(f"log₂ {name}")]),
        )
        for name, floor in model.logged.items()
        if name in case.observed
    ]
    for symbol, z in zip(symbols, sums, strict=True):
        inputs = [rounded(x) if variances or model.logged else x for x in z.inputs]
        products = [maths("{} × {}", rounded(slope), x) for slope, x in zip(z.slopes, inputs, strict=True)]
        rows.append(equation("{} = {} = {}", symbol, joined("+", [rounded(z.intercept), *products]), rounded(z.total)))
    if len(classes) == 1:
        title, outcome = (
            f"{title} gives “{case.model.classes[positive]}” the log odds z",
            "the probability 1 / (1 + exp(−z))",
        )
    else:
        title = f"{title} gives each class the log odds z against “{last}”, whose own z is 0"
        outcome = "a probability in proportion to exp(z)"
    if not variances:
        return [(f"{title}, and so {outcome}", [Equations(rows)])]
    missing = ", ".join(f"“{name}”" for name in model.names if name not in case.observed)
    filling = Paragraph(f"Not given: {missing}. Each is put at its mean, given the inputs that are there.")
    spreads = [
        equation("{} = {} ± {}", z, rounded(own.total), rounded(each**0.5))
        for z, own, each in zip(symbols, sums, variances, strict=True)
    ]
    averaging = f"What is not given leaves z this mean and sd, over which {outcome} is averaged"
    return [(title, [filling, Equations(rows)]), (averaging, [Equations(spreads)])]
