"""Finding and loading spaCy's pipelines."""

import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.extras import importable, install, own_clone, require_extra
from ubiu_proj.language.module import Language

#: spaCy's own pipelines, which bin/ubiu may fetch.
_OFFICIAL = re.compile(r"[a-z]{2,3}_core_(news|web)_(sm|md|lg)")
#: Those for Greek and Italian are under CC BY-NC-SA 3.0, so only the user may install them.
_NON_COMMERCIAL = ("el_core_news_", "it_core_news_")


def forbids_commercial_use(name: str) -> bool:
    return name.startswith(_NON_COMMERCIAL)


def pipeline(language: Language, parser: str | None) -> Any:
    """`parser` is "spacy", or "spacy:" and a pipeline's name or folder."""
    names = [parser.partition(":")[2]] if parser and ":" in parser else language.spacy
    if not names:
        raise UbiuError(
            f"no spaCy model is known for '{language.code}'; give one with --parser spacy:NAME, or use --parser reader"
        )
    return load_pipeline(tuple(names))


@cache
def load_pipeline(names: tuple[str, ...]) -> Any:
    """The first of these that is installed. Only bin/ubiu downloads one."""
    download = ["spacy", "download", names[0]]
    advice = f"{sys.executable} -m {' '.join(download)}"
    try:
        require_extra("spacy", ["spacy"], "Plain text with a fast model")
    except UbiuError as error:
        raise UbiuError(f"{error}\n  {advice}") from None

    def present() -> list[str]:
        return [
            n for n in names if n.startswith("blank:") or (n.isidentifier() and importable([n])) or Path(n).exists()
        ]

    if forbids_commercial_use(names[0]) and not present():
        raise UbiuError(
            f"the spaCy model {names[0]} is not installed, and its licence, CC BY-NC-SA 3.0, forbids commercial use. "
            f"Use --parser reader or -m accurate, or else accept that licence and run:\n  {advice}"
        )
    if own_clone() and _OFFICIAL.fullmatch(names[0]):
        install(lambda: bool(present()), download, f"Plain text needs spaCy's parser {names[0]}")
    if not (found := present()):
        raise UbiuError(f"the spaCy model {names[0]} is not installed. Run:\n  {advice}")
    import spacy

    try:
        nlp = spacy.load(found[0])
    except (OSError, ImportError, ValueError, AttributeError) as error:
        raise UbiuError(f"spaCy cannot load {found[0]}: {error}") from None
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise UbiuError(f"the spaCy pipeline {found[0]} has no parser; name a trained one, such as en_core_web_md")
    return nlp
