"""A count gives an action's places to the cases that gain most by them, wherever the rule is applied."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy import optimize, sparse, special

import bayesdec_gui as bd
from bayesdec_gui.analysis.figures import headline
from bayesdec_gui.cli import main
from bayesdec_gui.cli.decision_flags import _limit
from bayesdec_gui.editing.cell_input import apply_entries
from bayesdec_gui.editing.sheets.limits import LimitSheet
from bayesdec_gui.files.code.export import RuleWriter
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.readers import table as tables
from bayesdec_gui.files.rule_store import rule_to_decide_by
from bayesdec_gui.topics.pin.result import moves, pin
from problems import normal, on_a_line

ACTIONS = ["pass", "review", "call", "block"]
LOSS = {"ok": [0, 1, 0.6, 9], "fraud": ["amount", 1, "0.6 + amount / 4", 0]}
REVIEWS = {"on": "action", "of": "review", "count": 6, "in_each": "day"}
CALLS = {"on": "action", "of": "call", "count": 9, "in_each": "day"}
MISSES = {"on": "misses", "of": "fraud", "rate": 0.03, "confidence": "none"}


def payments(seed, sizes=(150, 120, 90, 8)):
    random, day = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    random.shuffle(day)
    is_fraud = random.random(len(day)) < 0.15
    return {
        "region": random.choice(["north", "south"], len(day)),
        "day": [f"2026-03-{each + 1:02}" for each in day],
        "score": special.expit(random.normal(2.0 * is_fraud - 2, 1)).round(2),
        "amount": random.lognormal(3, 1, len(day)).round(-1) + 5,
        "label": np.where(is_fraud, "fraud", "ok"),
    }


def fitted(limits, data=None, **options):
    options = {"actions": ACTIONS, "loss": LOSS, "calibration": "logistic"} | options
    scenario = bd.scores(payments(0) if data is None else data, "label", "score", "fraud", **options)
    return replace(scenario, limits=limits)  # which, unlike `scores`, cross-validates nothing until it must


@cache
def rule_with(name):
    return fitted(
        {"one": [REVIEWS], "two": [REVIEWS, CALLS], "priced": [MISSES | {"in_each": "region"}, REVIEWS]}[name]
    )


@cache
def results_of_one():
    return bd.evaluate(rule_with("one")).to_dict()


def own_risk(decisions):
    return decisions.risks[np.arange(len(decisions.risks)), list(map(ACTIONS.index, decisions.actions))].sum()


def least_risk(risks, days, counts):
    """Solves the assignment as a linear program, whose corners are whole."""
    cases, width = risks.shape
    in_day = np.unique(days)[:, None] == np.array(days)
    return optimize.linprog(
        risks.ravel(),
        np.vstack([np.kron(in_day, np.eye(width)[ACTIONS.index(each["of"])]) for each in counts]),
        np.repeat([each["count"] for each in counts], len(in_day)),
        sparse.kron(sparse.eye(cases), np.ones(width)),
        np.ones(cases),
    ).fun


def per_day(days, actions, action="review"):
    return [int(np.sum((np.array(days) == day) & (np.array(actions) == action))) for day in sorted(set(days))]


def test_one_count_has_the_least_risk_of_any_assignment():
    new = payments(1)
    decisions = bd.decide(rule_with("one"), new)
    assert own_risk(decisions) == pytest.approx(least_risk(decisions.risks, new["day"], [REVIEWS]))
    assert per_day(new["day"], decisions.actions)[:3] == [6, 6, 6]
    gains = np.delete(decisions.risks, 1, axis=1).min(axis=1) - decisions.risks[:, 1]
    assert decisions.to_frame()["gain(review)"].tolist() == pytest.approx(gains)
    lost = (gains > 1e-9) & (decisions.actions != "review")
    assert (decisions.overruled_by == np.where(lost, "count of review", None)).all()


def test_two_counts_are_both_kept_and_come_near_the_least_risk():
    new = payments(1)
    decisions = bd.decide(rule_with("two"), new)
    assert own_risk(decisions) == pytest.approx(least_risk(decisions.risks, new["day"], [REVIEWS, CALLS]), rel=0.002)
    assert max(per_day(new["day"], decisions.actions)) == 6 and max(per_day(new["day"], decisions.actions, "call")) == 9
    assert not decisions.extra_risk[np.array(new["day"]) == "2026-03-04"].any()  # that day has room for all


def test_the_gain_of_a_share_leaves_out_its_own_price():
    decisions = bd.decide(fitted([{"on": "action", "of": "review", "rate": 0.03, "confidence": "none"}]), payments(1))
    gains = np.delete(decisions.risks, 1, axis=1).min(axis=1) - decisions.risks[:, 1]
    assert decisions.gains["review"] == pytest.approx(gains)


def test_batches_the_order_of_rows_and_times_of_day_change_nothing(monkeypatch):
    new = pl.DataFrame(payments(1))
    expected = new.with_columns(action=pl.Series(list(bd.decide(rule_with("one"), new).actions)))
    monkeypatch.setattr(tables, "_ROWS_AT_ONCE", 50)
    moments = pl.col("day").str.to_datetime() + pl.duration(minutes=pl.int_range(pl.len()))
    backwards = new.reverse()
    actions = bd.decide(rule_with("one"), backwards.with_columns(moments)).actions
    found = backwards.with_columns(action=pl.Series(list(actions)))
    assert sorted(found.drop("label", "region").rows()) == sorted(expected.drop("label", "region").rows())


def test_rows_with_no_day_share_one_count_as_a_file_does():
    new = payments(1)
    blank = bd.decide(rule_with("one"), new | {"day": [None, ""] * (len(new["day"]) // 2)})
    whole = bd.decide(fitted([REVIEWS | {"in_each": None}]), new)
    assert blank.actions.tolist() == whole.actions.tolist() and whole.actions.tolist().count("review") == 6


def test_a_rate_holds_with_the_count_in_force():
    training, solution = payments(0), analysis_with_data(rule_with("priced")).limits.solution.get()
    is_fraud = training["label"] == "fraud"
    alone, both = (bd.decide(rule_with(name), training).actions for name in ("one", "priced"))
    worst, worst_alone = (
        max(np.mean(each[is_fraud & (training["region"] == name)] == "pass") for name in ("north", "south"))
        for each in (both, alone)
    )
    assert worst <= 0.03 < worst_alone
    assert max(each.reached for each in solution.groups) == pytest.approx(worst)


def test_the_results_count_the_places_and_the_folds_share_them():
    results, used = results_of_one(), per_day(payments(0)["day"], bd.decide(rule_with("one"), payments(0)).actions)
    (count,), (expected,) = results["limits"], results["on_new_cases"]["limits"]
    assert (count["count"], count["reached"], count["group_count"], "rate" in count) == (6, 6, 4, False)
    assert count["full"] == used.count(6) and expected["reached"] * 368 == pytest.approx(sum(used), abs=1.5)


def share_of_reviews(scenario):
    return headline(analysis_with_data(scenario)).get().confusion[:, 1].sum()


def test_a_weighted_row_takes_as_many_places_as_it_has_cases():
    busy = payments(0, sizes=(60, 60))
    scenario = fitted([REVIEWS], busy | {"n": np.full(120, 4)}, weight="n")
    assert share_of_reviews(scenario) == pytest.approx(12 / 480)
    checked = bd.backtest(scenario, payments(1, sizes=(60, 60)) | {"n": np.full(120, 4)}, by="day").to_dict()
    assert (checked["rows"], checked["limits"][0]["reached"], checked["limits"][0]["full"]) == (120, 6, 2)


def test_other_priors_and_missing_labels_leave_a_day_as_many_cases():
    busy, limits = payments(0, sizes=(400, 400)), [REVIEWS | {"count": 30}]
    assert share_of_reviews(fitted(limits, busy, priors={"fraud": 0.4})) == pytest.approx(60 / 800, rel=0.05)
    hidden = busy | {"label": np.where(np.arange(800) % 3, busy["label"], "")}
    assert share_of_reviews(fitted(limits, hidden)) == pytest.approx(60 / 800)


def test_one_case_is_told_its_gain_and_what_usually_wins():
    scenario, training = rule_with("one"), payments(0)
    usual = results_of_one()["limits"][0]["usual_gain"]
    decisions = bd.decide(scenario, training)
    gains, places = np.sort(decisions.gains["review"])[::-1], decisions.actions.tolist().count("review")
    assert gains[places] - 1e-9 <= usual <= gains[places - 1] + 1e-9
    row = int(np.argmin(np.abs(decisions.gains["review"] - usual / 2)))
    answer = bd.evaluate(scenario, at={name: training[name][row] for name in ("score", "amount")})
    case = answer.to_dict()["observation"]
    assert case["action_if_room"] == "review" != case["action"]
    assert case["gains"]["review"] == pytest.approx(decisions.gains["review"][row])
    assert "if there is room" in str(answer)


def test_a_backtest_counts_each_group():
    new = payments(1)
    (check,) = bd.backtest(rule_with("one"), new).to_dict()["limits"]
    used = per_day(new["day"], bd.decide(rule_with("one"), new).actions)
    assert (check["reached"], check["full"], len(check["groups"])) == (6, used.count(6), 4)
    assert check["met"] and not check["broken"] and [each["reached"] for each in check["groups"].values()] == used


def test_a_pin_and_a_comparison_keep_to_the_counts():
    before, now = rule_with("one"), replace(rule_with("one"), limits=[REVIEWS | {"count": 3}])
    old, new = (bd.decide(each, payments(0)).actions for each in (before, now))
    found = moves(analysis_with_data(now), pin(before)).get().moves
    assert sum(each.share for each in found) == pytest.approx(np.mean(old != new))
    compared = bd.compare(before, now, data=payments(1)).to_dict()["rules"]
    assert compared[1]["risk"] == pytest.approx(bd.backtest(now, payments(1)).to_dict()["risk"])


def test_a_saved_rule_needs_no_rows(tmp_path):
    bd.save(rule_with("two"), tmp_path / "rule.bayesdec")
    assert json.loads((tmp_path / "rule.bayesdec").read_text("utf-8"))["limits"] == [REVIEWS, CALLS]
    again = bd.decide(bd.load(tmp_path / "rule.bayesdec"), payments(1))
    assert again.actions.tolist() == bd.decide(rule_with("two"), payments(1)).actions.tolist()


def test_a_count_needs_no_data():
    scenario = on_a_line(normal(0), normal(2))
    no, yes = scenario.actions
    scenario = replace(scenario, limits=[{"on": "action", "of": yes, "count": 1, "in_each": "ward"}])
    actions = bd.decide(scenario, {"x": [2.0, 1.5, 3.0, 0.0], "ward": ["a", "b", "a", "c"]}).actions
    assert actions.tolist() == [no, yes, yes, no]
    assert "while there is room" in str(bd.evaluate(scenario))


def awkward_rows():
    new = payments(2, sizes=(70, 50, 4, 30))
    forms = {"1": "{} {}:30:00", "2": "3/2/2026 {1}:05", "3": "{}", "4": ""}
    days = [forms[day[-1]].format(day, 8 + i % 9) or [None, ""][i % 2] for i, day in enumerate(new["day"])]
    scores = [None if i % 17 == 0 else x for i, x in enumerate(new["score"].tolist())]
    amounts = [None if i % 29 == 5 else x for i, x in enumerate(new["amount"].tolist())]
    return {"day": days, "score": scores, "amount": amounts, "region": new["region"].tolist()}


@pytest.mark.filterwarnings("ignore:Rows that get no action")
@pytest.mark.parametrize(
    ("name", "if_unobserved", "runner"),
    [
        *(("priced", None, runner) for runner in ("python", "sqlite")),
        *(("one", "review", runner) for runner in ("python", "duckdb")),
        *(("two", "block", runner) for runner in ("python", "sqlite")),
    ],
)
def test_exported_code_gives_the_same_places(name, if_unobserved, runner):
    new, writer = awkward_rows(), RuleWriter(rule_to_decide_by(rule_with(name)), if_unobserved)
    rows = list(zip(*new.values(), strict=True))
    expected = bd.decide(rule_with(name), new, if_unobserved=if_unobserved).actions.tolist()
    if runner == "python":
        exec(writer.content("py"), module := {})
        assert module["decide_all"](dict(zip(new, row, strict=True)) for row in rows) == expected
        return
    code = writer.content("sql", None if name == "priced" else runner).decode()
    with closing(sqlite3.connect(":memory:") if runner == "sqlite" else duckdb.connect()) as database:
        database.execute("CREATE TABLE cases (day TEXT, score DOUBLE, amount DOUBLE, region TEXT)")
        database.executemany("INSERT INTO cases VALUES (?, ?, ?, ?)", rows)
        found = database.execute(code if name == "two" else f"SELECT *, {code} AS action FROM cases").fetchall()

    def tally(rows, actions):  # SQL has no order by which to part rows that are alike
        return sorted(repr(((row[0] or "")[:8], *row[1:3], each)) for row, each in zip(rows, actions, strict=True))

    assert tally(found, [row[-1] for row in found]) == tally(rows, expected)


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ([REVIEWS | {"rate": 0.1}], "not both"),
        ([{"on": "action", "of": "review"}], "needs a “rate”"),
        ([{"on": "misses", "of": "fraud", "count": 3}], "only an action"),
        ([REVIEWS | {"count": -1}], "must be from 0"),
        ([REVIEWS | {"confidence": 0.9}], "no confidence"),
        ([REVIEWS, REVIEWS | {"in_each": None}], "two counts"),
        ([REVIEWS | {"of": each} for each in ACTIONS], "every action"),
        ([REVIEWS | {"in_each": "seconds"}], "would limit nothing"),
    ],
)
def test_counts_that_cannot_work_are_refused(limits, words):
    with pytest.raises(bd.ScenarioError, match=words):
        rule_to_decide_by(fitted(limits, payments(0) | {"seconds": 1.7e9 + np.arange(368)}))


def test_a_clash_names_the_count_that_would_do():
    limits = [MISSES | {"rate": 0.3}, {"on": "action", "of": "block", "count": 2}]
    with pytest.raises(bd.ScenarioError, match=r"or [1-9]\d+ of cases that get “block”"):
        rule_to_decide_by(fitted(limits, actions=["pass", "block"], loss={"ok": [0, 1], "fraud": [5, 0]}))


def test_a_whole_number_on_an_action_is_a_count():
    assert {key: each for key, each in _limit("action:review=6 in each day").items() if each} == REVIEWS
    assert (_limit("action:review=1")["count"], _limit("action:review=1%")["rate"]) == (1, 0.01)
    share = apply_entries(LimitSheet, rule_with("one"), {(0, 1): "2%"}, comma=False)
    assert share.to_dict()["limits"] == [{"on": "action", "of": "review", "rate": 0.02, "in_each": "day"}]
    assert apply_entries(LimitSheet, share, {(0, 1): "6"}, comma=False).to_dict()["limits"] == [REVIEWS]


def test_decisions_with_gains_can_be_written_over(tmp_path):
    bd.save(rule_with("one"), tmp_path / "rule.bayesdec")
    pl.DataFrame(payments(1)).write_csv(tmp_path / "new.csv")
    command = [
        "decide",
        *(str(tmp_path / each) for each in ("rule.bayesdec", "new.csv")),
        "-o",
        str(tmp_path / "o.csv"),
    ]
    assert [main(command), main(command)] == [0, 0]
    written, expected = pl.read_csv(tmp_path / "o.csv"), bd.decide(rule_with("one"), payments(1))
    assert written["gain(review)"].to_list() == pytest.approx(expected.gains["review"])
    assert written["action"].to_list() == expected.actions.tolist()
