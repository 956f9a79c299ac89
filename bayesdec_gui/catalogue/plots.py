"""Lists every plot by name and the stacks of them that the window offers, and builds a figure's charts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of, has_curves
from bayesdec_gui.analysis.scope import has_repeats
from bayesdec_gui.display.charts.figure import Figure, other_variables_caption
from bayesdec_gui.display.charts.marks import Chart
from bayesdec_gui.display.charts.plot import Plot, Subjects, axis_names
from bayesdec_gui.display.charts.wording import in_readers_words
from bayesdec_gui.evaluation.cases import DataCases
from bayesdec_gui.model.likelihoods.features import Regression
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.scenario import Scenario, feature_of, model_of, per_case_names, variables
from bayesdec_gui.topics.decide.charts import along, cases, plane
from bayesdec_gui.topics.decide.charts.axis_builder import AxisChartBuilder
from bayesdec_gui.topics.decide.charts.belief import belief_chart
from bayesdec_gui.topics.decide.charts.frequencies import frequencies
from bayesdec_gui.topics.evaluate import charts as evaluation
from bayesdec_gui.topics.post_test.scope import has_one_test, leads_with_test


def _score_axes(scenario: Scenario) -> list[str]:
    return [name for name in axis_names(scenario) if isinstance(feature_of(scenario, name), Scores)]


def _likelihood_axes(scenario: Scenario) -> Sequence[str]:
    return model_of(scenario).likelihood_axes


def _numeric_likelihood_axes(scenario: Scenario) -> Sequence[str]:
    return model_of(scenario).numeric_likelihood_axes


def plane_variables(scenario: Scenario) -> Sequence[str]:
    """Return the variables that can be plotted in pairs. A logistic model's inputs pair only with each other.

    A plane has one table of losses, so a variable that they depend on is left to the plot of each case's own value.
    """
    own = per_case_names(scenario) if scenario.per_case else ()
    for feature in scenario.features if model_of(scenario).classifier_inputs else ():
        numbers = [each.name for each in feature.variables if not each.outcomes and each.name not in own]
        if isinstance(feature, Regression) and len(numbers) > 1:
            return numbers
    return [name for name in _numeric_likelihood_axes(scenario) if name not in own]


def _outcome_axes(scenario: Scenario) -> list[str]:
    """Return the variables with named outcomes whose likelihood tables list every possible outcome."""
    return [
        each.name for each in variables(scenario) if each.outcomes and feature_of(scenario, each.name).is_generative
    ]


def _classes(analysis: Analysis) -> Sequence[str]:
    return analysis.scenario.classes


def _actions(analysis: Analysis) -> Sequence[str]:
    return analysis.scenario.actions


def _plane_plot(
    label: str, build: Callable[[plane.PlaneChartBuilder], Chart], subjects: Subjects = lambda _: ()
) -> Plot:
    return Plot(f"Plane: {label}", build, 2, plane_variables, subjects, height=105)


def _has_curves(analysis: Analysis) -> bool:
    return has_curves(analysis)


def _has_data(analysis: Analysis) -> bool:
    return isinstance(analysis.cases.examined, DataCases)


def _has_error_rate(analysis: Analysis) -> bool:
    return evaluator_of(analysis) is not None and analysis.losses.class_map.complete


def _has_multiclass_scores(analysis: Analysis) -> bool:
    return _has_data(analysis) and not axis_names(analysis.scenario)


def _evaluation_plot(
    label: str, build: Callable[[Analysis], Chart], needs: Callable[[Analysis], bool] = _has_curves
) -> Plot:
    return replace(_plot_without_variables(label, build, needs), paired=True)


def _plot_without_variables(label: str, build: Callable[[Analysis], Chart], needs: Callable[[Analysis], bool]) -> Plot:
    return Plot(label, lambda analysis, _: build(analysis), axes=0, height=60, needs=needs)


CURVES = {
    "roc": _evaluation_plot("ROC", evaluation.roc),
    "decision-curve": Plot("Decision curve", evaluation.decision_curve, 0, height=60, needs=_has_curves, paired=True),
    "precision-recall": _evaluation_plot("Precision and recall", evaluation.precision_recall),
    "cost-curve": _evaluation_plot("Cost curve", evaluation.cost_curve),
    "error-reject": _evaluation_plot("Error and reject", evaluation.error_reject, _has_error_rate),
    "reliability": _evaluation_plot("Reliability", evaluation.reliability, _has_data),
}
"""The plots of the Evaluate workspace."""


def _has_per_case_plane(analysis: Analysis) -> bool:
    """Return whether losses vary by case, and one axis can hold all of the evidence: a number, or a posterior."""
    line, names = analysis.line, analysis.losses.column_names
    return bool(names) and (len(analysis.scenario.classes) == 2 or (line is not None and line.name not in names))


def _per_case_chart(analysis: Analysis, figure: Figure) -> Chart:
    from bayesdec_gui.topics.decide.charts.per_case import per_case_chart  # loaded only where it applies

    return per_case_chart(analysis, figure)


def _venn_chart(builder: AxisChartBuilder) -> Chart:
    from bayesdec_gui.topics.decide.charts.venn import venn_chart  # loaded only when it is chosen

    return venn_chart(builder)


def _repeats_chart(analysis: Analysis, figure: Figure) -> Chart:
    from bayesdec_gui.topics.repeats.charts import repeats_chart  # loaded only where it applies

    return repeats_chart(analysis, figure)


def _post_test_chart(analysis: Analysis, _: Figure) -> Chart:
    from bayesdec_gui.topics.post_test.charts import post_test_chart  # loaded only where it applies

    return post_test_chart(analysis)


_DECIDE = {
    "per-case": Plot(
        "The action by a case's own value",
        _per_case_chart,
        axes=0,
        subjects=lambda each: each.losses.column_names,
        height=105,
        needs=_has_per_case_plane,
    ),
    "plane": _plane_plot("decision regions", plane.regions),
    "plane-posterior": _plane_plot("posterior", plane.posterior, _classes),
    "plane-risk": _plane_plot("least risk", plane.least_risk),
    "plane-discriminant-risk": _plane_plot("discriminant −R(α|x)", plane.discriminant_risk, _actions),
    "plane-discriminant-posterior": _plane_plot("discriminant P(C|x)", plane.discriminant_posterior, _classes),
    "plane-discriminant-joint": replace(
        _plane_plot("discriminant p(x|C) P(C)", plane.discriminant_joint, _classes), candidates=_numeric_likelihood_axes
    ),
    "confidence": _plot_without_variables("Cases by confidence", cases.confidence_chart, _has_multiclass_scores),
    "belief": _plot_without_variables(
        "Belief after each observation", belief_chart, lambda each: each.rule.axis is None
    ),
    "scores": Plot("Scores in the data", cases.scores_chart, candidates=_score_axes, needs=lambda each: each.data),
    "joint": Plot("Likelihood × prior", along.joint, candidates=_likelihood_axes),
    "likelihood": Plot("Likelihoods and evidence", along.likelihood, candidates=_likelihood_axes),
    "weighted": Plot("Loss-weighted densities", along.loss_weighted, candidates=_likelihood_axes),
    "posterior": Plot("Posterior", along.posterior),
    "risk": Plot("Risk of each action", along.risk),
    "discriminant-risk": Plot("Discriminant function −R(α|x)", along.discriminant_risk),
    "discriminant-posterior": Plot("Discriminant function P(C|x)", along.discriminant_posterior),
    "discriminant-joint": Plot(
        "Discriminant function p(x|C) P(C)", along.discriminant_joint, candidates=_likelihood_axes
    ),
    "frequencies": Plot("Natural frequencies", frequencies, candidates=_outcome_axes, height=72),
    "repeats": Plot("Error against the number of observations", _repeats_chart, 0, height=70, needs=has_repeats),
    "post-test": Plot("Post-test probability", _post_test_chart, 0, height=85, needs=has_one_test),
    "venn": Plot("Venn diagram", _venn_chart, candidates=_outcome_axes, subjects=_classes, height=72),
}


class _Catalogue(Mapping[str, Plot]):
    """Maps every plot's name to the plot. Most groups load on first use, to keep the start quick."""

    def _groups(self) -> Iterator[Mapping[str, Plot]]:
        """Yield each group of plots, importing it only if the caller gets that far."""
        yield _DECIDE
        yield CURVES
        from bayesdec_gui.catalogue.what_if_plots import WHAT_IF

        yield WHAT_IF
        from bayesdec_gui.topics.learn.charts.catalogue import LESSONS

        yield LESSONS
        from bayesdec_gui.catalogue.check_plots import CHECKS

        yield CHECKS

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
    **{
        plot.label: (name,) for name, plot in _DECIDE.items() if plot.axes != 1 and name not in ("repeats", "post-test")
    },
    **{PLOTS[top].label: (top, "posterior", "risk") for top in ("scores", "joint", "likelihood", "weighted")},
    "Posterior and risk": ("posterior", "risk"),
    "Discriminant functions": ("discriminant-risk", "discriminant-posterior", "discriminant-joint"),
    "Natural frequencies": ("frequencies",),
    "Venn diagram": ("venn",),
    _DECIDE["post-test"].label: ("post-test",),
    _DECIDE["repeats"].label: ("repeats",),
}
"""The names of plots that the Decide workspace shows together, by the label that it offers them under."""
FIGURE = "figure"
"""The plot name that stands for the first stack that applies."""


