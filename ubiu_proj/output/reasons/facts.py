"""What is true of a winner and its rival, for each kind of evidence. Only facts that favour the winner are given."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, NamedTuple

from ubiu_proj.base.columns import Symbols
from ubiu_proj.features import feature
from ubiu_proj.output.reasons import wording
from ubiu_proj.output.reasons.weighing import Group
from ubiu_proj.resolve.resolver import Resolution
from ubiu_proj.text.words import UNKNOWN

_LOOK_BACK = 12
#: In percent of the training chains: from here on, a word counts as usually a person's, or usually feminine.
_USUALLY = 70


class Contest(NamedTuple):
    """Rows of the heads, and how each candidate relates to the mention in the tree and in dialogue."""

    mention: int
    winner: int
    rival: int
    syntax: tuple[str, str]
    speech: tuple[str, str]


class Fact(NamedTuple):
    """Predicates, such as "is masculine". Either may be empty."""

    winner: str
    rival: str = ""


class Facts:
    def __init__(self, resolution: Resolution) -> None:
        self._heads, self._chains = resolution.analysis.heads, resolution.chains
        self._batch, self._entity = self._heads.batch, resolution.chains.entities.entity.tolist()
        self._column = cache(self._values)
        self._finders: dict[Group, Callable[[Contest], Fact | None]] = {
            Group.AGREEMENT: self._agreement,
            Group.BEING: self._being,
            Group.WORDING: self._wording,
            Group.SPEECH: self._speech,
            Group.ROLE: self._role,
            Group.NEARNESS: self._nearness,
            Group.PROMINENCE: self._prominence,
        }

    def about(self, group: Group, contest: Contest) -> Fact | None:
        return self._finders[group](contest) if group in self._finders else None

    def _values(self, name: str) -> list[Any]:
        """An older model's module has no sex or being, and a model without trees has learned nothing of words."""
        tag_missing = name in ("sex", "being") and name not in self._batch.languages[0].tags
        if tag_missing or (name in ("animacy", "femininity") and name not in self._batch.features):
            return [UNKNOWN if tag_missing else 50] * len(self._heads)
        column = feature(self._heads, name)
        return column.strings() if isinstance(column, Symbols) else column.tolist()

    def value(self, name: str, row: int) -> Any:
        return self._column(name)[row]

    @cached_property
    def _members(self) -> dict[int, list[int]]:
        members = defaultdict(list)
        for row, entity in enumerate(self._entity):
            members[entity].append(row)
        return members

    def _count_before(self, row: int, mention: int) -> int:
        return bisect_left(self._members[self._entity[row]], mention)

    def so_far(self, row: int, mention: int) -> list[int]:
        """A candidate, and then its entity's last mentions before `mention`. What comes later proves nothing."""
        end = self._count_before(row, mention)
        return [row, *reversed(self._members[self._entity[row]][max(0, end - _LOOK_BACK) : end])]

    def _known(self, name: str, rows: list[int]) -> str:
        column = self._column(name)
        return next((column[row] for row in rows if column[row] != UNKNOWN), UNKNOWN)

    def _gender(self, rows: list[int], wanted: str) -> str:
        """A noun's gender and its referent's sex may differ, and a pronoun may follow either."""
        found = [own for own in (self._known("gender", rows), self._known("sex", rows)) if own != UNKNOWN]
        if found:
            return wording.GENDERS.get(wanted if wanted in found else found[0], "")
        feminine = self.value("femininity", rows[0])
        if not (self.value("is_name", rows[0]) and self._is_person(rows)) or 100 - _USUALLY < feminine < _USUALLY:
            return ""
        return "usually " + wording.GENDERS["F" if feminine >= _USUALLY else "M"]

    def _agreement(self, contest: Contest) -> Fact | None:
        mention, sides = contest.mention, (contest.winner, contest.rival)
        gender = (
            self._known("gender", [mention]) if self.value("sex", mention) == UNKNOWN else self.value("sex", mention)
        )
        traits = [(wording.GENDERS.get(gender, ""), *(self._gender(self.so_far(r, mention), gender) for r in sides))]
        for name, words in (("number", wording.NUMBERS), ("person", wording.PERSONS)):
            traits.append(tuple(words.get(self.value(name, row), "") for row in (mention, *sides)))
        fitting = [(own, won, lost) for own, won, lost in traits if own and (not won or won.endswith(own))]
        for own, won, lost in fitting:
            if lost and not lost.endswith(own):
                return Fact(f"is {won}" if won else "", f"is {lost}")
        return next((Fact(f"is {won}", "is not known to be") for _, won, lost in fitting if won and not lost), None)

    def _is_person(self, rows: list[int]) -> bool:
        if (being := self._known("being", rows)) != UNKNOWN:
            return being == "person"
        signs = (self.value("entity_class", row) == "PER" or self.value("is_participant", row) for row in rows)
        nouns = (row for row in rows if not self.value("is_pronoun", row))  # in many languages a table is a she
        return any(signs) or any(self.value("animacy", row) >= _USUALLY for row in nouns)

    def _kind(self, rows: list[int]) -> str:
        if self._is_person(rows):
            return "people" if self.value("number", rows[0]) == "Pl" else "a person"
        return wording.BEINGS.get(self._known("being", rows)) or wording.BEINGS.get(
            self._known("entity_class", rows), ""
        )

    def _being(self, contest: Contest) -> Fact | None:
        own = self._kind([contest.mention])
        won, lost = (self._kind(self.so_far(row, contest.mention)) for row in (contest.winner, contest.rival))
        people = ("a person", "people")
        if won == lost or {won, lost} == set(people):
            return None
        if won in people and own not in wording.BEINGS.values():
            return Fact(
                "stands for people" if won == "people" else f"is {won}",
                f"is {lost}" if lost else "is not known to be one",
            )
        if won and won == own:
            return Fact(f"is {won} too", f"is {lost}" if lost else "")
        if lost in people and own not in people:
            return Fact(f"is {won}" if won else "", f"stands for {lost}")
        return None

    def nodes(self, row: int) -> list[int]:
        """In the batch."""
        mention, start = self._chains.written.get(row), int(self._batch.document_start[self._heads.document[row]])
        return [start + node for node in mention.words] if mention else [int(self._heads.head[row])]

    @cached_property
    def _words(self) -> tuple[list[str], list[str], list[bool]]:
        return (
            self._batch.column("lemma").strings(),
            self._batch.column("form").strings(),
            self._batch.flag("content").tolist(),
        )

    def _content(self, row: int) -> dict[str, str]:
        """The forms of its head and its content words, by lemma."""
        (lemma, form, is_content), head = self._words, int(self._heads.head[row])
        return {lemma[node]: form[node] for node in (head, *self.nodes(row)) if node == head or is_content[node]}

    def _wording(self, contest: Contest) -> Fact | None:
        mention, winner, rival = contest[:3]
        if self.value("is_pronoun", mention):
            same = [self.value("nominative", row) == self.value("nominative", mention) for row in (winner, rival)]
            named = self.value("is_pronoun", winner) and not self._batch.is_zero[self._heads.head[mention]]
            how = "" if self.value("word", winner) == self.value("word", mention) else "a form of "
            return Fact(f"is {how}the same pronoun", "is not") if named and same == [True, False] else None
        own, won, lost = map(self._content, contest[:3])
        what = "name" if self.value("is_name", mention) else "word"
        lemma = self._words[0]
        equal = [lemma[node] for node in self.nodes(mention)] == [lemma[node] for node in self.nodes(winner)]
        if own.keys() == won.keys() != lost.keys() and (equal or what == "name"):
            return Fact(
                f"is the same {what}" if what == "name" or len(self.nodes(mention)) == 1 else "has the same words"
            )
        for row in self.so_far(winner, mention):
            theirs = self._content(row)
            if shared := [form for key, form in own.items() if key in theirs and key not in lost]:
                kind = what if shared[0][:1].isupper() else "word"
                word = f"the {kind}{'s' * (len(shared) > 1)} " + " and ".join(f"“{form}”" for form in shared[:2])
                return (
                    Fact(f"has {word} too", "does not") if row == winner else Fact(f"was mentioned with {word} before")
                )
        if own.keys() & won.keys() and (extra := [form for key, form in lost.items() if key not in own | won]):
            return Fact("is worded more like it", f"adds “{extra[0]}”")
        initials = [self.value("initials", row) for row in contest[:3]]
        return Fact("has the same initials") if "" != initials[0] == initials[1] != initials[2] else None

    def _speech(self, contest: Contest) -> Fact | None:
        won, lost = (wording.SPEECH.get(relation, "") for relation in contest.speech)
        return Fact(won, lost) if won and won != lost else None

    def _role(self, contest: Contest) -> Fact | None:
        (won, lost), mention = contest.syntax, contest.mention
        own, winners, rivals = (self.value("function", row) for row in contest[:3])
        reflexive = self.value("kind", mention) in ("reflexive", "possessive")
        if won != lost and won in wording.SYNTAX and (reflexive or own != "object" or won != "subject beside it"):
            return Fact(wording.SYNTAX[won], "is not")
        if lost == "subject beside it" and own in ("object", "indirect") and not reflexive:
            return Fact("", "is the subject of the same verb")
        if lost in wording.AROUND and won not in wording.AROUND:
            return Fact("", wording.AROUND[lost])
        if winners != rivals and winners in wording.FUNCTIONS and winners in (own, "subject"):
            other = f"is {wording.FUNCTIONS[rivals]}" if rivals in wording.FUNCTIONS else "is not"
            return Fact(f"is {wording.FUNCTIONS[winners]}{' too' * (winners == own)}", other)
        return None

    def _nearness(self, contest: Contest) -> Fact | None:
        mention = contest.mention
        won, lost = (max(self.so_far(row, mention)) for row in (contest.winner, contest.rival))
        if contest.winner < contest.rival:
            return Fact("was mentioned more recently") if won > lost else None
        near, far = (int(self._heads.sentence[mention] - self._heads.sentence[row]) for row in (contest.winner, lost))
        distant = f"last came up {far:,} sentences back" if far > max(near, 1) else ""
        personal = self.value("is_third_person", mention) and self.value("gender", mention) in ("M", "F")
        personal &= self.value("number", contest.winner) != "Pl"
        if personal and mention - won < 4 * _LOOK_BACK and self._is_person(self.so_far(contest.winner, mention)):
            others = (
                row for row in range(won + 1, mention) if row in self._chains.written or self.value("is_name", row)
            )
            if not any(self._is_person(self.so_far(row, mention)) for row in others):
                return Fact("is the nearest person", distant)
        return Fact("is nearer", distant)

    def _prominence(self, contest: Contest) -> Fact | None:
        won, lost = (self._count_before(row, contest.mention) for row in contest[1:3])
        if won > lost:
            return Fact(f"has been mentioned {wording.times(won)}", f"has come up only {wording.times(lost)}")
        won, lost = (self.value("kind", row) for row in contest[1:3])
        if won != lost and won in ("name", "pronoun") and lost != "pronoun":
            return Fact(f"is a {won}", "is not" if lost in ("noun", "other") else "")
        if self.value("is_nested", contest.rival) and not self.value("is_nested", contest.winner):
            return Fact("", "is only part of a longer phrase")
        return None
