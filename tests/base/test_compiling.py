import subprocess
import sys

import pytest

from ubiu_proj.base.compiling import RUNS_WITHOUT_NUMBA

from ..helpers import TRAIN

without_numba = pytest.mark.skipif(not RUNS_WITHOUT_NUMBA, reason="here Numba runs every kernel")
KERNELS = """
import logging, sys
import numpy as np
from ubiu_proj.base.compiling import in_place
logging.basicConfig()
logging.getLogger("ubiu_proj").setLevel(logging.INFO)
__name__ = "ubiu_proj.trial"
sys.modules[__name__] = sys.modules["__main__"]

@in_place()
def scale(tables, factor, rows):
    source, target = tables
    for row in range(rows):
        for column in range(source.shape[1]):
            target[row, column] = factor * source[row, column]
    return rows + 1

@in_place()
def ends(values):
    return values[0], values[-1]

table = np.arange(12).reshape(3, 4)
"""
SCALING = """
for source in (table, table.T, table[:, ::-2], table.astype(np.float32)):
    target = np.zeros(source.shape)
    assert scale((source, target), 1.5, 2) == 3
    assert (target[:2] == 1.5 * source[:2]).all() and not target[2:].any()
print("numba" in sys.modules)
"""


def run(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_a_kernel_is_compiled_once_for_each_kind_of_array_and_the_wait_is_explained_once(tmp_path):
    (program := tmp_path / "program.py").write_text(KERNELS + SCALING)
    first, second = run(program), run(program)
    assert (first.stderr.count("Compiling"), second.stderr.count("Compiling")) == (1, 0)
    assert second.stdout == f"{not RUNS_WITHOUT_NUMBA}\n"


@without_numba
def test_kept_code_is_made_anew_when_it_is_damaged_or_its_source_changes(tmp_path):
    (program := tmp_path / "program.py").write_text(KERNELS + SCALING)
    run(program)
    kept = next(tmp_path.glob("__pycache__/*.gz"))
    kept.write_bytes(kept.read_bytes()[:-20])
    assert run(program).stdout == "True\n"
    assert run(program).stdout == "False\n"
    program.write_text(KERNELS.replace("rows + 1", "rows + 2") + SCALING.replace("== 3", "== 4"))
    run(program)


@without_numba
def test_the_users_cache_serves_where_the_install_cannot_be_written(tmp_path):
    (program := tmp_path / "program.py").write_text(KERNELS + SCALING)
    (tmp_path / "__pycache__").touch()
    assert [run(program).stdout for _ in range(2)] == ["True\n", "False\n"]


def test_numba_runs_a_kernel_that_cannot_run_alone(tmp_path):
    (program := tmp_path / "program.py").write_text(KERNELS + "print(ends(table[1]))")
    assert [run(program).stdout for _ in range(2)] == ["(4, 7)\n"] * 2


@without_numba
def test_resolving_a_long_text_does_not_import_numba(tmp_path):
    (long := tmp_path / "long.conllu").write_text(TRAIN.read_text("utf-8") * 20, "utf-8")
    code = f"import sys, ubiu_proj as u; u.load(lang='en').resolve_file({str(long)!r}); print('numba' in sys.modules)"
    run("-c", code)
    assert run("-c", code).stdout == "False\n"
