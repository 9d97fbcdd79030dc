"""A replay beside the first run: did the witnesses or the training rows move, and from where on?"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from claimbench.leaks.adapters.values import Rows
from claimbench.leaks.analysis.evidence import Evidence
from claimbench.leaks.analysis.held_out import HeldOut
from claimbench.leaks.replay.plan import Plan
from claimbench.leaks.runtime.calls import Address
from claimbench.leaks.tracking.trace import UNKNOWN, Statistic, Trace

MOST_ORIGINS = 3
MOST_BLAMED_PROBES = 6
DEPENDS = "This depends on the test set. With only test rows altered,"


@dataclass
class Comparison:
    """As far as the models of one test set go."""

    first: Trace
    replay: Trace
    plan: Plan
    part: HeldOut
    probes: list[Address]
    """The snapshots that must hold still."""

    @cached_property
    def is_complete(self) -> bool:
        """Whether the replay got as far, with the same rows in the same places."""
        return all(self._differs(address) is not None for address in self.probes)

    @cached_property
    def moved_probes(self) -> list[Address]:
        """A replay that ended early still counts, for those rows that it did get to."""
        return [
            address
            for address in self.probes
            if (self.is_complete or self.first.snapshots[address].rows is not None)
            and self._moved_witnesses(address)
        ]

    @cached_property
    def suspects(self) -> list[Statistic]:
        """The statistics of altered rows that may have shaped a model."""
        shaping = set().union(
            *(self.first.snapshots[address].statistics for address in self.probes)
        )
        return self._of_altered_rows(shaping)

    def took_effect(self) -> bool:
        """Whether the script was seen to get other values for the altered rows."""
        return any(
            np.isin(snapshot.rows, self.plan.altered).any() and self.has_changed(address)
            for address, snapshot in self.first.snapshots.items()
            if snapshot.rows is not None
        )

    def has_changed(self, address: Address) -> bool:
        differs = self._differs(address)
        return differs is not None and bool(differs.any())

    def passes_on(self, statistic: Statistic) -> bool:
        """Whether a statistic moved for others than the altered rows. A running mean does not."""
        return statistic.always_counts or any(map(self._moved, statistic.results))

    def responds(self, statistic: Statistic) -> bool:
        """Whether the alteration reached a statistic at all."""
        return statistic.always_counts or any(map(self.has_changed, statistic.results))

    def findings(self) -> list[Evidence]:
        """Where the leaks are made. It is empty if nothing moved, or if only an artefact did."""
        found = list(self.moved_filters())
        for address in self.probes_to_blame():
            found += self._blame(address)
        return found + list(self.fitted_on_test_rows(self.probes))

    def blamed_statistics(self) -> list[Evidence]:
        """Only those findings that are statistics of test rows."""
        sites = {suspect.site for suspect in self.suspects}
        return [found for found in self.findings() if found.site in sites]

    def fitted_on_test_rows(self, probes: Iterable[Address]) -> Iterator[Evidence]:
        """Steps that certainly shape a model's input, though the witnesses may not show it."""
        certain: set[Statistic] = set()
        inferred = {
            address
            for evaluation in self.part.evaluations
            if evaluation.origin.is_inferred
            for address in evaluation.snapshots
        }
        for address in probes:
            snapshot = self.first.snapshots[address]
            certain.update(snapshot.transformers)
            for statistic in snapshot.statistics:
                is_imputer = statistic.always_counts and statistic.results
                if is_imputer or (address in inferred and self._pools_both_parts(statistic)):
                    certain.add(statistic)
        for statistic in filter(self.passes_on, self._of_altered_rows(certain)):
            count = len(self.part.rows.intersection(statistic.rows.tolist()))
            message = f"This learns from {count:,} test rows, and shapes the model's input."
            yield Evidence("preprocessing", statistic.site, message)

    def moved_filters(self) -> Iterator[Evidence]:
        """A mask that throws rows away altogether is no split, so it must not move."""
        scored = {row for evaluation in self.first.evaluations for row in evaluation.rows}
        used = np.array(list(scored | self.part.trained | self.part.rows))
        ancestors = self.first.ancestors(self.part.last.training.site)
        for (site, count), old in self.first.filters.items():
            new = self.replay.filters.get((site, count))
            if site not in ancestors or new is None or not np.array_equal(old.rows, new.rows):
                continue
            changed = (old.kept != new.kept) & ~np.isin(old.rows, self.plan.altered)
            is_used = np.isin(old.rows, used)
            is_filter = not (is_used[old.kept].any() and is_used[~old.kept].any())
            if changed.any() and is_filter and not self.part.trained.isdisjoint(old.rows.tolist()):
                effect = f"this keeps or drops {changed.sum():,} other rows that it did not before"
                yield Evidence("preprocessing", site, f"{DEPENDS} {effect}.")

    def artefact(self) -> int | None:
        """The site of a harmless step that made the witnesses move, if any."""
        origins = (
            origin for address in self.probes_to_blame() for origin in self._origins(address)
        )
        return next((origin[0][0] for origin in origins if self._is_artefact(origin)), None)

    def _differs(self, address: Address) -> NDArray[np.bool_] | None:
        """For each row of a snapshot, whether it changed. None if the replay has no counterpart."""
        old, new = self.first.snapshots[address], self.replay.snapshots.get(address)
        if new is None or not _same_rows(old.rows, new.rows):
            return None
        return old.sketch.differs(new.sketch)

    def _moved(self, address: Address, among: Rows | None = None) -> int:
        """How many rows changed though they were not altered. Without rows, how many values."""
        rows, differs = self.first.snapshots[address].rows, self._differs(address)
        if differs is None or rows is None or len(differs) != len(rows):
            return 0 if differs is None else int(differs.sum())
        counts = ~np.isin(rows, self.plan.altered) if among is None else np.isin(rows, among)
        if np.isin(rows, self.plan.altered).any():
            counts &= rows != UNKNOWN  # it may have been made from the altered ones
        return int((differs & counts).sum())

    def _moved_witnesses(self, address: Address) -> int:
        if self.first.snapshots[address].content == "labels":  # a forecast's label is a later row
            return self._moved(address, self._training_rows)
        return (
            0 if address[0] in self._padded_batches else self._moved(address, self._untouched_rows)
        )

    @cached_property
    def _training_rows(self) -> Rows:
        return np.setdiff1d([UNKNOWN, *self.part.trained], self.plan.altered)

    @cached_property
    def _has_moved_training_rows(self) -> bool:
        with_rows = (at for at in self.moved_probes if self.first.snapshots[at].rows is not None)
        return any(self._moved(address, self._training_rows) for address in with_rows)

    @cached_property
    def _untouched_rows(self) -> Rows:
        return np.setdiff1d([UNKNOWN, *self.part.trained, *self.part.rows], self.plan.altered)

    @cached_property
    def _padded_batches(self) -> set[tuple[int, int]]:
        """Test batches whose width changed, as they are padded to their longest row."""
        found = set()
        for address in self.probes:
            old, new = self.first.snapshots[address], self.replay.snapshots.get(address)
            if new and old.rows is not None and old.sketch.layout != new.sketch.layout:
                is_test_batch = self.part.trained.isdisjoint(old.rows.tolist())
                found |= {address[0]} if is_test_batch and old.content == "inputs" else set()
        return found

    def _of_altered_rows(self, statistics: Iterable[Statistic]) -> list[Statistic]:
        found = [known for known in statistics if np.isin(known.rows, self.plan.altered).any()]
        return sorted(found, key=lambda statistic: statistic.time)

    def _pools_both_parts(self, statistic: Statistic) -> bool:
        rows = set(statistic.rows.tolist())
        return self.part.rows <= rows and not rows.isdisjoint(self.part.trained)

    def probes_to_blame(self) -> list[Address]:
        """One for each site. A loss or a prediction only adds something if nothing before moved."""
        by_site: dict[tuple[int, str], Address] = {}
        for address in self.moved_probes:
            content = self.first.snapshots[address].content
            if content not in ("loss", "predictions") or not by_site:
                by_site.setdefault((address[0][0], content), address)
        return list(by_site.values())[:MOST_BLAMED_PROBES]

    def _blame(self, probe: Address) -> list[Evidence]:
        snapshot, effect = self.first.snapshots[probe], self._effect(probe)
        if snapshot.content == "predictions" and (fit := self._steered_fit(probe)):
            message = f"This fit is steered by the test rows. With only those altered, {effect}."
            return [Evidence("selection", fit, message)]
        statistics = filter(self.passes_on, self._of_altered_rows(snapshot.statistics))
        sites = [statistic.site for statistic in statistics]
        origins = self._origins(probe)
        unexplained = [
            origin
            for origin in origins
            if not self._is_artefact(origin)
            and self.first.ancestors(origin[0][0]).isdisjoint(sites)
        ]
        # A statistic that is not among the probe's went only into columns that were left behind.
        in_use = [origin for origin in unexplained if "statistic" not in str(origin[1])]
        sites += [
            origin[0][0] for origin in (in_use if sites or in_use else unexplained)[:MOST_ORIGINS]
        ]
        return [Evidence("preprocessing", site, f"{DEPENDS} {effect}.") for site in sites]

    def _steered_fit(self, predictions: Address) -> int | None:
        """The site of the fit behind these predictions, if it had test rows to validate on."""
        for evaluation in self.part.evaluations:
            training = evaluation.training
            if predictions in evaluation.snapshots and not training.monitored.isdisjoint(
                self.part.rows
            ):
                return training.site
        return None

    def _effect(self, probe: Address) -> str:
        snapshot = self.first.snapshots[probe]
        if snapshot.rows is None:
            return f"the model's {snapshot.content} changed"
        if self.part.trained.isdisjoint(snapshot.rows.tolist()):
            whose = "untouched test"
        elif self.part.rows.isdisjoint(snapshot.rows.tolist()):
            whose = "training"
        else:
            whose = "other"
        what = "values" if snapshot.content == "result" else f"model's {snapshot.content}"
        return f"the {what} changed for {self._moved_witnesses(probe):,} {whose} rows"

    def _origins(self, probe: Address) -> list[Address]:
        """The steps before a probe that moved, though nothing before them had."""
        sites, end = self.first.ancestors(probe[0][0]), self.first.snapshots[probe].time
        # The last witness moves harmlessly in a column of next values that is only ever a label.
        # So training rows show the way if they moved, and otherwise most of the moved witnesses.
        among: Rows | None = self._training_rows
        least = 1
        if not self._has_moved_training_rows:
            has_rows = self.first.snapshots[probe].rows is not None
            among, least = None, math.ceil(self._moved_witnesses(probe) / 2) if has_rows else 1
        origins: list[Address] = []
        moved: set[int] = set()
        for address, snapshot in self.first.snapshots.items():
            site = address[0][0]
            if (
                site in sites
                and site not in moved
                and snapshot.time <= end
                and self._moved(address, among) >= (1 if snapshot.rows is None else least)
            ):
                is_only_a_probe = origins and address in self.probes
                if moved.isdisjoint(self.first.ancestors(site)) and not is_only_a_probe:
                    origins.append(address)
                moved.add(site)
        return origins or [probe]

    def _is_artefact(self, origin: Address) -> bool:
        """Whether a step only renumbered categories, or put rows in an order that was not seen."""
        rows, differs = self.first.snapshots[origin].rows, self._differs(origin)
        if origin[0][0] in self.first.encoders:
            return True
        if rows is None or differs is None or len(differs) != len(rows):
            return False
        is_altered = np.isin(rows, self.plan.altered)
        changes_went_elsewhere = 2 * differs[is_altered].sum() < is_altered.sum()
        return bool(changes_went_elsewhere and 0.7 <= differs.sum() / is_altered.sum() <= 1)


def _same_rows(old: Rows | None, new: Rows | None) -> bool:
    if old is None or new is None or len(old) != len(new):
        return old is new
    return bool(((old == new) | (old == UNKNOWN) | (new == UNKNOWN)).all())
