"""Builds a first scenario from labelled rows: priors from their counts, a guess for each class, and zero-one loss."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.gaps import rows_despite_gaps
from bayesdec_gui.fitting.calibration import calibrate, calibrate_if_it_helps, covering, guess_scale
from bayesdec_gui.fitting.cautions import cautions_on_fit, left_out_remarks
from bayesdec_gui.fitting.choice_text import choice_remark
from bayesdec_gui.fitting.choosing import choose_and_fit
from bayesdec_gui.fitting.class_models import at_mix_of, fit_features, rows_for_fit, rows_for_priors
from bayesdec_gui.fitting.missing_labels import with_estimated_labels
from bayesdec_gui.model.aligned_data import ranking_of
from bayesdec_gui.model.calibrations.methods import METHODS
from bayesdec_gui.model.calibrations.score_scale import Scale
from bayesdec_gui.model.data_spec import DataSpec, FitOptions, RowsCounted, TableSpec
from bayesdec_gui.model.learning_setup import default_prior
from bayesdec_gui.model.likelihoods.features import Feature, Table
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.model.likelihoods.scores import Method, Scores
from bayesdec_gui.model.prior_origin import PriorOrigin
from bayesdec_gui.model.scenario import Scenario, holding_rows
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import LARGEST, ScenarioError
from bayesdec_gui.util.numerals import rounded_outwards
from bayesdec_gui.util.progress import Progress, ignore_progress, staying_at
from bayesdec_gui.util.ranking import Ranking


@dataclass(frozen=True)
class ScoreOptions:
    """Holds the options for reading a classifier's scores. An option that is None is chosen to suit the scores."""

    scale: Scale | None = None
    calibration: Method | None = None
    lower: bool = False
    """Whether it is a lower score that speaks for the positive class."""
    allows_separation: bool = False
    """Whether scores that separate the classes get a very steep calibration, and are not refused."""
    complete_rows: bool = False
    """Whether to leave out each row that has no score or no label, rather than count it."""
    covariates: tuple[str, ...] = ()
    """Other columns to calibrate a single score with. Its scale and its direction then follow from the data."""
    categories: tuple[str, ...] = ()
    """Covariates to read as categories, even if they hold numbers."""

    @property
    def rows(self) -> RowsCounted:
        """Which rows count."""
        return "complete" if self.complete_rows else "all"


