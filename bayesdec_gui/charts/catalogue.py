"""The list of plots, and the stacks of them that the window offers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from bayesdec_gui.charts import along, cases, evaluation, plane
from bayesdec_gui.charts.belief import belief
from bayesdec_gui.charts.figure import Figure, about_the_others
from bayesdec_gui.charts.frequencies import frequencies
from bayesdec_gui.charts.marks import Chart
from bayesdec_gui.charts.plot import Plot, Subjects, every_axis
from bayesdec_gui.charts.stage import Stage
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.likelihoods.features import Classifier
from bayesdec_gui.core.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.model.scenario import Scenario, feature_of, variable, variables


def _scored(scenario: Scenario) -> list[str]:
    return [name for name in every_axis(scenario) if isinstance(feature_of(scenario, name), Scores)]


def _modelled(scenario: Scenario) -> list[str]:
    return [name for name in every_axis(scenario) if not isinstance(feature_of(scenario, name), Classifier)]


def _modelled_numbers(scenario: Scenario) -> list[str]:
    return [name for name in _modelled(scenario) if not variable(scenario, name).outcomes]


def plane_variables(scenario: Scenario) -> list[str]:
    """Those that can share a plane. A logistic model's inputs can do so only with each other."""
    inputs = [each.names for each in scenario.features if isinstance(each, LogisticModel) and each.names[1:]]
    return list(inputs[0]) if inputs else _modelled_numbers(scenario)


def _tables(scenario: Scenario) -> list[str]:
    return [each.name for each in variables(scenario) if each.outcomes and feature_of(scenario, each.name).exhaustive]


def _classes(analysis: Analysis) -> Sequence[str]:
    return analysis.scenario.classes


def _actions(analysis: Analysis) -> Sequence[str]:
    return analysis.scenario.actions


def _flat(label: str, build: Callable[[plane.PlaneStage], Chart], subjects: Subjects = lambda _: ()) -> Plot:
    return Plot(f"Plane: {label}", build, 2, plane_variables, subjects, height=105)


def _has_curves(analysis: Analysis) -> bool:
    return analysis.evaluator is not None and analysis.evaluator.has_curves


def _has_data(analysis: Analysis) -> bool:
    return analysis.evaluator is not None and analysis.evaluator.data is not None


def _has_errors(analysis: Analysis) -> bool:
    return analysis.evaluator is not None and analysis.class_map.complete


def _has_many_scores(analysis: Analysis) -> bool:
    return _has_data(analysis) and not every_axis(analysis.scenario)


def _curve(label: str, build: Callable[[Analysis], Chart], needs: Callable[[Analysis], bool] = _has_curves) -> Plot:
    return replace(_whole(label, build, needs), paired=True)


def _whole(label: str, build: Callable[[Analysis], Chart], needs: Callable[[Analysis], bool]) -> Plot:
    return Plot(label, lambda analysis, _: build(analysis), axes=0, height=60, needs=needs)


CURVES = {
    "roc": _curve("ROC", evaluation.roc),
    "decision-curve": _curve("Decision curve", evaluation.decision),
    "precision-recall": _curve("Precision and recall", evaluation.precision_recall),
    "cost-curve": _curve("Cost curve", evaluation.cost),
    "error-reject": _curve("Error and reject", evaluation.error_reject, _has_errors),
    "reliability": _curve("Reliability", evaluation.reliability, _has_data),
}
"""The plots of the Evaluate workspace."""

