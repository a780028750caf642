"""Tracks which names a skipped statement left unset or stale, so that a failed call can be traced to it."""

from __future__ import annotations

import ast
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# What `from module import *` assigns: any name.
ANY_NAME = "*"
# Methods that are called for what they show or save, and leave their table as it is.
SHOWS = {"boxplot", "describe", "head", "hist", "info", "plot", "tail", "to_csv", "value_counts"}
ASSIGNED_IN_TEXT = (
    r"(?m)^(?:async +)?(?:(?:def|class) +(\w+)|([\w, ]+?) *=(?!=)|(?:from +\S+ +)?import +(.+))"
)


class Losses:
    def __init__(self, is_defined: Callable[[str], bool]) -> None:
        self.is_defined = is_defined
        # For each lost name, the key of the skipped statement that should have set it or one of its inputs.
        self.lost: dict[str, str] = {}
        # The keys of statements that caught an error and went on. They are blamed only if a call raises.
        self.recovered: set[str] = set()
        # By name: the names that its value was made from, or that it uses when called.
        self.uses: dict[str, set[str]] = {}
        # By the name of a function: the global names that it assigns or changes.
        self.writes: dict[str, set[str]] = {}
        self.modules: set[str] = set()

    def ran(self, code: ast.stmt | str) -> None:
        assigned, used = self.names(code)
        key = None if isinstance(code, DEFINITIONS) else self.skipped_cause(used, None)
        reached = self.reach(used)
        for name in assigned - {ANY_NAME}:
            self.uses[name] = reached
            self.lost.pop(name, None)
            if key:
                self.lost[name] = key
        if isinstance(code, DEFINITIONS):
            self.writes[code.name] = written_names(code) - self.modules
        if isinstance(code, (ast.Import, ast.ImportFrom)):
            self.modules |= assigned

    def skipped(self, code: ast.stmt | str, key: str) -> None:
        assigned, used = self.names(code)
        called = self.reach(used) & set(self.writes)
        assigned = assigned.union(*(self.writes[name] for name in called))
        # A call made only for its effect may have been meant to fill its arguments.
        if isinstance(code, ast.Expr) and getattr(getattr(code.value, "func", None), "id", "") in called:
            assigned |= set(filter(self.is_defined, used - called - self.modules))
        self.lost.update(dict.fromkeys(assigned, key))

    def failed(self, code: ast.stmt | str, key: str, error: BaseException) -> str | None:
        """Records the failure. Returns the key of the earlier skipped statement that caused it, if any."""
        is_own_fault = isinstance(error, (SyntaxError, ImportError, OSError))
        earlier = None if is_own_fault else self.skipped_cause(self.names(code)[1], error)
        self.skipped(code, earlier or key)
        return earlier

    def caught(self, code: ast.stmt | str, key: str) -> None:
        self.recovered.add(key)
        self.skipped(code, key)

    def of_name(self, name: str) -> str | None:
        return self.lost.get(name) or self.lost.get(ANY_NAME)

    def skipped_cause(self, names: set[str], error: BaseException | None) -> str | None:
        """The key of the skipped statement that may explain an error or wrong result from these names."""
        if not self.lost:
            return None
        if isinstance(error, NameError) and (name := re.search(r"'(\w+)'", str(error))):
            reached = (self.lost.get(own) for own in sorted(self.reach(names)))
            return self.of_name(name[1]) or next((key for key in reached if key in self.recovered), None)
        # Only a stale value can be to blame, since an undefined name would have raised NameError.
        stale = (
            self.lost[name] for name in sorted(self.reach(names) & set(self.lost)) if self.is_defined(name)
        )
        return next((key for key in stale if error or key not in self.recovered), None)

    def reach(self, names: set[str]) -> set[str]:
        reached, waiting = set(names), list(names)
        while waiting:
            new = self.uses.get(waiting.pop(), set()) - reached
            reached |= new
            waiting += new
        return reached

    def names(self, code: ast.stmt | str) -> tuple[set[str], set[str]]:
        """The global names that the code assigns or changes, and those that it uses."""
        if isinstance(code, str):
            assigned_text = " ".join(map(" ".join, re.findall(ASSIGNED_IN_TEXT, code)))
            return set(re.findall(r"[\w*]+", assigned_text)), set(re.findall(r"\w+", code))
        assigned, used = set(), set()
        waiting: list[ast.AST] = [code]
        while waiting:
            node = waiting.pop()
            if isinstance(node, DEFINITIONS):
                assigned.add(node.name)
                used |= free_names(node)
                continue
            if isinstance(node, ast.Name):
                (used if isinstance(node.ctx, ast.Load) else assigned).add(node.id)
            elif isinstance(node, ast.alias):
                assigned.add(node.asname or node.name.partition(".")[0])
            elif (changed := changed_name(node)) and changed not in self.modules:
                assigned.add(changed)
            elif magic := magic_body(node):
                more_assigned, more_used = self.names(magic)
                assigned, used = assigned | more_assigned, used | more_used
            waiting += ast.iter_child_nodes(node)
        return assigned, used


def free_names(definition: ast.AST) -> set[str]:
    nodes = list(ast.walk(definition))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    local -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return {name.id for name in names} - local


def written_names(definition: ast.AST) -> set[str]:
    nodes = list(ast.walk(definition))
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return declared | (set(filter(None, map(changed_name, nodes))) & free_names(definition))


def changed_name(node: ast.AST) -> str | None:
    """`table`, in `table["x"] = 1` and in the statement `table.dropna(inplace=True)`."""
    if isinstance(node, (ast.Subscript, ast.Attribute)) and not isinstance(node.ctx, ast.Load):
        target = node.value
    elif (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Call)
        and isinstance(node.value.func, ast.Attribute)
    ):
        called = node.value.func
        if SHOWS & {called.attr, getattr(called.value, "attr", "")}:
            return None
        target = called.value
    else:
        return None
    while isinstance(target, (ast.Subscript, ast.Attribute)):
        target = target.value
    return target.id if isinstance(target, ast.Name) else None


def magic_body(node: ast.AST) -> str | None:
    """The text that IPython hands to a magic such as `%time`, which may be Python."""
    is_magic = isinstance(node, ast.Call) and getattr(node.func, "attr", "") in (
        "run_line_magic",
        "run_cell_magic",
    )
    if not (is_magic and isinstance(node, ast.Call) and node.args):
        return None
    name, body = (str(getattr(argument, "value", "")) for argument in (node.args[0], node.args[-1]))
    # `%run` assigns whatever its file does.
    return "import *" if name == "run" else body if name in ("time", "prun") else None
