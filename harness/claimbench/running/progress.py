"""Progress and time remaining, on standard error."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from claimbench.suite.experiment import Cell, Experiment
from claimbench.support.terminal import printable

LOG_EVERY_SECONDS = 15


class Forecast:
    """Time remaining, from the mean duration of each experiment's runs so far."""

    def __init__(self, plan: Mapping[Cell, int]) -> None:
        self._left: dict[Experiment, int] = {}
        for cell, seeds in plan.items():
            self._left[cell.experiment] = self._left.get(cell.experiment, 0) + seeds
        self._spent: dict[Experiment, tuple[float, int]] = {}

    def record(self, cell: Cell, seconds: float | None) -> None:
        self._left[cell.experiment] -= 1
        if seconds is not None:
            total, count = self._spent.get(cell.experiment, (0.0, 0))
            self._spent[cell.experiment] = total + seconds, count + 1

    def remaining(self) -> timedelta:
        means = {experiment: total / count for experiment, (total, count) in self._spent.items()}
        typical = sum(means.values()) / max(len(means), 1)
        seconds = sum(left * means.get(table, typical) for table, left in self._left.items())
        return timedelta(seconds=round(seconds))


@contextmanager
def showing_progress(
    plan: Mapping[Cell, int], visible: bool
) -> Iterator[Callable[[Cell, float | None], None]]:
    """Yields what to call after each run: a bar on a terminal, and occasional lines in a log."""
    console, forecast = Console(stderr=True, quiet=not visible), Forecast(plan)
    total, done, logged = sum(plan.values()), 0, time.monotonic()
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
    live = visible and console.is_terminal
    with Progress(*columns, console=console, transient=True, disable=not live) as bar:
        task = bar.add_task("starting", total=total)

        def advance(cell: Cell, seconds: float | None) -> None:
            nonlocal done, logged
            done += 1
            forecast.record(cell, seconds)
            if live or time.monotonic() - logged > LOG_EVERY_SECONDS:
                logged = time.monotonic()
                status = printable(f"about {forecast.remaining()} left, after {cell}")
                bar.update(task, completed=done, description=status)
                if not live:
                    console.out(f"{done}/{total} runs, {status}", highlight=False)

        yield advance
