"""A suite: the experiments of one write-up, and the claims, gates and goldens over them."""

import itertools
import os
import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, overload

from claimbench.errors import SuiteError
from claimbench.suite.claims import Claim, Conclusion, Condition, Need, Verdict
from claimbench.suite.experiment import (
    PROFILES,
    ROLES,
    Cell,
    Dataset,
    Experiment,
    Reading,
    Role,
    readings_of,
    wanted_arguments,
)
from claimbench.suite.gates import Gate, declare_gate
from claimbench.suite.grid import Grid, expand
from claimbench.suite.inputs import declared_inputs
from claimbench.suite.quantity import Quantity
from claimbench.suite.rules import Rule
from claimbench.suite.sources import calling_file, calling_place
from claimbench.suite.split import Split
from claimbench.suite.writeup.binding import Column, Rows, bind_sentence, bind_table
from claimbench.suite.writeup.document import Document
from claimbench.suite.writeup.printed import Printed
from claimbench.suite.writeup.tables import find_table

Loader = Callable[..., Split]
Producer = TypeVar("Producer", bound=Callable[[], object])


@dataclass(frozen=True)
class Golden:
    """A function whose output is pinned, and the tolerance: see `Suite.golden`."""

    name: str
    function: Callable[[], object]
    rtol: float
    atol: float


