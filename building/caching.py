"""Slow results, kept under a digest of all that they were made from: their input and their maker."""

import hashlib
import os
import pickle
from functools import cache
from pathlib import Path

from ubiu_proj.base.files import atomic_output
from ubiu_proj.formats import conllu
from ubiu_proj.text.document import Document

ROOT = Path(__file__).parent.parent
WORK = Path(os.environ.get("UBIU_WORK") or ROOT / "building/work")
#: An interrupted run loses at most one such group.
_ITEMS_AT_ONCE = 64


def digest(*parts):
    """Of documents, with their parses and chains, and of plain data."""
    texts = (conllu.write(part, 1) if isinstance(part, Document) else repr(part) for part in parts)
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


def file_digest(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest(*more):
    """Of the Python, the configurations, the language modules and their word lists, and what `more` patterns fit."""
    patterns = ("ubiu_proj/**/*.py", "configs/*.toml", "lang_modules/**/*.toml", "lang_modules/**/*.txt", *more)
    return digest(*(file_digest(path) for pattern in patterns for path in sorted(ROOT.glob(pattern))))


def kept(maker, items, make):
    """`make` turns a list of items into as many results. `maker` holds all else that they depend on."""
    folder = WORK / digest(maker)
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{digest(item)}.pickle" for item in items]
    missing = [(path, item) for path, item in zip(paths, items, strict=True) if not path.exists()]
    for start in range(0, len(missing), _ITEMS_AT_ONCE):
        targets, group = zip(*missing[start : start + _ITEMS_AT_ONCE], strict=True)
        for path, result in zip(targets, make(list(group)), strict=True):
            with atomic_output(path) as stream:
                pickle.dump(result, stream)
    return [pickle.loads(path.read_bytes()) for path in paths]
