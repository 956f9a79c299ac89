"""Writes out the worked steps from the priors to the action, with the user's own numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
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
from bayesdec_gui.core.model.likelihoods.scores import Isotonic, Scores
from bayesdec_gui.core.model.scenario import feature_of
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.util.numerals import round_significant
from bayesdec_gui.text import document
from bayesdec_gui.text.answer import cap_price_suffix, observed_text, reason
from bayesdec_gui.text.data import calibration_text
from bayesdec_gui.text.document import Block, Equations, Heading, Paragraph
from bayesdec_gui.text.formats import distinct_texts, entered_text, from_log, join_words, number, probability

Step = tuple[str, Block]
"""The title and the body of one worked step."""


@dataclass(frozen=True)
class Notation:
    """Says how to write the parts of an equation, in plain text or in LaTeX."""

    name: Callable[[str], str]
    """Converts a name, or any other words, for use inside an equation."""
    number: Callable[[str], str]
    """Converts a number that is already formatted as text."""
    given: str
    """The bar of a conditional probability."""
    times: str
    fraction: str
    """A format string that takes the numerator and the denominator."""
    bracket: str = "{}"
    """A format string that wraps a product inside a fraction."""


PLAIN = Notation(str, str, " | ", " × ", "{} / {}", "({})")
LATEX = Notation(
    lambda name: rf"\text{{{document.latex_text(name)}}}",
    document.latex_number,
    r" \mid ",
    r" \times ",
    r"\frac{{{}}}{{{}}}",
)


def steps_text(analysis: Analysis) -> str:
    """Return the worked steps as plain text."""
    return document.as_text(step_blocks(analysis))


def steps_latex(analysis: Analysis) -> str:
    """Return the worked steps as LaTeX."""
    return document.as_latex(step_blocks(analysis, LATEX))


def step_blocks(analysis: Analysis, notation: Notation = PLAIN) -> list[Block]:
    """Return the numbered steps: likelihoods, Bayes' rule, each action's risk, the decision and the thresholds."""
    scenario, case = analysis.scenario, analysis.case
    steps = [*_density_steps(analysis, notation), *_bayes_steps(analysis, notation)] if scenario.observation else []
    if not case.has_evidence:
        steps = [*_classifier_steps(analysis, notation), *steps]
    elif len(scenario.observation) > 1 and math.isfinite(case.log_evidence):
        steps = [_update_step(before, after, notation) for before, after in pairwise(case.stages)]
    if not case.impossible:
        steps.append(_risk_step(analysis, notation))
    verdict = "impossible" if case.impossible else analysis.policy.actions[case.action]
    steps.append((f"Decision: {verdict}", Paragraph(reason(analysis))))
    steps += _threshold_steps(analysis, notation)
    blocks: list[Block] = []
    if scenario.observation:
        blocks.append(Paragraph(f"The observation x is {observed_text(scenario)}. Results are shown to 4 digits."))
    for position, (title, body) in enumerate(steps, start=1):
        blocks += [Heading(f"{position}. {title}"), body]
    return blocks


def _classifier_steps(analysis: Analysis, notation: Notation) -> list[Step]:
    """Return the steps that turn each classifier's output into likelihoods, or say why it is marginalised."""
    steps: list[Step] = []
    for feature in (each for each in analysis.scenario.features if isinstance(each, Classifier)):
        observed = {name: value for name, value in analysis.case.observed.items() if name in feature.names}
        likelihoods = np.exp(analysis.rule.case(observed).log_likelihoods)
        if len(observed) < len(feature.names):
            title = "Scores" if isinstance(feature, Scores) else "The logistic model's inputs"
            steps.append((title, Paragraph("They count only if every one is given, so they are marginalised.")))
        elif likelihoods.any():
            if isinstance(feature, LogisticModel):
                steps.append(_log_odds_step(analysis, feature, notation))
            if isinstance(feature, Scores) and isinstance(feature.calibration, Isotonic):
                title = "the share of each class's cases in this score's step"
                denominators = np.sum(feature.calibration.counts, axis=1)
            else:
                title = "each probability over the prior that it assumes"
                denominators = np.array(feature.priors)
            rows = []
            for name, likelihood, denominator in zip(analysis.scenario.classes, likelihoods, denominators, strict=True):
                top, bottom, value = (
                    notation.number(number(each)) for each in (likelihood * denominator, denominator, likelihood)
                )
                left = f"p(x{notation.given}{notation.name(name)})"
                rows.append((left, f"{notation.fraction.format(top, bottom)} = {value}"))
            source = f"scores {calibration_text(feature)}" if isinstance(feature, Scores) else "the logistic model"
            steps.append((f"Likelihood, up to a common factor, from {source}: {title}", Equations(rows)))
    return steps


