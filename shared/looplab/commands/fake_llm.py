"""`looplab fake-llm`: serve the fake LLM for any client."""

import shlex
import sys
import time
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

import typer

lazy from looplab.fake_llm import (
    CONFLICTING_VARIABLES,
    Brain,
    Call,
    Conversation,
    Exchange,
    FakeLLM,
    Message,
    Reply,
    Server,
    Step,
    asgi_app,
    default_brain,
    environment,
    faults,
    script,
)


def fake_llm(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    model: Annotated[
        list[str] | None, typer.Option(help="A further model id or Azure deployment to accept.")
    ] = None,
    fault: Annotated[
        list[str] | None,
        typer.Option(
            help="A fault for the next reply, such as rate_limit or cut. Repeat at will. "
            "endless and gullible last until the server stops."
        ),
    ] = None,
    error_rate: Annotated[
        float, typer.Option(min=0, max=1, help="The share of turns on which the model slips.")
    ] = 0,
    seed: Annotated[int, typer.Option(help="Decides which turns those are.")] = 0,
) -> None:
    """Serve the fake LLM on this machine, and print the variables that point a client at it."""
    brain = _brain(fault or [], error_rate, seed)
    llm = FakeLLM(brain, advice=True, extra_models=model or (), keep=0)
    llm.listeners.append(_report_error)
    try:
        server = Server(asgi_app(llm), port).start()
    except OSError as error:
        typer.echo(f"Cannot listen on port {port}: {error}. Choose another with --port.", err=True)
        raise typer.Exit(1) from None
    with server, suppress(KeyboardInterrupt):
        typer.echo(f"# The fake LLM is at {server.url}. Ctrl+C stops it.")
        typer.echo("# Paste these lines into the terminal where your program will run:")
        typer.echo("\n".join(_shell_lines(server.url)))
        while True:
            time.sleep(3600)


def _brain(fault_names: list[str], error_rate: float, seed: int) -> Brain:
    steps: dict[str, Step] = {
        "rate_limit": faults.rate_limit(retry_after=1),
        "server_error": faults.server_error(),
        "overloaded": faults.overloaded(),
        "slow": faults.slow(default_brain, seconds=5),
        "cut": faults.cut(default_brain),
        "truncated": faults.truncated(default_brain),
        "refusal": faults.refusal(),
        "broken_arguments": lambda asked: Reply(
            calls=(faults.broken_arguments(_first_call(asked).name),)
        ),
        "unknown_tool": faults.unknown_tool(),
    }
    lasting: dict[str, Brain] = {
        "endless": lambda asked: Reply(calls=(_first_call(asked),)),
        "gullible": faults.gullible(default_brain),
    }
    brain: Brain = default_brain
    for name in fault_names:
        if name in lasting:
            brain = lasting[name]
        elif name not in steps:
            message = f"{name!r} is not one of {', '.join([*steps, *lasting])}."
            raise typer.BadParameter(message, param_hint="--fault")
    once = (steps[name] for name in fault_names if name in steps)
    return script(*once, then=faults.unreliable(brain, error_rate, seed))


def _first_call(conversation: Conversation) -> Call:
    """The call that the default brain would start the user's last question with."""
    question = (Message("user", conversation.question),)
    calls = default_brain(replace(conversation, messages=question, tool_choice="required")).calls
    return calls[0] if calls else faults.unknown_tool()


def _shell_lines(url: str) -> list[str]:
    variables = environment(url)
    if sys.platform == "win32":  # for PowerShell, where an empty value removes a variable
        variables |= dict.fromkeys(CONFLICTING_VARIABLES, "")
        quoted = {name: value.replace("'", "''") for name, value in variables.items()}
        return [f"$env:{name} = '{value}'" for name, value in quoted.items()]
    exports = [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
    return [*exports, f"unset {' '.join(CONFLICTING_VARIABLES)}"]


def _report_error(exchange: Exchange) -> None:
    """For clients that hide the body of an error."""
    if exchange.error and sys.stderr.isatty():  # a pipe that nobody reads would stall the server
        typer.echo(f"{exchange.status} {exchange.error!r}\n    {exchange.advice!r}", err=True)
