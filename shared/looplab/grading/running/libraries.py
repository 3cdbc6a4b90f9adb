"""Import a slow library in the nursery once a submission has shown that it is needed.

Many a lab imports an SDK only for demonstrations, which grading seldom runs, and an answer may
choose one that its lab does not use. A worker that comes to such an import says so and ends. The
nursery then imports the library for everyone, and the submission starts again.
"""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NoReturn

from looplab.grading.running.notebook.facts import Facts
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
        while due := [each for each in self._put_off if not self._missing_for(each[0])]:
            self._put_off = [each for each in self._put_off if each not in due]
            self.load(due)

    def ask_for_missing(self, statements: Sequence[Facts], send: Send) -> None:
        """For a worker: end it as soon as it needs a missing library, now or at an import."""
        # A notebook may write an `agents.py` of its own, and a kernel would import that.
        files = {facts.writes for facts in statements}
        shadowed = [library for library in SLOW_LIBRARIES if f"{library}.py" in files]
        for library in shadowed:
            _forget(library)
        asker = _Asker([name for name in self._missing() if name not in shadowed], send)
        if self._put_off and self._may_lean_on_other_imports(statements):
            asker.ask(self._missing_for(self._put_off[0][0])[0])
        sys.meta_path.insert(0, asker)

    def _missing(self) -> list[str]:
        return [n for n in SLOW_LIBRARIES if n not in sys.modules and n not in self._tried]

    def _missing_for(self, module: str) -> list[str]:
        return [library for library in self._missing() if f"{module}.".startswith(f"{library}.")]

    def _may_lean_on_other_imports(self, statements: Sequence[Facts]) -> bool:
        """After `import a`, `a.b` works in a kernel if anything at all has imported `a.b`."""
        imports = {name: module for facts in statements for name, module in facts.imports.items()}
        for name, attribute in {pair for facts in statements for pair in facts.attributes}:
            if module := imports.get(name):
                module = name if module.startswith(f"{name}.") else module
                if _may_lack(module, attribute) and not self._missing_for(module):
                    return True
        return False


def _forget(library: str) -> None:
    for module in [name for name in sys.modules if name.partition(".")[0] == library]:
        del sys.modules[module]


def _may_lack(module: str, submodule: str) -> bool:
    if module in sys.modules:
        names = vars(sys.modules[module])
        return "__path__" in names and submodule not in names
    parent, _, name = module.rpartition(".")  # it may be a class, say, and not a module
    return parent not in sys.modules or name not in vars(sys.modules[parent])


class _Asker:
    def __init__(self, missing: list[str], send: Send) -> None:
        self._missing, self._send = missing, send
        self._getpid, self._worker, self._leave = os.getpid, os.getpid(), os._exit

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        # A process that the student's code has forked cannot report, so it imports for itself.
        if name in self._missing and self._getpid() == self._worker:
            self.ask(name)

    def ask(self, library: str) -> NoReturn:
        self._send("needs", library)
        self._leave(0)
