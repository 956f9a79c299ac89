"""Typing is never lost or misplaced, whatever arrives or is commanded meanwhile."""

import random
import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QTabWidget

import bayesdec_gui as bd
from bayesdec_gui.catalogue.sections import SECTIONS
from bayesdec_gui.editing.edits import features, structure
from bayesdec_gui.gui.state import controller
from bayesdec_gui.model.likelihoods.features import Distribution
from bayesdec_gui.solving.solving import LimitSolver
from bayesdec_gui.util.deferred import Deferred
from driver import LEFT, PLAIN
from problems import normal, on_a_line

Key = Qt.Key
PAIR = on_a_line(normal(-1), normal(1))
LIMITED = replace(PAIR, limits=[{"on": "misses", "of": "B", "rate": 0.09}])


@pytest.fixture
def gate(monkeypatch):
    """Holds back the solving of limits and the reading of rows until it is set."""
    gate, solve, rows_of = threading.Event(), LimitSolver.solve, controller.deferred_rows

    def slow_rows(scenario):
        rows = rows_of(scenario)
        return rows if scenario.data is None else Deferred(lambda progress: gate.wait(30) and rows.get(progress))

    monkeypatch.setattr(LimitSolver, "is_quick", lambda *_: False)
    monkeypatch.setattr(LimitSolver, "solve", lambda *a, **k: gate.wait(30) and solve(*a, **k))
    monkeypatch.setattr(controller, "deferred_rows", slow_rows)
    yield gate
    gate.set()


def press(key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.focusWidget(), key, modifier)
    QApplication.processEvents()


def editor_state():
    editor = QApplication.focusWidget()
    return editor, editor.isVisible(), editor.text(), editor.cursorPosition(), editor.selectedText()


def ask(app, words):
    app.workspace("What if")
    app.choose("Question", next(each.question for each in SECTIONS if words in each.question))


def in_cell(name, row, column):
    return lambda app: app.click_cell(name, row, column)


def in_field(name):
    def start(app):
        app.named(name).setFocus()
        app.named(name).selectAll()

    return start


def in_name(key, modifier):
    def start(app):
        app.click_cell("loss", 0, 1)
        press(key, modifier)

    return start


def after(prepare, start):
    return lambda app: (prepare(app), start(app))


def in_sampler(app):
    chooser = app.named("Question about the cases")
    texts = map(chooser.itemText, range(chooser.count()))
    app.choose("Question about the cases", next(text for text in texts if "sampl" in text))


IN_ACTION = in_name(Key.Key_F2, Qt.KeyboardModifier.ControlModifier)
IN_CLASS = in_name(Key.Key_F2, Qt.KeyboardModifier.ShiftModifier)
INPUTS = {
    "loss": (in_cell("loss", 0, 1), "12.5", lambda s: s.loss == ((0, 12.5), (1, 0))),
    "prior": (in_cell("priors", 1, 0), "0.25", lambda s: s.priors[1] == 0.25),
    "action": (IN_ACTION, "ward 12", lambda s: s.actions[1] == "ward 12" and s.loss == PAIR.loss),
    "class": (IN_CLASS, "type 2", lambda s: s.classes[0] == "type 2" and s.loss == PAIR.loss),
    "feature": (in_field("Name of the feature"), "dose", lambda s: s.features[0].label == "dose"),
    "observation": (in_field("Observed x"), "1.75", lambda s: s.observation["x"] == 1.75),
}
WORKSPACE_INPUTS = {
    "cut": (
        PAIR,
        after(lambda app: app.press("Try your own threshold"), in_field("Cut-off to try")),
        "0.75",
        lambda s: s.trial_threshold,
    ),
    "price": (
        "oil-wildcatter",
        after(lambda app: ask(app, "worth"), in_cell("prices", 0, 0)),
        "12.5",
        lambda s: next(iter(s.prices.values())),
    ),
    "hyperparameter": ("coin", in_cell("hyperparameters", 0, 0), "12.5", lambda s: s.learning.prior[0][0]),
    "width": ("separable", in_field("Width"), "12.5", lambda s: s.learning.width),
    "seed": ("separable", after(in_sampler, in_field("Seed")), "1234", lambda s: s.learning.seed),
}


