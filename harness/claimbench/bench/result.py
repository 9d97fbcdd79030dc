"""What `run_bench` and `rebuild_reports` return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from claimbench.report.merging import join
from claimbench.report.model import Report, build_report
from claimbench.report.outgrown import add_outgrown, outgrown_tables, without_tables
from claimbench.report.records import Piece, record_files
from claimbench.report.writing import write_report
from claimbench.suite.suite import Suite


@dataclass
class BenchResult:
    """The reports that were written, and what went wrong on the way.

    Attributes
    ----------
    reports : list of Report
        One for each suite, as `read_report` would return it.
    errors, warnings : list of str
        An error cost a row or a suite. A warning cost nothing.
    """

    reports: list[Report] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def status(self) -> int:
        """The command's exit status: 2 if there was an error, and otherwise 0."""
        return 2 if self.errors else 0

    def publish(
        self,
        suite: Suite,
        pieces: Sequence[Piece],
        out: Path,
        code: Mapping[str, str | None],
        *,
        is_recorded: bool = False,
    ) -> None:
        """Write the report of these pieces. ``code`` has the fingerprints of today's tables."""
        outgrown = outgrown_tables(pieces, suite, code)
        joined = join(without_tables(pieces, outgrown), suite)
        report = build_report(suite, joined, code)
        if outgrown:
            add_outgrown(report, pieces, outgrown)
        records = {} if is_recorded else record_files(out, suite, pieces)
        write_report(report, suite, joined.results, out, records)
        self.reports.append(report)
        self.errors += [f"{suite.name}: {error}" for error in report.errors]
        if outdated := [table.id for table in report.tables if table.other_code]:
            self.warnings.append(
                f"{suite.name}: measured with other code than today's: {', '.join(outdated)}."
            )
