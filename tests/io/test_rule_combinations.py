"""Exported Python and SQL give every row the action of `decide`, for random combinations of all that a rule can have.

Set BAYESDEC_TEST_RULES to try more of them. `test_rule_dialects.py` says how to try PostgreSQL too.
"""

import math
import os
import shlex
import sqlite3
import subprocess
import warnings
from contextlib import closing
from dataclasses import replace
from functools import cache

import duckdb
import numpy as np
import pytest
from scipy import special

import bayesdec_gui as bd
from bayesdec_gui.files.code.clauses import why_no_clauses
from bayesdec_gui.files.code.export import RuleWriter
from bayesdec_gui.files.rule_store import rule_of
from bayesdec_gui.model.calibrations.methods import METHODS
from bayesdec_gui.model.likelihoods.kinds import KINDS
from bayesdec_gui.model.scenario import inputs_of
from bayesdec_gui.rules.adjustment import Cuts, ListedActions, Prices
from problems import COUNTS, DENSITIES, confidence, cost, normal, on_a_line, random_density, with_features

SEEDS = range(int(os.environ.get("BAYESDEC_TEST_RULES", "60")))
ROWS, TRAINING_ROWS = 150, 120
OUTCOMES = ["u", "v", "w"]
FORMULAS = ["amount", "2 + amount / 3", "min(amount, 6) ^ 0.5", "9 / amount", "max(1, 2 ^ (amount - 3))", "amount - 1"]
ODD_NUMBERS = [0.0, 0.0, 1.0, -1.0, 0.5, 2.0, 1e-300, 1 + 1e-12, 1.001, 40.0, -40.0, 800.0, -800.0, 3e4]
ODD_NUMBERS += [1e8, -1e8, 1e20, -1e20, 1e60, 1e99, 1e200, math.inf, -math.inf]


def pick(random, options):
    options = list(options)
    return options[random.integers(len(options))]


def scores_for(random, labels, classes, name):
    """Returns the scale of some informative scores, and their columns."""
    logs = special.log_softmax(random.normal(size=(classes, len(labels))) + 1.5 * np.eye(classes)[:, labels], axis=0)
    is_single = classes == 2 and random.random() < 0.7
    scale = pick(random, ["probability", "log-probability", "logit", *["any"] * is_single])
    values = {"probability": np.exp(logs), "log-probability": logs}.get(scale, logs - logs[0])
    return scale, {name: values[1]} if is_single else {f"{name}_{k}": row for k, row in enumerate(values)}


def calibrated(random, classes, name):
    """Returns a function that makes a scenario, with its data, whose one feature is some scores."""
    labels = np.arange(TRAINING_ROWS) % classes
    scale, columns = scores_for(random, labels, classes, name)
    methods = [each for each, kind in METHODS.items() if classes == 2 or not kind.needs_two_classes]
    method = pick(random, [each for each in methods if scale != "any" or METHODS[each].is_fitted] + methods[:2] * 2)
    lower = scale == "any" and METHODS[method].method_for_any_score() == method and random.random() < 0.5
    rows = {each: -x if lower else x for each, x in columns.items()}
    rows |= {"y": labels, "amount": random.lognormal(1, 1, TRAINING_ROWS).round(2) + 0.01}
    options = {"scale": scale, "calibration": method, "lower": lower}
    if len(columns) == 1:
        return lambda **more: bd.scores(rows, "y", name, 1, **options, **more)
    return lambda **more: bd.scores(rows, "y", list(columns), **options, **more)


