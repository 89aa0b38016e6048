"""The spaCy component. `nlp.add_pipe("ubiu")` fills `doc.spans["coref_clusters_1"]` and so on."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.util import minibatch

if TYPE_CHECKING:
    from ubiu_proj.resolve.resolver import Resolver

PREFIX = "coref_clusters_"
_DEFAULTS = {"model": None, "lang": None, "force": False}
_FILE = "model.ubiu"


@Language.factory("ubiu", default_config=_DEFAULTS, assigns=["doc.spans"], requires=["token.dep"])
def make_component(nlp: Language, name: str, model: str | None, lang: str | None, force: bool) -> "Component":
    return Component(model, lang or nlp.lang, force)


class Component:
    """spaCy imports this module whenever it starts, so all of UBIU is imported only on first use."""

    def __init__(self, model: str | None, lang: str, force: bool) -> None:
        self._model, self._lang, self._force = model, lang, force
        self._data: bytes | None = None
        self._resolver: Resolver | None = None

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 64) -> Iterator[Any]:
        from ubiu_proj.base.errors import UbiuError
        from ubiu_proj.parsing.spacy_parser import from_doc

        for batch in minibatch(docs, min(batch_size, 64)):
            if not all(doc.has_annotation("DEP") for doc in batch):
                raise UbiuError("the ubiu component needs a dependency parse; add it after the parser")
            resolver = self._load()
            for doc, document in zip(
                batch, resolver.resolve(from_doc(d, resolver.language) for d in batch), strict=True
            ):
                yield _with_spans(doc, document)

    def _load(self) -> "Resolver":
        from ubiu_proj.resolve.loading import load_resolver
        from ubiu_proj.store.model_file import model_from_bytes

        if self._resolver is None:
            model = model_from_bytes(self.to_bytes(), self._model or self._lang)
            self._resolver = load_resolver(model, self._lang, force=self._force)
        return self._resolver

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        from ubiu_proj.store.bundled import model_path
        from ubiu_proj.store.model_file import read_model_bytes

        if self._data is None:
            self._data = read_model_bytes(model_path(self._model, self._lang))
        return self._data

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Component":
        self._data, self._resolver = data, None
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        from ubiu_proj.base.files import atomic_output

        with atomic_output(Path(path, _FILE)) as stream:
            stream.write(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        return self.from_bytes(Path(path, _FILE).read_bytes())


def _with_spans(doc: Any, document: Any) -> Any:
    """A zero has no token, so it has no span. An attached pronoun gets the token that holds it."""
    for key in [key for key in doc.spans if key.startswith(PREFIX)]:
        del doc.spans[key]
    chains = (
        [
            doc.char_span(document.offsets[m.words[0]][0], document.offsets[m.words[-1]][1], alignment_mode="expand")
            for m in entity.mentions
            if not document.is_zero(m.head)
        ]
        for entity in document.entities
    )
    for number, spans in enumerate((spans for spans in chains if len(spans) > 1), 1):
        doc.spans[f"{PREFIX}{number}"] = spans
    return doc
