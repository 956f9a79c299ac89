"""Time `evaluate` on random scenarios: `python benchmarks/cliffs.py [COUNT] [FIRST SEED]`.

Each is the whole command, in a process of its own, beside the same command on the first example.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import bayesdec_gui as bd
import bulk
from bayesdec_gui.files.examples import example_files

MEDIAN, WORST, MEGABYTES = 2, 10, 1000  # the targets
NEAREST = 5  # runs of the baseline, whose median a scenario is compared with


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


def command(path):
    """Return the seconds and the peak megabytes of one `evaluate`."""
    start = time.perf_counter()
    peak = bulk.peak_megabytes("evaluate", path)
    return time.perf_counter() - start, peak


def main(count=60, first=0):
    example = example_files()[0]
    usual, ratios, peaks = [command(example)[0] for _ in range(NEAREST)], [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + count):
            made, words = scenario(seed)
            bd.save(made, path := Path(folder, "random.bayesdec"))
            seconds, peak = command(path)
            usual.append(command(example)[0])
            ratios.append(seconds / np.median(usual[-NEAREST:]))
            peaks.append(peak)
            print(f"seed {seed:2}: {seconds:5.2f} s {ratios[-1]:5.2f}× {peak:4.0f} MB   {words}", flush=True)
    print(f"the first example: {np.median(usual):.2f} s")
    for what, found, target, unit in (
        ("median", np.median(ratios), MEDIAN, "×"),
        (f"worst, seed {first + np.argmax(ratios)}", max(ratios), WORST, "×"),
        (f"peak memory, seed {first + np.argmax(peaks)}", max(peaks), MEGABYTES, " MB"),
    ):
        print(f"{what}: {found:.3g}{unit}   target {target}{unit}: {'met' if found <= target else 'MISSED'}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
