"""Which runs a bench makes, and in what order."""

import fnmatch
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from claimbench.errors import ClaimbenchError
from claimbench.suite.experiment import Cell, Experiment
from claimbench.suite.suite import Suite

Plan = dict[Cell, Sequence[int]]
"""The seeds of each cell."""


@dataclass(frozen=True)
class Selection:
    """The options that choose runs: ``--only``, ``--seeds`` and ``--seed``."""

    only: Sequence[str] = ()
    seed_count: int | None = None
    seeds: Sequence[int] = ()

    def __post_init__(self) -> None:
        if self.seed_count is not None and self.seed_count < 1:
            raise ClaimbenchError(f"--seeds must be at least 1, not {self.seed_count}.")

    @property
    def arguments(self) -> list[str]:
        words = [word for glob in self.only for word in ("--only", glob)]
        if self.seed_count is not None:
            words += ["--seeds", str(self.seed_count)]
        return words + [word for seed in self.seeds for word in ("--seed", str(seed))]

    def plans(self, suites: Sequence[Suite], profile: str) -> dict[Suite, Plan]:
        """A plan for each suite, leaving out those that the options leave empty."""
        tables = self._tables(suites, profile)
        counts = {table: self.seed_count or table.seeds_in(profile) for table in tables}
        most = max(counts.values())
        if beyond := [seed for seed in self.seeds if not 0 <= seed < most]:
            raise ClaimbenchError(
                f"--seed {beyond[0]} is outside these tables' seeds, 0 to {most - 1}. "
                "Raise their count with --seeds."
            )
        plans: dict[Suite, Plan] = {} if self.only or self.seeds else {s: {} for s in suites}
        for table, suite in tables.items():
            seeds: Sequence[int] = range(counts[table])
            if self.seeds:
                seeds = sorted(set(self.seeds).intersection(seeds))
            if seeds:
                plans.setdefault(suite, {}).update(dict.fromkeys(table.cells, seeds))
        return plans

    def _tables(self, suites: Sequence[Suite], profile: str) -> dict[Experiment, Suite]:
        available = {
            table: suite
            for suite in suites
            for table in suite.experiments.values()
            if table.seeds_in(profile)
        }
        ids, chosen = [table.id for table in available], set()
        for glob in self.only or ["*"]:
            if not (matches := fnmatch.filter(ids, glob)):
                raise ClaimbenchError(
                    f"No table matches {glob!r} in the {profile} profile, which has: "
                    f"{', '.join(ids) or 'none'}."
                )
            chosen.update(matches)
        return {table: suite for table, suite in available.items() if table.id in chosen}


def rounds(plan: Plan) -> Iterator[tuple[int, list[Cell]]]:
    """Each seed with its cells: by priority first, so that a bench cut short has what matters."""
    cells: dict[tuple[int, int], list[Cell]] = {}
    for cell, seeds in plan.items():
        for seed in seeds:
            cells.setdefault((cell.experiment.priority, seed), []).append(cell)
    for priority, seed in sorted(cells):
        yield seed, cells[priority, seed]
