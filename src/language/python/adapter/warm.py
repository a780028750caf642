"""Forks a confined process per request from an interpreter that has run no student code.

Its arguments are the seccomp filters that confine a child, in hexadecimal, and the modules to import
ahead. A request, on the socket that is its standard input, is a folder, with four descriptors: the
child's input, output and standard error, and its Landlock ruleset. The answer is the child's process id.
"""

from __future__ import annotations

import ctypes
import gc
import os
import signal
import socket
import sys

# Each child would otherwise compile these.
from . import errors, losses, main, objects, rehearsal, requests  # noqa: F401

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 1, 22, 38, 2
LANDLOCK_RESTRICT_SELF = 446
libc = ctypes.CDLL(None)
prctl, syscall = libc.prctl, libc.syscall


class Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def succeed(function: ctypes._NamedFuncPointer, *arguments: int) -> None:
    if function(*map(ctypes.c_ulong, [*arguments, 0, 0, 0, 0][:5])) != 0:
        sys.exit("the kernel refused to confine the process")


def confine(folder: bytes, descriptors: list[int], filters: list[Filter]) -> None:
    succeed(prctl, PR_SET_PDEATHSIG, signal.SIGKILL)
    *streams, ruleset = descriptors
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    # labcheck needs our process id to finish the ruleset, and writes one byte when it has.
    if not os.read(0, 1):
        sys.exit()
    os.chdir(folder)
    succeed(prctl, PR_SET_NO_NEW_PRIVS, 1)
    succeed(syscall, LANDLOCK_RESTRICT_SELF, ruleset)
    for each in filters:
        succeed(prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(each))
    for descriptor in descriptors:
        os.close(descriptor)


def forget_the_parent() -> None:
    """Resets the state inherited from the warm parent, so that the child acts as a new interpreter would."""
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP"), os.getcwd()))
    if tempfile := sys.modules.get("tempfile"):
        vars(tempfile)["tempdir"] = None
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()


def serve(preloaded: set[str]) -> None:
    filters = [Filter(len(text) // 16, bytes.fromhex(text)) for text in sys.argv[2].split()]
    for name in sys.argv[3].split():
        try:
            __import__(name)
        except Exception:  # A student who imports it will get the same error in their own report.
            pass
        rehearsal.rehearse()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.freeze()  # Collections in a child would otherwise copy every page of these modules.
    labcheck = socket.socket(fileno=0)
    while True:
        folder, descriptors, _, _ = socket.recv_fds(labcheck, 8192, 4)
        if not folder:
            return
        child = os.fork()
        if child == 0:
            labcheck.detach()
            confine(folder, descriptors, filters)
            forget_the_parent()
            main.serve(preloaded)
        for received in descriptors:
            os.close(received)
        labcheck.send(child.to_bytes(4, "little"))
