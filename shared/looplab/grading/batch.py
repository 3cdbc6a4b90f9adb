"""Hand each claim's notebooks to the runner, and turn what comes back into rows."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from looplab.checks import Lab, catalog
from looplab.grading.blame import blame_failed_cells
from looplab.grading.cases import course_version
from looplab.grading.collect import Claim
from looplab.grading.errors import CannotGrade, NothingConfines
from looplab.grading.job import Job, Outcome
from looplab.grading.notebook import Cells
from looplab.grading.results import Conditions, Results
from looplab.grading.spool import Spool
from looplab.grading.verdict import Run, decide, to_run
lazy from looplab.grading.running.confinement import NoConfinement
lazy from looplab.grading.running.pool import Runner

NO_CONFINEMENT = """\
These notebooks are other people's code, and this system cannot confine it: {reason}
Nothing was graded. You can:
  1. Grade in CI. Push the notebooks to your private course repository and run its grading workflow.
  2. Grade on a Linux machine that has user namespaces or Landlock.
  3. Pass --unconfined, which lets each notebook do whatever you can do on this machine."""

OnProgress = Callable[[int, int], None]  # notebooks done, and in all


@dataclass(frozen=True)
class Options:
    hidden: Path | None = None
    workers: int = 1
    confine: bool = True
    private: Sequence[Path] = ()  # hidden from submissions even inside a system folder
    own_work: bool = False  # graded even where nothing can confine it
    take_best: bool = False  # among several copies; for progress, never for a grade


@contextmanager
def grade_claims(
    claims: Sequence[Claim],
    cells: Spool[Cells],
    options: Options,
    on_progress: OnProgress = lambda done, total: None,
) -> Iterator[Results]:
    queue = [(number, upload) for number, claim in enumerate(claims) for upload in to_run(claim)]
    names = sorted({claim.lab for claim in claims} - {""})
    labs = {name: catalog.load_lab(name, options.hidden) for name in names}
    max_scores = {name: lab.points for name, lab in labs.items()}
    jobs = (
        Job(key, upload.found.lab, cells.get(upload.found.ticket))
        for key, (_, upload) in enumerate(queue)
    )
    runs: dict[int, list[Run]] = defaultdict(list)
    with tempfile.TemporaryFile() as file:
        outcomes = Spool[Outcome](file)
        seed = catalog.grading_seed(options.hidden) if options.hidden else catalog.PUBLIC_SEED
        confinement = "not needed, as no code ran"
        if queue:
            on_progress(0, len(queue))
            with _runner(options, names, len(queue)) as runner:
                seed, confinement = runner.seed, runner.confinement
                for done, outcome in enumerate(runner.run(jobs), 1):
                    number, upload = queue[outcome.key]
                    if outcome.problems:
                        code = cells.get(upload.found.ticket)
                        outcome = blame_failed_cells(outcome, labs[upload.found.lab], code)
                    runs[number].append(Run.of(upload, outcome, outcomes.put(outcome)))
                    on_progress(done, len(queue))
        if sum(map(len, runs.values())) != len(queue):
            raise CannotGrade("The runner stopped before it had graded every notebook.")
        rows = [
            row
            for number, claim in enumerate(claims)
            for row in decide(claim, runs[number], max_scores.get(claim.lab), options.take_best)
        ]
        conditions = _conditions(list(labs.values()), options.hidden, seed, confinement)
        yield Results(conditions, rows, outcomes)


def _conditions(labs: list[Lab], hidden: Path | None, seed: str, confinement: str) -> Conditions:
    public_only = tuple(
        lab.name
        for lab in labs
        if not any(case.hidden for each in lab.exercises.values() for case in each.cases)
    )
    any_hidden = len(public_only) < len(labs)
    exceptions = public_only if any_hidden else ()
    return Conditions(course_version(hidden), any_hidden, seed, confinement, exceptions)


@contextmanager
def _runner(options: Options, labs: list[str], notebooks: int) -> Iterator[Runner]:
    def runner(confine: bool) -> Runner:
        workers = min(options.workers, notebooks)
        return Runner(
            hidden=options.hidden,
            workers=workers,
            confine=confine,
            labs=labs,
            private=options.private,
        )

    with ExitStack() as stack:
        try:
            started = stack.enter_context(runner(options.confine))
        except NoConfinement as reason:
            if not options.own_work:
                raise NothingConfines(NO_CONFINEMENT.format(reason=reason)) from None
            started = stack.enter_context(runner(confine=False))
        yield started
