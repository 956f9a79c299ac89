"""What is painted, held against the functions themselves, which are evaluated afresh and far more finely."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec import to_builtins
from PySide6.QtCore import QEvent
from PySide6.QtGui import QImage, QPainter
from scipy import ndimage, stats
from scipy.spatial import KDTree
from shiboken6 import delete

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import charts, stacks_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Area, Band, Curve, Dot, Guide, Shape, without_answer
from bayesdec_gui.files import exports
from bayesdec_gui.files.code.far_tails import far_stretches
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.examples import examples
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.gui.plotting import labels, printing
from bayesdec_gui.gui.plotting.geometry import Frame
from bayesdec_gui.gui.plotting.stack import Stack
from bayesdec_gui.gui.plotting.thinning import thinned
from bayesdec_gui.gui.widgets.theme import LIGHT
from bayesdec_gui.model.likelihoods.density import centre_and_spread
from bayesdec_gui.model.likelihoods.families import FAMILIES, Mixture
from problems import COUNTS, DENSITIES, OTHER_DENSITIES, confidence, cuts, normal, on_a_line, random_density

STACK = ("joint", "posterior", "risk")


def family(name, **parameters):
    return {"family": name, **parameters}


def mixture(weights, *components):
    return family("mixture", weights=weights, components=components)


def triangular(low, mode, high):
    return family("triangular", low=low, mode=mode, high=high)


def uniform(low, high):
    return family("uniform", low=low, high=high)


def formula(density, low, high):
    return family("formula", density=density, low=low, high=high)


def cauchy(location, scale=1):
    return family("cauchy", location=location, scale=scale)


def student(df, location, scale=1):
    return family("student_t", df=df, location=location, scale=scale)


TENTS = on_a_line(triangular(0, 1, 2), triangular(1, 2, 3), observation={"x": 1.2})
RAMPS = on_a_line(triangular(0, 1, 1), triangular(0, 0, 1), priors=[0.6, 0.4], observation={"x": 0.3})
STEPS = on_a_line(mixture([0.75, 0.25], uniform(0, 1), uniform(1, 2)), uniform(0, 2))
CAUCHYS = on_a_line(cauchy(3), cauchy(5))


def member(rng, name):
    """A random member of any of the product's families. One with no recipe here comes from `resembling`."""
    if name == Mixture.family():
        names = rng.choice([each for each, kind in FAMILIES.items() if kind is not Mixture and not kind.counts], 3)
        return mixture([0.5, 0.45, 0.05], *(member(rng, str(each)) for each in names))
    if name in DENSITIES + OTHER_DENSITIES + COUNTS:
        return random_density(rng, name)
    return to_builtins(FAMILIES[name].resembling(rng.uniform(2, 5), rng.uniform(0.3, 1.5)))


def thin(frame, x, y):
    """Thins a curve in a batch with others, as the painter does."""
    return list(thinned(frame, [(x[::7], -y[::7]), (x, y), (x[:1], y[:1])]))[1]


def along(x, y):
    """Points half a pixel apart or closer, on the lines through some others."""
    x, y, parts = np.asarray(x), np.asarray(y), []
    for run in np.split(np.arange(len(x)), np.flatnonzero(np.isnan(y))):
        if len(run := run[~np.isnan(y[run])]):
            length = np.append(0, np.hypot(np.diff(x[run]), np.diff(y[run])).cumsum())
            at = np.append(np.arange(0, length[-1], 0.5), length)
            parts.append(np.column_stack([np.interp(at, length, x[run]), np.interp(at, length, y[run])]))
    return np.concatenate(parts) if parts else np.empty((0, 2))


def furthest(painted, true, width, height):
    """The greatest distance from a point of either line, inside the plot, to the other line."""
    one, other = along(*painted), along(*true)
    worst = 0.0
    for points, line in ((one, other), (other, one)):
        points = points[((points > 1) & (points < (width - 1, height - 1))).all(axis=1)][::2]
        if len(points):
            tree = KDTree(line, balanced_tree=False, compact_nodes=False)
            worst = max(worst, tree.query(points)[0].max())
    return worst


def true_curves(scenario, chart, plot, count):
    """Positions along x and y, straight from Bayes' formula. None is on a break, where a density has no one value."""
    densities = Analysis(scenario).line.densities
    parts = [part for each in densities for _, part in each.parts]
    breaks = np.array([x for part in parts for x in (*part.support, *part.kinks) if np.isfinite(x)])
    low, high = chart.x_range
    near = np.geomspace(1e-15, 1e-2, 120) * (high - low)
    x = np.concatenate(
        [
            chart.x_scale.spaced(chart.x_range, count),
            *(part.quantiles(np.linspace(-6, 6, 601)) for part in parts),
            *(at + side * np.append(near, [max(abs(np.spacing(at)), 1e-300)]) for at in breaks for side in (-1, 1)),
        ]
    )
    x = np.union1d(np.round(x), [np.floor(low), np.ceil(high)]) if densities[0].counts else np.setdiff1d(x, breaks)
    x = x[(x >= low - densities[0].counts) & (x <= high + densities[0].counts)]

    def heights(x):
        logs = np.log(scenario.priors)[:, None] + np.array([each.log_density(x) for each in densities])
        if plot == "joint":
            return np.exp(logs.clip(max=300)) * (x if chart.x_scale.value == "log" else 1)
        with np.errstate(invalid="ignore"):
            posteriors = np.exp(logs - logs.max(axis=0))
        posteriors /= posteriors.sum(axis=0)
        return posteriors if plot == "posterior" else np.array(scenario.loss).T @ posteriors

    x, ys = chart.x_scale.positions(x), chart.y_scale.positions(heights(x))
    if densities[0].counts:  # they are joined by straight lines
        fine = np.union1d(x, np.linspace(low, high, count))
        return fine, [np.interp(fine, x, y) for y in ys]
    return x, ys


def worst_error(scenario, figure, width, height, tolerance):
    worst = 0.0
    for plot, chart in charts(Analysis(scenario), figure).items():
        curves = [each for each in chart.marks if isinstance(each, Curve) and each.key]
        if curves:
            ranges = chart.x_scale.range_of_positions(chart.x_range), chart.y_scale.range_of_positions(chart.y_range)
            frame = Frame(*ranges, width, height, tolerance)
            x, ys = true_curves(scenario, chart, plot, 3 * width)
            for curve, y in zip(curves, ys, strict=True):
                painted = thin(frame, chart.x_scale.positions(curve.x), chart.y_scale.positions(curve.y))
                worst = max(worst, furthest(painted, (frame.xs(x), frame.ys(y)), width, height))
    return worst


def random_views(rng, scenario):
    """The whole, a view from far off, and a close one of a threshold, a corner, an edge or a centre."""
    line = Analysis(scenario).line
    low, high = line.central_range
    places = [*line.breaks, *(each.at for each in line.thresholds), centre_and_spread(line.densities[0])[0]]
    yield Figure(STACK)
    for zoom in (10 ** rng.uniform(0.5, 3), 10 ** rng.uniform(-5, -0.5)):
        at, width = rng.choice(places), max(zoom * (high - low), 200 * line.is_discrete)
        start = at - width * rng.uniform(0.1, 0.9)
        yield Figure(STACK, ranges={"x": (start, start + width)}, scale="linear")


def random_pair(rng, name):
    rivals = [each for each, kind in FAMILIES.items() if (kind.counts is True) == (FAMILIES[name].counts is True)]
    share = rng.uniform(0.1, 0.9)
    densities = member(rng, name), member(rng, str(rng.choice(rivals)))
    return on_a_line(*densities, priors=[share, 1 - share], loss=[[0, 10 ** rng.uniform(-1, 2)], [1, 0]])


@pytest.mark.parametrize("name", FAMILIES)
def test_every_family_is_painted_within_a_pixel_at_any_zoom(name):
    rng = np.random.default_rng(list(name.encode()))
    scenario = random_pair(rng, name)
    for figure in random_views(rng, scenario):
        assert worst_error(scenario, figure, 600, 150, 0.4) < 1


TYPED = {
    "sine": (
        formula("sin(pi * x)", 0, 1),
        uniform(0, 1),
        [np.arcsin(2 / np.pi) / np.pi, np.arccos(2 / np.pi) / np.pi + 0.5],
    ),
    "steps": (formula("if(x < 1, 0.75, 0.25)", 0, 2), uniform(0, 2), [1]),
    "thin step": (formula("if(abs(x - 0.3) < 0.0001, 50, 1)", 0, 1), uniform(0, 1), [0.2999, 0.3001]),
    "corner": (formula("abs(x - 1)", 0, 2), uniform(0, 2), [0.5, 1.5]),
    "pole": (formula("1 / sqrt(x)", 0, 1), uniform(0, 1), [0.25]),
    "waves": (formula("1 + sin(8 * pi * x)", 0, 1), uniform(0, 1), np.arange(1, 8) / 8),
    "cauchys": (*(family("formula", density=f"1 / (1 + (x - {at})^2)") for at in (3, 5)), [4]),
    "rayleighs": (*(family("rayleigh", sigma=each) for each in (1, 2)), [np.sqrt(8 / 3 * np.log(4))]),
}


