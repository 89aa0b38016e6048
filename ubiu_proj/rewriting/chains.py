"""An entity's names, and the way from each of its mentions to them."""

import math
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from ubiu_proj.rewriting.naming import Name, Namer
from ubiu_proj.rewriting.paths import Links, Path
from ubiu_proj.rewriting.referents import Summary
from ubiu_proj.text.document import Entity, Mention
from ubiu_proj.text.surface import Surface

#: More words than these make a name no fuller, only likelier to be cluttered.
_FULL = 3
_MOST_ALIASES = 10
#: A path, and the name of its source.
Way = tuple[Path, Name]


class NamedChain:
    def __init__(self, surface: Surface, namer: Namer, entity: Entity) -> None:
        self._surface, self.namer, self.entity, self.type = surface, namer, entity, surface.type(entity)
        #: Both by a name's core.
        self._fullest: dict[str, Name | None] = {}
        self._ways: dict[str, dict[int, Path]] = {}

    def name(self, mention: Mention) -> Name | None:
        return self.namer.name(mention, self.type == "person" and self._surface.tag("number")[mention.head] != "Pl")

    @cached_property
    def _names(self) -> list[tuple[Mention, Name]]:
        return [(mention, name) for mention in self.entity.mentions if (name := self.name(mention))]

    @cached_property
    def _usable(self) -> list[tuple[Mention, Name]]:
        """What stands in parentheses is mostly a translation or a former name."""
        return [named for named in self._names if not self.namer.is_in_parentheses(named[1].head)] or self._names

    @cached_property
    def uses(self) -> Counter[str]:
        """How many mentions each word heads."""
        return Counter(self._surface.field("word")[mention.head] for mention in self.entity.mentions)

    @cached_property
    def _distinct(self) -> list[Name]:
        """Each name once, the fullest first. Of equals, one that is not inflected leads, and then the commonest."""
        counts = Counter(name.core for _, name in self._names)

        def fullness(name: Name) -> tuple[int, ...]:
            return min(len(name.nodes), _FULL), self.is_base_form(name), counts[name.core]

        ranked = sorted((name for _, name in self._names), key=fullness, reverse=True)
        return list({name.core: name for name in reversed(ranked)}.values())[::-1]

    def is_base_form(self, name: Name) -> bool:
        return self._surface.tag("case")[name.head] == "Nom" or self._surface.flag("uninflected")[name.head]

    def in_base_form(self, name: Name) -> Name:
        """The same words without their case endings, if some mention has them so."""
        if self.is_base_form(name):
            return name
        alike = (other for other in self._distinct if len(other.nodes) == len(name.nodes) and self.is_base_form(other))
        return next((other for other in alike if other.has_words_of(name) and name.has_words_of(other)), name)

    def fullest(self, name: Name) -> Name:
        if name.core not in self._fullest:
            alike = (other for other in self._distinct if other.is_proper == name.is_proper)
            # A whole name grows only at its end: "Nazi Germany" is not "Germany", and "Chef Tom Reed" is no fuller.
            is_bare_place = self.type == "place" and name.is_proper and not (name.has_article or name.is_acronym)
            if is_bare_place or (self.type == "person" and " " in name.core):
                alike = (other for other in alike if other.core.startswith(name.core))
            if self.type != "person":  # "Old Athens" is not what "Athens" was short for, if it came later
                alike = (other for other in alike if self._first_at(other) < self._first_at(name))
            self._fullest[name.core] = next((other for other in alike if other.spells_out(name)), None)
        return self._fullest[name.core] or name

    def _first_at(self, name: Name) -> float:
        return self._first_places.get(name.core, math.inf)

    @cached_property
    def _first_places(self) -> dict[str, int]:
        """Headings do not count, as they clip names."""
        return {name.core: name.head for _, name in reversed(self._names) if not self.namer.is_in_heading(name.head)}

    @cached_property
    def first_name(self) -> Name | None:
        """The first proper name, or else the first description that is no predicate, nor clipped for a heading."""
        last_resort, in_heading = self._surface.flag("last_resort"), self.namer.is_in_heading
        names = [n for _, n in self._names if n.is_proper or not (last_resort[n.head] or in_heading(n.head))]
        return min(names, key=lambda name: not name.is_proper, default=None)

    @cached_property
    def usual_name(self) -> Name | None:
        """The fullest form of its commonest proper name, or else of its first description."""
        if not self._names:
            return None

        def merit(name: Name) -> tuple[int, ...]:
            return (
                self._proper_uses[name.core],
                name.possessor is None and not name.is_personal,
                name is self.first_name,
            )

        usual = max((name for _, name in self._names), key=merit)
        return self._with_article(self.in_base_form(self.fullest(usual)))

    @cached_property
    def _proper_uses(self) -> Counter[str]:
        return Counter(name.core for _, name in self._names if name.is_proper)

    def summary(self) -> Summary:
        surface, mentions = self._surface, self.entity.mentions
        best = surface.representative(self.entity)
        is_single = len(mentions) == 1
        if is_single and not any(surface.flag("name")[best.head : best.words[-1] + 1]):
            return Summary(best, None, self.type)
        if not (usual := self.usual_name) or (is_single and not usual.is_proper):
            return Summary(best, None, self.type)
        names = sorted((name for _, name in self._names), key=lambda name: -self._proper_uses[name.core])
        texts = dict.fromkeys(name.text for name in names if name.possessor is None and name.text != usual.text)
        return Summary(best, usual.text, self.type, tuple(texts)[:_MOST_ALIASES])

    def to_fuller(self, name: Name, mention: Mention) -> Way | None:
        return None if (fullest := self.fullest(name)) == name else self.way_to(fullest, mention)

    def way_to(self, name: Name, mention: Mention) -> Way | None:
        if name.core not in self._ways:
            self._ways[name.core] = self._paths(lambda other: other.core == name.core)
        return self._named(self._ways[name.core].get(id(mention)))

    def nearest(self, mention: Mention) -> list[Way]:
        """The ways to the nearest proper name, and to the nearest mention that names it at all."""
        ways = filter(None, (self._named(paths.get(id(mention))) for paths in self._nearest))
        return list({id(way[0].source): way for way in ways}.values())

    def _named(self, path: Path | None) -> Way | None:
        return (path, self._with_article(name)) if path and (name := self.name(path.source)) else None

    def _with_article(self, name: Name) -> Name:
        """Where a proper name may have lost its article, another mention shows whether it has one."""
        return self._definite.get(name.core, name) if name.is_proper and not name.is_definite else name

    @cached_property
    def _definite(self) -> dict[str, Name]:
        return {name.core: name for _, name in reversed(self._names) if name.is_definite}

    @cached_property
    def _nearest(self) -> list[dict[int, Path]]:
        return [self._paths(lambda name: name.is_proper), self._paths(lambda name: True)]

    def _paths(self, is_wanted: Callable[[Name], bool]) -> dict[int, Path]:
        flag = self._surface.flag
        if not (sources := [mention for mention, name in self._usable if is_wanted(name)]):
            return {}
        # A bound pronoun must not reach past its quantifier to some other noun.
        ends = [mention for mention in self.entity.mentions if flag("quantified")[mention.head]]
        return self.links.paths_from([*sources, *ends], self._is_poor_source)

    def _is_poor_source(self, mention: Mention) -> bool:
        """A predicate, a name that modifies a noun, or a mere office such as *the King*."""
        flag, head, name = self._surface.flag, mention.head, self.name(mention)
        is_office = bool(name and name.is_proper and len(name.nodes) == 1 and flag("keeps_article")[head])
        return flag("last_resort")[head] or flag("no_article")[head] or is_office

    @cached_property
    def links(self) -> Links:
        return Links(self.entity)
