import atexit
import gc
import os
import signal
from pathlib import Path
from typing import Annotated

import typer

lazy from looplab.authoring.notebooks import CourseError
lazy from looplab.grading.batch import Options
lazy from looplab.grading.cases import hidden_cases
lazy from looplab.grading.flow import grade_paths
lazy from looplab.grading.terminal import below

BELOW_THE_BAR = 1
NOT_GRADED = 2
INTERRUPTED = 130


def grade(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", exists=True, help="Notebooks, folders or zip files."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write grades, feedback and a report here.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Notebooks at once; one a core if unset.")
    ] = None,
    cases: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            exists=True,
            file_okay=False,
            help="The hidden cases, if they are not the course's solutions/cases.",
        ),
    ] = None,
    fail_under: Annotated[
        float | None,
        typer.Option(metavar="PERCENT", min=0, max=100, help="Exit 1 if any lab scores less."),
    ] = None,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Run the notebooks with all of your own rights.")
    ] = False,
) -> None:
    """Show your progress through labs/, or grade a class."""
    gc.set_threshold(50_000)  # the imports and the results make many objects, and little garbage
    atexit.register(gc.freeze)  # or Python would sweep them all on its way out

    if cases and not (cases / "seed.txt").is_file():
        raise typer.BadParameter(f"{cases} has no seed.txt, so it is not a folder of hidden cases.")
    hidden = cases.resolve() if cases else hidden_cases() if paths else None
    options = Options(hidden, workers=jobs or os.process_cpu_count() or 1, confine=not unconfined)
    # Being told to stop, or losing the terminal, should tidy up as Ctrl-C does; nohup is obeyed.
    stops = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    stops = [each for each in stops if signal.getsignal(each) is not signal.SIG_IGN]
    usual = {each: signal.signal(each, _stop) for each in stops}
    try:
        rows = grade_paths(paths or [], out, options)
    except (CourseError, OSError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(NOT_GRADED) from None
    except KeyboardInterrupt:
        typer.echo("\nInterrupted. No results were left half written.", err=True)
        raise typer.Exit(INTERRUPTED) from None
    finally:
        for each, handler in usual.items():
            signal.signal(each, handler)
    if fail_under is not None and (short := below(rows, fail_under)):
        typer.echo(f"Under {fail_under:g}% or without a score: {len(short)}.", err=True)
        raise typer.Exit(BELOW_THE_BAR)


class Stopped(KeyboardInterrupt):
    """If the plain kind crosses an exec(), as in an import, Python kills itself at exit."""


def _stop(*_: object) -> None:
    raise Stopped
