"""A document that was learned resolves exactly as it was corrected. Its words are the key that finds it."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from ubiu_proj.resolve.chains import Chains
from ubiu_proj.store.learned import LearnedDocument
from ubiu_proj.text.words import NOWHERE

_REASON = "You corrected this document, and the model has learned it."


def recall(chains: Chains, learned: Mapping[str, LearnedDocument]) -> None:
    """Replace the chains of the learned documents, by fingerprint."""
    entities, heads = chains.entities, chains.entities.heads
    for number, document in enumerate(chains.documents):
        if not (known := learned.get(document.fingerprint())):
            continue
        chains.documents[number] = document = document.with_entities(known.chains_for(document))
        rows = range(*np.searchsorted(heads.document, [number, number + 1]))
        free: dict[int, list[int]] = {}
        for row in rows:
            for table in (chains.written, entities.reason, entities.parts):
                table.pop(row, None)
            entities.entity[row], entities.antecedent[row] = row, NOWHERE
            free.setdefault(int(heads.head[row] - heads.batch.document_start[number]), []).append(row)
        # Of two mentions with one head, the longer is the coordination, which comes first among the heads.
        row_of = {
            id(m): free[m.head].pop()
            for m in sorted(document.mentions(), key=lambda m: len(m.words))
            if free.get(m.head)
        }
        for entity in document.entities:
            entity.mentions[0].confidence = 1.0 if entity.parts else None
            for earlier, mention in pairwise(entity.mentions):
                mention.antecedent, mention.confidence = earlier, 1.0
            recalled = [(row_of[id(mention)], mention) for mention in entity.mentions if id(mention) in row_of]
            for row, mention in recalled:
                chains.written[row], entities.entity[row], entities.reason[row] = mention, recalled[0][0], _REASON
                entities.antecedent[row], entities.confidence[row] = row_of.get(id(mention.antecedent), NOWHERE), 1.0
