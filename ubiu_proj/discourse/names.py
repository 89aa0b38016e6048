"""The names in a batch, read from the words themselves, since parsers often get a name's tree wrong."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.discourse.relinking import is_mention
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.words import NOWHERE, UNKNOWN

_LONGEST_NAME = 5


@dataclass(eq=False)
class Variant:
    """One way to write a name in one document, such as "Miss Eliza Bennet"."""

    #: In lower case: the last title or "", and the words after it.
    title: str
    words: tuple[str, ...]
    #: The title's value of the tag `honorific`, and the sex that the title or the first of several names shows.
    honorific: str
    sex: str
    #: The heads that bear it, and the sentences of narration in which it stands.
    rows: list[int] = field(default_factory=list)
    narrated: set[int] = field(default_factory=set)
    #: The gaps between tags beside which it stands as a tag itself.
    exchanges: set[int] = field(default_factory=set)
    #: Signs that it names a person, less signs that it does not.
    personhood: float = 0
    #: The sexes of the pronouns that were linked to it.
    pronouns: Counter[str] = field(default_factory=Counter)


@dataclass
class Names:
    #: By head: the first node of its name, the first after its titles, and the last; or NOWHERE.
    first: Array
    core: Array
    last: Array
    #: By document.
    variants: dict[int, list[Variant]]


def name_runs(batch: Batch) -> tuple[Array, Array, Array]:
    """For each name: its first node, the first after its titles, and its last."""
    flag, form = batch.flag, batch.column("form")
    part = _proper_words(batch)
    same_sentence = np.append(np.diff(batch.sentence) == 0, False)

    def ahead(wanted: Array) -> Array:
        return np.append(wanted[1:], False) & same_sentence

    is_title = ~batch.column("honorific").equals(UNKNOWN)
    dot = form.equals(".") & np.roll(is_title & form.test(lambda form: len(form) < 5), 1) & ahead(part)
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
    # "Sir" and "Mother" name nobody, unlike "the King" and "Miss King". A long run is a list of names.
    is_bare = (
        is_title[last] & (first == last) & ~batch.column("honorific")[last].test(lambda kind: kind.endswith("rank"))
    )
    # "A young Lucas" is one of a family.
    is_bare |= (first == last) & batch.column("definiteness").equals("indefinite")[last]
    kept = ~is_bare & (last - core < _LONGEST_NAME)
    return first[kept], core[kept], last[kept]


def is_bare_rank(batch: Batch) -> Array:
    """By node: whether it is a rank that stands for its bearer, as in "the doctor"."""
    described = batch.first_child(batch.flag("complement") | batch.flag("relative_clause"))
    is_rank = batch.column("honorific").test(lambda kind: kind.endswith("rank"))
    return is_rank & np.roll(batch.flag("article"), 1) & (described < 0)


def _proper_words(batch: Batch) -> Array:
    """A word is a name wherever it has a capital, if it mostly is one where nothing else calls for a capital."""
    form, word = batch.column("form"), batch.column("word")
    capital = np.flatnonzero(form.test(lambda form: form[:1].isupper()))
    keys = batch.document * len(word.names) + word.codes
    kinds, kind = np.unique(keys[capital], return_inverse=True)
    is_inner = form.test(lambda form: form[-1:].isalpha() or form == ",")[capital - 1]
    is_inner &= (batch.sentence[capital - 1] == batch.sentence[capital]) & form[capital].test(str.istitle)
    proper = batch.flag("proper")[capital]
    votes = np.bincount(kind, is_inner * np.where(proper, 1, -0.5), len(kinds))[kind]
    is_common = np.isin(keys[capital], keys[form.test(str.islower)])
    part = np.zeros(len(batch), bool)
    part[capital] = np.where(
        is_inner, proper | (votes > 0), np.where(is_common, proper & (votes > 0), proper | (votes > 0))
    )
    part[capital] |= is_inner & part[capital - 1] & batch.flag("name_part")[capital]
    return part & ~batch.flag("pronoun") & ~batch.flag("speaker_word")


def find_names(
    entities: Entities, runs: tuple[Array, Array, Array], quoted: Array, speakers: Array, documents: Array
) -> Names:
    """In these `documents`. By node, `quoted` is true in direct speech, and `speakers` for the subject of a tag."""
    heads, batch = entities.heads, entities.heads.batch
    first, core, last = runs
    run = np.searchsorted(first, heads.head, "right") - 1
    rows = np.flatnonzero((heads.head <= np.append(last, -1)[run]) & ~heads.coordinated & documents[heads.document])
    rows = rows[np.lexsort((batch.depth[heads.head[rows]], ~is_mention(entities)[rows], run[rows]))]
    rows = rows[np.unique(run[rows], return_index=True)[1]]
    nodes, run = heads.head[rows], run[rows]
    none = np.full(len(heads), NOWHERE)
    names = Names(none, none.copy(), none.copy(), {})
    names.first[rows], names.core[rows], names.last[rows] = first[run], core[run], last[run]
    speaks = np.append(0, np.cumsum(speakers))
    tag = np.where(speaks[last[run] + 1] > speaks[first[run]], speaks[first[run]] + 1, 0)
    personhood = (
        _personhood(batch, nodes)
        + 20 * (tag > 0)
        + 2 * ((core > first)[run] & ~batch.column("honorific").equals("epithet")[first[run]])
    )
    word, honorific, sex = (batch.column(name) for name in ("word", "honorific", "shown_sex"))
    spelled, variants, by_row = word.strings(), dict[tuple[int, str, tuple[str, ...]], Variant](), {}
    columns = (
        rows,
        heads.document[rows],
        first[run],
        core[run],
        last[run],
        personhood,
        heads.sentence[rows],
        quoted[nodes],
        tag,
    )
    for row, document, start, middle, end, sign, sentence, is_quoted, number in zip(
        *(c.tolist() for c in columns), strict=True
    ):
        node = middle - 1 - (spelled[middle - 1] == ".")
        key = document, spelled[node].rstrip(".") if middle > start else "", tuple(spelled[middle : end + 1])
        if key not in variants:
            kind = honorific.at(node) if key[1] else UNKNOWN
            # A single name may be a family's, whatever sex it has as a first name.
            shown = sex.at(middle) if end > middle else UNKNOWN
            variants[key] = Variant(key[1], key[2], kind, SEXES.get(kind, shown))
            names.variants.setdefault(document, []).append(variants[key])
        by_row[row] = variant = variants[key]
        variant.rows.append(row)
        variant.personhood += sign
        if number:
            variant.exchanges |= {number - 1, number}
        if not is_quoted:
            variant.narrated.add(sentence)
    pronouns = np.flatnonzero(batch.flag("pronoun")[heads.head] & ~sex.equals(UNKNOWN)[heads.head])
    natural = (~batch.column("sex").equals(UNKNOWN)[heads.head[pronouns]]).tolist()
    for antecedent, shown, is_natural in zip(
        entities.antecedent[pronouns].tolist(), sex[heads.head[pronouns]].strings(), natural, strict=True
    ):
        if antecedent in by_row:
            by_row[antecedent].pronouns[shown] += 1
            by_row[antecedent].personhood += is_natural
    return names


#: The sex that each value of the tag `honorific` shows.
SEXES = {
    "mr": "M",
    "lord": "M",
    "mrs": "F",
    "miss": "F",
    "lady": "F",
    "his_rank": "M",
    "her_rank": "F",
    "his_kin": "M",
    "her_kin": "F",
}


def _personhood(batch: Batch, nodes: Array) -> Array:
    being, kind = batch.column("being")[nodes], batch.column("entity_class")[nodes]
    is_person = being.equals("person") | kind.equals("PER")
    is_known = ~being.equals(UNKNOWN) | ~kind.equals(UNKNOWN)
    return np.where(is_person, 1, np.where(is_known, -1, -0.2))
