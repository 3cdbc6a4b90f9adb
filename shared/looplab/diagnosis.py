"""What `looplab doctor` tries. Each probe does the real thing, on this machine alone."""

import asyncio
import platform
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from looplab import models, settings
from looplab.authoring.course import course_root
from looplab.authoring.notebooks import CourseError
from looplab.live import env_file
from looplab.live.banner import banner
from looplab.live.environ import Environment
from looplab.live.errors import SettingsError
from looplab.live.providers import VENDORS

PATIENCE = 60  # seconds: the first start on a laptop with a virus scanner is slow
REINSTALL = (
    "Delete the .venv folder and run `python start.py`. In an environment of your own, "
    "run `pip install -r requirements.txt`, or install looplab again."
)
MCP_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("doctor", log_level="WARNING")
@server.tool()
def add(a: int, b: int) -> int:
    return a + b
server.run()
"""


class Problem(Exception):
    """What a probe found wrong."""


@dataclass(frozen=True)
class Probe:
    name: str
    run: Callable[[], str]
    remedy: str


@dataclass(frozen=True)
class Finding:
    probe: Probe
    ok: bool
    detail: str

    def __str__(self) -> str:
        label = f"{'ok' if self.ok else 'FAILED':8}{self.probe.name:11}"
        text = self.detail if self.ok else f"{self.detail}\nRemedy: {self.probe.remedy}"
        return label + textwrap.indent(text, " " * len(label)).lstrip()


def examine(probe: Probe) -> Finding:
    try:
        return Finding(probe, True, probe.run())
    except Exception as error:  # a broken install can raise anything
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        explained = isinstance(cause, Problem | SettingsError)
        return Finding(probe, False, str(cause) if explained else repr(cause))


def python() -> str:
    import sqlite3  # some builds lack these two, and the labs need both
    import ssl  # noqa: F401

    return f"{platform.python_version()} with SQLite {sqlite3.sqlite_version}, at {sys.executable}"


def packages() -> str:
    from packaging.requirements import Requirement

    pins = _root() / "requirements.txt"
    lines = pins.read_text(encoding="utf-8-sig").splitlines() if pins.is_file() else []
    source = "requirements.txt"
    if "-e ." not in lines:  # not the course's own file
        lines, source = metadata.requires("looplab") or [], "looplab's requirements"
    wanted = [Requirement(line) for line in lines if line[:1].isalnum()]
    wanted = [r for r in wanted if r.marker is None or r.marker.evaluate({"extra": ""})]
    faults = []
    for requirement in wanted:
        try:
            version = metadata.version(requirement.name)
        except metadata.PackageNotFoundError:
            faults.append(f"{requirement.name} is not installed.")
            continue
        if not requirement.specifier.contains(version, prereleases=True):
            faults.append(f"{requirement.name} is {version}, not {requirement.specifier}.")
    if faults:
        more = [f"And {len(faults) - 5} more."] if len(faults) > 5 else []
        raise Problem("\n".join(faults[:5] + more))
    return f"all {len(wanted)} match {source}"


def kernel() -> str:
    from jupyter_client.manager import start_new_kernel

    manager, client = start_new_kernel(PATIENCE, "python3", stderr=subprocess.DEVNULL)
    try:
        same = f"__import__('os').path.samefile(__import__('sys').prefix, {sys.prefix!r})"
        reply = client.execute(f"assert {same}", reply=True, timeout=PATIENCE)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    if reply["content"]["status"] != "ok":
        raise Problem("The python3 kernel starts another Python than the course's.")
    return "python3 starts, with the course's Python"


def fake_llm() -> str:
    import httpx2

    from looplab.fake_llm import FakeLLM, Server, asgi_app

    with Server(asgi_app(FakeLLM(extra_models=models.in_use()))) as server:
        httpx2.post(
            f"{server.url}/v1/chat/completions",
            json={"model": models.OPENAI, "messages": [{"role": "user", "content": "Hello"}]},
            headers={"authorization": "Bearer fake-key"},
            timeout=PATIENCE,
            trust_env=False,
        ).raise_for_status()
    return "answers on 127.0.0.1"


def mcp_subprocess() -> str:
    from mcp import Client, StdioServerParameters, stdio_client

    async def add() -> object:
        server = StdioServerParameters(command=sys.executable, args=["-c", MCP_SERVER])
        transport = stdio_client(server, errlog=sys.stderr)
        async with asyncio.timeout(PATIENCE), Client(transport) as client:
            return (await client.call_tool("add", {"a": 2, "b": 3})).structured_content

    if (answer := asyncio.run(add())) != {"result": 5}:
        raise Problem(f"A server that adds 2 and 3 answered {answer!r}.")
    return "a server in a subprocess answers over stdio"


def git() -> str:
    if (program := shutil.which("git")) is None:
        raise Problem("git is not on PATH. The lab on git needs it; the others do not.")
    return subprocess.check_output([program, "--version"], encoding="utf-8").strip()


def live_switch() -> str:
    root = _root()
    folder = root / "labs" if (root / "labs").is_dir() else root  # where a notebook runs
    if env_file.find(folder) is None and (root / ".env.txt").is_file():
        raise Problem("There is a .env.txt, which is not read. Rename it to .env.")
    if (root / ".env.example").is_file():
        example = env_file.read(root / ".env.example", {})
        for name in (name for vendor in VENDORS.values() for name in vendor.keys):
            if name in example:
                raise Problem(f"{name} is in .env.example, which git publishes. Move it to .env.")
    chosen = settings.load(Environment().as_the_user_set_it(), folder)
    models.choose(chosen.model_ids)
    untried = "\nThe keys were not tried." if chosen.providers else ""
    return banner(chosen) + untried


def _root() -> Path:
    try:
        return course_root()
    except CourseError:
        return Path.cwd()


PROBES = (
    Probe("Python", python, "Install Python 3.15 or later from python.org. Then: " + REINSTALL),
    Probe("Packages", packages, REINSTALL),
    Probe(
        "Kernel",
        kernel,
        f'Run "{sys.executable}" -m ipykernel install --sys-prefix\n'
        "If that is not enough, `jupyter kernelspec list` shows a python3 to remove.",
    ),
    Probe("Fake LLM", fake_llm, "Let Python listen on 127.0.0.1 in your firewall or antivirus."),
    Probe("MCP", mcp_subprocess, "Let Python start programs in your antivirus. Else: " + REINSTALL),
    Probe("git", git, "Install git from git-scm.com, and open a new terminal."),
    Probe(
        "Settings", live_switch, 'Follow the message. "Going live" in docs/students.md has more.'
    ),
)
