"""Keep a case apart from the notebook around it: its output, its keyboard and its event loop."""

import asyncio
import builtins
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NoReturn

from looplab.checks.swap import swapped

MOST_PRINTED = 2000


class Printed(io.StringIO):
    """Keeps the start of what is printed, however much follows."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_PRINTED - self.tell())])
        return len(text)

    def close(self) -> None:
        """Stay open: a logging handler made during the case may still hold this stream."""


class AskedForInput(BaseException):
    """Not an Exception, so that a retry loop around `input()` does not swallow it."""


def _no_input(prompt: object = "") -> NoReturn:
    raise AskedForInput


@contextmanager
def isolated(printed: Printed) -> Iterator[None]:
    with (
        redirect_stdout(printed),
        redirect_stderr(printed),
        swapped(builtins, "input", _no_input),
        _outside_the_event_loop(),
        warnings.catch_warnings(),
    ):
        # It comes when garbage is collected, which may be in another exercise's check.
        warnings.filterwarnings("ignore", "coroutine .* was never awaited")
        yield


@contextmanager
def _outside_the_event_loop() -> Iterator[None]:
    """Step out of the kernel's running loop, so that an async case can run one of its own.

    Another thread could run it too, but only the main thread can be interrupted.
    """
    loop = asyncio._get_running_loop()
    task = asyncio.current_task() if loop else None
    if loop and task:
        asyncio._leave_task(loop, task)
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio._set_running_loop(loop)
        if loop and task:
            asyncio._enter_task(loop, task)
