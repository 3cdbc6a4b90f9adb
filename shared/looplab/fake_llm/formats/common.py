"""What the formats share: the request, and ways to read JSON that may be of any shape."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from looplab.fake_llm.catalog import Model
from looplab.fake_llm.conversation import Call, Json, Message, Tool
from looplab.fake_llm.tokens import compact_json

SHORTEN_ADVICE = "Send less: drop or summarise old turns, and shorten long tool results."
ROLES = {"system": "system", "developer": "system", "assistant": "assistant", "tool": "tool"}


@dataclass(frozen=True)
class Request:
    body: Json
    model_name: str = ""  # on Azure, the deployment
    model: Model = Model()
    version: str = ""  # the anthropic-version header
    earlier: Sequence[Json] = ()  # the items that previous_response_id stands for


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


_decode = json.JSONDecoder(parse_constant=_no_constant).decode


def parse_json(text: str) -> Any:
    """The JSON value, or the text itself if it is not JSON."""
    try:
        return _decode(text)
    except ValueError, RecursionError:
        return text


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[Json]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def as_text(value: Any) -> str:
    """A string as it is, the text of a list of parts, and anything else as JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(p, dict) and "type" in p for p in value):
        texts = (part.get("text") or part.get("refusal") for part in value)
        return "\n".join(text for text in texts if isinstance(text, str))
    return "" if value is None else compact_json(value)


def as_count(value: Any) -> int | None:
    return value if isinstance(value, int) else None


def as_strings(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(map(as_text, as_list(value)))


def read_message(item: Json, calls: tuple[Call, ...] = ()) -> Message:
    role: Any = ROLES.get(as_text(item.get("role")), "user")
    text = as_text(item.get("content")) or as_text(item.get("refusal"))
    return Message(role, text, calls, as_text(item.get("tool_call_id")) if role == "tool" else "")


def read_call(name: Any, arguments: Any, call_id: Any) -> Call:
    parsed = parse_json(arguments) if isinstance(arguments, str) else arguments
    arguments = parsed if isinstance(parsed, dict) else as_text(arguments)
    return Call(as_text(name), arguments, as_text(call_id))


def read_schema(schema: Any) -> Json:
    """Without the nulls at its top, which Anthropic allows for `properties` and `required`."""
    return {keyword: value for keyword, value in as_object(schema).items() if value is not None}


def read_tools(tools: Any) -> tuple[Tool, ...]:
    """Tools in any format's shape, so that one sent in the wrong shape can still be shown."""
    return tuple(
        Tool(
            as_text(tool.get("name")),
            as_text(tool.get("description")),
            read_schema(tool.get("parameters") or tool.get("input_schema")),
        )
        for tool in (as_object(entry.get("function")) or entry for entry in objects(tools))
    )


def words(text: str) -> list[str]:
    """Text in the pieces that a stream sends."""
    return re.findall(r"\s*\S{1,12}|\s+", text)


def fragments(arguments: str) -> list[str]:
    """A call's arguments in two or more pieces, none of which is the whole JSON."""
    size = max(1, min(8, len(arguments) // 2))
    return [arguments[start : start + size] for start in range(0, len(arguments), size)]
