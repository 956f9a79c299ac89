"""The words for the rates that a limit can be on."""

from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.util.numerals import percent_text

_RATE_NAMES = {
    "misses": "misses of “{}”",
    "false_positives": "false positives for “{}”",
    "false_discoveries": "false discoveries of “{}”",
    "action": "cases that get “{}”",
    "errors_among_decided": "errors among decided cases",
}


_SHORT_RATE_NAMES = {
    "misses": "missed {}",
    "false_positives": "wrongly {}",
    "false_discoveries": "1 − PPV of {}",
    "action": "share of {}",
    "errors_among_decided": "errors if decided",
}


def rate_name(limit: Limit) -> str:
    """Return a phrase for the rate that is limited, such as "misses of “ill”"."""
    return _RATE_NAMES[limit.on].format(limit.of) + (f" in each “{limit.in_each}”" if limit.in_each else "")


def short_rate_name(limit: Limit) -> str:
    """Return a label for the rate that is limited, short enough for a narrow table."""
    return _SHORT_RATE_NAMES[limit.on].format(limit.of) if limit.count is None else f"count of {limit.of}"


def bound_text(limit: Limit) -> str:
    """Return the most that a limit allows, as in "5%" or "50"."""
    return percent_text(limit.rate) if limit.count is None else f"{limit.count:,}"
