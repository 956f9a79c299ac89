"""How often a backtest raises the alarm when every true rate is just at its limit, and when one is half as high again.

Each file is a table of true classes against actions, drawn from known shares. The peers are the plain comparison of
the two numbers, and an alarm whenever the 95% interval that is shown lies above the limit.
"""

import argparse

import numpy as np

import bayesdec_gui as bd
from bayesdec_gui.evaluation.intervals import rate_interval
from bayesdec_gui.evaluation.outcomes import Outcomes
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    count, random = parser.parse_args().files, np.random.default_rng(0)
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
