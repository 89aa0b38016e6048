import numpy as np

from ubiu_proj.reader.network import ARC_REACH, NEVER
from ubiu_proj.reader.syntax import best_trees
from ubiu_proj.text.trees import depths


def test_any_scores_give_each_sentence_one_tree():
    rng = np.random.default_rng(0)
    for _ in range(20):
        sentence = np.repeat(np.arange(5), rng.choice([1, 2, 9, 200], 5))
        words = np.arange(len(sentence))
        near = words[:, None] + np.arange(-ARC_REACH, ARC_REACH + 1)
        is_inside = (near >= 0) & (near < len(words)) & (sentence[near.clip(0, len(words) - 1)] == sentence[:, None])
        parent = best_trees(np.where(is_inside, rng.normal(size=near.shape), NEVER), sentence)
        assert (sentence[parent] == sentence).all() and sentence[parent == words].tolist() == list(range(5))
        assert depths(np.where(parent == words, -1, parent))[1].all()
