"""Model-written sample answers, which test this lab's checks."""


# %% wrong as_tool | says: Make a new history inside the tool
def as_tool(ask, agent):
    history = []

    async def tool(request: str):
        history.append(user(request))
        return await run(ask, agent, history)

    tool.__name__ = f"ask_{agent.name}"
    tool.__doc__ = agent.description
    return tool


# %% wrong as_tool | says: returned a coroutine
def as_tool(ask, agent):
    async def tool(request: str):
        return run(ask, agent, [user(request)])

    tool.__name__ = f"ask_{agent.name}"
    tool.__doc__ = agent.description
    return tool


# %% wrong as_tool | says: set it to the agent's `description`
def as_tool(ask, agent):
    async def tool(request: str):
        return await run(ask, agent, [user(request)])

    tool.__name__ = f"ask_{agent.name}"
    tool.__doc__ = agent.instructions
    return tool


# %% wrong as_tool | says: not the notebook's `ask_model`
def as_tool(ask, agent):
    async def tool(request: str):
        return await run(ask_model, agent, [user(request)])

    tool.__name__ = f"ask_{agent.name}"
    tool.__doc__ = agent.description
    return tool


# %% wrong as_tool | says: Let its exception through
def as_tool(ask, agent):
    async def tool(request: str):
        try:
            return await run(ask, agent, [user(request)])
        except ConnectionError:
            return ""

    tool.__name__ = f"ask_{agent.name}"
    tool.__doc__ = agent.description
    return tool


# %% right as_tool
def as_tool(ask, agent):
    async def delegate(request):
        turns = [{"role": "user", "content": request}]
        while len(turns) < 20:
            if not (await step(ask, agent, turns)).tool_calls:
                return turns[-1]["content"]
        raise RuntimeError("No answer.")

    delegate.__name__, delegate.__doc__ = "ask_" + agent.name, agent.description
    return delegate


# %% wrong converse | says: a transfer to each of the others
async def converse(ask, team, agent, history, max_steps=8):
    for _ in range(max_steps):
        others = {f"transfer_to_{each.name}": each for each in team}
        reply = await step(ask, agent, history, [transfer_tool(each) for each in others.values()])
        if not reply.tool_calls:
            return reply.content, agent
        agent = others.get(reply.tool_calls[0].function.name, agent)
    return f"Stopped after {max_steps} requests with no answer.", agent


# %% wrong converse | says: A transfer changes who is in charge
async def converse(ask, team, agent, history, max_steps=8):
    for _ in range(max_steps):
        others = {f"transfer_to_{each.name}": each for each in team if each.name != agent.name}
        reply = await step(ask, agent, history, [transfer_tool(each) for each in others.values()])
        if not reply.tool_calls:
            return reply.content, agent
    return f"Stopped after {max_steps} requests with no answer.", agent


# %% wrong converse | says: not a copy
async def converse(ask, team, agent, history, max_steps=8):
    history = list(history)
    for _ in range(max_steps):
        others = {f"transfer_to_{each.name}": each for each in team if each.name != agent.name}
        reply = await step(ask, agent, history, [transfer_tool(each) for each in others.values()])
        if not reply.tool_calls:
            return reply.content, agent
        agent = others.get(reply.tool_calls[0].function.name, agent)
    return f"Stopped after {max_steps} requests with no answer.", agent


# %% wrong converse | says: Leave the team and its agents as they are
async def converse(ask, team, agent, history, max_steps=8):
    for _ in range(max_steps):
        others = {f"transfer_to_{each.name}": each for each in team if each.name != agent.name}
        agent.tools += [transfer_tool(each) for each in others.values()]
        reply = await step(ask, agent, history)
        if not reply.tool_calls:
            return reply.content, agent
        agent = others.get(reply.tool_calls[0].function.name, agent)
    return f"Stopped after {max_steps} requests with no answer.", agent


# %% wrong converse | says: kept on asking
async def converse(ask, team, agent, history, max_steps=8):
    for _ in range(max_steps):
        others = {f"transfer_to_{each.name}": each for each in team if each.name != agent.name}
        reply = await step(ask, agent, history, [transfer_tool(each) for each in others.values()])
        if not reply.tool_calls:
            return reply.content, agent
        if chosen := others.get(reply.tool_calls[0].function.name):
            return await converse(ask, team, chosen, history, max_steps)
    return f"Stopped after {max_steps} requests with no answer.", agent


