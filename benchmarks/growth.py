"""Problems of a given size, and the time and memory that solving them takes."""

import tracemalloc
from dataclasses import replace
from itertools import count

import numpy as np

import bayesdec_gui as bd
import bulk
from bayesdec_gui.core.analysis.analysis import Analysis


def _problem(feature, classes):
    names = [f"class {k}" for k in range(classes)]
    return bd.Scenario(
        classes=names,
        priors=[1 / classes] * classes,
        features=[{"name": "x", **feature}],
        actions=[f"say {name}" for name in names],
        loss=1 - np.eye(classes),
        reject={"rule": "cost", "costs": [0.3] * classes},
    )


def mixed(classes):
    """Five families in turn, two of them mixtures."""

    def density(k):
        at = 3.0 + 2 * k
        normal, laplace = (
            {"family": "normal", "mean": at, "sd": 0.7},
            {"family": "laplace", "location": at + 1.2, "scale": 0.4},
        )
        student, gamma = (
            {"family": "student_t", "df": 4, "location": at, "scale": 0.6},
            {"family": "gamma", "shape": at**2, "scale": 1 / at},
        )
        pairs = (
            {"family": "mixture", "weights": [0.6, 0.4], "components": [each, laplace]} for each in (normal, student)
        )
        return (gamma, *pairs, {"family": "lognormal", "mu": np.log(at), "sigma": 0.8 / at}, normal)[k % 5]

    return _problem({"kind": "distribution", "per_class": [density(k) for k in range(classes)]}, classes)


def tabled(outcomes):
    rows = np.random.default_rng(0).dirichlet(np.ones(outcomes), 3)
    return _problem({"kind": "table", "outcomes": list(map(str, range(outcomes))), "likelihoods": rows}, 3)


def solving(scenario):
    """From a new prior to the regions and the overall risk."""
    steps = count()

    def solve():
        priors = np.array(scenario.priors)
        priors[0] *= 1 + 0.001 * next(steps)
        return Analysis(replace(scenario, priors=priors / priors.sum())).performance.risk

    return solve


def solving_scores(rows):
    labels, scores = bulk.fraud_scores(rows)
    return lambda: bulk.solve(labels, scores)


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
