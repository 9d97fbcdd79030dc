"""Collect the claims, gates and goldens of any `Suite` in a test module as tests."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from claimbench.errors import ClaimbenchError

# pytest loads this file in every project that has claimbench installed, so it imports lazily.
if TYPE_CHECKING:
    from claimbench.gate.findings import SuiteFindings
    from claimbench.gate.keeper import Gatekeeper
    from claimbench.golden.run import GoldenFinding
    from claimbench.running.runner import Setting
    from claimbench.suite.claims import Claim
    from claimbench.suite.gates import Gate
    from claimbench.suite.suite import Suite
    from claimbench.verify.run import CheckedClaim

COLLECTED = pytest.StashKey[set["Suite"]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("claimbench")
    group.addoption("--claimbench-profile", default="quick", help="quick, standard or full")
    group.addoption("--claimbench-data", help="the data; default: $CLAIMBENCH_DATA")
    group.addoption("--claimbench-golden", help="baselines and goldens; default: <rootdir>/golden")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim: a claimbench claim")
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
    """The tests of one suite."""

    def __init__(self, *, suite: Suite, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.suite = suite
        self.profile = self.config.getoption("claimbench_profile")
        self.folder = Path(
            self.config.getoption("claimbench_golden") or self.config.rootpath / "golden"
        )
        self._claims: dict[pytest.Item, Claim] = {}
        self._checked: dict[str, CheckedClaim] = {}

    def collect(self) -> Iterator[pytest.Item]:
        from claimbench.golden.run import GoldenFiles

        for claim in self.suite.claims.values():
            item = self._test("claim", claim.id, partial(self._check_claim, claim), "claims")
            self._claims[item] = claim
            yield item
        for gate in self.suite.gates:
            experiment = gate.cells[0].experiment.id
            yield self._test("gate", str(gate), partial(self._check_gate, gate), experiment)
        yield self._test("gate", "none vanished", lambda: _pass_gates(self._keeper.vanished()))
        files = GoldenFiles(self.suite, self.folder)
        for golden in self.suite.goldens.values():
            yield self._test(
                "golden", golden.name, lambda golden=golden: _pass_goldens([files.check(golden)])
            )
        yield self._test("golden", "none vanished", lambda: _pass_goldens(files.orphans()))

    def _test(
        self, kind: str, name: str, action: Callable[..., None], group: str = ""
    ) -> pytest.Item:
        """A test. Those of one ``group`` share their runs, so xdist should keep them together."""
        item = Check.from_parent(self, name=f"{kind}[{name.replace(' ', '-')}]", action=action)
        item.add_marker(kind)
        if group and self.config.pluginmanager.hasplugin("xdist"):
            item.add_marker(pytest.mark.xdist_group(f"{self.suite.name}.{group}"))
        return item

    @cached_property
    def _setting(self) -> Setting:
        from claimbench.running.runner import Setting

        suites = list(self.config.stash[COLLECTED])
        return Setting.of(suites, self.profile, self.config.getoption("claimbench_data"))

    @cached_property
    def _keeper(self) -> Gatekeeper:
        from claimbench.gate.keeper import Gatekeeper

        return Gatekeeper(self.suite, self._setting, self.folder)

    def _check_gate(self, gate: Gate) -> None:
        from claimbench.gate.keeper import gated_cells

        keeper = self._keeper
        if not gate.seeds_in(self.profile):
            pytest.skip(f"not in the {self.profile} profile")
        suites = self.config.stash[COLLECTED]
        family = sum(len(gated_cells(suite, self.profile)) for suite in suites)
        _pass_gates(keeper.check([gate], family))

    def _check_claim(self, claim: Claim) -> None:
        from claimbench.verify.run import VerifyResult, check_claims

        setting = self._setting
        if not self._is_in_profile(claim):
            pytest.skip(f"not in the {self.profile} profile")
        if not self._checked:  # the selected claims run together, to share their cells and stages
            selected = [self._claims[item] for item in self.session.items if item in self._claims]
            result = VerifyResult()
            check_claims(self.suite, list(filter(self._is_in_profile, selected)), setting, result)
            self._checked = {checked.claim.id: checked for checked in result.claims}
        if self._checked[claim.id].status:
            pytest.fail(str(self._checked[claim.id]), pytrace=False)

    def _is_in_profile(self, claim: Claim) -> bool:
        return all(cell.experiment.seeds_in(self.profile) for cell in claim.cells())


class Check(pytest.Item):
    """A test that shows claimbench's own errors as a message, without a traceback."""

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
    from claimbench.gate.findings import GateResult
    from claimbench.gate.summary import summarise

    result = GateResult([findings])
    if result.status:
        pytest.fail(summarise(result), pytrace=False)
    if any(finding.suspicious or finding.gained for finding in findings.findings):
        warnings.warn(summarise(result), stacklevel=1)


def _pass_goldens(findings: list[GoldenFinding]) -> None:
    from claimbench.golden.run import GoldenResult

    result = GoldenResult(findings)
    if result.status:
        pytest.fail(str(result), pytrace=False)
