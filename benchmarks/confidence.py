"""How often a limit breaks on new cases, over simulated studies of N(0, 1) against N(2, 1), and what it gives away.

Each rule is chosen on one study. Its true rates then follow from the normal distribution, or from a very large sample.
The rows with no confidence are the usual practice: the best rule that meets the limit on the study itself.
"""

import argparse
import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.rules.batch import decide_columns

THREE_ACTIONS = {"actions": ["pass", "check", "block"], "loss": [[0, 0.3, 1], [1, 0.3, 0]]}
CHEAP_CHECK = THREE_ACTIONS | {"loss": [[0, 0.1, 1], [1, 0.1, 0]]}
PER_CASE = {"loss": [[0, 1], ["amount", 0]]}
MISSES = {"on": "misses", "of": "1", "rate": 0.05}
MORE_MISSES = MISSES | {"rate": 0.1}
FALSE_POSITIVES = {"on": "false_positives", "of": "1", "rate": 0.05}
CHECKS = {"on": "action", "of": "check", "rate": 0.3}
ERRORS = {"on": "errors_among_decided", "rate": 0.08}
FALSE_DISCOVERIES = {"on": "false_discoveries", "of": "1", "rate": 0.1}
MEASURES = ["a", "b", "c", "d", "e"]  # together they part the classes as well as the score does


class Design(NamedTuple):
    limits: list
    options: dict = {}  # noqa: RUF012
    confidence: float | str | None = None
    cases: int = 200  # of each class
    features: list | None = None  # to fit a model to, in place of the score


DESIGNS = {
    "score: misses, none": Design([MISSES], confidence="none"),
    "score: misses, 95%": Design([MISSES], confidence=0.95),
    "score: misses": Design([MISSES]),
    "score: misses, 40 + 40": Design([MORE_MISSES], cases=40),
    "score: misses, 15 + 15": Design([MORE_MISSES], cases=15),
    "score: both errors": Design([MISSES, FALSE_POSITIVES], THREE_ACTIONS),
    "score: both errors, tight": Design([MISSES | {"rate": 0.2}, FALSE_POSITIVES | {"rate": 0.2}]),
    "score: misses and checks": Design([MISSES, CHECKS], CHEAP_CHECK),
    "score: checks": Design([CHECKS], CHEAP_CHECK),
    "score: errors among decided": Design([ERRORS], THREE_ACTIONS),
    "score: errors among decided, 40 + 40": Design([ERRORS | {"rate": 0.12}], THREE_ACTIONS, cases=40),
    "score: false discoveries": Design([FALSE_DISCOVERIES]),
    "score: false discoveries, 40 + 40": Design([FALSE_DISCOVERIES | {"rate": 0.15}], cases=40),
    "amounts: false discoveries": Design([FALSE_DISCOVERIES], PER_CASE),
    "score: false discoveries, dear misses": Design(
        [FALSE_DISCOVERIES | {"rate": 0.3}], {"loss": [[0, 1], [30, 0]]}, cases=1000
    ),
    "amounts: misses": Design([MISSES], PER_CASE),
    "amounts: misses, 40 + 40": Design([MORE_MISSES], PER_CASE, cases=40),
    "fit: misses, none": Design([MISSES], {"model": "qda"}, "none", features=MEASURES),
    "fit: misses": Design([MISSES], {"model": "qda"}, features=MEASURES),
    "fit: misses, 40 + 40": Design([MORE_MISSES], {"model": "qda"}, cases=40, features=MEASURES),
    "fit: misses, 15 + 15": Design([MORE_MISSES], {"model": "lda"}, cases=15, features=MEASURES),
    "fit: checks, 40 + 40": Design([CHECKS], CHEAP_CHECK | {"model": "lda"}, cases=40, features=MEASURES),
    "fit: checks, one category": Design([CHECKS], CHEAP_CHECK | {"model": "naive"}, features=["grade"]),
}


def study(seed, cases):
    random, y = np.random.default_rng(seed), np.repeat([0, 1], cases)
    rows = {"y": y, "x": random.normal(2 * y), "amount": random.lognormal(0, 0.7, len(y))}
    rows["grade"] = np.array(list("ABCDEF"))[np.digitize(rows["x"], [-0.3, 0.4, 1, 1.7, 2.4])]
    return rows | {name: random.normal(2 * y / len(MEASURES) ** 0.5) for name in MEASURES}


NEW_CASES = study(2**31, 50_000)


def true_shares(analysis, features):
    """P(action|class) on new cases."""
    actions = analysis.policy.actions
    if features or analysis.losses.per_case:
        new = {name: NEW_CASES[name] for name in features or ("x", "amount")}
        chosen = decide_columns(analysis.rule, new, len(NEW_CASES["y"])).actions.reshape(2, -1)
        return np.array([(chosen == action).mean(axis=1) for action in actions]).T
    shares = np.zeros((2, len(actions)))
    for region in analysis.line.regions:
        shares[:, region.action] += stats.norm.cdf(region.high, [0, 2]) - stats.norm.cdf(region.low, [0, 2])
    return shares


def outcome(design, seed):
    """Whether a rule was found; and if so its least confidence, whether a limit breaks, and its false positives."""
    rows, limits = study(seed, design.cases), [each | {"confidence": design.confidence} for each in design.limits]
    if design.features:
        scenario = bd.fit(rows, "y", design.features, **design.options)
    else:
        scenario = bd.scores(rows, "y", "x", 1, **design.options)
    analysis = analysis_with_data(replace(scenario, limits=limits))
    if (solution := analysis.limits.solution.get()).obstacle is not None:
        return False, np.nan, np.nan, np.nan
    shares = true_shares(analysis, design.features)
    rates = {"misses": shares[1, 0], "false_positives": shares[0, -1], "action": shares[:, 1].mean()}
    rates["errors_among_decided"] = (shares[1, 0] + shares[0, -1]) / (shares[:, [0, -1]].sum() or 1)
    rates["false_discoveries"] = shares[0, -1] / (shares[:, -1].sum() or 1)
    breaks = any(rates[each["on"]] > each["rate"] for each in limits)
    return True, min(each.confidence for each in solution.constraints), breaks, shares[0, -1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--only", default="", help="run the designs whose names start with this")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"{'':38}{'has a rule':>11}{'mean confidence':>17}{'breaks':>9}{'false positives':>17}")
    for name, design in DESIGNS.items():
        if name.startswith(args.only):
            outcomes = [outcome(design, seed) for seed in range(args.studies)]
            found, confidence, breaks, false_positives = np.nanmean(outcomes, axis=0)
            print(f"{name:38}{found:11.1%}{confidence:17.1%}{breaks:9.1%}{false_positives:17.3f}", flush=True)
