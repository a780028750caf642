"""Answers the requests that are no calls: to evaluate an expression, run a test or assign a variable."""

from __future__ import annotations

from . import expressions, variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .statements import Loader


def answer(loader: Loader, request: dict[str, Any]) -> dict[str, Any]:
    # A notebook may have written the lab's file, whose names are in a namespace of their own.
    namespace = next(
        (own for own in loader.namespaces if request.get("evaluate") in own), loader.namespaces[0]
    )
    losses = loader.losses
    loader.caught.errors.clear()
    names: list[str] = []
    reply: dict[str, Any] = {}
    error = None
    try:
        if name := request.get("assign"):
            namespace[name] = variables.shaped_like(variables.decode(request["value"]), namespace[name])
            return {"value": None}
        if "test" in request:
            request["test"] = loader.to_python(request["test"])
        code = request.get("evaluate") or request["test"]
        names = [name for name in expressions.free_names(code) if name not in request.get("variables", ())]
        reply = {
            **expressions.answer(request, namespace, loader.starters_imports),
            "need": loader.caught_need(),
        }
    except BaseException as raised:
        error, reply = raised, loader.describe(raised)
    if "test" in request and names:
        reply["unwritten"] = expressions.unwritten(code, namespace)
    if losses:
        lost = reply.get("unwritten") and losses.of_name(reply["unwritten"])
        reply["follows"] = lost or losses.skipped_cause(set(names), error)
    for name in names:
        key, statement = next(
            (own for own in loader.history[::-1] if variables.changes(own[1], name)), (None, None)
        )
        # An import or a decorator may have put another function in a stub's place.
        is_own = getattr(namespace.get(name), "__globals__", None) is namespace
        if statement and is_own and variables.is_stub(statement):
            reply["unwritten"] = reply.get("unwritten") or name
        if name == code:
            reply["set_by"] = key
    return reply
