"""From what a program holds, such as texts, records, tokens or spaCy's documents, to the pipeline's documents."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import count, groupby
from typing import Any, NamedTuple

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.formats.jsonl import is_plain_text
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.module import load_language
from ubiu_proj.parsing.given_words import from_tokens
from ubiu_proj.parsing.inputs import opened
from ubiu_proj.parsing.spacy_parser import from_doc
from ubiu_proj.resolve.loading import Resolvers
from ubiu_proj.text.batch import batches
from ubiu_proj.text.document import Document

#: A text, a Document, a spaCy Doc, sentences of tokens, or a dict with "text" or with "sentences" and "speakers".
Source = Any
_CHARACTERS_A_WORD = 6
_module = cache(partial(load_language, quietly=True))
_SENTENCE_END = re.compile(r"[.!?…。！？]+")


class Given(NamedTuple):
    source: Source
    accepted: Document | RawDocument | UbiuError


def in_batches(sources: Iterable[Source], resolvers: Resolvers) -> Iterator[list[Given]]:
    """Lazily and in order."""

    def given(number: int, source: Source) -> Given:
        try:
            return Given(source, _accepted(source, f"text{number}", resolvers))
        except UbiuError as error:
            return Given(source, error)

    return batches(map(given, count(1), sources), _words)


def _words(given: Given) -> int:
    """About so many, and at least one."""
    if isinstance(given.accepted, RawDocument):
        return 1 + len(given.accepted.text) // _CHARACTERS_A_WORD
    return 1 + len(given.accepted) if isinstance(given.accepted, Document) else 1


def _accepted(source: Source, name: str, resolvers: Resolvers) -> Document | RawDocument:
    if isinstance(source, Document | RawDocument):
        return opened(source)  # only then is it known how many words a file's lines hold
    if hasattr(source, "has_annotation"):
        if source.has_annotation("DEP") and not resolvers.parser:
            return from_doc(source, _module(resolvers.lang or source.lang_))
        source = source.text
    if isinstance(source, str):
        return RawDocument("text", name, 1, _checked(source, name), name=name)
    record = {"sentences": source} if isinstance(source, list | tuple) else source
    if not isinstance(record, Mapping):
        remedy = "give a text, a list of sentences of tokens, a dict, a spaCy Doc or a Document"
        remedy = "decode it first" if isinstance(source, bytes) else remedy
        remedy = "call resolve_file for a file" if isinstance(source, os.PathLike) else remedy
        raise UbiuError(f"{name}: cannot resolve {type(source).__name__}; {remedy}")
    name = next((" ".join(str(record[key]).split()) for key in ("doc_key", "id") if record.get(key) is not None), name)
    tokens = record.get("sentences", record.get("tokens"))
    if tokens is not None and not is_plain_text(dict(record)):
        document = from_tokens(*_sentences(tokens, record.get("speakers"), name))
        document.name = document.source = name
        document.original = dict(record)
        return document
    if not isinstance(text := record.get("text"), str):
        raise UbiuError(f'{name}: a dict needs "text", a string, or "sentences", a list of lists of tokens')
    return RawDocument("text", name, 1, _checked(text, name), name=name, record=dict(record))


def _checked(text: str, name: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise UbiuError(f"{name}: half a surrogate pair at offset {error.start}; decode the text afresh") from None
    return text


def _is_strings(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)


def _sentences(tokens: Any, speakers: Any, name: str) -> tuple[list[Sequence[str]], list[str | None]]:
    """Sentences, with a speaker each. They are given by sentence or by token, where a change ends a sentence."""
    flat = _is_strings(tokens)
    if flat and any(len(token.split()) > 1 for token in tokens):
        raise UbiuError(f"{name}: these are texts and not tokens; call stream for several texts")
    if not flat and not (isinstance(tokens, list | tuple) and all(map(_is_strings, tokens))):
        raise UbiuError(f"{name}: give tokens as a list of strings, or a list of such lists")
    if flat:
        tokens, speakers = [tokens], speakers and [speakers]
    speakers = speakers or [None] * len(tokens)
    misshapen = UbiuError(f"{name}: give one speaker for each sentence, or one for each token")
    if not isinstance(speakers, list | tuple) or len(speakers) != len(tokens):
        raise misshapen
    sentences: list[Sequence[str]] = []
    names: list[str | None] = []
    for words, given in zip(tokens, speakers, strict=True):
        voices = given if isinstance(given, list | tuple) else [given] * len(words)
        if len(voices) != len(words):
            raise misshapen
        for voice, turn in groupby(zip(voices, words, strict=True), lambda pair: pair[0]):
            spoken = [_checked(word, name) for _, word in turn]
            cuts = [n for n, word in enumerate(spoken[:-1], 1) if flat and _SENTENCE_END.fullmatch(word)]
            for start, end in zip([0, *cuts], [*cuts, len(spoken)], strict=True):
                sentences.append(spoken[start:end])
                names.append(None if voice in (None, "", "-") else _checked(str(voice), name))
    return sentences, names
