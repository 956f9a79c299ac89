"""Puts an observation into each class's density."""

from collections.abc import Sequence

from bayesdec_gui.display.document import Equations, Paragraph, Step
from bayesdec_gui.display.notation.templates import equation, maths, with_numbers
from bayesdec_gui.display.notation.tree import Equation, joined, rounded, rounded_exp
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.likelihoods.density import Density, parameters
from bayesdec_gui.model.likelihoods.features import Distribution, Feature
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.rules.case import Case
from bayesdec_gui.topics.steps.by_hand import normal_terms

_MOST_FEATURES = 10  # the likelihoods of more are given only as their product
_FORMULAS = {
    "normal": "exp(−(x − μ)² / (2 σ²)) / (σ √(2 π))",
    "exponential": "λ exp(−λ x)",
    "poisson": "exp(x ln λ − λ) / x!",
}
_SYMBOLS = {"mean": "μ", "sd": "σ", "rate": "λ"}


def parts_by_feature(case: Case) -> list[tuple[Feature, Case]]:
    """Return each observed feature with the part of the case that it models, or nothing if they are too many."""
    parts = []
    for feature, names in case.model.named_features.features:
        if own := {name: case.observed[name] for name in names if name in case.observed}:
            parts.append((feature, Case(case.model, case.policy, own)))
    return parts if len(parts) <= _MOST_FEATURES else []


def likelihood_steps(case: Case) -> list[Step]:
    """Return the step that evaluates each class's densities at x, or no step if no density is observed."""
    parts, rows, notes = parts_by_feature(case), list[Equation](), []
    for feature, part in parts:
        x = joined(",", part.observed) if len(parts) > 1 else maths("x")
        if isinstance(feature, Distribution):
            rows += _distribution_rows(feature.per_class, part, x)
        elif isinstance(feature, Gaussian) and (gaussian_rows := _gaussian_rows(feature, part, x)):
            rows += gaussian_rows
            if len(part.observed) < len(feature.names):
                notes = [Paragraph("μ and Σ are those of the observed variables alone.", quiet=True)]
    return [("Likelihood: each class's distribution at x", [Equations(rows), *notes])] if rows else []


def _class_rows(part: Case, x: Tree, workings: Sequence[Tree]) -> list[Equation]:
    return [
        equation("p({} | {}) = {} = {}", x, name, working, rounded_exp(log_likelihood))
        for name, working, log_likelihood in zip(part.model.classes, workings, part.log_likelihoods, strict=True)
    ]


def _distribution_rows(densities: Sequence[Density], part: Case, x: Tree) -> list[Equation]:
    (at,) = map(float, part.observed.values())
    formulas, workings = list[str](), []
    for density in densities:
        values = {key: getattr(density, key) for key in parameters(type(density))}
        if density.family() in _FORMULAS and at >= density.support[0]:
            formulas.append(_FORMULAS[density.family()])
            numbers = {"x": at} | {_SYMBOLS[key]: value for key, value in values.items()}
            workings.append(with_numbers(maths(formulas[-1]), numbers))
        else:
            settings = [maths("{} = {}", key, value) for key, value in values.items()]
            arguments = maths("{}; {}", at, joined(",", settings)) if settings else at
            workings.append(maths("{}({})", density.family(), arguments))
    in_symbols = [equation("p({} | C) = {}", x, maths(each)) for each in dict.fromkeys(formulas)]
    return [*in_symbols, *_class_rows(part, x, workings)]


def _gaussian_rows(feature: Gaussian, part: Case, x: Tree) -> list[Equation]:
    if not (terms := normal_terms(feature, part.observed)):
        return []
    front = maths({1: "√(2 π)", 2: "2 π"}.get(len(part.observed), "(2 π)^({} / 2)"), len(part.observed))
    formula = maths("exp(−q / 2) / ({} √det(Σ))", front)
    workings = [
        with_numbers(formula, {"q": rounded(each.squared_distance), "det(Σ)": rounded_exp(each.log_determinant)})
        for each in terms
    ]
    in_symbols = [equation("p({} | C) = {}", x, formula), equation("q = (x − μ)ᵀ Σ⁻¹ (x − μ)")]
    return [*in_symbols, *_class_rows(part, x, workings)]
