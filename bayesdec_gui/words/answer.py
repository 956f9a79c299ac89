"""The answer: the decision at the observation, the rule, and how well it does."""

from dataclasses import dataclass

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.performance import Performance
from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.core.trial import Trial
from bayesdec_gui.words.document import Block, Grid, Heading, Keyed, Paragraph
from bayesdec_gui.words.formats import entered, from_log, listed, number, percent, probability
from bayesdec_gui.words.rule import keyed_actions, rule_blocks


@dataclass(frozen=True)
class Terms:
    """The user's own way to speak of risk. `sign` turns a loss into it."""

    sign: float
    payoff: str
    risk: str
    overall: str
    symbol: str
    best: str


_LOSS = Terms(1.0, "loss", "risk", "Bayes risk", "R", "least")
_UTILITY = Terms(-1.0, "utility", "expected utility", "Expected utility", "U", "highest")


def terms(scenario: Scenario) -> Terms:
    return _LOSS if scenario.utility is None else _UTILITY


def observed_text(scenario: Scenario) -> str:
    return listed([f"{name} = {entered(value)}" for name, value in scenario.observation.items()])


def impossible_text(scenario: Scenario) -> str:
    cause = "every class with a prior above 0 rules it out"
    return f"the observation {observed_text(scenario)} is impossible: {cause}"


def reason(analysis: Analysis) -> str:
    """Why the action at the observation was chosen."""
    case, policy, words = analysis.case, analysis.policy, terms(analysis.scenario)
    if case.impossible:
        return "Every class with a prior above 0 rules this observation out, so nothing is chosen."
    opening = "" if case.observed else "Nothing is observed, so the priors decide. "
    if policy.level is not None and case.action == policy.reject:
        return f"{opening}No posterior exceeds the confidence level {entered(policy.level)}."
    value = number(words.sign * case.risks[case.action])
    tied = [policy.actions[a] for a in case.tied_actions]
    tie = f" It ties with {listed([f'“{name}”' for name in tied])}, and comes first." if tied else ""
    return f"{opening}It has the {words.best} {words.risk}, {value}.{tie}"


def decision_blocks(analysis: Analysis) -> list[Block]:
    scenario, case, words = analysis.scenario, analysis.case, terms(analysis.scenario)
    actions = keyed_actions(analysis)
    where = f"At {observed_text(scenario)}" if scenario.observation else "Before any observation"
    blocks: list[Block] = [Heading(f"{where}: {actions[case.action]}"), Paragraph(reason(analysis))]
    if case.impossible:
        return blocks
    if scenario.observation:
        blocks.append(Paragraph(f"The evidence p(x) is {from_log(case.log_evidence)}."))
    classes = [
        (Keyed(name, k), probability(case.posteriors[k], 4)) for k, name in enumerate(scenario.classes)
    ]
    risks = [(actions[a], number(words.sign * risk)) for a, risk in enumerate(case.risks)]
    return [*blocks, Grid(classes, ("Class", "posterior")), Grid(risks, ("Action", words.risk))]


def _performance(analysis: Analysis, performance: Performance) -> list[Block]:
    words = terms(analysis.scenario)
    # Under a confidence rule the risk is that of this rule, and need not be the least possible.
    overall = words.overall if analysis.policy.level is None else words.risk.capitalize()
    figures = [(overall, number(words.sign * performance.risk))]
    if performance.error_rate is not None:
        figures.append(("Error rate", probability(performance.error_rate, 4)))
    if analysis.policy.rejects:
        figures.append(("Reject rate", probability(performance.reject_rate, 4)))
    rows: list[tuple[str | Keyed, ...]] = [
        (Keyed(name, k), *map(percent, performance.confusion[k]))
        for k, name in enumerate(analysis.scenario.classes)
    ]
    return [Grid(figures), Grid(rows, ("True class", *analysis.policy.actions))]


def _trial(analysis: Analysis, trial: Trial) -> list[Block]:
    words, (below, above) = terms(analysis.scenario), (analysis.policy.actions[a] for a in trial.actions)
    best = f"{words.best.capitalize()} {words.risk}"
    scores = {"Yours": trial.score, "Least error": trial.least_error, best: trial.least_risk}
    rows = [
        (name, probability(each.error, 4), number(words.sign * each.risk)) for name, each in scores.items()
    ]
    alone = " All three use these two actions alone." * (len(analysis.policy.actions) > 2)
    return [
        Heading(f"Your threshold, {entered(trial.at)}"),
        Grid(rows, ("Rule", "error", words.risk)),
        Paragraph(f"Up to it “{below}”, above it “{above}”.{alone}", quiet=True),
    ]


def overall_blocks(analysis: Analysis) -> list[Block]:
    """What holds whatever is observed."""
    blocks = [] if analysis.trial is None else _trial(analysis, analysis.trial)
    blocks += [*rule_blocks(analysis), Heading("Over all cases")]
    if analysis.performance is None:
        note = "Likelihood values cover only the named observations, so no overall risk follows from them."
        return [*blocks, Paragraph(note, quiet=True)]
    return blocks + _performance(analysis, analysis.performance)


def answer_blocks(analysis: Analysis) -> list[Block]:
    title: list[Block] = [Heading(analysis.scenario.title)] if analysis.scenario.title else []
    return title + decision_blocks(analysis) + overall_blocks(analysis)
