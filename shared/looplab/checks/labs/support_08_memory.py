"""Histories for lab 08's cases, and what an answer should make of them."""

import json
from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any

from looplab.checks import Trial
from looplab.fake_llm.conversation import Call, Json


def raised_by(function: Callable[..., Any], *args: Any) -> Exception | None:
    """The error that a case expects. A stub's, or a case's own, goes on to the runner."""
    try:
        function(*args)
    except AssertionError, NotImplementedError:
        raise
    except Exception as error:
        return error
    return None


def expect_raises(expected: Any, why: str, function: Callable[..., Any], *args: Any) -> None:
    error = raised_by(function, *args)
    instead = f"It raised {error!r}." if error else "It raised nothing."
    assert error is expected or type(error) is expected, f"{why} {instead}"


def spoken(role: str, text: str) -> Json:
    return {"role": role, "content": text}


def calling(*calls: Call) -> Json:
    written = [
        {
            "id": each.id,
            "type": "function",
            "function": {"name": each.name, "arguments": json.dumps(each.arguments)},
        }
        for each in calls
    ]
    return {"role": "assistant", "content": "", "tool_calls": written}


def tool_round(t: Trial, calls: int = 1) -> list[Json]:
    """One message of calls, and their results."""
    asked = [Call("look_up", {"play": word}, f"call_{word}") for word in t.words(calls)]
    results = [spoken("tool", t.word()) | {"tool_call_id": each.id} for each in asked]
    return [calling(*asked), *results]


def roles(messages: Iterable[Json]) -> str:
    return ", ".join("call" if m.get("tool_calls") else m["role"] for m in messages) or "nothing"


class Customer:
    """Talks to a student's `Assistant`, and keeps the history that it ought to have."""

    def __init__(self, answer: Any, t: Trial) -> None:
        self.answer, self.t = answer, t
        self.path, self.system = t.folder / f"{t.word()}.json", f"You sell {t.word()} tickets."
        self.history = [spoken("system", self.system)]
        self.story: list[str] = []
        self.handed: list[list[Json]] = []
        self.adds: list[Json] = []
        self.outcome: str | Exception = ""
        self.restart()

    def restart(self) -> None:
        self._tell("a new Assistant on the same file" if self.story else "a new Assistant")
        self.assistant = self.answer(self.path, self.system, self._take_turn)

    def ask(self, question: str = "") -> None:
        final = f"Try the {self.t.word()}."
        self._tell("ask")
        self._prepare([*tool_round(self.t), spoken("assistant", final)], final)
        question = question or f"Is {self.t.word()} on?"
        result = self.assistant.ask(question)
        self._expect_handed(question)
        assert result == final, f"`ask` should return what `take_turn` returned, not {result!r}."
        self.history += self.adds

    def ask_and_fail(self, completed: list[Json], unanswered: bool) -> None:
        question = f"Book {self.t.word()}"
        self._prepare(completed + tool_round(self.t)[:1] * unanswered, OSError("The line is dead."))
        self._tell(f"an ask whose turn fails after adding [{roles(self.adds)}]")
        why = "Let the exception from `take_turn` through."
        expect_raises(self.outcome, why, self.assistant.ask, question)
        self._expect_handed(question)
        self.history += completed

    def _prepare(self, adds: list[Json], outcome: str | Exception) -> None:
        self.adds, self.outcome, self.handed = adds, outcome, []

    def _take_turn(self, messages: list[Json]) -> str:
        self.handed.append(deepcopy(messages))
        messages.extend(deepcopy(self.adds))
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome

    def _expect_handed(self, question: str) -> None:
        self.history.append(spoken("user", question))
        assert len(self.handed) == 1, "Call `take_turn` once in each `ask`."
        (got,) = self.handed
        assert isinstance(got, list) and all(isinstance(m, dict) and "role" in m for m in got), (
            'Hand `take_turn` a list of messages, each a dictionary with a "role". '
            "`said(question)` makes one for the user."
        )
        self.t.note("Expected", roles(self.history))
        self.t.note("Handed", roles(got))
        assert roles(got).count("system") == 1, "The history should hold one system message."
        assert "call, user" not in roles(got), (
            "A call with no result is still in the history, so the API would refuse it."
        )
        assert len(got) >= len(self.history), (
            "Part of the history was lost. Add to one list, load it when the file exists, and save "
            "it after every turn, even one that fails."
        )
        assert got == self.history, (
            "`take_turn` should get the earlier messages, unchanged and once each, and then the "
            "question. It adds the replies itself."
        )
        self.t.notes.pop("Expected")
        self.t.notes.pop("Handed")

    def _tell(self, event: str) -> None:
        self.story.append(event)
        self.t.note("Tried", ", then ".join(self.story))


def make_turn(t: Trial, *rounds: int) -> list[Json]:
    """A finished turn. Each number is a round of that many calls."""
    middle = [message for calls in rounds for message in tool_round(t, calls)]
    return [spoken("user", f"Is {t.word()} on?"), *middle, spoken("assistant", t.word())]


def count(message: Json) -> int:
    return len(message["content"]) + 9 * len(message.get("tool_calls", ()))


def cost(*parts: list[Json]) -> int:
    return sum(count(message) for part in parts for message in part)


def expect_trimmed(
    answer: Any, t: Trial, system: list[Json], turns: list[list[Json]], budget: int, keep: int
) -> None:
    """The answer should return the system message and the last `keep` turns."""
    messages, expected = sum(turns, system), sum(turns[-keep:], system)
    t.notes.clear()
    t.note("Given", " ".join(f"[{roles(part)}: {cost(part)}]" for part in [system, *turns] if part))
    t.note("Budget", str(budget))
    handed = deepcopy(messages)
    got = answer(handed, budget, count)
    assert handed == messages, "Leave `messages` unchanged: it is the only full history."
    assert isinstance(got, list) and all(message in messages for message in got), (
        "Return one flat list, of messages that you were given."
    )
    t.note("Returned", f"{roles(got)} ({cost(got)} in all)")
    assert got[: len(system)] == system, "Keep the system message, and keep it first."
    rest = got[len(system) :]
    assert turns[-1][0] in rest, "Always keep the last turn, even if it does not fit."
    assert rest[0]["role"] == "user", (
        "That starts in the middle of a turn. Cut only just before a message of the user's."
    )
    assert rest == messages[-len(rest) :], (
        "Keep an unbroken run of the latest messages, in their order."
    )
    assert len(got) <= len(expected), (
        "That is over the budget. Add up `count` for every message, the system message too."
    )
    assert got == expected, "Another whole turn would fit. A total equal to the budget is allowed."
