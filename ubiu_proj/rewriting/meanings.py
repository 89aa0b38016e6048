"""What each pronoun, description and short name may mean: other mentions, whose names could stand for it."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from ubiu_proj.rewriting.agreement import agrees, differ, number_of
from ubiu_proj.rewriting.chains import NamedChain, Way
from ubiu_proj.rewriting.naming import Name
from ubiu_proj.rewriting.paths import Path, bounded
from ubiu_proj.text.document import Mention
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN

_RIVALS_WITHIN = 60
#: In sentences. A noun from farther back, or a name from farther ahead, is too often that of another of its kind.
_FARTHEST = 8
_ONE_OF_MANY = ("abstract", "thing", "animal")


class Kind(Enum):
    #: A pronoun gets the nearest name or noun, or else a fuller form of that name.
    PRONOUN = auto()
    PRONOUN_IN_FULL = auto()
    #: A noun phrase gets a proper name.
    DESCRIPTION = auto()
    #: A name gets a fuller one.
    SHORT_NAME = auto()
    #: *These*, *this merger* or *the merger* gets the words that said which is meant.
    POINTER = auto()


class Meaning(NamedTuple):
    mention: Mention
    kind: Kind
    entity: int
    #: One mention and its name, or several for a *they*.
    sources: tuple[Mention, ...]
    names: tuple[Name, ...]
    #: The way to the last source, and its chain.
    path: Path
    chain: NamedChain


_Option = tuple[Kind, Path, Name]


class Meanings:
    def __init__(self, surface: Surface, chains: Sequence[NamedChain]) -> None:
        self._surface, self._flag, self._tag, self._chains = surface, surface.flag, surface.tag, chains
        self._chain_of = {id(chain.entity): chain for chain in chains}
        self._at = {mention.head: (mention, chain) for chain in chains for mention in chain.entity.mentions}

    def __iter__(self) -> Iterator[Meaning]:
        """One mention's meanings come in the order of preference: the fullest name first, and a noun last."""
        for number, chain in enumerate(self._chains):
            if len(chain.entity.mentions) == 1 and not chain.entity.parts:
                continue
            members = self._members(chain)
            from_first = chain.links.paths_from(chain.entity.mentions[:1]) if members else {}
            for mention in chain.entity.mentions:
                is_pronoun = self._surface.is_pronoun(mention) and self._is_replaceable(mention)
                for kind, path, name in (self._of_pronoun if is_pronoun else self._of_other)(mention, chain):
                    yield Meaning(mention, kind, number, (path.source,), (name,), path, chain)
                if is_pronoun and (onward := from_first.get(id(mention))) and number_of(self._surface, mention) != "Sg":
                    paths, names, parts = zip(*members, strict=True)
                    sources, path = tuple(p.source for p in paths), _through(paths, chain.entity.mentions[0], onward)
                    yield Meaning(mention, Kind.PRONOUN, number, sources, names, path, parts[-1])

    def _is_replaceable(self, mention: Mention) -> bool:
        head = mention.head
        if self._tag("person")[head] in ("1", "2") or any(self._flag("content")[node] for node in mention.words):
            return False
        return not any(self._flag(flag)[head] for flag in ("keeps_form", "stays", "dummy"))

    def _of_pronoun(self, pronoun: Mention, chain: NamedChain) -> Iterator[_Option]:
        node = pronoun.head
        if self._has_rival(node, chain) or self._repeats_subject(node, chain):
            return
        for path, name in chain.nearest(pronoun):
            if agrees(self._surface, node, path.source, name, chain) and self._is_apt(node, name):
                # "Ann said Ann Reed would" reads as two people.
                is_beside = chain.type == "person" and not self._sentences_from(name.head, node)
                if not is_beside and (fuller := chain.to_fuller(name, pronoun)):
                    yield Kind.PRONOUN_IN_FULL, *fuller
                yield Kind.PRONOUN, path, name

    def _has_rival(self, pronoun: int, chain: NamedChain) -> bool:
        """In "the Tenant will pay the Owner and confirm its address", *its* may as well be the subject's."""
        surface, owned = self._surface, self._surface.parent[pronoun]
        if not (self._flag("possessive")[pronoun] and self._flag("object")[owned]):
            return False
        verb = surface.parent[owned]
        subjects = [] if surface.dependents(verb, "subject") else self._subjects_of(verb)
        rivals = ((m, other.name(m), other) for m, other in subjects if other is not chain and other.type == chain.type)
        return any(name and agrees(surface, pronoun, subject, name, other) for subject, name, other in rivals)

    def _repeats_subject(self, node: int, chain: NamedChain) -> bool:
        """A name would read as someone else's there: *Ann said Ann would*."""
        if not self._flag("repeats_subject")[node]:
            return False
        parent, voice = self._surface.parent, self._surface.voice
        above = (mention.head for mention, other in self._subjects_of(parent[parent[node]]) if other is chain)
        return any(subject < node and voice[subject] == voice[node] for subject in above)

    def _subjects_of(self, verb: int) -> list[tuple[Mention, NamedChain]]:
        """Its own, or else those that it shares with the clause above."""
        surface = self._surface
        while verb >= 0 and self._flag("shares_subject")[verb] and not surface.dependents(verb, "subject"):
            verb = surface.parent[verb]
        return [self._at[node] for node in surface.dependents(verb, "subject") if node in self._at]

    def _of_other(self, mention: Mention, chain: NamedChain) -> Iterator[_Option]:
        head, present = mention.head, chain.name(mention)
        if self._flag("points_alone")[head]:
            named = (
                (path, name)
                for path, name in chain.nearest(mention)
                if self._flag("name")[name.head] and name.head < head
            )
            yield from ((Kind.POINTER, *found) for found in named)
            yield from self._to_earlier_words(mention, chain)
        elif not present or self._flag("stays")[head] or self._surface.conjuncts(mention):
            return
        elif self._flag("short_name" if present.is_proper else "description")[head]:
            for path, name in filter(None, self._to_proper_names(mention, present, chain)):
                is_fit = self._adds_to(present, name) and self._have_one_number(mention, path.source, name, chain)
                if is_fit and not self._may_be_another(present, name, chain):
                    yield Kind.SHORT_NAME if present.is_proper else Kind.DESCRIPTION, path, name
            if present.is_acronym:
                yield from self._to_definition(mention, chain)
            elif not present.is_proper and self._flag("points_back")[head]:
                yield from self._to_earlier_words(mention, chain)

    def _to_proper_names(self, mention: Mention, present: Name, chain: NamedChain) -> Iterator[Way | None]:
        """The nearest one may be no more than *the Country*, so the first and the usual one are tried too."""
        is_plural = number_of(self._surface, mention) == "Pl"
        to_first, to_usual = (
            chain.way_to(name, mention) if name and name.is_proper and name.head < mention.head else None
            for name in (chain.first_name, chain.usual_name)
        )
        if not present.is_proper:
            ways = {way[1].head: way for way in (*chain.nearest(mention), to_first, to_usual) if way}
            for path, name in ways.values():
                if name.is_proper and self._sentences_from(mention.head, name.head) <= _FARTHEST:
                    yield from (chain.to_fuller(name, mention), (path, name))
        elif present.has_article or not is_plural:  # "Senators" may be any
            yield chain.to_fuller(present, mention)
            if to_first and present.has_article and len(present.nodes) == 1 < len(to_first[1].nodes) and not is_plural:
                yield to_first  # a defined term: "the Supplier"

    def _sentences_from(self, first: int, second: int) -> int:
        return self._surface.sentence[second] - self._surface.sentence[first]

    def _to_definition(self, acronym: Mention, chain: NamedChain) -> Iterator[_Option]:
        """The noun phrase that it followed in parentheses: *mixed martial arts (MMA)*."""
        word = self._surface.field("word")
        for path, onward in pairwise(chain.links.back_from(acronym)):
            is_defined = word[path.source.head] == word[acronym.head] and chain.namer.is_in_parentheses(
                path.source.head
            )
            if is_defined and (name := chain.namer.whole(onward.source, with_clauses=False)):
                yield Kind.SHORT_NAME, onward, name
                return

    def _to_earlier_words(self, mention: Mention, chain: NamedChain) -> Iterator[_Option]:
        """Those of the nearest noun phrase that says more: *a pacemaker* for *the device*."""
        is_alone = self._flag("points_alone")[mention.head]
        is_pointed = is_alone or bool(self._surface.dependents(mention.head, "demonstrative"))
        present = None if is_alone else chain.namer.whole(mention, with_clauses=False)
        for path in chain.links.back_from(mention) if present or is_alone else ():
            is_far = self._sentences_from(path.source.head, mention.head) > _FARTHEST
            if is_far or (present and self._has_namesake_between(path.source, mention, chain)):
                return
            name = chain.namer.whole(path.source, with_clauses=is_pointed)
            if (
                name
                and self._have_one_number(mention, path.source, name, chain)
                and self._tells(name, present, is_pointed)
            ):
                yield Kind.POINTER, path, name
                return

    def _has_namesake_between(self, source: Mention, mention: Mention, chain: NamedChain) -> bool:
        """After *the herb garden* and then *the Japanese gardens*, *the garden* may be either."""
        word, between = self._surface.field("word"), range(source.words[-1] + 1, mention.head)
        others = (node for node in between if node in self._at and self._at[node][1] is not chain)
        return any(word[node].startswith(word[mention.head]) for node in others)

    def _tells(self, name: Name, present: Name | None, is_pointed: bool) -> bool:
        flag, word = self._flag, self._surface.field("word")
        if flag("no_name")[name.head] or flag("no_article")[name.head] or flag("quantified")[name.head]:
            return False
        if present and word[present.head] == word[name.head]:
            return self._adds_to(present, name)
        needs_more = flag("points_back")[name.head] or self._surface.dependents(name.head, "relative_clause")
        if flag("last_resort")[name.head] or (len(name.nodes) == 1 and needs_more):
            return False  # "the nation [the country]"
        if not present:  # a lone "this" that is linked to a singular more often stands for a whole statement
            return self._tag("number")[name.head] == "Pl"
        return (is_pointed or len(present.nodes) == 1) and self._adds_to(present, name)

    def _adds_to(self, present: Name, name: Name) -> bool:
        """Whether the name has a telling word that the mention lacks."""
        word, flag = self._surface.field("word"), self._flag
        # "The Scottish government" and "the Welsh government" are two, whatever the links say.
        if word[present.head] == word[name.head] and not all(map(name.says, present.core.lower().split())):
            return False
        idle = self._surface.dependents(name.head, "idle")
        telling = (word[node] for node in name.nodes if flag("content")[node] and node not in idle)
        return name.possessor is not None or not all(map(present.says, telling))

    def _may_be_another(self, present: Name, name: Name, chain: NamedChain) -> bool:
        """Such links are often wrong: *the morning* to *Sunday*, and a bare *earthquake* to *Lombok earthquake*."""
        definiteness = self._surface.tag("definiteness")[present.head]
        if present.is_proper or definiteness == "demonstrative":
            return False
        if chain.type == "time":
            return len(name.nodes) == 1
        is_repeated = definiteness == UNKNOWN and name.has_word(self._surface.field("word")[present.head])
        return is_repeated and chain.type in _ONE_OF_MANY

    def _have_one_number(self, mention: Mention, source: Mention, name: Name, chain: NamedChain) -> bool:
        may_differ = chain.type == "group" or (name.is_proper and number_of(self._surface, source) == "Pl")
        return may_differ or not differ(number_of(self._surface, mention), number_of(self._surface, source))

    def _members(self, group: NamedChain) -> list[tuple[Path, Name, NamedChain]]:
        """For a group, the way to a name for each of its parts. All must have one, and be of one type."""
        members, first = [], group.entity.mentions[0].head
        if "Pl" in self._tag("number")[max(0, first - _RIVALS_WITHIN) : first]:
            return []  # that plural may be what is meant
        for part in (self._chain_of[id(entity)] for entity in group.entity.parts):
            mentions = part.entity.mentions
            before = bisect_left(mentions, first, key=lambda mention: mention.head)
            last = mentions[max(0, before - 1)]
            if not (ways := part.nearest(last)) or self._tag("person")[last.head] in ("1", "2"):
                return []
            members.append((*max(ways, key=lambda way: way[0].log_product), part))
        # The name of a person is often taken for that of a firm.
        if len({"person" if part.type == "group" else part.type for *_, part in members} - {None}) > 1:
            return []
        return sorted(members, key=lambda member: member[0].source.head)

    def _is_apt(self, pronoun: int, name: Name) -> bool:
        """Whether the sentence still makes sense with the name in the pronoun's place."""
        surface, flag, source = self._surface, self._flag, name.head
        if pronoun == name.possessor or pronoun in name.nodes or self._would_say_nothing(pronoun, name):
            return False
        is_ahead = pronoun < source and surface.sentence[pronoun] == surface.sentence[source]
        if flag("takes_name")[pronoun]:
            return name.is_proper and not is_ahead
        return not (is_ahead and flag("last_resort")[source])

    def _would_say_nothing(self, pronoun: int, name: Name) -> bool:
        """As *she is Maria* and *his father's father* would, unlike *it is the largest lake* with *Lake Balaton*."""
        surface, word = self._surface, self._surface.field("word")
        equated = [node for node in (surface.parent[pronoun], *surface.dependents(pronoun, "subject")) if node >= 0]
        namesakes = [node for node in equated if word[node] == word[name.head]]
        if len(name.nodes) > 1 and self._flag("subject")[pronoun]:
            return any(node == name.head or (name.is_proper and self._flag("name")[node]) for node in namesakes)
        return bool(namesakes)


def _through(members: Sequence[Path], first: Mention, onward: Path) -> Path:
    """One path from a group's members, through its first mention, to a later one."""
    confidence = bounded(first.confidence)
    paths = (*members, onward)
    weakest = min(confidence, *(path.weakest for path in paths))
    return Path(members[-1].source, weakest, math.log(confidence) + sum(path.log_product for path in paths))
