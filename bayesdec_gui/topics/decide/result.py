"""The decision at the observation and the rule in each of its forms, always in terms of loss."""

from collections.abc import Callable
from itertools import compress, product

import numpy as np
from msgspec import UNSET, UnsetType, field
from msgspec.structs import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import gaussian_pair, known_cut_intervals
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.ties import tied_cuts
from bayesdec_gui.evaluation.training import loss_spans
from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.model.scenario import per_case_names, stated_positive, training_of
from bayesdec_gui.rules.by_value import RuleAtValue, RuleByValue, rules_by_value, rules_in_each_setting
from bayesdec_gui.rules.case import Case
from bayesdec_gui.rules.discrete_rule import DiscreteRule
from bayesdec_gui.rules.gaussian_pair import Boundary, GaussianPair
from bayesdec_gui.rules.odds import OddsCut, cuts_at_thresholds
from bayesdec_gui.rules.overruling import Overruled, Overruling
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.queues import gains_of
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.topics.decide.groups import group_lines
from bayesdec_gui.topics.decide.unused import unused_actions
from bayesdec_gui.topics.decide.unused_reasons import UnusedAction
from bayesdec_gui.util.arrays import Floats, smallest_step
from bayesdec_gui.util.checks import Row
from bayesdec_gui.util.encoding import Json, by_name
from bayesdec_gui.util.records import Record, as_json


class Decision(Record, frozen=True, kw_only=True):
    """Holds the decision at the observation, or at one outcome of a table. An impossible one has no action."""

    at: dict[str, Value] | UnsetType = UNSET
    outcome: str | UnsetType = UNSET
    evidence: float | UnsetType = UNSET
    log_evidence: float | UnsetType = UNSET
    action: str | None = None
    posteriors: Json | UnsetType = UNSET
    risks: Json | UnsetType = UNSET
    overruled_by: list[str] | UnsetType = UNSET
    """The limits that overrule the action of least risk, if any do."""
    extra_risk: float | UnsetType = UNSET
    """The risk of the action over the least, if it is overruled."""
    charges: Json | UnsetType = UNSET
    """What each limit's price adds to the risk of each action. The action is the one whose total is least."""
    action_if_room: str | UnsetType = UNSET
    """Under counts, the action if there is a place. `action` is the one at the gain that a place usually takes."""
    gains: Json | UnsetType = UNSET
    """What the case gains by each action that has a count."""


class Region(Record, frozen=True):
    """Holds one region of the rule at some value of what the losses depend on."""

    low: float = field(name="from")
    high: float = field(name="to")
    action: str


class AtValue(Record, frozen=True):
    """Holds the rule for the cases with one value: its regions along a number, or else each outcome's action."""

    value: float
    regions: list[Region] | UnsetType
    outcomes: dict[str, str] | UnsetType


class ByValue(Record, frozen=True):
    """Holds the rule at several values of one name that the losses depend on."""

    name: str
    axis: str
    held: dict[str, Value | None]
    rules: list[AtValue]


class Span(Record, frozen=True):
    """Holds one region of the rule along a number."""

    low: float = field(name="from")
    high: float = field(name="to")
    action: str
    probability: float | UnsetType


class Cut(Record, frozen=True, kw_only=True):
    """Holds one change of action: at a value of the model's one number, or else at a posterior of two classes."""

    at: float | UnsetType = UNSET
    below: str
    above: str
    posteriors: Json | UnsetType = UNSET
    """Where the two actions break even. It is left out, with the ratio, if the odds jump past several such points."""
    likelihood_ratio: float | UnsetType = UNSET
    likelihood_ratio_of: str | UnsetType = UNSET
    jumps: bool | UnsetType = UNSET
    """Whether the odds jump past the break-even here, without taking its value."""
    operator: str | UnsetType = UNSET
    """How a score is compared with the cut, to be above it."""
    ties: list[float] | UnsetType = UNSET
    interval: Interval | UnsetType = UNSET


class Surface(Record, frozen=True):
    """Holds a decision boundary between two Gaussian classes."""

    below: str
    above: str
    kind: str
    equation: str
    quadratic: dict[str, Json]
    linear: Json
    constant: float


class GroupRegions(Record, frozen=True):
    """Holds the regions of one group, or with no name those of any other group."""

    group: str | None
    regions: list[Span]


