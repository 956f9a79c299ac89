"""The cost and the time of `BayesDecisionClassifier` beside scikit-learn's `TunedThresholdClassifierCV`."""

import time
from collections import defaultdict

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV

import bayesdec_gui as bd

SEEDS, TRAINING, TEST = 10, 20_000, 200_000
LOSS = np.array([[0, 10], [500, 0]])


def cost(truth, called):
    return LOSS[truth, called].mean()


if __name__ == "__main__":
    for inner in (
        LogisticRegression(),
        HistGradientBoostingClassifier(max_iter=50, l2_regularization=1, random_state=0),
    ):
        models = {
            "as it is": inner,
            "TunedThresholdClassifierCV": TunedThresholdClassifierCV(
                inner, scoring=make_scorer(cost, greater_is_better=False)
            ),
            "BayesDecisionClassifier": bd.BayesDecisionClassifier(inner, loss=LOSS),
        }
        figures = defaultdict(list)
        for seed in range(SEEDS):
            X, y = make_classification(TRAINING + TEST, n_informative=6, weights=[0.995], flip_y=0, random_state=seed)
            for name, model in models.items():
                start = time.perf_counter()
                model.fit(X[:TRAINING], y[:TRAINING])
                figures[name].append((time.perf_counter() - start, cost(y[TRAINING:], model.predict(X[TRAINING:]))))
        print(type(inner).__name__)
        peer_seconds, peer_costs = np.transpose(figures["TunedThresholdClassifierCV"])
        for name, (seconds, costs) in ((name, np.transpose(each)) for name, each in figures.items()):
            gap = costs - peer_costs
            print(
                f"  {name:28} cost {costs.mean():.3f}"
                f"   minus the peer's {gap.mean():+.3f} ± {gap.std(ddof=1) / SEEDS**0.5:.3f}"
                f"   time ÷ the peer's {np.median(seconds / peer_seconds):.2f}"
            )