def type_around(app, text, interrupt, seed):
    """Types the text, with an interruption while a stray letter in its middle is selected."""
    split = random.Random(seed).randrange(1, len(text) - 1)
    app.keys(f"{text[:split]}9{text[-1]}")
    press(Key.Key_Left)
    press(Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    before = editor_state()
    interrupt()
    app.settle()
    assert editor_state() == before
    app.keys(f"{text[split:-1]}\n")


@pytest.mark.parametrize("name", INPUTS)
def test_typing_outlasts_the_solving_of_limits(open_app, gate, name):
    start, text, is_entered = INPUTS[name]
    app = open_app(LIMITED)
    start(app)

    def solve():
        assert "Solving the limits" in app.answer
        gate.set()
        app.wait_until(lambda: "below −0.341" in app.answer)

    type_around(app, text, solve, name)
    assert is_entered(app.scenario) and app.undo_steps == 1


@pytest.mark.parametrize("name", INPUTS)
def test_typing_outlasts_another_change_and_is_applied_on_top_of_it(open_app, name):
    start, text, is_entered = INPUTS[name]
    app = open_app(PAIR)
    start(app)
    other = replace(features.add_feature(PAIR, Distribution), priors=[0.4, 0.6], observation={"x": 3}, title="Other")
    type_around(app, text, lambda: app.window._controller.apply("Change", other), name)
    assert is_entered(app.scenario) and (app.scenario.title, len(app.scenario.features)) == ("Other", 2)


@pytest.mark.parametrize("name", WORKSPACE_INPUTS)
def test_typing_in_a_workspace_outlasts_a_refresh(open_app, name):
    source, start, text, entered = WORKSPACE_INPUTS[name]
    app = open_app(source)
    app.settle()
    start(app)
    type_around(app, text, lambda: app.window._controller.set_on_model(True), name)
    assert entered(app.scenario) == float(text)


def test_typing_outlasts_the_reading_of_rows(open_app, gate):
    app = open_app("fraud")
    app.click_cell("names", 0, 0)
    type_around(app, "12.5", gate.set, 0)
    assert app.cells("names")[0][0] == "12.5" and app.undo_steps == 1


def test_typing_outlasts_a_change_of_theme(open_app):
    app = open_app(PAIR)
    IN_ACTION(app)
    type_around(app, "ward 12", lambda: app.menu("Dark"), 0)
    assert app.scenario.actions[1] == "ward 12"


def test_an_entry_follows_its_cell_or_name_when_the_rows_move(open_app):
    three = structure.add_class(PAIR)
    app = open_app(three)

    def remove_first():
        app.window._controller.apply("Remove", structure.remove_class(three, 0))

    app.click_cell("loss", 2, 1)
    type_around(app, "12.5", remove_first, 0)
    assert app.scenario.loss == ((0, 1), (12.5, 0))
    app.window._controller.open(three)
    app.click_cell("loss", 1, 0)
    app.menu("Rename the row")
    type_around(app, "type 2", remove_first, 0)
    assert app.scenario.classes == ("type 2", three.classes[2])


@pytest.mark.parametrize("start", [in_cell("loss", 0, 1), IN_CLASS])
def test_an_entry_for_something_that_is_gone_is_refused(open_app, start):
    three = structure.add_class(PAIR)
    app, without = open_app(three), structure.remove_class(three, 0)
    start(app)
    type_around(app, "12.5", lambda: app.window._controller.apply("Remove", without), 0)
    assert app.scenario == without and "“12.5” was not entered" in app.complaint


def test_a_table_catches_up_when_its_edit_is_cancelled(open_app):
    app = open_app(PAIR)
    app.click_cell("loss", 0, 1)
    app.keys("7")
    app.window._controller.apply("Change", replace(PAIR, loss=[[0, 2], [3, 0]]))
    app.keys("\x1b")
    assert app.cells("loss") == [["0", "2"], ["3", "0"]]


def test_keys_that_queue_up_behind_a_busy_window_go_to_their_own_cells(open_app):
    app = open_app(PAIR)
    app.click_cell("loss", 0, 1)
    for key in (Key.Key_3, Key.Key_Return, Key.Key_5, Key.Key_Return):  # with no turn of the event loop between
        QApplication.sendEvent(
            QApplication.focusWidget(), QKeyEvent(QEvent.Type.KeyPress, key, PLAIN, "" if key > 255 else chr(key))
        )
    assert app.scenario.loss == ((0, 3), (1, 5))


def test_a_result_does_not_end_a_run_of_probabilities(open_app, gate):
    app = open_app(structure.add_class(LIMITED))
    app.type_into("priors", 0, 0, "0.2")
    gate.set()
    app.settle()
    app.keys("0.3\n")
    assert app.scenario.priors == pytest.approx([0.2, 0.3, 0.5])


@pytest.mark.parametrize("start", [in_cell("loss", 0, 1), in_field("Observed x")])
def test_a_result_leaves_a_refusal_to_be_read(open_app, gate, start):
    app = open_app(LIMITED)
    start(app)
    app.keys("1..\n")
    complaint = app.complaint
    gate.set()
    app.settle()
    assert app.complaint == complaint != ""


def test_an_open_list_stays_as_it_is_until_a_choice_is_made(open_app, gate):
    app = open_app("marker")
    chooser = app.named("Plots to show")

    def texts():
        return [chooser.itemText(i) for i in range(chooser.count())]

    QTest.mouseClick(chooser, LEFT)
    QTest.keyClick(chooser.view(), Key.Key_Down)
    before, marked = texts(), chooser.view().currentIndex().data()
    gate.set()
    app.settle()
    assert (chooser.view().isVisible(), texts(), chooser.view().currentIndex().data()) == (True, before, marked)
    QTest.keyClick(chooser.view(), Key.Key_Return)
    app.settle()
    assert chooser.currentText() == marked and texts() != before


def test_the_open_list_of_a_cell_outlasts_a_result(open_app, gate):
    app = open_app(LIMITED)
    app.click_cell("likelihood", 0, 0)
    app.wait_until(QApplication.activePopupWidget)
    choices = QApplication.activePopupWidget().focusWidget()
    QTest.keyClick(choices, Key.Key_Down)
    marked = choices.currentIndex().data()
    gate.set()
    app.settle()
    QTest.keyClick(choices, Key.Key_Return)
    assert app.cells("likelihood")[0][0] == marked != app.cells("likelihood")[1][0]


def test_a_result_does_not_rescale_the_slider_during_a_drag(open_app, gate):
    app = open_app(LIMITED)
    app.click_cell("loss", 0, 1)
    slider = app.named("Sweep the selected number")
    slider.setSliderDown(True)
    slider.setValue(slider.maximum())
    gate.set()
    app.settle()
    assert slider.value() == slider.maximum()


def click_tab(app):
    bar = app.window.findChild(QTabWidget).tabBar()
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(1).center())


