import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QGraphicsView

import bayesdec_gui as bd
from bayesdec_gui.display.charts.marks import Band
from bayesdec_gui.gui.widgets.preferences import magnification


def dialog(app):
    return [each for each in app.window.findChildren(QDialog) if each.isVisible()][-1]


def test_a_presentation_reveals_the_steps_and_then_the_answer(open_app):
    app = open_app()
    QTest.keyClick(app.window.focusWidget(), Qt.Key.Key_F5)
    app.plots = app.window.findChild(QGraphicsView, "stage")
    stage = app.plots.parentWidget()
    assert (app.window.isFullScreen(), magnification(), app.table("priors").isVisible()) == (True, 1.6, False)
    assert not app.marks(0, Band)
    QTest.keyClicks(stage, "  ")
    shown = app.named("Revealed steps").toPlainText()
    assert ("2. Prior × likelihood" in shown, "3. " in shown, "say cancer" in shown) == (True, False, False)
    QTest.keyClicks(stage, "at")
    assert "At marker = 5.9: say cancer" in app.named("Revealed steps").toPlainText()
    assert (len(app.marks(0, Band)), app.table("priors").isVisible()) == (3, True)
    stage._list_plots()
    next(each for each in stage._menu.actions() if each.text() == "Posterior").trigger()
    assert len(app.plots.panes) == 2
    QTest.keyClick(stage, Qt.Key.Key_Escape)
    assert (app.window.isFullScreen(), magnification(), app.window.menuBar().isVisible()) == (False, 1, True)


def test_shortcuts_work_while_the_cursor_is_in_a_box(open_app):
    app = open_app()
    app.fill("Observed marker", "3")
    app.shortcut(Qt.Key.Key_Z)
    assert app.scenario.observation == {"marker": 5.9}
    app.shortcut(Qt.Key.Key_E)
    assert dialog(app).windowTitle() == "Export figure"


def test_a_figure_s_style_is_written_and_remembered(open_app, user, tmp_path):
    app, user.path = open_app(), tmp_path / "figure.tiff"
    app.menu("Figure…")
    app.choose("Format", "TIFF image")
    app.choose("Use of the figure", "a slide")
    app.named("Greyscale").click()
    app.named("Title").setText("Figure 1")
    app.named("x range").setText("9 to 2")
    dialog(app).accept()
    assert "lower number" in dialog(app).problem.text()
    app.named("x range").setText("2 to 9")
    dialog(app).accept()
    image = QImage(str(user.path))
    assert (image.width(), image.allGray(), round(image.dotsPerMeterX() * 0.0254)) == (1890, True, 150)
    app = open_app()
    app.menu("Figure…")
    remembered = app.named("Format").currentText(), app.named("Text size").value(), app.named("Title").text()
    assert (*remembered, app.named("Greyscale").isChecked()) == ("TIFF image", 13, "Figure 1", True)


def test_exercises_and_a_handout_are_exported(open_app, user, tmp_path):
    app, user.path = open_app("mammography"), tmp_path / "week.html"
    app.menu("Exercises…")
    assert "Answer" in app.named("The first exercise").toPlainText()
    dialog(app).accept()
    assert (tmp_path / "week-key.html").read_text("utf-8").count("Exercise ") == 10
    user.path = tmp_path / "handout.html"
    app.menu("Handout…")
    app.choose("Slider 1", "Observed test")
    app.choose("Slider 2", "(none)")
    dialog(app).accept()
    assert user.path.read_text("utf-8").count('type="range"') == 1


def test_a_roc_is_square_and_a_circle_round(open_app):
    app = open_app("three-in-the-plane")
    assert app.plots.panes[0].frame.pixel.x == pytest.approx(app.plots.panes[0].frame.pixel.y, rel=0.01)
    app = open_app()
    app.workspace("Evaluate")
    assert app.plots.panes[0].box.width() == pytest.approx(app.plots.panes[0].box.height(), abs=2)


@pytest.mark.parametrize("is_large", [False, True])
def test_the_loss_table_stays_in_view_under_a_large_likelihood_table(open_app, is_large):
    random, labels = np.random.default_rng(0), np.repeat(["Adelie", "Chinstrap", "Gentoo"], 30)
    columns = {
        name: random.normal(size=90) for name in ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "mass_g")
    }
    app = open_app(bd.fit({"species": labels, **columns, "sex": random.choice(["f", "m"], 90)}, "species"))
    app.window._change_preference("large text", is_large)
    app.settle()
    app.settle()
    table = app.table("loss")
    try:
        assert table.visibleRegion().boundingRect().height() == table.height()
    finally:
        app.window._change_preference("large text", False)