def from_measurements(
    table_spec: TableSpec,
    label: str,
    rows: Dataset,
    ignored: tuple[str, ...],
    fit_options: FitOptions,
    positive: str | None,
    progress: Progress,
) -> Scenario:
    """Fit a model of each class to the rows, and return it as a scenario that holds them.

    A column that never varies is left out. The rows' remarks say what was left out, and the notes what was chosen.
    """
    dataset = rows_despite_gaps(rows, fit_options.needs_complete_rows).without_classes(ignored)
    counted: RowsCounted = "complete" if fit_options.complete_rows else "all"
    if len(dataset.classes) < 2:
        raise ScenarioError(
            f"every label in “{label}” is “{dataset.classes[0]}”, and a decision needs two classes; "
            "check which column holds them (label=)"
        )
    useless = [name for name, x in dataset.columns.items() if not np.fmin.reduce(x) < np.fmax.reduce(x)]
    cautions = left_out_remarks(dict.fromkeys(useless, "it is the same in every row"))
    if fit_options.has_covariates and (score := next(iter(dataset.columns))) in useless:
        raise ScenarioError(f"the score “{score}” is the same in every row")
    if len(useless) == len(dataset.columns):
        raise ScenarioError("no column but the label varies, so there is nothing to fit")
    # A gap in a column that is left out no longer costs its row, just as when the file is read again.
    rows, scored = rows.without_columns(useless), None
    if fit_options.has_covariates:  # the positive class comes last, as it does with a score alone
        scored = sorted(dataset.classes, key=lambda name: name == positive)
    rows = with_estimated_labels(rows, scored, staying_at(progress, 0), fit_options.has_covariates)
    everyone = rows_despite_gaps(rows, fit_options.needs_complete_rows, keep_gaps=counted == "all").without_classes(
        ignored
    )
    everyone = everyone.with_classes(scored or everyone.classes)
    fitted_rows = rows_for_fit(everyone, fit_options)
    dataset = fitted_rows.labelled
    if fit_options.shrinkage and fit_options.family != "normal" and not dataset.outcomes:
        raise ScenarioError(
            f"shrinkage is for normal classes and for categories, and does nothing to a {fit_options.family}"
        )
    if fit_options.model == "auto":
        choice = choose_and_fit(fitted_rows, progress)
        features, remarks = at_mix_of(everyone, fitted_rows, choice.features), [choice_remark(choice)]
    else:
        features, remarks = fit_features(everyone, fit_options, progress), []
    cautions += cautions_on_fit(label, dataset, features, fit_options)
    if len(dataset) < (total := len(rows.labelled)) / 2 and fit_options.needs_complete_rows and not ignored:
        cautions.append(f"Only {len(dataset):,} of the {total:,} rows are complete, and the fit leaves out the others.")
    remarks += [
        f"Class “{name}” has only one case." for name, n in zip(dataset.classes, dataset.counts, strict=True) if n == 1
    ]
    if fit_options.shrinkage:
        remarks.append(f"The estimates are regularised, with a shrinkage of {fit_options.shrinkage:g}.")
    if fit_options.estimate != "ml":
        remarks.append(_remark_on_prior(fit_options, has_categories=bool(dataset.outcomes)))
    if fit_options.family == "binomial":
        remarks.append("Each binomial's n is the largest count in its column.")
    if tables_with_zeros := [
        each.name for each in features if isinstance(each, Table) and not np.all(each.likelihoods)
    ]:
        names = ", ".join(f"“{name}”" for name in tables_with_zeros[:3])
        if len(tables_with_zeros) > 3:
            names += f" or {len(tables_with_zeros) - 3} more"
        remarks.append(f"An outcome of {names} that a class never showed rules it out; shrinkage would soften that.")
    if fit_options.has_covariates:
        cautions += _remarks_on_extrapolation(everyone.columns[next(iter(everyone.columns))], everyone)
    elif dataset.has_gaps:
        remarks.append(
            f"Some values are missing, so the model is fitted {_way_with_gaps(dataset, features, fit_options)}."
        )
    rows = replace(rows, remarks=(*rows.remarks, *cautions))
    mix = rows_for_priors(everyone, fit_options)
    return _new_scenario(table_spec, label, rows, mix, ignored, features, fit_options, positive, remarks, counted)


def _way_with_gaps(dataset: Dataset, features: Sequence[Feature], fit_options: FitOptions) -> str:
    """Return a phrase on how these features were fitted to rows that lack some values."""
    first = features[0]
    if isinstance(first, LogisticModel):
        return "with each at its mean, given the rest of its row"
    if not isinstance(first, Gaussian) or not any(np.isnan(dataset.columns[name]).any() for name in first.names):
        return "one feature at a time, from those that are there"
    # The default does without EM where that would not settle.
    return "from those that are there" if fit_options.model == "auto" else "by EM, from those that are there"


def _remark_on_prior(fit_options: FitOptions, has_categories: bool) -> str:
    """Return the sentence that says which Bayesian estimate was fitted, and under which prior."""
    kind = "MAP" if fit_options.estimate == "map" else "posterior predictive"
    prior = fit_options.prior or default_prior("logistic" if fit_options.model == "logistic" else fit_options.family)
    if has_categories and fit_options.prior is None:
        prior_text = "the default priors"
    elif isinstance(prior, str):
        prior_text = f"the prior “{prior}”"
    else:
        prior_text = "an informative prior"
    if prior in ("ridge", "gaussian"):
        prior_text += f" of width {fit_options.width:g}"
    return f"These are {kind} estimates, under {prior_text}."


