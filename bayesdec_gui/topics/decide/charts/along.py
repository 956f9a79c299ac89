"""The charts along one variable: densities, posteriors, risks and discriminant functions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from bayesdec_gui.analysis.figures import trial_on_line
from bayesdec_gui.display.charts.axis_choice import is_extreme, probability_range
from bayesdec_gui.display.charts.marks import Area, Band, Bars, Chart, Curve, Drag, Guide, Mark, Point, Range
from bayesdec_gui.display.charts.scales import Scale, chosen_scale
from bayesdec_gui.display.formats import entered_text, number, percent
from bayesdec_gui.display.rule_words import typical_text
from bayesdec_gui.editing.edits import losses
from bayesdec_gui.editing.edits.features import move_class
from bayesdec_gui.editing.sheets.colours import HIGHLIGHT, MUTED, TEXT, ColourId
from bayesdec_gui.evaluation.trial import TrialThreshold
from bayesdec_gui.model.rule_options import CostRule
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import shown_actions, terms
from bayesdec_gui.topics.decide.charts.axis_builder import AxisChartBuilder, Quantity
from bayesdec_gui.topics.decide.charts.cases import histograms
from bayesdec_gui.topics.decide.charts.likeliest import IGNORES_THE_LOSSES
from bayesdec_gui.topics.decide.charts.samples import Samples, axis_height
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.numerals import rounded


def _class_drags(builder: AxisChartBuilder) -> list[Drag]:
    """Return for each class the drag that moves its density, or nothing if there are no densities to move."""

    def drag(k: int, name: str) -> Drag:
        def move(start: Point, end: Point, pixel: Point) -> Scenario:
            return move_class(builder.scenario, builder.rule.name, k, start.x, end.x, pixel.x)

        return Drag(f"“{name}”", move)

    return [drag(*each) for each in enumerate(builder.scenario.classes)] if builder.rule.has_densities else []


def _density_range(builder: AxisChartBuilder, values: Floats) -> Range:
    """Return a y range for `values` (series × points) that starts at zero, or below it if some are negative."""

    def reach(side: Floats) -> float:
        if builder.uses_bars or not side.any():
            return float(side.max())
        return axis_height(builder.scale.positions(builder.samples.x), side[None])

    top, depth = reach(values.max(axis=0, initial=0)), reach(0 - values.min(axis=0, initial=0))
    return (-depth, top) if top + depth > 1e-290 else (0.0, 1.0)  # any less is too near underflow to scale an axis


def _traced_density_range(builder: AxisChartBuilder, quantity: Quantity) -> Range:
    """Return the y range for a quantity that is a density, and give its curves the points that they need on it."""
    y_range = _density_range(builder, quantity(builder.samples))
    builder.trace(quantity, y_range)
    return y_range


def _shaded_area(
    builder: AxisChartBuilder,
    part: slice,
    bottom: Floats,
    top: Floats,
    colour_id: ColourId,
    key: str = "",
    opacity: float = Area.opacity,
) -> Mark:
    """Return the shading between two series over `part` of the sample points, as pale bars or as an area."""
    x = builder.samples.x[part]
    if builder.uses_bars:
        return Bars(
            x,
            top[part],
            0.0,
            0.96,
            pale=[True] * len(x),
            bottom=bottom[part],
            colour_id=colour_id,
            key=key,
            is_answer=True,
        )
    return Area(x, bottom[part], top[part], opacity, colour_id=colour_id, key=key, is_answer=True)


def _error_areas(builder: AxisChartBuilder) -> Iterator[Mark]:
    """Shade under each class's curve wherever the chosen action stands for another class.

    There is no shading on a bar chart, or if the scenario has data.
    """
    if builder.uses_bars or builder.analysis.data:
        return
    samples, class_of_action = builder.samples, builder.analysis.losses.class_map.class_of
    zeros, is_visible = np.zeros(len(samples.x)), (samples.joint > 0.002 * samples.joint.max()).T.copy()
    for part, action in samples.stretches:
        if action < len(class_of_action) and (named := class_of_action[action]) is not None:
            for k in is_visible[part].any(axis=0).nonzero()[0].tolist():
                if k != named:
                    yield _shaded_area(builder, part, zeros, samples.joint[k], k)


def _trial_error_areas(builder: AxisChartBuilder, trial: TrialThreshold) -> Iterator[Mark]:
    """Shade the errors at the user's own threshold in three colours: each class's, and the part that is avoidable."""
    samples, classes = builder.samples, builder.scenario.classes
    least = samples.joint.min(axis=0)
    *unavoidable, avoidable = [""] * 3 if trial.is_counted else [f" {percent(each)}" for each in trial.error_parts]
    sides = samples.between(-np.inf, trial.at), samples.between(trial.at, np.inf)
    for side, assumed, share in zip(sides, trial.classes.tolist(), unavoidable, strict=True):
        mistaken = 1 - assumed
        key = f"{classes[mistaken]} taken for {classes[assumed]}, unavoidably{share}"
        yield _shaded_area(builder, side, np.zeros_like(least), least, mistaken, key, 0.45)
    for side, assumed in zip(sides, trial.classes.tolist(), strict=True):
        yield _shaded_area(builder, side, least, samples.joint[1 - assumed], HIGHLIGHT, f"avoidable{avoidable}", 0.85)


def _trial_areas(
    builder: AxisChartBuilder, trial: TrialThreshold, costs: Floats, noun: str, is_utility: bool = False
) -> Iterator[Mark]:
    """Shade the cost that no threshold avoids, and the extra cost of the user's own threshold.

    `costs` (classes × points) is the density of cost when acting as if each class were true, or that of gain if
    `is_utility`. `noun` names it in the legend.
    """
    samples = builder.samples
    if is_utility:
        best, best_key, extra_key = costs.max(axis=0), f"the best rule's {noun}", "lost by your cut"
    else:
        best, best_key, extra_key = costs.min(axis=0), f"{noun} that no cut avoids", "added by your cut"
    yield _shaded_area(builder, slice(None), np.zeros_like(best), best, MUTED, best_key)
    sides = samples.between(-np.inf, trial.at), samples.between(trial.at, np.inf)
    for side, k in zip(sides, trial.classes, strict=True):
        yield _shaded_area(builder, side, best, costs[k], HIGHLIGHT, extra_key)


def _joint_chart(builder: AxisChartBuilder, title: str, shading: Callable[[], Iterable[Mark]] = list) -> Chart:
    """Return a chart of p(x|C) P(C) for each class, with the marks that `shading` makes behind the curves."""

    def quantity(samples: Samples) -> Floats:
        return samples.joint

    classes, y_range = builder.scenario.classes, _traced_density_range(builder, quantity)
    marks = [*shading(), *builder.series(quantity, classes, range(len(classes)), _class_drags(builder))]
    chart = builder.chart(title, "p(x|C) P(C)", y_range, marks, quantity, classes)
    return _with_histograms(builder, chart, builder.rule.priors)


def _with_histograms(builder: AxisChartBuilder, chart: Chart, weights: Floats) -> Chart:
    """Return the chart with any data as histograms behind its curves, each class's scaled by its weight."""
    bars, top = histograms(builder, weights)
    if not bars:
        return chart
    band_count = sum(isinstance(mark, Band) for mark in chart.marks)
    marks = [*chart.marks[:band_count], *bars, *chart.marks[band_count:]]
    # A tall bin may at most double the height, so that the curves stay readable.
    y_range = 0.0, max(chart.y_range[1], min(top, 2 * chart.y_range[1]))
    return replace(chart, title=f"{chart.title}, over the data", marks=marks, y_range=y_range)


