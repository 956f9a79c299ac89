"""How often the 95% intervals of cuts hold the truth, over simulated studies of two normal classes."""

from dataclasses import replace

import numpy as np

import bayesdec_gui as bd

STUDIES, CASES = 200, 200
PROBLEM = {"priors": [0.92, 0.08], "actions": ["discharge", "test", "treat"], "loss": [[0, 1, 5], [20, 1, 0]]}
TRUE_CUTS = 1 + np.log(np.array([1 / 19, 4]) * 0.92 / 0.08) / 2
FITS = {
    "smooth": lambda data: bd.scores(data, "y", "x", 1),
    "isotonic": lambda data: bd.scores(data, "y", "x", 1, calibration="isotonic"),
    "logistic": lambda data: bd.scores(data, "y", "x", 1, calibration="logistic"),
    "LDA": lambda data: bd.fit(data, "y", model="lda"),
}


def holds(interval, value):
    return bool(interval) and (interval["low"] or -np.inf) <= value <= (interval["high"] or np.inf)


def study(fit, seed):
    labels = np.repeat([0, 1], CASES)
    scenario = replace(fit({"y": labels, "x": np.random.default_rng(seed).normal(2 * labels)}), **PROBLEM)
    found = bd.evaluate(scenario).to_dict()
    if len(cuts := found["thresholds"]) != 2:
        return [False, False]
    return [holds(cut.get("interval"), true) for cut, true in zip(cuts, TRUE_CUTS, strict=True)]


if __name__ == "__main__":
    print(f"{'':10}{'lower cut':>16}{'upper cut':>16}")
    for name, fit in FITS.items():
        shares = np.mean([study(fit, seed) for seed in range(STUDIES)], axis=0)
        print(f"{name:10}" + "".join(f"{share:16.0%}" for share in shares), flush=True)
