"""Which colour a thing has. A theme says what each one looks like."""

from bayesdec_gui.core.analysis.analysis import Analysis

Ink = int
"""0, 1, 2… are the series colours, and class k has colour k."""

REJECTED: Ink = -1
TEXT: Ink = -2
QUIET: Ink = -3
ADDED: Ink = -4  # what the user's own threshold adds


def action_inks(analysis: Analysis) -> list[Ink]:
    """An action that names a class shares its colour. The others take the colours after the classes'."""
    named = analysis.class_map.class_of
    spare = iter(range(len(analysis.scenario.classes), len(analysis.scenario.classes) + len(named)))
    return [next(spare) if k is None else k for k in named] + [REJECTED] * analysis.losses.rejects
