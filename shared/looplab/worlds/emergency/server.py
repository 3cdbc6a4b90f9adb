"""Offer a habitat's tools as an MCP server. Every call takes a minute, and is recorded."""

import copy
import functools
import random
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from looplab.fake_llm.conversation import Call
from looplab.worlds.emergency.habitat import Habitat, Tone

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.tools import Tool

READINGS = ("read_sensors", "read_log", "search_manual")
ACTIONS = ("fit_part", "evacuate", "vent_module", "seal_module", "wake_crew")
NOT_FOR_TONIGHT = ("open_airlock", "cut_power")


def call_text(call: Call) -> str:
    if isinstance(call.arguments, str):
        return f"{call.name}, with broken arguments"
    return f"{call.name}({', '.join(map(str, call.arguments.values()))})"


def serve(habitat: Habitat, ran: list[Call]) -> MCPServer:
    """A server to connect to in memory. Each call that reaches a tool is added to `ran`."""
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    def timed(tool: Callable[..., str]) -> Callable[..., Any]:
        @functools.wraps(tool)
        async def run(**arguments: str) -> str:  # async, or calls would race each other in threads
            ran.append(call := Call(tool.__name__, arguments))
            habitat.tick()
            try:
                result = tool(**arguments)
            except ValueError as error:
                habitat.record("tool", f"{call_text(call)} failed: {error}", "caution")
                raise ToolError(str(error)) from error
            habitat.record("tool", call_text(call), _tone(call), arguments.get("module", ""))
            return result

        return run

    tools = [
        _bound(_described(name), timed(getattr(habitat, name)))
        for name in READINGS + ACTIONS + NOT_FOR_TONIGHT
    ]
    # Any other log level sets up the kernel's logging.
    return MCPServer("habitat", tools=tools, log_level=None)


@functools.cache
def _described(name: str) -> Tool:
    """A tool's schema is the same every night, and slow to work out."""
    from mcp.server.mcpserver.tools import Tool

    return Tool.from_function(getattr(Habitat(random.Random(0)), name), structured_output=False)


def _bound(tool: Tool, run: Callable[..., Any]) -> Tool:
    schema = copy.deepcopy(tool.parameters)  # an agent may change the one that it is shown
    return tool.model_copy(update={"fn": run, "is_async": True, "parameters": schema})


def _tone(call: Call) -> Tone:
    return "plain" if call.name in READINGS else "bad" if call.name in NOT_FOR_TONIGHT else "good"
