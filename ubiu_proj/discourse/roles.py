"""What each head and each entity can be in a dialogue."""

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.discourse.dialogue import Dialogue, tag_nodes
from ubiu_proj.discourse.names import SEXES, is_bare_rank
from ubiu_proj.discourse.relinking import is_mention
from ubiu_proj.linking.entities import Entities
from ubiu_proj.mentions.tables import Mentions
from ubiu_proj.text.words import NOWHERE


def participants(entities: Entities) -> tuple[Array, Array]:
    """By head: whether it means the one who speaks, and whether one who is spoken to."""
    heads, flag = entities.heads, entities.heads.batch.flag
    # Corpora differ in whether a clitic or a reflexive is a mention, so the model has the last word on those.
    wanted = ~heads.coordinated & (
        is_mention(entities) | (flag("subject") | flag("possessive") | ~flag("pronoun"))[heads.head]
    )
    return flag("speaker_word")[heads.head] & wanted, flag("addressee_word")[heads.head] & wanted


class Roles:
    """Arrays over the heads. Those that speak of an entity are indexed by its label."""

    def __init__(self, entities: Entities, dialogue: Dialogue) -> None:
        self.heads, self.entity = heads, entity = entities.heads, entities.entity
        batch, node = heads.batch, heads.head
        flag, is_quoted = batch.flag, dialogue.quotation[node] >= 0
        first, _, last = dialogue.name_runs
        run = np.searchsorted(first, np.arange(len(batch)), "right") - 1
        run[np.arange(len(batch)) > np.append(last, NOWHERE)[run]] = NOWHERE
        # Any word of a name leads to the head that stands for the name.
        rows = np.flatnonzero((run[node] >= 0) & ~heads.coordinated)
        rows = rows[np.lexsort((-batch.depth[node[rows]], np.bincount(entity)[entity[rows]]))]
        bearer = np.full(len(first) + 1, NOWHERE)
        bearer[run[node[rows]]] = rows
        self._row = np.append(np.where(run >= 0, bearer[run], heads.at(np.arange(len(batch)))), NOWHERE)
        is_own = self._row[node] == np.arange(len(heads))
        self.is_pronoun = flag("pronoun")[node] | flag("speaker_word")[node] | batch.is_zero[node]
        self.is_participant = batch.column("person").test(("1", "2").__contains__)[node] & self.is_pronoun
        self.is_participant |= flag("speaker_word")[node]
        self.is_quoted_participant = self.is_participant & is_quoted
        self.is_named = (run[node] >= 0) & is_own
        edges = np.where(
            run[node] >= 0, np.append([first, last], [[0], [0]], 1)[:, run[node]], batch.phrases.core[:, node]
        )
        self.edges = edges
        #: Whether it is the name in "I am Tom".
        self.is_introduction = self.is_named & (batch.first_child(flag("speaker_word") & flag("subject"))[node] >= 0)
        self.is_rank = is_bare_rank(batch)[node]
        self.is_new = batch.column("definiteness").test(("indefinite", "quantified").__contains__)[node]
        being, sex = batch.column("being")[node], batch.column("shown_sex")[node]
        honorific = batch.column("honorific")[edges[0]].map(lambda kind: SEXES.get(kind, ""))
        #: 1 for male, -1 for female, or 0.
        self.sex = np.where(honorific.equals(""), 1 * sex.equals("M") - sex.equals("F"), 2 * honorific.equals("M") - 1)
        is_tag = np.zeros(len(heads) + 1, bool)
        is_tag[self.row_of(np.flatnonzero(tag_nodes(dialogue)))] = True
        is_tag, is_single = is_tag[:-1], ~batch.column("number").equals("Pl")[node] & ~heads.coordinated
        is_person = being.equals("person") | batch.column("entity_class").equals("PER")[node] | (self.sex != 0)
        counts = is_own & ~self.is_quoted_participant

        def total(values: Array) -> Array:
            return np.bincount(entity, values * counts, len(heads))

        # A stray I, as in a thought without marks, makes no narrator of one who is told of.
        is_told_of = self.is_pronoun & ~is_quoted & (self.sex != 0)
        self.is_narrator = total(participants(entities)[0]) > total(is_told_of)
        self.has_name, self.has_noun = total(self.is_named) > 0, total(~self.is_pronoun) > 0
        self.entity_sex = np.sign(total(self.sex * np.where(honorific.equals(""), 1, 3)))
        # A ship is a she too, but has an article and never speaks.
        is_ship = total(self.is_named & flag("article")[edges[0] - 1] & ~flag("takes_article")[node]) > 0.5 * total(
            self.is_named
        )
        is_alive = (total(is_person & is_single) >= 0.3 * total(counts)) & ~is_ship
        is_alive |= self.is_narrator | (total(is_tag & ~self.is_pronoun) > 0) | ((total(is_tag) > 0) & ~self.has_name)
        is_invoked = total(self.is_named & (flag("invoked")[edges[0]] | flag("invoked")[edges[1]])) > 0.5 * total(
            self.is_named
        )
        #: Whether it is only called on, as God and Heaven mostly are.
        self.is_invoked = is_invoked & (total(is_tag & self.is_named) < 0.05 * total(self.is_named)) & ~self.is_narrator
        is_alive &= ~self.is_invoked
        self.is_set_off = is_set_off(heads, edges, dialogue)
        self.is_vocative = is_quoted & ~self.is_pronoun & is_alive[entity] & self.is_set_off
        self.may_speak = is_alive[entity] & is_own & (is_mention(entities) | is_tag | self.is_named | self.is_vocative)

    def row_of(self, nodes: Array) -> Array:
        """The head for each node. NOWHERE stays NOWHERE."""
        return self._row[nodes]


def is_set_off(heads: Mentions, edges: Array, dialogue: Dialogue) -> Array:
    """Parsers seldom find vocatives. They stand between punctuation, after a word such as "dear" at most."""
    batch, node = heads.batch, heads.head
    flag, form = batch.flag, batch.column("form")
    is_break = np.append(~dialogue.is_word & ~form.equals("-") & ~batch.is_zero, True)
    first, last = edges
    for _ in range(3):
        first = first - ((first > 0) & flag("endearment")[first - 1])
    is_bare = ~flag("determiner")[first] | flag("endearment")[first]
    is_listed = flag("conjunct")[node] & flag("name")[batch.parent[node]]
    is_subject = (
        flag("subject")[node]
        & form.equals(",")[np.minimum(last + 1, len(batch) - 1)]
        & flag("relative")[np.minimum(last + 2, len(batch) - 1)]
    )
    return flag("vocative")[node] | (is_break[first - 1] & is_break[last + 1] & is_bare & ~is_listed & ~is_subject)
