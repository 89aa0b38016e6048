"""What the text shows of a winner and its rival, for each kind of evidence, where it favours the winner.

A fact is read from the words, their parse and the mentions that were written, and never from a score. What is only a
belief, such as that a name is a person's, is worded as one. benchmarks/truth.py checks each fact by other means.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, NamedTuple

from ubiu_proj.base.columns import Symbols
from ubiu_proj.features import feature
from ubiu_proj.reasons import wording
from ubiu_proj.reasons.names import Names
from ubiu_proj.reasons.weighing import Group
from ubiu_proj.resolve.resolver import Resolution
from ubiu_proj.text.words import UNKNOWN

#: In mentions of an entity, and in heads.
_LOOK_BACK, _FURTHEST_BYSTANDER = 12, 144


class Contest(NamedTuple):
    """Rows of the heads, and how each candidate relates to the mention in the tree."""

    mention: int
    winner: int
    rival: int
    syntax: tuple[str, str]

    @property
    def rows(self) -> tuple[int, int, int]:
        return self.mention, self.winner, self.rival


class Fact(NamedTuple):
    """Predicates, such as "is masculine". Either may be empty."""

    winner: str
    rival: str = ""
    #: A preference, such as for subjects, as against something that rules the rival out.
    is_weak: bool = False


class Facts:
    def __init__(self, resolution: Resolution, names: Names) -> None:
        self._heads, self._written, self._names = resolution.analysis.heads, resolution.chains.written, names
        self._batch, self._entity = self._heads.batch, resolution.chains.entities.entity.tolist()
        self._head, self._column, self._words = self._heads.head.tolist(), cache(self._values), cache(self._by_node)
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
        if self._head[contest.winner] == self._head[contest.rival] or group not in self._finders:
            return None
        return self._finders[group](contest)

    def bystander(self, mention: int) -> int | None:
        """The nearest earlier mention of another entity."""
        earlier = (
            row for row in range(mention - 1, max(-1, mention - _FURTHEST_BYSTANDER), -1) if row in self._written
        )
        row = next((row for row in earlier if self._entity[row] != self._entity[mention]), None)
        return row if row is not None and self._names.document(row) == self._names.document(mention) else None

    def _values(self, name: str) -> list[Any]:
        if name == "type" and name not in self._heads.learned:  # only a reader gives types
            return [UNKNOWN] * len(self._heads)
        column = self._heads.learned[name] if name in self._heads.learned else feature(self._heads, name)
        return column.strings() if isinstance(column, Symbols) else column.tolist()

    def value(self, name: str, row: int) -> Any:
        return self._column(name)[row]

    def _by_node(self, name: str) -> list[Any]:
        return self._batch.flag(name).tolist() if name == "content" else self._batch.column(name).strings()

    def _nodes(self, row: int, short: bool = False) -> list[int]:
        """In the batch: all of a mention, or the part of it that a reason quotes."""
        number, mention = self._names.document(row), self._names.mention(row)
        first, last = self._names.surface(number).short_span(mention) if short else (0, mention.words[-1])
        return [self._head[row] - mention.head + node for node in mention.words if first <= node <= last]

    @cached_property
    def _members(self) -> dict[int, list[int]]:
        """By entity, its mentions that were written. A name inside a longer mention of its bearer is no second one."""
        members: dict[int, list[int]] = defaultdict(list)
        reached: dict[int, int] = {}
        spans = {row: self._nodes(row) for row in self._written}
        for row in sorted(spans, key=lambda row: (spans[row][0], -spans[row][-1])):
            if spans[row][0] > reached.get(self._entity[row], -1):
                members[self._entity[row]].append(row)
                reached[self._entity[row]] = spans[row][-1]
        return members

    def count_before(self, row: int, mention: int) -> int:
        """The mentions of a candidate's entity so far, or 0 if one of them is still open, which makes that unclear."""
        members = self._members[self._entity[row]]
        count = bisect_left(members, self._head[mention], key=self._head.__getitem__)
        is_open = any(
            other != mention and self._nodes(other)[0] <= self._head[mention] for other in members[count : count + 1]
        )
        return 0 if is_open else count

    @cached_property
    def _rows_by_entity(self) -> dict[int, list[int]]:
        rows = defaultdict(list)
        for row in sorted(self._written):
            rows[self._entity[row]].append(row)
        return rows

    def _so_far(self, row: int, mention: int) -> list[int]:
        """A candidate, and then its entity's last mentions before `mention`. What comes later proves nothing."""
        end = bisect_left(rows := self._rows_by_entity[self._entity[row]], mention)
        return [row, *reversed(rows[max(0, end - _LOOK_BACK) : end])]

    @cached_property
    def _places(self) -> dict[tuple[int, str], list[int]]:
        places = defaultdict(list)
        for node, key in enumerate(zip(self._batch.document.tolist(), self._words("word"), strict=True)):
            places[key].append(node)
        return places

    def _repeats(self, row: int, mention: int) -> tuple[list[int], int]:
        """Where a name's or a noun's word stands, linked or not, and how many of those places precede `mention`."""
        key = self._names.document(row), self._words("word")[self._head[row]]
        places = [] if self.value("is_pronoun", row) else self._places[key]
        return places, bisect_left(places, self._head[mention])

    def _genders(self, row: int) -> list[str]:
        """A noun's gender and its referent's sex may differ, and a pronoun may follow either."""
        known = (wording.GENDERS.get(self.value(name, row)) for name in ("sex", "gender"))
        return [] if self._heads.coordinated[row] else list(filter(None, known))

    def _agreement(self, contest: Contest) -> Fact | None:
        mention, winner, rival = contest.rows
        traits = [[self._genders(row) for row in contest.rows]] if self.value("is_pronoun", mention) else []
        for name, words in (("number", wording.NUMBERS), ("person", wording.PERSONS)):
            values = (None if self._is_unparsed_list(row) else words.get(self.value(name, row)) for row in contest.rows)
            traits.append([[value] if value else [] for value in values])
        for wanted, won, lost in traits:
            if wanted and lost and not {*wanted} & {*lost} and (not won or wanted[0] in won):
                return Fact(f"is {wanted[0]}" if won else "", f"is {lost[0]}")
        if self.value("is_pronoun", mention) and (wanted := self._genders(mention)) and not self._genders(rival):
            pronouns = (row for row in self._so_far(rival, mention) if self.value("is_personal", row))
            called = next((row for row in pronouns if self._genders(row) and not self.value("is_zero", row)), None)
            if called is not None and not {*wanted} & {*self._genders(called)}:
                fits = wanted[0] in self._genders(winner)
                return Fact(f"is {wanted[0]}" * fits, f"was called “{self._words('word')[self._head[called]]}” before")
        return None

    def _is_unparsed_list(self, row: int) -> bool:
        """A reader may take for a list what its parse does not."""
        surface = self._names.surface(self._names.document(row))
        return self._heads.coordinated[row] and not surface.conjuncts(self._names.mention(row))

    def _kind(self, rows: list[int]) -> str:
        signs = (self.value(name, row) for name in ("type", "being", "entity_class") for row in rows)
        kind = next(filter(None, map(wording.BEINGS.get, signs)), "")
        return "people" if kind == "a person" and self.value("number", rows[0]) == "Pl" else kind

    def _being(self, contest: Contest) -> Fact | None:
        wanted = self._kind([contest.mention])
        won, lost = (self._kind(self._so_far(row, contest.mention)) for row in (contest.winner, contest.rival))
        is_animate = [kind in ("a person", "people") for kind in (wanted, won, lost)]
        if not (won and lost) or won == lost or all(is_animate[1:]):
            return None
        if won == wanted or (wanted and is_animate[0] == is_animate[1] != is_animate[2]):
            return Fact(f"is taken for {won}", f"is taken for {lost}", is_weak=is_animate[1] == is_animate[2])
        return None

    def _wording(self, contest: Contest) -> Fact | None:
        if self.value("is_pronoun", contest.mention):
            return self._same_pronoun(contest)
        finders = self._same_words, self._shared_words, self._rival_adds_a_word, self._same_lemma_or_initials
        return next(filter(None, (find(contest) for find in finders)), None)

    def _same_words(self, contest: Contest) -> Fact | None:
        word = self._words("word")
        ours, winners, rivals = ([word[node] for node in self._nodes(row, short=True)] for row in contest.rows)
        if not ours == winners != rivals:
            return None
        if self.value("is_name", contest.mention):
            return Fact("is the same name", "is not")
        if len(self._nodes(contest.mention)) > len(ours):  # its clauses may differ
            return None
        return Fact("is the same word", "is not") if len(ours) == 1 else Fact("has the same words", "does not")

    def _shared_words(self, contest: Contest) -> Fact | None:
        """Words of the mention that the rival lacks, and that the winner's entity has had."""
        ours, rivals = self._content(contest.mention), {self._words("word")[n] for n in self._nodes(contest.rival)}
        for row in self._so_far(contest.winner, contest.mention):
            theirs = self._content(row)
            if shared := [f"“{form}”" for word, form in ours.items() if word in theirs and word not in rivals][:2]:
                words = f"the word{'s' * (len(shared) > 1)} {' and '.join(shared)}"
                if row == contest.winner:
                    return Fact(f"has {words} too", "does not")
                return Fact(f"was mentioned with {words} before")
        return None

    def _rival_adds_a_word(self, contest: Contest) -> Fact | None:
        ours, winners, rivals = map(self._content, contest.rows)
        known = {self._words("word")[node] for row in (contest.mention, contest.winner) for node in self._nodes(row)}
        shared = [form for word, form in ours.items() if word in winners]
        extra = [form for word, form in rivals.items() if word not in known]
        return Fact(f"has the word “{shared[-1]}” too", f"adds “{extra[0]}”", True) if shared and extra else None

    def _same_lemma_or_initials(self, contest: Contest) -> Fact | None:
        heads = [self._head[row] for row in contest.rows]
        lemmas, words, forms = ([self._words(field)[head] for head in heads] for field in ("lemma", "word", "form"))
        if lemmas[0] == lemmas[1] != lemmas[2] and words[0] != words[1]:
            return Fact("has another form of the same word")
        initials = [self.value("initials", row) for row in contest.rows]
        is_acronym = any(map(str.isupper, forms[:2])) and len(initials[0]) > 1
        is_spelled_out = max(len(self._content(contest.mention)), len(self._content(contest.winner))) > 1
        is_alike = initials[0] == initials[1] != initials[2] and not self.value("is_pronoun", contest.winner)
        return Fact("has the same initials") if is_acronym and is_spelled_out and is_alike else None

    def _content(self, row: int) -> dict[str, str]:
        """The content words that a reason would quote: their forms, by their lower case."""
        word, form, is_content = map(self._words, ("word", "form", "content"))
        nodes = (node for node in self._nodes(row, short=True) if is_content[node])
        return {word[node]: form[node] for node in nodes if any(map(str.isalnum, word[node]))}

    def _same_pronoun(self, contest: Contest) -> Fact | None:
        has_zero = self.value("is_zero", contest.mention) or self.value("is_zero", contest.winner)
        if has_zero or not self.value("is_pronoun", contest.winner):
            return None
        words = [self._words("word")[self._head[row]] for row in contest.rows]
        names = ("nominative", "number", "gender", "person")
        traits = [[self.value(name, row) for name in names] for row in contest.rows]
        if traits[0][0] == traits[2][0] or words[0] == words[2]:
            return None
        if words[0] == words[1]:
            return Fact("is the same pronoun", "is not")
        return Fact("is a form of the same pronoun", "is not") if traits[0] == traits[1] else None

    def _speech(self, contest: Contest) -> Fact | None:
        talk, nodes = self._batch.speech, [self._head[row] for row in contest.rows]
        ours, won, lost = talk.quotation[nodes].tolist()
        persons = [self.value("person", row) for row in (contest.mention, contest.winner)]
        if ours and talk.quoted_by[nodes[0]] == nodes[1] and persons[0] == "1":
            return Fact("is taken for the speaker of this quotation")
        if ours and ours == won != lost:
            return Fact("is in the same quotation", "is not", is_weak=True)
        ours, won, lost = map(talk.speaker.at, nodes)
        if talk.quotation[nodes].any() or "" in (ours, won, lost) or won == lost:
            return None
        if ours == won:
            return Fact("is said by the same speaker", "is said by another", is_weak=persons[0] == "3")
        is_swapped = ours == lost and sorted(persons) == ["1", "2"]
        return Fact("is said by another speaker", "is said by the same one") if is_swapped else None

    def _role(self, contest: Contest) -> Fact | None:
        won, lost = (wording.SYNTAX.get(relation, "") for relation in contest.syntax)
        ours, winners, rivals = (self.value("function", row) for row in contest.rows)
        kind = self.value("kind", contest.mention)
        is_apart = ours in ("object", "indirect") and kind not in ("reflexive", "possessive")
        if won and won != lost and not (is_apart and contest.syntax[0] == "subject beside it"):
            return Fact(won, is_weak="subject of the" in won and kind != "reflexive")
        if is_apart and contest.syntax[1] == "subject beside it":
            return Fact("", lost)
        mention, winner, rival = (set(self._nodes(row)) for row in contest.rows)
        if mention.isdisjoint(winner) and (mention < rival or rival < mention):
            return Fact("", "contains it" if mention < rival else "is a part of it")
        if winners != rivals and winners in wording.FUNCTIONS and winners in (ours, "subject"):
            other = f"is {wording.FUNCTIONS[rivals]}" if rivals in wording.FUNCTIONS else "is not"
            return Fact(f"is {wording.FUNCTIONS[winners]}{' too' * (winners == ours)}", other, is_weak=True)
        return None

    def _nearness(self, contest: Contest) -> Fact | None:
        """The rival counts as near as its entity's last mention, or as its word where that was left unlinked."""
        mention, winner, rival = contest.rows
        won, lost = (max(self._so_far(row, mention)) for row in (winner, rival))
        (places, count), reached = self._repeats(rival, mention), max(self._nodes(rival)[-1], self._nodes(lost)[-1])
        if count and places[count - 1] not in (*self._nodes(winner), *self._nodes(won)):
            reached = max(reached, places[count - 1])
        if self._nodes(winner)[0] <= reached:
            return Fact("was mentioned more recently", is_weak=True) if self._nodes(won)[0] > reached else None
        here, near, far = self._batch.sentence[[self._head[mention], self._head[winner], reached]].tolist()
        distant = f"last came up {here - far:,} sentences back" if here - far > max(here - near, 1) else ""
        return Fact("is nearer", distant, is_weak=True)

    def _prominence(self, contest: Contest) -> Fact | None:
        won, lost = (self.count_before(row, contest.mention) for row in (contest.winner, contest.rival))
        if won > max(lost, 1) and lost >= max(1, self._repeats(contest.rival, contest.mention)[1]):
            return Fact(f"has been mentioned {wording.times(won)}", f"has been mentioned {wording.times(lost)}", True)
        won, lost = (self.value("family", row) for row in (contest.winner, contest.rival))
        is_preferred = won in ("name", "pronoun") and lost not in (won, "pronoun")
        if is_preferred and not self.value("is_zero", contest.winner):
            return Fact(f"is a {won}", "is not", is_weak=True)
        return None
