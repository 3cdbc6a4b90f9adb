"""The parent of every worker. It reads no submission, so a worker inherits nobody else's code."""

import gc
import json
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NoReturn

from looplab.grading.running import confinement, keeper
from looplab.grading.running.protocol import COURSE, FORK, Course, Need, Order, Setup, sender
from looplab.grading.running.sharing import freeze_heap
from looplab.grading.running.worker import Worker


def serve() -> NoReturn:
    """Take requests from the socket on standard input until the grader closes it."""
    assert sys.platform == "linux"
    grader = socket.socket(fileno=_take(0))
    worker = Worker(Setup(**_read(socket.recv_fds(grader, 1, 1)[1][0])), is_shared=True)
    signal.signal(signal.SIGCHLD, _reap)
    is_ready = False
    while (request := socket.recv_fds(grader, 1, 2))[1]:
        kind, files, *_ = request
        if kind != FORK:
            if kind == COURSE:
                worker.learn(Course(**_read(files[0])))
            else:
                worker.provide(Need(**_read(files[0])))
            is_ready = False
            continue
        if not is_ready:
            worker.get_ready()
            freeze_heap()
            is_ready = True
        if confinement.fork(worker.setup.means) == 0:
            grader.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _to_the_end(_carry_out, worker, open(files[0], "rb"), files[1])  # noqa: SIM115
        for file in files:
            os.close(file)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def serve_one() -> NoReturn:
    """Be the worker for one submission, in a process that is new."""
    orders, pipe = open(_take(0), "rb"), _take(1)  # noqa: SIM115
    worker = Worker(Setup(**json.loads(orders.readline())), is_shared=False)
    worker.learn(Course(**json.loads(orders.readline())))
    worker.get_ready()
    gc.freeze()
    if sys.platform == "linux" and (child := confinement.fork(worker.setup.means)):
        os.close(pipe)
        os.waitpid(child, 0)
        os._exit(0)
    _to_the_end(_carry_out, worker, orders, pipe)


def _carry_out(worker: Worker, orders: IO[bytes], pipe: int) -> None:
    order = Order(**json.loads(orders.readline()))
    # In a namespace, `getpid` gives a number that means nothing to the grader.
    pid = int(os.readlink("/proc/self")) if sys.platform == "linux" else os.getpid()
    sender(pipe, order.token)("pid", pid)
    try:
        work = keeper.settle_in(worker.setup, order, orders.fileno(), pipe)
    except OSError as error:
        sender(pipe, order.token)("trouble", f"it could not be confined: {error}")
        return
    for stream in (1, 2):
        os.close(_take(stream))
    gc.set_threshold(50_000)  # few workers live long enough to gain by a collection
    gc.enable()
    worker.run(order, work, sender(pipe, order.token))


def _to_the_end(function: Callable[..., None], *arguments: Any) -> NoReturn:
    """Never returns to the nursery's loop, and never waits for the student's threads."""
    leave = os._exit
    try:
        function(*arguments)
    except BaseException:
        traceback.print_exc()
    finally:
        leave(0)


def _take(stream: int) -> int:
    """Move a standard stream to a new number, out of the way of `print` and `input`."""
    taken, nothing = os.dup(stream), os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, stream)
    os.close(nothing)
    return taken


def _read(file: int) -> Any:
    with open(file, "rb") as message:
        return json.load(message)


def _reap(*_: object) -> None:
    assert sys.platform == "linux"
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
