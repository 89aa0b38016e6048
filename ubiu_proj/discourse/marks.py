"""The stretches that quotation marks and dashes set off, in any of the ways in which books print them."""

import re

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Nodes, run_starts
from ubiu_proj.discourse.relinking import count_between
from ubiu_proj.discourse.weights import Weights
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.quotations import Marks, Spans, find_quotations

#: In words: the longest quotation, the longest that runs over a paragraph's end as verse does, and a tag's length.
_LONGEST_QUOTATION, _LONGEST_VERSE, TAG_WORDS = 1500, 400, 5
#: A text of so many sentences has a sentence a line, and no paragraphs, if fewer than this share end within a line.
_SENTENCES_TO_TELL, _INNER_STOPS = 25, 0.1
#: In log-odds: how much speaks against two marks in a row that both open or both close.
_ALTERNATION = 6.0


class Print:
    """How the words are printed, as arrays over the nodes."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.form = batch, batch.column("form")
        self.is_word = self.form.test(lambda form: any(map(str.isalnum, form)))
        self.is_lower, self.is_title = self.form.test(str.islower), self.form.test(str.istitle)
        self.is_stop, self.is_dash, self.asks = map(self.matches, ("[.?!…]+", "[—–―]+|--+", "[.!]*[?][.?!]*"))
        self.announces = self.matches("[:,]") | self.is_dash
        self.is_personal = batch.column("person").test(("1", "2").__contains__)
        self.is_lively = self.is_personal | self.matches(".*[?!].*")
        self.is_glued = batch.column("misc").test(lambda misc: "SpaceAfter=No" in misc)
        given, ends = batch.speech.paragraph, self.is_stop & np.roll(self.is_title, -1)
        inner = self.in_document(ends & (given == np.roll(given, -1)))
        begins = np.diff(given, prepend=-1) > 0
        sentences = self.in_document(ends)
        is_flowing = (sentences < _SENTENCES_TO_TELL) | (inner > _INNER_STOPS * sentences)
        self.has_paragraphs = (self.in_document(begins) > 1) & is_flowing
        self.begins_paragraph = begins & self.has_paragraphs
        self.begins_paragraph[run_starts(batch.document)] = True
        self.paragraph = np.cumsum(self.begins_paragraph)

    def matches(self, pattern: str) -> Mask:
        return self.form.test(re.compile(pattern).fullmatch)

    def in_document(self, values: Mask) -> Array:
        """By node: the sum over its document."""
        return np.bincount(self.batch.document, values)[self.batch.document]


def marked_stretches(printed: Print, weights: Weights) -> tuple[Spans, Spans]:
    """Those that may be speech, without any tag that stands inside their marks; and those nested in them."""
    batch = printed.batch
    opens, closes = _directions(printed, weights)
    turn = _turn_dashes(printed, opens)
    marks = Marks(opens, closes, turn, np.where(turn, -1, batch.column("quote_kind").codes))
    (first, last), nested = find_quotations(batch, marks, _unbroken(printed, marks), _LONGEST_QUOTATION)
    # Where no paragraph ends a dash's turn, the first sentence that sounds like narration does.
    is_calm = np.bincount(batch.sentence, printed.is_lively) == 0
    calm = np.append(batch.sentence_start[:-1][is_calm], len(batch))
    is_unbounded = turn[first] & ~printed.has_paragraphs[first]
    last = np.where(is_unbounded, np.minimum(last, calm[np.searchsorted(calm, first, "right")] - 1), last)
    return _without_tags(printed, Spans(first, last), turn, nested), nested


def _directions(printed: Print, weights: Weights) -> tuple[Array, Array]:
    """Whether each node opens a quotation, and whether it closes one. Spacing tells that best, whatever the shape."""
    batch, glued_after, glued_before = printed.batch, printed.is_glued, np.roll(printed.is_glued, 1)
    opens, closes, is_mark = batch.flag("quote_open"), batch.flag("quote_close"), batch.flag("quote_mark")
    is_double = is_mark & ~batch.column("quote_kind").equals("single")
    is_told = is_double & (glued_after != glued_before) & np.roll(printed.is_word | is_mark | ~glued_after, -1)
    opens, closes = np.where(is_told, glued_after, opens), np.where(is_told, glued_before, closes)
    # Tokenised text has spaces on both sides, so the words around a straight mark must tell.
    single = printed.form.equals("'") & ~np.roll(printed.is_word, 1)
    prefers_single = printed.in_document(single) > printed.in_document(is_double) + 2
    is_straight = np.where(prefers_single, single, printed.form.equals('"'))
    spaced = printed.in_document(is_straight & ~glued_after & ~glued_before)
    is_tokenised = 2 * spaced > printed.in_document(is_straight)
    if len(nodes := np.flatnonzero(is_straight & is_tokenised)):
        odds = weights.score("opening", _signs_of_opening(printed, nodes), nodes)
        opens[nodes] = _alternating(odds, batch.document[nodes]) > 0
        closes[nodes] = ~opens[nodes]
    return opens, closes


def _alternating(odds: Array, document: Array) -> Array:
    """The log-odds that each mark opens, given its neighbours'. A document begins and ends outside a quotation."""
    total = odds.copy()
    for marks in np.split(np.arange(len(odds)), run_starts(document)[1:]):
        for order, bias in ((marks, _ALTERNATION), (marks[::-1], -_ALTERNATION)):
            for mark in order.tolist():
                total[mark] += bias
                bias = min(max(-odds[mark] - bias, -_ALTERNATION), _ALTERNATION)
    return total


