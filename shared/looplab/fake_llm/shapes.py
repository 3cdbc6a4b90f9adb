"""A small language for what a request must look like: its fields, their types and their limits.

A `Mismatch` says what is wrong and where, and `wording.py` puts it in a provider's words.
"""

import math
import re
from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass, field
from typing import Any, Literal

from looplab.fake_llm.conversation import Json

Problem = Literal[
    "missing", "unknown", "type", "choice", "pattern", "small", "large", "short", "long", "feature"
]


class Tag(str):
    """A step in a path that names the variant of a block. Only Anthropic's errors show it."""


@dataclass
class Mismatch(Exception):
    problem: Problem
    value: Any = None
    expected: Any = None
    path: list[str | int] = field(default_factory=list)  # grows as the exception travels out


@dataclass(frozen=True, slots=True)
class Shape:
    types: tuple[type, ...]
    rule: Callable[[Any], None] | None = None

    def check(self, value: Any, step: str | int | None = None) -> None:
        try:
            if type(value) not in self.types:  # not isinstance: True is no integer in JSON
                raise Mismatch("type", value, self.types)
            if self.rule:
                self.rule(value)
        except Mismatch as mismatch:
            if step is not None:
                mismatch.path.insert(0, step)
            raise

    def __or__(self, other: Shape) -> Shape:
        """Either of two shapes with different JSON types."""
        return Shape(
            self.types + other.types,
            lambda value: (self if type(value) in self.types else other).check(value),
        )


STRING = Shape((str,))
INTEGER = Shape((int,))
BOOLEAN = Shape((bool,))
OBJECT = Shape((dict,))
ARRAY = Shape((list,))
NULL = Shape((type(None),))
ANYTHING = Shape((str, int, float, bool, dict, list, type(None)))


def one_of(*choices: str) -> Shape:
    def rule(value: str) -> None:
        if value not in choices:
            raise Mismatch("choice", value, choices)

    return Shape((str,), rule)


def _check_range(value: float, low: float, high: float) -> None:
    if value < low:
        raise Mismatch("small", value, low)
    if value > high:
        raise Mismatch("large", value, high)


def number(low: float, high: float) -> Shape:
    # Providers call 3 a decimal here. The clamp keeps a huge integer within a float.
    return Shape((float, int), lambda v: _check_range(float(max(-1e9, min(v, 1e9))), low, high))


def integer(low: int, high: float = math.inf) -> Shape:
    return Shape((int,), lambda value: _check_range(value, low, high))


def _check_length(value: Sized, shortest: int, longest: float) -> None:
    if len(value) < shortest:
        raise Mismatch("short", value, shortest)
    if len(value) > longest:
        raise Mismatch("long", value, longest)


def string(shortest: int = 0, longest: float = math.inf, pattern: str | None = None) -> Shape:
    matches = re.compile(pattern).fullmatch if pattern else None

    def rule(value: str) -> None:
        _check_length(value, shortest, longest)
        if matches and not matches(value):
            raise Mismatch("pattern", value, pattern)

    return Shape((str,), rule)


def array(item: Shape, shortest: int = 0, longest: float = math.inf) -> Shape:
    def rule(values: list[Any]) -> None:
        _check_length(values, shortest, longest)
        for index, value in enumerate(values):
            item.check(value, index)

    return Shape((list,), rule)


def mapping(item: Shape, keys: Shape = STRING, longest: float = math.inf) -> Shape:
    def rule(values: Json) -> None:
        _check_length(values, 0, longest)
        for key, value in values.items():
            keys.check(key, key)
            item.check(value, key)

    return Shape((dict,), rule)


def fields(
    required: Mapping[str, Shape],
    optional: Mapping[str, Shape] | None = None,
    *,
    others: bool = False,
    nulls: bool = True,
) -> Shape:
    """An object. `others` lets unknown fields in; with `nulls`, a null counts as left out."""
    known = {**required, **(optional or {})}

    def rule(values: Json) -> None:
        for name in required:
            if name not in values:
                raise Mismatch("missing", path=[name])
        for name, value in values.items():
            if value is None and nulls and name not in required:
                continue
            if name in known:
                known[name].check(value, name)
            elif not others:
                raise Mismatch("unknown", value, path=[name])

    return Shape((dict,), rule)


def tagged(key: str, variants: Mapping[str, Shape], default: str | None = None) -> Shape:
    """An object whose field `key` says which of several shapes it has."""
    names = one_of(*variants)
    steps = {name: Tag(name) if key == "type" else None for name in variants}

    def rule(value: Json) -> None:
        name = default if value.get(key) is None else value[key]
        if name is None:
            raise Mismatch("missing", path=[key])
        if type(name) is not str or name not in variants:
            names.check(name, key)
        variants[name].check(value, steps[name])

    return Shape((dict,), rule)


def not_faked(feature: str) -> Shape:
    """Something that the provider offers and the fake does not. Switching it off is fine."""

    def rule(value: Any) -> None:
        if value not in (None, False, []):
            raise Mismatch("feature", value, feature)

    return Shape(ANYTHING.types, rule)


def ignored(names: str) -> dict[str, Shape]:
    """Fields that are valid, and make no difference to a fake."""
    return dict.fromkeys(names.split(), ANYTHING)