def _log_odds_step(analysis: Analysis, model: LogisticModel, notation: Notation) -> Step:
    """Return the step that adds up a logistic model's log odds, or a note if it averages over many weights."""
    first, title = analysis.scenario.classes[0], "The logistic model"
    if len(model.weights) > 1:
        text = f"Its probabilities are averaged over {len(model.weights)} draws of the weights, and good to about 0.02."
        return title, Paragraph(text)
    intercept, *slopes = model.weights[0]
    codes = np.array([[each.code(analysis.case.observed[each.name])] for each in model.variables])
    x = with_indicators(codes, model.outcomes)[:, 0].tolist()
    products = [
        _factor(number(slope), notation) + notation.times + _factor(entered_text(value), notation)
        for slope, value in zip(slopes, x, strict=True)
    ]
    total = notation.number(number(intercept + float(np.dot(slopes, x))))
    row = "z", f"{' + '.join([notation.number(number(intercept)), *products])} = {total}"
    return f"{title} gives “{first}” the log odds z, and so the probability 1 / (1 + exp(−z))", Equations([row])


def _factor(text: str, notation: Notation) -> str:
    """Write a number as a factor of a product, in brackets if it is negative."""
    return notation.number(f"({text})" if text.startswith("−") else text)


def _density_steps(analysis: Analysis, notation: Notation) -> list[Step]:
    """Return the step that evaluates each class's distribution at x, if one such variable alone is observed."""
    (name, x), *others = analysis.scenario.observation.items()
    if others or not isinstance(feature := feature_of(analysis.scenario, name), Distribution):
        return []
    rows = []
    for k, density in enumerate(feature.per_class):
        fields = as_builtins(density)
        parameters = [
            f"{notation.name(key)} = {notation.number(entered_text(value))}"
            for key, value in fields.items()
            if type(value) is float
        ]
        arguments = notation.number(entered_text(x))
        if parameters:
            arguments += "; " + ", ".join(parameters)
        call = f"{notation.name(fields['family'])}({arguments})"
        value = notation.number(from_log(analysis.case.log_likelihoods[k]))
        rows.append((f"p(x{notation.given}{notation.name(analysis.scenario.classes[k])})", f"{call} = {value}"))
    return [("Likelihood: each class's distribution at x", Equations(rows))]


def _threshold_steps(analysis: Analysis, notation: Notation) -> list[Step]:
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
    first, second = (f"p(x{notation.given}{notation.name(name)})" for name in analysis.scenario.classes)
    rows, thresholds = [], distinct_texts([each.at for each in line.thresholds], line.spread)
    for threshold, (cut, jumps) in zip(thresholds, cuts_at_thresholds(line, analysis.odds_cuts), strict=True):
        if cut is not None and not jumps:
            loss_gaps = np.abs(policy.priced_losses[:, cut.above] - policy.priced_losses[:, cut.below]).tolist()
            bottom, top = (
                notation.number(entered_text(round_significant(gap)))
                + notation.times
                + notation.number(entered_text(prior))
                for gap, prior in zip(loss_gaps, priors, strict=True)
            )
            ratio = notation.number(number(cut.likelihood_ratio(analysis.log_priors, 0)))
            fraction = notation.fraction.format(*(notation.bracket.format(each) for each in (top, bottom)))
            where = f"{notation.name(', which holds at ')}x = {notation.number(threshold)}"
            rows.append((notation.fraction.format(first, second), f"{fraction} = {ratio}{where}"))
    title = "Thresholds: where the likelihood ratio balances each class's gap in loss × its prior"
    return [(title, Equations(rows))] if rows else []


