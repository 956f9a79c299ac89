"""What a handout holds. test_pages.py moves its sliders in real browsers."""

import base64
import gzip
import html
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import stacks_for, styled_charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.notes import notes_for_pages
from bayesdec_gui.files.examples import example_files, examples
from bayesdec_gui.files.handout import page as handout_page
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.gui.app.startup import application
from bayesdec_gui.gui.plotting import printing
from bayesdec_gui.gui.plotting.svg_series import SvgSeries

pytestmark = [pytest.mark.gui, pytest.mark.slow]


@pytest.fixture
def handout(monkeypatch, tmp_path):
    """Give a function that makes a handout of few frames, and returns its text with that of every frame."""
    monkeypatch.setattr(handout_page, "_most_frames", lambda *_: 3)

    def text(scenario, vary):
        bd.handout(scenario, path := tmp_path / "page.html", vary=vary)
        page, packed = path.read_text("utf-8").split('<script id="frames" type="text/plain">')
        pieces = json.loads(gzip.decompress(base64.b64decode(packed.partition("<")[0])))["pieces"]
        return html.unescape(" ".join(re.sub(r"<[^>]*>", " ", page + "".join(pieces)).split()))

    return text


def test_the_problem_comes_first_and_rejecting_reads_as_leaving_undecided(handout):
    scenario = replace(examples()["credit"], notes="Loans, in thousands. Try: drag a curve.")
    text = handout(scenario, "reject cost")
    order = ["Loans, in thousands.", "chooses neither and costs 0.4", "Loss of each", "Cost of leaving it undecided"]
    assert sorted(order, key=text.index) == order
    assert "savings = 19: leave undecided" in text
    assert "drag" not in text and ": reject" not in text


@pytest.mark.parametrize(("name", "typed"), [("birds", None), ("fraud", {"score": 0.61803, "amount": 31415})])
def test_a_handout_on_data_has_no_row_and_no_typed_case(handout, monkeypatch, name, typed):
    scenario, drawn, styled_charts = examples()[name], [], printing.styled_charts
    typed = typed or dict.fromkeys(scenario.observation, 31.415)
    scenario = replace(scenario, observation=typed, limits=())
    monkeypatch.setattr(printing, "styled_charts", lambda *given: drawn.append(styled_charts(*given)) or drawn[-1])
    text = handout(scenario, f"prior of {scenario.classes[0]}")
    assert typed and not re.search(r"31[.,]?41|0\.618|\.csv", text)
    kinds = {type(mark).__name__ for charts in drawn for chart in charts for mark in chart.marks}
    assert "Shape" in kinds and "Scatter" not in kinds


def test_a_regression_varies_its_prior_and_waits_for_no_sampler(handout):
    text = handout(examples()["separable"], "prior's width")
    assert "Width of the prior on the weights" in text
    assert "The cases: 10 of 10" in text and "…" not in text and "worked out" not in text


def test_no_example_tells_the_reader_of_a_page_to_use_the_window():
    for name, scenario in examples().items():
        notes = " ".join(notes_for_pages(scenario))
        assert notes and not re.search(r"(?i)▸|\b(drag|click|press|slide|open|switch|try|watch)\b", notes), name


def test_an_unknown_input_is_refused_with_the_list(command, tmp_path):
    code, _, error = command("handout", example_files()[0], "--vary", "prior", "-o", tmp_path / "page.html")
    assert (code, "prior of cancer" in error, (tmp_path / "page.html").exists()) == (2, True, False)


def test_two_sliders_that_would_move_each_other_are_refused(tmp_path):
    with pytest.raises(bd.ScenarioError, match="vary only one"):
        bd.handout(examples()["cancer-screening"], tmp_path / "page.html", vary=["prior of cancer", "prior of healthy"])


def test_long_legends_make_the_figure_taller_and_cut_nothing_off(handout, tmp_path):
    names = [f"a rather long name of class number {k}" for k in range(8)]
    feature = {"kind": "distribution", "name": "x"}
    feature["per_class"] = [{"family": "normal", "mean": k, "sd": 1} for k in range(8)]
    loss = [[float(i != j) for j in range(8)] for i in range(8)]
    scenario = bd.Scenario(classes=names, priors=[1 / 8] * 8, features=[feature], actions=names, loss=loss)
    assert "which leaves 0.875 for the other 7" in handout(scenario, f"prior of {names[0]}")
    svg = (tmp_path / "page.html").read_text("utf-8").partition("</svg>")[0]
    height = float(re.search(r'viewBox="0 0 \S+ ([\d.]+)"', svg)[1])
    assert max(map(float, re.findall(r'transform="matrix\([^)]*,([\d.]+)\)"', svg))) < height


@pytest.mark.parametrize("name", ["cancer-screening", "credit"])
def test_a_frame_that_reuses_parts_looks_like_a_figure_drawn_afresh(name):
    application(windowless=True)
    analyses = [Analysis(replace(examples()[name], priors=[p, 1 - p])) for p in (0.5, 0.1, 0.5)]
    figure, paper = Figure(next(iter(stacks_for(analyses[0]).values()))[:1], detail=40), Paper(96, 88)

    def pixels(svg):
        image = QImage(363, 333, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            QSvgRenderer(svg).render(painter, image.rect().toRectF())
        return np.frombuffer(image.constBits(), np.uint8).astype(int)

    with printing.printing_stack(figure, paper) as stack:
        printing.lay_out(stack, analyses[0], figure)
        series = SvgSeries(stack, printing.screen_dpi())
        for analysis in analyses:
            (pieces,) = series.pictures([styled_charts(analysis, figure)])
            ours, plain = "".join(pieces).encode(), printing.file_content(stack, "svg", paper, "")
            texts = [re.findall(rb">([^<>]*)</text>", each) for each in (ours, plain)]
            assert texts[0] == texts[1] != []
            assert np.mean(np.abs(pixels(ours) - pixels(plain)) > 100) < 1e-3
