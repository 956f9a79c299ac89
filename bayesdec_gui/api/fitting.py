"""The public functions that make a scenario from data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from bayesdec_gui.api.arguments import (
    Data,
    Payoffs,
    as_label,
    as_names,
    opened_table,
    prior_as_stored,
    table_spec_of,
    warn,
)
from bayesdec_gui.model.calibrations.score_scale import Scale
from bayesdec_gui.model.converting import converted
from bayesdec_gui.model.data_spec import Divisor, FitOptions, ModelName, WeightKind
from bayesdec_gui.model.learning_setup import Estimator, NamedPrior
from bayesdec_gui.model.likelihoods.scores import Method
from bayesdec_gui.model.scenario import Scenario, held_rows, holding_rows
from bayesdec_gui.util.arrays import SEED
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Unavailable
from bayesdec_gui.util.progress import report_progress

if TYPE_CHECKING:
    from bayesdec_gui.files.readers.importing import RowOptions


def fit(
    data: Data,
    label: str,
    features: str | Sequence[str] | None = None,
    *,
    model: ModelName | None = None,
    categories: Sequence[str] = (),
    log: str | Sequence[str] = (),
    family: str = "normal",
    components: int = 2,
    divisor: Divisor = "n",
    shrinkage: float = 0.0,
    positive: object = None,
    estimate: Estimator = "ml",
    prior: NamedPrior | ArrayLike | None = None,
    width: float = 1.0,
    seed: int = SEED,
    steps: int = FitOptions().steps,
    complete_rows: bool = False,
    order: Sequence[str] | Sequence[Sequence[str]] | None = None,
    weight: str | None = None,
    weights_are: WeightKind | None = None,
    case: str | None = None,
    priors: Mapping[Any, float] | ArrayLike | None = None,
    actions: Sequence[str] | None = None,
    loss: Payoffs | None = None,
    utility: Payoffs | None = None,
    reject: float | str | Mapping[str, Any] | None = None,
    constants: Mapping[str, Any] | None = None,
    limits: Sequence[Mapping[str, Any]] | None = None,
    **reading: Any,
) -> Scenario:
    """Fit priors and likelihoods to labelled cases, and return them as a scenario.

    Parameters
    ----------
    data : path, dict of columns or DataFrame
        The cases. The scenario keeps them in memory. A saved file keeps the rule, and never the rows.
    label : str
        The column of true classes.
    features : str or sequence of str, optional
        The columns to fit. By default, every other column but identifiers, such as row numbers and codes.
    model : {"auto", "qda", "lda", "naive", "logistic"}, optional
        "auto" chooses among regularised models by cross-validation, and the others are the textbook estimates. The
        default is "auto", unless `family` or `estimate` needs "naive", or `shrinkage` or `divisor` needs "qda".
    categories : sequence of str
        Columns of numbers that are only codes for categories.
    log : str or sequence of str
        Skewed columns that enter a logistic model as their logarithms, which makes "logistic" the default model. Their
        odds ratios are per doubling, and new cases give the raw value. Zero, or anything below half the least positive
        value, counts as that half. A column with a negative value is refused.
    family : str, default "normal"
        The distribution of each number under naive Bayes, such as "gamma" or "mixture".
    components : int, default 2
        The number of normals in a mixture.
    divisor : {"n", "n-1"}, default "n"
        The divisor of a variance. "n" gives the maximum-likelihood estimate.
    shrinkage : float, default 0
        How far, from 0 to 1, each class's covariance or table row moves towards the pooled one.
    positive : optional
        The label of the positive class, if there are two.
    estimate : {"ml", "map", "predictive"}, default "ml"
        Maximum likelihood, the posterior's mode, or the posterior predictive distribution.
    prior : str or array-like, optional
        The prior of the parameters for "map" and "predictive": a name such as "jeffreys", or its numbers.
    width : float, default 1
        The standard deviation of the prior of a logistic model's weights.
    seed, steps : int
        The seed and the length of the chains that sample a logistic model's posterior.
    complete_rows : bool, default False
        Whether to leave out every row with a missing value or no label. By default every row counts, though the
        model "logistic" is fitted to the complete ones.
    order : sequence of str, or several of them, optional
        Ratings from the lowest to the highest. A column that holds them is read as the numbers 1, 2, 3…
    weight : str, optional
        The column that says how many cases each row stands for.
    weights_are : {"counts", "sampling"}, optional
        Whether a weight counts that many cases, or only undoes a sampling scheme and so narrows no interval. By default
        it is worked out from the weights.
    case : str, optional
        The column that says which rows are the same patient or customer, or "none". By default it is an identifier
        that repeats. Folds, intervals and confidences count cases, and not rows.
    priors : dict or array-like, optional
        The prior of each class, by its label or in the classes' order. Classes that a dict leaves out share the rest.
    actions : sequence of str, optional
        The names of the actions. By default there is one for each class.
    loss, utility : dict or array-like, optional
        A row for each class, by its label or in the classes' order, with a number or a formula for each action. A name
        in a formula that is not among `constants` is a column of the data. The default is zero-one loss.
    reject : float, str or dict, optional
        The loss of leaving a case undecided, as a number or a formula, which adds the action "reject". A dict is as for
        `Scenario`.
    constants, limits : optional
        As for `Scenario`.
    **reading
        How to read a file, where the guess is wrong: `sheet`, `header`, `separator`, `decimal`, `encoding` and
        `missing`. Columns in memory take only `decimal` and `missing`.

    Returns
    -------
    Scenario
        It has the labels as classes, their frequencies as priors, and an action for each class. Its notes say what
        was chosen, left out or assumed.

    Raises
    ------
    ScenarioError
        If the data cannot be read or fitted. The message names the column or the row.

    Warns
    -----
    UserWarning
        If a column or a row is left out, or if a feature alone gives away the label.

    Examples
    --------
    Two classes with equal variances and the means 2 and 6 are cut half way:

    >>> import bayesdec_gui as bd
    >>> birds = {"species": ["wren", "wren", "robin", "robin"], "length": [1.0, 3.0, 5.0, 7.0]}
    >>> scenario = bd.fit(birds, "species")
    >>> round(bd.evaluate(scenario).to_dict()["thresholds"][0]["at"], 6)
    4.0
    """
    from bayesdec_gui.editing.edits.decision_inputs import DecisionInputs, with_decision_inputs
    from bayesdec_gui.files.readers.importing import fit_table

    default = "qda" if shrinkage or divisor != "n" else "auto"
    if family != "normal" or estimate != "ml":
        default = "naive"
    if logged := as_names(log):
        default = "logistic"
    how = {
        "model": model or default,
        "family": family,
        "components": components,
        "divisor": divisor,
        "shrinkage": shrinkage,
    }
    how |= {"estimate": estimate, "prior": prior_as_stored(prior), "width": width, "seed": seed, "steps": steps}
    how |= {"complete_rows": complete_rows, "log": logged}
    fit_options, columns = converted(how, FitOptions, "fit"), None if features is None else as_names(features)
    with opened_table(data, table_spec_of(data, reading, order), [str(label), *(columns or ())]) as table:
        choices = columns, as_names(categories), fit_options, as_label(positive)
        scenario = fit_table(
            table, str(label), *choices, report_progress, options=_row_options(weight, weights_are, case)
        )
    warn(_remarks_on_rows(scenario))
    given = DecisionInputs(priors, actions, loss, utility, reject, constants, limits)
    return _finished(with_decision_inputs(scenario, given))


def _row_options(weight: str | None, weights_are: WeightKind | None, case: str | None) -> RowOptions:
    from bayesdec_gui.files.readers.importing import RowOptions

    kind = converted(weights_are, WeightKind | None, "weights_are")
    if kind is not None and weight is None:
        raise ScenarioError("name the column of weights (weight=), or do not say what they are (weights_are=)")
    return RowOptions((), as_label(weight), kind and kind == "sampling", as_label(case))


def _remarks_on_rows(scenario: Scenario) -> Sequence[str]:
    rows = held_rows(scenario)
    return () if rows is None else rows.remarks


def _finished(scenario: Scenario) -> Scenario:
    """Return the scenario with the columns that its losses use, and with any limits solved on them.

    Raises ScenarioError at a bad cell in such a column.
    """
    from bayesdec_gui.files.data import deferred_rows
    from bayesdec_gui.files.rule_store import solved

    if isinstance(rows := deferred_rows(scenario).get(), Unavailable):
        raise ScenarioError(rows.reason)
    return solved(holding_rows(scenario, rows)) if scenario.limits else holding_rows(scenario, rows)


def scores(
    data: Data,
    label: str,
    score: str | Sequence[str] | None = None,
    positive: object = None,
    *,
    scale: Scale | None = None,
    calibration: Method | None = None,
    lower: bool = False,
    covariates: str | Sequence[str] = (),
    categories: str | Sequence[str] = (),
    cuts: float | Sequence[float] | None = None,
    complete_rows: bool = False,
    order: Sequence[str] | Sequence[Sequence[str]] | None = None,
    weight: str | None = None,
    weights_are: WeightKind | None = None,
    case: str | None = None,
    priors: Mapping[Any, float] | ArrayLike | None = None,
    actions: Sequence[str] | None = None,
    loss: Payoffs | None = None,
    utility: Payoffs | None = None,
    reject: float | str | Mapping[str, Any] | None = None,
    constants: Mapping[str, Any] | None = None,
    limits: Sequence[Mapping[str, Any]] | None = None,
    **reading: Any,
) -> Scenario:
    """Turn a classifier's scores, or a marker, into a scenario with calibrated posteriors.

    Parameters
    ----------
    data : path, dict of columns or DataFrame
        The cases. The scenario keeps them in memory. A saved file keeps the rule, and never the rows.
    label : str
        The column of true classes.
    score : str or sequence of str, optional
        One column for two classes, or one for each class. By default, the columns that are named after the classes.
    positive : optional
        The label of the class that a single score speaks for.
    scale : {"any", "probability", "log-probability", "logit"}, optional
        What the scores are. By default it is worked out from their values.
    calibration : {"smooth", "isotonic", "logistic", "temperature", "none"}, optional
        How scores become posteriors. By default it is "smooth" for two classes. For more it is "temperature", unless
        cross-validation says that this does not help.
    lower : bool, default False
        Whether the positive class has the lower scores.
    covariates : str or sequence of str
        Other columns that the score may have ignored, such as an amount or a segment. Each adds a smooth curve, or an
        offset for each category, to the log odds of two classes. The score's scale and direction follow from the data.
    categories : str or sequence of str
        Covariates whose numbers are only codes for categories.
    cuts : float or sequence of float, optional
        Cuts of your own on the score, which are then the rule. A score at a cut gets the action above. `actions` run
        from the negative end of the score. Without them, each end gets its class, and a grey zone is left undecided.
    complete_rows : bool, default False
        Whether to leave out every row with no score or no label. By default the rule learns what a missing score
        means, and a row with no label counts by its posteriors.
    order : sequence of str, or several of them, optional
        Ratings from the lowest to the highest. A column that holds them is read as the numbers 1, 2, 3…
    weight : str, optional
        The column that says how many cases each row stands for.
    weights_are : {"counts", "sampling"}, optional
        Whether a weight counts that many cases, or only undoes a sampling scheme and so narrows no interval. By default
        it is worked out from the weights.
    case : str, optional
        The column that says which rows are the same patient or customer, or "none". By default it is an identifier
        that repeats. Folds, intervals and confidences count cases, and not rows.
    priors : dict or array-like, optional
        The prior of each class, by its label or in the classes' order. Classes that a dict leaves out share the rest.
    actions : sequence of str, optional
        The names of the actions. By default there is one for each class.
    loss, utility : dict or array-like, optional
        A row for each class, by its label or in the classes' order, with a number or a formula for each action. A name
        in a formula that is not among `constants` is a column of the data. The default is zero-one loss.
    reject : float, str or dict, optional
        The loss of leaving a case undecided, as a number or a formula, which adds the action "reject". A dict is as for
        `Scenario`.
    constants, limits : optional
        As for `Scenario`.
    **reading
        How to read a file, where the guess is wrong: `sheet`, `header`, `separator`, `decimal`, `encoding` and
        `missing`. Columns in memory take only `decimal` and `missing`.

    Returns
    -------
    Scenario
        It has the labels as classes, their frequencies as priors, and an action for each class.

    Raises
    ------
    ScenarioError
        If the data cannot be read, or the scores cannot be matched to the classes.

    Warns
    -----
    UserWarning
        If the scores run the wrong way, so that the AUC is below 0.5, or if a column or a row is left out.

    Examples
    --------
    Three of the four pairs of a fraud and a good payment are in the right order:

    >>> import bayesdec_gui as bd
    >>> payments = {"truth": ["good", "good", "fraud", "fraud"], "score": [0.1, 0.6, 0.4, 0.9]}
    >>> scenario = bd.scores(payments, "truth", "score", positive="fraud")
    >>> bd.evaluate(scenario).to_dict()["evaluation"]["auc"]
    0.75
    """
    from bayesdec_gui.analysis.analysis import Analysis
    from bayesdec_gui.editing.edits.decision_inputs import DecisionInputs, with_decision_inputs
    from bayesdec_gui.files.readers.importing import score_table
    from bayesdec_gui.fitting.scenarios import ScoreOptions
    from bayesdec_gui.topics.inputs.text import backwards_warning

    choices = {"scale": scale, "calibration": calibration, "lower": lower, "complete_rows": complete_rows}
    others = {"covariates": as_names(covariates), "categories": as_names(categories)}
    how, options = converted(choices | others, ScoreOptions, "scores"), _row_options(weight, weights_are, case)
    named = [str(label), *as_names(score), *how.covariates, *how.categories]
    with opened_table(data, table_spec_of(data, reading, order), named) as table:
        scenario = score_table(table, str(label), as_names(score), as_label(positive), how, report_progress, options)
    warn([backwards_warning(Analysis(scenario)), *_remarks_on_rows(scenario)])
    given = DecisionInputs(priors, actions, loss, utility, reject, constants, limits, cuts)
    return _finished(with_decision_inputs(scenario, given))
