"""Whether input suits a model. Text with no parse, or with another tag set or language, would get poor chains."""

from collections.abc import Iterable

import numpy as np

from .columns import Array, Symbols
from .document import Document
from .errors import UbiuError
from .features.word import relation
from .markables.heads import Annotation
from .mentions import Text
from .model import Profile

_COMMON_WORDS = 100
#: A language is checked only if its commonest words make up this much of a text. A third of that is too little.
_TELLING_SHARE = 0.36
_ENOUGH_WORDS = 60
_FEWEST_KNOWN_LABELS = 0.45


def require_parse(documents: Iterable[Document], purpose: str) -> None:
    for document in documents:
        if len(document) and not document.is_parsed:
            raise UbiuError(
                f"{document.source}:{document.sentences[0].line}: '{document.name}' has no dependency parse "
                f"(HEAD and DEPREL), which {purpose} needs; parse it first, or add --parser spacy"
            )


def _is_word(text: Text) -> Array:
    return text.column("word").test(str.isalpha) & ~text.flag("name")


def profile_of(text: Text, annotation: Annotation, words: bool) -> Profile:
    word, common = text.column("word"), {}
    codes = np.array([language.code for language in text.languages])
    for code in dict.fromkeys(codes.tolist()) if words else ():
        counts = np.bincount(word.codes[(codes == code)[text.document] & _is_word(text)], minlength=1)
        # A small corpus does not show what is common in its language.
        top = np.argsort(-counts, kind="stable")[:_COMMON_WORDS]
        if counts.sum() >= 30 * _COMMON_WORDS and counts[top].sum() >= _TELLING_SHARE * counts.sum():
            common[code] = sorted(word.names[n] for n in top)
    return Profile(
        tags=sorted(text.column("upos").names),
        relations=sorted(relation(text).names),
        common_words=common,
        has_zeros=bool(text.is_zero[annotation.mentions.head].any()),
        has_singletons=bool(np.mean(~annotation.chained) > 0.02),
    )


def check_fit(text: Text, profile: Profile) -> None:
    """A file's documents are judged together, so that one odd list or poem among them is not refused."""
    sources = Symbols.of(document.source for document in text.documents)
    source = sources.codes[text.document]

    def require(hits: Array, counted: Array, enough: int, least: float, problem: str) -> None:
        sizes, found = (np.bincount(source[rows], minlength=len(sources.names)) for rows in (counted, hits & counted))
        for failing in np.flatnonzero((sizes >= enough) & (found < least * sizes))[:1].tolist():
            line = text.sentences[text.sentence[np.argmax(source == failing)]].line
            raise UbiuError(
                f"{sources.names[failing]}:{line}: the text {problem}, or add --force to go on all the same"
            )

    for what, column, known in (
        ("part-of-speech tags", text.column("upos"), profile.tags),
        ("dependency relations", relation(text), profile.relations),
    ):
        problem = f"has {what} that the model does not know; add its tag set to the language module"
        require(column.test({*known}.__contains__), ~text.is_zero, 5, _FEWEST_KNOWN_LABELS, problem)
    if common := profile.common_words.get(code := text.languages[0].code):
        problem = f"does not look like the model's language, '{code}'; choose another model"
        require(
            text.column("word").test({*common}.__contains__), _is_word(text), _ENOUGH_WORDS, _TELLING_SHARE / 3, problem
        )
