"""How often the 95% intervals of backtests, comparisons, bands and estimated priors hold the truth, by simulation."""

import warnings
from collections import defaultdict
from functools import partial

import numpy as np
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.api.checking import adaptation
from bayesdec_gui.evaluation import curves
from bayesdec_gui.util.ranking import Ranking

STUDIES, SIZES = 1000, (100, 1000)
PRIOR, LOSS, MEANS = 0.2, np.array([[0, 1], [10, 0]]), {"a": 2.0, "b": 1.2}
AMOUNTS = stats.lognorm(1, scale=10 / np.exp(0.5))  # with a mean of 10


def rule(name, means=None, **changes):
    per_class = [{"family": "normal", "mean": mean, "sd": 1} for mean in means or (0, MEANS[name])]
    given = {"classes": ["0", "1"], "priors": [1 - PRIOR, PRIOR], "actions": ["say 0", "say 1"], "loss": LOSS}
    return bd.Scenario(features=[{"kind": "distribution", "name": name, "per_class": per_class}], **given | changes)


def true_rates(name, cut=None):
    cut = MEANS[name] / 2 + np.log((1 - PRIOR) / PRIOR / 10) / MEANS[name] if cut is None else cut
    return stats.norm.sf(cut - np.array([0, MEANS[name]]))


def true_risk(name):
    return (1 - PRIOR) * true_rates(name)[0] + 10 * PRIOR * (1 - true_rates(name)[1])


def draw(random, size, prior=PRIOR):
    y = (random.random(size) < prior) * 1
    noise = random.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], size).T
    return {"y": y, "a": noise[0] + MEANS["a"] * y, "b": noise[1] + MEANS["b"] * y, "amount": AMOUNTS.rvs(size, random)}


def holds(interval, value):
    return interval["low"] <= value <= (np.inf if interval["high"] is None else interval["high"])


def backtests(rows):
    limited = rule("a", limits=[{"on": "action", "of": "say 1", "rate": 0.9}])
    flagged = [1 - PRIOR, PRIOR] @ true_rates("a")
    for name, at_priors in (("own mix", False), ("at the priors", True)):
        found = bd.backtest(limited, rows, at_priors=at_priors).to_dict()
        yield f"Mean loss, {name}", holds(found["risk_interval"], true_risk("a"))
        yield f"A limit's rate, {name}", holds(found["limits"][0]["reached_interval"], flagged)
    (false, true), (point,) = true_rates("a"), found["operating_points"]
    yield "Sensitivity", holds(point["sensitivity_interval"], true)
    yield "LR+ and PPV", holds(point["positive_likelihood_ratio_interval"], true / false)
    own = rule("a", loss=[[0, 1], ["amount", 0]], per_case={"amount": 10})
    yield "Mean loss, with skewed amounts", holds(bd.backtest(own, rows).to_dict()["risk_interval"], PER_CASE_RISK)


def per_case_risk():
    cuts = 1 + np.log((1 - PRIOR) / PRIOR / (amounts := AMOUNTS.ppf(np.arange(0.5, 1e5) / 1e5))) / 2
    return np.mean((1 - PRIOR) * stats.norm.sf(cuts) + PRIOR * amounts * stats.norm.cdf(cuts - 2))


PER_CASE_RISK = per_case_risk()


def comparisons(rows):
    (pair,) = bd.compare(rule("a"), rule("b"), data=rows).to_dict()["pairs"]
    aucs = stats.norm.cdf(np.array(list(MEANS.values())) / np.sqrt(2))
    yield "Difference in mean loss", holds(pair["risk_difference_interval"], true_risk("a") - true_risk("b"))
    yield "Difference in AUC", holds(pair["auc_difference_interval"], aucs[0] - aucs[1])


def bands(rows):
    ranking = Ranking.of([rows["a"][rows["y"] == k] for k in (0, 1)], [None, None])
    roc, (false, true) = curves.Roc.of(ranking, 1.0, None), true_rates("a", 1.28)

    def band_holds(x, low, high, at, value):
        return np.interp(at, x, low) <= value <= np.interp(at, x, high)

    yield "ROC band, at 10% false positives", band_holds(*curves.roc_band(roc.curve, ranking.sizes), false, true)
    precision = curves.precision(np.array([false, true]), PRIOR)
    yield (
        "Precision band, at the same cut",
        band_holds(*curves.precision_band(roc.curve, ranking.sizes, PRIOR), true, precision),
    )
    for name, value, rates in (
        (
            "Decision curve's band, at 20%",
            partial(curves.net_benefit, prevalence=PRIOR, thresholds=0.2),
            ranking.above([1.0]),
        ),
        (
            "Cost curve's band, at 0.5",
            partial(curves.normalised_cost, probability_cost=0.5),
            roc.best_rates(np.array([0.5])),
        ),
    ):
        low, high = curves.linear_band(rates, ranking.sizes, value)
        yield name, low[0] <= value(true_rates("a", 1.0)) <= high[0]


def priors(random, size):
    new = {"a": draw(random, size, 0.4)["a"]}
    fitted = bd.scores(draw(random, 500), "y", "a", 1, calibration="logistic")
    for name, scenario in (("a known model", rule("a")), ("scores calibrated on 500 cases", fitted)):
        yield (
            f"Estimated prior, under {name}",
            covers(adaptation(scenario, new, None, {}).estimate.summary.priors_interval["1"], 0.4),
        )
    y = random.choice(3, size, p=[0.5, 0.3, 0.2])
    three = rule(
        "a", (0, 2, 4), classes=list("012"), priors=[1 / 3] * 3, actions=["say 0", "say 1", "say 2"], loss=1 - np.eye(3)
    )
    rows = {"y": y, "a": random.normal(2 * y)}
    yield (
        "Estimated prior, of three classes",
        covers(adaptation(three, rows, None, {}).estimate.summary.priors_interval["1"], 0.3),
    )
    rates = bd.backtest(three, rows, at_priors=True).to_dict()["class_rates"][1]
    yield (
        "Specificity, of three classes",
        holds(rates["specificity_interval"], 1 - stats.norm.cdf(3) + stats.norm.cdf(1)),
    )


def covers(interval, value):
    return interval.low <= value <= interval.high


def false_alarms(random, size):
    found = bd.backtest(bd.scores(draw(random, 500), "y", "a", 1), draw(random, size)).to_dict()["changes"]
    yield (
        "No change is reported, if there is none",
        not (found["mix_changed"] or found["changed_classes"] or found["calibration_changed"]),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    results = defaultdict(lambda: defaultdict(list))
    for size in SIZES:
        for seed in range(STUDIES):
            rows = draw(random := np.random.default_rng([size, seed]), size)
            for checks in (
                backtests(rows),
                comparisons(rows),
                bands(rows),
                priors(random, size),
                false_alarms(random, size),
            ):
                for name, is_held in checks:
                    results[name][size].append(is_held)
    print(f"{'cases':56}" + "".join(f"{size:8,}" for size in SIZES))
    for name, by_size in results.items():
        print(f"{name:56}" + "".join(f"{np.mean(each):8.1%}" for each in by_size.values()))
