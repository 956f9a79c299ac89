"""Measures the default fit on new cases, beside its peers, on scikit-learn's bundled tables and simulated ones.

    python benchmarks/default_fit.py [TABLE ...]

Each figure is a held-out log loss, over five stratified folds that are shuffled twice. "Sure and wrong" is the share of
errors among the cases to which the default gives a posterior of 99% or more.
"""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bayesdec_gui as bd

Table = tuple[np.ndarray, np.ndarray]


def simulated(shape: str, cases: int = 400, size: int = 6) -> Table:
    """Return three classes of correlated numbers, spoilt in the way that `shape` names."""
    random = np.random.default_rng(1)
    y = random.choice(3, cases, p=[0.6, 0.3, 0.1])
    noise = random.normal(size=(cases, size)) + 0.7 * random.normal(size=(cases, 1))
    if shape == "unequal spreads":
        noise *= np.array([0.6, 1, 1.8])[y, None]
    if shape == "heavy tails":
        noise /= np.sqrt(random.chisquare(3, (cases, 1)) / 3)
    x = noise + random.normal(size=(3, size))[y] * np.sqrt(6 / size)
    if shape == "skewed":
        x = np.exp(x / 2)
    if shape == "gaps":
        x[:, 1:][random.random((cases, size - 1)) < 0.2] = np.nan
    return x, y


TABLES: dict[str, Callable[[], Table]] = {
    "breast cancer": partial(datasets.load_breast_cancer, return_X_y=True),
    "wine": partial(datasets.load_wine, return_X_y=True),
    "iris": partial(datasets.load_iris, return_X_y=True),
    "digits": lambda: tuple(each[::3] for each in datasets.load_digits(return_X_y=True)),
    **{shape: partial(simulated, shape) for shape in ("normal", "unequal spreads", "heavy tails", "skewed", "gaps")},
    "wide": partial(simulated, "normal", 100, 80),
}
PEERS = {
    "tuned logistic": partial(LogisticRegressionCV, scoring="neg_log_loss", max_iter=1000),
    "shrunken LDA": partial(LinearDiscriminantAnalysis, solver="lsqr", shrinkage="auto"),
    "naive Bayes": GaussianNB,
}


def ours(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Return the default fit's posteriors for the new cases."""
    names = [f"x{j}" for j in range(x.shape[1])]
    scenario = bd.fit({"y": y, **dict(zip(names, x.T, strict=True))}, "y", names)
    posteriors = bd.decide(scenario, dict(zip(names, new.T, strict=True))).posteriors
    return posteriors[:, np.argsort([int(name) for name in scenario.classes])]


def measure(name: str, x: np.ndarray, y: np.ndarray) -> None:
    """Print one table's row."""
    posteriors: dict[str, list[np.ndarray]] = {each: [] for each in ("default", *PEERS)}
    truths, seconds = [], []
    for train, test in RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0).split(x, y):
        start = time.process_time()
        posteriors["default"].append(ours(x[train], y[train], x[test]))
        seconds.append(time.process_time() - start)
        truths.append(y[test])
        for peer, make in PEERS.items():
            model = make_pipeline(SimpleImputer(), StandardScaler(), make()).fit(x[train], y[train])
            posteriors[peer].append(model.predict_proba(x[test]))
    truth = np.concatenate(truths)
    losses = [-np.log(np.vstack(each)[np.arange(len(truth)), truth].clip(1e-15)).mean() for each in posteriors.values()]
    cells = [*(f"{each:.3f}" for each in losses), f"{losses[0] / losses[1]:.2f}"]
    for own in (np.vstack(posteriors[each]) for each in ("default", "tuned logistic")):
        errors = (own.argmax(axis=1) != truth)[own.max(axis=1) >= 0.99]
        cells.append(f"{errors.sum()}/{len(errors)}")
    print(f"| {name} | {' | '.join(cells)} | {np.median(seconds):.2f} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(f"| Table | Default | {' | '.join(PEERS)} | Ratio | Sure and wrong | Tuned logistic's | Seconds |")
    for table in sys.argv[1:] or TABLES:
        measure(table, *TABLES[table]())