def _bayes_steps(analysis: Analysis, notation: Notation) -> list[Step]:
    """Return the steps of Bayes' rule: prior × likelihood, the evidence and, if they exist, the posteriors."""
    scenario, case = analysis.scenario, analysis.case
    names = [notation.name(name) for name in scenario.classes]
    joint = [notation.number(from_log(value)) for value in case.log_joint]
    evidence = notation.number(from_log(case.log_evidence))
    products = [
        (
            f"P({name}) p(x{notation.given}{name})",
            f"{notation.number(entered_text(prior))}{notation.times}"
            f"{notation.number(from_log(likelihood))} = {product}",
        )
        for name, prior, likelihood, product in zip(names, scenario.priors, case.log_likelihoods, joint, strict=True)
    ]
    steps: list[Step] = [
        ("Prior × likelihood", Equations(products)),
        ("Evidence: their sum", Equations([("p(x)", f"{' + '.join(joint)} = {evidence}")])),
    ]
    if case.impossible:
        return steps
    posteriors = [
        (
            f"P({name}{notation.given}x)",
            f"{notation.fraction.format(top, evidence)} = {notation.number(probability(p, 4))}",
        )
        for name, top, p in zip(names, joint, case.posteriors, strict=True)
    ]
    limit = ", as a limit, since a density is infinite here" if case.log_evidence == np.inf else ""
    return [*steps, (f"Posterior: each product over the evidence{limit}", Equations(posteriors))]


def _update_step(before: Case, after: Case, notation: Notation) -> Step:
    """Return the step that applies Bayes' rule to one more variable, with the last posteriors as its priors."""
    *earlier, new = map(notation.name, after.observed)
    still_possible = before.log_posteriors > -np.inf
    log_likelihoods = after.log_likelihoods - np.where(still_possible, before.log_likelihoods, 0.0)
    evidence = notation.number(from_log(after.log_evidence - before.log_evidence))
    products = [
        notation.number(probability(prior, 4)) + notation.times + notation.number(from_log(log_likelihood))
        if possible
        else "0"
        for prior, log_likelihood, possible in zip(before.posteriors, log_likelihoods, still_possible, strict=True)
    ]
    given = notation.given + ", ".join(earlier) if earlier else ""
    rows = [(f"p({new}{given})", f"{' + '.join(products)} = {evidence}")]
    for name, product, posterior in zip(after.model.classes, products, after.posteriors, strict=True):
        left = f"P({notation.name(name)}{notation.given}{', '.join([*earlier, new])})"
        fraction = notation.fraction.format(product, evidence)
        rows.append((left, f"{fraction} = {notation.number(probability(posterior, 4))}"))
    name, value = list(after.observed.items())[-1]
    start = "belief so far" if earlier else "prior"
    return f"After {name} = {entered_text(value)}: {start} × likelihood, over their sum", Equations(rows)


def _risk_step(analysis: Analysis, notation: Notation) -> Step:
    """Return the step that computes each action's risk, as the sum over the classes of loss × posterior."""
    case, words = analysis.case, terms(analysis.scenario)
    posteriors = [notation.number(probability(p, 4)) for p in case.posteriors]
    given = f"{notation.given}x" if case.observed else ""
    rows = []
    for action, column, risk in zip(
        analysis.policy.actions, analysis.policy.typical_losses.T, case.risks, strict=False
    ):
        payoffs = [entered_text(float(value)) for value in words.sign * column]
        factors = [_factor(text, notation) for text in payoffs]
        total = " + ".join(f"{factor}{notation.times}{p}" for factor, p in zip(factors, posteriors, strict=True))
        left = f"{words.symbol}({notation.name(action)}{given})"
        rows.append((left, f"{total} = {notation.number(number(words.shown(risk)))}"))
    belief = "posterior" if case.observed else "prior"
    return (
        f"{words.risk.capitalize()} of each action: "
        f"{words.payoff}{cap_price_suffix(analysis.policy)} × {belief}, summed",
        Equations(rows),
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
