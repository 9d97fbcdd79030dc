"""Every task of the project. tox.ini calls these sessions, so each command is written once."""

import hashlib
from pathlib import Path

import nox

nox.options.sessions = ["lint", "tests", "golden", "gate"]
nox.options.default_venv_backend = "venv"
nox.options.reuse_venv = "yes"


def install(session: nox.Session, extra: str) -> None:
    """Put the project in the session's environment, unless it is there and up to date."""
    if session.venv_backend == "none":  # under --no-venv, the caller supplies the environment
        return
    recipe = b"".join(Path(name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    wanted = hashlib.sha256(recipe + bytes(Path.cwd())).hexdigest()
    stamp = Path(session.virtualenv.location, "installed")
    if not stamp.exists() or stamp.read_text() != wanted:
        session.install("-c", "constraints.txt", "-e", f".[{extra}]")
        stamp.write_text(wanted)


@nox.session
def bench(session: nox.Session) -> None:
    """Rerun the studies and write their reports."""
    install(session, "studies")
    session.run("claimbench", "bench", *session.posargs)


@nox.session
def gate(session: nox.Session) -> None:
    """Compare the studies' accuracy with their baselines."""
    install(session, "studies")
    session.run("claimbench", "gate", *session.posargs)


@nox.session
def golden(session: nox.Session) -> None:
    """Compare each stage of the reference code with its golden output."""
    install(session, "studies")
    session.run("claimbench", "golden", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the unit, property and end-to-end tests."""
    install(session, "dev")
    session.run("pytest", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types and the direction of imports."""
    install(session, "dev")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")
    session.run("python", "evaluation/planted_bugs.py", "--dry-run")


@nox.session
def bugs(session: nox.Session) -> None:
    """Plant bugs in a copy of the source, and require that each is caught."""
    install(session, "dev")
    session.run("python", "evaluation/planted_bugs.py", *session.posargs)


@nox.session
def leaks(session: nox.Session) -> None:
    """Score the leak detector and its peers on the corpus."""
    install(session, "studies")
    session.install("splitguard==0.1.0", "ml-leakproof[runtime]==0.2.0rc2")
    session.run("python", "evaluation/score_leaks.py", *session.posargs)


@nox.session
def simulate(session: nox.Session) -> None:
    """Measure the coverage of intervals, and the gate's false alarms and power."""
    install(session, "studies")
    for subject in ("claims", "learners", "timings", "tables", "differences"):
        session.run("python", f"evaluation/simulate_{subject}.py", *session.posargs)
    session.run(
        "python", "evaluation/simulate_gates.py", "--plot", "docs/power.png", *session.posargs
    )


@nox.session
def speed(session: nox.Session) -> None:
    """Time the fast paths beside their peers."""
    install(session, "studies")
    session.install("-c", "constraints.txt", "faiss-cpu==1.16.1", "kornia==0.10.0")
    auc_peers = "MLstatkit==0.1.91", "rapidstats==0.4.2", "confidenceinterval==1.0.5", "pyarrow"
    session.install("-c", "constraints.txt", *auc_peers)
    session.run("python", "evaluation/speed.py", *session.posargs)
