"""Search random scenarios for slow evaluations: `python benchmarks/cliffs.py [COUNT] [FIRST SEED]`."""

import multiprocessing
import sys
import time

import numpy as np

import bayesdec_gui as bd

SLOW, GIVE_UP = 3, 15  # seconds


def density(random, family):
    at, size = random.uniform(0.5, 12), random.uniform(0.3, 2)
    if family == "mixture":
        parts = int(random.choice([2, 3, 20]))
        components = [density(random, "normal") for _ in range(parts)]
        return {"family": family, "weights": [1 / parts] * parts, "components": components}
    return {"family": family} | {
        "normal": {"mean": at, "sd": size},
        "cauchy": {"location": at, "scale": size},
        "student_t": {"df": 3, "location": at, "scale": size},
        "gamma": {"shape": at, "scale": size},
        "beta": {"a": at, "b": 3 * size},
        "uniform": {"low": at - 6 * size, "high": at + 6 * size},
        "poisson": {"rate": at**3},
        "binomial": {"n": 500, "p": 0.3 + at / 100},
        "negative_binomial": {"mean": at**2, "shape": size**4},
    }[family]


def feature(random, name, classes):
    """Return a random feature, and a few words that describe it."""
    kind = random.choice(["distribution", "table", "gaussian"], p=[0.6, 0.2, 0.2])
    if kind == "table":
        size = int(random.choice([2, 5, 50, 1000]))
        rows = random.dirichlet(np.ones(size), classes)
        return {
            "kind": kind,
            "name": name,
            "outcomes": list(map(str, range(size))),
            "likelihoods": rows,
        }, f"table {size}"
    if kind == "gaussian":
        size = int(random.choice([2, 2, 3, 10, 60]))
        roots = np.eye(size) + 0.3 / size**0.5 * random.normal(size=(classes, size, size))
        per_class = [{"mean": random.normal(0, 3 / size**0.5, size), "covariance": root @ root.T} for root in roots]
        return {"kind": kind, "names": [f"{name}_{j}" for j in range(size)], "per_class": per_class}, f"Gaussian {size}"
    families = "normal cauchy student_t gamma beta uniform poisson binomial negative_binomial mixture"
    family = str(random.choice(families.split()))
    return {"kind": kind, "name": name, "per_class": [density(random, family) for _ in range(classes)]}, family


def scenario(seed):
    """Return a random scenario, and a few words that describe it."""
    random = np.random.default_rng(seed)
    classes, count = int(random.choice([2, 2, 3, 5, 12, 40, 200])), int(random.choice([1, 2, 2, 3, 4, 12]))
    actions = int(random.choice([classes, classes, 3, 30]))
    features, words = zip(*(feature(random, f"x{j}", classes) for j in range(count)), strict=True)
    made = bd.Scenario(
        classes=[f"class {k}" for k in range(classes)],
        priors=random.dirichlet(np.full(classes, 4)),
        features=features,
        actions=[f"say class {a}" if actions == classes else f"do {a}" for a in range(actions)],
        loss=1 - np.eye(classes) if actions == classes else random.exponential(size=(classes, actions)),
    )
    return made, f"{classes} classes, {actions} actions: {', '.join(words)}"


def evaluate(made):
    bd.evaluate(made).to_dict()


if __name__ == "__main__":
    count, first = (*map(int, sys.argv[1:]), 0, 0)[:2]
    evaluate(bd.load("resources/examples/10-three-in-the-plane.bayesdec"))  # loads the libraries before any fork
    times = []
    for seed in range(first, first + (count or 60)):
        made, words = scenario(seed)
        process, start = multiprocessing.get_context("fork").Process(target=evaluate, args=(made,)), time.perf_counter()
        process.start()
        process.join(GIVE_UP)
        process.kill()
        times.append(time.perf_counter() - start)
        if times[-1] > SLOW or process.exitcode:
            print(f"seed {seed}: {times[-1]:.1f} s, {words}", flush=True)
    print(f"median {np.median(times):.1f} s; {sum(each > SLOW for each in times)} of {len(times)} took over {SLOW} s")
