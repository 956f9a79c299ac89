"""A refit makes the rule that a fresh fit to the new rows would, and says truly what changed."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bayesdec_gui as bd
from bayesdec_gui.editing.edits.priors import origin_of_priors
from bayesdec_gui.editing.edits.structure import name_classes, remove_class

OLD_FILES = Path(__file__).parents[1] / "compatibility"
DECISION = {"actions": ["approve", "review", "block"], "loss": {"good": [0, 3, 20], "fraud": ["amount", 3, 0]}}


def month(frauds, seed, rows=600):
    random, is_fraud = np.random.default_rng(seed), np.arange(rows) < frauds
    columns = {"score": random.normal(2.5 * is_fraud).round(4), "amount": random.lognormal(4, 1, rows).round(2)}
    others = {"day": random.integers(1, 5, rows), "region": random.choice(["north", "south"], rows)}
    return pd.DataFrame({"y": np.where(is_fraud, "fraud", "good"), **columns, **others})


JANUARY, APRIL = month(31, 1), month(121, 2)


def rule_on(rows, **options):
    return bd.scores(rows, "y", "score", "fraud", **{"calibration": "logistic"} | DECISION | options)


def prior(scenario):
    return scenario.priors[scenario.classes.index("fraud")]


def mean_loss(actions, rows):
    if_fraud = np.select([actions == "approve", actions == "review"], [rows["amount"], 3], 0)
    return np.where(
        rows["y"] == "fraud", if_fraud, np.select([actions == "review", actions == "block"], [3, 20], 0)
    ).mean()


def assert_moves_are_those_of_decide(old, new, rows):
    before, now = (bd.decide(each, rows).actions for each in (old, new))
    moves = pd.Series(list(zip(before, now, strict=True)))[before != now].value_counts().to_dict()
    found = bd.changes(old, new).to_dict()
    assert {(each["before"], each["now"]): each["cases"] for each in found["moves"]} == moves != {}
    return found


@pytest.fixture
def files(tmp_path):
    """Gives January's rule, whose training file is gone, April's file, and a name for April's rule."""
    JANUARY.to_csv(training := tmp_path / "january.csv", index=False)
    APRIL.to_csv(new_rows := tmp_path / "april.csv", index=False)
    limit = {"on": "action", "of": "review", "rate": 0.1, "confidence": "none"}
    bd.save(rule_on(training, limits=[limit]), old := tmp_path / "january.bayesdec")
    training.unlink()
    return old, new_rows, tmp_path / "april.bayesdec"


def test_the_command_makes_the_rule_of_a_fresh_fit_and_counts_what_changed(files, command):
    status, printed, _ = command("refit", *files[:2], "-o", files[2], "--json")
    old, new, found = bd.load(files[0]), bd.load(files[2]), json.loads(printed)
    fresh = rule_on(files[1], limits=old.to_dict()["limits"])
    assert (status, prior(new), new.features) == (0, 121 / 600, fresh.features)
    assert new.rule.adjustment == fresh.rule.adjustment
    assert assert_moves_are_those_of_decide(old, new, APRIL) == found
    before = bd.decide(old, APRIL).actions
    assert found["before"]["risk"] == pytest.approx(mean_loss(before, APRIL))
    assert found["before"]["limits"][0]["reached"] == pytest.approx(np.mean(before == "review"))
    assert (found["now"]["basis"], found["now"]["risk"]) == (
        "held-out data",
        bd.evaluate(fresh).to_dict()["on_new_cases"]["risk"],
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="amount"), "needs “amount”"),
        (lambda rows: rows.drop(columns=["score", "amount"]), "needs “score” and “amount”"),
        (lambda rows: rows.query("y == 'good'"), "no row is labelled “fraud”"),
        (lambda rows: rows.replace({"fraud": "1", "good": "0"}), '--labels "0=good,1=fraud"'),
    ],
)
def test_a_file_that_will_not_do_is_refused_and_nothing_is_written(files, command, change, message):
    change(APRIL).to_csv(files[1], index=False)
    status, _, complaint = command("refit", *files[:2], "-o", files[2])
    assert (status, message in complaint, files[2].exists()) == (2, True, False)


def test_limits_that_the_new_rows_cannot_meet_are_refused():
    limits = [{"on": on, "of": "fraud", "rate": 0.25, "confidence": "none"} for on in ("misses", "false_positives")]
    old = bd.scores(JANUARY, "y", "score", "fraud", calibration="logistic", limits=limits)
    with pytest.raises(bd.ScenarioError, match="misses of “fraud”"):
        bd.refit(old, APRIL.assign(score=APRIL["score"] - 2.2 * (APRIL["y"] == "fraud")))


