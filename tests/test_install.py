"""The built wheel, used from outside the checkout."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["cv2", "distributed", "pywt", "safetensors"]))

class NoTorch:
    def find_spec(self, name, *_):
        if name == "torch":
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, NoTorch())
import claimbench.cli.app
assert "unpacked" in claimbench.cli.__file__
claimbench.cli.app.main()
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(folder)))) as archive:
        archive.extractall(folder)
    return folder


def test_the_base_install_gates_a_model_and_names_the_extra_for_a_study(wheel, tmp_path):
    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(wheel)}
        command = [sys.executable, "-c", WITHOUT_EXTRAS, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    for command in ["init", "gate model_suite.py --update", "bench model_suite.py --seeds 2"]:
        finished = run(*command.split())
        assert finished.returncode == 0, finished.stderr
    refused = run("bench", "vit")
    assert refused.returncode == 2
    assert "[studies]" in refused.stderr


def test_the_wheel_has_every_source_file(wheel):
    for source in ("harness", "reference", "benchmarks"):
        for path in (ROOT / source).rglob("*.*"):
            if {"__pycache__", ".ruff_cache"}.isdisjoint(path.parts):
                assert (wheel / path.relative_to(ROOT / source)).exists()


def test_the_oldest_constraints_are_the_declared_lower_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    declared = set(project["dependencies"]).union(
        *(extras[name] for name in extras.keys() - {"dev"})
    )
    pinned = (ROOT / "constraints-oldest.txt").read_text().splitlines()[1:]
    bounds = {pin.replace("==", ">=").removesuffix(".*") for pin in pinned}
    assert bounds == {bound for bound in declared if not bound.startswith("claimbench")}
