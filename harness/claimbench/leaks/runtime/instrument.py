"""Rewrite a script, in memory, so that it shows each operation to a watcher.

``f(a)`` becomes ``end(begin(site), callee(site, f)(operand(site, a)))``. The call is still made
from the script's own frame, so ``super()``, ``locals()`` and tracebacks work as before.
"""

import ast
import copy
import re
import zlib
from dataclasses import dataclass
from types import CodeType
from typing import Any, Literal

WATCHER = "__claimbench__"
REPORTING = re.compile(r"print|info|debug|warn|warning|error|write|exit")
READER = re.compile(r"[\w.]+\.(read_\w+|load|loadtxt|imread|open)")
COMPILED = re.compile(r"jit|vectorize")
TEST_NAME = re.compile(r"(?<![a-z])(tests?|testing|te|hold_?out|held|testset|testloader)(?![a-z])")

Kind = Literal["call", "method", "index", "attribute", "operator", "store", "gather", "loop"]
Use = Literal["report", "value", "branch", "stop"]


@dataclass(frozen=True)
class Site:
    """An operation in the source. A method's or an index's first operand is its receiver."""

    id: int
    file: str
    line: int
    kind: Kind
    name: str
    use: Use
    """What a comparison here leads to."""

    @property
    def is_call(self) -> bool:
        return self.kind in ("call", "method")


def compile_watched(tree: ast.Module, file: str, sites: dict[int, Site]) -> CodeType:
    """Compile a module, and add its sites to ``sites``."""
    rewritten = ast.fix_missing_locations(_Rewriter(file, sites, _uses(tree)).visit(tree))
    return compile(rewritten, file, "exec", dont_inherit=True)


def _tell(method: str, *arguments: ast.expr | int | str) -> ast.Call:
    function = ast.Attribute(ast.Name(WATCHER, ast.Load()), method, ast.Load())
    nodes = [one if isinstance(one, ast.expr) else ast.Constant(one) for one in arguments]
    return ast.Call(function, nodes, [])


