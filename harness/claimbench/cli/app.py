"""The command line. Commands import what they use, so that ``--help`` answers at once."""

import os
import sys

import typer

from claimbench.cli import (
    bench,
    cache,
    compare,
    data,
    duplicates,
    gate,
    golden,
    history,
    init,
    leaks,
    verify,
)
from claimbench.errors import ClaimbenchError
from claimbench.support.terminal import complain

app = typer.Typer(
    help="Turn the numbers in a machine-learning write-up into tests.",
    epilog="Exit status: 0 passed, 1 a check failed, 2 could not run or decide.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
data_app = typer.Typer(help="Get data sets.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(data_app, name="data")
cache_app = typer.Typer(
    help="See or free stored runs.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(cache_app, name="cache")

for command in (
    bench.bench,
    bench.report,
    verify.verify,
    gate.gate,
    compare.compare,
    history.history,
    golden.golden,
    leaks.leaks,
    duplicates.duplicates,
    init.init,
):
    app.command()(command)
data_app.command()(data.fetch)
cache_app.command("list")(cache.list_cache)
cache_app.command()(cache.clear)


def main() -> None:
    if "OMP_WAIT_POLICY" not in os.environ:
        # By default a waiting OpenMP thread spins for milliseconds, on a core that a busy machine
        # lacks. This is read once, when torch or scikit-learn is imported.
        os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    try:
        app(prog_name="claimbench")
    except (ClaimbenchError, OSError) as error:
        complain(f"error: {error}")
        sys.exit(2)
    except Exception:  # Python's own status, 1, would read as a failed check
        sys.excepthook(*sys.exc_info())
        sys.exit(2)
