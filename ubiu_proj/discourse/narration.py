"""Links that a story's narration seldom makes. In a long chain, each of them would hand one character to another."""

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.discourse.dialogue import Dialogue, tag_nodes
from ubiu_proj.discourse.relinking import inherited, nearest
from ubiu_proj.discourse.roles import Roles
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.words import NOWHERE

#: In words: how far back a pronoun or a repeated description may reach.
_REACH = 1000


def ground_narration(entities: Entities, dialogue: Dialogue) -> None:
    """The narrator's pronouns mean those who are there, not those spoken of, and "said a man" brings in someone new."""
    roles, heads, batch = Roles(entities, dialogue), entities.heads, entities.heads.batch
    node, old = heads.head, entities.antecedent
    is_narrated, is_linked = dialogue.quotation[node] < 0, old >= 0
    is_present = is_narrated & roles.may_speak & ~roles.is_participant
    is_spoken_of = ~is_narrated & ~roles.is_vocative & ~roles.is_participant & ~roles.is_introduction
    sex = np.where(roles.sex != 0, roles.sex, roles.entity_sex[entities.entity])
    is_stray = is_linked & is_present & roles.is_pronoun & (sex != 0) & is_spoken_of[old]

    lemma, is_apart = batch.column("lemma").codes[node], is_linked & (heads.sentence != heads.sentence[old])
    is_noun = is_present & ~roles.is_pronoun & ~roles.is_named
    # One who speaks as "the man" is no other noun or name until the turns of a conversation show it.
    is_tag = is_noun & tag_nodes(dialogue)[node]
    is_guess = (is_apart & (lemma != lemma[old])) | (is_linked & ~is_narrated[old])
    is_other = is_noun & roles.is_new & (is_tag | ~is_linked)
    is_other |= is_noun & is_guess & np.isin(lemma, lemma[is_tag])
    # A name that lays claim to an earlier chain is mostly wrong.
    is_far = is_narrated & is_apart & ~roles.is_participant[old]
    is_claim = is_linked & roles.is_named & ~roles.is_named[old]
    is_claim &= (is_spoken_of & is_narrated[old]) | roles.is_vocative | is_far

    target = np.select(
        [is_stray, is_other & ~roles.is_new], [nearest(sex, is_present), nearest(lemma, is_noun)], NOWHERE
    )
    target[(node - node[target] > _REACH) | (heads.document != heads.document[target])] = NOWHERE
    _move(entities, is_stray | is_other | is_claim, target)


def _move(entities: Entities, moved: Array, target: Array) -> None:
    """Each moved head takes its followers to its target's entity, or to a new one."""
    rows, antecedent = np.arange(len(moved)), np.where(moved, target, entities.antecedent)
    source = np.where(moved, len(rows) + rows, entities.entity)
    label = inherited(antecedent, np.where(antecedent < 0, source, NOWHERE))
    # A link that points forward may close a circle, whose heads then stay as they were.
    entities.antecedent = np.where(label >= 0, antecedent, entities.antecedent)
    _, first, index = np.unique(np.where(label >= 0, label, entities.entity), return_index=True, return_inverse=True)
    entities.stands_alone |= np.bincount(entities.entity)[entities.entity] > 1
    entities.entity = first[index]
