"""A score calibrated together with covariates, against known log odds, and the extrapolation to unlabelled rows."""

import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from scipy import special

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import as_text
from bayesdec_gui.editing.sheets.likelihood import likelihood_sheet
from bayesdec_gui.model.scenario import held_rows
from bayesdec_gui.topics.steps.text import step_blocks

OFFSETS = {"app": 1.0, "shop": -0.7, "web": 0.0}
COVARIATES = ["amount", "age", "segment"]
DECISION = {"actions": ["approve", "review", "block"], "loss": [[0, 3, 12], ["amount", 3, 0]]}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def payments(size, seed=0, strength=1.0, intercept=-5.2):
    """Returns rows with an overconfident score, and their true probabilities of fraud."""
    random = np.random.default_rng(seed)
    z, amount, age = random.normal(size=size), random.lognormal(4, 1.2, size).round(2), random.integers(18, 80, size)
    segment = random.choice(list(OFFSETS), size)
    others = 0.6 * (np.log(amount) - 4) + ((age - 49) / 25) ** 2 + np.array([OFFSETS[each] for each in segment])
    p = special.expit(intercept + 1.5 * z + strength * others)
    label = np.where(random.random(size) < p, "fraud", "good").astype(object)
    return {
        "label": label,
        "score": special.expit(3 * z - 3),
        "amount": amount,
        "age": age * 1.0,
        "segment": segment,
    }, p


def fitted(rows, covariates=COVARIATES, **options):
    return bd.scores(rows, "label", "score", "fraud", covariates=covariates, **options)


@cache
def usual():
    return fitted(payments(20_000)[0], **DECISION)


def p_fraud(scenario, rows):
    return bd.decide(scenario, {name: rows[name] for name in rows if name != "label"}).posteriors[:, 1]


def cost_over_oracle(scenario, rows, truth):
    def risks(p):
        return np.array([p * rows["amount"], np.full(len(p), 3.0), 12 * (1 - p)])

    chosen = risks(p_fraud(scenario, rows)).argmin(axis=0)
    return risks(truth)[chosen, np.arange(len(truth))].sum() / risks(truth).min(axis=0).sum()


def factors_of(scenario):
    sheet = likelihood_sheet(scenario, 0)
    return {row.text: value for row, (value,) in zip(sheet.rows, sheet.contents, strict=True)}


def test_the_cost_is_near_the_oracles():
    new = payments(20_000, seed=1)
    assert usual().classes == ("good", "fraud")
    assert cost_over_oracle(usual(), *new) < 1.015
    assert cost_over_oracle(fitted(payments(20_000)[0], (), **DECISION), *new) > 1.1


def test_covariates_that_carry_nothing_do_no_harm():
    scenario = fitted(payments(10_000, strength=0, intercept=-4)[0], **DECISION)
    assert cost_over_oracle(scenario, *payments(10_000, 1, 0, -4)) < 1.005
    assert all(0.75 < value < 1.33 for name, value in factors_of(scenario).items() if not name.startswith("score"))


def test_the_table_shows_each_effect():
    factors = factors_of(usual())
    assert np.log(factors["segment = app"] / factors["segment = shop"]) == pytest.approx(1.7, abs=0.2)
    youngest, _, middle, _, oldest = (value for name, value in factors.items() if name.startswith("age"))
    assert youngest > 2 * middle < oldest


def test_other_priors_move_the_odds_by_their_ratio():
    rows, scenario = payments(50, seed=1)[0], usual()
    shift = special.logit(p_fraud(replace(scenario, priors=[0.8, 0.2]), rows)) - special.logit(p_fraud(scenario, rows))
    assert shift == pytest.approx(special.logit(0.2) - special.logit(scenario.priors[1]))


def test_a_gap_is_evidence_and_a_new_category_is_average():
    rows, _ = payments(6000, intercept=-4)
    is_gap = np.random.default_rng(1).random(6000) < np.where(rows["label"] == "fraud", 0.5, 0.05)
    scenario = fitted(rows | {"segment": np.where(is_gap, None, rows["segment"])})
    asked = {"score": [0.1] * 4, "amount": [50] * 4, "age": [40] * 4, "segment": ["shop", "never seen", "app", None]}
    log_odds = special.logit(p_fraud(scenario, asked))
    assert (np.diff(log_odds) > 0).all()
    assert log_odds[3] - log_odds[1] == pytest.approx(np.log(0.5 / 0.05 * 0.95 / 0.5), abs=0.35)


def test_a_column_that_is_absent_is_averaged_over():
    rows, truth = payments(20_000, seed=1)
    for name in ("score", "age", "segment"):
        rest = {each: values for each, values in rows.items() if each != name}
        assert p_fraud(usual(), rest).mean() == pytest.approx(truth.mean(), rel=0.08)


