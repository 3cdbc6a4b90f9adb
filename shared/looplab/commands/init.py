from pathlib import Path
from typing import Annotated

import typer

from looplab.commands.errors import plain_errors
lazy from looplab.authoring.course import CHECKOUT, HANDOUTS, ORIGINALS, original_labs
lazy from looplab.authoring.notebooks import write_whole
lazy from looplab.authoring.sync import update_labs


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put the course.")],
) -> None:
    """Lay out the labs in a folder of your own."""
    with plain_errors():
        report = update_labs(folder / "labs", original_labs())
        source = ORIGINALS if (ORIGINALS / HANDOUTS[0]).exists() else CHECKOUT
        extras = {name: (source / name).read_bytes() for name in HANDOUTS}
        extras[".gitignore"] = b".env\n.ipynb_checkpoints/\n"  # .env will hold keys
        for name, content in extras.items():
            if not (folder / name).exists():
                write_whole(folder / name, content)
    typer.echo("\n".join([*report, f"The labs are ready. Go to {folder} and run `looplab start`."]))
