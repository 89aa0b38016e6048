"""The Python API. docs/python.md shows it in use."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike as OsPath
from pathlib import Path
from typing import Any, Literal, overload

from ubiu_proj.api.failures import Failure, outcomes
from ubiu_proj.api.results import Origin, Result
from ubiu_proj.api.sources import Given, Source, in_batches
from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.files import PathLike
from ubiu_proj.configuration.loading import load_config, with_values
from ubiu_proj.formats import read_corpus, split_documents
from ubiu_proj.language.module import load_language
from ubiu_proj.output.findings import Findings
from ubiu_proj.parsing.inputs import annotated_corpora
from ubiu_proj.resolve.loading import Resolvers, load_resolver
from ubiu_proj.resolve.resolver import Resolution, Resolver
from ubiu_proj.store.bundled import ACCURATE, FAST
from ubiu_proj.store.model import Model
from ubiu_proj.store.model_file import save_model
from ubiu_proj.text.batch import BATCH_WORDS
from ubiu_proj.text.document import Document
from ubiu_proj.training import learning


class Ubiu:
    """A model that is ready to resolve. It never changes, and is safe to use from several threads."""

    def __init__(self, resolvers: Resolvers, reload: Callable[[str, bool], Resolver] | None = None) -> None:
        """`reload` serves results that have been pickled. It takes a language, and whether the model has a reader."""
        self._resolvers, self._reload = resolvers, reload
        #: The last batch's features, so that explaining what was just resolved need not resolve it again.
        self._latest: list[Resolution] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Ubiu, (self._resolvers, self._reload)

    def resolve(self, source: Source, speakers: Sequence[Any] | None = None) -> Result:
        """Resolve a text, a spaCy Doc, sentences of tokens with their `speakers`, a dict or a parsed document."""
        return next(self.stream([source if speakers is None else {"sentences": source, "speakers": speakers}]))

    def resolve_file(self, path: PathLike) -> list[Result]:
        """A file in any format that UBIU reads, plain text included."""
        return list(self.stream(split_documents(path)))

    @overload
    def stream(self, sources: Iterable[Source], errors: Literal["raise"] = "raise") -> Iterator[Result]: ...

    @overload
    def stream(self, sources: Iterable[Source], errors: Literal["keep"]) -> Iterator[Result | Failure]: ...

    def stream(self, sources: Iterable[Source], errors: str = "raise") -> Iterator[Result | Failure]:
        """Resolve many, lazily and in order. This is much faster than one call for each.

        With `errors="keep"`, a bad source gives a `Failure` and the others go on.
        """
        if errors not in ("raise", "keep"):
            raise UsageError(f'errors must be "raise" or "keep", not {errors!r}')
        is_one = isinstance(sources, str | bytes | Mapping) or hasattr(sources, "has_annotation")
        many = [sources] if is_one or not isinstance(sources, Iterable) else sources
        return (result for batch in in_batches(many, self._resolvers) for result in self._batch(batch, errors))

    def _batch(self, batch: list[Given], errors: str) -> Iterator[Result | Failure]:
        self._latest = []
        found = outcomes(self._resolvers, [given.accepted for given in batch], self._results)
        for given, outcome in zip(batch, found, strict=True):
            if isinstance(outcome, UbiuError) and errors == "raise":
                raise outcome
            yield Failure(given.source, str(outcome)) if isinstance(outcome, UbiuError) else outcome

    def _results(self, resolver: Resolver, resolution: Resolution, places: list[int]) -> list[Result]:
        reload = self._reload and partial(self._reload, resolver.language.code, bool(resolver.model.reader))
        origin = Origin.of(resolver, reload, resolution)
        if len(resolution.analysis.heads.batch) <= 2 * BATCH_WORDS:
            self._latest.append(resolution)
        return [Result(found.detached(), origin) for found in Findings.of(resolution)]

    def learn(self, corrected: PathLike | Iterable[Document], keep_sentences: bool = False) -> "Ubiu":
        """A new model whose memory also holds these corrected documents."""
        documents = read(corrected) if isinstance(corrected, str | OsPath) else list(corrected)
        resolver = self._resolvers.for_corrected(documents)
        return self._with_model(learning.learn(resolver, resolver.parsed(documents), keep_sentences))

    def forget(self, *names: str) -> "Ubiu":
        """A new model without what was learned from the documents of these names."""
        return self._with_model(learning.forget(self._model, names))

    def save(self, path: PathLike) -> None:
        save_model(self._model, path)

    @property
    def _model(self) -> Model:
        return self._resolvers.for_input(None).model

    def _with_model(self, model: Model) -> "Ubiu":
        return Ubiu(replace(self._resolvers, model=model))


def load(
    model: PathLike | None = None,
    *,
    lang: str | None = None,
    parser: str | None = None,
    engine: str = "native",
    force: bool = False,
    device: str | None = None,
) -> Ubiu:
    """A model file, or "fast", "accurate" or "large". By default plain text gets accurate, and parsed input fast."""
    file = Path(model).resolve() if model is not None and Path(model).is_file() else model
    return Ubiu(Resolvers(file, lang, engine, force, parser, device), partial(_reloaded, file, lang, engine, force))


def _reloaded(
    model: PathLike | None, lang: str | None, engine: str, force: bool, code: str, has_reader: bool
) -> Resolver:
    return load_resolver(model or (ACCURATE if has_reader else FAST), lang or code, engine, force)


def train(
    data: PathLike | Sequence[PathLike] | Sequence[Document],
    lang: str | Sequence[str],
    *,
    config: str = "default",
    settings: Mapping[str, Any] | None = None,
    parser: str | None = None,
    device: str | None = None,
) -> Ubiu:
    """Train on files, with one language for all or one for each, or on documents in one language.

    The result resolves the first language. Save it and `load` it with `lang` for another.
    """
    from ubiu_proj.training import fitting as training

    items = [data] if isinstance(data, str | OsPath) else list(data)
    langs = [lang] if isinstance(lang, str) else list(lang)
    corpora: Sequence[training.Corpus]
    if documents := [item for item in items if isinstance(item, Document)]:
        corpora = [(documents, load_language(langs[0]))]
    else:
        corpora = annotated_corpora([item for item in items if not isinstance(item, Document)], langs)
    chosen = with_values(load_config(config), settings or {})
    model = training.train(training.parsed_corpora(corpora, parser, device), chosen, device=device)
    return Ubiu(Resolvers(model, langs[0], parser=parser, device=device))


def read(path: PathLike) -> list[Document]:
    """The documents of a file or folder in CoNLL-U, SemEval-2010, CoNLL-2012 or jsonlines."""
    return read_corpus([path])
