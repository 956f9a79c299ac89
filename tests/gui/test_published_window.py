"""A published test, from File ▸ New to the answer."""

import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import QApplication, QDialog

from bayesdec_gui.display.charts.marks import Guide
from bayesdec_gui.editing.published import ENTRIES
from bayesdec_gui.gui.panels.dialogs.published import PublishedTestDialog

COUNTS = {"tp": "731", "fp": "270", "fn": "78", "tn": "1500"}
RATES = {"sensitivity": "90%", "specificity": "0,85", "ill": "800", "well": "1780"}


def enter(app, **texts):
    """Takes these entries from the window's start to OK, and returns how many actions that took."""
    app.shortcut(Qt.Key.Key_N)
    app.press("A published test")
    app.wait_until(lambda: isinstance(QApplication.activeWindow(), PublishedTestDialog))
    actions = 2
    for key, text in texts.items():
        assert app.named(ENTRIES[key]).isEnabled() and not app.named(ENTRIES[key]).text()
        app.named(ENTRIES[key]).setFocus()
        app.keys(text)
        actions += 1
    app.press("OK")
    return actions + 1


@pytest.mark.parametrize(
    ("entries", "actions", "probabilities", "thresholds"),
    [
        ({**RATES, "threshold": "20%"}, 9, ("72% (70 to 74)", "4.8% (3.9 to 5.8)"), ("4%", "68%")),
        ({**COUNTS, "miss_cost": "4", "needless_cost": "1"}, 10, ("72% (69 to 74)",), ("4.05%", "68.7%")),
        ({"lr_positive": "6", "lr_negative": "0.1", "threshold": "0.2"}, 7, ("72%", "no intervals"), ("4%", "71.4%")),
    ],
)
def test_the_answer_is_at_most_ten_actions_from_the_start(open_app, entries, actions, probabilities, thresholds):
    app = open_app()
    assert enter(app, **entries, pretest="30%") == actions <= 10
    app.settle()
    assert all(text in app.answer for text in (*probabilities, "test first")) and "Decision:" not in app.answer
    assert "The test threshold is {}, and the treat threshold is {}.".format(*thresholds) in app.answer
    assert f"treat threshold {thresholds[1]}" in [each.label for each in app.marks(0, Guide)]


def test_the_answer_follows_the_tables(open_app):
    app = open_app()
    enter(app, **RATES, pretest="30%", threshold="20%")
    app.window.activateWindow()
    app.wait_until(app.window.isActiveWindow)
    app.type_into("priors", 0, 0, "2%")
    assert "no result would change the action: do not treat" in app.answer and "11% (" in app.answer
    app.choose("Observed test", "positive")
    assert app.answer.startswith("Decision: do not treat")


def test_the_threshold_is_asked_for_and_never_invented(open_app):
    app = open_app()
    before = app.scenario
    enter(app, **COUNTS, pretest="30%")
    dialog = app.window.findChildren(QDialog)[-1]
    assert "Give your treatment threshold" in dialog.problem.text() and app.scenario == before
    assert app.named(ENTRIES["threshold"]).hasFocus() and not app.named(ENTRIES["sensitivity"]).isEnabled()
    dialog.reject()


def test_a_comma_is_read_as_the_locale_writes_it(open_app, monkeypatch):
    monkeypatch.setattr(QLocale, "decimalPoint", lambda _: ",")
    app = open_app()
    enter(app, lr_positive="1,250", lr_negative="0,5", pretest="12,5%", threshold="20%")
    assert app.scenario.priors == (0.125, 0.875)
    assert app.scenario.features[0].likelihoods[0][0] == pytest.approx(5 / 6)
