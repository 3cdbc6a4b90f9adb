"""What one kernel knows: its lab, its model, and what was said to that model."""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from looplab.fake_llm import Brain, Exchange, FakeLLM, Step
    from looplab.live.gateway import Gateway

EXCHANGES_KEPT = 1000


@dataclass
class _Session:
    lab: str | None = None
    llm: FakeLLM | None = None
    gateway: Gateway | None = None
    latest: deque[Exchange] = field(default_factory=lambda: deque(maxlen=EXCHANGES_KEPT))
    latest_is_from_an_earlier_cell: bool = False


_session = _Session()


def start(lab: str) -> None:
    """Point every SDK at this kernel's gateway, read the settings, and say which model answers."""
    _session.lab = lab
    _follow_cells()
    if _session.llm is None:
        from looplab.fake_llm import FakeLLM
        from looplab.live.gateway import Gateway

        gateway = Gateway(FakeLLM(advice=True))
        use(gateway.llm)
        _session.gateway = gateway
    if _session.gateway is not None:
        from looplab.live.banner import banner

        _session.gateway.reload()
        print(banner(_session.gateway.settings))


def use(llm: FakeLLM) -> None:
    """Adopt a fake that the caller serves, as the grader does. `start` then only notes the lab."""
    if _session.llm is not None:
        _session.llm.listeners.remove(_remember)
    _session.llm, _session.gateway = llm, None
    _session.latest.clear()
    llm.listeners.append(_remember)


def current_lab() -> str | None:
    return _session.lab


def is_live() -> bool:
    """Whether a model request made now could reach a real provider."""
    return _session.gateway is not None and _session.gateway.is_live


def exchanges() -> list[Exchange]:
    """The requests and responses of this cell, or else of the latest cell that made any."""
    return list(_session.latest)


@contextmanager
def scripted(*steps: Step, then: Brain | None = None, limit: int = 50) -> Iterator[list[Exchange]]:
    """Inside this block the fake LLM answers, even when live, with one step for each request.

    After the last step `then` takes over; by default it reports what the tools returned. Requests
    past `limit` are refused. The list that this yields fills with the block's exchanges.
    """
    from looplab.fake_llm import report_results, script

    llm = _session.llm
    if llm is None:
        raise RuntimeError("Run the lab's first cell, which calls looplab.setup, and try again.")
    made: list[Exchange] = []
    with llm.directed(script(*steps, then=then or report_results), limit=limit):
        llm.listeners.append(made.append)
        try:
            yield made
        finally:
            llm.listeners.remove(made.append)


def _remember(exchange: Exchange) -> None:
    if _session.latest_is_from_an_earlier_cell:
        _session.latest_is_from_an_earlier_cell = False
        _session.latest.clear()
    _session.latest.append(exchange)


def _before_cell(_info: object) -> None:
    _session.latest_is_from_an_earlier_cell = True


def _follow_cells() -> None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None:
        shell.events.register("pre_run_cell", _before_cell)  # a second time changes nothing
