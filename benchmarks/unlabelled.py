"""Print how well the positives among blocked cases are estimated, when only those below a cut have labels.

Each figure is the typical factor by which the estimate is off: the exponential of the root mean square of its log ratio
to the truth. A study has 10,000 cases, of which 3.5% are positive, and the top 2%, 5% or 10% of scores are blocked.
"""

import argparse
import warnings

import numpy as np
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression

import bayesdec_gui as bd

ROWS, SHARE = 10_000, 0.035


def gamma(z):
    return special.gammaincinv(2, special.ndtr(z))


# Each gives the score and the log odds from a normal signal. The method was chosen on these shapes, with other seeds.
SHAPES = {
    "probability": (lambda z: special.expit(1.8 * z - 4.5), lambda z: 1.8 * z),
    "overconfident": (lambda z: special.expit(4 * z - 5), lambda z: 1.6 * z),
    "steeper at the top": (lambda z: special.expit(z - 3), lambda z: 1.2 * z + 0.3 * np.maximum(z, 0) ** 2),
    "flatter at the top": (lambda z: special.expit(1.5 * z - 3), lambda z: 5 * np.tanh(z / 2.5)),
    "skewed logit": (lambda z: special.expit(2 * np.exp(0.4 * z) - 6), lambda z: 2.2 * np.exp(0.4 * z)),
    "logit": (lambda z: 2 * z - 5, lambda z: 2 * z),
    "balance": (lambda z: np.maximum(835 + 480 * z, 0), lambda z: 2.6 * np.maximum(z, -1.74)),
    "lognormal": (np.exp, lambda z: 1.5 * z),
    "gamma": (gamma, lambda z: 0.8 * gamma(z)),
    "percentile": (lambda z: 1000 * special.ndtr(z), lambda z: 1.7 * z),
}


def ours(columns, y, is_blocked, covariates=()):
    scenario = bd.scores({**columns, "y": np.where(is_blocked, np.nan, y)}, "y", "score", 1, covariates=covariates)
    return scenario.priors[1] * ROWS - y[~is_blocked].sum()


def logistic(columns, y, is_blocked):
    score = columns["score"]
    x = special.logit(score) if 0 < score.min() < score.max() < 1 else score
    x = ((x - x.mean()) / x.std())[:, None]
    return LogisticRegression(C=1e6).fit(x[~is_blocked], y[~is_blocked]).predict_proba(x[is_blocked])[:, 1].sum()


METHODS = {
    "score alone": ours,
    "with a covariate": lambda *study: ours(*study, covariates="noise"),
    "logistic": logistic,
}


def study(score, log_odds, blocked, random):
    """Return each method's log ratio of the estimated positives among the blocked to their true expectation."""
    z = random.normal(size=ROWS)
    signal, columns = log_odds(z), {"score": score(z), "noise": random.normal(size=ROWS)}
    p = special.expit(signal + optimize.brentq(lambda b: special.expit(signal + b).mean() - SHARE, -40, 10))
    y, is_blocked = (random.random(ROWS) < p) * 1.0, z > np.quantile(z, 1 - blocked)
    return [np.log(method(columns, y, is_blocked) / p[is_blocked].sum()) for method in METHODS.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=30)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"{'factor (bias)':<22}" + "".join(f"{name:>18}" for name in METHODS))
    errors = {}
    for seed, (name, shape) in enumerate(SHAPES.items(), start=1):
        random = np.random.default_rng(seed)
        errors[name] = np.array([study(*shape, (0.02, 0.05, 0.1)[j % 3], random) for j in range(args.studies)])
    for name, each in (errors | {"all": np.vstack(list(errors.values()))}).items():
        figures = zip(np.exp(np.sqrt((each**2).mean(axis=0))), np.expm1(each.mean(axis=0)), strict=True)
        print(f"{name:<22}" + "".join(f"{factor:>11.2f} ({bias:+4.0%})" for factor, bias in figures))


if __name__ == "__main__":
    main()
