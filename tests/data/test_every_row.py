"""Rows with no score, rows with no label, several rows for one case, and sampling weights."""

import itertools
import json
import sqlite3
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

import bayesdec_gui as bd
from bayesdec_gui.data.weights import are_sampling_weights
from bayesdec_gui.evaluation.folds import in_folds
from bayesdec_gui.files.data import analysis_with_data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
INPUTS = Path(__file__).parents[1] / "inputs"
LENDING = {"actions": ["approve", "review", "block"], "loss": [[0, 1, 5], [20, 1, 0]]}


def limit(on, of, rate, confidence=None):
    return {"on": on, "of": of, "rate": rate, "confidence": confidence}


def results(scenario):
    return bd.evaluate(scenario).to_dict()


def wilson(hits, trials):
    return pytest.approx(
        dict(zip(("low", "high"), stats.binomtest(hits, trials).proportion_ci(method="wilson"), strict=True))
    )


def with_gaps(seed, size=120):
    random = np.random.default_rng(seed)
    y = (random.random(size) < 0.3) * 1
    s = np.where(random.random(size) < np.where(y, 0.25, 0.1), np.nan, random.normal(1.5 * y).round(1))
    return {"y": y, "s": s, "amount": random.lognormal(1, 1, size)}


def payments(seed, size=8000):
    """The score is each payment's true posterior."""
    random = np.random.default_rng(seed)
    y = (random.random(size) < 0.05) * 1
    return {"y": y, "s": special.expit(2 * random.normal(2 * y) - 2 + special.logit(0.05))}


def labelled_if(rows, is_let_through):
    return rows | {"y": np.where(is_let_through, rows["y"], np.nan)}


def test_a_limit_covers_the_rows_with_no_score_and_the_backtest_agrees():
    path = INPUTS / "limit-gaps.csv"
    scenario = bd.scores(path, "y", "s", "ill", limits=[limit("misses", "ill", 0.1, "none")])
    found, rows = results(scenario), np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")
    missed = np.mean(bd.decide(scenario, path).actions[rows["y"] == "ill"] == "say well")
    assert found["data"]["rows"] == len(rows) and missed <= 0.1
    assert found["limits"][0]["reached"] == pytest.approx(missed)
    assert bd.backtest(scenario, path).to_dict()["limits"][0]["reached"] == pytest.approx(missed)


def test_a_missing_score_gets_the_mix_of_the_rows_that_had_none_and_other_posteriors_stay():
    rows = with_gaps(0, 600)
    scenario, complete = (bd.scores(rows, "y", "s", "1", complete_rows=each) for each in (False, True))
    gaps, tried = rows["y"][np.isnan(rows["s"])], {"s": [np.nan, -1.0, 0.5, 2.0]}
    posteriors = bd.decide(scenario, tried).posteriors[:, 1]
    assert posteriors[0] == pytest.approx((gaps.sum() + 2 * rows["y"].mean()) / (len(gaps) + 2))
    assert posteriors[1:] == pytest.approx(bd.decide(complete, tried).posteriors[1:, 1])
    assert scenario.priors[1] == pytest.approx(rows["y"].mean())
    assert bd.decide(scenario, tried).actions[0] == "say 0"
    assert "With no s: say y = 0" in str(bd.evaluate(scenario, at={"s": None}))


@pytest.mark.parametrize("seed", range(4))
def test_cuts_and_the_action_for_a_gap_are_the_best_that_meet_the_limits(seed):
    rows, limits = with_gaps(seed), [limit("misses", "1", 0.1, "none"), limit("action", "review", 0.15, "none")]
    scenario = bd.scores(rows, "y", "s", "1", calibration="isotonic", limits=limits, **LENDING)
    y, s, loss, risks = rows["y"], rows["s"], np.array(LENDING["loss"]), []
    cuts = [*np.unique(s[~np.isnan(s)]), np.inf]
    for (low, high), if_missing in itertools.product(itertools.combinations_with_replacement(cuts, 2), range(3)):
        actions = np.where(np.isnan(s), if_missing, (s >= low) * 1 + (s >= high))
        if np.mean(actions[y == 1] == 0) <= 0.1 and np.mean(actions == 1) <= 0.15:
            risks.append(loss[y, actions].mean())
    chosen = [LENDING["actions"].index(each) for each in bd.decide(scenario, rows).actions]
    assert loss[y, chosen].mean() == pytest.approx(min(risks))


