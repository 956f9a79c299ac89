"""Limits on false discoveries, and limits that hold in each group, against exhaustive search and a linear program."""

import itertools
import json
import runpy
import sqlite3
import warnings
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse, stats

import bayesdec_gui as bd
from bayesdec_gui.display.document import as_text
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.topics.decide.text.rule import rule_blocks
from bayesdec_gui.topics.limits.result import limit_results
from bayesdec_gui.topics.limits.text import limit_blocks

TWO = {"actions": ["pass", "stop"], "loss": [[0, 3], [4, 0]]}
THREE = {"actions": ["pass", "check", "stop"], "loss": [[0, 0.5, 4], [6, 0.5, 0]]}
AMOUNTS = THREE | {"loss": [[0, 0.5, 4], ["amount", 0.5, 0]]}
REGIONS = {"east": (400, 0.1, 2.5), "NA": (300, 0.3, 2.0), "south": (300, 0.2, 1.0)}


def limit(on, of, rate, in_each=None, confidence="none"):
    return {"on": on, "of": of, "rate": rate, "in_each": in_each, "confidence": confidence}


MISSES = limit("misses", "1", 0.1, "region")


def study(seed=0, regions=REGIONS, times=1):
    """Each region has its size, its share of positives, and how far their scores lie above the others'."""
    random, parts = np.random.default_rng(seed), []
    for name, (size, share, shift) in regions.items():
        y = (np.arange(size * times) < round(share * size * times)).astype(int)
        parts.append(pd.DataFrame({"y": y, "s": random.normal(shift * y), "z": random.normal(y), "region": name}))
    rows = pd.concat(parts, ignore_index=True)
    return rows.assign(amount=random.lognormal(1.5, 0.8, len(rows)), team=random.integers(1, 3, len(rows)))


def scored(rows, limits, decision=TWO, **more):
    """The limits are added afterwards, which spares the tests that only decide a cross-validation."""
    return replace(bd.scores(rows, "y", "s", 1, **decision, **more), limits=limits)


def losses_of(rows, decision):
    """Rows × actions."""
    table = [[rows["amount"] if x == "amount" else np.full(len(rows), x) for x in row] for row in decision["loss"]]
    return np.array(table, float)[rows["y"], :, np.arange(len(rows))]


def chosen(scenario, rows):
    return np.array([scenario.actions.index(each) for each in bd.decide(scenario, rows).actions])


def cost(scenario, rows, decision):
    return losses_of(rows, decision)[np.arange(len(rows)), chosen(scenario, rows)].sum()


def least_cost_by_checks(rows, decision, is_allowed):
    """Tries every rising set of cuts. Returns the least cost for each number of cases that get the middle action."""
    rows = rows.sort_values("s")
    below = np.vstack([np.zeros(len(decision["actions"])), losses_of(rows, decision).cumsum(axis=0)])
    positives, size = np.append(0, rows["y"].cumsum()), len(rows)
    low, high = np.triu_indices(size + 1) if below.shape[1] == 3 else (np.arange(size + 1),) * 2
    costs = below[low, 0] + below[high, -2] - below[low, -2] + below[-1, -1] - below[high, -1]
    allowed = is_allowed(positives[low] / positives[-1], positives[-1] - positives[high], size - high)
    least = np.full(size + 1, np.inf)
    np.minimum.at(least, (high - low)[allowed], costs[allowed])
    return least


def few_misses(missed, *_):
    return missed <= 0.1 + 1e-12


def precise(_, hits, stopped):
    return hits >= (0.85 - 1e-12) * stopped


def test_a_floor_on_precision_is_met_by_the_best_cut():
    rows = study()
    scenario = scored(rows, [limit("false_discoveries", "1", 0.15)], calibration="isotonic")
    assert rows["y"][chosen(scenario, rows) == 1].mean() >= 0.85
    assert cost(scenario, rows, TWO) == least_cost_by_checks(rows, TWO, precise).min()
    (standing,) = bd.evaluate(scenario).to_dict()["limits"]
    assert standing["reached"] == pytest.approx(1 - rows["y"][chosen(scenario, rows) == 1].mean())


def test_a_floor_on_the_negative_predictive_value_under_a_model():
    normals = [{"family": "normal", "mean": mean, "sd": 1} for mean in (0, 2)]
    feature = {"kind": "distribution", "name": "x", "per_class": normals}
    floor = {"on": "false_discoveries", "of": "0", "rate": 0.01}
    scenario = bd.Scenario(classes=["0", "1"], priors=[0.8, 0.2], features=[feature], limits=[floor], **TWO)
    cut = optimize.brentq(lambda x: 0.99 * 0.2 * stats.norm.cdf(x - 2) - 0.01 * 0.8 * stats.norm.cdf(x), -3, 3)
    assert list(bd.decide(scenario, {"x": [cut - 1e-5, cut + 1e-5]}).actions) == ["pass", "stop"]


