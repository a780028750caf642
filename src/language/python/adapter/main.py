"""Loads the student's program, and then answers each call."""

from __future__ import annotations

import faulthandler
import json
import os
import sys

from . import imports
from .channel import Channel
from .statements import Loader
from .values import encode, is_json_already

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def serve(preloaded: set[str]) -> None:
    """`preloaded` names the modules that Python itself imports at its start."""
    faulthandler.enable(2)
    channel = Channel()
    program = json.loads(channel.requests.readline())
    folder = os.getcwd() + os.sep
    sys.argv = [program["file"]]

    def answer_calls() -> None:
        """An empty line ends the calls at a pause."""
        while (line := channel.requests.readline()).strip():
            channel.prints.room = program["print_bytes"]
            reply = call(loader, line)
            channel.flush_prints()
            channel.send(reply)

    def pause(key: str) -> None:
        if key in program["pauses"]:
            channel.flush_prints()
            room = channel.prints.room
            channel.send({"id": "paused", "key": key})
            answer_calls()
            channel.prints.room = room
            channel.send({"id": "resumed"})

    loader = Loader(channel, folder, program, pause)
    cells = program["cells"]
    if cells is not None:
        try:
            from .notebook import Shell
        except ImportError as error:
            remedy = "run `pip install ipython`, or name a Python that has it with --python"
            channel.send({"id": "started", "error": f"a notebook needs IPython to run ({error}); {remedy}"})
            os._exit(0)
        shell = Shell.start(loader)
    channel.send({"id": "started", "value": None})

    channel.prints.room = program["print_bytes"]
    loader.imports = imports.Imports(folder, preloaded, cells is not None, loader.caught)
    if cells is not None:
        shell.run_notebook(program)
    elif syntax_error := loader.run_script(program["file"]):
        channel.send({"id": "loaded", **syntax_error})
        os._exit(0)
    channel.flush_prints()
    channel.send({"id": "loaded", "value": None})

    answer_calls()
    os._exit(0)


def call(loader: Loader, line: bytes) -> dict[str, Any]:
    request = json.loads(line)
    if "function" not in request:
        from .requests import answer

        return {"id": request["id"], **answer(loader, request)}
    name, arguments = request["function"], request["args"]
    reply = {"id": request["id"]}
    function, losses = loader.find(name), loader.losses
    if function is None:
        return {**reply, "absent": True, "follows": losses and losses.of_name(name)}
    before = generator_states(advance=True) if "watch" in request else []
    loader.caught.errors.clear()
    try:
        value = function(*arguments)
    except BaseException as error:
        return {**reply, **loader.describe(error), "follows": losses and losses.skipped_cause({name}, error)}
    if not is_json_already(value):
        # Converting a large result is our work, so the call's time ends here.
        loader.channel.send({"id": "returned"})
        value = encode(value)
    reply.update(
        value=value, follows=losses and losses.skipped_cause({name}, None), need=loader.caught_need()
    )
    if before and not all(state in generator_states(advance=False) for state in before):
        reply["disturbed"] = True
    try:
        if arguments == json.loads(line)["args"]:
            return reply
    except Exception:  # An array that was put into the arguments has no single truth value.
        pass
    return {**reply, "args_after": encode(arguments)}


def generator_states(advance: bool) -> list[object]:
    """The global random states. Advancing them first exposes code that sets the same seed on every call."""
    states: list[object] = []
    if python := sys.modules.get("random"):
        if advance:
            python.random()
        states.append(python.getstate())
    if numpy := sys.modules.get("numpy.random"):
        if advance:
            numpy.random_sample()
        _, key, *position = numpy.get_state()
        states.append((key.tobytes(), position))
    return states