@pytest.mark.parametrize(
    ("calibration", "is_per_case", "lacks_labels"),
    [("smooth", False, True), ("smooth", True, False), ("isotonic", True, True), ("logistic", False, False)],
)
def test_every_form_of_a_saved_rule_treats_gaps_alike(calibration, is_per_case, lacks_labels, tmp_path):
    rows = with_gaps(1, 300)
    given = labelled_if(rows, np.arange(300) % 7 > 0) if lacks_labels else rows
    stated = LENDING | ({"loss": [[0, 1, 5], ["5 * amount", 1, 0]]} if is_per_case else {})
    fitted = bd.scores(given, "y", "s", "1", calibration=calibration, limits=[limit("action", "review", 0.1)], **stated)
    bd.save(fitted, tmp_path / "rule.bayesdec")
    scenario, names = bd.load(tmp_path / "rule.bayesdec"), ["s", "amount"][: 1 + is_per_case]
    actions = bd.decide(scenario, rows).actions.tolist()
    assert results(fitted)["limits"][0]["reached"] == pytest.approx(actions.count("review") / 300)
    assert actions.count("review") <= 30

    cells = [
        [None if np.isnan(x) else x for x in row] for row in zip(*(rows[name].tolist() for name in names), strict=True)
    ]
    bd.rule(scenario, tmp_path / "rule.py"), bd.rule(scenario, tmp_path / "rule.sql")
    exec((tmp_path / "rule.py").read_text("utf-8"), code := {})
    assert [code["decide"](*row) for row in cells] == actions
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE cases ({', '.join(f'{name} REAL' for name in names)})")
    database.executemany(f"INSERT INTO cases VALUES ({', '.join('?' * len(names))})", cells)
    query = f"SELECT {(tmp_path / 'rule.sql').read_text('utf-8')}\nFROM cases"
    assert [row[0] for row in database.execute(query)] == actions
    database.close()


@pytest.mark.parametrize("model", ["lda", "logistic"])
def test_a_fitted_model_s_limit_counts_the_rows_that_the_fit_cannot_use(model):
    rows = with_gaps(2, 300)
    scenario = bd.fit(rows, "y", ["s"], model=model, positive="1", limits=[limit("misses", "1", 0.1, "none")])
    missed = np.mean(bd.decide(scenario, rows).actions[rows["y"] == 1] == "say 0")
    assert results(scenario)["limits"][0]["reached"] == pytest.approx(missed) and missed <= 0.1


def test_the_mix_and_an_action_s_share_count_the_rows_with_no_label():
    rows = payments(0)
    seen = labelled_if(rows, rows["s"] < 0.2)
    scenario = bd.scores(seen, "y", "s", "1", limits=[limit("action", "review", 0.02, "none")], **LENDING)
    reviewed, found = np.mean(bd.decide(scenario, rows).actions == "review"), results(scenario)
    assert found["limits"][0]["reached"] == pytest.approx(reviewed) and 0.018 < reviewed <= 0.02
    assert scenario.priors[1] == pytest.approx(0.05, abs=0.01) and np.nanmean(seen["y"]) < 0.025
    assert (found["data"]["rows"], found["data"]["unlabelled"]) == (8000, np.isnan(seen["y"]).sum())
    assert "follow the rule's own action" in str(bd.evaluate(scenario))


@pytest.mark.parametrize("model", ["auto", "logistic"])
def test_a_fit_keeps_the_posteriors_that_the_labelled_rows_give(model):
    rows = payments(1, 3000)
    rows["x"] = special.logit(rows["s"])
    seen, tried = labelled_if(rows, rows["s"] < 0.3), {"x": [-4.0, -2.0, -1.0]}
    scenario, complete = (bd.fit(seen, "y", ["x"], model=model, complete_rows=each) for each in (False, True))
    assert bd.decide(scenario, tried).posteriors == pytest.approx(bd.decide(complete, tried).posteriors, abs=0.03)
    assert scenario.priors[1] == pytest.approx(0.05, abs=0.012) and complete.priors[1] < 0.033


