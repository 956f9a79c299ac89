"""The worked steps from priors to action, with the user's own numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.case import Case
from bayesdec_gui.core.decision.discrete_rule import DiscreteRule
from bayesdec_gui.core.decision.frequencies import Frequencies
from bayesdec_gui.core.decision.odds import passings
from bayesdec_gui.core.model.converting import as_builtins
from bayesdec_gui.core.model.likelihoods.features import Classifier, Distribution
from bayesdec_gui.core.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.core.model.likelihoods.scores import Isotonic, Scores
from bayesdec_gui.core.model.scenario import feature_of
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.util.numerals import tidy
from bayesdec_gui.text import document
from bayesdec_gui.text.answer import observed_text, reason, with_price
from bayesdec_gui.text.data import calibration_text
from bayesdec_gui.text.document import Block, Equations, Heading, Paragraph
from bayesdec_gui.text.formats import apart, entered, from_log, listed, number, probability


@dataclass(frozen=True)
class Notation:
    name: Callable[[str], str]
    number: Callable[[str], str]
    given: str
    times: str
    fraction: str
    bracket: str = "{}"
    """Around a product inside a fraction."""


PLAIN = Notation(str, str, " | ", " × ", "{} / {}", "({})")
LATEX = Notation(
    lambda name: rf"\text{{{document.latex_text(name)}}}",
    document.latex_number,
    r" \mid ",
    r" \times ",
    r"\frac{{{}}}{{{}}}",
)


def steps_text(analysis: Analysis) -> str:
    return document.as_text(step_blocks(analysis))


def steps_latex(analysis: Analysis) -> str:
    return document.as_latex(step_blocks(analysis, LATEX))


def step_blocks(analysis: Analysis, write: Notation = PLAIN) -> list[Block]:
    scenario, case = analysis.scenario, analysis.case
    steps = [*_densities(analysis, write), *_bayes(analysis, write)] if scenario.observation else []
    if not case.has_evidence:
        steps[:0] = _from_classifiers(analysis, write)
    elif len(scenario.observation) > 1 and math.isfinite(case.log_evidence):
        steps = [_update(before, after, write) for before, after in pairwise(case.stages)]
    if not case.impossible:
        steps.append(_risks(analysis, write))
    verdict = "impossible" if case.impossible else analysis.policy.actions[case.action]
    steps.append((f"Decision: {verdict}", Paragraph(reason(analysis))))
    steps += _thresholds(analysis, write)
    blocks: list[Block] = []
    if scenario.observation:
        blocks.append(Paragraph(f"The observation x is {observed_text(scenario)}. Results are shown to 4 digits."))
    for position, (title, body) in enumerate(steps, start=1):
        blocks += [Heading(f"{position}. {title}"), body]
    return blocks


def _from_classifiers(analysis: Analysis, write: Notation) -> list[tuple[str, Block]]:
    steps: list[tuple[str, Block]] = []
    for feature in (each for each in analysis.scenario.features if isinstance(each, Classifier)):
        seen = {name: value for name, value in analysis.case.observed.items() if name in feature.names}
        likelihoods = np.exp(analysis.rule.case(seen).log_likelihoods)
        if len(seen) < len(feature.names):
            lack = "They count only if every one is given, so they are marginalised."
            steps.append(("Scores" if isinstance(feature, Scores) else "The logistic model's inputs", Paragraph(lack)))
        elif likelihoods.any():
            steps += _log_odds(analysis, feature, write) if isinstance(feature, LogisticModel) else []
            if isinstance(feature, Scores) and isinstance(feature.calibration, Isotonic):
                title, below = (
                    "the share of each class's cases in this score's step",
                    np.sum(feature.calibration.counts, axis=1),
                )
            else:
                title, below = "each probability over the prior that it assumes", np.array(feature.priors)
            texts = [[write.number(number(v)) for v in (p * n, n, p)] for p, n in zip(likelihoods, below, strict=True)]
            rows = [
                (f"p(x{write.given}{write.name(name)})", f"{write.fraction.format(top, bottom)} = {value}")
                for name, (top, bottom, value) in zip(analysis.scenario.classes, texts, strict=True)
            ]
            data_spec = f"scores {calibration_text(feature)}" if isinstance(feature, Scores) else "the logistic model"
            steps.append((f"Likelihood, up to a common factor, from {data_spec}: {title}", Equations(rows)))
    return steps


def _log_odds(analysis: Analysis, model: LogisticModel, write: Notation) -> list[tuple[str, Block]]:
    first, title = analysis.scenario.classes[0], "The logistic model"
    if model.weights[1:]:
        text = f"Its probabilities are averaged over {len(model.weights)} draws of the weights, and good to about 0.02."
        return [(title, Paragraph(text))]
    (intercept, *slopes), x = model.weights[0], [float(analysis.case.observed[name]) for name in model.names]
    products = [
        f"{_factor(number(w), write)}{write.times}{_factor(entered(v), write)}" for w, v in zip(slopes, x, strict=True)
    ]
    total = write.number(number(intercept + float(np.dot(slopes, x))))
    row = "z", f"{' + '.join([write.number(number(intercept)), *products])} = {total}"
    return [(f"{title} gives “{first}” the log odds z, and so the probability 1 / (1 + exp(−z))", Equations([row]))]


def _factor(text: str, write: Notation) -> str:
    return write.number(f"({text})" if text.startswith("−") else text)


def _densities(analysis: Analysis, write: Notation) -> list[tuple[str, Block]]:
    (name, x), *others = analysis.scenario.observation.items()
    if others or not isinstance(feature := feature_of(analysis.scenario, name), Distribution):
        return []
    rows = []
    for k, density in enumerate(feature.per_class):
        given = as_builtins(density)
        parameters = [f"{write.name(key)} = {write.number(entered(v))}" for key, v in given.items() if type(v) is float]
        call = (
            f"{write.name(given['family'])}({write.number(entered(x))}{'; ' * bool(parameters)}{', '.join(parameters)})"
        )
        value = write.number(from_log(analysis.case.log_likelihoods[k]))
        rows.append((f"p(x{write.given}{write.name(analysis.scenario.classes[k])})", f"{call} = {value}"))
    return [("Likelihood: each class's distribution at x", Equations(rows))]


def _thresholds(analysis: Analysis, write: Notation) -> list[tuple[str, Block]]:
    """With two classes, two actions have the same risk at one likelihood ratio."""
    line, policy, priors = analysis.rule.line, analysis.policy, analysis.scenario.priors
    if (
        line is None
        or not line.has_densities
        or len(priors) != 2
        or not all(priors)
        or policy.confidence_level is not None
    ):
        return []
    first, second = (f"p(x{write.given}{write.name(name)})" for name in analysis.scenario.classes)
    rows, places = [], apart([each.at for each in line.thresholds], line.spread)
    for place, (cut, jumps) in zip(places, passings(line, analysis.odds_cuts), strict=True):
        if cut is not None and not jumps:
            stakes = np.abs(policy.priced_losses[:, cut.above] - policy.priced_losses[:, cut.below]).tolist()
            bottom, top = (
                write.number(entered(tidy(stake))) + write.times + write.number(entered(prior))
                for stake, prior in zip(stakes, priors, strict=True)
            )
            ratio = write.number(number(cut.likelihood_ratio(analysis.log_priors, 0)))
            share = write.fraction.format(*(write.bracket.format(each) for each in (top, bottom)))
            where = f"{write.name(', which holds at ')}x = {write.number(place)}"
            rows.append((write.fraction.format(first, second), f"{share} = {ratio}{where}"))
    title = "Thresholds: where the likelihood ratio balances each class's gap in loss × its prior"
    return [(title, Equations(rows))] if rows else []


def _bayes(analysis: Analysis, write: Notation) -> list[tuple[str, Block]]:
    scenario, case = analysis.scenario, analysis.case
    names = [write.name(name) for name in scenario.classes]
    joint = [write.number(from_log(value)) for value in case.log_joint]
    evidence = write.number(from_log(case.log_evidence))
    products = [
        (
            f"P({name}) p(x{write.given}{name})",
            f"{write.number(entered(prior))}{write.times}{write.number(from_log(likelihood))} = {product}",
        )
        for name, prior, likelihood, product in zip(names, scenario.priors, case.log_likelihoods, joint, strict=True)
    ]
    steps: list[tuple[str, Block]] = [
        ("Prior × likelihood", Equations(products)),
        ("Evidence: their sum", Equations([("p(x)", f"{' + '.join(joint)} = {evidence}")])),
    ]
    if case.impossible:
        return steps
    posteriors = [
        (
            f"P({name}{write.given}x)",
            f"{write.fraction.format(top, evidence)} = {write.number(probability(p, 4))}",
        )
        for name, top, p in zip(names, joint, case.posteriors, strict=True)
    ]
    limit = ", as a limit, since a density is infinite here" * (case.log_evidence == np.inf)
    return [*steps, (f"Posterior: each product over the evidence{limit}", Equations(posteriors))]


def _update(before: Case, after: Case, write: Notation) -> tuple[str, Block]:
    """Bayes' rule for one more variable, with the last posteriors as its priors."""
    *earlier, new = map(write.name, after.observed)
    alive = before.log_posteriors > -np.inf
    likelihoods = after.log_likelihoods - np.where(alive, before.log_likelihoods, 0.0)
    evidence = write.number(from_log(after.log_evidence - before.log_evidence))
    products = [
        f"{write.number(probability(prior, 4))}{write.times}{write.number(from_log(likelihood))}" if possible else "0"
        for prior, likelihood, possible in zip(before.posteriors, likelihoods, alive, strict=True)
    ]
    given = write.given + ", ".join(earlier) if earlier else ""
    rows = [(f"p({new}{given})", f"{' + '.join(products)} = {evidence}")]
    for name, product, posterior in zip(after.model.classes, products, after.posteriors, strict=True):
        left = f"P({write.name(name)}{write.given}{', '.join([*earlier, new])})"
        rows.append((left, f"{write.fraction.format(product, evidence)} = {write.number(probability(posterior, 4))}"))
    name, value = list(after.observed.items())[-1]
    start = "belief so far" if earlier else "prior"
    return f"After {name} = {entered(value)}: {start} × likelihood, over their sum", Equations(rows)


