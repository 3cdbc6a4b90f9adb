"""The Linux system calls that Python has no function for."""

import ctypes
import os
import struct
from functools import cache

SET_PDEATHSIG, SET_SECCOMP, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVS = 1, 22, 36, 38
CAPABILITIES_V3 = 0x20080522
CLONE3, SIGCHLD = 435, 17

Argument = int | str | bytes | None


@cache
def _library() -> ctypes.CDLL:
    return ctypes.PyDLL(None, use_errno=True)  # which keeps hold of the GIL, as a fork must


def call(function: str, *arguments: Argument) -> int:
    converted = (
        ctypes.c_long(a) if isinstance(a, int) else os.fsencode(a) if isinstance(a, str) else a
        for a in arguments
    )
    result: int = getattr(_library(), function)(*converted)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")
    return result


def prctl(option: int, *arguments: Argument) -> None:
    call("prctl", option, *arguments, *[0] * (4 - len(arguments)))


def fork(flags: int) -> int:
    """`os.fork`, with flags for `clone`. It saves the second fork that `unshare` would need."""
    python = ctypes.pythonapi
    arguments = struct.pack("8Q", flags, 0, 0, 0, SIGCHLD, 0, 0, 0)
    python.PyOS_BeforeFork()
    pid = -1
    try:
        pid = call("syscall", CLONE3, arguments, len(arguments))
    finally:
        python.PyOS_AfterFork_Parent() if pid else python.PyOS_AfterFork_Child()
    return pid


def give_up_privileges() -> None:
    """For good: not even root, or a setuid program, gets a capability back."""
    prctl(SET_NO_NEW_PRIVS, 1)
    call("capset", struct.pack("Ii", CAPABILITIES_V3, 0), bytes(24))
