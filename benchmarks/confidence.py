"""How often a limit breaks on new cases, over simulated studies of N(0, 1) against N(2, 1), and what it gives away.

Each rule is chosen on one study. Its true rates then follow from the normal distribution, or from a very large sample.
"""

import argparse
import warnings

import numpy as np
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.files.data import analysis_with_data

CASES = 200  # of each class
THREE_ACTIONS = {"actions": ["pass", "check", "block"], "loss": [[0, 0.3, 1], [1, 0.3, 0]]}
CHEAP_CHECK = THREE_ACTIONS | {"loss": [[0, 0.1, 1], [1, 0.1, 0]]}
PER_CASE = {"loss": [[0, 1], ["amount", 0]]}
MISSES = {"on": "misses", "of": "1", "rate": 0.05}
FALSE_POSITIVES = {"on": "false_positives", "of": "1", "rate": 0.05}
CHECKS = {"on": "action", "of": "check", "rate": 0.3}
ERRORS = {"on": "errors_among_decided", "rate": 0.08}
DESIGNS = {
    "misses, plain cut": ({}, [MISSES], None),
    "misses": ({}, [MISSES], 0.95),
    "misses and false positives": (THREE_ACTIONS, [MISSES, FALSE_POSITIVES], 0.95),
    "misses and checks": (CHEAP_CHECK, [MISSES, CHECKS], 0.95),
    "checks": (CHEAP_CHECK, [CHECKS], 0.95),
    "errors among decided": (THREE_ACTIONS, [ERRORS], 0.95),
    "misses, per-case losses": (PER_CASE, [MISSES], 0.95),
}


def study(seed, cases=CASES):
    random, y = np.random.default_rng(seed), np.repeat([0, 1], cases)
    return {"y": y, "x": random.normal(2 * y), "amount": random.lognormal(0, 0.7, len(y))}


NEW_CASES = study(2**31, 200_000)


def true_shares(analysis):
    """P(action|class) on new cases."""
    actions = analysis.policy.actions
    if analysis.losses.per_case:
        with warnings.catch_warnings(action="ignore"):
            chosen = bd.decide(analysis.scenario, NEW_CASES).actions.reshape(2, -1)
        return np.array([(chosen == action).mean(axis=1) for action in actions]).T
    shares = np.zeros((2, len(actions)))
    for region in analysis.line.regions:
        shares[:, region.action] += stats.norm.cdf(region.high, [0, 2]) - stats.norm.cdf(region.low, [0, 2])
    return shares


def outcome(design, seed):
    """Whether a rule was found, whether any limit breaks on new cases, and the false positive rate there."""
    options, limits, confidence = design
    limits = [each | {"confidence": confidence} for each in limits]
    analysis = analysis_with_data(bd.scores(study(seed), "y", "x", 1, limits=limits, **options))
    if analysis.limits.solution.get().obstacle is not None:
        return False, False, np.nan
    shares = true_shares(analysis)
    rates = {"misses": shares[1, 0], "false_positives": shares[0, -1], "action": shares[:, 1].mean()}
    rates["errors_among_decided"] = (shares[1, 0] + shares[0, -1]) / (shares[:, [0, -1]].sum() or 1)
    return True, any(rates[each["on"]] > each["rate"] for each in limits), shares[0, -1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    studies = parser.parse_args().studies
    print(f"{'':28}{'confidence':>11}{'has a rule':>12}{'breaks':>9}{'false positives':>17}")
    for name, design in DESIGNS.items():
        found, breaks, false_positives = np.nanmean([outcome(design, seed) for seed in range(studies)], axis=0)
        confidence = f"{design[2]:.0%}" if design[2] else "none"
        print(f"{name:28}{confidence:>11}{found:12.1%}{breaks:9.1%}{false_positives:17.3f}", flush=True)
