"""Says which estimate has the least expected loss, and works out why each loss leads to its own summary."""

import math
from statistics import NormalDist

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, ColouredName, Equations, Grid, Paragraph, Step, numbered
from bayesdec_gui.display.formats import number, to_step
from bayesdec_gui.display.notation.templates import equation, maths
from bayesdec_gui.display.notation.tree import Equation, integral, numeral, operation, rounded, sum_over
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.editing.sheets.colours import HIGHLIGHT, ColourId
from bayesdec_gui.fitting.conjugate import PoissonRate, Proportions
from bayesdec_gui.model.formulas import Operation, Tree, parse
from bayesdec_gui.model.learning_setup import ESTIMATE, TRUTH, parse_loss
from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.density import Density, parameters
from bayesdec_gui.model.likelihoods.families import Mixture
from bayesdec_gui.model.likelihoods.typed.corners import X
from bayesdec_gui.model.likelihoods.typed.formula import Formula
from bayesdec_gui.topics.learn.estimates import lesson_in, setup_in
from bayesdec_gui.topics.learn.lessons import ConjugateLesson
from bayesdec_gui.topics.learn.loss.least import LeastLoss
from bayesdec_gui.topics.learn.loss.shapes import Kind, Shape, familiar_losses, shape_of, tolerance_of
from bayesdec_gui.topics.learn.targets import Target, least_loss_in, outcome_values, target_named, targets_in
from bayesdec_gui.util.deferred import NoResult, Unavailable
from bayesdec_gui.util.words import join_words

COLOURS: dict[Kind, ColourId] = {"squared": 2, "absolute": 0, "lopsided": 1, "all or nothing": HIGHLIGHT, "formula": 6}
_A, _THETA = maths("a"), maths("θ")
_MOST_LISTED = 24


def estimate_text(found: LeastLoss, parts: int = 1000) -> str:
    """Format the best estimate, finely enough to show one of so many parts of the truth's spread."""
    if abs(found.estimate) < 1e-9 * found.unknown.spread:
        return "0"
    return to_step(found.estimate, max(found.unknown.spread / parts, 1e-7 * abs(found.estimate)))


def summary_name(shape: Shape, is_map: bool) -> str:
    """Return the name of the summary that a loss leads to, or "" if it has none."""
    if shape.kind == "lopsided":
        return f"{number(100 * shape.share, 3)}% quantile"
    mode = "MAP" if is_map else "mode"
    return {"squared": "mean", "absolute": "median", "all or nothing": mode}.get(shape.kind, "")


def peak_is_map(analysis: Analysis, target: Target) -> bool:
    """Return whether the target's peak is its MAP estimate, which is the peak over all of the parameters at once."""
    if target.predicted_by or not isinstance(lesson := lesson_in(analysis), ConjugateLesson):
        return False
    return len(lesson.outcomes) <= 2 and lesson.parameters[target.position].name != "sd"


def _subject(target: Target) -> str:
    return target.name if target.name.startswith(("P(", "the ")) else f"the {target.name}"


def _is_sampled(found: LeastLoss) -> bool:
    return found.unknown.atoms is not None and not found.unknown.counts


def _is_a_limit(found: LeastLoss) -> bool:
    return found.shape.kind == "all or nothing" and not found.unknown.counts


@when_ready()
def answer_blocks(analysis: Analysis, subject: str | None = None) -> list[Block]:
    """Say which estimate of one target is best, and what it is expected to cost."""
    target = target_named(analysis, subject)
    try:
        found = least_loss_in(analysis, target)
    except Unavailable as error:
        return [Paragraph(f"No estimate of {_subject(target)} is best, because {error.reason}.", strong=True)]
    value = f"about {estimate_text(found, 10)}" if _is_sampled(found) else estimate_text(found)
    text = f"Under this loss, the best estimate of {_subject(target)} is {value}"
    if summary := summary_name(found.shape, peak_is_map(analysis, target)):
        text += ", which is MAP" if summary == "MAP" else f", its {summary}"
    text += "." if _is_a_limit(found) else f". Its expected loss is {number(found.expected_loss)}."
    if found.unknown.counts and not found.estimate.is_integer():
        whole = np.array([math.floor(found.estimate), math.ceil(found.estimate)], float)
        if np.isfinite(losses := found.curve(whole)).any() and target.predicted_by:
            text += f" If it must be whole, {number(whole[losses.argmin()])} is the better neighbour."
    return [Paragraph(text, strong=True)]


