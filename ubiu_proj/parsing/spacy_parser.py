"""Documents from spaCy's parses."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ubiu_proj.language.module import Language
from ubiu_proj.parsing.annotating import NO_SPACE, Parse
from ubiu_proj.parsing.given_words import ready_to_parse, with_heads
from ubiu_proj.parsing.markup import mask
from ubiu_proj.parsing.paragraphs import pieces
from ubiu_proj.parsing.pipelines import pipeline
from ubiu_proj.parsing.prose import Prose
from ubiu_proj.parsing.restoring import restore
from ubiu_proj.parsing.spacy_arrays import Columns
from ubiu_proj.parsing.universal import make_universal
from ubiu_proj.text.batch import batches
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY

# spaCy needs about 20 kB for each word that it parses at once, and gains no speed from more.
_WORDS_AT_ONCE = 2_000
_lock = threading.RLock()
T = TypeVar("T")


@dataclass
class SpacyParser:
    language: Language
    #: "spacy" for the language's pipeline, or "spacy:" and a pipeline's name or folder.
    name: str | None = None

    def texts(self, texts: Sequence[str], names: Sequence[str]) -> list[Document]:
        return parse_texts(texts, names, self.language, self.name)

    def lines(self, lines: Sequence[str], name: str) -> Document:
        nlp, document = pipeline(self.language, self.name), Document(name, name, "text")
        for line in lines:
            tokens = list(nlp.make_doc(" ".join(line.split())))
            for node, token in enumerate(tokens[:-1], document.add_sentence([token.text for token in tokens]).start):
                if not token.whitespace_:
                    document.add_misc(node, NO_SPACE)
        return self.words([document])[0]

    def words(self, documents: Iterable[Document]) -> list[Document]:
        return list(reparse(documents, self.language, self.name))


def _parses(nlp: Any, items: Iterable[T], tokens: Callable[[T], Any]) -> Iterator[tuple[T, Parse]]:
    def tokenised(item: T) -> tuple[T, Any]:
        with _lock:
            return item, tokens(item)

    columns = Columns(nlp.vocab)
    for batch in batches(map(tokenised, items), lambda pair: len(pair[1]), _WORDS_AT_ONCE):
        given, docs = zip(*batch, strict=True)
        with _lock:
            parses = [columns.parse(doc) for doc in nlp.pipe(docs, batch_size=len(docs))]
        yield from zip(given, parses, strict=True)


def _finished(documents: list[Document], language: Language, clitics: bool) -> list[Document]:
    for batch in batches(documents):
        make_universal(batch, language)
    return restore(documents, language, clitics)


def parse_text(text: str, name: str, language: Language, parser: str | None = None, source: str = "") -> Document:
    document = parse_texts([text], [name], language, parser)[0]
    document.source = source or name
    return document


def parse_texts(
    texts: Iterable[str], names: Iterable[str], language: Language, parser: str | None = None
) -> list[Document]:
    """All texts go through one pipe."""
    nlp = pipeline(language, parser)
    documents = [Document(name, name, "text", text=text, offsets=[]) for text, name in zip(texts, names, strict=True)]

    def all_prose() -> Iterator[tuple[Document, Prose]]:
        for document in documents:
            masked = mask(document.text or "")
            yield from ((document, Prose(masked, piece, language)) for piece in pieces(masked, language))

    for (document, prose), parse in _parses(nlp, all_prose(), lambda item: item[1].tokens(nlp)):
        assert document.offsets is not None and document.text is not None
        document.offsets += prose.offsets(parse, document.text)
        parse.append_to(document, prose.piece.comments)
    return _finished(documents, language, clitics=True)


def from_doc(doc: Any, language: Language) -> Document:
    """A spaCy document that is parsed already."""
    document = Document("text", "text", "text", text=doc.text, offsets=[])
    parse, text = Columns(doc.vocab).parse(doc, mask(doc.text)), doc.text
    offsets = [(start, start + size) for start, size in zip(parse.starts, parse.lengths, strict=True)]

    def comments(word: int) -> list[str]:
        return ["# newpar"] if not word or text.count("\n", offsets[word - 1][1], offsets[word][0]) > 1 else []

    parse.append_to(document, comments)
    document.offsets = offsets
    return _finished([document], language, clitics=True)[0]


def reparse(documents: Iterable[Document], language: Language, parser: str | None = None) -> Iterator[Document]:
    """Parse documents afresh, keeping their words, sentences and chains. Zeros are restored, not taken as given."""
    nlp = pipeline(language, parser)
    from spacy.tokens import Doc

    def words(document: Document, nodes: list[int]) -> Any:
        forms = [document.form[node].strip() or EMPTY for node in nodes]
        spaces = [NO_SPACE not in document.misc[node] for node in nodes]
        return Doc(nlp.vocab, forms, spaces, sent_starts=[node == nodes[0] for node in nodes])

    for batch in batches(map(ready_to_parse, documents)):
        sentences = [(document, document.overt_nodes(s)) for document in batch for s in document.sentences]
        sentences = [(document, nodes) for document, nodes in sentences if nodes]
        for (document, nodes), parse in _parses(nlp, sentences, lambda sentence: words(*sentence)):
            parse.annotate(document, nodes)
        make_universal(batch, language)
        yield from restore(list(map(with_heads, batch)), language, clitics=False)
