"""Compare goldens with their files: ``<golden>/<suite>/outputs/<name>.json``."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from claimbench.errors import FormatError
from claimbench.golden.snapshot import Piece, differences, snapshot
from claimbench.running.loading import Target, describe_failure, load_suites
from claimbench.suite.suite import Golden, Suite
from claimbench.support.files import FORMAT, Versioned, read_document, write_document
from claimbench.support.seeding import seed_globals

Outcome = Literal["matches", "differs", "undecided", "recorded", "removed"]


class GoldenFile(Versioned):
    pieces: dict[str, Piece]


@dataclass
class GoldenFinding:
    name: str
    outcome: Outcome
    lines: list[str] = field(default_factory=list)


@dataclass
class GoldenResult:
    findings: list[GoldenFinding]

    @property
    def status(self) -> int:
        outcomes = {finding.outcome for finding in self.findings}
        return 1 if "differs" in outcomes else 2 if "undecided" in outcomes else 0

    def __str__(self) -> str:
        return "\n".join(
            "\n    ".join([f"{finding.outcome:<9} {finding.name}", *finding.lines])
            for finding in self.findings
        )


def run_goldens(
    *targets: Target, golden: str | Path = "golden", update: bool = False
) -> GoldenResult:
    """Do what ``claimbench golden`` does."""
    findings = []
    for suite in load_suites(targets):
        files = GoldenFiles(suite, Path(golden))
        findings += [files.check(one, update) for one in suite.goldens.values()]
        findings += files.orphans(update)
    message = "Nothing is pinned. Decorate a function with @suite.golden()."
    return GoldenResult(findings or [GoldenFinding("goldens", "undecided", [message])])


class GoldenFiles:
    """The golden files of one suite."""

    def __init__(self, suite: Suite, golden: Path) -> None:
        self._suite, self._folder = suite, golden / suite.name / "outputs"
        options = ["--golden", str(golden)] * (golden != Path("golden"))
        command = shlex.join(["claimbench", "golden", suite.target, *options, "--update"])
        self._accept = f"To accept: {command}"

    def check(self, golden: Golden, update: bool = False) -> GoldenFinding:
        """With ``update``, a file that still matches is left alone, to keep diffs small."""
        name, path = f"{self._suite.name}/{golden.name}", self._folder / f"{golden.name}.json"
        seed_globals(0)
        try:
            pieces = snapshot(golden.function())
        except (Exception, SystemExit) as error:
            return GoldenFinding(name, "undecided", [describe_failure(error)])
        if not pieces:
            return GoldenFinding(name, "undecided", ["It returns nothing to compare."])
        try:
            expected = read_document(path, GoldenFile).pieces
        except FormatError as error:
            return GoldenFinding(name, "undecided", [str(error)])
        except FileNotFoundError:
            finding = GoldenFinding(name, "undecided", [f"There is no {path}."])
        else:
            lines = differences(expected, pieces, golden.rtol, golden.atol)
            if not lines:
                return GoldenFinding(name, "matches")
            finding = GoldenFinding(name, "differs", lines)
        if update:
            write_document(path, GoldenFile(pieces, format=FORMAT))
            return GoldenFinding(name, "recorded")
        finding.lines.append(self._accept)
        return finding

    def orphans(self, update: bool = False) -> list[GoldenFinding]:
        """Files whose function is gone."""
        findings = []
        for path in sorted(self._folder.glob("*.json")):
            if path.stem in self._suite.goldens:
                continue
            name = f"{self._suite.name}/{path.stem}"
            if update:
                read_document(path, GoldenFile)  # delete nothing that is not ours
                path.unlink()
                findings.append(GoldenFinding(name, "removed"))
            else:
                lines = [f"{path} exists, but its function is gone.", self._accept]
                findings.append(GoldenFinding(name, "undecided", lines))
        return findings
