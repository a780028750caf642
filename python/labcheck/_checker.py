"""The labcheck program, kept running so that the next check takes only a moment."""

from __future__ import annotations

import atexit
import json
import os
import subprocess
import sys
import threading
from importlib import import_module
from types import ModuleType
from typing import Any

from ._program import LabcheckError, program

# The program sends the modules that read this notebook's variables, so that they always match it.
PACKAGE = "_labcheck"
_lock = threading.Lock()
_running: dict[object, subprocess.Popen[str]] = {}


def ask(request: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
    """The program's report, or its error."""
    with _lock:
        try:
            process = _start()
            answer = _exchange(process, [request])
            while "calls" in answer:
                _install(answer["modules"])
                replies = [_reply(json.loads(call), variables, answer["imports"]) for call in answer["calls"]]
                answer = _exchange(process, replies)
        except BaseException:  # After an interruption, its next line would answer the wrong question.
            _stop()
            raise
    return answer


def _start() -> subprocess.Popen[str]:
    key = os.getpid(), os.getcwd(), tuple(os.environ.items())
    if key not in _running or _running[key].poll() is not None:
        _stop()
        pipe = subprocess.PIPE
        command = [str(program()), "kernel"]
        _running[key] = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, encoding="utf-8", start_new_session=True
        )
    return _running[key]


@atexit.register
def _stop() -> None:
    while _running:
        process = _running.popitem()[1]
        process.kill()
        process.communicate()


def _exchange(process: subprocess.Popen[str], messages: list[dict[str, Any]]) -> dict[str, Any]:
    assert process.stdin and process.stdout
    process.stdin.writelines(json.dumps(message) + "\n" for message in messages)
    process.stdin.flush()
    if not (line := process.stdout.readline()):
        raise LabcheckError("the labcheck program stopped; install the labcheck wheel again")
    answer: dict[str, Any] = json.loads(line)
    return answer


def _install(modules: list[tuple[str, str]]) -> None:
    sys.modules.setdefault(PACKAGE, ModuleType(PACKAGE))
    for name, source in modules:
        module = sys.modules[f"{PACKAGE}.{name}"] = ModuleType(f"{PACKAGE}.{name}")
        module.__package__ = PACKAGE
        exec(source, vars(module))


def _reply(call: dict[str, Any], variables: dict[str, Any], imports: list[str]) -> dict[str, Any]:
    expressions = import_module(f"{PACKAGE}.expressions")
    reply: dict[str, Any] = {"id": call["id"]}
    try:
        if "test" in call:
            if shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)():
                call["test"] = shell.transform_cell(call["test"])
            reply["unwritten"] = expressions.unwritten(call["test"], variables)
        return {**reply, **expressions.answer(call, variables, imports)}
    except Exception as error:
        kinds = [kind.__name__ for kind in type(error).__mro__]
        return {**reply, "error": kinds[0], "kinds": kinds, "message": ascii(str(error))[1:-1]}
