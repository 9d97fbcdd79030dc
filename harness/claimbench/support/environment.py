"""The hardware and libraries that a run used."""

import os
import platform
import site
import sysconfig
from functools import cache
from pathlib import Path

import msgspec

from claimbench.support.fingerprint import digest

NUMERIC_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_", "MKL_", "ONEDNN_", "CUDA_VISIBLE_DEVICES")

SITE_FOLDERS = (*site.getsitepackages(), site.getusersitepackages())
LIBRARY_FOLDERS = tuple(
    f"{Path(folder).resolve()}{os.sep}"
    for folder in (*SITE_FOLDERS, sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]))
)


class Environment(msgspec.Struct, frozen=True):
    hardware: str
    settings: dict[str, str]
    python: str
    libraries: dict[str, str]
    fingerprint: str


def is_library(path: Path) -> bool:
    """Whether a file belongs to Python or an installed package, not to the user's project."""
    return str(path).startswith(LIBRARY_FOLDERS)


@cache
def current_environment() -> Environment:
    installed = sorted(path for folder in SITE_FOLDERS for path in Path(folder).glob("*.dist-info"))
    # RECORD hashes every installed file, so it also notices a reinstall under the same version.
    records = [record.read_bytes() for path in installed for record in path.glob("RECORD")]
    libraries = dict(path.stem.partition("-")[::2] for path in installed)
    settings = {k: v for k, v in sorted(os.environ.items()) if k.startswith(NUMERIC_SETTINGS)}
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    hardware = f"{_processor()}, {cores} cores, {platform.system()} {platform.machine()}"
    python = platform.python_version()
    fingerprint = digest(hardware, settings, python, libraries, records)
    return Environment(hardware, settings, python, libraries, fingerprint)


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")  # on Linux, platform.processor() gives only the architecture
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or "unknown CPU"