def from_scores(
    table_spec: TableSpec,
    label: str,
    rows: Dataset,
    dataset: Dataset,
    ignored: tuple[str, ...],
    positive: int,
    options: ScoreOptions,
    progress: Progress,
) -> Scenario:
    """Build a scenario whose one feature is a classifier's scores, calibrated on the data.

    `rows` are as they were read, and `dataset` holds those that count. It has one column of scores, or one for each
    class in their order. With two classes, `positive` is the position of the one that the score is for.
    """
    names, remarks = tuple(dataset.columns), []
    is_binary, several_columns = len(dataset.classes) == 2, len(names) > 1
    scored = dataset.with_values(complete_only=True)
    values = np.array(list(scored.columns.values())) if several_columns else scored.columns[names[0]][None]
    if options.lower and several_columns:
        raise ScenarioError("only a single column of scores can run downwards")
    if several_columns and options.scale is None and values.min() >= 0 and np.abs(values.sum(axis=0) - 100).max() < 2:
        raise ScenarioError(
            "the scores look like percentages; write them as 0.25 or 25%, or name their scale as logit (scale=)"
        )
    scale = options.scale or ("any" if options.lower else guess_scale(values))
    _check_on_scale(values, names, scale)
    method = options.calibration or ("smooth" if is_binary and dataset.counts.all() else "none")
    if not dataset.counts.all():
        absent = ", ".join(f"“{name}”" for name, n in zip(dataset.classes, dataset.counts, strict=True) if not n)
        caution = f"The data hold no case of {absent}, so its prior is 0 until you set it."
        rows = replace(rows, remarks=(*rows.remarks, caution))
    if scale == "any" and not METHODS[method].is_fitted:
        raise ScenarioError(
            f"“{names[0]}” is not all between 0 and 1. To take it as it is, name its scale (scale=): "
            "log-probability or logit"
        )
    if several_columns and scale == "probability" and np.abs(values.sum(axis=0) - 1).max() > 0.02:
        remarks.append("Some rows of probabilities do not sum to 1, and are rescaled.")
    # The priors that scores assume must be above 0, so a class with no rows counts as one of average size.
    counts = scored.labelled.counts
    counts = np.where(counts > 0, counts, counts[counts > 0].mean())
    priors = tuple((counts / counts.sum()).tolist())
    feature = Scores(names, priors, scale, positive=positive, lower=options.lower, clip=_largest_logit(values, scale))
    feature = covering(feature, dataset)
    if is_binary:
        ranking = ranking_of(feature, dataset, names)
        feature = msgspec.structs.replace(feature, span=_plot_range(feature, ranking))
        if scored.unlabelled_rows:  # a copy of the rows would have to be sorted again
            cautions = _remarks_on_extrapolation(feature.score(scored.columns), scored)
            rows = replace(rows, remarks=(*rows.remarks, *cautions))
    if options.calibration is None and not is_binary and dataset.counts.all():
        feature, remark = calibrate_if_it_helps(feature, dataset, progress)
        remarks.append(remark)
    else:
        feature = calibrate(feature, method, dataset, progress, strict=not options.allows_separation)
    return _new_scenario(table_spec, label, rows, dataset, ignored, (feature,), None, None, remarks, options.rows)


def _remarks_on_extrapolation(scores: Floats, rows: Dataset) -> list[str]:
    """Return a sentence if most of the unlabelled rows lie beyond every labelled score."""
    known, copies = (scores[each & ~np.isnan(scores)] for each in (rows.is_labelled, ~rows.is_labelled))
    if not len(known) or not len(copies):
        return []
    if (share := np.mean((copies < known.min()) | (copies > known.max()))) <= 0.5:
        return []
    return [
        f"Of the rows with no label, {share:.0%} lie beyond every labelled score. Their classes are extrapolated, and "
        "may be off by more than any interval shows; label a random sample of them."
    ]


def from_held_out_scores(dataset: Dataset, are_probabilities: bool, method: Method | None) -> Scenario:
    """Build a scenario from a classifier's out-of-fold scores, which are logits unless they `are_probabilities`."""
    options = ScoreOptions("probability" if are_probabilities else "logit", method, allows_separation=True)
    return from_scores(TableSpec(), "class", dataset, dataset, (), 1, options, ignore_progress)


