"""Print how near the figures for new cases come to the truth, and how often their 95% intervals hold it."""

import argparse
import warnings

import numpy as np

import bayesdec_gui as bd
from bayesdec_gui.files.rule_store import solved
from shapes import DECISION, SHAPES, Truth, study

SETTINGS = {
    "40 + 40 cases": ((40, 40), {}),
    "200 + 200": ((200, 200), {}),
    "100 + 10": ((100, 10), {}),
    "40 + 40, isotonic": ((40, 40), {"calibration": "isotonic"}),
    "100 + 100, with a limit": ((100, 100), {"limits": [{"on": "misses", "of": "1", "rate": 0.1}]}),
}


def one_study(shape, truth, sizes, options, random):
    scenario = bd.scores(study(shape, sizes, random), "y", "x", 1, **DECISION, **options)
    saved = solved(scenario).rule
    actions = list(map(scenario.actions.index, bd.decide(scenario, {"x": truth.scores}).actions))
    risk, new = truth.risk(actions), saved.on_new_cases
    return (
        risk,
        np.dot(saved.figures.priors, saved.figures.class_risks),
        np.dot(new.priors, new.class_risks),
        new.risk_interval[0] <= risk <= new.risk_interval[1],
        new.auc_interval[0] <= truth.auc <= new.auc_interval[1],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=40, help="of each shape and setting")
    studies = parser.parse_args().studies
    warnings.simplefilter("ignore")
    truths = [Truth(shape) for shape in SHAPES.values()]
    print(f"{'':26}{'own rows ÷ truth':>18}{'new cases ÷ truth':>19}{'loss covered':>14}{'AUC covered':>13}")
    for name, (sizes, options) in SETTINGS.items():
        results = [
            one_study(shape, truth, sizes, options, np.random.default_rng([i, j]))
            for i, (shape, truth) in enumerate(zip(SHAPES.values(), truths, strict=True))
            for j in range(studies)
        ]
        risk, own, new, covered, auc_covered = np.mean(results, axis=0)
        print(f"{name:26}{own / risk:18.3f}{new / risk:19.3f}{covered:14.1%}{auc_covered:13.1%}", flush=True)


if __name__ == "__main__":
    main()
