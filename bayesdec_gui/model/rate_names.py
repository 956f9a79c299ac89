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
    "false_positives": "false positives for {}",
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


def rate_key(limit: Limit) -> str:
    """Return what the columns of decided rows call a limit. Programs read it, so it never changes."""
    return f"wrongly {limit.of}" if limit.on == "false_positives" else short_rate_name(limit)


def rate_alias(limit: Limit) -> str:
    """Return what follows a rate's name where there is room: the better-known rate that it is the rest of, if any."""
    alias = {"false_positives": "specificity", "false_discoveries": "PPV"}.get(limit.on)
    return "" if alias is None else f" (1 − {alias})"


def bound_text(limit: Limit) -> str:
    """Return the most that a limit allows, as in "5%" or "50"."""
    return percent_text(limit.rate) if limit.count is None else f"{limit.count:,}"