def _risks(analysis: Analysis, write: Notation) -> tuple[str, Block]:
    case, words = analysis.case, terms(analysis.scenario)
    posteriors = [write.number(probability(p, 4)) for p in case.posteriors]
    given = f"{write.given}x" * bool(case.observed)
    rows = []
    for action, column, risk in zip(analysis.policy.actions, analysis.policy.priced_losses.T, case.risks, strict=False):
        payoffs = [entered(float(value)) for value in words.sign * column]
        factors = [_factor(text, write) for text in payoffs]
        total = " + ".join(f"{factor}{write.times}{p}" for factor, p in zip(factors, posteriors, strict=True))
        left = f"{words.symbol}({write.name(action)}{given})"
        rows.append((left, f"{total} = {write.number(number(words.sign * risk))}"))
    belief = "posterior" if case.observed else "prior"
    return (
        f"{words.risk.capitalize()} of each action: {words.payoff}{with_price(analysis.policy)} × {belief}, summed",
        Equations(rows),
    )


def frequency_sentences(analysis: Analysis, rule: DiscreteRule, outcome: int, found: Frequencies) -> list[str]:
    classes, shown = analysis.scenario.classes, f"{rule.name} = {rule.feature.outcomes[outcome]}"
    counts, totals = found.counts[:, outcome], found.counts.sum(axis=1)
    first = f"{totals[0]:,} are {classes[0]}, and {counts[0]:,} of those have {shown}"
    sentences = [f"Of {found.population:,} cases, {first}."]
    sentences += [f"{totals[k]:,} are {classes[k]}, and {counts[k]:,} of those do." for k in range(1, len(classes))]
    if not rule.joint[:, outcome].any():
        return [*sentences, "That outcome is impossible."]
    posteriors = rule.outcome_beliefs.posteriors[:, outcome]
    shares = listed([f"{count:,} are {name}" for count, name in zip(counts, classes, strict=True)])
    exact = f"P({classes[0]} | {rule.feature.outcomes[outcome]}) = {probability(posteriors[0])}"
    return [*sentences, f"So of the {counts.sum():,} with {shown}, {shares}. Before rounding, {exact}."]
