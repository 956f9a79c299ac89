"""Remake the examples that come with data, all of it simulated: `uv run python docs/simulate_examples.py`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy import special

import bayesdec_gui as bd

FOLDER = Path(__file__).parents[1] / "resources" / "examples"
random = np.random.default_rng(2)


def written(name, **columns):
    path = FOLDER / f"simulated-{name}.csv"
    pl.DataFrame(columns).sample(fraction=1, shuffle=True, seed=1).write_csv(path)
    return path


def fraud():
    """Log odds of N(±d²/2, d²) are calibrated at equal priors."""
    is_fraud = np.repeat([False, True], 10_000)
    score = special.expit(random.normal(np.where(is_fraud, 4.5, -4.5), 3)).round(6)
    amount = np.random.default_rng(3).lognormal(np.log(150), 1.3, len(score)).round(2)
    path = written("fraud", label=np.where(is_fraud, "fraud", "legitimate"), score=score, amount=amount)
    scenario = bd.scores(
        path,
        "label",
        "score",
        "fraud",
        priors=[0.995, 0.005],
        actions=["approve", "review", "block"],
        loss=[[0, "fee", 10], ["amount", "fee", 0]],
        constants={"fee": 2},
        limits=[
            {"on": "action", "of": "review", "rate": 0.03},
            {"on": "misses", "of": "fraud", "rate": 0.1},
        ],
    )
    return replace(
        scenario,
        title="Fraud scores (simulated data)",
        notes="A missed fraud costs its amount, and the team can review only so many payments. Try: change a limit.",
        observation={"score": 0.7, "amount": 900},
    )


def next_month():
    """Four weeks in which fraud rises from 0.5% to 3%, and in the south learns to score lower."""
    own, size = np.random.default_rng(5), 16_000
    day, region = own.integers(0, 28, size), own.choice(["north", "south", "west"], size)
    is_fraud = own.random(size) < 0.005 + 0.025 * day / 27
    log_odds = own.normal(np.where(is_fraud, np.where(region == "south", 1.0, 4.5), -4.5), 3)
    written(
        "fraud-next-month",
        date=np.datetime64("2026-03-02") + day,
        region=region,
        label=np.where(is_fraud, "fraud", "legitimate"),
        score=special.expit(log_odds).round(4),
        amount=own.lognormal(np.log(150), 1.3, size).round(2),
    )


def marker():
    is_case = np.repeat([False, True], 200)
    level = np.exp(random.normal(np.where(is_case, 3.25, 2.5), 0.36)).round(1)
    usual_test = np.random.default_rng(4).normal(50 + 10 * np.log(level) + 6 * is_case, 9).round()
    path = written("case-control", status=np.where(is_case, "case", "control"), marker=level, usual_test=usual_test)
    return replace(
        bd.scores(path, "status", "marker", "case"),
        title="A grey zone for a marker (simulated data)",
        notes="Half of this study has the disease (“case”), but only 8% of patients do; “test” is the grey zone. "
        "Try: open Evaluate.",
        priors=[0.92, 0.08],
        actions=["discharge", "test", "treat"],
        loss=[[0, 1, 5], [20, 1, 0]],
        observation={"marker": 22},
    )


def cohort():
    """The marker's second study: consecutive patients, 8% of them cases, whose levels run higher in men."""
    own, size = np.random.default_rng(6), 600
    is_case, sex = np.arange(size) < 0.08 * size, own.choice(["female", "male"], size)
    level = np.exp(own.normal(np.where(is_case, 3.2, 2.5) + np.where(sex == "male", 0.08, -0.08), 0.36)).round(1)
    written("cohort", status=np.where(is_case, "case", "control"), marker=level, sex=sex)


def birds():
    species = {"marsh": ((39, 18.3), 120), "cliff": ((48.5, 18.4), 70), "shore": ((47, 15.2), 110)}
    beaks = np.vstack([random.multivariate_normal(mean, [[8, 1.7], [1.7, 1.2]], n) for mean, n in species.values()])
    names = np.repeat(list(species), [n for _, n in species.values()])
    written("new-birds", ring=["A1", "A2", "A3", "A4"], length=[38.2, 44.1, 50.3, None], depth=[19.0, 17.2, 15.1, 14.4])
    path = written("birds", species=names, length=beaks[:, 0].round(1), depth=beaks[:, 1].round(1))
    return replace(
        bd.fit(path, "species", model="qda"),
        title="Three kinds of bird (simulated data)",
        notes="A Gaussian for each species, fitted to the length and depth of its beak. Try: drag the observation.",
        observation={"length": 44, "depth": 17.2},
    )


next_month()
cohort()
for number, make in enumerate((fraud, marker, birds), start=12):
    bd.save(make(), FOLDER / f"{number}-{make.__name__}.bayesdec")
