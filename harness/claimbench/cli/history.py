"""`claimbench history`."""

from pathlib import Path
from typing import Annotated

import typer

from claimbench.cli.gate import Only
from claimbench.cli.options import GoldenFolder, Profile, Suites
from claimbench.support.terminal import say


def history(
    suites: Suites = None,
    profile: Profile = "quick",
    folder: GoldenFolder = Path("golden"),
    only: Only = None,
    out: Annotated[Path, typer.Option(help="Where history.png is written.")] = Path(
        "reports/latest"
    ),
) -> None:
    """Show the values that each gate has accepted as its baseline."""
    from claimbench.gate.history import plot, read_histories, tabulate
    from claimbench.running.loading import load_suites
    from claimbench.support.files import write_atomically

    histories = read_histories(load_suites(suites or ()), profile, folder, only or ())
    say(tabulate(histories))
    write_atomically(out / "history.png", plot(histories))
    say(f"Plot: {out / 'history.png'}")
