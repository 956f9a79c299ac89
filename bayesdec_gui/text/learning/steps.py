"""Works out ML and MAP step by step, from the log-likelihood through its derivative to the estimate."""

import math

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.learn.compare_estimates import compare_estimates
from bayesdec_gui.core.learn.lessons import ConjugateLesson, RegressionLesson
from bayesdec_gui.core.learn.setup_edits import prior_parameters
from bayesdec_gui.core.util.deferred import Unavailable
from bayesdec_gui.text.document import Block, Equations, Paragraph, Step
from bayesdec_gui.text.equations import Equation, factor, over, root, words
from bayesdec_gui.text.formats import number
from bayesdec_gui.text.learning.results import unsuitable_blocks

_LIKELIHOOD = "The log-likelihood of the cases"
_ML = "ML: set its derivative to 0, and solve"
_POSTERIOR = "The log posterior: add the log of the prior"
_MAP = "MAP: set its derivative to 0, and solve"
_CONSTANT = words("constant")


def estimate_steps(analysis: Analysis, position: int = 0) -> list[Step]:
    """Return the steps to ML and MAP for the scenario's lesson, for the class of the parameter at `position`."""
    if isinstance(comparison := compare_estimates(analysis), Unavailable):
        return [("No estimate", unsuitable_blocks(comparison))]
    return lesson_steps(comparison.lesson, position)


def lesson_steps(lesson: ConjugateLesson | RegressionLesson, position: int = 0) -> list[Step]:
    """Return the steps to a lesson's ML and MAP, for the class of the parameter at `position`."""
    if isinstance(lesson, RegressionLesson):
        return _regression_steps(lesson)
    k = lesson.class_of(position)
    if not len(lesson.class_values(k, lesson.setup.cases_used)):
        return [(_LIKELIHOOD, [Paragraph("With no cases it is flat, so there is no ML estimate.")])]
    writers = {"proportion": _proportion_steps, "poisson": _poisson_steps, "normal": _normal_steps}
    return writers.get(lesson.setup.model, _mean_steps)(lesson, k)


def _n(value: float) -> str:
    return factor(number(value, 6))


def _flat_prior_step() -> Step:
    return _step("MAP", "This prior is flat, so it adds a constant, and MAP equals ML.")


def _solved(symbol: str, formula: str, top: str, bottom: str, value: float) -> list[Equation]:
    """Return an estimate first in symbols and then in numbers."""
    return [(symbol, formula), ("", f"{over(top, bottom)} = {number(value)}")]


def _whose(lesson: ConjugateLesson, k: int) -> str:
    return f" of “{lesson.groups[k]}”" if lesson.classes else ""


def _step(title: str, sentence: str, *rows: Equation) -> Step:
    blocks: list[Block] = [Paragraph(sentence)] if sentence else []
    return title, [*blocks, Equations(rows)] if rows else blocks


def _on_the_edge(lesson: ConjugateLesson, k: int) -> Step:
    return _step("MAP", " ".join(["The derivative is nowhere 0 at a peak.", *lesson.posteriors[k].remarks]))


