"""The Learn workspace's answer as sentences and tables: the three estimates, and how far to trust them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.lesson import is_only_a_lesson
from bayesdec_gui.display.document import Block, ColouredName, Fold, Grid, Paragraph
from bayesdec_gui.display.formats import entered_text, from_log, number, probability, to_step
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.fitting.mcmc import CORRELATION_TIMES_NEEDED, R_HAT_ALLOWED
from bayesdec_gui.model.learning_setup import ESTIMATORS, Estimator, Learning, LearningModel, NamedPrior
from bayesdec_gui.model.likelihoods.density import Density, parameters
from bayesdec_gui.topics.learn.estimates import Estimate, Learnt, learnt_in, setup_in
from bayesdec_gui.topics.learn.lessons import ConjugateLesson, Lesson, RegressionLesson
from bayesdec_gui.topics.learn.setup_edits import is_a_sample
from bayesdec_gui.topics.learn.text.decisions import ESTIMATES, MOST_CLASSES, decision_blocks
from bayesdec_gui.topics.learn.text.losses import every_target_blocks, loss_blocks
from bayesdec_gui.topics.learn.text.posterior import posterior_blocks
from bayesdec_gui.util.deferred import WORKING
from bayesdec_gui.util.wilson import Z_95
from bayesdec_gui.util.words import join_words

MEANINGS: dict[Estimator, str] = {
    "ml": "ML (maximum likelihood) is the value under which the cases are likeliest.",
    "map": "MAP (maximum a posteriori) is the peak of prior × likelihood.",
    "predictive": "Bayes averages over the whole posterior.",
}
TOPICS: dict[LearningModel, str] = {
    "proportion": "a proportion",
    "normal": "a normal's mean and sd",
    "normal-known-sd": "a normal's mean, with its sd known",
    "poisson": "a Poisson rate",
    "linear": "linear regression",
    "logistic": "logistic regression",
    "stated": "a stated distribution",
}
PRIORS: dict[NamedPrior, str] = {
    "flat": "flat",
    "jeffreys": "Jeffreys",
    "ridge": "Gaussian on the slopes (ridge)",
    "gaussian": "Gaussian on every weight",
    "angle": "flat in the angle",
}
UNSUITABLE = "these cases do not suit the model: "
NOT_SAMPLED = "An improper posterior cannot be sampled."
_MOST_TALLIED = 6


def cases_text(setup: Learning) -> str:
    """Summarise the cases on one line: how often each occurs if they are of few kinds, and otherwise the first few."""
    counts = Counter(" ".join(map(entered_text, case)) for case in setup.cases)
    if len(counts) <= _MOST_TALLIED and len(counts) < len(setup.cases):
        if len(setup.columns) == 1 and setup.model == "proportion":
            counts.update(dict.fromkeys(setup.outcomes, 0))
        listed = [f"{count:,} × “{case}”" for case, count in counts.items()]
    else:
        listed = [" ".join(map(entered_text, case)) for case in setup.cases[:30]] + ["…"] * (len(setup.cases) > 30)
    return f"{', '.join(setup.columns)}: {';  '.join(listed)}"


def origin_text(analysis: Analysis) -> str:
    """Return a sentence that says where the lesson's cases come from, or "" if the user gave them."""
    setup = setup_in(analysis)
    if setup.is_stated:
        return ""
    if setup.simulated:
        return "Simulated cases, not your data."
    if is_a_sample(setup):
        return "These cases are made up, as an example."
    if setup.from_data is None:
        return ""
    if analysis.data is None:
        return "The cases are rows of the data, which are not at hand."
    taken, rows = len(setup.cases), analysis.data.dataset.row_count
    weights = " Each counts once, whatever its weight." if analysis.data.dataset.labelled.weights is not None else ""
    if taken == rows:
        return f"The cases are all {rows:,} rows of the data.{weights}"
    why = ", picked at random" if taken == setup.from_data.most else ": the others lack a value"
    return f"The cases are only {taken:,} of the data's {rows:,} rows{why}.{weights}"


