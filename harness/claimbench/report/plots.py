"""The error-bar plot of a table, and any figure as an image."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from claimbench.report.model import Row, Table
from claimbench.suite.experiment import params_label
from claimbench.support.terminal import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 4
MOST_LABELS = 40


def as_png(draw: Callable[[Figure], None]) -> bytes:
    # Slow to import, and a rerun often has nothing to draw.
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    style = rc_context({"font.size": 9, "axes.spines.top": False, "axes.spines.right": False})
    with style, warnings.catch_warnings():
        # This warning would print a character of the user's, such as an escape, as it is.
        warnings.filterwarnings("ignore", message="Glyph .* missing from")
        figure, image = Figure(layout="constrained"), io.BytesIO()
        draw(figure)
        figure.savefig(image, format="png", dpi=100)
    return image.getvalue()


def plot_rows(figure: Figure, table: Table) -> None:
    """One panel a metric and one line a row, with the article's figures beside ours."""
    rows = table.rows
    titles = {name: title for title, names in table.subtables.items() for name in names}
    shown = telling_metrics(rows)[:MOST_PANELS]
    labels = [printable(params_label(row.params))[:60] for row in rows]
    figure.set_size_inches(
        1 + 0.075 * max(map(len, labels)) + 2.6 * len(shown),
        1.2 + 0.26 * min(len(rows), MOST_LABELS),
    )
    panels = figure.subplots(1, len(shown), sharey=True, squeeze=False)[0]
    for panel, name in zip(panels, shown, strict=True):
        _plot_metric(panel, name, rows)
        if name in titles:
            panel.set_xlabel(f"{panel.get_xlabel()}\n{titles[name]}", parse_math=False)
    if len(rows) <= MOST_LABELS:
        panels[0].set_yticks(range(len(rows)), labels, parse_math=False)
    panels[0].set_ylim(len(rows) - 0.5, -0.5)
    legend = {
        label: handle
        for panel in panels
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    figure.legend(legend.values(), legend.keys(), loc="outside upper right", ncols=2, frameon=False)


def telling_metrics(rows: list[Row]) -> list[str]:
    names = dict.fromkeys(name for row in rows for name in row.metrics)
    return [name for name in names if _is_telling(name, rows)]


def _is_telling(name: str, rows: list[Row]) -> bool:
    """Whether a metric has error bars, differs between rows, or has a figure to compare with."""
    measured = [row.metrics[name] for row in rows if name in row.metrics]
    ends = {end for value in measured for end in (value.mean, value.low, value.high)}
    return len(ends) > 1 or any(name in row.article for row in rows)


def _plot_metric(panel: Axes, name: str, rows: list[Row]) -> None:
    measured = {place: row.metrics[name] for place, row in enumerate(rows) if name in row.metrics}
    percent = all(value.percent for value in measured.values())
    scale = 100 if percent else 1
    ends = [(value.mean, value.low, value.high) for value in measured.values()]
    mean, low, high = scale * np.array(ends, np.float64).T
    errors = np.abs([mean - low, high - mean])
    panel.errorbar(
        mean, list(measured), xerr=errors, fmt="o", capsize=3, label="ours, 95% interval"
    )
    cited = {place: row.article[name] for place, row in enumerate(rows) if name in row.article}
    if cited:
        panel.plot(
            scale * np.array(list(cited.values())), list(cited), "x", c="C3", label="article"
        )
    panel.set_xlabel(f"{name} (%)" if percent else name, parse_math=False)
    panel.locator_params(axis="x", nbins=4)
    panel.grid(axis="x", alpha=0.3)
