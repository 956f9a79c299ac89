"""Numbers the colours of classes, actions and marks. A theme says what each one looks like."""

from bayesdec_gui.rules.losses import Losses

ColourId = int
"""Identifies a colour. 0, 1, 2… are the series colours, and class k has colour k. Those below 0 are named here."""

SERIES = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#5e3c99",
    "#8c510a",
    "#8a8a1f",
    "#0b5351",
)
"""The series colours on a light page."""
REJECTED: ColourId = -1
TEXT: ColourId = -2
MUTED: ColourId = -3  # guides, notes and whatever else should not stand out
HIGHLIGHT: ColourId = -4  # what should stand out, such as the user's own threshold and the cost that it adds


def colours_of_actions(losses: Losses) -> list[ColourId]:
    """Return each action's colour: that of the class that it names, or else the next one that no class has."""
    class_of_action, classes = losses.class_map.class_of, len(losses.matrix)
    unused = iter(range(classes, classes + len(class_of_action)))
    colours = [next(unused) if k is None else k for k in class_of_action]
    if losses.rejects:
        colours.append(REJECTED)
    return colours
