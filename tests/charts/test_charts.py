import json
import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import PLOTS, charts, plots_for
from bayesdec_gui.catalogue.what_if_plots import WHAT_IF
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Area, Point, Tile
from bayesdec_gui.editing.edits.repeats import with_repeats
from bayesdec_gui.files import exports, formats
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.examples import examples
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.topics.learn.setup_edits import SAMPLES
from problems import checked_fraud, normal, on_a_line, watched_fraud

CASES = sorted(Path(__file__).parents[1].glob("cases/[lpt]*/*.bayesdec"))
SCENARIOS = examples() | {path.stem: bd.load(path) for path in CASES}
SCENARIOS["fitted table"] = bd.fit({"y": list("aaabbb"), "colour": list("rrggbb")}, "y")
SCENARIOS["repeats"] = with_repeats(SCENARIOS["cancer-screening"], 0, 4)
SCENARIOS["three scores"] = bd.scores(
    {"y": list("abca"), "a": [2, 0, 1, 0], "b": [0, 1, 0, 1], "c": [-1, 0, 3, 0]}, "y"
)


def chart(scenario, name, x_range=None):
    return charts(Analysis(scenario), Figure((name,), ranges={"x": x_range} if x_range else {}))[name]


def render_figure(*arguments):
    from bayesdec_gui.gui.plotting.printing import render_figure  # Qt loads only in the tests that draw

    return render_figure(*arguments)


def test_the_scenarios_reach_every_plot():
    analyses = *map(analysis_with_data, SCENARIOS.values()), checked_fraud(), watched_fraud()
    assert {name for analysis in analyses for name in plots_for(analysis)} == set(PLOTS)


@pytest.mark.gui
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [*SCENARIOS, "backtest"])
def test_every_plot_of_every_scenario_draws_and_exports(name, qtbot):
    analysis = analysis_with_data(SCENARIOS[name]) if name in SCENARIOS else checked_fraud()
    slow = () if name in ("cancer-screening", "vehicle", "three-classes", "coin", "three scores") else WHAT_IF
    figure = Figure(tuple(plot for plot in plots_for(analysis) if plot not in slow), detail=60)
    for each in charts(analysis, figure).values():
        assert np.isfinite([each.x_range, each.y_range]).all()
        assert each.y_range[0] < each.y_range[1]
        check_the_legend_is_whole_and_tidy(each)
        assert each.read_out(Point(np.mean(each.x_range), np.mean(each.y_range)))
    assert b"nan" not in render_figure(analysis, figure, "svg", Paper(160, min(60 * len(figure.plots), 1200))).replace(
        b"inant", b""
    )
    assert all(exports.export_numbers(analysis, figure, kind) for kind in formats.NUMBERS)


def check_the_legend_is_whole_and_tidy(chart):
    """Lay out a legend for Evaluate or a phone, a journal's column, and the window."""
    from PySide6.QtGui import QFont

    from bayesdec_gui.gui.plotting.legend import Piece, TextBlock, legend
    from bayesdec_gui.gui.widgets.theme import LIGHT

    font, entries = QFont(), legend(chart)
    font.setPixelSize(12)
    block = TextBlock(font)
    for width in (314, 360, 680):
        block.display([Piece(chart.title, bold=True)], entries, width, LIGHT, 62)
        assert " ".join(each.text for each, _ in block.placed) == " ".join(
            filter(None, [chart.title, *(each.text for each in entries)])
        )
        assert all(rect.right() <= width + 0.1 for _, rect in block.placed)
        assert not any(one.intersects(other) for (_, one), (_, other) in combinations(block.placed, 2))
        assert [each for each, _ in block.placed if not each.bold] == entries, "an entry takes two lines"


PRIORS, MEANS = np.array([0.3, 0.7]), np.array([0, 2])
PAIR = on_a_line(*map(normal, MEANS), priors=PRIORS, loss=[[0, 5], [1, 0]])


def likelihoods(x):
    return stats.norm.pdf(x, MEANS[:, None])


def posteriors(x):
    return PRIORS[:, None] * likelihoods(x) / (PRIORS @ likelihoods(x))


CLOSED_FORMS = {
    "likelihood": likelihoods,
    "joint": lambda x: PRIORS[:, None] * likelihoods(x),
    "posterior": posteriors,
    "risk": lambda x: [posteriors(x)[1], 5 * posteriors(x)[0]],
}


