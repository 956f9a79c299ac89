"""What 50 reviews in each day cost on new payments, beside a fixed share, a short script and the best possible.

A month has 28 days of 2,500 payments on average, so 50 are 2% of them. The volume follows the week, and the share of
fraud changes from day to day. Each rule is made on one month and applied to the next. A payment is charged its expected
loss under the true posterior, which takes the luck of the labels out of the comparison.
"""

import argparse

import numpy as np
from scipy import optimize, sparse, special
from sklearn.linear_model import LogisticRegression

import bayesdec_gui as bd

DAYS, PLACES, CALLS = 28, 50, 80
WEEK = np.array([1.25, 1.15, 1.1, 1.15, 1.3, 0.6, 0.45])
ACTIONS = ["pass", "review", "block", "call"]
LOSS = {"ok": [0, 1, 20, 0.4], "fraud": ["amount", 1, 0, "0.4 + 0.3 * amount"]}
REVIEWS = {"on": "action", "of": "review", "count": PLACES, "in_each": "day"}
SHARE = {"on": "action", "of": "review", "rate": 0.02, "confidence": "none"}


def month(random):
    """Return the payments, and the true risk of each action for each."""
    day = np.repeat(np.arange(DAYS), random.poisson(2500 * np.tile(WEEK, DAYS // 7)))
    prior = (0.02 * random.lognormal(0, 0.25, DAYS))[day]
    is_fraud = random.random(len(day)) < prior
    score, amount = random.normal(2.0 * is_fraud, 1), random.lognormal(4, 1, len(day))
    rows = {"day": day, "score": score, "amount": amount, "label": np.where(is_fraud, "fraud", "ok")}
    return rows, risks_at(special.expit(special.logit(prior) + 2 * score - 2), amount)


def risks_at(p, amount):
    return np.column_stack([p * amount, np.ones(len(p)), 20 * (1 - p), 0.4 + 0.3 * p * amount])


def ours(old, new, limits, width=3):
    loss = {name: row[:width] for name, row in LOSS.items()}
    scenario = bd.scores(old, "label", "score", "fraud", actions=ACTIONS[:width], loss=loss, limits=limits)
    decisions = bd.decide(scenario, {name: new[name] for name in ("day", "score", "amount")})
    return np.array([ACTIONS.index(each) for each in decisions.actions]), decisions.risks


def best_of_each_day(risks, day, merit=None):
    """Give each day's places to the greatest gains, or to the greatest `merit` among the payments that gain."""
    chosen, gain = 2 * (risks[:, 2] < risks[:, 0]), risks[:, [0, 2]].min(axis=1) - risks[:, 1]
    for each in range(DAYS):
        rows = np.flatnonzero((day == each) & (gain > 0))
        chosen[rows[np.argsort(-(gain if merit is None else merit)[rows], kind="stable")[:PLACES]]] = 1
    return chosen


def least_with_calls(risks, day):
    """Return the least total risk under both counts, by a linear program for each day."""
    total = risks[:, [0, 2]].min(axis=1).sum()
    for each in range(DAYS):
        gains = risks[day == each][:, [0, 2]].min(axis=1)[:, None] - risks[day == each][:, [1, 3]]
        gains = gains[gains.max(axis=1) > 0]
        limits = sparse.vstack(
            [sparse.kron(sparse.eye(len(gains)), np.ones(2)), sparse.kron(np.ones(len(gains)), sparse.eye(2))]
        )
        total += optimize.linprog(-gains.ravel(), limits, [*np.ones(len(gains)), PLACES, CALLS]).fun
    return total


def one_study(random):
    (old, _), (new, truth) = month(random), month(random)
    day, rows = new["day"], np.arange(len(truth))
    model = LogisticRegression().fit(old["score"][:, None], old["label"] == "fraud")
    scripted = risks_at(model.predict_proba(new["score"][:, None])[:, 1], new["amount"])
    by_share, risks = ours(old, new, [SHARE])
    in_time = by_share.copy()
    for each in range(DAYS):
        late = np.flatnonzero((day == each) & (by_share == 1))[PLACES:]
        in_time[late] = 2 * (risks[late, 2] < risks[late, 0])
    rules = {
        "50 in each day": ours(old, new, [REVIEWS])[0],
        "a share of 2%": by_share,
        "a share of 2%, until the day's 50 are used": in_time,
        "script: the 50 highest scores": best_of_each_day(scripted, day, new["score"]),
        "script: the 50 greatest gains": best_of_each_day(scripted, day),
        "the true posteriors": best_of_each_day(truth, day),
    }
    figures = {
        name: (truth[rows, chosen].mean(), (np.bincount(day, chosen == 1) > PLACES).sum())
        for name, chosen in rules.items()
    }
    both, risks = ours(old, new, [REVIEWS, REVIEWS | {"of": "call", "count": CALLS}], width=4)
    return figures, risks[rows, both].sum() / least_with_calls(risks, day)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=10)
    studies, ratios = zip(
        *(one_study(np.random.default_rng(i)) for i in range(parser.parse_args().studies)), strict=True
    )
    print(f"{'Rule':44}{'loss':>8}{'days over 50':>14}")
    for name in studies[0]:
        loss, over = np.mean([each[name] for each in studies], axis=0)
        print(f"{name:44}{loss:8.4f}{over:14.1f}")
    print(
        f"With 80 calls a day too, the risk over a linear program's: mean {np.mean(ratios):.6f}, most {max(ratios):.6f}"
    )


if __name__ == "__main__":
    main()
