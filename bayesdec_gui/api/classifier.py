"""The scikit-learn estimator that turns any classifier's scores into decisions."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_consistent_length, column_or_1d, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, has_fit_parameter

from bayesdec_gui.api.arguments import Payoffs, as_label
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.editing.edits.decision_inputs import DecisionInputs, with_decision_inputs
from bayesdec_gui.files.rule_store import rule_of, solved
from bayesdec_gui.fitting.scenarios import from_held_out_scores
from bayesdec_gui.model.converting import converted
from bayesdec_gui.model.likelihoods.scores import Method
from bayesdec_gui.model.scenario import holding_rows
from bayesdec_gui.rules.batch import Decisions, decide_columns
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.checks import ScenarioError


class BayesDecisionClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Wraps a scikit-learn classifier, calibrates its scores out of fold, and takes the action of least expected loss.

    Each row is scored by a fit to the other folds. The calibration and any limits are worked out on those scores, and
    the classifier is then fitted to all of the rows.

    Parameters
    ----------
    estimator : classifier, optional
        Anything with `predict_proba` or `decision_function`. By default it is a `LogisticRegression`.
    loss : array-like of shape (n_classes, n_actions) or dict, optional
        What each action costs for each true class, in the order of `classes_`, or as a dict with a row for each label.
        The default is zero-one.
    actions : sequence of str, optional
        The names of the actions. Without them, the actions are the classes, and `predict` gives their labels.
    priors : array-like or dict, optional
        How often each class will occur. By default, as often as in the training data.
    reject, limits : optional
        As for `Scenario`. A limit names a class by its label.
    calibration : {"smooth", "logistic", "isotonic", "temperature", "none"}, optional
        As for `scores`.
    cv : int or splitter, default 5
        The folds. A number gives stratified ones, and fewer if a class has fewer rows than that.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in sorted order.
    estimator_ : classifier
        The classifier, fitted to all of the rows.
    scenario_ : Scenario
        The decision problem on the out-of-fold scores, for `evaluate`, `rule` or `show`. A pickle or a deep
        copy keeps its rule, but not those scores.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(500, weights=[0.9], random_state=0)
    >>> model = bd.BayesDecisionClassifier(loss=[[0, 2, 10], [50, 2, 0]], actions=["approve", "check", "block"])
    >>> sorted(set(model.fit(X, y).predict(X)))
    ['approve', 'block', 'check']
    """

    def __init__(
        self,
        estimator: Any = None,
        loss: Payoffs | None = None,
        actions: Sequence[str] | None = None,
        *,
        priors: Mapping[Any, float] | ArrayLike | None = None,
        reject: Mapping[str, Any] | None = None,
        limits: Sequence[Mapping[str, Any]] | None = None,
        calibration: Method | None = None,
        cv: Any = 5,
    ) -> None:
        self.estimator = estimator
        self.loss = loss
        self.actions = actions
        self.priors = priors
        self.reject = reject
        self.limits = limits
        self.calibration = calibration
        self.cv = cv

    def _unfitted(self) -> Any:
        return LogisticRegression() if self.estimator is None else clone(self.estimator)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._unfitted()).input_tags
        return tags

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the classifier, calibrate it out of fold, and solve the decision problem.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Whatever the classifier takes.
        y : array-like of shape (n_samples,)
            The true classes.
        sample_weight : array-like of shape (n_samples,), optional
            How many cases each row stands for.

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If a class has only one row, the losses do not fit the classes, or the limits cannot all be met.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> bd.BayesDecisionClassifier().fit([[0], [1], [4], [5]], ["no", "no", "yes", "yes"]).classes_.tolist()
        ['no', 'yes']
        """
        if y is None:
            raise ValueError("BayesDecisionClassifier requires y to be passed, but the target y is None")
        X, truth = indexable(X, check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y"))
        check_classification_targets(truth)
        weights = _checked_weights(sample_weight, truth)
        self.estimator_ = _fitted(self._unfitted(), X, truth, weights)
        if not hasattr(self.estimator_, "predict_proba") and "ovo" in map(str, self.estimator_.get_params().values()):
            raise ScenarioError("one-against-one scores cannot be calibrated; set decision_function_shape to “ovr”")
        self.classes_, labels = np.unique(truth, return_inverse=True)
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        rows, scores = self._held_out_scores(X, truth, labels, weights)
        dataset = Dataset(
            columns=self._named(scores),
            labels=labels[rows].astype(np.int16),
            classes=self._class_names,
            weights=None if weights is None else weights[rows],
        )
        method = converted(self.calibration, Method | None, "calibration")
        scenario = from_held_out_scores(dataset, hasattr(self.estimator_, "predict_proba"), method)
        names = None if self.actions is None else list(map(str, self.actions))
        given = DecisionInputs(self.priors, names, self.loss, reject=self.reject, limits=self.limits)
        self.scenario_ = solved(with_decision_inputs(scenario, given))
        self._rule = rule_of(self.scenario_)
        return self

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "scenario_" in state:
            state["scenario_"] = holding_rows(self.scenario_, None)
        return state

    @property
    def _class_names(self) -> tuple[str, ...]:
        return tuple(as_label(each) or "" for each in self.classes_.tolist())

    def _held_out_scores(self, X: Any, y: np.ndarray, labels: Ints, weights: Floats | None) -> tuple[Ints, Floats]:
        """Return the rows that the folds hold out, less any of weight 0, and their scores as rows × columns."""
        sizes = np.bincount(labels)
        if len(sizes) < 2:
            raise ScenarioError("y holds only one class, and a decision needs two")
        if sizes.min() < 2:
            raise ScenarioError(
                f"“{self._class_names[sizes.argmin()]}” has one sample, and calibration needs two or more"
            )
        folds = (
            StratifiedKFold(min(self.cv, sizes.min()))
            if isinstance(self.cv, int)
            else check_cv(self.cv, y, classifier=True)
        )
        tested, scores = [], []
        for training, test in folds.split(X, y):
            if len(np.unique(labels[training])) < len(sizes):
                raise ScenarioError("a fold leaves a class with no rows to train on; use stratified folds (cv=)")
            columns = training if get_tags(self).input_tags.pairwise else None
            own_weights = None if weights is None else weights[training]
            model = _fitted(self._unfitted(), _part(X, training, columns), y[training], own_weights)
            tested.append(test)
            scores.append(_scores(model, _part(X, test, columns)))
        rows = np.concatenate(tested)
        if len(np.unique(rows)) < len(rows):
            raise ScenarioError(
                "the folds hold a row out more than once, which would count it twice; use plain folds (cv=)"
            )
        kept = slice(None) if weights is None else weights[rows] > 0
        return rows[kept], np.concatenate(scores)[kept]

    def _named(self, scores: Floats) -> dict[str, Floats]:
        names = ["score"] if scores.shape[1] == 1 else [f"score of {name}" for name in self._class_names]
        return dict(zip(names, np.ascontiguousarray(scores.T), strict=True))

    def _decide(self, X: Any) -> Decisions:
        check_is_fitted(self, "scenario_")
        scores = _scores(self.estimator_, X)
        return decide_columns(self._rule, self._named(scores), len(scores))

    def predict_proba(self, X: Any) -> Floats:
        """Return the calibrated posteriors, at the priors that were given.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The cases.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The columns are in the order of `classes_`.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> bd.BayesDecisionClassifier().fit([[0], [1], [4], [5]], [0, 0, 1, 1]).predict_proba([[5]]).round().tolist()
        [[0.0, 1.0]]
        """
        return self._decide(X).posteriors

    def predict(self, X: Any) -> np.ndarray:
        """Return each case's action.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The cases.

        Returns
        -------
        ndarray of shape (n_samples,)
            The names in `actions` or, if there are none, the labels in `classes_`. A rejected case gets the name of
            the reject option.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> bd.BayesDecisionClassifier().fit([[0], [1], [4], [5]], [3, 3, 7, 7]).predict([[0], [5]]).tolist()
        [3, 7]
        """
        decisions = self._decide(X)
        own = self.classes_ if self.actions is None else np.array(list(self.actions), object)
        is_own = (decisions._chosen >= 0) & (decisions._chosen < len(own))
        if self.scenario_.reject is None and is_own.all():
            return own[decisions._chosen]
        return np.where(is_own, own.astype(object)[np.where(is_own, decisions._chosen, 0)], decisions.actions)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the mean loss, so that `GridSearchCV` seeks the cheapest model.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The cases.
        y : array-like of shape (n_samples,)
            Their true classes.
        sample_weight : array-like of shape (n_samples,), optional
            How many cases each row stands for.

        Returns
        -------
        float
            With no `loss`, `actions` or `reject` it is the accuracy, as for any classifier. The cases count at their
            own mix of classes, whatever `priors` is.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> model = bd.BayesDecisionClassifier(loss=[[0, 1], [4, 0]]).fit([[0], [1], [4], [5]], [0, 0, 1, 1])
        >>> model.score([[0], [0]], [0, 1])
        -2.0
        """
        if self.loss is None and self.actions is None and self.reject is None:
            return super().score(X, y, sample_weight)
        actions, truth = self._decide(X)._chosen, column_or_1d(y)
        if not np.isin(truth, self.classes_).all() or actions.min() < 0:
            raise ScenarioError("some cases have a class that was not fitted, or get no action")
        losses = self._rule.policy.losses.matrix[np.searchsorted(self.classes_, truth), actions]
        return -float(np.average(losses, weights=_checked_weights(sample_weight, truth)))


