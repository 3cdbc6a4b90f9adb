"""Reads what a tool returned: whether it failed, and the values in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import Any

from looplab.fake_llm.brain.mentions import find_mentions, parse_json
from looplab.fake_llm.brain.words import clip
from looplab.fake_llm.conversation import Call, Json, Message

FAILURE = re.compile(
    r"(?i)\W{0,3}(?:\w*(?:error|exception)\b(?! (?:rate|count|log))|traceback|fail(?:ed|ure)\b"
    r"|invalid|unknown|denied|refused|rejected|declined|blocked|cannot|can't|could not|unable"
    r"|no such|not (?:found|allowed|approved)|timed out|an error|tool (?:call )?(?:error|limit)"
    r"|(?:\w+ ){1,3}(?:failed|rejected|denied|declined|refused)\b)"
)
FLOAT_NOISE = re.compile(r"(?<![\d.])\d{1,9}\.\d{0,8}(?:0{7,16}|9{7,16})\d{1,2}\b")
CHOICES = re.compile(
    r"(?i)(?:one of|choose from|did you mean|should be|try|"
    r"\b(?:valid|available|known|allowed|options|choices)\b[\w ]{0,30}?(?::| are\b| is\b)):? (.+)"
)


@dataclass(frozen=True)
class Result:
    call: Call
    text: str
    failed: bool

    @classmethod
    def of(cls, call: Call, message: Message) -> Result:
        text = clip(message.text).strip()
        data = parse_json(text)
        reported = isinstance(data, dict) and (data.get("error") or data.get("status") == "error")
        return cls(call, text, message.is_error or bool(reported or FAILURE.match(text)))

    @property
    def arguments(self) -> Json:
        return self.call.arguments if isinstance(self.call.arguments, dict) else {}

    @property
    def fields(self) -> list[tuple[str, Any]]:
        """Every key and plain value of a JSON result, however deep."""
        return list(islice(_leaves("", parse_json(self.text)), 200))

    @property
    def plain(self) -> str:
        """The result as a person would pass it on: no JSON, and 133.8 for 133.79999999999998."""
        return FLOAT_NOISE.sub(lambda match: str(round(float(match[0]), 10)), self._without_json())

    def _without_json(self) -> str:
        fields = self.fields
        if len(fields) == 1 and fields[0][0] in ("", "result", "output", "text", "error"):
            return str(fields[0][1])
        shown = [
            f"{key.replace('_', ' ')}: {value}" if key else str(value) for key, value in fields
        ]
        return ", ".join(shown) if 0 < len(fields) < 200 else self.text

    @property
    def number(self) -> int | float | None:
        """The number that the result is about: not one that it only repeats from the call."""
        text = self.plain.rpartition("=")[2]
        numbers = [m.value for m in find_mentions(text[:500]) if m.kind == "number"]
        asked = [m.value for m in find_mentions(" ".join(map(str, self.arguments.values()))[:500])]
        return next((n for n in numbers if n not in asked), numbers[-1] if numbers else None)

    def handle(self, kind: str) -> Any:
        """What a look-up found, to be passed on: an id in the result, or all of a short one."""
        kinds = ("id", "number") if kind in ("id", "number") else ("id",)
        found = [value for key, value in self.fields if key == "id"]
        mentions = [m for m in find_mentions(self.plain[:500]) if m.kind in kinds]
        found += [m.value for m in mentions if m.value not in self.arguments.values()]
        is_short = kind != "number" and not self.fields and 0 < len(self.text.split()) < 3
        return next(iter(found), self.text if is_short else None)

    def corrected(self) -> Call | None:
        """The call again, where the error lists valid choices and one is near to what was sent."""
        if not (listed := CHOICES.search(self.plain[:2000])):
            return None
        pieces = re.split(r",|\bor\b|\band\b", re.split(r"\. | \[type", listed[1])[0])
        choices = {c.lower(): c for piece in pieces if (c := piece.strip(" '\"`[](){}.?"))}
        for name, sent in self.arguments.items():
            if not isinstance(sent, str) or sent in choices.values() or len(sent) > 100:
                continue
            if near := get_close_matches(sent.lower(), choices, n=1):
                return Call(self.call.name, self.arguments | {name: choices[near[0]]})
        return None


def _leaves(key: str, data: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict) and data.get("type") == "text":  # a content block
        yield key, data.get("text", "")
    elif isinstance(data, dict | list) and depth < 8:
        for name, item in data.items() if isinstance(data, dict) else ((key, i) for i in data):
            yield from _leaves(name, item, depth + 1)
    elif data is not None:
        yield key, data
