"""Documents from spaCy's parses."""

import re
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from itertools import starmap
from typing import Any

from ubiu_proj.base.errors import UbiuError, missing_extra
from ubiu_proj.language.module import Language
from ubiu_proj.parsing.annotating import Columns, Parse
from ubiu_proj.parsing.restoring import restore
from ubiu_proj.text.batch import batches
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY

_PARAGRAPH = re.compile(r"(?:[^\r\n]*\S[^\r\n]*(?:\r\n|\r|\n|\Z))+")
_FINISHED_LINE = re.compile(r"""(?s).+?(?:[.!?…"”»][ \t]*(?:\r\n|\r|\n)|\Z)""")
_INVISIBLE = re.compile("[\ufeff\u200b\u2060]")
_LONGEST_PIECE = 10_000
_lock = threading.RLock()


@cache
def load_pipeline(names: tuple[str, ...]) -> Any:
    """The first of these that is installed. Nothing is downloaded."""
    if not find_spec("spacy"):
        raise UbiuError(f"{missing_extra('spacy', 'Plain text')}\n  {sys.executable} -m spacy download {names[0]}")
    import spacy

    for name in names:
        try:
            return spacy.load(name)
        except OSError:
            continue
    raise UbiuError(
        f"the spaCy model {names[0]} is not installed. Run:\n  {sys.executable} -m spacy download {names[0]}"
    )


def _pipeline(language: Language, parser: str | None) -> Any:
    """`parser` is "spacy", or "spacy:" and a pipeline's name or folder."""
    names = [parser.partition(":")[2]] if parser and ":" in parser else language.spacy
    if not names:
        raise UbiuError(
            f"no spaCy model is known for '{language.code}'; give one with --parser spacy:NAME, or give CoNLL-U"
        )
    return load_pipeline(tuple(names))


def pieces(text: str) -> Iterator[tuple[int, int, bool]]:
    """(start, end, begins a paragraph). A long paragraph is cut, after a sentence if possible."""
    blocks = [match.span() for match in _PARAGRAPH.finditer(text)]
    if len(blocks) == 1:  # with no blank lines, a line that ends a sentence ends a paragraph
        blocks = [match.span() for match in _FINISHED_LINE.finditer(text, *blocks[0])]
    for start, end in blocks:
        first = True
        while start < end:
            cut = end
            if end - start > _LONGEST_PIECE:
                window = text[start : start + _LONGEST_PIECE]
                stop = re.match(r"(?s).*[.!?]\s", window) or re.match(r"(?s).*\s", window)
                cut = start + (stop.end() if stop else _LONGEST_PIECE)
            yield start, cut, first
            start, first = cut, False


def parse_text(text: str, name: str, language: Language, parser: str | None = None, source: str = "") -> Document:
    document = parse_texts([text], [name], language, parser)[0]
    document.source = source or name
    return document


def parse_texts(
    texts: Iterable[str], names: Iterable[str], language: Language, parser: str | None = None
) -> list[Document]:
    """All texts go through one pipe. White space never reaches it, so that line ends cannot change the result."""
    nlp = _pipeline(language, parser)
    documents = [Document(name, name, "text", text=text, offsets=[]) for text, name in zip(texts, names, strict=True)]

    def tokenised() -> Iterator[tuple[Any, tuple[Document, Sequence[int], bool]]]:
        for document in documents:
            visible = _INVISIBLE.sub(" ", document.text or "")
            for start, end, is_paragraph in pieces(visible):
                places = [n for word in re.finditer(r"\S+\s?", visible[start:end]) for n in range(*word.span())]
                if piece := " ".join(visible[start:end].split()):
                    yield nlp.make_doc(piece), (document, [start + n for n in places], is_paragraph)

    with _lock:
        columns = Columns(nlp.vocab)
        for doc, (document, places, is_paragraph) in nlp.pipe(tokenised(), as_tuples=True, batch_size=64):
            parse = Parse(doc, columns)
            parse.append_to(document, lambda word, first=is_paragraph: ["# newpar"] if first and not word else [])  # type: ignore[misc]
            assert document.offsets is not None
            document.offsets += [
                (places[start], places[start + size - 1] + 1)
                for start, size in zip(parse.starts, parse.lengths, strict=True)
            ]
    return restore(documents, language, clitics=True)


