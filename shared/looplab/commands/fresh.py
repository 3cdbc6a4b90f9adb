from typing import Annotated

import typer

from looplab.commands.errors import plain_errors
lazy from looplab.authoring.course import course_root, lab_named, original_labs
lazy from looplab.authoring.fresh import write_fresh_copy


def fresh(lab: Annotated[str, typer.Argument(metavar="NN", help="The lab's number.")]) -> None:
    """Get a fresh or corrected copy of a lab, and keep your old one."""
    with plain_errors():
        root = course_root()
        originals = original_labs(root)
        name = lab_named(lab, originals)
        copy = write_fresh_copy(root / "labs", name, originals[name])
    typer.echo(f"Wrote labs/{copy.name}")
    if copy.stem != name:
        typer.echo(
            f"Your work in labs/{name}.ipynb is as you left it. Only one notebook of a lab can be "
            "graded: if you answer in the new copy, move the old one out of labs/ and hand in the "
            "new one."
        )
