"""A table's plot, as curves or as dots with error bars, and any figure as an image."""

from __future__ import annotations

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from claimbench.errors import SuiteError
from claimbench.report.model import Row, Table
from claimbench.report.verdicts import Interval
from claimbench.stats.series import Floats
from claimbench.suite.experiment import params_key, params_label
from claimbench.support.terminal import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_LABELS = 40
MOST_TICKS = 10
LOG_SCALE_RATIO = 30
"""Values that differ by this factor or more are drawn on a log scale."""
CITED_COLOUR = "#c23b22"
COLOURS = ["#1f6fb2", "#e08e0b", "#2e8b57", "#7b52ab", "#6b6b6b", "#17a2b8", "#8c564b", "#d6709f"]


class Point(NamedTuple):
    """One row's value in one panel, and the cited figure if there is one."""

    row: Row
    value: Interval
    cited: float | None


def as_png(draw: Callable[[Figure], None]) -> bytes:
    # Slow to import, and a rerun often has nothing to draw.
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    style = rc_context(
        {
            "font.size": 9,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "grid.alpha": 0.3,
            "legend.frameon": False,
        }
    )
    with style, warnings.catch_warnings():
        # This warning would print a character of the user's, such as an escape, as it is.
        warnings.filterwarnings("ignore", message="Glyph .* missing from")
        figure, image = Figure(layout="constrained"), io.BytesIO()
        draw(figure)
        figure.savefig(image, format="png", dpi=110)
    return image.getvalue()


def plot_table(figure: Figure, table: Table) -> None:
    """One panel for each plotted metric, with the cited figures beside ours."""
    points = {name: _points(table, name) for name in table.plotted}
    if table.x:
        figure.set_size_inches(2.2 + 3.2 * len(points), 3.3)
        panels = figure.subplots(1, len(points), squeeze=False)[0]
        for panel, name in zip(panels, points, strict=True):
            _draw_curves(panel, points[name], table, table.x)
            panel.set_ylabel(_axis_label(table, name, points[name]), parse_math=False)
    else:
        drawn = {id(point.row) for each in points.values() for point in each}
        rows = [row for row in table.rows if id(row) in drawn]
        panels = _dot_panels(figure, len(points), _row_labels(table, rows))
        for panel, name in zip(panels, points, strict=True):
            _draw_dots(panel, points[name], table, rows)
            panel.set_xlabel(_axis_label(table, name, points[name], 36), parse_math=False)
    titles = {name: title for title, names in table.subtables.items() for name in names}
    for panel, name in zip(panels, points, strict=True):
        panel.set_title(_plain(titles.get(name, ""), 40), fontsize="medium", parse_math=False)
    _add_legend(figure, panels)


def _points(table: Table, name: str) -> list[Point]:
    if not any(name in row.metrics for row in table.rows):
        raise SuiteError(f"{table.id} has no number called {name} to plot.")
    if any(name in row.gains for row in table.rows):
        rows = [row for row in table.rows if name in row.gains]
        points = [Point(row, row.gains[name], row.article_gains.get(name)) for row in rows]
        zero = Interval(0, 0, 0, points[0].value.percent)
        keys = {params_key(row.baseline or {}) for row in rows}
        baselines = [row for row in table.rows if params_key(row.params) in keys]
        return points + [Point(row, zero, None) for row in baselines if table.x]
    rows = [row for row in table.rows if name in row.metrics]
    return [Point(row, row.metrics[name], row.article.get(name)) for row in rows]


def _scaled(points: Sequence[Point]) -> Floats:
    """Rows of means, low ends, high ends and cited figures. What is missing is NaN."""
    columns = [(value.mean, value.low, value.high, cited) for _, value, cited in points]
    return (100 if points[0].value.percent else 1) * np.array(columns, np.float64).T


def _draw_curves(panel: Axes, points: Sequence[Point], table: Table, x: str) -> None:
    curves: dict[str, list[Point]] = {}
    points = sorted(points, key=lambda point: point.row.params[x])
    for point, label in zip(points, _row_labels(table, [p.row for p in points]), strict=True):
        curves.setdefault(label, []).append(point)
    for number, (label, curve) in enumerate(curves.items()):
        places, colour = [point.row.params[x] for point in curve], COLOURS[number % len(COLOURS)]
        mean, low, high, cited = _scaled(curve)
        panel.plot(places, mean, "o-", c=colour, markersize=4, label=label or "ours, 95% interval")
        panel.fill_between(places, low, high, color=colour, alpha=0.15, linewidth=0)
        if not np.isnan(cited).all():
            panel.plot(places, cited, "x--", c=CITED_COLOUR, label=_plain(table.cites))
    ticks = sorted({point.row.params[x] for point in points})
    if _is_geometric(ticks):
        panel.set_xscale("log")
    elif ticks[0] == 0 and _is_geometric(ticks[1:]):  # such as a weight decay that may be off
        panel.set_xscale("symlog", linthresh=ticks[1])
    if len(ticks) <= MOST_TICKS:
        panel.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
        panel.set_xticks([], minor=True)
    if _has_gains(points):
        panel.axhline(0, c="black", linewidth=0.8)
    elif _needs_log_scale(points):
        panel.set_yscale("log")
    panel.set_xlabel(_plain(x), parse_math=False)
    panel.grid(axis="y")