def _row(analysis: Analysis, target: Target, loss: str) -> tuple[str, str]:
    """Return a target's best estimate and its expected loss as two cells."""
    try:
        found = least_loss_in(analysis, target, loss)
    except NoResult as error:
        return ("none", "") if isinstance(error, Unavailable) else ("…", "")
    value = f"≈ {estimate_text(found, 10)}" if _is_sampled(found) else estimate_text(found)
    return value, number(found.expected_loss)


def _comparison(analysis: Analysis, target: Target) -> Grid:
    """Tabulate the summary that each familiar loss leads to."""
    rows, is_map = [], peak_is_map(analysis, target)
    for kind, loss in familiar_losses(setup_in(analysis).loss).items():
        shape = shape_of(loss)
        name = f"{kind}, {number(shape.too_low)} to {number(shape.too_high)}" if kind == "lopsided" else kind
        rows.append((ColouredName(name, COLOURS[kind]), summary_name(shape, is_map), _row(analysis, target, loss)[0]))
    return Grid(rows, ("Loss", "leads to", "best estimate"), text_columns=2)


def loss_blocks(analysis: Analysis, subject: str | None = None) -> list[Block]:
    """Say what the familiar losses would give for one target, and work out its best estimate if a loss is stated."""
    target = target_named(analysis, subject)
    if not setup_in(analysis).loss:
        answer = Paragraph(f"The best estimate of {_subject(target)} depends on what an error costs.", strong=True)
        return [answer, _comparison(analysis, target)]
    return [*answer_blocks(analysis, subject), _comparison(analysis, target), *numbered(loss_steps(analysis, subject))]


def every_target_blocks(analysis: Analysis) -> list[Block]:
    """Give the best estimate of every target, and the working for the usual one. With no loss there is nothing."""
    if not (loss := setup_in(analysis).loss):
        return []
    targets, (answer, *details) = targets_in(analysis), loss_blocks(analysis)
    rows = [(each.name, *_row(analysis, each, loss)) for each in targets[:_MOST_LISTED]]
    if len(targets) > _MOST_LISTED:
        rows.append((f"…and {len(targets) - _MOST_LISTED:,} more", "", ""))
    return [answer, *([Grid(rows, ("", "best estimate", "expected loss"))] if len(rows) > 1 else []), *details]


def loss_steps(analysis: Analysis, subject: str | None = None) -> list[Step]:
    """Return the steps from the truth's distribution to its best estimate, or none if there is no such estimate."""
    try:
        target = target_named(analysis, subject)
        found = least_loss_in(analysis, target)
    except NoResult:
        return []
    loss, density = setup_in(analysis).loss or "", _density_of(analysis, target)
    if found.shape.kind == "squared":
        last = _squared_step(found, density)
    elif found.shape.kind == "all or nothing":
        last = _peak_step(found, is_joint=not (target.predicted_by or peak_is_map(analysis, target)), density=density)
    elif found.shape.kind == "formula":
        last = _search_step(found, tolerance_of(loss))
    else:
        last = _quantile_step(found, density)
    average = _mean_of(maths("L(a, θ)"), found)
    definition = _step(
        "The expected loss of an estimate a",
        "",
        equation("L(a, θ) = {}", _in_symbols(parse_loss(loss))),
        equation("R(a) = E(L(a, θ)) = {}", average),
    )
    return [_distribution_step(analysis, target, density), definition, last]


def _step(title: str, sentence: str, *rows: Equation) -> Step:
    return title, [*([Paragraph(sentence)] if sentence else []), *([Equations(rows)] if rows else [])]


