"""The phrases for a rule's cuts, actions and observed values, which many topics share."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from weakref import WeakKeyDictionary

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import ColouredName
from bayesdec_gui.display.formats import distinct_texts, entered_text, number, percent, probability
from bayesdec_gui.editing.sheets.colours import MUTED, REJECTED, colours_of_actions
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.performance.result import Basis
from bayesdec_gui.model.rule_options import REJECT
from bayesdec_gui.model.scenario import Scenario, per_case_names
from bayesdec_gui.model.terms import shown_action, shown_actions, shown_class, uses_plain_words
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.util.numerals import exact_text
from bayesdec_gui.util.words import join_words

_EDGE_TEXTS = WeakKeyDictionary[Rule1D, dict[float, str]]()
NO_RISK_INTERVAL = "There is no interval, because the actions in use all cost the same."
BASES: dict[Basis, str] = {
    "model": "the model",
    "training data": "the data that chose the rule",
    "held-out data": "new cases, by cross-validation",
    "other data": "the data",
}
"""What to call the cases that a figure is on."""


def cases_name(evaluator: Evaluator) -> str:
    """Return what to call the cases that a rule is examined on. No data chose the user's own cuts."""
    basis = evaluator.cases.basis
    return BASES["other data" if basis == "training data" and evaluator.rule.policy.has_fixed_cuts else basis]


def edge_texts(line: Rule1D) -> dict[float, str]:
    """Return the text for each end of each region, by its value, with enough digits to tell it from the next."""
    if line not in _EDGE_TEXTS:  # the plots, the strip and the table all ask
        _EDGE_TEXTS[line] = _edge_texts(line)
    return dict(_EDGE_TEXTS[line])


def _edge_texts(line: Rule1D) -> dict[float, str]:
    edges = sorted({edge for region in line.regions for edge in (region.low, region.high)})
    if isinstance(line, ScoreRule):
        return dict(zip(edges, score_texts(line, edges), strict=True))
    if line.is_discrete or line.policy.has_fixed_cuts:
        return {edge: number(edge, 15) for edge in edges}
    return dict(zip(edges, distinct_texts(edges, line.spread), strict=True))


def score_texts(line: ScoreRule, cuts: Sequence[float]) -> list[str]:
    """Format thresholds on a score with enough digits that, as printed, they sort the cases as the rule does."""
    return [number(cut) if math.isinf(cut) else exact_text(line.as_printed(cut)).replace("-", "−") for cut in cuts]


def coloured_actions(analysis: Analysis, policy: Policy | None = None) -> list[ColouredName]:
    """Return each action's name with its colour. An extra entry, at index −1, is for an impossible observation.

    The actions are those of the analysis, unless another `policy` is given.
    """
    if policy is None:
        return list(analysis.cache.computed("coloured actions", lambda: coloured_actions(analysis, analysis.policy)))
    losses = policy.losses
    return [
        *map(ColouredName, shown_actions(analysis.scenario, losses.actions), colours_of_actions(losses)),
        ColouredName("impossible", MUTED),
    ]


def action_names(analysis: Analysis) -> list[str]:
    """Return the name of each of the rule's actions, as people read it."""
    return shown_actions(analysis.scenario, analysis.policy.actions)


def named_twice(action: ColouredName) -> ColouredName:
    """Return the reject option under a name that links the tables' and plots' word for it to the headline's."""
    return action if plainly(action) == action else ColouredName(f"undecided ({action})", REJECTED)


UNDECIDED = ColouredName("leave undecided", REJECTED)
"""The reject option, unless the user has named it."""


def plainly(action: ColouredName) -> ColouredName:
    """Return an action under a name that cannot be misread: "reject" alone may be taken for a refusal."""
    return UNDECIDED if action == ColouredName(REJECT, REJECTED) else action


def colour_of_testing(actions: Iterable[ColouredName]) -> int:
    """Return the colour of testing first, which neither of two classes nor any of these actions has."""
    return max(1, *(each.colour_id for each in actions)) + 1


def typical_text(scenario: Scenario) -> str:
    """Return the values that stand in for each case's own as a phrase, such as "amount = 120"."""
    return join_words([f"{name} = {entered_text(scenario.per_case[name])}" for name in per_case_names(scenario)])


_MOST_LISTED_VALUES = 12


def observed_text(scenario: Scenario) -> str:
    """Return the observation as a phrase, such as "x = 1 and y = 2"."""
    values = {**scenario.observation, **{name: scenario.per_case[name] for name in per_case_names(scenario)}}
    values |= {name: group for name, group in scenario.groups.items() if name not in values}
    texts = [f"{name} = {entered_text(value)}" for name, value in islice(values.items(), _MOST_LISTED_VALUES)]
    rest = len(values) - len(texts)
    return join_words([*texts, f"{rest:,} more"] if rest else texts)


def free_rejection_notes(losses: Losses) -> list[str]:
    """Return a note if the confidence rule rejects cases at no cost, and otherwise an empty list."""
    is_free = losses.confidence_level is not None and not losses.matrix[:, -1].any()
    return ["Rejecting has no cost yet."] if is_free else []


def trial_label(at: float, line: Rule1D | None) -> str:
    """Return the label of the user's own threshold, which is on a line or else on the log likelihood ratio."""
    return f"{'log LR' if line is None else 'x̂'} = {entered_text(at)}"


def actions_if_certain(analysis: Analysis, positive: int) -> tuple[str, str]:
    """Return the action for a case that is surely of the positive class, and for one that surely is not."""
    losses = analysis.losses
    ours, other = (losses.actions[losses.action_for_class[k]] for k in (positive, 1 - positive))
    return shown_action(analysis.scenario, ours), shown_action(analysis.scenario, other)


def writes_percentages(scenario: Scenario) -> bool:
    """Return whether the answer gives probabilities as percentages. Limits are stated so, and a textbook's are not."""
    return uses_plain_words(scenario) or bool(scenario.limits)


def chance_writer(scenario: Scenario) -> Callable[[float], str]:
    """Return the function that formats a probability in the answer, so that it has one form throughout."""
    return percent if writes_percentages(scenario) else probability


def posterior_name(scenario: Scenario, k: int) -> str:
    """Return what to call class k's probability, given whatever the scenario has to observe."""
    name = shown_class(scenario, scenario.classes[k])
    return f"probability of {name}" if uses_plain_words(scenario) else f"P({name}{'|x' * bool(scenario.features)})"
