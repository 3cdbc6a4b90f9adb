"""What the grader and a worker say to each other: lines of JSON on a pair of pipes.

The grader sends one `Order`. The worker announces each step before it takes it, so that the grader
knows whom to blame if no more comes, and reports the verdicts as they are reached.
"""

import io
import json
import os
import select
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

LONGEST_LINE = 1 << 24
BATCH_BYTES, BATCH_MILLISECONDS = 1 << 16, 50
TRIES = 2  # how often a worker may announce the same step

STOPPED = "so the check stopped it"  # in the message of a case that overran

SETUP, COURSE, NEED, FORK = b"s", b"c", b"n", b"f"  # the kinds of request to the nursery

SLOW_LIBRARIES = (
    *("openai", "openai.resources.responses", "anthropic", "agents", "mcp", "jsonschema"),
    *("langchain_core", "langchain_openai", "langchain_anthropic", "langgraph.graph"),
    *("langchain.agents", "langchain.mcp", "langfuse"),
)

Send = Callable[..., None]
Part = tuple[str, bool]  # the hidden, or else the public, cases of one exercise


@dataclass(frozen=True)
class Setup:
    """What all the submissions of one run have in common."""

    hidden: str | None
    seed: str
    means: list[str]  # of confinement
    readable: list[str]


@dataclass(frozen=True)
class Course:
    """The code cells of an untouched lab."""

    lab: str
    given: list[str]
    exercises: list[str]


@dataclass(frozen=True)
class Need:
    """One of `SLOW_LIBRARIES`, which a submission has tried to import."""

    library: str


@dataclass(frozen=True)
class Order:
    token: str  # starts every true report; other lines are ignored
    scratch: str
    lab: str
    cells: list[str]
    parts: list[Part]  # those still to be judged
    stops: dict[str, int]  # how often each answer has had to be stopped
    lost_cases: dict[str, str]  # why a case fails without being run, by `case_key`


def case_key(exercise: str, index: int) -> str:
    return f"{exercise}/{index}"


def for_worker(path: str | Path) -> str:
    """A worker reads the bytes of a path as UTF-8, whatever the grader's locale makes of them."""
    return os.fsencode(path).decode("utf-8", "surrogateescape")


def encode(message: Setup | Course | Need | Order) -> bytes:
    return json.dumps(vars(message)).encode() + b"\n"


def sender(pipe: int, token: str) -> Send:
    """`send(kind, *details)`. It holds its own references, which rebinding a name cannot reach."""
    dumps = partial(json.dumps, default=vars)  # results are plain dataclasses
    write, getpid, leave = os.write, os.getpid, os._exit
    owner = getpid()

    def send(*report: Any) -> None:
        if getpid() != owner:  # the student's code forked, and this is the copy
            leave(0)
        line = f"\n{token}{dumps(report)}\n".encode()
        while line:
            line = line[write(pipe, line) :]

    return send


def in_batches(pipe: int) -> IO[bytes]:
    """A reader that is not woken for each line, which would take the core from the worker."""
    return io.BufferedReader(_Unhurried(pipe), BATCH_BYTES)


class _Unhurried(io.FileIO):
    is_behind = False

    def readinto(self, buffer: Any, /) -> int:
        if sys.platform == "linux" and not self.is_behind:
            hang_up = select.poll()
            hang_up.register(self, select.POLLHUP)
            hang_up.poll(BATCH_MILLISECONDS)
        size = super().readinto(buffer) or 0
        self.is_behind = size > BATCH_BYTES // 2
        return size


def reports(pipe: IO[bytes], token: str) -> Iterator[list[Any]]:
    prefix = token.encode()
    while line := pipe.readline(LONGEST_LINE):
        if line.startswith(prefix) and line.endswith(b"\n"):
            yield json.loads(line.removeprefix(prefix))