def test_counts_are_repeated_rows_and_sampling_weights_restore_the_mix():
    rows, _ = payments(1500, intercept=-3)
    counts, new = np.arange(1500) % 3 + 1, payments(3000, seed=1, intercept=-3)
    weighted = fitted(rows | {"n": counts}, weight="n", weights_are="counts")
    repeated = fitted({name: np.repeat(values, counts) for name, values in rows.items()})
    assert p_fraud(weighted, new[0]) == pytest.approx(p_fraud(repeated, new[0]), abs=1e-6)
    sample = fitted(rows | {"w": np.where(rows["label"] == "good", 10.0, 1.0)}, weight="w", weights_are="sampling")
    shift = special.logit(p_fraud(sample, new[0])) - special.logit(p_fraud(fitted(rows), new[0]))
    assert shift.mean() == pytest.approx(-np.log(10), abs=0.1)


def test_the_direction_of_the_score_follows_from_the_data():
    rows, _ = payments(2000, intercept=-3)
    backwards = rows | {"score": 1 - rows["score"]}
    assert p_fraud(fitted(backwards), backwards) == pytest.approx(p_fraud(fitted(rows), rows), abs=0.02)


def test_unlabelled_rows_take_their_posteriors_from_the_covariates():
    rows, truth = payments(20_000)
    is_blocked = rows["amount"] * rows["score"] ** 0.5 > 250
    rows["label"] = np.where(is_blocked, None, rows["label"])

    def estimated(scenario):
        return scenario.priors[1] * 20_000 - np.count_nonzero(rows["label"] == "fraud")

    assert estimated(fitted(rows)) == pytest.approx(truth[is_blocked].sum(), rel=0.15)
    assert estimated(fitted(rows, ())) < 0.6 * truth[is_blocked].sum()


def test_a_dip_at_the_last_labelled_scores_is_not_carried_on():
    z = special.ndtri((np.arange(10_000) + 0.5) / 10_000)
    truth = special.expit(2.6 * z - 5.8)
    # Labels are dealt out evenly, with a third too few positives just below the cut.
    y = np.diff(np.floor(np.cumsum(truth * np.where(z > 1.05, 2 / 3, 1))), prepend=0)
    scenario = bd.scores({"y": np.where(z > 1.28, np.nan, y), "s": z}, "y", "s", 1)
    assert scenario.priors[1] * 10_000 - y[z <= 1.28].sum() > 0.65 * truth[z > 1.28].sum()


def test_from_a_file_to_a_saved_rule_and_its_sql(tmp_path, command):
    rows, _ = payments(400, intercept=-2.5)
    rows["label"][:20], rows["score"][20:30], rows["age"][30:50] = None, np.nan, np.nan
    table = pl.DataFrame({name: list(values) for name, values in rows.items()}).fill_nan(None)
    table.write_csv(data := tmp_path / "rows.csv")
    flags = "--label label --score score --positive fraud --covariates amount,age,segment --loss fraud=amount,0"
    command("scores", data, "-o", saved := tmp_path / "rule.bayesdec", *flags.split(), "--loss", "good=0,20")
    scenario = bd.load(saved)
    assert scenario.to_dict()["data"]["fit"] == {"model": "covariates"}
    assert p_fraud(scenario, rows) == pytest.approx(p_fraud(fitted(rows), rows))
    assert held_rows(fitted(rows)).unlabelled_rows == 20
    bd.rule(scenario, sql := tmp_path / "rule.sql")
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE cases (label, score, amount, age, segment)")
        connection.executemany("INSERT INTO cases VALUES (?, ?, ?, ?, ?)", table.rows())
        actions = [each for (each,) in connection.execute(f"SELECT {sql.read_text('utf-8')} FROM cases")]
    assert actions == list(bd.decide(scenario, table).actions)


def test_the_steps_add_up_the_effects_at_the_amount_that_the_losses_use():
    scenario = usual()
    observed = replace(scenario, observation={"score": 0.3})
    assert observed.observation == {"score": 0.3, "amount": scenario.per_case["amount"]}
    text = as_text(step_blocks(Analysis(observed)))
    z = special.logit(p_fraud(scenario, {name: [x] for name, x in observed.observation.items()})[0])
    assert "f(age = missing) = 0" in text
    assert float(re.search(r"z = .* = (\S+)", text)[1].replace("−", "-")) == pytest.approx(z, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": "score"}, "is the score"),
        ({"covariates": "label"}, "is the label"),
        ({"covariates": "region"}, "region"),
        ({"calibration": "isotonic"}, "smooth calibration"),
    ],
)
def test_what_cannot_be_fitted_is_refused(options, message):
    with pytest.raises(bd.ScenarioError, match=message):
        fitted(payments(100, intercept=-2)[0], **options)
