"""The process that `find_leaks` starts, with a folder to work in. It starts every run."""

import contextlib
import importlib
import os
import pickle
import sys
from pathlib import Path

from claimbench.leaks.analysis.inquiry import Inquiry
from claimbench.leaks.report import LeakReport
from claimbench.leaks.runtime.scripts import Job

SLOW_IMPORTS = {
    "cv2", "imblearn", "lightgbm", "matplotlib", "nltk", "pandas", "PIL", "scipy", "seaborn",
    "sklearn", "statsmodels", "torch", "xgboost",
}  # fmt: skip
"""Not Keras, whose import depends on settings that the script may yet make."""


def supervise(job: Job, folder: Path) -> LeakReport:
    """Check a script from this process, which its runs are forked from where that is safe."""
    if job.start_method == "fork":
        _import_libraries(job)
    return Inquiry(job, folder).report()


def _import_libraries(job: Job) -> None:
    """Import the script's heavy libraries once, for all runs to share."""
    names = job.script.imports()
    packages = {name.partition(".")[0] for name in names}
    has_torch_backend = os.environ.get("KERAS_BACKEND") == "torch" or b"torch" in job.script.source
    if "torch" in packages or ("keras" in packages and has_torch_backend):
        names.add("torch._dynamo")  # every optimiser imports it
    for name in sorted(names):
        if name.partition(".")[0] in SLOW_IMPORTS:
            with contextlib.suppress(Exception):  # the first run reports it
                importlib.import_module(name)


if __name__ == "__main__":
    work = Path(sys.argv[1])
    report = supervise(pickle.loads((work / "job").read_bytes()), work)
    (work / "report").write_bytes(pickle.dumps(report))
    os._exit(0)  # tidying up the libraries would take a good part of a second
