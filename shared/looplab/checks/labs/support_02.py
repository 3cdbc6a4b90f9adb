"""Agents for lab 02's checks to hand to a student's code."""

import inspect
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from looplab.checks import Trial
from looplab.checks.explain import is_stub
from looplab.checks.student_code import student_traceback
from looplab.worlds.arithmetic import as_number, next_operation, substitute

NAMES = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
HONEST: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}

# A student's test puts the same few problems to every suspect.
_substitute = lru_cache(maxsize=1024, typed=True)(substitute)


def spied_tools(t: Trial) -> dict[str, Any]:
    def tool(symbol: str) -> Any:
        return t.spy(lambda a, b: HONEST[symbol](a, b), NAMES[symbol])

    return {name: tool(symbol) for symbol, name in NAMES.items()}


class CannedAgent:
    """Plays back a chain of additions. With a `failure`, the last of them raises it."""

    def __init__(self, t: Trial, length: int, failure: Exception | None = None) -> None:
        self.failure = failure
        self.trace: list[Any] = []
        self.acted = 0
        numbers = [t.number() for _ in range(length + 1)]
        self.totals = [sum(numbers[: i + 1]) for i in range(length + 1)]
        self.stages = [
            " + ".join(map(str, [total, *numbers[i + 1 :]])) for i, total in enumerate(self.totals)
        ]
        self.decisions: list[dict[str, Any]] = [
            {"thought": f"Next I add {b}.", "tool": "add", "args": {"a": a, "b": b}}
            for a, b in zip(self.totals, numbers[1:], strict=False)
        ] + [{"thought": "That is all.", "answer": self.totals[-1]}]

    def think(self, expression: str) -> dict[str, Any]:
        assert expression == self.stages[self.acted], (
            f"The agent was asked to think about {expression!r}, but the problem now stands at "
            f"{self.stages[self.acted]!r}. Go on with the expression that `observe` returns."
        )
        return self.decisions[self.acted]

    def act(self, decision: dict[str, Any]) -> int:
        assert "tool" in decision, "That decision holds the answer, so there is nothing to act on."
        assert decision == self.decisions[self.acted], "Act once on each decision."
        if self.failure and self.acted == len(self.stages) - 2:
            raise self.failure
        self.acted += 1
        return self.totals[self.acted]

    def observe(self, expression: str, decision: dict[str, Any], result: Any) -> str:
        assert result == self.totals[self.acted] and decision != self.decisions[self.acted], (
            "Call `observe` only after an `act` that worked, and give it that result."
        )
        self.trace.append({**decision, "result": result})
        return self.stages[self.acted]

    def solve(self, expression: str) -> None:
        raise AssertionError("Call `think`, `act` and `observe` yourself: `solve` hides the steps.")


def suspect(fault: str) -> Callable[[dict[str, Any]], Any]:
    """A maker of calculator agents that have this one fault. With "", they have none."""

    def read(expression: str) -> str:
        if fault == "ignores brackets":
            return expression.replace("(", "").replace(")", "")
        return _left_to_right(expression) if fault == "left to right" else expression

    def operate(tools: dict[str, Any], a: float, symbol: str, b: float) -> float:
        if fault == "hides division by zero" and (symbol, b) == ("/", 0):
            return 0
        result = HONEST[symbol](a, b) if fault == "no tools" else _use(tools[NAMES[symbol]], a, b)
        return {"rounds down": result // 1, "loses the sign": abs(result)}.get(fault, result)

    def make_agent(tools: dict[str, Any]) -> Any:
        def solve(expression: str) -> float:
            agent.trace = agent.trace if fault == "keeps old steps" else []
            expression, steps = read(expression), 0
            while operation := next_operation(expression):
                a, symbol, b = operation
                result = operate(tools, a, symbol, b)
                step = {"thought": f"Next is {a} {symbol} {b}.", "tool": NAMES[symbol]}
                agent.trace.append({**step, "args": {"a": a, "b": b}, "result": result})
                expression, steps = _substitute(expression, result), steps + 1
                if fault == "gives up early" and steps == 4:
                    return result
            return as_number(expression)

        agent = SimpleNamespace(tools=tools, trace=[], solve=solve)
        return agent

    return make_agent


def _use(tool: Callable[..., float], a: float, b: float) -> float:
    """A student's own agent may pass the numbers in order or by name, so their spy may too."""
    try:
        inspect.signature(tool).bind(a, b)
    except TypeError:
        return tool(a=a, b=b)
    return tool(a, b)


def _left_to_right(expression: str) -> str:
    """The expression, bracketed so that every operator has the same rank."""
    groups = [""]  # the text so far, at each depth of brackets
    for token in re.findall(r"[\d.]+|\S", expression):
        if token == "(":
            groups.append("")
        elif token == ")":
            inner = groups.pop()
            groups[-1] += f"({inner})"
        elif token in NAMES and groups[-1] and groups[-1][-1] not in NAMES:
            groups[-1] = f"({groups[-1]}){token}"
        else:
            groups[-1] += token
    return groups[0]


def expect_caught(answer: Any, t: Trial, fault: str, advice: str) -> None:
    if error := _complaint(answer, ""):
        t.note("Test", f"{student_traceback(error)}\n{error!r}")
        raise AssertionError(
            "Your test rejects an agent that keeps every promise. Look again at what that line "
            "expects. Use only the agent's `solve` and `trace`, and keep nothing from one run "
            "of the test to the next."
        )
    assert _complaint(answer, fault), f"This broken agent got through your test. {advice}"


def _complaint(test: Any, fault: str) -> Exception | None:
    try:
        test(suspect(fault))
    except Exception as error:
        if is_stub(error):
            raise
        return error
    return None
