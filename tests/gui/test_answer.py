"""The answer at a glance: its order, its strip, its figures and its reason."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QScrollArea, QWidget
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.answer import detail_blocks, glance_blocks
from bayesdec_gui.display.document import Figures, Strip, as_html, as_latex, as_text
from bayesdec_gui.files.examples import examples
from bayesdec_gui.gui.panels.answer import Answer
from bayesdec_gui.topics.decide.text.decision import plain_reason


def two_normals(x):
    """Means 0 and 2, so that the posterior of B is 1 / (1 + exp(2 − 2x)). Rejecting pays between 0.2 and 0.8."""
    per_class = [{"family": "normal", "mean": mean, "sd": 1} for mean in (0, 2)]
    return bd.Scenario(
        classes=["A", "B"],
        priors=[0.5, 0.5],
        features=[{"kind": "distribution", "name": "x", "per_class": per_class}],
        actions=["say A", "say B"],
        loss=[[0, 1], [1, 0]],
        reject={"rule": "cost", "costs": [0.2, 0.2]},
        observation={"x": x},
    )


def painted(app, name):
    return app.window.findChild(QWidget, name)


def test_the_strip_and_the_figures_have_the_closed_form_values():
    blocks = glance_blocks(Analysis(two_normals(1)))
    (strip,), (figures,) = ([each for each in blocks if isinstance(each, kind)] for kind in (Strip, Figures))
    low, high = 1 - np.log(2), 1 + np.log(2)
    assert [each.action.text for each in strip.bands[0].spans] == ["say A", "undecided (reject)", "say B"]
    assert list(map(float, strip.bands[0].cuts)) == pytest.approx([low, high], abs=1e-3)
    error, undecided = stats.norm.sf(high), stats.norm.cdf(high) - stats.norm.cdf(low)
    assert {each.name: float(each.value) for each in figures.figures} == pytest.approx(
        {"expected loss": error + 0.2 * undecided, "error rate": error, "undecided": undecided}, rel=1e-3
    )
    assert all(strip.bands[0].cuts[1] in each for each in (as_text(blocks), as_html(blocks, str), as_latex(blocks)))


@pytest.mark.parametrize(
    ("x", "reason"),
    [
        (0, "P(A|x) = 0.881 is too high to leave undecided."),
        (1, "P(A|x) = 0.5 is too high for “say B” and too low for “say A”."),
        (2, "P(A|x) = 0.119 is too low to leave undecided."),
    ],
)
def test_the_reason_names_the_nearest_action_on_each_side(x, reason):
    assert plain_reason(Analysis(two_normals(x))) == reason


def test_with_no_feature_nothing_speaks_of_an_observation_or_a_likelihood_ratio():
    analysis = Analysis(replace(two_normals(0), features=(), observation={}))
    text = plain_reason(analysis) + as_text([*glance_blocks(analysis), *detail_blocks(analysis)])
    assert "P(A)" in text and not any(word in text for word in ("|x", "LR", "likelihood", "Nothing is observed"))


def test_on_data_the_rule_leads_and_stays_put_while_a_case_is_tried(open_app):
    app = open_app(replace(examples()["marker"], observation={}))
    app.wait_until(lambda: "Sensitivity" in app.at_a_glance)
    assert app.at_a_glance.lstrip().startswith("The rule, by marker") and "Nothing is observed" not in app.answer
    field = app.named("Observed marker")
    app.settle()  # the layout follows the text
    place = field.mapTo(app.window, field.rect().topLeft())
    assert place.y() > painted(app, "glance").mapTo(app.window, painted(app, "glance").rect().bottomLeft()).y()
    app.fill("Observed marker", "22")
    app.settle()
    assert app.at_a_glance.startswith("Decision: test. The probability of")
    assert field.mapTo(app.window, field.rect().topLeft()) == place
    app.type_into("loss", 1, 0, "21")  # the figures on new cases are now worked out again
    assert field.mapTo(app.window, field.rect().topLeft()) == place
    app.shortcut(Qt.Key.Key_Z)
    app.wait_until(lambda: "Specificity" in app.at_a_glance)
    app.window.findChild(Answer).actions()[0].trigger()
    assert all(text in QGuiApplication.clipboard().text() for text in ("Decision: test", "15.88", "Specificity"))


def test_the_fraud_example_needs_no_scrolling_and_cuts_off_no_word(open_app):
    app = open_app("fraud")
    app.wait_until(lambda: "Sensitivity" in app.at_a_glance and "✓ missed fraud" in app.at_a_glance)
    app.settle()
    page = app.window.findChild(Answer).findChild(QScrollArea)
    assert page.widget().height() <= page.viewport().height()
    words = [each for name in ("verdict", "glance") for each in painted(app, name)._drawing.words]
    assert all(each.shown == each.in_full for each in words)
    assert [each.shown for each in words].count("0.8427") == 5  # the upper cut, at each of five amounts
    app.details.anchorClicked.emit(QUrl("fold:The rule in detail"))
    app.settle()
    assert app.details.visibleRegion().boundingRect().height() > app.details.height() - 20  # it scrolled into sight


def test_a_presentation_gives_the_answer_once(open_app):
    app = open_app()
    app.window._presenter.toggle()
    steps = app.named("Revealed steps")
    while "Decision: say cancer" not in steps.toPlainText():
        app.press("Next step")
    app.press("Answer")
    assert steps.toPlainText().count(": say cancer") == 1
    app.press("Results")
    assert not steps.isVisible() and app.at_a_glance.startswith("Decision: say cancer")


def test_the_answer_keeps_its_width_when_it_needs_a_scroll_bar(open_app):
    """Were it to change, a page that is shorter when narrower would send Qt back and forth until it crashed."""
    app = open_app("cancer-screening")
    scroller, widths, scrolls = app.window.findChild(Answer).findChild(QScrollArea), set(), []
    for height in (10, 2000):
        painted(app, "glance").setFixedHeight(height)
        app.settle()
        widths.add(scroller.widget().width())
        scrolls.append(scroller.verticalScrollBar().isEnabled())
    assert (len(widths), scrolls) == (1, [False, True])
