"""Which entities are characters, and what each is called."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.book.cast_file import Entry, GivenCast
from ubiu_proj.book.naming import NARRATOR, Written, best_name, distinct, tallied, unique
from ubiu_proj.discourse.aliases import majority
from ubiu_proj.discourse.characters import Characters, spelling
from ubiu_proj.discourse.dialogue import Dialogue, tag_nodes
from ubiu_proj.discourse.roles import Roles
from ubiu_proj.text.surface import Surface

#: In words: "the landlord" is one character until the text has been silent about him for so long.
_FORGOTTEN = 12_000
_NEAR = 300
#: In mentions.
_OFTEN = 30
#: So many an "it" in a chain is as likely a wrong link as a sign of an animal.
_STRAY_ITS = 2
_GENDERS = {"M": "male", "F": "female"}


@dataclass
class Member:
    name: str
    aliases: list[str]
    entities: list[int]
    #: Its heads in text order.
    rows: list[int]
    gender: str = "unknown"
    is_named: bool = True
    entry: Entry = field(default_factory=Entry)


class Casting:
    def __init__(self, surface: Surface, roles: Roles, dialogue: Dialogue, characters: Characters) -> None:
        self._surface, self._roles, self._characters = surface, roles, characters
        self._batch, self._node = roles.heads.batch, roles.heads.head
        self._is_narrated = dialogue.quotation[self._node] < 0
        self._starts = dialogue.first
        self._honorific = self._batch.column("honorific")
        self._variant = {row: own for person in characters.people for own in person.variants for row in own.rows}
        self._is_tag = tag_nodes(dialogue)[self._node]
        self._has_marker = (
            self._batch.first_child(self._batch.flag("marker") & (self._batch.parent > np.arange(len(self._batch))))
            >= 0
        )

    def members(self, counted: Array, speakers: Array, given: GivenCast) -> list[Member]:
        """`counted` is true for the heads that are mentions, and `speakers` has the entities that speak."""
        entity, speaking = self._roles.entity, set(speakers.tolist())
        wanted = np.isin(
            entity, [*speaking, *entity[self._characters.named >= 0], *np.flatnonzero(self._roles.is_narrator)]
        )
        rows_of: dict[int, list[int]] = defaultdict(list)
        for row in np.flatnonzero(wanted & counted).tolist():
            rows_of[int(entity[row])].append(row)
        owner = {spelling(alias): name for name, entry in given.entries.items() for alias in (name, *entry.aliases)}
        narrator = next((name for name, entry in given.entries.items() if entry.narrator), None)
        members: list[Member] = []
        latest: dict[str, Member] = {}
        for label, rows in rows_of.items():
            member = self._member(label, rows, self._starts[speakers == label])
            if self._roles.is_narrator[label] and not (member.is_named or narrator or self._tells_the_story(rows)):
                continue
            is_tagged = (self._is_tag[rows] & ~self._roles.is_pronoun[rows]).any()
            # Guesses at a few untagged quotations make no speaker of a much-named thing.
            speaks = label in speaking and (len(rows) < _OFTEN or not member.is_named or is_tagged)
            people = (self._characters.people[own] for own in set(self._characters.named[rows].tolist()) - {-1})
            name = min((person.given for person in people if person.given), default=None) or owner.get(
                spelling(member.name)
            )
            narrates = self._roles.is_narrator[label] and (not member.is_named or self._tells_the_story(rows))
            if name := (narrator if narrates and narrator else name):
                member.aliases = [member.name, *member.aliases] if member.name != NARRATOR else []
                member.name, member.entry, member.is_named = name, given.entries[name], True
            elif self._roles.is_invoked[label] or not (speaks or self._is_person(label, rows)):
                continue
            same = latest.get(member.name)
            if same and (name or member.name == NARRATOR or self._is_same(same, member)):
                same.entities += member.entities
                same.rows = sorted(same.rows + member.rows)
                same.aliases += member.aliases
            elif member.entry.character:
                members.append(latest.setdefault(member.name, member) if not same else member)
                latest[member.name] = member
        members.sort(key=lambda member: -len(member.rows))
        taken = Counter[str]()
        for member in sorted(members, key=lambda member: member.name not in given.entries):
            member.aliases = distinct(member.name, member.aliases)
            member.name, member.gender = unique(member.name, taken), member.entry.gender or self._gender(member)
        return members

    def _tells_the_story(self, rows: list[int]) -> bool:
        """An author's aside, a letter or a song makes no narrator."""
        says_i = self._is_narrated[rows] & self._roles.is_participant[rows]
        return bool(
            says_i.sum() >= len(self._batch) / 300 or self._is_tag[rows].sum() >= max(1, 0.03 * self._is_tag.sum())
        )

    def _is_same(self, earlier: Member, later: Member) -> bool:
        is_described = not self._roles.is_pronoun[later.rows].all() and not (earlier.is_named or later.is_named)
        return is_described and self._node[later.rows[0]] - self._node[earlier.rows[-1]] < _FORGOTTEN

    def _is_person(self, label: int, rows: list[int]) -> bool:
        """For one who never speaks. Taggers take many a house and ship for a person."""
        named = [row for row in rows if self._characters.named[row] >= 0 and self._characters.names.first[row] >= 0]
        if not named:
            return bool(self._roles.is_narrator[label])
        written, nodes = [self._written(row) for row in named], self._node[named]
        if (
            np.mean([bool(own.title) for own in written]) > 0.2
            and np.mean([bool(own.article) for own in written]) < 0.5
        ):
            return True
        is_known = (self._roles.sex[named] != 0).mean() > 0.5
        if np.mean([bool(own.article) for own in written]) > 0.5 and not (
            is_known and self._batch.flag("takes_article")[nodes].any()
        ):
            return False
        acts = (
            self._batch.flag("subject")[nodes] | self._batch.flag("possessive")[nodes] | self._roles.is_vocative[named]
        )
        pronouns = np.count_nonzero(self._roles.is_pronoun[rows] & (self._roles.sex[rows] != 0))
        if self._has_marker[nodes].mean() > 0.6 and len(named) >= 4:
            return bool(acts.mean() > 0.15)
        return bool(is_known or pronouns >= 0.2 * len(named) or (acts.mean() >= 0.3 and len(named) > 1))

    def _text(self, first: int, last: int) -> str:
        start, end = self._surface.range(first, last)
        return " ".join(self._surface.text[start:end].replace("_", " ").split())

    def _written(self, row: int) -> Written:
        names, node = self._characters.names, self._node[row]
        first, core, last = int(names.first[row]), int(names.core[row]), int(names.last[row])
        if (variant := self._variant.get(row)) and len(variant.words) <= last - core:  # a word has stuck to it
            first = core = last
        has_article = first > 0 and self._batch.flag("article")[first - 1] and node >= first
        article = self._text(first - 1, first - 1).lower() if has_article else ""
        return Written(article, self._text(first, core - 1) if core > first else "", self._text(core, last))

    def _description(self, row: int) -> str:
        first, last = self._roles.edges[:, row].tolist()
        node, flag = int(self._node[row]), self._batch.flag
        last = last if last - first < 4 and not flag("punctuation")[first : last + 1].any() else node
        while first < node and (node - first > 3 or flag("punctuation")[first]):
            first += 1
        text = self._text(first, last)
        return text[:1].lower() + text[1:] if first < node and not flag("name")[first] else text

    def _member(self, label: int, rows: list[int], spoken: Array) -> Member:
        """`spoken` has the first nodes of its quotations."""
        roles, names = self._roles, self._characters.names
        is_named = [row for row in rows if self._characters.named[row] >= 0 and names.first[row] >= 0]
        named = is_named or [row for row in rows if names.first[row] >= 0]
        tags = [row for row in rows if self._is_tag[row] and not roles.is_pronoun[row] and names.first[row] < 0]
        if named and (is_named or not roles.is_narrator[label]):
            plain = [row for row in named if self._honorific.at(names.first[row]) != "epithet"]
            counts = tallied([self._written(row) for row in (plain if len(plain) > 0.2 * len(named) else named)])
            name = best_name(counts, {spelling(self._written(row).name) for row in named if not roles.is_vocative[row]})
            is_titled = (self._characters.named[rows] >= 0) & (names.first[rows] < 0) & roles.is_rank[rows]
            titles = Counter(map(self._description, np.array(rows)[is_titled].tolist()))
            aliases = [*(str(own) for own, _ in counts.most_common()), *(own for own, _ in titles.most_common(1))]
            return Member(name, aliases, [label], rows)
        if roles.is_narrator[label]:
            own = Counter(
                self._text(node, node)
                for node in self._node[rows].tolist()
                if self._batch.flag("subject")[node] and self._batch.flag("speaker_word")[node]
            )
            return Member(NARRATOR, [word for word, _ in own.most_common(1) if word], [label], rows, is_named=False)
        rows = self._near_speech(rows, spoken)
        nouns = [row for row in rows if not roles.is_pronoun[row]]
        described = tags or [row for row in nouns if self._is_narrated[row]] or nouns
        overt = [row for row in rows if not self._batch.is_zero[self._node[row]]]
        pronouns = (
            [row for row in overt if self._is_tag[row]] or [row for row in overt if self._is_narrated[row]] or overt
        )
        texts = Counter(
            map(self._description, described) if described else (self._description(row).lower() for row in pronouns)
        )
        name, *aliases = [text for text, _ in texts.most_common(4) if text] or ["someone"]
        return Member(name, aliases if described else [], [label], rows, is_named=False)

    def _near_speech(self, rows: list[int], spoken: Array) -> list[int]:
        """Without a name to hold it together, a chain is trusted only by its tags' nouns, and near where it speaks."""
        nodes, lemma = self._node[rows], self._batch.column("lemma").codes
        tags = nodes[self._is_tag[rows]]
        is_alike = np.isin(lemma[nodes], lemma[tags]) & ~self._roles.is_pronoun[rows]
        anchors = np.union1d(nodes[is_alike | self._is_tag[rows]], spoken)
        is_near = np.searchsorted(anchors, nodes + _NEAR) > np.searchsorted(anchors, nodes - _NEAR)
        return np.array(rows)[is_near].tolist() or rows

    def _gender(self, member: Member) -> str:
        named = {own for own in self._characters.named[member.rows].tolist() if own >= 0}
        titled = {v.sex for own in named for v in self._characters.people[own].variants} & _GENDERS.keys()
        sex = self._roles.sex[member.rows]
        votes = Counter({"M": int((sex > 0).sum()), "F": int((sex < 0).sum())})
        is_neuter = (
            self._roles.is_pronoun[member.rows] & self._batch.column("gender").equals("N")[self._node[member.rows]]
        )
        votes["N"] = max(0, int(is_neuter.sum()) - _STRAY_ITS)
        return _GENDERS.get(titled.pop() if len(titled) == 1 else majority(votes), "unknown")
