"""Writes the log-likelihoods of each kind of feature as expressions, up to a term that the classes share."""

import math
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from bayesdec_gui.core.model.likelihoods.features import Distribution, Feature, Values
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian, MultivariateNormal
from bayesdec_gui.core.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.core.model.likelihoods.scores import Isotonic, Logistic, Scores, Temperature
from bayesdec_gui.io.rules.densities import log_density
from bayesdec_gui.io.rules.language import LEAST_EXPONENT, RULED_OUT, Language

MOST_VARIABLES_WITH_GAPS = 5
"""The largest Gaussian for which each pattern of missing values is written out."""
_TOLERANCE = 1e-9  # by which a probability may pass 1, as in `Scores`


def log_likelihoods(code: Language, feature: Feature, inputs: Mapping[str, str]) -> list[str]:
    """Return an expression for each class. It is 0 where the feature is missing, which marginalises it."""
    values = [inputs[each.name] for each in feature.variables]
    if isinstance(feature, Gaussian):
        return _gaussian(code, feature, values)
    is_missing = code.any_of(list(map(code.is_missing, values)))
    if isinstance(feature, Distribution):
        # A missing value is replaced, since a mixture's parts are worked out whether or not they are needed.
        x = code.let("value", code.case([(is_missing, code.number(0))], values[0]))
        logs = [log_density(code, density, x) for density in feature.per_class]
    elif isinstance(feature, Values):
        edges = (np.arange(len(feature.outcomes)) + 0.5).tolist()
        logs = [code.by_step(values[0], edges, list(map(code.log, (*row, 0.0)))) for row in feature.likelihoods]
    elif isinstance(feature, LogisticModel):
        logs = _logistic(code, feature, values, is_missing)
    else:
        assert isinstance(feature, Scores)
        logs = _scores(code, feature, values, is_missing)
    return [code.case([(is_missing, code.number(0))], each) for each in logs]


def _gaussian(code: Language, feature: Gaussian, values: Sequence[str]) -> list[str]:
    gaps = list(map(code.is_missing, values))

    def over_present(normal: MultivariateNormal) -> str:
        if (general := code.log_normal_with_gaps(values, normal)) is not None:
            return general
        complete = _log_normal(code, normal, values, range(len(values)))
        if len(values) > MOST_VARIABLES_WITH_GAPS:
            return code.case([(code.all_of(gaps), code.number(0))], complete)
        # With the most gaps first, each pattern needs to name only its gaps.
        patterns = sorted(product((True, False), repeat=len(values)), key=sum, reverse=True)[:-1]
        branches = [
            (
                code.all_of([gap for gap, is_gap in zip(gaps, pattern, strict=True) if is_gap]),
                _log_normal(code, normal, values, [j for j, is_gap in enumerate(pattern) if not is_gap]),
            )
            for pattern in patterns
        ]
        return code.case(branches, complete)

    if needs_complete_rows(feature) and code.log_normal_with_gaps(values, feature.per_class[0].normals[0]) is None:
        code.give_no_action_if(f"({code.any_of(gaps)} and not {code.all_of(gaps)})")
    return [
        code.log_sum(
            [
                f"({code.log(share)} + {over_present(normal)})"
                for share, normal in zip(model.shares, model.normals, strict=True)
            ]
        )
        for model in feature.per_class
    ]


def needs_complete_rows(feature: Feature) -> bool:
    """Return whether a feature has too many patterns of missing values to write each one out."""
    return isinstance(feature, Gaussian) and len(feature.names) > MOST_VARIABLES_WITH_GAPS


def _log_normal(code: Language, normal: MultivariateNormal, values: Sequence[str], axes: Sequence[int]) -> str:
    """Return the log density of a normal's marginal over these axes, without its power of 2π."""
    if not axes:
        return code.number(0)
    sds = np.array(normal.sds)[axes]
    factor = np.linalg.cholesky(np.array(normal.correlations)[np.ix_(axes, axes)])
    whitening = np.linalg.inv(factor) / sds
    offsets = [f"({values[j]} - {code.number(normal.mean[j])})" for j in axes]
    squares = [
        code.call("pow", code.sum([f"{code.number(row[j])} * {offsets[j]}" for j in range(i + 1)]), code.number(2))
        for i, row in enumerate(whitening)
    ]
    constant = -np.log(np.diagonal(factor) * sds).sum()
    return f"({code.number(constant)} - {code.sum(squares)} / {code.number(2)})"


