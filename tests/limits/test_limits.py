"""Limits, against closed forms, brute force and linear programming."""

import json
from dataclasses import replace
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from scipy import optimize, sparse, stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline
from bayesdec_gui.editing.edits import structure
from bayesdec_gui.editing.edits.limits import with_grey_zone

ACTIONS, LOSS = ["pass", "check", "block"], [[0, 1, 8], [100, 1, 0]]
NONE = {"confidence": "none"}


def limit(on, of, rate, **more):
    return {"on": on, "of": of, "rate": rate, **more}


def normals(*means, name="x"):
    return {
        "kind": "distribution",
        "name": name,
        "per_class": [{"family": "normal", "mean": m, "sd": 1} for m in means],
    }


def two_normals(*limits, **changes):
    given = {"classes": ["good", "bad"], "priors": [0.9, 0.1], "features": [normals(0, 2)], "actions": ACTIONS}
    return bd.Scenario(**given | {"loss": LOSS, "limits": limits} | changes)


def results(scenario):
    return bd.evaluate(scenario).to_dict()


def cuts(found):
    return [each["at"] for each in found["thresholds"]]


TWO_LIMITS = limit("action", "check", 0.15), limit("false_positives", "bad", 0.03)


def test_two_limits_on_two_normals():
    found = results(two_normals(*TWO_LIMITS))
    assert cuts(found) == pytest.approx([0.980236, 1.880794], abs=1e-6)
    assert found["performance"]["risk"] == pytest.approx(1.905201, abs=1e-6)
    assert [(each["reached"], each["met"]) for each in found["limits"]] == [
        (pytest.approx(0.15, abs=1e-8), True),
        (pytest.approx(0.03, abs=1e-8), True),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("size", "tolerance"), [(2, 2e-5), (3, 5e-3)])
def test_the_same_problem_in_several_features(size, tolerance):
    features = [normals(0, 2 / size**0.5, name=f"x{i}") for i in range(size)]
    found = results(two_normals(*TWO_LIMITS, features=features))
    assert found["performance"]["risk"] == pytest.approx(1.905201, abs=10 * tolerance)
    assert [each["reached"] for each in found["limits"]] == pytest.approx([0.15, 0.03], abs=tolerance / 10)
    assert all(each["met"] for each in found["limits"])


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("rate", [0.2, 1e-7])
def test_a_limit_on_misses_is_a_quantile_whatever_the_units(rate, unit):
    changes = {"actions": ["pass", "block"], "loss": [[0, unit], [unit, 0]], "priors": [1 - 1e-6, 1e-6]}
    found = results(two_normals(limit("misses", "bad", rate), **changes))
    assert cuts(found) == pytest.approx([2 + stats.norm.ppf(rate)], abs=1e-6)


def test_a_limit_that_is_met_anyway_changes_nothing_and_costs_nothing():
    found = results(two_normals(limit("misses", "bad", 0.5)))
    assert cuts(found) == cuts(results(two_normals())) and found["limits"][0]["extra_risk"] == 0


def test_the_grey_zone():
    scenario = two_normals(features=[normals(0, 1.5)], actions=["say good", "say bad"], loss=[[0, 1], [1, 0]])
    for priors in ([0.5, 0.5], [0.9, 0.1]):
        found = results(with_grey_zone(replace(scenario, priors=priors)))
        assert cuts(found) == pytest.approx([0.218448, 1.281552], abs=1e-6)
        assert found["regions"][1]["action"] == "grey zone"


