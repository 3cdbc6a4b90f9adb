"""Import a slow library in the nursery once a submission has shown that it is needed.

Many a lab imports an SDK only for demonstrations, which grading seldom runs, and an answer may
choose one that its lab does not use. A worker that comes to such an import says so and ends. The
nursery then imports the library for everyone, and the submission starts again.
"""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress

from looplab.grading.running.protocol import SLOW_LIBRARIES, Send

Import = tuple[str, list[str]]  # a module, and the names to take from it


class Libraries:
    def __init__(self) -> None:
        self._put_off: list[Import] = []
        self._tried: set[str] = set()

    def load(self, imports: Iterable[Import]) -> None:
        for module, names in imports:
            self._tried.add(module)
            with suppress(Exception):  # such as a file that the notebook writes
                __import__(module, fromlist=names)

    def load_when_needed(self, imports: Iterable[Import]) -> None:
        """Load these, and any that were put off before, unless that takes a missing library."""
        self._put_off += imports
        while due := [each for each in self._put_off if not self._is_slow(each[0])]:
            self._put_off = [each for each in self._put_off if each not in due]
            self.load(due)

    def ask_for_missing(self, send: Send) -> None:
        """For a worker: from now on, to import a missing library ends this process."""
        sys.meta_path.insert(0, _Asker(self._missing(), send))

    def _missing(self) -> set[str]:
        return {name for name in SLOW_LIBRARIES if name not in sys.modules} - self._tried

    def _is_slow(self, module: str) -> bool:
        return any(f"{module}.".startswith(f"{library}.") for library in self._missing())


class _Asker:
    def __init__(self, missing: set[str], send: Send) -> None:
        self._missing, self._send = missing, send
        self._getpid, self._worker, self._leave = os.getpid, os.getpid(), os._exit

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        # A process that the student's code has forked cannot report, so it imports for itself.
        if name in self._missing and self._getpid() == self._worker:
            self._send("needs", name)
            self._leave(0)
