"""The manual in a window of its own, from the files that ship with the program."""

import re

from PySide6.QtCore import QSize, QUrl
from PySide6.QtGui import QDesktopServices, QTextCursor, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QWidget

from bayesdec_gui.gui.widgets.controls import button, column, row
from bayesdec_gui.io.examples import manual_folder


def _slug(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("BayesDec manual")
        self._text, self._visited = QTextBrowser(openLinks=False), list[str]()
        self._text.setAccessibleName("Manual")
        self._text.setSearchPaths([str(manual_folder())])
        self._text.anchorClicked.connect(self._follow)
        self._find = QLineEdit(placeholderText="Find on this page")
        self._find.setAccessibleName("Find on this page")
        self._find.returnPressed.connect(self._find_next)
        home = button("Contents", "Go to the list of pages", lambda: self.turn_to("README.md"))
        self.setLayout(
            column(row(button("Back", "Go to the last page", self._back), home, None, self._find), self._text)
        )
        self.setContentsMargins(8, 6, 8, 8)
        self.resize(QSize(720, 680).boundedTo(self.screen().availableSize() * 0.92))
        self.move(parent.geometry().right() - self.width(), parent.y())  # clear of the tables

    def turn_to(self, address: str) -> None:
        page, _, anchor = address.partition("#")
        page = page or self._visited[-1].partition("#")[0]
        self._visited.append(f"{page}#{anchor}")
        text, document = (manual_folder() / page).read_text("utf-8"), self._text.document()
        self._text.setMarkdown(text if page.endswith(".md") else f"```\n{text}\n```")
        document.setDocumentMargin(18)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                (form := frame.format()).setCellPadding(4)
                form.setBorder(0)
                frame.setFormat(form)
        self.show()
        self.raise_()
        self.activateWindow()
        self._text.setFocus()
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            if (form_of := block.blockFormat()).headingLevel():
                form_of.setTopMargin(16)
                form_of.setBottomMargin(6)
                QTextCursor(block).setBlockFormat(form_of)
                if _slug(block.text()) == anchor:
                    self._text.moveCursor(QTextCursor.MoveOperation.End)
                    self._text.setTextCursor(QTextCursor(block))

    def _follow(self, url: QUrl) -> None:
        if url.scheme():
            QDesktopServices.openUrl(url)
        else:
            self.turn_to(url.toString())

    def _back(self) -> None:
        if self._visited[1:]:
            self._visited.pop()
            self.turn_to(self._visited.pop())

    def _find_next(self) -> None:
        if not self._text.find(self._find.text()):
            self._text.moveCursor(QTextCursor.MoveOperation.Start)
            self._text.find(self._find.text())