def random_feature(random, kind, classes, name):
    def normal(size):
        root = random.normal(size=(size, size))
        return {"mean": random.normal(size=size), "covariance": root @ root.T + np.eye(size)}

    def maybe_mixed(part):
        return (
            {"family": "mixture", "weights": [0.3, 0.7], "components": [part(), part()]}
            if random.random() < 0.25
            else part()
        )

    if kind == "scores":
        return calibrated(random, classes, name)().to_dict()["features"][0]
    if kind == "distribution":
        families = pick(random, [DENSITIES, DENSITIES, COUNTS, ["normal"], ["gamma", "weibull", "beta"]])
        per_class = [maybe_mixed(lambda: random_density(random, pick(random, families))) for _ in range(classes)]
        return {"kind": kind, "name": name, "per_class": per_class}
    names = [f"{name}_{j}" for j in range(random.integers(1, 4))]
    if kind == "gaussian":
        return {
            "kind": kind,
            "names": names,
            "per_class": [maybe_mixed(lambda: normal(len(names))) for _ in range(classes)],
        }
    if kind == "score_and_covariates":
        shapes = [
            pick(random, [{"knots": [-2, 0, 3]}, {"knots": [0.1, 0.5, 1]}, {"outcomes": OUTCOMES}]) for _ in names
        ]
        effects = [each | {"log_odds": random.normal(size=3), "missing": pick(random, [None, 1.5])} for each in shapes]
        return {"kind": kind, "names": names, "priors": [0.3, 0.7], "intercept": 0.2, "effects": effects}
    if kind == "logistic":
        outcomes = [pick(random, [[], [], OUTCOMES]) for _ in names]
        weights = random.normal(size=(pick(random, [1, 1, 12]), 1 + sum(2 if each else 1 for each in outcomes)))
        given = {"names": names, "priors": [0.3, 0.7], "weights": weights, "spans": [[-3, 3]] * len(names)}
        floors = [0.25 * (not each and weights[0, j] > 0) for j, each in enumerate(outcomes)]
        return {"kind": kind, "outcomes": outcomes, "log_floors": floors, **given}
    likelihoods = random.dirichlet(np.ones(3), classes)
    likelihoods[:, 1:] *= random.random((classes, 2)) < 0.8
    return {"kind": kind, "name": name, "outcomes": OUTCOMES, "likelihoods": likelihoods / likelihoods.sum(1)[:, None]}


def random_problem(random, seed):
    """Returns a scenario, whose limits may not be possible to meet. The seed spreads the kinds of adjustment."""
    style = ("scores", "mixed", "scores", "mixed", "tables", "line")[seed % 6]
    classes = pick(random, [2, 2, 2, 2, 3] if style == "scores" else [2, 2, 3])
    actions = classes + random.integers(2)
    loss = (random.integers(0, 9, (classes, actions)) * (1 - np.eye(classes, actions))).tolist()
    options = {"actions": [f"do {a}" for a in range(actions)], "loss": loss}
    if style in ("scores", "mixed") and random.random() < 0.6:
        loss[1][0] = pick(random, FORMULAS)
    options["reject"] = pick(random, [None, None, cost(*random.uniform(0.3, 2, classes)), confidence(0.7)])
    limit = pick(random, [{"on": "misses", "of": "1"}, {"on": "action", "of": "do 0"}, {"on": "action", "of": "do 1"}])
    limits = (
        [limit | {"rate": random.uniform(0.02, 0.3)}] if style in ("scores", "tables") or random.random() < 0.2 else []
    )
    if style == "scores":
        reject = options.pop("reject")
        return replace(calibrated(random, classes, "s")(**options), reject=reject, limits=limits)
    kinds = [each for each in KINDS if classes == 2 or each not in ("logistic", "score_and_covariates")]
    kinds = ["table"] if style == "tables" else kinds
    features = [random_feature(random, pick(random, kinds), classes, f"x{j}") for j in range(random.integers(1, 4))]
    if style == "line":  # these rules are lists of conditions
        features = [
            random_feature(random, kind, classes, kind[0]) for kind in ("distribution", "table")[: len(features)]
        ]
    priors = random.dirichlet(np.ones(classes)) * (np.arange(classes) != pick(random, [2, 3, 3]))
    if isinstance(loss[1][0], str):
        options["per_case"] = {"amount": 3}
    names = list(map(str, range(classes)))
    return with_features(features, classes, classes=names, priors=priors / priors.sum(), limits=limits, **options)


def random_rows(random, scenario, rule):
    """Returns columns of ordinary values, with missing, extreme and impossible ones among them."""
    rows = {}
    scales = {name: each.scale for each in scenario.features if each.kind() == "scores" for name in each.names}
    for each in inputs_of(scenario):
        if each.outcomes:
            usual, odd = random.choice(OUTCOMES, ROWS), ["new"]
        elif each.counts:
            usual, odd = random.geometric(pick(random, [0.3, 0.03]), ROWS) - 1.0, ODD_NUMBERS
        else:
            uniform = random.random(ROWS)
            by_scale = {"probability": uniform, "log-probability": np.log(uniform)}
            usual = random.lognormal(1, 1, ROWS) if each.name == "amount" else random.normal(1, 2, ROWS)
            usual, odd = by_scale.get(scales.get(each.name), usual), ODD_NUMBERS
        draws = zip(usual.tolist(), random.random(ROWS), strict=True)
        values = [None if draw < 0.15 else pick(random, odd) if draw < 0.35 else x for x, draw in draws]
        rows[each.name] = [*values, pick(random, ["u"] if each.outcomes else [0.0]), None]
    return rows


