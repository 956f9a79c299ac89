"""Works out each question of an exercise, first in symbols and then in numbers."""

import math
from itertools import product

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.density_rule import DensityRule
from bayesdec_gui.core.decision.odds import OddsCut
from bayesdec_gui.core.exercises.exercise import Answer, Exercise, Topic, line_by_hand
from bayesdec_gui.core.learn.lessons import lesson_of
from bayesdec_gui.core.model.likelihoods.continuous import Normal
from bayesdec_gui.core.model.likelihoods.counts import Poisson
from bayesdec_gui.core.model.likelihoods.density import Density
from bayesdec_gui.core.model.likelihoods.features import Distribution
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.core.model.likelihoods.positive import Exponential
from bayesdec_gui.core.model.scenario import variables
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.util.numerals import round_significant
from bayesdec_gui.text.answer import reason
from bayesdec_gui.text.document import Block, Equations, Grid, Paragraph
from bayesdec_gui.text.equations import Equation, factor, over, root, words
from bayesdec_gui.text.exercises.problem import answer_name
from bayesdec_gui.text.formats import entered_text, from_log, number
from bayesdec_gui.text.learning.steps import lesson_steps
from bayesdec_gui.text.rule import rule_table
from bayesdec_gui.text.steps import risk_step

_FORMULAS = {
    "normal": over("exp(−(x − μ)² / (2 σ²))", f"σ {root('2 π')}"),
    "exponential": "λ exp(−λ x)",
    "poisson": over("exp(x ln λ − λ)", "x!"),
}


def solution_blocks(exercise: Exercise, topic: Topic) -> list[Block]:
    """Return the working for one question, followed by its answers."""
    writers = {
        "posterior": _posterior_blocks,
        "risk": _risk_blocks,
        "error": _error_blocks,
        "estimates": _lesson_blocks,
    }
    working = writers[topic](exercise) if topic in writers else _threshold_blocks(exercise, topic)
    if exercise.answers[topic][0].is_a_count:
        working.append(Paragraph("A count is whole, so the action changes at the first count above each solution."))
    return [*working, Paragraph(f"Answer: {answer_text(exercise, topic)}.", strong=True)]


def answer_text(exercise: Exercise, topic: Topic) -> str:
    """Return all that a marker needs of one question's answer."""
    parts = [f"{_short_name(exercise, each)} {number(each.value, each.digits + 1)}" for each in exercise.answers[topic]]
    if topic == "risk":
        parts.append(f"choose “{exercise.analysis.policy.actions[exercise.analysis.case.action]}”")
    return "; ".join(parts)


def _short_name(exercise: Exercise, answer: Answer) -> str:
    """Return the words before an answer's number, short enough to mark by."""
    if answer.quantity == "x":
        return f"{exercise.scenario.features[0].label} ="
    names = {"break-even": "p =", "likelihood ratio": "t =", "error": "P(error) =", "ml": "ML", "map": "MAP"}
    return names.get(answer.quantity) or f"{answer_name(exercise, answer)} is"


def _n(value: float) -> str:
    return factor(number(value))


def _density_at(density: Density, x: float) -> str:
    """Write a density's formula with the numbers in it."""
    if isinstance(density, Normal):
        exponent = f"({entered_text(x)} − {factor(density.mean)})² / (2 × {factor(density.sd)}²)"
        return over(f"exp(−{exponent})", f"{factor(density.sd)} × {root('2 π')}")
    if isinstance(density, Exponential):
        return f"{factor(density.rate)} exp(−{factor(density.rate)} × {factor(x)})"
    assert isinstance(density, Poisson)
    return over(f"exp({factor(x)} ln {factor(density.rate)} − {factor(density.rate)})", f"{factor(x)}!")


