"""The `scores` command with a loss for each case, with and without two limits."""

import re
import subprocess
import sys

import numpy as np
import polars as pl
from scipy import special

LIMITS = ["--limit", "action:review=10%", "--limit", "misses:1=10%"]
_DECISION = ["--actions", "approve,review,block", "--loss", "0=0,2,10+0.02*amount", "--loss", "1=amount,2,0"]
_MEASURED = """
import sys, time
from bayesdec_gui.cli import main
{first}
def report(): print("CPU:", time.process_time(), open("/proc/self/status").read())
report(); main(sys.argv[1:]); report()
"""
_LIBRARIES = "import scipy.optimize, bayesdec_gui.cli.commands, bayesdec_gui.files.readers.importing"


def write_payments(path, rows):
    """Of which 3% are frauds, and for which both limits bind."""
    random = np.random.default_rng(0)
    labels = (random.random(rows) < 0.03).astype(int)
    scores, amounts = special.expit(random.normal(4 * (labels - 0.5), 2)), random.lognormal(5, 1.3, rows)
    weights = random.uniform(0.5, 3, rows)
    columns = {"label": labels, "score": scores.round(8), "amount": amounts.round(2), "weight": weights.round(3)}
    pl.DataFrame(columns).write_csv(path)
    return path


def cost_of_scores(path, *flags, with_start=True):
    """The CPU seconds and the peak megabytes of the command in a process of its own, or what it adds to its start."""
    rule, code = path.with_suffix(".bayesdec"), _MEASURED.format(first="" if with_start else _LIBRARIES)
    words = ["scores", path, "--label", "label", "--score", "score", "--positive", "1", *_DECISION, *flags, "-o", rule]
    text = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, check=True).stdout
    start, end = np.array([re.findall(each + r":\s*(\S+)", text) for each in ("CPU", "VmHWM")], float).T / [1, 1024]
    return end if with_start else end - start
