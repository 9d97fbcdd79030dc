"""Rebuild reports from their records, and merge the records of several benches."""

from collections.abc import Sequence
from pathlib import Path

from claimbench.bench.result import BenchResult
from claimbench.errors import FormatError
from claimbench.report.merging import merge as merge_pieces
from claimbench.report.records import Piece, read_records, records_path
from claimbench.report.writing import require_writable
from claimbench.running.code import ProjectCode
from claimbench.running.loading import Target, load_suites
from claimbench.suite.suite import Suite


def rebuild_reports(
    *targets: Target,
    out: str | Path = "reports/latest",
    merge: str | Path | Sequence[str | Path] = (),
) -> BenchResult:
    """Judge recorded runs again with the suites' current claims, as ``claimbench report`` does.

    Parameters
    ----------
    *targets : str, Path or Suite
        Suites, their files or their registered names. By default, the installed studies.
    out : str or Path
        The folder whose records are read, and where the reports are written.
    merge : path or list of paths
        The ``out`` folders of other benches, whose runs are added. Runs of other code or data
        are refused, and nothing is then written.
    """
    suites, out = load_suites(targets), Path(out)
    others = [Path(merge)] if isinstance(merge, str | Path) else list(map(Path, merge))
    require_writable(out, suites)
    for folder in others:
        if not any(records_path(folder, suite).exists() for suite in suites):
            names = " or ".join(suite.name for suite in suites)
            raise FormatError(f"{folder} has no records of {names}. Give the --out of a bench.")
    pieces = {suite: _gather(suite, out, others) for suite in suites}
    result = BenchResult()
    for suite in suites:
        code = ProjectCode(suite.file).tables(suite)
        result.publish(suite, pieces[suite], out, code, is_recorded=not others)
    return result


def _gather(suite: Suite, out: Path, others: Sequence[Path]) -> list[Piece]:
    own = records_path(out, suite)
    paths = [path for folder in others if (path := records_path(folder, suite)).exists()]
    pieces = [] if paths and not own.exists() else read_records(own)
    for path in paths:
        pieces = merge_pieces(pieces, read_records(path), str(path))
    if not pieces:
        raise FormatError(f"The records of {suite.name} hold no run. Run claimbench bench again.")
    return pieces
