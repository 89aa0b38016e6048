"""What each pronoun, description and short name may mean: other mentions, whose names could stand for it."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ubiu_proj.rewriting.agreement import agrees, differ
from ubiu_proj.rewriting.chains import NamedChain
from ubiu_proj.rewriting.naming import Name
from ubiu_proj.rewriting.paths import Path, bounded
from ubiu_proj.text.document import Mention
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN

_RIVALS_WITHIN = 60


class Kind(Enum):
    #: A pronoun gets the nearest name or noun, or else a fuller form of that name.
    PRONOUN = auto()
    PRONOUN_IN_FULL = auto()
    #: A noun phrase gets a proper name.
    DESCRIPTION = auto()
    #: A name or a noun phrase gets a fuller one.
    SHORT_FORM = auto()
    #: *These*, *this merger* or *the merger* gets all the words that said which is meant.
    POINTER = auto()


class Meaning(NamedTuple):
    mention: Mention
    kind: Kind
    entity: int
    #: One mention with its chain, or several for a *they*.
    sources: tuple[tuple[Mention, NamedChain], ...]
    path: Path

    @property
    def chain(self) -> NamedChain:
        """That of the path's source."""
        return self.sources[-1][1]

    def names(self) -> list[Name]:
        return [name for source, chain in self.sources if (name := chain.name(source, self.kind is not Kind.POINTER))]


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
                for kind, path in (self._of_pronoun if is_pronoun else self._of_other)(mention, chain):
                    meaning = Meaning(mention, kind, number, ((path.source, chain),), path)
                    if is_pronoun or self._adds_to(meaning):
                        yield meaning
                if is_pronoun and (onward := from_first.get(id(mention))) and self._number(mention) != "Sg":
                    path = _through([path for path, _ in members], chain.entity.mentions[0], onward)
                    yield Meaning(mention, Kind.PRONOUN, number, tuple((p.source, part) for p, part in members), path)

    def _is_replaceable(self, mention: Mention) -> bool:
        head = mention.head
        if self._tag("person")[head] in ("1", "2") or any(self._flag("content")[node] for node in mention.words):
            return False
        return not any(self._flag(flag)[head] for flag in ("keeps_form", "stays", "dummy"))

    def _of_pronoun(self, pronoun: Mention, chain: NamedChain) -> Iterator[tuple[Kind, Path]]:
        for path in () if self._has_rival(pronoun.head, chain) else chain.nearest(pronoun):
            if (name := chain.name(path.source)) and self._can_stand_for(pronoun.head, path, name):
                if (fuller := self._to_fuller(name, pronoun, chain)) and name.is_proper:
                    yield Kind.PRONOUN_IN_FULL, fuller
                yield Kind.PRONOUN, path

    def _has_rival(self, pronoun: int, chain: NamedChain) -> bool:
        """In "the Tenant will pay the Owner and confirm its address", *its* may as well be the subject's."""
        surface, owned = self._surface, self._surface.parent[pronoun]
        if not (self._flag("possessive")[pronoun] and self._flag("object")[owned]):
            return False
        clause = verb = surface.parent[owned]
        while clause >= 0 and self._flag("shares_subject")[clause] and not surface.dependents(clause, "subject"):
            clause = surface.parent[clause]
        subjects = (self._at[n] for n in surface.dependents(clause, "subject") if n in self._at and clause != verb)
        names = (other.name(m) for m, other in subjects if other is not chain and other.type == chain.type)
        return any(name and agrees(surface, pronoun, name, self._tag("number")[name.head]) for name in names)

    def _of_other(self, mention: Mention, chain: NamedChain) -> Iterator[tuple[Kind, Path]]:
        head, phrase = mention.head, chain.name(mention)
        if self._flag("points_alone")[head]:
            for path in chain.nearest(mention):
                # A lone "this" that is linked to a common noun more often stands for a whole statement.
                is_clear = self._flag("name")[path.source.head] or self._number(path.source) == "Pl"
                if is_clear and path.source.head < head and not self._flag("last_resort")[path.source.head]:
                    yield Kind.POINTER, path
        elif not phrase or self._flag("stays")[head] or self._surface.conjuncts(mention):
            return
        elif self._flag("short_name" if phrase.is_proper else "description")[head]:
            yield from () if phrase.is_proper else self._to_proper_name(mention, chain)
            yield from self._to_longer_form(mention, phrase, chain)

    def _to_proper_name(self, description: Mention, chain: NamedChain) -> Iterator[tuple[Kind, Path]]:
        """The nearest one may be no more than *the Country*, so the first is tried too."""
        to_first = chain.way_to(chain.first_name, description) if chain.first_name else None
        for path in {id(way.source): way for way in (*chain.nearest(description), to_first) if way}.values():
            name = chain.name(path.source)
            if name and name.is_proper and (name.head < description.head or not name.is_acronym):
                if fuller := self._to_fuller(name, description, chain):
                    yield Kind.DESCRIPTION, fuller
                yield Kind.DESCRIPTION, path

    def _to_longer_form(self, mention: Mention, phrase: Name, chain: NamedChain) -> Iterator[tuple[Kind, Path]]:
        if any(node > phrase.nodes[-1] for node in self._surface.dependents(mention.head, "complement")):
            return  # "the room for the show" says which is meant
        is_pointer = self._surface.dependents(mention.head, "demonstrative")
        for longer in dict.fromkeys((chain.fullest(phrase), chain.first_name)):
            if longer and self._is_short_for(longer, phrase, mention, chain) and (way := chain.way_to(longer, mention)):
                in_full = chain.name(way.source, definite=False) or longer
                has_complement = not longer.is_proper and in_full.nodes[-1] > longer.nodes[-1]
                yield Kind.POINTER if is_pointer or has_complement else Kind.SHORT_FORM, way

    def _is_short_for(self, longer: Name, phrase: Name, mention: Mention, chain: NamedChain) -> bool:
        """As *Reed* is for *Tom Reed*, *the Supplier* for a firm's name, and *the device* for *a pacemaker*."""
        if phrase.is_proper and longer == chain.fullest(phrase):
            return True
        if longer.head >= mention.head or longer.is_proper != phrase.is_proper or chain.type == "time":
            return False
        if phrase.is_proper:
            return phrase.has_article and len(phrase.nodes) == 1 < len(longer.nodes) and self._number(mention) != "Pl"
        is_mass = not longer.has_article and self._tag("number")[longer.head] != "Pl"
        if is_mass and not self._surface.dependents(mention.head, "demonstrative"):
            return False  # "the water" need not be the "standing water" that came before
        is_bare = sum(self._flag("content")[node] or self._flag("pronoun")[node] for node in mention.words) == 1
        return self._flag("points_back")[mention.head] and (is_bare or longer.spells_out(phrase))

    def _adds_to(self, meaning: Meaning) -> bool:
        """Whether the source has a word that the mention lacks, and stands for the same things."""
        mention, source, chain, word = meaning.mention, meaning.path.source, meaning.chain, self._surface.field("word")
        if not (name := next(iter(meaning.names()), None)):
            return False
        phrase = chain.name(mention, definite=name.is_proper)  # an epithet does not part it from a proper name
        if phrase and phrase.has_words_of(name):
            return False
        if phrase and all(word[n] == word[phrase.head] or self._flag("numeral")[n] for n in name.nodes):
            return False
        # "The Scottish government" and "the Welsh government" are two, whatever the links say.
        is_rival = phrase and word[phrase.head] == word[name.head] and not name.has_words_of(phrase)
        has_other_number = differ(self._number(mention), self._number(source))
        may_differ = chain.type == "group" or (name.is_proper and self._number(source) == "Pl")
        return not is_rival and (may_differ or not has_other_number)

    @staticmethod
    def _to_fuller(name: Name, mention: Mention, chain: NamedChain) -> Path | None:
        fullest = chain.fullest(name)
        return None if fullest == name else chain.way_to(fullest, mention)

    def _members(self, group: NamedChain) -> list[tuple[Path, NamedChain]]:
        """For a group, the way to a name for each of its parts. All must have one, and be of one type."""
        members, first = [], group.entity.mentions[0].head
        if "Pl" in self._tag("number")[max(0, first - _RIVALS_WITHIN) : first]:
            return []  # that plural may be what is meant
        for part in (self._chain_of[id(entity)] for entity in group.entity.parts):
            mentions = part.entity.mentions
            before = bisect_left(mentions, first, key=lambda mention: mention.head)
            last = mentions[max(0, before - 1)]
            if not (paths := part.nearest(last)) or self._tag("person")[last.head] in ("1", "2"):
                return []
            members.append((max(paths, key=lambda path: path.log_product), part))
        # The name of a person is often taken for that of a firm.
        if len({"person" if part.type == "group" else part.type for _, part in members} - {None}) > 1:
            return []
        return sorted(members, key=lambda member: member[0].source.head)

    def _number(self, mention: Mention) -> str:
        is_many = self._surface.conjuncts(mention) or self._surface.dependents(mention.head, "counted")
        return "Pl" if is_many else self._tag("number")[mention.head]

    def _can_stand_for(self, pronoun: int, path: Path, name: Name) -> bool:
        surface, source, word = self._surface, path.source.head, self._surface.field("word")
        # "She is Maria" and "his father's son" say nothing once the pronoun is replaced.
        equated = [node for node in (surface.parent[pronoun], *surface.dependents(pronoun, "subject")) if node >= 0]
        says_more = len(name.nodes) > 1 and not name.is_proper and self._flag("subject")[pronoun]
        is_ahead = pronoun < source and surface.sentence[pronoun] == surface.sentence[source]
        if (
            any(node == source if says_more else word[node] in (word[source], word[name.head]) for node in equated)
            or (self._flag("takes_name")[pronoun] and (is_ahead or not name.is_proper))
            or (is_ahead and self._flag("last_resort")[source])
            or pronoun == name.possessor
            or pronoun in name.nodes
        ):
            return False
        wants = self._tag("wants")
        is_of_one_kind = not path.entry or wants[path.entry.head] in (wants[pronoun], UNKNOWN)
        return is_of_one_kind and agrees(surface, pronoun, name, self._number(path.source))


def _through(members: list[Path], first: Mention, onward: Path) -> Path:
    """One path from a group's members, through its first mention, to a later one."""
    confidence = bounded(first.confidence)
    paths = (*members, onward)
    return Path(
        members[-1].source,
        min(confidence, *(path.weakest for path in paths)),
        math.log(confidence) + sum(path.log_product for path in paths),
        first,
        1 + onward.links,
    )
