"""Scenarios for the tests: small builders, and seeded random ones."""

from dataclasses import replace

import numpy as np
from scipy import special

import bayesdec_gui as bd
from bayesdec_gui.analysis.check_setup import Checks
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.data.labelled_rows import Grouping
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.examples import examples, resource
from bayesdec_gui.files.sources import TableSource, fixed_rival
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.topics.pin.result import pin

DENSITIES = [
    *("normal", "lognormal", "exponential", "gamma", "weibull", "beta"),
    *("uniform", "triangular", "laplace", "cauchy", "student_t"),
]
OTHER_DENSITIES = ["rayleigh", "formula"]
"""Those that the random problems leave out."""
COUNTS = ["poisson", "binomial", "negative_binomial"]


def normal(mean, sd=1):
    return {"family": "normal", "mean": mean, "sd": sd}


def on_a_line(*densities, **changes):
    """Classes A, B… with equal priors and zero-one loss, unless changed."""
    feature = {"kind": "distribution", "name": "x", "per_class": list(densities)}
    return with_features([feature], len(densities), **changes)


def with_table(likelihoods, outcomes=("+", "-"), kind="table", **changes):
    feature = {"kind": kind, "name": "test", "outcomes": outcomes, "likelihoods": likelihoods}
    return with_features([feature], len(likelihoods), **changes)


def multivariate_normal(mean, covariance):
    return {"mean": mean, "covariance": covariance}


def gaussian(*per_class, **changes):
    """Over x1, x2…"""
    names = [f"x{i + 1}" for i in range(len(per_class[0]["mean"]))]
    return with_features([{"kind": "gaussian", "names": names, "per_class": per_class}], len(per_class), **changes)


def with_features(features, count, **changes):
    classes = changes.pop("classes", list("ABCDEFGHIJKL"[:count]))
    defaults = {"priors": [1 / count] * count, "actions": [f"say {name}" for name in classes]}
    if "utility" not in changes:
        defaults["loss"] = 1 - np.eye(count)
    return bd.Scenario(**{"classes": classes, "features": features, **defaults, **changes})


def cost(*costs):
    return {"rule": "cost", "costs": list(costs)}


def confidence(level):
    return {"rule": "confidence", "level": level}


def cuts(scenario):
    return [threshold["at"] for threshold in bd.evaluate(scenario, at={}).to_dict()["thresholds"]]


def random_density(rng, family):
    place, width = rng.uniform(-2, 6), 10 ** rng.uniform(-1.5, 0.7)
    shape, other = 10 ** rng.uniform(-0.35, 1.3, 2)
    parameters = {
        "normal": {"mean": place, "sd": width},
        "lognormal": {"mu": place / 3, "sigma": min(width, 1.5)},
        "exponential": {"rate": 1 / width},
        "gamma": {"shape": shape, "scale": width},
        "weibull": {"shape": shape, "scale": 2 * width},
        "rayleigh": {"sigma": width},
        "formula": {"density": f"x^{shape - 1:.3f} * exp(-x / {width:.3f})", "low": 0},
        "beta": {"a": shape, "b": max(other, 0.6)},
        "uniform": {"low": place, "high": place + 3 * width},
        "triangular": {
            "low": place,
            "mode": place + rng.choice([0, 1, 1, 3]) * width,
            "high": place + 3 * width,
        },
        "laplace": {"location": place, "scale": width},
        "cauchy": {"location": place, "scale": width},
        "student_t": {"df": 2 * shape, "location": place, "scale": width},
        "poisson": {"rate": 10 ** rng.uniform(-1, 2.7)},
        "binomial": {"n": int(10 ** rng.uniform(0, 3)), "p": rng.uniform(0.02, 0.98)},
        "negative_binomial": {"mean": 10 * width, "shape": shape},
    }
    return {"family": family, **parameters[family]}


def random_scenario(seed, families=None):
    rng = np.random.default_rng(seed)
    families = families or (COUNTS if rng.random() < 0.12 else DENSITIES)

    def density():
        parts = [random_density(rng, str(rng.choice(families))) for _ in range(rng.choice([1, 1, 1, 2, 3]))]
        weights = rng.dirichlet(np.ones(len(parts)))
        return {"family": "mixture", "weights": weights, "components": parts} if parts[1:] else parts[0]

    classes, actions = rng.integers(2, 6, 2)
    loss = rng.uniform(0, 5, (classes, actions)) * (1 - np.eye(classes, actions)) - rng.choice([0, 0, 2])
    rules = [None, cost(*rng.uniform(0.05, 1.5, classes)), confidence(rng.uniform(0.4, 0.99))]
    return on_a_line(
        *(density() for _ in range(classes)),
        priors=rng.dirichlet(np.ones(classes)),
        actions=[f"do {a}" for a in range(actions)],
        loss=loss,
        reject=rules[rng.integers(3)],
    )


def scored(labels, scores, positive=1, **options):
    return bd.scores({"y": labels, "s": scores}, "y", "s", positive, **options)


def binormal(cases, distance=2.0, seed=0):
    """Labels, and scores that are calibrated probabilities at equal priors."""
    labels = np.arange(cases) % 2
    log_odds = np.random.default_rng(seed).normal((labels - 0.5) * distance**2, distance)
    return labels, special.expit(log_odds)


def evaluated(scenario, **changes):
    return bd.evaluate(replace(scenario, **changes)).to_dict()


def plotted(scenario, name, key):
    chart = charts(analysis_with_data(scenario), Figure((name,)))[name]
    return next((mark.x, mark.y) for mark in chart.marks if mark.key.startswith(key) or mark.key.endswith(key))


def watched_fraud():
    """The fraud example's analysis on next month's file, taken to have no labels."""
    source = TableSource(TableSpec(path=str(resource("examples/simulated-fraud-next-month.csv"))), label="none")
    return analysis_with_data(examples()["fraud"], checks=Checks(source=source))


def checked_fraud():
    """The fraud example's analysis on next month's file, by region, beside another rule, and pinned."""
    scenario = examples()["fraud"]
    before = replace(scenario, limits=())
    checks = Checks(
        source=TableSource(TableSpec(path=str(resource("examples/simulated-fraud-next-month.csv")))),
        grouping=Grouping("region"),
        rivals=(fixed_rival("no limits", before),),
        pinned=pin(before),
    )
    return analysis_with_data(scenario, checks=checks)
