import gzip
import random

import pytest

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.memory.tabbed import read_tabbed

SAVED_AS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte order mark": lambda text: "\ufeff" + text,
    "no last newline": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \t\n"),
    "trailing white space": lambda text: text.replace("\n", " \t \n"),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", ["in", "in.gz"])
def test_values_come_back_numbered_by_first_appearance(tmp_path, way, name):
    rng = random.Random(way)
    words = ["a", " a", "a b", "é", "😀", "\x01", "one long value", "one long valuf"]
    count = 9000 if way == "clean" else 50
    rows = [[rng.choice(words), str(rng.randrange(count)), rng.choice(words), rng.choice("xy")] for _ in range(count)]
    data = SAVED_AS[way]("".join("\t".join(row) + "\n" for row in rows)).encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    read = read_tabbed(tmp_path / name)
    for column, values in zip([*read.columns, read.labels], zip(*rows, strict=True), strict=True):
        assert column.strings() == list(values) and column.names == list(dict.fromkeys(values))


@pytest.mark.parametrize(
    ("last", "message"),
    [
        (b"a\tx", ":3: expected 3 values .* found 2"),
        (b"a\tb\tc\tx\n", ":3: expected 3 values .* found 4"),
        (b"a,b,x\n", ":3: .* put tabs in place of commas"),
        (b"a\t\tx\n", ":3: .* write _"),
        (b"a\tb\t \n", ":3: .* found 2"),
        (b"a\t\xe9\tx\n", ":3: this is not UTF-8"),
        (b"a\t\0\tx\n", ":3: this is not UTF-8"),
    ],
)
def test_a_bad_line_is_named(tmp_path, last, message):
    (tmp_path / "in").write_bytes(b"a\tb\tx\n\n" + last)
    with pytest.raises(UbiuError, match=message):
        read_tabbed(tmp_path / "in")