@when_ready(if_none=UNSUITABLE)
def learning_blocks(analysis: Analysis) -> list[Block]:
    """Describe the scenario's lesson in full: the posterior, the estimates, any decisions, and the details."""
    if setup_in(analysis).is_stated:
        return [*posterior_blocks(analysis), *(every_target_blocks(analysis) or loss_blocks(analysis))]
    learnt = learnt_in(analysis)
    answer, *estimates = estimate_blocks(learnt, learnt.lesson.main_parameter)
    origin = [Paragraph(text)] if (text := origin_text(analysis)) else []
    blocks = [*posterior_blocks(analysis), answer, *origin, *warning_blocks(analysis), *estimates]
    if not is_only_a_lesson(analysis.scenario):
        blocks += decision_blocks(analysis)
    if isinstance(learnt.lesson, ConjugateLesson):
        return [*blocks, *prediction_blocks(learnt.lesson), *every_target_blocks(analysis)]
    return [*blocks, *prior_blocks(learnt), *sampler_blocks(learnt), *every_target_blocks(analysis)]


@when_ready(if_none=UNSUITABLE)
def main_estimate_blocks(analysis: Analysis) -> list[Block]:
    """Say what the cases show of the main parameter, and tabulate every estimate."""
    learnt = learnt_in(analysis)
    return estimate_blocks(learnt, learnt.lesson.main_parameter)


def warning_blocks(analysis: Analysis) -> list[Block]:
    """Warn of estimates that are extreme or missing, and of a poor sampling."""
    if setup_in(analysis).is_stated:
        return []
    learnt = learnt_in(analysis)
    halted = "" if learnt.waiting == WORKING else learnt.waiting  # any but the usual message says why it has stopped
    return [Paragraph(text) for text in (halted, *learnt.remarks) if text]


def estimate_blocks(learnt: Learnt, position: int) -> list[Block]:
    """Say what the cases show of the parameter at `position`, and tabulate every estimate."""
    lesson, main, used = learnt.lesson, learnt.estimates[position], learnt.lesson.setup.cases_used
    cases = f"{used:,} {'case' if used == 1 else 'cases'}"
    if main.interval is None:
        verdict = "is being worked out" if learnt.awaits_posterior else "has no interval yet"
    else:
        low, high = (to_step(end, (main.interval.high - main.interval.low) / 10) for end in main.interval)
        verdict = f"is between {low} and {high}, with a probability of {'' if lesson.is_exact else 'about '}95%"
        if isinstance(lesson, RegressionLesson) and lesson.is_noise_guessed:
            verdict += f", but only if the noise's sd is {number(lesson.sds[0])}, which is a guess"
    subject = _subject(main)
    if isinstance(lesson, ConjugateLesson) and lesson.classes and not lesson.outcomes:
        subject = f"for “{lesson.column}”, {subject}"
    rows = [
        _estimate_row(learnt, each, lesson.parameters[i].fractions if isinstance(lesson, ConjugateLesson) else {})
        for i, each in enumerate(learnt.estimates)
    ]
    if learnt.noise is not None:
        rows.append(_estimate_row(learnt, learnt.noise, {}))
    return [
        Paragraph(f"From {cases} and the prior, {subject} {verdict}.", strong=True),
        Grid(rows, ("", "ML", "MAP", "posterior mean", "95% credible interval")),
        Paragraph(f"{MEANINGS['ml']} {MEANINGS['map']}", quiet=True),
    ]


def _subject(estimate: Estimate) -> str:
    return estimate.parameter if estimate.parameter.startswith("P(") else f"the {estimate.parameter}"