def test_a_backtest_counts_an_unlabelled_row_at_its_expected_loss():
    scenario, rows = bd.scores(payments(2), "y", "s", "1", **LENDING), payments(4)
    decisions = bd.decide(scenario, rows)
    is_blocked = decisions.actions == "block"
    backtest = bd.backtest(scenario, labelled_if(rows, ~is_blocked), by="s")
    found, chosen = backtest.to_dict(), [LENDING["actions"].index(each) for each in decisions.actions]
    losses = np.where(is_blocked, decisions.risks[:, 2], np.array(LENDING["loss"])[rows["y"], chosen])
    assert (found["rows"], found["risk"]) == (8000, pytest.approx(losses.mean()))
    assert found["unlabelled"] == {"approve": 0, "review": 0, "block": is_blocked.sum()}
    assert found["estimated_share"] == pytest.approx(losses[is_blocked].sum() / losses.sum())
    assert sum(each["rows"] for each in found["segments"].values()) == 8000
    changes = found["changes"]
    assert not (changes["mix_changed"] or changes["changed_classes"] or changes["calibration_changed"])
    assert "100% of the cases that get “block” have none" in str(backtest)
    assert "follow the rule" not in str(bd.backtest(scenario, labelled_if(rows, np.arange(8000) % 3 > 0)))


def test_rows_with_estimated_labels_are_known_again_in_any_order(tmp_path):
    rows = with_gaps(3, 200)
    lines = [
        f"C{i // 2},{'' if i % 5 == 0 else y},{s}" for i, (y, s) in enumerate(zip(rows["y"], rows["s"], strict=True))
    ]
    (path := tmp_path / "rows.csv").write_text("\n".join(["customer_id,y,s", *lines]))
    bd.save(scenario := bd.scores(path, "y", "s", "1"), tmp_path / "rule.bayesdec")
    path.write_text("\n".join(["customer_id,y,s", *lines[::-1]]))
    before, after = results(scenario), results(bd.load(tmp_path / "rule.bayesdec"))
    assert after["data"] == before["data"] | {"counts": pytest.approx(before["data"]["counts"])}
    assert after["on_new_cases"]["risk"] == pytest.approx(before["on_new_cases"]["risk"])
    assert bd.backtest(scenario, path).to_dict()["basis"] == "training data"


def test_a_file_of_version_2_still_solves_its_limits_on_the_rows_with_a_score(tmp_path):
    old = bd.scores(INPUTS / "limit-gaps.csv", "y", "s", "ill", calibration="isotonic", complete_rows=True)
    keys = old.to_dict() | {"format": "bayesdec", "version": 2, "limits": [{"on": "misses", "of": "ill", "rate": 0.1}]}
    del keys["data"]["rows"]
    (tmp_path / "old.bayesdec").write_text(json.dumps(keys))
    answer = bd.evaluate(bd.load(tmp_path / "old.bayesdec"))
    assert answer.to_dict()["data"]["rows"] == 60 and "These rates leave out rows" in str(answer)


def test_six_patients_are_too_few_for_a_promise_that_takes_59(command, tmp_path):
    words = "scores", INPUTS / "repeated-patients.csv", "--label", "y", "--score", "s", "--positive", "ill"
    words += "--limit", "misses:ill=5%@95%", "-o", tmp_path / "rule.bayesdec"
    _, output, remarks = command(*words)
    assert "at least 59 cases of “ill”, and the data count as 6" in output and "“patient_id” repeats" in remarks
    assert "95% confidence on new cases" in command(*words, "--case", "none")[1]


