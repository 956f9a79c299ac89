"""Writes a lesson's posterior as one line of mathematics, with the prior's and the cases' numbers in it."""

import math
from collections.abc import Iterable

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, Equations
from bayesdec_gui.display.notation.templates import chain, maths
from bayesdec_gui.display.notation.tree import Equation, joined, product_over, rounded
from bayesdec_gui.fitting.conjugate import PoissonRate, Proportions
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.likelihoods.continuous import Normal, StudentT
from bayesdec_gui.model.likelihoods.density import Density, parameters
from bayesdec_gui.model.likelihoods.families import Mixture
from bayesdec_gui.topics.learn.estimates import lesson_in, setup_in
from bayesdec_gui.topics.learn.lessons import ConjugateLesson, Lesson, RegressionLesson
from bayesdec_gui.topics.learn.sums import sample_sums
from bayesdec_gui.topics.learn.targets import next_case
from bayesdec_gui.topics.learn.text.losses import typed_density
from bayesdec_gui.util.deferred import Unavailable

_MOST_OUTCOMES = 5  # beyond which a Dirichlet would not fit on a line, and the one outcome's beta is shown
_MOST_LINES = 12


def posterior_blocks(analysis: Analysis, subject: str | None = None) -> list[Block]:
    """Give the posterior of the parameter called `subject`, or by default of every one, or else a stated truth.

    A subject that is no parameter stands for the main one, or its class's first. An improper posterior has no formula.
    """
    if (truth := setup_in(analysis).truth) is not None:
        return [Equations([Equation(maths("p(θ)"), _stated(truth))])]
    try:
        lesson = lesson_in(analysis)
    except Unavailable:
        return []
    positions = range(len(lesson.names))[:_MOST_LINES] if subject is None else [_position_of(lesson, subject)]
    write = _of_weight if isinstance(lesson, RegressionLesson) else _of_parameter
    rows = list(dict.fromkeys(filter(None, (write(lesson, i) for i in positions))))  # type: ignore[arg-type]
    return [Equations(rows)] if rows else []


def _position_of(lesson: Lesson, subject: str) -> int:
    if subject in lesson.names:
        return lesson.names.index(subject)
    if isinstance(lesson, RegressionLesson):
        return lesson.main_parameter
    return next((i for i in range(len(lesson.names)) if next_case(lesson, lesson.class_of(i)).name == subject), 0)


def _call(family: Tree, arguments: Iterable[Tree]) -> Tree:
    return maths("{}({})", family, joined(",", arguments))


def _normal(mean: float, sd: float) -> Tree:
    return maths("N({}, {}²)", rounded(mean), rounded(sd))


def _student(df: float, mean: float, scale: float) -> Tree:
    return maths("t_{}({}, {}²)", rounded(df, 7), rounded(mean), rounded(scale))


def _stated(density: Density) -> Tree:
    if isinstance(density, Mixture):
        return joined("+", [maths("{} × {}", rounded(weight), _stated(part)) for weight, part in density.parts])
    if (typed := typed_density(density)) is not None:
        return maths("'constant' × {}", typed)
    if isinstance(density, Normal):
        return maths("N({}, {}²)", density.mean, density.sd)
    name = density.family().replace("_", " ").capitalize()
    values = [maths("{} = {}", key, rounded(getattr(density, key), 7)) for key in parameters(type(density))]
    return _call(name, values) if values else name


def _added(family: str, prior: Iterable[float], seen: Iterable[float]) -> Tree:
    """Return a posterior whose parameters are the prior's plus what was seen, before and after they are added."""
    pairs = [(float(a), float(b)) for a, b in zip(prior, seen, strict=True)]
    sums = _call(family, [maths("{} + {}", rounded(a, 7), rounded(b, 7)) for a, b in pairs])
    return chain(sums, _call(family, [rounded(a + b, 7) for a, b in pairs]))


