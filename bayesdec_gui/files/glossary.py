"""Looks up terms in the manual's glossary, so that the window can explain them."""

import functools
import re

from bayesdec_gui.files.examples import manual_folder

_MOST_EXPLANATIONS = 6


@functools.cache
def _entries() -> list[tuple[re.Pattern[str], str]]:
    """Return, for each row of the glossary, a pattern that finds its term and the line that explains it."""
    glossary = (manual_folder() / "glossary.md").read_text("utf-8")
    entries = []
    for names, meaning in re.findall(r"(?m)^\| \*\*(.+?)\*\* \| (.+) \|$", glossary):
        spellings = names.replace("\\", "").split(", ")
        # A word matches in any letter case and in the plural. A symbol or an acronym must match exactly.
        patterns = (f"(?i:{re.escape(name)}s?)" if name[1:2].islower() else re.escape(name) for name in spellings)
        whole_term = re.compile(rf"(?<![\w|])(?:{'|'.join(patterns)})(?![\w+−])")
        entries.append((whole_term, f"{spellings[0]}: {meaning}"))
    return entries


def explanations(text: str) -> list[str]:
    """Return a line that explains each of the first few glossary terms in the text.

    A term that is only part of a longer one is passed over.
    """
    matches = [(*match.span(), line) for pattern, line in _entries() for match in pattern.finditer(text)]

    def is_inside_another(start: int, end: int) -> bool:
        return any(left <= start and end <= right and right - left > end - start for left, right, _ in matches)

    lines = [line for start, end, line in sorted(matches) if not is_inside_another(start, end)]
    return list(dict.fromkeys(lines))[:_MOST_EXPLANATIONS]
