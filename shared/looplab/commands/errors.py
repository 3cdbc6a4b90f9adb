"""Problems that the user can mend end a command with a message, not a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

lazy from looplab.authoring.notebooks import CourseError


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (CourseError, OSError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None
