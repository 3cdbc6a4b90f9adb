"""Reads arithmetic, in symbols or in words, as a tree. It never works anything out."""

import re
from contextlib import suppress
from dataclasses import dataclass

from looplab.fake_llm.brain.mentions import PATTERNS, UNSIGNED, to_number

MOST_TOKENS = 120
PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "%": 2, "**": 3}
INFIX = {
    "**": r"\*\*|\^|(?:raised )?to the power(?: of)?|raised to",
    "+": r"\+|plus\b|added to",
    "-": r"[-−]|minus\b|take away",
    "*": r"[*×]|x(?= ?\d)|times\b|multiplied by",
    "/": r"[/÷]|divided by|over(?= \d)",
    "%": r"mod(?:ulo)?\b|%(?= ?[\d(])",
}
PREFIX = {
    "+": r"add(?: up| together)?|(?:sum|total)(?: of| up)?|increase",
    "-": r"subtract|deduct|difference (?:between|of)|decrease",
    "*": r"multiply|product of",
    "/": r"divide|quotient of|split",
}
# Words that stand for an operator and its right-hand side.
BEFORE = {"double": ("*", 2), "twice": ("*", 2), "triple": ("*", 3), "half of": ("/", 2),
          "halve": ("/", 2), "square root of": ("**", 0.5), "sqrt": ("**", 0.5),
          "square of": ("**", 2), "square": ("**", 2)}  # fmt: skip
AFTER = {"squared": ("**", 2), "cubed": ("**", 3)}
TOKENS = [
    ("other", f"{PATTERNS['date']}|(?!x\\d)[a-z]+[-_]?\\d[\\w-]*"),
    ("number", UNSIGNED),
    ("percent", r"(?:%|per ?cent)(?: \w+)? o[fn]\b"),
    ("them", r"(?:them|both|the (?:two )?results|those)\b"),
    ("it", r"(?:(?:the|that|this|your) (?:\w+ )?(?:result|answer|total|number)|it|that)\b"),
    *INFIX.items(),
    *((f"verb {operator}", rf"(?:{words})\b") for operator, words in PREFIX.items()),
    ("average", r"(?:average|mean) of\b"),
    ("before", rf"(?:{'|'.join(BEFORE)})\b"),
    ("after", rf"(?:{'|'.join(AFTER)})\b"),
    ("joint", r"(?:and|to|from|by|with)\b"),
    ("sign", r"[(),]"),
    ("other", r"\w+|\S"),
]
HINT = re.compile(
    "|".join(["%|cent|average|mean", *INFIX.values(), *PREFIX.values(), *BEFORE, *AFTER]), re.I
)
TOKEN = re.compile("|".join(f"({pattern})" for _, pattern in TOKENS), re.IGNORECASE)


@dataclass(frozen=True)
class Earlier:
    """A result that came before: 1 is the last, 2 the one before it."""

    back: int = 1


@dataclass(frozen=True)
class Operation:
    operator: str
    left: Tree
    right: Tree


Tree = Operation | Earlier | int | float


def find_sums(text: str) -> dict[tuple[int, int], Operation]:
    """Each calculation in the text, by where it starts and ends."""
    if not HINT.search(text := text[:1000]):
        return {}
    matches = [m for m in TOKEN.finditer(text) if m[0].lower() not in ("the", "$", "£", "€")]
    tokens = [(TOKENS[(m.lastindex or 1) - 1][0], m[0].lower()) for m in matches]
    sums, start = {}, 0
    while start < len(tokens) <= MOST_TOKENS:
        reader, tree = _Reader(tokens, start), None
        with suppress(ValueError):
            tree = reader.whole()
        if isinstance(tree, Operation):
            sums[matches[start].start(), matches[reader.position - 1].end()] = tree
        start = reader.position if isinstance(tree, Operation) else start + 1
    return sums