# %% wrong converse | says: should be made by trains_to
async def converse(ask, team, agent, history, max_steps=8):
    for _ in range(max_steps):
        others = {f"transfer_to_{each.name}": each for each in team if each.name != agent.name}
        reply = await step(ask, agent, history, [transfer_tool(each) for each in others.values()])
        if not reply.tool_calls:
            return reply.content, agent
        name = reply.tool_calls[0].function.name
        if name in others:
            agent = next(each for each in team if each.name == name.split("_")[-1])
    return f"Stopped after {max_steps} requests with no answer.", agent


# %% right converse
from dataclasses import replace


async def converse(ask, team, agent, history, max_steps=8):
    if max_steps == 0:
        return "Stopped.", agent
    transfers = [transfer_tool(other) for other in team if other is not agent]
    await step(ask, replace(agent, tools=transfers + agent.tools), history)
    if history[-1]["role"] == "assistant":
        return history[-1]["content"], agent
    for other in team:
        if history[-1]["content"] == f"Transferred to {other.name}.":
            agent = other
    return await converse(ask, team, agent, history, max_steps - 1)


# %% wrong consult_all | says: under way at once
async def consult_all(jobs, seconds=60):
    async def consult(tool, request):
        try:
            return await asyncio.wait_for(tool(request), seconds)
        except TimeoutError:
            return f"Error: {tool.__name__} timed out."
        except Exception as error:
            return f"Error: {tool.__name__} failed. {error}"

    return [await consult(tool, request) for tool, request in jobs]


# %% wrong consult_all | says: Keep the order of `jobs`
async def consult_all(jobs, seconds=60):
    async def consult(tool, request):
        try:
            return await asyncio.wait_for(tool(request), seconds)
        except TimeoutError:
            return f"Error: {tool.__name__} timed out."
        except Exception as error:
            return f"Error: {tool.__name__} failed. {error}"

    return [await each for each in asyncio.as_completed([consult(*job) for job in jobs])]


# %% wrong consult_all | says: has no text of its own
async def consult_all(jobs, seconds=60):
    async def consult(tool, request):
        try:
            return await asyncio.wait_for(tool(request), seconds)
        except Exception as error:
            return f"Error: {tool.__name__} failed. {error}"

    return await asyncio.gather(*(consult(tool, request) for tool, request in jobs))


# %% wrong consult_all | says: still waiting
async def consult_all(jobs, seconds=60):
    async def consult(tool, request):
        try:
            return await tool(request)
        except TimeoutError:
            return f"Error: {tool.__name__} timed out."
        except Exception as error:
            return f"Error: {tool.__name__} failed. {error}"

    return await asyncio.gather(*(consult(tool, request) for tool, request in jobs))


# %% wrong consult_all | says: every report was lost
async def consult_all(jobs, seconds=60):
    async def consult(tool, request):
        try:
            return await asyncio.wait_for(tool(request), seconds)
        except TimeoutError:
            return f"Error: {tool.__name__} timed out."

    return await asyncio.gather(*(consult(tool, request) for tool, request in jobs))


# %% wrong consult_all | says: It must be cancelled
async def consult_all(jobs, seconds=60):
    async def consult(tool, request):
        try:
            return await asyncio.wait_for(asyncio.shield(tool(request)), seconds)
        except TimeoutError:
            return f"Error: {tool.__name__} timed out."
        except Exception as error:
            return f"Error: {tool.__name__} failed. {error}"

    return await asyncio.gather(*(consult(tool, request) for tool, request in jobs))


# %% wrong consult_all | says: one report for each of the 2 jobs
async def consult_all(jobs, seconds=60):
    async def consult(tool, request):
        try:
            return await asyncio.wait_for(tool(request), seconds)
        except TimeoutError:
            return f"Error: {tool.__name__} timed out."
        except Exception as error:
            return f"Error: {tool.__name__} failed. {error}"

    return await asyncio.gather(*(consult(tool, request) for tool, request in dict(jobs).items()))


# %% wrong consult_all | says: has to be text
async def consult_all(jobs, seconds=60):
    limited = [asyncio.wait_for(tool(request), seconds) for tool, request in jobs]
    return await asyncio.gather(*limited, return_exceptions=True)


# %% right consult_all
async def consult_all(jobs, seconds=60):
    tasks = [asyncio.create_task(tool(request)) for tool, request in jobs]
    if tasks:
        await asyncio.wait(tasks, timeout=seconds)
    reports = []
    for task, (tool, _) in zip(tasks, jobs):
        if task.cancel():
            reports.append(f"Error: timed out waiting for {tool.__name__}")
        elif task.exception():
            reports.append(f"Error: {task.exception()!r} in {tool.__name__}")
        else:
            reports.append(task.result())
    return reports


