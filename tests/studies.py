"""A small study with limits, which is solved and cross-validated once for all the tests of reports."""

import functools

import numpy as np
import polars as pl

import bayesdec_gui as bd
from bayesdec_gui.files.data import analysis_with_data

LIMITS = [
    {"on": "misses", "of": "ill", "rate": 0.1, "confidence": "none"},
    {"on": "action", "of": "test", "rate": 0.3, "confidence": "none"},
]


def rows(shift=0.0):
    random, is_ill = np.random.default_rng(0), np.arange(120) < 50
    score = random.normal((1.6 - shift) * is_ill).round(2)
    return pl.DataFrame({"y": np.where(is_ill, "ill", "well"), "s": score, "bill": random.integers(4, 15, 120)})


@functools.cache
def _analysis(miss, is_limited):
    loss = {"ill": [miss, 1, 0], "well": [0, 1, 4]}
    decision = {"actions": ["home", "test", "treat"], "loss": loss, "priors": {"ill": 0.1, "well": 0.9}}
    return analysis_with_data(bd.scores(rows(), "y", "s", "ill", limits=LIMITS * is_limited, **decision))


def studied(miss=8, is_limited=True):
    return _analysis(miss, is_limited)


def study(miss=8, is_limited=True):
    return _analysis(miss, is_limited).scenario
