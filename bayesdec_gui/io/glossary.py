"""The manual's glossary, which also explains terms in the window."""

import functools
import re

from bayesdec_gui.io.examples import manual_folder

_MOST = 6


@functools.cache
def _entries() -> list[tuple[re.Pattern[str], str]]:
    rows = re.findall(r"(?m)^\| \*\*(.+?)\*\* \| (.+) \|$", (manual_folder() / "glossary.md").read_text("utf-8"))
    found = []
    for names, meaning in rows:
        spellings = names.replace("\\", "").split(", ")
        ways = (f"(?i:{re.escape(name)}s?)" if name[1:2].islower() else re.escape(name) for name in spellings)
        found.append((re.compile(rf"(?<![\w|])(?:{'|'.join(ways)})(?![\w+−])"), f"{spellings[0]}: {meaning}"))
    return found


def explanations(text: str) -> list[str]:
    """A line for each term in the text. One that is only part of a longer term is passed over."""
    spans = [(*match.span(), line) for pattern, line in _entries() for match in pattern.finditer(text)]
    whole = [line for a, b, line in sorted(spans) if not any(c <= a and b <= d and d - c > b - a for c, d, _ in spans)]
    return list(dict.fromkeys(whole))[:_MOST]
