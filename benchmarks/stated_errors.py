"""Count how often a sampled figure's 99% interval holds the truth: `python benchmarks/stated_errors.py [PROBLEMS]`.

Each class is a choice of one level for each of three features, with the product of the levels' priors. The likeliest
class is then the likeliest level of each, and the true confusion matrix is the Kronecker product of three that come
from exact thresholds or from integration in the plane, with no sampling.
"""

import functools
import itertools
import sys

import numpy as np

import bayesdec_gui as bd
import cliffs
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline

LEVELS = [(2, 1, 1), (2, 2, 1), (3, 2, 1), (2, 2, 2), (3, 2, 2), (4, 3, 3), (5, 4, 4)]


def performance(features, priors):
    names = [f"class {k}" for k in range(len(priors))]
    actions, loss = [f"say {name}" for name in names], 1 - np.eye(len(names))
    made = bd.Scenario(classes=names, priors=priors, features=features, actions=actions, loss=loss)
    return headline(Analysis(made)).get()


def small_feature(random, name, levels):
    """Return a random feature that is solved without sampling, and is no table."""
    while "table" in (made := cliffs.feature(random, name, levels))[1] or len(made[0].get("names", "")) > 2:
        pass
    return made[0]


def problem(seed):
    """Return the sampled figures of a random problem, and its true confusion matrix."""
    random, levels = np.random.default_rng(seed), LEVELS[seed % len(LEVELS)]
    features = [small_feature(random, f"x{j}", count) for j, count in enumerate(levels)]
    priors = [random.dirichlet(np.full(count, 4)) for count in levels]
    parts = [performance([each], p).confusion if len(p) > 1 else 1.0 for each, p in zip(features, priors, strict=True)]
    classes = list(itertools.product(*map(range, levels)))
    joined = [each | {"per_class": [each["per_class"][k[j]] for k in classes]} for j, each in enumerate(features)]
    noise = [{"family": "normal", "mean": 0, "sd": 1}] * len(classes)  # two more numbers rule out the exact methods
    joined += [{"kind": "distribution", "name": name, "per_class": noise} for name in "yz"]
    return performance(joined, functools.reduce(np.kron, priors)), functools.reduce(np.kron, parts)


if __name__ == "__main__":
    risks, cells = [], []
    for seed in range(int(sys.argv[1]) if sys.argv[1:] else 140):
        found, truth = problem(seed)
        if found.method == "quasi-Monte Carlo":
            risks.append((abs(found.risk - (1 - np.trace(truth))), found.risk_error))
            cells.append(np.reshape([truth, np.abs(found.confusion - truth) / found.cell_errors], (2, -1)))
    misses, stated = np.array(risks).T
    print(f"risks: {(misses <= stated).sum()} of {len(stated)} held; the worst is {max(misses / stated):.2f} errors off")
    print(f"  the geometric mean of their stated errors: {np.exp(np.log(stated).mean()):.2g}")
    for low, high in ((1e-3, 1), (1e-6, 1e-3), (1e-9, 1e-6), (1e-12, 1e-9)):
        held = [np.mean(off[kept] <= 1) for truth, off in cells if (kept := (truth > low) & (truth <= high)).any()]
        print(f"cells from {low:g} to {high:g}: {np.mean(held):.1%} held, as a mean over {len(held)} problems")
