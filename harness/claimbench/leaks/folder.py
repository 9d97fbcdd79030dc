"""A leak check of every submission in a folder."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from claimbench.errors import ClaimbenchError
from claimbench.leaks.check import find_leaks
from claimbench.leaks.report import Finding, LeakReport, Note
from claimbench.leaks.runtime.scripts import Script
from claimbench.support import markup

NOT_SUBMISSIONS = {"__init__.py", "setup.py", "conftest.py"}


@dataclass(frozen=True)
class FolderReport:
    """The report of each submission, by its path within the folder."""

    folder: Path
    reports: dict[Path, LeakReport]

    @property
    def status(self) -> int:
        """1 if any has a leak, or else 2 if any is undecided."""
        statuses = {report.status for report in self.reports.values()}
        return 1 if 1 in statuses else max(statuses)

    def to_json(self) -> str:
        return json.dumps(
            [{"submission": str(path), **report.to_dict()} for path, report in self.reports.items()]
        )

    def __str__(self) -> str:
        rows = [
            {
                "Submission": markup.escape(path),
                "Verdict": report.verdict,
                "Findings": markup.escape(self._list(path, report.findings) or report.reason),
                "Notes": markup.escape(self._list(path, report.notes)),
            }
            for path, report in self.reports.items()
        ]
        return markup.table(rows)

    def _list(self, submission: Path, items: Sequence[Finding | Note]) -> str:
        entries = []
        for item in items:
            place = f"cell {item.cell}, line {item.line}" if item.cell else f"line {item.line}"
            if Path(item.file) != (self.folder / submission).resolve():
                place = f"{Path(item.file).name}, {place}"
            entries.append(f"{item.kind} at {place}")
        return "; ".join(entries)


def check_folder(folder: Path, args: Sequence[str] = (), test: Sequence[str] = ()) -> FolderReport:
    """Check each script and notebook under a folder, from the folder that it is in.

    A module that another of them imports is checked as part of that one. The other parameters are
    those of `find_leaks`.
    """
    reports = {}
    for path in _submissions(folder):
        try:
            report = find_leaks(path, args, test, cwd=path.parent)
        except ClaimbenchError as error:  # one bad file must not cost the others their answer
            report = LeakReport("undecided", [], str(error), [], 0)
        reports[path.relative_to(folder)] = report
    if not reports:
        raise ClaimbenchError(f"There is no .py or .ipynb file under {folder}.")
    return FolderReport(folder, reports)


def _submissions(folder: Path) -> list[Path]:
    programs = []
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        is_tooling = any(part.startswith((".", "__")) or part == "site-packages" for part in parts)
        is_program = path.suffix.lower() in (".py", ".ipynb") and path.name not in NOT_SUBMISSIONS
        if is_program and not is_tooling and path.is_file():
            programs.append(path)
    imported = {module for path in programs for module in _modules_imported_by(path) - {path}}
    return [path for path in programs if path not in imported]


def _modules_imported_by(path: Path) -> set[Path]:
    try:
        names = Script.read(path).imports()
    except ClaimbenchError:  # checking it reports this
        return set()
    return {path.parent / f"{name.replace('.', '/')}.py" for name in names}
