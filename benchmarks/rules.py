"""How precise each rule of grammar is, on the train sets with the true mentions."""

import numpy as np
from common import CORPORA, Corpus, arguments, show

from ubiu_proj.configuration.settings import Pairing, Source
from ubiu_proj.features.grammar import (
    TRAIT_CONFLICTS,
    agrees,
    contrast,
    is_bound,
    is_cataphora,
    labels_differ,
    names_differ,
    needs_a_being,
    opposite,
)
from ubiu_proj.features.mention import numbers
from ubiu_proj.mentions.gold import gold_mentions
from ubiu_proj.pairing.candidates import make_pairs
from ubiu_proj.text.batch import Batch

NEARBY = Pairing(window=-1, related=True, sources=(Source(count=12), Source(count=5, same="lemma")))


def rules(pairs):
    """The candidates that each rule keeps apart."""
    traits = numbers(pairs.mentions, "traits")
    clash = traits[pairs.antecedent] & opposite(traits[pairs.anaphor])
    found = {"agreement": agrees(pairs).equals("I"), "bound object": is_bound(pairs)}
    found |= {"contrast": contrast(pairs) > 1, "names": names_differ(pairs) > 1}
    found |= {"labels": labels_differ(pairs), "sentient": needs_a_being(pairs)}
    for place, conflict in enumerate(TRAIT_CONFLICTS):
        name = conflict.name.lower()
        found[name] = found.get(name, False) | (clash >> np.uint64(2 * place) & np.uint64(3) > 0)
    return found


def scored(documents, language):
    gold = gold_mentions(Batch(documents, [language] * len(documents)), documents)
    pairs = make_pairs(gold.mentions, NEARBY)
    return pairs, gold.coreferent(pairs)


if __name__ == "__main__":
    given, rows = arguments(__doc__, CORPORA), []
    for name in given.parts:
        corpus = Corpus(given.corpora / name)
        pairs, coreferent = scored(corpus.read("train"), corpus.language)
        found = rules(pairs)
        rows.append(
            [
                name,
                *(
                    f"{100 - 100 * coreferent[own].mean():.1f} of {own.sum():,}" if own.any() else ""
                    for own in found.values()
                ),
            ]
        )
        opening = is_cataphora(pairs) & agrees(pairs).equals("C")
        rows[-1].append(f"{100 * coreferent[opening].mean():.0f} of {opening.sum():,}" if opening.any() else "")
    show("% of the pairs that a rule keeps apart, or links, where it is right", ["corpus", *found, "cataphora"], rows)
