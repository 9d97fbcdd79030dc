"""Score leak detectors on the pairs of leaky and clean scripts in evaluation/leak_corpus.

Any report of a leak counts, whatever its kind or line. Each peer has two rows: as it comes, and at
its most sensitive. The peers must be installed: splitguard and ml-leakproof[runtime]. The exit
status is 1 if claimbench gets a script wrong.
"""

import argparse
import importlib
import importlib.util
import io
import multiprocessing
import os
import runpy
import statistics
import sys
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import sklearn
from tabulate import tabulate

import claimbench
from claimbench_studies.leakage.twins import Pair, read_pairs

CORPUS = Path(__file__).with_name("leak_corpus")
SLOW_IMPORTS = ["__main__", "matplotlib.pyplot", "pandas", "torch._dynamo"]
SLOW_IMPORTS += [f"sklearn.{name}" for name in sklearn.__all__]
# ml-leakproof's advice on seeds, error bars and the choice of metric says nothing of leakage.
OTHER_ADVICE = {"M001", "M003", "R001", "R002"}


@dataclass(frozen=True)
class Outcome:
    verdict: str
    runs: int
    why: str


def ask_claimbench(script: Path) -> Outcome:
    report = claimbench.find_leaks(script, cwd=script.parent)
    found = "; ".join(f"{finding.kind} at line {finding.line}" for finding in report.findings)
    return Outcome(report.verdict, report.runs, found or report.reason or "")


def ask_splitguard(script: Path, strict: bool) -> Outcome:
    """In strict mode, its warning about a transformer fitted before the split is a finding too.

    It is undecided only where it warns that it saw no split. Silence counts as clean.
    """
    splitguard = importlib.import_module("splitguard")
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        splitguard.guard(policy="log", strict_transforms=strict),
    ):
        runpy.run_path(str(script), run_name="__main__")
    warned = " ".join(str(warning.message) for warning in caught or [])
    found = {finding.pattern for finding in splitguard.report()}
    if found or "splitguard (strict)" in warned:
        return Outcome("leak", 1, ", ".join(sorted(found)) or "strict warning")
    if "no held-out split was tracked" in warned:
        return Outcome("undecided", 1, "no split seen")
    return Outcome("clean", 1, "")


def ask_leakproof(script: Path, every_rule: bool) -> Outcome:
    """Its static and runtime layers together. Its data layer needs the parts handed to it.

    With ``every_rule``, a finding counts at any severity or confidence, even if it is advisory,
    and a partial analysis that finds nothing is clean.
    """
    static = importlib.import_module("ml_leakproof").analyze(script)
    runtime = importlib.import_module("ml_leakproof.runtime.engine").run_script_result(script, [])
    found = {
        finding.rule_id
        for finding in static.findings + runtime.findings
        if (finding.rule_id not in OTHER_ADVICE if every_rule else finding.gateable)
    }
    if found:
        return Outcome("leak", 1, ", ".join(sorted(found)))
    for result in (static, runtime):
        if result.failed or (result.partial and not every_rule):
            return Outcome("undecided", 1, f"{result.completion.value} analysis")
    return Outcome("clean", 1, "")


def isolated(ask: Callable[[Path], Outcome], script: Path) -> Outcome:
    """The peers patch libraries and keep global state, so each check gets its own process."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(SLOW_IMPORTS)
    with ProcessPoolExecutor(1, context, _enter, (script,)) as pool:
        try:
            return pool.submit(ask, script).result()
        except Exception as error:
            return Outcome("undecided", 1, f"crashed with {error!r}")


def _enter(script: Path) -> None:
    os.chdir(script.parent)
    sys.argv, sys.stdout, sys.stderr = [str(script)], io.StringIO(), io.StringIO()


TOOLS: dict[str, dict[str, Callable[[Path], Outcome]]] = {
    "claimbench": {"claimbench": ask_claimbench},
    "splitguard": {
        "splitguard": partial(isolated, partial(ask_splitguard, strict=False)),
        "splitguard, strict": partial(isolated, partial(ask_splitguard, strict=True)),
    },
    "ml-leakproof": {
        "ml-leakproof": partial(isolated, partial(ask_leakproof, every_rule=False)),
        "ml-leakproof, every rule": partial(isolated, partial(ask_leakproof, every_rule=True)),
    },
}


def check(ask: Callable[[Path], Outcome], pair: Pair, leaky: bool) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        return ask(pair.write(leaky, Path(folder).resolve()))


def summarise(leaky: list[Outcome], clean: list[Outcome]) -> dict[str, object]:
    def share(outcomes: list[Outcome], verdict: str) -> str:
        return f"{sum(outcome.verdict == verdict for outcome in outcomes)} of {len(outcomes)}"

    runs = [outcome.runs for outcome in leaky + clean]
    return {
        "Leaks found": share(leaky, "leak"),
        "Clean twins accused": share(clean, "leak"),
        "Clean twins called clean": share(clean, "clean"),
        "Undecided": share(leaky + clean, "undecided"),
        "Median runs": statistics.median(runs),
        "Most runs": max(runs),
    }


def score(pairs: list[Pair], tools: list[str]) -> tuple[str, list[str]]:
    """A table with a row for each tool, and a line for each miss."""
    rows, misses = [], []
    for name, ask in (mode for tool in tools for mode in TOOLS[tool].items()):
        leaky, clean = ([check(ask, pair, twin) for pair in pairs] for twin in (True, False))
        rows.append({"Tool": name} | summarise(leaky, clean))
        misses += [
            f"- {name}: {twin} `{pair.name}` is called {got.verdict}. {got.why}".rstrip()
            for twin, right, outcomes in (("leaky", "leak", leaky), ("clean", "clean", clean))
            for pair, got in zip(pairs, outcomes, strict=True)
            if got.verdict != right
        ]
    return tabulate(rows, headers="keys", tablefmt="github"), misses


def main() -> None:
    kinds = sorted({path.parent.name for path in CORPUS.glob("*/*.py")})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="*", default=["*"], help="names or globs; default: all")
    parser.add_argument("--tool", action="append", choices=TOOLS, help="default: all")
    parser.add_argument("--kind", action="append", choices=kinds, help="default: all")
    options = parser.parse_args()

    tools = options.tool or list(TOOLS)
    if missing := [tool for tool in tools if not importlib.util.find_spec(tool.replace("-", "_"))]:
        parser.error(f"install {' and '.join(missing)}, or pick tools with --tool")
    corpus = [pair for kind in options.kind or kinds for pair in read_pairs(CORPUS / kind)]
    for glob in options.pairs:
        if not any(fnmatch(pair.name, glob) for pair in corpus):
            parser.error(f"no pair is named {glob}")
    chosen = [pair for pair in corpus if any(fnmatch(pair.name, glob) for glob in options.pairs)]
    table, misses = score(chosen, tools)
    print(table, "", *(misses or ["No misses."]), sep="\n")
    sys.exit(any(miss.startswith("- claimbench:") for miss in misses))


if __name__ == "__main__":
    main()
