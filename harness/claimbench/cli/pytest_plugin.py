"""Collect the gates and goldens of any `Suite` in a test module as tests."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from claimbench.errors import ClaimbenchError

# pytest loads this file in every project that has claimbench installed, so it imports lazily.
if TYPE_CHECKING:
    from claimbench.gate.run import Gatekeeper, SuiteFindings
    from claimbench.golden.run import GoldenFinding
    from claimbench.suite.gates import Gate
    from claimbench.suite.suite import Suite

COLLECTED = pytest.StashKey[set["Suite"]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("claimbench")
    group.addoption("--claimbench-profile", default="quick", help="quick, standard or full")
    group.addoption("--claimbench-data", help="data for gates; default: $CLAIMBENCH_DATA")
    group.addoption("--claimbench-golden", help="baselines and goldens; default: <rootdir>/golden")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "gate: a claimbench accuracy gate")
    config.addinivalue_line("markers", "golden: a claimbench golden output")
    config.stash[COLLECTED] = set()


def pytest_pycollect_makeitem(collector: pytest.Collector, obj: object) -> SuiteTests | None:
    module = sys.modules.get("claimbench.suite.suite")
    if module is None or not issubclass(type(obj), module.Suite):
        return None
    suite: Any = obj
    collector.config.stash[COLLECTED].add(suite)
    return SuiteTests.from_parent(collector, name=suite.name, suite=suite)


class SuiteTests(pytest.Collector):
    def __init__(self, *, suite: Suite, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.suite = suite
        self.profile = self.config.getoption("claimbench_profile")
        self.folder = Path(
            self.config.getoption("claimbench_golden") or self.config.rootpath / "golden"
        )

    def collect(self) -> Iterator[pytest.Item]:
        from claimbench.golden.run import GoldenFiles

        files = GoldenFiles(self.suite, self.folder)
        for gate in self.suite.gates:
            yield self._test("gate", str(gate), partial(self._check_gate, gate))
        yield self._test("gate", "none vanished", lambda: _pass_gates(self._keeper().vanished()))
        for golden in self.suite.goldens.values():
            yield self._test(
                "golden", golden.name, lambda one=golden: _pass_goldens([files.check(one)])
            )
        yield self._test("golden", "none vanished", lambda: _pass_goldens(files.orphans()))

    def _test(self, kind: str, name: str, action: Callable[..., None]) -> pytest.Item:
        item = Check.from_parent(self, name=f"{kind}[{name.replace(' ', '-')}]", action=action)
        item.add_marker(kind)
        return item

    def _keeper(self) -> Gatekeeper:
        from claimbench.gate.run import Gatekeeper
        from claimbench.running.runner import Setting

        suites = list(self.config.stash[COLLECTED])
        setting = Setting.of(suites, self.profile, self.config.getoption("claimbench_data"))
        return Gatekeeper(self.suite, setting, self.folder)

    def _check_gate(self, gate: Gate) -> None:
        from claimbench.gate.run import gated_cells

        keeper = self._keeper()
        if not gate.seeds_in(self.profile):
            pytest.skip(f"not in the {self.profile} profile")
        family = sum(len(gated_cells(one, self.profile)) for one in self.config.stash[COLLECTED])
        _pass_gates(keeper.check([gate], family))


class Check(pytest.Item):
    def __init__(self, *, action: Callable[[], None], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.action = action

    def runtest(self) -> None:
        try:
            self.action()
        except ClaimbenchError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _pass_gates(findings: SuiteFindings) -> None:
    from claimbench.gate.run import GateResult
    from claimbench.gate.summary import summarise

    result = GateResult([findings])
    if result.status:
        pytest.fail(summarise(result), pytrace=False)
    if any(finding.suspicious for finding in findings.findings):
        warnings.warn(summarise(result), stacklevel=1)


def _pass_goldens(findings: list[GoldenFinding]) -> None:
    from claimbench.golden.run import GoldenResult

    result = GoldenResult(findings)
    if result.status:
        pytest.fail(str(result), pytrace=False)
