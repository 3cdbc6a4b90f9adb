"""Agents, a clock and a slow model for the cases of lab 13."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from looplab import models
from looplab.checks import Trial
from looplab.checks.describe import brief
from looplab.fake_llm import call
from looplab.fake_llm.conversation import Call, Conversation, Json


@dataclass
class Agent:
    name: str
    description: str = field(repr=False)
    instructions: str = field(repr=False)
    tools: list[Any] = field(repr=False)


def named(function: Any, name: str) -> Any:
    function.__name__ = name
    return function


def new_agent(t: Trial) -> Agent:
    """An agent with one tool, `look_up_<name>`, which takes no arguments."""
    name, finding = t.words(2)

    async def look_up() -> str:
        """Look something up."""
        return f"Note on the {finding}"

    tools = [named(look_up, f"look_up_{name}")]
    return Agent(name, f"Knows about the {name}.", f"You run the {name} desk.", tools)


def model_of(t: Trial) -> Any:
    """The lab's `ask`, for this trial's model."""

    def describe(tool: Any) -> Json:
        properties = {name: {"type": "string"} for name in inspect.signature(tool).parameters}
        parameters = {"type": "object", "properties": properties}
        return {"type": "function", "function": {"name": tool.__name__, "parameters": parameters}}

    async def ask(messages: Any, tools: Any) -> Any:
        offer: Json = {"tools": [describe(tool) for tool in tools]} if tools else {}
        create = t.async_openai.chat.completions.create
        return (await create(model=models.OPENAI, messages=messages, **offer)).choices[0].message

    async def stray(*_: object, **__: object) -> None:
        raise AssertionError("Use the `ask` that is passed in, not the notebook's `ask_model`.")

    t.stand_in(ask_model=stray)
    return ask


def tool_names(sent: Conversation) -> list[str]:
    return sorted(tool.name for tool in sent.tools)


def expect_async(function: Any, what: str) -> None:
    assert not inspect.iscoroutine(function), f"Return {what} itself, without calling it."
    assert inspect.iscoroutinefunction(function), f"Return {what}, defined with `async def`."


class Visit:
    """Three agents, and a visitor who is talking to one of them."""

    def __init__(self, t: Trial) -> None:
        self.t, self.agents = t, [new_agent(t) for _ in range(3)]
        self.team = t.rng.sample(self.agents, 3)
        self.question, self.final = f"I have lost my {t.word()}.", f"Try the {t.word()}."
        self.history: list[Json] = [{"role": "user", "content": self.question}]

    def transfer(self, to: int) -> Call:
        return call(f"transfer_to_{self.agents[to].name}")

    async def talk(self, answer: Any, **options: int) -> tuple[Any, Any]:
        ask, first = model_of(self.t), self.agents[0]
        result = await self.t.acall(answer, ask, self.team, first, self.history, **options)
        assert isinstance(result, tuple | list) and len(result) == 2, (
            "Return a pair: the text, and the agent that is in charge at the end."
        )
        assert len(self.team) == 3 and all(len(agent.tools) == 1 for agent in self.agents), (
            "Leave the team and its agents as they are. Pass the transfers as `extra_tools`."
        )
        return result[0], result[1]

    async def expect(self, answer: Any, steps: list[Any], speakers: list[int], **cap: int) -> None:
        """Play the steps and a final answer. `speakers` says whose turn each request is."""
        self.t.script(*steps, self.final)
        try:
            text, in_charge = await self.talk(answer, **cap)
        finally:  # a step by the wrong agent crashes on a missing tool, so name that cause first
            for number, (sent, who) in enumerate(zip(self.t.sent, speakers, strict=False), 1):
                self._expect_turn(sent, self.agents[who], number)
        assert text == self.final, (
            f"Go on until a reply has no tool calls, and return its text, {self.final!r}."
        )
        self.expect_in_charge(in_charge, speakers[-1])
        assert len(self.history) == 2 * len(speakers), (
            "Every turn should be added to the `history` that is passed in, ready for the "
            "visitor's next question. Give `step` that list, not a copy."
        )

    def expect_in_charge(self, returned: Any, who: int) -> None:
        assert returned == self.agents[who], (
            f"The agent in charge at the end is {self.agents[who].name}. Return that `Agent`, "
            f"unchanged, not {brief(returned)}."
        )

    def _expect_turn(self, sent: Conversation, agent: Agent, number: int) -> None:
        assert sent.system == agent.instructions, (
            f"Request {number} should be made by {agent.name}, but its system prompt was "
            f"{sent.system!r}. A transfer changes who is in charge, and no other tool does."
        )
        others = [f"transfer_to_{other.name}" for other in self.agents if other is not agent]
        expected = sorted([f"look_up_{agent.name}", *others])
        assert tool_names(sent) == expected, (
            f"In request {number}, offer {agent.name} its own tools and a transfer to each of "
            f"the others: {expected}. It was offered {tool_names(sent)}."
        )
        assert sent.question == self.question, (
            "After a handoff the new agent must see the whole history, with the visitor's words."
        )


async def settle() -> None:
    """Let every task run until it is waiting for something."""
    for _ in range(60):
        await asyncio.sleep(0)


class Clock:
    """Takes over the event loop's time, so that a slow machine cannot change a result."""

    def __init__(self, t: Trial) -> None:
        self.now = 0.0
        t.patch(asyncio.get_running_loop(), "time", lambda: self.now)

    async def run(self, work: Coroutine[Any, Any, Any], seconds: int, overdue: str) -> Any:
        task = asyncio.ensure_future(work)
        for _ in range(seconds + 1):
            await settle()
            if task.done():
                return task.result()
            self.now += 1
        raise AssertionError(overdue)


