"""What one top-level statement binds, uses and might change, read from its syntax.

A file is treated as one more name, with a prefix that no Python name can have.
"""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePath

from looplab.checks.stubs import STUB_MESSAGE

FILE = "file:"
FILE_NAME = re.compile(
    r"(?<![\w-])[\w-]+\.(?:[A-Za-z]\w{1,2}|jsonl?|sqlite3?|yaml|toml|html|text|data|pickle|ipynb)\b"
)
TAKES_A_PATH = {"Path", "open", "listdir", "scandir", "exists", "isfile", "isdir", "makedirs"}
TAKES_A_PATH |= {"mkdir", "connect", "from_conn_string", "chdir", "iglob"}
# With these, code can reach things that it does not name.
OPAQUE_NAMES = {"globals", "eval", "exec", "exchanges", "In", "Out", "_", "glob", "__main__"}
OPAQUE_ATTRIBUTES = {"__globals__", "f_globals", "user_ns", "getcwd", "sys.modules", "Path.cwd"}
OPAQUE_ATTRIBUTES |= {"looplab.exchanges"}
OPAQUE_MAGICS = {"run", "time", "cd"}
SETS_SOMETHING_UP = re.compile(
    r"set.*|seed|basicConfig|\w*filter\w*|chdir|insert|append|update|register\w*|apply|disable\w*"
)
MAKES_AN_OBJECT = (ast.Call, ast.Await, ast.List, ast.Dict, ast.Set, ast.comprehension)
# What these make is the same after use as before.
STATELESS = re.compile(
    r"(Async|Azure)*(Chat)?(OpenAI|Anthropic)|Path|compile|[fF]ield|frozenset"
    r"|StdioServerParameters|ToolAnnotations"
)
READING_METHODS = {"get", "items", "keys", "values", "index", "count", "copy"}
READING_FUNCTIONS = {"len", "sorted", "list", "dict", "set", "tuple", "join", "print", "enumerate"}
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
Block = ast.For | ast.AsyncFor | ast.With | ast.AsyncWith | ast.ExceptHandler
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


@dataclass
class Facts:
    node: ast.stmt
    binds: set[str] = field(default_factory=set)
    uses: set[str] = field(default_factory=set)  # at once, or when its functions are called
    later: set[str] = field(default_factory=set)  # those of them that its functions use
    state: set[str] = field(default_factory=set)  # names that it shows to be changeable
    tables: set[str] = field(default_factory=set)  # names that it binds to a flat list or dict
    handles: set[str] = field(default_factory=set)  # names that it does more with than look into
    imports: dict[str, str] = field(default_factory=dict)  # the module that a name comes from
    attributes: set[tuple[str, str]] = field(default_factory=set)  # (a, b) and (a, c) in `a.b.c`
    configures: set[str] = field(default_factory=set)  # `os` in `os.environ[key] = value`
    decorators: set[str] = field(default_factory=set)
    acts: bool = False  # it does more than define
    always: bool = False  # a magic, say: cheap, and with effects that are not read here
    opaque: bool = False  # it could reach anything
    has_stub: bool = False
    writes: str = ""  # the base name of a %%writefile cell's file


def facts_of(node: ast.stmt) -> Facts:
    facts = Facts(node)
    reader = _Reader(facts)
    reader.read(node, facts.binds, facts.uses, deferred=False)
    facts.opaque |= not OPAQUE_NAMES.isdisjoint(facts.uses)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        facts.decorators = {_root(decorator) for decorator in node.decorator_list}
        if any(map(_makes_an_object, reader.lasting)):
            facts.state.add(node.name)
    elif not isinstance(node, ast.Import | ast.ImportFrom) and not facts.writes:
        value = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
        if value is None or facts.state or facts.configures:
            facts.acts = True
        elif isinstance(value, ast.List | ast.Dict | ast.Set):
            facts.acts = any(map(_makes_an_object, ast.iter_child_nodes(value)))
            facts.tables = facts.binds
        else:
            facts.acts = _makes_an_object(value)
        if facts.acts:
            facts.state |= facts.binds - facts.imports.keys()
    return facts


def _makes_an_object(value: ast.AST | None) -> bool:
    return value is not None and any(
        isinstance(node, MAKES_AN_OBJECT)
        and not (isinstance(node, ast.Call) and STATELESS.fullmatch(_last_name(node)))
        for node in ast.walk(value)
    )


def _only_looked_into(node: ast.AST) -> list[ast.expr]:
    """The parts of an expression that it can neither change nor pass on."""
    match node:
        case ast.Subscript(table, ctx=ast.Load()) | ast.FormattedValue(table) | ast.Starred(table):
            return [table]
        case ast.For(iter=table) | ast.comprehension(iter=table):
            return [table]
        case ast.Attribute(table, method) if method in READING_METHODS:
            return [table]
        case ast.Compare(left, _, others):
            return [left, *others]
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.Dict(keys, values):
            return [table for key, table in zip(keys, values, strict=True) if key is None]
        case ast.Call(args=tables) if _last_name(node) in READING_FUNCTIONS:
            return tables
    return []