def _proportion_steps(lesson: ConjugateLesson, k: int) -> list[Step]:
    x, first = lesson.class_values(k, lesson.setup.cases_used), lesson.outcomes[0]
    n, hits, (a, *rest) = len(x), int((x == 0).sum()), prior_parameters(lesson)[k]
    estimate, b = lesson.posteriors[k].parameters[0], sum(rest) - len(rest) + 1
    prior = f"The prior is Beta(a = {number(a)}, b = {number(b)})."
    if len(rest) > 1:
        prior = f"With the other outcomes at their peak, the prior on p has a = {number(a)} and b = {number(b)}."
    slope = "{} − {} = 0"
    steps = [
        _step(
            _LIKELIHOOD,
            f"Of n = {n:,} cases{_whose(lesson, k)}, k = {hits:,} are “{first}”, whose probability is p.",
            ("ℓ(p)", "k ln p + (n − k) ln(1 − p)"),
        ),
        _step(
            _ML,
            "" if 0 < hits < n else "Here the derivative never reaches 0, and the peak is on the edge.",
            (over("dℓ", "dp"), slope.format(over("k", "p"), over("n − k", "1 − p"))),
            *_solved("p̂", over("k", "n"), _n(hits), _n(n), estimate.ml),
        ),
        _step(_POSTERIOR, prior, ("L(p)", f"ℓ(p) + (a − 1) ln p + (b − 1) ln(1 − p) + {_CONSTANT}")),
    ]
    weights = np.bincount(x.astype(int), minlength=len(lesson.outcomes)) + np.array([a, *rest])
    if weights.min() < 1 or math.isnan(estimate.map):
        return [*steps, _on_the_edge(lesson, k)]
    derivative = over("dL", "dp"), slope.format(over("k + a − 1", "p"), over("n − k + b − 1", "1 − p"))
    top, bottom = f"{hits} + {_n(a)} − 1", f"{n} + {_n(a)} + {_n(b)} − 2"
    solved = _solved("p̂", over("k + a − 1", "n + a + b − 2"), top, bottom, estimate.map)
    return [*steps, _step(_MAP, "", derivative, *solved)]


def _poisson_steps(lesson: ConjugateLesson, k: int) -> list[Step]:
    x, estimate = lesson.class_values(k, lesson.setup.cases_used), lesson.posteriors[k].parameters[0]
    n, total, (a, b) = len(x), float(x.sum()), prior_parameters(lesson)[k]
    steps = [
        _step(
            _LIKELIHOOD,
            f"The n = {n:,} counts{_whose(lesson, k)} sum to S = {number(total, 12)}, and their rate is λ.",
            ("ℓ(λ)", f"S ln λ − n λ + {_CONSTANT}"),
        ),
        _step(
            _ML,
            "" if total else "Here the derivative never reaches 0, and the peak is on the edge.",
            (over("dℓ", "dλ"), f"{over('S', 'λ')} − n = 0"),
            *_solved("λ̂", over("S", "n"), _n(total), _n(n), estimate.ml),
        ),
        _step(
            _POSTERIOR,
            f"The prior is a gamma of shape a = {number(a)} and rate b = {number(b)}.",
            ("L(λ)", f"ℓ(λ) + (a − 1) ln λ − b λ + {_CONSTANT}"),
        ),
    ]
    if total + a < 1:
        return [*steps, _on_the_edge(lesson, k)]
    derivative = over("dL", "dλ"), f"{over('S + a − 1', 'λ')} − (n + b) = 0"
    solved = _solved("λ̂", over("S + a − 1", "n + b"), f"{_n(total)} + {_n(a)} − 1", f"{n} + {_n(b)}", estimate.map)
    return [*steps, _step(_MAP, "", derivative, *solved)]


def _mean_steps(lesson: ConjugateLesson, k: int) -> list[Step]:
    x, estimate = lesson.class_values(k, lesson.setup.cases_used), lesson.posteriors[k].parameters[0]
    n, total, sd, prior = len(x), float(x.sum()), lesson.sds[k], lesson.priors[k]
    steps = [
        _step(
            _LIKELIHOOD,
            f"The n = {n:,} cases{_whose(lesson, k)} are normal, with an unknown mean μ and σ = {number(sd)}.",
            ("ℓ(μ)", f"−{over('∑(xᵢ − μ)²', '2 σ²')} + {_CONSTANT}"),
        ),
        _step(
            _ML,
            "",
            (over("dℓ", "dμ"), f"{over('∑xᵢ − n μ', 'σ²')} = 0"),
            *_solved("μ̂", over("∑xᵢ", "n"), _n(total), _n(n), estimate.ml),
        ),
    ]
    if isinstance(prior, str):
        return [*steps, _flat_prior_step()]
    m, s = map(_n, prior)
    top, bottom = f"{s}² × {_n(total)} + {_n(sd)}² × {m}", f"{n} × {s}² + {_n(sd)}²"
    return [
        *steps,
        _step(
            _POSTERIOR,
            f"The prior on μ is normal, with mean m = {number(prior[0])} and sd s = {number(prior[1])}.",
            ("L(μ)", f"ℓ(μ) − {over('(μ − m)²', '2 s²')} + {_CONSTANT}"),
        ),
        _step(
            _MAP,
            "",
            (over("dL", "dμ"), f"{over('∑xᵢ − n μ', 'σ²')} − {over('μ − m', 's²')} = 0"),
            *_solved("μ̂", over("s² ∑xᵢ + σ² m", "n s² + σ²"), top, bottom, estimate.map),
        ),
    ]


