"""How often a limit on misses in each region breaks on new cases, and what its rule costs beside exhaustive search.

A region's scores are N(0, 1) for its negatives and N(shift, 1) for its positives, so a cut's true misses are known.
"""

import argparse
import warnings
from dataclasses import replace

import numpy as np
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.files.data import analysis_with_data

REGIONS = {"north": (3000, 150, 2.5), "east": (2000, 200, 2.0), "south": (1500, 90, 1.2), "isle": (200, 8, 1.2)}
"""The negatives, the positives and the shift of each."""
LARGE, RATE, FALSE_POSITIVE, MISS = ["north", "east", "south"], 0.1, 1.0, 8.0


def study(seed):
    random = np.random.default_rng(seed)
    y = np.concatenate([np.repeat([0, 1], sizes[:2]) for sizes in REGIONS.values()])
    region = np.repeat(list(REGIONS), [sum(sizes[:2]) for sizes in REGIONS.values()])
    return {"y": y, "x": random.normal(y * np.array([REGIONS[name][2] for name in region])), "region": region}


def solved(rows, **limit):
    scenario = bd.scores(rows, "y", "x", 1, loss=[[0, FALSE_POSITIVE], [MISS, 0]])
    analysis = analysis_with_data(replace(scenario, limits=[{"on": "misses", "of": "1", "rate": RATE, **limit}]))
    cuts = {name: analysis.rule.in_groups({"region": name}).line.thresholds[0].at for name in REGIONS}
    return cuts, {each.name: each.confidence.level for each in analysis.limits.solution.get().groups}


def breaks(cuts, names):
    return any(stats.norm.cdf(cuts[name] - REGIONS[name][2]) > RATE for name in names)


def cost_over_least(rows, cuts):
    cost = least = 0.0
    for name in REGIONS:
        x, y = (rows[column][rows["region"] == name] for column in ("x", "y"))
        tried = np.append(x, cuts[name])
        misses = np.searchsorted(np.sort(x[y == 1]), tried)
        costs = MISS * misses + FALSE_POSITIVE * ((y == 0).sum() - np.searchsorted(np.sort(x[y == 0]), tried))
        cost, least = cost + costs[-1], least + costs[misses <= RATE * y.sum()].min()
    return cost / least


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300)
    studies = [study(seed) for seed in range(parser.parse_args().studies)]
    warnings.simplefilter("ignore")
    designs = {
        "over all regions": {},
        "in each, none": {"in_each": "region", "confidence": "none"},
        "in each": {"in_each": "region"},
    }
    print(f"{'':18}{'a large one breaks':>20}{'the isle breaks':>17}{'its confidence':>16}{'cost ÷ least (worst)':>22}")
    for title, limit in designs.items():
        found = [solved(rows, **limit) for rows in studies]
        large, isle = (np.mean([breaks(cuts, names) for cuts, _ in found]) for names in (LARGE, ["isle"]))
        ratios = [cost_over_least(rows, cuts) for rows, (cuts, _) in zip(studies, found, strict=True)]
        confidence = found[0][1].get("isle", np.nan)
        print(f"{title:18}{large:20.1%}{isle:17.1%}{confidence:16.1%}{np.mean(ratios):14.4f} ({max(ratios):.3f})")
