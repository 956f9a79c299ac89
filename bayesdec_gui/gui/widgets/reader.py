"""Blocks of results as selectable text."""

import html
import re
from collections.abc import Sequence

from PySide6.QtCore import QEvent
from PySide6.QtGui import QHelpEvent, QTextCursor, QTextOption
from PySide6.QtWidgets import QTextBrowser

from bayesdec_gui.gui.widgets.controls import explain_terms
from bayesdec_gui.gui.widgets.theme import theme_of
from bayesdec_gui.text.document import Block, as_html

_BREAKS = ("\u2029", "\ufdd0", "\ufdd1")  # between paragraphs and table cells
_STYLE = (
    "h4 { margin: 10px 0 2px 0; } p { margin: 2px 0 4px 0; } table { margin-bottom: 6px; } td { padding-right: 4px; }"
)


class Reader(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setUndoRedoEnabled(False)
        self.setOpenLinks(False)
        self.setWordWrapMode(QTextOption.WrapMode.WordWrap)  # a wide table scrolls, rather than split its numbers
        self.document().setDefaultStyleSheet(_STYLE)
        self._tags: list[str] = []
        self._texts: list[str] = []
        self._starts: list[int] = []

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            return explain_terms(self.cursorForPosition(event.pos()).block().text(), event, self)
        return super().viewportEvent(event)

    def display(self, blocks: Sequence[Block]) -> None:
        """Most edits change only some numbers, and replacing those is quicker than parsing it all again."""
        markup = as_html(blocks, theme_of(self).name)
        pieces = re.split(r"((?:<[^>]*>)+)", markup)
        tags, texts = pieces[1::2], [html.unescape(text) for text in pieces[2:-1:2]]
        cursor, scrolled = QTextCursor(self.document()), self.verticalScrollBar().value()
        cursor.beginEditBlock()  # laid out once; setHtml() would drop the scroll bar and lay out twice
        if tags == self._tags and len(self._starts) == len(texts):
            for start, old, new in reversed(list(zip(self._starts, self._texts, texts, strict=True))):
                if new != old:
                    cursor.setPosition(start)
                    cursor.setPosition(start + len(old), QTextCursor.MoveMode.KeepAnchor)
                    cursor.insertText(new)
        else:
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.removeSelectedText()
            cursor.insertHtml(markup)
        cursor.endEditBlock()
        self._tags, self._texts, self._starts = tags, texts, _starts(self.document().toRawText(), texts)
        self.verticalScrollBar().setValue(scrolled)


def _starts(content: str, texts: list[str]) -> list[int]:
    """Where each text begins; or nothing if HTML respaced one, or Qt's 16-bit positions would differ."""
    starts, position = [], 0
    for text in texts:
        while content[position : position + 1] in _BREAKS:
            position += 1
        if not content.startswith(text, position):
            return []
        starts.append(position)
        position += len(text)
    return starts if max(content, default=" ") <= "\uffff" else []