def _likelihood_blocks(analysis: Analysis) -> tuple[list[Block], list[list[str]]]:
    """Return the working for the likelihoods that have a formula, and each class's factor from each feature."""
    scenario, rows, factors = analysis.scenario, list[Equation](), []
    for feature in scenario.features:
        at = {each.name: scenario.observation[each.name] for each in feature.variables}
        values = list(map(from_log, analysis.rule.case(at).log_likelihoods))
        factors.append(values)
        x = words(feature.label) if len(scenario.features) > 1 else "x"
        lefts = [f"p({x} | {words(name)})" for name in scenario.classes]
        if isinstance(feature, Gaussian):
            front = "2 π" if len(at) == 2 else root("2 π")
            rows += [(f"p({x} | C)", over("exp(−q / 2)", f"{front} {root('|Σ|')}")), ("q", "(x − μ)ᵀ Σ⁻¹ (x − μ)")]
            for left, model, value in zip(lefts, feature.per_class, values, strict=True):
                offset = np.subtract(list(at.values()), model.mean)
                distance, size = offset @ np.linalg.solve(model.covariance, offset), np.linalg.det(model.covariance)
                rows.append((left, f"{over(f'exp(−{_n(distance)} / 2)', f'{front} × {root(_n(size))}')} = {value}"))
        elif isinstance(feature, Distribution) and all(each.family() in _FORMULAS for each in feature.per_class):
            rows += [(f"p({x} | C)", _FORMULAS[name]) for name in dict.fromkeys(d.family() for d in feature.per_class)]
            for left, density, value in zip(lefts, feature.per_class, values, strict=True):
                rows.append((left, f"{_density_at(density, float(at[feature.name]))} = {value}"))
    return [Equations(rows)] if rows else [], [list(each) for each in zip(*factors, strict=True)]


def _posterior_blocks(exercise: Exercise) -> list[Block]:
    scenario, case = exercise.scenario, exercise.analysis.case
    blocks, factors = _likelihood_blocks(exercise.analysis)
    names, joint = list(map(words, scenario.classes)), list(map(from_log, case.log_joint))
    evidence = from_log(case.log_evidence)
    rows: list[Equation] = [("P(C | x)", over("P(C) p(x | C)", "p(x)")), ("p(x)", "∑ P(C) p(x | C)")]
    for name, prior, likelihoods, value in zip(names, scenario.priors, factors, joint, strict=True):
        rows.append((f"P({name}) p(x | {name})", f"{' × '.join([factor(prior), *likelihoods])} = {value}"))
    rows.append(("p(x)", f"{' + '.join(joint)} = {evidence}"))
    for name, value, posterior in zip(names, joint, case.posteriors, strict=True):
        rows.append((f"P({name} | x)", f"{over(value, evidence)} = {number(posterior)}"))
    return [*blocks, Equations(rows)]


def _risk_blocks(exercise: Exercise) -> list[Block]:
    analysis, wording = exercise.analysis, terms(exercise.scenario)
    needs_posteriors = "posterior" not in exercise.topics and exercise.scenario.features
    (numbers,) = risk_step(analysis)[1]
    assert isinstance(numbers, Equations)
    formula = f"{wording.symbol}(α | x)", f"∑ {words(wording.payoff)}(C, α) P(C | x)"
    decision = f"Choose “{analysis.policy.actions[analysis.case.action]}”. {reason(analysis)}"
    blocks = _posterior_blocks(exercise) if needs_posteriors else []
    return [*blocks, Equations([formula, *numbers.rows]), Paragraph(decision)]


def _threshold_blocks(exercise: Exercise, topic: Topic) -> list[Block]:
    (analysis, cuts), k = exercise.cuts(topic), exercise.subject
    scenario, line = exercise.scenario, line_by_hand(analysis)
    first, second = scenario.classes[k], scenario.classes[1 - k]
    opening = f"Call “{first}” class 1 and “{second}” class 2, and let p be the posterior of class 1."
    symbols: list[Equation] = []
    if analysis.policy.confidence_level is None:
        opening += (
            f" Two actions are equally good where p d₁ = (1 − p) d₂, with d₁ and d₂ the gaps between their "
            f"{terms(scenario).payoff} entries in the two classes."
        )
        symbols.append(("p", over("d₂", "d₁ + d₂")))
    if scenario.features:
        opening += " Bayes' rule turns that into a likelihood ratio t."
        symbols.append(("t", f"{over('p(x | C₁)', 'p(x | C₂)')} = {over('p P(C₂)', '(1 − p) P(C₁)')}"))
    if line is not None:
        symbols += _solution_for_x(line, k, None)
    blocks: list[Block] = [Paragraph(opening), *([Equations(symbols)] if symbols else [])]
    for cut in cuts:
        pair = (analysis.policy.actions[a] for a in (cut.below, cut.above)[:: -1 if k else 1])
        blocks += [Paragraph("Between “{}” and “{}”:".format(*pair)), Equations(_cut_rows(analysis, cut, k, line))]
    return [*blocks, *(rule_table(analysis, shares=False) if line is not None else [])]


