"""Deciding new cases: in what form they may come, how they are written out, and when they are warned of."""

import codecs
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit

import bayesdec_gui as bd

G = bd.fit({"x": [0, 2, 4, 6], "y": list("AABB")}, "y")
FORMS = {
    "array": np.array([2.6, np.nan]),
    "column array": np.array([[2.6], [np.nan]]),
    "float32": {"x": np.array([2.6, np.nan], np.float32)},
    "masked": np.ma.array([2.6, 9], mask=[False, True]),
    "masked in a dict": {"x": np.ma.array([2.6, 9], mask=[False, True])},
    "structured": np.array([(7, 2.6), (8, np.nan)], dtype=[("id", int), ("x", float)]),
    "list": [2.6, None],
    "records": [{"x": 2.6}, {"id": 1}],
    "Series": pd.Series([2.6, None]),
    "nullable Series": pd.Series([2.6, pd.NA], dtype="Float32", name="x"),
    "nullable frame": pd.DataFrame({"x": [2.6, pd.NA]}, dtype="Float64"),
    "unnamed frame": pd.DataFrame([2.6, None]),
    "pd.NA in a dict": {"x": [2.6, pd.NA]},
    "text": {"x": pd.Series([" 2,6", "n/a"], dtype="string")},
    "polars": pl.Series([2.6, None]),
}


@pytest.mark.parametrize("name", FORMS)
def test_values_in_memory_mean_what_they_would_in_a_file(name):
    assert bd.decide(G, FORMS[name]).posteriors[:, 0] == pytest.approx([expit(12 - 4 * 2.6), 0.5], abs=1e-13)


TWO = bd.fit({"x": [0, 2, 4, 6], "z": [1, 2, 7, 5], "y": list("AABB")}, "y", model="naive")


def test_rows_that_carry_names_are_matched_by_them():
    frame = pd.DataFrame({"z": [6.5, 2.0], "x": [1.125, 6.125]})
    wanted = bd.decide(TWO, frame).posteriors
    forms = list(frame.itertuples()), [row for _, row in frame.iterrows()], {"z": ["6,5", "2,0"], "x": [1.125, 6.125]}
    assert all(bd.decide(TWO, each).posteriors == pytest.approx(wanted) for each in forms)
    with pytest.warns(UserWarning, match="called “z”, but is read as “x”"):
        bd.decide(G, frame["z"])


@pytest.mark.parametrize("text", ["1.5,\n6.5,7\n1.2,2\n6.1,7\n", "id,x,z\nAl,1,2\nBo,6,7\nCy,1,2\nMax,6,7\n"])
def test_no_case_is_taken_for_a_title_or_a_statistic(text, file_of):
    assert list(bd.decide(TWO, file_of(text)).actions) == ["say A", "say B"] * 2


@pytest.mark.parametrize(
    ("text", "warning"),
    [("x,z\n1,2\n,\n6,7\n", "Empty rows"), ('id,x,z\n"a,\nb",1,2\n6,7\n3,1,2\n', "Row 3 has fewer")],
)
def test_empty_and_short_rows_are_warned_of(text, warning, file_of):
    with pytest.warns(UserWarning, match=warning):
        bd.decide(TWO, file_of(text))


def test_an_array_has_the_features_in_the_order_of_the_fit_and_no_others():
    data = {"colour": list("rgrgggrg"), "x": [0, 2, 1, 3, 4, 6, 5, 2], "y": list("AAAABBBB")}
    scenario = bd.fit(data, "y")
    wanted = bd.decide(scenario, {"colour": ["r"], "x": [3]}).posteriors
    assert bd.decide(scenario, [["r", 3]]).posteriors == pytest.approx(wanted)
    assert bd.decide(scenario, pd.Series({"x": 3, "colour": " R"})).posteriors == pytest.approx(wanted)
    with pytest.raises(bd.ScenarioError, match=r"\(column_names=\)"):
        bd.decide(G, np.ones((3, 2)))