def _check_on_scale(values: Floats, names: Sequence[str], scale: Scale) -> None:
    """Raise ScenarioError if a score in `values` (columns × cases) is impossible on this scale."""
    low, high = {"probability": (0, 1 + 1e-9), "log-probability": (-np.inf, 1e-9)}.get(scale, (-np.inf, np.inf))
    for name, column in zip(names, values, strict=True):
        for extreme in (column.min(), column.max()):
            if not low <= extreme <= high:
                raise ScenarioError(f"“{name}” holds {extreme:.15g}, which is not a {scale}; check the scale (scale=)")
    if len(names) > 1 and scale == "probability" and not values.any(axis=0).all():
        raise ScenarioError("a row gives every class a probability of 0")


def _largest_logit(values: Floats, scale: Scale) -> float | None:
    """Return the logit at which to clip probabilities of exactly 0 or 1, or None if there are none.

    Such a probability was rounded. It is taken to be half as far from certainty as the most extreme other one, or as
    0.01 is if that is nearer.
    """
    if scale == "log-probability" and values.min() <= -LARGEST:
        return _largest_logit(np.exp(values), "probability")
    if scale != "probability" or (values.min() > 0 and values.max() < 1):
        return None
    between = values[(values > 0) & (values < 1)]
    return math.log(2) - math.log(min(between.min(initial=0.01), 1 - between.max(initial=0.99)))


def _plot_range(feature: Scores, ranking: Ranking) -> tuple[float, float]:
    """Return the range of scores to plot: all of them, less any tail so long that it would dwarf the rest."""
    if feature.axis_scale == "probability":
        return 0.0, 1.0
    by_class = [each.values for each in ranking.by_class if len(each.values)]
    levels = np.array([0, 0.05, 0.95, 1])
    quantiles = np.array([values[(levels * (len(values) - 1)).round().astype(int)] for values in by_class])
    quantiles = np.where(np.abs(quantiles) < LARGEST, quantiles, 0.0)
    low, high = quantiles[:, 1].min(), quantiles[:, 2].max()
    # Each tail may be at most as long as the range between the 5% and 95% quantiles.
    low, high = max(quantiles.min(), 2 * low - high), min(quantiles.max(), 2 * high - low)
    low, high = sorted(feature.sign * float(end) for end in (low, high))
    return rounded_outwards(*((low, high) if low < high else (low - max(1, abs(low)), high + max(1, abs(high)))))


def _new_scenario(
    table_spec: TableSpec,
    label: str,
    rows: Dataset,
    dataset: Dataset,
    ignored: tuple[str, ...],
    features: tuple[Feature, ...],
    fit_options: FitOptions | None,
    positive: str | None,
    remarks: list[str],
    counted: RowsCounted,
) -> Scenario:
    """Return a scenario with these features, the class shares of `dataset` as priors, and zero-one loss."""
    data_spec = DataSpec(
        **msgspec.structs.asdict(table_spec),
        label=label,
        sampled=rows.sampled,
        case=rows.case_column,
        rows=counted,
        labels=dataset.classes,
        ignored=ignored,
        columns=tuple(dataset.columns),
        categories=tuple(dataset.outcomes),
        fit=fit_options,
        remarks=" ".join([*rows.remarks, *remarks]),
    ).fitted_on(rows)
    scenario = Scenario(
        notes=data_spec.remarks,
        classes=dataset.classes,
        priors=tuple(dataset.class_shares.tolist()),
        prior_cases=None if fit_options is None else float(dataset.independent_sizes.sum()),
        prior_origin=PriorOrigin("counted", tuple(dataset.class_shares.tolist())),
        features=features,
        actions=tuple(f"say {name}" for name in dataset.classes),
        loss=tuple(map(tuple, 1 - np.eye(len(dataset.classes)))),
        positive=positive,
        data=data_spec,
    )
    return holding_rows(scenario, rows)
