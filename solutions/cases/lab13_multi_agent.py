import asyncio
from contextlib import suppress
from typing import Any

from looplab.checks import Trial
from looplab.checks.labs.lab13_multi_agent import (
    as_tool,
    ask_remote,
    ask_there,
    consult_all,
    converse,
    expect_found,
    expect_raised,
    find_agent,
    shared_budget,
    tool_for,
    use_tool,
)
from looplab.checks.labs.support_13 import Desks, Provider, Visit, new_agent
from looplab.checks.labs.support_13_a2a import Network
from looplab.fake_llm.conversation import Reply


@as_tool.hidden
async def keeps_calls_apart_when_they_overlap(answer: Any, t: Trial) -> None:
    agents = [new_agent(t), new_agent(t)]
    first, second = (tool_for(answer, t, agent) for agent in agents)
    a, b, c = t.words(3)
    t.direct(lambda sent: Reply(" ".join(message.text for message in sent.messages)))
    replies = await asyncio.gather(first(request=a), first(request=b), second(request=c))
    one, other = (agent.instructions for agent in agents)
    assert list(replies) == [f"{one} {a}", f"{one} {b}", f"{other} {c}"], (
        "Each call should send only its own agent's instructions and its own request."
    )


@as_tool.hidden
async def lets_a_failure_reach_the_caller(answer: Any, t: Trial) -> None:
    async def ask(messages: Any, tools: Any) -> None:
        raise ConnectionError(t.word())

    with suppress(ConnectionError):
        await t.acall(tool_for(answer, t, new_agent(t), ask), request=t.word())
        raise AssertionError("The specialist failed. Let its exception through.")


@converse.hidden
async def follows_several_handoffs_to_an_answer_on_the_last_request(answer: Any, t: Trial) -> None:
    visit = Visit(t)
    steps = [visit.transfer(2), Reply("One moment.", (visit.transfer(1),)), visit.transfer(0)]
    await visit.expect(answer, steps, speakers=[0, 2, 1, 0], max_steps=4)


@converse.hidden
async def copes_with_any_name_for_an_agent(answer: Any, t: Trial) -> None:
    visit = Visit(t)
    first, second, third = visit.agents
    for agent, prefix in ((first, "to"), (second, "trains_to")):
        agent.name = f"{prefix}_{third.name}"
        agent.tools[0].__name__ = f"look_up_{agent.name}"
    # In this order, matching part of a name goes wrong whether the first match wins or the last.
    visit.team = [third, second, first]
    steps = [visit.transfer(1), use_tool(second), visit.transfer(2)]
    await visit.expect(answer, steps, speakers=[0, 1, 1, 2])


@consult_all.hidden
async def copes_with_repeated_specialists_and_with_no_jobs(answer: Any, t: Trial) -> None:
    desks = Desks(t)
    await desks.consult(answer, 5)
    desks.add(1)
    desks.add_for_the_same_specialist(2)
    reports = await desks.consult(answer, 5)
    desks.expect_reports(reports, 0, 1, why="One specialist may be given two jobs.")


@consult_all.hidden
async def copes_with_several_kinds_of_trouble_at_once(answer: Any, t: Trial) -> None:
    desks, key = Desks(t), t.word()
    names = [desks.add(3600), desks.add(0, KeyError(key)), desks.add(3600)]
    desks.add(2)
    reports = await desks.consult(answer, 4)
    desks.expect_reports(reports, 3, why="That job finished in time.")
    for report, name, cause in zip(reports, names, ["timed out", key, "timed out"], strict=False):
        assert report.startswith("Error:") and name in report and cause in report, (
            f"Expected an `Error:` that includes {name} and {cause!r}, not {report!r}."
        )


@shared_budget.hidden
async def charges_for_a_request_that_fails(answer: Any, t: Trial) -> None:
    size = t.number(3, 9)
    provider = Provider(answer, t, size)
    provider.error = ConnectionError(t.word())
    with suppress(ConnectionError):
        await provider.allowed(provider.guarded(), 1)
        raise AssertionError("The model's exception should reach the caller.")
    provider.expect_left(size - 1)


@shared_budget.hidden
async def refuses_when_less_is_left_than_it_must_keep(answer: Any, t: Trial) -> None:
    size = t.number(3, 6)
    provider = Provider(answer, t, size)
    specialist = provider.guarded(keep=2)
    assert await provider.allowed(provider.guarded(), size - 1) == size - 1, "These all fit."
    assert await provider.allowed(specialist, 2) == 0, "With keep=2 and one left, refuse."
    provider.expect_left(1)


@find_agent.hidden
async def takes_the_first_agent_with_exactly_that_tag(answer: Any, t: Trial) -> None:
    net, tag = Network(t), t.word()
    near_miss, _ = net.publish([f"{tag}-repair"], description=f"We have no {tag}.")
    (first, card), (second, _) = net.publish([tag]), net.publish([tag])
    why = "Match a whole tag, and take the first agent that has it."
    await expect_found(answer, net, [near_miss, first, second], tag, card, why)


@ask_remote.hidden
async def returns_every_artifact(answer: Any, t: Trial) -> None:
    net, texts = Network(t), tuple(t.words(3))
    result = await ask_there(answer, net, net.agent("COMPLETED", artifacts=texts))
    assert result == "\n".join(texts), "Join the text of all the artifacts with line breaks."


@ask_remote.hidden
async def raises_for_any_other_state(answer: Any, t: Trial) -> None:
    await expect_raised(answer, t, "REJECTED")
