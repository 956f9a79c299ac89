"""The words for results, which follow the reader, and whether the user stated losses or utilities."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.model.scenario import Scenario, table_of_rule


@dataclass(frozen=True)
class Terms:
    """Holds the words and the sign with which results are shown, either as losses or as utilities."""

    sign: float
    """The factor, 1 or −1, that turns a loss into the number that is shown."""
    payoff: str
    """The word for one entry of the table: "loss" or "utility"."""
    risk: str
    """The words for its expected value. Not "risk" alone, which a clinician reads as the chance of disease."""
    heading: str
    """The same for a heading. For a typed model, the textbook's term is beside it."""
    symbol: str
    """The letter for the expected value in a formula."""
    best: str
    """The adjective for the best value: "least" or "highest"."""
    prior: str = "prior"
    """The word for how common a class is: "prior" or "prevalence"."""
    priors: str = "priors"
    """The same for all of the classes."""
    digits: int = 4
    """The significant digits of a mean loss. An exercise is checked to four, and data seldom support three."""

    def shown(self, loss: float) -> float:
        """Return a loss as the user sees it: unchanged, or negated if the user stated utilities."""
        return self.sign * loss


_LOSS = Terms(1.0, "loss", "expected loss", "Expected loss (risk)", "R", "least")
_UTILITY = Terms(-1.0, "utility", "expected utility", "Expected utility", "U", "highest")
_PLAIN_LOSS, _PLAIN_UTILITY = (
    replace(each, heading=each.risk.capitalize(), prior="prevalence", priors="prevalences", digits=3)
    for each in (_LOSS, _UTILITY)
)
_CODES = {"0", "1", "-1", "true", "false"}


def is_published_test(scenario: Scenario) -> bool:
    """Return whether a scenario is one typed table of a test's results, which names the class that it finds."""
    has_one_table = len(scenario.features) == 1 and isinstance(scenario.features[0], Table)
    is_typed = table_of_rule(scenario) is None
    return has_one_table and is_typed and len(scenario.classes) == 2 and scenario.positive is not None


def uses_plain_words(scenario: Scenario) -> bool:
    """Return whether to speak of prevalence and expected loss, where a typed model keeps P(C) and R(α|x)."""
    return table_of_rule(scenario) is not None or is_published_test(scenario)


def terms(scenario: Scenario) -> Terms:
    """Return the wording for the scenario's reader, and for losses or utilities, whichever it states."""
    if uses_plain_words(scenario):
        return _PLAIN_LOSS if scenario.utility is None else _PLAIN_UTILITY
    return _LOSS if scenario.utility is None else _UTILITY


def shown_class(scenario: Scenario, name: str) -> str:
    """Return a class's name, after that of its column if the classes are bare codes, as in "default = 1"."""
    column = (table := table_of_rule(scenario)) and table.label
    are_codes = len(scenario.classes) == 2 and _CODES.issuperset(map(str.lower, scenario.classes))
    return f"{column} = {name}" if column and are_codes else name


def shown_action(scenario: Scenario, name: str) -> str:
    """Return an action's name for people to read. Programs get the stored one, such as "say 1"."""
    guess = name.removeprefix("say ")
    may_be_a_code = len(scenario.classes) == 2 and guess != name and guess in scenario.classes
    return f"say {shown_class(scenario, guess)}" if may_be_a_code else name


def shown_limit(scenario: Scenario, limit: Limit) -> Limit:
    """Return a copy of a limit to make its name from, with its class or action as people read it."""
    shown = shown_action if limit.on == "action" else shown_class
    return limit if limit.of is None else limit.changed(of=shown(scenario, limit.of))


def shown_actions(scenario: Scenario, names: Iterable[str]) -> list[str]:
    """Return the `shown_action` of each name."""
    return [shown_action(scenario, name) for name in names]
