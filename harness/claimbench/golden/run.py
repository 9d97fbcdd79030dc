"""Compare goldens with their files: ``<golden>/<suite>/outputs/<name>.json``."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from claimbench.errors import FormatError, SuiteError
from claimbench.golden import format_1
from claimbench.golden.comparison import differences
from claimbench.golden.pieces import GoldenFile
from claimbench.golden.snapshot import snapshot
from claimbench.running.loading import Target, describe_failure, load_suites
from claimbench.suite.suite import Golden, Suite
from claimbench.support.files import FORMAT, read_document, write_document
from claimbench.support.seeding import seed_globals

Outcome = Literal["matches", "differs", "undecided", "recorded", "removed"]


@dataclass
class GoldenFinding:
    """The outcome for one golden, with lines that explain it."""

    name: str
    outcome: Outcome
    lines: list[str] = field(default_factory=list)


@dataclass
class GoldenResult:
    """What `run_goldens` found. Printed, it is the command's output."""

    findings: list[GoldenFinding]

    @property
    def status(self) -> int:
        """The exit status: 1 if any output differs, else 2 if any is undecided, else 0."""
        outcomes = {finding.outcome for finding in self.findings}
        if "differs" in outcomes:
            return 1
        return 2 if "undecided" in outcomes else 0

    def __str__(self) -> str:
        return "\n".join(
            "\n    ".join([f"{finding.outcome:<9} {finding.name}", *finding.lines])
            for finding in self.findings
        )


def run_goldens(
    *targets: Target, golden: str | Path = "golden", update: bool = False
) -> GoldenResult:
    """Compare each golden's output with its file, as ``claimbench golden`` does.

    Parameters
    ----------
    *targets
        Suites, or their names or files.
    golden
        The folder of golden files.
    update
        Record the outputs that have no file or differ from it, and remove files whose function is
        gone.

    Examples
    --------
    >>> import tempfile
    >>> suite = Suite("demo")
    >>> @suite.golden()
    ... def squares():
    ...     return [1, 4, 9]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     print(run_goldens(suite, golden=folder, update=True))
    ...     print(run_goldens(suite, golden=folder))
    recorded  demo/squares
    matches   demo/squares
    """
    findings = []
    for suite in load_suites(targets):
        files = GoldenFiles(suite, Path(golden))
        findings += [files.check(pinned, update) for pinned in suite.goldens.values()]
        findings += files.orphans(update)
    message = "Nothing is pinned. Decorate a function with @suite.golden()."
    return GoldenResult(findings or [GoldenFinding("goldens", "undecided", [message])])


class GoldenFiles:
    """The files of one ``suite``, under the folder ``golden``."""

    def __init__(self, suite: Suite, golden: Path) -> None:
        self._suite, self._folder = suite, golden / suite.name / "outputs"
        options = [] if golden == Path("golden") else ["--golden", str(golden)]
        self._update = shlex.join(["claimbench", "golden", suite.target, *options, "--update"])

    def check(self, golden: Golden, update: bool = False) -> GoldenFinding:
        """Run ``golden``. With ``update``, record it unless it matches, to keep diffs small."""
        name, path = f"{self._suite.name}/{golden.name}", self._folder / f"{golden.name}.json"
        try:
            stored = read_document(path, GoldenFile) if path.exists() else None
        except FormatError as error:
            return GoldenFinding(name, "undecided", [str(error)])
        seed_globals(0)
        try:
            output = golden.function()
            in_format_1 = _format_1_differences(golden, output, stored)
            try:
                pieces = snapshot(output)
            except SuiteError:
                if in_format_1 != []:
                    raise
                return GoldenFinding(name, "matches")  # as text, which format 1 took for any object
        except (Exception, SystemExit) as error:
            return GoldenFinding(name, "undecided", [describe_failure(error)])
        if not pieces:
            return GoldenFinding(name, "undecided", ["It returns nothing to compare."])

        lines = differences(stored.pieces, pieces, golden.rtol, golden.atol) if stored else []
        if stored and not lines:
            return GoldenFinding(name, "matches")
        if update:
            write_document(path, GoldenFile(pieces, format=FORMAT))
            return GoldenFinding(name, "recorded")
        accept = f"To accept: {self._update}"
        if stored is None:
            return GoldenFinding(name, "undecided", [f"There is no {path}.", accept])
        if in_format_1 == []:
            upgrade = f"Its file is in format 1. To pin it value by value: {self._update}"
            return GoldenFinding(name, "matches", [upgrade])
        return GoldenFinding(name, "differs", [*(in_format_1 or lines), accept])

    def orphans(self, update: bool = False) -> list[GoldenFinding]:
        """Files whose function is gone. With ``update``, remove them."""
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
                lines = [f"{path} exists, but its function is gone.", f"To accept: {self._update}"]
                findings.append(GoldenFinding(name, "undecided", lines))
        return findings


def _format_1_differences(
    golden: Golden, output: object, stored: GoldenFile | None
) -> list[str] | None:
    """None unless the file is in format 1, and that format can hold the output."""
    if stored is None or stored.format != 1:
        return None
    try:
        pieces = format_1.snapshot(output, stored.pieces)
    except ValueError:  # ragged lists
        return None
    return differences(stored.pieces, pieces, golden.rtol, golden.atol)
