"""A data set, divided for one seed, and where it came from."""

from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from claimbench.errors import DataError


@dataclass(frozen=True)
class DataSource:
    """Where the user said the data is. A dataset function receives it as ``source``.

    Attributes
    ----------
    path
        What ``--data`` or ``$CLAIMBENCH_DATA`` gave, or None.
    sole_suite
        Only one suite was named, so ``path`` may be the user's own data set for it.
    """

    path: Path | None = None
    sole_suite: bool = True


@dataclass(frozen=True)
class Origin:
    """What a report says about a data set, and which needs of claims the data meets.

    Parameters
    ----------
    name
        What reports and baseline files call the data.
    about
        A sentence that describes it.
    provides
        The names of the `Need` objects that it meets.
    stand_in
        It takes the place of real data that is not at hand, and reports say so.
    fetch
        The command that gets the real data.
    """

    name: str
    about: str = ""
    provides: frozenset[str] = frozenset()
    stand_in: bool = False
    fetch: str = ""


@dataclass(frozen=True, eq=False)
class Split:
    """Training and test data, in the order that ``train_test_split`` returns them.

    Parameters
    ----------
    x_train, x_test, y_train, y_test
        Arrays, tensors, tables, sparse matrices or lists. Labels may be None.
    x_val, y_val
        Data for model selection.
    test_ids
        A name for each test example that stays the same from seed to seed. By default examples are
        told apart by their content, so equal rows count once. Ids give narrower intervals when the
        rows are scaled on the training part, or drawn from a larger pool.
    groups
        Marks examples that are not independent, such as scans of one patient: one label for each
        test example, or for each example with the test examples last.
    origin
        What reports say about the data.

    Examples
    --------
    >>> from sklearn.model_selection import train_test_split
    >>> x, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
    >>> len(Split(*train_test_split(x, y, random_state=0)).x_test)
    1
    """

    x_train: Any
    x_test: Any
    y_train: Any
    y_test: Any
    _: KW_ONLY
    x_val: Any = None
    y_val: Any = None
    test_ids: Any = field(default=None, compare=False)
    groups: Any = None
    origin: Origin | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        pairs = {"y_train": "x_train", "y_test": "x_test", "y_val": "x_val", "test_ids": "x_test"}
        for name, inputs in pairs.items():
            labels, examples = getattr(self, name), getattr(self, inputs)
            if labels is not None and length(labels) != length(examples):
                raise DataError(
                    f"{name} has {length(labels)} rows, but {inputs} has {length(examples)}. "
                    "The order is Split(x_train, x_test, y_train, y_test)."
                )
        tested = length(self.x_test)
        if tested == 0:
            raise DataError("The test set is empty.")
        total = length(self.x_train) + length(self.x_val) + tested
        if self.groups is not None and length(self.groups) not in (tested, total):
            raise DataError(
                f"groups has {length(self.groups)} labels. Give one for each test example "
                f"({tested}) or for each example ({total})."
            )


def length(data: Any) -> int:
    """The number of examples in ``data``, which may be None."""
    if data is None:
        return 0
    return int(data.shape[0]) if hasattr(data, "shape") else len(data)
