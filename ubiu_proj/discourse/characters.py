"""Characters over a whole document: names decide who is who, and other mentions follow the name they are linked to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.discourse.aliases import People, Person, abbreviates, nicknames_of
from ubiu_proj.discourse.dialogue import Dialogue, tag_nodes
from ubiu_proj.discourse.family import find_relatives
from ubiu_proj.discourse.names import Names, Variant, find_names, is_bare_rank
from ubiu_proj.discourse.relinking import inherited, is_mention, nearest, regroup
from ubiu_proj.discourse.roles import is_set_off, participants
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.words import NOWHERE, UNKNOWN

#: In words: how far a character may stand from a bare title that means it, and from a pronoun.
_TITLE_REACH, _PRONOUN_REACH = 6000, 200
#: In words: the least that counts as a book, and a page of it. So many of its characters may be in view.
_BOOK, _PAGE, _LEADING = 12_000, 300, 40
#: How often each rule is right: a name of one person, a name of several, a bare title, and a pronoun of the wrong sex.
_BY_NAME, _BY_NEAREST, _BY_TITLE, _BY_SEX = 0.9, 0.7, 0.7, 0.5


@dataclass
class Characters:
    names: Names
    people: list[Person]
    #: By head: the index of the person whom it names, or NOWHERE.
    named: Array


def decide_characters(
    entities: Entities, dialogue: Dialogue, documents: Array, given: Mapping[str, Sequence[str]] | None = None
) -> Characters:
    """Revise the entities of the `documents` that are true. `given` has the user's characters with their aliases."""
    heads, batch = entities.heads, entities.heads.batch
    speakers = tag_nodes(dialogue)
    names = find_names(entities, dialogue.name_runs, dialogue.quotation >= 0, speakers, documents)
    characters = Characters(names, [], np.full(len(heads), NOWHERE))
    confidence = np.zeros(len(heads))
    titles = _bare_titles(entities, names)
    for document, variants in names.variants.items():
        nicknames = nicknames_of(batch.languages[document].text.get("nicknames", ""))
        known = _given_people(given or {}, variants, titles.get(document, {}))
        # In a book, a surname is its bearer's even if it is a town's name too.
        is_book = len(batch.documents[document]) >= _BOOK
        surnames = {v.words[-1:] for v in variants if is_book and v.personhood > 0 and v.sex != UNKNOWN}
        words = {word for v in variants if v.personhood > 0 for word in v.words}
        is_linking = {v for v in variants if len(v.words) > 1 and {v.words[0], v.words[-1]} <= words}
        wanted = [v for v in variants if v.personhood > 0 or v.words in surnames or v in is_linking]
        ranks = {v.title for v in wanted if v.title and v.honorific.endswith("rank")}
        bare = {
            v: None
            for v in wanted
            if len(v.words) == 1
            and not v.title
            and any(abbreviates(rank, v.words[0]) for rank in ranks)
            and _is_rank(v, entities)
        }
        people = People([v for v in wanted if v not in bare], nicknames, known)
        index = {person: len(characters.people) + number for number, person in enumerate(people.people)}
        characters.people += people.people
        rows_of = {person: sorted(row for v in person.variants for row in v.rows) for person in people.people}
        for person, rows in rows_of.items():
            characters.named[rows], confidence[rows] = index[person], _BY_NAME
        for variant, choices in people.open:
            chosen = _closest(variant.rows, [rows_of[person] for person in choices], entities)
            characters.named[variant.rows] = np.array([index[person] for person in choices])[chosen]
            confidence[variant.rows] = _BY_NEAREST
        for variant in bare:
            titles.setdefault(document, {}).setdefault(variant.words[0], []).extend(variant.rows)
        for title, rows in titles.get(document, {}).items():
            if (rows := [row for row in rows if characters.named[row] < 0]) and (
                bearers := _bearers(title, people.people)
            ):
                chosen = _bearer(heads.head[rows], bearers, heads.head, dialogue)
                characters.named[rows] = np.array([*(index[person] for person in bearers), NOWHERE])[chosen]
            rows = [row for row in rows if characters.named[row] < 0]
            if is_book and speakers[heads.head[rows]].sum() >= 2:
                characters.named[rows] = len(characters.people)
                characters.people.append(Person([Variant("", (title,), UNKNOWN, UNKNOWN, rows)]))
    confidence[(characters.named >= 0) & (confidence == 0)] = _BY_TITLE
    characters.named[~is_mention(entities)], confidence[~is_mention(entities)] = NOWHERE, 0
    if characters.people:
        relative = find_relatives(entities, characters.named, characters.people, dialogue.quotation[heads.head] < 0)
        is_relative = (relative >= 0) & is_mention(entities)
        characters.named[is_relative], confidence[is_relative] = relative[is_relative], _BY_TITLE
        _follow_names(entities, dialogue, characters, confidence)
    return characters


