"""Joins words, for the messages and the sentences of every layer."""

from collections.abc import Sequence


def join_words(items: Sequence[str], last: str = "and") -> str:
    """Join items as in a sentence, such as "a, b and c". `last` is the word before the final one."""
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} {last} {items[-1]}"
