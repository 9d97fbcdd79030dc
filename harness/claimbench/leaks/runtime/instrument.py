"""Rewrite a script, in memory, so that it shows each operation to a watcher.

``f(a)`` becomes ``end(begin(site), callee(site, f)(operand(site, a)))``. The call is still made
from the script's own frame, so ``super()``, ``locals()`` and tracebacks work as before. An item or
attribute is assigned through a proxy, which leaves the order of evaluation to Python.

Code that can run many times is compiled twice, as ``plain if step in idle else watched``. The
watcher puts a step that handles no data into ``idle``, and from then on it runs at full speed.
"""

import ast
import copy
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType
from typing import Any, Literal

WATCHER = "__claimbench__"
REPORTING = re.compile(r"print|info|debug|warn|warning|error|write|exit")
COMPILERS = ("numba", "torch.jit", "jax", "tensorflow.function")
"""Their decorators read a function's own code, which must therefore stay as it is."""
SITE_BITS = 24

SiteKind = Literal["call", "method", "index", "attribute", "operator", "store", "gather", "loop"]
Use = Literal["report", "value", "branch", "stop", "discarded"]


@dataclass(frozen=True)
class Site:
    """An operation in the source. A method's or an index's first operand is its receiver."""

    id: int
    file: str
    line: int
    kind: SiteKind
    name: str
    use: Use
    """What becomes of its result."""
    step: int
    """The statement or expression that goes idle with it, or 0 if it runs only once."""

    @property
    def is_call(self) -> bool:
        return self.kind in ("call", "method")


def compile_watched(tree: ast.Module, file: str, sites: dict[int, Site]) -> CodeType:
    """Compile a module, and add its sites to ``sites``."""
    rewritten = ast.fix_missing_locations(_Rewriter(tree, file, sites).visit(tree))
    return compile(rewritten, file, "exec", dont_inherit=True)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, tree: ast.Module, file: str, sites: dict[int, Site]) -> None:
        self.file, self.sites = file, sites
        self.uses, self.imported = _uses(tree), _imported_names(tree)
        self.repeats = False
        self.step = 0

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.pattern | ast.arg) or _suspends(node) or self._is_compiled(node):
            return node
        if self.repeats and isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Return):
            return self._step(node, super().visit)
        return ast.copy_location(super().visit(node), node)

    def _is_compiled(self, node: ast.AST) -> bool:
        for decorator in getattr(node, "decorator_list", []):
            first, dot, rest = ast.unparse(decorator).partition("(")[0].partition(".")
            if f"{self.imported.get(first, '')}{dot}{rest}".startswith(COMPILERS):
                return True
        return False

    def _next_id(self) -> int:
        return zlib.crc32(self.file.encode()) << SITE_BITS | len(self.sites)

    def _site(self, node: ast.expr | ast.stmt, kind: SiteKind, name: str = "") -> int:
        site, use = self._next_id(), self.uses.get(node, "value")
        self.sites[site] = Site(site, self.file, node.lineno, kind, name, use, self.step)
        return site

    def _operand(self, site: int, node: ast.expr, keyword: str = "") -> ast.expr:
        if isinstance(node, ast.Starred):
            return ast.Starred(_tell("spread", site, self.visit(node.value)), ast.Load())
        return _tell("operand", site, self.visit(node), keyword)

    def _step(self, node: Any, rewrite: Callable[[Any], Any]) -> Any:
        """Both forms of a statement or an expression, with the test that picks one."""
        plain, outer = copy.deepcopy(node), self.step
        self.step = step = self._next_id()
        watched = ast.copy_location(rewrite(node), node)
        self.step = outer
        if self._next_id() == step:
            return plain
        is_idle = ast.Compare(ast.Constant(step), [ast.In()], [_watchers("idle")])
        if isinstance(node, ast.expr):
            return ast.copy_location(ast.IfExp(is_idle, plain, watched), node)
        return ast.copy_location(ast.If(is_idle, [plain], [watched]), node)

    def _expression(self, node: ast.expr, rewrite: Any = None) -> ast.expr:
        """An expression that is evaluated by itself, such as the test of an ``if``."""
        rewrite = rewrite or self.visit
        return _Finished(self._step(node, rewrite) if self.repeats else rewrite(node))

    @contextmanager
    def _repeating(self) -> Iterator[None]:
        outer, self.repeats = self.repeats, True
        yield
        self.repeats = outer

    def visit__Finished(self, node: "_Finished") -> ast.expr:
        return node.rewritten

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        node.returns = node.returns and _Finished(node.returns)
        with self._repeating():
            return self.generic_visit(node)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.annotation = _Finished(node.annotation)  # dataclasses may read it as text
        return self.generic_visit(node)

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        with self._repeating():
            node.body = self._expression(node.body)
        return self.generic_visit(node)

    def visit_If(self, node: ast.If | ast.While) -> ast.AST:
        node.test = self._expression(node.test)
        return self.generic_visit(node)

    def visit_While(self, node: ast.While) -> ast.AST:
        with self._repeating():
            return self.visit_If(node)

    def visit_For(self, node: ast.For) -> ast.AST:
        def items(iterable: ast.expr) -> ast.expr:
            site = self._site(node, "loop")
            return _tell("each", _tell("begin", site), self._operand(site, iterable))

        if not _suspends(node.iter):
            node.iter = self._expression(node.iter, items)
        with self._repeating():
            return self.generic_visit(node)

    def _gather(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
    ) -> ast.AST:
        first = node.generators[0]
        if first.is_async:
            return node
        site = self._site(node, "gather")
        first.iter = _Finished(_tell("each", 0, self._operand(site, first.iter)))
        with self._repeating():
            for generator in node.generators:
                generator.ifs = [self._expression(test) for test in generator.ifs]
            for field in ("key", "value") if isinstance(node, ast.DictComp) else ("elt",):
                setattr(node, field, self._expression(getattr(node, field)))
        self.generic_visit(node)
        return _watched(site, node)

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _gather

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function = node.func
        if isinstance(function, ast.Attribute):
            site = self._site(node, "method", function.attr)
            function = ast.Attribute(self._operand(site, function.value), function.attr, ast.Load())
        else:
            site, function = self._site(node, "call"), self.visit(function)
        node.func = _tell("callee", site, function)
        node.args = [self._operand(site, argument) for argument in node.args]
        for keyword in node.keywords:
            if keyword.arg:
                keyword.value = self._operand(site, keyword.value, keyword.arg)
            else:
                keyword.value = _tell("spread_keywords", site, self.visit(keyword.value))
        return _watched(site, node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if not isinstance(node.ctx, ast.Load):
            return self._target(node)
        site = self._site(node, "index")
        node.value, node.slice = self._operand(site, node.value), self._operand(site, node.slice)
        return _watched(site, node)

    def visit_Slice(self, node: ast.Slice) -> ast.expr:
        ends = (node.lower, node.upper, node.step)
        return _tell("slice", *(self.visit(end) if end else ast.Constant(None) for end in ends))

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if not isinstance(node.ctx, ast.Load):
            return self._target(node)
        site = self._site(node, "attribute", node.attr)
        node.value = self._operand(site, node.value)
        return _watched(site, node)

    def _target(self, node: ast.Subscript | ast.Attribute, *update_sites: int) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):
            node.value = _tell("target", node.value, self._site(node, "store"), *update_sites)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        target = node.target
        update = self._site(node, "operator", type(node.op).__name__)
        if isinstance(target, ast.Name):
            current = ast.Name(target.id, ast.Load())
            return ast.Assign([target], _tell("update", update, current, self.visit(node.value)))
        if isinstance(target, ast.Attribute):
            load = self._site(node, "attribute", target.attr)
        else:
            load = self._site(node, "index")
        self._target(target, load, update)
        node.op, node.value = ast.Add(), self.visit(node.value)  # the proxy applies the real one
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        site = self._site(node, "operator", type(node.op).__name__)
        node.left, node.right = self._operand(site, node.left), self._operand(site, node.right)
        return _watched(site, node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not) or isinstance(node.operand, ast.Constant):
            return self.generic_visit(node)
        site = self._site(node, "operator", "Unary")
        node.operand = self._operand(site, node.operand)
        return _watched(site, node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) > 1 or isinstance(node.ops[0], ast.In | ast.NotIn | ast.Is | ast.IsNot):
            return self.generic_visit(node)
        site = self._site(node, "operator", type(node.ops[0]).__name__)
        node.left = self._operand(site, node.left)
        node.comparators = [self._operand(site, node.comparators[0])]
        return _watched(site, node)


