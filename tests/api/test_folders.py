import os
from pathlib import Path

from ..helpers import STORY


def test_a_rerun_notices_a_change_that_keeps_size_and_time(ubiu, small_model):
    story = Path("story.conllu")
    story.write_text(STORY.read_text())
    ubiu("resolve", story, "-m", small_model, "-o", "out/")
    before = story.stat()
    story.write_text(STORY.read_text().replace("the", "thy"))
    os.utime(story, ns=(before.st_atime_ns, before.st_mtime_ns))
    ubiu("resolve", story, "-m", small_model, "-o", "out/")
    assert "thy" in Path("out", story).read_text()
