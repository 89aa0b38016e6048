"""From what a user names, a model and a language, to the resolver for each document."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import PathLike
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.identifying import identify
from ubiu_proj.language.module import GENERIC, Language, compile_language, is_path, language_code, load_language
from ubiu_proj.parsing.inputs import opened
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.bundled import ACCURATE, FAST, bundled_models, model_path
from ubiu_proj.store.model import Model
from ubiu_proj.store.model_file import load_model
from ubiu_proj.text.document import Document

Source = RawDocument | Document


@dataclass
class Resolvers:
    """Without `model`, a document gets the fast tier if it has a parse, and else the accurate one.

    Without `lang`, each document's language is identified, unless the model is for one alone.
    """

    #: A model, its file, or a bundled one's name.
    model: Model | PathLike | None = None
    lang: str | None = None
    engine: str = "native"
    force: bool = False
    parser: str | None = None
    device: str | None = None
    _models: dict[Path, Model] = field(default_factory=dict, init=False, repr=False)
    _resolvers: dict[tuple[int, str], Resolver] = field(default_factory=dict, init=False, repr=False)
    _lock: threading.RLock = field(default_factory=threading.RLock, init=False, repr=False)

    def __post_init__(self) -> None:
        """What is named is opened at once, so that a mistake in it shows before any input is read."""
        if self.model not in (None, FAST):
            self.for_input(None)
        elif self.lang and is_path(self.lang):
            load_language(self.lang)

    def __reduce__(self) -> tuple[Any, ...]:
        """A user's file need not be on the machine that unpickles this."""
        is_file = isinstance(self.model, str | Path) and Path(self.model).is_file()
        model = self.for_input(None).model if is_file else self.model
        return Resolvers, (model, self.lang, self.engine, self.force, self.parser, self.device)

    def for_input(self, source: Source | None) -> Resolver:
        """None stands for parsed input whose language is not known."""
        source = None if source is None else opened(source)
        is_parsed = source is None or (isinstance(source, Document) and (source.is_parsed or not len(source)))
        named = self.model or (FAST if is_parsed else ACCURATE)
        with self._lock:
            lang = self.lang or (_identified(source) if named == FAST else None)
            model = named if isinstance(named, Model) else self._model(named, lang)
            is_for_one = len(model.modules) == 1 and not (model.reader and GENERIC in model.modules)
            if not lang:
                lang = next(iter(model.modules)) if is_for_one else _identified(source, model)
            if (key := (id(model), lang)) not in self._resolvers:
                language = model_language(model, lang, is_named=bool(self.lang))
                self._resolvers[key] = Resolver(model, language, self.engine, self.force, self.parser, self.device)
            return self._resolvers[key]

    @property
    def names_a_reader(self) -> bool:
        return self.model not in (None, FAST) and bool(self.for_input(None).model.reader)

    def for_corrected(self, documents: Sequence[Document]) -> Resolver:
        """Corrections of plain text go to the tier that resolved it, although their file has the reader's parse."""
        first = documents[0] if documents else None
        if first and not self.model and not first.has_lemmas:
            return replace(self, model=ACCURATE).for_input(first)
        return self.for_input(first)

    def signature(self) -> list[object]:
        """It changes when the results may: with the options, a model's file or a language module."""
        files = [*bundled_models().values(), *([Path(self.model)] if isinstance(self.model, str | Path) else [])]
        states = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
        module = self.lang and load_language(self.lang, quietly=True).sources
        return [str(self.model), self.lang, self.parser, self.device, states, module]

    def _model(self, name: PathLike, lang: str | None) -> Model:
        if (path := model_path(name, lang)) not in self._models:
            self._models[path] = load_model(path)
        return self._models[path]


def _identified(source: Source | None, model: Model | None = None) -> str:
    """A model whose features hold words can only choose among its own languages."""
    code = GENERIC
    if source is not None:
        from ubiu_proj.parsing.markup import prose_of

        code = identify(" ".join(source.form) if isinstance(source, Document) else prose_of(source.text))
    if model and not _takes_any_language(model) and code not in model.modules:
        return next(iter(model.modules))
    return GENERIC if model and not model.config.learner.words else code


def _takes_any_language(model: Model) -> bool:
    return not model.config.learner.words or bool(model.reader or model.networks) or GENERIC in model.modules


def load_resolver(
    model: Model | PathLike | None, lang: str | None = None, engine: str = "native", force: bool = False
) -> Resolver:
    """For parsed input in one language."""
    return Resolvers(model, lang, engine, force).for_input(None)


def model_language(model: Model, lang: str, is_named: bool) -> Language:
    """The model's own module where it has one for `lang`."""
    if is_path(lang):
        return load_language(lang)
    code = language_code(lang)
    if code in model.modules:
        return compile_language(code, model.modules[code])
    if not _takes_any_language(model):
        codes = " and ".join(f"'{known}'" for known in model.modules)
        raise UbiuError(f"the model is for {codes}, not for '{code}'; leave out --lang or the model")
    # A reader needs no module, so its lack is nothing to warn of.
    return load_language(lang, quietly=bool(model.reader) or not is_named)
