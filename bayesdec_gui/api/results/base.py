"""Shows results in a notebook: their tables as HTML, and their plots as pictures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import FIGURE
from bayesdec_gui.catalogue.requests import validate_figure
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.style import FigureStyle
from bayesdec_gui.display.document import Block, as_html, as_text
from bayesdec_gui.editing.sheets.colours import SERIES, ColourId
from bayesdec_gui.files.formats import PICTURES, format_of
from bayesdec_gui.files.paper import Paper, at_size
from bayesdec_gui.util.atomic import StrPath, write_atomically

Renderer = Callable[[Analysis, Figure, str, Paper], bytes]
"""Draws a figure as the content of a file with the given extension."""

_INLINE_DPI = 192  # twice a screen's, so that the picture stays sharp


@dataclass(frozen=True, repr=False)
class Picture:
    """Holds one or more plots. A notebook shows them inline, with no need of a display.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
    >>> bd.evaluate(scenario).plot("roc")
    <Picture of roc>
    """

    _analysis: Analysis
    _figure: Figure
    _render: Renderer

    def __repr__(self) -> str:
        return f"<Picture of {', '.join(self._figure.plots)}>"

    def save(self, path: StrPath, *, size: str | None = None) -> None:
        """Write the plots to a file.

        Parameters
        ----------
        path : path
            Its ending chooses the format: .png, .svg or .pdf.
        size : str, optional
            "slide", or millimetres such as "160x120". By default it suits a page of text.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
        >>> bd.evaluate(scenario).plot("roc").save("roc.svg")
        """
        figure, paper = at_size(self._figure, size)
        write_atomically(path, self._render(self._analysis, figure, format_of(path, PICTURES), paper))

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        paper = replace(Paper.default_for(self._figure), dpi=_INLINE_DPI)
        return self._render(self._analysis, self._figure, "png", paper), {"width": paper.pixels[0] // 2}


def _css_colour(colour_id: ColourId) -> str:
    return SERIES[colour_id % len(SERIES)] if colour_id >= 0 else "grey"  # readable on a light or a dark page


class Result:
    """Serves as the base of the results, which print as text, show as tables in a notebook, and draw their plots."""

    def __init__(self, analysis: Analysis, render: Renderer) -> None:
        self._analysis, self._render = analysis, render

    def _blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def _default_plots(self) -> Sequence[str]:
        return [FIGURE]

    def _analysis_to_plot(self, names: Sequence[str]) -> Analysis:
        return self._analysis

    def __str__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        return as_html(self._blocks(), _css_colour, paper=True)

    def plot(
        self,
        *names: str,
        x: str | None = None,
        y: str | None = None,
        of: str | None = None,
        rename: Mapping[str, str] | None = None,
        bands: bool = True,
        auc_in_legend: bool = False,
        greyscale: bool = False,
    ) -> Picture:
        """Return some plots as a picture, which a notebook shows inline.

        Parameters
        ----------
        *names : str
            The plots, as `bayesdec export --plot` names them, such as "roc". By default, the main ones of this result.
        x, y : str, optional
            The features to plot along, or the inputs to sweep.
        of : str, optional
            The class, action or parameter that the plot is about.
        rename : dict, optional
            New names for curves, by their own. A curve whose new name is "" is left out.
        bands : bool, default True
            Whether to shade the 95% bands.
        auc_in_legend : bool, default False
            Whether each ROC curve's AUC follows its name.
        greyscale : bool, default False
            Whether to tell curves apart by their dashes alone.

        Returns
        -------
        Picture
            Its `save` writes a file.

        Raises
        ------
        ScenarioError
            If a name does not apply. The message lists those that do.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> scenario = bd.fit({"y": ["a", "a", "b", "b"], "x": [1.0, 3.0, 5.0, 7.0]}, "y")
        >>> bd.evaluate(scenario).plot("posterior", "risk")
        <Picture of posterior, risk>
        """
        analysis = self._analysis_to_plot(plots := tuple(names or self._default_plots()))
        style = FigureStyle(greyscale=greyscale, bands=bands, auc_in_legend=auc_in_legend, names=dict(rename or {}))
        return Picture(analysis, validate_figure(analysis, Figure(plots, x, y, of, style=style)), self._render)