def linear_program(scenario, means):
    """Returns the least risk of any rule on a fine grid, which may split a cell between actions."""
    edges = np.concatenate([[-np.inf], np.linspace(-4, 7, 1500), [np.inf]])
    priors, loss = np.array(scenario.priors), np.array(scenario.loss)
    joint = priors[:, None] * np.diff(stats.norm.cdf(edges - np.array(means)[:, None]))
    own, rows = np.eye(*loss.shape, dtype=bool), []
    calls = own.any(axis=0) & np.ones(loss.shape, bool)
    for each in scenario.limits:
        if each.on == "errors_among_decided":
            counted, among = calls & ~own, calls
        elif each.on == "action":
            counted, among = np.ones(loss.shape) * (np.array(scenario.actions) == each.of), np.ones(loss.shape)
        else:
            k = (np.array(scenario.classes) == each.of)[:, None]
            counted = k & calls & ~own if each.on == "misses" else ~k & own[k[:, 0]]
            among = (k if each.on == "misses" else ~k) * np.ones(loss.shape)
        rows.append((joint.T @ (counted - each.rate * among)).ravel())
    one_each = sparse.kron(sparse.eye(joint.shape[1]), np.ones((1, loss.shape[1])))
    program = optimize.linprog((joint.T @ loss).ravel(), rows, np.zeros(len(rows)), one_each, np.ones(joint.shape[1]))
    return program.fun if program.success else None


@pytest.mark.parametrize("seed", range(14))
def test_three_classes_against_a_linear_program(seed):
    random, means = np.random.default_rng(seed), [0, 1.5, 3.2]
    loss = np.column_stack([random.uniform(1, 5, (3, 3)) * (1 - np.eye(3)), random.uniform(0.4, 1.2, 3)])
    offered = [
        limit("misses", "a", random.uniform(0.02, 0.2)),
        limit("misses", "c", random.uniform(0.02, 0.2)),
        limit("false_positives", "b", random.uniform(0.02, 0.2)),
        limit("action", "ask", random.uniform(0.1, 0.5)),
        limit("errors_among_decided", None, random.uniform(0.1, 0.25)),
    ]
    scenario = bd.Scenario(
        classes=list("abc"),
        priors=random.dirichlet([8, 8, 8]),
        features=[normals(*means)],
        actions=["say a", "say b", "say c", "ask"],
        loss=loss,
        limits=[offered[j] for j in random.permutation(5)[: 1 + seed % 5]],
    )
    analysis, expected = Analysis(scenario), linear_program(scenario, means)
    solution = analysis.limits.solution.get()
    assert (solution.obstacle is None) == (expected is not None)
    if expected is not None:
        assert headline(analysis).get().risk == pytest.approx(expected, abs=3e-5)
        assert all(each.is_met(headline(analysis).get()) for each in solution.constraints)


def rates_of(actions, is_bad, priors):
    """Returns the risk and each kind of rate, for actions as positions in ACTIONS."""
    joint = np.array([np.bincount(actions[kind], minlength=3) / kind.sum() for kind in (~is_bad, is_bad)])
    joint *= np.array(priors)[:, None]
    decided = joint[:, [0, 2]].sum()
    return {
        "risk": (joint * LOSS).sum(),
        "misses": joint[1, 0] / priors[1],
        "false_positives": joint[0, 2] / priors[0],
        "action": joint[:, 1].sum(),
        "errors_among_decided": (joint[1, 0] + joint[0, 2]) / decided if decided else 0,
        "decided": decided,
    }


def random_limits(random):
    offered = [
        limit("misses", "bad", random.uniform(0, 0.4)),
        limit("false_positives", "bad", random.uniform(0, 0.3)),
        limit("action", "check", random.uniform(0, 0.5)),
        limit("errors_among_decided", None, random.uniform(0.05, 0.4)),
    ]
    return [offered[j] | NONE for j in random.permutation(4)[: random.integers(1, 4)]]


def assert_is_the_best(scenario, limits, candidates, decided):
    within = [each for each in candidates if all(each[x["on"]] <= x["rate"] + 1e-12 for x in limits)]
    if not (allowed := [each["risk"] for each in within]):
        with pytest.raises(bd.ScenarioError, match="no rule"):
            decided(scenario)
        return
    best = min(within, key=lambda each: each["risk"])
    if not best["decided"] and any(each["on"] == "errors_among_decided" for each in limits):
        with pytest.raises(bd.ScenarioError, match=r"no rule|decides no case"):
            decided(scenario)
        return
    found = decided(scenario)
    assert found["risk"] == pytest.approx(min(allowed)) == headline(Analysis(scenario)).get().risk
    assert all(found[each["on"]] <= each["rate"] + 1e-12 for each in limits)


