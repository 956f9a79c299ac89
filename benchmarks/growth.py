"""Problems of a given size, and the time and memory that solving them takes."""

import tracemalloc
from dataclasses import replace
from itertools import count

import numpy as np

import bayesdec_gui as bd
import bulk
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline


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


def normals(classes):
    """Normal classes in a row, far enough apart that each has a region, with a reject band between neighbours."""
    per_class = [{"family": "normal", "mean": 3.0 * k, "sd": 1} for k in range(classes)]
    return replace(_problem({"kind": "distribution", "per_class": per_class}, classes), observation={"x": 0.9})


def solving(scenario):
    """From a new prior to the regions and the overall risk."""
    steps = count()

    def solve():
        priors = np.array(scenario.priors)
        priors[0] *= 1 + 0.001 * next(steps)
        return headline(Analysis(replace(scenario, priors=priors / priors.sum()))).get().risk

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


def with_features(count, kind="normal"):
    """Two classes with many independent features, all observed."""
    random = np.random.default_rng(0)

    def feature(j):
        if kind == "table":
            rows = [[p, 1 - p] for p in (0.5 + random.uniform(-0.04, 0.04, 2)).round(3).tolist()]
            return {"kind": "table", "name": f"f{j}", "outcomes": ["yes", "no"], "likelihoods": rows}
        means = 0, round(random.uniform(-0.15, 0.15), 3)
        normals = [{"family": "normal", "mean": mean, "sd": round(random.uniform(0.97, 1.03), 3)} for mean in means]
        return {"kind": "distribution", "name": f"f{j}", "per_class": normals}

    return bd.Scenario(
        classes=["a", "b"],
        priors=[0.5, 0.5],
        features=[feature(j) for j in range(count)],
        actions=["say a", "say b"],
        loss=[[0, 1], [1, 0]],
        observation={f"f{j}": "yes" if kind == "table" else round(random.normal(), 2) for j in range(count)},
    )


def gaussians(classes, variables=2):
    """Classes with unlike covariances, scattered so that neighbours overlap."""
    random = np.random.default_rng(0)
    roots = np.eye(variables) + 0.3 * random.normal(size=(classes, variables, variables))
    means = random.uniform(0, 12, (classes, variables))
    per_class = [{"mean": mean, "covariance": root @ root.T} for mean, root in zip(means, roots, strict=True)]
    feature = {"kind": "gaussian", "names": [f"x{j + 1}" for j in range(variables)], "per_class": per_class}
    return replace(
        _problem({"kind": "table", "outcomes": ["x"], "likelihoods": [[1]] * classes}, classes),
        features=[feature],
        reject=None,
    )


def long_tailed_count():
    """A negative binomial whose tail reaches past 50,000, beside a normal."""
    counts = [{"family": "negative_binomial", "mean": mean, "shape": 0.05} for mean in (100, 30)]
    normals = [{"family": "normal", "mean": mean, "sd": 1} for mean in (1, 0)]
    features = [
        {"kind": "distribution", "name": name, "per_class": each} for name, each in (("n", counts), ("x", normals))
    ]
    return replace(with_features(0), features=features)