def test_copies_of_a_patient_s_row_narrow_no_interval_and_share_a_fold():
    random, y = np.random.default_rng(0), np.arange(60) % 2
    once = {"patient_id": np.arange(60), "y": y, "s": random.normal(y)}
    tenfold = {name: np.repeat(x, 10) for name, x in once.items()}
    scenario = bd.scores(tenfold, "y", "s", "1", calibration="logistic")
    found, wanted = results(scenario), results(bd.scores(once, "y", "s", "1", calibration="logistic"))
    for key in ("auc_interval", "risk_interval"):
        assert found["evaluation"][key] == pytest.approx(wanted["evaluation"][key], abs=0.002)
    hits = found["evaluation"]["counts"]["1"]["say 1"] // 10
    assert found["operating_points"][0]["sensitivity_interval"] == wilson(hits, 30)
    assert bd.backtest(scenario, tenfold).to_dict()["operating_points"][0]["sensitivity_interval"] == wilson(hits, 30)
    rival = replace(scenario, priors=[0.3, 0.7])
    assert bd.compare([scenario, rival]).to_dict()["rules"][0]["auc_interval"] == pytest.approx(
        wanted["evaluation"]["auc_interval"]
    )
    rows, folds = in_folds(analysis_with_data(scenario).data.dataset)
    assert len(set(zip(rows.cases, folds, strict=True))) == 60


def test_the_default_fit_does_not_learn_patients_by_heart():
    random, patient = np.random.default_rng(0), np.repeat(np.arange(30), 8)
    noise = {f"x{j}": random.normal(size=30)[patient] + 0.05 * random.normal(size=240) for j in range(12)}
    rows = {"patient": patient, "y": patient % 2, **noise}
    scenario = bd.fit(rows, "y")
    assert "patient" not in scenario.data.columns
    assert results(scenario)["on_new_cases"]["auc"] < 0.7
    assert results(bd.fit(rows, "y", list(noise), case="none"))["on_new_cases"]["auc"] > 0.95