def _logistic(code: Language, feature: LogisticModel, values: Sequence[str], is_missing: str) -> list[str]:
    n, terms = code.number, []
    for variable, x in zip(feature.variables, values, strict=True):
        indicators = [code.case([(code.equal(x, n(i)), n(1))], n(0)) for i in range(1, len(variable.outcomes))]
        terms += indicators if variable.outcomes else [x]
        if variable.outcomes:
            code.give_no_action_if(code.equal(x, n(len(variable.outcomes))))
    predictors = [
        code.sum([n(intercept), *(f"{n(slope)} * {term}" for slope, term in zip(slopes, terms, strict=True))])
        for intercept, *slopes in feature.draws.tolist()
    ]
    predictors = [code.let("log_odds", code.case([(is_missing, n(0))], each)) for each in predictors]
    if len(predictors) == 1:  # min(±z, 0) is the log of the sigmoid of ±z, but for a term that the classes share
        logs = [code.call("min", f"{sign}{predictors[0]}", n(0)) for sign in ("", "-")]
    else:  # the mean of the posteriors under each draw of the weights
        exponents = [
            [code.call("min", f"{sign}{each}", n(-LEAST_EXPONENT)) for each in predictors] for sign in ("-", "")
        ]
        logs = [code.call("log", code.sum([f"{n(1)} / ({n(1)} + {code.exp(e)})" for e in row])) for row in exponents]
    return [f"({each} - {code.log(prior)})" for each, prior in zip(logs, feature.priors, strict=True)]


def score_of(code: Language, feature: Scores, values: Sequence[str], is_missing: str) -> str:
    """Return the one number that ranks a case of two classes, or 0 if it is missing."""
    score = values[0]
    if len(values) > 1:
        logs = _log_scores(code, feature, values, is_missing)
        score = f"{logs[feature.positive]} - {logs[1 - feature.positive]}"
    return code.let("score", code.case([(is_missing, code.number(0))], score))


def _log_scores(code: Language, feature: Scores, values: Sequence[str], is_missing: str) -> list[str]:
    """Return each of several columns of scores on a logarithmic scale, or 0 if any is missing."""
    n, logs = code.number, list(values)
    if feature.scale == "probability":
        is_off_scale = [f"{x} < {n(0)} or {x} > {n(1 + _TOLERANCE)}" for x in values]
        is_impossible = code.any_of([*is_off_scale, code.all_of([code.equal(x, n(0)) for x in values])])
        code.give_no_action_if(f"(not {is_missing} and {is_impossible})")
        logs = [code.case([(f"{x} <= {n(0)}", n(RULED_OUT))], code.call("log", x)) for x in values]
    return [code.let("log_score", code.case([(is_missing, n(0))], each)) for each in logs]


def _log_odds(code: Language, feature: Scores, x: str) -> str:
    """Return the log odds that a score states, before calibration."""
    n = code.number
    if feature.axis_scale == "probability":
        code.give_no_action_if(f"({x} < {n(0)} or {x} > {n(1 + _TOLERANCE)})")
        ends = [(f"{x} <= {n(0)}", n(RULED_OUT)), (f"{x} >= {n(1)}", n(-RULED_OUT))]
        return code.let("log_odds", code.case(ends, code.call("log", f"{x} / ({n(1)} - {x})")))
    if feature.axis_scale == "log-probability":
        code.give_no_action_if(f"{x} > {n(_TOLERANCE)}")
        near_1 = [(f"{x} >= {n(0)}", n(-RULED_OUT)), (f"{x} > {n(-1e-8)}", f"-{code.call('log', f'-{x}')}")]
        return code.let("log_odds", code.case(near_1, f"{x} - {code.call('log', f'{n(1)} - {code.exp(x)}')}"))
    return x


def _scores(code: Language, feature: Scores, values: Sequence[str], is_missing: str) -> list[str]:
    n, calibration = code.number, feature.calibration
    if isinstance(calibration, Isotonic):
        score = score_of(code, feature, values, is_missing)
        return [code.by_step(score, calibration.cuts, list(map(code.log, row))) for row in calibration.shares.tolist()]
    if len(feature.priors) == 2:
        log_odds = _log_odds(code, feature, score_of(code, feature, values, is_missing))
        logits = [code.call("min", f"{'' if k == feature.positive else '-'}{log_odds}", n(0)) for k in range(2)]
    else:
        logs = _log_scores(code, feature, values, is_missing)
        top = code.let("top_score", code.call("max", *logs))
        logits = [f"({each} - {top})" for each in logs]
    if math.isfinite(feature.max_logit):
        logits = [code.call("max", each, n(-feature.max_logit)) for each in logits]
    slope, offsets = 1.0, -np.log(feature.priors)
    if isinstance(calibration, Temperature):
        slope, offsets = 1 / calibration.temperature, offsets + calibration.biases
    elif isinstance(calibration, Logistic):
        slope = calibration.slope
        offsets[feature.positive] += calibration.intercept
    return [f"({n(slope)} * {each} + {n(offset)})" for each, offset in zip(logits, offsets.tolist(), strict=True)]
