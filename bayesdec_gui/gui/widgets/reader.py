"""A read-only pane of text for results."""

import html
import re
from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QEvent, QMimeData, QPoint, QRectF, Qt, QUrl, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCursor,
    QTextOption,
)
from PySide6.QtWidgets import QMenu, QTextBrowser

from bayesdec_gui.display.document import FOLD_SCHEME, Block, Equations, Fold, as_html, latex_to_paste
from bayesdec_gui.display.formats import with_hats_in_place
from bayesdec_gui.display.notation.tree import Equation
from bayesdec_gui.gui.widgets.controls import explain_terms
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.table_links import TableLinks
from bayesdec_gui.gui.widgets.theme import Theme, theme_of
from bayesdec_gui.gui.widgets.working import ShownEquation, Working

_BREAKS = ("\u2029", "\ufdd0", "\ufdd1")  # between paragraphs and table cells
_REWRITES_BEFORE_CLEARING = 100  # each leaves about a kilobyte for each of its tables
_STYLE = (
    "h4 { margin: 10px 0 2px 0; } p { margin: 2px 0 4px 0; } table { margin-bottom: 6px; } td { padding-right: 4px; }"
)


@runtime_checkable
class FollowsLinks(Protocol):
    """Describes a window that acts on a link in a table's cell, wherever the table is shown."""

    def follow_link(self, link: QUrl) -> None:
        """Do what the link asks for, if it is of a kind that the window knows."""