def _in_symbols(tree: Tree) -> Tree:
    if isinstance(tree, Operation):
        return Operation(tree.operator, tuple(map(_in_symbols, tree.operands)))
    return {ESTIMATE: _A, TRUTH: _THETA}[tree] if isinstance(tree, str) else tree


def _mean_of(term: Tree, found: LeastLoss) -> Tree:
    if found.unknown.counts:
        return sum_over(maths("{} P(θ)", term), _THETA)
    return integral(maths("{} p(θ)", term), _THETA)


def _result(found: LeastLoss) -> Tree:
    return numeral(estimate_text(found, 10 if _is_sampled(found) else 10_000))


def _times(factor: float, term: Tree) -> Tree:
    return term if factor == 1 else maths("{} {}", rounded(factor, 6), term)


def _with_offset(term: Tree, found: LeastLoss) -> Tree:
    return maths("{} + 'constant'", term) if found.shape.has_offset else term


def density_text(density: Density) -> str:
    """Name a distribution's family and its parameters."""
    if isinstance(density, Mixture):
        parts = (f"{number(weight, 6)} × {density_text(part)}" for weight, part in density.parts)
        return f"a mixture of {join_words(list(parts))}"
    if isinstance(density, Formula):
        low, high = (number(end, 6) for end in density.bounds)
        return f"a density in proportion to {density.density}, for x from {low} to {high}"
    values = ", ".join(f"{name} {number(getattr(density, name), 6)}" for name in parameters(type(density)))
    return density.family().replace("_", " ") + (f" ({values})" if values else "")


def _density_of(analysis: Analysis, target: Target) -> Density | None:
    """Return the target's distribution if it is one of the families."""
    if (setup := setup_in(analysis)).is_stated:
        return setup.truth
    if not isinstance(lesson := lesson_in(analysis), ConjugateLesson):
        return None
    if target.predicted_by:
        prediction = lesson.prediction(target.position, target.predicted_by)
        return prediction if isinstance(prediction, Density) else None
    return lesson.parameters[target.position].density


def _distribution_step(analysis: Analysis, target: Target, density: Density | None) -> Step:
    title = "The distribution of the truth θ"
    if setup_in(analysis).is_stated:
        assert density is not None
        return _step(title, f"It is stated to be {density_text(density)}.")
    lesson, opening = lesson_in(analysis), f"Here θ is {_subject(target)}"
    if density is not None:
        kind = "posterior predictive distribution" if target.predicted_by else "posterior"
        return _step(title, f"{opening}. Its {kind} is {density_text(density)}.")
    if isinstance(lesson, ConjugateLesson) and target.predicted_by:
        values, shares = outcome_values(lesson) or [], lesson.posteriors[target.position].point_estimates("predictive")
        rows = [Equation(maths("P(θ = {})", x), rounded(p)) for x, p in zip(values, shares, strict=True)]
        coding = f", as 1 for “{lesson.outcomes[0]}” and otherwise 0" if lesson.outcomes[0][0].isalpha() else ""
        return _step(title, f"{opening}{coding}.", *rows)
    if isinstance(lesson, ConjugateLesson):
        posterior = lesson.posteriors[k := lesson.class_of(target.position)]
        if isinstance(posterior, Proportions):
            i = posterior.parameters.index(lesson.parameters[target.position])
            prior = posterior.prior[i], sum(posterior.prior) - posterior.prior[i]
            seen = posterior.counts[i], posterior.counts.sum() - posterior.counts[i]
            how = "Add the counts of this outcome and of the rest to the prior's weights."
            return _step(title, f"{opening}. {how}", _updated("Beta", prior, seen))
        if isinstance(posterior, PoissonRate):
            x = lesson.class_values(k, lesson.setup.cases_used)
            how = "Add the sum of the counts to the prior's shape, and their number to its rate."
            return _step(title, f"{opening}. {how}", _updated("Gamma", posterior.prior, (x.sum(), len(x))))
    return _step(title, f"{opening}, and p(θ) is its posterior, with the other parameters integrated out.")