def _root(node: ast.AST | None) -> str:
    """`a` in `a.b[c](d)`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _last_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


class _Reader:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.changed: set[str] = set()  # in the scope that is being read
        self.looked_into: set[ast.expr] = set()
        self.lasting: list[ast.expr | None] = []  # default arguments and class attributes

    def read(self, node: ast.AST, binds: set[str], uses: set[str], deferred: bool) -> None:
        if not node._fields:  # such as an operator
            return
        facts = self.facts
        # Most nodes are of these two kinds.
        if type(node) is ast.Name and type(node.ctx) is ast.Load:
            uses.add(node.id)
            if node not in self.looked_into:
                facts.handles.add(node.id)
            return
        if type(node) is ast.Constant:
            if isinstance(node.value, str):
                facts.has_stub |= node.value == STUB_MESSAGE
                facts.uses.update(FILE + name for name in FILE_NAME.findall(node.value))
            return
        self.looked_into.update(_only_looked_into(node))
        match node:
            case ast.Name(name) | ast.arg(name) | ast.MatchAs(name=str(name)):
                binds.add(name)
            case ast.ExceptHandler(name=str(name)) | ast.MatchStar(str(name)):
                binds.add(name)
            case ast.AugAssign(target=ast.Name(name)):
                uses.add(name)
                facts.handles.add(name)
            case ast.Global(names):
                facts.binds.update(names)
                facts.uses.update(names)
                facts.state.update(names)
            case ast.Import() | ast.ImportFrom():
                self._import(node, binds)
            case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
                (self.changed if deferred else facts.configures).add(_root(node))
            case ast.Attribute(attr=name):
                facts.attributes.add((root := _root(node), name))
                facts.opaque |= not OPAQUE_ATTRIBUTES.isdisjoint((name, f"{root}.{name}"))
            case ast.Expr(ast.Call() as call) if SETS_SOMETHING_UP.fullmatch(_last_name(call)):
                if not deferred:
                    facts.configures.add(_root(call))
            case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), how), arguments):
                self._magic(how, [getattr(argument, "value", "") for argument in arguments])
                return
            case ast.Call():
                self._call(node)
            case ast.arguments():
                self.lasting += [*node.defaults, *node.kw_defaults]
            case ast.ClassDef(body=body):
                self.lasting += [s.value for s in body if isinstance(s, ast.Assign | ast.AnnAssign)]
        if isinstance(node, (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef)):
            self._scope(node, binds, uses, deferred)
        elif isinstance(node, Block) and not deferred:
            self._block(node, binds, uses)
        else:
            for child in ast.iter_child_nodes(node):
                self.read(child, binds, uses, deferred)

    def _block(self, node: Block, binds: set[str], uses: set[str]) -> None:
        """The body of `for x in y` has no need of any earlier `x`."""
        targets = {node.name or ""} if isinstance(node, ast.ExceptHandler) else set()
        used: set[str] = set()
        for child in ast.iter_child_nodes(node):
            if child in node.body:
                self.read(child, binds, used, deferred=False)
            else:
                self.read(child, binds if isinstance(child, ast.stmt) else targets, uses, False)
        binds |= targets - {""}
        uses |= (used - targets) | (used & self.facts.later)

    def _scope(self, node: ast.AST, binds: set[str], uses: set[str], deferred: bool) -> None:
        own: set[str] = set()
        used: set[str] = set()
        outer_changed, self.changed = self.changed, set()
        if name := getattr(node, "name", ""):
            binds.add(name)
        inside = getattr(node, "body", [])
        inside = inside if isinstance(inside, list) else [inside]
        for child in ast.iter_child_nodes(node):
            if isinstance(node, FUNCTIONS) and child not in inside:  # such as a default value
                self.read(child, own, uses, deferred)
            else:
                self.read(child, own, used, deferred or isinstance(node, FUNCTIONS))
        if isinstance(node, COMPREHENSIONS):
            self.read(node.generators[0].iter, own, uses, deferred)
        uses |= used if isinstance(node, ast.ClassDef) else used - own
        if isinstance(node, FUNCTIONS) and not deferred:
            self.facts.later |= used - own
        changed, self.changed = self.changed - own, outer_changed
        (self.changed if deferred else self.facts.state).update(changed)

    def _import(self, node: ast.Import | ast.ImportFrom, binds: set[str]) -> None:
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            module = (
                f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            )
            binds.add(name)
            self.facts.imports[name] = module
            self.facts.uses.add(f"{FILE}{module.partition('.')[0]}.py")
            self.facts.opaque |= name == "*" or module.startswith("__main__")
            self.facts.always |= module.startswith("__future__")

    def _call(self, call: ast.Call) -> None:
        name, first = _last_name(call), call.args[0] if call.args else None
        if name == "ready":
            self.facts.uses.update(str(a.value) for a in call.args if isinstance(a, ast.Constant))
        elif name in ("vars", "locals", "dir", "Path", "listdir", "scandir") and first is None:
            self.facts.opaque = True
        elif name in TAKES_A_PATH and isinstance(first, ast.Constant):
            parts = set(re.split(r"[/\\]", str(first.value))) - {"", "."}
            self.facts.uses.update(FILE + part for part in parts)
            self.facts.opaque |= not parts
        elif name in TAKES_A_PATH and isinstance(first, ast.JoinedStr | ast.BinOp):
            self.facts.opaque |= not isinstance(getattr(first, "op", None), ast.Div)

    def _magic(self, how: str, arguments: list[object]) -> None:
        facts = self.facts
        facts.always = True
        match how, arguments:
            case "run_cell_magic", ["writefile" | "file", str(line), str(text)] if line.split():
                facts.writes = PurePath(line.split()[-1].strip("\"'")).name
                facts.binds.add(FILE + facts.writes)
                facts.has_stub = STUB_MESSAGE in text
                with suppress(SyntaxError, ValueError):
                    inner = [facts_of(statement) for statement in ast.parse(text).body]
                    facts.uses.update(n for f in inner for n in f.uses if n.startswith(FILE))
            case "run_line_magic" | "run_cell_magic", [str(name), *_]:
                facts.opaque |= name in OPAQUE_MAGICS
            case _:
                facts.opaque |= how not in ("system", "getoutput")
