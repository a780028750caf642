"""Random formulas must have Python's and NumPy's value, or fail where those do."""

from __future__ import annotations

import ast
import random
import re
import sys
import warnings
from typing import Any

import numpy as np
from support import Refusal, agree, check, evaluate, plain

FORMULAS = 1500
BATCH = 50
GIVEN: dict[str, Any] = {
    "n": 7,
    "h": -2.5,
    "v": [3, -1, 2],
    "w": [0.5, 4.0, -1.25],
    "X": [[1, 2, 3], [4, 0, -6]],
    "Y": [[0.25, 2.0, -1.0], [3.0, 3.0, 1.5], [-2.0, 0.5, 8.0]],
}

# Each <x> grows into a rule of that name, and the first line of a rule ends the growth.
# Functions that round differently from NumPy's come only at the top, so that no last
# bit decides a comparison. A matrix keeps a row, since an empty list has no width.
RULES = {
    "op": "+; -; *; //; %; +; -; *",
    "test": "<; <=; >; >=; ==; !=",
    "index": "0; 1; -1; 2; -2; 3",
    "bound": "; ; 0; 1; 2; -1; -2; 5; -7",
    "slice": "<bound>:<bound>; <bound>:<bound>:-1; <bound>:<bound>:2; ::-2",
    "axis": "0; 1; -1",
    "pick": "sum; min; max; argmin; argmax; median",
    "smooth": "mean; var; std",
    "number": """n; h; 0; 1; 2; -3; 0.5; 2.75; 12
        <number> <op> <number>; (<number> <op> <number>); -<number>; (<number>) ** 2
        <number> / 4; abs(<number>); round(<number>); int(<number>); floor(<number>)
        ceil(<number>); (<number> if <truth> else <number>); (<number> or <number>)
        (<number> and <number>); (<vector>)[<index>]; (<matrix>)[<index>, <index>]
        <pick>(<vector>); <pick>(<matrix>); len(<vector>); dot(<vector>, <vector>)
        sum(<mask>); max(<number>, <number>); sum(i * <number> for i in <vector>)""",
    "truth": """True; False; n > h
        <number> <test> <number>; <number> <test> <number> <test> <number>
        (not <truth>); (<truth> and <truth>); (<truth> or <truth>); any(<mask>)
        all(<mask>); (<number>) in (<vector>); (<number>) not in (<vector>)""",
    "mask": """(v > 0); (w < 1); [True, False, False]
        (<vector> <test> <number>); (<vector> <test> <vector>); ~<mask>
        (<mask> & <mask>); (<mask> | <mask>); (<mask> ^ <mask>); (<mask> + <mask>)""",
    "vector": """v; w; [2, 2, 5]; range(1, 4)
        [<number>, <number>, <number>]; <vector> <op> <vector>; (<number> <op> <vector>)
        (<vector> <op> <number>); -<vector>; abs(<vector>); (<vector>)[<slice>]
        (<vector>)[<mask>]; (<vector>)[[<index>, <index>, 0]]; (<matrix>)[<index>]
        (<matrix>)[:, <index>]; (<matrix>)[[0, 1], [<index>, 1]]; Y[Y > <number>]
        <pick>(<matrix>, axis=<axis>); (<matrix>) @ (<vector>); sorted(<vector>)
        sorted(<vector>, reverse=True); argsort(<vector>); unique(<matrix>)
        cumsum(<vector>); diff(<vector>); where(<mask>, <vector>, <number>)
        concatenate([<vector>, <vector>]); repeat(<vector>, 2); ravel(<matrix>)
        min(<vector>, <number>); round(<vector>); range(<index>, <index>, -1)
        [i <op> <number> for i in <vector> if i <test> <number>]
        [i * j for i, j in zip(<vector>, <vector>)]; shape(<matrix>)
        [i + j for i, row in enumerate(<matrix>) for j in row]""",
    "matrix": """X; Y; Y
        [v, w * <number>]; (<matrix> <op> <vector>); (<matrix> <op> <matrix>)
        concatenate([<vector>, [1]])[:, None] <op> <vector>; (<matrix>) @ Y; Y[None, <mask> | (v > 2)][0]
        Y[<index> % 3:, :2][:, [1, 0, 0]]; (<matrix>)[::-1, <slice>]; diff(<matrix>)
        concatenate([<matrix>, <matrix>], axis=<axis>); argsort(<matrix>)""",
    "any": "<number>; <vector>; <matrix>",
    "top": """<any>; <any>; <any>; <any>; <truth>; <mask>; <any> / <any>; sqrt(<any>)
        exp((<any>) / 8); log(<any>); log2(<any>); (<any>) ** 1.5; 0.5 ** (<any>)
        <smooth>(<any>); <smooth>(<matrix>, axis=<axis>); std(<vector>, ddof=1)
        round(float(<number>) / 7, 2); round(float(<number>) * 25, -1)""",
}


