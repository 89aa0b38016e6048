"""The rule language of the language modules.

A rule is a line of conditions that must all hold: `upos=NOUN|PROPN deprel!=flat.* parent.Tense=Past`. The right side
is a regex for the whole value, or `@name` for a word list. A capitalised field is an entry of FEATS.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

import regex

FIELDS = ("form", "word", "lemma", "upos", "xpos", "feats", "deprel", "ne", "misc", "role")
STEPS = ("parent", "prev", "next")
#: All `child.` conditions of a rule must hold for one child; the `nochild.` ones for none.
QUANTIFIERS = ("child", "nochild")
SETTABLE = ("upos", "deprel", "ne", "lemma")
MOVES = ("swap", "lift")
_CONDITION = regex.compile(r"((?:\w+\.)*)([\w\[\]]+)(!?=)(.*)")
_FEATURE = regex.compile(r"[A-Z]\w*(\[\w+\])?")


class RuleError(ValueError):
    pass


def is_feats_entry(field: str) -> bool:
    return bool(_FEATURE.fullmatch(field))


@dataclass(frozen=True)
class Condition:
    quantifier: str
    steps: tuple[str, ...]
    field: str
    negated: bool
    matches: Callable[[str], object]


Rule = tuple[Condition, ...]


@dataclass(frozen=True)
class Rewrite:
    """`deprel=dobj -> deprel=obj`: a rule, and what happens to the words that it matches."""

    rule: Rule
    actions: tuple[tuple[str, str], ...]


@cache
def _matcher(pattern: str) -> Callable[[str], object]:
    if not set(pattern) & set("\\.^$*+?{}[]()"):
        return frozenset(pattern.split("|")).__contains__
    try:
        return regex.compile(pattern).fullmatch
    except (regex.error, RecursionError, OverflowError) as error:
        raise RuleError(f"bad regex '{pattern}': {error}") from None


def parse_rule(text: str, lists: Mapping[str, frozenset[str]]) -> Rule:
    conditions = []
    for part in text.split():
        match = _CONDITION.fullmatch(part)
        if not match:
            raise RuleError(f"cannot read '{part}'; write field=regex or field!=regex, and \\s for a space")
        path, field, operator, pattern = match[1].split(".")[:-1], match[2], match[3], match[4]
        quantifier = path.pop(0) if path and path[0] in QUANTIFIERS else ""
        if unknown := [step for step in path if step not in STEPS]:
            raise RuleError(f"unknown neighbour '{unknown[0]}'; choose from {', '.join(STEPS + QUANTIFIERS)}")
        if field not in FIELDS and not is_feats_entry(field):
            raise RuleError(f"unknown field '{field}'; choose from {', '.join(FIELDS)}, or a feature such as Number")
        if pattern[:1] == "@" and pattern[1:] not in lists:
            raise RuleError(f"there is no word list '{pattern[1:]}'; add it under [lists]")
        matches = lists[pattern[1:]].__contains__ if pattern[:1] == "@" else _matcher(pattern)
        conditions.append(Condition(quantifier, tuple(path), field, operator == "!=", matches))
    if not conditions:
        raise RuleError("a rule needs a condition, such as upos=NOUN")
    return tuple(conditions)


def parse_rewrite(text: str, lists: Mapping[str, frozenset[str]]) -> Rewrite:
    rule, arrow, result = text.rpartition(" -> ")
    if not arrow:
        raise RuleError("a rewrite needs ' -> ', as in 'xpos=NN -> upos=NOUN'")
    actions = tuple((action.partition("=")[0], action.partition("=")[2]) for action in result.split())
    for name, _ in actions:
        if name not in SETTABLE + MOVES and not is_feats_entry(name):
            raise RuleError(f"unknown action '{name}'; choose from {', '.join(SETTABLE + MOVES)}, or a feature")
    return Rewrite(parse_rule(rule, lists), actions)
