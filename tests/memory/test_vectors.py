from types import SimpleNamespace

import numpy as np
import pytest

from ubiu_proj.base.columns import Symbols
from ubiu_proj.configuration.settings import Learner
from ubiu_proj.memory import vectors
from ubiu_proj.memory.instances import Instances
from ubiu_proj.memory.interface import COREFERENT, pair_labels


class Queries(SimpleNamespace):
    def __len__(self):
        return len(self.key)

    def __getitem__(self, rows):
        return Queries(key=self.key[rows])


@pytest.fixture(autouse=True)
def all_of_one_kind(monkeypatch):
    monkeypatch.setattr(vectors, "instance_columns", lambda pairs, *_, **__: [Symbols.of(["noun"] * len(pairs))])


def memory_of(keys, coreferent, **settings):
    learner = Learner(kind="vectors", metric="euclidean", features=("anaphor.family",), **settings)
    return vectors.VectorMemory(Instances([Symbols.of(["noun"] * len(keys))], pair_labels(coreferent)), keys, learner)


@pytest.mark.parametrize("seed", range(20))
def test_the_search_is_exact_and_takes_the_earlier_of_equals(seed):
    rng = np.random.default_rng(seed)
    keys, asked = (rng.integers(-2, 3, (rows, 3)).astype(np.int8) for rows in (rng.integers(1, 200), 30))
    k, coreferent = int(rng.integers(1, 60)), rng.random(len(keys)) < 0.5
    memory = memory_of(keys, coreferent, k=k, voting=("Z", "ID", "IL", "ED:2")[seed % 4])
    shares = memory.vote(Queries(key=asked)).share(COREFERENT)
    for key, near, share in zip(asked, memory.neighbours(Queries(key=asked)), shares, strict=True):
        assert near.rows.tolist() == np.argsort(((keys - key) ** 2).sum(1), kind="stable")[:k].tolist()
        assert share == pytest.approx(near.votes[coreferent[near.rows]].sum() / near.votes.sum())


@pytest.mark.parametrize("examples, voters", [(3, 1), (200, 20), (2000, 50)])
def test_only_a_share_of_a_small_memory_votes(examples, voters):
    keys = np.random.default_rng(0).integers(-99, 99, (examples, 3)).astype(np.int8)
    (near,) = memory_of(keys, keys[:, 0] > 0, k=50, k_share=0.1).neighbours(Queries(key=keys[:1]))
    assert len(near.rows) == voters