def _cut_rows(analysis: Analysis, cut: OddsCut, k: int, line: DensityRule | None) -> list[Equation]:
    """Return the posterior, the likelihood ratio and the x at one cut, in numbers."""
    policy, priors, p = analysis.policy, analysis.scenario.priors, _n(cut.posteriors[k])
    rows: list[Equation] = [("p", p)]
    if policy.confidence_level is None or policy.reject not in (cut.below, cut.above):
        gaps = np.abs(policy.typical_losses[:, cut.above] - policy.typical_losses[:, cut.below])
        own, other = (factor(round_significant(gaps[each], 12)) for each in (k, 1 - k))
        rows = [("p", f"{over(other, f'{own} + {other}')} = {p}")]
    if analysis.scenario.features:
        ratio = cut.likelihood_ratio(analysis.rule.model.log_priors, k)
        top, bottom = f"{p} × {factor(priors[1 - k])}", f"{_n(cut.posteriors[1 - k])} × {factor(priors[k])}"
        rows.append(("t", f"{over(top, bottom)} = {number(ratio)}"))
        if line is not None:
            rows += _solution_for_x(line, k, ratio)
    return rows


def _solution_for_x(line: DensityRule, k: int, ratio: float | None) -> list[Equation]:
    """Solve p(x|C₁) / p(x|C₂) = t for x: in symbols if `ratio` is None, and otherwise in numbers for that t."""
    one, other = line.densities[k], line.densities[1 - k]
    t, log_ratio = ("t", 0.0) if ratio is None else (_n(ratio), math.log(ratio))

    def written(symbols: str, *values: float) -> list[str]:
        return symbols.split() if ratio is None else list(map(factor, values))

    def solved(formula: str, value: float) -> str:
        return formula if ratio is None else f"{formula} = {number(value)}"

    if isinstance(one, Exponential | Poisson) and isinstance(other, Exponential | Poisson):
        first, second = written("λ₁ λ₂", one.rate, other.rate)
        log_rates, gap = math.log(one.rate / other.rate), one.rate - other.rate
        if isinstance(one, Poisson):
            formula = over(f"ln {t} + {first} − {second}", f"ln({first} / {second})")
            return [("x", solved(formula, (log_ratio + gap) / log_rates))]
        formula = over(f"ln({first} / {second}) − ln {t}", f"{first} − {second}")
        return [("x", solved(formula, (log_rates - log_ratio) / gap))]
    assert isinstance(one, Normal) and isinstance(other, Normal)
    m1, m2, s1, s2 = written("μ₁ μ₂ σ₁ σ₂", one.mean, other.mean, one.sd, other.sd)
    if one.sd == other.sd:
        formula = f"{over(f'{m1} + {m2}', '2')} + {over(f'{s1}² × ln {t}', f'{m1} − {m2}')}"
        return [("x", solved(formula, (one.mean + other.mean) / 2 + one.sd**2 * log_ratio / (one.mean - other.mean)))]
    a, b = 1 / other.sd**2 - 1 / one.sd**2, one.mean / one.sd**2 - other.mean / other.sd**2
    c = (other.mean / other.sd) ** 2 - (one.mean / one.sd) ** 2 + 2 * (math.log(other.sd / one.sd) - log_ratio)
    squares = f"{over(f'{m2}²', f'{s2}²')} − {over(f'{m1}²', f'{s1}²')}"
    rows = [
        ("a", solved(f"{over('1', f'{s2}²')} − {over('1', f'{s1}²')}", a)),
        ("b", solved(f"{over(m1, f'{s1}²')} − {over(m2, f'{s2}²')}", b)),
        ("c", solved(f"{squares} + 2 ln({s2} / {s1}) − 2 ln {t}", c)),
    ]
    if ratio is None:
        return [("a x² + 2 b x + c", "0"), *rows, ("x", over(f"−b ± {root('b² − a c')}", "a"))]
    if b * b < a * c:
        return [*rows, ("b² − a c", f"{number(b * b - a * c)} < 0, {words('so no x has this ratio')}")]
    roots = sorted((-b + side * math.sqrt(b * b - a * c)) / a for side in (-1, 1))
    return [*rows, ("x", words(" or ").join(map(number, roots)))]


