"""A solved rule decides alike whatever becomes of its training rows, and holds none of them."""

import builtins
import io
import json
import pickle
import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bayesdec_gui as bd
from bayesdec_gui.editing.edits import features, structure
from bayesdec_gui.files import data as data_cache
from bayesdec_gui.files.readers import formats
from bayesdec_gui.files.rule_store import detached, solved

ACTIONS = ["approve", "review", "block"]
FIXED = {"good": [0, 1, 5], "fraud": [20, 1, 0]}
BY_AMOUNT = {"good": [0, 1, 5], "fraud": ["amount", 1, 0]}
FEW_REVIEWS = {"on": "action", "of": "review", "rate": 0.02}
SURE_MISSES = {"on": "misses", "of": "fraud", "rate": 0.1, "confidence": 0.9}


def scored(data, **decision):
    return bd.scores(data, "y", "score", "fraud", actions=ACTIONS, **decision)


def fitted(data, columns, **decision):
    return bd.fit(data, "y", columns, model="naive", actions=ACTIONS, **decision)


MAKERS = {
    "cuts": lambda data: scored(data, loss=FIXED, limits=[FEW_REVIEWS, SURE_MISSES]),
    "prices": lambda data: scored(data, loss=BY_AMOUNT, limits=[FEW_REVIEWS]),
    "prices on a model": lambda data: fitted(data, ["score", "channel"], loss=BY_AMOUNT, limits=[FEW_REVIEWS]),
    "listed": lambda data: fitted(data, ["channel", "device"], loss=FIXED, limits=[FEW_REVIEWS | {"rate": 0.4}]),
    "no limits": lambda data: scored(data, loss=BY_AMOUNT),
}


def write(rows, path):
    pd.DataFrame(rows).to_csv(path, index=False)
    return path


def actions(scenario, rows):
    return bd.decide(scenario, pd.DataFrame(rows)).actions.tolist()


@pytest.fixture
def saved(tmp_path, payments):
    """Fits from a file and saves, and gives the scenario with the paths of its file and of its data."""

    def save(kind="prices"):
        scenario = MAKERS[kind](write(payments(), training := tmp_path / "training.csv"))
        bd.save(scenario, path := tmp_path / "rule.bayesdec")
        return scenario, path, training

    return save


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize("fate", ["replaced", "deleted"])
def test_a_saved_rule_outlives_its_training_file(saved, payments, kind, fate):
    scenario, path, training = saved(kind)
    new = payments(seed=1)
    decided, tested = actions(scenario, new), bd.backtest(scenario, new).to_dict()
    write(payments(seed=2, shift=1), training) if fate == "replaced" else training.unlink()
    for each in (scenario, bd.load(path)):
        assert actions(each, new) == decided
        assert bd.backtest(each, new).to_dict() == tested
        if each is scenario or fate == "deleted":  # otherwise the limits are counted on the new rows
            assert all(limit["met"] for limit in bd.evaluate(each).to_dict().get("limits", []))
    bd.save(bd.load(path), path)
    assert actions(bd.load(path), new) == decided


@pytest.mark.parametrize("kind", MAKERS)
def test_no_command_that_applies_a_rule_opens_the_training_file(saved, payments, command, tmp_path, monkeypatch, kind):
    _, path, training = saved(kind)
    new, opened = write(payments(seed=1, shift=0.5), tmp_path / "new.csv"), []
    pd.read_csv(new).drop(columns="y").to_csv(bare := tmp_path / "bare.csv", index=False, header=False)
    data_cache._row_cache.clear()
    for module, name in ((builtins, "open"), (io, "open"), (formats, "file_version"), (data_cache, "file_version")):
        real = getattr(module, name, None)
        spy = lambda file, *rest, real=real, **options: opened.append(str(file)) or real(file, *rest, **options)  # noqa: E731
        monkeypatch.setattr(module, name, spy, raising=False)
    assert command("decide", path, new, "-o", tmp_path / "out.csv")[0] == 0
    command("decide", path, bare, "-o", tmp_path / "out.csv")
    assert command("rule", path, "-o", tmp_path / "rule.sql")[0] == 0
    assert command("backtest", path, new, "--by", "channel")[0] in (0, 1)
    assert command("compare", path, path, "--data", new)[0] == 0
    assert str(new) in opened and str(training) not in opened