def joint(builder: AxisChartBuilder) -> Chart:
    """Return the chart of likelihood × prior for each class, with the errors shaded."""
    trial = trial_on_line(builder.analysis)
    shading = partial(_error_areas, builder) if trial is None else partial(_trial_error_areas, builder, trial)
    chart = _joint_chart(builder, "Likelihood × prior", shading)
    if trial is None and any(isinstance(mark, Area) and mark.is_answer for mark in chart.marks):
        return replace(chart, title=f"{chart.title}: filled tails are errors", title_without_answer=chart.title)
    return chart


def likelihood(builder: AxisChartBuilder) -> Chart:
    """Return the chart of each class's likelihood p(x|C), and of the evidence p(x)."""

    def quantity(samples: Samples) -> Floats:
        return np.vstack([samples.likelihoods, samples.joint.sum(axis=0)])

    classes = builder.scenario.classes
    names, drags = [*classes, "evidence p(x)"], _class_drags(builder)
    y_range = _density_range(builder, builder.samples.likelihoods)
    builder.trace(quantity, y_range)
    marks = builder.series(quantity, names, [*range(len(classes)), TEXT], [*drags, None] if drags else [])
    marks = [replace(m, dash="dashed", width=1.4) if isinstance(m, Curve) and m.colour_id == TEXT else m for m in marks]
    chart = builder.chart("Likelihoods and evidence", "p(x|C)", y_range, marks, quantity, names)
    return _with_histograms(builder, chart, np.ones(len(classes)))


