"""The words for results, which follow whether the user stated losses or utilities."""

from dataclasses import dataclass

from bayesdec_gui.model.scenario import Scenario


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
    """The same for a heading, with the textbook's term beside it."""
    symbol: str
    """The letter for the expected value in a formula."""
    best: str
    """The adjective for the best value: "least" or "highest"."""

    def shown(self, loss: float) -> float:
        """Return a loss as the user sees it: unchanged, or negated if the user stated utilities."""
        return self.sign * loss


_LOSS = Terms(1.0, "loss", "expected loss", "Expected loss (risk)", "R", "least")
_UTILITY = Terms(-1.0, "utility", "expected utility", "Expected utility", "U", "highest")


def terms(scenario: Scenario) -> Terms:
    """Return the wording for losses or for utilities, whichever the scenario states."""
    return _LOSS if scenario.utility is None else _UTILITY
