"""Give a worker its folders and its limits, and a parent that ends whatever it leaves running."""

import _thread
import os
import select
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import psutil

from looplab.grading.running import confinement
from looplab.grading.running.confinement import libc
from looplab.grading.running.memory import claimed_memory
from looplab.grading.running.protocol import Order, Send, Setup, sender

MEMORY = 2 << 30  # on top of what the libraries have taken
LARGEST_FILE = 64 << 20
OPEN_FILES = 1024


def settle_in(setup: Setup, order: Order, lifeline: int, pipe: int) -> Path:
    """Returns in the worker only, with the folder that it is to work in."""
    scratch = Path(order.scratch)
    if sys.platform == "linux":
        scratch = confinement.enclose(setup.means, setup.readable, scratch)
        libc.prctl(libc.SET_CHILD_SUBREAPER, 1)  # orphans come here, and so cannot slip away
        if worker := os.fork():
            _keep(worker, lifeline, sender(pipe, order.token))
        os.close(lifeline)
        os.setsid()
        libc.prctl(libc.SET_PDEATHSIG, signal.SIGKILL)
        _limit_resources()
        confinement.restrict(setup.means, setup.readable, scratch)
    else:
        threading.Thread(target=_end_with_the_grader, args=(lifeline,), daemon=True).start()
    home, temporary, work = (scratch / name for name in ("home", "tmp", "work"))
    for folder in (home, temporary, work):
        folder.mkdir()
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE"), str(home)))
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary)))
    tempfile.tempdir = None
    os.chdir(work)
    return work


def _keep(worker: int, lifeline: int, send: Send) -> NoReturn:
    assert sys.platform == "linux"

    def await_the_end_of_the_order() -> None:
        select.select([lifeline], [], [])  # the grader has closed it, or is dead
        os.kill(worker, signal.SIGKILL)

    _thread.start_new_thread(await_the_end_of_the_order, ())  # a Thread would wait for it to start
    while (ended := os.wait())[0] != worker:
        pass
    if os.getpid() != 1:  # a namespace's processes all end with its first one
        _end_descendants()
    code = os.waitstatus_to_exitcode(ended[1])
    with suppress(OSError):
        send("ended", f"killed Python ({signal.strsignal(-code)})" if code < 0 else "ended Python")
    os._exit(0)


def _end_descendants() -> None:
    assert sys.platform == "linux"
    with suppress(ChildProcessError):
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for process in psutil.Process().children(recursive=True):
                    with suppress(OSError):
                        os.killpg(os.getpgid(process.pid), signal.SIGKILL)


def _end_with_the_grader(lifeline: int) -> None:
    os.read(lifeline, 1)
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
    os._exit(0)


def _limit_resources() -> None:
    assert sys.platform == "linux"
    import resource

    limits = {
        resource.RLIMIT_DATA: claimed_memory() + MEMORY,
        resource.RLIMIT_FSIZE: LARGEST_FILE,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in limits.items():
        with suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(kind, (most, most))
    with suppress(OSError):  # when memory runs out, the kernel takes a worker and not the grader
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