class _Reader:
    """A recursive-descent parser. It raises ValueError where no calculation starts."""

    def __init__(self, tokens: list[tuple[str, str]], position: int) -> None:
        self.tokens, self.position = [*tokens, ("end", ""), ("end", "")], position

    def kind(self, ahead: int = 0) -> str:
        kind, word = self.tokens[self.position + ahead]
        return word if kind == "sign" else kind

    def take(self) -> str:
        self.position += 1
        return self.tokens[self.position - 1][1]

    def whole(self) -> Tree:
        carries_on = self.position == 0 and self.kind() in INFIX and self.tokens[0][1] != "-"
        tree = self.expression(left=Earlier() if carries_on else None)
        while self.kind() == "," and self.kind(1) in INFIX:  # a comma closes what came before
            self.take()
            tree = self.expression(left=tree)
        return tree

    def expression(self, weakest: int = 1, left: Tree | None = None) -> Tree:
        tree = self.operand() if left is None else left
        while PRECEDENCE.get(operator := self.kind(), 0) >= weakest:
            self.take()
            tree = Operation(operator, tree, self.expression(min(PRECEDENCE[operator] + 1, 3)))
        return tree

    def operand(self) -> Tree:
        kind, word = self.kind(), self.take()
        tree: Tree
        if kind == "number":
            tree = to_number(word)
            if self.kind() == "percent":
                self.take()
                return Operation("*", round(tree / 100, 12), self.operand())
        elif kind == "-":
            tree = self.expression(3)
            return -tree if isinstance(tree, int | float) else Operation("*", -1, tree)
        elif kind == "it":
            tree = Earlier()
        elif kind == "(":
            tree = self.expression()
            if self.take() != ")":
                raise ValueError
        elif kind == "before":
            tree = Operation(BEFORE[word][0], self.operand(), BEFORE[word][1])
        elif kind == "average":
            start, total = self.position, self.sentence("+")
            kinds = [kind for kind, _ in self.tokens[start : self.position]]
            if kinds.count("number") < 2 or not set(kinds).isdisjoint([*INFIX, "it"]):
                raise ValueError
            return Operation("/", total, kinds.count("number"))
        elif kind.startswith("verb"):
            return self.sentence(kind[-1])
        else:
            raise ValueError
        if self.kind() == "after":
            operator, right = AFTER[self.take()]
            return Operation(operator, tree, right)
        return tree

    def sentence(self, operator: str) -> Tree:
        """What follows a verb: `add 1, 2 and 3`, `subtract 4 from it`, `multiply by 2`."""
        if self.kind() == "them":
            self.take()
            return Operation(operator, Earlier(2), Earlier(1))
        tree = first = Earlier() if self.kind() == "joint" else self.expression()
        while self.has_operand_next():
            joint = self.take()
            if self.kind() == "joint":
                joint = self.take()
            other = self.expression(3)
            swap = joint == "from" or (joint == "to" and other == Earlier())
            tree = Operation(operator, other, tree) if swap else Operation(operator, tree, other)
            is_list = joint == self.tokens[self.position][1] == "and" and self.kind(1) == "number"
            if joint != "," and not is_list:
                break
        if tree is not first or isinstance(tree, Operation):
            return tree
        kind, word = self.tokens[self.position]
        if word.isalpha() and word not in ("and", "then", "more"):  # "add 3 apples"
            raise ValueError
        return Operation(operator, Earlier(), tree)

    def has_operand_next(self) -> bool:
        if self.kind() not in ("joint", ","):
            return False
        kind, word = self.tokens[self.position + 1 + (self.kind(1) == "joint")]
        return kind in ("number", "it", "-") or word == "(" or word.endswith((" of", "between"))


def looks_back(tree: Tree) -> int:
    """How many earlier results the calculation needs."""
    if isinstance(tree, Operation):
        return max(looks_back(tree.left), looks_back(tree.right))
    return tree.back if isinstance(tree, Earlier) else 0


def written(tree: Tree, earlier: list[float], weakest: int = 0) -> str:
    """The calculation in Python's notation, with no more brackets than it needs."""
    if not isinstance(tree, Operation):
        number = earlier[-tree.back] if isinstance(tree, Earlier) else tree
        return f"({number})" if number < 0 and weakest > 3 else str(number)
    level, is_power = PRECEDENCE[tree.operator], tree.operator == "**"
    left = written(tree.left, earlier, level + is_power)
    text = f"{left} {tree.operator} {written(tree.right, earlier, level + (not is_power))}"
    return f"({text})" if level < weakest else text
