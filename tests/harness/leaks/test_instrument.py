"""An instrumented program computes what the plain one does."""

import ast
import builtins
from pathlib import Path

from claimbench.leaks.runtime.instrument import WATCHER, compile_watched
from claimbench.leaks.runtime.sandbox import Sandbox
from claimbench.leaks.tracking.scene import Scene
from claimbench.leaks.tracking.trace import Trace
from claimbench.leaks.tracking.watcher import Watcher

PROGRAM = """
import asyncio, collections, dataclasses, enum, typing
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
result = [
    Child().count(), dataclasses.asdict(Point()), list(numbers()), asyncio.run(later()),
    max(failing(), "a"), kind(Colour.RED), kind([7, 8]), table.tolist(), tally, rows,
    frame.query("a < @limit").values.tolist(), [(last := n) for n in rows if n % 2], last,
    {k: v for k, v in zip(*[rows, rows[::-1]])}, dict(**{"a": 1}, b=2), f"{len(rows):>{limit}}",
    sorted(rows, key=lambda n: -n), 1 < len(rows) < 30, eval("limit"), table[..., None].shape,
]
"""


def test_instrumenting_changes_no_result(monkeypatch):
    watcher = Watcher(Scene(Trace(), None), Sandbox(Path("unused")), ())
    monkeypatch.setattr(builtins, WATCHER, watcher, raising=False)
    plain, watched = {"__name__": "builtins"}, {"__name__": "builtins"}
    exec(PROGRAM, plain)
    exec(compile_watched(ast.parse(PROGRAM), "program.py", watcher.sites), watched)
    assert watched["result"] == plain["result"]
    assert watcher.scene.trace.sources
