import subprocess
import sys

import pytest

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.extras import CLONE
from ubiu_proj.parsing.pipelines import load_pipeline

from ..needs import needs_module


@needs_module("spacy")
def test_the_launcher_leaves_a_non_commercial_parser_to_the_user(tmp_path, monkeypatch):
    (tmp_path / ".venv").mkdir()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    monkeypatch.setenv(CLONE, str(tmp_path))
    monkeypatch.setattr(subprocess, "run", lambda command, **_: pytest.fail(f"it ran {command}"))
    with pytest.raises(UbiuError, match=r"(?s)forbids commercial use.*--parser reader.*download it_core_news_lg"):
        load_pipeline(("it_core_news_lg",))
