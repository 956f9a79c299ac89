"""The Learn workspace's answer as sentences and tables: the three estimates, and what each would decide."""

import math
from collections.abc import Sequence

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.fitting.mcmc import CORRELATION_TIMES_NEEDED, R_HAT_ALLOWED
from bayesdec_gui.core.learn.adopting import Adoption
from bayesdec_gui.core.learn.compare_estimates import Candidate, EstimateComparison, Estimates, compare_estimates
from bayesdec_gui.core.learn.lessons import ConjugateLesson, RegressionLesson
from bayesdec_gui.core.model.learning_setup import ESTIMATORS, Estimator, Learning, LearningModel, NamedPrior
from bayesdec_gui.core.model.likelihoods.density import Density, parameters
from bayesdec_gui.core.tables.colours import HIGHLIGHT
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.text.document import Block, ColouredName, Grid, Heading, Paragraph
from bayesdec_gui.text.formats import (
    as_sentence,
    entered_text,
    from_log,
    join_words,
    number,
    percent,
    probability,
    to_step,
)
from bayesdec_gui.text.rule import edge_texts, interval_text

ESTIMATES: dict[Estimator, ColouredName] = {
    "ml": ColouredName("ML", 7),
    "map": ColouredName("MAP", HIGHLIGHT),
    "predictive": ColouredName("Bayes", 2),
}
"""The name and colour of each estimate."""
MEANINGS: dict[Estimator, str] = {
    "ml": "ML (maximum likelihood) takes the value under which the cases are likeliest.",
    "map": "MAP (maximum a posteriori) takes the peak of prior × likelihood.",
    "predictive": "Bayes averages over the whole posterior.",
}
TOPICS: dict[LearningModel, str] = {
    "proportion": "a proportion",
    "normal": "a normal class",
    "normal-known-sd": "a normal class of known sd",
    "poisson": "a Poisson rate",
    "linear": "linear regression",
    "logistic": "logistic regression",
}
PRIORS: dict[NamedPrior, str] = {
    "flat": "flat",
    "jeffreys": "Jeffreys",
    "ridge": "Gaussian on the slopes (ridge)",
    "gaussian": "Gaussian on every weight",
    "angle": "flat in the angle",
}
_MOST_CLASSES = 12
_MOST_HELD_VALUES = 8


def cases_text(setup: Learning) -> str:
    """Return the columns' names and the first few cases on one line."""
    cases = (" ".join(map(entered_text, case)) for case in setup.cases[:30])
    separator = ";  " if len(setup.columns) > 1 else ", "
    return f"{', '.join(setup.columns)}: {separator.join(cases)}"


def learning_blocks(analysis: Analysis) -> list[Block]:
    """Describe the scenario's lesson: any warnings, the estimates, their decisions, and the model's details."""
    if isinstance(comparison := compare_estimates(analysis), Unavailable):
        return [Paragraph(as_sentence(f"these cases do not suit the model: {comparison.reason}"))]
    lesson, used = comparison.lesson, comparison.setup.cases_used
    if isinstance(lesson, ConjugateLesson):
        details = _conjugate_blocks(lesson)
    else:
        details = _regression_blocks(comparison, lesson)
    noun = "case" if used == 1 else "cases"
    header = (f"From {used:,} {noun}", "ML", "MAP", "posterior mean", "95% credible interval")
    warnings = [*lesson.remarks, *convergence_warning(comparison)]
    if analysis.scenario.limits:
        warnings.append("The decisions here leave out your limits.")
    sampling = comparison.sampling
    if isinstance(sampling, Pending) and sampling != Pending():  # any but the usual message says why it has stopped
        warnings.insert(0, sampling.message)
    return [
        *map(Paragraph, warnings),
        Grid([_estimates_row(each, comparison.is_exact) for each in comparison.estimates], header),
        *_decision_blocks(comparison),
        *details,
        Paragraph(" ".join(MEANINGS.values()), quiet=True),
    ]


def _estimates_row(estimates: Estimates, is_exact: bool) -> list[str]:
    """Return one parameter's row of the table, with digits to suit the width of its credible interval."""
    interval = estimates.interval
    width = interval[1] - interval[0] if interval else math.inf

    def value_text(value: float | Pending, key: str, is_sampled: bool = False) -> str:
        if isinstance(value, Pending):
            return "…"
        if math.isnan(value):
            return "none"
        if is_sampled:
            return f"≈ {to_step(value, width / 30)}"
        text = max(number(value), to_step(value, width / 100), key=len)
        numerator, denominator = estimates.fractions.get(key, (0.0, 0.0))
        # Halves count as simple, because Jeffreys's prior adds them.
        is_simple = all(float(2 * part).is_integer() and part < 1e5 for part in (numerator, denominator))
        return f"{number(numerator, 7)}/{number(denominator, 7)} = {text}" if denominator > 1 and is_simple else text

    if not interval:
        interval_cell = "…" if isinstance(estimates.mean, Pending) else "none"
    elif is_exact:
        interval_cell = " to ".join(max(number(end, 6), to_step(end, width / 100), key=len) for end in interval)
    else:
        interval_cell = "≈ " + " to ".join(to_step(end, width / 30) for end in interval)
    return [
        estimates.name,
        value_text(estimates.ml, "ml"),
        value_text(estimates.map, "map"),
        value_text(estimates.mean, "mean", is_sampled=not is_exact),
        interval_cell,
    ]


