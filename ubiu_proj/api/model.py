"""The Python API. docs/python.md shows it in use."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from os import PathLike as OsPath
from pathlib import Path
from typing import Any

from ubiu_proj.api.results import Origin, Result
from ubiu_proj.api.sources import Source, documents_of
from ubiu_proj.base.files import PathLike
from ubiu_proj.configuration.loading import load_config, with_values
from ubiu_proj.formats import read_corpus, split_documents
from ubiu_proj.language.module import load_language
from ubiu_proj.output.findings import Findings
from ubiu_proj.parsing.inputs import annotated_corpora, parsed_documents, with_parser
from ubiu_proj.resolve.loading import load_resolver
from ubiu_proj.resolve.resolver import Resolution, Resolver
from ubiu_proj.store.model_file import save_model
from ubiu_proj.text.batch import BATCH_WORDS, batches
from ubiu_proj.text.document import Document
from ubiu_proj.training import learning


class Ubiu:
    """A model that is ready to resolve. It never changes, and is safe to use from several threads."""

    def __init__(
        self, resolver: Resolver, parser: str | None = None, reload: Callable[[], Resolver] | None = None
    ) -> None:
        self._resolver, self._parser, self._reload = resolver, parser, reload
        #: The last batch's features, so that explaining what was just resolved need not resolve it again.
        self._latest: Resolution | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Ubiu, (self._resolver, self._parser, self._reload)

    def resolve(self, source: Source, speakers: Sequence[Any] | None = None) -> Result:
        """Resolve a text, a spaCy Doc, sentences of tokens with their `speakers`, a dict or a parsed document."""
        return next(self.stream([source if speakers is None else {"sentences": source, "speakers": speakers}]))

    def resolve_file(self, path: PathLike) -> list[Result]:
        """A file in any format that UBIU reads, plain text included."""
        return list(self._results(parsed_documents(split_documents(path), self._resolver.language, self._parser)))

    def stream(self, sources: Iterable[Source]) -> Iterator[Result]:
        """Resolve many, lazily and in order. This is much faster than one call for each."""
        is_one = isinstance(sources, str | bytes | Mapping) or hasattr(sources, "has_annotation")
        many = [sources] if is_one or not isinstance(sources, Iterable) else sources
        return self._results(documents_of(many, self._resolver.language, self._parser))

    def _results(self, documents: Iterable[Document]) -> Iterator[Result]:
        for batch in batches(documents):
            self._latest = None
            resolution = self._resolver.run(batch)
            origin = Origin.of(self._resolver, self._reload, resolution)
            results = [Result(findings.detached(), origin) for findings in Findings.of(resolution)]
            self._latest = resolution if sum(map(len, batch)) <= 2 * BATCH_WORDS else None
            del resolution
            yield from results

    def learn(self, corrected: PathLike | Iterable[Document]) -> "Ubiu":
        """A new model whose memory also holds these corrected documents."""
        documents = read(corrected) if isinstance(corrected, str | OsPath) else list(corrected)
        return Ubiu(self._resolver.with_model(learning.learn(self._resolver, documents)), self._parser)

    def forget(self, *names: str) -> "Ubiu":
        """A new model without what was learned from the documents of these names."""
        return Ubiu(self._resolver.with_model(learning.forget(self._resolver.model, names)), self._parser)

    def save(self, path: PathLike) -> None:
        save_model(self._resolver.model, path)


def load(
    model: PathLike | None = None,
    *,
    lang: str | None = None,
    parser: str | None = None,
    engine: str = "native",
    force: bool = False,
) -> Ubiu:
    """A model file, a bundled model by name such as "en", or the bundled model that suits `lang`."""
    file = Path(model).resolve() if model is not None and Path(model).is_file() else model
    return Ubiu(load_resolver(model, lang, engine, force), parser, partial(load_resolver, file, lang, engine, force))


def train(
    data: PathLike | Sequence[PathLike] | Sequence[Document],
    lang: str | Sequence[str],
    *,
    config: str = "default",
    settings: Mapping[str, Any] | None = None,
    parser: str | None = None,
) -> Ubiu:
    """Train on files, with one language for all or one for each, or on documents in one language.

    The result resolves the first language. Save it and `load` it with `lang` for another.
    """
    from ubiu_proj.training import fitting as training

    items = [data] if isinstance(data, str | OsPath) else list(data)
    langs = [lang] if isinstance(lang, str) else list(lang)
    if documents := [item for item in items if isinstance(item, Document)]:
        language = load_language(langs[0])
        corpora = [(with_parser(documents, language, parser), language)]
    else:
        corpora = annotated_corpora([item for item in items if not isinstance(item, Document)], langs, parser)
    model = training.train(corpora, with_values(load_config(config), settings or {}))
    return Ubiu(Resolver(model, corpora[0][1]), parser)


def read(path: PathLike) -> list[Document]:
    """The documents of a file or folder in CoNLL-U, SemEval-2010, CoNLL-2012 or jsonlines."""
    return read_corpus([path])
