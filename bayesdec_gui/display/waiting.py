"""Puts a sentence in place of a group of blocks whose result is still to come, or does not exist."""

import functools
from collections.abc import Callable
from typing import ParamSpec

from bayesdec_gui.display.cures import without_options
from bayesdec_gui.display.document import Block, Heading, Paragraph
from bayesdec_gui.display.formats import as_sentence
from bayesdec_gui.util.deferred import Pending, Unavailable

P = ParamSpec("P")


def when_ready(
    heading: str = "", if_none: str = "", quiet: bool = False
) -> Callable[[Callable[P, list[Block]]], Callable[P, list[Block]]]:
    """Return a decorator for a function that makes blocks, so that it can simply `need` its results.

    `heading` stays above the sentence, and `if_none` opens the one that says why there is no result. With
    `quiet`, that sentence is only a side note.
    """

    def decorate(make: Callable[P, list[Block]]) -> Callable[P, list[Block]]:
        @functools.wraps(make)
        def blocks(*args: P.args, **kwargs: P.kwargs) -> list[Block]:
            try:
                return make(*args, **kwargs)
            except Pending as pending:
                sentence = Paragraph(pending.message, quiet=True)
            except Unavailable as error:
                sentence = Paragraph(as_sentence(if_none + without_options(error.reason)), quiet=quiet)
            return [Heading(heading), sentence] if heading else [sentence]

        return blocks

    return decorate