def test_the_old_rule_is_never_written_over(files, command):
    content = files[0].read_bytes()
    assert (command("refit", *files[:2], "-o", files[0])[0], files[0].read_bytes()) == (2, content)


def test_typed_priors_stay_with_a_warning_until_they_are_counted_again():
    # The second is typed although it equals the count.
    for old in (replace(rule_on(JANUARY), priors=[0.99, 0.01]), rule_on(JANUARY, priors=[569 / 600, 31 / 600])):
        with pytest.warns(UserWarning, match="“fraud” is 20.2% of these rows, but its typed prior"):
            assert bd.refit(old, APRIL).priors == old.priors
    counted = bd.refit(old, APRIL, priors="counted")
    assert (prior(counted), prior(bd.refit(counted, JANUARY))) == (121 / 600, 31 / 600)
    assert prior(bd.refit(counted, APRIL, priors={"fraud": 0.19})) == 0.19


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_estimated_priors_give_way_to_a_count_but_not_to_a_sample_of_the_same_design():
    adapted = bd.adapt(rule_on(JANUARY), month(60, 3))
    new = bd.refit(adapted, APRIL)
    assert (prior(new), "estimated" in new.notes) == (121 / 600, False)
    adapted = bd.adapt(rule_on(month(300, 1)), month(60, 3))
    new = bd.refit(adapted, month(300, 2))
    assert (new.priors, "estimated" in new.notes) == (adapted.priors, True)


@pytest.mark.parametrize("has_its_data", [True, False])
@pytest.mark.parametrize(
    ("name", "origin"),
    [
        ("version-1/logistic", "counted"),
        ("version-1/scores-isotonic", "counted"),
        ("version-2/formulas-and-limits", "counted"),
        ("version-2/limits-on-a-fit", "counted"),
        ("version-2/example-marker", "typed"),
        ("version-3/missing-scores", "counted"),
    ],
)
def test_a_file_with_no_record_shows_where_its_priors_came_from(name, origin, has_its_data, tmp_path):
    path = OLD_FILES / f"{name}.bayesdec"
    scenario = bd.load(path if has_its_data else shutil.copy(path, tmp_path))
    assert origin_of_priors(scenario) == origin
    assert origin_of_priors(replace(scenario, priors=[0.987, 0.013])) == "typed"


def test_a_fit_from_release_1_is_known_to_be_counted_by_its_rows():
    old, rows = (
        bd.load(OLD_FILES / "version-1/fitted.bayesdec"),
        pd.read_csv(OLD_FILES / "version-1/cases.csv", sep=None, engine="python", dtype=str),
    )
    rows = pd.concat([rows, rows.query("y == 'b'")])
    assert bd.refit(old, rows).priors == pytest.approx([1 / 3, 2 / 3])


def test_other_labels_on_another_sheet_are_saved_so_that_the_rows_can_be_read_again(tmp_path):
    spelt = APRIL.assign(y=np.where(APRIL["y"] == "good", "ok", np.resize(["stolen", "fake"], len(APRIL))))
    spelt.loc[590:, "y"] = "pending"
    with pd.ExcelWriter(book := tmp_path / "months.xlsx", engine="xlsxwriter") as writer:
        JANUARY.to_excel(writer, sheet_name="jan", index=False)
        spelt.to_excel(writer, sheet_name="apr", index=False)
    new = bd.refit(rule_on(JANUARY), book, sheet="apr", labels="ok=good,stolen=fraud,fake=fraud,pending=")
    assert new.features == rule_on(APRIL.assign(y=APRIL["y"].where(APRIL.index < 590))).features
    bd.save(new, path := tmp_path / "april.bayesdec")
    assert bd.evaluate(bd.load(path)).to_dict()["evaluation"]["basis"] == "training data"
    assert bd.backtest(bd.load(path), spelt[1:]).to_dict()["rows"] == 599


def test_with_labels_only_for_cases_let_through_every_row_counts_once():
    old = rule_on(JANUARY, limits=[{"on": "action", "of": "review", "count": 12, "in_each": "day"}])
    rows = APRIL.assign(y=APRIL["y"].where(bd.decide(old, APRIL).actions != "block"))
    with pytest.warns(UserWarning, match="extrapolated"):
        new = bd.refit(old, rows)
    found = assert_moves_are_those_of_decide(old, new, rows)
    assert (found["rows"], found["unlabelled"]) == (600, rows["y"].isna().sum())
    assert prior(new) == pytest.approx(121 / 600, abs=0.015) != rows["y"].dropna().eq("fraud").mean()
    assert found["now"]["actions"]["review"] == 48


