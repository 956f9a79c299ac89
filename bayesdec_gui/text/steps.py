"""Writes out the worked steps from the priors to the action, with the user's own numbers."""

import math
from itertools import pairwise

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.case import Case
from bayesdec_gui.core.decision.discrete_rule import DiscreteRule
from bayesdec_gui.core.decision.frequencies import Frequencies
from bayesdec_gui.core.decision.odds import cuts_at_thresholds
from bayesdec_gui.core.model.converting import as_builtins
from bayesdec_gui.core.model.likelihoods.features import Classifier, Distribution
from bayesdec_gui.core.model.likelihoods.logistic import LogisticModel, with_indicators
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.model.scenario import feature_of
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.util.numerals import round_significant
from bayesdec_gui.text import document
from bayesdec_gui.text.answer import cap_price_suffix, observed_text, reason
from bayesdec_gui.text.data import calibration_text
from bayesdec_gui.text.document import Block, Equations, Heading, Paragraph, Step, numbered
from bayesdec_gui.text.equations import factor, over, words
from bayesdec_gui.text.formats import distinct_texts, entered_text, from_log, join_words, number, probability

_MOST_UPDATES = 30  # more observations than this are taken in one step


def steps_text(analysis: Analysis) -> str:
    """Return the worked steps as plain text."""
    return document.as_text(step_blocks(analysis))


def steps_latex(analysis: Analysis) -> str:
    """Return the worked steps as LaTeX."""
    return f"% Needs \\usepackage{{amsmath}}\n{document.as_latex(step_blocks(analysis))}"


def step_blocks(analysis: Analysis) -> list[Block]:
    """Return the decision and the numbered steps that lead to it, and then those of any lesson's ML and MAP."""
    scenario = analysis.scenario
    opening = f"The observation x is {observed_text(scenario)}." if scenario.observation else "Nothing is observed."
    blocks: list[Block] = [
        Paragraph(f"{opening} These steps lead to “{_verdict(analysis)}”.", strong=True),
        *numbered(decision_steps(analysis)),
    ]
    if scenario.learning is not None:
        from bayesdec_gui.text.learning.steps import estimate_steps  # loaded only where there is a lesson

        blocks += [Heading("From the cases in Learn to ML and MAP"), *numbered(estimate_steps(analysis))]
    return [*blocks, Paragraph("Results are shown to 4 digits.", quiet=True)]


def _verdict(analysis: Analysis) -> str:
    return "impossible" if analysis.case.impossible else analysis.policy.actions[analysis.case.action]


def decision_steps(analysis: Analysis) -> list[Step]:
    """Return the steps to the decision: likelihoods, Bayes' rule, each action's risk, the action and the thresholds."""
    scenario, case = analysis.scenario, analysis.case
    steps = [*_density_steps(analysis), *_bayes_steps(analysis)] if scenario.observation else []
    if not case.has_evidence:
        steps = [*_classifier_steps(analysis), *steps]
    elif 1 < len(scenario.observation) <= _MOST_UPDATES and math.isfinite(case.log_evidence):
        steps = [_update_step(before, after) for before, after in pairwise(case.stages)]
    if not case.impossible:
        steps.append(risk_step(analysis))
    return [*steps, (f"Decision: {_verdict(analysis)}", [Paragraph(reason(analysis))]), *_threshold_steps(analysis)]


def _classifier_steps(analysis: Analysis) -> list[Step]:
    """Return the steps that turn each classifier's output into likelihoods, or say why it is marginalised."""
    steps: list[Step] = []
    for feature in (each for each in analysis.scenario.features if isinstance(each, Classifier)):
        observed = {name: value for name, value in analysis.case.observed.items() if name in feature.names}
        likelihoods = np.exp(analysis.rule.case(observed).log_likelihoods)
        if len(observed) < len(feature.names):
            title = "Scores" if isinstance(feature, Scores) else "The logistic model's inputs"
            steps.append((title, [Paragraph("They count only if every one is given, so they are left out.")]))
        elif likelihoods.any():
            if isinstance(feature, LogisticModel):
                steps.append(_log_odds_step(analysis, feature))
            if isinstance(feature, Scores) and feature.calibration.steps is not None:
                title = "the share of each class's cases in the band of scores that holds this one"
                denominators = feature.calibration.steps.sizes
            else:
                title = "the probability that it gives each class, divided by that class's assumed prior"
                denominators = np.array(feature.priors)
            rows = []
            for name, likelihood, denominator in zip(analysis.scenario.classes, likelihoods, denominators, strict=True):
                top, bottom, value = (number(each) for each in (likelihood * denominator, denominator, likelihood))
                left = f"p(x | {words(name)})"
                rows.append((left, f"{over(top, bottom)} = {value}"))
            source = f"scores {calibration_text(feature)}" if isinstance(feature, Scores) else "the logistic model"
            note = Paragraph("Only their ratio matters, so one may be above 1.", quiet=True)
            steps.append((f"Likelihood, up to a common factor, from {source}: {title}", [Equations(rows), note]))
    return steps


