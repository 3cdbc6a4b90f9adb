from pathlib import Path
from typing import Annotated

import typer

from looplab.commands.errors import plain_errors
lazy from looplab.authoring.course import lab_named
lazy from looplab.checks.catalog import lab_names
lazy from looplab.grading.cases import hidden_cases
lazy from looplab.grading.gradescope.package import write_zip


def gradescope(
    lab: Annotated[str, typer.Argument(metavar="NN", help="The lab to grade.")],
    out: Annotated[Path, typer.Option(metavar="FILE.zip", dir_okay=False, help="What to write.")],
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Let notebooks reach all of their container.")
    ] = False,
) -> None:
    """Write a Gradescope autograder for one lab."""
    with plain_errors():
        name, hidden = lab_named(lab, lab_names()), hidden_cases()
        write_zip(out, name, hidden, confine=not unconfined)
    cases = "the hidden cases and their seed, so keep it private" if hidden else "public cases only"
    typer.echo(f"Wrote {out}, the autograder for {name}. It holds {cases}.")