def _normal_steps(lesson: ConjugateLesson, k: int) -> list[Step]:
    x, (mean, sd) = lesson.class_values(k, lesson.setup.cases_used), lesson.posteriors[k].parameters
    n, total, prior, squares = len(x), float(x.sum()), lesson.priors[k], "∑(xᵢ − μ)²"

    def sd_rows(top: str, bottom: str, numbers: str, value: float) -> list[Equation]:
        result = f"{root(numbers)} = {number(value)}" if value > 0 else words("none, since the cases do not vary")
        return [("σ̂", root(over(top, bottom))), ("", result)]

    scatter = _n(float(((x - mean.ml) ** 2).sum()))
    steps = [
        _step(
            _LIKELIHOOD,
            f"The n = {n:,} cases{_whose(lesson, k)} are normal, with an unknown mean μ and variance v = σ².",
            ("ℓ(μ, v)", f"−{over('n', '2')} ln v − {over(squares, '2 v')} + {_CONSTANT}"),
        ),
        _step(
            "ML: set both derivatives to 0, and solve",
            "",
            (over("∂ℓ", "∂μ"), f"{over('∑xᵢ − n μ', 'v')} = 0"),
            *_solved("μ̂", over("∑xᵢ", "n"), _n(total), _n(n), mean.ml),
            (over("∂ℓ", "∂v"), f"−{over('n', '2 v')} + {over(squares, '2 v²')} = 0"),
            *sd_rows("∑(xᵢ − μ̂)²", "n", over(scatter, _n(n)), sd.ml),
        ),
    ]
    if prior == "flat":
        return [*steps, _flat_prior_step()]
    if isinstance(prior, str):
        derivative = over("∂L", "∂v"), f"−{over('n + 2', '2 v')} + {over(squares, '2 v²')} = 0"
        solved = sd_rows("∑(xᵢ − μ̂)²", "n + 2", over(scatter, f"{n} + 2"), sd.map)
        return [
            *steps,
            _step(_POSTERIOR, "Jeffreys's prior is 1 / v.", ("L(μ, v)", f"ℓ(μ, v) − ln v + {_CONSTANT}")),
            _step(_MAP, "This prior does not depend on μ, so MAP's mean is the same as ML's.", derivative, *solved),
        ]
    m, a, s, b = map(_n, prior)
    spread, sums = "b s² + a (μ − m)²", f"{b} × {s}² + {a} × ({_n(mean.map)} − {m})²"
    return [
        *steps,
        _step(
            _POSTERIOR,
            f"The prior has a mean m = {m} worth a = {a} cases, and an sd s = {s} worth b = {b} cases.",
            ("L(μ, v)", f"ℓ(μ, v) − {over('b + 3', '2')} ln v − {over(spread, '2 v')} + {_CONSTANT}"),
        ),
        _step(
            "MAP: set both derivatives to 0, and solve",
            "",
            (over("∂L", "∂μ"), f"{over('∑xᵢ − n μ − a (μ − m)', 'v')} = 0"),
            *_solved("μ̂", over("∑xᵢ + a m", "n + a"), f"{_n(total)} + {a} × {m}", f"{n} + {a}", mean.map),
            (over("∂L", "∂v"), f"−{over('n + b + 3', '2 v')} + {over(f'{squares} + {spread}', '2 v²')} = 0"),
            *sd_rows(
                "∑(xᵢ − μ̂)² + b s² + a (μ̂ − m)²",
                "n + b + 3",
                over(f"{_n(float(((x - mean.map) ** 2).sum()))} + {sums}", f"{n} + {b} + 3"),
                sd.map,
            ),
        ),
    ]


