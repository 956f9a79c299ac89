"""A read-only pane of text for results."""

import html
import re
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QUrl, Signal
from PySide6.QtGui import QHelpEvent, QTextCursor, QTextOption
from PySide6.QtWidgets import QTextBrowser

from bayesdec_gui.display.document import FOLD_SCHEME, Block, as_html
from bayesdec_gui.gui.widgets.controls import explain_terms
from bayesdec_gui.gui.widgets.theme import theme_of

_BREAKS = ("\u2029", "\ufdd0", "\ufdd1")  # between paragraphs and table cells
_STYLE = (
    "h4 { margin: 10px 0 2px 0; } p { margin: 2px 0 4px 0; } table { margin-bottom: 6px; } td { padding-right: 4px; }"
)


class ResultsBrowser(QTextBrowser):
    """Shows blocks of results as selectable text, and explains the terms under the pointer in a tooltip."""

    unfolded = Signal()
    """The user opened or closed a fold, so the owner must display the blocks again. They may ask for slow results."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setUndoRedoEnabled(False)
        self.setOpenLinks(False)
        self.setWordWrapMode(QTextOption.WrapMode.WordWrap)  # a wide table scrolls, rather than split its numbers
        self.document().setDefaultStyleSheet(_STYLE)
        # The HTML on show, as runs of tags, the texts between them, and each text's position in the document.
        self._tags: list[str] = []
        self._texts: list[str] = []
        self._starts: list[int] = []
        self._opened: set[str] = set()  # the titles of the folds that are open
        self.anchorClicked.connect(self._toggle_fold)

    def _toggle_fold(self, link: QUrl) -> None:
        if link.scheme() == FOLD_SCHEME:
            self._opened ^= {link.path()}
            self.unfolded.emit()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            return explain_terms(self.cursorForPosition(event.pos()).block().text(), event, self)
        return super().viewportEvent(event)

    def display(self, blocks: Sequence[Block]) -> None:
        """Show these blocks, keeping the scroll position.

        If the HTML tags are the same as before, only the texts that differ are replaced. Most edits change just a few
        numbers, and that is quicker than parsing it all again.
        """
        markup = as_html(blocks, theme_of(self).name, opened=self._opened)
        pieces = re.split(r"((?:<[^>]*>)+)", markup)
        tags, texts = pieces[1::2], [html.unescape(text) for text in pieces[2:-1:2]]
        cursor, scroll_position = QTextCursor(self.document()), self.verticalScrollBar().value()
        cursor.beginEditBlock()  # laid out once; setHtml() would drop the scroll bar and lay out twice
        if tags == self._tags and len(self._starts) == len(texts):
            # From the end, so that a change of length does not move the texts still to be replaced.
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
        if tags != self._tags:  # the insertion took the caret to the end, where Qt would scroll to once it is shown
            self.moveCursor(QTextCursor.MoveOperation.Start)
        self._tags, self._texts = tags, texts
        self._starts = _start_positions(self.document().toRawText(), texts)
        self.verticalScrollBar().setValue(scroll_position)


def _start_positions(content: str, texts: list[str]) -> list[int]:
    """Return the position of each text in the document's plain `content`, or [] if they cannot be trusted.

    That is so if Qt changed a text's white space, or if a character takes two of Qt's 16-bit positions.
    """
    starts, position = [], 0
    for text in texts:
        while content[position : position + 1] in _BREAKS:
            position += 1
        if not content.startswith(text, position):
            return []
        starts.append(position)
        position += len(text)
    return starts if max(content, default=" ") <= "\uffff" else []
