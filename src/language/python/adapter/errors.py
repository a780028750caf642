"""Turns an exception into a reply: its type, the student's frames, and what this machine lacked."""

from __future__ import annotations

import builtins
import errno
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .statements import Loader

FULL_DISK = (errno.ENOSPC, getattr(errno, "EDQUOT", errno.ENOSPC))
NO_SUCH_FILE = (errno.ENOENT, errno.ENOTDIR)


def describe(error: BaseException, loader: Loader) -> dict[str, Any]:
    frames = [(file, line, "") for file, line in syntax_place(error)]
    places = [(loader.place_of(file, line), function) for file, line, function in trace(error) + frames]
    kinds = [kind.__name__ for kind in type(error).__mro__ if getattr(builtins, kind.__name__, 0) is kind]
    return {
        "error": type(error).__name__,
        "kinds": kinds,
        "message": message(error).replace(loader.folder, ""),
        "frames": [(place[0], place[1], function, place[2]) for place, function in places if place][-6:],
        "need": need(error, loader),
    }


def trace(error: BaseException) -> list[tuple[str, int, str]]:
    frames, entry = [], error.__traceback__
    while entry:
        frames.append(
            (entry.tb_frame.f_code.co_filename, entry.tb_lineno or 0, entry.tb_frame.f_code.co_name)
        )
        entry = entry.tb_next
    return frames


def syntax_place(error: BaseException) -> list[tuple[str, int]]:
    return [(str(error.filename), error.lineno or 1)] if isinstance(error, SyntaxError) else []


def message(error: BaseException) -> str:
    try:
        text = str(error.msg if isinstance(error, SyntaxError) else error)[:500]
    except BaseException:
        return ""
    return text.encode(errors="replace").decode()


def need(error: BaseException, loader: Loader) -> tuple[str, str] | None:
    """What this machine lacked, such as a module or a file, going by the error and its causes."""
    chain = [error]
    while len(chain) < 10 and (cause := chain[-1].__cause__ or chain[-1].__context__):
        chain.append(cause)
    return next(filter(None, (own_need(link, loader) for link in reversed(chain))), None)


def own_need(error: BaseException, loader: Loader) -> tuple[str, str] | None:
    files = [file for file, _, _ in trace(error)]
    package = [
        file.split("-packages" + os.sep)[1].split(os.sep)[0] for file in files if "-packages" + os.sep in file
    ]
    text = message(error)
    if isinstance(error, ImportError):
        if loader.place_of(str(error.path), 1):  # A name is missing from the student's own file.
            return None
        if "Cannot load backend" in text or "google.colab" in text:  # No package fixes these.
            return "sandbox", ""
        module = (error.name or "".join(package[:1])).partition(".")[0]
        is_absent = isinstance(error, ModuleNotFoundError) and module == error.name
        return ("module" if is_absent else "version", module) if module else None
    if (
        isinstance(error, AttributeError)
        and package
        and ("was removed" in text or "deprecated alias" in text)
    ):
        return "version", package[-1]
    if isinstance(error, AttributeError) and package and " accessor requires " in text:
        return "module", text.rpartition(" ")[2]
    is_not_found = isinstance(error, OSError) and (
        error.errno in NO_SUCH_FILE or text.endswith(" not found.")
    )
    if is_not_found or isinstance(error, FileNotFoundError):
        named = text.removesuffix(" not found.").removeprefix("File ").rpartition("): ")[2].strip("`'")
        name = str(getattr(error, "filename", None) or named)
        return "file", name.replace(loader.folder, "")[:200].encode(errors="replace").decode()
    if isinstance(error, OSError):
        return "disk" if error.errno in FULL_DISK else "sandbox", ""
    # SQLite makes an empty database in place of one that is not there.
    if type(error).__name__ == "OperationalError" and ("unable to open" in text or "no such table" in text):
        return "file", "of its SQLite database"
    return None