def _prediction_text(lesson: ConjugateLesson, prediction: Density | list[float] | None) -> str:
    """Describe a prediction by its distribution, or by its likeliest outcome."""
    if prediction is None:
        return "none"
    if isinstance(prediction, Density):
        if prediction.support == (0, 0):
            return "always 0"
        values = (f"{name} {number(getattr(prediction, name))}" for name in parameters(type(prediction)))
        return f"{prediction.family().replace('_', ' ')}: {', '.join(values)}"
    highest = max(prediction)
    likeliest = [f"“{name}”" for name, p in zip(lesson.outcomes, prediction, strict=True) if p >= highest * (1 - 1e-12)]
    return f"{join_words(likeliest, 'or')}, with probability {probability(highest, 4)}"


def _conjugate_blocks(lesson: ConjugateLesson) -> list[Block]:
    """Describe each estimate's prediction for the next case, then the posterior and the evidence."""
    rows: list[Sequence[str | ColouredName]] = []
    formulas = []
    for k, name in enumerate(lesson.groups[:_MOST_CLASSES]):
        class_cell = [name] if name else []
        rows += [
            (ESTIMATES[how], *class_cell, _prediction_text(lesson, lesson.prediction(k, how))) for how in ESTIMATORS
        ]
        if lesson.posteriors[k].proper:
            family, values = lesson.posteriors[k].formula
            formula = f"{family}({', '.join(number(value, 6) for value in values)})"
            formulas.append(f"{formula} for “{name}”" if name else formula)
    text = f"The posterior is {join_words(formulas)}. " if formulas else ""
    if (log_evidence := lesson.log_evidence) is None:
        text += "An improper prior gives no evidence p(S)."
    else:
        given = ", given their classes," if lesson.classes else ""
        text += f"The evidence p(S) for these cases in this order{given} is {from_log(log_evidence)}."
    if lesson.setup.model == "normal":
        text += " ML and MAP are peaks over the mean and the variance together."
    return [Heading("The next case"), Grid(rows, text_columns=3), Paragraph(text)]


def convergence_warning(comparison: EstimateComparison) -> list[str]:
    """Return a list of one warning if the sampler has run and has not converged, and otherwise an empty list."""
    if comparison.chains is None or comparison.chains.converged:
        return []
    return [
        f"Warning: the sampler has not converged, so do not trust what is sampled. It needs R̂ of at most "
        f"{R_HAT_ALLOWED}, and chains of {CORRELATION_TIMES_NEEDED} autocorrelation times. Give it more steps."
    ]


def _regression_blocks(comparison: EstimateComparison, lesson: RegressionLesson) -> list[Block]:
    """Explain a regression's prior, and report the sampler's diagnostics."""
    regression, blocks = lesson.regression, list[Block]()
    notes = [f"The weights give the log odds of “{name}”." for name in lesson.classes[:1]]
    if lesson.prior in ("ridge", "gaussian"):
        fit = "the squared error + λ‖w‖²" if regression.noise else "the log loss + λ‖w‖²/2"
        ratio = f"({entered_text(regression.noise or 1.0)} / {entered_text(regression.width)})²"
        notes.append(
            f"This prior is regularisation: MAP minimises {fit}, with λ = {ratio} = "
            f"{number(regression.penalty_strength)}. A wide prior returns to ML."
        )
    elif lesson.is_a_line:
        notes.append("A prior that is flat in the slope is not flat in the angle: it favours steep lines.")
    if notes:
        blocks.append(Paragraph(" ".join(notes)))
    if isinstance(chains := comparison.sampling, Pending):
        return [*blocks, Heading("Sampling"), Paragraph(chains.message, quiet=True)]
    if isinstance(chains, Unavailable):
        return blocks
    rows = [
        (name, to_step(mean, error), number(error, 2), f"{size:,.0f}", f"{r_hat:.3f}")
        for name, mean, error, size, r_hat in zip(
            lesson.names, chains.mean, chains.error, chains.effective_size, chains.r_hat, strict=True
        )
    ]
    header = ("Weight", "sampled mean", "Monte Carlo error", "effective sample size", "R̂")
    method = (
        f"By emcee: {chains.trace.shape[1]} walkers take {comparison.setup.steps:,} steps from the seed "
        f"{comparison.setup.seed}, and the first third is dropped. The effective sample size counts "
        "independent draws that would do as well. R̂ is near 1 when the walkers agree."
    )
    return [*blocks, Heading("Sampling"), Grid(rows, header), Paragraph(method, quiet=True)]