def _checked_weights(sample_weight: ArrayLike | None, y: np.ndarray) -> Floats | None:
    if sample_weight is None:
        return None
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=float, ensure_non_negative=True, input_name="sample_weight"
    )
    check_consistent_length(weights, y)
    if weights.ndim != 1 or not weights.any():
        raise ScenarioError("sample_weight needs one weight for each row, and they cannot all be zero")
    return weights


def _part(X: Any, rows: Ints, columns: Ints | None) -> Any:
    """Return some rows of the cases and, if they are a matrix of kernels or distances, some of its columns."""
    part = _safe_indexing(X, rows)
    return part if columns is None else _safe_indexing(part, columns, axis=1)


def _fitted(model: Any, X: Any, y: np.ndarray, weights: Floats | None) -> Any:
    """Fit a classifier. Any weights go to it or to a pipeline's last step, or if it takes none, only calibrate."""
    last, prefix = model, ""
    while isinstance(last, Pipeline):
        prefix, last = f"{prefix}{last.steps[-1][0]}__", last.steps[-1][1]
    if weights is not None and not has_fit_parameter(last, "sample_weight"):
        warnings.warn(
            f"{type(last).__name__} takes no sample_weight, so the weights count only in the calibration.", stacklevel=3
        )
        weights = None
    return model.fit(X, y) if weights is None else model.fit(X, y, **{f"{prefix}sample_weight": weights})


def _scores(model: Any, X: Any) -> Floats:
    """Return a fitted classifier's scores, as rows × columns: one column for two classes, or one for each of more."""
    scores = np.asarray(
        model.predict_proba(X) if hasattr(model, "predict_proba") else model.decision_function(X), float
    )
    return scores.reshape(len(scores), -1)[:, -1:] if len(model.classes_) == 2 else scores