def _order_sets_of_tasks() -> None:
    """`asyncio.wait` returns sets. Their order would be luck, and so might an answer's score."""
    numbers = count()

    class Task(asyncio.Task[Any]):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            self.number = next(numbers)
            super().__init__(*args, **kwargs)

        def __hash__(self) -> int:
            return 2**20 - 1 - self.number  # the newest first

    def make_task(loop: asyncio.AbstractEventLoop, work: Any, **options: Any) -> Task:
        return Task(work, loop=loop, **options)

    asyncio.get_running_loop().set_task_factory(make_task)


class Desks:
    """Specialists that take seconds on a `Clock`, and a record of what became of them."""

    def __init__(self, t: Trial) -> None:
        self.t, self.clock = t, Clock(t)
        self.jobs: list[tuple[Callable[[str], Any], str]] = []
        self.asked: list[str] = []
        self.errors: list[Exception] = []
        self.takes: dict[str, int] = {}  # for each request
        self.working = self.most_at_once = 0
        _order_sets_of_tasks()

    def add(self, takes: int = 0, error: Exception | None = None) -> str:
        """Add a job for a new specialist, whose name is returned."""

        async def specialist(request: str) -> str:
            self.asked.append(request)
            self.working += 1
            self.most_at_once = max(self.most_at_once, self.working)
            try:
                await asyncio.sleep(self.takes.get(str(request), takes))
            finally:
                self.working -= 1
            if error:
                self.errors.append(error)
                raise error
            return f"Report on {request}"

        name = f"ask_{self.t.word()}"
        self.jobs.append((named(specialist, name), f"the {self.t.word()}"))
        return name

    def add_for_the_same_specialist(self, takes: int) -> None:
        request = self.t.word()
        self.takes[request] = takes
        self.jobs.append((self.jobs[-1][0], request))

    async def consult(self, answer: Any, seconds: int) -> list[str]:
        try:
            reports = await self.clock.run(
                self.t.acall(answer, list(self.jobs), seconds),
                seconds + 1,
                f"`consult_all` was still waiting when its {seconds} seconds were up. Give each "
                "job a time limit of `seconds`, and start them all together.",
            )
        except Exception as error:
            assert error not in self.errors and not isinstance(error, TimeoutError), (
                f"One job's {type(error).__name__} escaped, and every report was lost with it. "
                "Catch it for each job, inside what you gather."
            )
            assert "unhashable type: 'list'" not in str(error), (
                "`gather` was given a list. Spread it into separate arguments with a `*`."
            )
            raise
        assert isinstance(reports, list) and len(reports) == len(self.jobs), (
            f"Return a list with one report for each of the {len(self.jobs)} jobs."
        )
        for report in reports:
            assert not inspect.isawaitable(report), "A report is unfinished work. `await` it."
            assert isinstance(report, str), (
                f"Every report has to be text, for the model to read. One is {report!r}."
            )
        assert sorted(self.asked) == sorted(request for _, request in self.jobs), (
            "Call each job's tool exactly once, with that job's request."
        )
        return reports

    def expect_reports(self, reports: list[str], *places: int, why: str) -> None:
        for place in places:
            expected = f"Report on {self.jobs[place][1]}"
            assert reports[place] == expected, (
                f"The text for `jobs[{place}]` should be {expected!r}. {why}"
            )


class OutOfBudget(Exception):
    pass


class Provider:
    """A model that keeps its callers waiting until `open` is set, and a budget to guard it."""

    def __init__(self, answer: Any, t: Trial, requests: int) -> None:
        t.stand_in(OutOfBudget=OutOfBudget)
        t.note("Budget", f"SharedBudget({requests})")
        self.t, self.budget = t, answer(requests)
        self.open, self.received = asyncio.Event(), 0
        self.error: Exception | None = None

    def guarded(self, **options: int) -> Any:
        async def ask(messages: Any, tools: Any) -> Any:
            self.received += 1
            await self.open.wait()
            if self.error:
                raise self.error
            return messages, tools

        guarded = self.budget.guard(ask, **options)
        expect_async(guarded, "the guarded function")
        return guarded

    async def allowed(self, guarded: Any, tries: int) -> int:
        """How many of these requests, made one after another, get through."""
        self.open.set()
        before = self.received
        for _ in range(tries):
            request: tuple[list[Json], list[Any]] = [{"role": "user", "content": self.t.word()}], []
            so_far = self.received
            try:
                reply = await guarded(*request)
            except OutOfBudget:
                assert self.received == so_far, "A refused request must not reach the model."
            else:
                assert reply == request, (
                    "Return the reply from `await ask(messages, tools)`, or raise `OutOfBudget`."
                )
        return self.received - before

    def expect_left(self, left: int) -> None:
        assert self.budget.left == left, (
            f"`left` should now be {left}, not {self.budget.left}. A request that is sent costs "
            "one, and one that is refused costs nothing."
        )
