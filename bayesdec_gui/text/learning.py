"""The three estimates side by side, and what each would decide."""

import math
from collections.abc import Sequence

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.fitting.mcmc import LENGTHS_NEEDED, R_HAT_ALLOWED
from bayesdec_gui.core.learn.adopting import Adoption
from bayesdec_gui.core.learn.compare_estimates import Candidate, EstimateComparison, Estimates, compare_estimates
from bayesdec_gui.core.learn.lessons import ConjugateLesson, RegressionLesson
from bayesdec_gui.core.model.learning_setup import ESTIMATORS, Estimator, Learning, NamedPrior, Topic
from bayesdec_gui.core.model.likelihoods.density import Density, parameters
from bayesdec_gui.core.tables.inks import ADDED
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.text.document import Block, Grid, Heading, Keyed, Paragraph
from bayesdec_gui.text.formats import entered, from_log, listed, number, percent, probability, sentence, to_step
from bayesdec_gui.text.rule import edge_texts, interval_text

ESTIMATES: dict[Estimator, Keyed] = {"ml": Keyed("ML", 7), "map": Keyed("MAP", ADDED), "predictive": Keyed("Bayes", 2)}
MEANINGS: dict[Estimator, str] = {
    "ml": "ML (maximum likelihood) takes the value under which the cases are likeliest.",
    "map": "MAP (maximum a posteriori) takes the peak of prior × likelihood.",
    "predictive": "Bayes averages over the whole posterior.",
}
TOPICS: dict[Topic, str] = {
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
_MOST_ROWS = 12


def cases_text(setup: Learning) -> str:
    """The first few, as a reminder."""
    cases = (" ".join(map(entered, case)) for case in setup.cases[:30])
    return f"{', '.join(setup.columns)}: {(';  ' if setup.columns[1:] else ', ').join(cases)}"


def learning_blocks(analysis: Analysis) -> list[Block]:
    if isinstance(comparison := compare_estimates(analysis), Unavailable):
        return [Paragraph(sentence(f"these cases do not suit the model: {comparison.reason}"))]
    lesson, used = comparison.lesson, comparison.setup.used
    details = _conjugate(lesson) if isinstance(lesson, ConjugateLesson) else _regression(comparison, lesson)
    header = (f"From {used:,} case{'s' * (used != 1)}", "ML", "MAP", "posterior mean", "95% credible interval")
    sampling = comparison.sampling
    is_halted = isinstance(sampling, Pending) and sampling != Pending()  # its message then says why
    return [
        *([Paragraph(sampling.message)] if isinstance(sampling, Pending) and is_halted else []),
        *map(Paragraph, [*lesson.remarks, *convergence_warning(comparison)]),
        Grid([_row(each, comparison.is_exact) for each in comparison.estimates], header),
        *_decision(comparison),
        *details,
        Paragraph(" ".join(MEANINGS.values()), quiet=True),
    ]


def _row(each: Estimates, exact: bool) -> list[str]:
    width = each.interval[1] - each.interval[0] if each.interval else math.inf

    def shown(value: float | Pending, key: str, sampled: bool = False) -> str:
        if isinstance(value, Pending):
            return "…"
        if math.isnan(value):
            return "none"
        if sampled:
            return f"≈ {to_step(value, width / 30)}"
        text = max(number(value), to_step(value, width / 100), key=len)
        top, bottom = each.fractions.get(key, (0.0, 0.0))
        is_plain = bottom > 1 and all(float(2 * part).is_integer() and part < 1e5 for part in (top, bottom))
        return f"{number(top, 7)}/{number(bottom, 7)} = {text}" if is_plain else text

    ends = [
        max(number(end, 6), to_step(end, width / 100), key=len) if exact else to_step(end, width / 30)
        for end in each.interval or ()
    ]
    interval = "≈ " * (not exact) + " to ".join(ends) if ends else "…" if isinstance(each.mean, Pending) else "none"
    return [each.name, shown(each.ml, "ml"), shown(each.map, "map"), shown(each.mean, "mean", not exact), interval]


def _prediction(lesson: ConjugateLesson, found: Density | list[float] | None) -> str:
    if found is None:
        return "none"
    if isinstance(found, Density) and found.support == (0, 0):
        return "always 0"
    if isinstance(found, Density):
        values = (f"{name} {number(getattr(found, name))}" for name in parameters(type(found)))
        return f"{found.family().replace('_', ' ')}: {', '.join(values)}"
    best = [name for name, p in zip(lesson.outcomes, found, strict=True) if p >= max(found) * (1 - 1e-12)]
    return f"{listed([f'“{name}”' for name in best], 'or')}, with probability {probability(max(found), 4)}"


def _conjugate(lesson: ConjugateLesson) -> list[Block]:
    groups = list(enumerate(lesson.groups))[:_MOST_ROWS]
    rows: list[Sequence[str | Keyed]] = [
        (ESTIMATES[how], *[name] * bool(name), _prediction(lesson, lesson.prediction(k, how)))
        for k, name in groups
        for how in ESTIMATORS
    ]
    formulas = [
        f"{family}({', '.join(number(value, 6) for value in values)})" + f" for “{name}”" * bool(name)
        for k, name in groups
        for family, values in [lesson.posteriors[k].formula] * lesson.posteriors[k].proper
    ]
    evidence = "An improper prior gives no evidence p(S)."
    if (log_evidence := lesson.log_evidence) is not None:
        given = ", given their classes," * bool(lesson.classes)
        evidence = f"The evidence p(S) for these cases in this order{given} is {from_log(log_evidence)}."
    posterior = f"The posterior is {listed(formulas)}. " * bool(formulas)
    joint = " ML and MAP are peaks over the mean and the variance together." * (lesson.setup.model == "normal")
    return [Heading("The next case"), Grid(rows, text_columns=3), Paragraph(posterior + evidence + joint)]


def convergence_warning(comparison: EstimateComparison) -> list[str]:
    if comparison.chains is None or comparison.chains.converged:
        return []
    return [
        f"Warning: the sampler has not converged, so do not trust what is sampled. It needs R̂ of at most "
        f"{R_HAT_ALLOWED}, and chains of {LENGTHS_NEEDED} autocorrelation times. Give it more steps."
    ]


def _regression(comparison: EstimateComparison, lesson: RegressionLesson) -> list[Block]:
    regression, blocks = lesson.regression, list[Block]()
    notes = [f"The weights give the log odds of “{name}”." for name in lesson.classes[:1]]
    if lesson.prior in ("ridge", "gaussian"):
        fit = "the squared error + λ‖w‖²" if regression.noise else "the log loss + λ‖w‖²/2"
        ratio = f"({entered(regression.noise or 1.0)} / {entered(regression.width)})²"
        notes.append(
            f"This prior is regularisation: MAP minimises {fit}, with λ = {ratio} = {number(regression.strength)}. "
            "A wide prior returns to ML."
        )
    elif lesson.is_a_line:
        notes.append("A prior that is flat in the slope is not flat in the angle: it favours steep lines.")
    blocks += [Paragraph(" ".join(notes))] * bool(notes)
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
        f"By emcee: {chains.walk.shape[1]} walkers take {comparison.setup.steps:,} steps from the seed "
        f"{comparison.setup.seed}, and the first third is dropped. The effective sample size counts "
        "independent draws that would do as well. R̂ is near 1 when the walkers agree."
    )
    return [*blocks, Heading("Sampling"), Grid(rows, header), Paragraph(method, quiet=True)]