class RuleForms(Record, frozen=True):
    """Holds the rule in each form that it has."""

    axis: str | UnsetType
    regions: list[Span] | UnsetType
    thresholds: list[Cut] | UnsetType
    if_missing: Decision | UnsetType
    """What a case with no score gets, if the rule has met any."""
    outcomes: list[Decision] | UnsetType
    posterior_cuts: list[Cut] | UnsetType
    boundaries: list[Surface] | UnsetType
    in_each: dict[str, list[GroupRegions]] | UnsetType
    never_chosen: dict[str, str] | UnsetType
    by_value: list[ByValue] | UnsetType
    """With per-case losses, the rule over the range of each name. The other forms are at the typical values."""
    limit_prices: Json | UnsetType
    """What each limit adds to the loss of each action for each class, for choosing only."""


def overruling_of(analysis: Analysis) -> Overruling | None:
    """Return what explains the choices that the analysis's limits make, or None if they make none."""
    if analysis.policy.adjustment is None or analysis.policy.has_fixed_cuts or analysis.pending_rule is not None:
        return None
    scenario = analysis.scenario
    return analysis.cache.computed("overruling", lambda: Overruling(analysis.policy, scenario.limits, scenario.classes))


def overruled_case(analysis: Analysis) -> tuple[Overruling, Overruled] | None:
    """Return how the limits overrule the action of least risk at the observation, or None if they do not."""
    if (overruling := overruling_of(analysis)) is None or (case := analysis.case).impossible:
        return None
    found = overruling.of(np.array([case.action]), case.posteriors[:, None], case.risks[:, None], case.columns)
    return (overruling, found) if found.by.any() else None


def charges_at_observation(analysis: Analysis) -> dict[str, Floats]:
    """Return what each limit's price adds to the risk of each action at the observation, by the limit's name."""
    if (overruling := overruling_of(analysis)) is None:
        return {}
    case = analysis.case
    added = (each.added_risks(case.posteriors[:, None], case.columns) for each in overruling.prices)
    pairs = zip(overruling.names, added, strict=False)
    return {name: each[: len(case.risks), 0] for name, each in pairs if each is not None and each.any()}


def by_value(analysis: Analysis) -> list[RuleByValue]:
    """Return the rule over the range of each name that its losses depend on."""
    if not analysis.losses.per_case:
        return []
    rule, scenario = analysis.rule, analysis.scenario
    positive = stated_positive(scenario) or 0
    return analysis.cache.computed(
        "by value", lambda: rules_by_value(rule, positive, scenario.observation, _loss_spans(analysis))
    )


def by_value_in_other_settings(analysis: Analysis) -> list[RuleByValue]:
    """Return the same for each other combination of a few categories and groups."""
    shown = [each.held for each in by_value(analysis)]
    tables = rules_in_each_setting(analysis.rule, stated_positive(analysis.scenario) or 0, _loss_spans(analysis))
    return [each for each in tables if each.held not in shown]


def _loss_spans(analysis: Analysis) -> dict[str, Row]:
    if analysis.data is not None:
        return loss_spans(analysis.data, analysis.losses.column_names)
    return {} if (training := training_of(analysis.scenario)) is None else training.loss_spans


def _by_value(table: RuleByValue, actions: tuple[str, ...]) -> ByValue:
    def at_value(row: RuleAtValue) -> AtValue:
        if isinstance(row.axis, DiscreteRule):
            pairs = zip(row.axis.outcomes, row.axis.actions, strict=True)
            return AtValue(row.value, UNSET, {outcome: actions[a] for outcome, a in pairs if a != IMPOSSIBLE})
        return AtValue(row.value, [Region(low, high, actions[a]) for low, high, a in row.stretches], UNSET)

    return ByValue(table.name, table.along, dict(table.held), list(map(at_value, table.rows)))


def _limit_prices(analysis: Analysis) -> Json:
    if (overruling := overruling_of(analysis)) is None:
        return {}
    classes, actions = analysis.scenario.classes, analysis.policy.actions
    return {
        name: {true_class: by_name(actions, row) for true_class, row in zip(classes, each.table, strict=True)}
        for name, each in zip(overruling.names, overruling.prices, strict=False)
    }