class _Finished(ast.expr):
    """Holds an expression that must not be rewritten again."""

    def __init__(self, rewritten: ast.expr) -> None:
        self.rewritten = rewritten


def _watchers(attribute: str) -> ast.expr:
    return ast.Attribute(ast.Name(WATCHER, ast.Load()), attribute, ast.Load())


def _tell(method: str, *arguments: ast.expr | int | str) -> ast.Call:
    nodes = [value if isinstance(value, ast.expr) else ast.Constant(value) for value in arguments]
    return ast.Call(_watchers(method), nodes, [])


def _watched(site: int, operation: ast.expr) -> ast.expr:
    return _tell("end", _tell("begin", site), operation)


def _suspends(node: ast.AST) -> bool:
    """Whether other code may run in the middle of this, which would tangle their operations."""
    return isinstance(node, ast.expr | ast.Assign | ast.AugAssign) and any(
        isinstance(part, ast.Yield | ast.YieldFrom | ast.Await) for part in ast.walk(node)
    )


def _imported_names(tree: ast.Module) -> dict[str, str]:
    """What each imported name stands for: ``nb`` for ``numba``, say."""
    names = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                package = alias.name.partition(".")[0]
                names[alias.asname or package] = alias.name if alias.asname else package
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                names[alias.asname or alias.name] = f"{node.module}.{alias.name}"
    return names


def _uses(tree: ast.Module) -> dict[ast.AST, Use]:
    """Tell comparisons that only lead to a message from those that steer the script."""
    uses: dict[ast.AST, Use] = {}
    for node in ast.walk(tree):  # outer nodes come first, and inner ones overrule them
        if isinstance(node, ast.If | ast.While):
            uses.update(dict.fromkeys(ast.walk(node.test), _use_of_test(node)))
        elif isinstance(node, ast.IfExp) and uses.get(node) != "report":
            is_wording = all(isinstance(arm, ast.Constant) for arm in (node.body, node.orelse))
            uses.update(dict.fromkeys(ast.walk(node.test), "report" if is_wording else "branch"))
        elif isinstance(node, ast.Assert | ast.Expr) and _only_reports(node):
            uses.update(dict.fromkeys(ast.walk(node), "report"))
        elif isinstance(node, ast.Expr):
            uses[node.value] = "discarded"
    return uses


def _use_of_test(node: ast.If | ast.While) -> Use:
    body = [*node.body, *node.orelse]
    if isinstance(node, ast.While) or any(isinstance(statement, ast.Break) for statement in body):
        return "stop"
    return "report" if all(map(_only_reports, body)) else "branch"


def _only_reports(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name(id=name) | ast.Attribute(attr=name))):
            return bool(REPORTING.fullmatch(name))
        case ast.If():
            return all(map(_only_reports, [*statement.body, *statement.orelse]))
    return isinstance(statement, ast.Assert | ast.Raise | ast.Pass)
