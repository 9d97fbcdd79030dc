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
    """Do what ``claimbench leaks`` does. ``test`` has globs for the files of the test set.

    A script runs in the working directory, and a notebook in its own, unless ``cwd`` is given.
    """
    if not hasattr(os, "fork"):
        raise ClaimbenchError("claimbench leaks needs Linux or macOS. On Windows, use WSL.")
    read = Script.read(Path(script).resolve())
    folder = Path(cwd or (read.path.parent if read.cells else ".")).resolve()
    globs = [
        str(Path(cwd or ".").resolve() / one) for one in ([test] if isinstance(test, str) else test)
    ]
    with tempfile.TemporaryDirectory(prefix="claimbench-") as name:
        work = Path(name).resolve()
        (work / "job").write_bytes(pickle.dumps(Job(read, list(map(str, args)), globs, folder)))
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
