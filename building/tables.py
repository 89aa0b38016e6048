"""The weight tables of the steps after linking. Their fitters stand beside the benchmarks whose keys they use."""

import os
import subprocess
import sys
from dataclasses import replace
from tempfile import TemporaryDirectory

from building.caching import ROOT
from building.sources import PINNED
from ubiu_proj.discourse import weights
from ubiu_proj.resolve.chains import shipped_for
from ubiu_proj.rewriting import evidence
from ubiu_proj.store.bundled import bundled_models
from ubiu_proj.store.model_file import load_model, save_model


def with_tables(model):
    return replace(model, tables={**shipped_for(model), **evidence.shipped_tables()})


def refit(sources):
    """On what the bundled models find. The models then get the new tables."""
    for name in PINNED:
        if name.startswith(("books/", "corpora/", "texts/")):
            sources.file(name)
    for model in ("fast", "accurate"):
        _run("speakers.py", sources.folder, "fit", "-m", model)
    _run("fit_rewriting.py", sources.folder / "corpora", sources.file("reader/spared.json"))
    weights.shipped_tables.cache_clear()
    evidence.shipped_tables.cache_clear()
    for path in bundled_models().values():
        save_model(with_tables(load_model(path)), path)


def _run(script, *arguments):
    """The benchmarks keep their results by name, so each run gets an empty folder for them."""
    with TemporaryDirectory() as work:
        command = [sys.executable, ROOT / "benchmarks" / script, *arguments]
        subprocess.run(command, check=True, env=os.environ | {"UBIU_WORK": work})
