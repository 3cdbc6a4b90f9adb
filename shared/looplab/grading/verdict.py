"""Decide which of a student's copies of a lab counts, once they have been run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from looplab.grading.collect import Claim
from looplab.grading.job import Outcome
from looplab.grading.results import GRADED, Row
from looplab.grading.students import Upload

MAX_COPIES = 20


@dataclass(frozen=True, slots=True)
class Run:
    """As much of an outcome as the decision needs."""

    upload: Upload
    ticket: int
    score: float
    started: bool
    failure: str
    has_failed_cell: bool

    @classmethod
    def of(cls, upload: Upload, outcome: Outcome, ticket: int) -> Run:
        score = round(sum(exercise.score for exercise in outcome.exercises), 2)
        started = any(exercise.started for exercise in outcome.exercises)
        failure = outcome.failure
        return cls(upload, ticket, score, started or bool(failure), failure, bool(outcome.problems))


def to_run(claim: Claim) -> list[Upload]:
    readable = [upload for upload in claim.uploads if not upload.found.problem]
    return readable if len(readable) <= MAX_COPIES else []


def decide(
    claim: Claim, runs: Sequence[Run], max_score: int | None, take_best: bool = False
) -> Iterator[Row]:
    """The row for the lab, then one for each unreadable file that it does not speak for."""
    unreadable = [upload for upload in claim.uploads if upload.found.problem]
    readable = [upload for upload in claim.uploads if not upload.found.problem]
    touched = sorted((run for run in runs if run.started), key=lambda run: run.upload.file)
    newest = max((upload.attempt for upload in [*unreadable, *_uploads(touched)]), default=0)
    finalists = [run for run in touched if run.upload.attempt in (0, newest)]
    if len({run.upload.series for run in touched}) > 2:  # more like several people than attempts
        finalists = touched
    if take_best and finalists:
        finalists = [max(finalists, key=lambda run: run.score)]
    if not finalists and not unreadable:  # all untouched, so any of them will do
        finalists = [run for run in runs if run.upload is readable[0]]

    def row(status: str, counted: list[Upload]) -> Row:
        others = [u for u in claim.uploads + claim.set_aside if not any(u is c for c in counted)]
        note = f"not counted: {_files(others)}" if others else ""
        late = any(upload.late for upload in counted)
        file = counted[0].file if len(counted) == 1 else ""
        return Row(claim.student, claim.lab, status, file, late, note, max_score=max_score)

    if len(finalists) > 1 or len(readable) > MAX_COPIES:
        rivals = _uploads(finalists) or readable
        yield row(f"several copies: {_files(rivals)}", rivals)
    elif not finalists:
        # An untouched copy gives way even to an unreadable one, which may hold the real work.
        upload = unreadable.pop(0)
        yield row(upload.found.problem, [upload])
    elif (run := finalists[0]).failure:
        yield row(f"grader error: {run.failure}", [run.upload])
    else:
        graded = replace(row(GRADED, [run.upload]), review=_review(claim, run, runs, max_score))
        yield replace(graded, score=run.score, started=run.started, ticket=run.ticket)
    for upload in unreadable:
        yield Row(claim.student, "", upload.found.problem, upload.file, upload.late)


def _review(claim: Claim, counted: Run, runs: Sequence[Run], max_score: int | None) -> str:
    """What the rules decided correctly, but an instructor might decide otherwise."""
    has_copies = len(claim.uploads) + len(claim.set_aside) > 1
    doubts = {
        "a file that was not counted scores more": any(run.score > counted.score for run in runs),
        "an untouched lab replaced an earlier attempt": not counted.started
        and any(earlier.attempt < counted.upload.attempt for earlier in claim.set_aside),
        "other files were taken for this student's copies": has_copies and not claim.student.lms,
        "a cell did not run to its end, which may have cost points": counted.has_failed_cell
        and counted.score != max_score,
    }
    return "; ".join(doubt for doubt, applies in doubts.items() if applies)


def _uploads(runs: Sequence[Run]) -> list[Upload]:
    return [run.upload for run in runs]


def _files(uploads: Sequence[Upload]) -> str:
    files = sorted(upload.file for upload in uploads)
    more = f" and {len(files) - MAX_COPIES} more" if len(files) > MAX_COPIES else ""
    return ", ".join(files[:MAX_COPIES]) + more
