"""Forks a confined process per request from an interpreter that has run no student code.

Its arguments are the seccomp filter that confines a child, in hexadecimal, the modules to import
ahead, and the sources of adapter.py and plain.py. A request, on the socket that is its standard
input, is a folder and a module's name, with three descriptors: the child's input, its output, and
its Landlock ruleset. The answer is the child's process id.
"""

import ctypes
import gc
import os
import signal
import socket
import sys

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 1, 22, 38, 2
LANDLOCK_RESTRICT_SELF = 446


class Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def succeed(function: "ctypes._NamedFuncPointer", *arguments: int) -> None:
    if function(*map(ctypes.c_ulong, [*arguments, 0, 0, 0, 0][:5])) != 0:
        os._exit(1)


def become_adapter(folder: bytes, module: bytes, requests: int, replies: int, ruleset: int) -> None:
    succeed(prctl, PR_SET_PDEATHSIG, signal.SIGKILL)
    os.dup2(requests, 0)
    os.dup2(replies, 1)
    # labcheck needs our process id to finish the ruleset, and writes one byte when it has.
    if not os.read(0, 1):
        return
    os.chdir(folder)
    os.environ["HOME"] = os.environ["TMPDIR"] = os.getcwd()
    succeed(prctl, PR_SET_NO_NEW_PRIVS, 1)
    succeed(syscall, LANDLOCK_RESTRICT_SELF, ruleset)
    succeed(prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(FILTER))
    for descriptor in (requests, replies, ruleset):
        os.close(descriptor)
    sys.argv = ["-c", module.decode(), PLAIN_SOURCE]
    exec(ADAPTER, {"__name__": "__main__"})


INSTRUCTIONS, AHEAD, ADAPTER_SOURCE, PLAIN_SOURCE = sys.argv[1:]
ADAPTER = compile(ADAPTER_SOURCE, "<string>", "exec")
FILTER = Filter(len(INSTRUCTIONS) // 16, bytes.fromhex(INSTRUCTIONS))
libc = ctypes.CDLL(None)
prctl, syscall = libc.prctl, libc.syscall
for name in ["_json", *AHEAD.split()]:
    __import__(name)
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
gc.freeze()  # Collections in a child would otherwise copy every page of these modules.
labcheck = socket.socket(fileno=0)
while True:
    request, descriptors, _, _ = socket.recv_fds(labcheck, 8192, 3)
    if not request:
        break
    child = os.fork()
    if child == 0:
        try:
            folder, module = request.split(b"\0")
            become_adapter(folder, module, *descriptors)
        finally:
            os._exit(1)
    for received in descriptors:
        os.close(received)
    labcheck.send(child.to_bytes(4, "little"))