@pytest.mark.parametrize("name", TYPED)
def test_a_typed_density_gets_exact_cuts_and_a_true_picture(name):
    *densities, expected = TYPED[name]
    scenario = on_a_line(*densities)
    assert cuts(scenario) == pytest.approx(expected, abs=0 if name == "steps" else 1e-9, rel=0)
    assert worst_error(scenario, Figure(STACK), 600, 150, 0.4) < 1


def test_a_line_that_leaves_the_plot_keeps_its_slope():
    x, y = thin(Frame((0, 1), (0, 1), 100, 100), np.array([0.0, 1.0]), np.array([-10.0, 30.0]))
    assert np.interp([25, 27.5], x, y) == pytest.approx([100, 0])


def test_thinning_keeps_its_promise_on_any_points():
    rng, frame = np.random.default_rng(0), Frame((0, 1), (-2, 2), 500, 300)
    for _ in range(30):
        knots = np.sort(rng.random(6))
        x = np.sort(np.concatenate([rng.random(300), knots, *(knots + 10.0 ** -rng.integers(3, 12, 6) for _ in "ab")]))
        y = np.interp(x, knots, rng.uniform(-1, 1, 6)) + 0.3 * np.sin(9 * x)
        kept = thin(frame, x, y)
        assert np.abs(np.interp(frame.xs(x), *kept) - frame.ys(y)).max() <= frame.tolerance + 1e-6
        assert len(kept[0]) < 80


HOMEWORK = {
    "tents": (TENTS, 1.5, 0.125, [0, 1, 2, 3], [0, 0.5, 0, 0], [0, 0, 0.5, 0]),
    "ramps": (RAMPS, 0.4, 0.24, [0, 0, 1, 1], [0, 0, 1.2, 0], [0, 0.8, 0, 0]),
    "steps": (STEPS, 1, 0.375, [0, 0, 1, 1, 2, 2], [0, 3 / 8, 3 / 8, 1 / 8, 1 / 8, 0], [0, *[0.25] * 4, 0]),
    "cauchys": (CAUCHYS, 4, 0.25, _X := np.linspace(-8, 16, 999), *(stats.cauchy.pdf(_X, at) / 2 for at in (3, 5))),
}


@pytest.mark.parametrize("name", HOMEWORK)
def test_homework_has_its_one_cut_and_shades_its_error(name):
    scenario, cut, error, *_ = HOMEWORK[name]
    assert cuts(scenario) == [cut]
    chart = charts(Analysis(scenario), Figure(STACK, ranges={"x": (-1e4, 1e4) if name == "cauchys" else (-1, 4)}))[
        "joint"
    ]
    shaded = sum(np.trapezoid(each.top, each.x) for each in chart.marks if isinstance(each, Area))
    assert shaded == pytest.approx(error, rel=0.03 if name == "cauchys" else 1e-9)


@pytest.mark.parametrize(("scenario", "posterior"), [(TENTS, 0.8), (RAMPS, 0.391304)])
def test_a_posterior_passes_through_its_own_dot(scenario, posterior):
    chart = charts(Analysis(scenario), Figure(STACK))["posterior"]
    curve, dot = (next(each for each in chart.marks if isinstance(each, kind)) for kind in (Curve, Dot))
    frame = Frame(chart.x_range, chart.y_range, 700, 150, 0.4)
    assert dot.at.y == pytest.approx(posterior, abs=1e-6)
    assert np.interp(frame.x(dot.at.x), *thin(frame, curve.x, curve.y)) == pytest.approx(frame.y(posterior), abs=0.5)


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB888)
    rows = np.frombuffer(bytes(image.constBits()), np.uint8).reshape(image.height(), -1)
    return rows[:, : 3 * image.width()].reshape(image.height(), -1, 3).astype(int)


def svg_lines(content, colour):
    for group in ElementTree.fromstring(content).iter():
        if group.get("stroke") == colour:
            for path in (each for each in group if each.tag.endswith("path")):
                yield np.array(re.findall(r"[ML](\S+),(\S+)", path.get("d")), float).T


