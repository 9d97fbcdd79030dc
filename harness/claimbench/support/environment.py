"""The hardware and libraries that a run used."""

import os
import platform
import shutil
import site
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path

import msgspec

from claimbench.support.fingerprint import digest

NUMERIC_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_", "MKL_", "ONEDNN_", "CUDA_VISIBLE_DEVICES")

HARNESS_FOLDER = Path(__file__).resolve().parents[1]
SITE_FOLDERS = (*site.getsitepackages(), site.getusersitepackages())
LIBRARY_FOLDERS = tuple(
    f"{Path(folder).resolve()}{os.sep}"
    for folder in (*SITE_FOLDERS, sysconfig.get_path("stdlib"), str(HARNESS_FOLDER))
)


class Environment(msgspec.Struct, frozen=True):
    hardware: str
    settings: dict[str, str]
    python: str
    libraries: dict[str, str]
    fingerprint: str


def is_library(path: Path) -> bool:
    """Whether a file belongs to Python or an installed package, not to the user's project."""
    return str(path).startswith(LIBRARY_FOLDERS) or "site-packages" in path.parts


def installation_records() -> list[Path]:
    """For each installed distribution, the list of its files with their hashes."""
    return sorted(path for folder in _site_folders() for path in folder.glob("*.dist-info/RECORD"))


def installed_beside(file: Path) -> set[str]:
    """The top-level packages of the distribution that installed this file, if one did."""
    for record in installation_records() if is_library(file) else ():
        folder = record.parents[1].resolve()
        if file.is_relative_to(folder):
            listed = [line.partition(",")[0] for line in record.read_text("utf-8").splitlines()]
            if file.relative_to(folder).as_posix() in listed:
                packages = {path.partition("/")[0].removesuffix(".py") for path in listed}
                return packages - {HARNESS_FOLDER.name}
    return set()


@cache
def current_environment() -> Environment:
    records = installation_records()
    libraries = dict(record.parent.stem.partition("-")[::2] for record in records)
    settings = {k: v for k, v in sorted(os.environ.items()) if k.startswith(NUMERIC_SETTINGS)}
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    system = f"{platform.system()} {platform.machine()}"
    hardware = ", ".join([*_gpus(), _processor(), f"{cores} cores", system])
    python = platform.python_version()
    # The records also change with a reinstall under the same version.
    installed = [record.read_bytes() for record in records]
    fingerprint = digest(hardware, settings, python, libraries, installed)
    return Environment(hardware, settings, python, libraries, fingerprint)


def _site_folders() -> set[Path]:
    """Where packages are installed, including the folders of ``pip install --target``."""
    return {Path(folder).resolve() for folder in (*SITE_FOLDERS, *sys.path)}


def _gpus() -> list[str]:
    if not shutil.which("nvidia-smi") or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return []
    command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    listed = subprocess.run(command, capture_output=True, text=True, check=False)
    return sorted(set(listed.stdout.splitlines())) if listed.returncode == 0 else []


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")  # on Linux, platform.processor() gives only the architecture
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or "unknown CPU"
