"""Makes a handout's frames small: most of a picture is the same in all of them, and is stored once."""

import base64
import gzip
import json
import re
from collections.abc import Sequence
from functools import lru_cache

Frame = dict[str, list[str]]
"""The HTML of each part of the page that follows the sliders, in pieces, by the part's id."""

_UNSEEN = re.compile(r"<g [^>]*>\s*</g>|<(title|desc)>.*?</\1>", re.DOTALL)
_COORDINATES = re.compile(r' (?:d|points|c?x|c?y)="[^"<>]*"(?=[^<>]*>)')
_FINE_DIGITS = re.compile(r"(?<=\.\d)\d+(?![\de])")


def svg_pieces(content: bytes) -> list[str]:
    """Split Qt's SVG into its groups and shapes, with coordinates to a tenth of a pixel and no empty groups."""
    text = content.decode()
    text = _UNSEEN.sub("", text[text.index("<svg") :])
    return list(map(_shortened, re.split(r"(?=<(?:g |clipPath |path d|polyline ))", text)))


@lru_cache(maxsize=1024)
def _shortened(piece: str) -> str:
    return _COORDINATES.sub(lambda match: _FINE_DIGITS.sub("", match[0]), " ".join(piece.split()))


def packed(frames: Sequence[Frame]) -> str:
    """Return the frames as compressed JSON in base 64, with each distinct piece stored once."""
    positions: dict[str, int] = {}
    numbered = [
        {part: [positions.setdefault(each, len(positions)) for each in pieces] for part, pieces in frame.items()}
        for frame in frames
    ]
    text = json.dumps({"pieces": list(positions), "frames": numbered}, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
