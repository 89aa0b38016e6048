"""Direct speech: its quotations with their tags, and the turns that they make up."""

import re
from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array, Symbols, run_starts
from ubiu_proj.discourse.names import name_runs
from ubiu_proj.discourse.straight_marks import mark_directions
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.quotations import Marks, Spans, find_quotations
from ubiu_proj.text.speech import tag_speakers
from ubiu_proj.text.words import NOWHERE

_LONGEST_QUOTATION = 1500
#: From this many sentences on, a text with a paragraph for nearly each of them only has a sentence a line.
_SENTENCES_TO_TELL = 25


class Dialogue:
    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        form = batch.column("form")
        #: By node: whether it has a letter or a digit, and whether it ends a sentence.
        self.is_word = form.test(lambda form: form.isalnum() or any(map(str.isalnum, form)))
        self.is_stop, self._is_dash = _made_of(form, ".?!…"), _made_of(form, "—–―") | form.equals("--")
        self._is_lower, self._is_title = form.test(str.islower), form.test(str.istitle)
        #: By document: whether its paragraphs are known. By node: its paragraph, or else its document.
        self.has_paragraphs, self.paragraph = _paragraphs(batch, self.is_stop & np.roll(self._is_title, -1))
        spans, nested = self._marked()
        #: By node: whether it is in a quotation inside a quotation.
        self.is_nested = nested.numbers(len(batch)) > 0
        spans = self._without_tags(spans)
        tag = tag_speakers(batch, spans, self.paragraph, self._tag_verbs(spans))
        spoken, tag = self._is_spoken(spans, tag), self._speaking(tag)
        #: By node: whether it is between marks, but no speech, such as a title.
        self.is_cited = Spans(spans.first[~spoken], spans.last[~spoken]).numbers(len(batch)) > 0
        #: By quotation: its nodes, and the word that names its speaker in its tag or NOWHERE.
        self.first, self.last, self.tag = spans.first[spoken], spans.last[spoken], tag[spoken]
        #: By node: its quotation, or NOWHERE.
        self.quotation = Spans(self.first, self.last).numbers(len(batch)) - 1

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def name_runs(self) -> tuple[Array, Array, Array]:
        return name_runs(self.batch)

    @cached_property
    def turn(self) -> Array:
        """By quotation: its turn. A turn's quotations certainly have one speaker."""
        batch, first, last, tag = self.batch, self.first[1:], self.last[:-1], self.tag
        stops = np.cumsum(self.is_stop)
        paragraphs = self.paragraph[first] - self.paragraph[last]
        has_gap, is_known = first > last + 1, self.has_paragraphs[batch.document[first]]
        lemma = batch.column("lemma").codes
        has_other_tag = (tag[1:] >= 0) & (tag[1:] != tag[:-1]) & ((tag[:-1] < 0) | (lemma[tag[1:]] != lemma[tag[:-1]]))
        interrupted = (tag[:-1] > last) & (stops[first - 1] == stops[last]) & (tag[1:] == tag[:-1])
        # A speech of several paragraphs opens each and closes only the last.
        is_open = batch.flag("quote_mark")[self.first[:-1]] & ~batch.flag("quote_mark")[last] & ~has_gap
        joined = (paragraphs == 0) & has_gap & (interrupted | (is_known & ~has_other_tag))
        joined |= is_open & (paragraphs <= 1) & batch.flag("quote_mark")[first]
        joined &= batch.document[first] == batch.document[last]
        return np.cumsum(np.append(False, ~joined))[: len(self)]

    def _marked(self) -> tuple[Spans, Spans]:
        batch, flag = self.batch, self.batch.flag
        begins_paragraph = np.diff(self.paragraph, prepend=-1) > 0
        is_known = self.has_paragraphs[batch.document]
        # A dash that hangs on the word before it interrupts a sentence.
        is_attached = np.roll(batch.column("misc").test(lambda misc: "SpaceAfter=No" in misc), 1)
        follows_stop = np.roll(self.is_stop | batch.column("form").equals(":"), 1) & self._is_dash
        loose = (flag("turn") | (follows_stop & ~np.roll(self._is_lower, -1))) & ~is_known & ~is_attached
        # Without paragraphs, a dash that begins a sentence is a turn only in a text that prefers dashes to marks.
        opens, closes = mark_directions(batch)
        preference = np.bincount(batch.document, loose - 1.0 * (flag("quote_mark") & opens))
        if loose.any():
            tags = np.bincount(batch.document, self._tag_starts(True) - 0.1 * loose)
            loose &= ((preference > 0) & (tags > 0))[batch.document]
        turn = (flag("turn") & begins_paragraph) | loose
        turn |= begins_paragraph & self._is_dash & np.roll(self.is_word, -1)
        turn &= batch.speech.speaker.equals("")
        turn &= ~batch.column("form").equals("-") | self._mostly_talk(turn)
        kind = np.where(turn, -1, batch.column("quote_kind").codes)
        marks = Marks(opens, closes, turn, kind)
        outer, nested = find_quotations(batch, marks, self._unbroken(marks), _LONGEST_QUOTATION)
        return self._ended(outer, turn[outer.first] & ~is_known[outer.first]), nested

    def _mostly_talk(self, turn: Array) -> Array:
        """By node: whether the hyphens that begin lines of its document are turns, and not the bullets of a list."""
        batch = self.batch
        lively = self._lively_sentences[batch.sentence[turn]]
        return (np.bincount(batch.document[turn], lively - 0.3, len(batch.documents)) > 0)[batch.document]

    @cached_property
    def _lively_sentences(self) -> Array:
        """By sentence: whether it asks, exclaims, or has the first or second person."""
        batch = self.batch
        signs = batch.column("person").test(("1", "2").__contains__) | batch.column("form").test(
            ("?", "!").__contains__
        )
        return np.bincount(batch.sentence[signs], minlength=len(batch.sentences)) > 0

    def _unbroken(self, all_marks: Marks) -> Array:
        """The paragraphs, but for breaks that a quotation runs over, as around verse: a closing mark comes next."""
        batch, flag = self.batch, self.batch.flag
        turn, opens, closes = all_marks.turn, all_marks.opens | all_marks.turn, all_marks.closes
        single = batch.column("quote_kind").equals("single")
        marks = np.flatnonzero(turn | (flag("quote_mark") & (~single | opens | (closes & ~np.roll(self.is_word, 1)))))
        before, after = marks[:-1], marks[1:]
        runs_over = ~opens[after] & closes[after] & all_marks.opens[before] & (after - before < 400)
        runs_over &= batch.document[before] == batch.document[after]
        inside = Spans(before[runs_over] + 1, after[runs_over]).numbers(len(batch)) > 0
        return np.cumsum((np.diff(self.paragraph, prepend=-1) > 0) & ~inside)

    def _ended(self, spans: Spans, unbounded: Array) -> Spans:
        """Where no paragraph ends a dash's turn, it ends before the first sentence that sounds like narration."""
        batch, last = self.batch, spans.last.copy()
        if unbounded.any():
            calm = np.append(np.flatnonzero(~self._lively_sentences), len(batch.sentences))
            following = calm[np.searchsorted(calm, batch.sentence[spans.first[unbounded]], "right")]
            last[unbounded] = np.minimum(last[unbounded], batch.sentence_start[following] - 1)
        return Spans(spans.first, last)

    def _without_tags(self, spans: Spans) -> Spans:
        """After a dash, and between angle marks, no mark sets the tag apart from what is said."""
        batch = self.batch
        is_dashed = ~batch.flag("quote_mark")[spans.first]
        if not (may_hold := is_dashed | batch.column("quote_kind").equals("angle")[spans.first]).any():
            return spans
        pieces = []
        for first, last, search, dashed in zip(*(own.tolist() for own in (*spans, may_hold, is_dashed)), strict=True):
            start, end = self._tag_within(first, last, dashed) if search else (last + 1, last)
            pieces.append((first, start - 1))
            if self.is_word[end + 1 : last + 1].any():
                pieces.append((end + 1, last))
        return Spans(*np.array(pieces, np.int64).T)

    def _tag_within(self, first: int, last: int, is_dashed: bool) -> tuple[int, int]:
        """The first and last node of the tag, or an empty range after the quotation."""
        batch, flag, form = self.batch, self.batch.flag, self.batch.column("form")
        nodes = first + np.flatnonzero(~batch.is_zero[first : last + 1])
        starts = np.flatnonzero(self._tag_starts(is_dashed)[nodes[2:]] & ~self.is_nested[nodes[2:]]) + 2
        if not len(starts):
            return last + 1, last
        before, rest = int(nodes[starts[0] - 1]), nodes[starts[0] :]
        if self._is_dash[before]:
            closing = rest[self._is_dash[rest]]
            end = int(closing[0]) if len(closing) else last
            return before, end + int(end < last and form.at(end + 1) in ".,;:")
        for node in rest[~self.is_word[rest]].tolist():
            goes_on = node < last and flag("tag_extension")[node + 1]
            if self.is_stop[node] or form.at(node) in ":;" or (form.at(node) == "," and not goes_on):
                return before + 1, node
        return before + 1, last

    def _tag_starts(self, is_dashed: bool) -> Array:
        inverted, upright = self._tag_orders
        return inverted | upright if is_dashed else inverted

    @cached_property
    def _tag_orders(self) -> tuple[Array, Array]:
        """By node: whether a tag begins here with its verb, as "said Tom" does, and whether with its subject."""
        batch, flag = self.batch, self.batch.flag
        overt = np.flatnonzero(~batch.is_zero)

        def at(wanted: Array, offset: int) -> Array:
            return np.roll(wanted[overt], -offset)

        form, verb = batch.column("form"), flag("speech_verb") & ~flag("not_a_tag")
        is_lower, is_pause = self._is_lower, form.equals(",") | (self.is_stop & ~form.equals("."))
        subject = flag("name") | flag("noun") | flag("inverted_subject")
        opens_subject = subject | flag("determiner") | flag("endearment")
        is_short = at(flag("pronoun") & is_lower, 0) & at(verb, 1) & at(opens_subject, 2)  # as in "s'écria Jean"
        inverted = at(is_pause, -1) & ((at(verb & is_lower, 0) & at(opens_subject, 1)) | is_short)
        is_second = at(flag("pronoun") | flag("auxiliary"), 0) & at(flag("speech_verb"), 1)  # as in "va dir Joan"
        inverted |= at(self._is_dash, -1) & at(is_lower, 0) & (at(verb, 0) | is_second)
        third = (subject | flag("pronoun")) & ~batch.column("person").test(("1", "2").__contains__)
        ends = ~self.is_word | ~(flag("pronoun") | flag("determiner") | subject | flag("clause_opener"))
        upright = np.zeros(len(overt), bool)
        leading = at(is_pause, -1)
        for length in (1, 2, 3):
            upright |= leading & at(third, length - 1) & at(verb, length) & at(ends, length + 1)
            leading &= at(opens_subject, length - 1)
        found = np.zeros((2, len(batch)), bool)
        found[:, overt] = inverted, upright
        return found[0], found[1]

    def _tag_verbs(self, spans: Spans) -> Array:
        """Verbs of speech, and any verb that carries on a quotation's sentence, as in "No," beamed Tom."""
        batch, (first, last) = self.batch, spans
        form, verbs = batch.column("form"), batch.flag("speech_verb").copy()
        following = np.minimum(last + 1, len(batch) - 1)
        is_unfinished = form.equals(",")[last - 1] | form.equals(",")[following] | form.equals(",")[last]
        is_unfinished |= ~self.is_word[last - 1] & self._is_lower[following]
        ends = last[is_unfinished & ~self.is_word[first - 1]]
        every = np.append(np.flatnonzero(batch.flag("verb") & ~batch.flag("auxiliary")), len(batch) + 9)
        found = every[np.searchsorted(every, ends, "right")]
        verbs[found[found - ends <= 5]] = True
        return verbs

    def _speaking(self, tag: Array) -> Array:
        """A voice speaks for its owner. A pause or a letter does not speak, though it may be a tag's subject."""
        batch, flag = self.batch, self.batch.flag
        if not len(tag):
            return tag
        owner = batch.first_child(flag("possessive") | (flag("complement") & flag("name")))[tag]
        tag = np.where((tag >= 0) & flag("mouthpiece")[tag] & (owner >= 0), owner, tag)
        following = np.minimum(tag + 1, len(batch) - 1)
        tag = np.where((tag >= 0) & flag("noun")[tag] & flag("name")[following], following, tag)  # the old man Morgan
        being = batch.column("being")[tag]
        is_thing = being.test(("abstract", "time", "place", "thing").__contains__) & ~flag("mouthpiece")[tag]
        is_common = ~self._is_title[tag] & ~flag("speaker_word")[tag]
        is_nominal = (flag("noun") | flag("name") | flag("pronoun") | flag("head"))[tag] | (
            batch.first_child(flag("determiner"))[tag] >= 0
        )
        return np.where(is_common & ((is_thing & ~flag("pronoun")[tag]) | ~is_nominal), NOWHERE, tag)

    def _is_spoken(self, spans: Spans, tag: Array) -> Array:
        """Marks also set off titles, and words that are only cited."""
        batch, (first, last) = self.batch, spans
        form, flag = batch.column("form"), batch.flag

        def count(wanted: Array) -> Array:
            total = np.append(0, np.cumsum(wanted))
            return total[last + 1] - total[first]

        begins = np.diff(self.paragraph, prepend=-1)[first] > 0
        stands_free = begins | ~self.is_word[first - 1]
        is_finished = ~flag("quote_mark")[last] | ~self.is_word[last - 1]
        is_personal = count(flag("pronoun") & batch.column("person").test(("1", "2").__contains__)) > 0
        is_clause, words = count(flag("verb")) > 0, count(self.is_word)
        is_announced = form.equals(":")[first - 1] | flag("speech_verb")[first - 1]
        follows_comma = form.test((",", "(", ";").__contains__)[first - 1] & ~begins
        is_tagged = (tag >= 0) & (stands_free | is_announced | (is_clause & (words > 3)) | (is_personal & (tag > last)))
        is_plain = (
            stands_free
            & (is_finished | is_clause | is_announced)
            & (~follows_comma | is_clause | (count(self.is_stop) > 0))
        )
        return (words > 0) & (is_tagged | is_plain | (is_personal & is_clause & (words > 4)) | (words > 14))


def _made_of(form: Symbols, marks: str) -> Array:
    return form.test(re.compile(f"[{marks}]+").fullmatch)


def _paragraphs(batch: Batch, ends: Array) -> tuple[Array, Array]:
    """`ends` is true for the stops between sentences."""
    paragraph, size = batch.speech.paragraph, len(batch.documents)
    starts = run_starts(paragraph)
    paragraphs = np.bincount(batch.document[starts], minlength=size)
    # A sentence a line also cuts up what is said.
    sentences = np.bincount(batch.document[ends], minlength=size)
    inner = np.bincount(batch.document[ends & (paragraph == np.roll(paragraph, -1))], minlength=size)
    known = (paragraphs > 1) & ((sentences < _SENTENCES_TO_TELL) | (inner > 0.1 * sentences))
    is_start = np.zeros(len(batch), bool)
    is_start[starts[known[batch.document[starts]]]] = is_start[run_starts(batch.document)] = True
    return known, np.cumsum(is_start)


def tag_nodes(dialogue: Dialogue) -> Array:
    """By node: whether it names the speaker in a tag."""
    wanted = np.zeros(len(dialogue.batch) + 1, bool)
    wanted[dialogue.tag] = True
    return wanted[:NOWHERE]