def test_a_floor_on_precision_is_not_met_by_stopping_nobody():
    rows = study(regions={"all": (600, 0.3, 0.0)}).sort_values("s")
    rows.iloc[-3:, 0] = 0
    with pytest.raises(bd.ScenarioError, match="false discoveries"):
        bd.decide(scored(rows, [limit("false_discoveries", "1", 0.05)], TWO | {"loss": [[0, 1], [3, 0]]}), rows)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("stated", "decision", "is_allowed"),
    [
        (MISSES, TWO, few_misses),
        (MISSES, THREE, few_misses),
        (limit("false_discoveries", "1", 0.15, "region"), TWO, precise),
    ],
)
def test_each_group_is_within_one_per_cent_of_exhaustive_search(seed, stated, decision, is_allowed):
    rows = study(seed)
    scenario = scored(rows, [stated], decision)
    best = sum(least_cost_by_checks(each, decision, is_allowed).min() for _, each in rows.groupby("region"))
    assert best <= cost(scenario, rows, decision) <= 1.01 * best


@pytest.mark.parametrize("seed", range(3))
def test_so_are_groups_that_share_a_limit_on_checks(seed):
    rows = study(seed)
    scenario = scored(rows, [MISSES, limit("action", "check", 0.12)], THREE)
    best = np.array([0.0])
    for _, each in rows.groupby("region"):
        own, both = least_cost_by_checks(each, THREE, few_misses)[:121], np.full(121, np.inf)
        for checks, so_far in enumerate(best):
            both[checks:] = np.minimum(both[checks:], so_far + own[: 121 - checks])
        best = both
    assert (chosen(scenario, rows) == 1).sum() <= 120
    assert best.min() <= cost(scenario, rows, THREE) <= 1.01 * best.min()


def test_prices_in_two_columns_come_near_a_linear_program():
    rows, limits = study(times=3), [MISSES, limit("action", "check", 0.15, "team")]
    scenario = scored(rows, limits, AMOUNTS)
    decisions, actions = bd.decide(scenario, rows), chosen(scenario, rows)
    assert (actions == 0)[rows["y"] == 1].astype(float).mean() <= 0.1
    # The program gets the same posteriors, and as much of each limit as they foresee the rule to use.
    posterior, size = decisions.posteriors[:, 1], len(rows)
    conditions = [np.outer(posterior * (rows["region"] == name), [1, 0, 0]) for name in REGIONS]
    conditions += [np.outer(rows["team"] == team, [0, 1, 0]) for team in (1, 2)]
    used = [each[np.arange(size), actions].sum() for each in conditions]
    one_each = sparse.kron(sparse.eye(size), np.ones((1, 3)))
    best = optimize.linprog(
        decisions.risks.ravel(), [each.ravel() for each in conditions], used, one_each, np.ones(size)
    )
    assert decisions.risks[np.arange(size), actions].sum() == pytest.approx(best.fun, rel=1e-3)
    missed = pd.Series(actions == 0)[rows["y"] == 1].groupby(rows["region"]).mean()
    checked = pd.Series(actions == 1).groupby(rows["team"]).mean()
    assert missed.max() <= 0.1 and missed["south"] > 0.09 and 0.145 < checked.min() <= checked.max() <= 0.15


def words(scenario, blocks=limit_blocks):
    return " ".join(as_text(blocks(analysis_with_data(scenario))).split())


@pytest.mark.parametrize("decision", [TWO, AMOUNTS])
def test_a_small_group_gets_the_confidence_of_its_own_cases_and_no_laxer_rule(decision):
    rows = study(regions=REGIONS | {"isle": (40, 0.125, 6.0), "moor": (30, 0.0, 0.0)}, times=1)
    rows = pd.concat([rows, study(1, times=2)], ignore_index=True)
    scenario = scored(rows, [MISSES | {"confidence": None}], decision)
    groups = limit_results(analysis_with_data(scenario))["limits"][0]["groups"]
    assert groups["isle"]["confidence"] == pytest.approx(1 - 0.9**5, abs=1e-3)
    assert (groups["moor"]["confidence"], groups["moor"]["reached"], groups["south"]["confidence"]) == (0, None, 0.9)
    most = max(k for k in range(30) if stats.binom.cdf(k, 180, 0.1) <= 0.1 / 3)
    assert groups["south"]["allowed"] == pytest.approx(most / 180)
    assert "isle 5 0% 40.9% *" in words(scenario)
    positives = rows[rows["y"] == 1]
    for name in ("isle", "moor"):
        assert (chosen(scenario, positives.assign(region=name)) == 0).mean() <= 0.1
    with pytest.raises(bd.ScenarioError, match="“isle” counts as 5"):
        bd.decide(scored(rows, [MISSES | {"confidence": 0.9}], decision), rows)


def test_a_group_with_few_discoveries_is_not_said_to_have_few_cases():
    rows = study(regions={"east": (300, 0.4, 3.0), "south": (300, 0.02, 4.0)})
    scenario = scored(rows, [limit("false_discoveries", "1", 0.2, "region", None)])
    assert "* The rule picks too few cases here" in words(scenario, limit_blocks)


