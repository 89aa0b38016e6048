"""Turns, quotations and their tags, from punctuation and syntax alone. discourse/ goes on from here."""

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Nodes, Symbols, concatenate, run_starts
from ubiu_proj.text.quotations import Marks, Spans, find_quotations
from ubiu_proj.text.words import NOWHERE, Words

_LONGEST_QUOTATION = 300
#: How far from its quotation a tag's subject may stand, and its verb.
_SUBJECT_REACH, _VERB_REACH = 4, 8
#: A subject is shared over at most so many clauses. A paragraph of more quotations than this has several speakers.
_CLAUSES_UP, _MOST_OF_ONE_SPEAKER = 3, 4


def _turns(words: Words, speaker: Array, nobody: int) -> tuple[Array, Array, Array]:
    """By node: the number of its turn, and the speakers of the turns before and after.

    A voice that never says "I" or "you", as in stage directions, takes no turn.
    """
    voice = words.document * (int(speaker.max(initial=0)) + 1) + speaker
    personal = words.flag("pronoun") & words.column("person").is_in({"1", "2"})
    spoken = np.flatnonzero(np.isin(voice, voice[personal]) & (speaker != nobody))
    starts = spoken[run_starts(voice[spoken])]
    turn = np.searchsorted(starts, np.arange(len(words)), "right")
    who, where = np.pad(speaker[starts], (2, 1), constant_values=nobody), np.pad(words.document[starts], (2, 1))
    before, after = (np.where(where[turn + n] == words.document, who[turn + n], nobody) for n in (0, 2))
    return turn, before, after


class Speech:
    def __init__(self, words: Words) -> None:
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
        # Double marks of all shapes count as one kind here, which is how every model has learned them.
        single = words.column("quote_kind").equals("single")
        marks = Marks(words.flag("quote_open"), words.flag("quote_close"), words.flag("turn"), single)
        spans, _ = find_quotations(words, marks, self.paragraph, _LONGEST_QUOTATION)
        #: By node: the number of its quotation, or 0.
        self.quotation = spans.numbers(len(words))
        self.quotations_so_far = np.maximum.accumulate(self.quotation)
        #: By node: the word that names the speaker in its quotation's tag.
        self.quoted_by = np.append(NOWHERE, _speakers(words, spans, self.quotation, self.paragraph))[self.quotation]


def _speakers(words: Words, spans: Spans, quotation: Array, paragraph: Array) -> Array:
    """For each quotation, the answer of the first rule that has one."""
    tagged = tag_speakers(words, spans, paragraph, words.flag("speech_verb") & words.flag("quote_close"))
    answers = (
        tagged,
        _after_verb_inside(words, spans, quotation),
        _carried_on(tagged, paragraph[spans.first]),
        _adjacent_subject(words, spans, quotation),
    )
    return np.select([answer >= 0 for answer in answers], answers, NOWHERE)


def tag_speakers(words: Words, spans: Spans, paragraph: Array, is_verb: Mask) -> Array:
    """For each quotation, the subject of one of these verbs right after it, or else in the clause that leads to it."""
    first, last = spans
    outside = spans.numbers(len(words)) == 0
    verbs = np.flatnonzero(is_verb & outside)
    if not len(verbs) or not len(first):
        return np.full(len(first), NOWHERE)
    form = words.column("form")
    stop = form.test(lambda form: not form.strip(".?!…"))
    clause = np.cumsum(stop | ~outside) + paragraph
    speaker = subjects_of(words, verbs, outside & ~stop, clause)
    verbs, speaker = verbs[speaker >= 0], speaker[speaker >= 0]
    verbs, speaker = np.pad(verbs, 1), np.pad(speaker, 1, constant_values=NOWHERE)
    after = np.searchsorted(verbs[1:-1], last) + 1
    before = after - 1
    # After a full stop a new sentence begins, whose verb of speech leads up to something else.
    is_finished = form.equals(".")[last - 1] & form.test(str.istitle)[np.minimum(last + 1, len(words) - 1)]
    follows = (clause[verbs[after]] == clause[last]) & (verbs[after] - last <= _VERB_REACH) & ~is_finished
    leads = (clause[verbs[before]] == clause[first - 1]) & outside[first - 1] & ~stop[first - 1]
    leads &= words.document[first - 1] == words.document[first]
    # In "Tom said: A. Ann said: B", the second verb belongs to the second quotation.
    follows &= ~(leads & form.equals(":")[first - 1] & (speaker[before] >= 0) & (stop[last] | stop[last - 1]))
    return np.select([follows & (speaker[after] >= 0), leads], [speaker[after], speaker[before]], NOWHERE)