def _of_parameter(lesson: ConjugateLesson, position: int) -> Equation | None:
    """Return the posterior of one parameter, with any other integrated out, or None if it is improper."""
    k, parameter = lesson.class_of(position), lesson.parameters[position]
    if not (posterior := lesson.posteriors[k]).proper:
        return None
    sums, prior = sample_sums(lesson, k), lesson.priors[k]
    if isinstance(posterior, Proportions):
        symbol, right = "p", _proportions(posterior, posterior.parameters.index(parameter))
    elif isinstance(posterior, PoissonRate):
        symbol, right = "λ", _added("Gamma", posterior.prior, (sums.total, sums.n))
    elif lesson.sds:
        numbers = {"n": rounded(sums.n, 7), "S": rounded(sums.total, 7), "σ": rounded(lesson.sds[k], 7)}
        if isinstance(prior, str):
            working = maths("N({S} / {n}, {σ}² / {n})", **numbers)
        else:
            precision = maths("1 / {s}² + {n} / {σ}²", s=rounded(prior[1], 7), **numbers)
            total = maths("{m} / {s}² + {S} / {σ}²", m=rounded(prior[0], 7), s=rounded(prior[1], 7), **numbers)
            working = maths("N({} / {}, 1 / {})", total, precision, precision)
        symbol, right = "μ", chain(working, _normal(*posterior.formula[1]))
    else:
        mean, cases, sd, df = posterior.formula[1]
        if isinstance(parameter.density, StudentT):
            working = maths("t_{}({}, {}² / {})", rounded(df, 7), rounded(mean), rounded(sd), rounded(cases, 7))
            symbol, right = "μ", chain(working, _student(df, mean, sd / math.sqrt(cases)))
        else:
            symbol, right = "σ²", _call("Inverse-χ²", [rounded(df, 7), maths("{}²", rounded(sd))])
    given = f"cases of {lesson.groups[k]}" if lesson.classes else "cases"
    return Equation(maths("f({} | {})", maths(symbol), given), right)


def _proportions(posterior: Proportions, i: int) -> Tree:
    prior, counts = posterior.prior, posterior.counts
    if len(prior) <= _MOST_OUTCOMES:
        return _added(posterior.formula[0], prior, counts)
    return _added("Beta", (prior[i], sum(prior) - prior[i]), (counts[i], counts.sum() - counts[i]))


def _of_weight(lesson: RegressionLesson, position: int) -> Equation | None:
    """Return one weight's posterior if it is of a named family, and otherwise that of all, as likelihood × prior."""
    regression = lesson.regression
    if (peak := regression.map) is None:
        return None
    if not regression.is_conjugate or (regression.learns_noise and lesson.prior != "flat"):
        factors = ["constant", _likelihood(lesson), *([] if lesson.prior == "flat" else [_prior(lesson)])]
        return Equation(maths("f(w | 'cases')"), joined("*", factors))
    left, mean = maths("f({} | 'cases')", lesson.names[position]), float(peak[position])
    sd = math.hypot(*regression.covariance_root[position])
    if not regression.learns_noise:
        return Equation(left, _normal(mean, sd))
    df = len(regression.y) - len(lesson.names)  # the sd is at the noise's peak, whose divisor is the number of cases
    return Equation(left, _student(df, mean, sd * math.sqrt(len(regression.y) / df)))


def _likelihood(lesson: RegressionLesson) -> Tree:
    if lesson.classes:
        return product_over(maths("exp(yᵢ (w·xᵢ)) / (1 + exp(w·xᵢ))"), maths("i"))
    squares = maths("∑(yᵢ − w·xᵢ)²")
    if lesson.regression.learns_noise:
        return maths("{}^{}", squares, rounded(-len(lesson.regression.y) / 2, 7))
    return maths("exp(−{} / (2 × {}²))", squares, rounded(lesson.sds[0]))


def _prior(lesson: RegressionLesson) -> Tree:
    if lesson.prior == "angle":
        return maths("1 / (1 + 'slope'²)")
    slopes = "'slope'²" if len(lesson.input_names) == 1 else "∑'slope'²"
    squares = maths("w·w" if lesson.prior == "gaussian" else slopes)
    return maths("exp(−{} / (2 × {}²))", squares, rounded(lesson.regression.width))
