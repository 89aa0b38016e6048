import subprocess
import sys

import pytest

PROGRAM = """
import sys, {door}
from ubiu_proj.base import compiling
was_loaded = "scipy.linalg" in sys.modules
import scipy.linalg.cython_blas
print(was_loaded)
"""


@pytest.mark.parametrize(("door", "loads_blas"), [("ubiu_proj.cli", False), ("ubiu_proj", True)])
def test_only_the_command_line_hides_a_module_and_not_for_good(door, loads_blas):
    done = subprocess.run([sys.executable, "-c", PROGRAM.format(door=door)], capture_output=True, text=True)
    assert done.stdout == f"{loads_blas}\n", done.stderr