def observation_results(analysis: Analysis) -> Json:
    """Return the posteriors, the risks and the action at the observation as JSON, if anything is observed."""
    scenario = analysis.scenario
    own_values = {name: scenario.per_case[name] for name in per_case_names(scenario)}
    if not (scenario.observation or own_values):
        return {}
    decision = _decision(analysis.case, {**analysis.case.observed, **own_values})
    if not analysis.case.impossible and (charges := charges_at_observation(analysis)):
        actions = analysis.policy.actions
        decision = replace(decision, charges={name: by_name(actions, each) for name, each in charges.items()})
    if (policy := analysis.policy).counts and not (at := analysis.case).impossible:
        gains = gains_of(policy, [each.action for each in policy.counts], at.posteriors[:, None], at.columns)
        action = policy.actions[Case(at.model, policy.with_room, at.observed).action]
        decision = replace(decision, action_if_room=action, gains={name: x[0] for name, x in gains.items()})
    if (overruled := overruled_case(analysis)) is not None:
        overruling, case = overruled
        names = list(compress(overruling.names, case.by[:, 0]))
        decision = replace(decision, overruled_by=names, extra_risk=float(case.extra_risk[0]))
    return {"observation": as_json(decision)}


def _decision(case: Case, at: dict[str, Value]) -> Decision:
    if case.impossible:
        return Decision(at=at, evidence=0.0)
    with np.errstate(over="ignore"):
        evidence = np.exp(case.log_evidence)
    return Decision(
        at=at,
        evidence=evidence if case.has_evidence else UNSET,
        log_evidence=case.log_evidence if case.has_evidence else UNSET,
        action=case.policy.actions[case.action],
        posteriors=by_name(case.model.classes, case.posteriors),
        risks=by_name(case.policy.actions, case.risks),
    )


def rule_results(
    analysis: Analysis, equation: Callable[[Boundary, GaussianPair], str], why_unused: Callable[[UnusedAction], str]
) -> Json:
    """Return the rule as JSON. The two functions word the parts of it that are text."""
    rule, line, pair, actions = analysis.rule, analysis.line, gaussian_pair(analysis), analysis.policy.actions
    positive = stated_positive(analysis.scenario) or 0
    forms = RuleForms(
        axis=UNSET if line is None else line.name,
        regions=UNSET if line is None else _spans(line),
        thresholds=UNSET if line is None else _in_full(line, cuts(rule, line, positive), known_cut_intervals(analysis)),
        if_missing=_if_missing(line, rule) if isinstance(line, ScoreRule) and line.has_met_gaps else UNSET,
        outcomes=UNSET if rule.table is None else _outcomes(rule.table, analysis.scenario.classes),
        posterior_cuts=cuts(rule, None, positive) or UNSET,
        boundaries=UNSET if pair is None else _surfaces(rule, pair, equation),
        in_each={
            column: [GroupRegions(name, _spans(own, shares=False)) for name, own in lines]
            for column, lines in group_lines(analysis).items()
        }
        or UNSET,
        never_chosen={actions[each.action]: why_unused(each) for each in unused_actions(analysis)} or UNSET,
        by_value=[_by_value(each, actions) for each in (*by_value(analysis), *by_value_in_other_settings(analysis))]
        or UNSET,
        limit_prices=_limit_prices(analysis) or UNSET,
    )
    return as_json(forms)


def _if_missing(line: ScoreRule, rule: Rule) -> Decision:
    posteriors = line.belief_if_missing.posteriors[:, 0]
    return Decision(
        at={}, action=rule.policy.actions[line.action_if_missing], posteriors=by_name(rule.model.classes, posteriors)
    )


def has_shares(line: Rule1D | DiscreteRule) -> bool:
    """Return whether the share of cases in each region is known. It is not if each case has regions of its own."""
    return line.has_masses and not line.policy.losses.per_case


def _spans(line: Rule1D, shares: bool = True) -> list[Span]:
    return [
        Span(
            *line.ends(each),
            line.policy.actions[each.action],
            each.probability if shares and has_shares(line) else UNSET,
        )
        for each in line.regions
    ]


def _plain_cuts(line: Rule1D) -> list[Cut]:
    actions = line.policy.actions
    return [Cut(at=each.at, below=actions[each.below], above=actions[each.above]) for each in line.thresholds]


