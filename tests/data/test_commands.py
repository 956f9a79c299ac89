import copy
import csv
import json
import shutil
from dataclasses import replace

import pytest
from scipy import special

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.sections import results
from bayesdec_gui.files.data import analysis_with_data
from problems import evaluated

TRAINING = "class,x,colour\nA,0,red\nA,2,blue\nB,4,red\nB,6,blue\n"
SCORES = "y,s\n0,0.1\n0,0.3\n1,0.2\n0,0.6\n1,0.7\n1,0.9\n"


def test_fit_then_decide(command, file_of, tmp_path):
    rule, out = tmp_path / "rule.bayesdec", tmp_path / "out.csv"
    assert command("fit", file_of(TRAINING), "--label", "class", "--model", "qda", "-o", rule)[0] == 0
    cases = file_of("id;Colour;x\n007;RED;2,5\n=1+1;;\nc;green;-1\n", "new.csv")
    code, said, _ = command("decide", rule, cases, "-o", out)
    header, first, empty, strange = csv.reader(out.read_text("utf-8").splitlines(), delimiter=";")
    assert header == ["id", "Colour", "x", "P(A)", "P(B)", "risk(say A)", "risk(say B)", "action"]
    assert (code, first[:3], first[-1]) == (0, ["007", "RED", "2,5"], "say A")
    assert [float(cell.replace(",", ".")) for cell in first[3:7]] == pytest.approx(special.expit([2, -2, -2, 2]))
    assert (empty[0], empty[3:5]) == ("'=1+1", ["0,5", "0,5"])
    assert strange[2:] == ["-1", "", "", "", "", "(impossible)"]
    assert "row 4, where “green” is not an outcome of “colour”" in said


def test_a_failed_decide_leaves_the_old_output(command, file_of, tmp_path):
    bd.save(bd.fit(file_of(TRAINING), "class"), rule := tmp_path / "rule.bayesdec")
    out = file_of("old", "out.csv")
    code, _, err = command("decide", rule, file_of("x\n1\n2\nhigh\n", "new.csv"), "-o", out)
    assert (code, "new.csv: row 4, column “x”" in err, out.read_text("utf-8")) == (2, True, "old")
    assert "is an input" in command("decide", rule, out, "-o", out)[2]


def test_the_file_that_scores_writes_can_be_edited_by_hand(command, file_of, tmp_path):
    rule = tmp_path / "rule.bayesdec"
    command(
        "scores",
        file_of(SCORES),
        "--label",
        "y",
        "--score",
        "s",
        "--positive",
        "1",
        "--calibration",
        "isotonic",
        "-o",
        rule,
    )
    written = json.loads(rule.read_text("utf-8"))
    assert (written["priors"], written["loss"], written["data"]["path"]) == ([0.5, 0.5], [[0, 1], [1, 0]], "data.csv")
    rule.write_text(json.dumps(written | {"priors": [0.1, 0.9]}))
    found = json.loads(command("evaluate", rule, "--json")[1])
    assert 0.1 < found["thresholds"][0]["at"] < 0.2
    assert found["performance"]["risk"] == pytest.approx(0.1 * 2 / 3)


