import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.extras import CLONE, require_extra


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """A launcher's environment, whose pip writes a module named after the extra, unless that is 'broken'."""
    calls = []

    def pip(command, **_):
        calls.append(command)
        extra = command[-1].rpartition("[")[2][:-1]
        time.sleep(0.05)
        if extra != "broken":
            (tmp_path / f"{extra}_module.py").touch()
        return subprocess.CompletedProcess(
            command, extra == "broken", "", "WARNING: slow\n  ERROR: no network\nnote: see above"
        )

    (tmp_path / ".venv").mkdir()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    monkeypatch.setattr(subprocess, "run", pip)
    monkeypatch.setenv(CLONE, str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    return calls


def test_workers_install_an_extra_once_and_say_so(installs, capsys):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: require_extra("fancy", ["fancy_module"], "This"), range(4)))
    assert len(installs) == 1
    assert capsys.readouterr().err.count("This needs the 'fancy' extra. Installing") == 1


def test_a_failure_says_why_and_what_to_run(installs):
    with pytest.raises(UbiuError, match=r"(?s)no network.*-m pip install .*\[broken\]"):
        require_extra("broken", ["broken_module"], "This")


@pytest.mark.parametrize("clone", ["", "elsewhere"])
def test_no_other_environment_is_touched(installs, monkeypatch, clone):
    monkeypatch.setenv(CLONE, clone)
    require_extra("fancy", ["json"], "This")
    with pytest.raises(UbiuError, match="needs the 'fancy' extra"):
        require_extra("fancy", ["fancy_module"], "This")
    assert not installs
