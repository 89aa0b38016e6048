import os
import subprocess
import sys

import pytest

from ubiu_proj.base import parallel
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.language.module import load_language
from ubiu_proj.projection.translation import choose_translator

from ..needs import REPOSITORY, needs_module


def test_redirected_output_is_utf_8_under_any_code_page(tmp_path):
    (tmp_path / "in.conllu").write_text("1\tŁukasz\tŁukasz\tPROPN\t_\t_\t0\troot\t_\t_\n\n", "utf-8")
    command = [sys.executable, "-m", "ubiu_proj", "explain", tmp_path / "in.conllu", "1:1", "--lang", "en"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0 and "Łukasz" in done.stdout.decode()


def test_a_translators_command_keeps_its_backslashes():
    command = choose_translator(r"""command:C:\tools\mt.exe --model "D:\my models\" #1""", load_language("es"))
    assert command.arguments == (r"C:\tools\mt.exe", "--model", "D:\\my models\\", "#1")


@needs_module("distributed")
def test_a_scheduler_without_workers_says_so_and_gives_up(monkeypatch, caplog):
    from distributed import LocalCluster

    monkeypatch.setattr(parallel, "_SECONDS_FOR_A_WORKER", 1)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.raises(UbiuError, match="dask worker tcp"),
    ):
        list(parallel.Workers(scheduler=cluster.scheduler_address).map(max, 1, [2]))
    assert "has no workers" in caplog.text


def test_the_launcher_refuses_an_old_python_and_leaves_nothing(tmp_path):
    old = tmp_path / "python3.9"
    old.write_text(f'#!/bin/sh\nexec {sys.executable} -c "import sys; sys.version_info = (3, 9); $2"\n')
    old.chmod(0o755)
    script = f"set -e; root={tmp_path}; . {REPOSITORY}/bin/environment.sh; prepare"
    done = subprocess.run(["sh", "-c", script], capture_output=True, text=True, env=os.environ | {"PYTHON": str(old)})
    assert done.returncode and "Python 3.11 or later" in done.stderr and not (tmp_path / ".venv").exists()