@pytest.mark.parametrize("plot", CLOSED_FORMS)
def test_the_exported_curves_and_the_read_out_are_the_closed_form(plot):
    figure, closed_form = Figure((plot,), ranges={"x": (-3, 5)}), CLOSED_FORMS[plot]
    series = json.loads(exports.export_numbers(Analysis(PAIR), figure, "json"))["plots"][0]["series"]
    for k in (0, 1):
        assert series[k]["y"] == pytest.approx(closed_form(np.array(series[k]["x"]))[k], rel=1e-9)
    lines = exports.export_numbers(Analysis(PAIR), figure, "csv").splitlines()[1:]
    x, *columns = np.loadtxt(lines, delimiter=",", usecols=(0, 1, 2), unpack=True)
    np.testing.assert_allclose(columns, closed_form(x), rtol=1e-9)
    shown = [float(each) for each in re.findall(r"\d+\.\d+", str(chart(PAIR, plot).read_out(Point(0.5, 0.1))))]
    for value in np.ravel(closed_form(np.array([0.5]))):
        assert pytest.approx(value, rel=5e-3) in shown


def test_the_exported_roc_curve_is_the_binormal_one():
    exported = json.loads(exports.export_numbers(Analysis(replace(PAIR, positive="B")), Figure(("roc",)), "json"))
    curve = max(exported["plots"][0]["series"], key=lambda series: len(series["x"]))
    assert curve["y"] == pytest.approx(stats.norm.sf(stats.norm.isf(curve["x"]) - 2), abs=1e-6)


@pytest.mark.parametrize(("plot", "weight"), [("joint", 1), ("weighted", 5)])
def test_the_trial_areas_are_the_unavoidable_and_the_added_cost(plot, weight):
    scenario = on_a_line(normal(0), normal(2), loss=[[0, 5], [1, 0]], trial_threshold=0.2)
    areas = {}
    for mark in chart(scenario, plot, (-8, 10)).marks:
        if isinstance(mark, Area):
            areas[mark.key] = areas.get(mark.key, 0) + np.trapezoid(mark.top - mark.bottom, mark.x)

    def cost(cut):
        return (weight * stats.norm.sf(cut) + stats.norm.cdf(cut - 2)) / 2

    least = cost(1 + np.log(weight) / 2)
    *unavoidable, added = areas.values()
    assert [sum(unavoidable), added] == pytest.approx([least, cost(0.2) - least], rel=1e-3)
    if plot == "joint":  # each class's errors have a colour of their own, and the legend gives their exact size
        below = stats.norm.cdf(0.2 - 2) / 2
        assert unavoidable == pytest.approx([below, least - below], rel=1e-3)
        assert list(areas) == ["B taken for A, unavoidably 1.8%", "A taken for B, unavoidably 14.1%", "avoidable 6.97%"]


def test_natural_frequencies_of_mammography():
    diagram = chart(examples()["mammography"], "frequencies")
    assert diagram.caption[0] == "Of 1,000 cases, 8 are cancer, and 7 of those have test = positive."
    dark = [np.ptp(mark.x) * np.ptp(mark.y) for mark in diagram.marks if isinstance(mark, Tile) and mark.strong]
    assert dark == pytest.approx([0.008 * 0.9, 0.992 * 0.07])


@pytest.mark.gui
def test_a_plane_exports_as_vectors_that_no_region_clips(qapp):
    drawing = ElementTree.fromstring(
        render_figure(Analysis(examples()["credit"]), Figure(("plane",)), "svg", Paper(160, 140))
    )
    assert max(path.get("d").count("L") for path in drawing.findall(".//{*}clipPath/{*}path")) <= 5
    assert max(path.get("d").count("L") for path in drawing.findall(".//{*}path")) > 200
    assert not drawing.findall(".//{*}image")


@pytest.mark.parametrize("model", ["linear", "logistic"])
@pytest.mark.parametrize("cases", [0, 1])
def test_the_regression_plots_survive_too_few_cases(model, cases):
    analysis = Analysis(replace(PAIR, learning=SAMPLES[model].changed(first=cases)))
    names = tuple(name for name in plots_for(analysis) if name.startswith("learn-"))
    assert "learn-ridge" in charts(analysis, Figure(names))
