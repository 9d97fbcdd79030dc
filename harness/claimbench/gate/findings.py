"""What `gate` and `compare` found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

Outcome = Literal["pass", "regression", "undecided", "too small", "not gated", "recorded"]
"""``too small`` and ``not gated`` could not be decided, but block nothing: the first is a slice,
and the second a metric that was not asked for or a slice that has no ``min_drop``."""


@dataclass
class Finding:
    """One row of the summary: a metric, on all examples or on one slice."""

    name: str
    outcome: Outcome
    notes: list[str] = field(default_factory=list)
    old: float | None = None
    new: float | None = None
    slice: str | None = None
    interval: tuple[float, float] | None = None
    """The 95% interval of new less old, if the noise is known."""
    visible: float | None = None
    """The smallest drop that would have failed."""
    runs: tuple[int, int] | None = None
    """How many runs the old and the new side have."""
    percent: bool = False
    identical: bool = False
    gained: bool = False
    """The metric is really better, by enough that a later drop could hide in the gain."""
    suspicious: bool = False
    """The gain is as large as a leak's."""
    acceptable: bool = True
    """Whether ``--update`` could accept the new value."""
    broken: Counter[str] = field(default_factory=Counter)
    """Examples that went from right to wrong, each with its number of runs."""
    mended: Counter[str] = field(default_factory=Counter)

    @property
    def change(self) -> float | None:
        return None if self.old is None or self.new is None else self.new - self.old

    @property
    def title(self) -> str:
        return f"{self.name}, {self.slice}" if self.slice else self.name


@dataclass
class SuiteFindings:
    """One table of the summary."""

    suite: str
    accept: str = ""
    """The command that makes the current results the baseline, if there is one."""
    findings: list[Finding] = field(default_factory=list)
    data: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class GateResult:
    """The findings of one command. ``status`` is its exit status."""

    suites: list[SuiteFindings]

    @property
    def status(self) -> int:
        outcomes = {finding.outcome for suite in self.suites for finding in suite.findings}
        return 1 if "regression" in outcomes else 2 if "undecided" in outcomes else 0
