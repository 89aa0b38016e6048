"""Documents from spaCy's parses."""

import re
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from typing import Any

from ubiu_proj.base.errors import UbiuError, missing_extra
from ubiu_proj.language.module import Language
from ubiu_proj.parsing.restoring import restore
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY, ROOT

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
    """White space never reaches the parser, so that line ends cannot change the result."""
    nlp = _pipeline(language, parser)
    from spacy.tokens import Doc

    visible = _INVISIBLE.sub(" ", text)

    def tokenised() -> Iterator[tuple[Any, tuple[list[int], bool]]]:
        for start, end, is_paragraph in pieces(visible):
            if tokens := [token for token in nlp.make_doc(visible[start:end]) if not token.is_space]:
                spaces = [visible[start + t.idx + len(t) : start + t.idx + len(t) + 1].strip() == "" for t in tokens]
                doc = Doc(nlp.vocab, [token.text for token in tokens], spaces)
                for own, token in zip(doc, tokens, strict=True):
                    own.norm_ = token.norm_
                yield doc, ([start + token.idx for token in tokens], is_paragraph)

    document = Document(name, source or name, "text", text=text, offsets=[])
    with _lock:
        for doc, (starts, is_paragraph) in nlp.pipe(tokenised(), as_tuples=True, batch_size=16):
            _append(document, doc, starts, is_paragraph)
    return restore(document, language, clitics=True)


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
    _append(document, doc, [token.idx for token in doc], True)
    return restore(document, language, clitics=True)


def _append(document: Document, doc: Any, starts: list[int], is_paragraph: bool) -> None:
    offsets = document.offsets if document.offsets is not None else []
    for sentence in doc.sents:
        if tokens := [token for token in sentence if not token.is_space]:
            forms = [" ".join(token.text.split()) for token in tokens]
            start = document.add_sentence(forms, ["# newpar"] if is_paragraph else [], 1).start
            _annotate(document, range(start, len(document)), tokens)
            offsets += [(starts[token.i], starts[token.i] + len(token)) for token in tokens]
            for node, token in enumerate(tokens, start):
                if not token.whitespace_ and token.i + 1 < len(doc) and not doc[token.i + 1].is_space:
                    document.add_misc(node, "SpaceAfter=No")
            is_paragraph = sentence[-1].text.count("\n") > 1


def _annotate(document: Document, nodes: Iterable[int], tokens: Sequence[Any]) -> None:
    node_of = {token.i: node for node, token in zip(nodes, tokens, strict=True)}
    root = None
    for token, node in zip(tokens, node_of.values(), strict=True):
        head = token.head
        while head.i not in node_of and head.head.i != head.i:
            head = head.head
        is_top = head.i == token.i or head.i not in node_of
        document.parent[node] = node_of[head.i] if not is_top else ROOT if root is None else root
        document.deprel[node] = token.dep_ if not is_top else "root" if root is None else "dep"
        root = node if is_top and root is None else root
        document.lemma[node] = " ".join(token.lemma_.split()) or EMPTY
        document.upos[node] = token.pos_ if token.pos_ not in ("", "SPACE") else "X"
        document.xpos[node] = token.tag_ if token.tag_ not in ("", token.pos_) else EMPTY
        document.feats[node] = str(token.morph) or EMPTY
        if token.ent_type_:
            document.add_misc(node, f"NER={token.ent_iob_}-{token.ent_type_}")


def reparse(documents: Iterable[Document], language: Language, parser: str | None = None) -> Iterator[Document]:
    """Parse documents afresh, keeping their words, sentences and chains. Zeros are restored, not taken as given."""
    nlp = _pipeline(language, parser)
    from spacy.tokens import Doc

    for given in documents:
        blank = {name: list(getattr(given, name)) for name in ("lemma", "upos", "xpos", "feats", "parent", "deprel")}
        misc = ["|".join(a for a in m.split("|") if not a.startswith("NER=")) or EMPTY for m in given.misc]
        deps = [deps if given.is_zero(node) else EMPTY for node, deps in enumerate(given.deps)]
        document = replace(given, misc=misc, deps=deps, **blank)  # type: ignore[arg-type]
        sentences = [document.overt_nodes(sentence) for sentence in document.sentences]
        docs = (
            Doc(
                nlp.vocab,
                [document.form[node] or EMPTY for node in nodes],
                ["SpaceAfter=No" not in misc[node] for node in nodes],
                sent_starts=[node == nodes[0] for node in nodes],
            )
            for nodes in sentences
        )
        with _lock:
            for nodes, doc in zip(sentences, nlp.pipe(docs, batch_size=128), strict=True):
                _annotate(document, nodes, list(doc))
        if not document.has_heads:
            chains = [
                replace(e, mentions=[replace(m, head=document.head_of(m.words)) for m in e.mentions])
                for e in given.entities
            ]
            document = document.with_entities(chains)
        yield restore(document, language, clitics=False)
