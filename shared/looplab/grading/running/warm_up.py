"""Pay once, before the fork, for what every submission of a lab would otherwise pay for.

Importing a library is half of its cost. The rest falls on its first use: lazy imports, pydantic
validators, a TLS context. A rehearsal must leave no thread running and no setting changed.
"""

import ast
import asyncio
import functools
import inspect
import logging
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2._transports.default

from looplab import models
from looplab.checks.in_process import intercept
from looplab.checks.lab import Lab
from looplab.fake_llm import FakeLLM
from looplab.grading.running.libraries import Import

ALWAYS = (
    *("looplab.display.graph", "looplab.display.timeline", "looplab.keyboard"),
    "IPython.core.magics.osm",  # %%writefile
    *("_ast_unparse", "_sha2", "_strptime"),  # the standard library imports these on first use
)
# Not the host that cases use, so a case can tell when an answer reaches for the notebook's client.
NOTEBOOK_URL = "http://notebook-llm.invalid"
QUESTION = "What is 1 + 2?"
NUMBERS = {"type": "object", "properties": {"a": {"type": "integer"}, "b": {"type": "integer"}}}

_rehearsed: set[str] = set()


def imports_of_cases(lab: Lab) -> Iterator[Import]:
    yield from ((name, []) for name in ALWAYS)
    functions = [case.function for exercise in lab.exercises.values() for case in exercise.cases]
    files = sorted({inspect.getfile(function) for function in functions})
    yield from imports_in(ast.parse(Path(file).read_bytes()) for file in files)


def imports_in(trees: Iterable[ast.AST]) -> Iterator[Import]:
    """Those at the top, and those inside a function."""
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            yield from ((alias.name, []) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module, [alias.name for alias in node.names]


def rehearse() -> None:
    """Use each library that has been imported."""
    transports: Any = httpx2._transports.default
    if not hasattr(transports.create_ssl_context, "cache_info"):
        transports.create_ssl_context = functools.cache(transports.create_ssl_context)
    root = logging.getLogger()
    level, handlers, threads = root.level, root.handlers[:], set(threading.enumerate())
    for library, rehearsal in REHEARSALS.items():
        if library in sys.modules and library not in _rehearsed:
            _rehearsed.add(library)
            # A rehearsal that a new release of its library breaks costs only time.
            with intercept(FakeLLM(), lambda: None, NOTEBOOK_URL), suppress(Exception):
                rehearsal()
    root.setLevel(level)
    root.handlers[:] = handlers
    for thread in set(threading.enumerate()) - threads:
        thread.join(5)


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def _openai() -> None:
    from openai import APIStatusError, AsyncOpenAI, OpenAI

    client: Any = OpenAI()
    tool = {"name": "add", "description": "Add two numbers.", "parameters": NUMBERS}
    messages = [{"role": "user", "content": QUESTION}]
    for tools in ([tool], []):
        chat = functools.partial(client.chat.completions.create, model=models.OPENAI)
        offered = {"tools": [{"type": "function", "function": tool}]} if tools else {}
        chat(messages=messages, **offered).choices[0].message.model_dump()
        list(chat(messages=messages, stream=True, **offered))
    client.embeddings.create(model=models.EMBEDDING, input=[QUESTION])
    async_client: Any = AsyncOpenAI()
    tools = [{"type": "function", "function": tool}]
    asyncio.run(
        async_client.chat.completions.create(model=models.OPENAI, messages=messages, tools=tools)
    )
    with suppress(APIStatusError):
        client.chat.completions.create(model=models.OPENAI, messages=[])


def _responses() -> None:
    from openai import OpenAI

    client: Any = OpenAI()
    tool = {"type": "function", "name": "add", "description": "Add.", "parameters": NUMBERS}
    messages = [{"role": "user", "content": QUESTION}]
    for offered in ({"tools": [tool]}, {}):
        client.responses.create(model=models.OPENAI, input=messages, **offered).model_dump()


def _anthropic() -> None:
    from anthropic import Anthropic, APIStatusError, AsyncAnthropic

    client: Any = Anthropic()
    tool = {"name": "add", "description": "Add two numbers.", "input_schema": NUMBERS}
    messages = [{"role": "user", "content": QUESTION}]
    for offered in ({"tools": [tool]}, {}):
        request = {"model": models.ANTHROPIC, "max_tokens": 100, "messages": messages, **offered}
        client.messages.create(**request).model_dump()
        with client.messages.stream(**request) as stream:
            stream.get_final_message()
    async_client: Any = AsyncAnthropic()
    asyncio.run(async_client.messages.create(**request))
    with suppress(APIStatusError):
        client.messages.create(**{**request, "messages": []})


def _langchain_tools() -> None:
    from langchain_core.tools import tool

    tool(add).invoke({"a": 1, "b": 2})


def _langchain() -> None:
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    agent = create_agent(ChatOpenAI(model=models.OPENAI), [add])
    question: Any = {"messages": [("user", QUESTION)]}
    agent.invoke(question)
    asyncio.run(agent.ainvoke(question))


def _mcp() -> None:
    from mcp import Client
    from mcp.server.mcpserver import MCPServer

    async def talk() -> None:
        server = MCPServer("rehearsal", log_level="WARNING")

        @server.tool()
        async def add(a: int, b: int) -> int:  # a plain function would leave an idle thread behind
            return a + b

        async with Client(server) as client:
            await client.list_tools()
            await client.call_tool("add", {"a": 1, "b": 2})

    asyncio.run(talk())


REHEARSALS: dict[str, Callable[[], None]] = {
    "openai": _openai,
    "openai.resources.responses": _responses,
    "anthropic": _anthropic,
    "langchain_core": _langchain_tools,
    "langchain.agents": _langchain,
    "mcp": _mcp,
}
