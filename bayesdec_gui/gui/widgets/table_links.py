"""The links beside a table for a paper, which copy it and export it."""

from typing import Protocol, runtime_checkable

from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from bayesdec_gui.display.document import WAITING, Grid
from bayesdec_gui.gui.widgets.controls import show_confirmation

_COPY, _EXPORT = "copy", "export"


@runtime_checkable
class ExportsTables(Protocol):
    """Describes a window that can write a table to a file."""

    def export_table(self, table: Grid) -> None:
        """Ask for a file name, and write the table there."""


class TableLinks:
    """Writes the links for the tables that a widget shows, in the given colour, and follows them."""

    def __init__(self, colour: str = "") -> None:
        self._style = f"color:{colour};text-decoration:none"
        self._tables: list[Grid] = []

    def markup(self, table: Grid) -> str:
        """Return the HTML of a table's links."""
        self._tables.append(table)
        links = (
            f'<a href="{scheme}:{len(self._tables) - 1}" style="{self._style}">{scheme.capitalize()}</a>'
            for scheme in (_COPY, _EXPORT)
        )
        return f'<p align="right" style="margin:0 6px 0 0">{"&nbsp;&nbsp;&nbsp;".join(links)}</p>'

    def follow(self, link: QUrl, widget: QWidget) -> None:
        """Do what a link in the widget asks for, if it is one of these."""
        if link.scheme() not in (_COPY, _EXPORT):
            return
        table = self._tables[int(link.path())].in_full()
        if any(WAITING in row for row in table.rows):
            show_confirmation("Some figures are still to come. Try again in a moment.", widget)
        elif link.scheme() == _COPY:
            _copy(table)
            show_confirmation("Copied the table, to paste into Word or Excel", widget)
        else:
            owner: QWidget | None = widget
            while owner is not None and not isinstance(owner, ExportsTables):
                owner = owner.parentWidget()
            if owner is not None:
                owner.export_table(table)


def _copy(table: Grid) -> None:
    from bayesdec_gui.display.paper_tables import html_to_paste, tab_separated  # the window's start needs none of it

    data = QMimeData()
    data.setHtml(html_to_paste(table))
    data.setText(tab_separated(table))
    QGuiApplication.clipboard().setMimeData(data)
