"""Whether input suits a model. Text with no parse, or with another tag set or language, would get poor chains."""

from collections.abc import Iterable

import numpy as np

from .columns import Array
from .document import Document
from .errors import UbiuError
from .features.word import relation
from .markables.heads import Annotation
from .mentions import Text
from .model import Profile

_COMMON_WORDS = 100
_ENOUGH_WORDS = 60
_FEWEST_KNOWN_LABELS = 0.6
#: Of the distinct words in a language's short text, far more than this share are among its hundred commonest.
_FEWEST_COMMON_WORDS = 0.12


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
        if counts.sum() >= 30 * _COMMON_WORDS:
            common[code] = sorted(word.names[n] for n in np.argsort(-counts, kind="stable")[:_COMMON_WORDS])
    return Profile(
        tags=sorted(text.column("upos").names),
        relations=sorted(relation(text).names),
        common_words=common,
        has_zeros=bool(text.is_zero[annotation.mentions.head].any()),
        has_singletons=bool(np.mean(~annotation.chained) > 0.02),
    )


def check_fit(text: Text, profile: Profile) -> None:
    def share(hits: Array, counted: Array, enough: int) -> Array:
        sizes = np.bincount(text.document, counted, len(text.documents))
        return np.where(
            sizes >= enough, np.bincount(text.document, hits & counted, len(sizes)) / np.maximum(sizes, 1), 1
        )

    def refuse(failing: Array, problem: str) -> None:
        for number in np.flatnonzero(failing)[:1].tolist():
            document = text.documents[number]
            where = f"{document.source}:{document.sentences[0].line}"
            raise UbiuError(f"{where}: '{document.name}' {problem}, or add --force to resolve it all the same")

    for what, column, known in (
        ("part-of-speech tags", text.column("upos"), profile.tags),
        ("dependency relations", relation(text), profile.relations),
    ):
        rare = share(column.test({*known}.__contains__), ~text.is_zero, 5) < _FEWEST_KNOWN_LABELS
        refuse(rare, f"has {what} that the model does not know; add its tag set to the language module")
    if common := profile.common_words.get(code := text.languages[0].code):
        familiar = share(text.column("word").test({*common}.__contains__), _is_word(text), _ENOUGH_WORDS)
        refuse(
            familiar < _FEWEST_COMMON_WORDS, f"does not look like the model's language, '{code}'; choose another model"
        )