_DECIDE = {
    "plane": _flat("decision regions", plane.regions),
    "plane-posterior": _flat("posterior", plane.posterior, _classes),
    "plane-risk": _flat("least risk", plane.least_risk),
    "plane-discriminant-risk": _flat("discriminant −R(α|x)", plane.discriminant_risk, _actions),
    "plane-discriminant-posterior": _flat("discriminant P(C|x)", plane.discriminant_posterior, _classes),
    "plane-discriminant-joint": replace(
        _flat("discriminant p(x|C) P(C)", plane.discriminant_joint, _classes), candidates=_modelled_numbers
    ),
    "confidence": _whole("Cases by confidence", cases.confidence, _has_many_scores),
    "belief": _whole("Belief after each observation", belief, lambda each: each.rule.axis is None),
    "scores": Plot("Scores in the data", cases.scores, candidates=_scored, needs=lambda each: each.data),
    "joint": Plot("Likelihood × prior", along.joint, candidates=_modelled),
    "likelihood": Plot("Likelihoods and evidence", along.likelihood, candidates=_modelled),
    "weighted": Plot("Loss-weighted densities", along.weighted, candidates=_modelled),
    "posterior": Plot("Posterior", along.posterior),
    "risk": Plot("Risk of each action", along.risk),
    "discriminant-risk": Plot("Discriminant function −R(α|x)", along.discriminant_risk),
    "discriminant-posterior": Plot("Discriminant function P(C|x)", along.discriminant_posterior),
    "discriminant-joint": Plot("Discriminant function p(x|C) P(C)", along.discriminant_joint, candidates=_modelled),
    "frequencies": Plot("Natural frequencies", frequencies, candidates=_tables, height=72),
}


class _Catalogue(Mapping[str, Plot]):
    """Maps every plot's name to the plot. Those of What if and Learn load on first use, to keep the start quick."""

    def _groups(self) -> Iterator[Mapping[str, Plot]]:
        yield _DECIDE
        yield CURVES
        from bayesdec_gui.charts.what_if.catalogue import WHAT_IF

        yield WHAT_IF
        from bayesdec_gui.charts.learning.catalogue import LESSONS

        yield LESSONS

    def __getitem__(self, name: str) -> Plot:
        for group in self._groups():
            if name in group:
                return group[name]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for group in self._groups() for name in group)

    def __len__(self) -> int:
        return sum(map(len, self._groups()))


PLOTS = _Catalogue()
STACKS = {
    **{plot.label: (name,) for name, plot in _DECIDE.items() if plot.axes != 1},
    **{PLOTS[top].label: (top, "posterior", "risk") for top in ("scores", "joint", "likelihood", "weighted")},
    "Posterior and risk": ("posterior", "risk"),
    "Discriminant functions": ("discriminant-risk", "discriminant-posterior", "discriminant-joint"),
    "Natural frequencies": ("frequencies",),
}
FIGURE = "figure"
"""The name of the first stack that applies."""


def plots_for(analysis: Analysis, among: Iterable[str] = PLOTS) -> list[str]:
    return [name for name in among if PLOTS[name].applies(analysis)]


def stacks_for(analysis: Analysis) -> dict[str, tuple[str, ...]]:
    offered = analysis.model_cache.computed("plots", lambda: set(plots_for(analysis, _DECIDE)))
    return {label: names for label, names in STACKS.items() if offered.issuperset(names)}


def charts(analysis: Analysis, figure: Figure) -> dict[str, Chart]:
    on_axes = {name: PLOTS[name].shown(analysis.scenario, figure) for name in figure.plots}
    made: dict[str, Chart] = {}
    for shown in dict.fromkeys(on_axes.values()):
        names = [name for name in figure.plots if on_axes[name] == shown]
        if len(shown) == 1:
            slicer = figure.slicer(analysis, shown)
            rule = analysis.rule.axis or slicer.along(shown[0], analysis.data)
            stage = Stage(analysis, rule, figure.ranges.get(shown[0]), bool(slicer.held))
            made |= {name: PLOTS[name].build(stage) for name in names}
            last = made[names[-1]]
            made[names[-1]] = replace(last, caption=[*last.caption, *about_the_others(analysis, slicer, shown)])
        else:
            setting = [plane.PlaneStage(analysis, figure, shown)] if shown else [analysis, figure]
            made |= {name: PLOTS[name].build(*setting) for name in names}
    return {name: made[name] for name in figure.plots}