@cache
def problem(seed):
    """Returns a scenario, its rule, the action for nothing observed, some rows, and what `decide` gives them."""
    random = np.random.default_rng(seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        scenario = random_problem(random, seed)
        try:
            rule = rule_of(scenario)
        except bd.ScenarioError:
            rule = rule_of(scenario := replace(scenario, limits=()))
        if_unobserved, rows = pick(random, [None, None, rule.policy.actions[-1]]), random_rows(random, scenario, rule)
        return scenario, rule, if_unobserved, rows, list(bd.decide(scenario, rows, if_unobserved=if_unobserved).actions)


def exported(scenario, rule, if_unobserved, kind, dialect=None):
    return RuleWriter(rule, if_unobserved).content(kind, dialect).decode()


def actions_by_form(scenario, rule, if_unobserved, rows):
    """Runs the Python, and the SQL on both databases, in their own dialects and in the one that they share."""
    module, cases = {}, list(zip(*rows.values(), strict=True))
    exec(exported(scenario, rule, if_unobserved, "py"), module)
    found = {"python": [module["decide"](*case) for case in cases]}
    columns = ", ".join(f"{name} {'TEXT' if str in map(type, rows[name]) else 'DOUBLE PRECISION'}" for name in rows)
    for database, library in (("sqlite", sqlite3), ("duckdb", duckdb)):
        with closing(library.connect(":memory:")) as connection:
            connection.execute(f"CREATE TABLE cases ({columns})")
            values = ", ".join([f"({', '.join('?' * len(rows))})"] * len(cases))
            connection.execute(f"INSERT INTO cases VALUES {values}", [x for case in cases for x in case])
            for dialect in (database, None):
                query = f"SELECT {exported(scenario, rule, if_unobserved, 'sql', dialect)} FROM cases ORDER BY rowid"
                found[database, dialect] = [action for (action,) in connection.execute(query).fetchall()]
    if client := os.environ.get("BAYESDEC_TEST_POSTGRES"):  # only this database refuses to underflow
        values = ", ".join(str((i, *map(str, case))).replace("'None'", "NULL") for i, case in enumerate(cases))
        script = (
            f"CREATE TEMPORARY TABLE cases (i INT, {columns}); INSERT INTO cases VALUES {values};"
            f"SELECT {exported(scenario, rule, if_unobserved, 'sql', 'postgres')} FROM cases ORDER BY i"
        )
        done = subprocess.run(shlex.split(client), input=script, capture_output=True, text=True)
        assert not done.stderr
        found["postgres"] = [line or None for line in done.stdout.splitlines()[-len(cases) :]]
    return found


def disagreements(scenario, rule, if_unobserved, rows, expected):
    cases = [dict(zip(rows, case, strict=True)) for case in zip(*rows.values(), strict=True)]

    def is_hidden_by_rounding(case):  # then `decide` gives no action, but a list of conditions needs no arithmetic
        observed = {name: x for name, x in case.items() if x is not None and x != "new"}
        is_far = any(isinstance(x, float) and 1e5 < abs(x) < 1e100 for x in observed.values())
        return is_far and not why_no_clauses(rule) and rule.case(observed).too_far_out

    return [
        (form, case, action, wanted)
        for form, actions in actions_by_form(scenario, rule, if_unobserved, rows).items()
        for case, action, wanted in zip(cases, actions, expected, strict=True)
        if action != wanted and not (wanted is None and is_hidden_by_rounding(case))
    ]


def check_explanations(scenario, rule, if_unobserved, rows):
    exec(exported(scenario, rule, if_unobserved, "py"), module := {})
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        decisions = bd.decide(scenario, rows, if_unobserved=if_unobserved)
    found = [module["explain"](*case) for case in zip(*rows.values(), strict=True)]
    for row, by, extra in zip(found, decisions.overruled_by, decisions.extra_risk, strict=True):
        assert math.isnan(extra) or row["extra_risk"] == pytest.approx(extra, rel=1e-9, abs=1e-9)
        assert not extra > 1e-9 or (by and row["overruled_by"] == by)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_the_code_agrees_with_decide(seed):
    assert not disagreements(*problem(seed))
    if problem(seed)[1].is_limited:
        check_explanations(*problem(seed)[:4])


@pytest.mark.slow
def test_the_draws_hold_every_kind_of_rule():
    rules = [problem(seed)[1] for seed in SEEDS]
    features = [each for rule in rules for each in rule.model.features]
    assert {each.kind() for each in features} == set(KINDS)
    assert {each.method for each in features if each.kind() == "scores"} == set(METHODS)
    adjustments = {(type(rule.policy.adjustment), bool(rule.policy.losses.per_case)) for rule in rules}
    assert {
        (Prices, True),
        (Prices, False),
        (Cuts, True),
        (Cuts, False),
        (ListedActions, False),
    } <= adjustments
    assert any(rule.policy.group_prices for rule in rules)


def check(scenario, rows, expected, rule=None):
    assert list(bd.decide(scenario, rows).actions) == expected
    assert not disagreements(scenario, rule or rule_of(scenario), None, rows, expected)


@pytest.mark.slow
def test_under_plain_cuts_a_case_without_a_score_weighs_its_own_losses():
    rows = {"y": [0, 0, 1, 0, 1, 1], "s": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6], "amount": [2, 1, 1, 9, 2, 2]}
    limits = [{"on": "action", "of": "stop", "rate": 0.4, "confidence": "none"}]
    scenario = bd.scores(
        rows, "y", "s", 1, calibration="isotonic", actions=["pass", "stop"], loss=[[0, 1], ["amount", 0]], limits=limits
    )
    rule = rule_of(scenario)
    assert isinstance(rule.policy.adjustment, Cuts)
    # At equal priors, passing risks half of the amount, and stopping half of 1.
    cases = {"s": [None, None, None, 0.9], "amount": [0.5, 2.0, None, 0.01]}
    check(scenario, cases, ["pass", "stop", None, "stop"], rule)


