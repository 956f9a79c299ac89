"""The record of where a scenario's priors came from, which settles whether they follow new data."""

from typing import Literal

import msgspec

from bayesdec_gui.util.checks import Row

Origin = Literal["counted", "estimated", "typed"]
"""Counted in labelled rows, estimated from unlabelled ones, or stated by the user."""

ESTIMATE_NOTE = "The priors were estimated from"
"""The opening of the line of a scenario's notes that describes estimated priors."""


class PriorOrigin(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Says how some priors came about. It holds their values, so that any edit of them, even by hand, ends it."""

    kind: Origin
    priors: Row = ()


TYPED = PriorOrigin("typed")
