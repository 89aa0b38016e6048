"""A reader at work on one language: from passages to a vector for each word."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import regex

from ubiu_proj.base.columns import Array, Mask
from ubiu_proj.encoding.encoder import Encoder, identity_of, load_encoder
from ubiu_proj.encoding.vocabulary import Subwords, load_vocabulary
from ubiu_proj.language.module import Language
from ubiu_proj.mentions.labelling import heading
from ubiu_proj.reader.network import Network
from ubiu_proj.reader.scripts import script_of
from ubiu_proj.reader.stored import GENERIC_ROW, StoredReader
from ubiu_proj.text.passage import Passage, Reading

_WORDS_AT_ONCE = 2048


@dataclass
class Encoded:
    """A text's subwords, and their (subwords, width) states."""

    subwords: Subwords
    states: Array


@dataclass
class WordPieces:
    """By word: its first and last subword, and whether it begins within the previous word's last."""

    ends: Array
    is_shared: Mask

    @classmethod
    def of(cls, subwords: Subwords, words: Array) -> "WordPieces":
        ends = subwords.covering(words)
        return cls(ends, np.append(False, ends[1:, 0] <= ends[:-1, 1])[: len(ends)])

    def inputs(self, states: Array, words: Array | slice) -> tuple[Array, Array, Array]:
        """The arguments of `Network.syntax` and `Network.reference`."""
        return states, self.ends[words], self.is_shared[words]


class Reader:
    """Each document is worked on alone, so that no result depends on its neighbours, not even in the last bit."""

    def __init__(self, stored: StoredReader, language: Language, device: str | None = None) -> None:
        self.stored, self.language, self.labels, self.device = stored, language, stored.labels, device

    @cached_property
    def network(self) -> Network:
        weights = self.stored.weights | self.stored.variants.get(self.language.code, {})
        return Network({name: values.astype(np.float32) for name, values in weights.items()})

    @cached_property
    def encoder(self) -> Encoder:
        return load_encoder(self.stored.encoder, self.stored.changes, self.device)

    @cached_property
    def _identity(self) -> str:
        digest = hashlib.sha256(identity_of(self.stored.encoder, self.stored.changes).encode())
        digest.update(repr(self.stored.context).encode())
        for name in ("word.weight", "word.bias", "shared"):
            digest.update(self.network.weights[name].data)
        return digest.hexdigest()

    def subwords(self, texts: Sequence[str]) -> list[Subwords]:
        patterns = [line for lines in self.language.spacing.values() for line in lines.splitlines() if line]
        return load_vocabulary(self.stored.encoder).subwords(texts, list(map(regex.compile, patterns)))

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        if not texts:
            return []
        subwords = self.subwords(texts)
        return list(map(Encoded, subwords, self.encoder.read([text.ids for text in subwords], self.stored.context)))

    def encode_words(self, passages: Sequence[Passage]) -> Iterator[tuple[Encoded, WordPieces]]:
        scripts = [script_of(passage, self.language) for passage in passages]
        for script, encoded in zip(scripts, self.encode([script.text for script in scripts]), strict=True):
            yield encoded, WordPieces.of(encoded.subwords, script.words)

    def reading(self, encoded: Encoded, pieces: WordPieces) -> Reading:
        vectors = np.empty((len(pieces.ends), self.network.size), np.float16)
        for start in range(0, len(vectors), _WORDS_AT_ONCE):
            words = slice(start, start + _WORDS_AT_ONCE)
            vectors[words] = self.network.reference(*pieces.inputs(encoded.states, words))
        return Reading(self._identity, vectors, np.append(encoded.subwords.ids, 0)[pieces.ends[:, 0]])

    def readings(self, passages: Sequence[Passage]) -> list[Reading]:
        """A passage that this reader has parsed brings its own, so that text is encoded once."""
        found = [passage.reading if self._has_read(passage) else None for passage in passages]
        unread = self.encode_words([passage for passage, known in zip(passages, found, strict=True) if not known])
        return [known or self.reading(*next(unread)) for known in found]

    def scheme_of(self, passage: Passage, language: Language) -> Array:
        schemes = self.stored.schemes
        return np.array([schemes.get(heading(passage, "scheme"), schemes.get(language.code, GENERIC_ROW))])

    def _has_read(self, passage: Passage) -> bool:
        return passage.reading is not None and passage.reading.reader == self._identity


def sentence_runs(sentence: Array) -> list[slice]:
    """The words in runs of whole sentences, so that a book needs no more working memory than a chapter."""
    cuts = np.unique(np.searchsorted(sentence, sentence[::_WORDS_AT_ONCE])).tolist()
    return [slice(start, end) for start, end in pairwise([*cuts, len(sentence)])]
