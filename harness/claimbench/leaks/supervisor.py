"""The process that `find_leaks` starts, with a folder to work in. It forks every run."""

import ast
import contextlib
import importlib
import pickle
import sys
from pathlib import Path

from claimbench.leaks.analysis.inquiry import Inquiry
from claimbench.leaks.runtime.scripts import Job

SLOW_IMPORTS = {"cv2", "matplotlib", "pandas", "PIL", "scipy", "seaborn", "sklearn", "torch"}


def _import_libraries(job: Job) -> None:
    """Import the script's heavy libraries once, for all runs to share."""
    names = set()
    with contextlib.suppress(SyntaxError):  # the first run reports it
        for node in ast.walk(job.script.parse()):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(str(node.module))
    if any(name.partition(".")[0] == "torch" for name in names):
        names.add("torch._dynamo")  # every optimiser imports it
    for name in sorted(names):
        if name.partition(".")[0] in SLOW_IMPORTS:
            with contextlib.suppress(ImportError):
                importlib.import_module(name)


if __name__ == "__main__":
    work = Path(sys.argv[1])
    given = pickle.loads((work / "job").read_bytes())
    _import_libraries(given)
    (work / "report").write_bytes(pickle.dumps(Inquiry(given, work).report()))