def grow(rule: str, depth: int, rng: random.Random) -> str:
    lines = RULES[rule].splitlines()
    choices = ";".join(lines if depth > 0 else lines[:1]).split(";")
    form = rng.choice(choices).strip()
    return re.sub(r"<([a-z]+)>", lambda hole: grow(hole[1], depth - 1, rng), form)


class ListsAsArrays(ast.NodeTransformer):
    def wrap(self, node: ast.expr) -> ast.expr:
        self.generic_visit(node)
        return ast.Call(ast.Name("array", ast.Load()), [node], [])

    visit_List = visit_ListComp = visit_GeneratorExp = wrap

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id == "concatenate":
            parts = node.args[0]
            assert isinstance(parts, ast.List)
            node.args[0] = ast.Tuple(parts.elts, ast.Load())
        return self.generic_visit(node)


def extreme(whole: Any, pairwise: Any) -> Any:
    return lambda a, *b, axis=None: pairwise(a, *b) if b else whole(a, axis=axis)


NAMESPACE: dict[str, Any] = {
    **{name: getattr(np, name) for name in np.__all__ if name.islower()},
    **{name: np.array(v) if isinstance(v, list) else v for name, v in GIVEN.items()},
    "array": lambda items: np.array(list(items)),
    "min": extreme(np.min, np.minimum),
    "max": extreme(np.max, np.maximum),
    "argsort": lambda items: np.argsort(items, kind="stable"),
    "range": np.arange,
    "shape": lambda items: np.array(np.shape(items)),
    "round": lambda x, *places: np.round(x) if np.ndim(x) else round(x, *places),
    "sorted": lambda items, reverse=False: np.array(sorted(items, reverse=reverse)),
}


def python_value(formula: str) -> Any:
    """The value, or None where Python or NumPy fails or warns."""
    tree = ListsAsArrays().visit(ast.parse(formula, mode="eval"))
    code = compile(ast.fix_missing_locations(tree), "formula", "eval")
    try:
        with warnings.catch_warnings(), np.errstate(all="raise", under="ignore"):
            warnings.simplefilter("error")
            value = eval(code, dict(NAMESPACE))
    except (ArithmeticError, IndexError, ValueError, RuntimeWarning):
        return None
    return None if isinstance(value, complex) else plain(value)


def main() -> None:
    rng = random.Random(1)
    formulas = [grow("top", rng.randint(2, 5), rng) for _ in range(FORMULAS)]
    cases = [(formula, python_value(formula)) for formula in formulas]
    valued = [case for case in cases if case[1] is not None]
    assert 0.5 < len(valued) / FORMULAS < 0.95, "both outcomes must be well tried"
    for start in range(0, len(valued), BATCH):
        sources, values = zip(*valued[start : start + BATCH])
        if not agree(evaluate(f"[{', '.join(sources)}]", GIVEN), list(values)):
            for source, value in zip(sources, values):
                check(source, GIVEN, value)
            sys.exit(f"these agree one by one, but not together: {sources}")
    for formula in (formula for formula, value in cases if value is None):
        if not isinstance(got := evaluate(formula, GIVEN), Refusal):
            sys.exit(f"{formula} should fail, but gave {got}")


if __name__ == "__main__":
    main()
