"""Real streams for lab 08's cases, from a provider that sometimes fails."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

from looplab import models
from looplab.checks import Trial
from looplab.checks.labs.support_08_memory import calling, raised_by, roles, spoken
from looplab.fake_llm import call
from looplab.fake_llm.conversation import Call, Conversation, Json, Reply

HELLO: Any = [spoken("user", "Hello")]


def open_stream(t: Trial, step: Any, **options: Any) -> Any:
    t.script(step)
    create = t.openai.with_options(max_retries=0).chat.completions.create
    return create(model=models.OPENAI, messages=HELLO, stream=True, **options)


def two_calls(t: Trial) -> tuple[Call, ...]:
    return tuple(
        Call(name, {"play": t.word(), "seats": t.number()}, f"call_{t.word()}")
        for name in ("hold_seats", "book_seats")
    )


def expect_assembled(answer: Any, stream: Iterable[Any], reply: Reply) -> None:
    shown: list[str] = []
    arrived: list[str] = []

    def watched() -> Iterator[Any]:
        for chunk in stream:
            arrived.extend(choice.delta.content or "" for choice in chunk.choices)
            yield chunk
            assert all(isinstance(piece, str) for piece in shown), (
                "`show` was given something that is not text. A delta's `content` can be `None`."
            )
            assert "".join(shown) == "".join(arrived), (
                "Pass each new piece of text to `show`, once, before you read the next chunk."
            )

    message = answer(watched(), shown.append)
    assert isinstance(message, dict) and message.get("role") == "assistant", (
        f'Return a dictionary whose "role" is "assistant", not {message!r}.'
    )
    assert (message.get("content") or "") == reply.text, (
        f'"content" should be {reply.text!r}, not {message.get("content")!r}.'
    )
    if not reply.calls:
        assert "tool_calls" not in message, (
            'With no calls, leave "tool_calls" out. The API refuses an empty list.'
        )
        return
    got = message.get("tool_calls")
    assert isinstance(got, list) and len(got) == len(reply.calls), (
        f'"tool_calls" should be a list of {len(reply.calls)}, one for each `index`, not {got!r}.'
    )
    for written, expected in zip(got, reply.calls, strict=True):
        _expect_call(written, expected)


def _expect_call(written: Any, expected: Call) -> None:
    assert isinstance(written, dict) and written.get("type") == "function", (
        f"Each call is a dictionary in the shape that the exercise shows, not {written!r}."
    )
    function = written.get("function", {})
    assert (written.get("id"), function.get("name")) == (expected.id, expected.name), (
        f"Expected {expected.name} with the id {expected.id}, and got {written!r}. The id and the "
        "name come only with a call's first part."
    )
    arguments = function.get("arguments")
    assert isinstance(arguments, str) and "".join(arguments.split()) == json.dumps(
        expected.arguments, separators=(",", ":")
    ), (
        f"The arguments of {expected.name} came out as {arguments!r}. Join all the scraps that "
        "have its `index`, and leave them as a string."
    )


class Waits:
    """A `sleep` that only takes notes."""

    def __init__(self, t: Trial) -> None:
        self.t = t
        self.seconds: list[float] = []
        t.stand_in(time=SimpleNamespace(**vars(time) | {"sleep": self._real_sleep}))

    def sleep(self, seconds: float) -> None:
        self.seconds.append(seconds)
        self.t.note("Waited", str(self.seconds))

    def expect(self, seconds: list[int], why: str) -> None:
        assert self.seconds == seconds, f"The waits should be {seconds}, not {self.seconds}. {why}"

    def _real_sleep(self, seconds: float) -> None:
        raise AssertionError("Wait with the `sleep` that is passed in, not with `time.sleep`.")


def asking(t: Trial, *steps: Any) -> Callable[[], str]:
    """An `attempt` that makes one real streamed request, and meets these steps in turn."""
    t.script(*steps)
    create = t.openai.with_options(max_retries=0, timeout=5).chat.completions.create

    def attempt() -> str:
        stream = create(model=models.OPENAI, messages=HELLO, stream=True)
        return "".join(chunk.choices[0].delta.content or "" for chunk in stream)

    return attempt


def _sleep_unless_sdk(sleep: Callable[[float], None], seconds: float) -> None:
    """The SDK's own retries show in the count of requests, so its pauses need not be sat out."""
    if not sys._getframe(1).f_globals.get("__name__", "").startswith("openai."):
        sleep(seconds)


class Booking:
    """One booking for `steady_turn` to make, and stand-ins for the earlier exercises."""

    def __init__(self, answer: Any, t: Trial) -> None:
        self.answer, self.t = answer, t
        self.play, self.final = t.word(), f"Booked. Enjoy the {t.word()}!"
        self.messages = [spoken("user", f"Book {self.play}")]
        self.trouble: Exception | None = None
        self.booked: list[str] = []
        self.shown: list[str] = []
        self.waits = Waits(t)
        t.patch(time, "sleep", partial(_sleep_unless_sdk, time.sleep))
        t.stand_in(assemble=self._canned_assemble, with_retries=self._canned_retries)

    def book(self, play: str) -> str:
        """Book a seat."""
        self.booked.append(play)
        if self.trouble:
            raise self.trouble
        return f"Booked {play}."

    def clerk(self, conversation: Conversation) -> Any:
        """A model that books unless the history shows a booking."""
        return self.final if conversation.results else call("book", play=self.play)

    def run(self, *steps: Any) -> Any:
        t = self.t
        t.script(*steps, then=self.clerk)
        tools, show = [self.book], self.shown.append
        return self.answer(t.openai, models.OPENAI, self.messages, tools, show, self.waits.sleep)

    def expect_booked_once(self, history: str) -> None:
        assert len(self.booked) == 1, (
            f"The tool ran {len(self.booked)} times, not once. Retry the request to the model, "
            "and nothing more."
        )
        assert roles(self.messages) == history, (
            f"`messages` should hold [{history}], not [{roles(self.messages)}]. Let `run_loop` add "
            "to the real list as it goes."
        )

    def expect_success(self, *steps: Any) -> None:
        from openai import APIConnectionError, InternalServerError, RateLimitError

        try:
            result = self.run(*steps)
        except (APIConnectionError, InternalServerError, RateLimitError) as error:
            raise AssertionError(
                f"{type(error).__name__} got through. Each request needs four tries of its own, "
                "and a try includes reading the stream."
            ) from error
        self.expect_booked_once("user, call, tool, assistant")
        assert result == self.final, f"Return the final text, {self.final!r}, not {result!r}."
        assert "".join(self.shown).endswith(self.final), "Stream the text to `show`."

    def _canned_assemble(self, stream: Any, show: Any) -> Json:
        assert self.t.exchanges and self.t.exchanges[-1].request.get("stream"), (
            "`assemble` needs a stream. Pass `stream=True` to `create`."
        )
        list(stream)
        reply = self.t.exchanges[-1].reply or Reply()
        show(reply.text)
        return calling(*reply.calls) if reply.calls else spoken("assistant", reply.text)

    def _canned_retries(self, attempt: Any, sleep: Any, tries: int = 4) -> Any:
        assert callable(attempt), "Give `with_retries` a function to call, not the result of one."
        results: list[Any] = []
        while tries > 1 and raised_by(lambda: results.append(attempt())):
            tries -= 1
            sleep(1)
        return results[0] if results else attempt()
