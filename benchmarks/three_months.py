"""Runs a fraud rule for three simulated months, with a monthly refresh, beside the short scripts that it would replace.

A blocked payment never gets a label, so each method learns only from what its own last rule let through. January was
decided by an old cut on the score. Each later month is decided by a rule made from the month before, and is charged
its true expected loss. With --examples, it writes the two small files that the manual's fraud job uses.
"""

import argparse
import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer

import bayesdec_gui as bd

ACTIONS, FEE, WRONG_BLOCK, MOST_MISSES = np.array(["approve", "review", "block"]), 2.0, 10.0, 0.3
MORE_FRAUD = {"2026-01": 1.0, "2026-02": 1.5, "2026-03": 2.5}  # as many times the frauds of January, which are 1.7%
REGIONS, SEGMENTS = {"north": 0.4, "east": 0.3, "south": 0.3}, {"retail": 0.0, "travel": 0.7, "digital": 1.3}


def month(random, name, per_day):
    """The score sees only z, and less of it in the south. The truth also depends on the amount and the segment."""
    size = 100 * per_day
    region = random.choice(list(REGIONS), size, p=list(REGIONS.values()))
    segment = random.choice(list(SEGMENTS), size, p=[0.6, 0.25, 0.15])
    z, size_of_amount = random.normal(size=size), random.normal(size=size)
    by_amount = 0.45 * size_of_amount + 0.15 * size_of_amount**2  # stolen cards are also tried on tiny amounts
    chance = expit(-6.6 + 2.0 * z + by_amount + pd.Series(segment).map(SEGMENTS).to_numpy())
    seen = z + np.where(region == "south", 0.5, 0.0) * random.normal(size=size)
    # More fraud means more payments that look like fraud, so each is kept in proportion to its share of the new mix.
    more = MORE_FRAUD[name]
    weights = 1 + (more - 1) * chance
    kept, chance = np.flatnonzero(random.random(size) * more < weights), more * chance / weights
    rows = pd.DataFrame(
        {
            "day": [f"{name}-{day:02}" for day in random.integers(1, 29, size)],
            "region": region,
            "segment": segment,
            "amount": np.exp(3.6 + 1.1 * size_of_amount).round(2),
            "score": expit(1.7 * seen - 1.5).round(4).clip(1e-4, 1 - 1e-4),
            "chance": chance,
            "is_fraud": random.random(size) < chance,
        }
    )
    return rows.iloc[kept[: 28 * per_day]].sort_values("day", kind="stable", ignore_index=True)


def as_logged(rows, actions):
    """What the company sees at the end of the month."""
    labels = np.where(actions == "block", None, np.where(rows["is_fraud"], "fraud", "legitimate"))
    return rows.drop(columns=["chance", "is_fraud"]).assign(label=labels)


def risks(rows, chance, price=0.0):
    return np.column_stack([chance * (rows["amount"] + price), np.full(len(rows), FEE), (1 - chance) * WRONG_BLOCK])


def within_capacity(rows, table, reviews):
    gain = pd.Series(table[:, [0, 2]].min(axis=1) - table[:, 1])
    is_reviewed = (gain > 0) & (gain.groupby(rows["day"].to_numpy()).rank(method="first", ascending=False) <= reviews)
    return np.where(is_reviewed, "review", ACTIONS[[0, 2]][table[:, [0, 2]].argmin(axis=1)])


def misses(rows, chance, actions):
    return (chance * (actions == "approve")).groupby(rows["region"]).sum() / chance.groupby(rows["region"]).sum()


def priced_for_misses(rows, chance, reviews):
    """Bisects for each region's price on a miss, at which the rows miss no more than is allowed."""
    low, high = pd.Series(0.0, list(REGIONS)), pd.Series(2000.0, list(REGIONS))
    for _ in range(14):
        middle = (low + high) / 2
        actions = within_capacity(rows, risks(rows, chance, rows["region"].map(middle)), reviews)
        is_met = misses(rows, chance, actions)[low.index] <= MOST_MISSES
        low, high = low.where(is_met, middle), middle.where(is_met, high)
    return high


def script(columns, splines=False):
    """Recalibrates the score on the labelled rows, takes the least risk, and reviews the cases that gain most."""

    def inputs(rows):
        return rows.assign(score=logit(rows["score"]), amount=np.log(rows["amount"]))[columns]

    def make(logged, reviews, limits_misses, _):
        curves = [(SplineTransformer(extrapolation="linear"), ["amount"])] if splines else []
        coded = make_column_transformer(
            (OneHotEncoder(), [each for each in columns if each in ("segment", "region")]),
            *curves,
            remainder="passthrough",
        )
        known = logged.dropna(subset="label")
        model = make_pipeline(coded, LogisticRegression(C=10, max_iter=500)).fit(
            inputs(known), known["label"] == "fraud"
        )

        def chance(rows):
            return pd.Series(model.predict_proba(inputs(rows))[:, 1])

        prices = priced_for_misses(logged, chance(logged), reviews) if limits_misses else dict.fromkeys(REGIONS, 0.0)
        return None, lambda rows: within_capacity(rows, risks(rows, chance(rows), rows["region"].map(prices)), reviews)

    return make


