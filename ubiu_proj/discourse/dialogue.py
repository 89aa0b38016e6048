"""Direct speech: its quotations with their tags, and the turns that they make up."""

import numpy as np

from ubiu_proj.base.columns import Array, Mask
from ubiu_proj.discourse.marks import Print, marked_stretches
from ubiu_proj.discourse.relinking import count_between, looked_up
from ubiu_proj.discourse.tags import find_tags
from ubiu_proj.discourse.weights import Weights
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.quotations import Spans


class Dialogue:
    def __init__(self, batch: Batch, weights: Weights) -> None:
        self.batch, self.printed = batch, Print(batch)
        spans, nested = marked_stretches(self.printed, weights)
        tag, sureness = find_tags(self.printed, spans, weights)
        is_spoken = weights.score("speech", self._signs_of_speech(spans, tag), spans) > 0
        # What goes on after a tag inside the marks is whatever came before it.
        is_opened = batch.flag("quote_mark") | batch.flag("turn") | self.printed.is_dash | self.printed.begins_paragraph
        is_spoken = is_spoken[np.maximum.accumulate(np.where(is_opened[spans.first], np.arange(len(tag)), 0))]
        #: By quotation: its nodes, the word that names its speaker in its tag or NOWHERE, and how likely it does.
        self.first, self.last, self.tag, self.sureness = (each[is_spoken] for each in (*spans, tag, sureness))
        #: By node: its quotation or NOWHERE; whether it stands between any marks; and whether between inner ones.
        self.quotation = Spans(self.first, self.last).numbers(len(batch)) - 1
        self.is_marked, self.is_nested = spans.numbers(len(batch)) > 0, nested.numbers(len(batch)) > 0
        #: By quotation: its turn. A turn's quotations certainly have one speaker.
        self.turn = np.cumsum(np.append(False, ~self._goes_on()))[: len(self)]

    def __len__(self) -> int:
        return len(self.first)

    def _goes_on(self) -> Mask:
        """For each quotation but the first, whether it has the speaker of the one before."""
        batch, printed, is_mark = self.batch, self.printed, self.batch.flag("quote_mark")
        first, last, tag, earlier_tag = self.first[1:], self.last[:-1], self.tag[1:], self.tag[:-1]
        is_beside, has_gap = printed.paragraph[first] == printed.paragraph[last], first > last + 1
        word = batch.column("word").codes
        has_other_tag = (tag >= 0) & (looked_up(word, tag) != looked_up(word, earlier_tag))
        is_interrupted = (earlier_tag > last) & (tag == earlier_tag)
        is_interrupted |= printed.form.equals(",")[last - 1] & printed.is_lower[np.minimum(first + 1, len(batch) - 1)]
        goes_on = is_beside & has_gap & (is_interrupted | (printed.has_paragraphs[first] & ~has_other_tag))
        # A speech of several paragraphs opens each and closes only the last.
        goes_on |= is_mark[self.first[:-1]] & ~(is_mark | printed.matches(r"\W+['’]"))[last] & is_mark[first] & ~has_gap
        return goes_on & (batch.document[first] == batch.document[last])

    def _signs_of_speech(self, spans: Spans, tag: Array) -> dict[str, Array]:
        """Marks also set off titles, and words that are only cited."""
        batch, printed, (first, last), flag = self.batch, self.printed, spans, self.batch.flag

        def count(wanted: Mask) -> Array:
            return count_between(wanted, first, last + 1)

        words, begins = count(printed.is_word), printed.begins_paragraph[first]
        start, end = (batch.document_start[batch.document[first] + side] for side in (0, 1))
        is_dashed, after = ~flag("quote_mark")[first], np.minimum(last + 1, end - 1)
        is_capitalised = 2 * count(printed.is_title) > words + 1
        dashed_and_lively = np.bincount(batch.document[first], is_dashed & (count(printed.is_lively) > 0))
        return {
            "any": np.ones(len(first)),
            "no words": words == 0,
            "length": np.log1p(words),
            "tag before": (tag >= 0) & (tag < first),
            "tag after": tag > last,
            "begins paragraph": begins,
            "after a word": ~begins & printed.is_word[first - 1],
            "after a comma": ~begins & printed.matches("[,(;]")[first - 1],
            "after a colon": printed.form.equals(":")[first - 1] & (first > start),
            "after a verb of speech": count_between(flag("speech_verb"), np.maximum(first - 2, start), first) > 0,
            "before a word": printed.is_lower[after] & printed.is_word[last - 1],
            "ends in a word": printed.is_word[last - 1] & flag("quote_mark")[last],
            "begins in lower case": printed.is_lower[np.minimum(first + 1, last)],
            "capitals as in a title": (words > 1) * np.maximum(count(printed.is_title) - 1, 0) / (words + 1),
            "shaped like a title": is_capitalised & printed.is_word[last - 1] & (tag < last) & ~begins & ~is_dashed,
            "lively": count(printed.is_lively) > 0,
            "has a verb": count(flag("verb")) > 0,
            "dash": is_dashed,
            "dash in a text with paragraphs": is_dashed & printed.has_paragraphs[first],
            "dash in a calm text": is_dashed & (dashed_and_lively[batch.document[first]] == 0),
        }
