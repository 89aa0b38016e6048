"""Marks for tests that need something optional. They skip for a user who lacks it, and never in CI."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from ubiu_proj.encoding.checkpoint import REVISIONS

REPOSITORY = Path(__file__).parent.parent
SHARED = REPOSITORY.parent / "shared"


def _needs(present, what):
    return pytest.mark.skipif(not present and not os.environ.get("CI"), reason=f"needs {what}")


def needs_module(*names):
    return _needs(all(map(find_spec, names)), ", ".join(names))


def needs_program(name):
    return _needs(shutil.which(name), name)


needs_shared = _needs((SHARED / "corpora").is_dir(), "../shared")
needs_timbl = needs_module("timblapi")
needs_neural = needs_module("torch", "transformers")


def _needs_encoder(name, model):
    return _needs(
        isinstance(try_to_load_from_cache(name, "model.safetensors", revision=REVISIONS[name]), str),
        f"the encoder that -m {model} fetches",
    )


needs_encoder = _needs_encoder("FacebookAI/xlm-roberta-base", "accurate")
needs_large_encoder = _needs_encoder("FacebookAI/xlm-roberta-large", "large")
