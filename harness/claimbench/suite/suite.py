"""A suite: the experiments of one write-up, and the claims, gates and goldens over them."""

import os
import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from claimbench.errors import SuiteError
from claimbench.suite.claims import Claim, Finding, Need, Verdict
from claimbench.suite.experiment import (
    PROFILES,
    Cell,
    Dataset,
    Experiment,
    Grid,
    expand,
    wanted_arguments,
)
from claimbench.suite.gates import Gate, declare_gate
from claimbench.suite.inputs import declared_inputs
from claimbench.suite.quantity import Quantity, Reading
from claimbench.suite.rules import Rule
from claimbench.suite.sources import calling_file, calling_place
from claimbench.suite.split import Split

Producer = TypeVar("Producer", bound=Callable[[], object])


@dataclass(frozen=True)
class Golden:
    name: str
    function: Callable[[], object]
    rtol: float
    atol: float


class Suite:
    """Collects definitions and runs nothing.

    ``departures`` lists how the experiments differ from the write-up; ``notes`` is for anything
    else that a reader of the report should know.
    """

    def __init__(
        self,
        name: str,
        *,
        title: str = "",
        departures: Sequence[str] = (),
        notes: Sequence[str] = (),
        inputs: Iterable[str | Path] | None = None,
    ) -> None:
        self.name = _new_name("suite", name, taken=["README", "gate"])
        self.title = title or name
        self.departures = departures
        self.notes = notes
        self.file = calling_file()
        self.inputs = declared_inputs(inputs, self.file)
        self.declared_at = time.time()
        self.target = os.path.relpath(self.file)
        """What to call this suite on the command line."""
        self.datasets: dict[str, Dataset] = {}
        self.experiments: dict[str, Experiment] = {}
        self.claims: dict[str, Claim] = {}
        self.findings: list[Finding] = []
        self.gates: list[Gate] = []
        self.goldens: dict[str, Golden] = {}

    def dataset(self, function: Callable[..., Split]) -> Dataset:
        """Register a function that returns a `Split`, from ``seed``, ``profile`` or ``source``."""
        name = _new_name("data set", function.__name__, self.datasets)
        wants = wanted_arguments(function, ("seed", "profile", "source"), data=False)
        self.datasets[name] = Dataset(name, function, wants, calling_place())
        return self.datasets[name]

    def experiment(
        self,
        dataset: Dataset | None = None,
        *,
        grid: Grid | None = None,
        seeds: int | Mapping[str, int] = 5,
        id: str | None = None,
        priority: int = 0,
    ) -> Callable[[Callable[..., Mapping[str, Any]]], Experiment]:
        """Register a function that returns a dict of metrics. Its docstring is the caption.

        It takes the split, its grid parameters, and any of ``seed``, ``profile`` and ``workdir``.
        ``seeds`` may map profiles to counts; the experiment is left out of smaller profiles.
        """
        if dataset is not None and not isinstance(dataset, Dataset):
            raise SuiteError(
                "Write @suite.experiment(data), where data is decorated with @suite.dataset, "
                "or @suite.experiment() if there is none."
            )
        counts = dict(seeds) if isinstance(seeds, Mapping) else {PROFILES[0]: seeds}
        valid = [p in PROFILES and isinstance(n, int) and n > 0 for p, n in counts.items()]
        if not valid or not all(valid):
            raise SuiteError(f"seeds is a positive count, or one for each of {PROFILES}: {seeds}.")
        rows, declared_in = expand({} if grid is None else grid), calling_file()

        def register(function: Callable[..., Mapping[str, Any]]) -> Experiment:
            name = _new_name("experiment", id or function.__name__, self.experiments)
            for given in {tuple(row) for row in rows}:
                offered = ("seed", "profile", "workdir")
                wants = wanted_arguments(function, offered, given=given, data=dataset is not None)
            experiment = Experiment(
                name, function, dataset, counts, wants, priority, declared_in, calling_place()
            )
            experiment.cells += [Cell(experiment, row) for row in rows]
            self.experiments[name] = experiment
            return experiment

        return register

    def claim(
        self,
        id: str,
        text: str,
        quantity: Quantity | Iterable[Quantity],
        rule: Rule | Sequence[Rule],
        *,
        needs: Sequence[Need] = (),
        anywhere: bool = False,
        note: str = "",
        if_refuted: str = "",
    ) -> None:
        """State that a quantity obeys a rule.

        Several quantities take one rule, or one each. All must hold, or with ``anywhere`` just one.
        """
        quantities = list(quantity) if isinstance(quantity, Iterable) else [quantity]
        rules = list(rule) if isinstance(rule, Sequence) else [rule] * len(quantities)
        well_formed = all(isinstance(q, Quantity) for q in quantities) and all(
            isinstance(r, Rule) for r in rules
        )
        if not (quantities and well_formed and len(rules) == len(quantities)):
            raise SuiteError(
                f'Claim {id!r} needs a quantity, such as svm.at(C=1)["accuracy"], and a rule for '
                "it, such as above(0.9)."
            )
        parts = list(zip(quantities, rules, strict=True))
        name = _new_name("claim", id, self.claims)
        claim = Claim(name, text, parts, needs, anywhere, note, if_refuted, calling_place())
        self._require_own(claim.cells())
        self.claims[id] = claim
        if (
            isinstance(quantity, Reading)
            and rules[0].figure is not None
            and rules[0].low < rules[0].high
        ):
            quantity.cell.cited.setdefault(quantity.metric, rules[0].figure)

    def finding(
        self, text: str, *, when: Mapping[str, str | Collection[str]], **quantities: Quantity
    ) -> None:
        """Open the report with a sentence, if the claims in ``when`` get those verdicts.

        Each ``{name}`` in the text is filled with that quantity's mean.
        """
        wanted = {id: {one} if isinstance(one, str) else set(one) for id, one in when.items()}
        for id, verdicts in wanted.items():
            if id not in self.claims or not verdicts <= set(get_args(Verdict)):
                raise SuiteError(
                    f"when maps an earlier claim's id to verdicts, not {id!r} to {when[id]!r}."
                )
        try:
            text.format_map(dict.fromkeys(quantities, ""))
        except (LookupError, ValueError) as error:
            raise SuiteError(f"The finding {text!r:.60} cannot be filled in: {error!r}.") from None
        self._require_own(one.cell for each in quantities.values() for one in each.readings())
        self.findings.append(Finding(text, wanted, quantities))

    def gate(
        self,
        target: Experiment | Cell,
        metric: str,
        *,
        min_drop: float | str | None = None,
        lower_is_better: bool | None = None,
        seeds: int | None = None,
        by: str | None = None,
        at_least: float | None = None,
        at_most: float | None = None,
    ) -> None:
        """Guard a metric in every cell of an experiment, or in one cell."""
        cells = target.cells if isinstance(target, Experiment) else [target]
        self._require_own(cells)
        gate = declare_gate(
            cells,
            metric,
            min_drop=min_drop,
            lower_is_better=lower_is_better,
            seeds=seeds,
            by=by,
            at_least=at_least,
            at_most=at_most,
            place=calling_place(),
            earlier=self.gates,
        )
        self.gates.append(gate)

    def golden(self, *, rtol: float = 1e-6, atol: float = 1e-9) -> Callable[[Producer], Producer]:
        """Pin what a function returns: an array, a DataFrame, text, or a dict of those."""

        def register(function: Producer) -> Producer:
            name = _new_name("golden", function.__name__, self.goldens)
            self.goldens[name] = Golden(name, function, rtol, atol)
            return function

        return register

    def _require_own(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            if self.experiments.get(cell.experiment.id) is not cell.experiment:
                raise SuiteError(f"{cell.experiment.id} is not an experiment of {self.name}.")


def _new_name(kind: str, name: str, taken: Collection[str]) -> str:
    """Names become file names, so they are plain, and distinct whatever their case."""
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise SuiteError(f"The {kind} name {name!r} may hold only letters, digits and . - _")
    if name.lower() in map(str.lower, taken):
        raise SuiteError(f"The {kind} name {name!r} is taken.")
    return name
