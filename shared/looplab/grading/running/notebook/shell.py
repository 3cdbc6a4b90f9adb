"""Run cells as a Jupyter kernel does, with nobody at the keyboard and nobody watching."""

import __future__

import ast
import asyncio
import builtins
import contextvars
import getpass
import hashlib
import inspect
import linecache
import os
import re
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from looplab.checks import notebook
from looplab.checks.explain import root_cause
from looplab.checks.isolation import AskedForInput
from looplab.display.text import shorten
from looplab.grading.running.notebook.plan import Step

# Other magics install, draw, time or debug. They bind nothing, so they are passed over.
LINE_MAGICS = ("cd", "env", "mkdir", "run", "set_env", "time")
CELL_MAGICS = ("file", "writefile")
WRAPPER = re.compile(r"\A\s*%%(time|capture|prun)\b.*")  # the rest of the cell is plain code
FILE_COMMAND = re.compile(r"\s*(cp|echo|mkdir|mv|printf|touch) [^;&|`$(\n]*")
FUTURE_ANNOTATIONS = __future__.annotations.compiler_flag


class _Kernel(InteractiveShell):
    lab_files: dict[str, Path]  # where the cases look for each

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name == "%writefile":
            raise UsageError("`%%writefile` works only on the very first line of a cell.")
        if magic_name in LINE_MAGICS:
            return super().run_line_magic(magic_name, line, _stack_depth + 1)
        return None

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> None:
        if magic_name not in CELL_MAGICS:
            return
        *options, target = line.split() or [""]
        path = Path(target.strip("\"'"))
        if (expected := self.lab_files.get(path.name)) and expected != path.resolve():
            with expected.open("a" if options else "w", encoding="utf-8") as file:
                file.write(cell)
        InteractiveShell.run_cell_magic(self, magic_name, line, cell)

    def system(self, command: str) -> None:
        command = InteractiveShell.var_expand(self, command, depth=1)
        if FILE_COMMAND.fullmatch(command):
            os.system(command)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        return [] if split else ""


class Shell:
    def __init__(self) -> None:
        self._kernel: Any = _Kernel.instance(config=Config(HistoryManager={"enabled": False}))
        # Nobody sees a display, and some objects ask a web service to draw them.
        formatter: Any = self._kernel.display_formatter
        formatter.format = lambda *_, **__: ({}, {})
        self.namespace: dict[str, Any] = self._kernel.user_ns
        self.namespace.update(exit=sys.exit, quit=sys.exit)
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._compiled: dict[tuple[ast.stmt, int], CodeType] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._context = contextvars.Context()
        builtins.input = getpass.getpass = _no_keyboard
        notebook.check = notebook.hint = _do_nothing

    def parse(self, source: str) -> list[ast.stmt]:
        """Magics and `!` lines become calls, as IPython makes them."""
        source = WRAPPER.sub("", source)
        try:
            return ast.parse(source).body
        except SyntaxError:
            python: str = self._kernel.transform_cell(source)
            return ast.parse(python).body

    def compile_ahead(self, steps: Iterable[Step]) -> None:
        for step in steps:
            name = _file_name(step)
            for facts in step.facts:
                with suppress(SyntaxError):  # it is raised again if the statement is run
                    self._compiled[facts.node, self._flags] = _code(facts.node, name, self._flags)

    def expect_files(self, folder: Path, names: set[str]) -> None:
        """A `%%writefile` of one of these names lands in the folder too, wherever else it goes."""
        self._kernel.lab_files = {name: folder.resolve() / name for name in names}

    def run(self, step: Step) -> BaseException | None:
        """Run inside an event loop, as a kernel does. Returns the error that ended the cell."""
        if self._loop is None:  # only now, because a loop does not survive a fork
            self._loop = asyncio.new_event_loop()
            sys.path.insert(0, "")
        self._kernel.events.trigger("pre_run_cell", None)
        task = self._loop.create_task(self._run(step), context=self._context)
        while not task.done():
            try:
                self._loop.run_until_complete(task)
            except (SystemExit, KeyboardInterrupt, RuntimeError) as error:
                if self._loop.is_closed():
                    return error
        return task.result()

    async def _run(self, step: Step) -> BaseException | None:
        name = _file_name(step)
        linecache.cache[name] = (len(step.source), None, step.source.splitlines(True), name)
        if step.error:
            return step.error
        excused: BaseException | None = None
        for statement in step.statements(self.namespace):
            try:
                code = self._compile(statement, name)
                value = eval(code, self.namespace)
                if code.co_flags & inspect.CO_COROUTINE:
                    value = await value
                if value is not None and statement is step.facts[-1].node:
                    self._kernel.displayhook.update_user_ns(value)  # it becomes `_`
            except BaseException as error:
                # The student had a keyboard, and perhaps Colab, so their cell went on from here.
                if not (excused or isinstance(error, AskedForInput | ModuleNotFoundError)):
                    return root_cause(error)
                excused = excused or error
        return excused

    def _compile(self, statement: ast.stmt, name: str) -> CodeType:
        code = self._compiled.get((statement, self._flags)) or _code(statement, name, self._flags)
        self._flags |= code.co_flags & FUTURE_ANNOTATIONS
        return code


def _code(statement: ast.stmt, name: str, flags: int) -> CodeType:
    tree, mode = (
        (ast.Expression(statement.value), "eval")
        if isinstance(statement, ast.Expr)
        else (ast.Module([statement], []), "exec")
    )
    code: CodeType = compile(tree, name, mode, flags, dont_inherit=True)
    return code


def _file_name(step: Step) -> str:
    return f"<cell {hashlib.sha256(step.source.encode(errors='replace')).hexdigest()[:8]}>"


def error_text(error: BaseException) -> str:
    if isinstance(error, AskedForInput):
        return "It asked for input, and nobody can type during grading."
    if isinstance(error, SystemExit):
        return "It called `exit()`, so the rest of the cell did not run."
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{type(error).__name__} on line {error.lineno}: {error.msg}"
    return shorten(traceback.format_exception_only(error)[0].strip(), 300)


def _no_keyboard(prompt: object = "", stream: object = None, **options: object) -> NoReturn:
    raise AskedForInput


def _do_nothing(name: str) -> None:
    """Cases run after the last cell, so a check cell can be anywhere, or missing."""
