from ubiu_proj.base.columns import Symbols, joined


def test_joined_values_that_read_alike_are_one_value():
    column = joined(Symbols.of(["a+b", "a", "a"]), Symbols.of(["c", "b+c", "c"]))
    assert column.strings() == ["a+b+c", "a+b+c", "a+c"] and len(column.names) == 2