def _updated(family: str, prior: tuple[float, ...], seen: tuple[float, float]) -> Equation:
    (a, b), (first, second) = prior, seen
    numbers = (rounded(float(x), 7) for x in (a, first, b, second, a + first, b + second))
    return equation("p(θ) = {f}({} + {}, {} + {}) = {f}({}, {})", *numbers, f=family)


def typed_density(density: Density | None) -> Tree | None:
    """Return a typed density as a formula in θ, or None if the distribution is of a named family."""

    def in_theta(tree: Tree) -> Tree:
        if isinstance(tree, Operation):
            return Operation(tree.operator, tuple(map(in_theta, tree.operands)))
        return _THETA if isinstance(tree, str) else tree

    return in_theta(parse(density.density, [X], only_names=True)) if isinstance(density, Formula) else None


def _mean_rows(found: LeastLoss, density: Density | None) -> list[Equation]:
    """Set up the sum or the integral for the mean, and give its value."""
    if found.unknown.counts:
        return [equation("a\u0302 = E(θ) = {} = {}", _mean_of(_THETA, found), _result(found))]
    ends = found.unknown.support
    general = integral(maths("θ p(θ)"), _THETA, *ends)
    if (typed := typed_density(density)) is None:
        return [equation("a\u0302 = E(θ) = {} = {}", general, _result(found))]
    moment, area = (integral(each, _THETA, *ends) for each in (maths("θ × {}", typed), typed))
    return [equation("a\u0302 = E(θ) = {}", general), equation("= {} / {} = {}", moment, area, _result(found))]


def _peak_condition(found: LeastLoss, density: Density | None) -> tuple[str, list[Equation]]:
    """Return a sentence and the rows that say what makes the best estimate the peak of a density."""
    unknown = found.unknown
    if found.estimate in unknown.support:
        return " Here p rises all the way to an end of its range, so the peak is that end.", []
    if any(abs(found.estimate - corner) <= 1e-9 * unknown.spread for corner in unknown.corners):
        return " Here the peak is at a corner of p, which rises before it and falls after it.", []
    typed = typed_density(density)
    slope = equation("dp / dθ = 0") if typed is None else equation("d({}) / dθ = 0", typed)
    return " At the peak its slope is 0" + ("." if typed is None else ", whatever its constant factor."), [slope]


def _squared_step(found: LeastLoss, density: Density | None) -> Step:
    c = found.shape.too_low
    return _step(
        "Squared loss leads to the mean",
        "No estimate changes the variance, and the other term is 0 at the mean.",
        equation("R(a) = {}", _with_offset(_times(c, maths("(a − E(θ))² + 'Var'(θ)")), found)),
        equation("dR / da = {} = 0", _times(2 * c, maths("a − E(θ)"))),
        *_mean_rows(found, density),
        equation(
            "R(a\u0302) = {} = {}", _with_offset(_times(c, maths("'Var'(θ)")), found), rounded(found.expected_loss)
        ),
    )


