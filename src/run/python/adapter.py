"""Makes labcheck's calls on a student's module: a JSON line in, a JSON line out.

It is compiled at every start, so it is short, and it avoids `json`, whose import of `re` costs as
much as starting Python. Its arguments are the module's name and the source of plain.py.
"""

import _json
import builtins
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Strict:
    """The settings that `_json` reads from a decoder."""

    strict, parse_float, parse_int, parse_constant = True, float, int, float
    object_hook = object_pairs_hook = array_hook = None


class SiteOnDemand:
    """Under `python -S`, sets up site-packages when an import first needs them."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        sys.meta_path.remove(self)
        __import__("site").main()
        return next(filter(None, (finder.find_spec(name, path) for finder in sys.meta_path)), None)


helpers: "dict[str, Any]" = {"__name__": "plain"}


def plain(value: object) -> object:
    if "plain" not in helpers:
        exec(PLAIN_SOURCE, helpers)
    return helpers["plain"](value)


def encode(value: object) -> str:
    try:
        encoder = _json.make_encoder(
            None, plain, _json.encode_basestring_ascii, None, ":", ",", False, False, True
        )
        return "".join(encoder(value, 0))
    except Exception:
        return encode(f"<a {type(value).__name__} that is not plain data>")


def describe(error: "Any") -> "dict[str, object]":
    frames, trace = [], error.__traceback__
    while trace:
        frames.append((trace.tb_frame.f_code.co_filename, trace.tb_lineno, trace.tb_frame.f_code.co_name))
        trace = trace.tb_next
    if isinstance(error, SyntaxError):
        frames.append((str(error.filename), error.lineno, ""))
    try:
        message = str(error.msg if isinstance(error, SyntaxError) else error)[:500]
    except BaseException:
        message = ""
    packages = [
        file.split("-packages" + os.sep)[1].split(os.sep)[0]
        for file, _, _ in frames
        if "-packages" + os.sep in file
    ]
    return {
        "error": type(error).__name__,
        "kinds": [
            kind.__name__ for kind in type(error).__mro__ if getattr(builtins, kind.__name__, 0) is kind
        ],
        "message": message.replace(HERE, "").encode(errors="replace").decode(),
        "frames": [(file[len(HERE) :], *rest) for file, *rest in frames if file.startswith(HERE)][-6:],
        "module": isinstance(error, ImportError) and [*packages, str(error.name).split(".")[0]][0],
    }


def generator_states(advance: bool) -> "list[object]":
    """Advancing first shows up code that seeds a global generator the same way on every call."""
    states = []
    if python := sys.modules.get("random"):
        states.append((advance and python.random(), python.getstate())[1])
    if numpy := sys.modules.get("numpy.random"):
        _, key, *position = (advance and numpy.random_sample(), numpy.get_state())[1]
        states.append((key.tobytes(), position))
    return states


def call(module: object, line: str) -> "dict[str, object]":
    request = scan(line, 0)[0]
    function = getattr(module, request["function"], None)
    reply = {"id": request["id"]}
    if function is None:
        return {**reply, "absent": True}
    arguments = request["args"]
    before = generator_states(True) if "watch" in request else []
    try:
        reply["value"] = function(*arguments)
    except BaseException as error:
        return {**reply, **describe(error)}
    if before and not all(state in generator_states(False) for state in before):
        reply["disturbed"] = True
    try:
        if arguments == scan(line, 0)[0]["args"]:
            return reply
    except Exception:  # An array that was put into the arguments has no single truth value.
        pass
    return {**reply, "args_after": arguments}


def send(reply: "dict[str, object]") -> None:
    replies.write(
        ("{" + ",".join([f'"{key}":{encode(value)}' for key, value in reply.items()]) + "}\n").encode()
    )
    replies.flush()


if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("this is Python " + sys.version.split()[0] + ", and labs need 3.9 or later")
MODULE, PLAIN_SOURCE = sys.argv[1:]
HERE = os.getcwd() + os.sep
scan = _json.make_scanner(Strict)  # type: ignore[arg-type]
requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")
nowhere = os.open(os.devnull, os.O_RDWR)
for stream in range(3):
    os.dup2(nowhere, stream)
sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
sys.argv, sys.path[0] = [MODULE + ".py"], os.getcwd()
if sys.flags.no_site:
    sys.meta_path.append(SiteOnDemand())
    vars(builtins).update(exit=sys.exit, quit=sys.exit, help=print)
gc.set_threshold(20_000)  # A short run gains nothing from frequent collections.
send({"id": "started", "value": None})
try:
    student = __import__(MODULE)
except BaseException as failure:
    send({"id": "imported", **describe(failure)})
else:
    send({"id": "imported", "value": None})
    for asked in requests:
        send(call(student, asked.decode()))
os._exit(0)
