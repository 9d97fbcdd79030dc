"""The values that have been accepted as baselines, as a table and a plot."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from claimbench.errors import ClaimbenchError
from claimbench.gate.baseline import Accepted, Baselines, key_of
from claimbench.gate.keeper import gated_cells
from claimbench.gate.run import matches
from claimbench.suite.suite import Suite
from claimbench.support import markup

MOST_PANELS, PANELS_ACROSS = 24, 3


@dataclass(frozen=True)
class History:
    """One gated metric on one data set."""

    name: str
    accepted: list[Accepted]
    limits: list[float]


def read_histories(
    suites: Sequence[Suite], profile: str, golden: Path, only: Sequence[str]
) -> list[History]:
    histories = []
    for suite in suites:
        records = Baselines(golden, suite.name, profile).records()
        gated = gated_cells(suite, profile)
        for path, record in records:
            if only and not any(matches(pattern, str(record)) for pattern in only):
                continue
            gates = [gate for gate, cell in gated if key_of(cell, gate.metric) == record.key]
            limits = [
                end for gate in gates for end in (gate.at_least, gate.at_most) if end is not None
            ]
            name = f"{suite.name}: {record}, on {path.stem}"
            histories.append(History(name, record.accepted(), limits))
    if not histories:
        raise ClaimbenchError(
            f"{golden} has no such baseline at the {profile} profile. "
            "Record one with claimbench gate --update."
        )
    return histories


def tabulate(histories: list[History]) -> str:
    """A Markdown table for each metric, oldest value first."""
    sections = []
    for history in histories:
        first = previous = history.accepted[0].mean
        rows = []
        for place, accepted in enumerate(history.accepted):
            rows.append(
                {
                    "Accepted": markup.escape(accepted.date or "undated"),
                    "Mean": markup.number(accepted.mean),
                    "Change": f"{accepted.mean - previous:+.4g}" if place else "",
                    "Since the first": f"{accepted.mean - first:+.4g}" if place else "",
                    "Seeds": str(accepted.seeds),
                }
            )
            previous = accepted.mean
        sections.append(f"### {markup.escape(history.name)}\n\n{markup.table(rows)}\n")
    return "\n".join(sections)


def plot(histories: list[History]) -> bytes:
    """A PNG with a panel for each metric, up to `MOST_PANELS`. Fixed limits are dashed lines."""
    shown = histories[:MOST_PANELS]
    across = min(len(shown), PANELS_ACROSS)
    down = math.ceil(len(shown) / across)
    figure = Figure(figsize=(4.5 * across, 2.8 * down), layout="constrained")
    for place, history in enumerate(shown, 1):
        axes = figure.add_subplot(down, across, place)
        means = [accepted.mean for accepted in history.accepted]
        axes.plot(range(1, len(means) + 1), means, "o-")
        for limit in history.limits:
            axes.axhline(limit, color="C3", linestyle="--")
        axes.set_title(history.name[:60], fontsize=9, parse_math=False)
        axes.set_xlabel("baseline")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()