@pytest.mark.parametrize(
    ("columns", "wanted"),
    [
        ({"id": "unique", "Patient ID": "pairs"}, "Patient ID"),
        ({"ID": "pairs"}, "ID"),
        ({"customerId": "pairs", "merchant_id": "few"}, "customerId"),
        ({"site_id": "few"}, None),
        ({"race_id": "few"}, None),
        ({"race_id": "few", "patient_nbr": "pairs"}, "patient_nbr"),
        ({"nr": "pairs"}, "nr"),
        ({"loan_id": "pairs"}, "loan_id"),
        ({"patient_id": "unique", "sample_id": "pairs"}, None),
        ({"customer": "kinds"}, None),
    ],
)
def test_only_an_identifier_of_individuals_is_taken_for_the_case(columns, wanted):
    n = np.arange(80)
    values = {"unique": n, "pairs": n // 2, "few": n % 8, "kinds": np.array(["new", "returning"])[n % 2]}
    rows = {name: values[kind] for name, kind in columns.items()} | {"y": n // 40, "s": np.sin(n) + n // 40}
    assert bd.scores(rows, "y", "s", "1").data.case == wanted


def test_sampling_weights_set_the_mix_and_narrow_no_interval():
    random, y = np.random.default_rng(0), np.arange(100) % 2
    rows = {"y": y, "s": random.normal(2 * y), "w": np.where(y, 5, 95)}
    scenario = bd.scores(rows, "y", "s", "1", weight="w")
    found, unweighted = results(scenario), results(bd.scores(rows, "y", "s", "1", priors=[0.95, 0.05]))
    assert scenario.priors == pytest.approx([0.95, 0.05])
    assert found["thresholds"][0]["at"] == pytest.approx(unweighted["thresholds"][0]["at"], rel=1e-3)
    assert found["evaluation"]["auc_interval"] == pytest.approx(unweighted["evaluation"]["auc_interval"])
    assert found["evaluation"]["risk_interval"]["high"] >= unweighted["evaluation"]["risk_interval"]["high"]
    counted = results(bd.scores(rows, "y", "s", "1", weight="w", weights_are="counts"))["evaluation"]
    assert counted["auc_interval"]["low"] > found["evaluation"]["auc_interval"]["low"]


@pytest.mark.parametrize(
    ("weights", "are_sampled"),
    [
        ([26, 15, 14, 58], False),
        ([1, 2, 3, 1] * 20, False),
        ([1] * 50, False),
        ([1, 50] * 20, True),
        ([0.5, 2], True),
        (range(800, 900), True),
    ],
)
def test_counts_are_told_from_sampling_weights(weights, are_sampled):
    assert are_sampling_weights(np.array(weights, float)) == are_sampled


def test_priors_that_are_estimated_from_new_cases_count_the_missing_scores():
    rows = with_gaps(4, 3000)
    rows["s"][(rows["y"] == 1) & (np.arange(3000) % 2 == 0)] = np.nan
    adapted = bd.adapt(replace(bd.scores(rows, "y", "s", "1"), priors=[0.9, 0.1]), rows)
    assert adapted.priors[1] == pytest.approx(rows["y"].mean(), abs=0.01)


def test_a_backtest_does_not_fill_in_labels_that_its_own_rows_refute():
    def month(seed, gap):
        random, y = np.random.default_rng(seed), np.arange(10_000) % 2
        return {"y": y, "s": random.normal(gap * y)}

    scenario = bd.scores(month(0, 2), "y", "s", "1", limits=[limit("misses", "1", 0.2)])
    rows = month(1, 1)
    missed = np.mean(bd.decide(scenario, rows).actions[rows["y"] == 1] == "say 0")
    found = bd.backtest(scenario, labelled_if(rows, np.arange(10_000) % 5 == 0)).to_dict()
    assert found["recalibrated"] and found["limits"][0]["broken"] and not found["changes"]["mix_changed"]
    assert found["limits"][0]["reached"] == pytest.approx(missed, abs=0.03)
    assert bd.backtest(scenario, labelled_if(rows, np.zeros(10_000, bool))).to_dict()["limits"][0]["met"] is None


def test_a_few_unlabelled_rows_count_if_they_stand_for_many_cases():
    table = {"y": ["a", "a", "b", "b", ""], "s": [1, 2, 1, 2, 3], "n": [90, 10, 5, 20, 375]}
    assert sum(results(bd.scores(table, "y", "s", "b", weight="n"))["data"]["counts"].values()) == pytest.approx(500)


@pytest.mark.parametrize("name", ["PT", "days_as_customer", "income of applicant", "customer", "None"])
def test_a_measurement_is_not_taken_for_the_case(name, tmp_path):
    n, path = np.arange(120), tmp_path / "rows.csv"
    path.write_text("\n".join([f"y,{name}", *(f"{i % 2},{10.5 + i % 40 + i % 2}" for i in n)]))
    bd.save(bd.fit(path, "y", model="lda"), tmp_path / "rule.bayesdec")
    assert results(bd.load(tmp_path / "rule.bayesdec"))["data"] == {
        "rows": 120,
        "left_out": 0,
        "counts": {"0": 60, "1": 60},
    }


@pytest.mark.parametrize("model", ["qda", "logistic"])
def test_a_named_model_s_priors_count_gaps_that_follow_the_class(model):
    rows = with_gaps(5, 1000)
    assert bd.fit(rows, "y", ["s"], model=model).priors[1] == pytest.approx(rows["y"].mean())


def test_a_code_in_a_column_of_losses_is_missing_and_each_row_is_counted_once():
    rows = with_gaps(6, 200)
    rows["amount"][:50] = -9999
    scenario = bd.scores(labelled_if(rows, np.arange(200) % 5 > 0), "y", "s", "1", loss=[[0, 1], ["amount", 0]])
    assert [results(scenario)["data"][key] for key in ("rows", "left_out", "unlabelled")] == [150, 50, 30]
    assert bd.decide(scenario, {"s": [0.0], "amount": [-9999]}).actions.tolist() == [None]


def test_results_above_999_are_the_highest_and_no_code():
    rows = {"y": [0] * 6 + [1] * 6, "s": [*map(str, range(1, 7)), "20", "25", "30", ">999", ">999", ">999"]}
    assert results(bd.scores(rows, "y", "s", "1"))["evaluation"]["auc"] == 1
    assert "if_missing" not in results(bd.scores(rows, "y", "s", "1"))


def test_a_loss_that_is_only_the_mix_of_classes_has_the_interval_of_that_many_cases():
    patient = np.repeat(np.arange(200), 8)
    rows = {"patient_id": patient, "y": (patient % 4 == 0) * 1, "s": np.sin(patient)}
    scenario = replace(bd.scores(rows, "y", "s", "1"), priors=[0.999, 0.001])
    found = bd.backtest(scenario, rows).to_dict()
    wanted = stats.binomtest(50, 200).proportion_ci(method="wilson")
    assert list(found["risk_interval"].values()) == pytest.approx(list(wanted), abs=0.002)
    assert found["case_count"] == 200
