"""The rule language of the language modules.

A rule is a line of conditions that must all hold: `upos=NOUN|PROPN deprel!=flat.* parent.Tense=Past`. The right side
is a regex for the whole value, or `@name` for a word list. A capitalised field is an entry of FEATS. A tag is a field
too, and `is=pronoun|name` asks for flags.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from ubiu_proj.language.word_lists import WordLists

FIELDS = ("form", "word", "lemma", "upos", "xpos", "feats", "deprel", "ne", "misc", "role")
FLAG = "is"
#: `namesake` is the document's first word with the same form.
STEPS = ("parent", "prev", "next", "namesake")
#: All `child.` conditions of a rule must hold for one child; the `nochild.` ones for none.
QUANTIFIERS = ("child", "nochild")
SETTABLE = ("upos", "deprel", "ne", "lemma")
MOVES = ("swap", "lift")
_CONDITION = regex.compile(r"((?:\w+\.)*)([\w\[\]]+)(!?=)(.*)")
_FEATURE = regex.compile(r"[A-Z]\w*(\[\w+\])?")
_CHARACTERS = regex.compile(r"\[[^\[\]\\^-]+\]")
_SPECIAL = frozenset("\\.^$*+?{}[]()")


class RuleError(ValueError):
    pass


def is_feats_entry(field: str) -> bool:
    return bool(_FEATURE.fullmatch(field))


class Condition(NamedTuple):
    steps: tuple[str, ...]
    field: str
    negated: bool
    #: The values that match, or else a test for them.
    matches: frozenset[str] | Callable[[str], object]


@dataclass(frozen=True)
class Names:
    """What a rule may refer to."""

    lists: WordLists
    flags: Collection[str] = ()
    tags: Collection[str] = ()


class Rule(NamedTuple):
    on_word: list[Condition]
    #: By quantifier.
    on_child: dict[str, list[Condition]]


@dataclass(frozen=True)
class Rewrite:
    """`deprel=dobj -> deprel=obj`: a rule, and what happens to the words that it matches."""

    rule: Rule
    actions: tuple[tuple[str, str], ...]


@cache
def _matcher(pattern: str) -> frozenset[str] | Callable[[str], object]:
    choices = pattern.split("|")
    if all(_SPECIAL.isdisjoint(choice) or _CHARACTERS.fullmatch(choice) for choice in choices):
        # A set is far quicker to try on a vocabulary than a regex is.
        return frozenset(value for choice in choices for value in (choice[1:-1] if "[" in choice else [choice]))
    if all(_SPECIAL.isdisjoint(choice.removesuffix(".*")) for choice in choices):
        # Many patterns are of this kind, and compiling them would slow every start.
        beginnings = tuple(choice.removesuffix(".*") for choice in choices if choice.endswith(".*"))
        return lambda value: value.startswith(beginnings) or value in choices
    try:
        return regex.compile(pattern).fullmatch
    except (regex.error, RecursionError, OverflowError) as error:
        raise RuleError(f"bad regex '{pattern}': {error}") from None


def parse_rule(text: str, names: Names) -> Rule:
    if not text.strip():
        raise RuleError("a rule needs a condition, such as upos=NOUN")
    by_quantifier: dict[str, list[Condition]] = {}
    for quantifier, steps, field, negated, pattern in map(_split, text.split()):
        by_quantifier.setdefault(quantifier, []).append(_condition(names, steps, field, negated, pattern))
    return Rule(by_quantifier.pop("", []), by_quantifier)


def _condition(names: Names, steps: tuple[str, ...], field: str, negated: bool, pattern: str) -> Condition:
    if field == FLAG:
        if unknown := [flag for flag in pattern.split("|") if flag not in names.flags]:
            raise RuleError(f"unknown flag '{unknown[0]}'; choose from {', '.join(names.flags) or 'none in a tag set'}")
    elif field not in FIELDS and field not in names.tags and not is_feats_entry(field):
        choices = ", ".join([*FIELDS, *names.tags])
        raise RuleError(f"unknown field '{field}'; choose from {choices}, or a feature such as Number")
    if pattern[:1] != "@":
        return Condition(steps, field, negated, _matcher(pattern))
    try:
        return Condition(steps, field, negated, names.lists.union(pattern))
    except KeyError as error:
        raise RuleError(f"there is no word list {error}; add it under [lists]") from None


@lru_cache(4096)
def _split(text: str) -> tuple[str, tuple[str, ...], str, bool, str]:
    match = _CONDITION.fullmatch(text)
    if not match:
        raise RuleError(f"cannot read '{text}'; write field=regex or field!=regex, and \\s for a space")
    path = match[1].split(".")[:-1]
    quantifier = path.pop(0) if path and path[0] in QUANTIFIERS else ""
    if unknown := [step for step in path if step not in STEPS]:
        raise RuleError(f"unknown neighbour '{unknown[0]}'; choose from {', '.join(STEPS + QUANTIFIERS)}")
    return quantifier, tuple(path), match[2], match[3] == "!=", match[4]


def parse_rewrite(text: str, lists: WordLists) -> Rewrite:
    """Flags and tags are read from the rewritten words, so a rewrite cannot ask for them."""
    rule, arrow, result = text.rpartition(" -> ")
    if not arrow:
        raise RuleError("a rewrite needs ' -> ', as in 'xpos=NN -> upos=NOUN'")
    actions = tuple((action.partition("=")[0], action.partition("=")[2]) for action in result.split())
    for name, _ in actions:
        if name not in SETTABLE + MOVES and not is_feats_entry(name):
            raise RuleError(f"unknown action '{name}'; choose from {', '.join(SETTABLE + MOVES)}, or a feature")
    return Rewrite(parse_rule(rule, Names(lists)), actions)
