"""One run of `looplab grade`, from paths to results."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from looplab.authoring.course import course_root
from looplab.authoring.notebooks import CourseError
from looplab.grading import tables, terminal
from looplab.grading.batch import Options, grade_claims
from looplab.grading.collect import collect
from looplab.grading.errors import CannotGrade
from looplab.grading.folder import replacing_results
from looplab.grading.notebook import Cells
from looplab.grading.own_labs import are_own, grade_own_labs
from looplab.grading.results import Results, Row
from looplab.grading.spool import Spool
from looplab.grading.summary import append_job_summary
lazy from looplab.grading import pages  # Jinja is not needed for a look at one's progress


def grade_paths(paths: Sequence[Path], out: Path | None, options: Options) -> list[Row]:
    """Grade `paths`, or labs/ if there are none. Returns the rows that --fail-under judges."""
    with ExitStack() as stack:
        cells = Spool[Cells](stack.enter_context(tempfile.TemporaryFile()))
        with ExitStack() as swap:
            new = swap.enter_context(replacing_results(out)) if out else None
            results = _grade(paths, out, options, cells, stack)
            if new:
                write_results(new, results)
        append_job_summary(results, own_work=not paths)
        if not paths:
            terminal.show(terminal.own_lines(results))
        else:
            terminal.show(terminal.class_lines(results, every_row=not out))
        if out:
            terminal.show([f"Results are in {out}: start with report.html or grades.csv."])
        elif paths:
            terminal.show(["No files were written. For grades.csv and feedback, add --out DIR."])
    return [row for row in results.rows if paths or row.started]


def _grade(
    paths: Sequence[Path], out: Path | None, options: Options, cells: Spool[Cells], stack: ExitStack
) -> Results:
    if not paths:
        labs = course_root() / "labs"
        options = replace(options, own_work=True, take_best=True)
        results = stack.enter_context(grade_own_labs(labs, cells, options, terminal.Progress()))
        if not results.rows:
            raise CannotGrade(f"There are no labs in {labs}.")
        return results
    claims = collect(paths, cells, skip=out)
    if not claims:
        raise CannotGrade(f"There are no notebooks in {', '.join(map(str, paths))}.")
    options = replace(options, private=[*paths, out] if out else paths)
    with suppress(CourseError):  # no course here, so nothing is the user's own
        options = replace(options, own_work=are_own(paths, course_root() / "labs"))
    return stack.enter_context(grade_claims(claims, cells, options, terminal.Progress()))


def write_results(folder: Path, results: Results) -> None:
    names = pages.page_names(results.rows)
    tables.write_grades(folder / "grades.csv", results.rows, names)
    tables.write_canvas(folder / "canvas.csv", results.rows)
    tables.write_json(folder / "results.json", results)
    pages.write_feedback(folder, results, names)
    pages.write_report(folder / "report.html", results, names)
