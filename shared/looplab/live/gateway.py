"""The one loopback server that a kernel's SDK clients talk to.

Clients hold a random token in place of a key. For each request the gateway chooses the fake or a
real provider, so a client that was made before the switch changed follows it too.
"""

import os
import secrets
from pathlib import Path
from typing import Any

from looplab import models, settings
from looplab.fake_llm import FakeLLM, Server, asgi_app, environment
from looplab.fake_llm.routes import find_route
from looplab.live.environ import Environment
lazy from looplab.live.relay import Relay


class Gateway:
    """An ASGI app, and the server that runs it until the process ends."""

    def __init__(self, llm: FakeLLM) -> None:
        self.llm = llm
        self.settings = settings.Settings()
        self._fake = asgi_app(llm)
        self._relay: Relay | None = None
        self._token = f"looplab-{secrets.token_urlsafe(24)}"
        self._environment = Environment()
        self._fake_is_forced = False
        self._server = Server(self)
        self._server.start()

    @property
    def is_live(self) -> bool:
        return bool(self.settings.providers) and not self.llm.is_directed

    def reload(self) -> None:
        """Read the settings again. If they are faulty, every client is left on the fake."""
        self._apply(settings.Settings())
        self._fake_is_forced |= settings.fake_is_forced(os.environ)
        if not self._fake_is_forced:
            self._apply(settings.load(self._environment.as_the_user_set_it(), Path.cwd()))

    def _apply(self, chosen: settings.Settings) -> None:
        variables = environment(self._server.url, self._token)
        if chosen.azure_api_version:
            variables["OPENAI_API_VERSION"] = chosen.azure_api_version
        self._environment.redirect(variables)
        models.choose(chosen.model_ids)
        self.llm.extra_models = models.in_use()
        if chosen.providers and self._relay is None:
            self._relay = Relay(self._token, self.llm.record)
        self.settings = chosen

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        provider = None
        if scope["type"] == "http" and self.is_live:
            route = find_route(scope["path"], b"anthropic-version" in dict(scope["headers"]))
            provider = self.settings.provider_for(route.provider)
        if provider and self._relay:
            await self._relay.forward(provider, scope, receive, send)
        else:
            await self._fake(scope, receive, send)