@pytest.mark.parametrize("seed", range(40))
def test_cuts_on_one_score_against_brute_force(seed):
    random = np.random.default_rng(seed)
    is_bad, lower = np.arange(45) < 14, seed % 3 == 0
    score = np.round(random.normal(1.5 * is_bad), seed % 2)  # with many ties, or a few
    rows = {"y": np.where(is_bad, "bad", "good"), "s": -score if lower else score}
    limits, priors = random_limits(random), [[0.9, 0.1], [31 / 45, 14 / 45]][seed % 4 < 2]
    scenario = bd.scores(
        rows,
        "y",
        "s",
        "bad",
        lower=lower,
        priors=priors,
        actions=ACTIONS,
        loss=LOSS,
        limits=limits,
        calibration="isotonic",
    )
    pairs = combinations_with_replacement([*np.unique(score), np.inf], 2)
    candidates = [rates_of((score >= low) * 1 + (score >= high), is_bad, priors) for low, high in pairs]

    def decided(scenario):
        return rates_of(np.array(list(map(ACTIONS.index, bd.decide(scenario, rows).actions))), is_bad, priors)

    assert_is_the_best(scenario, limits, candidates, decided)


@pytest.mark.parametrize("seed", range(12))
def test_a_table_of_outcomes_against_brute_force(seed):
    random = np.random.default_rng(seed)
    counts, outcomes = random.multinomial(94, [[0.4, 0.3, 0.1, 0.1, 0.06, 0.04], [1 / 6] * 6]) + 1, list("abcdef")
    table = {"kind": "table", "name": "t", "outcomes": outcomes, "likelihoods": counts / 100}
    limits, is_bad = random_limits(random), np.arange(200) >= 100
    of_case = np.repeat(np.tile(np.arange(6), 2), counts.ravel())
    candidates = [rates_of(np.array(each)[of_case], is_bad, [0.9, 0.1]) for each in product(range(3), repeat=6)]

    def decided(scenario):
        actions = np.array(list(map(ACTIONS.index, bd.decide(scenario, {"t": outcomes}).actions)))
        return rates_of(actions[of_case], is_bad, [0.9, 0.1])

    assert_is_the_best(two_normals(*limits, features=[table]), limits, candidates, decided)


def payments(size, seed=0):
    random = np.random.default_rng(seed)
    is_bad = random.random(size) < 0.1
    score = 1 / (1 + np.exp(np.log(9) + 2 - 2 * random.normal(2 * is_bad)))  # the true posterior
    amount = random.lognormal(3.5, 1, size).round(2)
    return {"y": np.where(is_bad, "bad", "good"), "s": score, "amount": amount, "z": random.normal(is_bad)}


@pytest.mark.parametrize("calibration", ["isotonic", "logistic"])
def test_limits_with_per_case_losses_come_close_to_a_linear_program(calibration):
    rows, loss = payments(3000), [[0, 1, 8], ["amount", 1, 0]]
    limits = [limit("action", "check", 0.05, **NONE), limit("misses", "bad", 0.1, **NONE)]
    scenario = bd.scores(rows, "y", "s", "bad", calibration=calibration, actions=ACTIONS, loss=loss, limits=limits)
    decisions, is_bad = bd.decide(scenario, rows), rows["y"] == "bad"
    checked, missed = (decisions.actions == "check").mean(), (decisions.actions[is_bad] == "pass").mean()
    assert 0.048 <= checked <= 0.05 and 0.09 <= missed <= 0.1
    assert [each["reached"] for each in results(scenario)["limits"]] == pytest.approx([checked, missed])
    # No rule with as few checks, and as few expected misses, has a lower expected loss.
    chosen = decisions.actions[:, None] == np.array(ACTIONS)
    uses = [np.tile([0, 1, 0], 3000), np.outer(decisions.posteriors[:, 1], [1, 0, 0]).ravel()]
    one_each = sparse.kron(sparse.eye(3000), np.ones((1, 3)))
    best = optimize.linprog(decisions.risks.ravel(), uses, uses @ chosen.ravel().astype(float), one_each, np.ones(3000))
    assert decisions.risks[chosen].sum() == pytest.approx(best.fun, rel=1e-6)


