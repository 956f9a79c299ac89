"""Homework, typed into the window as its book states it."""

import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLabel

import bayesdec_gui as bd
from bayesdec_gui.editing.edits import structure

TABLE = "likelihood"


def choose_family(app, row, family):
    app.click_cell(TABLE, row, 0)
    chooser = app.table(TABLE).findChildren(QComboBox)[-1]
    chooser.view().setCurrentIndex(chooser.model().index(chooser.findText(family), 0))
    QTest.keyClick(chooser.view(), Qt.Key.Key_Return)
    QApplication.processEvents()


def solved(app):
    found = bd.evaluate(app.scenario).to_dict()
    return [each["at"] for each in found.get("thresholds", ())], found["performance"]["risk"]


def labels(app):
    return " ".join(each.text() for each in app.window.findChildren(QLabel) if each.isVisible())


def test_a_density_is_typed_in_its_row(open_app):
    app = open_app(structure.blank())
    choose_family(app, 0, "formula")
    app.type_into(TABLE, 0, 1, "sin(pi x)")
    choose_family(app, 1, "formula")
    assert solved(app) == (pytest.approx([0.219668, 0.780332], abs=1e-6), pytest.approx(0.394743, abs=1e-6))
    assert "is multiplied by 1.5708" in labels(app)
    app.type_into(TABLE, 0, 3, "2")
    assert "negative for x from 1 to 2" in app.complaint
    app.type_into(TABLE, 0, 1, "p(x) = if(0 <= x < 1, 0.75, 0.25), 0 <= x <= 2")
    app.type_into(TABLE, 1, 3, "2")
    assert solved(app) == (pytest.approx([1]), pytest.approx(0.375))
    app.type_into(TABLE, 1, 1, "e^-x\t\tinf")
    assert app.cells(TABLE)[1] == ["formula", "e^-x", "0", "∞"]


def test_two_lines_and_two_rayleighs(open_app):
    app = open_app(structure.blank())
    app.type_into("priors", 0, 0, "0.6")
    for row, density in enumerate(["2x", "2 - 2x"]):
        choose_family(app, row, "formula")
        app.keys(f"\t{density}\n")
    app.fill("Observed feature 1", "3/10")
    assert solved(app) == (pytest.approx([0.4]), pytest.approx(0.24)) and "0.391" in app.answer
    assert "multiplied" not in labels(app)
    app.type_into("priors", 0, 0, "1/2")
    for row in range(2):
        choose_family(app, row, "Rayleigh")
        app.keys(f"\t{row + 1}\n")
    assert solved(app) == (pytest.approx([1.922703]), pytest.approx(0.263765, abs=1e-6))


def test_a_normal_takes_a_variance(open_app):
    app = open_app(structure.blank())
    assert not app.named("Spread").isVisible()
    app.type_into(TABLE, 0, 2, "sqrt(2)")
    app.type_into(TABLE, 1, 2, "var 9")
    assert [each.sd for each in app.scenario.features[0].per_class] == [math.sqrt(2), 3]
    app.choose("Spread", "variance")
    assert [row[2] for row in app.cells(TABLE)] == ["2", "9"]
    app.type_into(TABLE, 0, 1, "0\t1")
    app.type_into(TABLE, 1, 1, "2\t4")
    assert solved(app)[1] == pytest.approx(0.226694, abs=1e-6)


def test_a_shared_covariance_is_typed_once(open_app):
    app = open_app(structure.blank())
    app.choose("Kind of feature", "Gaussian")
    app.choose("Form of the covariance", "one shared Σ")
    app.type_into(TABLE, 0, 0, "0\t0\t3\t3\t1.1\t0.3\t\t1.9")
    assert [each.normals[0].covariance for each in app.scenario.features[0].per_class] == [((1.1, 0.3), (0.3, 1.9))] * 2
    assert solved(app)[1] == pytest.approx(0.050174, abs=1e-6)
    assert open_app(app.scenario).cells(TABLE)[2:] == [["1.1", "0.3"], ["0.3", "1.9"]]


def test_a_matrix_can_be_typed_row_by_row_though_it_is_no_covariance_on_the_way(open_app):
    app = open_app(structure.blank())
    app.choose("Kind of feature", "Gaussian")
    app.choose("Form of the covariance", "Σ for each class")
    app.click_cell(TABLE, 1, 0)
    app.keys("4\t3\t")
    assert "not positive definite yet" in app.complaint and app.cells(TABLE)[1] == ["4", "3"]
    app.keys("3\t9\n")
    first, second = (each.normals[0].covariance for each in app.scenario.features[0].per_class)
    assert first == ((4, 3), (3, 9)) != second and not app.complaint
    app.type_into(TABLE, 0, 0, "3\t6\t1/2\t0\t\t2\t3\t-2\t2\t0\t\t2")
    assert solved(app)[1] == pytest.approx(0.00207316, rel=1e-5)


def test_with_no_feature_there_is_none_to_repeat(open_app):
    app = open_app(
        bd.Scenario(
            classes=["a", "b"], priors=[0.5, 0.5], features=[], actions=["say a", "say b"], loss=[[0, 1], [1, 0]]
        )
    )
    [repeat] = [each for each in app.window.findChildren(QAction) if each.text().startswith("Repeat this one")]
    assert not repeat.isEnabled()
