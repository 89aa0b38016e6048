"""The names in a batch, read from the words themselves, since parsers often get a name's tree wrong."""

import numpy as np

from ubiu_proj.base.columns import Array, Mask
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.story import spelling
from ubiu_proj.text.words import UNKNOWN

#: In words, after any titles. A longer run is a list of names.
_LONGEST_NAME = 5


def label_words(batch: Batch) -> Mask:
    """By node: whether its sentence is just its speaker's name, as at the head of a turn in a play."""
    speaker, form, starts = batch.speech.speaker, batch.column("form"), batch.sentence_start
    is_label = (np.diff(starts) <= _LONGEST_NAME + 1) & ~speaker.equals("")[starts[:-1]]
    for sentence in np.flatnonzero(is_label).tolist():
        words = "".join(map(form.at, range(starts[sentence], starts[sentence + 1])))
        is_label[sentence] = spelling(words) == spelling(speaker.at(starts[sentence]))
    return is_label[batch.sentence]


def name_runs(batch: Batch, is_label: Mask, tags: Array) -> tuple[Array, Array, Array]:
    """For each name: its first node, the first after its titles, and its last."""
    flag, form, honorific = batch.flag, batch.column("form"), batch.column("honorific")
    part = _proper_words(batch, tags) | (is_label & ~flag("punctuation") & ~batch.is_zero)
    same_sentence = np.append(np.diff(batch.sentence) == 0, False)

    def ahead(wanted: Mask) -> Mask:
        return np.append(wanted[1:], False) & same_sentence

    is_title = ~honorific.equals(UNKNOWN) & ~flag("pronoun") & ~flag("speaker_word")
    dot = form.equals(".") & np.roll(is_title & form.test(lambda form: len(form) <= len("Capt")), 1) & ahead(part)
    titles = is_title & ahead(part | dot)
    titles |= is_title & ahead(titles)
    joint = flag("name_joint") & ahead(part | (flag("name_joint") & ahead(part)))
    joint &= np.roll(part | titles, 1) | np.roll(joint & np.roll(part, 1), 1)
    inside = part | titles | dot | joint
    # A title begins a new name, as in "told Jane Mr. Darcy had come".
    joined = inside & ahead(inside) & ~(~titles & ~dot & ahead(titles))
    first, last = np.flatnonzero(inside & ~np.roll(joined, 1)), np.flatnonzero(inside & ~joined)
    plain = np.append(np.flatnonzero(inside & ~titles & ~dot), len(batch))
    core = np.minimum(plain[np.searchsorted(plain, first)], last)
    # "Sir", "the Doctor" and "Poor Mr." name nobody, unlike "Miss King". "A Lucas" is one of a family.
    is_bare = is_title[last] & ((first == last) | ~flag("rank")[last])
    is_bare |= (first == last) & batch.column("definiteness").equals("indefinite")[last]
    # Nor does the job in "Imogen Varley, Chief Economist".
    is_added = form.equals(",")[first - 1] & part[np.maximum(first - 2, 0)] & (core == first) & (first < last)
    is_bare |= is_added & flag("job")[last] & batch.column("shown_sex").equals(UNKNOWN)[first]
    kept = (~is_bare & (last - core < _LONGEST_NAME)) | is_label[last]
    return first[kept], core[kept], last[kept]


def _proper_words(batch: Batch, tags: Array) -> Mask:
    """A word is a name wherever it has a capital, if it mostly is one where nothing else calls for a capital."""
    form, word = batch.column("form"), batch.column("word")
    capital = np.flatnonzero(form.test(lambda form: not form[:1].islower() and form[:1].isalpha()))
    keys = batch.document * len(word.names) + word.codes
    kinds, kind = np.unique(keys[capital], return_inverse=True)
    is_inner = form.test(lambda form: form[-1:].isalpha() or form == ",")[capital - 1]
    is_inner &= (batch.sentence[capital - 1] == batch.sentence[capital]) & form[capital].test(str.istitle)
    proper = batch.flag("proper")[capital]
    as_name, as_other = (np.bincount(kind, is_inner & tagged, len(kinds)) for tagged in (proper, ~proper))
    is_usual = (2 * as_name > as_other)[kind]
    # Whatever the tagger says, so is one that stands alone in a tag.
    is_alone = ~(batch.flag("noun") | batch.flag("pronoun")) & (batch.first_child(batch.flag("determiner")) < 0)
    is_usual |= np.isin(kind, kind[is_inner & is_alone[capital] & np.isin(capital, tags)])
    is_doubtful = ~is_inner & np.isin(keys[capital], keys[form.test(str.islower)])
    part = np.zeros(len(batch), bool)
    part[capital] = np.where(is_doubtful, proper & is_usual, proper | is_usual)
    part[capital] |= is_inner & part[capital - 1] & batch.flag("name_part")[capital]
    return part & ~batch.flag("pronoun") & ~batch.flag("speaker_word")
