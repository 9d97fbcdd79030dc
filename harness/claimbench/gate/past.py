"""Run a suite as it was at a git commit, on today's data.

This takes two processes, each in its own copy of the project. The first runs the commit's data set
functions among today's files, so a change to those functions is tested too. The second runs the
commit's experiments on those splits among the commit's own files, such as settings and weights.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from claimbench.errors import ClaimbenchError
from claimbench.gate.baseline import Key, key_of
from claimbench.gate.checkout import Commit
from claimbench.gate.keeper import GatedCell, Past
from claimbench.gate.snapshots import Snapshot, SnapshotRunner
from claimbench.running.loading import load_suites
from claimbench.running.runner import Setting
from claimbench.suite.experiment import Cell, Dataset
from claimbench.suite.split import Split
from claimbench.suite.suite import Suite
from claimbench.support.environment import is_library


@dataclass(frozen=True)
class Request:
    """What the two processes are to do. They leave their results in ``folder``."""

    ref: str
    root: Path
    folder: Path
    target: str
    suite: str
    setting: Setting
    seeds: dict[Key, int]

    def split_file(self, dataset: Dataset, seed: int) -> Path:
        return self.folder / f"{dataset.name}-{seed}.split"


def runs_at(ref: str, suite: Suite, pairs: list[GatedCell], setting: Setting) -> Past:
    """Make the runs that these gates need, with the code of the commit ``ref``."""
    commit, here = Commit(ref, suite.file.parent), Path.cwd().resolve()
    seeds: dict[Key, int] = {}
    for gate, cell in pairs:
        key = key_of(cell, gate.metric)
        seeds[key] = max(seeds.get(key, 0), gate.seeds_in(setting.profile))
    if setting.source.path:
        source = replace(setting.source, path=setting.source.path.resolve())
        setting = replace(setting, source=source)
    target = str(suite.file) if suite.target.endswith(".py") else suite.target
    with tempfile.TemporaryDirectory(prefix="claimbench-") as name:
        folder = Path(name).resolve()
        request = Request(ref, commit.root, folder, target, suite.name, setting, seeds)
        (folder / "request").write_bytes(pickle.dumps(request))
        for step, check_out in (("data", commit.check_out_code), ("runs", commit.check_out)):
            check_out(folder / step)
            _start(step, request, here)
        past: Past = pickle.loads((folder / "answer").read_bytes())
        return past


def _start(step: str, request: Request, here: Path) -> None:
    """Run a step in its copy, with the project's importable folders moved there too."""
    copy = request.folder / step
    folders = [Path(entry).resolve() for entry in sys.path if entry]
    # An editable install may be found through a hook, and so not be on the path at all.
    folders += [request.root / "src", request.root]
    own = [path for path in folders if _is_project(path, request.root)]
    search = [str(_moved(path, request.root, copy)) for path in own]
    search += filter(None, [os.environ.get("PYTHONPATH")])
    directory = _moved(here, request.root, copy)
    directory.mkdir(parents=True, exist_ok=True)
    finished = subprocess.run(
        [sys.executable, "-c", f"from {__name__} import main; main()", step, request.folder],
        cwd=directory,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(search), "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        check=False,
    )
    if finished.returncode:
        last_words = os.fsdecode(finished.stderr).strip().rpartition("\n")[2]
        reason = last_words.replace(f"{copy}{os.sep}", "") or f"status {finished.returncode}"
        raise ClaimbenchError(f"{request.ref} could not be run: {reason}")


def _moved(path: Path, root: Path, copy: Path) -> Path:
    return copy / path.relative_to(root) if path.is_relative_to(root) else path


def _is_project(path: Path, root: Path) -> bool:
    """Whether a file or folder is the project's own, and not installed or claimbench itself."""
    installed = is_library(path / "_") or is_library(path / "claimbench" / "_")
    return path.is_relative_to(root) and not installed


def main() -> None:
    """One step, in a copy of the project."""
    step, folder = sys.argv[1], Path(sys.argv[2])
    request: Request = pickle.loads((folder / "request").read_bytes())
    target = request.target
    if target.endswith(".py"):
        target = str(_moved(Path(target), request.root, folder / step))
    try:
        suites = {suite.name: suite for suite in load_suites([target])}
        if request.suite not in suites:
            raise ClaimbenchError(f"It has no suite called {request.suite!r}.")
        cells = {
            (experiment.id, cell.key): cell
            for experiment in suites[request.suite].experiments.values()
            for cell in experiment.cells
        }
        wanted = {key: cells[key[:2]] for key in request.seeds if key[:2] in cells}
        (_save_splits if step == "data" else _run_experiments)(request, wanted)
        _refuse_todays_code(request.root)
    except ClaimbenchError as error:
        sys.exit(str(error))


def _seeds_by_cell(request: Request, wanted: dict[Key, Cell]) -> dict[Cell, int]:
    seeds: dict[Cell, int] = {}
    for key, cell in wanted.items():
        seeds[cell] = max(seeds.get(cell, 0), request.seeds[key])
    return seeds


def _save_splits(request: Request, wanted: dict[Key, Cell]) -> None:
    runner = SnapshotRunner(request.setting)
    for cell, seeds in _seeds_by_cell(request, wanted).items():
        dataset = cell.experiment.dataset
        for seed in range(seeds):
            if dataset and not (path := request.split_file(dataset, seed)).exists():
                with path.open("wb") as file:
                    pickle.dump(runner.load(dataset, seed)[0], file, protocol=5)


def _run_experiments(request: Request, wanted: dict[Key, Cell]) -> None:
    for experiment in {cell.experiment for cell in wanted.values()}:
        if experiment.dataset:
            experiment.dataset = _saved(request, experiment.dataset)
    runner = SnapshotRunner(request.setting)
    runner.run_up_to(_seeds_by_cell(request, wanted))
    past: dict[Key, list[Snapshot] | str] = {}
    for key, seeds in request.seeds.items():
        cell, metric = wanted.get(key), key[2]
        if cell in runner.results.failures:
            past[key] = f"Not measured at {request.ref}: {runner.results.failures[cell]}"
        elif cell is None or metric not in runner.results.metric_names(cell):
            past[key] = f"{request.ref} has no such experiment, cell or metric."
        else:
            past[key] = runner.snapshots(cell, metric, seeds)
    (request.folder / "answer").write_bytes(pickle.dumps(past))


def _saved(request: Request, dataset: Dataset) -> Dataset:
    def read(seed: int) -> Split:
        split: Split = pickle.loads(request.split_file(dataset, seed).read_bytes())
        return split

    return replace(dataset, function=read, wants=("seed",))


def _refuse_todays_code(root: Path) -> None:
    """Comparing today's code with itself would pass anything."""
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and Path(file).is_absolute() and _is_project(Path(file), root):
            raise ClaimbenchError(f"It imported today's {file}. Import that by a relative path.")