@pytest.mark.slow
def test_a_calibration_with_many_knots_is_written_as_code():
    random = np.random.default_rng(0)
    chances = special.expit(random.normal(-2, 2.2, 60_000))
    scenario = bd.scores({"y": 1 * (random.random(60_000) < chances), "s": chances}, "y", "s", 1)
    assert len(scenario.to_dict()["features"][0]["calibration"]["knots"]) > 100
    check(scenario, {"s": [0.0, 0.45, 0.55, 1.0]}, ["say 0", "say 0", "say 1", "say 1"])


def test_a_logarithm_takes_raw_values_in_code_even_if_they_are_zero_negative_or_missing():
    model = {"kind": "logistic", "names": ["a", "b"], "priors": [0.5, 0.5], "spans": [[0, 9]] * 2}
    model |= {"weights": [[0, 1, -1]], "log_floors": [0.25, 0]}
    model["inputs"] = {"mean": [1, 0], "sd": [1, 1], "loadings": [[0], [0]]}
    scenario = bd.Scenario(
        classes=["P", "Q"], priors=[0.5, 0.5], features=[model], actions=["p", "q"], loss=1 - np.eye(2)
    )
    # The action is p where log₂ max(a, 0.25) is above b. A missing logarithm is about 1.
    rows = {"a": [8, 8, 0, 0, -5, -5, None, None], "b": [2.9, 3.1, -2.1, -1.9, -2.1, -1.9, 0.9, 1.1]}
    check(scenario, rows, list("pqpqpqpq"))


def gamma(shape):
    return {"family": "gamma", "shape": shape, "scale": 1}


def test_where_two_classes_have_a_pole_the_steeper_one_wins():
    check(
        on_a_line(gamma(0.9), gamma(0.5), per_case={"c": 1}, loss=[[0, "c"], [1, 0]]),
        {"x": [0.0], "c": [1.0]},
        ["say B"],
    )


def test_classes_with_poles_in_different_features_are_decided_by_their_priors():
    shapes = {"x": (0.5, 1), "y": (0.5, 1), "z": (1, 0.5)}
    features = [
        {"kind": "distribution", "name": name, "per_class": list(map(gamma, pair))} for name, pair in shapes.items()
    ]
    rows = {"x": [0.0, 0.0], "y": [1.0, 0.0], "z": [0.0, 0.0]}
    check(with_features(features, 2, priors=[0.4, 0.6]), rows, ["say B", "say B"])


