"""Real SDK clients wired to one fake. With no TLS to set up, each case can afford its own."""

from typing import TYPE_CHECKING, Any

import httpx2

from looplab import models
from looplab.checks.in_process import URL, FakeTransport
from looplab.fake_llm import FakeLLM

if TYPE_CHECKING:
    from anthropic import Anthropic, AsyncAnthropic
    from langchain_openai import ChatOpenAI
    from openai import AsyncOpenAI, OpenAI

OPENAI: dict[str, Any] = {"api_key": "fake-key", "base_url": f"{URL}/v1"}
ANTHROPIC: dict[str, Any] = {"api_key": "fake-key", "base_url": URL}


def _http(llm: FakeLLM) -> httpx2.Client:
    return httpx2.Client(transport=FakeTransport(llm), trust_env=False)


def _async_http(llm: FakeLLM) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(transport=FakeTransport(llm), trust_env=False)


def openai(llm: FakeLLM) -> OpenAI:
    from openai import OpenAI

    return OpenAI(**OPENAI, http_client=_http(llm))


def async_openai(llm: FakeLLM) -> AsyncOpenAI:
    from openai import AsyncOpenAI

    return AsyncOpenAI(**OPENAI, http_client=_async_http(llm))


def anthropic(llm: FakeLLM) -> Anthropic:
    from anthropic import Anthropic

    return Anthropic(**ANTHROPIC, http_client=_http(llm))


def async_anthropic(llm: FakeLLM) -> AsyncAnthropic:
    from anthropic import AsyncAnthropic

    return AsyncAnthropic(**ANTHROPIC, http_client=_async_http(llm))


def chat_model(llm: FakeLLM) -> ChatOpenAI:
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(
        model=models.OPENAI,
        **OPENAI,
        http_client=_http(llm),
        http_async_client=_async_http(llm),
    )