def _signs_of_opening(printed: Print, nodes: Nodes) -> dict[str, Array]:
    document, bounds = printed.batch.document[nodes], printed.batch.document_start
    preceding = np.maximum(np.append(-1, nodes[:-1]), bounds[document] - 1)
    following = np.minimum(np.append(nodes[1:], len(printed.batch)), bounds[document + 1])
    verb, after = printed.batch.flag("speech_verb"), np.minimum(nodes + 1, len(printed.batch) - 1)
    signs: dict[str, Array] = {"any": np.ones(len(nodes))}
    kinds = {"comma": ",", "colon": "[:(]", "mark": "[\"']", "full stop": "[.;]", "question": "[?!]", "word": r"\w.*"}
    for name, pattern in kinds.items():
        is_kind = printed.matches(pattern)
        signs |= {f"{name} before": is_kind[nodes - 1], f"{name} after": is_kind[after]}
        signs[f"{name} before lower case"] = is_kind[nodes - 1] & printed.is_lower[after]
    for side, start, end in (("before", preceding + 1, nodes), ("after", nodes + 1, following)):
        near = np.maximum(start, nodes - TAG_WORDS), np.minimum(end, nodes + TAG_WORDS)
        signs[f"verb of speech {side}"] = count_between(verb, *near) > 0
        signs[f"liveliness {side}"] = np.sqrt(count_between(printed.is_lively, start, end) / (end - start + 1))
        signs[f"length {side}"] = np.log1p(end - start)
    return signs


def _turn_dashes(printed: Print, opens: Mask) -> Mask:
    """Without paragraphs, a dash after a sentence begins a turn only in a text that prefers dashes to marks."""
    batch, is_turn = printed.batch, printed.batch.flag("turn")
    after_stop = printed.is_dash & np.roll(printed.is_stop | printed.form.equals(":"), 1)
    loose = (is_turn | (after_stop & ~np.roll(printed.is_lower, -1))) & ~printed.has_paragraphs
    loose &= ~np.roll(printed.is_glued, 1)
    loose &= printed.in_document(loose) > printed.in_document(batch.flag("quote_mark") & opens)
    leading = printed.begins_paragraph & (is_turn | (printed.is_dash & np.roll(printed.is_word, -1)))
    # Where a mark follows the dash, the mark is enough.
    return (leading | loose) & ~np.roll(opens, -1) & batch.speech.speaker.equals("")


