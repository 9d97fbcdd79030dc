"""The entry to a leak check. It runs in another process, as a script may do anything to its own."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from claimbench.errors import ClaimbenchError
from claimbench.leaks.report import LeakReport
from claimbench.leaks.runtime.scripts import Job, Script

SETTINGS = {
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "MPLBACKEND": "Agg",
    "TORCHDYNAMO_DISABLE": "1",
}


def find_leaks(
    script: str | Path,
    args: Sequence[str] = (),
    test: str | Sequence[str] = (),
    cwd: str | Path | None = None,
) -> LeakReport:
    """Find test data that reaches a script's training, as ``claimbench leaks`` does.

    Parameters
    ----------
    script : str or Path
        A ``.py`` or ``.ipynb`` file. It is run a few times, in a mirror of your files.
    args : sequence of str
        Its command-line arguments.
    test : str or sequence of str
        Globs for the files of the test set, where the split is not found.
    cwd : str or Path, optional
        Where it runs. By default, a script runs in the working directory and a notebook in its own.

    Returns
    -------
    LeakReport

    Examples
    --------
    >>> script = getfixture("tmp_path") / "train.py"
    >>> _ = script.write_text('''import numpy as np
    ... from sklearn.linear_model import Ridge
    ... table = np.random.default_rng(0).normal(size=(80, 3))
    ... x, y = table[:, :2] / table[:, :2].max(), table[:, 2]
    ... print(Ridge().fit(x[:60], y[:60]).score(x[60:], y[60:]))''')
    >>> [(finding.kind, finding.line) for finding in find_leaks(script).findings]
    [('preprocessing', 4)]
    """
    job = make_job(script, args, test, cwd)
    with tempfile.TemporaryDirectory(prefix="claimbench-") as name:
        work = Path(name).resolve()
        (work / "job").write_bytes(pickle.dumps(job))
        finished = subprocess.run(
            [sys.executable, "-P", "-m", "claimbench.leaks.supervisor", work],
            env=os.environ | SETTINGS,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        if finished.returncode:
            ending = finished.stderr.decode(errors="replace")[-2000:]
            raise ClaimbenchError(f"The leak check itself failed:\n{ending}")
        return pickle.loads((work / "report").read_bytes())  # type: ignore[no-any-return]


def make_job(
    script: str | Path,
    args: Sequence[str] = (),
    test: str | Sequence[str] = (),
    cwd: str | Path | None = None,
) -> Job:
    """Read the script and settle its paths. The parameters are those of `find_leaks`."""
    if not hasattr(os, "fork"):
        raise ClaimbenchError("claimbench leaks needs Linux or macOS. On Windows, use WSL.")
    read = Script.read(Path(script).resolve())
    here = Path(cwd or ".").resolve()
    globs = [str(here / glob) for glob in ([test] if isinstance(test, str) else test)]
    folder = read.path.parent if read.cells and cwd is None else here
    # On macOS, torch and the system's own libraries may crash in a process that was forked.
    start_method = "spawn" if sys.platform == "darwin" else "fork"
    return Job(read, list(map(str, args)), globs, folder, start_method)
