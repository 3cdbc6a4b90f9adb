from pathlib import Path
from typing import Annotated

import typer

from looplab.commands.errors import plain_errors
lazy from looplab.authoring.course import course_root
lazy from looplab.authoring.release import write_release


def release(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder, or an earlier release.")
    ],
    through: Annotated[
        str | None, typer.Option(metavar="NN", help="The last lab to hand out. Default: all.")
    ] = None,
) -> None:
    """Write the students' repository: no solutions, hidden cases or history."""
    with plain_errors():
        for line in write_release(course_root(), folder, through):
            typer.echo(line)
    typer.echo(f"The release is in {folder}. To hand it out, run these there, then push:")
    if not (folder / ".git").exists():
        typer.echo("  git init -b main")
    typer.echo('  git add -A\n  git commit -m "Release labs"')
