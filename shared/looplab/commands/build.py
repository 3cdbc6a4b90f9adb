from typing import Annotated

import typer

from looplab.commands.errors import plain_errors
lazy from looplab.authoring.build import build_lab
lazy from looplab.authoring.course import course_root, lab_named, notebooks_in, solutions_in
lazy from looplab.authoring.outputs import store_outputs
lazy from looplab.authoring.sync import State, state_of, update_labs


def build(
    labs: Annotated[
        list[str] | None, typer.Argument(metavar="[NN]...", help="Only these labs.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if labs/ is out of date.")
    ] = False,
    outputs: Annotated[
        bool, typer.Option("--outputs", help="First rerun the solutions and store their outputs.")
    ] = False,
) -> None:
    """Make the notebooks in labs/ from those in solutions/."""
    if check and outputs:
        raise typer.BadParameter("--check writes nothing, so it cannot go with --outputs.")
    with plain_errors():
        root = course_root()
        solutions = solutions_in(root)
        names = [lab_named(lab, solutions) for lab in labs] if labs else list(solutions)
        built = {name: build_lab(solutions[name]) for name in names}
        if check:
            states = {
                name: state_of(root / "labs" / f"{name}.ipynb", built[name]) for name in names
            }
            faults = {n: s.name.lower() for n, s in states.items() if s is not State.CURRENT}
            if not labs:
                orphans = notebooks_in(root / "labs").keys() - solutions.keys()
                faults |= dict.fromkeys(orphans, "without a solution")
            for name, fault in sorted(faults.items()):
                typer.echo(f"labs/{name}.ipynb is {fault}.", err=True)
            if faults:
                typer.echo("Make changes in solutions/, then run `looplab build`.", err=True)
                raise typer.Exit(1)
        elif outputs:
            for name in names:
                typer.echo(f"Running solutions/{name}.ipynb")
                store_outputs(solutions[name])
        typer.echo("\n".join(update_labs(root / "labs", built)) or "labs/ is up to date.")
