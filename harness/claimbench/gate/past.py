"""Run a suite as it was at a git commit, on today's data.

This takes two processes, each in its own copy of the project. The first runs the commit's data set
functions among today's files, so a change to those functions is tested too. The second runs the
commit's experiments on those splits among the commit's own files, such as settings and weights.
Where the commit's functions do not give today's test examples, today's splits take their place.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from claimbench.errors import ClaimbenchError
from claimbench.gate.baseline import Key, key_of
from claimbench.gate.checkout import Commit
from claimbench.gate.keeper import GatedCell, Past, most_seeds
from claimbench.gate.snapshots import Snapshot, SnapshotRunner, TestSet
from claimbench.running.loading import load_suites
from claimbench.running.runner import Setting
from claimbench.suite.experiment import Cell, Dataset
from claimbench.suite.split import Split
from claimbench.suite.suite import Suite
from claimbench.support.environment import is_library
from claimbench.support.files import write_atomically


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
    datasets: dict[str, str]
    """The name of today's data set, for each experiment that has one."""

    def split_file(self, experiment: str, seed: int) -> Path:
        return self.folder / f"{self.datasets[experiment]}-{seed}.split"


def runs_at(
    ref: str, suite: Suite, pairs: list[GatedCell], setting: Setting
) -> tuple[Past, list[str]]:
    """The runs that these gates need, made with the code of the commit ``ref``, and notes."""
    commit, here = Commit(ref, suite.file.parent), Path.cwd().resolve()
    seeds = most_seeds(
        (key_of(c, gate.metric), gate.seeds_in(setting.profile)) for gate, c in pairs
    )
    cells = {key_of(cell, gate.metric): cell for gate, cell in pairs}
    datasets = {
        key[0]: c.experiment.dataset.name for key, c in cells.items() if c.experiment.dataset
    }
    if setting.source.path:
        source = replace(setting.source, path=setting.source.path.resolve())
        setting = replace(setting, source=source)
    target = str(suite.file) if suite.target.endswith(".py") else suite.target
    notes = [f"The baseline is {ref}, run on today's data."]
    with tempfile.TemporaryDirectory(prefix="claimbench-") as name:
        folder = Path(name).resolve()
        request = Request(ref, commit.root, folder, target, suite.name, setting, seeds, datasets)
        _save(folder / "request", request)
        if datasets:
            commit.check_out_code(folder / "data")
            with contextlib.suppress(ClaimbenchError):  # today's splits fill the gaps
                _start("data", request, here)
        for dataset in _supply_todays_splits(request, cells):
            notes.append(
                f"At {ref}, {dataset} does not give today's test examples. Both sides ran on "
                "today's splits, so a change to that function is not compared."
            )
        commit.check_out(folder / "runs")
        _start("runs", request, here)
        return _load(folder / "answer"), notes


def _supply_todays_splits(request: Request, cells: dict[Key, Cell]) -> list[str]:
    """Replace the commit's splits that lack or add test examples. Returns those data sets."""
    runner, replaced = SnapshotRunner(request.setting), []
    for path, (dataset, seed) in _split_files(request, cells).items():
        today = runner.load(dataset, seed)[0]
        if not (path.exists() and TestSet(today).has_the_examples_of(TestSet(_load(path)))):
            _save(path, today)
            replaced.append(dataset.name)
    return list(dict.fromkeys(replaced))


def _split_files(request: Request, cells: dict[Key, Cell]) -> dict[Path, tuple[Dataset, int]]:
    return {
        request.split_file(cell.experiment.id, seed): (cell.experiment.dataset, seed)
        for key, cell in cells.items()
        if cell.experiment.dataset and cell.experiment.id in request.datasets
        for seed in range(request.seeds[key])
    }


def _save(path: Path, value: object) -> None:
    try:
        write_atomically(path, pickle.dumps(value, protocol=5))
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise ClaimbenchError(f"--against needs splits that can be pickled: {error}") from error


def _load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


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
    request: Request = _load(folder / "request")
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
        _refuse_todays_code(request)
    except ClaimbenchError as error:
        sys.exit(str(error))


def _save_splits(request: Request, wanted: dict[Key, Cell]) -> None:
    runner = SnapshotRunner(request.setting)
    for path, (dataset, seed) in _split_files(request, wanted).items():
        _save(path, runner.load(dataset, seed)[0])


def _run_experiments(request: Request, wanted: dict[Key, Cell]) -> None:
    saved: dict[str, Dataset] = {}
    for experiment in {cell.experiment for cell in wanted.values()}:
        if experiment.dataset and experiment.id in request.datasets:
            read = _reading_splits(request, experiment.id, experiment.dataset)
            experiment.dataset = saved.setdefault(request.datasets[experiment.id], read)
    runner = SnapshotRunner(request.setting)
    runner.run_up_to(most_seeds((cell, request.seeds[key]) for key, cell in wanted.items()))
    past: dict[Key, list[Snapshot] | str] = {}
    for key, seeds in request.seeds.items():
        cell, metric = wanted.get(key), key[2]
        if cell in runner.results.failures:
            past[key] = f"Not measured at {request.ref}: {runner.results.failures[cell]}"
        elif cell is None or metric not in runner.results.metric_names(cell):
            past[key] = f"{request.ref} has no such experiment, cell or metric."
        else:
            past[key] = runner.snapshots(cell, metric, seeds)
    _save(request.folder / "answer", past)


def _reading_splits(request: Request, experiment: str, dataset: Dataset) -> Dataset:
    def read(seed: int) -> Split:
        split: Split = _load(request.split_file(experiment, seed))
        return split

    return replace(dataset, function=read, wants=("seed",))


def _refuse_todays_code(request: Request) -> None:
    """Comparing today's code with itself would pass anything."""
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        path = Path(file if isinstance(file, str) else "")
        if _is_project(path, request.root) and not path.is_relative_to(request.folder):
            raise ClaimbenchError(f"It imported today's {path}. Put its package on PYTHONPATH.")