def _tail(density: Density, low: float, high: float) -> str:
    """Write the probability of an interval under a normal, an exponential or a Poisson."""
    if isinstance(density, Normal):
        below = [f"Φ({number((end - density.mean) / density.sd)})" for end in (low, high)]
        top = "1" if high == math.inf else below[1]
        return top if low == -math.inf else f"({top} − {below[0]})"
    if isinstance(density, Exponential):
        top = "1" if low <= 0 else f"exp(−{_n(density.rate * low)})"
        return top if high == math.inf else f"({top} − exp(−{_n(density.rate * high)}))"
    top = "1" if high == math.inf else f"F({math.floor(high)})"
    return top if low < 0 else f"({top} − F({math.floor(low)}))"


def _error_blocks(exercise: Exercise) -> list[Block]:
    analysis, scenario = exercise.analysis, exercise.scenario
    class_of, actions, rows, total = (
        analysis.losses.class_map.class_of,
        analysis.policy.actions,
        list[Equation](),
        list[str](),
    )

    def mistaken(action: int) -> list[int]:
        named = class_of[action] if 0 <= action < len(class_of) else None
        return [] if named is None else [k for k in range(len(scenario.classes)) if k != named]

    def add(k: int, where: str, working: str, value: float) -> None:
        total.append(number(value))
        rows.append(
            (
                f"P({words(scenario.classes[k])}, {words(where)})",
                f"{factor(scenario.priors[k])} × {working} = {total[-1]}",
            )
        )

    if (line := line_by_hand(analysis)) is not None:
        for region in line.regions:
            for k in mistaken(region.action):
                add(k, actions[region.action], _tail(line.densities[k], region.low, region.high), region.joint[k])
        notes = {"normal": " Φ is the standard normal CDF, taken at (x − μ) / σ.", "poisson": " F is the class's CDF."}
        rule, note = rule_table(analysis, shares=False), notes.get(line.densities[0].family(), "")
    else:
        names, decided, note = [each.name for each in variables(scenario)], [], ""
        for outcomes in product(*(each.outcomes for each in variables(scenario))):
            case = analysis.rule.case(dict(zip(names, outcomes, strict=True)))
            if not case.impossible:
                decided.append((*outcomes, actions[case.action], *map(from_log, case.log_joint)))
            for k in mistaken(case.action):
                add(k, ", ".join(outcomes), from_log(case.log_likelihoods[k]), math.exp(case.log_joint[k]))
        rule = [Grid(decided, (*names, "best action", *(f"P({name}, x)" for name in scenario.classes)), len(names) + 1)]
    error = number(exercise.answers["error"][0].value)
    formula = f"P({words('error')})", f"∑ P(C) P({words('x is assigned to another class')} | C)"
    sums = (formula[0], f"{' + '.join(total)} = {error}" if 1 < len(total) <= 6 else error)
    return [Paragraph(f"The best rule is as follows.{note}"), *rule, Equations([formula, *rows, sums])]


def _lesson_blocks(exercise: Exercise) -> list[Block]:
    assert exercise.scenario.learning is not None
    steps = lesson_steps(lesson_of(exercise.scenario.learning))
    return [block for title, body in steps for block in (Paragraph(f"{title}."), *body)]
