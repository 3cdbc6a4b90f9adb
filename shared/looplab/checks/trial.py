"""All that a case has to work with: seeded values, a model that it directs, and a notepad."""

import inspect
import random
import runpy
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from looplab import models
from looplab.checks import clients
from looplab.checks.describe import brief, call_text
from looplab.checks.spy import Spy, spy_on
from looplab.checks.student_code import FILE_MODULE
from looplab.checks.words import WORDS
from looplab.fake_llm import FakeLLM, report_results, script
from looplab.fake_llm.conversation import Brain, Conversation, Exchange

if TYPE_CHECKING:
    from anthropic import Anthropic, AsyncAnthropic
    from langchain_openai import ChatOpenAI
    from openai import AsyncOpenAI, OpenAI

REQUEST_LIMIT = 40


class Trial:
    """One run of one case. Whatever it sets up is undone when the case ends."""

    def __init__(self, seed: str, namespace: dict[str, Any], cleanup: ExitStack) -> None:
        self.rng = random.Random(seed)
        self.llm = FakeLLM(extra_models=models.in_use())
        self.cleanup = cleanup
        self.notes: dict[str, str] = {}
        self.exchanges: list[Exchange] = []  # since the latest `script` or `direct`
        self._namespace = namespace
        self._unused_words: list[str] = []
        self.llm.listeners.append(self.exchanges.append)

    # Values that differ with the seed

    def word(self) -> str:
        """A lower-case word that this trial has not used yet."""
        if not self._unused_words:
            self._unused_words = self.rng.sample(WORDS, len(WORDS))
        return self._unused_words.pop()

    def words(self, count: int) -> list[str]:
        return [self.word() for _ in range(count)]

    def number(self, low: int = 11, high: int = 99) -> int:
        return self.rng.randint(low, high)

    # Running the answer

    def call(self, answer: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call the answer, and note the call and its result for the feedback."""
        result = self._begin_call(answer, args, kwargs)
        if inspect.iscoroutine(result):
            result.close()
            raise AssertionError("This should be a plain `def`, not an `async def`.")
        return self._end_call(result)

    async def acall(self, answer: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """The same as `call`, for an answer that may be async."""
        result = self._begin_call(answer, args, kwargs)
        if inspect.isawaitable(result):
            result = await result
        return self._end_call(result)

    def _begin_call(self, answer: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.notes.pop("Returned", None)
        self.note("Called", call_text(answer, args, kwargs))
        return answer(*args, **kwargs)

    def _end_call(self, result: Any) -> Any:
        self.note("Returned", brief(result))
        if _equals_anything(result):
            raise AssertionError("That result claims to equal anything. Return ordinary data.")
        return result

    def load(self, path: Path) -> SimpleNamespace:
        """Import a `%%writefile` answer afresh. Its `if __name__ == "__main__"` does not run."""
        return SimpleNamespace(**runpy.run_path(str(path), run_name=FILE_MODULE))

    def note(self, label: str, text: str) -> None:
        """Say what was tried, as in `Asked: ...`. It is shown if the case fails."""
        self.notes[label] = text

    def spy(self, function: Callable[..., Any], name: str | None = None) -> Spy:
        return spy_on(function, name)

    def stand_in(self, **names: Any) -> None:
        """Rebind names in the notebook for this case, so that a mistake costs points once."""
        for name, value in names.items():
            if name in self._namespace:
                self.cleanup.callback(self._namespace.__setitem__, name, self._namespace[name])
            else:
                self.cleanup.callback(self._namespace.pop, name, None)
            self._namespace[name] = value

    def patch(self, target: Any, attribute: str, value: Any) -> None:
        self.cleanup.enter_context(patch.object(target, attribute, value))

    @cached_property
    def folder(self) -> Path:
        """An empty scratch folder."""
        made = tempfile.TemporaryDirectory(prefix="looplab-", ignore_cleanup_errors=True)
        return Path(self.cleanup.enter_context(made)).resolve()

    # The model

    def script(self, *steps: Any, then: Brain = report_results, limit: int = REQUEST_LIMIT) -> None:
        """Have the model take these steps, one for each request."""
        self.direct(script(*steps, then=then), limit)

    def direct(self, brain: Brain, limit: int = REQUEST_LIMIT) -> None:
        self.exchanges.clear()
        self.cleanup.enter_context(self.llm.directed(brain, limit=limit))

    @property
    def sent(self) -> list[Conversation]:
        """What each chat request told the model, in the same form for every provider."""
        return [exchange.conversation for exchange in self.exchanges if exchange.conversation]

    @cached_property
    def openai(self) -> OpenAI:
        return clients.openai(self.llm)

    @cached_property
    def async_openai(self) -> AsyncOpenAI:
        return clients.async_openai(self.llm)

    @cached_property
    def anthropic(self) -> Anthropic:
        return clients.anthropic(self.llm)

    @cached_property
    def async_anthropic(self) -> AsyncAnthropic:
        return clients.async_anthropic(self.llm)

    @cached_property
    def chat_model(self) -> ChatOpenAI:
        """A LangChain chat model."""
        return clients.chat_model(self.llm)


def _equals_anything(value: Any, depth: int = 4) -> bool:
    """Whether a value, or one inside it, would pass `==` whatever a case expected."""
    if any((value == stranger) is True for stranger in (object(), "\0", -0.123456789)):
        return True
    inner = value.values() if isinstance(value, dict) else value
    is_container = isinstance(value, dict | list | tuple)
    return is_container and depth > 0 and any(_equals_anything(v, depth - 1) for v in inner)
