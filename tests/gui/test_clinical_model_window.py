"""A few of forty columns become a logistic model in a few clicks, and What if sizes the next study."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import bayesdec_gui as bd


def tick(app, list_name, name):
    ticks = app.named(list_name)
    place = ticks.visualItemRect(ticks.findItems(name, Qt.MatchFlag.MatchExactly)[0])
    assert ticks.viewport().rect().contains(place.center())
    QTest.mouseClick(ticks.viewport(), Qt.MouseButton.LeftButton, pos=place.center())


@pytest.mark.filterwarnings("ignore:The rule was made from these very rows")
def test_a_few_of_forty_columns_are_ticked_and_one_is_logged(open_app, user, tmp_path):
    random = np.random.default_rng(0)
    is_poor = random.random(90) < 0.4
    columns = {f"lab_{j}": random.lognormal(is_poor * (j == 36), 1).round(2) for j in range(38)}
    columns |= {"sex": random.choice(["Female", "Male"], 90), "outcome": np.where(is_poor, "Poor", "Good")}
    user.path = tmp_path / "study.csv"
    user.path.write_text("\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)]))
    app = open_app()
    dialog = app.table_dialog("Import data")
    app.press("Untick all")
    for name in ("lab_36", "lab_2", "outcome"):  # the true class cannot be unticked
        tick(app, "Columns to use", name)
    app.settle()
    tick(app, "Columns to use as logarithms", "lab_36")
    assert dialog.height() <= 700
    scenario = app.confirm_import()
    assert scenario.features == bd.fit(user.path, "outcome", ["lab_2"], log="lab_36").features
    assert "Female" in str(bd.backtest(scenario, user.path, by="sex"))

    app.workspace("What if")
    app.choose("Question", "How many cases does the next study need?")
    app.fill("Width of the intervals", "10")
    app.settle()
    cases = bd.evaluate(scenario, interval_width=0.1).to_dict()["study_size"]["cases"]
    assert f"The next study needs {cases:,} cases" in app.named("What if").toPlainText()
