"""Markdown in which users' text stays text."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache

import jinja2
from tabulate import tabulate

from claimbench.support.terminal import printable

SPECIAL = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-](?![\d.])")


def escape(value: object) -> str:
    return SPECIAL.sub(lambda match: f"\\{match[0]}", " ".join(printable(str(value)).split()))


def code(value: object) -> str:
    """A code span, delimited by more backticks than it contains in a row."""
    text = " ".join(printable(str(value)).split())
    ticks = "`" * (_longest_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def block(text: str, language: str = "sh") -> str:
    fence = "`" * max(3, _longest_run(text) + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def table(rows: Sequence[Mapping[str, str]], columns: Sequence[str] | None = None) -> str:
    """A pipe table of cells that are already Markdown."""
    headings = columns or list(dict.fromkeys(name for row in rows for name in row))
    cells = [[row.get(heading, "") for heading in headings] for row in rows]
    return str(tabulate(cells, headings, tablefmt="pipe", disable_numparse=True))


def number(value: float, percent: bool = False) -> str:
    if percent:
        return f"{100 * value:z.1f}"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def with_unit(value: float, percent: bool) -> str:
    return f"{number(value, percent)}%" if percent else number(value)


def interval(
    mean: float, low: float | None, high: float | None, percent: bool, points: bool = False
) -> str:
    """A mean and its interval. A difference of percentages is in ``points``, and has a sign."""
    text = f"{100 * mean:+z.1f} points" if points else with_unit(mean, percent)
    if low is None or high is None:
        return f"{text} (one seed)"
    if low == high:
        return text
    ends = [number(low, percent), number(high, percent)]
    if not percent and 1e-6 < (nearer := min(mean - low, high - mean)) < 1e9:
        # Keep one digit of the error, or two if the first is small, and two of the larger end.
        finest = min(nearer / 3, max(abs(low), abs(high)) / 30)
        decimals = max(-math.floor(math.log10(finest)), 0)
        text, *ends = (f"{value:z,.{decimals}f}" for value in (mean, low, high))
    return f"{text} ({ends[0]} to {ends[1]})"


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("claimbench"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(text=escape, code=code, block=block)
    return environment


def render(template: str, **context: object) -> str:
    return _templates().get_template(f"{template}.jinja").render(context)