def _cuts(candidate: Candidate) -> str:
    if (line := candidate.line) is None:
        return ""
    texts, far = edge_texts(line), len(line.thresholds) - len(candidate.thresholds)
    return (
        listed(
            [
                *(texts[at] for at in candidate.thresholds),
                *["another far out" if far == 1 else "others far out"] * bool(far),
            ]
        )
        or "none"
    )


def _decision(comparison: EstimateComparison) -> list[Block]:
    if isinstance(adoption := comparison.adoption, Unavailable):
        return [Paragraph(adoption.reason, quiet=True)]
    chances, rows = comparison.chances, list[Sequence[str | Keyed]]()
    has_cuts = any(each.line is not None for each in comparison.candidates.values())
    for how, name in ESTIMATES.items():
        if not isinstance(found := comparison.candidate(how), Candidate):
            rows.append((name, "…" if isinstance(found, Pending) else "no estimate", *[""] * (1 + has_cuts)))
            continue
        case = found.case
        action = "impossible" if case.impossible else found.policy.actions[case.action]
        chance = "" if chances is None or case.impossible else _chance(float(chances[case.action]))
        rows.append(
            (
                Keyed(name.text + ", in the tables" * comparison.is_in_use(found), name.ink),
                action,
                *[_cuts(found)] * has_cuts,
                chance,
            )
        )
    observed = next((each.scenario.observation for each in comparison.candidates.values()), {})
    where = listed([f"{name} = {entered(value)}" for name, value in observed.items()])
    cuts = [f"thresholds on {name}" for name in adoption.variables[:has_cuts]]
    header = ("Decision by", f"action at {where}" if where else "action, with nothing observed", *cuts, "P(it is best)")
    held = next((each.slicer.held for each in comparison.candidates.values()), {}) if has_cuts else {}
    others = listed([f"{name} = {entered(value)}" for name, value in held.items()][:8])
    holding = [Paragraph(f"These thresholds hold where {others}{'…' * (len(held) > 8)}.", quiet=True)] * bool(held)
    return [
        Grid(rows, header, text_columns=2),
        *holding,
        *_bands(comparison),
        Paragraph(_consequences(comparison), quiet=True),
    ]


