"""Characters over a whole document: names decide who is who, and other mentions follow the name they are linked to."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ubiu_proj.base.columns import Array, Rows
from ubiu_proj.discourse.aliases import People, Person, link_variants, name_variants, of_people
from ubiu_proj.discourse.descriptions import Descriptions
from ubiu_proj.discourse.relinking import Revision, Rule, inherited, looked_up, nearest
from ubiu_proj.discourse.roles import Roles
from ubiu_proj.text.words import NOWHERE


@dataclass
class Characters:
    people: list[Person]
    #: By head: the index of the person whom it names or describes, or NOWHERE.
    named: Array

    def add(self, person: Person, rows: Rows) -> None:
        if person.index == NOWHERE:
            person.index = len(self.people)
            self.people.append(person)
        self.named[rows] = person.index


def find_characters(revision: Revision, roles: Roles) -> Characters:
    antecedent, document, weights = revision.entities.antecedent, roles.heads.document, revision.weights
    characters = Characters([], np.full(len(antecedent), NOWHERE))
    names = name_variants(roles)
    personal = set(of_people(names, roles, antecedent, weights) if names else ())
    casts = {number: People(roles, weights, number) for number in np.unique(document).tolist()}
    for number, variants in groupby(names, lambda variant: document[variant.rows[0]]):
        casts[number].place(list(variants), personal)
        for person in casts[number].people:
            characters.add(person, person.rows)
    descriptions = Descriptions(roles, roles.walk(characters.named), characters.people, weights)
    link_variants([*(name for name in names if name in personal), *descriptions.variants], roles)
    for variant in descriptions.variants:
        for person, rows in descriptions.meant(variant, casts[document[variant.rows[0]]]):
            characters.add(person, rows)
    characters.named[~roles.is_mention & ~roles.is_tag] = NOWHERE
    return characters


def follow_names(revision: Revision, roles: Roles, characters: Characters) -> None:
    """One wrong pronoun would hand a long chain to another character, so each mention follows its names."""
    entities, named = revision.entities, characters.named
    # What no name leads up to, such as "a stranger", goes with the next name in its entity,
    # unless that one is only spoken of.
    next_name = nearest(entities.entity, named >= 0, backward=False)
    is_far = roles.heads.sentence[next_name] > roles.heads.sentence + 1
    is_absent = is_far & (roles.is_quoted & ~roles.is_call)[next_name] & ~roles.is_quoted
    following = np.where(is_absent, NOWHERE, looked_up(named, next_name))
    person = np.where((named < 0) & (entities.antecedent < 0) & ~roles.is_named, following, named)
    sex = np.array([*(each.sex for each in characters.people), 0])
    walked = np.where(roles.is_named, NOWHERE, roles.walk(person, sex).likeliest(len(named)))
    # In an article or a note the model's chains are better, so only those with a speaker's name are revised.
    speaks = np.isin(named, named[roles.is_tag & (named >= 0)])
    linked = np.where(np.isin(roles.chain, roles.chain[speaks]), inherited(entities.antecedent, person), NOWHERE)
    person = np.where(roles.in_story, np.where(person >= 0, person, walked), linked)
    revision.gather(Rule.CHARACTER, person >= 0, by=person, witness=nearest(named, named >= 0))
