import math
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QDialog, QSlider

from bayesdec_gui.model.likelihoods.families import FAMILIES, FAMILY_NAMES
from driver import LEFT
from problems import cuts, normal, on_a_line, with_table

DOWN, ACROSS = Qt.Orientation.Vertical, Qt.Orientation.Horizontal
THREE = on_a_line(normal(0), normal(2), normal(4), priors=[0.5, 0.3, 0.2])


def rename(app, table, orientation, section, text):
    header = app.table(table).verticalHeader() if orientation == DOWN else app.table(table).horizontalHeader()
    offset = header.sectionViewportPosition(section) + 12
    place = QPoint(12, offset) if orientation == DOWN else QPoint(offset, 12)
    QTest.mouseClick(header.viewport(), LEFT, pos=place)
    QTest.mouseDClick(header.viewport(), LEFT, pos=place)
    app.keys(text + "\n")


def choose_family(app, row, family):
    app.click_cell("likelihood", row, 0)
    chooser = app.table("likelihood").findChildren(QComboBox)[-1]
    chooser.view().setCurrentIndex(chooser.model().index(chooser.findText(family), 0))
    QTest.keyClick(chooser.view(), Qt.Key.Key_Return)
    QApplication.processEvents()


@pytest.mark.parametrize(
    ("text", "value"), [("0.25", 0.25), ("0,25", 0.25), ("25%", 0.25), ("1/3", 1 / 3), ("1e-9", 1e-9)]
)
def test_typing_a_prior_rescales_the_others(open_app, text, value):
    app = open_app(THREE)
    app.type_into("priors", 0, 0, text)
    assert app.scenario.priors[0] == value
    assert app.scenario.priors[1:] == pytest.approx([0.6 * (1 - value), 0.4 * (1 - value)], rel=1e-14)
    assert app.undo_steps == 1


def test_an_edit_reaches_the_answer_and_the_plots_and_is_undone(open_app):
    app = open_app(on_a_line(normal(0), normal(2), observation={"x": 1.5}))
    assert "Decision: say B" in app.answer
    app.type_into("loss", 0, 1, "5")
    assert "Decision: say A" in app.answer
    assert "below 1.805" in app.answer
    assert app.plots.panes[0].chart.marks[0].high == pytest.approx(1 + math.log(5) / 2)
    app.shortcut(Qt.Key.Key_Z)
    assert app.cells("loss") == [["0", "1"], ["1", "0"]]
    app.shortcut(Qt.Key.Key_Y)
    assert app.scenario.loss == ((0, 5), (1, 0))


def test_tab_goes_across_and_enter_goes_down(open_app):
    app = open_app(THREE)
    app.click_cell("loss", 0, 0)
    app.keys("7\t8\n9\n\t4\n")
    assert app.scenario.loss == ((7, 8, 1), (1, 9, 1), (1, 1, 4))


def test_opening_a_cell_and_leaving_it_keeps_every_digit(open_app):
    app = open_app(on_a_line(normal(math.pi), normal(2)))
    app.click_cell("likelihood", 0, 1)
    QTest.keyClick(app.table("likelihood"), Qt.Key.Key_F2)
    app.keys("\n")
    assert (app.scenario.features[0].per_class[0].mean, app.undo_steps) == (math.pi, 0)


@pytest.mark.parametrize(
    ("table", "cell", "text", "message"),
    [
        ("priors", (0, 0), "1.5", "between 0 and 1"),
        ("likelihood", (0, 2), "-1", "sd must be greater than 0"),
        ("loss", (0, 1), "a lot", "“a lot” is not a number"),
        ("loss", (0, 1), "1,000", "1000 or 1.000"),
    ],
)
def test_a_bad_entry_is_explained_at_its_cell_and_changes_nothing(open_app, table, cell, text, message):
    app = open_app()
    before = app.scenario
    app.type_into(table, *cell, text)
    assert message in app.complaint
    assert (app.scenario, app.undo_steps, app.table(table).current) == (before, 0, cell)
    app.keys("0.5\n")
    assert (app.complaint, app.undo_steps) == ("", 1)


@pytest.mark.parametrize("text", ["20\r\n30\r\n50\r\n", "2\t3\t5", "C\t50%\nA\t20%\nB\t30%", "A\tB\tC\n0,2\t0,3\t0,5"])
def test_pasted_counts_are_normalised(open_app, text):
    app = open_app(THREE)
    app.paste("priors", 1, 0, text)
    assert (app.scenario.priors, app.undo_steps) == (pytest.approx([0.2, 0.3, 0.5]), 1)