class ResultsBrowser(QTextBrowser):
    """Shows blocks of results as selectable text and typeset working, and explains the terms under the pointer."""

    unfolded = Signal()
    """The user opened or closed a fold, so the owner must display the blocks again. They may ask for slow results."""

    def __init__(self, name: str) -> None:
        self._blocks: Sequence[Block] = ()
        self._working, self._table_links = Working(), TableLinks()
        self._pressed_at = 0.0  # how far down the document a drag began
        super().__init__()
        self.setAccessibleName(name)
        self.setUndoRedoEnabled(False)
        self.setOpenLinks(False)
        self.setWordWrapMode(QTextOption.WrapMode.WordWrap)  # a wide table scrolls, rather than split its numbers
        self.document().setDefaultStyleSheet(_STYLE)
        # The HTML on show, as runs of tags, the texts between them, and each text's position in the document.
        self._closed_folds: tuple[Theme, list[str]] | None = None  # with their titles, if nothing else is on show
        self._tags: list[str] = []
        self._texts: list[str] = []
        self._starts: list[int] = []
        self._rewrites = 0  # since the document was last cleared
        self._opened: set[str] = set()  # the titles of the folds that are open
        self.selectionChanged.connect(self.viewport().update)
        self.anchorClicked.connect(self._follow)

    @property
    def has_open_fold(self) -> bool:
        """Whether the user has opened one of the folds on show."""
        return any(isinstance(each, Fold) and each.title in self._opened for each in self._blocks)

    def _follow(self, link: QUrl) -> None:
        if link.scheme() == FOLD_SCHEME:
            self._opened ^= {link.path()}
            self.unfolded.emit()
        elif link.hasFragment() and isinstance(window := self.window(), FollowsLinks):
            window.follow_link(link)
        else:
            self._table_links.follow(link, self)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            return explain_terms(self.cursorForPosition(event.pos()).block().text(), event, self)
        return super().viewportEvent(event)

    def _fit_working(self) -> None:
        # Room is always left for the scroll bar, or its coming would break the lines anew and might send it away.
        self._working.fit(
            self.document(), self.maximumViewportSize().width() - self.verticalScrollBar().sizeHint().width()
        )

    @guarded()
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_working()

    @guarded()
    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_working()

    @guarded()
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._working.shown:
            return
        scrolled = QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())
        highlight = self.palette().highlight().color()
        highlight.setAlpha(70)
        with QPainter(self.viewport()) as painter:
            painter.translate(-scrolled)
            for each in self._selected_equations():
                painter.fillRect(
                    QRectF(0, each.top, self.viewport().width(), each.paragraph.blockFormat().lineHeight()), highlight
                )
            self._working.paint(painter, QRectF(event.rect().translated(scrolled)), self.palette().text().color())

    def _selected_equations(self) -> list[ShownEquation]:
        cursor = self.textCursor()
        start, end = cursor.selectionStart(), cursor.selectionEnd()
        return [
            each
            for each in (self._working.shown if start < end else ())
            if each.paragraph.position() < end and start < each.paragraph.position() + each.paragraph.length() - 1
        ]

    def _height_in_document(self, point: QPoint) -> float:
        return point.y() + self.verticalScrollBar().value()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._height_in_document(event.position().toPoint())
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._select_equations_up_to(event.position().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        super().mouseDoubleClickEvent(event)
        self._pressed_at = self._height_in_document(event.position().toPoint())
        self._select_equations_up_to(event.position().toPoint())

    def _select_equations_up_to(self, point: QPoint) -> None:
        """Widen the selection to the whole of each equation that a drag has touched."""
        here = self._height_in_document(point)
        if touched := self._working.within(min(self._pressed_at, here), max(self._pressed_at, here)):
            cursor, first, last = self.textCursor(), touched[0].paragraph, touched[-1].paragraph
            start = min(cursor.selectionStart(), first.position())
            end = max(cursor.selectionEnd(), last.position() + last.length() - 1)
            cursor.setPosition(start if here >= self._pressed_at else end)
            cursor.setPosition(end if here >= self._pressed_at else start, QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)

    def createMimeDataFromSelection(self) -> QMimeData:
        if not self._selected_equations():
            return super().createMimeDataFromSelection()
        data = QMimeData()  # with no HTML, in which the equations' text would be as unseen as it is here
        data.setText(self.textCursor().selection().toPlainText())
        return data

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = self.menu_at(event.pos())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(event.globalPos())

    def menu_at(self, point: QPoint) -> QMenu:
        """Return the context menu for a point in the viewport, which can copy any working as LaTeX."""
        menu = self.createStandardContextMenu(point)
        if not self._working.shown:
            return menu

        def offer(text: str, write: Callable[[], str]) -> None:
            menu.addAction(text).triggered.connect(lambda: QGuiApplication.clipboard().setText(write()))

        menu.addSeparator()
        height, blocks = self._height_in_document(point), self._blocks
        if len(selected := [each.equation for each in self._selected_equations()]) > 1:
            offer("Copy the selected lines as LaTeX", lambda: latex_to_paste([Equations(selected)]))
        if line := [each.equation for each in self._working.within(height, height)] or selected:
            offer("Copy this line as LaTeX", lambda: _line_as_latex(line[0]))
        offer("Copy all as LaTeX", lambda: latex_to_paste(blocks))
        return menu

    def scroll_to_heading(self, title: str | None) -> None:
        """Scroll to the end, or only as far as leaves the last heading with this title at the top."""
        layout, bar, paragraph = self.document().documentLayout(), self.verticalScrollBar(), self.document().lastBlock()
        layout.blockBoundingRect(paragraph)  # Qt lays out a long text by stages, and this makes it finish
        words = title and with_hats_in_place(title).split()
        while paragraph.isValid() and paragraph.text().split() != words:
            paragraph = paragraph.previous()
        bar.setValue(int(layout.blockBoundingRect(paragraph).top()) if paragraph.isValid() else bar.maximum())

    def turn_page(self) -> bool:
        """Scroll down by most of a page, and return whether there was more to see."""
        bar = self.verticalScrollBar()
        if bar.maximum() - bar.value() < self.fontMetrics().height() / 2:
            return False
        bar.setValue(bar.value() + round(0.8 * bar.pageStep()))
        return True

    def display(self, blocks: Sequence[Block]) -> None:
        """Show these blocks, keeping the scroll position.

        If the HTML tags are the same as before, only the texts that differ are replaced. Most edits change just a few
        numbers, and that is quicker than parsing it all again.
        """
        theme = theme_of(self)
        closed = [each.title for each in blocks if isinstance(each, Fold) and each.title not in self._opened]
        self._blocks, before = blocks, self._closed_folds
        self._closed_folds = (theme, closed) if len(closed) == len(blocks) else None
        if before is not None and before == self._closed_folds:
            return
        # Until the new text is in, there is no working to fit: clearing can take the scroll bar away, and so resize.
        working, self._working, self._table_links = Working(), Working(), TableLinks(theme.name(0))
        markup = as_html(blocks, theme.name, False, self._opened, working.markup, self._table_links.markup)
        pieces = re.split(r"((?:<[^>]*>)+)", markup)
        tags, texts = pieces[1::2], [html.unescape(text) for text in pieces[2:-1:2]]
        cursor, scroll_position = QTextCursor(self.document()), self.verticalScrollBar().value()
        is_alike = tags == self._tags and len(self._starts) == len(texts)
        self._rewrites += not is_alike
        # Only clear() frees the formats of old tables. It costs a second layout and the scroll position, so it waits.
        if not is_alike and self._rewrites >= _REWRITES_BEFORE_CLEARING and scroll_position == 0:
            self._rewrites = 0
            self.document().clear()
        cursor.beginEditBlock()  # laid out once; setHtml() would drop the scroll bar and lay out twice
        if is_alike:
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
        self._working = working
        self._fit_working()
        cursor.endEditBlock()
        if self._working.shown:
            self.viewport().update()  # Qt repaints only the text that changed, which is a sliver of each equation
        if tags != self._tags:  # the insertion took the caret to the end, where Qt would scroll to once it is shown
            self.moveCursor(QTextCursor.MoveOperation.Start)
        self._tags, self._texts = tags, texts
        self._starts = _start_positions(self.document().toRawText(), texts)
        self.verticalScrollBar().setValue(scroll_position)


def _line_as_latex(equation: Equation) -> str:
    from bayesdec_gui.display.notation.working import line_latex  # the window's start needs none of it

    return line_latex(equation)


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
