"""The estimator with losses that differ from case to case, and the reject option from one cost."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bayesdec_gui as bd

pytestmark = pytest.mark.slow


def payments(size, seed):
    random = np.random.default_rng(seed)
    is_bad = random.random(size) < 0.2
    own = pd.DataFrame({"amount": random.lognormal(3, 1, size), "region": random.choice(["north", "south"], size)})
    x = random.normal(is_bad * np.where(own["region"] == "north", 2.5, 1.0))
    return x[:, None], np.where(is_bad, "bad", "good"), own


def model(**changes):
    given = {"loss": {"good": [0, 10], "bad": ["amount", 0]}, "actions": ["pass", "stop"], "calibration": "logistic"}
    return bd.BayesDecisionClassifier(LogisticRegression(), cv=2, **given | changes)


def mean_loss(actions, y, own):
    return np.where(y == "bad", (actions == "pass") * own["amount"], 10 * (actions == "stop")).mean()


def test_each_case_is_decided_and_charged_at_its_own_amount():
    (X, y, own), (new, truth, new_own) = payments(400, 0), payments(300, 1)
    fitted = model().fit(X, y, groups=np.arange(400) // 2, per_case=own)
    fitted = pickle.loads(pickle.dumps(fitted))
    bad, good = fitted.predict_proba(new).T
    by_hand = np.where(bad * new_own["amount"] > 10 * good, "stop", "pass")
    for given in (new_own[["amount"]], new_own["amount"], {"Amount": list(new_own["amount"])}):
        assert fitted.predict(new, per_case=given).tolist() == by_hand.tolist()
    assert fitted.score(new, truth, per_case=new_own) == pytest.approx(-mean_loss(by_hand, truth, new_own))
    for given, message in [
        (None, "each case needs its “amount”"),
        (new_own[["region"]], "no column “amount”; it has “region”"),
        (new_own[["amount"]].to_numpy(), "give a DataFrame"),
        (new_own[:5], "5 rows for 300 cases"),
        (new_own.assign(amount=new_own["amount"].mask(new_own.index < 2)), "2 of the cases"),
    ]:
        with pytest.raises(ValueError, match=message):
            fitted.predict(new, per_case=given)


def test_routing_splits_the_amounts_with_the_cases_through_a_pipeline_and_a_search():
    X, y, own = payments(300, 0)
    by_hand = []
    for training, test in KFold(2).split(X):
        scaler = StandardScaler().fit(X[training])
        fitted = model().fit(scaler.transform(X[training]), y[training], per_case=own.iloc[training])
        actions = fitted.predict(scaler.transform(X[test]), per_case=own.iloc[test])
        by_hand.append(-mean_loss(actions, y[test], own.iloc[test]))
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(StandardScaler(), model())
        found = cross_validate(pipeline, X, y, cv=KFold(2), params={"per_case": own}, error_score="raise")
        grid = {"bayesdecisionclassifier__estimator__C": [1.0]}
        search = GridSearchCV(pipeline, grid, cv=KFold(2), error_score="raise").fit(X, y, per_case=own)
        actions = search.best_estimator_.predict(X, per_case=own)
        assert search.score(X, y, per_case=own) == pytest.approx(-mean_loss(actions, y, own))
    assert found["test_score"] == pytest.approx(by_hand)
    assert search.best_score_ == pytest.approx(np.mean(by_hand))


def test_a_reject_cost_may_be_a_formula_in_the_estimator():
    X, y, own = payments(300, 0)
    fitted = model(reject="amount / 20").fit(X, y, per_case=own)
    bad, good = fitted.predict_proba(X).T
    least = np.argmin([bad * own["amount"], 10 * good, own["amount"] / 20], axis=0)
    assert set(least) == {0, 1, 2}
    assert fitted.predict(X, per_case=own).tolist() == np.array(["pass", "stop", "reject"])[least].tolist()
