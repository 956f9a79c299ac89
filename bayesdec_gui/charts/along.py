"""The charts along one variable: densities, posteriors, risks and discriminant functions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bayesdec_gui.charts.cases import histograms
from bayesdec_gui.charts.marks import Area, Band, Bars, Chart, Curve, Drag, Guide, Mark, Point, Range
from bayesdec_gui.charts.samples import Samples, height_of
from bayesdec_gui.charts.stage import Stage
from bayesdec_gui.core.edits import losses
from bayesdec_gui.core.edits.features import move_class
from bayesdec_gui.core.evaluation.trial import Trial
from bayesdec_gui.core.model.scenario import CostRule, Scenario
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.tables.inks import ADDED, QUIET, TEXT, Ink
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.numerals import rounded
from bayesdec_gui.text.answer import with_price
from bayesdec_gui.text.formats import entered


def _class_drags(stage: Stage) -> list[Drag]:
    def drag(k: int, name: str) -> Drag:
        def move(start: Point, end: Point, pixel: Point) -> Scenario:
            return move_class(stage.scenario, stage.rule.name, k, start.x, end.x, pixel.x)

        return Drag(f"“{name}”", move)

    return [drag(*each) for each in enumerate(stage.scenario.classes)] if stage.rule.has_densities else []


def _density_range(stage: Stage, values: Floats) -> Range:
    """From zero, or from below it if some values are negative."""
    top, depth = (
        float(side.max()) if stage.bars else height_of(stage.samples.x, side)
        for side in (np.maximum(values, 0), np.maximum(-values, 0))
    )
    return (-depth, top) if top + depth > 1e-290 else (0.0, 1.0)


def _shade(stage: Stage, part: slice, bottom: Floats, top: Floats, ink: Ink, key: str = "") -> Mark:
    x = stage.samples.x[part]
    if stage.bars:
        return Bars(x, top[part], 0.0, 0.96, pale=[True] * len(x), bottom=bottom[part], ink=ink, key=key)
    return Area(x, bottom[part], top[part], ink=ink, key=key)


def _mistakes(stage: Stage) -> Iterator[Mark]:
    """Under each class's curve, wherever the action names another class."""
    samples, named = stage.samples, stage.analysis.class_map.class_of
    floor, faint = np.zeros_like(samples.x), 0.002 * samples.joint.max()
    for low, high, action in [] if stage.bars or stage.analysis.data else samples.stretches:
        if action < len(named) and named[action] is not None:
            part = samples.between(low, high)
            visible = samples.joint[:, part].max(axis=1, initial=0) > faint
            for k in np.flatnonzero(visible & (np.arange(len(visible)) != named[action])):
                yield _shade(stage, part, floor, samples.joint[k], int(k))


def _trial_areas(stage: Stage, trial: Trial, costs: Floats, what: str, gained: bool = False) -> Iterator[Mark]:
    """`costs` holds the density of cost, or of gain, when acting as if each class were true."""
    samples, least = stage.samples, costs.max(axis=0) if gained else costs.min(axis=0)
    keys = (f"the best rule's {what}", "lost by x̂") if gained else (f"{what} no threshold avoids", "added by x̂")
    yield _shade(stage, slice(None), np.zeros_like(least), least, QUIET, keys[0])
    for part, k in zip(
        (samples.between(-np.inf, trial.at), samples.between(trial.at, np.inf)), trial.classes, strict=True
    ):
        yield _shade(stage, part, least, costs[k], ADDED, keys[1])


def _by_class(stage: Stage, title: str, y_label: str, under: list[Mark]) -> Chart:
    def quantity(samples: Samples) -> Floats:
        return samples.joint

    classes = stage.scenario.classes
    marks = [*under, *stage.series(quantity, classes, range(len(classes)), _class_drags(stage))]
    return _over_the_data(
        stage,
        stage.chart(title, y_label, _density_range(stage, stage.samples.joint), marks, quantity, classes),
        stage.rule.priors,
    )


def _over_the_data(stage: Stage, chart: Chart, weights: Floats) -> Chart:
    bars, top = histograms(stage, weights)
    if not bars:
        return chart
    bands = sum(isinstance(mark, Band) for mark in chart.marks)
    marks = [*chart.marks[:bands], *bars, *chart.marks[bands:]]
    y_range = 0.0, max(chart.y_range[1], min(top, 2 * chart.y_range[1]))
    return replace(chart, title=f"{chart.title}, over the data", marks=marks, y_range=y_range)


def joint(stage: Stage) -> Chart:
    trial = stage.analysis.trial
    under = _mistakes(stage) if trial is None else _trial_areas(stage, trial, stage.samples.joint[::-1], "error")
    return _by_class(stage, "Likelihood × prior", "p(x|C) P(C)", list(under))


def likelihood(stage: Stage) -> Chart:
    def quantity(samples: Samples) -> Floats:
        return np.vstack([samples.likelihoods, samples.joint.sum(axis=0)])

    classes = stage.scenario.classes
    names, drags = [*classes, "evidence p(x)"], _class_drags(stage)
    marks = stage.series(quantity, names, [*range(len(classes)), TEXT], drags and [*drags, None])
    marks = [replace(m, dash="dashed", width=1.4) if isinstance(m, Curve) and m.ink == TEXT else m for m in marks]
    y_range = _density_range(stage, stage.samples.likelihoods)
    chart = stage.chart("Likelihoods and evidence", "p(x|C)", y_range, marks, quantity, names)
    return _over_the_data(stage, chart, np.ones(len(classes)))


