"""From spaCy's arrays to a parse, with no Python object made for a token."""

from collections.abc import Callable
from typing import Any

from ubiu_proj.parsing.annotating import NO_SPACE, Parse, in_order
from ubiu_proj.text.passage import EMPTY

_ATTRIBUTES = ("ORTH", "LEMMA", "POS", "TAG", "MORPH", "DEP", "ENT_TYPE", "ENT_IOB", "SPACY", "IS_SPACE")
_NUMBERS = ("HEAD", "SENT_START", "IDX", "LENGTH")
#: A module's tag sets know spaCy's parses by this label.
_SPACY_ROOT = "ROOT"
_BEGINS_ENTITY = 3


class _Cells(dict[Any, str]):
    """Each distinct value becomes a string once, which all of its words then share."""

    def __init__(self, make: Callable[[Any], str]) -> None:
        self.make = make

    def __missing__(self, key: Any) -> str:
        self[key] = self.make(key)
        return self[key]


class Columns:
    """Reads the parses that share one vocabulary."""

    def __init__(self, vocab: Any) -> None:
        from spacy.attrs import IDS

        strings = vocab.strings
        self._attributes = [IDS[name] for name in _ATTRIBUTES + _NUMBERS]
        self._cell = _Cells(lambda key: " ".join(strings[key].split()) or EMPTY)
        self._feats = _Cells(lambda key: in_order(strings[key].split("|")))
        self._upos = _Cells(lambda key: strings[key] if strings[key] not in ("", "SPACE") else "X")
        self._misc = _Cells(lambda key: _misc(strings[key[0]], *key[1:]))

    def parse(self, doc: Any, masked: str | None = None) -> Parse:
        """White space is no word. Nor is a token of which `masked`, the text without its markup, leaves nothing."""
        table = doc.to_array(self._attributes).reshape(len(doc), len(self._attributes)).T
        orth, lemma, pos, tag, morph, dep, entity, iob, has_space, is_space = table[: len(_ATTRIBUTES)].tolist()
        head, begins, starts, lengths = table[len(_ATTRIBUTES) :].view("int64").tolist()
        cell, upos = self._cell.__getitem__, list(map(self._upos.__getitem__, pos))
        spaced = map(max, has_space, [*is_space[1:], 1])
        parse = Parse(
            form=list(map(cell, orth)),
            lemma=list(map(cell, lemma)),
            upos=upos,
            xpos=[EMPTY if fine == coarse else fine for fine, coarse in zip(map(cell, tag), upos, strict=True)],
            feats=list(map(self._feats.__getitem__, morph)),
            deprel=list(map(cell, dep)),
            misc=list(map(self._misc.__getitem__, zip(entity, iob, spaced, strict=False))),
            head=[word + distance for word, distance in enumerate(head)],
            root=_SPACY_ROOT,
            starts=starts,
            lengths=lengths,
            bounds=[word for word, begin in enumerate(begins) if begin == 1 or word == 0] + [len(doc)],
        )
        if masked is not None:
            text, spans = doc.text, (slice(start, start + size) for start, size in zip(starts, lengths, strict=True))
            is_markup = (not any(map(str.__eq__, masked[span], text[span])) for span in spans)
            is_space = list(map(max, is_space, is_markup))
        if any(is_space):
            parse.drop(is_space)
        return parse


def _misc(entity: str, iob: int, has_space: int) -> str:
    name = [f"NER={'B' if iob == _BEGINS_ENTITY else 'I'}-{entity}"] * bool(entity)
    return "|".join(name + [NO_SPACE] * (not has_space)) or EMPTY
