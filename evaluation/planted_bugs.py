"""Plant bugs in a copy of the source, one at a time, and require a check to fail on each."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bug_catalogue import BUGS, Bug

ROOT = Path(__file__).parents[1]
SOURCES = ("harness", "reference", "benchmarks")


def source_of(bug: Bug, root: Path) -> Path:
    paths = [root / source / bug.file for source in SOURCES]
    return next(filter(Path.exists, paths), paths[0])


def files_with_test(name: str) -> list[str]:
    tests = ROOT.glob("tests/**/test_*.py")
    return [str(path) for path in tests if f"def {name}" in path.read_text("utf-8")]


def is_out_of_date(bug: Bug) -> bool:
    """Whether the text to replace, or the test that catches it, is no longer there."""
    path = source_of(bug, ROOT)
    has_place = path.exists() and bug.right in path.read_text("utf-8")
    return not has_place or (bug.check.startswith("test_") and not files_with_test(bug.check))


def run_check(check: str, copy: Path) -> int:
    if check.startswith("test_"):
        command = ["pytest", "-qx", *files_with_test(check), "-k", check]
    else:
        command = ["claimbench", *check.split()]
    if check.startswith("gate"):
        command += ["--summary", str(copy / "gate.md")]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(str(copy / source) for source in SOURCES),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    command = [sys.executable, "-m", *command]
    return subprocess.run(
        command, cwd=ROOT, env=environment, capture_output=True, check=False
    ).returncode


def status_with(bug: Bug, copy: Path) -> int:
    path, sound = source_of(bug, copy), source_of(bug, ROOT).read_text("utf-8")
    path.write_text(sound.replace(bug.right, bug.wrong), "utf-8")
    # Numba would keep code that it compiled from this file into another file's functions.
    forget_compiled_code(path)
    status = run_check(bug.check, copy)
    path.write_text(sound, "utf-8")
    forget_compiled_code(path)
    return status


def forget_compiled_code(path: Path) -> None:
    shutil.rmtree(path.with_name("__pycache__"), ignore_errors=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="plant only bugs with one in their name or file")
    parser.add_argument("--dry-run", action="store_true", help="only see that each can be planted")
    options = parser.parse_args()
    words = options.words or [""]
    bugs = [bug for bug in BUGS if any(word in bug.name or word in bug.file for word in words)]
    if outdated := [bug.name for bug in bugs if is_out_of_date(bug)]:
        print(f"These no longer have their place or their test: {outdated}")
        return 2
    if options.dry_run:
        return 0

    caught = 0
    with tempfile.TemporaryDirectory() as name:
        copy, compiled = Path(name), shutil.ignore_patterns("__pycache__")
        for source in SOURCES:
            shutil.copytree(ROOT / source, copy / source, ignore=compiled)
        checks = dict.fromkeys(bug.check for bug in bugs)
        if broken := [check for check in checks if run_check(check, copy)]:
            print(f"These fail with no bug planted, so they prove nothing: {broken}")
            return 2
        for bug in bugs:
            status = status_with(bug, copy)  # only 1 is a failed check; others are crashes
            caught += status == 1
            outcome = "caught" if status == 1 else f"MISSED (status {status})"
            print(f"{outcome}: {bug.name}, by {bug.check}", flush=True)
    print(f"{caught} of {len(bugs)} planted bugs were caught.")
    return int(not bugs or caught < len(bugs))


if __name__ == "__main__":
    sys.exit(main())