def test_a_block_with_names_renames_and_grows_the_table(open_app):
    app = open_app(on_a_line(normal(0), normal(2)))
    app.paste("loss", 0, 0, "\tdischarge\ttest\ttreat\nhealthy\t0\t1\t5\nill\t20\t1\t0\n")
    assert (app.scenario.classes, app.scenario.actions) == (
        ("healthy", "ill"),
        ("discharge", "test", "treat"),
    )
    assert (app.scenario.loss, app.undo_steps) == (((0, 1, 5), (20, 1, 0)), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\t2\n3\tx!", "“x!”"),
        ("1O\t2\n3\t4", "“1O”"),
        ("1\t2\t3", "outside"),
        ("1\t\n3\t4", "needed"),
        ("", "no text"),
    ],
)
def test_a_bad_block_is_refused_whole(open_app, text, message):
    app = open_app()
    app.paste("loss", 0, 0, text)
    assert message in app.complaint
    assert app.undo_steps == 0


def test_copying_and_pasting_back(open_app):
    uniform = {"family": "uniform", "low": 10, "high": 11}
    source, target = open_app(on_a_line(normal(1 / 3), uniform)), open_app(on_a_line(normal(0), normal(2)))
    source.table("likelihood").selectAll()
    source.table("likelihood").copy()
    assert QApplication.clipboard().text() == "normal\t0.3333333333333333\t1\nuniform\t10\t11\n"
    target.paste("likelihood", 0, 1, QApplication.clipboard().text())
    assert target.scenario == source.scenario


def test_copied_names_stay_text_and_come_back(open_app):
    app = open_app(with_table([[0.9, 0.1], [0.2, 0.8]], classes=["=A", "B"]))
    app.table("likelihood").selectAll()
    app.table("likelihood").copy(with_names=True)
    assert QApplication.clipboard().text() == "\t'+\t'-\n'=A\t0.9\t0.1\nB\t0.2\t0.8\n"
    app.paste("likelihood", 0, 0, QApplication.clipboard().text())
    assert (app.undo_steps, app.complaint) == (0, "")


def test_classes_are_added_renamed_and_removed_in_every_table(open_app):
    app = open_app()
    app.press("+ class")
    assert app.scenario.priors == pytest.approx([0.2, 1.4 / 3, 1 / 3])
    rename(app, "loss", DOWN, 2, "benign")
    for table in ("priors", "likelihood", "loss"):
        assert app.headers(table, DOWN) == ["cancer", "healthy", "benign"]
    assert app.headers("loss", ACROSS) == ["say cancer", "say healthy", "say benign"]
    rename(app, "priors", DOWN, 0, "healthy")
    assert "used twice" in app.complaint
    app.click_cell("priors", 0, 0)
    app.press("Remove class “cancer”")
    assert (app.scenario.actions, app.scenario.loss) == (("say healthy", "say benign"), ((0, 1), (1, 0)))
    assert (len(app.scenario.reject.costs), app.undo_steps) == (2, 3)


def test_actions_and_outcomes_are_added_renamed_and_removed(open_app):
    app = open_app("mammography")
    app.press("+ action")
    rename(app, "loss", ACROSS, 2, "recall")
    app.press("+ outcome")
    rename(app, "likelihood", ACROSS, 0, "shadow")
    app.type_into("likelihood", 0, 2, "50%")
    assert app.scenario.actions[2] == "recall"
    assert app.scenario.observation == {"test": "shadow"}
    assert app.scenario.features[0].likelihoods[0] == pytest.approx([0.45, 0.05, 0.5])
    app.click_cell("likelihood", 0, 0)
    app.press("Remove outcome “shadow”")
    assert (app.scenario.features[0].likelihoods[1], app.scenario.observation) == ((1, 0), {})


@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "normal"])
def test_every_family_can_be_chosen_and_swept(open_app, family):
    app = open_app()
    choose_family(app, 0, FAMILY_NAMES[family])
    assert (app.scenario.features[0].per_class[0].family(), app.undo_steps) == (family, 1)
    app.click_cell("likelihood", int(family == "mixture"), 3 if family == "formula" else 1)
    QTest.keyClick(app.window.findChild(QSlider, "sweep"), Qt.Key.Key_PageDown)
    assert app.undo_steps == 2


def test_editing_a_mixture(open_app):
    app = open_app("confidence")
    app.type_into("likelihood", 1, 1, "1/4")
    app.type_into("likelihood", 2, 2, "9")
    mixture = app.scenario.features[0].per_class[0]
    assert (mixture.weights, mixture.components[1].mean) == ((0.25, 0.75), 9)
    app.click_cell("likelihood", 1, 1)
    app.press("Remove part 1 of “C1”")
    assert app.cells("likelihood")[0] == ["normal", "9", "0.9"]
    app.press("+ component")
    assert len(app.cells("likelihood")) == 4


