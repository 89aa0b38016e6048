"""The words that a choice rests on: those without which the winner loses most of its lead over the runner-up."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ubiu_proj.mentions.gold import gold_mentions
from ubiu_proj.resolve.pipeline import analyse
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document, Entity, Mention
from ubiu_proj.text.passage import Passage

_MASK = "…"
_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "deprel", "deps", "misc")
_MOST_TRIED, _MOST_MARKED = 48, 3
#: A word is marked if it carries this much of the lead in log-odds, and this share of what the weightiest does.
_LEAST_LOSS, _LEAST_SHARE = 0.5, 0.4
#: Added to each side's probability, since hiding a word may put it out of the running.
_FLOOR = 1e-3


def deciding_nodes(resolver: Resolver, document: Document, mention: Mention, sides: Sequence[Mention]) -> list[int]:
    """The weightiest first. `sides` are the winner and any runner-up, and `document` has the model's chains.

    Only the sentences of the three are read again, with the one before the mention's and the one after it.
    """
    sentence_of, heads = document.sentence_numbers(), [m.head for m in (mention, *sides)]
    here = sentence_of[mention.head]
    numbers = sorted({here - 1, here + 1, *(sentence_of[head] for head in heads)} & {*range(len(document.sentences))})
    excerpt, place = _excerpt(document, numbers)
    known = {m.words: m for m in (*document.mentions(), mention, *sides) if all(word in place for word in m.words)}
    excerpt.entities = [Entity([Mention(tuple(place[w] for w in words), place[m.head])]) for words, m in known.items()]
    words = [node for node in place if node not in heads and not document.is_zero(node)]
    words = [node for node in words if any(map(str.isalnum, document.form[node]))]
    tried = sorted(words, key=lambda node: min(abs(node - head) for head in heads))[:_MOST_TRIED]
    variants = [excerpt, *(_masked(excerpt, place[node]) for node in tried)]
    entities = [next((e.mentions for e in document.entities if side in e.mentions), [side]) for side in sides]
    teams = [[place[m.head] for m in mentions if m.head in place] for mentions in entities]
    whole, *leads = _leads(resolver, variants, place[mention.head], teams)
    losses = dict(zip(tried, (whole - lead for lead in leads), strict=True))
    least = max(_LEAST_LOSS, _LEAST_SHARE * max(losses.values(), default=0))
    return [node for node in sorted(tried, key=lambda node: -losses[node]) if losses[node] >= least][:_MOST_MARKED]


def _excerpt(document: Passage, numbers: list[int]) -> tuple[Document, dict[int, int]]:
    """Some sentences, and where their nodes stand among them."""
    sentences = [document.sentences[number] for number in numbers]
    place = {node: row for row, node in enumerate(chain(*(range(s.start, s.end) for s in sentences)))}
    excerpt = Document(document.name, document.source, document.format)
    excerpt.sentences = [replace(s, start=place[s.start], end=place[s.end - 1] + 1) for s in sentences]
    excerpt.parent = [place.get(document.parent[node], document.parent[node]) for node in place]
    for name in _COLUMNS:
        setattr(excerpt, name, [getattr(document, name)[node] for node in place])
    excerpt.multiword = {place[node]: line for node, line in document.multiword.items() if node in place}
    return excerpt, place


def _masked(excerpt: Document, node: int) -> Document:
    """The word keeps its tags and its place in the tree. A contraction that holds it is spelt out."""
    form, lemma = ([*column[:node], _MASK, *column[node + 1 :]] for column in (excerpt.form, excerpt.lemma))
    start = next(token.nodes[0] for s in excerpt.sentences for token in excerpt.tokens(s) if node in token.nodes)
    multiword = {first: line for first, line in excerpt.multiword.items() if first != start}
    return replace(excerpt, form=form, lemma=lemma, multiword=multiword)


def _leads(resolver: Resolver, variants: list[Document], head: int, teams: list[list[int]]) -> list[float]:
    """For each variant, the log-odds of the first team's heads against the second's, or against all else."""
    batch = Batch(variants, [resolver.language] * len(variants))
    analysis = analyse(batch, resolver.scorer, gold_mentions(batch, variants))
    pairs, probability = analysis.candidates, analysis.first_pass_probability
    if probability is None:
        return [0.0] * len(variants)
    (_, earlier), (variant, later) = (np.divmod(nodes, len(variants[0])) for nodes in pairs.heads)
    won, *lost = (
        np.bincount(variant, probability * (later == head) * np.isin(earlier, team), len(variants)) for team in teams
    )
    return np.log((won + _FLOOR) / ((lost[0] if lost else np.maximum(1 - won, 0)) + _FLOOR)).tolist()
