"""Quotations and who speaks them, from punctuation and syntax alone."""

import numpy as np

from ubiu_proj.base.columns import Array, Symbols, concatenate, run_starts
from ubiu_proj.base.compiling import compiled
from ubiu_proj.text.words import NOWHERE, Words

_LONGEST_QUOTATION = 300
_TAG_REACH = 4


@compiled()
def _number_quotations(mark: Array, opens: Array, closes: Array, turn: Array, reset: Array) -> Array:
    quotation = np.zeros(len(mark), np.int64)
    count, start = 0, -1
    for node in range(len(mark)):
        if reset[node] or node - start > _LONGEST_QUOTATION:
            start = -1
        if turn[node] or (mark[node] and (opens[node] or (start < 0 and not closes[node]))):
            count, start = count + 1, node
        elif mark[node]:
            quotation[node], start = (count if start >= 0 else 0), -1
        if start >= 0:
            quotation[node] = count
    return quotation


def _turns(words: Words, speaker: Array, nobody: int) -> tuple[Array, Array, Array]:
    """By node: the number of its turn, and the speakers of the turns before and after.

    A voice that never says "I" or "you", as in stage directions, takes no turn.
    """
    voice = words.document * (int(speaker.max(initial=0)) + 1) + speaker
    personal = words.flag("pronoun") & words.column("person").test(("1", "2").__contains__)
    spoken = np.flatnonzero(np.isin(voice, voice[personal]) & (speaker != nobody))
    starts = spoken[run_starts(voice[spoken])]
    turn = np.searchsorted(starts, np.arange(len(words)), "right")
    who, where = np.pad(speaker[starts], (2, 1), constant_values=nobody), np.pad(words.document[starts], (2, 1))
    before, after = (np.where(where[turn + n] == words.document, who[turn + n], nobody) for n in (0, 2))
    return turn, before, after


class Speech:
    def __init__(self, words: Words) -> None:
        flag = words.flag
        reset = np.zeros(len(words), bool)
        reset[words.sentence_start[:-1]] = [sentence.comment("newpar") is not None for sentence in words.sentences]
        reset[run_starts(words.document)] = True
        self.paragraph = np.cumsum(reset)
        people = concatenate([words.by_sentence("speaker"), words.by_sentence("addressee"), Symbols.of([""])])
        #: By node, with one code for one person: who speaks, to whom, and who speaks next.
        self.speaker, given = people[: len(words)], people[len(words) : -1]
        self.turn, previous, following = _turns(words, self.speaker.codes, int(people.codes[-1]))
        self.addressee = Symbols(np.where(given.equals(""), previous, given.codes), people.names)
        self.next_speaker = Symbols(following, people.names)
        #: By node: the number of its quotation, or 0.
        self.quotation = _number_quotations(
            flag("quote_mark"), flag("quote_open"), flag("quote_close"), flag("turn"), reset
        )
        self.quotations_so_far = np.maximum.accumulate(self.quotation)
        #: By node: the subject of the verb that introduces or follows its quotation.
        self.quoted_by = self._speakers(words)[self.quotation]

    def _speakers(self, words: Words) -> Array:
        quoted = np.flatnonzero(self.quotation)
        starts = run_starts(self.quotation[quoted])
        first, last = quoted[starts], quoted[np.append(starts, len(quoted))[1:] - 1]
        speakers = np.full(self.quotation.max(initial=0) + 1, NOWHERE)
        subject = words.flag("subject") & ~words.flag("relative")
        subjects = np.flatnonzero(subject & (self.quotation == 0))
        if len(subjects):
            place = np.searchsorted(subjects, first)
            before, after = subjects[np.maximum(place - 1, 0)], subjects[np.minimum(place, len(subjects) - 1)]
            introduces = (before < first) & (words.sentence[before] == words.sentence[first])
            joined = (words.sentence[after] == words.sentence[last]) | (words.parent[after] == last + 1)
            follows = (after > last) & (after - last <= _TAG_REACH) & joined
            follows &= words.document[after] == words.document[last]
            speakers[self.quotation[first]] = np.where(follows, after, np.where(introduces, before, NOWHERE))
        # A tag inside a turn of dialogue: a verb right after punctuation, then the word that names the speaker.
        verbs = quoted[words.flag("verb")[quoted] & words.flag("punctuation")[quoted - 1]]
        tags = words.step("next", verbs)
        named = (tags >= 0) & (subject | words.flag("name"))[tags] & ~np.isin(verbs - 1, first)
        dashed = np.isin(self.quotation[verbs], self.quotation[first[words.flag("turn")[first]]])
        tags = tags[named & dashed][::-1]
        speakers[self.quotation[tags]] = tags
        speakers[0] = NOWHERE
        return speakers