def weighted(stage: Stage) -> Chart:
    words, policy, trial = terms(stage.scenario), stage.rule.policy, stage.analysis.trial

    def quantity(samples: Samples) -> Floats:
        return words.sign * policy.risks(samples.joint)

    marks = stage.series(quantity, policy.actions, stage.action_inks, chosen=True)
    if trial is not None:
        marks[:0] = _trial_areas(
            stage, trial, words.sign * trial.costs(stage.samples.joint), words.payoff, words.sign < 0
        )
    title = f"{words.payoff.capitalize()}-weighted densities{with_price(policy)}: the {words.best} wins"
    y_range = _density_range(stage, quantity(stage.samples))
    return stage.chart(title, f"{words.symbol}(α|x) p(x)", y_range, marks, quantity, policy.actions)


def _confidence_level(stage: Stage) -> list[Mark]:
    scenario, level = stage.scenario, stage.rule.policy.confidence_level

    def move(_: Point, end: Point, __: Point) -> Scenario:
        return losses.with_confidence_level(scenario, min(max(round(end.y, 2), 0.0), 1.0))

    drag = Drag("the confidence level", move)
    if level is not None:
        return [Guide(level, f"confidence {entered(level)}", level=True, handle=True, drag=drag)]
    if scenario.reject is not None or stage.outcomes:
        return []
    least = 1 / len(scenario.classes)
    return [Guide(least, "drag up to reject", level=True, dash="dotted", ink=QUIET, drag=drag, screen_only=True)]


def _posteriors(stage: Stage, title: str, y_label: str, over: list[Mark]) -> Chart:
    def quantity(samples: Samples) -> Floats:
        return samples.posteriors

    classes = stage.scenario.classes
    marks = [*stage.series(quantity, classes, range(len(classes))), *over]
    return stage.chart(title, y_label, (0.0, 1.0), marks, quantity, classes)


def posterior(stage: Stage) -> Chart:
    return _posteriors(stage, "Posterior", "P(C|x)", _confidence_level(stage))


def _risk_range(stage: Stage) -> Range:
    """The risks in view, less those so far above the best that they would flatten the crossings."""
    risks = stage.samples.risks
    risks = risks[:, ~np.isnan(risks[0])]
    if not risks.size:
        return 0.0, 1.0
    low, high = min(float(risks.min()), 0.0), max(float(risks.max()), 0.0)
    if stage.bars:  # a bar that is cut off would read as shorter than it is
        return (low, high) if high > low else (0.0, 1.0)
    envelope = float(risks[: len(stage.scenario.actions)].min(axis=0).max())
    rejecting = float(risks[len(stage.scenario.actions) :].max(initial=low))
    if envelope - low > 1e-3 * (high - low):
        high = min(high, max(low + 2.5 * (envelope - low), rejecting))
    return (low, high) if high > low else (0.0, 1.0)


def _risks(stage: Stage, title: str, y_label: str, sign: float) -> Chart:
    scenario, policy = stage.scenario, stage.rule.policy

    def quantity(samples: Samples) -> Floats:
        return sign * samples.risks

    def move(_: Point, end: Point, pixel: Point) -> Scenario:
        return losses.with_reject_cost(scenario, rounded(sign * end.y, pixel.y))

    one_cost = isinstance(scenario.reject, CostRule) and len(set(scenario.reject.costs)) == 1 and not stage.bars
    drags = [None] * len(scenario.actions) + [Drag("the reject cost", move) if one_cost else None]
    marks = stage.series(quantity, policy.actions, stage.action_inks, drags, chosen=True)
    low, high = sorted(sign * end for end in _risk_range(stage))
    return stage.chart(title, y_label, (low, high), marks, quantity, policy.actions)


def risk(stage: Stage) -> Chart:
    words = terms(stage.scenario)
    title = f"{words.risk.capitalize()} of each action{with_price(stage.rule.policy)}: the {words.best} wins"
    return _risks(stage, title, f"{words.symbol}(α|x)", words.sign)


def discriminant_risk(stage: Stage) -> Chart:
    return _risks(stage, "Discriminant function g(x) = −R(α|x)", "−R(α|x)", -1.0)


def _plain_discriminant(stage: Stage, chart: Chart) -> Chart:
    """The two class-wise functions ignore the losses, so say when the shaded regions are not theirs."""
    policy, named = stage.rule.policy.without_reject(), stage.analysis.class_map
    regret = policy.regret
    wrong = np.arange(len(regret))[:, None] != np.array([-1 if k is None else k for k in named.class_of])
    if named.complete and regret.max() > 0 and np.array_equal(regret, regret.max() * wrong):
        return chart
    return replace(chart, title=f"{chart.title}, which ignores the losses")


def discriminant_posterior(stage: Stage) -> Chart:
    return _plain_discriminant(stage, _posteriors(stage, "Discriminant function g(x) = P(C|x)", "P(C|x)", []))


def discriminant_joint(stage: Stage) -> Chart:
    return _plain_discriminant(stage, _by_class(stage, "Discriminant function g(x) = p(x|C) P(C)", "p(x|C) P(C)", []))
