import numpy as np
import pytest
from scipy import stats

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import charts, styled_charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Curve, Dot, Note
from bayesdec_gui.display.charts.positioning import in_positions
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.display.charts.style import FigureStyle
from bayesdec_gui.evaluation.intervals import not_below_zero
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.examples import examples
from bayesdec_gui.topics.decide.charts.venn import sets_to_scale
from problems import on_a_line

SKEWED = on_a_line(*({"family": "lognormal", "mu": mu, "sigma": 1.5} for mu in (0, 2)))


def chart(scenario, plot, **options):
    return charts(analysis_with_data(scenario), Figure((plot,), **options))[plot]


def area(ring):
    x, y = ring.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


@pytest.mark.parametrize(
    "areas", [(0.008, 0.0766, 0.0072), (0.3, 0.3, 0), (0.2, 0.1, 0.1), (0.9, 0.8, 0.75), (1, 0.4, 0.4)]
)
def test_the_venn_diagram_is_to_scale_and_inside_its_box(areas):
    sets = sets_to_scale(*areas)
    assert list(map(area, sets)) == pytest.approx(areas, rel=1e-3, abs=1e-9)
    assert all((ring >= -1e-9).all() and (ring <= np.array([1.3, 1 / 1.3]) + 1e-9).all() for ring in sets)


def test_on_a_log_axis_a_lognormal_is_drawn_as_a_normal():
    shown = chart(SKEWED, "joint")
    curve = next(mark for mark in shown.marks if isinstance(mark, Curve))
    assert (shown.x_scale, shown.y_label) == (Scale.LOG, "p(ln x|C) P(C)")
    assert curve.y == pytest.approx(stats.norm.pdf(np.log(curve.x), 0, 1.5) / 2)
    assert chart(SKEWED, "joint", scale="linear").x_scale is chart(examples()["cancer-screening"], "joint").x_scale


def test_a_rare_break_even_is_clear_of_the_decision_curve_s_edge():
    shown = in_positions(chart(examples()["fraud"], "decision-curve"))
    low, high = shown.x_range
    assert shown.x_scale is Scale.LOG_ODDS
    assert [0.15 < (mark.at.x - low) / (high - low) < 0.85 for mark in shown.marks if isinstance(mark, Dot)] == [
        True
    ] * 2


@pytest.mark.parametrize(
    ("scale", "ends", "ticks"),
    [
        (Scale.LOG, (0.1, 1000), [0.1, 1, 10, 100, 1000]),
        (Scale.LOG_ODDS, (0.001, 0.999), [0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999]),
    ],
)
def test_ticks_are_round(scale, ends, ticks):
    assert scale.ticks(*scale.range_of_positions(ends), 0.6) == ticks


def test_a_heat_map_names_each_region_inside_it():
    analysis = Analysis(examples()["three-in-the-plane"])
    notes = [mark for mark in chart(analysis.scenario, "plane-posterior").marks if isinstance(mark, Note)]
    actions = [analysis.rule.case(dict(zip(("x1", "x2"), each.at, strict=True))).action for each in notes]
    assert (
        [each.text for each in notes] == [analysis.policy.actions[a] for a in actions] == list(analysis.policy.actions)
    )


def test_a_style_sets_the_words_and_computes_the_chosen_range():
    style = FigureStyle(title="Figure 2", x_label="PSA", x_range=(-20, 30), legend=False)
    top, bottom = styled_charts(Analysis(examples()["cancer-screening"]), Figure(("joint", "posterior"), style=style))
    assert (top.title, bottom.title, bottom.x_label, bottom.has_legend) == ("Figure 2", "Posterior", "PSA", False)
    assert next(mark for mark in bottom.marks if isinstance(mark, Curve)).x[[0, -1]].tolist() == [-20, 30]


def test_a_cut_on_a_positive_quantity_has_no_interval_below_zero():
    assert not_below_zero([Interval(-np.inf, 3)], [1], np.arange(20.0)) == [(0, 3)]
    assert not_below_zero([Interval(-2, 3)], [1], np.arange(-1, 20.0)) == [(-2, 3)]