# %% wrong SharedBudget | says: before any of them had paid
class SharedBudget:
    def __init__(self, requests):
        self.left = requests

    def guard(self, ask, keep=0):
        async def guarded(messages, tools):
            if self.left <= keep:
                raise OutOfBudget("The budget is spent.")
            reply = await ask(messages, tools)
            self.left -= 1
            return reply

        return guarded


# %% wrong SharedBudget | says: a specialist may send
class SharedBudget:
    def __init__(self, requests):
        self.left = requests

    def guard(self, ask, keep=0):
        async def guarded(messages, tools):
            if self.left <= 0:
                raise OutOfBudget("The budget is spent.")
            self.left -= 1
            return await ask(messages, tools)

        return guarded


# %% wrong SharedBudget | says: refused costs nothing
class SharedBudget:
    def __init__(self, requests):
        self.left = requests

    def guard(self, ask, keep=0):
        async def guarded(messages, tools):
            self.left -= 1
            if self.left < keep:
                raise OutOfBudget("The budget is spent.")
            return await ask(messages, tools)

        return guarded


# %% wrong SharedBudget | says: one left, refuse
class SharedBudget:
    def __init__(self, requests):
        self.left = requests

    def guard(self, ask, keep=0):
        async def guarded(messages, tools):
            if self.left == keep:
                raise OutOfBudget("The budget is spent.")
            self.left -= 1
            return await ask(messages, tools)

        return guarded


# %% wrong SharedBudget | says: Do not make one agent wait
class SharedBudget:
    def __init__(self, requests):
        self.left = requests
        self.lock = asyncio.Lock()

    def guard(self, ask, keep=0):
        async def guarded(messages, tools):
            async with self.lock:
                if self.left <= keep:
                    raise OutOfBudget("The budget is spent.")
                reply = await ask(messages, tools)
                self.left -= 1
                return reply

        return guarded


# %% right SharedBudget
class SharedBudget:
    def __init__(self, requests):
        self.requests, self.sent, self.lock = requests, 0, asyncio.Lock()

    @property
    def left(self):
        return self.requests - self.sent

    def guard(self, ask, keep=0):
        async def paying(*arguments):
            async with self.lock:
                if self.sent + 1 + keep > self.requests:
                    raise OutOfBudget
                self.sent += 1
            return await ask(*arguments)

        return paying


# %% wrong find_agent | says: every tag of every skill
async def find_agent(http, urls, tag):
    for url in urls:
        try:
            card = await A2ACardResolver(http, url).get_agent_card()
        except AgentCardResolutionError:
            continue
        if tag in card.skills[0].tags:
            return card
    return None


# %% wrong find_agent | says: Skip them
async def find_agent(http, urls, tag):
    for url in urls:
        try:
            card = await A2ACardResolver(http, url).get_agent_card()
        except AgentCardResolutionError:
            return None
        if any(tag in skill.tags for skill in card.skills):
            return card
    return None


# %% wrong find_agent | says: Return the card itself
async def find_agent(http, urls, tag):
    for url in urls:
        try:
            card = await A2ACardResolver(http, url).get_agent_card()
        except AgentCardResolutionError:
            continue
        if any(tag in skill.tags for skill in card.skills):
            return url
    return None


# %% wrong find_agent | says: Match a whole tag
async def find_agent(http, urls, tag):
    for url in urls:
        try:
            card = await A2ACardResolver(http, url).get_agent_card()
        except AgentCardResolutionError:
            continue
        if tag in str(card.skills):
            return card
    return None


# %% right find_agent
async def find_agent(http, urls, tag):
    fetches = [A2ACardResolver(http, url).get_agent_card() for url in urls]
    outcomes = await asyncio.gather(*fetches, return_exceptions=True)
    cards = [card for card in outcomes if isinstance(card, AgentCard)]
    return next((c for c in cards for skill in c.skills if tag in set(skill.tags)), None)


# %% wrong ask_remote | says: plain message and no task
async def ask_remote(http, card, request):
    response = await send(http, card, request)
    status = response.task.status
    if status.state > TaskState.TASK_STATE_COMPLETED:
        raise RuntimeError(f"{TaskState.Name(status.state)}: {get_message_text(status.message)}")
    return "\n".join(get_artifact_text(artifact) for artifact in response.task.artifacts)


# %% wrong ask_remote | says: answer is in its artifacts
async def ask_remote(http, card, request):
    response = await send(http, card, request)
    if response.message is not None:
        return get_message_text(response.message)
    status = response.task.status
    if status.state != TaskState.TASK_STATE_COMPLETED:
        raise RuntimeError(f"{TaskState.Name(status.state)}: {get_message_text(status.message)}")
    return "\n".join(get_artifact_text(artifact) for artifact in response.task.artifacts)