def _regression_steps(lesson: RegressionLesson) -> list[Step]:
    regression, is_linear = lesson.regression, not lesson.classes
    cases = "Each case's xᵢ is a 1 followed by its inputs, and w is the intercept followed by the slopes."
    if is_linear:
        likelihood, gradient = f"−{over('∑(yᵢ − w·xᵢ)²', '2 σ²')} + {_CONSTANT}", over("∑(yᵢ − w·xᵢ) xᵢ", "σ²")
        how = f"The noise has σ = {number(lesson.sds[0])}{', at its own MAP' if regression.learns_noise else ''}."
    else:
        likelihood, gradient = "∑(yᵢ ln pᵢ + (1 − yᵢ) ln(1 − pᵢ))", "∑(yᵢ − pᵢ) xᵢ"
        how = f"Its yᵢ is 1 for “{lesson.classes[0]}” and otherwise 0, and pᵢ = 1 / (1 + exp(−w·xᵢ))."

    def solution(title: str, derivative: Equation, weights: np.ndarray | Unavailable, is_penalised: bool) -> Step:
        if isinstance(weights, Unavailable):
            return _step(title, weights.reason, derivative)
        if lesson.is_a_line and (lesson.prior == "ridge" or not is_penalised):
            return _step(title, "For a line this has a closed form.", derivative, *_line(lesson, weights, is_penalised))
        method = "This is solved numerically." if lesson.classes or lesson.prior == "angle" else "This is linear in w."
        values = [(words(name), number(w)) for name, w in zip(lesson.names, weights.tolist(), strict=True)]
        return _step(title, method, derivative, *values)

    steps = [
        _step(_LIKELIHOOD, f"{cases} {how}", ("ℓ(w)", likelihood)),
        solution(_ML, (over("∂ℓ", "∂w"), f"{gradient} = 0"), regression.ml, is_penalised=False),
    ]
    if lesson.prior == "flat":
        return [*steps, _flat_prior_step()]
    held = "The weights u" if lesson.prior == "gaussian" else "The slopes u"
    prior = f"{held} have a normal prior, with mean 0 and sd s = {number(regression.width)}."
    penalty, pull = over("u·u", "2 s²"), over("u", "s²")
    if lesson.prior == "angle":
        prior = "A prior that is flat in the angle gives the slope u the density 1 / (1 + u²)."
        penalty, pull = "ln(1 + u²)", over("2 u", "1 + u²")
    return [
        *steps,
        _step(_POSTERIOR, prior, ("L(w)", f"ℓ(w) − {penalty} + {_CONSTANT}")),
        solution(_MAP, (over("∂L", "∂w"), f"{gradient} − {pull} = 0"), regression.map, is_penalised=True),
    ]


def _line(lesson: RegressionLesson, weights: np.ndarray, is_penalised: bool) -> list[Equation]:
    """Return a line's slope and intercept by least squares, or by ridge regression if it `is_penalised`."""
    regression = lesson.regression
    x, y = regression.inputs[:, 0], regression.y
    top, bottom = "∑(xᵢ − x̄) yᵢ", "∑(xᵢ − x̄)²"
    sums = [_n(float((x - x.mean()) @ each)) for each in (y, x - x.mean())]
    if is_penalised:
        bottom += " + σ²/s²"
        sums[1] += f" + {_n(lesson.sds[0])}²/{_n(regression.width)}²"
    intercept = f"{_n(float(y.mean()))} − {_n(weights[1])} × {_n(float(x.mean()))} = {number(weights[0])}"
    return [
        *_solved(words("slope"), over(top, bottom), sums[0], sums[1], weights[1]),
        (words("intercept"), f"y\u0304 − {words('slope')} × x̄"),
        ("", intercept),
    ]
