"""The drawing floor: a bare pyqtgraph window that does the least that an edit could.

One table, a closed-form model with no checks, and three plots whose items are kept and given new data.
"""

from itertools import pairwise

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsRectItem, QSplitter, QTableView


def sparse(x, y, height):
    """About as few points as keep the curve within a tenth of a pixel."""
    need = np.cumsum(np.sqrt(np.abs(np.diff(y, 2)) * 300 / height / 0.8)).astype(int)
    keep = np.concatenate([[0], 1 + np.flatnonzero(np.diff(need, prepend=0)), [len(x) - 1]])
    return x[keep], y[keep]


class Floor(QSplitter):
    def __init__(self, classes):
        super().__init__()
        self.means = np.linspace(-3.5, 3.5, classes) * (0.4 if classes == 2 else 1)
        self.sd = 1 if classes == 2 else 3 / classes + 0.15
        self.x = np.linspace(-6, 6, 800)
        self.heights = (1.5 / (classes * self.sd * 2.5), 1.05, 1.05)
        self.model = QStandardItemModel()
        self.model.appendColumn([QStandardItem("1") for _ in range(classes)])
        table, self.canvas = QTableView(), pg.GraphicsLayoutWidget()
        table.setModel(self.model)
        self.canvas.setBackground("w")
        self.canvas.setAntialiasing(True)
        self.addWidget(table)
        self.addWidget(self.canvas)
        self.setSizes([140, 1260])
        self.plots = [self._plot(row, classes) for row in range(3)]
        self.areas = [QGraphicsPathItem() for _ in range(classes)]
        for k, area in enumerate(self.areas):
            area.setPen(Qt.PenStyle.NoPen)
            area.setBrush(pg.intColor(k, alpha=90))
            self.canvas.getItem(0, 0).addItem(area, ignoreBounds=True)
        self.model.dataChanged.connect(self.redraw)
        self.redraw()

    def _plot(self, row, classes):
        plot = self.canvas.addPlot(row=row, col=0, enableMenu=False, labels={"left": "y"})
        plot.setRange(xRange=(-6, 6), yRange=(0, self.heights[row]), padding=0)
        for side in ("left", "bottom"):
            plot.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=1)
        curves = [pg.PlotCurveItem(pen=pg.mkPen(k, width=2), antialias=True) for k in range(classes)]
        cuts = [pg.InfiniteLine(pen="k") for _ in range(classes - 1)]
        bands = [QGraphicsRectItem() for _ in range(classes + 1)]
        for k, band in enumerate(bands):
            band.setPen(Qt.PenStyle.NoPen)
            band.setBrush(pg.intColor(k, alpha=25))
        for item in (*bands, *curves, *cuts):
            plot.addItem(item, ignoreBounds=True)
        return curves, cuts, bands

    def solve(self, weights):
        priors = weights / weights.sum()
        middles = (self.means[1:] + self.means[:-1]) / 2
        at = middles - self.sd**2 * np.diff(np.log(priors)) / np.diff(self.means)
        joint = priors[:, None] * np.exp(-0.5 * ((self.x - self.means[:, None]) / self.sd) ** 2)
        return at, joint / (self.sd * np.sqrt(2 * np.pi))

    def redraw(self):
        at, joint = self.solve(np.array([float(self.model.item(k).text()) for k in range(len(self.means))]))
        posteriors, edges = joint / joint.sum(axis=0), [-6, *at, 6]
        spans = [*pairwise(edges), (at[0] - 0.3, at[0] + 0.3)]
        shown = zip((joint, posteriors, 1 - posteriors), self.heights, self.plots, strict=True)
        for rows, height, (curves, cuts, bands) in shown:
            for curve, y in zip(curves, rows, strict=True):
                curve.setData(*sparse(self.x, y, height))
            for cut, x in zip(cuts, at, strict=True):
                cut.setValue(x)
            for band, (low, high) in zip(bands, spans, strict=True):
                band.setRect(QRectF(low, 0, high - low, height))
        for area, y, (low, high) in zip(self.areas, joint, spans, strict=False):
            outside = np.where((self.x < low) | (self.x > high), y, 0)
            area.setPath(pg.arrayToQPath(*sparse(self.x, outside, self.heights[0])))
