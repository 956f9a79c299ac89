"""Tabulates a logistic model's odds ratios, and says what their intervals mean."""

import math
from functools import partial

from msgspec import UNSET

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, Grid, Heading, Paragraph, folded_if
from bayesdec_gui.display.formats import number
from bayesdec_gui.model.likelihoods.logistic import ErrorMethod, LogisticModel
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.coefficients.result import Coefficient, logistic_model_of, odds_table
from bayesdec_gui.util.words import join_words

_MOST_UNFOLDED = 20
_PENALISED = "The fit is penalised, which pulls the odds ratios towards 1."
_INTERVALS: dict[ErrorMethod, str] = {
    "wald": "The fit has no penalty. The intervals and P values are Wald's.",
    "robust": "The fit has no penalty. The intervals and P values use robust (sandwich) standard errors, which allow "
    "for sampling weights and for rows of the same case.",
    "penalised": f"{_PENALISED} The intervals are approximate credible intervals, with the penalty as the prior. For "
    "the usual confidence intervals, fit logistic regression by maximum likelihood (ML).",
}


def coefficient_blocks(analysis: Analysis) -> list[Block]:
    """Return a logistic model's odds ratios under a heading, or nothing if the scenario has no such model."""
    if (model := logistic_model_of(analysis)) is None:
        return []
    rows = len(model.terms) * (len(analysis.scenario.classes) - 1)
    table = folded_if(rows > _MOST_UNFOLDED, f"All {rows:,} odds ratios", partial(_table_blocks, analysis, model))
    return [Heading("Odds ratios"), *table]


def _table_blocks(analysis: Analysis, model: LogisticModel) -> list[Block]:
    table = odds_table(analysis, model)
    first, is_by_class = table.by_class[0][0], len(table.by_class) > 1
    rows: list[list[str]] = []
    for intercept, coefficients in zip(table.intercepts, table.by_class, strict=True):
        own = [
            [_term_text(each), _ratio_text(each), number(each.coefficient, 4), _p_text(each)] for each in coefficients
        ]
        own.append(["Intercept", "", number(intercept, 4), ""])
        rows += [[coefficients[0].of, *row] for row in own] if is_by_class else own
    kind = "credible interval" if first.p_value is UNSET else "CI"
    ratio = f"Odds ratio against {first.against}" if is_by_class else f"Odds ratio for {first.of}"
    ratio += "" if first.odds_ratio_interval is UNSET else f" (95% {kind})"
    header = [*["Class"] * is_by_class, "Predictor", ratio, "Coefficient", "P"]
    if first.p_value is UNSET:
        header, rows = header[:-1], [row[:-1] for row in rows]
    notes = ["Each is adjusted for the other predictors." * (len(model.names) > 1)]
    notes += [_interval_note(analysis.scenario, model), floor_text(model)]
    grid = Grid(rows, header, text_columns=1 + is_by_class, name="coefficients")
    return [grid, Paragraph(" ".join(filter(None, notes)), quiet=True)]


def _term_text(each: Coefficient) -> str:
    return f"{each.name}, per {each.per}" if each.reference is UNSET else f"{each.name} (reference: {each.reference})"


def _ratio_text(each: Coefficient) -> str:
    """Format an odds ratio and its interval with two decimals, or as many more as tell them from 1 and from 0."""
    ends = [] if each.odds_ratio_interval is UNSET else list(each.odds_ratio_interval)
    reach = max(abs(x - 1) for x in (each.odds_ratio, *ends))
    decimals = min(1 - math.floor(math.log10(reach)), 9) if 0 < reach < 0.1 else 2
    ratio, *texts = (f"{x:.{decimals}f}" if 0.1 <= x < 100 else number(x, 3) for x in (each.odds_ratio, *ends))
    return f"{ratio} ({' to '.join(texts)})" if texts else ratio


def _p_text(each: Coefficient) -> str:
    if each.p_value is UNSET:
        return ""
    return "<0.001" if each.p_value < 0.001 else f"{each.p_value:.{3 if each.p_value < 0.1 else 2}f}"


def _interval_note(scenario: Scenario, model: LogisticModel) -> str:
    """Say whether the fit was penalised, and what its intervals are or why it has none."""
    if model.is_sampled:
        return f"They come from {len(model.weights)} draws of the posterior, and so depend on its prior."
    if model.errors is None:
        fit = None if scenario.data is None else scenario.data.fit
        is_penalised = fit is not None and (fit.model == "auto" or (fit.estimate != "ml" and fit.prior != "flat"))
        why = "These weights have no standard errors, and so no intervals. A new fit to data gives them."
        return f"{_PENALISED} {why}" if is_penalised else why
    if not model.errors.standard_errors:
        why = "There are no intervals, because the model has too many weights for them."
        return f"{_PENALISED} {why}" if model.errors.method == "penalised" else why
    return _INTERVALS[model.errors.method]


def floor_text(model: LogisticModel) -> str:
    """Say which inputs enter as logarithms and what becomes of a zero, or return "" if none does."""
    if not model.logged:
        return ""
    floors = join_words(list(map(number, model.logged.values())))
    return (
        f"{join_words([f'“{name}”' for name in model.logged])} entered as log₂, with zero or any value below half the "
        f"least positive one taken as that half ({floors})."
    )