def _quantile_step(found: LeastLoss, density: Density | None) -> Step:
    shape, unknown = found.shape, found.unknown
    low, high, share = rounded(shape.too_low, 6), rounded(shape.too_high, 6), rounded(shape.share, 6)
    costs = f"Raising a by a unit costs {number(shape.too_high, 6)} where θ is below it, and saves "
    text = f"{costs}{number(shape.too_low, 6)} where θ is above it. F(a) is the probability that θ is at most a."
    slope = maths("{} − {}", _times(shape.too_high, maths("F(a)")), _times(shape.too_low, maths("1 − F(a)")))
    ratio = maths("{} / ({} + {}) = {}", low, low, high, share)
    if unknown.counts:
        at = np.array([found.estimate - 1, found.estimate])
        before, reached = unknown.tails(at)[0].tolist()
        is_tie = abs(reached - shape.share) < 1e-12
        text += " R stops falling at the first value where F reaches the critical ratio q."
        text += " It equals q there, so any estimate up to the next value does as well." if is_tie else ""
        rows = [
            equation("dR / da = {}", slope),
            equation("q = {}", ratio),
            equation("F({}) = {} < q", rounded(at[0], 12), rounded(before)),
            equation("F({}) = {}", rounded(at[1], 12), operation(">=", rounded(reached), maths("q"))),
            equation("a\u0302 = {}", _result(found)),
        ]
    else:
        over = _times(shape.too_high, integral(maths("(a − θ) p(θ)"), _THETA, unknown.support[0], _A))
        under = _times(shape.too_low, integral(maths("(θ − a) p(θ)"), _THETA, _A, unknown.support[1]))
        rows = [
            equation("R(a) = {}", _with_offset(maths("{} + {}", over, under), found)),
            equation("dR / da = {} = 0", slope),
            equation("F(a\u0302) = {}", ratio),
        ]
        if isinstance(density, Normal):
            mean, sd = rounded(density.mean, 6), rounded(density.sd, 6)
            z = rounded(NormalDist().inv_cdf(shape.share), 5)
            rows.append(equation("a\u0302 = μ + σ Φ⁻¹({}) = {} + {} × {} = {}", share, mean, sd, z, _result(found)))
        else:
            rows.append(equation("a\u0302 = F⁻¹({}) = {}", share, _result(found)))
    title = "Absolute loss leads to the median" if shape.kind == "absolute" else "A lopsided loss leads to a quantile"
    return _step(title, text, *rows, equation("R(a\u0302) = {}", rounded(found.expected_loss)))


def _peak_step(found: LeastLoss, is_joint: bool, density: Density | None) -> Step:
    def cost(term: Tree) -> Equation:
        return equation("R(a) = {}", _with_offset(_times(found.shape.too_low, term), found))

    title, result = "All or nothing leads to the peak", equation("a\u0302 = {}", _result(found))
    if found.unknown.counts:
        text = "Only the exact value escapes the loss, so the likeliest value is best."
        least = equation("R(a\u0302) = {}", rounded(found.expected_loss))
        nearby = found.estimate + np.array([-1.0, 0.0, 1.0])
        masses = zip(nearby.tolist(), np.exp(found.unknown.log_density(nearby)).tolist(), strict=True)
        rows = [Equation(maths("P(θ = {})", rounded(x, 12)), rounded(p)) for x, p in masses if p > 0]
        return _step(title, text, cost(maths("1 − P(θ = a)")), *rows, result, least)
    text = "Count an estimate as right if it is within δ of θ. As δ shrinks to 0, R is least where p is highest."
    how, condition = _peak_condition(found, density)
    text += how
    text += " That is the peak for this parameter alone, and MAP is the peak for all at once." if is_joint else ""
    within = maths("1 − {}", integral(maths("p(θ)"), _THETA, maths("a − δ"), maths("a + δ")))
    whole = cost(within)
    near = whole._replace(right=operation("≈", whole.right, cost(maths("1 − 2 δ p(a)")).right))
    return _step(title, text, near, *condition, result)


def _search_step(found: LeastLoss, tolerance: float | None) -> Step:
    rows = [equation("a\u0302 = {}", _result(found)), equation("R(a\u0302) = {}", rounded(found.expected_loss))]
    if tolerance is None or found.unknown.counts:
        text = "R is worked out numerically for each a, and its lowest point is found by a search."
        if np.isinf(found.curve(found.estimate + found.unknown.spread * np.array([-0.01, 0.01]))).all():
            text += " The estimates on both sides of it have no finite expected loss."
        return _step("Find where R is least", text, *rows)
    return _step(
        "Find the interval that holds the most probability",
        "F is the cumulative distribution. The best a is found numerically. It nears the peak as the margin shrinks.",
        equation("R(a) = 1 − (F(a + {δ}) − F(a − {δ}))", δ=tolerance),
        equation("dR / da = p(a − {δ}) − p(a + {δ})", δ=tolerance),
        *rows,
    )
