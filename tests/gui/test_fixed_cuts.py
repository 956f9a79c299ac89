"""Trying a cut-off, making it the rule and going back, in the window."""

import numpy as np
from PySide6.QtCore import QUrl

import bayesdec_gui as bd
from bayesdec_gui.gui.widgets.reader import ResultsBrowser


def test_a_cut_is_typed_or_clicked_then_used_and_dropped(open_app):
    marker = np.arange(40.0)
    rows = {"truth": np.where(marker + 9 * (marker % 3) > 28, "ill", "well"), "marker": marker}
    app = open_app(bd.scores(rows, "truth", "marker", "ill"))
    start = app.scenario
    app.fill("Cut-off to try", "12")
    app.press("Use this cut")
    assert app.scenario.fixed_cuts.at == (12,) and app.scenario.trial_threshold is None
    app.fill("Second cut", "25")
    app.settle()
    answer = app.answer.replace("\xa0", " ")
    assert "≥ 12 and < 25" in answer and "Your cuts lose" in answer

    app.workspace("Evaluate")
    (reader,) = (each for each in app.window.findChildren(ResultsBrowser) if "All cut-offs" in each.toPlainText())
    reader.anchorClicked.emit(QUrl("fold:All cut-offs"))
    app.settle()
    assert 'href="#try-cut%3D27.5"' in reader.toHtml()
    reader.anchorClicked.emit(QUrl("#try-cut%3D27.5"))
    app.press("Use this cut")
    assert app.scenario.fixed_cuts.at == (12, 27.5)
    app.workspace("What if")
    assert app.named("Question").currentText() == "Which costs would justify a given cut-off?"
    app.press("Best rule")
    assert app.scenario == start
