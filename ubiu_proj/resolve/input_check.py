"""Whether input suits a model. Text with no parse, or with another tag set or language, would get poor chains."""

import numpy as np
import regex

from ubiu_proj.base.columns import Mask
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.features.word import relation
from ubiu_proj.language.identifying import NO_LANGUAGE, language_chances
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.store.model import Profile
from ubiu_proj.text.batch import Batch

_COMMON_WORDS, _ENOUGH_WORDS = 100, 3000
#: Parsed input's language is checked only if the commonest words made up this much of the training text.
_TELLING_SHARE = 0.36
_FEWEST_KNOWN_LABELS, _ODD_LABELS = 0.45, 2
_SAMPLE_WORDS, _ENOUGH_BYTES = 300, 200
_LOWER_CASE_WORD = regex.compile(r"[\p{Ll}\p{Lo}][\p{L}\p{M}'’，。、]*")
#: A text of n words is plainly right if it has so many times √n different ones of the commonest words.
_PLAINLY_RIGHT = 1.6
#: Bounds on the identifier's probabilities of the model's language and of another.
_POSSIBLE, _LIKELY = 0.005, 0.3


def _is_word(batch: Batch) -> Mask:
    return batch.column("word").test(str.isalpha) & ~batch.flag("name")


def profile_of(batch: Batch, gold: GoldMentions, words: bool) -> Profile:
    word, common = batch.column("word"), {}
    codes = np.array([language.code for language in batch.languages])
    for code in dict.fromkeys(codes.tolist()) if words else ():
        counts = np.bincount(word.codes[(codes == code)[batch.document] & _is_word(batch)], minlength=1)
        # A small corpus does not show what is common in its language.
        top = np.argsort(-counts, kind="stable")[:_COMMON_WORDS]
        if counts.sum() >= _ENOUGH_WORDS and counts[top].sum() >= _TELLING_SHARE * counts.sum():
            common[code] = sorted(word.names[n] for n in top)
    return Profile(
        tags=sorted(batch.column("upos").names),
        relations=sorted(relation(batch).names),
        common_words=common,
        has_singletons=gold.has_singletons,
        has_lemmas=any(document.has_lemmas for document in batch.documents),
    )


def check_fit(batch: Batch, profile: Profile, any_language: bool) -> None:
    """Each document is judged alone, so that none passes or fails by its neighbours."""
    if problems := misfits(batch, profile, any_language):
        index, problem = min(problems.items())
        document = batch.documents[index]
        raise UbiuError(
            f"{document.source}:{document.sentences[0].line}: '{document.name}' {problem}, "
            "or add --force to go on all the same"
        )


def misfits(batch: Batch, profile: Profile, any_language: bool = False) -> dict[int, str]:
    """By index, the documents that do not suit the model, each with its problem and the remedy."""
    found: dict[int, str] = {}
    sizes = np.bincount(batch.document[~batch.is_zero], minlength=len(batch.documents))
    for what, column, known in (
        ("part-of-speech tags", batch.column("upos"), profile.tags),
        ("dependency relations", relation(batch), profile.relations),
    ):
        hits = np.bincount(batch.document[column.test({*known}.__contains__) & ~batch.is_zero], minlength=len(sizes))
        for index in np.flatnonzero(hits + _ODD_LABELS < _FEWEST_KNOWN_LABELS * sizes).tolist():
            found.setdefault(index, f"has {what} that the model does not know; add its tag set to the language module")
    for index, document in enumerate(() if any_language else batch.documents):
        code = batch.languages[index].code
        # A model without words takes any language, but a parser does not.
        matters = code in profile.common_words or document.text is not None
        if matters and (other := _other_language(document.form, code, profile.common_words.get(code, []))):
            problem = f"does not look like the model's language, '{code}', but like '{other}'; choose another model"
            found.setdefault(index, problem)
    return found


def _other_language(forms: list[str], code: str, common_words: list[str]) -> str | None:
    """The language that the start, the middle and the end are all clearly in, if it is not `code`."""
    samples, guesses = [], []
    last_start = max(0, len(forms) - _SAMPLE_WORDS)
    for start in dict.fromkeys((0, last_start // 2, last_start)):
        # Names, numbers and symbols tell nothing. Tags cannot pick them out, as they are wrong for foreign text.
        words = [form for form in forms[start : start + _SAMPLE_WORDS] if _LOWER_CASE_WORD.fullmatch(form)]
        text = " ".join(words)
        if len(text.encode()) < _ENOUGH_BYTES:
            continue
        # The identifier takes most of a second to load, and most texts are plainly right.
        if len({*words}.intersection(common_words)) >= _PLAINLY_RIGHT * len(words) ** 0.5:
            return None
        samples.append(text)
    for text in samples:
        chances = language_chances(text)
        guess = max(chances, key=chances.__getitem__)
        if chances.get(code, 1) > _POSSIBLE or chances[guess] < _LIKELY or guess == NO_LANGUAGE:
            return None
        guesses.append(guess)
    return guesses[0] if guesses else None