def test_a_far_value_gets_an_action_unless_rounding_hides_it():
    features = [
        {"kind": "distribution", "name": "x", "per_class": [normal(0, 1), normal(0, 2)]},
        {"kind": "distribution", "name": "y", "per_class": [normal(0), normal(1)]},
    ]
    rows = {"x": [1e20, 1e99, math.inf, None], "y": [None, None, None, 1e20]}
    check(with_features(features, 2), rows, ["say B", "say B", None, None])


def test_a_list_of_conditions_follows_the_heavier_tail_however_late_it_wins():
    # The log odds of B are x / 100001 - ln x - ln 1.00001, which is 0 again at x = 1,416,374.
    scenario = on_a_line(gamma(2), {"family": "gamma", "shape": 1, "scale": 1.00001})
    check(scenario, {"x": [5.0, 1.41637e6, 1.41638e6, 1e99]}, ["say A", "say A", "say B", "say B"])
    # The wider normal wins on the left too, from about x = -1e6.
    scenario = on_a_line(normal(0), normal(1, 1.000001))
    check(scenario, {"x": [-0.99e6, -1.01e6, -1e60, 1e60]}, ["say A", "say B", "say B", "say B"])


def test_risks_too_small_for_a_float_still_decide():
    # Both actions are free in class A, so the choice rests on which of the others is less unlikely.
    feature = {"kind": "distribution", "per_class": [normal(0), normal(-100), normal(100)]}
    features = [feature | {"name": name} for name in "xy"]
    scenario = with_features(features, 3, actions=["left", "right"], loss=[[0, 0], [0, 1], [1, 0]])
    check(scenario, {"x": [-1.0, 1.0], "y": [0.0, 0.0]}, ["left", "right"])


@pytest.mark.slow
def test_a_rule_with_many_classes_is_not_too_deep_for_sqlite():
    mixtures = [
        {"family": "mixture", "weights": [0.5, 0.5], "components": [normal(k), normal(k, 0.5)]} for k in range(12)
    ]
    features = [{"kind": "distribution", "name": name, "per_class": mixtures} for name in "xy"]
    check(with_features(features, 12), {"x": [3.0, 11.0], "y": [3.0, None]}, ["say D", "say L"])


def wide_gaussian(size, classes=2):
    random = np.random.default_rng(size)
    units, shared = 10.0 ** random.integers(-3, 4, size), random.normal(size=(size, size))
    roots = units[:, None] * (shared + 0.1 * random.normal(size=(classes, size, size)))
    per_class = [{"mean": units * random.normal(size=size), "covariance": root @ root.T} for root in roots]
    return with_features(
        [{"kind": "gaussian", "names": [f"x{j}" for j in range(size)], "per_class": per_class}], classes
    )


@pytest.mark.parametrize(("size", "library"), [(30, sqlite3), (16, duckdb)])
def test_sql_decides_any_pattern_of_gaps_in_a_wide_gaussian(size, library):
    scenario, random = wide_gaussian(size), np.random.default_rng(0)
    rows = scenario.features[0].draw_cases(0, random.random((size + 1, 60)))
    for x in rows.values():  # from no gaps in the first row to only gaps in the last
        x[random.random(60) < np.linspace(0, 1, 60)] = np.nan
    cases = [[None if math.isnan(x) else x for x in case] for case in np.transpose(list(rows.values())).tolist()]
    with closing(library.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE cases ({', '.join(f'{name} DOUBLE' for name in rows)})")
        connection.executemany(f"INSERT INTO cases VALUES ({', '.join('?' * size)})", cases)
        sql = exported(scenario, rule_of(scenario), None, "sql")
        found = [action for (action,) in connection.execute(f"SELECT {sql} FROM cases ORDER BY rowid").fetchall()]
    assert found == list(bd.decide(scenario, rows).actions)
    assert set(found) == {"say A", "say B"}


@pytest.mark.parametrize(("size", "classes", "dialect"), [(71, 2, None), (61, 2, "mysql"), (62, 3, "sqlite")])
def test_a_gaussian_too_wide_for_sql_is_refused_with_the_cure(size, classes, dialect, tmp_path):
    with pytest.raises(bd.ScenarioError, match=f"{size} correlated variables.*Write Python"):
        bd.rule(wide_gaussian(size, classes), tmp_path / "rule.sql", dialect=dialect)
    assert not list(tmp_path.iterdir())


def test_a_rule_without_features_weighs_each_cases_losses():
    scenario = with_features([], 2, per_case={"c": 1}, loss=[[0, "c"], [1, 0]])
    check(scenario, {"c": [0.5, 2.0, None]}, ["say B", "say A", None])