def test_a_new_group_gets_the_rule_for_all_rows_and_that_is_said():
    rows = study()
    scenario, pooled = scored(rows, [MISSES]), scored(rows, [MISSES | {"in_each": None}])
    for name in ("west", None):
        with pytest.warns(UserWarning, match="new or blank get the rule that meets the limits on all the training"):
            assert (chosen(scenario, rows.assign(region=name)) == chosen(pooled, rows)).all()
    with pytest.warns(UserWarning, match="together: 3, including those in “west”"):
        chosen(scenario, rows.head(3).assign(region=["west", None, None]))
    assert (chosen(scenario, rows.assign(region=rows["region"].str.upper() + " ")) == chosen(scenario, rows)).all()
    assert "any other" in words(scenario, rule_blocks)
    with pytest.raises(bd.ScenarioError, match="in each “region”, and no column"):
        bd.decide(scenario, rows[["s"]])
    with pytest.raises(bd.ScenarioError, match=r"no column of groups called “area”; they have “region”"):
        bd.decide(scored(rows, [MISSES | {"in_each": "area"}]), rows.assign(area=1))


def by_code(scenario, rows, folder):
    bd.rule(scenario, folder / "rule.py")
    module = runpy.run_path(str(folder / "rule.py"))
    yield [module["decide"](*row) for row in rows[list(module["FEATURES"])].itertuples(index=False)]
    bd.rule(scenario, folder / "rule.sql")
    query = f"SELECT {(folder / 'rule.sql').read_text('utf-8')} FROM rows"
    yield [each for (each,) in duckdb.sql(query).fetchall()]
    connection = sqlite3.connect(":memory:")
    rows.to_sql("rows", connection)
    yield [each for (each,) in connection.execute(query)]
    connection.close()


@pytest.mark.parametrize(
    "make",
    [
        lambda rows: scored(rows, [MISSES, limit("action", "check", 0.3)], THREE, priors=[0.9, 0.1]),
        lambda rows: scored(rows, [MISSES, limit("false_discoveries", "1", 0.3, "team")], AMOUNTS),
        lambda rows: scored(rows, [MISSES, limit("action", "check", 0.1, "team")], THREE),
        lambda rows: bd.fit(rows, "y", ["s", "z", "region"], model="naive", limits=[MISSES], **TWO),
        lambda rows: bd.fit(rows, "y", ["s", "team"], model="lda", limits=[MISSES | {"in_each": "team"}], **TWO),
    ],
)
def test_the_saved_rule_its_code_and_each_typed_case_agree(make, tmp_path):
    rows, new = study(), study(5).sample(200, random_state=0).reset_index(drop=True)
    rows.loc[::25, "region"], rows.loc[::40, "s"] = None, np.nan
    new.loc[::9, "region"], new.loc[::7, "region"], new.loc[::11, "s"], new.loc[::13, "team"] = None, "west", np.nan, 7
    with warnings.catch_warnings(action="ignore"):
        bd.save(scenario := make(rows), tmp_path / "rule.bayesdec")
        expected = list(bd.decide(scenario, new).actions)
        loaded = bd.load(tmp_path / "rule.bayesdec")
        assert list(bd.decide(loaded, new).actions) == expected
    assert all(actions == expected for actions in by_code(loaded, new, tmp_path))
    names = {each.name for each in analysis_with_data(loaded).rule.inputs} | {each.in_each for each in loaded.limits}
    for position, row in itertools.islice(new[new["region"].isin(["east", "south"])].dropna().iterrows(), 25):
        case = analysis_with_data(replace(loaded, observation={name: row[name] for name in names - {None}})).case
        assert loaded.actions[case.action] == expected[position]


def test_the_commands_take_a_limit_in_each_group_and_a_backtest_names_the_group_that_breaks_it(command, tmp_path):
    study(times=2).to_csv(tmp_path / "one.csv", index=False)
    later = study(1, REGIONS | {"east": (400, 0.1, 0.5), "west": (200, 0.2, 3.0)}, times=2)
    later.to_csv(tmp_path / "two.csv", index=False)
    flags = "--label", "y", "--score", "s", "--positive", "1", "--limit", "misses:1=10%@95% in each region"
    assert command("scores", tmp_path / "one.csv", *flags, "-o", tmp_path / "r.bayesdec")[0] == 0
    (tmp_path / "one.csv").unlink()
    status, printed, _ = command("backtest", tmp_path / "r.bayesdec", tmp_path / "two.csv", "--json")
    document = json.loads(printed)
    (check,) = document.get("backtest", document)["limits"]
    with warnings.catch_warnings(action="ignore"):
        missed = pd.Series(chosen(bd.load(tmp_path / "r.bayesdec"), later) == 0)[later["y"] == 1]
    assert (status, check["broken"], check["worst_group"]) == (1, True, "east")
    assert {name: each["reached"] for name, each in check["groups"].items()} == pytest.approx(
        missed.groupby(later["region"]).mean().to_dict()
    )
    assert "south 120" in " ".join(command("evaluate", tmp_path / "r.bayesdec")[1].split())