def test_a_backtest_finds_a_drift_and_knows_the_training_rows_with_no_file(saved, payments):
    _, path, training = saved("cuts")
    training.unlink()
    assert bd.backtest(bd.load(path), payments(seed=1)).to_dict()["changes"]["changed_classes"] == []
    changes = bd.backtest(bd.load(path), payments(seed=1, shift=1)).to_dict()["changes"]
    assert changes["changed_classes"] == ["fraud"] and changes["saving_by_refit"] is not None
    with pytest.warns(UserWarning, match="these very rows"):
        own = bd.backtest(bd.load(path), payments()).to_dict()
    assert own["basis"] == "training data"
    assert own["risk"] == pytest.approx(bd.evaluate(bd.load(path)).to_dict()["performance"]["risk"])


def edit_by_hand(path, **keys):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | keys))
    return bd.load(path)


def test_keys_edited_by_hand_are_solved_again_on_the_unchanged_rows(saved, payments):
    _, path, _ = saved()
    edited = edit_by_hand(path, limits=[FEW_REVIEWS | {"rate": 0.05, "confidence": "none"}])
    assert 0.045 < actions(edited, payments()).count("review") / 1500 <= 0.05


@pytest.mark.parametrize("fate", ["other rows", "other amounts", "deleted"])
def test_keys_edited_by_hand_are_refused_without_those_rows(saved, payments, fate):
    scenario, path, training = saved()
    rows = payments(seed=1) if fate == "other rows" else payments() | {"amount": payments()["amount"][::-1]}
    training.unlink() if fate == "deleted" else write(rows, training)
    edited = edit_by_hand(path, priors=[0.3, 0.7])
    with pytest.raises(bd.ScenarioError, match="undo any edit to get the saved rule back"):
        actions(edited, payments())
    with pytest.warns(UserWarning, match="will decide no cases"):
        bd.save(edited, path)
    assert actions(edit_by_hand(path, priors=scenario.priors), payments()) == actions(scenario, payments())


def test_an_adjustment_edited_by_hand_does_not_pass_for_the_solved_rule(saved, payments):
    scenario, path, _ = saved("cuts")
    rule = json.loads(path.read_bytes())["rule"]
    rule["adjustment"]["at"] = [each + 1 for each in rule["adjustment"]["at"]]
    assert actions(edit_by_hand(path, rule=rule), payments()) == actions(scenario, payments())


def test_an_older_file_is_not_solved_on_rows_that_have_changed(saved, payments):
    scenario, path, training = saved()
    scenario = replace(scenario, limits=[FEW_REVIEWS | {"confidence": "none"}])
    assert actions(edit_by_hand(path, version=2, rule=None), payments()) == actions(scenario, payments())
    write(payments(seed=1), training)
    with pytest.raises(bd.ScenarioError, match="not those that the rule was made from"):
        actions(bd.load(path), payments())


@pytest.mark.parametrize("kind", MAKERS)
def test_detaching_and_renaming_keep_the_rule(saved, payments, kind):
    scenario, path, training = saved(kind)
    alone = detached(bd.load(path))
    training.unlink()
    decided = actions(scenario, payments())
    assert alone.data is None and actions(alone, payments()) == decided
    renamed = structure.name_actions(structure.name_classes(alone, ("bad", "fine")), ("go", "look", "stop"))
    renamed = features.name_variables(renamed, 0, ("first",))
    new_name = dict(zip(ACTIONS, renamed.actions, strict=True))
    assert actions(renamed, payments()) == [new_name[each] for each in decided]


def test_a_detached_rule_reports_the_rate_that_it_really_has(payments):
    alone = detached(MAKERS["prices on a model"](payments()))
    share = actions(alone, payments()).count("review") / 1500
    assert bd.evaluate(alone).to_dict()["limits"][0]["reached"] == pytest.approx(share)
    assert share <= 0.02


def test_a_detached_rule_keeps_the_codes_for_missing_values(payments):
    alone = detached(scored(payments(), loss=FIXED, missing=["-999"]))
    assert bd.decide(alone, {"score": [-999.0]}).posteriors[0].tolist() == pytest.approx(alone.priors)


