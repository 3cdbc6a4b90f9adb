"""Hand an SDK's requests straight to a fake LLM, with no socket in between.

It is quicker than a server, and a request that never leaves the process cannot cost money.
"""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx2

from looplab.checks.swap import swapped
from looplab.fake_llm import FakeLLM, environment

HOST = "fake-llm.invalid"  # a reserved name: no real host can have it
URL = f"http://{HOST}"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
MODEL_PATHS = ("/completions", "/responses", "/v1/messages", "/embeddings", "/count_tokens")


class _Body(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, chunks: list[bytes], cut: bool) -> None:
        self.chunks, self.cut = chunks, cut

    def __iter__(self) -> Iterator[bytes]:
        yield from self.chunks
        if self.cut:
            raise httpx2.RemoteProtocolError(
                "peer closed connection without sending complete message body"
            )

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for chunk in self:
            yield chunk


class FakeTransport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(self, llm: FakeLLM) -> None:
        self.llm = llm

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        response, delay = self._answer(request, request.read())
        if delay:
            time.sleep(delay)
        return response

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        response, delay = self._answer(request, await request.aread())
        await asyncio.sleep(delay)  # even at 0, other tasks get a turn, as on a real network
        return response

    def _answer(self, request: httpx2.Request, body: bytes) -> tuple[httpx2.Response, float]:
        path = request.url.raw_path.decode("ascii")
        reply = self.llm.handle(request.method, path, dict(request.headers), body)
        patience = request.extensions.get("timeout", {}).get("read")
        if patience is not None and reply.delay > patience:
            raise httpx2.ReadTimeout("timed out", request=request)  # no need to sit it out
        stream = _Body(reply.chunks, reply.cut)
        return httpx2.Response(reply.status, headers=reply.headers, stream=stream), reply.delay


@contextmanager
def intercept(llm: FakeLLM, on_stray: Callable[[], None], url: str = URL) -> Iterator[None]:
    """Point new clients at `llm`. Refuse a request for any other model or outside host."""
    fake = FakeTransport(llm)
    fake_host = urlsplit(url).hostname
    send = httpx2.HTTPTransport.handle_request
    send_async = httpx2.AsyncHTTPTransport.handle_async_request

    def refusal(request: httpx2.Request) -> httpx2.Response | None:
        if request.url.host in LOOPBACK and not request.url.path.endswith(MODEL_PATHS):
            return None
        on_stray()
        return httpx2.Response(400, json={"error": {"message": "Not sent: a check is running."}})

    def route(transport: httpx2.HTTPTransport, request: httpx2.Request) -> httpx2.Response:
        if request.url.host == fake_host:
            return fake.handle_request(request)
        return refusal(request) or send(transport, request)

    async def route_async(
        transport: httpx2.AsyncHTTPTransport, request: httpx2.Request
    ) -> httpx2.Response:
        if request.url.host == fake_host:
            return await fake.handle_async_request(request)
        return refusal(request) or await send_async(transport, request)

    with (
        swapped(httpx2.HTTPTransport, "handle_request", route),
        swapped(httpx2.AsyncHTTPTransport, "handle_async_request", route_async),
        _variables(environment(url)),
    ):
        yield


@contextmanager
def _variables(values: dict[str, str]) -> Iterator[None]:
    # patch.dict would empty and refill the whole environment, under the feet of other threads.
    before = _exchange(values)
    try:
        yield
    finally:
        _exchange(before)


def _exchange(values: Mapping[str, str | None]) -> dict[str, str | None]:
    """Set or unset variables, and return what they were."""
    before = {name: os.environ.get(name) for name in values}
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        elif value != before[name]:
            os.environ[name] = value
    return before
