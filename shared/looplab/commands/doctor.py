"""`looplab doctor`."""

import typer

lazy from looplab.diagnosis import PROBES, examine


def doctor() -> None:
    """Check that this machine can run the course. Contacts no provider and spends nothing."""
    failures = 0
    for probe in PROBES:
        finding = examine(probe)
        typer.echo(finding)
        failures += not finding.ok
    if failures:
        typer.echo(f"\n{failures} of {len(PROBES)} checks failed.")
        raise typer.Exit(1)
    typer.echo("\nEverything is ready.")
