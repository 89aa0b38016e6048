import os
import subprocess
import sys

PROGRAM = """
import logging, numpy
from ubiu_proj.memory.index import _trie
logging.basicConfig()
logging.getLogger("ubiu_proj").setLevel(logging.INFO)
_trie(numpy.zeros((1, 1), numpy.int32)), _trie(numpy.zeros((1, 1), numpy.int64))
"""


def test_only_the_first_run_says_that_it_compiles_and_says_it_once(tmp_path):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", PROGRAM]
    runs = [subprocess.run(command, env=environment, capture_output=True, text=True, check=True) for _ in range(2)]
    assert [run.stderr.count("Compiling") for run in runs] == [1, 0]