def test_names_removed_classes_ratings_and_new_categories_carry_over(tmp_path):
    def birds(seed, sizes, nests):
        random, y = np.random.default_rng(seed), np.repeat([0, 1, 2], [30, 30 + 30 * seed, 30])
        columns = {
            "length": random.normal(y),
            "size": random.choice(sizes, len(y)),
            "nest": random.choice(nests, len(y)),
        }
        return pd.DataFrame({"y": np.array(["a", "b", "c"])[y], **columns})

    fit = bd.fit(birds(0, ["s", "m", "l"], ["reed", "tree"]), "y", model="naive", order=["s", "m", "l"])
    old = name_classes(remove_class(fit, 2), ("wren", "robin"))
    bd.save(old, path := tmp_path / "old.bayesdec")
    rows = birds(1, ["m", "l"], ["cliff", "reed", "tree"]).rename(columns={"length": "Length"})
    new = bd.refit(bd.load(path), rows)
    assert (new.classes, new.priors, new.data.codings) == (old.classes, pytest.approx([1 / 3, 2 / 3]), old.data.codings)
    assert new.to_dict()["features"][0]["name"] == "length"


def test_the_notes_of_a_fit_do_not_pile_up_from_month_to_month(tmp_path):
    scenario, path = bd.fit(JANUARY[:200], "y", ["score", "amount"]), tmp_path / "rule.bayesdec"
    bd.save(replace(scenario, notes=f"Mine.\n{scenario.notes}"), path)
    assert bd.refit(bd.load(path), APRIL[:200]).notes == "Mine.\n" + bd.fit(APRIL[:200], "y", ["score", "amount"]).notes


def test_typed_likelihoods_stay_while_the_limits_are_solved_on_the_new_rows(tmp_path):
    JANUARY.to_csv(path := tmp_path / "january.csv", index=False)
    normals = [{"family": "normal", "mean": mean, "sd": 1} for mean in (0, 2.5)]
    old = bd.Scenario(
        classes=["good", "fraud"],
        priors=[0.8, 0.2],
        features=[{"kind": "distribution", "name": "score", "per_class": normals}],
        actions=["say good", "say fraud"],
        loss=[[0, 1], [1, 0]],
        limits=[{"on": "misses", "of": "fraud", "rate": 0.05, "confidence": "none"}],
        data={"path": str(path), "label": "y", "labels": ["good", "fraud"], "columns": ["score"]},
    )
    new = bd.refit(old, APRIL)
    assert (new.features, new.priors) == (old.features, old.priors)
    assert np.sum(bd.decide(new, APRIL[:121]).actions == "say good") == 6


def test_on_its_own_rows_the_old_rule_is_cross_validated_too():
    found = bd.changes(old := rule_on(JANUARY), bd.refit(old, JANUARY)).to_dict()
    assert (found["before"], found["before"]["basis"], found["moved"]) == (found["now"], "held-out data", 0)


def test_a_score_keeps_its_covariates():
    options = {"calibration": None, "covariates": ["amount", "region"]}
    new, fresh = bd.refit(rule_on(JANUARY[:200], **options), APRIL[:300]), rule_on(APRIL[:300], **options)
    assert (new.classes, new.priors, new.features) == (fresh.classes, fresh.priors, fresh.features)


@pytest.mark.filterwarnings("ignore:Rows whose “region” is new")
def test_a_limit_in_each_group_is_solved_in_the_new_groups():
    limit = {"on": "misses", "of": "fraud", "rate": 0.1, "confidence": "none", "in_each": "region"}
    old = rule_on(JANUARY, loss=[[0, 3, 20], [10, 9, 0]], limits=[limit])
    rows = APRIL.replace({"region": {"south": "east"}})
    found = assert_moves_are_those_of_decide(old, new := bd.refit(old, rows), rows)
    for side, scenario in (("before", old), ("now", new)):
        missed = pd.Series(bd.decide(scenario, rows[:121]).actions == "approve").groupby(rows["region"]).mean()
        figures = found[side]["limits"][0]
        assert (figures["worst_group"], figures["reached"]) == (missed.idxmax(), pytest.approx(missed.max()))
    assert missed.max() <= 0.1