def threshold_entries(line: Rule1D) -> list[Json]:
    """Return each threshold of a rule as JSON: where it is, and the actions below and above it."""
    return list(map(as_json, _plain_cuts(line)))


def has_break_evens(rule: Rule) -> bool:
    """Return whether each change of action stands for one value of the odds of two classes."""
    return len(rule.model.classes) == 2 and rule.policy.follows_risks


def cuts(rule: Rule, line: Rule1D | None, positive: int) -> list[Cut]:
    """Return the rule's cuts along a line, or else on the posterior, with the likelihood ratio of `positive` there."""
    classes, actions = rule.model.classes, rule.policy.actions

    def with_odds(cut: Cut, odds: OddsCut | None) -> Cut:
        if odds is None:
            return cut
        return replace(
            cut,
            posteriors=by_name(classes, odds.posteriors),
            likelihood_ratio=odds.likelihood_ratio(rule.model.log_priors, positive),
            likelihood_ratio_of=classes[positive],
        )

    if line is None:
        return [with_odds(Cut(below=actions[each.below], above=actions[each.above]), each) for each in rule.odds_cuts]
    if not has_break_evens(rule):
        return _plain_cuts(line)
    crossings = zip(_plain_cuts(line), cuts_at_thresholds(line, rule.odds_cuts), strict=True)
    return [with_odds(replace(cut, jumps=jumps), odds) for cut, (odds, jumps) in crossings]


def _in_full(line: Rule1D, found: list[Cut], intervals: list[Interval]) -> list[Cut]:
    """Add to a line's cuts what takes longer to find: their ties on a score, and their intervals if they have any."""
    if isinstance(line, ScoreRule):
        found = [
            replace(
                cut,
                operator=">=" if line.goes_above(each.at) else ">",
                ties=[tied.at for tied in tied_cuts(line, each)] or UNSET,
            )
            for cut, each in zip(found, line.thresholds, strict=True)
        ]
    return [replace(cut, interval=ends) for cut, ends in zip(found, intervals, strict=False)] or found


def posteriors_beside(line: Rule1D, at: float, k: int) -> list[float]:
    """Return class k's posterior just below a threshold, and just above it."""
    x = np.array([at])
    step = 0.5 if line.is_discrete else 2 * smallest_step(x)
    return line.belief(np.concatenate([x - step, x + step])).posteriors[k].tolist()


def _outcomes(table: DiscreteRule, classes: tuple[str, ...]) -> list[Decision]:
    posteriors, actions = table.outcome_beliefs.posteriors, table.policy.actions
    risks, decisions = table.policy.risks(posteriors), []
    for i, (outcome, action) in enumerate(zip(table.outcomes, table.actions, strict=True)):
        decision = Decision(outcome=outcome, evidence=table.joint[:, i].sum())
        if action != IMPOSSIBLE:
            figures = {"posteriors": by_name(classes, posteriors[:, i]), "risks": by_name(actions, risks[:, i])}
            decision = replace(decision, action=actions[action], **figures)
        decisions.append(decision)
    return decisions


def actions_by_combination(rule: Rule) -> dict[tuple[str, ...], int]:
    """Return the action at each combination of outcomes, for a rule whose variables all have named ones."""
    names = [each.name for each in rule.model.variables]
    combinations = product(*(each.outcomes for each in rule.model.variables))
    return {values: rule.case(dict(zip(names, values, strict=True))).action for values in combinations}


def boundaries(rule: Rule, pair: GaussianPair) -> list[tuple[str, str, Boundary]]:
    """Return each boundary that occurs somewhere, after the actions below and above it."""
    actions = rule.policy.actions
    found = ((actions[cut.below], actions[cut.above], pair.boundary(cut.log_odds)) for cut in rule.odds_cuts)
    return [(below, above, boundary) for below, above, boundary in found if boundary.kind != "none"]


def _surfaces(rule: Rule, pair: GaussianPair, equation: Callable[[Boundary, GaussianPair], str]) -> list[Surface]:
    return [
        Surface(
            below=below,
            above=above,
            kind=each.kind,
            equation=equation(each, pair),
            quadratic={name: by_name(pair.names, row) for name, row in zip(pair.names, each.quadratic, strict=True)},
            linear=by_name(pair.names, each.linear),
            constant=each.constant,
        )
        for below, above, each in boundaries(rule, pair)
    ]