def subjects_of(words: Words, verbs: Nodes, allowed: Mask, clause: Array) -> Array:
    """Parsers often miss the subject of a tag, above all one after its verb. The nearest noun then stands in."""
    flag = words.flag
    subject = np.append(words.first_child(flag("subject") & allowed & ~flag("relative") & ~flag("verb")), NOWHERE)
    found = subject[verbs]
    nominal = allowed & (flag("name") | flag("noun") | flag("pronoun")) & ~flag("possessive")
    nominal &= ~flag("reflexive") & ~(flag("pronoun") & flag("object"))
    nominal &= ~(flag("name_part") & nominal[words.parent]) & (words.first_child(flag("marker")) < 0)
    is_inverted = ~allowed[verbs - 1] | flag("punctuation")[verbs - 1]
    # Whatever the parser says, a name or a pronoun right after such a verb is its subject.
    following = np.minimum(verbs + 1, len(words) - 1)
    is_subject = (nominal & flag("name")) | (flag("speaker_word") & ~flag("object") & ~flag("possessive"))
    found = np.where(is_inverted & is_subject[following], following, found)
    for offset in (*range(1, _SUBJECT_REACH + 1), -1):
        nodes = np.clip(verbs + offset, 0, len(words) - 1)
        fits = nominal[nodes] & (clause[nodes] == clause[verbs]) & (is_inverted == (offset > 0))
        found = np.where((found < 0) & fits & ~flag("shares_subject")[verbs], nodes, found)
    above = verbs
    for _ in range(_CLAUSES_UP):
        above = np.where(flag("shares_subject")[above] & (words.parent[above] >= 0), words.parent[above], above)
        found = np.where(found < 0, subject[above], found)
    return found


def _carried_on(speakers: Array, paragraph: Array) -> Array:
    """The speaker of the paragraph's last tagged quotation goes on speaking."""
    latest = np.maximum.accumulate(np.where(speakers >= 0, np.arange(len(speakers)), 0))
    is_near = (paragraph[latest] == paragraph) & (np.arange(len(speakers)) - latest <= 1)
    return np.where(is_near & (np.bincount(paragraph)[paragraph] <= _MOST_OF_ONE_SPEAKER), speakers[latest], NOWHERE)


def _adjacent_subject(words: Words, spans: Spans, quotation: Array) -> Array:
    """The subject of any verb, right after the quotation or before it in its sentence."""
    first, last = spans
    subjects = np.flatnonzero(words.flag("subject") & ~words.flag("relative") & (quotation == 0))
    if not len(subjects):
        return np.full(len(first), NOWHERE)
    place = np.searchsorted(subjects, first)
    before, after = subjects[np.maximum(place - 1, 0)], subjects[np.minimum(place, len(subjects) - 1)]
    introduces = (before < first) & (words.sentence[before] == words.sentence[first])
    joined = (words.sentence[after] == words.sentence[last]) | (words.parent[after] == last + 1)
    follows = (after > last) & (after - last <= _SUBJECT_REACH) & joined
    follows &= words.document[after] == words.document[last]
    return np.select([follows, introduces], [after, before], NOWHERE)


def _after_verb_inside(words: Words, spans: Spans, quotation: Array) -> Array:
    """In a turn that a dash begins: a verb right after punctuation, then the word that names the speaker."""
    flag, speakers = words.flag, np.full(len(spans.first), NOWHERE)
    dashed = np.flatnonzero(np.append(False, flag("turn")[spans.first])[quotation])
    verbs = dashed[flag("verb")[dashed] & flag("punctuation")[dashed - 1] & ~np.isin(dashed - 1, spans.first)]
    tags = words.step("next", verbs)
    tags = tags[(tags >= 0) & ((flag("subject") & ~flag("relative")) | flag("name"))[tags]][::-1]
    tags = tags[quotation[tags] > 0]
    speakers[quotation[tags] - 1] = tags
    return speakers