def test_switching_values_to_a_table_keeps_the_posteriors(open_app):
    app = open_app("vehicle")
    app.choose("Kind of feature", "Outcome table")
    assert app.cells("likelihood") == [["0.11", "0.89"], ["0.04", "0.96"]]
    app.choose("Kind of feature", "Distribution")
    assert (app.cells("likelihood")[0][0], app.scenario.observation) == ("normal", {})


def test_the_utility_switch_keeps_the_decision(open_app):
    app = open_app()
    before = cuts(app.scenario)
    assert "you lose 5" in app.table("loss").model().index(0, 1).data(Qt.ItemDataRole.ToolTipRole)
    app.choose("Loss or utility", "Utility")
    assert (app.cells("loss"), cuts(app.scenario)) == ([["0", "−5"], ["−1", "0"]], before)
    assert "Expected utility" in app.answer


def test_presets(open_app):
    app = open_app("discharge-test-treat")
    app.menu("False positive")
    app.window.findChild(QDialog).accept()
    assert (app.scenario.actions, app.scenario.loss) == (("say ill", "say healthy"), ((0, 20), (5, 0)))
    app.menu("Zero-one")
    assert app.scenario.loss == ((0, 1), (1, 0))


def test_the_reject_rules(open_app):
    app = open_app()
    app.press("per class")
    app.type_into("reject", 1, 0, "0.1")
    assert app.scenario.reject.costs == (0.4, 0.1)
    app.choose("Reject rule", "when not confident")
    app.type_into("reject", 0, 0, "90%")
    assert app.scenario == replace(app.scenario, reject={"rule": "confidence", "level": 0.9})
    app.choose("Reject rule", "never")
    assert app.scenario.reject is None


def test_a_sweep_is_live_loses_no_proportions_and_is_one_undo_step(open_app):
    app = open_app(THREE)
    slider = app.window.findChild(QSlider, "sweep")
    slider.setSliderDown(True)
    for position, prior in ((200, 1), (40, 0.2)):
        slider.setValue(position)
        assert (app.scenario.priors[0], app.undo_steps) == (prior, 0)
    slider.setSliderDown(False)
    assert (app.scenario.priors, app.undo_steps) == (pytest.approx([0.2, 0.48, 0.32]), 1)
    app.menu("Undo")
    assert (app.scenario, slider.value()) == (THREE, 100)


def test_shares_can_be_typed_one_after_another(open_app):
    app = open_app(THREE)
    app.click_cell("priors", 0, 0)
    app.keys("0.2\n0.3\n0.5\n")
    assert app.scenario.priors == (0.2, 0.3, 0.5)


def test_pasted_names_match_whatever_their_case(open_app):
    app = open_app()
    app.paste("priors", 0, 0, "Healthy\t900\nCancer\t100")
    assert (app.scenario.classes, app.scenario.priors) == (("cancer", "healthy"), (0.1, 0.9))


@pytest.mark.parametrize(("noun", "name"), [("class", "class 3"), ("action", "action 3")])
def test_what_was_just_added_is_what_gets_removed(open_app, noun, name):
    app = open_app()
    app.press(f"+ {noun}")
    app.press(f"Remove {noun} “{name}”")
    assert app.scenario.loss == ((0, 5), (1, 0))


def test_a_reject_rule_comes_back_as_it_was_left(open_app):
    app = open_app()
    for rule in ("when not confident", "never", "at a cost"):
        app.choose("Reject rule", rule)
    assert app.scenario.reject.costs == (0.4, 0.4)


def test_repeated_observations_are_typed_as_a_list_and_the_error_is_shown_against_their_number(open_app):
    app = open_app()
    app.menu("Repeat this one")
    app.fill("Number of observations", "4")
    assert app.scenario.features[0].repeats == 4 and "mean of marker" in app.answer
    app.fill("Observed marker", "4 5 6")
    assert (app.scenario.features[0].repeats, app.named("Observed mean of marker").text()) == (3, "5")
    for title in ("Evaluate", "What if", "Learn", "Worked steps", "Decide"):
        app.workspace(title)
    app.choose("Plots to show", "Error against the number of observations")
    app.settle()
    assert app.plots.panes[0].chart.title == "More observations"


def test_column_names_break_between_words_where_the_table_must_scroll(open_app):
    names = [f"class {k}" for k in range(12)]
    many = on_a_line(*map(normal, range(12)), priors=[1 / 12] * 12)
    table = open_app(replace(many, classes=names, actions=[f"say {name}" for name in names])).table("loss")
    assert table.horizontalScrollBar().maximum() > 0
    assert table.horizontalHeader().defaultAlignment().value & Qt.TextFlag.TextWordWrap.value
