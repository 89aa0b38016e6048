"""Whether input suits a model. Text with no parse, or with another tag set or language, would get poor chains."""

import numpy as np

from ubiu_proj.base.columns import Array, Symbols
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.features.word import relation
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.store.model import Profile
from ubiu_proj.text.batch import Batch

_COMMON_WORDS = 100
#: A language is checked only if its commonest words make up this much of a text. A third of that is too little.
_TELLING_SHARE = 0.36
_ENOUGH_WORDS = 60
_FEWEST_KNOWN_LABELS = 0.45


def _is_word(batch: Batch) -> Array:
    return batch.column("word").test(str.isalpha) & ~batch.flag("name")


def profile_of(batch: Batch, gold: GoldMentions, words: bool) -> Profile:
    word, common = batch.column("word"), {}
    codes = np.array([language.code for language in batch.languages])
    for code in dict.fromkeys(codes.tolist()) if words else ():
        counts = np.bincount(word.codes[(codes == code)[batch.document] & _is_word(batch)], minlength=1)
        # A small corpus does not show what is common in its language.
        top = np.argsort(-counts, kind="stable")[:_COMMON_WORDS]
        if counts.sum() >= 30 * _COMMON_WORDS and counts[top].sum() >= _TELLING_SHARE * counts.sum():
            common[code] = sorted(word.names[n] for n in top)
    return Profile(
        tags=sorted(batch.column("upos").names),
        relations=sorted(relation(batch).names),
        common_words=common,
        has_singletons=bool(np.mean(~gold.chained) > 0.02),
    )


def check_fit(batch: Batch, profile: Profile) -> None:
    """A file's documents are judged together, so that one odd list or poem among them is not refused."""
    sources = Symbols.of(document.source for document in batch.documents)
    source = sources.codes[batch.document]

    def require(hits: Array, counted: Array, enough: int, least: float, problem: str) -> None:
        sizes, found = (np.bincount(source[rows], minlength=len(sources.names)) for rows in (counted, hits & counted))
        for failing in np.flatnonzero((sizes >= enough) & (found < least * sizes))[:1].tolist():
            line = batch.sentences[batch.sentence[np.argmax(source == failing)]].line
            raise UbiuError(
                f"{sources.names[failing]}:{line}: the text {problem}, or add --force to go on all the same"
            )

    for what, column, known in (
        ("part-of-speech tags", batch.column("upos"), profile.tags),
        ("dependency relations", relation(batch), profile.relations),
    ):
        problem = f"has {what} that the model does not know; add its tag set to the language module"
        require(column.test({*known}.__contains__), ~batch.is_zero, 5, _FEWEST_KNOWN_LABELS, problem)
    if common := profile.common_words.get(code := batch.languages[0].code):
        problem = f"does not look like the model's language, '{code}'; choose another model"
        require(
            batch.column("word").test({*common}.__contains__),
            _is_word(batch),
            _ENOUGH_WORDS,
            _TELLING_SHARE / 3,
            problem,
        )
