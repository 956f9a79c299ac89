"""Print what a score with covariates costs, as a ratio to the oracle's cost, beside scikit-learn scripts.

The priors of the fit were chosen on the shapes of `--shapes tuned`, and the default shapes were written before that and
run only afterwards. With `--let-through`, the cases that an earlier rule blocked have no label.
"""

import argparse
import time
import warnings

import numpy as np
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.preprocessing import SplineTransformer

import bayesdec_gui as bd

ACTIONS = ["approve", "review", "block"]
LOSS = {0: [0, 3, "10 + 0.05 * amount"], 1: ["amount", "3 + 0.1 * amount", 0]}
COVARIATES = ["amount", "age", "segment"]
SEGMENTS = 6
OFFSETS = np.array([0, 0.9, -0.6, 0.3, 0, -0.2])
NEW_CASES = 100_000


def bump(x, at, width):
    return np.exp(-(((x - at) / width) ** 2))


# Each gives the share of fraud, the score from the signal z, and the log odds from z, ln amount − 4, age and segment.
TUNED = {
    "log amount, segment": (
        0.03,
        lambda z: special.expit(1.5 * z - 4),
        lambda z, a, g, s: 1.5 * z + 0.6 * a + OFFSETS[s],
    ),
    "U in amount": (0.04, lambda z: special.expit(3 * z - 2), lambda z, a, g, s: 1.4 * z + 0.3 * a**2),
    "U in age, bent score": (
        0.02,
        lambda z: special.expit(z - 3),
        lambda z, a, g, s: 1.2 * z + 0.3 * np.maximum(z, 0) ** 2 + ((g - 45) / 20) ** 2 + 0.4 * a,
    ),
    "nothing": (0.03, lambda z: special.expit(z - 3), lambda z, a, g, s: 1.8 * z),
}
FRESH = {
    "log amount, rare segment": (
        0.02,
        lambda z: special.expit(0.7 * z - 1),
        lambda z, a, g, s: 2 * z + 0.8 * a + 1.5 * (s == 5),
    ),
    "card tests and large sums": (
        0.05,
        lambda z: np.round(1000 * special.ndtr(z)),
        lambda z, a, g, s: 1.3 * z + 2 * bump(a, -2.5, 1) + 0.8 * np.logaddexp(0, 2 * (a - 1)) / 2 - OFFSETS[s],
    ),
    "young accounts, level score": (
        0.03,
        lambda z: np.exp(z),
        lambda z, a, g, s: 4 * np.tanh(z / 2) + 2 * np.exp(-(g - 18) / 8) + 0.5 * np.tanh(a),
    ),
    "a hump in amount": (0.04, lambda z: 2 * z - 5, lambda z, a, g, s: 1.6 * z + 1.5 * bump(a, 1, 1) - (g - 45) / 40),
    "small effects": (
        0.025,
        lambda z: special.expit(2 * z - 4),
        lambda z, a, g, s: 2 * z - 0.15 * a + 0.3 * OFFSETS[s],
    ),
    "no effects": (0.02, lambda z: special.expit(z - 2) ** 2, lambda z, a, g, s: 1.7 * z + 0.1 * z**2),
}


def cases(shape, size, random, intercept=None):
    """Return some payments, their true probabilities of fraud, and the intercept that gives the shape's share."""
    share, score, log_odds = shape
    z, segment = random.normal(size=size), random.choice(SEGMENTS, size, p=[0.4, 0.2, 0.2, 0.1, 0.07, 0.03])
    a = 1.2 * (0.2 * z + 0.98 * random.normal(size=size)) + 0.2 * (segment == 1)
    age = np.round(18 + 62 * random.beta(1.5, 2.5, size))
    total = log_odds(z, a, age, segment)
    if intercept is None:
        intercept = optimize.brentq(lambda b: special.expit(total + b).mean() - share, -30, 10)
    columns = {
        "score": score(z),
        "amount": np.exp(a + 4).round(2),
        "age": age,
        "segment": np.array(list("abcdef"))[segment],
    }
    return columns, special.expit(total + intercept), intercept


