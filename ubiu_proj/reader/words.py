"""Where a text's words and sentences begin."""

from collections.abc import Iterator

import numpy as np
import regex

from ubiu_proj.base.columns import Array, rank_in_run
from ubiu_proj.reader.reading import Encoded, Reader, WordPieces
from ubiu_proj.reader.scripts import Draft

#: The network can only cut between subwords, and one subword may hold a mark with another, or with a number.
_ALWAYS_ALONE = regex.compile(r'[\p{Ps}\p{Pe}"“”„«»‹›、]|(?<=\d)[,;:](?!\S)')
_NEVER_FIRST = regex.compile(r"[\s\p{M}\u200d]|(?<=\d)\d")
#: Within a sentence it marks an ordinal in many languages, and stays with its number.
_STOP_AFTER_NUMBER = regex.compile(r"(?<=\d)\.(?!\S)\s*")
#: Marks that belong to the sentence before them, and to the one after them.
_CLOSING = regex.compile(r"(?<=\S)[\p{Pe}\p{Sentence_Terminal},，、]+ ?")
_OPENING = regex.compile(r"(?r)\p{Ps}+")
_SHORT_WORD = regex.compile(r"(?<![\w.])\p{L}{1,4}\.(?= \p{Lu})")
#: A script's own full stop, such as 。 or ।, shortens no word. So a letter after it always begins a sentence.
_SURE_STOP = regex.compile(r"[\p{Sentence_Break=STerm}--[!?！？؟]] ?(?=\p{Ps}*\p{L})", regex.V1)
_RUN = regex.compile(r"\S+")
#: Text without marks, such as a list of names, is cut into sentences of this length.
_LONGEST_SENTENCE = 300
_STATES_AT_ONCE = 8192


def find_words(draft: Draft, encoded: Encoded, reader: Reader) -> tuple[Array, Array]:
    """(words, 2) character ranges in the draft's text, and for each word whether a sentence begins with it."""
    subwords, states, text = encoded.subwords, encoded.states, draft.text
    blocks = (states[start : start + _STATES_AT_ONCE] for start in range(0, len(states), _STATES_AT_ONCE))
    begins_word, begins_sentence = (np.concatenate([reader.network.bounds(block) for block in blocks]) > 0).T
    after_stops = [found.end() for found in _SURE_STOP.finditer(text)]
    cuts = [
        *after_stops,
        *subwords.ranges[subwords.solid[begins_word[subwords.solid]], 0].tolist(),
        *(edge for found in _ALWAYS_ALONE.finditer(text) for edge in found.span()),
    ]
    runs = np.array(
        [
            found.span()
            for part, start in zip(draft.parts, draft.starts, strict=True)
            for found in _RUN.finditer(text, start, start + len(part.text))
        ]
    )
    is_title = reader.language.lists.union("@short_title")
    stops = {found.end() - 1 for found in _SHORT_WORD.finditer(text) if is_title(found[0].lower())}
    words = _cut(runs, [cut for cut in cuts if cut not in stops and not _NEVER_FIRST.match(text, cut)])
    words = _cut(words, _endings(text, words, encoded, reader))
    pieces = WordPieces.of(subwords, words)
    found = words[begins_sentence[pieces.ends[:, 0]] & ~pieces.is_shared, 0].tolist()
    after_titles = {stop + len(". ") for stop in stops}
    starts = {_beside_marks(text, start) for start in found if start not in after_titles}
    starts |= {*draft.starts, *after_stops, *_sentence_starts(draft), len(text)}
    words = _cut(words, [stop.start() for stop in _STOP_AFTER_NUMBER.finditer(text) if stop.end() in starts])
    opens = np.isin(words[:, 0], list(starts))
    return words, rank_in_run(np.cumsum(opens)) % _LONGEST_SENTENCE == 0


def _beside_marks(text: str, start: int) -> int:
    """A sentence's start, moved past a full stop and before an opening bracket."""
    if closing := _CLOSING.match(text, start):
        start = closing.end()
    opening = _OPENING.match(text, 0, start)
    return opening.start() if opening else start


def _sentence_starts(draft: Draft) -> Iterator[int]:
    """Those that the module knows of after an abbreviation, as in "plan B. He"."""
    for part, start in zip(draft.parts, draft.starts, strict=True):
        yield from (start + part.places.index(place) for place in part.sentence_starts)


def _cut(ranges: Array, cuts: list[int]) -> Array:
    """The ranges, divided at those of the cuts that fall within one."""
    places = np.unique(np.array(cuts, np.int64))
    holder = np.searchsorted(ranges[:, 0], places) - 1
    inside = places[(holder >= 0) & (places < ranges[holder, 1])]
    return np.stack([np.sort(np.concatenate([edges, inside])) for edges in ranges.T], 1)


def _endings(text: str, words: Array, encoded: Encoded, reader: Reader) -> list[int]:
    """Where the module's endings begin, such as the *n't* of *isn't*, after stems of the right part of speech."""
    cuts: list[int] = []
    upos = reader.labels.upos
    for tags, pattern in reader.language.endings.items():
        found = np.array([match.span() for match in regex.finditer(pattern, text)], np.int64).reshape(-1, 2)
        word = np.searchsorted(words[:, 0], found[:, 0], "right") - 1
        fits = (words[word, 0] < found[:, 0]) & (words[word, 1] <= found[:, 1])
        if fits.any():
            stems = np.stack([words[word[fits], 0], found[fits, 0]], 1)
            inputs = WordPieces.of(encoded.subwords, stems).inputs(encoded.states, slice(None))
            tag = reader.network.tags(reader.network.syntax(*inputs))[:, : len(upos)].argmax(1)
            cuts += found[fits, 0][np.isin(upos, tags.split())[tag]].tolist()
    return cuts
