"""Measures how often a validation's intervals hold the truth, and how often groups that are alike seem to differ."""

import sys
from types import SimpleNamespace

import numpy as np
from scipy import special, stats

from bayesdec_gui.data.independence import discount_of
from bayesdec_gui.evaluation.validity import StatedOdds, brier_score
from bayesdec_gui.topics.backtest.differences import auc_difference, rate_difference
from bayesdec_gui.util.ranking import Ranking

STUDIES = int(sys.argv[1]) if sys.argv[1:] else 400
GAP = 1.5
RANDOM = np.random.default_rng(0)


def log_odds(x, prior):
    return special.logit(prior) + GAP * x - GAP**2 / 2


def coverage(size, prior, by_class=False, visits=1):
    """Return the coverage of the slope, the intercept, the Brier score and the band at the prior, of a true model."""
    z = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    errors = [np.mean((special.expit(log_odds(z + GAP * k, prior)) - k) ** 2) for k in (0, 1)]
    truths, held = (1, 0, (1 - prior) * errors[0] + prior * errors[1], prior), []
    for _ in range(STUDIES):
        labels = (np.arange(size) % 2 if by_class else (RANDOM.random(size) < prior) * 1).repeat(visits)
        x = GAP * labels + 0.8 * RANDOM.normal(size=size).repeat(visits) + 0.6 * RANDOM.normal(size=len(labels))
        cases = np.arange(size).repeat(visits) if visits > 1 else None
        rows = SimpleNamespace(labels=labels, weights=None, cases=cases, sampled=False, label_shares=None)
        posteriors = special.expit(np.outer([-1, 1], log_odds(x, prior)))
        mix = np.array([1 - prior, prior]) if by_class else np.bincount(labels) / len(labels)
        odds = StatedOdds.of(rows, posteriors, 1, mix, not by_class)
        brier, curve = brier_score(rows, posteriors, mix, discount_of(rows, 2), not by_class), odds.curve
        band = [np.interp(prior, curve.stated, each) for each in (curve.low, curve.high)]
        intervals = odds.slope.interval, odds.intercept.interval, brier.interval, band
        held.append(
            [each is None or each[0] <= truth <= each[1] for each, truth in zip(intervals, truths, strict=True)]
        )
    return np.mean(held, axis=0)


def false_alarms(sizes):
    """Return how often groups with so many negatives and positives are found to differ in sensitivity and in AUC."""
    found = []
    for _ in range(STUDIES):
        groups = [(RANDOM.normal(size=m), RANDOM.normal(GAP, size=n)) for m, n in sizes]
        rates = np.array([np.mean(positives > GAP / 2) for _, positives in groups])
        tests = (
            rate_difference(rates, np.array(sizes, float)[:, 1]),
            auc_difference([Ranking.of(each, [None, None]) for each in groups]),
        )
        found.append([each.p_value < 0.05 for each in tests])
    return np.mean(found, axis=0)


if __name__ == "__main__":
    print("Coverage of the slope, the intercept, the Brier score and the band")
    for name, design in {
        "100 cases, 20% positive": (100, 0.2),
        "1,000 cases, 3% positive": (1000, 0.03),
        "100 + 100 cases at a prior of 2%": (200, 0.02, True),
        "100 patients with 4 rows each": (100, 0.3, False, 4),
    }.items():
        print(f"  {name:36}", coverage(*design).round(3))
    print("False alarms for sensitivity and the AUC")
    for sizes in ([(30, 6), (20, 12)], [(50, 21), (22, 20)], [(300, 100)] * 3, [(900, 100), (200, 8), (200, 8)]):
        print(f"  {sizes!s:36}", false_alarms(sizes).round(3))
