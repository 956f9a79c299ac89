"""The floor's three plots in matplotlib, with its artists kept and given new data."""

from itertools import pairwise

import numpy as np
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure


class Peer(FigureCanvasQTAgg):
    def __init__(self, toy):
        super().__init__(Figure())
        self.toy, self.plots, classes = toy, [], len(toy.means)
        for axes, height in zip(self.figure.subplots(3), toy.heights, strict=True):
            axes.set(xlim=(-6, 6), ylim=(0, height), ylabel="y")
            curves = [axes.plot(toy.x, toy.x, linewidth=1.5)[0] for _ in range(classes)]
            cuts = [axes.axvline(0, color="black", linewidth=0.8) for _ in range(classes - 1)]
            self.plots.append((curves, cuts, [axes.axvspan(0, 1, alpha=0.1, color=f"C{k}") for k in range(classes)]))
        self.areas = [self.figure.axes[0].fill(toy.x, toy.x, alpha=0.35)[0] for _ in range(classes)]

    def edit(self, step):
        x, priors = self.toy.x, np.append(0.8 + 0.01 * (step % 41), np.ones(len(self.areas) - 1))
        at, joint = self.toy.solve(priors)
        posteriors, spans = joint / joint.sum(axis=0), list(pairwise([-6, *at, 6]))
        for rows, (curves, cuts, bands) in zip((joint, posteriors, 1 - posteriors), self.plots, strict=True):
            for curve, band, y, (low, high) in zip(curves, bands, rows, spans, strict=True):
                curve.set_ydata(y)
                band.set_bounds(low, 0, high - low, 1)
            for cut, place in zip(cuts, at, strict=True):
                cut.set_xdata([place, place])
        for area, y, (low, high) in zip(self.areas, joint, spans, strict=True):
            area.set_xy(np.column_stack([x, np.where((x < low) | (x > high), y, 0)]))
        self.draw_idle()