def from_tokens(
    sentences: Sequence[Sequence[str]], speakers: Sequence[str | None] | None, language: Language, parser: str | None
) -> Document:
    """Parse words that are split already. `speakers` has one name, or None, for each sentence."""
    document = Document("text", "text", "text")
    for words, speaker in zip(sentences, speakers or [None] * len(sentences), strict=True):
        if words:
            comments = [f"# speaker = {' '.join(speaker.split())}"] if speaker else []
            document.add_sentence([" ".join(word.split()) or EMPTY for word in words], comments, 1)
    return next(reparse([document], language, parser))


def tokenise_lines(lines: Sequence[str], name: str, language: Language, at_spaces: bool) -> Document:
    """A document with one sentence a line, ready for `reparse`."""
    nlp, document = _pipeline(language, None), Document(name, name, "text")
    for line in lines:
        if at_spaces:
            document.add_sentence(line.split())
            continue
        tokens = list(nlp.make_doc(" ".join(line.split())))
        for node, token in enumerate(tokens[:-1], document.add_sentence([token.text for token in tokens]).start):
            if not token.whitespace_:
                document.add_misc(node, "SpaceAfter=No")
    return document


def from_doc(doc: Any, language: Language) -> Document:
    """A spaCy document that is parsed already."""
    document = Document("text", "text", "text", text=doc.text, offsets=[])
    parse, text = Parse(doc, Columns(doc.vocab)), document.text or ""
    offsets = [(start, start + size) for start, size in zip(parse.starts, parse.lengths, strict=True)]

    def comments(word: int) -> list[str]:
        return ["# newpar"] if not word or text.count("\n", offsets[word - 1][1], offsets[word][0]) > 1 else []

    parse.append_to(document, comments)
    document.offsets = offsets
    return restore([document], language, clitics=True)[0]


def reparse(documents: Iterable[Document], language: Language, parser: str | None = None) -> Iterator[Document]:
    """Parse documents afresh, keeping their words, sentences and chains. Zeros are restored, not taken as given."""
    nlp = _pipeline(language, parser)
    from spacy.tokens import Doc

    def words(document: Document, nodes: list[int]) -> Any:
        forms = [document.form[node].strip() or EMPTY for node in nodes]
        spaces = ["SpaceAfter=No" not in document.misc[node] for node in nodes]
        return Doc(nlp.vocab, forms, spaces, sent_starts=[node == nodes[0] for node in nodes])

    for batch in batches(map(_unparsed, documents)):
        sentences = [(own, nodes) for own in batch for s in own.sentences if (nodes := own.overt_nodes(s))]
        with _lock:
            columns, docs = Columns(nlp.vocab), nlp.pipe(starmap(words, sentences), batch_size=128)
            for (document, nodes), doc in zip(sentences, docs, strict=True):
                Parse(doc, columns).annotate(document, nodes)
        yield from restore(list(map(_with_heads, batch)), language, clitics=False)


def _unparsed(given: Document) -> Document:
    """A copy whose parse can be overwritten."""
    columns = {name: list(getattr(given, name)) for name in ("lemma", "upos", "xpos", "feats", "parent", "deprel")}
    misc = ["|".join(a for a in m.split("|") if not a.startswith("NER=")) or EMPTY for m in given.misc]
    deps = [deps if given.is_zero(node) else EMPTY for node, deps in enumerate(given.deps)]
    return replace(given, misc=misc, deps=deps, **columns)  # type: ignore[arg-type]


def _with_heads(document: Document) -> Document:
    if document.has_heads:
        return document
    return document.with_entities(
        [
            replace(entity, mentions=[replace(m, head=document.head_of(m.words)) for m in entity.mentions])
            for entity in document.entities
        ]
    )
