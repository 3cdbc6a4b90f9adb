"""Run one notebook's cells, then the course's cases. The student's code is in this process."""

import functools
import os
import random
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import Any

from looplab import session
from looplab.checks.catalog import load_lab
from looplab.checks.in_process import intercept
from looplab.checks.lab import Case, Exercise, Lab
from looplab.checks.results import CaseResult, ExerciseResult
from looplab.checks.runner import run_exercise
from looplab.fake_llm import FakeLLM
from looplab.grading.running import warm_up
from looplab.grading.running.guard import guard
from looplab.grading.running.leftovers import Leftovers
from looplab.grading.running.libraries import Libraries
from looplab.grading.running.notebook.plan import Original
from looplab.grading.running.notebook.shell import Shell, error_text
from looplab.grading.running.protocol import TRIES, Course, Need, Order, Send, Setup, case_key

MOST_STOPS = 2
TAMPERED = "Your code changed the code that checks it, so this exercise earns nothing."


class Worker:
    """All but `run` is done before there is a submission, and before confinement.

    One that `is_shared` is forked for many submissions, so it pays to prepare it well.
    """

    def __init__(self, setup: Setup, is_shared: bool) -> None:
        self.setup, self.is_shared = setup, is_shared
        self.shell = Shell()
        self.libraries = Libraries()
        self.labs: dict[str, tuple[Lab, Original]] = {}

    def learn(self, course: Course) -> None:
        lab = load_lab(course.lab, Path(self.setup.hidden) if self.setup.hidden else None)
        original = Original(course, self.shell.parse)
        self.labs[course.lab] = lab, original
        self.libraries.load(warm_up.imports_of_cases(lab))
        if self.is_shared:
            self.libraries.load_when_needed(warm_up.imports_in(original.trees()))
            self.shell.compile_ahead(original.steps())
        else:
            self.libraries.load(warm_up.imports_in(original.trees()))

    def provide(self, need: Need) -> None:
        self.libraries.load([(need.library, [])])

    def get_ready(self) -> None:
        if self.is_shared:
            self.libraries.load_when_needed([])
            warm_up.rehearse()
            self.libraries.load_when_needed([])  # a rehearsal imports things too
        exercises = [each for lab, _ in self.labs.values() for each in lab.exercises.values()]
        self.restore_kit = guard([case for exercise in exercises for case in exercise.cases])

    def run(self, order: Order, work: Path, send: Send) -> None:
        lab, original = self.labs[order.lab]
        if missing := [program for program in lab.programs if not _can_run(program)]:
            return send("trouble", f"this lab needs {missing[0]}, which grading could not start")
        # From here on the student's code can rebind anything, so what is needed is held in locals.
        restore_kit, namespace, seed = self.restore_kit, self.shell.namespace, self.setup.seed
        parts = [_part(lab.exercises[name], hidden, order, send) for name, hidden in order.parts]
        start = original.missing_start(order.cells)
        steps = original.plan([*start, *order.cells], list(lab.exercises))
        self.shell.expect_files(work, original.files())
        run_cell, leftovers = self.shell.run, Leftovers()

        if self.is_shared:
            self.libraries.ask_for_missing([f for step in steps if step for f in step.facts], send)
        llm = FakeLLM(advice=True)
        session.use(llm)
        session.start(order.lab)
        random.seed(seed)
        with intercept(llm, lambda: None, warm_up.NOTEBOOK_URL):
            for supplied in filter(None, steps[: len(start)]):
                run_cell(supplied)
            for index, step in enumerate(steps[len(start) :]):
                if step is None:
                    continue
                send("cell", index)
                error = run_cell(step)
                if offence := leftovers.offence_of_cell(error):
                    return send("offence", offence)
                if error:
                    send("error", error_text(error))
            restore_kit()
            for exercise in parts:
                most_stops = MOST_STOPS - order.stops.get(exercise.name, 0)
                for _ in range(TRIES):  # a library may patch something once, as it is imported
                    work.mkdir(exist_ok=True)
                    os.chdir(work)
                    random.seed(seed)
                    result = run_exercise(exercise, namespace, seed, most_stops=most_stops)
                    if not restore_kit():
                        break
                else:
                    cases = [CaseResult(c.name, False, c.hidden, TAMPERED) for c in exercise.cases]
                    result = ExerciseResult(exercise.name, exercise.points, cases)
                send("verdicts", result)
                if leftovers.spoilt_by(result):
                    return send("spoilt")  # the other exercises get a clean process


def _can_run(program: str) -> bool:
    """Being on the PATH is not enough: confinement may hide it."""
    try:
        return subprocess.run([program, "--version"], capture_output=True).returncode == 0
    except OSError:
        return False


def _part(exercise: Exercise, hidden: bool, order: Order, send: Send) -> Exercise:
    """A private copy, with the hidden or the public cases, which tell when they begin."""

    def announced(index: int, case: Case) -> Case:
        function, lost = case.function, order.lost_cases.get(case_key(exercise.name, index))

        @functools.wraps(function)
        def begin(answer: Any, trial: Any) -> Any:
            send("case", exercise.name, index)
            if lost:
                raise AssertionError(lost)
            return function(answer, trial)

        return replace(case, function=begin)

    cases = [announced(i, case) for i, case in enumerate(exercise.cases) if case.hidden == hidden]
    return replace(exercise, cases=cases)
