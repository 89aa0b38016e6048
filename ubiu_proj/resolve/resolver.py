"""Resolving: the pipeline's stages, joined by a model."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ubiu_proj.base.columns import Array
from ubiu_proj.base.errors import UsageError
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.module import Language
from ubiu_proj.linking.entities import linked_entities
from ubiu_proj.linking.linker import Linker, Links
from ubiu_proj.linking.rules import link_forward, link_groups
from ubiu_proj.memory.instances import Verdicts
from ubiu_proj.memory.interface import Memory
from ubiu_proj.mentions.gold import gold_mentions
from ubiu_proj.mentions.tables import Mentions
from ubiu_proj.resolve.chains import Chains, build_chains
from ubiu_proj.resolve.input_check import check_fit
from ubiu_proj.resolve.parsers import choose_parsing
from ubiu_proj.resolve.parts import build_memory, build_scorer
from ubiu_proj.resolve.pipeline import Analysis, Overrides, analyse
from ubiu_proj.resolve.recalling import recall
from ubiu_proj.store.model import Model
from ubiu_proj.text.batch import Batch, batches
from ubiu_proj.text.document import Document, spans_only
from ubiu_proj.text.passage import require_parse


@dataclass
class Resolution:
    """A batch's chains, with all that led to them."""

    analysis: Analysis
    verdicts: Verdicts
    links: Links
    chains: Chains
    model: Model


class Resolver:
    """Safe to use from several threads."""

    def __init__(
        self,
        model: Model,
        language: Language,
        engine: str = "native",
        force: bool = False,
        parser: str | None = None,
        device: str | None = None,
    ) -> None:
        if engine not in ("native", "timbl"):
            raise UsageError(f"unknown engine '{engine}'; choose from native, timbl")
        self.model, self.language, self.engine, self.force = model, language, engine, force
        self._options = engine, force, parser, device
        self.scorer = build_scorer(model, language, device)
        self.parsing = choose_parsing(parser, language, model, device)
        self._learned = {document.fingerprint: document for document in model.learned}
        self._corrections = None
        if model.corrections:
            from ubiu_proj.resolve.format1 import Corrections

            self._corrections = Corrections(model.corrections)
        self._memory: Memory | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Resolver, (self.model, self.language, *self._options)

    def with_model(self, model: Model) -> "Resolver":
        return Resolver(model, self.language, *self._options)

    @property
    def memory(self) -> Memory:
        with self._lock:
            if self._memory is None:
                self._memory = build_memory(self.model, self.engine)
            return self._memory

    def parsed(self, sources: Iterable[RawDocument | Document]) -> list[Document]:
        """Plain text and bare words get the parse that suits the model."""
        return self.parsing.documents(sources)

    def resolve(self, documents: Iterable[Document], given_mentions: bool = False) -> Iterator[Document]:
        for batch in batches(documents):
            yield from self.run(batch, given_mentions).chains.documents

    def run(self, documents: Sequence[Document], given_mentions: bool = False) -> Resolution:
        analysis = self.analyse(documents, given_mentions)
        return self.link(documents, analysis, self.memory.vote(analysis.pairs))

    def analyse(
        self, documents: Sequence[Document], given_mentions: bool = False, overrides: Overrides | None = None
    ) -> Analysis:
        """Find and score the mentions, and their candidate antecedents."""
        require_parse(documents, "resolving")
        batch = Batch(documents, [self.language] * len(documents))
        batch.report_repairs()
        if not self.force:
            check_fit(batch, self.model.profile, any_language=bool(self.model.reader))
        given = gold_mentions(batch, list(map(spans_only, documents))) if given_mentions else None
        return analyse(batch, self.scorer, given, overrides or self._corrections)

    def link(self, documents: Sequence[Document], analysis: Analysis, verdicts: Verdicts) -> Resolution:
        """From the votes to the documents' chains."""
        model = self.model
        links = Linker(analysis.pairs, verdicts, model.config.linking, analysis.candidates).link(model.tuning)
        entities = linked_entities(
            analysis.heads, analysis.stands_alone, analysis.paired_rows, analysis.pairs, links, model.tuning
        )
        if model.config.linking.grammar:
            link_forward(entities, analysis.paired_rows)
            link_groups(entities, analysis.paired_rows)
        chains = build_chains(documents, entities, model, self.spans, analysis, links)
        if self._learned:
            recall(chains, self._learned)
        return Resolution(analysis, verdicts, links, chains, model)

    def spans(self, mentions: Mentions) -> Array:
        spans = self.scorer.spans(mentions)
        return self._corrections.spans(mentions, spans) if self._corrections else spans
