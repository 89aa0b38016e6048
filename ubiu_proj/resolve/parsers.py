"""Which parser reads the input that has no parse."""

import re
from functools import cache

from ubiu_proj.base.errors import UsageError
from ubiu_proj.language.module import Language
from ubiu_proj.parsing.inputs import Parser, Parsing
from ubiu_proj.reader.stored import StoredReader
from ubiu_proj.store.bundled import ACCURATE, model_path
from ubiu_proj.store.model import Model
from ubiu_proj.store.model_file import load_model

READER = "reader"


def choose_parsing(
    name: str | None, language: Language, model: Model | None = None, device: str | None = None
) -> Parsing:
    """A parser that is named parses everything afresh. Else a model gets the kind of parse that it was trained with."""
    if name and not re.fullmatch(rf"{READER}|spacy(:.+)?", name):
        raise UsageError(f"unknown parser '{name}'; give {READER}, spacy, or spacy:NAME for a pipeline of your choice")
    suits_spacy = bool(model and not model.reader and model.profile.has_lemmas and language.spacy)

    def load() -> Parser:
        if name != READER and (name or suits_spacy):
            from ubiu_proj.parsing.spacy_parser import SpacyParser

            return SpacyParser(language, name)
        from ubiu_proj.reader.parser import ReaderParser
        from ubiu_proj.reader.reading import Reader

        return ReaderParser(Reader(model.reader if model and model.reader else _bundled_reader(), language, device))

    return Parsing(load, afresh=bool(name))


@cache
def _bundled_reader() -> StoredReader:
    reader = load_model(model_path(ACCURATE)).reader
    assert reader
    return reader
