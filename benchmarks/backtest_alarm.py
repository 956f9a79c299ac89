"""How often a backtest raises the alarm when every true rate is just at its limit, and when one is half as high again.

Each file is a table of true classes against actions, drawn from known shares. The peers are the plain comparison of
the two numbers, and an alarm whenever the 95% interval that is shown lies above the limit.

With --drift, it is how often a backtest with no labels finds drift, and how near its expected loss comes to the true
one. The peers are SciPy's two-sample Kolmogorov–Smirnov test against the training rows at 1%, shared between the two
columns, and a population stability index (PSI) above 0.1 in ten bins.
"""

import argparse
import warnings

import numpy as np
from scipy import special, stats

import bayesdec_gui as bd
from bayesdec_gui.evaluation.intervals import rate_interval
from bayesdec_gui.evaluation.outcomes import Outcomes
from bayesdec_gui.files.rule_store import solved
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.rules.rule import unlimited_rule
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.topics.backtest.alarm import alarm_level, breach_p_value

PRIORS = np.array([0.9, 0.1])
SHARES = np.array([[0.92, 0.06, 0.02], [0.1, 0.3, 0.6]])  # of each class that gets each action
PROBLEM = {"classes": ["good", "bad"], "actions": ["pass", "check", "block"], "loss": [[0, 0.3, 1], [1, 0.3, 0]]}
RULE = unlimited_rule(bd.Scenario(priors=PRIORS, features=[], **PROBLEM))
MISSES, CHECKS, ERRORS = ("misses", "bad"), ("action", "check"), ("errors_among_decided", None)
DESIGNS = {
    "misses": [MISSES],
    "checks": [CHECKS],
    "errors among decided": [ERRORS],
    "misses and checks": [MISSES, CHECKS],
    "four limits": [MISSES, CHECKS, ERRORS, ("false_positives", "bad")],
}
BREACH = 1.5


def constraint(on, of, excess):
    """Return the constraint whose true rate is `excess` times its limit."""
    true_rate = Constraint.of(Limit(on=on, of=of, stated_rate=1), RULE).rate(PRIORS[:, None] * SHARES)
    return Constraint.of(Limit(on=on, of=of, stated_rate=true_rate / excess), RULE)


def drawn_file(random, rows, at_priors):
    """Return the figures of one file. At the priors it is a case-control study, with half of its rows in each class."""
    sizes = [rows // 2] * 2 if at_priors else random.multinomial(rows, PRIORS)
    labels, actions = np.indices(SHARES.shape).reshape(2, -1)
    cases = Outcomes(labels, actions, random.multinomial(sizes, SHARES).ravel().astype(float), {}, RULE.policy.losses)
    return cases.performance(PRIORS if at_priors else None, "other data")


def alarms(constraints, figures, at_priors):
    """Return whether the backtest raises the alarm, and whether each peer does."""
    intervals = [rate_interval(figures, each.counted, each.among) for each in constraints]
    return (
        any(breach_p_value(each, figures, at_priors) <= alarm_level(len(constraints)) for each in constraints),
        any(each.rate(figures.confusion) > each.limit.rate * (1 + 1e-9) for each in constraints),
        any(ends and ends.low > each.limit.rate for each, ends in zip(constraints, intervals, strict=True)),
    )


FILES_FOR_EACH_RULE = 5
DRIFTS = {
    "nothing": {},
    "nothing, but the scores are rounded to 0.01": {"digits": 2},
    "fraud from 2% to 3%": {"prior": 0.03},
    "fraud from 2% to 5%": {"prior": 0.05},
    "every score up by 0.1 sd": {"shift": 0.1},
    "amounts up by 20%": {"inflation": 1.2},
    "frauds score 1 sd lower": {"gap": 1.5},
}


def payments(random, rows, prior=0.02, shift=0.0, gap=2.5, inflation=1.0, digits=9):
    """Return a month of payments, whose score has an AUC of 0.96 unless the `gap` between the classes is changed."""
    is_fraud = random.random(rows) < prior
    score = special.expit(random.normal(gap * is_fraud + shift) - 2).round(digits)
    return {"y": is_fraud * 1, "score": score, "amount": inflation * random.lognormal(4, 1, rows)}


def stability_index(old, new):
    edges = np.quantile(old, np.arange(1, 10) / 10)
    then, now = ((np.bincount(np.searchsorted(edges, x), minlength=10) + 0.5) / (len(x) + 5) for x in (old, new))
    return (now - then) @ np.log(now / then)


def watched_month(scenario, training, month):
    """Return whether we and each peer find drift, and then the expected loss, that at the priors, and the true one."""
    columns = {name: month[name] for name in ("score", "amount")}
    found = bd.backtest(scenario, columns).to_dict()
    is_stopped = bd.decide(scenario, columns).actions == "stop"
    return (
        found["drift"]["changed"],
        any(stats.ks_2samp(training[name], x, method="asymp").pvalue < 0.005 for name, x in columns.items()),
        any(stability_index(training[name], x) > 0.1 for name, x in columns.items()),
        found["risk"],
        found["forecast_risk"],
        np.where(month["y"], month["amount"] * ~is_stopped, 10 * is_stopped).mean(),
    )


def drift(count, random):
    """Print a row for each change and size of file. Each rule is made from 10,000 rows, and meets a few files."""
    warnings.simplefilter("ignore")
    results = {(name, rows): [] for name in DRIFTS for rows in (500, 5000)}
    for _ in range(count // FILES_FOR_EACH_RULE):
        training = payments(random, 10_000)
        problem = {"actions": ["pass", "stop"], "loss": [[0, 10], ["amount", 0]]}
        scenario = solved(bd.scores(training, "y", "score", 1, **problem))
        for (name, rows), found in results.items():
            for _ in range(FILES_FOR_EACH_RULE if name.startswith("nothing") else 1):
                found.append(watched_month(scenario, training, payments(random, rows, **DRIFTS[name])))
    print("| What changed | Rows | Files | Drift found | By KS | By PSI | Expected loss | At the priors | True loss |")
    for (name, rows), found in results.items():
        means = np.mean(found, axis=0)
        figures = " | ".join([*(f"{each:.1%}" for each in means[:3]), *(f"{each:.2f}" for each in means[3:])])
        print(f"| {name} | {rows:,} | {len(found)} | {figures} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, help="for each design; default: 2000, or 500 with --drift")
    parser.add_argument("--drift", action="store_true")
    args, random = parser.parse_args(), np.random.default_rng(0)
    if args.drift:
        drift(args.files or 500, random)
        return
    count = args.files or 2000
    print("| Limits | Mix | Rows | False alarms | Plain comparison | Interval | Breaches caught |")
    for at_priors in (False, True):
        for rows in (100, 1000, 10_000):
            files = [drawn_file(random, rows, at_priors) for _ in range(count)]
            for name, (first, *others) in DESIGNS.items():
                at_limits = [constraint(*each, 1) for each in (first, *others)]
                false = np.mean([alarms(at_limits, each, at_priors) for each in files], axis=0)
                breached, level = constraint(*first, BREACH), alarm_level(len(at_limits))
                caught = np.mean([breach_p_value(breached, each, at_priors) <= level for each in files])
                shares = " | ".join(f"{each:.1%}" for each in (*false, caught))
                print(f"| {name} | {'priors' if at_priors else 'own'} | {rows:,} | {shares} |")


if __name__ == "__main__":
    main()