@pytest.mark.parametrize("name", ["loss", "action", "observation"])
@pytest.mark.parametrize(
    "command",
    [
        lambda app: app.shortcut(Key.Key_2),
        click_tab,
        lambda app: QTest.mouseClick(app.named("Keep this rule as “before”, to see what your next edits change"), LEFT),
        lambda app: app.menu("Title and notes"),
    ],
    ids=["shortcut", "tab", "button", "menu"],
)
def test_a_command_commits_the_typing(open_app, name, command):
    start, text, is_entered = INPUTS[name]
    app = open_app(PAIR)
    start(app)
    app.keys(text)
    command(app)
    assert is_entered(app.scenario)


@pytest.mark.parametrize("name", ["loss", "action", "observation"])
@pytest.mark.parametrize("key", [Key.Key_S, Key.Key_W])
def test_saving_and_closing_take_the_typing(open_app, user, tmp_path, name, key):
    start, text, is_entered = INPUTS[name]
    bd.save(PAIR, path := tmp_path / "s.bayesdec")
    app, user.answer = open_app(path), QMessageBox.StandardButton.Save
    start(app)
    app.keys(text)
    app.shortcut(key)
    assert is_entered(bd.load(path))


def test_an_export_takes_the_typing(open_app, user, tmp_path):
    app, user.path = open_app(PAIR), tmp_path / "results.json"
    IN_ACTION(app)
    app.keys("ward 12")
    app.menu("Results")
    assert "ward 12" in user.path.read_text("utf-8")


@pytest.mark.parametrize("start", [in_cell("loss", 0, 1), in_field("Observed x")])
@pytest.mark.parametrize("command", [lambda app: app.shortcut(Key.Key_S), lambda app: app.window.close()])
def test_refused_typing_stops_a_save_or_a_close(open_app, user, tmp_path, start, command):
    app, user.path = open_app(PAIR), tmp_path / "s.bayesdec"
    start(app)
    app.keys("1..")
    command(app)
    assert app.complaint and app.window.isVisible() and not user.path.exists()


def test_the_undo_button_takes_back_the_typing_first(open_app):
    app = open_app(PAIR)
    app.type_into("loss", 0, 1, "3")
    app.keys("5")
    app.press("Undo")
    assert app.cells("loss") == [["0", "3"], ["1", "0"]]
    app.press("Redo")
    assert app.scenario.loss == ((0, 3), (1, 5))
