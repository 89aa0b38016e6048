"""The entities of a batch as arrays over its heads, which later steps may revise before spans are found."""

from dataclasses import dataclass, field

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Probabilities, Rows
from ubiu_proj.linking.linker import Links, Tuning
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.text.words import NOWHERE

_FOLLOWERS_WITHIN = 5000


@dataclass
class Entities:
    heads: Mentions
    #: By head: the row of one head of its entity, and whether it is a mention even if it is alone there.
    entity: Array
    stands_alone: Mask
    #: By head: the row that it was linked to or NOWHERE, and how likely that link is right.
    antecedent: Rows
    confidence: Probabilities
    #: For a head that a rule linked in place of the memory, that rule as a sentence for the user.
    reason: dict[int, str] = field(default_factory=dict)
    #: For a head such as *they*, the rows of its split antecedents. Its confidence is then in them.
    parts: dict[int, list[int]] = field(default_factory=dict)

    def join(self, row: int, other: int) -> None:
        """Move a head's entity into another head's. Only followers nearby are looked at, to keep time linear."""
        near = self.entity[row : row + _FOLLOWERS_WITHIN]
        near[near == self.entity[row]] = self.entity[other]


def linked_entities(
    heads: Mentions, stands_alone: Mask, paired_rows: Rows, pairs: Pairs, links: Links, tuning: Tuning
) -> Entities:
    entities = Entities(
        heads, np.arange(len(heads)), stands_alone.copy(), np.full(len(heads), NOWHERE), np.zeros(len(heads))
    )
    entities.entity[paired_rows] = paired_rows[links.entity]
    linked = np.flatnonzero(links.chosen >= 0)
    pair = links.chosen[linked]
    entities.antecedent[paired_rows[linked]] = paired_rows[pairs.antecedent[pair]]
    entities.confidence[paired_rows[linked]] = tuning.confidence(links.share[pair])
    return entities
