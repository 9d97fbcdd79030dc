"""An instrumented program computes what the plain one does."""

import ast
import builtins
from pathlib import Path

import pytest

from claimbench.leaks.runtime.instrument import WATCHER, compile_watched
from claimbench.leaks.runtime.sandbox import Sandbox
from claimbench.leaks.tracking.state import RunState
from claimbench.leaks.tracking.watcher import Watcher

PROGRAM = """
from __future__ import annotations
import io, asyncio, collections, dataclasses, enum, typing
import numpy as np, pandas as pd

class Base:
    def __init__(self): self.__count = 1; self.items = {}
    def count(self): self.__count += 1; return self.__count
class Child(Base):
    def count(self): return super().count() * 10
@dataclasses.dataclass
class Point:
    x: typing.ClassVar[int] = 3
    y: list[int] = dataclasses.field(default_factory=list)
class Colour(enum.Enum):
    RED = 1
def numbers():
    got = yield 1 + 1
    yield [got, (yield from [3])]
async def later(): return await asyncio.sleep(0, 4) + 1
def failing():
    try: return [1][2]
    except IndexError: return "caught"
def kind(value):
    match value:
        case Colour.RED | -1: return "red"
        case [first, *_]: return first

table = np.arange(40.0).reshape(10, 4) ** 1.5
frame, limit = pd.DataFrame(table, columns=list("abcd")), 50
table[1:3, ::2] += 1
table[0, 0], table[0, 1] = table[0, 1], table[0, 0]
frame.loc[frame.a > limit, "b"] = -1
queue = collections.deque([0, 1])
tally = [0, 0]
tally[queue.popleft()] += 5
del tally[1:]
rows = list(range(20))
np.random.default_rng(0).shuffle(rows)
order, stored = [1, 2, 3], {}
stored[order.pop()] = order.pop()
stored[2] **= order.pop()
child = Child()
child.items["a"], child.size = 1, 2
child.size -= 5
file = io.StringIO("a,b\\n" * 20)
for line in file:
    break
frame.sort_values('b', inplace=True)
result = [
    stored, vars(child), file.read(), Point.__annotations__,
    [field.name for field in dataclasses.fields(Point)],
    Child().count(), dataclasses.asdict(Point()), list(numbers()), asyncio.run(later()),
    max(failing(), "a"), kind(Colour.RED), kind([7, 8]), table.tolist(), tally, rows,
    frame.query("a < @limit").values.tolist(), [(last := n) for n in rows if n % 2], last,
    {k: v for k, v in zip(*[rows, rows[::-1]])}, dict(**{"a": 1}, b=2), f"{len(rows):>{limit}}",
    sorted(rows, key=lambda n: -n), 1 < len(rows) < 30, eval("limit"), table[..., None].shape,
]
"""


def run_watched(program, monkeypatch):
    watcher = Watcher(RunState(None), Sandbox(Path("unused")), ())
    watcher.users_files.add("program.py")
    monkeypatch.setattr(builtins, WATCHER, watcher, raising=False)
    names = {"__name__": "builtins"}
    exec(compile_watched(ast.parse(program), "program.py", watcher.sites), names)
    return names, watcher.state


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_instrumenting_changes_no_result(monkeypatch):
    plain = {"__name__": "builtins"}
    exec(PROGRAM, plain)
    watched, state = run_watched(PROGRAM, monkeypatch)
    assert watched["result"] == plain["result"]
    assert state.trace.sources


LOOP = """
import numpy as np
def double(value): return value * 2
total = 0
for step in range(200_000):
    if step % 3:
        total += double(step) % 7
doubled = double(np.arange(40.0).reshape(10, 4)[2:])
"""


def test_a_long_loop_goes_unwatched_and_its_function_wakes_for_data(monkeypatch):
    names, state = run_watched(LOOP, monkeypatch)
    assert names["total"] == sum(2 * step % 7 for step in range(200_000) if step % 3)
    assert state.time < 5000
    assert state.trace.sites[state.tags.get(names["doubled"]).site].name == "Mult"
