import errno

import pytest

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import atomic_output, read_text


@pytest.mark.parametrize(
    ("failure", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), UbiuError)]
)
def test_an_interrupt_or_a_full_disk_leaves_the_earlier_output(tmp_path, failure, seen):
    (tmp_path / "out").write_text("earlier")
    with pytest.raises(seen), atomic_output(tmp_path / "out") as stream:
        stream.write(b"half")
        raise failure
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "earlier")]


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (tmp_path / "out").touch(0o600)
    with atomic_output(tmp_path / "out") as stream:
        stream.write(b"private")
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_tells_the_encoding(tmp_path, encoding):
    (tmp_path / "notes.txt").write_bytes("\ufeffŁukasz 😀\r\n".encode(encoding))
    assert read_text(tmp_path / "notes.txt") == "Łukasz 😀\r\n"


def test_a_write_protected_file_is_kept(tmp_path):
    (tmp_path / "out").write_text("precious")
    (tmp_path / "out").chmod(0o444)
    with pytest.raises(UbiuError, match="write-protected"), atomic_output(tmp_path / "out") as stream:
        stream.write(b"new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "precious")]