def _weighted_series(builder: AxisChartBuilder, sign: float) -> tuple[list[str], list[ColourId]]:
    """Return the legend's entry and the colour for each action's loss-weighted density.

    If an action costs something for one class alone, its curve is that class's own, multiplied by the cost. It says
    so, and keeps the class's colour. No other curve may then have that colour, nor may it ever have another class's.
    """
    policy, classes = builder.rule.policy, builder.scenario.classes
    names, colours = shown_actions(builder.scenario, policy.actions), list(builder.action_colours)
    spare, taken, is_settled = count(max(*colours, len(classes) - 1) + 1), set[ColourId](), [False] * len(names)
    for action, column in enumerate(policy.typical_losses.T):
        if np.count_nonzero(column) == 1 and action != policy.reject:
            k = int(column.nonzero()[0][0])
            names[action] += f": {number(sign * column[k])} × {classes[k]}"
            if k not in taken:
                colours[action], is_settled[action] = k, True
                taken.add(k)
            elif colours[action] < len(classes):
                colours[action] = next(spare)
    return names, [
        next(spare) if each in taken and not ok else each for each, ok in zip(colours, is_settled, strict=True)
    ]


def loss_weighted(builder: AxisChartBuilder) -> Chart:
    """Return the chart of R(α|x) p(x) for each action. The area under the chosen curves is the overall risk."""
    words, policy, trial = terms(builder.scenario), builder.rule.policy, trial_on_line(builder.analysis)

    def quantity(samples: Samples) -> Floats:
        return words.sign * policy.risks(samples.joint)

    y_range, (names, colours) = _traced_density_range(builder, quantity), _weighted_series(builder, words.sign)
    marks = builder.series(quantity, names, colours, highlight_chosen=True)
    if trial is not None:
        costs = words.sign * trial.losses.matrix.T @ builder.samples.joint
        marks = [*_trial_areas(builder, trial, costs, words.payoff, is_utility=words.sign < 0), *marks]
    title = f"{words.payoff.capitalize()}-weighted densities{_who_wins(builder)}"
    return builder.chart(title, f"{words.symbol}(α|x) p(x)", y_range, marks, quantity, policy.actions)


def _who_wins(builder: AxisChartBuilder) -> str:
    """Return the end of the title of a chart of risks, which says how the curves decide."""
    policy = builder.rule.policy
    at = f" at {typical_text(builder.scenario)}" if policy.losses.per_case else ""
    exception = "" if policy.adjustment is None else f", {'your cuts' if policy.has_fixed_cuts else 'limits'} aside"
    return f"{at}: the {terms(builder.scenario).best} wins{exception}"


def _confidence_guide(builder: AxisChartBuilder) -> list[Mark]:
    """Return the draggable line at the confidence level or, with no reject option yet, one that adds it."""
    scenario, confidence = builder.scenario, builder.rule.policy.confidence_level

    def move(_: Point, end: Point, __: Point) -> Scenario:
        return losses.with_confidence_level(scenario, min(max(round(end.y, 2), 0.0), 1.0))

    drag = Drag("the confidence level", move)
    if confidence is not None:
        return [Guide(confidence, f"confidence {entered_text(confidence)}", horizontal=True, handle=True, drag=drag)]
    if scenario.reject is not None or builder.outcomes:
        return []
    chance = 1 / len(scenario.classes)
    return [
        Guide(
            chance,
            "drag up to leave doubtful cases undecided",
            horizontal=True,
            dash="dotted",
            colour_id=MUTED,
            drag=drag,
            screen_only=True,
        )
    ]


