"""Score `claimbench duplicates` on labelled pairs: its recall, time and peak memory.

The labels are a CSV with the columns test and train, as paths relative to the two folders.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def best_pairs(train: Path, test: Path, top: int) -> list[tuple[str, str]]:
    """Run the command as a user would, in a process whose resources can be counted."""
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--json", "--top", str(top), "--sheet", str(Path(scratch, "sheet.png"))]
        command = [sys.executable, "-m", "claimbench", "duplicates", str(train), str(test)]
        finished = subprocess.run([*command, *options], stdout=subprocess.PIPE, check=False)
    if finished.returncode not in (0, 1):
        sys.exit(2)
    return [(pair["test"], pair["train"]) for pair in json.loads(finished.stdout)["pairs"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "test", "labels"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--top", type=int, default=1000)
    arguments = parser.parse_args()
    with arguments.labels.open(encoding="utf-8-sig", newline="") as file:
        labelled = [(row["test"], row["train"]) for row in csv.DictReader(file)]

    started = time.perf_counter()
    found = set(best_pairs(arguments.train, arguments.test, arguments.top))
    seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)

    print(f"Labelled pairs among the {len(found):,} best")
    parts = {"all": labelled, "odd rows": labelled[::2], "even rows": labelled[1::2]}
    for name, pairs in parts.items():
        hits = len(found.intersection(pairs))
        print(f"  {name}: {hits} of {len(pairs)} ({hits / max(len(pairs), 1):.1%})")
    print(f"Time: {seconds:.0f} s, and {usage.ru_utime + usage.ru_stime:.0f} s of CPU")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"Peak memory: {peak_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
