"""Parses and teachers' labels for the material, each made once."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version

from building.caching import file_digest, kept
from ubiu_proj.language.module import load_language
from ubiu_proj.parsing.inputs import Parser
from ubiu_proj.parsing.pipelines import forbids_commercial_use
from ubiu_proj.parsing.spacy_parser import SpacyParser
from ubiu_proj.resolve.loading import load_resolver
from ubiu_proj.store.bundled import ACCURATE, model_path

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
    pipeline = language(code).spacy[0]
    return CachedParser(SpacyParser(language(code)), ("parse", pipeline, version(pipeline)))


def material_parser(code):
    """spaCy, whose parse a fast model will get, unless there is none or its licence forbids training on it."""
    if _needs_reader(code):
        return CachedParser(_resolver(ACCURATE, code).parsing.parser(), ("parse", *_identity(ACCURATE, code)))
    return spacy_parser(code)


def labelled_documents(teacher, code, documents):
    """Parsed documents with the chains that a bundled reader finds in them."""
    return kept(_identity(teacher, code), documents, lambda group: _bare(_resolver(teacher, code).resolve(group)))


def labelled_texts(teacher, code, texts):
    """`texts` has each text by its name."""
    if not _needs_reader(code):
        return labelled_documents(teacher, code, spacy_parser(code).texts(texts.values(), texts))

    def parse_and_label(group):
        resolver = _resolver(teacher, code)
        return _bare(resolver.resolve(resolver.parsing.parser().texts(*zip(*group, strict=True))))

    return kept(_identity(teacher, code), list(zip(texts.values(), texts, strict=True)), parse_and_label)


def _needs_reader(code):
    return not language(code).spacy or forbids_commercial_use(language(code).spacy[0])


@cache
def _resolver(teacher, code):
    return load_resolver(teacher, code, force=True)


def _identity(teacher, code):
    return file_digest(model_path(teacher, code)), code


def _bare(documents):
    """The reader's vectors would fill the cache."""
    return [replace(document, reading=None) for document in documents]