class Suite:
    """The experiments of one write-up, and what is claimed of them. Declaring it runs nothing.

    Parameters
    ----------
    name
        Names its report and its folder of baselines.
    title
        The report's heading. By default, the name.
    departures
        How the experiments differ from the write-up.
    notes
        Anything else that a reader of the report should know.
    inputs
        A list of files and folders; relative ones start at the suite's file. Giving it declares
        that results depend only on the split, the parameters, the seed, the project's source, the
        installed packages and the content of these paths, so runs are reused unasked. Without it,
        every command computes afresh.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import train_test_split
    >>> from sklearn.svm import SVC
    >>> from claimbench import above
    >>> suite = Suite("iris")
    >>> @suite.dataset
    ... def flowers(seed):
    ...     return Split(*train_test_split(*load_iris(return_X_y=True), random_state=seed))
    >>> @suite.experiment(flowers)
    ... def svm(data):
    ...     predicted = SVC().fit(data.x_train, data.y_train).predict(data.x_test)
    ...     return {"accuracy": predicted == data.y_test}
    >>> suite.claim("accurate", "It is over 85% accurate.", svm["accuracy"], above(0.85))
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
        self.conclusions: list[Conclusion] = []
        self.gates: list[Gate] = []
        self.goldens: dict[str, Golden] = {}
        self._documents: dict[Path, Document] = {}

    @overload
    def dataset(self, function: Loader, *, fresh: bool = False) -> Dataset: ...
    @overload
    def dataset(self, *, fresh: bool = False) -> Callable[[Loader], Dataset]: ...
    def dataset(
        self, function: Loader | None = None, *, fresh: bool = False
    ) -> Dataset | Callable[[Loader], Dataset]:
        """Register a function that returns a `Split`.

        Parameters
        ----------
        function
            It may take ``seed``, ``profile`` and ``source``, a `DataSource`.
        fresh
            Each seed draws new examples, as a simulator does, so rows that differ are different
            examples. Otherwise they may be the same ones scaled anew, and intervals allow for it.

        Examples
        --------
        >>> import numpy as np
        >>> @Suite("demo").dataset(fresh=True)
        ... def points(seed):
        ...     x = np.random.default_rng(seed).normal(size=300)
        ...     return Split(x[:200], x[200:], x[:200] > 0, x[200:] > 0)
        """
        place = calling_place()

        def register(function: Loader) -> Dataset:
            name = _new_name("data set", function.__name__, self.datasets)
            wants = wanted_arguments(function, ("seed", "profile", "source"), data=False)
            self.datasets[name] = Dataset(name, function, wants, place, fresh)
            return self.datasets[name]

        return register if function is None else register(function)

    def experiment(
        self,
        dataset: Dataset | None = None,
        *,
        grid: Grid | None = None,
        seeds: int | Mapping[str, int] = 5,
        id: str | None = None,
        priority: int = 0,
        title: str = "",
        role: Role = "result",
        cites: str = "article",
    ) -> Callable[[Callable[..., Any]], Experiment]:
        """Register a function that returns `Predictions` or a dict of metrics: one table.

        The function takes the split, its grid parameters, and any of ``seed``, ``profile`` and
        ``workdir``, a folder for checkpoints. Its docstring is the table's caption.

        Parameters
        ----------
        dataset
            Where the split comes from. Without one, the function gets no split.
        grid
            The table's rows: a dict of lists, for all their combinations, or a list of dicts.
        seeds
            How often each row runs, or a count for each profile. A larger profile inherits the
            count, and a smaller one leaves the table out.
        id
            The table's name. By default, the function's.
        priority
            A bench finishes every seed of the tables with the lowest number before it starts the
            next. This matters with ``--minutes``.
        title
            The table's heading. By default, its id.
        role
            A "lead" table opens the report and the index. A "background" table, such as a check of
            a library's behaviour, comes last.
        cites
            Whose figures are shown beside ours.

        Examples
        --------
        >>> @Suite("demo").experiment(grid={"size": [10, 100]}, seeds={"quick": 3, "full": 10})
        ... def counting(size):
        ...     return {"total": sum(range(size))}
        >>> counting.at(size=10).label
        'size=10'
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
        if role not in ROLES:
            raise SuiteError(f"role is one of {', '.join(ROLES)}, not {role!r}.")
        rows, declared_in = expand({} if grid is None else grid), calling_file()

        def register(function: Callable[..., Any]) -> Experiment:
            name = _new_name("experiment", id or function.__name__, self.experiments)
            for given in {tuple(row) for row in rows}:
                offered = ("seed", "profile", "workdir")
                wants = wanted_arguments(function, offered, given=given, data=dataset is not None)
            experiment = Experiment(
                name, function, dataset, counts, wants, priority, declared_in, calling_place()
            )
            experiment.title, experiment.role, experiment.cites = title, role, cites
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
        refuted_by: str = "",
        own: bool = False,
        expect: Verdict = "supported",
        same_test_set: bool | None = None,
    ) -> None:
        """State that a quantity obeys a rule.

        Parameters
        ----------
        id
            A short name, for reports and tests.
        text
            The claim in words.
        quantity
            A metric such as ``svm.at(C=1)["accuracy"]``, a formula of metrics, or several of these.
        rule
            What is allowed: `above`, `below`, `between`, `about`, `exactly` or `reported`. Several
            quantities take one rule, or one each.
        needs
            Unless each `Need` is met, the claim is measured but ``not-comparable``.
        anywhere
            It is enough that one of the quantities obeys, as in a sweep over a setting that the
            author omitted. By default all must.
        note
            Shown under the claim.
        if_refuted
            Shown under it only if it is refuted.
        refuted_by
            The result that would refute it, in words that complete "Would be refuted by ...".
        own
            The write-up does not make this claim, so reports count it apart.
        expect
            The verdict that passes in ``claimbench verify`` and in pytest. Pin a claim that is
            known to be false with "refuted".
        same_test_set
            True asks only about the data at hand, and False about the population that it came
            from. By default a `reported` figure is about the test set if all seeds share one, and
            any other rule is about the population.

        Examples
        --------
        >>> from claimbench import above
        >>> suite = Suite("demo")
        >>> @suite.experiment(grid={"C": [0.1, 1.0]})
        ... def svm(C): ...
        >>> gain = svm.at(C=1.0)["accuracy"] - svm.at(C=0.1)["accuracy"]
        >>> suite.claim("c-matters", "C=1 beats C=0.1.", gain, above(0))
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
        claim = Claim(
            id=_new_name("claim", id, self.claims),
            text=text,
            conditions=list(map(Condition, quantities, rules)),
            place=calling_place(),
            needs=needs,
            anywhere=anywhere,
            note=note,
            if_refuted=if_refuted,
            refuted_by=refuted_by,
            own=own,
            expect=expect,
            same_test_set=same_test_set,
        )
        self._require_own(claim.cells())
        self.claims[id] = claim
        first = rules[0]
        if isinstance(quantity, Reading) and first.figure is not None and first.low < first.high:
            quantity.cell.cited.setdefault(quantity.metric, first.figure)

    def table(
        self,
        path: str | Path,
        experiment: Experiment,
        *,
        columns: Mapping[str, Column],
        under: str | Sequence[str] | None = None,
        rows: Rows = None,
        nth: int = 1,
        transpose: bool = False,
        blanks: Collection[str] = (),
        needs: Sequence[Need] = (),
        expect: Mapping[tuple[str, str], Verdict] | None = None,
    ) -> None:
        """Make a claim of each figure in a table of a Markdown file.

        A figure is supported if it is what a run gives, to its last digit or within the noise
        between runs.

        Parameters
        ----------
        path
            The file. A relative path starts at the suite's folder, or else at the current one.
        experiment
            The experiment whose cells the rows report.
        columns
            Maps each header to check to a metric's name; to a pair of that and grid values, as in
            ``("accuracy", {"k": 5})``; or to a function from a cell to a quantity.
        under
            The heading above the table, or several nested ones. By default, the whole file.
        rows
            How rows name cells. The grid parameter that the first column holds, or a list of them
            for several columns; a mapping from headers to parameters; or a mapping from each row's
            label to a grid value, a dict of them, a cell, an experiment, or None to leave the row
            out. By default, all of the grid's parameters.
        nth
            Which table under the heading, counting from 1.
        transpose
            The table has a column for each cell, and a row for each metric.
        blanks
            Further words that mean "no figure", beside dashes and "n/a".
        needs
            As for `claim`.
        expect
            Maps a row's label and a header to the verdict that passes, where it is not "supported".

        Examples
        --------
        >>> suite = Suite("demo")
        >>> @suite.experiment(grid={"C": [0.1, 1.0]})
        ... def svm(C): ...
        >>> readme = getfixture("tmp_path") / "README.md"
        >>> _ = readme.write_text("# Results\\n|C|Accuracy|\\n|-|-|\\n|0.1|94.2%|\\n|1|**98.7%**|")
        >>> suite.table(readme, svm, under="Results", rows="C", columns={"Accuracy": "accuracy"})
        >>> [claim.text for claim in suite.claims.values()]
        ['0.1: Accuracy is 94.2%.', '1: Accuracy is 98.7%.']
        """
        if not isinstance(experiment, Experiment) or not isinstance(columns, Mapping):
            raise SuiteError('Write suite.table(path, experiment, columns={"Header": "metric"}).')
        table = find_table(self._document(path), under, nth)
        table = table.transposed() if transpose else table
        figures = bind_table(table, experiment, rows, columns, blanks)
        pinned = dict(expect or {})
        if unknown := pinned.keys() - {(printed.row, printed.column) for printed in figures}:
            raise SuiteError(f"{table.place}: expect names {unknown.pop()}, which is no figure.")
        for printed in figures:
            text = f"{printed.row}: {printed.column} is {printed}.".removeprefix(": ")
            expected = pinned.get((printed.row, printed.column), "supported")
            self._claim_printed(printed, text, needs, expected)

    def sentence(
        self,
        path: str | Path,
        words: str,
        *quantities: Quantity,
        needs: Sequence[Need] = (),
        expect: Verdict = "supported",
    ) -> None:
        """Make a claim of a number in the text of a Markdown file. It is judged as in `table`.

        Parameters
        ----------
        path
            The file, as for `table`.
        words
            Enough of the sentence to find it once, without markup, and with ``{}`` for the number.
        *quantities
            What each ``{}`` reports.
        needs, expect
            As for `claim`.

        Examples
        --------
        >>> suite = Suite("demo")
        >>> @suite.experiment()
        ... def svm(): ...
        >>> readme = getfixture("tmp_path") / "README.md"
        >>> _ = readme.write_text("The SVM reaches **98.7%** on digits.")
        >>> suite.sentence(readme, "SVM reaches {} on digits", svm["accuracy"])
        """
        for printed in bind_sentence(self._document(path), words, quantities):
            self._claim_printed(printed, f'"{printed.column}".', needs, expect)

    def _document(self, path: str | Path) -> Document:
        beside = self.file.parent / path
        found = (beside if beside.exists() else Path(path)).resolve()
        if found not in self._documents:
            self._documents[found] = Document(found)
        return self._documents[found]

    def _claim_printed(
        self, printed: Printed, text: str, needs: Sequence[Need], expect: Verdict
    ) -> None:
        self._require_own(reading.cell for reading in readings_of(printed.quantity))
        experiment = readings_of(printed.quantity)[0].cell.experiment
        id = name = "-".join(re.findall(r"\w[\w.]*", f"{experiment.id} {printed.name}"))
        repeats = itertools.count(2)
        while id in self.claims:
            id = f"{name}-{next(repeats)}"
        self.claims[id] = Claim(
            id=id,
            text=text,
            conditions=[Condition(printed.quantity, printed.rule(scale=1))],
            place=printed.place,
            needs=needs,
            note=printed.unchecked,
            expect=expect,
            printed=printed,
        )

    def finding(
        self,
        text: str,
        *,
        when: Mapping[str, str | Collection[str]],
        under: Experiment | None = None,
        **quantities: Quantity,
    ) -> None:
        """Open the report with a sentence, if earlier claims get certain verdicts.

        Parameters
        ----------
        text
            The sentence. Each ``{name}`` in it is filled with that quantity's mean.
        when
            Maps a claim's id to the verdict that it must get, or to several that will do.
        under
            The table that the sentence sums up, to show it there instead.
        **quantities
            The quantities that the text names.
        """
        wanted = {id: {got} if isinstance(got, str) else set(got) for id, got in when.items()}
        for id, verdicts in wanted.items():
            if id not in self.claims or not verdicts <= set(get_args(Verdict)):
                raise SuiteError(
                    f"when maps an earlier claim's id to verdicts, not {id!r} to {when[id]!r}."
                )
        try:
            text.format_map(dict.fromkeys(quantities, ""))
        except (LookupError, ValueError) as error:
            raise SuiteError(f"The finding {text!r:.60} cannot be filled in: {error!r}.") from None
        self._require_own(
            reading.cell for quantity in quantities.values() for reading in readings_of(quantity)
        )
        self._require_own(under.cells if under else [])
        self.conclusions.append(Conclusion(text, wanted, quantities, under.id if under else None))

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
        """Guard a metric against real drops, in every cell of an experiment or in one cell.

        ``claimbench gate`` passes only when the data rules out a drop of ``min_drop`` from the
        committed baseline. docs/gates.md explains how it decides.

        Parameters
        ----------
        target
            The experiment or the cell to rerun.
        metric
            A name that the experiment returns, or that its `Predictions` give.
        min_drop
            The smallest worsening that must not go unseen: an amount in the metric's unit, or a
            share of the baseline such as ``"5%"``. It is 0.02 for a share from 0 to 1, and other
            metrics must state it.
        lower_is_better
            Known for common names, such as ``accuracy``, ``auc``, ``loss`` and ``wer``. Any other
            metric must state it, or no real change can pass.
        seeds
            By default the experiment's, and at least 10; but 1 if the experiment has ``seeds=1``.
            One run is enough when it returns `Predictions` or a value for each example.
        by
            Also guard each slice of ``Predictions(slices={by: ...})``, or with ``"label"`` each
            class.
        at_least, at_most
            Fixed limits on the mean, which ``--update`` cannot move.

        Examples
        --------
        >>> suite = Suite("demo")
        >>> @suite.experiment()
        ... def model():
        ...     return {"accuracy": 0.9, "rmse": 12.5}
        >>> suite.gate(model, "accuracy", at_least=0.85)
        >>> suite.gate(model, "rmse", min_drop="5%")
        """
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
        """Pin what a function returns: an array, a table, text, or any nesting of those.

        ``claimbench golden`` compares it with the committed output. Integers, times and text must
        match exactly.

        Parameters
        ----------
        rtol, atol
            A float may differ from the pinned one by ``atol``, plus ``rtol`` times its size.

        Examples
        --------
        >>> @Suite("demo").golden(atol=1e-6)
        ... def learning_rates():
        ...     return [0.1 * 0.5**epoch for epoch in range(5)]
        """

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
