"""The reader as a parser. Its documents carry their vectors along, for the stages that follow."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Nodes, Scores, run_starts
from ubiu_proj.parsing.annotating import NO_SPACE, Parse, with_attribute
from ubiu_proj.parsing.given_words import ready_to_parse, with_heads
from ubiu_proj.parsing.restoring import Zero, dropped_subject, fill_deps, with_zeros
from ubiu_proj.reader.network import Slot
from ubiu_proj.reader.reading import Encoded, Reader, WordPieces, sentence_runs
from ubiu_proj.reader.scripts import Draft, draft_of, draft_of_lines
from ubiu_proj.reader.syntax import Syntax, find_syntax
from ubiu_proj.reader.words import find_words
from ubiu_proj.text.batch import batches
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY
from ubiu_proj.text.words import Words


class ReaderParser:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def texts(self, texts: Sequence[str], names: Sequence[str]) -> list[Document]:
        documents = [Document(name, name, "text", text=t, offsets=[]) for t, name in zip(texts, names, strict=True)]
        drafts = [draft_of(text, self._reader.language) for text in texts]
        filled = [(document, draft) for document, draft in zip(documents, drafts, strict=True) if draft.parts]
        for (document, draft), encoded in zip(filled, self._reader.encode([d.text for _, d in filled]), strict=True):
            self._fill(document, draft, encoded)
        return self._completed(documents)

    def lines(self, lines: Sequence[str], name: str) -> Document:
        text = "\n".join(" ".join(line.split()) for line in lines)
        document, draft = (
            Document(name, name, "text", text=text, offsets=[]),
            draft_of_lines(text, self._reader.language),
        )
        self._fill(document, draft, self._reader.encode([draft.text])[0], whole_parts=True)
        return replace(self._completed([document])[0], text=None, offsets=None)

    def words(self, documents: Iterable[Document]) -> list[Document]:
        """Given zeros stay. A document that has none gets those that the reader finds."""
        parsed = []
        for batch in batches(map(ready_to_parse, documents)):
            for document, (encoded, pieces) in zip(batch, self._reader.encode_words(batch), strict=True):
                nodes = document.overt_nodes()
                sentence = np.array(document.sentence_numbers(), np.int64)[nodes]
                syntax = find_syntax(encoded, pieces, sentence, self._reader)
                for start, end in pairwise([*run_starts(sentence).tolist(), len(nodes)]):
                    self._parse(syntax, start, end).annotate(document, nodes[start:end])
                document.reading = self._reader.reading(encoded, pieces)
            parsed += self._completed(list(map(with_heads, batch)))
        return parsed

    def _fill(self, document: Document, draft: Draft, encoded: Encoded, whole_parts: bool = False) -> None:
        """With `whole_parts`, each part of the draft is one sentence."""
        words, opens = find_words(draft, encoded, self._reader)
        if whole_parts:
            opens = np.isin(words[:, 0], draft.starts)
        pieces = WordPieces.of(encoded.subwords, words)
        syntax = find_syntax(encoded, pieces, np.cumsum(opens), self._reader)
        starts, ends = words.T.tolist()
        is_tight = np.append(words[1:, 0] == words[:-1, 1], False).tolist()
        firsts = np.searchsorted(words[:, 0], draft.starts).tolist()
        assert document.offsets is not None and document.text is not None
        for part, origin, (first, last) in zip(draft.parts, draft.starts, pairwise([*firsts, len(words)]), strict=True):
            parse, ranges = (
                self._parse(syntax, first, last),
                list(zip(starts[first:last], ends[first:last], strict=True)),
            )
            parse.form = [draft.text[start:end] for start, end in ranges]
            parse.starts, parse.lengths = [start - origin for start, _ in ranges], list(map(len, parse.form))
            parse.misc = [NO_SPACE if tight else EMPTY for tight in is_tight[first:last]]
            parse.bounds = [*np.flatnonzero(opens[first:last]).tolist(), last - first]
            document.offsets += part.offsets(parse, document.text)
            parse.append_to(document, part.piece.comments)
        document.reading = self._reader.reading(encoded, pieces)

    def _parse(self, syntax: Syntax, start: int, end: int) -> Parse:
        lemma, xpos, misc = ([EMPTY] * (end - start) for _ in range(3))
        upos, feats, deprel = syntax.upos[start:end], syntax.feats[start:end], syntax.deprel[start:end]
        head = [parent - start for parent in syntax.parent[start:end]]
        return Parse([], lemma, upos, xpos, feats, deprel, misc, head, root=self._reader.labels.relations[0])

    def _completed(self, documents: list[Document]) -> list[Document]:
        """With the types of their names, and with zeros."""
        if not any(documents):
            return documents
        words = Words(documents, [self._reader.language] * len(documents))
        is_name, finite = words.flag("name"), words.first_child(words.flag("finite_auxiliary"))
        completed = []
        for document, (start, end) in zip(documents, pairwise(words.document_start.tolist()), strict=True):
            nodes = np.flatnonzero(~words.is_zero[start:end])
            zeros: dict[int, list[Zero]] = {}
            for run in sentence_runs(words.sentence[start + nodes]):
                assert document.reading is not None
                vectors = self._reader.network.in_scheme(
                    document.reading.vectors[run], self._reader.scheme_of(document, self._reader.language)
                )
                scores = self._reader.network.mention_scores(vectors)
                self._type_names(document, nodes[run], is_name[start + nodes[run]], vectors, scores[:, Slot.PHRASE])
                for word, kind in np.argwhere(scores[:, Slot.ZERO_SUBJECT :] > 0).tolist():
                    parent, relation = int(nodes[run][word]), self._reader.labels.zero_relations[kind]
                    verb = parent if finite[start + parent] < 0 else finite[start + parent] - start
                    zero = Zero(parent, relation) if kind else dropped_subject(document, parent, verb)
                    zeros.setdefault(parent, []).append(zero)
            has_zeros = len(nodes) < len(document)
            completed.append(with_zeros(document, zeros) if zeros and not has_zeros else fill_deps(document, {}))
        return completed

    def _type_names(self, document: Document, nodes: Nodes, is_name: Mask, vectors: Array, scores: Scores) -> None:
        """A name's words take the type of its last, which is where the network anchors the mention."""
        network, names = self._reader.network, np.flatnonzero(is_name)
        is_last = ~np.append(is_name[1:], False)[names] | (scores[names] > 0)
        anchors = names[is_last]
        types = network.types(network.mentions(vectors, anchors, np.full(len(anchors), Slot.PHRASE))).argmax(1)
        is_first = np.append(True, is_last)[:-1]
        for node, first, name in zip(nodes[names].tolist(), is_first, np.cumsum(is_first) - 1, strict=True):
            if "NER=" not in document.misc[node]:  # a speaker's label has its own
                tag = f"{'B' if first else 'I'}-{self._reader.labels.types[types[name]]}"
                document.misc[node] = with_attribute(document.misc[node], "NER", tag)