def plots_for(analysis: Analysis, among: Iterable[str] = PLOTS) -> list[str]:
    """Return the names, out of `among`, of the plots that can be drawn for this analysis."""
    return [name for name in among if PLOTS[name].applies(analysis)]


def stacks_for(analysis: Analysis) -> dict[str, tuple[str, ...]]:
    """Return the stacks in which every plot can be drawn for this analysis, by label."""
    key = "plots", analysis.losses.column_names
    offered = analysis.model_cache.computed(key, lambda: set(plots_for(analysis, _DECIDE)))
    first = {_DECIDE["post-test"].label: ("post-test",)} if leads_with_test(analysis) else {}
    stacks = first | {label: names for label, names in STACKS.items() if offered.issuperset(names)}
    if not analysis.scenario.observation and (belief := _DECIDE["belief"].label) in stacks:
        stacks[belief] = stacks.pop(belief)  # it goes last, since it has only the priors to show
    return stacks


def charts(analysis: Analysis, figure: Figure, aligned: bool = False) -> dict[str, Chart]:
    """Build the chart for each of the figure's plots, by name. Plots of the same variables share one builder.

    Each curve gets the points that it needs. If `aligned`, all along one variable get the same ones, as for a table.
    """
    analysis = analysis.of_section(figure.section)
    on_axes = {name: PLOTS[name].shown(analysis.scenario, figure) for name in figure.plots}
    built: dict[str, Chart] = {}
    for shown in dict.fromkeys(on_axes.values()):
        names = [name for name in figure.plots if on_axes[name] == shown]
        if not shown:
            built |= {name: PLOTS[name].chart(analysis, figure) for name in names}
        elif len(shown) == 1:
            slicer = figure.slicer(analysis, shown)
            rule = analysis.axis or slicer.along(shown[0])
            builder = AxisChartBuilder(analysis, rule, figure, shown[0], slicer.held)
            built |= {name: PLOTS[name].chart(builder) for name in names}
            if aligned and len(names) > 1:
                builder.keep_points(builder.points)
                built |= {name: PLOTS[name].chart(builder) for name in names}
            last = built[names[-1]]
            built[names[-1]] = replace(last, caption=[*last.caption, *other_variables_caption(analysis, slicer, shown)])
        else:
            plane_builder = plane.PlaneChartBuilder(analysis, figure, shown)
            built |= {name: PLOTS[name].chart(plane_builder) for name in names}
    return {name: in_readers_words(analysis.scenario, built[name]) for name in figure.plots}


def styled_charts(analysis: Analysis, figure: Figure) -> list[Chart]:
    """Build the figure's charts for an export, in its style. A variable is computed over its chosen range."""
    style, shown = figure.style, PLOTS[figure.plots[0]].shown(analysis.scenario, figure)
    asked = {name: ends for name, ends in zip(shown, (style.x_range, style.y_range), strict=False) if ends}
    return style.applied_to(list(charts(analysis, replace(figure, ranges={**figure.ranges, **asked})).values()))