@pytest.mark.parametrize("name", HOMEWORK)
def test_the_exported_files_show_the_closed_form(name, qapp):
    scenario, _, _, x, *heights = HOMEWORK[name]
    figure, paper = Figure(("joint",)), Paper(120, 60, 96)
    with printing.printing_stack(figure, paper) as stack:
        printing.lay_out(stack, Analysis(scenario), figure)
        frame, corner = stack.panes[0].frame, stack.panes[0].box.scenePos()
        svg, png = (printing.file_content(stack, kind, paper, "") for kind in ("svg", "png"))
    image = pixels(QImage.fromData(png))
    for k, y in enumerate(heights):
        true = frame.xs(np.array([-9, *x, 17])), frame.ys(np.array([y[0], *y, y[-1]]))
        (painted,) = svg_lines(svg, LIGHT.colour(k).name())
        assert furthest(painted, true, frame.width, frame.height) < 0.4
    # The second class's curve lies on top, so all of it must show in its own colour.
    distance = ndimage.distance_transform_edt(np.abs(image - LIGHT.colour(1).getRgb()[:3]).max(axis=2) > 60)
    points = along(*true)
    points = points[(points[:, 0] > 2) & (points[:, 0] < frame.width - 2)] + (corner.x(), corner.y())
    assert np.quantile(distance[tuple(points.astype(int).T[::-1])], 0.98) <= 1  # but for the observation's dot


def test_a_table_of_several_plots_has_every_curve_at_every_point():
    lines = exports.export_numbers(Analysis(on_a_line(normal(0), normal(40))), Figure(STACK), "csv").splitlines()[1:]
    table = np.loadtxt(lines, delimiter=",")
    assert (np.diff(table[:, 0]) > 0).all()
    assert np.abs(np.diff(table[:, 3])).max() < 0.4  # the posterior turns within a four-hundredth of the range


def contaminated(mean):
    return mixture([0.9, 0.1], normal(mean), cauchy(1))


@pytest.mark.parametrize("flip", [1, -1])
@pytest.mark.parametrize(
    ("pair", "changes", "expected"),
    [
        ((cauchy(3), cauchy(5)), {}, [4]),
        ((cauchy(3), cauchy(3.001)), {}, [3.0005]),
        ((cauchy(-1e6, 1e3), cauchy(1e6, 1e3)), {}, [0]),
        ((cauchy(3), student(1, 5)), {}, [4]),
        *(((student(df, 0), student(df, 2)), {}, [1]) for df in (0.2, 0.7, 1.5, 2, 3, 30)),
        ((cauchy(0, 1), cauchy(0, 2)), {"priors": [2 / 3, 1 / 3]}, []),
        ((cauchy(0, 1), cauchy(3, 2)), {"priors": [2 / 3, 1 / 3]}, [2]),
        ((cauchy(3), cauchy(5)), {"loss": [[7, 8], [8, 7]]}, [4]),
        ((contaminated(0), contaminated(2)), {}, [1]),
        ((family("exponential", rate=1), family("exponential", rate=2)), {"priors": [2 / 3, 1 / 3]}, []),
    ],
)
def test_no_root_is_made_by_rounding(pair, changes, expected, flip):
    changes = {key: value[::flip] if key == "priors" else value for key, value in changes.items()}
    assert cuts(on_a_line(*pair[::flip], **changes)) == pytest.approx(expected, abs=1e-9)


def test_a_confidence_level_that_is_only_approached_makes_no_root():
    assert max(map(abs, cuts(replace(CAUCHYS, reject=confidence(0.5))))) == pytest.approx(4)


def test_a_true_far_root_and_a_true_tie_are_kept():
    odds = 1 + 1e-6
    # The roots of odds · (1 + (x − 5)²) = 1 + (x − 3)².
    roots = np.sort(np.roots([odds - 1, 6 - 10 * odds, 26 * odds - 10]))
    assert cuts(replace(CAUCHYS, priors=[odds / (1 + odds), 1 / (1 + odds)])) == pytest.approx(roots, rel=1e-5)
    laplaces = (family("laplace", location=at, scale=1) for at in (2, 0))
    assert cuts(on_a_line(*laplaces, loss=[[0, 1], [np.exp(2), 0]])) == [2]


def test_exported_code_follows_decide_where_cases_tie(tmp_path):
    assert far_stretches(Analysis(CAUCHYS).line) == []
    scenario, x = on_a_line(contaminated(0), contaminated(2)), [0.0, 3.0, 8.0, 30.0]
    bd.rule(scenario, path := tmp_path / "rule.py")
    exec(path.read_text("utf-8"), module := {})
    assert [module["decide"](x=each) for each in x] == list(bd.decide(scenario, {"x": x}).actions)


@pytest.fixture
def stack(qapp):
    stack = Stack()
    stack.resize(760, 600)
    stack.show()
    yield stack
    stack.hide()
    delete(stack)


