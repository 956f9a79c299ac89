"""Print what each calibration's rule costs, as a ratio to the Bayes risk, on simulated scores of several shapes."""

import argparse
import warnings

import numpy as np
from scipy import optimize, special, stats
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

import bayesdec_gui as bd
from shapes import DECISION, LOSS, PRIORS, SHAPES, Truth, study


def ours(calibration):
    def posteriors(x, y, new):
        scenario = bd.scores({"y": y, "x": x}, "y", "x", 1, calibration=calibration, **DECISION)
        return bd.decide(scenario, {"x": new}).posteriors[:, 1]

    return posteriors


def at_the_priors(peer):
    """Move a peer's probabilities from the study's equal classes to the real priors."""

    def posteriors(x, y, new):
        p = peer(x, y, new)
        return PRIORS[1] * p / (PRIORS[1] * p + PRIORS[0] * (1 - p))

    return posteriors


def logistic(inputs, y, new_inputs):
    return LogisticRegression(C=1e6, max_iter=1000).fit(inputs, y).predict_proba(new_inputs)[:, 1]


def sigmoid(x, y, new):
    return logistic(x[:, None], y, new[:, None])


def isotonic(x, y, new):
    return IsotonicRegression(out_of_bounds="clip").fit(x, y).predict(new)


def beta(x, y, new):
    """Beta calibration (Kull and others, 2017). Scores outside 0 to 1 are first standardised and squashed."""

    def inputs(values):
        p = values if x.min() > 0 and x.max() < 1 else special.expit((values - x.mean()) / x.std())
        return np.log(np.column_stack([p, 1 - p]).clip(1e-12))

    return logistic(inputs(x), y, inputs(new))


def venn_abers(x, y, new):
    """Venn-Abers (Vovk and Petej, 2014): isotonic fits with the new case as each class in turn, merged for log loss."""
    labels, places = y[np.argsort(x)].astype(float), range(len(x) + 1)
    low, high = (np.array([optimize.isotonic_regression(np.insert(labels, j, k)).x[j] for j in places]) for k in (0, 1))
    return (high / (1 - low + high))[np.searchsorted(np.sort(x), new)]


METHODS = {
    "smooth (the default)": ours(None),
    "isotonic": ours("isotonic"),
    "scikit-learn, isotonic": at_the_priors(isotonic),
    "scikit-learn, sigmoid": at_the_priors(sigmoid),
    "beta calibration": at_the_priors(beta),
    "Venn-Abers": at_the_priors(venn_abers),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100, help="of each shape and size")
    studies = parser.parse_args().studies
    warnings.simplefilter("ignore")
    truths = {name: Truth(shape) for name, shape in SHAPES.items()}
    for size in (40, 200):
        print(
            f"\n{size} + {size} cases: mean ± its standard error, share of certain posteriors, then", *SHAPES, sep=", "
        )
        for name, method in METHODS.items():
            ratios, certain = np.empty((2, len(SHAPES), studies))
            for i, (shape, truth) in enumerate(zip(SHAPES.values(), truths.values(), strict=True)):
                for j in range(studies):
                    rows = study(shape, (size, size), np.random.default_rng([size, i, j]))
                    p = method(rows["x"], rows["y"], truth.scores)
                    ratios[i, j] = truth.risk((LOSS.T @ [1 - p, p]).argmin(axis=0)) / truth.bayes_risk
                    certain[i, j] = PRIORS @ truth.shares @ np.isin(p, (0, 1))
            summary = f"{ratios.mean():.4f} ± {stats.sem(ratios.mean(axis=0)):.4f} {certain.mean():6.1%}"
            print(f"{name:24}{summary}  ", *(f"{each:.3f}" for each in ratios.mean(axis=1)), flush=True)


if __name__ == "__main__":
    main()
