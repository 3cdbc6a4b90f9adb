"""Grade one submission from outside its process, starting again after each accident."""

import os
import queue
import secrets
import sys
import tempfile
import threading
from collections import Counter
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter

from looplab.checks.lab import Lab
from looplab.checks.results import ExerciseResult
from looplab.checks.runner import NOT_RUN
from looplab.display.text import shorten
from looplab.grading.job import CellProblem, Job, Outcome
from looplab.grading.running.launch import Launcher
from looplab.grading.running.protocol import (
    SLOW_LIBRARIES,
    STOPPED,
    TRIES,
    Order,
    Part,
    case_key,
    encode,
    for_worker,
    in_batches,
    reports,
)
from looplab.grading.running.watchdog import Watchdog

CELL_SECONDS = 15.0
START_SECONDS = 600.0
KEEPER_SECONDS = 5.0
MOST_CELLS_LEFT_OUT = 20
MOST_PROBLEMS = 100
GLANCE = 0.25  # how long a worker may be silent before the watchdog looks at it

Step = tuple[Any, ...]  # ("start",), ("cell", index) or ("case", exercise, index)
START: Step = ("start",)

_RESULT = TypeAdapter(ExerciseResult)


class Failure(Exception):
    """The submission cannot be given a score."""


class Supervisor:
    def __init__(
        self, job: Job, lab: Lab, launcher: Launcher, closing: threading.Event, cell_seconds: float
    ) -> None:
        self.job, self.lab, self.launcher = job, lab, launcher
        self.closing, self.cell_seconds = closing, cell_seconds
        # Hidden cases come last of all, so that nothing of them shows in a public one's feedback.
        self.parts: list[Part] = [
            (name, hidden)
            for hidden in (False, True)
            for name, exercise in lab.exercises.items()
            if any(case.hidden == hidden for case in exercise.cases)
        ]
        self.results: dict[str, ExerciseResult] = {}
        self.errors: dict[int, str] = {}
        self.left_out: dict[int, str] = {}
        self.lost_cases: dict[str, str] = {}
        self.deaths: Counter[Step] = Counter()
        self.may_ask_for = set(SLOW_LIBRARIES)

    def outcome(self) -> Outcome:
        try:
            while self.parts:
                self._go_on_unless_stopped()
                self._attempt()
        except (Failure, OSError, ValueError) as error:
            return Outcome(self.job.key, [], self._problems(), shorten(str(error), 300))
        results = [self.results[name] for name in self.lab.exercises]
        return Outcome(self.job.key, results, self._problems())

    def _go_on_unless_stopped(self) -> None:
        if self.closing.is_set():
            raise Failure("grading was stopped")

    def _problems(self) -> list[CellProblem]:
        messages = sorted((self.errors | self.left_out).items())[:MOST_PROBLEMS]
        return [
            CellProblem(index + 1, _first_line(self.job.cells[index]), message)
            for index, message in messages
        ]

    def _attempt(self) -> None:
        """Run the notebook once, and judge as many exercises as its process lives to see."""
        cells = ["" if i in self.left_out else cell for i, cell in enumerate(self.job.cells)]
        inbox: queue.SimpleQueue[list[Any] | None] = queue.SimpleQueue()
        with (
            tempfile.TemporaryDirectory(dir=self.launcher.folder, ignore_cleanup_errors=True) as at,
            self.launcher.process(self.job.lab) as (orders, pipe),
        ):
            token = secrets.token_hex(16)
            order = Order(
                token,
                for_worker(at),
                self.job.lab,
                cells,
                self.parts,
                self._stops(),
                self.lost_cases,
            )
            listening = (os.dup(pipe.fileno()), token, inbox)  # its own copy, as it may outlast us
            reader = threading.Thread(target=_listen, args=listening, daemon=True)
            reader.start()
            watchdog = Watchdog()
            try:
                with suppress(BrokenPipeError):  # it is dead already, as the reader will find
                    orders.write(encode(order))
                    orders.flush()
                self._follow(inbox, watchdog)
            finally:
                with suppress(BrokenPipeError):
                    orders.close()
                # The pipe closes when the keeper has cleared up. Only Linux has a keeper.
                reader.join(KEEPER_SECONDS if sys.platform == "linux" else 0)
                if reader.is_alive():
                    watchdog.end_processes()

    def _follow(self, inbox: queue.SimpleQueue[list[Any] | None], watchdog: Watchdog) -> None:
        step, seen, ending = START, Counter[Step](), "ended Python"
        parts_at_first = len(self.parts)
        at_first = self.parts.copy(), self.results.copy(), self.errors.copy()
        while self.parts:
            self._go_on_unless_stopped()
            try:
                report = inbox.get(timeout=GLANCE)
            except queue.Empty:
                if offence := watchdog.look(self._allowance(step)):
                    return self._blame(step, offence)
                continue
            match report:
                case ["pid", int(pid)] if step == START:
                    watchdog.follow(pid)
                case ["cell", int()] | ["case", str(), int()] if self._is_due(report, seen):
                    step = tuple(report)
                    seen[step] += 1
                    watchdog.restart()
                case ["error", str(message)] if step[0] == "cell":
                    self.errors[step[1]] = message
                case ["verdicts", result]:
                    self._record(result)
                case ["offence", str(offence)]:
                    return self._blame(step, offence)
                case ["spoilt"] if len(self.parts) < parts_at_first:
                    return None
                case ["needs", str(library)] if library in self.may_ask_for:
                    self.may_ask_for.remove(library)
                    self.launcher.provide(library)
                    # As if it had been there: who is graded first must make no difference.
                    self.parts, self.results, self.errors = at_first
                    return None
                case ["trouble", str(message)] if step == START:
                    raise Failure(message)
                case ["ended", str(how)]:
                    ending = how
                case None:
                    # The machine may have killed it. The code is at fault if it happens again.
                    self.deaths[step] += 1
                    return self._blame(step, ending) if self.deaths[step] > 1 else None
                case _:
                    raise Failure("the submission interfered with the grader's reports")

    def _is_due(self, report: list[Any], seen: Counter[Step]) -> bool:
        if report[0] == "cell":
            exists = 0 <= report[1] < len(self.job.cells) and report[1] not in self.left_out
        else:
            exercise = self.lab.exercises.get(report[1])
            exists = exercise is not None and 0 <= report[2] < len(exercise.cases)
        return exists and seen[tuple(report)] < TRIES

    def _allowance(self, step: Step) -> float:
        if step[0] == "case":  # the case's own limit acts first, unless Python cannot hear it
            return self.lab.exercises[step[1]].cases[step[2]].seconds + self.cell_seconds
        return START_SECONDS if step == START else self.cell_seconds

    def _blame(self, step: Step, offence: str) -> None:
        """Arrange for the next attempt to go without this step."""
        if step == START:
            raise Failure(
                f"its process could not start: {self.launcher.last_complaint() or offence}"
            )
        if step[0] == "cell":
            self.left_out[step[1]] = f"This cell was left out: it, or what it started, {offence}."
            if len(self.left_out) > MOST_CELLS_LEFT_OUT:
                raise Failure(f"more than {MOST_CELLS_LEFT_OUT} of its cells had to be left out")
            return
        _, name, index = step
        keys = [case_key(name, i) for i in range(len(self.lab.exercises[name].cases))]
        if keys[index] in self.lost_cases:
            raise Failure(f"its process {offence} between cases")
        if any(key in self.lost_cases for key in keys):
            self.lost_cases |= dict.fromkeys(keys[index + 1 :], NOT_RUN)
        self.lost_cases[keys[index]] = f"Your code {offence}, so this case could not finish."

    def _record(self, reported: Any) -> None:
        """Only the verdicts come from the worker. The cases and the points are the course's."""
        (name, hidden), result = self.parts.pop(0), _RESULT.validate_python(reported)
        exercise = self.lab.exercises[name]
        expected = [(case.name, hidden) for case in exercise.cases if case.hidden == hidden]
        if result.name != name or [(case.name, case.hidden) for case in result.cases] != expected:
            raise Failure(f"the submission interfered with the cases of {name}")
        cases, started = result.cases, result.started
        if public := self.results.get(name):
            cases, started = public.cases + cases, public.started or result.cases_passed > 0
        self.results[name] = ExerciseResult(name, exercise.points, cases, started)

    def _stops(self) -> dict[str, int]:
        return {
            name: sum(STOPPED in case.message for case in result.cases)
            for name, result in self.results.items()
        }


def _listen(pipe: int, token: str, inbox: queue.SimpleQueue[list[Any] | None]) -> None:
    with suppress(OSError, ValueError, RecursionError), in_batches(pipe) as lines:
        for report in reports(lines, token):
            inbox.put(report)
    inbox.put(None)


def _first_line(source: str) -> str:
    return shorten(source.strip().partition("\n")[0], 80)