@pytest.mark.parametrize("calibration", ["isotonic", "logistic", "temperature", "none"])
def test_a_scenario_moves_with_its_data_and_decides_without_them(file_of, tmp_path, calibration):
    (tmp_path / "old" / "rules").mkdir(parents=True)
    scenario = bd.scores(file_of(SCORES, "old/data.csv"), "y", "s", 1, calibration=calibration)
    scenario = replace(scenario, priors=[0.4, 0.6])
    bd.save(scenario, tmp_path / "old" / "rules" / "r.bayesdec")
    shutil.move(tmp_path / "old", tmp_path / "new")
    moved = tmp_path / "new" / "rules" / "r.bayesdec"
    assert evaluated(bd.load(moved)) == evaluated(scenario)
    (tmp_path / "new" / "data.csv").unlink()
    alone, cases = bd.load(moved), {"s": [0.05, 0.25, 0.65, 0.95]}
    assert "no such file" in evaluated(alone)["data"]["unavailable"]
    assert evaluated(alone)["thresholds"][0]["at"] == evaluated(scenario)["thresholds"][0]["at"]
    assert (bd.decide(alone, cases).posteriors == bd.decide(scenario, cases).posteriors).all()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["scores", "--label", "y", "--score", "s"], "name the positive class"),
        (["scores", "--label", "y", "--score", "s", "--positive", "yes"], "no case has the label “yes”"),
        (["scores", "--label", "y", "--score", "t", "--positive", "1"], "no column is called “t”"),
        (["fit", "--label", "y", "--features", "y"], "cannot also be evidence"),
        (["fit", "--label", "y", "--model", "lda", "--family", "gamma"], "needs the naive model"),
        (["fit", "--label", "y", "--shrinkage", "2"], "shrinkage"),
        (["fit", "--label", "y", "--encoding", "klingon"], "not the name of an encoding"),
    ],
)
def test_bad_input_exits_2_with_one_message(command, file_of, tmp_path, words, message):
    code, out, err = command(words[0], file_of(SCORES), *words[1:], "-o", tmp_path / "r")
    assert (code, out, err.count("\n"), (tmp_path / "r").exists()) == (2, "", 1, False)
    assert message in err


def test_a_code_for_missing_values_carries_over_to_new_cases(file_of):
    scenario = bd.fit({"y": list("aabbb"), "x": [0, 2, 4, 6, -999]}, "y", model="lda", missing=["-999"])
    found = bd.decide(scenario, file_of('x\n-999.0\n""\n2.5\n')).posteriors[:, 0]
    assert found == pytest.approx([0.5, 0.5, special.expit(2)])
    assert bd.decide(scenario, {"x": [-999, None, 2.5]}).posteriors[:, 0] == pytest.approx(found)


def test_the_api_names_what_it_cannot_use(file_of):
    with pytest.raises(TypeError, match="shrinkgae"):
        bd.fit(file_of(TRAINING), "class", shrinkgae=0.5)
    with pytest.raises(bd.ScenarioError, match="not int"):
        bd.fit(3, "class")
    scenario = bd.fit(file_of(TRAINING), "class", model="qda")
    with pytest.warns(UserWarning, match="“colour”"):
        bd.decide(scenario, file_of("x,color\n1,red\n"))
    cases = {"class": ["A", "A"], "x": [1, 1], "colour": ["RED", "green"]}
    assert bd.decide(scenario, cases).actions.tolist() == ["say A", None]


@pytest.mark.all_refits
def test_training_data_stay_labelled_so_after_an_edit_and_another_file_does_not(file_of):
    keys = bd.fit(file_of(TRAINING), "class", ["x"]).to_dict()
    other = keys["data"] | {"path": str(file_of(TRAINING + "A,3.5,red\n", "test.csv"))}
    held_out = evaluated(bd.Scenario(**keys | {"data": other}))["evaluation"]
    assert (held_out["basis"], held_out["risk"]) == ("other data", pytest.approx(0.5 / 3))
    keys["features"][0]["per_class"][0] = {"family": "cauchy", "location": 1, "scale": 1}
    edited = evaluated(bd.Scenario(**keys))
    assert (edited["evaluation"]["basis"], "interval" in edited["thresholds"][0]) == ("training data", False)


def test_results_carried_over_an_edit_equal_fresh_ones(file_of):
    keys = bd.fit(file_of(TRAINING + "C,8,red\nC,11,red\n"), "class", ["x"]).to_dict()
    keys["data"]["path"] = str(file_of(TRAINING + "A,3.5,red\n", "without C.csv"))
    analysis = analysis_with_data(bd.Scenario(**keys))
    for change in ({"priors": [0.5, 0.5, 0]}, {"loss": [[0, 9, 1], [1, 0, 1], [1, 1, 0]]}, {"priors": [0.4, 0.3, 0.3]}):
        results(analysis)
        analysis = analysis.variant(replace(analysis.scenario, **change))
        assert results(analysis) == results(Analysis(analysis.scenario, copy.deepcopy(analysis.rows)))
