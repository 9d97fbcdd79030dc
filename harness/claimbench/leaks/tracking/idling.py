"""Which repeated steps of a script are no longer worth watching."""

from collections import Counter

MOST_WITHOUT_DATA = 300
"""Operations in a row that touch no data, after which their step goes idle."""
MOST_ARITHMETIC = 20_000
"""The same for operations that only compute with data, if that is also a few times its rows."""


class Idling:
    """Keeps the set of steps that run in their plain form."""

    def __init__(self) -> None:
        self.idle: set[int] = set()
        self._without_data: Counter[int] = Counter()
        self._arithmetic: Counter[int] = Counter()

    def no_data(self, step: int) -> None:
        self._without_data[step] += 1
        if self._without_data[step] > MOST_WITHOUT_DATA:
            self.idle.add(step)

    def arithmetic(self, step: int, largest_source: int) -> None:
        self._without_data[step] = 0
        self._arithmetic[step] += 1
        if self._arithmetic[step] > max(MOST_ARITHMETIC, 20 * largest_source):
            self.idle.add(step)
        else:
            self.idle.discard(step)

    def vital(self, step: int) -> None:
        """The step involved a model, a score or a file, or put rows in their place."""
        self._without_data[step] = self._arithmetic[step] = 0
        self.idle.discard(step)

    def wake(self) -> None:
        """Watch everything again: a function that was idle may be about to get data."""
        self.idle.clear()
        self._arithmetic.clear()