def drawn(stack):
    image = QImage(stack.size(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        printing.paint_stack(stack, painter, image.rect().toRectF())
    return pixels(image)


@pytest.mark.parametrize("name", ["cancer-screening", "fraud", "birds"])
def test_no_label_touches_the_data(name, stack, monkeypatch):
    analysis = analysis_with_data(examples()[name])
    written = []
    for plots in list(stacks_for(analysis).values())[:2]:
        shown = list(charts(analysis, Figure(plots, detail=90)).values())
        written.clear()
        with monkeypatch.context() as patch:
            patch.setattr(
                labels.LabelPlacer,
                "_paint",
                lambda self, text, rect, *_: written.append((text, self._painter.transform().mapRect(rect))),
            )
            stack.display(shown, LIGHT)
            with_data, placed = drawn(stack), written.copy()
            patch.setattr("bayesdec_gui.gui.plotting.painting.partial", lambda *_: lambda: None)
            is_data = np.abs(with_data - drawn(stack)).max(axis=2) > 40
        assert is_data.sum() > 500 and placed
        for text, rect in placed:
            box = rect.adjusted(3, 2, -3, -2).toRect()  # round the letters
            assert not is_data[box.top() : box.bottom() + 1, box.left() : box.right() + 1].any(), text


def test_the_line_tells_its_hint_to_the_pointer(open_app):
    app, told = open_app(TENTS), []
    app.plots.hovered.connect(told.append)
    app.mouse(QEvent.Type.MouseMove, app.pixel(1, 0.5, 0.5))
    assert told[-1] == "Drag up to leave doubtful cases undecided"


def test_a_label_with_nowhere_to_go_lies_under_the_data(stack):
    chart = charts(Analysis(TENTS), Figure(("joint",)))["joint"]
    x = np.linspace(1.2, 1.8, 60)
    scribble = Curve(x, np.resize([-0.1, 0.6], 60), 4.0, colour_id=0)
    stack.resize(400, 200)
    pictures = []
    for label in ("", "a label"):
        stack.display([replace(chart, marks=[scribble, Guide(1.5, label, handle=True)])], LIGHT)
        pictures.append(drawn(stack))
    is_curve = (pictures[0] == LIGHT.colour(0).getRgb()[:3]).all(axis=2)
    assert is_curve.sum() > 5000 and (pictures[0][is_curve] == pictures[1][is_curve]).all()


def test_a_curve_that_is_multiplied_by_its_cost_keeps_its_colour():
    def curves(scenario):
        chart = charts(Analysis(scenario), Figure(("weighted",)))["weighted"]
        return {each.key: each for each in chart.marks if isinstance(each, Curve) and each.key}

    found = curves(examples()["cancer-screening"])
    cancer = found["say healthy: 5 × cancer"]
    assert cancer.y == pytest.approx(5 * 0.3 * stats.norm.pdf(cancer.x, 6))
    assert (cancer.colour_id, found["say cancer: 1 × healthy"].colour_id) == (0, 1)
    mixed = curves(on_a_line(normal(0), normal(2), loss=[[0.5, 5], [1, 0]]))
    assert {key: each.colour_id for key, each in mixed.items()} == {"say A": 2, "say B: 5 × A": 0}


def test_each_discriminant_is_shaded_where_it_is_highest():
    plots = "discriminant-risk", "discriminant-posterior", "discriminant-joint"
    found = charts(Analysis(examples()["cancer-screening"]), Figure(plots))
    edges = [[each.high for each in found[name].marks if isinstance(each, Band)][:-1] for name in plots]
    likeliest = pytest.approx([5 + np.log(7 / 3) / 2])
    assert edges == [pytest.approx([4.202, 5.626], abs=1e-3), likeliest, likeliest]


@pytest.mark.parametrize("plot", ["plane-discriminant-posterior", "plane-discriminant-joint"])
def test_a_discriminant_in_the_plane_has_its_own_boundary(plot):
    per_class = [{"mean": [at, 0], "covariance": np.eye(2)} for at in (0, 2)]
    features = [{"kind": "gaussian", "names": ["u", "v"], "per_class": per_class}]
    scenario = replace(on_a_line(normal(0), normal(2), loss=[[0, 9], [1, 0]]), features=features)
    chart = charts(Analysis(scenario), Figure((plot,), detail=90))[plot]
    x, y = np.concatenate(next(each for each in chart.marks if isinstance(each, Shape)).rings).T
    assert x[(np.abs(y) < 1) & (np.abs(x - 1) < 2)] == pytest.approx(1, abs=1e-3)


def test_a_title_speaks_of_filled_tails_only_while_they_are_filled():
    chart = charts(Analysis(TENTS), Figure(STACK))["joint"]
    assert (chart.title, without_answer(chart).title) == (
        "Likelihood × prior: filled tails are errors",
        "Likelihood × prior",
    )