# %% wrong ask_remote | says: TASK_STATE_INPUT_REQUIRED, so raise
async def ask_remote(http, card, request):
    response = await send(http, card, request)
    if response.HasField("message"):
        return get_message_text(response.message)
    status = response.task.status
    if status.state == TaskState.TASK_STATE_FAILED:
        raise RuntimeError(f"{TaskState.Name(status.state)}: {get_message_text(status.message)}")
    return "\n".join(get_artifact_text(artifact) for artifact in response.task.artifacts)


# %% wrong ask_remote | says: TASK_STATE_FAILED, so raise
async def ask_remote(http, card, request):
    response = await send(http, card, request)
    if response.HasField("message"):
        return get_message_text(response.message)
    status = response.task.status
    if not response.task.artifacts:
        raise RuntimeError(f"{TaskState.Name(status.state)}: {get_message_text(status.message)}")
    return "\n".join(get_artifact_text(artifact) for artifact in response.task.artifacts)


# %% wrong ask_remote | says: the state's name
async def ask_remote(http, card, request):
    response = await send(http, card, request)
    if response.HasField("message"):
        return get_message_text(response.message)
    status = response.task.status
    if status.state != TaskState.TASK_STATE_COMPLETED:
        raise RuntimeError(f"{status.state}: {get_message_text(status.message)}")
    return "\n".join(get_artifact_text(artifact) for artifact in response.task.artifacts)


# %% wrong ask_remote | says: all the artifacts
async def ask_remote(http, card, request):
    response = await send(http, card, request)
    if response.HasField("message"):
        return get_message_text(response.message)
    status = response.task.status
    if status.state != TaskState.TASK_STATE_COMPLETED:
        raise RuntimeError(f"{TaskState.Name(status.state)}: {get_message_text(status.message)}")
    return "\n".join(get_artifact_text(artifact) for artifact in response.task.artifacts[:1])


# %% right ask_remote
from a2a.helpers import get_stream_response_text


async def ask_remote(http, card, request):
    remote = await create_client(card, ClientConfig(httpx_client=http))
    message = new_text_message(request, role=Role.ROLE_USER)
    async for response in remote.send_message(SendMessageRequest(message=message)):
        state = TaskState.Name(response.task.status.state)
        if response.HasField("task") and not state.endswith("COMPLETED"):
            raise RuntimeError(get_message_text(response.task.status.message), state)
        text = get_stream_response_text(response)
    return text


# %% wrong converse | says: should be made by
async def converse(ask, team, agent, history, max_steps=8):
    for _ in range(max_steps):
        others = [member for member in team if member != agent]
        reply = await step(ask, agent, history, [transfer_tool(member) for member in others])
        if not reply.tool_calls:
            return reply.content, agent
        name = reply.tool_calls[0].function.name
        for member in others:
            if name.startswith("transfer_to_") and member.name in name:
                agent = member
    return "Stopped", agent


# %% wrong consult_all | says: Spread it into separate arguments
async def consult_all(jobs, seconds=60):
    return await asyncio.gather([tool(request) for tool, request in jobs])


# %% wrong consult_all | says: no `await` inside the brackets
async def consult_all(jobs, seconds=60):
    async def one(tool, request):
        try:
            return await asyncio.wait_for(await tool(request), seconds)
        except Exception as error:
            return f"Error: {tool.__name__} {error}"

    return await asyncio.gather(*[one(tool, request) for tool, request in jobs])


# %% wrong find_agent | says: Use the `http` that is passed in
async def find_agent(http, urls, tag):
    async with new_http() as client:
        for url in urls:
            try:
                card = await A2ACardResolver(client, url).get_agent_card()
            except AgentCardResolutionError:
                continue
            if any(tag in skill.tags for skill in card.skills):
                return card


# %% wrong find_agent | says: Use the `http` that is passed in
async def find_agent(http, urls, tag):
    for url in urls:
        try:
            card = await A2ACardResolver(web, url).get_agent_card()
        except AgentCardResolutionError:
            continue
        if any(tag in skill.tags for skill in card.skills):
            return card


# %% wrong consult_all | says: Keep the order of `jobs`
async def consult_all(jobs, seconds=60):
    async def consult(tool, request):
        try:
            return await asyncio.wait_for(tool(request), seconds)
        except TimeoutError:
            return f"Error: {tool.__name__} timed out."
        except Exception as error:
            return f"Error: {tool.__name__} failed. {error}"

    if not jobs:
        return []
    done, _ = await asyncio.wait([asyncio.create_task(consult(*job)) for job in jobs])
    return [task.result() for task in done]
