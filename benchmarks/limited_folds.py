"""How near the rates on new cases come to the truth for a rule with limits, over the studies of `confidence.py`."""

import argparse
import warnings
from dataclasses import replace

import numpy as np

import bayesdec_gui as bd
from bayesdec_gui.analysis.figures import on_new_cases
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.util.deferred import Unavailable
from confidence import FALSE_DISCOVERIES, MEASURES, MORE_MISSES, PER_CASE, Design, study, true_shares

QUICK = {"calibration": "logistic"}
DESIGNS = {
    "score: misses, 72 + 41": Design([MORE_MISSES], QUICK, cases=(72, 41)),
    "score: misses, 15 + 15": Design([MORE_MISSES], cases=15),
    "score: misses, 72 + 60": Design([MORE_MISSES], QUICK, cases=(72, 60)),
    "score: misses, 200 + 200": Design([MORE_MISSES], QUICK),
    "score: misses, none, 72 + 20": Design([MORE_MISSES], {}, "none", cases=(72, 20)),
    "score: false discoveries, 40 + 40": Design([FALSE_DISCOVERIES | {"rate": 0.2}], cases=40),
    "amounts: misses, 72 + 41": Design([MORE_MISSES], QUICK | PER_CASE, cases=(72, 41)),
    "fit: misses, 72 + 41": Design([MORE_MISSES], {"model": "qda"}, cases=(72, 41), features=MEASURES),
    "fit: misses, 15 + 15": Design([MORE_MISSES], {"model": "lda"}, cases=15, features=MEASURES),
    "fit: misses, 72 + 60": Design([MORE_MISSES], {"model": "qda"}, cases=(72, 60), features=MEASURES),
}


def outcome(design, seed):
    """The true sensitivity and specificity, and how far above them the figures for new cases are."""
    rows, limits = study(seed, design.cases), [each | {"confidence": design.confidence} for each in design.limits]
    if design.features:
        scenario = bd.fit(rows, "y", design.features, **design.options)
    else:
        scenario = bd.scores(rows, "y", "x", 1, **design.options)
    analysis = analysis_with_data(replace(scenario, limits=limits))
    try:
        stated = on_new_cases(analysis).get().performance.conditional
    except Unavailable:
        return np.full(4, np.nan)
    truth = true_shares(analysis, design.features).diagonal()[::-1]
    return *truth, *(stated.diagonal()[::-1] - truth)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--only", default="", help="run the designs whose names start with this")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"{'':36}{'has figures':>12}{'sensitivity':>13}{'stated − true':>17}{'specificity':>13}{'stated − true':>17}")
    for name, design in DESIGNS.items():
        if name.startswith(args.only):
            found = np.array([outcome(design, seed) for seed in range(args.studies)])
            found = 100 * found[~np.isnan(found[:, 0])]
            means, errors = found.mean(axis=0), found.std(axis=0) / len(found) ** 0.5
            rates = (f"{means[j]:12.1f}%{means[j + 2]:+11.1f} ± {errors[j + 2]:.1f}" for j in (0, 1))
            print(f"{name:36}{len(found) / args.studies:12.0%}{''.join(rates)}", flush=True)