def _log_odds_step(analysis: Analysis, model: LogisticModel) -> Step:
    """Return the step that adds up a logistic model's log odds, or a note if it averages over many weights."""
    first, title = analysis.scenario.classes[0], "The logistic model"
    if len(model.weights) > 1:
        text = f"Its probabilities are averaged over {len(model.weights)} draws of the weights, and good to about 0.02."
        return title, [Paragraph(text)]
    intercept, *slopes = model.weights[0]
    codes = np.array([[each.code(analysis.case.observed[each.name])] for each in model.variables])
    x = with_indicators(codes, model.outcomes)[:, 0].tolist()
    products = [
        factor(number(slope)) + " × " + factor(entered_text(value)) for slope, value in zip(slopes, x, strict=True)
    ]
    total = number(intercept + float(np.dot(slopes, x)))
    row = "z", f"{' + '.join([number(intercept), *products])} = {total}"
    return f"{title} gives “{first}” the log odds z, and so the probability 1 / (1 + exp(−z))", [Equations([row])]


def _density_steps(analysis: Analysis) -> list[Step]:
    """Return the step that evaluates each class's distribution at x, if one such variable alone is observed."""
    (name, x), *others = analysis.scenario.observation.items()
    if others or not isinstance(feature := feature_of(analysis.scenario, name), Distribution):
        return []
    rows = []
    for k, density in enumerate(feature.per_class):
        fields = as_builtins(density)
        parameters = [f"{words(key)} = {entered_text(value)}" for key, value in fields.items() if type(value) is float]
        arguments = entered_text(x)
        if parameters:
            arguments += "; " + ", ".join(parameters)
        call = f"{words(fields['family'])}({arguments})"
        value = from_log(analysis.case.log_likelihoods[k])
        rows.append((f"p(x | {words(analysis.scenario.classes[k])})", f"{call} = {value}"))
    return [("Likelihood: each class's distribution at x", [Equations(rows)])]


def _threshold_steps(analysis: Analysis) -> list[Step]:
    """Return the step that derives each threshold, for two classes with densities along one number.

    Two actions have the same risk where the likelihood ratio equals the inverse ratio of the classes' (gap in loss ×
    prior).
    """
    line, policy, priors = analysis.rule.line, analysis.policy, analysis.scenario.priors
    if (
        line is None
        or not line.has_densities
        or len(priors) != 2
        or not all(priors)
        or policy.confidence_level is not None
        or policy.adjustment is not None
    ):
        return []
    first, second = (f"p(x | {words(name)})" for name in analysis.scenario.classes)
    ties = []
    rows, thresholds = [], distinct_texts([each.at for each in line.thresholds], line.spread)
    for threshold, (cut, jumps) in zip(thresholds, cuts_at_thresholds(line, analysis.odds_cuts), strict=True):
        if cut is not None and not jumps:
            loss_gaps = np.abs(policy.priced_losses[:, cut.above] - policy.priced_losses[:, cut.below]).tolist()
            bottom, top = (
                entered_text(round_significant(gap)) + " × " + entered_text(prior)
                for gap, prior in zip(loss_gaps, priors, strict=True)
            )
            ratio = number(cut.likelihood_ratio(analysis.log_priors, 0))
            fraction = over(top, bottom)
            where = f"{words(', which holds at ')}x = {threshold}"
            rows.append((over(first, second), f"{fraction} = {ratio}{where}"))
            ties.append(f"At {threshold}, “{policy.actions[cut.below]}” ties with “{policy.actions[cut.above]}”.")
    title = "Thresholds: two actions tie where the likelihood ratio equals this ratio of (extra loss × prior)"
    note = " ".join([*ties, "A class's extra loss is the gap between what the two actions cost for that class."])
    return [(title, [Equations(rows), Paragraph(note, quiet=True)])] if rows else []


