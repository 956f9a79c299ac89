"""Derives where the best action changes between two classes: as a posterior, a likelihood ratio and a value of x."""

from collections.abc import Sequence

from bayesdec_gui.display.document import Block, Equations, Paragraph, Step
from bayesdec_gui.display.formats import distinct_texts, number
from bayesdec_gui.display.notation.templates import equation, maths, with_numbers
from bayesdec_gui.display.notation.tree import Equation, joined, numeral, rounded, rounded_exp, rounded_probability
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.terms import Terms
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.odds import OddsCut
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.steps.break_evens import BreakEven, Crossing, Method, break_evens

_POSTERIOR = "d₂ / (d₁ + d₂)"
_RATIO = "p P(C₂) / ((1 − p) P(C₁))"
_ROOTS: dict[Method, str] = {
    "exponential": "(ln(λ₁ / λ₂) − ln t) / (λ₁ − λ₂)",
    "poisson": "(ln t + λ₁ − λ₂) / ln(λ₁ / λ₂)",
    "equal sds": "(μ₁ + μ₂) / 2 + σ₁² ln t / (μ₁ − μ₂)",
    "quadratic": "(−b ± √(b² − a c)) / a",
}
_COEFFICIENTS = {
    "a": "1 / σ₂² − 1 / σ₁²",
    "b": "μ₁ / σ₁² − μ₂ / σ₂²",
    "c": "μ₂² / σ₂² − μ₁² / σ₁² + 2 ln(σ₂ / σ₁) − 2 ln t",
}
_PARAMETERS = {"μ": "mean", "σ": "sd", "λ": "rate"}


def threshold_step(rule: Rule, cuts: Sequence[OddsCut], subject: int, wording: Terms) -> Step:
    """Return the step that derives some of a rule's cuts on the odds, in terms of the `subject` class's posterior."""
    working, actions = break_evens(rule, cuts, subject), rule.policy.actions
    blocks = _in_symbols(rule, working, subject, wording)
    for each in working:
        rows = _in_numbers(rule, each, subject)
        blocks += [Paragraph(f"Between “{actions[each.below]}” and “{actions[each.above]}”:"), Equations(rows)]
    if rule.line is not None and rule.line.is_discrete and any(each.crossing for each in working):
        blocks.append(Paragraph("A count is whole, so the action changes at the first count above each solution."))
    return "Thresholds: where the best action changes", blocks


def _in_symbols(rule: Rule, working: Sequence[BreakEven], subject: int, wording: Terms) -> list[Block]:
    """Return the sentences that name the symbols, and the formulas that any of the break-evens needs."""
    first, second = rule.model.classes[subject], rule.model.classes[1 - subject]
    text = f"Call “{first}” class 1 and “{second}” class 2, and let p be the posterior of class 1."
    rows = []
    if any(each.gaps for each in working):
        prices = "" if rule.policy.adjustment is None else ", once the limits' prices are included"
        text += f" Let d₁ and d₂ be the gaps between two actions' {wording.payoff} entries in the two classes{prices}."
        text += " The actions are equally good where the gaps balance."
        rows += [equation("p d₁ = (1 − p) d₂"), equation("p = {}", maths(_POSTERIOR))]
    if not all(each.gaps for each in working):
        text += " Rejecting starts or stops where the larger posterior equals the confidence level."
    if any(each.log_ratio is not None for each in working):
        text += " Bayes' rule turns p into a likelihood ratio t."
        rows.append(equation("t = p(x | C₁) / p(x | C₂) = {}", maths(_RATIO)))
    for method in dict.fromkeys(each.crossing.method for each in working if each.crossing is not None):
        if method == "search":
            text += " The values of x with that ratio are found numerically."
            continue
        if method == "quadratic":
            rows.append(equation("a x² + 2 b x + c = 0"))
            rows += [Equation(maths(name), maths(formula)) for name, formula in _COEFFICIENTS.items()]
        rows.append(equation("x = {}", maths(_ROOTS[method])))
    return [Paragraph(text), *([Equations(rows)] if rows else [])]


def _in_numbers(rule: Rule, working: BreakEven, subject: int) -> list[Equation]:
    """Return the posterior, the likelihood ratio and the values of x at one break-even."""
    p, rest = map(rounded_probability, working.posteriors)
    rows = [equation("p = {}", p)]
    if working.gaps is not None:
        rows = [_worked("p", _POSTERIOR, dict(zip(("d₁", "d₂"), working.gaps, strict=True)), p)]
    if working.log_ratio is not None:
        t, priors = rounded_exp(working.log_ratio), rule.model.priors
        rows.append(
            _worked("t", _RATIO, {"p": p, "1 − p": rest, "P(C₁)": priors[subject], "P(C₂)": priors[1 - subject]}, t)
        )
        if working.crossing is not None:
            assert isinstance(rule.line, DensityRule)
            rows += _crossing_rows(rule.line, working.crossing, subject, t)
    return rows


def _crossing_rows(line: DensityRule, crossing: Crossing, subject: int, t: Tree) -> list[Equation]:
    """Return the lines that solve for the values of x at which the likelihood ratio is t."""
    # Four digits are too few where the classes are narrow and far from 0.
    texts = zip(map(number, crossing.roots), distinct_texts(crossing.roots, line.spread), strict=True)
    roots = [numeral(max(pair, key=len)) for pair in texts]
    if crossing.method == "search":
        return [equation("x = {}", joined("or", roots))]
    values = {"t": t}
    for index, density in zip("₁₂", (line.densities[subject], line.densities[1 - subject]), strict=True):
        values |= {sign + index: getattr(density, key) for sign, key in _PARAMETERS.items() if hasattr(density, key)}
    if (quadratic := crossing.quadratic) is None:
        left, right = _worked("x", _ROOTS[crossing.method], values, roots[0])
        is_possible = crossing.roots[0] >= line.densities[0].support[0]
        return [Equation(left, right if is_possible else maths("{}, 'which is below every possible x'", right))]
    rows = [
        _worked(name, formula, values, rounded(getattr(quadratic, name))) for name, formula in _COEFFICIENTS.items()
    ]
    if not roots:
        return [*rows, equation("b² − a c = {} < 0, 'so no x has this ratio'", rounded(quadratic.discriminant))]
    return [*rows, equation("x = {}", joined("or", roots))]


def _worked(symbol: str, formula: str, values: dict[str, Tree], result: Tree) -> Equation:
    return equation("{} = {} = {}", maths(symbol), with_numbers(maths(formula), values), result)
