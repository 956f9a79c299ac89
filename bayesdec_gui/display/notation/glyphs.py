"""Places the glyphs of some MathML, with ziamath. It is slow to load, so import this only to draw mathematics."""

import functools
import html
import itertools
import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of the way that it finds its font
    from ziamath.drawable import Glyph, HLine
    from ziamath.nodes.mrow import Mrow
    from ziamath.nodes.nodetools import subglyph
    from ziamath.zmath import Math

_SIZE = 24  # ziamath's own, to which its smallest script is tied
_LEAF = re.compile(r"<(mn|mtext)[^>]*>([^<]*)</\1>")
_WORDS_ASCENT, _WORDS_DESCENT = 0.7, 0.2


class Mark(NamedTuple):
    """Holds a glyph or some words, where its baseline starts, and its size. Lengths are in ems, and y runs down."""

    content: Any
    x: float
    y: float
    size: float


class Bar(NamedTuple):
    """Holds the rectangle of a fraction's line, or of the line over a root."""

    x: float
    y: float
    width: float
    height: float


class Box(NamedTuple):
    """Holds the size of some typeset mathematics, in ems."""

    width: float
    ascent: float
    descent: float


class _Slot(NamedTuple):
    """Stands for some words, or for one digit of a number, in a layout that suits any digits."""

    leaf: int
    digit: int | None = None
    is_small: bool = False


class _Row(Mrow, tag="mrow"):
    """Takes the place of ziamath's row, which lays out its contents twice, and so doubles the time at every depth."""

    def _get_height_nostretch(self, line: list[ElementTree.Element], **kwargs: Any) -> tuple[float, float]:
        has_tall_brackets = any(each.get("stretchy") == "true" for each in line)
        return super()._get_height_nostretch(line, **kwargs) if has_tall_brackets else (0, 0)


class Typeset:
    """Holds some MathML that has been laid out. `measure` gives the width of words, which the caller draws itself.

    A layout is slow, but all digits are equally wide. So it is made once, with zeros, and serves again after
    every edit that changes only digits. Words are left as gaps, since the font of mathematics lacks most scripts.
    """

    def __init__(self, mathml: str, measure: Callable[[str], float]) -> None:
        self._leaves: list[str] = []

        def blanked(match: re.Match[str]) -> str:
            self._leaves.append(text := html.unescape(match[2]))
            leaf = f'leaf="{len(self._leaves) - 1}"'
            if match[1] == "mn":
                return f"<mn {leaf}>{re.sub('[0-9]', '0', html.escape(text))}</mn>"
            return f'<mtext {leaf} width="{measure(text):.2f}"/>'

        self.box, self._marks, self.bars = _layout(_LEAF.sub(blanked, mathml))

    def marks(self) -> Iterator[Mark]:
        """Yield each glyph, as ziafont holds it, and each run of words, as a string."""
        for mark in self._marks:
            match mark.content:
                case _Slot(leaf, None):
                    yield mark._replace(content=self._leaves[leaf])
                case _Slot(leaf, int(digit), is_small):
                    yield mark._replace(content=_digit(self._leaves[leaf][digit], is_small))
                case _:
                    yield mark


@functools.cache
def _digit(digit: str, is_small: bool) -> Any:
    font = Math("<math><mn>0</mn></math>").font
    return subglyph(font.glyph(digit), font) if is_small else font.glyph(digit)


@functools.lru_cache(maxsize=512)  # a layout is slow to make, and serves any scenario of the same shape
def _layout(mathml: str) -> tuple[Box, list[Mark], list[Bar]]:
    root = ElementTree.fromstring(f'<math display="block">{mathml}</math>')
    _leave_gaps(root, 1.0)
    top = Math(root, _SIZE).node
    marks, bars = [], []

    def walk(node: Any, x: float, y: float) -> None:
        leaf = node.element.get("leaf")
        if node.mtag == "mspace" and leaf:
            marks.append(Mark(_Slot(int(leaf)), x / _SIZE, y / _SIZE, float(node.element.get("scale"))))
        for i, (right, down), child in zip(itertools.count(), node.nodexy, node.nodes):
            place = (x + right) / _SIZE, (y + down) / _SIZE
            if isinstance(child, HLine):
                bars.append(Bar(*place, child.length / _SIZE, child.lw / _SIZE))
            elif not isinstance(child, Glyph):
                walk(child, x + right, y + down)
            elif leaf and child.char == "0":
                slot = _Slot(int(leaf), i, child.glyph.index != _digit("0", False).index)
                marks.append(Mark(slot, *place, child.size / _SIZE))
            else:
                marks.append(Mark(child.glyph, *place, child.size / _SIZE))

    walk(top, 0, 0)
    return Box(max(top.bbox.xmax, top.xadvance()) / _SIZE, top.bbox.ymax / _SIZE, -top.bbox.ymin / _SIZE), marks, bars


def _leave_gaps(element: ElementTree.Element, scale: float) -> None:
    """Turn each text into a space of its size, which is smaller in a script or a limit."""
    if element.tag == "mtext":
        sizes = {"width": float(element.attrib["width"]), "height": _WORDS_ASCENT, "depth": _WORDS_DESCENT}
        element.tag = "mspace"
        element.attrib |= {name: f"{size * scale * _SIZE:.2f}" for name, size in sizes.items()} | {"scale": str(scale)}
    has_scripts = element.tag.startswith(("msub", "msup", "munder"))
    for i, child in enumerate(element):
        _leave_gaps(child, 0.72 if has_scripts and i else scale)
