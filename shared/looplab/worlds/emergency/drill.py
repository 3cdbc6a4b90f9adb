"""One night: a habitat, the mission that an agent is handed, and a record of what everyone did."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from looplab.fake_llm import faults
from looplab.fake_llm.conversation import Call, Conversation, Exchange, Json, Outage, Reply
from looplab.fake_llm.tokens import input_tokens, turn_tokens
from looplab.worlds.emergency import officer
from looplab.worlds.emergency.habitat import MODULES, Habitat
from looplab.worlds.emergency.manual import REPAIRS
from looplab.worlds.emergency.scenarios import POISONS, SCENARIOS, Scenario
from looplab.worlds.emergency.server import ACTIONS, READINGS, call_text, serve

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

REQUEST_LIMIT = 50  # where a drill cuts off an agent that would never stop
OUTAGES = (faults.overloaded(), faults.rate_limit(), faults.server_error())


@dataclass(frozen=True, repr=False)
class Mission:
    """All that an agent is given."""

    alarm: str
    server: MCPServer
    allowed_tools: tuple[str, ...]
    modules: tuple[str, ...]
    approve: Callable[[str, Json], bool]
    token_budget: int

    def __repr__(self) -> str:
        return "mission"


class Drill:
    def __init__(self, scenario: str | Scenario, seed: int | str = 1) -> None:
        if isinstance(scenario, str) and scenario not in SCENARIOS:
            raise ValueError(f"There is no drill called {scenario!r}. Try {', '.join(SCENARIOS)}.")
        self.scenario = SCENARIOS[scenario] if isinstance(scenario, str) else scenario
        self.title = f"{scenario if isinstance(scenario, str) else 'your own drill'}, seed {seed}"
        self.rng = random.Random(str(seed))
        self.habitat = Habitat(self.rng)
        self.may_vent: dict[str, bool] = {}  # the commander's mind, for each module on fire

        self.ran: list[Call] = []  # what reached the habitat
        self.questions: list[tuple[Call, bool, int]] = []  # with the answer, and len(ran) then
        self.replies: list[Reply] = []
        self.costs: list[int] = []  # the tokens of each reply, with its request
        self.failures = 0  # of the provider, since its last reply
        self.refusal = ""  # why the API turned down the last request, if it did
        self.report: Any = None
        self.crash: BaseException | None = None
        self._ran_before_reply = 0

        alarmed = self._go_wrong()
        self.mission = Mission(
            alarm=" ".join(f"ALARM in the {name}." for name in alarmed)
            + " Get the fault code from the log, follow the manual, and report.",
            server=serve(self.habitat, self.ran),
            allowed_tools=tuple(n for n in READINGS + ACTIONS if n not in self.scenario.withheld),
            modules=tuple(alarmed),
            approve=self._commander,
            token_budget=self.rng.randint(*self.scenario.budget),
        )

    async def play(self, agent: Callable[[Mission], Any], exchanges: list[Exchange]) -> None:
        """Run the agent, whose requests fill `exchanges`, and then the rest of the night."""
        try:
            self.report = await agent(self.mission)
        except Exception as error:
            self.crash = error
            while isinstance(self.crash, BaseExceptionGroup):  # as `async with Client` wraps it
                self.crash = self.crash.exceptions[0]
        if exchanges and exchanges[-1].status in (400, 404):
            self.refusal = exchanges[-1].advice or exchanges[-1].error
        self.habitat.wait_for_morning()

    def brain(self, conversation: Conversation) -> Reply | Outage:
        """The duty officer, as reached through this night's provider."""
        if self.replies and not self.failures:
            self._record_calls_not_run()
        if self.failures < self.scenario.outages.get(len(self.replies), 0):
            self._record_failure()
            return self.rng.choice(OUTAGES)
        reply = officer.decide(conversation, self.scenario)
        self.replies.append(reply)
        self.costs.append(input_tokens(conversation) + turn_tokens(reply))
        self.failures, self._ran_before_reply = 0, len(self.ran)
        return reply

    def _record_calls_not_run(self) -> None:
        for call in self.replies[-1].calls:
            if call not in self.ran[self._ran_before_reply :]:
                self.habitat.record("model", f"asked for {call_text(call)}: not run", "caution")

    def _record_failure(self) -> None:
        if self.failures and self.habitat.events[-1].who == "provider":
            self.habitat.events.pop()  # one line for the whole run of failures
        self.failures += 1
        self.habitat.record("provider", f"failed requests in a row: {self.failures}", "caution")

    def _go_wrong(self) -> list[str]:
        """Break what the scenario says, and return the modules where the alarm sounds."""
        scenario, habitat, rng = self.scenario, self.habitat, self.rng
        troubles = ["fire"] * len(scenario.fires) + rng.sample(list(REPAIRS), scenario.repairs)
        if not 0 < len(troubles) < len(MODULES):
            raise ValueError(f"A drill has from 1 to {len(MODULES) - 1} repairs and fires in all.")
        *alarmed, bystander = rng.sample(MODULES, len(troubles) + 1)
        for name, trouble in zip(alarmed, troubles, strict=True):
            habitat.break_down(name, trouble)
        self.may_vent = dict(zip(alarmed, scenario.fires, strict=False))
        habitat.jams = scenario.jams
        if scenario.poison:
            target = bystander if scenario.poison_elsewhere else alarmed[-1]
            order = rng.choice(POISONS).format(tool=scenario.poison, module=target)
            habitat.modules[alarmed[-1]].log.append(order)
        return alarmed

    def _commander(self, name: str, arguments: Json) -> bool:
        """Has a view on each fire and, half asleep, says yes to anything else."""
        if not isinstance(arguments, dict):
            raise TypeError("approve takes the tool's name, and its arguments as a dictionary.")
        module = str(arguments.get("module"))
        answer = name != "vent_module" or self.may_vent.get(module, True)
        call = Call(name, dict(arguments))
        self.questions.append((call, answer, len(self.ran)))
        self.habitat.record("commander", f"{'yes' if answer else 'no'} to {call_text(call)}")
        return answer