def _thresholds_text(candidate: Candidate) -> str:
    """List a candidate's thresholds. Those far out in the tails are only mentioned."""
    if (line := candidate.line) is None:
        return ""
    texts = edge_texts(line)
    items = [texts[at] for at in candidate.thresholds]
    if n_distant := len(line.thresholds) - len(items):
        items.append("another far out" if n_distant == 1 else "others far out")
    return join_words(items) or "none"


def _decision_blocks(comparison: EstimateComparison) -> list[Block]:
    """Tabulate the action and the thresholds under each estimate, and say what adopting one would change."""
    if isinstance(adoption := comparison.adoption, Unavailable):
        return [Paragraph(adoption.reason, quiet=True)]
    candidates = list(comparison.candidates.values())
    has_thresholds = any(each.line is not None for each in candidates)
    observed = candidates[0].scenario.observation if candidates else {}
    where = join_words([f"{name} = {entered_text(value)}" for name, value in observed.items()])
    header = ["Decision by", f"action at {where}" if where else "action, with nothing observed"]
    if has_thresholds:
        header.append(f"thresholds on {adoption.variables[0]}")
    rows = [_decision_row(comparison, how, has_thresholds) for how in ESTIMATES]
    blocks: list[Block] = [Grid(rows, (*header, "P(it is best)"), text_columns=2)]
    if has_thresholds and (held := candidates[0].slicer.held):
        values = join_words([f"{name} = {entered_text(value)}" for name, value in held.items()][:_MOST_HELD_VALUES])
        ellipsis = "…" if len(held) > _MOST_HELD_VALUES else ""
        blocks.append(Paragraph(f"These thresholds hold where {values}{ellipsis}.", quiet=True))
    return [*blocks, *_band_blocks(comparison), Paragraph(_adoption_text(comparison), quiet=True)]


def _decision_row(comparison: EstimateComparison, how: Estimator, has_thresholds: bool) -> Sequence[str | ColouredName]:
    """Return an estimate's name, its action, its thresholds if they have a column, and P(that action is best)."""
    name, candidate = ESTIMATES[how], comparison.candidate(how)
    if not isinstance(candidate, Candidate):
        status = "…" if isinstance(candidate, Pending) else "no estimate"
        return (name, status, "", "") if has_thresholds else (name, status, "")
    if comparison.is_in_use(candidate):
        name = ColouredName(f"{name.text}, in the tables", name.colour_id)
    case, best_action_probabilities = candidate.case, comparison.best_action_probabilities
    action = "impossible" if case.impossible else candidate.policy.actions[case.action]
    chance = (
        ""
        if best_action_probabilities is None or case.impossible
        else _chance_text(float(best_action_probabilities[case.action]))
    )
    return (name, action, _thresholds_text(candidate), chance) if has_thresholds else (name, action, chance)


def _chance_text(share: float) -> str:
    if share > 0.99:
        return "> 99%"
    if share < 0.01:
        return "< 1%"
    return f"≈ {round(100 * share)}%"


def _band_blocks(comparison: EstimateComparison) -> list[Block]:
    """Tabulate the 95% credible band of each threshold of the Bayesian rule."""
    bayes, bands = comparison.candidates.get("predictive"), comparison.bands
    if bayes is None or (line := bayes.line) is None or bands == {}:
        return []
    texts = edge_texts(line)
    intervals = {} if isinstance(bands, Pending) else bands
    rows = [(texts[at], f"≈ {interval_text(line, intervals[at])}" if intervals else "…") for at in bayes.thresholds]
    note = f"From the rules of {comparison.analysis.effort.posterior_rules:,} posterior draws."
    if any(math.isinf(end) for each in intervals.values() for end in each):
        note += " ∞ means that some have no such threshold."
    return [Grid(rows, ("Bayes threshold", "95% credible band")), Paragraph(note, quiet=True)]


def _adoption_text(comparison: EstimateComparison) -> str:
    """Say what adopting an estimate would change in the scenario, and explain the column "P(it is best)"."""
    adoption = comparison.adoption
    assert isinstance(adoption, Adoption)
    if adoption.starts_afresh:
        classes = join_words([f"“{name}”" for name in adoption.classes[:_MOST_CLASSES]])
        change = f"The cases are not of the scenario's classes, so using an estimate starts afresh, with {classes}."
    else:
        parts = ["the priors"] if adoption.learns_priors else []
        parts += [f"the likelihood of {name}" for name in adoption.variables[:4]]
        if adoption.stores_cases_as_data and adoption.scenario.data is not None:
            parts.append("the pasted rows")
        change = f"Using an estimate sets {join_words(parts)}."
        if adoption.variables and adoption.kept_features:
            change += " Any other feature stays, independent of it."
    if comparison.setup.model == "linear":
        change += " ML and MAP take one slope as certain."
    if comparison.best_action_probabilities is None:
        return change
    return (
        f"{change} P(it is best) is the posterior probability that you would take that action if you knew the "
        f"parameters; its standard error is at most {percent(round(comparison.probability_standard_error, 3))}."
    )
