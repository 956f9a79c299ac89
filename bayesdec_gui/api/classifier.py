"""The scikit-learn estimator that turns any classifier's scores into decisions."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, check_cv
from sklearn.utils import _safe_indexing, column_or_1d, get_tags, indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_method_params, check_array, check_is_fitted

from bayesdec_gui.api.arguments import Payoffs, as_label
from bayesdec_gui.api.fit_metadata import checked_weights, group_codes, unrouted_parameters
from bayesdec_gui.api.per_case import read_per_case
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.independence import whole_case_folds
from bayesdec_gui.data.weights import are_sampling_weights
from bayesdec_gui.editing.edits.decision_inputs import DecisionInputs, columns_needed, with_decision_inputs
from bayesdec_gui.files.rule_store import rule_of, solved
from bayesdec_gui.fitting.scenarios import from_held_out_scores
from bayesdec_gui.model.converting import converted
from bayesdec_gui.model.likelihoods.scores import Method
from bayesdec_gui.model.scenario import holding_rows
from bayesdec_gui.rules.batch import Decisions, decide_columns
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.policy import UNKNOWN_LOSS, Policy
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import SEED, Floats, Ints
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
        The default is zero-one. A loss may be a formula in the columns of `per_case`, such as "amount".
    actions : sequence of str, optional
        The names of the actions. Without them, the actions are the classes, and `predict` gives their labels.
    priors : array-like or dict, optional
        How often each class will occur. By default, as often as in the training data.
    reject : float, str or dict, optional
        As for `fit`: the loss of leaving a case undecided.
    limits : sequence of dict, optional
        As for `Scenario`. A limit names a class by its label, and its `in_each` is a column of `per_case`.
    calibration : {"smooth", "logistic", "isotonic", "temperature", "none"}, optional
        As for `scores`.
    cv : int or splitter, default 5
        The folds. A number gives stratified ones, and fewer if a class has fewer cases than that. They must keep
        together any `groups` that `fit` is given, as a number's do. A `FrozenEstimator` needs no folds.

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

    # As for GroupKFold: groups that a router is given must never be dropped for want of a request.
    __metadata_request__fit: ClassVar = {"groups": True, "per_case": True}
    __metadata_request__predict: ClassVar = {"per_case": True}
    __metadata_request__score: ClassVar = {"per_case": True}

    def __init__(
        self,
        estimator: Any = None,
        loss: Payoffs | None = None,
        actions: Sequence[str] | None = None,
        *,
        priors: Mapping[Any, float] | ArrayLike | None = None,
        reject: float | str | Mapping[str, Any] | None = None,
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
        if self.estimator is not None:
            return clone(self.estimator)
        with config_context(enable_metadata_routing=True):
            return LogisticRegression().set_fit_request(sample_weight=True)

    def get_metadata_routing(self) -> MetadataRouter:
        """Return how `fit` passes metadata to the classifier and the folds, when scikit-learn's routing is enabled.

        Returns
        -------
        MetadataRouter
            This estimator uses `sample_weight`, `groups` and `per_case` itself too.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> bd.BayesDecisionClassifier().get_metadata_routing().consumes("fit", ["groups"])
        {'groups'}
        """
        return (
            MetadataRouter(owner=type(self).__name__)
            .add_self_request(self)
            .add(estimator=self._unfitted(), method_mapping=MethodMapping().add(caller="fit", callee="fit"))
            .add(splitter=self.cv, method_mapping=MethodMapping().add(caller="fit", callee="split"))
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._unfitted()).input_tags
        return tags

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        per_case: Any = None,
        **fit_params: Any,
    ) -> Self:
        """Fit the classifier, calibrate it out of fold, and solve the decision problem.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Whatever the classifier takes.
        y : array-like of shape (n_samples,)
            The true classes.
        sample_weight : array-like of shape (n_samples,), optional
            How many cases each row stands for. Weights that look like those of a sample, such as fractions or one
            weight for each class, narrow no interval.
        groups : array-like of shape (n_samples,), optional
            Each row's patient or customer. The folds keep a group together, and intervals and confidences count groups.
        per_case : DataFrame or dict of columns, optional
            The columns that the losses' formulas and the limits' `in_each` name, with a row for each case. The
            classifier does not see them.
        **fit_params
            Keywords for the classifier's own `fit`. If metadata routing is enabled, it gets what it has requested.

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If a class has only one case, the folds part a group, the losses do not fit the classes, or the limits
            cannot all be met.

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
        weights, cases = checked_weights(sample_weight, truth), group_codes(groups, truth)
        for_folds: dict[str, Any] = {"groups": groups}
        if get_config()["enable_metadata_routing"]:
            own = {name: each for name, each in (("sample_weight", weights), ("groups", groups)) if each is not None}
            routed = process_routing(self, "fit", **own, **fit_params)
            for_fits, for_folds = dict(routed.estimator.fit), for_folds | routed.splitter.split
        else:
            for_fits = unrouted_parameters(self._unfitted(), weights, groups) | fit_params
        self.estimator_ = self._unfitted().fit(X, truth, **for_fits)
        if not hasattr(self.estimator_, "predict_proba") and "ovo" in map(str, self.estimator_.get_params().values()):
            raise ScenarioError("one-against-one scores cannot be calibrated; set decision_function_shape to “ovr”")
        self.classes_, labels = np.unique(truth, return_inverse=True)
        self._check_classes(labels, cases)
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
            elif hasattr(self, name):  # from an earlier fit
                delattr(self, name)
        if isinstance(self.estimator_, FrozenEstimator) and isinstance(self.cv, int):
            rows, scores = np.arange(len(truth)), _scores(self.estimator_, X)
        else:
            rows, scores = self._held_out_scores(X, truth, self._folds(X, truth, labels, cases, for_folds), for_fits)
        if weights is not None:
            rows, scores = rows[weights[rows] > 0], scores[weights[rows] > 0]
        cases = None if cases is None else group_codes(cases[rows], rows)
        dataset = Dataset(
            columns=self._named(scores),
            labels=labels[rows].astype(np.int16),
            classes=self._class_names,
            weights=None if weights is None else weights[rows],
            sampled=weights is not None and are_sampling_weights(weights, labels),
            cases=cases,
            case_column=None if cases is None else "group",
        )
        method = converted(self.calibration, Method | None, "calibration")
        scenario = from_held_out_scores(dataset, hasattr(self.estimator_, "predict_proba"), method)
        names = None if self.actions is None else list(map(str, self.actions))
        given = DecisionInputs(self.priors, names, self.loss, reject=self.reject, limits=self.limits)
        own_values = read_per_case(per_case, len(truth), *columns_needed(scenario, given))
        if taken := own_values.extras.keys() & dataset.columns.keys():
            raise ScenarioError(f"“{taken.pop()}” is the name of the classifier's own output; rename that column")
        if own_values.extras:
            extras = {name: values[rows] for name, values in own_values.extras.items()}
            scenario = holding_rows(scenario, replace(dataset, **own_values._replace(extras=extras)._asdict()))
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

    def _check_classes(self, labels: Ints, cases: Ints | None) -> None:
        """Raise ScenarioError unless the rows have the classifier's own classes, and two cases or more of each."""
        if len(self.classes_) < 2:
            raise ScenarioError("y holds only one class, and a decision needs two")
        own, given = set(np.asarray(self.estimator_.classes_).tolist()), set(self.classes_.tolist())
        if unknown := given - own:
            raise ScenarioError(f"y has the class “{min(unknown)}”, which the classifier was not fitted to")
        if absent := own - given:
            raise ScenarioError(
                f"the classifier was fitted to the class “{min(absent)}”, but y has no row of it to calibrate on; "
                "add some, for instance by splitting the data with stratify=y"
            )
        if (sizes := _cases_by_class(labels, cases)).min() < 2:
            unit = "sample" if cases is None else "group"
            raise ScenarioError(
                f"“{self._class_names[sizes.argmin()]}” has one {unit}, and calibration needs two or more"
            )

    def _folds(
        self, X: Any, y: np.ndarray, labels: Ints, cases: Ints | None, metadata: Mapping[str, Any]
    ) -> list[tuple[Ints, Ints]]:
        """Return the training rows and the held-out rows of each fold. Raises ScenarioError if they cannot serve."""
        if isinstance(self.cv, int | np.integer | None):
            count = min(5 if self.cv is None else int(self.cv), int(_cases_by_class(labels, cases).min()))
            splitter = StratifiedKFold(count)  # which refuses fewer than two
            if cases is not None:
                splitter = PredefinedSplit(whole_case_folds(cases, labels, count, np.random.default_rng(SEED)))
        else:
            splitter = check_cv(self.cv, y, classifier=True)
        with warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", "The groups parameter is ignored"
            )  # that is an error below, if it matters
            folds = list(splitter.split(X, y, **metadata))
        for training, test in folds:
            if len(np.unique(labels[training])) < len(self.classes_):
                raise ScenarioError("a fold leaves a class with no rows to train on; use stratified folds (cv=)")
            if cases is not None and np.isin(cases[test], cases[training]).any():
                raise ScenarioError(
                    "a fold trains on some rows of a group and scores the others, which flatters the classifier; "
                    "use a number of folds, or StratifiedGroupKFold (cv=)"
                )
        if np.bincount(np.concatenate([test for _, test in folds])).max() > 1:
            raise ScenarioError(
                "the folds hold a row out more than once, which would count it twice; use plain folds (cv=)"
            )
        return folds

    def _held_out_scores(
        self, X: Any, y: np.ndarray, folds: Sequence[tuple[Ints, Ints]], parameters: Mapping[str, Any]
    ) -> tuple[Ints, Floats]:
        """Return the rows that the folds hold out, and their scores as rows × columns. `parameters` go to each fit."""
        scores = []
        for training, test in folds:
            columns = training if get_tags(self).input_tags.pairwise else None
            own_parameters = _check_method_params(X, parameters, training)
            model = self._unfitted().fit(_part(X, training, columns), y[training], **own_parameters)
            scores.append(_scores(model, _part(X, test, columns)))
        return np.concatenate([test for _, test in folds]), np.concatenate(scores)

    def _named(self, scores: Floats) -> dict[str, Floats]:
        names = ["score"] if scores.shape[1] == 1 else [f"score of {name}" for name in self._class_names]
        return dict(zip(names, np.ascontiguousarray(scores.T), strict=True))

    def _decide(self, X: Any, per_case: Any) -> tuple[Decisions, dict[str, Floats]]:
        """Return the decisions, and the columns that they were made from."""
        check_is_fitted(self, "scenario_")
        rule, scores = self._rule, _scores(self.estimator_, X)
        columns = self._named(scores) | read_per_case(per_case, len(scores), rule.per_case, rule.group_columns).extras
        decisions = decide_columns(rule, columns, len(scores))
        if unknown := np.count_nonzero(decisions._chosen == UNKNOWN_LOSS):
            raise ScenarioError(
                f"the losses of {unknown:,} of the cases cannot be worked out, as when a value of per_case is missing"
            )
        return decisions, columns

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
        check_is_fitted(self, "scenario_")
        scores, model = _scores(self.estimator_, X), self._rule.model
        without_losses = Rule(model, Policy(Losses.of_matrix(1 - np.eye(len(model.classes)))))
        return decide_columns(without_losses, self._named(scores), len(scores)).posteriors

    def predict(self, X: Any, per_case: Any = None) -> np.ndarray:
        """Return each case's action.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The cases.
        per_case : DataFrame or dict of columns, optional
            As for `fit`.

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
        decisions, _ = self._decide(X, per_case)
        own = self.classes_ if self.actions is None else np.array(list(self.actions), object)
        is_own = (decisions._chosen >= 0) & (decisions._chosen < len(own))
        if self.scenario_.reject is None and is_own.all():
            return own[decisions._chosen]
        return np.where(is_own, own.astype(object)[np.where(is_own, decisions._chosen, 0)], decisions.actions)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, per_case: Any = None) -> float:
        """Return minus the mean loss, so that `GridSearchCV` seeks the cheapest model.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The cases.
        y : array-like of shape (n_samples,)
            Their true classes.
        sample_weight : array-like of shape (n_samples,), optional
            How many cases each row stands for.
        per_case : DataFrame or dict of columns, optional
            As for `fit`. Each case is charged its own loss.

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
            return float(accuracy_score(y, self.predict(X, per_case), sample_weight=sample_weight))
        decisions, columns = self._decide(X, per_case)
        actions, truth = decisions._chosen, column_or_1d(y)
        if not np.isin(truth, self.classes_).all() or actions.min() < 0:
            raise ScenarioError("some cases have a class that was not fitted, or get no action")
        losses = self._rule.policy.losses.incurred(np.searchsorted(self.classes_, truth), actions, columns)
        return -float(np.average(losses, weights=checked_weights(sample_weight, truth)))


def _cases_by_class(labels: Ints, cases: Ints | None) -> Ints:
    """Count the groups that have a row in each class, or the rows if there are no groups."""
    return np.bincount(labels if cases is None else np.unique([labels, cases], axis=1)[0])


def _part(X: Any, rows: Ints, columns: Ints | None) -> Any:
    """Return some rows of the cases and, if they are a matrix of kernels or distances, some of its columns."""
    part = _safe_indexing(X, rows)
    return part if columns is None else _safe_indexing(part, columns, axis=1)


def _scores(model: Any, X: Any) -> Floats:
    """Return a fitted classifier's scores, as rows × columns: one column for two classes, or one for each of more."""
    scores = np.asarray(
        model.predict_proba(X) if hasattr(model, "predict_proba") else model.decision_function(X), float
    )
    return scores.reshape(len(scores), -1)[:, -1:] if len(model.classes_) == 2 else scores
