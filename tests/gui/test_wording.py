"""The window speaks its reader's words, shows no code name, and fits Evaluate's first section on a small screen."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QMenu, QTableView, QTextBrowser, QWidget

import bayesdec_gui as bd
from bayesdec_gui.analysis.inputs import scenario_inputs
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.catalogue.tables import named_table, table_among
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import as_text
from bayesdec_gui.display.formats import cell_text
from bayesdec_gui.editing.sheets.decision import PriorSheet
from bayesdec_gui.editing.sheets.likelihood import likelihood_sheet
from bayesdec_gui.files.examples import examples
from bayesdec_gui.gui.panels.dialogs.model_controls import FitControls
from bayesdec_gui.topics.evaluate.text.details import evaluation_blocks
from problems import analysis_with_data

CODE_NAME = re.compile(r"\b[a-z]+_[a-z_]+\b|(?<!\()\b[QL]DA\b|\bsay ([Tt]rue|[Ff]alse|0|1)\b|\bwrongly \w+$")
SYMBOL = re.compile(r"[PpRU]\((C|α|x|ln x|\w+\|x)[|)]")
CELL_ROLES = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole


def texts_in(root):
    """Yields every label, tooltip, menu entry, choice and cell that is on show in a widget, or a click away."""
    for menu in root.findChildren(QMenu):
        if isinstance(menu.parent(), QWidget) and menu.parent().isVisibleTo(root):
            menu.aboutToShow.emit()
    for action in root.findChildren(QAction):
        yield from (action.text(), action.toolTip())
    for each in root.findChildren(QWidget):
        if isinstance(each, QComboBox):
            yield from map(each.itemText, range(each.count()))
        if not each.isVisibleTo(root):
            continue
        yield each.toolTip()
        if isinstance(each, QLabel | QAbstractButton):
            yield each.text()
        elif isinstance(each, QTextBrowser):
            yield from each.toPlainText().splitlines()
        elif isinstance(each, QTableView):
            model = each.model()
            for row, column in np.ndindex(model.rowCount(), model.columnCount()):
                yield from (model.index(row, column).data(role) or "" for role in CELL_ROLES)
                yield from (model.headerData(column, Qt.Orientation.Horizontal), *model.sheet.choices(row, column))


def chart_texts(analysis, *plots):
    drawn = charts(analysis, Figure(plots)).values()
    return [text for each in drawn for text in (each.title, each.x_label, each.y_label, *(m.key for m in each.marks))]


@pytest.fixture(scope="module")
def churn():
    """A fit to classes that are only TRUE and FALSE."""
    churned = np.arange(90) < 21
    calls = np.random.default_rng(0).normal(size=90) + 2 * churned
    return bd.fit({"churned": churned, "calls": calls}, "churned", model="naive")


@pytest.mark.parametrize("source", ["data", "published"])
def test_no_code_name_or_symbol_reaches_a_window_on_data_or_a_published_test(open_app, churn, source):
    scenario = (
        churn if source == "data" else bd.published(sensitivity=0.9, specificity=0.85, pretest=0.3, threshold=0.2)
    )
    app, texts = open_app(scenario), set()
    for workspace in ("Decide", "Evaluate", "What if"):
        app.workspace(workspace)
        texts.update(texts_in(app.window))
    texts.update(texts_in(FitControls()))
    texts.update(chart_texts(app.window._controller.analysis, "joint", "weighted", "posterior", "risk"))
    assert {"Prevalence", "Evidence", "expected loss", "Student t"} <= texts
    assert not [each for each in texts if CODE_NAME.search(each) or SYMBOL.search(each)]


def test_a_typed_model_keeps_the_symbols():
    analysis = analysis_with_data(examples()["cancer-screening"])
    assert {"p(x|C) P(C)", "P(C|x)", "R(α|x)"} <= {*chart_texts(analysis, "joint", "posterior", "risk")}
    assert cell_text(PriorSheet(analysis.scenario), 0, 0) == "0.3"


def test_programs_keep_their_names_while_people_read_others(churn):
    names = {key: each.name for key, each in scenario_inputs(analysis_with_data(churn)).items()}
    assert churn.actions == ("say False", "say True")
    assert names["prior of True"] == "prevalence of “churned = True”"
    assert names["loss of say False for True"] == "loss if you say “churned = False” and it is “churned = True”"
    assert cell_text(PriorSheet(churn), 1, 0) == "23.33%"  # 21 of 90
    assert re.fullmatch(r"\d\.\d{1,4}", cell_text(likelihood_sheet(churn, 0), 1, 2))


def test_a_decision_curve_names_the_scenarios_own_actions(churn):
    analysis = analysis_with_data(replace(churn, actions=("leave", "phone")))
    assert {"always phone", "always leave", "phone above the threshold"} <= {*chart_texts(analysis, "decision-curve")}


def test_the_accuracy_table_stands_beside_its_plot_and_is_copied_whole(open_app):
    app = open_app("marker")
    app.workspace("Evaluate")
    section, analysis = app.scroll_to(0), app.window._controller.analysis
    assert section.visibleRegion().boundingRect() == section.rect()
    assert section.plots.mapTo(section, section.plots.rect().topLeft()).x() >= section.text.geometry().right()
    assert "182/200" not in section.text.toPlainText()
    blocks = evaluation_blocks(analysis)
    assert table_among(blocks, "accuracy") == named_table(analysis, "accuracy")
    assert re.search(r"AUC of marker +0\.943", text := as_text(blocks))  # which no fold of the data has changed
    assert "How informative the evidence is\n" in text


def test_a_coded_class_has_one_name_in_the_slider_the_limits_and_the_answer(open_app, tmp_path):
    rows = "".join(f"{i % 2},{i % 20 + 8 * (i % 2)}\n" for i in range(60))
    (path := tmp_path / "loans.csv").write_text(f"default,score\n{rows}")
    scenario = bd.scores(path, "default", "score", "1")
    app = open_app(replace(scenario, limits=[{"on": "action", "of": "say 1", "rate": 0.3}], observation={"score": 19}))
    app.settle()
    assert app.table("priors").currentIndex().row() == scenario.classes.index("1")
    assert app.cells("limits")[0][0] == "share of say default = 1"
    assert "share of say default = 1" in app.answer and "say 1" not in app.answer
