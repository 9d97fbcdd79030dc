"""`run_gates`: check or record the gates of some suites."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from claimbench.errors import ClaimbenchError
from claimbench.gate.findings import Finding, GateResult
from claimbench.gate.keeper import GatedCell, Gatekeeper, gated_cells, name_of
from claimbench.gate.past import runs_at
from claimbench.running.loading import Target, load_suites
from claimbench.running.runner import Setting
from claimbench.suite.suite import Suite


def run_gates(
    *targets: Target,
    profile: str = "quick",
    data: str | Path | None = None,
    golden: str | Path = "golden",
    update: bool = False,
    only: str | Sequence[str] = (),
    against: str | None = None,
    progress: bool = False,
) -> GateResult:
    """Do what ``claimbench gate`` does, except write the summary.

    Parameters
    ----------
    *targets : Suite, str or Path
        Suites, their registered names or their ``.py`` files.
    profile : str
        ``quick``, ``standard`` or ``full``.
    data : str or Path, optional
        What data set functions receive as ``source.path``.
    golden : str or Path
        The folder of baselines.
    update : bool
        Record the baselines instead of checking them.
    only : str or sequence of str
        Just the gates that match one of these, such as ``"svm"``, ``"auc"`` or ``"svm C=1 auc"``.
    against : str, optional
        A git commit to run on today's data, in place of the baselines.
    progress : bool
        Show progress on standard error.

    Returns
    -------
    GateResult
        Its ``status`` is 0 if all passed, 1 for a regression and 2 if something is undecided.

    Examples
    --------
    >>> import tempfile
    >>> from claimbench import Suite
    >>> suite = Suite("demo")
    >>> @suite.experiment(seeds=1)
    ... def model():
    ...     return {"accuracy": accuracy}
    >>> suite.gate(model, "accuracy")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     accuracy = 0.9
    ...     recorded = run_gates(suite, golden=folder, update=True)
    ...     accuracy = 0.8
    ...     run_gates(suite, golden=folder).status
    1
    """
    if update and against:
        raise ClaimbenchError("--against needs no baseline, so it cannot go with --update.")
    suites = load_suites(targets)
    setting = Setting.of(suites, profile, data)
    gated = {suite: gated_cells(suite, profile) for suite in suites}
    family = sum(map(len, gated.values()))
    only = [only] if isinstance(only, str) else only
    if only:
        gated = _select(gated, only)
    result = GateResult([])
    for suite, pairs in gated.items():
        keeper = Gatekeeper(suite, setting, Path(golden), progress)
        if update:
            report = keeper.record(pairs, prune=not only)
        elif against:
            past, notes = runs_at(against, suite, pairs, setting)
            report = keeper.check_against(pairs, past, family)
            report.notes += notes
        else:
            report = keeper.check_cells(pairs, family)
            report.findings += [] if only else keeper.vanished().findings
            for pattern in only:
                report.accept += f" --only {shlex.quote(pattern)}"
        if not report.findings:
            note = f"Nothing is gated at the {profile} profile. Add suite.gate(...)."
            report.findings.append(Finding(suite.name, "undecided", [note]))
        result.suites.append(report)
    return result


def _select(
    gated: dict[Suite, list[GatedCell]], patterns: Sequence[str]
) -> dict[Suite, list[GatedCell]]:
    """The gated cells that match a pattern. Each pattern must match some."""
    every = [pair for pairs in gated.values() for pair in pairs]
    for pattern in patterns:
        if not any(matches(pattern, name_of(*pair)) for pair in every):
            names = "; ".join(name_of(*pair) for pair in every[:20])
            raise ClaimbenchError(f"--only {pattern!r} matches no gate. There are: {names}.")
    chosen = {
        suite: [pair for pair in pairs if any(matches(p, name_of(*pair)) for p in patterns)]
        for suite, pairs in gated.items()
    }
    return {suite: pairs for suite, pairs in chosen.items() if pairs}


def matches(pattern: str, name: str) -> bool:
    """Whether a gate's name has every word of the pattern, or is its pytest name.

    >>> [matches(pattern, "svm C=1 macro-f1") for pattern in ("svm", "svm:macro-f1", "f1")]
    [True, True, False]
    """
    wanted, words = (set(re.findall(r"[^\s,:/]+", text)) for text in (pattern, name))
    return wanted <= words or pattern in (name.replace(" ", "-"), name.replace(" ", "."))
