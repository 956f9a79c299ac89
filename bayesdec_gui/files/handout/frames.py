"""Makes a handout's frames small: most of a picture is the same in all of them, and is stored once."""

import base64
import gzip
import json
import re
from collections.abc import Sequence
from functools import lru_cache

Frame = dict[str, list[str]]
"""The HTML of each part of the page that follows the sliders, in pieces, by the part's id."""

_COORDINATES = re.compile(r' (?:d|points|c?x|c?y)="[^"<>]*"(?=[^<>]*>)')
_FINE_DIGITS = re.compile(r"(\.\d)\d+(?![\de])")
_FONT = re.compile(r' font-\w+="[^"]*"')
_FONT_FAMILY = re.compile(r'(<text [^<>]* font-family="[^"]*)')


def svg_pieces(content: bytes) -> list[str]:
    """Return the shapes in a stretch of Qt's SVG, each run of them after the group that sets its style.

    Coordinates are cut to a tenth of a pixel. The outermost group, which sets Qt's defaults, is left out.
    """
    pieces: list[str] = []
    for group in content.split(b"<g ")[1:]:
        style, _, shapes = group.partition(b"</g>")[0].partition(b">")
        if b"<" in shapes:
            pieces += _opening(style), _shortened(shapes)
    return pieces


@lru_cache(maxsize=256)
def _opening(style: bytes) -> str:
    return f"<g {_FONT.sub('', ' '.join(style.decode().split()))}>"  # each text names its own font


@lru_cache(maxsize=1024)
def _shortened(shapes: bytes) -> str:
    text = _COORDINATES.sub(lambda match: "".join(_FINE_DIGITS.split(match[0])), " ".join(shapes.decode().split()))
    if "<text " in text:  # a browser without this machine's font would otherwise fall back on a serif
        text = _FONT_FAMILY.sub(r"\1, sans-serif", text)
    return f"{text}</g>"


def packed(frames: Sequence[Frame]) -> str:
    """Return the frames as compressed JSON in base 64, with each distinct piece stored once."""
    positions: dict[str, int] = {}
    numbered = [
        {part: [positions.setdefault(each, len(positions)) for each in pieces] for part, pieces in frame.items()}
        for frame in frames
    ]
    text = json.dumps({"pieces": list(positions), "frames": numbered}, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()