def bayesdec(confidence=None, covariates=("amount", "segment", "region")):
    def make(logged, reviews, limits_misses, last):
        limits = [{"on": "action", "of": "review", "count": reviews, "in_each": "day"}]
        if limits_misses:
            limits += [
                {"on": "misses", "of": "fraud", "rate": MOST_MISSES, "in_each": "region", "confidence": confidence}
            ]
        loss = {"legitimate": [0, FEE, WRONG_BLOCK], "fraud": ["amount", FEE, 0]}
        decision = {"actions": list(ACTIONS), "loss": loss, "limits": limits}
        if last is None:
            scenario = bd.scores(logged, "label", "score", "fraud", covariates=covariates, **decision)
        else:
            scenario = bd.refit(last, logged)
        return scenario, lambda rows: bd.decide(scenario, rows).actions

    return make


def oracle(rows, reviews, limits_misses):
    """Knows each payment's true chance of fraud, even the part that the score does not show."""
    prices = priced_for_misses(rows, rows["chance"], reviews) if limits_misses else dict.fromkeys(REGIONS, 0.0)
    return within_capacity(rows, risks(rows, rows["chance"], rows["region"].map(prices)), reviews)


METHODS = {
    "script: the score alone": script(["score"]),
    "script: logistic on all columns": script(["score", "amount", "segment", "region"]),
    "script: the same with splines": script(["score", "amount", "segment", "region"], splines=True),
    "BayesDec": bayesdec(),
    "BayesDec, no confidence": bayesdec("none"),
}


def figures(rows, actions):
    table = risks(rows, rows["chance"])
    cost = table[np.arange(len(rows)), pd.Index(ACTIONS).get_indexer(actions)].mean()
    return (
        cost,
        misses(rows, rows["chance"], actions).max(),
        (actions == "review").astype(int).dot(pd.get_dummies(rows["day"])).max(),
    )


def run(make, months, reviews, limits_misses):
    """Returns the cost, the worst region's misses and the busiest day's reviews, in each month after the first."""
    actions, kept, found = np.where(months[0]["score"] > 0.95, "block", "approve"), None, []
    for before, rows in pairwise(months):
        kept, decide = make(as_logged(before, actions), reviews, limits_misses, kept)
        actions = decide(rows.drop(columns=["chance", "is_fraud"]))
        found.append(figures(rows, actions))
    return found


def write_examples(folder):
    random = np.random.default_rng(0)
    january, february = (month(random, name, 400) for name in list(MORE_FRAUD)[::2])
    february["day"] = february["day"].str.replace("-03-", "-02-")
    logged = as_logged(january, np.where(january["score"] > 0.95, "block", "approve"))
    logged.to_csv(folder / "simulated-payments-january.csv", index=False)
    _, decide = bayesdec(covariates=["amount", "segment"])(logged, 10, False, None)
    as_logged(february, decide(february)).to_csv(folder / "simulated-payments-february.csv", index=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--per-day", type=int, default=1000, help="payments; 2%% of them can be reviewed")
    parser.add_argument("--examples", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    if args.examples:
        write_examples(args.examples)
        raise SystemExit
    reviews, randoms = args.per_day // 50, map(np.random.default_rng, range(1, args.runs + 1))
    runs = [[month(random, name, args.per_day) for name in MORE_FRAUD] for random in randoms]
    for limits_misses in (False, True):
        print(f"\n{reviews} reviews in each day" + f", and {MOST_MISSES:.0%} of misses in each region" * limits_misses)
        print(f"{'':34}{'February':>10}{'March':>8}{'÷ oracle':>17}{'worst misses (over)':>23}{'most reviews':>14}")
        best = np.array([[figures(rows, oracle(rows, reviews, limits_misses)) for rows in each[1:]] for each in runs])
        results = {"oracle": best}
        for name, make in METHODS.items():
            if limits_misses or "no confidence" not in name:
                results[name] = np.array([run(make, each, reviews, limits_misses) for each in runs])
        for name, found in results.items():
            (february, march), ratios = found[..., 0].mean(axis=0), found[..., 0].sum(axis=1) / best[..., 0].sum(axis=1)
            ratio = f"{ratios.mean():.3f} ± {ratios.std(ddof=1) / len(runs) ** 0.5:.3f}"
            over = f"{found[..., 1].mean():.1%} ({(found[..., 1] > MOST_MISSES + 1e-9).mean():.0%})"
            print(f"{name:34}{february:10.3f}{march:8.3f}{ratio:>17}{over:>23}{found[..., 2].max():14.0f}", flush=True)
