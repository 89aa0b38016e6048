"""The parses of the material, each made once."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import distributions

from building.caching import code_digest, file_digest, kept
from ubiu_proj.language.module import load_language
from ubiu_proj.parsing.inputs import Parser
from ubiu_proj.parsing.pipelines import forbids_commercial_use
from ubiu_proj.parsing.spacy_parser import SpacyParser
from ubiu_proj.resolve.loading import load_resolver
from ubiu_proj.store.bundled import ACCURATE, model_path

PIPELINE_VERSION = "3.8.0"

language = cache(load_language)


@dataclass
class CachedParser:
    parser: Parser
    identity: tuple

    def texts(self, texts, names):
        items = list(zip(texts, names, strict=True))
        return kept(self.identity, items, lambda group: _bare(self.parser.texts(*zip(*group, strict=True))))

    def words(self, documents):
        return kept(self.identity, list(documents), lambda group: _bare(self.parser.words(group)))


def spacy_parser(code):
    return CachedParser(SpacyParser(language(code)), (code_digest(), pinned_pipeline(code), PIPELINE_VERSION))


def pinned_pipeline(code):
    """The name of spaCy's pipeline. It must be installed, as the parser would else take another."""
    name = language(code).spacy[0]
    if not any(found.version == PIPELINE_VERSION for found in distributions(name=name)):
        raise SystemExit(f"building needs spaCy's pipeline {name}, version {PIPELINE_VERSION}")
    return name


def material_parser(code):
    """spaCy, whose parse a fast model will get, unless there is none or its licence forbids training on it."""
    return _reader_parser(code) if needs_reader(code) else spacy_parser(code)


def needs_reader(code):
    return not language(code).spacy or forbids_commercial_use(language(code).spacy[0])


@cache
def _reader_parser(code):
    parser = load_resolver(ACCURATE, code, force=True).parsing.parser()
    return CachedParser(parser, (code_digest(), file_digest(model_path(ACCURATE)), code))


def _bare(documents):
    """The reader's vectors would fill the cache."""
    return [replace(document, reading=None) for document in documents]
