"""The `scores` command with a loss for each case, with and without two limits."""

import subprocess
import sys

import numpy as np
import polars as pl
from scipy import special

LIMITS = ["--limit", "action:review=10%", "--limit", "misses:1=10%"]
_DECISION = ["--actions", "approve,review,block", "--loss", "0=0,2,10+0.02*amount", "--loss", "1=amount,2,0"]
_MEASURED = (
    "import sys, time; from bayesdec_gui.cli import main; main(sys.argv[1:]); "
    "print('CPU:', time.process_time(), open('/proc/self/status').read())"
)


def write_payments(path, rows):
    """Of which 3% are frauds, and for which both limits bind."""
    random = np.random.default_rng(0)
    labels = (random.random(rows) < 0.03).astype(int)
    scores, amounts = special.expit(random.normal(4 * (labels - 0.5), 2)), random.lognormal(5, 1.3, rows)
    weights = random.uniform(0.5, 3, rows)
    columns = {"label": labels, "score": scores.round(8), "amount": amounts.round(2), "weight": weights.round(3)}
    pl.DataFrame(columns).write_csv(path)
    return path


def cost_of_scores(path, *flags):
    """The CPU seconds and the peak megabytes of the whole command, in a process of its own."""
    rule = path.with_suffix(".bayesdec")
    words = ["scores", path, "--label", "label", "--score", "score", "--positive", "1", *_DECISION, *flags, "-o", rule]
    text = subprocess.run([sys.executable, "-c", _MEASURED, *words], capture_output=True, text=True, check=True).stdout
    seconds, kilobytes = (float(text.partition(each)[2].split()[0]) for each in ("CPU:", "VmHWM:"))
    return np.array([seconds, kilobytes / 1024])