def _posterior_chart(builder: AxisChartBuilder, title: str, guides: Sequence[Mark] = ()) -> Chart:
    def quantity(samples: Samples) -> Floats:
        return samples.posteriors

    break_evens = [p for cut in builder.analysis.rule.odds_cuts for p in cut.posteriors]
    scale = chosen_scale(builder.figure.scale, Scale.LOG_ODDS, is_extreme(break_evens))
    if builder.uses_bars:  # a bar has no base on a log-odds axis
        scale = Scale.LINEAR
    y_range = (0.0, 1.0) if scale is Scale.LINEAR else probability_range(break_evens)
    builder.trace(quantity, y_range, scale)
    classes = builder.scenario.classes
    marks = [*builder.series(quantity, classes, range(len(classes))), *guides]
    return replace(builder.chart(title, "P(C|x)", y_range, marks, quantity, classes), y_scale=scale)


def posterior(builder: AxisChartBuilder) -> Chart:
    """Return the chart of each class's posterior P(C|x), with the confidence level for rejecting."""
    return _posterior_chart(builder, "Posterior", _confidence_guide(builder))


def _risk_range(builder: AxisChartBuilder) -> Range:
    """Return a y range for the risks, cutting off those so far above the best that they would flatten the crossings."""
    risks, own = builder.samples.risks, len(builder.scenario.actions)
    if (is_impossible := np.isnan(risks[0])).any():
        risks = risks[:, ~is_impossible]
    if not risks.size:
        return 0.0, 1.0
    best = risks[:own].min(axis=0)
    low, high = min(float(best.min()), float(risks[own:].min(initial=0))), max(float(risks.max()), 0.0)
    if builder.uses_bars:  # a bar that is cut off would read as shorter than it is
        return (low, high) if high > low else (0.0, 1.0)
    highest_best_risk, highest_reject_risk = float(best.max()), float(risks[own:].max(initial=low))
    if highest_best_risk - low > 1e-3 * (high - low):
        high = min(high, max(low + 2.5 * (highest_best_risk - low), highest_reject_risk))
    return (low, high) if high > low else (0.0, 1.0)


def _risk_chart(builder: AxisChartBuilder, title: str, y_label: str, sign: float) -> Chart:
    """Return a chart of each action's conditional risk, multiplied by `sign`."""
    scenario, policy = builder.scenario, builder.rule.policy

    def quantity(samples: Samples) -> Floats:
        return samples.risks if sign == 1 else sign * samples.risks

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return losses.with_reject_cost(scenario, rounded(sign * end.y, pixel.y))

    # With one cost for all classes, the risk of rejecting is a horizontal line, which can be dragged up and down.
    has_one_cost = isinstance(scenario.reject, CostRule) and len(set(scenario.reject.costs)) == 1
    has_one_cost = has_one_cost and not isinstance(losses.reject_costs(scenario)[0], str)  # a drag would lose a formula
    reject_drag = Drag("the reject cost", move) if has_one_cost and not builder.uses_bars else None
    drags = [None] * len(scenario.actions) + [reject_drag]
    low, high = sorted(sign * end for end in _risk_range(builder))
    builder.trace(quantity, (low, high))
    marks = builder.series(quantity, policy.actions, builder.action_colours, drags, highlight_chosen=True)
    return builder.chart(title, y_label, (low, high), marks, quantity, policy.actions)


def risk(builder: AxisChartBuilder) -> Chart:
    """Return the chart of each action's conditional risk R(α|x), or of its expected utility."""
    words = terms(builder.scenario)
    title = f"{words.heading}{_who_wins(builder)}"
    return _risk_chart(builder, title, f"{words.symbol}(α|x)", words.sign)


def discriminant_risk(builder: AxisChartBuilder) -> Chart:
    """Return the chart of the discriminant function −R(α|x) for each action."""
    return _risk_chart(builder, "Discriminant function g(x) = −R(α|x)", "−R(α|x)", -1.0)


def _ignoring_losses(builder: AxisChartBuilder, build: Callable[[AxisChartBuilder, str], Chart], symbol: str) -> Chart:
    """Return the chart of a discriminant function that ignores the losses, over the regions where each is highest."""
    warning = "" if builder.ignoring_losses is builder else IGNORES_THE_LOSSES
    return build(builder.ignoring_losses, f"Discriminant function g(x) = {symbol}{warning}")


def discriminant_posterior(builder: AxisChartBuilder) -> Chart:
    """Return the chart of the discriminant function P(C|x) for each class."""
    return _ignoring_losses(builder, _posterior_chart, "P(C|x)")


def discriminant_joint(builder: AxisChartBuilder) -> Chart:
    """Return the chart of the discriminant function p(x|C) P(C) for each class."""
    return _ignoring_losses(builder, _joint_chart, "p(x|C) P(C)")
