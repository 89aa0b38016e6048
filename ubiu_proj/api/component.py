"""The spaCy component. `nlp.add_pipe("ubiu")` fills `doc.spans["coref_clusters_1"]`, `doc._.resolved_text` and more."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.util import minibatch

from ubiu_proj.api import extensions
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.rewriting.settings import MIN_CONFIDENCE, RewriteSettings

if TYPE_CHECKING:
    from ubiu_proj.api.model import Ubiu

log = logging.getLogger(__name__)
_DEFAULTS = {
    "model": None,
    "lang": None,
    "force": False,
    "min_confidence": MIN_CONFIDENCE,
    "only_distant": False,
    "pronouns_only": False,
    "device": None,
}
_FILE = "model.ubiu"
_BATCH = 256
#: spaCy's code for a pipeline of many languages.
_ANY_LANGUAGE = "xx"


@Language.factory("ubiu", default_config=_DEFAULTS, assigns=["doc.spans"])
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    lang: str | None,
    force: bool,
    min_confidence: float,
    only_distant: bool,
    pronouns_only: bool,
    device: str | None,
) -> "Component":
    settings = RewriteSettings(min_confidence, only_distant, pronouns_only=pronouns_only)
    return Component(model, lang or (None if nlp.lang == _ANY_LANGUAGE else nlp.lang), force, device, settings)


class Component:
    """spaCy imports this module whenever it starts, so the rest of UBIU is imported only on first use."""

    def __init__(
        self, model: str | None, lang: str | None, force: bool, device: str | None, settings: RewriteSettings
    ) -> None:
        self._model, self._lang, self._force, self._device, self._settings = model, lang, force, device, settings
        self._data: bytes | None = None
        self._ubiu: Ubiu | None = None
        extensions.register()

    def __call__(self, doc: Any, resolve_text: bool = True) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = _BATCH, resolve_text: bool = True) -> Iterator[Any]:
        """`resolve_text` is fastcoref's switch. Here the text is always resolved."""
        extensions.register()  # a worker process may have got this component as a pickle
        for batch in minibatch(docs, min(batch_size, _BATCH)):
            self._annotate(self._load(), batch)
            yield from batch

    def _annotate(self, ubiu: "Ubiu", docs: list[Any]) -> None:
        """A document that is refused gets no chains. An error would stop the pipeline, or hang its processes."""
        from ubiu_proj.api.failures import Failure

        try:
            results = list(ubiu.stream(docs, errors="keep"))
        except UbiuError as error:
            results = [Failure(doc, str(error)) for doc in docs]
        for doc, result in zip(docs, results, strict=True):
            if isinstance(result, Failure):
                log.warning("no chains for the document that begins %r: %s", doc.text[:40], result.error)
                extensions.clear(doc)
            else:
                extensions.annotate(doc, result, result.rewrite(**vars(self._settings)))

    def _load(self) -> "Ubiu":
        from ubiu_proj.api.model import Ubiu
        from ubiu_proj.resolve.loading import Resolvers
        from ubiu_proj.store.model_file import model_from_bytes

        if self._ubiu is None:
            data = self.to_bytes()
            model = model_from_bytes(data, self._model or _FILE) if data else self._model
            self._ubiu = Ubiu(Resolvers(model, self._lang, force=self._force, device=self._device))
        return self._ubiu

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Empty where a bundled model is chosen for each document."""
        from ubiu_proj.store.bundled import FAST, model_path
        from ubiu_proj.store.model_file import read_model_bytes

        if self._data is None:
            self._data = b"" if self._model in (None, FAST) else read_model_bytes(model_path(self._model))
        return self._data

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Component":
        self._data, self._ubiu = data, None
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        from ubiu_proj.base.files import atomic_output

        with atomic_output(Path(path, _FILE)) as stream:
            stream.write(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        return self.from_bytes(Path(path, _FILE).read_bytes())