def _chance(share: float) -> str:
    return "> 99%" if share > 0.99 else "< 1%" if share < 0.01 else f"≈ {round(100 * share)}%"


def _bands(comparison: EstimateComparison) -> list[Block]:
    bayes, bands = comparison.candidates.get("predictive"), comparison.bands
    if bayes is None or (line := bayes.line) is None or bands == {}:
        return []
    texts, known = edge_texts(line), {} if isinstance(bands, Pending) else bands
    rows = [(texts[at], f"≈ {interval_text(line, known[at])}" if known else "…") for at in bayes.thresholds]
    gone = any(math.isinf(end) for each in known.values() for end in each)
    note = (
        f"From the rules of {comparison.analysis.effort.posterior_rules:,} posterior draws."
        + " ∞ means that some have no such threshold." * gone
    )
    return [Grid(rows, ("Bayes threshold", "95% credible band")), Paragraph(note, quiet=True)]


def _consequences(comparison: EstimateComparison) -> str:
    adoption = comparison.adoption
    assert isinstance(adoption, Adoption)
    if adoption.starts_afresh:
        classes = listed([f"“{name}”" for name in adoption.classes[:_MOST_ROWS]])
        change = f"The cases are not of the scenario's classes, so using an estimate starts afresh, with {classes}."
    else:
        parts = ["the priors"] * adoption.learns_priors + [f"the likelihood of {n}" for n in adoption.variables[:4]]
        parts += ["the pasted rows"] * (adoption.keeps_its_cases and adoption.scenario.data is not None)
        change = f"Using an estimate sets {listed(parts)}."
        change += " Any other feature stays, independent of it." * bool(adoption.variables and adoption.others)
    if comparison.setup.model == "linear":
        change += " ML and MAP take one slope as certain."
    if comparison.chances is None:
        return change
    return (
        f"{change} P(it is best) is the posterior probability that you would take that action if you knew the "
        f"parameters; its standard error is at most {percent(round(comparison.chance_error, 3))}."
    )