def test_limits_on_a_fitted_model_hold_on_its_rows():
    rows = payments(1500)
    scenario = bd.fit(rows, "y", ["s", "z"], model="naive", limits=[limit("misses", "bad", 0.05, **NONE)])
    missed = (bd.decide(scenario, rows).actions[rows["y"] == "bad"] == "say good").mean()
    assert 0.04 < missed <= 0.05 and results(scenario)["limits"][0]["reached"] == pytest.approx(missed)


def test_limits_that_clash_are_named_with_rates_that_would_do(command, tmp_path):
    limits = limit("misses", "bad", 0.05), limit("action", "pass", 0.99), limit("false_positives", "bad", 0.05)
    scenario = two_normals(*limits, actions=["pass", "block"], loss=[[0, 1], [9, 0]])
    with pytest.warns(UserWarning, match="5% on misses of “bad” and 5% on false positives for “bad” clash"):
        found = results(scenario)["limits"]
    nearest = stats.norm.sf(2 - stats.norm.ppf(0.95))
    assert [each.get("nearest_rate") for each in found] == [0.362, None, 0.362] and 0.361 < nearest < 0.362
    assert not all(each["met"] for each in found)
    bd.save(scenario, file := tmp_path / "s.bayesdec")
    (tmp_path / "new.csv").write_text("x\n1\n")
    for words in (
        ("rule", file, "-o", tmp_path / "r.py"),
        ("decide", file, tmp_path / "new.csv", "-o", tmp_path / "o.csv"),
    ):
        status, _, error = command(*words)
        assert status == 2 and "It would do to allow 36.2% of misses of “bad” or" in error


def test_the_cost_of_a_limit_never_rises_as_it_loosens():
    scenario = two_normals(limit("misses", "bad", 0.1), actions=["pass", "block"], loss=[[0, 1], [1, 0]])
    rates, costs = Analysis(scenario).limits.cost_curve(0, 12).get()
    best = 1 + np.log(9) / 2
    at = np.minimum(2 + stats.norm.ppf(rates), best)
    risk = 0.1 * stats.norm.cdf(at - 2) + 0.9 * stats.norm.sf(at)
    assert costs == pytest.approx(risk - risk.min(), abs=1e-7) and (np.diff(costs) <= 0).all()
    assert results(scenario)["limits"][0]["extra_risk"] == pytest.approx(costs[rates == 0.1][0])


def study(positives, seed=0):
    random, y = np.random.default_rng(seed), np.repeat([0, 1], [200, positives])
    return {"y": y, "s": random.normal(2 * y)}


@pytest.mark.parametrize("seed", range(3))
def test_a_confidence_picks_the_order_statistic(seed):
    rows = study(200, seed)
    scenario = bd.scores(rows, "y", "s", 1, limits=[limit("misses", "1", 0.05, confidence=0.95)])
    assert stats.binom.cdf(4, 200, 0.05) <= 0.05 < stats.binom.cdf(5, 200, 0.05)
    found = results(scenario)
    assert cuts(found)[0] <= np.sort(rows["s"][200:])[4] and found["limits"][0]["allowed"] == 4 / 200
    errors = [(rows["s"][:200] >= cut).sum() + i for i, cut in enumerate(np.sort(rows["s"][200:])[:5])]
    assert found["performance"]["risk"] == pytest.approx(min(errors) / 400)


@pytest.mark.parametrize(("rate", "needed"), [(0.1, 29), (0.05, 59)])
def test_too_few_cases_for_a_confidence(rate, needed):
    limits = [limit("misses", "1", rate, confidence=0.95)]
    assert results(bd.scores(study(needed), "y", "s", 1, limits=limits))["limits"][0]["met"]
    too_few = bd.scores(study(needed - 1), "y", "s", 1, limits=limits)
    with pytest.raises(bd.ScenarioError, match=f"at least {needed} cases of “1”"):
        bd.decide(too_few, {"s": [0]})
    with pytest.warns(UserWarning):
        assert not results(too_few)["limits"][0]["met"]


