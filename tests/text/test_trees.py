import networkx as nx
import numpy as np
import pytest

from ubiu_proj.text.trees import depths, repair


@pytest.mark.parametrize(
    ("parents", "changes"),
    [([-1, 0, 0], 0), ([-1, 1, 0], 1), ([-1, 2, 3, 1], 1), ([-1, -1, 1, -1], 2), ([1, 2, 0], 1), ([1, 0, 3, 2], 2)],
    ids=["tree", "self-loop", "cycle", "several roots", "no root", "two cycles"],
)
def test_kinds_of_damage(parents, changes):
    repaired, count = repair(np.array(parents), np.array([0, len(parents)]), np.zeros(len(parents), bool))
    assert count == changes and list(repaired).count(-1) == 1 and depths(repaired)[1].all()


@pytest.mark.parametrize("seed", range(50))
def test_any_graph_becomes_a_tree_by_the_fewest_changes(seed):
    parents = np.random.default_rng(seed).integers(-1, 9, 9)
    repaired, count = repair(parents, np.array([0, 9]), np.zeros(9, bool))
    assert nx.is_arborescence(nx.DiGraph((p, n) for n, p in enumerate(repaired) if p >= 0))
    parts = nx.number_connected_components(nx.Graph((n if p < 0 else p, n) for n, p in enumerate(parents)))
    assert count == parts - (-1 in parents)