def _dot_panels(figure: Figure, count: int, labels: Sequence[str]) -> Sequence[Axes]:
    figure.set_size_inches(
        1.6 + 0.07 * max(map(len, labels)) + 2.8 * count, 1.3 + 0.28 * min(len(labels), MOST_LABELS)
    )
    panels = list(figure.subplots(1, count, sharey=True, squeeze=False)[0])
    if len(labels) <= MOST_LABELS:
        panels[0].set_yticks(range(len(labels)), labels, parse_math=False)
    panels[0].set_ylim(len(labels) - 0.5, -0.5)
    return panels


def _draw_dots(panel: Axes, points: Sequence[Point], table: Table, rows: Sequence[Row]) -> None:
    place_of = {id(row): place for place, row in enumerate(rows)}
    places = [place_of[id(point.row)] for point in points]
    mean, low, high, cited = _scaled(points)
    errors = np.abs([mean - low, high - mean])
    panel.errorbar(
        mean, places, xerr=errors, fmt="o", c=COLOURS[0], capsize=3, label="ours, 95% interval"
    )
    if not np.isnan(cited).all():
        panel.plot(cited, places, "x", c=CITED_COLOUR, label=_plain(table.cites))
    if _has_gains(points):
        panel.axvline(0, c="black", linewidth=0.8)
    if not _has_gains(points) and _needs_log_scale(points):
        panel.set_xscale("log")
    else:
        panel.locator_params(axis="x", nbins=5)
    panel.grid(axis="x")


def _has_gains(points: Sequence[Point]) -> bool:
    return any(point.value in point.row.gains.values() for point in points)


def _needs_log_scale(points: Sequence[Point]) -> bool:
    values = _scaled(points)
    least, most = np.nanmin(values), np.nanmax(values)
    return bool(not points[0].value.percent and 0 < LOG_SCALE_RATIO * least <= most)


def _is_geometric(values: Sequence[float]) -> bool:
    """Whether sorted values are more evenly spaced on a log scale."""
    if len(values) < 3 or values[0] <= 0:
        return False
    linear, logarithmic = np.diff(values), np.diff(np.log(values))
    return bool(logarithmic.max() / logarithmic.sum() < linear.max() / linear.sum())


def _row_labels(table: Table, rows: Sequence[Row]) -> list[str]:
    """The parameters that tell each row from the others in the plot. Lone words need no name."""
    first = table.rows[0].params
    varying = {
        name
        for row in table.rows
        for name in row.params.keys() | first.keys()
        if name != table.x and row.params.get(name) != first.get(name)
    }

    def label(row: Row) -> str:
        words = [
            value if isinstance(value, str) and len(row.params) == 1 else f"{name}={value}"
            for name, value in row.params.items()
            if name in varying
        ]
        return printable(", ".join(words))[:70]

    return list(map(label, rows))


def _axis_label(table: Table, name: str, points: Sequence[Point], width: int = 40) -> str:
    percent = points[0].value.percent
    if not _has_gains(points):
        return _plain(f"{name} (%)" if percent else name, width)
    return _plain(f"{name}: {_gain_label(table)}{' (points)' if percent else ''}", width)


def _gain_label(table: Table) -> str:
    """Names the rows that gains are measured from, by what they have in common."""
    first, *others = [row.baseline for row in table.rows if row.baseline is not None]
    shared = {
        name: value
        for name, value in first.items()
        if all(other.get(name) == value for other in others)
        and any(row.params.get(name) != value for row in table.rows)
    }
    return f"difference from {params_label(shared) or 'its baseline'}"


def _plain(text: str, width: int = 70) -> str:
    return textwrap.fill(printable(text), width)


def _add_legend(figure: Figure, panels: Sequence[Axes]) -> None:
    handles = {
        label: handle
        for panel in panels
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    if len(handles) > 1:
        legend = figure.legend(
            handles.values(), handles.keys(), loc="outside upper center", ncols=3
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