def _unbroken(printed: Print, marks: Marks) -> Array:
    """The paragraphs, but for breaks that a quotation runs over: the next mark closes it."""
    batch, is_single = printed.batch, printed.batch.column("quote_kind").equals("single")
    is_apostrophe = is_single & ~marks.opens & (~marks.closes | np.roll(printed.is_word, 1))
    nodes = np.flatnonzero(marks.turn | (batch.flag("quote_mark") & ~is_apostrophe))
    before, after = nodes[:-1], nodes[1:]
    runs_over = marks.opens[before] & marks.closes[after] & ~(marks.opens | marks.turn)[after]
    runs_over &= (after - before < _LONGEST_VERSE) & (batch.document[before] == batch.document[after])
    inside = Spans(before[runs_over] + 1, after[runs_over]).numbers(len(batch)) > 0
    return np.cumsum(printed.begins_paragraph & ~inside)


def _without_tags(printed: Print, spans: Spans, turn: Mask, nested: Spans) -> Spans:
    """After a dash, and between angle marks, no mark sets the tag apart from what is said."""
    batch = printed.batch
    may_hold = turn | batch.column("quote_kind").equals("angle")
    if not may_hold[spans.first].any():
        return spans
    inverted, loose = _tag_starts(printed)
    is_dashed = np.append(False, turn[spans.first])[spans.numbers(len(batch))]
    starts = (inverted | (loose & is_dashed)) & (nested.numbers(len(batch)) == 0)
    is_last_comma = printed.form.equals(",") & ~np.roll(batch.flag("tag_extension"), -1)
    ends = printed.is_stop | printed.matches("[:;]") | is_last_comma
    pieces = []
    for first, last in zip(spans.first.tolist(), spans.last.tolist(), strict=True):
        if may_hold[first] and len(found := np.flatnonzero(starts[first + 2 : last + 1])):
            start = first + 2 + int(found[0])
            before = int(batch.step("prev", np.array(start)))
            is_framed = before > first and printed.is_dash[before]  # as in: —No —dijo Ana—. Vete.
            closing = np.flatnonzero((printed.is_dash if is_framed else ends)[start : last + 1])
            pieces.append((first, before - 1 if is_framed else start - 1))
            first = start + int(closing[0]) + 1 if len(closing) else last + 1
            first += is_framed and first <= last and bool(ends[first])
        if printed.is_word[first : last + 1].any():
            pieces.append((first, last))
    return Spans(*np.array(pieces, np.int64).reshape(-1, 2).T)


def _tag_starts(printed: Print) -> tuple[Array, Array]:
    """By node: whether a tag begins here with a verb of speech, as "said Tom" does, and whether in a looser way."""
    batch, flag = printed.batch, printed.batch.flag
    overt = np.flatnonzero(~batch.is_zero)

    def at(wanted: Mask, offset: int) -> Array:
        return np.roll(wanted[overt], -offset)

    verb, is_lower = flag("speech_verb") & ~flag("not_a_tag"), printed.is_lower
    follows_pause = at(printed.form.equals(",") | (printed.is_stop & ~printed.form.equals(".")), -1)
    subject = flag("name") | flag("noun") | flag("inverted_subject")
    opens_subject = subject | flag("determiner") | flag("endearment")
    # A pronoun or an auxiliary may come first, as in "s'écria Jean" and "va dir Joan".
    leans = at((flag("pronoun") | flag("auxiliary")) & is_lower, 0) & at(flag("speech_verb"), 1)
    inverted = follows_pause & ((at(verb & is_lower, 0) & at(opens_subject, 1)) | (leans & at(opens_subject, 2)))
    told = flag("verb") & is_lower & ~flag("not_a_tag") & ~printed.is_personal & batch.column("tense").equals("past")
    inverted |= at(printed.is_dash, -1) & (at((verb | told) & is_lower, 0) | leans)
    loose = follows_pause & at(told & ~flag("auxiliary"), 0) & at(flag("subject") & (flag("name") | flag("pronoun")), 1)
    loose |= follows_pause & at(verb & is_lower, 0) & ~at(flag("clause_opener"), 1)
    is_third = (subject | flag("pronoun")) & ~printed.is_personal
    ends_tag = ~(flag("pronoun") | flag("determiner") | subject | flag("clause_opener"))
    for length in (1, 2, 3):
        loose |= follows_pause & at(is_third, length - 1) & at(verb, length) & at(ends_tag, length + 1)
        follows_pause &= at(opens_subject, length - 1)
    found = np.zeros((2, len(batch)), bool)
    found[:, overt] = inverted, loose
    return found[0], found[1]