@pytest.mark.parametrize(
    ("text", "is_clear"),
    [("1,3\n", True), ("77,1,3\n", True), ("77,1,3,1\n", True), ("1,3,1\n", False), ("1\n", False)],
)
def test_a_file_without_a_header_is_matched_or_refused(text, is_clear, file_of):
    scenario = bd.fit(file_of("id,u,v,y\n1,0,1,0\n2,2,4,0\n3,4,2,1\n4,6,7,1\n", "old.csv"), "y", model="naive")
    wanted = bd.decide(scenario, {"u": [1], "v": [3]}).posteriors
    if is_clear:
        assert bd.decide(scenario, file_of(text)).posteriors == pytest.approx(wanted)
    else:
        with pytest.raises(bd.ScenarioError, match=r"no header.*\(column_names=\)"):
            bd.decide(scenario, file_of(text))
    assert bd.decide(scenario, file_of("3,9,1\n"), column_names=["v", "id", "u"]).posteriors == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("content", "start", "cell"),
    [
        (b"id,x\na,2.5\n", b"id,x,P(A)", b",0.880797"),
        (codecs.BOM_UTF8 + b"id;x\r\na;2,5\r\n", codecs.BOM_UTF8 + b"id;x;P(A)", b";2,5;0,880797"),
        ("id\tx\né\t2.5\n".encode(), b"id\tx\tP(A)", b"\t0.880797"),
        (b"id|x\na|2,5\n", b"id|x|P(A)", b"|0,880797"),
        (b"x\n2,5\n", b"x;P(A)", b";0,880797"),
    ],
)
def test_the_output_is_written_as_the_input_was(content, start, cell, command, file_of, tmp_path):
    bd.save(G, tmp_path / "g.bayesdec")
    command("decide", tmp_path / "g.bayesdec", file_of(content), "-o", out := tmp_path / "out.csv")
    assert (out.read_bytes().startswith(start), cell in out.read_bytes()) == (True, True)


@pytest.mark.parametrize(
    "text", ["id,x\n,cm\na,2\nb,5\n", "id,x\n,-\na,2\nb,5\n", "id,x\na,2\nb,5\nGrand total,7\n", "id,x\na,2\nb,5\nx,\n"]
)
def test_units_and_totals_are_not_decided(text, file_of):
    assert len(bd.decide(G, file_of(text)).actions) == (3 if text.endswith("x,\n") else 2)


def test_the_user_chooses_the_action_for_a_case_with_nothing_observed(command, file_of, tmp_path):
    scenario = replace(G, reject={"rule": "cost", "costs": [0.9, 0.9]})
    assert list(bd.decide(scenario, {"x": [0, np.nan]}, if_unobserved="reject").actions) == ["say A", "reject"]
    bd.save(scenario, file := tmp_path / "g.bayesdec")
    words = "decide", file, file_of("id,x\na,0\nb,\n"), "-o", tmp_path / "out.csv", "--if-unobserved"
    assert "nothing observed that the rule can use, which get “say B”: 1" in command(*words, "say B")[1]
    assert "no action is called “refer” (--if-unobserved)" in command(*words, "refer")[2]


MARKER = bd.scores({"s": [5, 20, 35, 50, 60, 95], "y": [0, 0, 1, 0, 1, 1]}, "y", "s", 1)
MIXED = bd.fit({"x": [0, 2, 4, 6], "colour": list("rgrg"), "y": list("AABB")}, "y", model="qda")


@pytest.mark.parametrize(
    ("scenario", "cases", "warning"),
    [
        (G, {"x": [1, 250, 300]}, r"“x” outside all that the rule has seen \(−4 to 10\): 2 of 3"),
        (MARKER, {"s": [0.05, 0.6, 0.9]}, r"\(5 to 95\): 3 of 3"),
        (MARKER, {"s": [30, 40, 999]}, "1 of 3"),
        (MIXED, {"x": [None, None], "colour": list("rg")}, r"“x” is missing in every row \(2\)"),
        (MIXED, {"x": [1, 2, 3], "colour": list("bbr")}, r"new outcome of “colour” get no action: 2, with “b” \(2\)"),
    ],
)
def test_cases_unlike_the_old_are_warned_of_with_counts(scenario, cases, warning):
    with pytest.warns(UserWarning, match=warning):
        bd.decide(scenario, cases)


def test_ordinary_cases_and_the_training_rows_get_no_warning():
    skewed = {"x": np.r_[np.linspace(0, 1, 99), 500, np.linspace(1, 2, 100)], "y": np.repeat([0, 1], 100)}
    with warnings.catch_warnings(action="error"):
        assert len(bd.decide(MARKER, {"s": [30, 40, 97]}).actions) == 3
        assert len(bd.decide(bd.fit(skewed, "y"), skewed).actions) == 200


def test_data_that_changed_since_the_fit_are_other_data(file_of, tmp_path):
    rows = ["0,A", "2,A", "1,A", "4,B", "6,B", "5,B"]
    bd.save(bd.fit(file_of("\n".join(["x,y", *rows])), "y"), tmp_path / "s.bayesdec")

    def basis(lines):
        file_of("\r\n".join(["x,y", *lines]))
        return bd.evaluate(bd.load(tmp_path / "s.bayesdec")).to_dict()["evaluation"]["basis"]

    assert (basis(rows[::-1]), basis([*rows, "3,A"]), basis(["0.5,A", *rows[1:]])) == (
        "training data",
        "other data",
        "other data",
    )