def risks(p, amount):
    return np.array([p * amount, 3 + p * 0.1 * amount, (1 - p) * (10 + 0.05 * amount)])


def ours(covariates):
    def posteriors(rows, y, new):
        scenario = bd.scores({**rows, "y": y}, "y", "score", 1, covariates=covariates, actions=ACTIONS, loss=LOSS)
        return bd.decide(scenario, {name: new[name] for name in {"score", "amount", *covariates}}).posteriors[:, 1]

    return posteriors


def numbers(rows, like):
    """Return the inputs as a careful script has them: the score's logit or logarithm, the log amount, and the age."""
    score = rows["score"]
    if like["score"].min() > 0:
        score = special.logit(score.clip(1e-9, 1 - 1e-9)) if like["score"].max() < 1 else np.log(score)
    values = np.column_stack([score, np.log(rows["amount"] + 0.01), rows["age"]])
    return values, rows["segment"][:, None] == np.array(list("abcdef"))


def script(splines):
    def posteriors(rows, y, new):
        (x, segments), (new_x, new_segments), known = numbers(rows, rows), numbers(new, rows), ~np.isnan(y)
        x, new_x = (x - x.mean(axis=0)) / x.std(axis=0), (new_x - x.mean(axis=0)) / x.std(axis=0)
        model = LogisticRegression(solver="newton-cholesky")
        if splines:
            basis = SplineTransformer(n_knots=6, extrapolation="linear").fit(x[known])
            x, new_x = (np.hstack([each, basis.transform(each)]) for each in (x, new_x))
            model = LogisticRegressionCV(Cs=[0.03, 0.3, 3], cv=3, scoring="neg_log_loss", solver="newton-cholesky")
        model.fit(np.hstack([x, segments])[known], y[known])
        return model.predict_proba(np.hstack([new_x, new_segments]))[:, 1]

    return posteriors


METHODS = {
    "score alone": ours([]),
    "covariates": ours(COVARIATES),
    "logistic": script(splines=False),
    "splines": script(splines=True),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--studies", type=int, default=10)
    parser.add_argument("--shapes", choices=("fresh", "tuned"), default="fresh")
    parser.add_argument("--let-through", action="store_true")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"{'mean (worst)':<30}" + "".join(f"{name:>16}" for name in METHODS))
    seconds = dict.fromkeys(METHODS, 0.0)
    for seed, (name, shape) in enumerate((FRESH if args.shapes == "fresh" else TUNED).items()):
        random = np.random.default_rng(seed)
        new, truth, intercept = cases(shape, NEW_CASES, random)
        true_risks, ratios = risks(truth, new["amount"]), {method: [] for method in METHODS}
        for _ in range(args.studies):
            rows, p, _ = cases(shape, args.rows, random, intercept)
            y = (random.random(args.rows) < p).astype(float)
            if args.let_through:  # the earlier rule saw the rank of the score and the amount, and blocked 3%
                stake = special.ndtri((rows["score"].argsort().argsort() + 0.5) / args.rows) + 0.3 * np.log(
                    rows["amount"]
                )
                y[stake > np.quantile(stake, 0.97)] = np.nan
            for method, posteriors in METHODS.items():
                start = time.process_time()
                chosen = risks(posteriors(rows, y, new), new["amount"]).argmin(axis=0)
                seconds[method] += time.process_time() - start
                ratios[method].append(true_risks[chosen, np.arange(NEW_CASES)].sum() / true_risks.min(axis=0).sum())
        print(f"{name:<30}" + "".join(f"{np.mean(each):>8.4f} ({max(each):.3f})" for each in ratios.values()))
    print(f"{'seconds in all':<30}" + "".join(f"{each:>16.1f}" for each in seconds.values()))


if __name__ == "__main__":
    main()
