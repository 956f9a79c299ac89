"""Shows the manual that ships with the program."""

import re
import sys

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QWidget

from bayesdec_gui.display.formats import with_hats_in_place
from bayesdec_gui.files.examples import manual_folder
from bayesdec_gui.gui.widgets.controls import button, column, row

_PAGE_MARGINS = 80  # pixels, with the scroll bar


def _slug(heading: str) -> str:
    """Return the anchor by which a Markdown link refers to this heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


class Manual(QDialog):
    """Shows the manual's pages in a window of their own, with links, a Back button and a search field."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("BayesDec manual")
        self._text = QTextBrowser(openLinks=False)
        self._history: list[str] = []
        self._text.setAccessibleName("Manual")
        self._text.setSearchPaths([str(manual_folder())])
        self._text.anchorClicked.connect(self._follow_link)
        self._search_field = QLineEdit(placeholderText="Find on this page")
        self._search_field.setAccessibleName("Find on this page")
        self._search_field.returnPressed.connect(self._find_next)
        home = button("Contents", "Go to the list of pages", lambda: self.show_page("README.md"))
        self.setLayout(
            column(row(button("Back", "Go to the last page", self._back), home, None, self._search_field), self._text)
        )
        self.setContentsMargins(8, 6, 8, 8)
        self.resize(QSize(720, 680).boundedTo(self.screen().availableSize() * 0.92))
        self.move(parent.geometry().right() - self.width(), parent.y())  # clear of the tables

    def show_page(self, address: str) -> None:
        """Show a page, and bring the window to the front.

        `address` is "page.md", "page.md#anchor", or "#anchor" for a heading on the current page.
        """
        page, _, anchor = address.partition("#")
        page = page or self._history[-1].partition("#")[0]
        self._history.append(f"{page}#{anchor}")
        text, document = with_hats_in_place((manual_folder() / page).read_text("utf-8")), self._text.document()
        if sys.platform == "darwin" and page != "commands.md":  # a terminal's Ctrl+C is the same on a Mac
            text = text.replace("Ctrl+", "Cmd+")
        self._text.setMarkdown(text if page.endswith(".md") else f"```\n{text}\n```")
        self._fit_pictures(text)
        document.setDocumentMargin(18)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                table_format = frame.format()
                table_format.setCellPadding(4)
                table_format.setBorder(0)
                frame.setFormat(table_format)
        self.show()
        self.raise_()
        self.activateWindow()
        self._text.setFocus()
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            block_format = block.blockFormat()
            if block_format.headingLevel():
                block_format.setTopMargin(16)
                block_format.setBottomMargin(6)
                QTextCursor(block).setBlockFormat(block_format)
                if _slug(block.text()) == anchor:
                    # Scrolling back from the end leaves the heading at the top of the view.
                    self._text.moveCursor(QTextCursor.MoveOperation.End)
                    self._text.setTextCursor(QTextCursor(block))

    def _fit_pictures(self, markdown: str) -> None:
        """Scale the page's pictures to its width. Qt's own scaling would make their text ragged."""
        document, ratio = self._text.document(), self.devicePixelRatioF()
        for name in re.findall(r"!\[.*?\]\((.+?)\)", markdown):
            width = round((self.width() - _PAGE_MARGINS) * ratio)
            picture = QImage(str(manual_folder() / name)).scaledToWidth(
                width, Qt.TransformationMode.SmoothTransformation
            )
            picture.setDevicePixelRatio(ratio)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
        document.markContentsDirty(0, document.characterCount())

    def _follow_link(self, url: QUrl) -> None:
        if url.scheme():
            QDesktopServices.openUrl(url)
        else:
            self.show_page(url.toString())

    def _back(self) -> None:
        if len(self._history) > 1:
            self._history.pop()
            self.show_page(self._history.pop())

    def _find_next(self) -> None:
        """Select the next match of the search text, wrapping round to the top of the page."""
        if not self._text.find(self._search_field.text()):
            self._text.moveCursor(QTextCursor.MoveOperation.Start)
            self._text.find(self._search_field.text())