def _is_rank(variant: Variant, entities: Entities) -> bool:
    return entities.heads.batch.column("honorific").at(entities.heads.head[variant.rows[0]]).endswith("rank")


def spelling(name: str) -> str:
    """What is left of a name without case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


def _given_people(
    given: Mapping[str, Sequence[str]], variants: list[Variant], titles: Mapping[str, list[int]]
) -> list[Person]:
    if not given:
        return []
    people = {name: Person(given=name) for name in given}
    owner = {spelling(alias): people[name] for name, aliases in given.items() for alias in (name, *aliases)}
    described = [Variant("", (title,), UNKNOWN, UNKNOWN, rows) for title, rows in titles.items()]
    for variant in (*variants, *described):
        if person := owner.get(spelling(variant.title + "".join(variant.words))):
            person.add(variant)
    return list(people.values())


def _bare_titles(entities: Entities, names: Names) -> dict[int, dict[str, list[int]]]:
    """By document and word, the heads such as "the doctor"."""
    heads, batch = entities.heads, entities.heads.batch
    rows = np.flatnonzero(is_bare_rank(batch)[heads.head] & (names.first < 0) & ~heads.coordinated)
    titles: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    words = batch.column("word")[heads.head[rows]].strings()
    for row, document, word in zip(rows.tolist(), heads.document[rows].tolist(), words, strict=True):
        titles[document][word].append(row)
    return titles


def _closest(rows: list[int], choices: list[list[int]], entities: Entities) -> Array:
    """For each row, the choice that is mentioned most around it. Near mentions count more, and earlier ones."""
    head, scores = entities.heads.head, []
    for own in map(np.array, choices):
        place = np.searchsorted(own, rows)[:, None] + np.arange(-4, 2)
        distance = head[rows][:, None] - head[own[np.clip(place, 0, len(own) - 1)]]
        weight = np.where(distance > 0, 1, 0.3) / (np.abs(distance) + 20)
        scores.append((weight * ((place >= 0) & (place < len(own)))).sum(1) * len(own) ** 0.25)
    return np.argmax(scores, axis=0)


def _bearers(title: str, people: list[Person]) -> dict[Person, list[int]]:
    """Those who bear a title, with the rows where they do. Among several, one who never speaks is only spoken of."""
    rows = {p: [row for v in p.variants if abbreviates(v.title, title) for row in v.rows] for p in people}
    bearers = {person: sorted(own) for person, own in rows.items() if own}
    return {person: own for person, own in bearers.items() if person.exchanges} or bearers


def _bearer(nodes: Array, bearers: dict[Person, list[int]], head: Array, dialogue: Dialogue) -> Array:
    """For each node, the bearer who has the title most around it, above all in the narration, or NOWHERE."""
    scores = []
    for own in (head[rows] for rows in bearers.values()):
        total = np.append(0, np.cumsum(np.where(dialogue.quotation[own] < 0, 1, 0.1)))
        near = total[np.searchsorted(own, nodes + _TITLE_REACH)] - total[np.searchsorted(own, nodes - _TITLE_REACH)]
        # Before someone has entered the story, the title is another's.
        scores.append((near + 0.2 * total[-1]) * (nodes > own[0] - _TITLE_REACH // 4))
    return np.where(np.max(scores, 0) > 0, np.argmax(scores, 0), NOWHERE)


def _strayed(entities: Entities, named: Array, person: Array, sexes: Array, is_narrated: Array) -> tuple[Array, Array]:
    """In a book, a long chain may hang on a name that came up once, in passing.

    By head: whether it has strayed so far from its character's name, and for a pronoun the character who is in view.
    """
    heads, batch = entities.heads, entities.heads.batch
    node, main, strayed = heads.head, np.full(len(heads), NOWHERE), np.zeros(len(heads), bool)
    is_book = np.diff(batch.document_start) >= _BOOK
    if not is_book.any():
        return strayed, main
    last_name = nearest(person, named >= 0)
    next_name = nearest(person, named >= 0, backward=False)
    distance = np.minimum(
        np.where(last_name >= 0, node - node[last_name], _BOOK),
        np.where(next_name >= 0, 3 * (node[next_name] - node), _BOOK),
    )
    is_far = (person >= 0) & (named < 0) & is_book[heads.document] & (distance > _PRONOUN_REACH // 2)
    shown, is_pronoun = batch.column("shown_sex")[node], batch.flag("pronoun")[node]
    noun = inherited(entities.antecedent, np.where(is_pronoun, NOWHERE, np.arange(len(heads))))
    is_free = is_pronoun & is_narrated & ((noun < 0) | (named[noun] >= 0) | (node - node[noun] > 2 * _PRONOUN_REACH))
    acts = (named >= 0) & is_narrated & (batch.flag("subject") | batch.flag("possessive"))[node]
    for document in np.flatnonzero(is_book).tolist():
        is_inside = heads.document == document
        page = (node - batch.document_start[document]) // _PAGE
        leading = np.argsort(-np.bincount(named[acts & is_inside], minlength=len(sexes)), kind="stable")[:_LEADING]
        place = np.full(len(sexes), len(leading))
        place[leading] = np.arange(len(leading))
        counts = np.zeros((len(leading) + 1, int(page[is_inside].max(initial=0)) + 1))
        np.add.at(counts, (place[named[acts & is_inside]], page[acts & is_inside]), 1)
        fading = 0.7 ** np.abs(np.arange(-10, 11))
        view = np.array([np.convolve(own, fading)[10:-10] + 3 * own.mean() * (own.cumsum() > 0) for own in counts])
        view[-1] = 0
        rows = np.flatnonzero(is_far & is_inside)
        own = view[place[person[rows]], page[rows]]
        strayed[rows] = (distance[rows] > 5 * _PAGE) & (own < 1)
        for sex in "MF":
            fitting = (
                view[:-1]
                * np.isin(sexes[leading], (sex, UNKNOWN))[:, None]
                * np.where(sexes[leading] == sex, 1, 0.1)[:, None]
            )
            best, score = fitting.argmax(0)[page[rows]], fitting.max(0)[page[rows]]
            moved = shown.equals(sex)[rows] & is_free[rows] & (score > 4 * own + 0.5)
            strayed[rows[moved]], main[rows[moved]] = True, leading[best[moved]]
    return strayed, main


def _follow_names(entities: Entities, dialogue: Dialogue, characters: Characters, confidence: Array) -> None:
    heads, batch, named = entities.heads, entities.heads.batch, characters.named
    person = inherited(entities.antecedent, named)
    is_pronoun, is_quoted = batch.flag("pronoun")[heads.head], dialogue.quotation[heads.head] >= 0
    is_called = is_set_off(heads, np.array([characters.names.first, characters.names.last]), dialogue)
    is_introduced = (entities.antecedent >= 0) & participants(entities)[0][entities.antecedent]
    is_present = (named >= 0) & (~is_quoted | is_called | is_introduced)
    # What no name leads up to, such as "a stranger", goes with the next name in its entity that is not only spoken of.
    for backward in (False, True):
        source = np.where(is_quoted, *(nearest(entities.entity, own, backward) for own in (named >= 0, is_present)))
        is_root = (person < 0) & (entities.antecedent < 0) & (source >= 0)
        person = inherited(entities.antecedent, np.where(is_root, named[source], person))
    sexes = np.array([*(own.sex() for own in characters.people), UNKNOWN])
    shown, evidence = batch.column("shown_sex")[heads.head], np.full(len(heads), NOWHERE)
    label = np.where(person >= 0, len(heads) + person, entities.entity)
    strayed, main = _strayed(entities, characters.named, person, sexes, ~is_quoted)
    label[strayed] = np.where(main >= 0, len(heads) + main, 4 * (len(heads) + len(sexes)) + entities.entity)[strayed]
    confidence[strayed & (main >= 0)], person = _BY_SEX, np.where(strayed, main, person)
    for sex, other in ("MF", "FM"):
        wrong = shown.equals(sex) & (sexes[person] == other) & (named < 0)
        fitting = nearest(2 * heads.document + is_quoted, (sexes[person] == sex) & ~shown.equals(other))
        moved = wrong & is_pronoun & (fitting >= 0) & (heads.head - heads.head[fitting] <= _PRONOUN_REACH)
        label[wrong] = (2 + (sex == "M")) * (len(heads) + len(sexes)) + entities.entity[wrong]
        label[moved], evidence[moved], confidence[moved] = label[fitting[moved]], fitting[moved], _BY_SEX
    # A name is linked to the name before it, so that no doubtful pronoun stands between them.
    evidence = np.where(named >= 0, nearest(named, named >= 0), evidence)

    def reason(row: int) -> str:
        if named[row] < 0:
            return "Of the characters of that sex, this one is most in view here."
        if characters.names.first[row] < 0:
            is_kin = batch.column("kin").at(heads.head[row]) != UNKNOWN
            return "This member of the family bears its name." if is_kin else "This character bears that title."
        return "Over the whole document, these names belong to one character."

    regroup(entities, label, evidence, confidence, reason)
