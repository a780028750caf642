"""Makes every small change of a few fixed kinds to a Python program or a query."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
FUNCTIONS = {
    "min": "max",
    "max": "min",
    "argmin": "argmax",
    "any": "all",
    "all": "any",
    "sum": "max",
    "mean": "sum",
    "std": "var",
    "sqrt": "abs",
    "sorted": "list",
    "set": "list",
}
SQL_WORDS = {
    r"LEFT JOIN": ["JOIN", "RIGHT JOIN"],
    r"UNION ALL": ["UNION", "EXCEPT"],
    r"SUM\(": ["SUM(DISTINCT ", "AVG(", "MAX(", "COUNT("],
    r"COUNT\((?!DISTINCT|\*)": ["SUM(", "MAX("],
    r"(?<=COUNT\()(DISTINCT )?\w\.id": ["*", "p.id", "DISTINCT s.player_id"],
    r"DISTINCT ": [""],
    r"MAX\(": ["MIN("],
    r"=": ["<>", "<=", ">="],
    r"/": ["*"],
    r"\bAND\b": ["OR"],
    r"\bplayer_id\b": ["id"],
    r"\bamount\b": ["ROUND(amount)", "1"],
    r"(GROUP|PARTITION) BY [\w.]+": [""],
    r"\b0\b": ["1"],
    r"\b1\b": ["0", "2"],
    r"\b2\b": ["1", "3"],
}


@dataclass(frozen=True)
class Mutant:
    text: str
    # The function and the changed line, which stay the same when other lines move.
    change: str


def python_mutants(source: str) -> Iterator[Mutant]:
    """Classes are left alone: a changed generator is still a generator."""
    for function in ast.parse(source).body:
        if isinstance(function, ast.FunctionDef):
            yield from mutants_within(source, function.name, function)


def notebook_mutants(source: str) -> Iterator[Mutant]:
    """A notebook does its work outside functions too."""
    return mutants_within(source, "notebook", ast.parse(source))


def mutants_within(source: str, name: str, tree: ast.AST) -> Iterator[Mutant]:
    for node in ast.walk(tree):
        if isinstance(node, (ast.expr, ast.stmt)):
            for new in replacements(node):
                yield spliced(source, name, node, new)


def spliced(source: str, function: str, node: ast.expr | ast.stmt, new: str) -> Mutant:
    lines = source.encode().splitlines(keepends=True)
    last = node.end_lineno or node.lineno
    before, after = lines[node.lineno - 1][: node.col_offset], lines[last - 1][node.end_col_offset :]
    is_statement, is_atom = isinstance(node, ast.stmt), re.fullmatch(r"[\w.]+", new)
    line = before + (new if is_statement or is_atom else f"({new})").encode() + after
    shown = f"without {lines[node.lineno - 1].decode().strip()}" if is_statement else line.decode().strip()
    return Mutant(b"".join([*lines[: node.lineno - 1], line, *lines[last:]]).decode(), f"{function}: {shown}")


def replacements(node: ast.expr | ast.stmt) -> Iterator[str]:
    def changed(**fields: object) -> str:
        return ast.unparse(type(node)(**{**vars(node), **fields}))

    match node:
        case ast.BinOp(left, op, right):
            yield from (changed(op=other()) for other in OPERATORS.get(type(op), []))
            yield from map(ast.unparse, [left, right] if isinstance(op, (ast.Add, ast.Sub)) else [])
        case ast.BoolOp(op, values):
            yield from (changed(op=other()) for other in OPERATORS[type(op)])
            yield from (changed(values=[each for each in values if each is not gone]) for gone in values)
        case ast.Compare(_, [op], _):
            yield from (changed(ops=[other()]) for other in OPERATORS.get(type(op), []))
        case ast.UnaryOp(_, operand) | ast.Subscript(operand, ast.Slice()):
            yield ast.unparse(operand)
        case ast.Constant(bool(flag)):
            yield str(not flag)
        case ast.Constant(int(number)):
            yield from (str(number + 1), str(number - 1))
        case ast.Constant(float(number)):
            yield from (str(number * 2), "0.0")
        case ast.Call(ast.Name(name)) if name in FUNCTIONS:
            yield changed(func=ast.Name(FUNCTIONS[name]))
        case ast.Call(ast.Attribute(owner, name)) if name in FUNCTIONS:
            yield changed(func=ast.Attribute(owner, FUNCTIONS[name]))
        case ast.Assign() | ast.AugAssign() | ast.If() | ast.For() | ast.Expr(ast.Call()):
            yield "pass"


def sql_mutants(source: str) -> Iterator[Mutant]:
    for pattern, words in SQL_WORDS.items():
        for found in re.finditer(pattern, source):
            for word in words:
                text = source[: found.start()] + word + source[found.end() :]
                yield Mutant(text, text.splitlines()[source.count("\n", 0, found.start())].strip())
