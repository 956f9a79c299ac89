"""Remake the small pictures of the examples in File ▸ New: `uv run python docs/example_pictures.py`."""

from dataclasses import replace
from itertools import chain

from PySide6.QtGui import QColor, QImage, QPainter

from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Bars, Guide, IntervalBand, Note
from bayesdec_gui.display.charts.positioning import in_positions
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.examples import examples
from bayesdec_gui.files.gallery import GALLERY, PICTURE_SIZE
from bayesdec_gui.gui.app.startup import application
from bayesdec_gui.gui.plotting.geometry import Frame
from bayesdec_gui.gui.plotting.painting import ChartPainter
from bayesdec_gui.gui.widgets.theme import DARK, LIGHT

DOTS_PER_PIXEL = 3  # enough for the densest screens
SHRINKING = 1.6  # of lines and markers, beside those of a full plot


def without_words(mark):
    if isinstance(mark, Bars):
        return replace(mark, labels=())
    return replace(mark, label="") if hasattr(mark, "label") else mark


def picture(chart, theme):
    """The chart's own marks, as the window paints them, with no axes and no words."""
    kept = [each for each in chart.marks if not (each.screen_only or isinstance(each, Note | Guide | IntervalBand))]
    low, high = chart.y_range
    margin = 0 if chart.is_plane else 0.08 * (high - low)
    frame = Frame(chart.x_range, (low - margin / 2, high + margin), *(SHRINKING * side for side in PICTURE_SIZE))
    image = QImage(*(DOTS_PER_PIXEL * side for side in PICTURE_SIZE), QImage.Format.Format_RGB32)
    image.fill(QColor(theme.paper))
    with QPainter(image) as painter:
        painter.scale(DOTS_PER_PIXEL / SHRINKING, DOTS_PER_PIXEL / SHRINKING)
        ChartPainter(painter, theme, frame, False).paint(chart, [without_words(each) for each in kept])
    return image


if __name__ == "__main__":
    application(windowless=True)
    scenarios = examples()
    for example in chain(*GALLERY.values()):
        chart = in_positions(charts(analysis_with_data(scenarios[example.name]), Figure((example.plot,)))[example.plot])
        for theme in (LIGHT, DARK):
            assert picture(chart, theme).save(str(example.picture(theme is DARK)))
