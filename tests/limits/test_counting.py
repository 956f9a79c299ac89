"""The quick counts that a search for prices makes are those of deciding every row."""

from dataclasses import replace

import numpy as np
import pytest

import bayesdec_gui as bd
from bayesdec_gui.evaluation.evaluate import evaluate, outcomes_of
from bayesdec_gui.evaluation.groups import groups_among
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.rules.adjustment import Prices
from bayesdec_gui.rules.in_groups import OwnPrices, PricesInGroups
from bayesdec_gui.solving import open_cases
from bayesdec_gui.solving.counting import counter_of
from bayesdec_gui.solving.counts import counts_of
from bayesdec_gui.solving.open_cases import OpenCases, PricedCases
from bayesdec_gui.util.progress import ignore_progress


def settling(random, table, trials):
    """Tables that close in on one, as in a search, with a jump or a price of 0 now and then."""
    for trial in range(trials):
        spread = 2.0 if trial % 11 == 10 else 0.2 * 0.75**trial
        yield table * (1 + spread * random.uniform(-1, 1, table.shape)) * (trial % 17 != 16)


@pytest.mark.parametrize(("seed", "has_ties"), [(0, False), (1, False), (2, True), (3, True)])
def test_setting_cases_aside_changes_no_count(seed, has_ties, monkeypatch):
    monkeypatch.setattr(open_cases, "_FEWEST_TO_NARROW", 5)
    random, classes, actions, size = np.random.default_rng(seed), 2 + seed % 2, 2 + seed, 2000
    posteriors, risks = random.dirichlet(np.ones(classes), size).T, random.normal(size=(actions, size))
    prices = random.normal(size=(classes, actions)) * (random.random((classes, actions)) < 0.7)
    if has_ties:
        posteriors, risks, prices[:, :2] = posteriors.round(1), risks.round(), 0.0
    cases = PricedCases(posteriors, risks, random.random((classes, size)), random.normal(size=(actions, size)))
    counter = OpenCases(cases)
    for table in settling(random, prices, 40):
        chosen = (risks + table.T @ posteriors).argmin(axis=0)
        risk, confusion = counter.count(table)
        assert risk == pytest.approx(cases.incurred[chosen, np.arange(size)].sum(), abs=1e-9)
        np.testing.assert_allclose(confusion, [np.bincount(chosen, each, actions) for each in cases.masses], 1e-12)


def test_few_cases_are_looked_at_once_the_prices_settle(monkeypatch):
    random, looked_at, risks_at = np.random.default_rng(0), [], PricedCases.risks_at
    monkeypatch.setattr(PricedCases, "risks_at", lambda c, t: looked_at.append(c.risks.shape[1]) or risks_at(c, t))
    counter = OpenCases(PricedCases(*random.random((4, 2, 50_000))))
    for step in range(12):
        counter.count(np.eye(2) * (1 + 0.01 * 0.5**step))
    assert looked_at[0] == 50_000 and max(looked_at[-8:]) < 2000


@pytest.mark.parametrize(
    ("count", "options"),
    [(None, {}), (None, {"reject": {"rule": "confidence", "level": 0.6}}), (20, {}), (20, {"weight": "w"})],
)
def test_a_counter_agrees_with_the_rule_in_every_group(count, options, monkeypatch):
    monkeypatch.setattr(open_cases, "_FEWEST_TO_NARROW", 5)
    random = np.random.default_rng(0)
    y = random.integers(2, size=400)
    rows = {"y": y, "s": random.normal(y).round(1), "amount": random.lognormal(2, 1, 400).round()}
    rows |= {"w": random.integers(1, 4, 400), "a": random.choice(list("pqr"), 400), "b": random.choice(list("uv"), 400)}
    limits = [{"on": "misses", "of": "1", "rate": 1, "confidence": "none", "in_each": each} for each in "ab"]
    limits += [{"on": "action", "of": "check", "count": count, "in_each": "b"}] if count else []
    decision = {"actions": ["pass", "check", "block"], "loss": [[0, 2, 8], ["amount", 2, 0]], "limits": limits}
    analysis = analysis_with_data(bd.scores(rows, "y", "s", 1, calibration="logistic", **decision, **options))
    rule, cases, data = analysis.limits.unlimited, analysis.limits.cases, analysis.data.dataset
    groups = [group for column in "ab" for group in groups_among(data.extras, column, data.group_names)]
    shape, counts = rule.policy.losses.matrix.shape, counts_of(analysis.scenario.limits, rule)
    unpriced = rule.adjusted(Prices(np.zeros(2), np.zeros(shape), counts=counts))
    counter, gaps = counter_of(unpriced, cases.row_population(rule, ignore_progress), groups), []
    for shared, *own in settling(random, random.random((1 + len(groups), *shape)), 8):
        pairs = (OwnPrices(group, Prices(np.zeros(2), table)) for group, table in zip(groups, own, strict=True))
        prices = PricesInGroups(np.zeros(2), shared, own=tuple(pairs))
        risk, confusions = counter.count(prices)
        priced = rule.adjusted(replace(prices, counts=counts))
        outcomes = outcomes_of(priced, cases)
        for group in groups:
            expected = outcomes.take(np.flatnonzero(group.holds(outcomes.columns))).counts / data.counts.sum()
            np.testing.assert_allclose(confusions[group], expected, atol=1e-9)
        np.testing.assert_allclose(confusions[None], outcomes.counts / data.counts.sum(), atol=1e-9)
        gaps.append(risk - evaluate(priced, cases).risk)
    assert np.ptp(gaps) < 1e-9
