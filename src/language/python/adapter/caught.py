"""Records missing files, modules and services that student code catches, to explain a later failure."""

from __future__ import annotations

import ast
import errno
import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The built-in name under which rewritten code reaches a `Caught`.
NAME = "__labcheck__"
# Functions that answer with False or an empty list when a file is not there.
LOOKUPS = ("exists", "isfile", "is_file", "isdir", "is_dir", "glob")


class Caught:
    def __init__(self) -> None:
        self.errors: list[BaseException] = []

    def note(self, error: BaseException | None = None) -> None:
        error = error or sys.exc_info()[1]
        if isinstance(error, (ImportError, OSError)) and len(self.errors) < 10:
            self.errors.append(error)

    def note_if_not_found(self, found: Any, name: str) -> Any:
        if found is False or (isinstance(found, list) and not found):
            self.note(FileNotFoundError(errno.ENOENT, "No such file or directory", name))
        return found


def own_call(method: str, arguments: list[ast.expr], place: ast.AST) -> ast.Call:
    call = ast.Call(ast.Attribute(ast.Name(NAME, ast.Load()), method, ast.Load()), arguments, [])
    return ast.fix_missing_locations(ast.copy_location(call, place))


class Watcher(ast.NodeTransformer):
    def __init__(self, lines: list[int]) -> None:
        self.lines = lines

    def visit(self, node: ast.AST) -> Any:
        """Walking a whole program would take longer than most labs do to run."""
        if isinstance(node, ast.stmt) and not any(
            node.lineno <= at <= (node.end_lineno or at) for at in self.lines
        ):
            return node
        return super().visit(node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(own_call("note", [], node)), node))
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "attr", getattr(node.func, "id", "")) not in LOOKUPS:
            return node
        texts = [getattr(inner, "value", None) for inner in ast.walk(node)]
        name = next((text for text in texts if isinstance(text, str)), "that its code looks for")
        return own_call("note_if_not_found", [node, ast.Constant(name)], node)


def watched(statements: list[ast.stmt], source: str) -> list[ast.stmt]:
    words = re.compile(r"\b(" + "|".join(("except", *LOOKUPS)) + r")\b")
    watcher = Watcher([number for number, line in enumerate(source.split("\n"), 1) if words.search(line)])
    return [watcher.visit(statement) for statement in statements]
