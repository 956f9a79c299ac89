"""Timing work on large data, each beside its peer."""

import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import polars as pl
from scipy import special

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline

FRAUD = {"priors": [0.995, 0.005], "actions": ["approve", "review", "block"], "loss": [[0, 2, 10], [500, 2, 0]]}

LIMITS = [{"on": "action", "of": "review", "rate": 0.03}, {"on": "misses", "of": "1", "rate": 0.1}]


def in_turns(*jobs, rounds=7):
    """The median time of each, after a round that warms them up."""
    times = []
    for job in jobs * (rounds + 1):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return np.median(np.reshape(times, (-1, len(jobs)))[1:], axis=0)


def fraud_scores(rows):
    random = np.random.default_rng(0)
    labels = random.integers(2, size=rows, dtype=np.int16)
    return labels, special.expit(random.normal(9 * (labels - 0.5), 3))


def fraud_scenario(labels, scores):
    return replace(bd.scores({"label": labels, "score": scores}, "label", "score", 1), **FRAUD)


def with_amounts(rows, limits=()):
    """Some scores with their amounts, and a scenario in which a miss costs its amount."""
    labels, scores = fraud_scores(rows)
    columns = {"score": scores, "amount": np.random.default_rng(1).lognormal(5, 1.3, rows)}
    decision = FRAUD | {"loss": [[0, 2, "10 + 0.02 * amount"], ["amount", 2, 0]], "limits": limits}
    return columns, bd.scores({"label": labels, **columns}, "label", "score", 1, **decision)


def solve(labels, scores):
    """From labels and scores in memory to the cuts and their cost."""
    analysis = Analysis(fraud_scenario(labels, scores))
    return analysis.line.thresholds, headline(analysis).get().risk


def sort_and_sum(labels, scores):
    return np.cumsum(labels[np.argsort(scores)])


def measurements(rows, features=8, classes=5):
    random = np.random.default_rng(0)
    labels = random.integers(classes, size=rows)
    return labels, random.normal(size=(rows, features)) + random.normal(size=(classes, features))[labels]


def decide_and_read(scenario, columns):
    decisions = bd.decide(scenario, columns)
    return decisions.risks, decisions.actions


def write_scores(path, rows):
    labels, scores = fraud_scores(rows)
    pl.DataFrame({"label": labels, "score": scores}).write_csv(path)


def to_rule(path):
    analysis = Analysis(replace(bd.scores(path, "label", "score", 1), **FRAUD))
    return analysis.line.thresholds, headline(analysis).get().risk


def read_and_sort(path):
    return pl.read_csv(path).sort("score")


def peak_megabytes(*words):
    """Of one `bayesdec` command, in a process of its own."""
    code = "import sys; from bayesdec_gui.cli import main; main(sys.argv[1:]); print(open('/proc/self/status').read())"
    status = subprocess.run([sys.executable, "-c", code, *map(str, words)], capture_output=True, text=True, check=True)
    return int(status.stdout.partition("VmHWM:")[2].split()[0]) / 1024