def test_cross_validation_solves_the_limits_again():
    """With no miss allowed, the lowest positive is missed when it is held out, which the fixed rule would not show."""
    rows = {"y": [0] * 20 + [1] * 20, "s": [*range(20), 2.5, *range(30, 49)]}
    scenario = bd.scores(rows, "y", "s", 1, limits=[limit("misses", "1", 0)])
    (found,) = results(scenario)["limits"]
    assert (found["reached"], found["cross_validated"]) == (0, pytest.approx(1 / 20))


def test_limits_follow_their_class_and_action():
    scenario = structure.name_classes(two_normals(*TWO_LIMITS), ("fine", "fraud"))
    scenario = structure.name_actions(scenario, ("pass", "review", "block"))
    assert [each.of for each in scenario.limits] == ["review", "fraud"]
    assert [each.of for each in structure.remove_action(scenario, 1).limits] == ["fraud"]
    with pytest.raises(bd.ScenarioError, match=r"limits\[0\].of: “chek” is not one of"):
        two_normals(limit("action", "chek", 0.1))


def test_the_whole_job_in_commands(command, tmp_path):
    rows, data, file = payments(800), tmp_path / "d.csv", tmp_path / "s.bayesdec"
    data.write_text("\n".join([",".join(rows), *(",".join(map(str, row)) for row in zip(*rows.values(), strict=True))]))
    words = ["scores", data, "--label", "y", "--score", "s", "--positive", "bad", "-o", file, "--priors", "bad=5%"]
    words += ["--actions", "pass,check,block", "--loss", "bad=min(amount, 500),fee,0", "--loss", "good=0,fee,8"]
    assert "“fee” in a formula is not a column" in command(*words)[2]
    status, out, _ = command(
        *words, "--constant", "fee=1", "--limit", "action:check=5%", "--limit", "misses:bad=0.3@90%"
    )
    saved = json.loads(file.read_text("utf-8"))
    assert status == 0 and "✓ share of check" in out
    assert saved["priors"] == [0.95, 0.05] and saved["loss"] == [[0, "fee", 8], ["min(amount, 500)", "fee", 0]]
    assert saved["limits"] == [limit("action", "check", 0.05), limit("misses", "bad", 0.3, confidence=0.9)]
    data.unlink()
    assert command("rule", file, "-o", tmp_path / "r.sql")[0] == 0
    assert saved["rule"]["digest"] in (tmp_path / "r.sql").read_text("utf-8")


@pytest.mark.parametrize("lower", [False, True])
def test_cases_of_one_isotonic_step_are_parted_by_their_scores(lower):
    """Checking and blocking cost the same whatever the amount, so a price alone moves a whole step between them."""
    rows = payments(3000)
    rows["s"] = -rows["s"] if lower else rows["s"]
    options = {"lower": lower, "actions": ACTIONS, "loss": [[0, 1, 8], ["amount * 50", 1, 0]]}
    for rate in (0.11, 0.17, 0.23):
        scenario = bd.scores(rows, "y", "s", "bad", **options, limits=[limit("action", "check", rate, **NONE)])
        actions, found = bd.decide(scenario, rows).actions, results(scenario)
        assert rate - 0.003 < (actions == "check").mean() <= rate
        assert found["limits"][0]["reached"] == pytest.approx((actions == "check").mean())
        at_typical = bd.decide(scenario, rows | {"amount": np.full(3000, scenario.per_case["amount"])}).actions
        by_regions = [found["regions"][i]["action"] for i in np.searchsorted(cuts(found), rows["s"], "right")]
        assert list(at_typical) == by_regions


def test_what_if_solves_the_limits_at_each_value():
    changes = {"actions": ["pass", "block"], "loss": [[0, 1], [1, 0]], "observation": {"x": 1}}
    found = bd.evaluate(two_normals(limit("misses", "bad", 0.1), **changes), what_if=True).to_dict()
    flips = {each["input"]: each for each in found["flips"]}
    assert flips["limit on misses of bad"]["above"]["at"] == pytest.approx(stats.norm.cdf(-1), rel=1e-3)
    assert flips["mean of bad"]["above"]["at"] == pytest.approx(1 - stats.norm.ppf(0.1), rel=1e-3)
    assert flips["loss of block for good"]["above"] is None
