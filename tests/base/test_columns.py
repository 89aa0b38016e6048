import numpy as np
import pytest

from ubiu_proj.base.columns import Symbols, distinct, joined, sort_order


def test_joined_values_that_read_alike_are_one_value():
    column = joined(Symbols.of(["a+b", "a", "a"]), Symbols.of(["c", "b+c", "c"]))
    assert column.strings() == ["a+b+c", "a+b+c", "a+c"] and len(column.names) == 2


@pytest.mark.parametrize("kind", [bool, np.uint8, np.int32, np.int64, np.uint64, float])
@pytest.mark.parametrize(("low", "high"), [(0, 3), (0, 1 << 30), (-5, 5), (0, 1 << 55), (0, 1 << 62)])
@pytest.mark.parametrize("size", [0, 255, 256])
def test_sorting_and_numbering_agree_with_numpys(kind, low, high, size):
    random = np.random.default_rng(size)
    keys = random.choice(random.integers(low, high, 50), size).astype(kind)
    assert sort_order(keys).tolist() == np.argsort(keys, kind="stable").tolist()
    assert [part.tolist() for part in distinct(keys)] == [part.tolist() for part in np.unique_inverse(keys)]
