"""Characters over a whole document: names decide who is who, and other mentions follow the name they are linked to."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ubiu_proj.base.columns import Array, run_starts
from ubiu_proj.discourse.aliases import (
    BOOK,
    CHAPTER,
    GIVEN_CAST,
    PAGE,
    People,
    Person,
    count_near,
    link_variants,
    name_variants,
    of_people,
)
from ubiu_proj.discourse.descriptions import Descriptions
from ubiu_proj.discourse.relinking import Revision, Rule, inherited, looked_up, nearest
from ubiu_proj.discourse.roles import Roles
from ubiu_proj.text.words import NOWHERE

#: In words: the distances within which mentions count towards a character's being in view.
_VIEWS = (PAGE // 8, PAGE, CHAPTER)
#: A leading character has over one in so many of the narration's names.
#: One is out of view if another is so much more in it.
_LEADING, _OUT_OF_VIEW = 100, 4
#: A text that is shorter than a chapter is a story only if it has so many turns.
_TURNS_OF_A_STORY = 6


@dataclass
class Characters:
    people: list[Person]
    #: By head: the index of the person whom it names or describes, or NOWHERE.
    named: Array

    def add(self, person: Person, rows: Array) -> None:
        if person.index == NOWHERE:
            person.index = len(self.people)
            self.people.append(person)
        self.named[rows] = person.index


def find_characters(revision: Revision, roles: Roles) -> Characters:
    antecedent, document, weights = revision.entities.antecedent, roles.heads.document, revision.weights
    characters = Characters([], np.full(len(antecedent), NOWHERE))
    names = name_variants(roles, antecedent)
    personal = set(of_people(names, roles, antecedent, weights) if names else ())
    casts = {number: People(roles, weights, number) for number in np.unique(document).tolist()}
    for number, variants in groupby(names, lambda variant: document[variant.rows[0]]):
        casts[number].place(list(variants), personal)
        for person in casts[number].people:
            characters.add(person, person.rows)
        for variant, bearers, chances in casts[number].shared:
            in_view = [_in_view(np.setdiff1d(person.rows, variant.rows), variant.rows, roles) for person in bearers]
            chosen = np.argmax(np.array(in_view) * chances[:, None], axis=0)
            characters.named[variant.rows] = np.array([person.index for person in bearers])[chosen]
    descriptions = Descriptions(roles, inherited(antecedent, characters.named), characters.people, weights)
    link_variants([*(name for name in names if name in personal), *descriptions.variants], antecedent)
    for variant in descriptions.variants:
        for person, rows in descriptions.meant(variant, casts[document[variant.rows[0]]]):
            characters.add(person, rows)
    characters.named[~roles.is_mention & ~roles.is_tag] = NOWHERE
    return characters


def _in_view(mentions: Array, rows: Array, roles: Roles) -> Array:
    """For each row, how dense the mentions stand around it."""
    return np.sum([(count_near(roles.node[mentions], roles.node[rows], reach) + 0.1) / reach for reach in _VIEWS], 0)


def _is_story(roles: Roles) -> Array:
    """By head: whether its document is long, has a conversation, or comes with the user's cast."""
    batch, dialogue = roles.batch, roles.dialogue
    turns = np.bincount(batch.document[dialogue.first[run_starts(dialogue.turn)]], minlength=len(batch.documents))
    is_long = np.diff(batch.document_start) > CHAPTER
    has_cast = np.isin(np.arange(len(turns)), batch.document[~batch.by_sentence(GIVEN_CAST).equals("")])
    return (is_long | has_cast | (turns >= _TURNS_OF_A_STORY))[roles.heads.document]


def follow_names(revision: Revision, roles: Roles, characters: Characters) -> None:
    """One wrong pronoun would hand a long chain to another character, so each mention follows its nearest name."""
    entities, named = revision.entities, characters.named
    person = inherited(entities.antecedent, named)
    # What no name leads up to, such as "a stranger", goes with the next name in its entity,
    # unless that one is only spoken of.
    next_name = nearest(entities.entity, named >= 0, backward=False)
    is_absent = (
        (roles.is_quoted & ~roles.is_call)[next_name]
        & ~roles.is_quoted
        & (roles.heads.sentence[next_name] > roles.heads.sentence + 1)
    )
    following = np.where(is_absent, NOWHERE, looked_up(named, next_name))
    person = inherited(entities.antecedent, np.where((person < 0) & (entities.antecedent < 0), following, person))
    # In an article or a note the model's chains are better than these rules, so only a speaker's are revised.
    speaks = np.isin(named, named[roles.is_tag & (named >= 0)])
    person[~_is_story(roles) & ~np.isin(roles.chain, roles.chain[speaks])] = NOWHERE
    revision.gather(Rule.CHARACTER, person >= 0, by=person, witness=nearest(named, named >= 0))

    sex = np.array([*(each.sex for each in characters.people), 0])
    is_wrong = (roles.sex * sex[person] < 0) & (named < 0)
    revision.detach(Rule.OTHER_SEX, is_wrong, apart_by=roles.sex)
    # "Said a sailor" brings in someone new.
    is_new = roles.is_tag & roles.is_noun & roles.is_indefinite & (looked_up(roles.node, entities.antecedent) >= 0)
    revision.detach(Rule.LEFT_BEHIND, is_new, apart_by=roles.node)

    # In a book, a long chain may hang on a name that came up once, in passing.
    in_view, most, best = np.zeros(len(named)), np.zeros(len(named)), np.full(len(named), NOWHERE)
    acts = np.where(roles.is_quoted, NOWHERE, named)
    for rows in np.split(np.arange(len(named)), run_starts(roles.heads.document)[1:]):
        counts = np.bincount(acts[rows] + 1)[1:] * (roles.node[rows[-1]] - roles.node[rows[0]] > BOOK)
        for index in np.flatnonzero(counts * _LEADING > counts.sum()).tolist():
            names = rows[acts[rows] == index]
            view = _in_view(names, rows, roles) * (roles.sex[rows] == sex[index])
            in_view[rows] += view * (person[rows] == index)
            best[rows], most[rows] = (
                np.where(view > most[rows], entities.entity[names[0]], best[rows]),
                np.maximum(view, most[rows]),
            )
    last_name = nearest(person, named >= 0)
    is_far = (person >= 0) & (named < 0) & (roles.node - looked_up(roles.node, last_name) > PAGE)
    noun = inherited(entities.antecedent, np.where(roles.is_pronoun, NOWHERE, np.arange(len(named))))
    is_free = roles.is_pronoun & ~roles.is_quoted & (roles.node - looked_up(roles.node, noun) > PAGE)
    revision.merge(Rule.IN_VIEW, np.where(is_far & is_free & (most > _OUT_OF_VIEW * in_view), best, NOWHERE))
