"""Loss or utility: results are worded as the user stated the problem."""

from dataclasses import dataclass

from bayesdec_gui.core.model.scenario import Scenario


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
