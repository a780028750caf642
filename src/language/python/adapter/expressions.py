"""Evaluates a part's expression, or runs one of its tests, among a program's variables.

A Jupyter kernel runs this module too, so it imports only `values`.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import io
import numbers
import re

from .values import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The name under which the author's code runs, which keeps its frames from being taken for the student's.
FILE = "<check>"
MAX_OUTPUT = 100_000


def free_names(code: str) -> list[str]:
    """The names that the code takes from the program."""
    nodes = list(ast.walk(ast.parse(code)))
    own = {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
    for node in nodes:
        if not isinstance(node, ast.keyword):
            own |= {str(getattr(node, key, "")) for key in ("arg", "name", "asname")}
    return [node.id for node in nodes if isinstance(node, ast.Name) and node.id not in own]


def imported(names: list[str], imports: list[str]) -> dict[str, Any]:
    """Those of the names that the starter imports."""
    found: dict[str, Any] = {}
    for statement in imports:
        if set(names) & set(re.findall(r"\w+", statement)):
            exec(statement, found)
    return {name: found[name] for name in names if name in found}


def unwritten(code: str, scope: dict[str, Any]) -> str | None:
    """A name in the code that was never assigned, or is still `...`."""
    # A variable may be named like a built-in, as `max` is. Alone, it means the variable.
    known = {} if code.isidentifier() else vars(builtins)
    return next((name for name in free_names(code) if scope.get(name, known.get(name, ...)) is ...), None)


def evaluate(request: dict[str, Any], namespace: dict[str, Any], imports: list[str]) -> dict[str, Any]:
    code = request["evaluate"]
    scope = {**namespace, **request["variables"]}
    scope.update(imported([name for name in free_names(code) if name not in scope], imports))
    if name := unwritten(code, scope):
        return {"absent": True, "unwritten": name}
    return {"value": encode(eval(compile(code, FILE, "eval"), scope))}


def test(request: dict[str, Any], namespace: dict[str, Any], imports: list[str]) -> dict[str, Any]:
    """Gives what the code printed and its last expression's value, as a prompt would show them."""
    scope = dict(namespace) if request["isolated"] else namespace
    scope.update(imported([name for name in free_names(request["test"]) if name not in scope], imports))
    statements = ast.parse(request["test"]).body
    last = statements.pop() if statements and isinstance(statements[-1], ast.Expr) else None
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(ast.Module(statements, []), FILE, "exec"), scope)
        value = (
            eval(compile(ast.Expression(last.value), FILE, "eval"), scope)
            if isinstance(last, ast.Expr)
            else None
        )
    output = printed.getvalue() + ("" if value is None else repr(value))
    is_scalar = isinstance(value, numbers.Real) or type(value).__name__ in ("bool", "bool_")
    return {"value": {"output": output[:MAX_OUTPUT], "last": encode(value) if is_scalar else None}}


def answer(request: dict[str, Any], namespace: dict[str, Any], imports: list[str]) -> dict[str, Any]:
    return (evaluate if "evaluate" in request else test)(request, namespace, imports)
