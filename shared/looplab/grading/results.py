"""What a run of the grader found."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from looplab.checks.catalog import PUBLIC_SEED
from looplab.checks.results import CaseResult, ExerciseResult
from looplab.grading.job import CellProblem, Outcome
from looplab.grading.spool import Spool
from looplab.grading.students import Student

GRADED = "graded"


@dataclass(frozen=True)
class Conditions:
    """What a regrade must share with this run to give the same scores."""

    course_version: str
    hidden_cases: bool
    seed: str
    confinement: str
    labs_without_hidden_cases: tuple[str, ...] = ()  # where the other labs had some

    def describe(self, reveal_seed: bool = False) -> str:
        cases = "Public and hidden cases" if self.hidden_cases else "Public cases only"
        if self.labs_without_hidden_cases:
            cases += f" (public only in {', '.join(self.labs_without_hidden_cases)})"
        seed = "public seed"
        if self.seed != PUBLIC_SEED:
            fingerprint = hashlib.sha256(self.seed.encode()).hexdigest()[:8]
            seed = f"private seed{f' {self.seed}' * reveal_seed} (fingerprint {fingerprint})"
        return f"{cases}; {seed}; course {self.course_version}; confinement: {self.confinement}."


@dataclass(frozen=True, slots=True)
class Row:
    """A line of grades.csv."""

    student: Student
    lab: str
    status: str
    file: str
    late: bool = False
    note: str = ""
    score: float | None = None  # None unless graded
    max_score: int | None = None  # None if the lab is not known
    started: bool = True
    review: str = ""  # why a person should look at this score
    ticket: int | None = None  # gets the details from the spool

    @property
    def percent(self) -> float | None:
        if self.score is None or self.max_score is None:
            return None
        return 100 * self.score / self.max_score if self.max_score else 100.0

    @property
    def mark(self) -> str:
        return "" if self.score is None else f"{points(self.score)} / {self.max_score}"

    @property
    def verdict(self) -> str:
        """The status, in words for the one who did the work."""
        if self.score is None:
            return self.status
        if not self.started:
            return "not started"
        return "complete" if self.score == self.max_score else "incomplete"


@dataclass(frozen=True)
class Detail:
    row: Row
    exercises: list[ExerciseResult]
    problems: list[CellProblem]

    def for_student(self) -> Detail:
        """Of each hidden case, only its name and whether it passed."""
        return replace(self, exercises=list(map(_without_secrets, self.exercises)))


@dataclass(frozen=True)
class Results:
    conditions: Conditions
    rows: list[Row]  # in order of student
    outcomes: Spool[Outcome]

    def detail(self, row: Row) -> Detail:
        if row.ticket is None:
            return Detail(row, [], [])
        outcome = self.outcomes.get(row.ticket)
        return Detail(row, outcome.exercises, outcome.problems)

    def details(self) -> Iterator[Detail]:
        return map(self.detail, self.rows)


def points(score: float | None) -> str:
    """A score as people write it: 7, 7.5, 7.33, and nothing at all if there is none."""
    return "" if score is None else f"{round(score, 2):g}"


def problem_text(problem: CellProblem) -> str:
    return f"Code cell {problem.number}: {problem.first_line}\n{problem.message}"


def _without_secrets(exercise: ExerciseResult) -> ExerciseResult:
    cases = [
        CaseResult(case.name, case.passed, hidden=True) if case.hidden else case
        for case in exercise.cases
    ]
    return replace(exercise, cases=cases)
