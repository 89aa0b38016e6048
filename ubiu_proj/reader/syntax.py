"""Each word's tags, and a tree for each sentence."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from ubiu_proj.base.columns import Array, run_starts
from ubiu_proj.reader.network import ARC_REACH, NEVER
from ubiu_proj.reader.reading import Encoded, Reader, WordPieces, sentence_runs
from ubiu_proj.text.passage import EMPTY, ROOT
from ubiu_proj.text.trees import depths


@dataclass
class Syntax:
    """By word. A root is its own parent."""

    upos: list[str] = field(default_factory=list)
    feats: list[str] = field(default_factory=list)
    parent: list[int] = field(default_factory=list)
    deprel: list[str] = field(default_factory=list)


def find_syntax(encoded: Encoded, pieces: WordPieces, sentence: Array, reader: Reader) -> Syntax:
    network, labels, found = reader.network, reader.labels, Syntax()

    @cache
    def feats(choices: tuple[int, ...]) -> str:
        chosen = zip(labels.features.items(), choices, strict=True)
        attributes = (f"{name}={values[choice - 1]}" for (name, values), choice in chosen if choice)
        return "|".join(sorted(attributes, key=str.lower)) or EMPTY

    for words in sentence_runs(sentence):
        vectors = network.syntax(*pieces.inputs(encoded.states, words))
        scores = np.split(network.tags(vectors), np.cumsum(labels.tag_sizes)[:-1], 1)
        upos, *features = (tag.argmax(1).tolist() for tag in scores)
        parent = best_trees(network.arcs(vectors, sentence[words]), sentence[words])
        is_root = parent == np.arange(len(parent))
        relation = np.where(is_root, 0, 1 + network.relations(vectors, parent)[:, 1:].argmax(1))
        found.upos += map(labels.upos.__getitem__, upos)
        found.feats += map(feats, zip(*features, strict=True))
        found.parent += (parent + words.start).tolist()
        found.deprel += map(labels.relations.__getitem__, relation.tolist())
    return found


def best_trees(arcs: Array, sentence: Array) -> Array:
    """Each word's parent, from `Network.arcs`. A sentence has one root and no cycle.

    The likeliest root is chosen, and every other word takes its best parent. Where some then do not reach the root, the
    one that loses least moves under a word that does, until all do.
    """
    words = np.arange(len(sentence))
    loss = arcs.max(1, keepdims=True) - arcs
    others = np.delete(arcs, ARC_REACH, 1).max(1)
    roots = np.lexsort((others - arcs[:, ARC_REACH], sentence))[run_starts(sentence)]
    loss[:, ARC_REACH] = np.inf
    parent = words + loss.argmin(1) - ARC_REACH
    parent[roots] = ROOT
    while len(loose := np.flatnonzero(~(is_attached := depths(parent)[1]))):
        near = (loose[:, None] + np.arange(-ARC_REACH, ARC_REACH + 1)).clip(0, len(words) - 1)
        cost = np.where(is_attached[near] & (arcs[loose] > NEVER / 2), loss[loose], np.inf)
        cheapest = np.lexsort((cost.min(1), sentence[loose]))[run_starts(sentence[loose])]
        parent[loose[cheapest]] = near[cheapest, cost[cheapest].argmin(1)]
    parent[roots] = roots
    return parent