def _estimate_row(learnt: Learnt, estimate: Estimate, fractions: Mapping[str, tuple[float, float]]) -> list[str]:
    """Return one parameter's row of the table, with digits to suit the width of its credible interval."""
    interval, is_exact = estimate.interval, learnt.lesson.is_exact
    width = interval.high - interval.low if interval else math.inf

    def value_text(value: float, key: str, is_sampled: bool = False) -> str:
        if math.isnan(value):
            return "none"
        if is_sampled:
            return f"≈ {to_step(value, width / 30)}"
        text = max(number(value), to_step(value, width / 100), key=len)
        numerator, denominator = fractions.get(key, (0.0, 0.0))
        # Halves count as simple, because Jeffreys's prior adds them.
        is_simple = all(float(2 * part).is_integer() and part < 1e5 for part in (numerator, denominator))
        return f"{number(numerator, 7)}/{number(denominator, 7)} = {text}" if denominator > 1 and is_simple else text

    if not interval:
        interval_cell = "…" if learnt.awaits_posterior else "none"
    elif is_exact and estimate is not learnt.noise:
        interval_cell = " to ".join(max(number(end), to_step(end, width / 100), key=len) for end in interval)
    else:
        interval_cell = "≈ " + " to ".join(to_step(end, width / 30) for end in interval)
    return [
        estimate.parameter,
        value_text(estimate.ml, "ml"),
        value_text(estimate.map, "map"),
        "…" if learnt.awaits_posterior else value_text(estimate.mean, "mean", is_sampled=not is_exact),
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
    each = "each " if len(likeliest) > 1 else ""
    return f"{join_words(likeliest, 'or')}, {each}with probability {probability(highest, 4)}"


def prediction_blocks(lesson: Lesson) -> list[Block]:
    """Describe each estimate's prediction for the next case, and then the evidence."""
    assert isinstance(lesson, ConjugateLesson)
    rows: list[Sequence[str | ColouredName]] = []
    for k, name in enumerate(lesson.groups[:MOST_CLASSES]):
        class_cell = [name] if name else []
        rows += [
            (ESTIMATES[how], *class_cell, _prediction_text(lesson, lesson.prediction(k, how))) for how in ESTIMATORS
        ]
    if (log_evidence := lesson.log_evidence) is None:
        text = "The cases have no marginal likelihood, because this prior is improper: its area is infinite."
    else:
        given = ", given their classes," if lesson.classes else ""
        text = f"The marginal likelihood (evidence) of these cases in this order{given} is {from_log(log_evidence)}."
    if lesson.setup.model == "normal":
        text += " ML and MAP are peaks over the mean and the variance together."
    if len(lesson.groups) > MOST_CLASSES:
        text += f" The table has the first {MOST_CLASSES} of the {len(lesson.groups):,} classes."
    whose = f" of “{lesson.groups[0]}”" if lesson.classes else ""
    prediction = lesson.prediction(0, "predictive")
    answer = f"Averaging over the whole posterior, the next case{whose} "
    if prediction is None:
        answer += "cannot be predicted yet."
    elif isinstance(prediction, Density):
        low, high = (number(end, 3) for end in prediction.quantiles(np.array([-Z_95, Z_95])))
        answer += f"falls from {low} to {high}, with a probability of {'at least ' if prediction.counts else ''}95%."
    else:
        answer += f"is most likely {_prediction_text(lesson, prediction)}."
    return [Paragraph(answer, strong=True), Grid(rows, text_columns=3), Fold("The evidence", lambda: [Paragraph(text)])]


def prior_blocks(learnt: Learnt) -> list[Block]:
    """Say how far the prior moves the main estimate, and what a regression's prior amounts to."""
    lesson, main = learnt.lesson, learnt.estimates[learnt.lesson.main_parameter]
    subject = _subject(main)
    if math.isnan(main.ml) or math.isnan(main.map):
        answer = f"There is no {'ML' if math.isnan(main.ml) else 'MAP'} estimate of {subject} to compare with."
    elif number(main.ml) == number(main.map):
        answer = f"This prior leaves {subject} where the cases alone put it: ML and MAP are both {number(main.ml)}."
    else:
        answer = f"The prior moves {subject} from {number(main.ml)} (ML) to {number(main.map)} (MAP)."
    blocks: list[Block] = [Paragraph(answer, strong=True)]
    if not isinstance(lesson, RegressionLesson):
        return [*blocks, Paragraph("The more cases there are, the less the prior matters.")]
    regression = lesson.regression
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
    return [*blocks, *map(Paragraph, notes)]


def sampler_blocks(learnt: Learnt) -> list[Block]:
    """Say whether a regression's sampler has converged, and tabulate its diagnostics."""
    if (chains := learnt.chains) is None:
        return [Paragraph(learnt.waiting or NOT_SAMPLED, quiet=True)]
    setup = learnt.lesson.setup
    verdict = "has converged, so its draws can be trusted" if chains.converged else "has not converged"
    rows = [
        (
            each.parameter,
            to_step(sampled.mean, sampled.monte_carlo_error),
            number(sampled.monte_carlo_error, 2),
            f"{sampled.effective_sample_size:,.0f}",
            f"{sampled.r_hat:.3f}",
        )
        for each in learnt.estimates
        if (sampled := each.sampling)
    ]
    header = ("Weight", "sampled mean", "Monte Carlo error", "effective sample size", "R-hat")
    method = (
        f"The sampler (emcee) runs {chains.trace.shape[1]} random walks of {setup.steps:,} steps over the "
        f"posterior, from the seed {setup.seed}, and drops the first third. The effective sample size is "
        "how many independent draws would do as well. R-hat is near 1 when the walks agree. Converged means an R-hat "
        f"of at most {R_HAT_ALLOWED}, and {CORRELATION_TIMES_NEEDED} effective draws from each walk."
    )
    return [Paragraph(f"The sampler {verdict}.", strong=True), Grid(rows, header), Paragraph(method, quiet=True)]
