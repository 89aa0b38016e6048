"""What each pronoun may mean: mentions that agree with it, each with the evidence that it does."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ubiu_proj.output.rewriting.naming import Namer
from ubiu_proj.output.rewriting.paths import Links, Path, bounded
from ubiu_proj.output.rewriting.support import Choice, support
from ubiu_proj.text.document import Entity, Mention
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN

_LIVING = ("person", "animal")
_CONTEXT_WORDS = 60


class Meaning(NamedTuple):
    pronoun: Mention
    entity: int
    #: One mention, or several for a *they*.
    sources: tuple[Mention, ...]
    evidence: dict[str, float]


def _logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


class Meanings:
    def __init__(self, surface: Surface, namer: Namer, choices: Sequence[Choice]) -> None:
        self._surface, self._namer, self._flag, self._tag = surface, namer, surface.flag, surface.tag
        self._choices = choices
        self._paths: dict[int, list[dict[int, Path]]] = {}

    def __iter__(self) -> Iterator[Meaning]:
        """A pronoun's meanings come in the order of preference: a name, then the nearest noun."""
        for number, entity in enumerate(self._surface.document.entities):
            if len(entity.mentions) == 1 and not entity.parts:
                continue
            if not (pronouns := list(filter(self._is_replaceable, entity.mentions))):
                continue
            words = Counter(self._surface.document.form[mention.head].lower() for mention in entity.mentions)
            members = self._members(entity)
            group = Links(entity).paths_from(entity.mentions[:1]) if members else {}
            for pronoun in pronouns:
                paths = {id(p.source): p for found in self._paths_of(entity) if (p := found.get(id(pronoun)))}
                for path in paths.values():
                    if self._agrees(pronoun, path):
                        yield Meaning(pronoun, number, (path.source,), self._evidence(pronoun, path, words))
                if (onward := group.get(id(pronoun))) and self._number(pronoun) != "Sg":
                    path = _through(members, entity.mentions[0], onward)
                    sources = tuple(member.source for member in members)
                    yield Meaning(pronoun, number, sources, self._evidence(pronoun, path, words, is_group=True))

    def _is_replaceable(self, mention: Mention) -> bool:
        head = mention.head
        if len(mention.words) > 1 or not self._surface.is_pronoun(mention) or self._tag("person")[head] in ("1", "2"):
            return False
        return not any(self._flag(flag)[head] for flag in ("keeps_form", "stays", "demonstrative", "dummy"))

    def _paths_of(self, entity: Entity) -> list[dict[int, Path]]:
        """To the nearest name, and to the nearest mention that can name it at all."""
        if id(entity) not in self._paths:
            sources = list(filter(self._namer.can_name, entity.mentions))
            names = [mention for mention in sources if self._flag("name")[mention.head]]
            # A bound pronoun must not reach past its quantifier to some other noun.
            ends = [m for m in entity.mentions if self._flag("quantified")[m.head]]
            links = Links(entity)
            by_head = {mention.head: mention for mention in entity.mentions}
            for mention in entity.mentions:
                whole = by_head.get(self._surface.parent[mention.head])
                if (
                    whole
                    and not self._surface.is_pronoun(whole)
                    and (self._flag("apposition")[mention.head] or self._is_last_resort(whole))
                ):
                    links.join(mention, whole)
            kinds = [names, sources] if 0 < len(names) < len(sources) else [sources]
            self._paths[id(entity)] = [links.paths_from([*kind, *ends], self._is_last_resort) for kind in kinds if kind]
        return self._paths[id(entity)]

    def _is_last_resort(self, mention: Mention) -> bool:
        return self._flag("last_resort")[mention.head]

    def _members(self, group: Entity) -> list[Path]:
        """For a group, the way to a name for each of its parts, or nothing if one has none."""
        members = []
        for part in group.parts:
            before = bisect_left(part.mentions, group.mentions[0].head, key=lambda mention: mention.head)
            last = part.mentions[max(0, before - 1)]
            paths = [path for found in self._paths_of(part) if (path := found.get(id(last)))]
            paths = [path for path in paths if self._namer.can_name(path.source)]
            if not paths or self._tag("person")[last.head] in ("1", "2"):
                return []
            members.append(max(paths, key=lambda path: path.log_product))
        return sorted(members, key=lambda path: path.source.head)

    def _number(self, mention: Mention) -> str:
        return "Pl" if self._surface.conjuncts(mention) else self._tag("number")[mention.head]

    def _agrees(self, pronoun: Mention, path: Path) -> bool:
        surface, source, node = self._surface, path.source, pronoun.head
        # "She is Maria" and "his father's son" say nothing once the pronoun is replaced.
        is_ahead = node < source.head and surface.sentence[node] == surface.sentence[source.head]
        if (
            source.head == surface.parent[node]
            or (self._flag("takes_name")[node] and (is_ahead or not self._flag("name")[source.head]))
            or (is_ahead and self._is_last_resort(source))
            or not self._namer.can_name(source)
        ):
            return False
        first, last = surface.short_span(source)
        wanted = self._tag("wants")[node]
        if first <= node <= last or (wanted != "person" and not self._is_nominal(source.head)):
            return False
        if path.entry and self._tag("wants")[path.entry.head] not in (wanted, UNKNOWN):
            return False
        return self._suits(node, source.head, self._number(source))

    def _is_nominal(self, node: int) -> bool:
        return self._flag("noun")[node] or self._flag("name")[node]

    def _suits(self, pronoun: int, noun: int, number: str) -> bool:
        tag, wanted, being = self._tag, self._tag("wants")[pronoun], self._surface.being[noun]
        if _differ(tag("number")[pronoun], number):
            # "The band lost their way" can be said with "the band's", but a verb would have to change.
            return wanted == "plural" and being == "group" and not self._flag("subject")[pronoun]
        if wanted == "plural" or number == "Pl":
            return number == "Pl"
        classes = tag("agreement")[pronoun], tag("agreement")[noun]
        if UNKNOWN not in classes and not self._namer.is_bare_capital(noun):
            return not set(classes[0]).isdisjoint(classes[1])
        is_name, gender = self._flag("name")[noun], tag("gender")[pronoun]
        if wanted == "thing":
            # A recogniser takes many a place or a product for a person, and a *handler* may be either.
            return being != "person" or ((is_name or classes[1] == UNKNOWN) and tag("gender")[noun] == UNKNOWN)
        if wanted == "person":
            is_someone = being in _LIVING or is_name or self._namer.is_bare_capital(noun)
            return is_someone and not _differ(gender, tag("gender")[noun])
        # Taggers guess a name's gender badly.
        return not _differ(gender, tag("sex" if is_name else "gender")[noun])

    @cached_property
    def _support(self) -> dict[int, dict[str, float]]:
        return support(self._surface, self._choices)

    def _support_of(self, node: int, word: str, path: Path, is_group: bool) -> float:
        """Groups and the chains of a file were never among the candidates."""
        if is_group and path.entry:
            before = self._tag("number")[max(0, path.entry.head - _CONTEXT_WORDS) : path.entry.head]
            return float("Pl" not in before)  # any other plural may be what is meant
        return self._support.get(node, {}).get(word, 0) if self._choices else math.exp(path.log_product)

    def _evidence(self, pronoun: Mention, path: Path, words: Counter[str], is_group: bool = False) -> dict[str, float]:
        surface, node, source = self._surface, pronoun.head, path.source.head
        word, number = surface.document.form[source].lower(), self._tag("number")
        near = max(0, node - _CONTEXT_WORDS)
        between = range(max(source + 1, near), node)
        return {
            "support squared": self._support_of(node, word, path, is_group) ** 2,
            "weakest link": _logit(path.weakest),
            "repeated": math.log(max(1, words[word])),
            "sentences apart": math.log1p(abs(surface.sentence[node] - surface.sentence[source])),
            "nouns between": math.log1p(sum(number[n] == number[node] and self._is_nominal(n) for n in between)),
            "other voice": surface.voice[node] != surface.voice[source],
            "same verb": surface.parent[node] == surface.parent[source],
            "subject source": self._flag("subject")[source],
            "named person": self._tag("wants")[node] == "person" and self._flag("name")[source],
            "conversation": math.log1p(sum(person in ("1", "2") for person in self._tag("person")[near:node])),
        }


def _through(members: list[Path], first: Mention, onward: Path) -> Path:
    """One path from a group's members, through its first mention, to a later one."""
    confidence = bounded(first.confidence)
    paths = (*members, onward)
    return Path(
        members[-1].source,
        confidence,
        min(confidence, *(path.weakest for path in paths)),
        math.log(confidence) + sum(path.log_product for path in paths),
        1 + sum(path.links for path in paths),
        first,
    )


def _differ(first: str, second: str) -> bool:
    return first != second and UNKNOWN not in (first, second)