class _Rewriter(ast.NodeTransformer):
    def __init__(self, file: str, sites: dict[int, Site], uses: dict[ast.AST, Use]) -> None:
        self.file, self.sites, self.uses = file, sites, uses

    def visit(self, node: ast.AST) -> Any:
        decorators = " ".join(map(ast.unparse, getattr(node, "decorator_list", [])))
        suspends = isinstance(node, ast.expr | ast.Assign | ast.AugAssign) and any(
            isinstance(part, ast.Yield | ast.YieldFrom | ast.Await) for part in ast.walk(node)
        )
        if suspends or COMPILED.search(decorators) or isinstance(node, ast.pattern | ast.arg):
            return node
        return ast.copy_location(super().visit(node), node)

    def _site(
        self, node: ast.expr | ast.stmt, kind: Kind, name: str, operands: list[ast.expr]
    ) -> tuple[int, list[ast.expr]]:
        """Register a site, and rewrite its operands."""
        id = zlib.crc32(self.file.encode()) << 24 | len(self.sites)
        self.sites[id] = Site(id, self.file, node.lineno, kind, name, self.uses.get(node, "value"))
        return id, [self._operand(id, one) for one in operands]

    def _operand(self, site: int, node: ast.expr, keyword: str = "") -> ast.expr:
        if isinstance(node, ast.Starred):
            return ast.Starred(_tell("spread", site, self.visit(node.value)), ast.Load())
        is_named_test = bool(TEST_NAME.search(_name(node).lower()))
        return _tell("operand", site, self.visit(node), keyword, is_named_test)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function = node.func
        if _maps_library_function(node):  # as in map(torch.tensor, parts): make each call visible
            text = f"lambda *items: {ast.unparse(node.args[0])}(*items)"
            node.args[0] = ast.increment_lineno(ast.parse(text, mode="eval").body, node.lineno - 1)
        if isinstance(function, ast.Attribute):
            site, (receiver,) = self._site(node, "method", function.attr, [function.value])
            function = ast.Attribute(receiver, function.attr, ast.Load())
        else:
            site, function = self._site(node, "call", _name(function), [])[0], self.visit(function)
        node.func = _tell("callee", site, function)
        node.args = [self._operand(site, one) for one in node.args]
        for one in node.keywords:
            one.value = (
                self._operand(site, one.value, one.arg)
                if one.arg
                else _tell("spread_keywords", site, self.visit(one.value))
            )
        return _watched(site, node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        site, (value, key) = self._site(node, "index", "", [node.value, node.slice])
        return _watched(site, ast.Subscript(value, key, ast.Load()))

    def visit_Slice(self, node: ast.Slice) -> ast.expr:
        ends = (node.lower, node.upper, node.step)
        return _tell("slice", *(self.visit(end) if end else ast.Constant(None) for end in ends))

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        site, (value,) = self._site(node, "attribute", node.attr, [node.value])
        return _watched(site, ast.Attribute(value, node.attr, ast.Load()))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        name = type(node.op).__name__
        site, (left, right) = self._site(node, "operator", name, [node.left, node.right])
        return _watched(site, ast.BinOp(left, node.op, right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not) or isinstance(node.operand, ast.Constant):
            return self.generic_visit(node)
        site, (operand,) = self._site(node, "operator", "Unary", [node.operand])
        return _watched(site, ast.UnaryOp(node.op, operand))

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) > 1 or isinstance(node.ops[0], ast.In | ast.NotIn | ast.Is | ast.IsNot):
            return self.generic_visit(node)
        name = type(node.ops[0]).__name__
        site, (left, right) = self._site(node, "operator", name, [node.left, *node.comparators])
        return _watched(site, ast.Compare(left, node.ops, [right]))

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        target = node.targets[0]
        parts = target.elts if isinstance(target, ast.Tuple) and len(node.targets) == 1 else []
        if parts and all(isinstance(part, ast.Subscript) for part in parts):
            names = [f"{WATCHER}{at}__" for at in range(len(parts))]
            pairs = zip(map(ast.unparse, parts), names, strict=True)
            steps = f"{', '.join(names)}, = {ast.unparse(node.value)}; "
            steps += "; ".join(f"{part} = {name}" for part, name in pairs)
            return self.generic_visit(
                ast.increment_lineno(ast.parse(f"if True: {steps}").body[0], node.lineno - 1)
            )
        if len(node.targets) > 1 or not isinstance(target, ast.Subscript):
            return self.generic_visit(node)
        operands = [target.value, target.slice, node.value]
        site, rewritten = self._site(node, "store", "", operands)
        return ast.Expr(_watched(site, _tell("store", *rewritten)))

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        current = copy.deepcopy(node.target)
        calls = [_name(part.func) for part in ast.walk(current) if isinstance(part, ast.Call)]
        if set(calls) - {"get", "index", "len", "int"}:  # the target is about to be evaluated twice
            return self.generic_visit(node)
        current.ctx, name = ast.Load(), type(node.op).__name__
        site, operands = self._site(node, "operator", name, [current, node.value])
        updated = _Finished(_watched(site, _tell("update", name, *operands)))
        assignment = ast.Assign([node.target], ast.copy_location(updated, node), lineno=node.lineno)
        return self.visit_Assign(ast.copy_location(assignment, node))

    def visit__Finished(self, node: "_Finished") -> ast.expr:
        return node.rewritten

    def visit_For(self, node: ast.For) -> ast.AST:
        site, (items,) = self._site(node, "loop", "", [node.iter])
        node.iter = _Finished(_tell("each", _tell("begin", site), items))
        return self.generic_visit(node)

    def _gather(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
    ) -> ast.AST:
        first = node.generators[0]
        if first.is_async:
            return node
        site, (items,) = self._site(node, "gather", "", [first.iter])
        first.iter = _Finished(_tell("each", 0, items))
        self.generic_visit(node)
        return _watched(site, node)

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _gather


class _Finished(ast.expr):
    """Holds an expression that must not be rewritten again."""

    def __init__(self, rewritten: ast.expr) -> None:
        self.rewritten = rewritten


def _watched(site: int, operation: ast.expr) -> ast.expr:
    return _tell("end", _tell("begin", site), operation)


def _maps_library_function(call: ast.Call) -> bool:
    name = (
        ast.unparse(call.args[0]) if call.args and isinstance(call.args[0], ast.Attribute) else ""
    )
    if isinstance(call.func, ast.Name):
        return call.func.id == "map" and name.replace(".", "").isidentifier()
    return _name(call.func) in ("map", "apply") and bool(READER.fullmatch(name))


def _name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _uses(tree: ast.Module) -> dict[ast.AST, Use]:
    """Tell comparisons that only lead to a message from those that steer the script."""
    uses: dict[ast.AST, Use] = {}
    for node in ast.walk(tree):  # outer nodes come first, and inner ones overrule them
        use: Use
        if isinstance(node, ast.If | ast.While):
            body, part = [*node.body, *node.orelse], node.test
            stops = isinstance(node, ast.While) or any(isinstance(s, ast.Break) for s in body)
            use = "stop" if stops else "report" if all(map(_only_reports, body)) else "branch"
        elif isinstance(node, ast.IfExp) and uses.get(node) != "report":
            is_wording = all(isinstance(one, ast.Constant) for one in (node.body, node.orelse))
            part, use = node.test, "report" if is_wording else "branch"
        elif isinstance(node, ast.Assert | ast.Expr) and _only_reports(node):
            part, use = node, "report"  # type: ignore[assignment]
        else:
            continue
        uses.update(dict.fromkeys(ast.walk(part), use))
    return uses


def _only_reports(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return bool(REPORTING.fullmatch(_name(statement.value.func)))
    if isinstance(statement, ast.If):
        return all(map(_only_reports, [*statement.body, *statement.orelse]))
    return isinstance(statement, ast.Assert | ast.Raise | ast.Pass)
