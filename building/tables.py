"""The weight tables of the steps after linking. Their fitters stand beside the benchmarks whose keys they use."""

import os
import subprocess
import sys
from dataclasses import replace

from building import measuring
from building.caching import ROOT, WORK, code_digest, digest, file_digest
from building.sources import PINNED
from ubiu_proj.discourse import weights
from ubiu_proj.resolve.chains import shipped_for
from ubiu_proj.rewriting import evidence
from ubiu_proj.store.bundled import bundled_models
from ubiu_proj.store.model_file import load_model, save_model

_BENCHMARKS = ROOT / "benchmarks"


def with_tables(model):
    return replace(model, tables={**shipped_for(model), **evidence.shipped_tables()})


def refit(sources):
    """On what the bundled models find. Rewriting is fitted last, as its evidence depends on the speakers."""
    for name in PINNED:
        if name.startswith(("books/", "corpora/", "texts/")):
            sources.file(name)
    for model in ("fast", "accurate"):
        _run("speakers.py", sources.folder, "fit", "-m", model)
    _store_tables()
    _run("fit_rewriting.py", sources.folder / "corpora", sources.file("reader/spared.json"))
    _store_tables()
    for name in measuring.TESTS:
        save_model(measuring.with_score(load_model(path := bundled_models()[name]), name, sources.folder), path)


def _store_tables():
    weights.shipped_tables.cache_clear()
    evidence.shipped_tables.cache_clear()
    for path in bundled_models().values():
        save_model(with_tables(load_model(path)), path)


def _run(script, *arguments):
    """The benchmarks keep their results by name, so they get a folder for this code and these models alone."""
    made_from = [*sorted(_BENCHMARKS.glob("*.py")), *sorted(_BENCHMARKS.glob("*/*.txt")), *bundled_models().values()]
    work = WORK / digest(code_digest(), PINNED, *map(file_digest, made_from))
    work.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, _BENCHMARKS / script, *arguments]
    subprocess.run(command, check=True, env=os.environ | {"UBIU_WORK": str(work)})