@pytest.mark.parametrize("kind", MAKERS)
def test_a_fit_in_memory_is_saved_and_exported_whole(payments, tmp_path, kind):
    scenario, new = MAKERS[kind](pd.DataFrame(payments())), payments(200, seed=1)
    bd.save(scenario, path := tmp_path / "rule.bayesdec")
    decided, digest = actions(scenario, new), json.loads(path.read_bytes())["rule"]["digest"]
    assert actions(bd.load(path), new) == actions(bd.Scenario(**scenario.to_dict()), new) == decided
    for each in (scenario, bd.load(path)):
        for name in ("rule.py", "rule.sql"):
            bd.rule(each, tmp_path / name)
            assert f"Rule digest: {digest}" in (tmp_path / name).read_text("utf-8")
    decide = runpy.run_path(tmp_path / "rule.py")["decide"]
    names = decide.__code__.co_varnames[: decide.__code__.co_argcount]
    assert [decide(*values) for values in zip(*(new[name] for name in names), strict=True)] == decided


def test_the_digest_follows_the_decision_and_nothing_else(payments, tmp_path):
    def digest(scenario):
        bd.save(scenario, tmp_path / "rule.bayesdec")
        return json.loads((tmp_path / "rule.bayesdec").read_bytes())["rule"]["digest"]

    for kind in ("prices", "no limits"):
        scenario = MAKERS[kind](payments())
        assert digest(replace(scenario, title="A", observation={"score": 1, "amount": 900})) == digest(scenario)
        assert digest(replace(scenario, priors=[0.2, 0.8])) != digest(scenario)


@pytest.mark.slow
def test_neither_a_file_nor_a_pickle_holds_rows_or_grows_with_them(payments, tmp_path):
    sizes = []
    for rows in (payments(1000), payments(100_000)):
        bd.save(scored(rows, loss=BY_AMOUNT, limits=[FEW_REVIEWS], calibration="logistic"), path := tmp_path / "a.json")
        model = bd.BayesDecisionClassifier(loss=FIXED, actions=ACTIONS, limits=[FEW_REVIEWS])
        pickled = pickle.dumps(model.fit(x := rows["score"][:, None], rows["y"]))
        assert pickle.loads(pickled).predict(x).tolist() == model.predict(x).tolist()
        assert bd.evaluate(pickle.loads(pickled).scenario_).to_dict()["limits"][0]["met"]
        knots = model.scenario_.to_dict()["features"][0]["calibration"]["knots"]
        assert len(knots) <= 200  # more cases earn a finer curve, whose knots take two floats of 9 bytes each
        sizes.append((path.stat().st_size, len(pickled) - 18 * len(knots)))
        written = set()
        json.loads(path.read_bytes(), parse_float=lambda text, written=written: written.add(float(text)))
        own = np.concatenate([rows["score"], rows["amount"]])
        assert written.intersection(own[own.round(8) != own].tolist()) == set()
    assert np.all(np.array(sizes[1]) < 1.15 * np.array(sizes[0]))


def test_a_lesson_on_the_data_saves_none_of_their_rows(saved):
    _, path, _ = saved("no limits")
    lesson = bd.learn(bd.load(path), first=30)
    bd.save(lesson.scenario("ml"), path)
    assert json.loads(path.read_bytes())["learning"].get("cases", []) == []
    assert bd.learn(bd.load(path)).to_dict()["estimates"] == lesson.to_dict()["estimates"]


@pytest.mark.gui
def test_a_report_from_python_on_rows_in_memory(payments, tmp_path):
    rival = replace(MAKERS["no limits"](payments()), title="unlimited")
    bd.report(MAKERS["prices"](payments()), tmp_path / "report.html", on=payments(seed=1), by="channel", vs=rival)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"digest is {solved(MAKERS['prices'](payments())).rule.digest}" in page
    assert all(words in page for words in ("Limits", "By channel", "unlimited"))


def test_rows_with_other_amounts_are_other_data_and_the_limits_are_counted_on_them(saved, payments):
    scenario, path, training = saved()
    rows = payments() | {"amount": payments(seed=1)["amount"] / 4}
    write(rows, training)
    results = bd.evaluate(bd.load(path)).to_dict()
    assert results["evaluation"]["basis"] == "other data"
    assert results["limits"][0]["reached"] == pytest.approx(np.mean(np.array(actions(scenario, rows)) == "review"))