def _bayes_steps(analysis: Analysis) -> list[Step]:
    """Return the steps of Bayes' rule: prior × likelihood, the evidence and, if they exist, the posteriors."""
    scenario, case = analysis.scenario, analysis.case
    names = [words(name) for name in scenario.classes]
    joint = [from_log(value) for value in case.log_joint]
    evidence = from_log(case.log_evidence)
    products = [
        (
            f"P({name}) p(x | {name})",
            f"{entered_text(prior)} × {from_log(likelihood)} = {product}",
        )
        for name, prior, likelihood, product in zip(names, scenario.priors, case.log_likelihoods, joint, strict=True)
    ]
    steps: list[Step] = [
        ("Prior × likelihood", [Equations(products)]),
        ("Evidence: their sum", [Equations([("p(x)", f"{' + '.join(joint)} = {evidence}")])]),
    ]
    if case.impossible:
        return steps
    posteriors = [
        (
            f"P({name} | x)",
            f"{over(top, evidence)} = {probability(p, 4)}",
        )
        for name, top, p in zip(names, joint, case.posteriors, strict=True)
    ]
    limit = ", as a limit, since a density is infinite here" if case.log_evidence == np.inf else ""
    return [*steps, (f"Posterior: each product over the evidence{limit}", [Equations(posteriors)])]


def _update_step(before: Case, after: Case) -> Step:
    """Return the step that applies Bayes' rule to one more variable, with the last posteriors as its priors."""
    *earlier, new = map(words, after.observed)
    still_possible = before.log_posteriors > -np.inf
    log_likelihoods = after.log_likelihoods - np.where(still_possible, before.log_likelihoods, 0.0)
    evidence = from_log(after.log_evidence - before.log_evidence)
    products = [
        probability(prior, 4) + " × " + from_log(log_likelihood) if possible else "0"
        for prior, log_likelihood, possible in zip(before.posteriors, log_likelihoods, still_possible, strict=True)
    ]
    given = " | " + ", ".join(earlier) if earlier else ""
    rows = [(f"p({new}{given})", f"{' + '.join(products)} = {evidence}")]
    for name, product, posterior in zip(after.model.classes, products, after.posteriors, strict=True):
        left = f"P({words(name)} | {', '.join([*earlier, new])})"
        fraction = over(product, evidence)
        rows.append((left, f"{fraction} = {probability(posterior, 4)}"))
    name, value = list(after.observed.items())[-1]
    start = "belief so far" if earlier else "prior"
    return f"After {name} = {entered_text(value)}: {start} × likelihood, over their sum", [Equations(rows)]


def risk_step(analysis: Analysis) -> Step:
    """Return the step that computes each action's risk, as the sum over the classes of loss × posterior."""
    case, wording = analysis.case, terms(analysis.scenario)
    posteriors = [probability(p, 4) for p in case.posteriors]
    given = " | x" if case.observed else ""
    rows = []
    for action, column, risk in zip(
        analysis.policy.actions, analysis.policy.typical_losses.T, case.risks, strict=False
    ):
        payoffs = [entered_text(float(value)) for value in wording.sign * column]
        factors = [factor(text) for text in payoffs]
        total = " + ".join(f"{factor} × {p}" for factor, p in zip(factors, posteriors, strict=True))
        left = f"{wording.symbol}({words(action)}{given})"
        rows.append((left, f"{total} = {number(wording.shown(risk))}"))
    belief = "posterior" if case.observed else "prior"
    return (
        f"{wording.heading} of each action: {wording.payoff}{cap_price_suffix(analysis.policy)} × {belief}, summed",
        [Equations(rows)],
    )


def frequency_sentences(analysis: Analysis, rule: DiscreteRule, outcome: int, frequencies: Frequencies) -> list[str]:
    """Return sentences that explain Bayes' rule for one outcome, as counts in an imagined population."""
    classes, observation = analysis.scenario.classes, f"{rule.name} = {rule.feature.outcomes[outcome]}"
    counts, totals = frequencies.counts[:, outcome], frequencies.counts.sum(axis=1)
    first = f"{totals[0]:,} are {classes[0]}, and {counts[0]:,} of those have {observation}"
    sentences = [f"Of {frequencies.population:,} cases, {first}."]
    sentences += [f"{totals[k]:,} are {classes[k]}, and {counts[k]:,} of those do." for k in range(1, len(classes))]
    if not rule.joint[:, outcome].any():
        return [*sentences, "That outcome is impossible."]
    posteriors = rule.outcome_beliefs.posteriors[:, outcome]
    shares = join_words([f"{count:,} are {name}" for count, name in zip(counts, classes, strict=True)])
    exact = f"P({classes[0]} | {rule.feature.outcomes[outcome]}) = {probability(posteriors[0])}"
    return [*sentences, f"So of the {counts.sum():,} with {observation}, {shares}. Before rounding, {exact}."]
