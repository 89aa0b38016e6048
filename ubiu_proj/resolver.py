"""Resolving: the pipeline's stages, joined by a model."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .chains import Chains, build_chains
from .columns import Array
from .corrections import Corrections
from .document import Document, Entity, Mention
from .errors import UbiuError, UsageError
from .fitness import check_fit, require_parse
from .helper.stages import learned_spans
from .language.module import GENERIC, Language, compile_language, is_path, language_code, load_language
from .learners import Classifier, build_engine
from .learners.instances import Verdicts
from .linking import Linker, Links
from .markables.heads import Annotation, annotated_mentions
from .mentions import Mentions, Text
from .model import Model
from .pipeline import Analysis, Overrides, analyse

#: Short documents are resolved together, since each array operation has a fixed cost.
BATCH_WORDS = 25_000


@dataclass
class Resolution:
    """A batch's chains, with all that led to them."""

    analysis: Analysis
    verdicts: Verdicts
    links: Links
    chains: Chains


def model_language(model: Model, lang: str | None) -> Language:
    """The model's own module where it has one for `lang`. A model without words takes any language."""
    if lang and is_path(lang):
        return load_language(lang)
    own = " and ".join(f"'{code}'" for code in model.modules)
    if not lang and len(model.modules) > 1 and model.config.learner.words:
        raise UsageError(f"the model is for {own}; say which with --lang")
    code = language_code(lang) if lang else next(iter(model.modules)) if len(model.modules) == 1 else GENERIC
    if code in model.modules:
        return compile_language(code, [(name, text) for name, text in model.modules[code]])
    if model.config.learner.words and GENERIC not in model.modules:
        raise UbiuError(f"the model is for {own}, not for '{code}'; leave out --lang or the model")
    return load_language(lang or GENERIC)


class Resolver:
    """Safe to use from several threads."""

    def __init__(self, model: Model, language: Language, engine: str = "native", force: bool = False) -> None:
        self.model, self.language, self.engine, self.force = model, language, engine, force
        self._corrections = Corrections(model.corrections)
        self._classifier: Classifier | None = model.svm
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Resolver, (self.model, self.language, self.engine, self.force)

    def with_model(self, model: Model) -> "Resolver":
        return Resolver(model, self.language, self.engine, self.force)

    @property
    def classifier(self) -> Classifier:
        with self._lock:
            if self._classifier is None:
                if self.model.memory is None:
                    raise UbiuError("the model has no memory; train it again")
                self._classifier = build_engine(self.engine, self.model.memory.instances, self.model.config.learner)
            return self._classifier

    def resolve(self, documents: Iterable[Document], gold_mentions: bool = False) -> Iterator[Document]:
        for batch in batches(documents):
            yield from self.run(batch, gold_mentions).chains.documents

    def run(self, documents: Sequence[Document], gold_mentions: bool = False) -> Resolution:
        analysis, given = self.analyse(documents, gold_mentions)
        verdicts = self.classifier.classify(analysis.columns)
        links = Linker(analysis.pairs, verdicts, self.model.config.linking).link(self.model.tuning)
        return Resolution(analysis, verdicts, links, self.chains(analysis, links, given))

    def analyse(
        self, documents: Sequence[Document], gold_mentions: bool = False, overrides: Overrides | None = None
    ) -> tuple[Analysis, Annotation | None]:
        require_parse(documents, "resolving")
        text = Text([without_answers(d, gold_mentions) for d in documents], [self.language] * len(documents))
        text.report_repairs()
        if not self.force:
            check_fit(text, self.model.profile)
        given = annotated_mentions(text) if gold_mentions else None
        return analyse(text, self.model.config, self.model.helper, given, overrides or self._corrections), given

    def chains(self, analysis: Analysis, links: Links, given: Annotation | None) -> Chains:
        setting = self.model.config.linking.singletons
        singletons = setting == "always" or (setting == "learned" and self.model.profile.has_singletons)
        return build_chains(analysis, links, self.model.tuning, singletons, self.spans, given)

    def spans(self, mentions: Mentions) -> Array:
        if self.model.config.markables.span_features:
            spans = learned_spans(self.model.helper, mentions)
        else:
            spans = mentions.text.phrases.dependency_yield[:, mentions.head]
        return self._corrections.spans(mentions, spans)


def without_answers(document: Document, keep_mentions: bool) -> Document:
    """No chains, entity types or links. Kept mentions stand alone and in text order, which tells nothing."""
    mentions = {mention.words: mention.head for mention in document.mentions()} if keep_mentions else {}
    return document.with_entities([Entity([Mention(words, mentions[words])]) for words in sorted(mentions)])


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, words = [], 0
    for document in documents:
        batch.append(document)
        words += len(document)
        if words >= BATCH_WORDS:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch
