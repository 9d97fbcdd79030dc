import json
import os
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from claimbench.cli.app import main

os.environ.setdefault("GOMP_SPINCOUNT", "1000")  # as the command line does, before torch loads

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")

COIN_SUITE = """
import numpy as np
from claimbench import *

suite = Suite("coins")

@suite.dataset
def numbers(seed):
    x = np.arange(1200.0)
    names = [f"id{n}" for n in range(1000)]
    return Split(x[:200], x[200:], x[:200] % 3, x[200:] % 3, test_ids=names)

def hits(accuracy, seed=0):
    return np.random.default_rng(seed).permutation(1000) < round(1000 * accuracy)

def log(entry):
    with open("calls.log", "a") as file:
        print(entry, file=file)
"""


@dataclass
class Finished:
    status: int
    out: str
    err: str


class Project:
    """A user's project in the working directory, and the command line run inside it."""

    def __init__(self, monkeypatch, capsys):
        self._monkeypatch, self._capsys = monkeypatch, capsys

    def write(self, name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(textwrap.dedent(text))

    def suite(self, body, name="coins.py", inputs=None):
        head = COIN_SUITE.replace('Suite("coins")', f'Suite("coins", inputs={inputs})')
        self.write(name, head + textwrap.dedent(body))

    def run(self, *arguments):
        self._monkeypatch.setattr(sys, "argv", ["claimbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        return Finished(exit_info.value.code or 0, *self._capsys.readouterr())

    def tables(self, out="reports/latest"):
        """The rows of each table in the report."""
        tables = json.loads(Path(out, "coins.json").read_text())["tables"]
        return {table["id"]: table["rows"] for table in tables}

    def value(self, out="reports/latest"):
        return self.tables(out)["main"][0]["metrics"]["value"]["mean"]

    def calls(self):
        """What experiments have logged since this was last asked."""
        log = Path("calls.log")
        entries = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return entries


@pytest.fixture(autouse=True)
def no_real_data(monkeypatch, tmp_path_factory):
    monkeypatch.delenv("CLAIMBENCH_DATA", raising=False)
    monkeypatch.setenv("CLAIMBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return Project(monkeypatch, capsys)
