"""A resolved document with what its outputs need beyond the chains: each entity's name and type, and the rewrites."""

from collections.abc import Iterator
from functools import cached_property
from itertools import repeat

from ubiu_proj.resolve.resolver import Resolution
from ubiu_proj.rewriting.capitals import in_ordinary_case
from ubiu_proj.rewriting.chains import NamedChain
from ubiu_proj.rewriting.evidence import Support, Tables, shipped_tables, support_of, tables_of
from ubiu_proj.rewriting.naming import Namer
from ubiu_proj.rewriting.proposals import Proposal, propose
from ubiu_proj.rewriting.referents import Summary
from ubiu_proj.rewriting.rewriter import Rewrite, rewrite
from ubiu_proj.rewriting.settings import RewriteSettings
from ubiu_proj.text.surface import Surface


class Findings:
    def __init__(self, surface: Surface, support: Support | None = None, tables: Tables | None = None) -> None:
        """`tables` are the model's weights. Without a model, the shipped ones serve."""
        self.surface, self.document, self.support, self._tables = surface, surface.document, support or {}, tables

    @classmethod
    def of(cls, resolution: Resolution) -> Iterator["Findings"]:
        surfaces = Surface.of_batch(resolution.chains.documents, resolution.analysis.heads.batch)
        return map(cls, surfaces, support_of(resolution), repeat(tables_of(resolution.model)))

    @cached_property
    def _recased(self) -> tuple[Surface, set[int]]:
        return in_ordinary_case(self.surface)

    @cached_property
    def _chains(self) -> list[NamedChain]:
        namer = Namer(surface := self._recased[0])
        return [NamedChain(surface, namer, entity) for entity in self.document.entities]

    @cached_property
    def summaries(self) -> list[Summary]:
        """One for each of the document's entities."""
        return [chain.summary() for chain in self._chains]

    def with_evidence(self) -> Iterator[tuple[Proposal, dict[str, float]]]:
        return propose(*self._recased, self._chains, self.support, self._tables or shipped_tables())

    @cached_property
    def proposals(self) -> list[Proposal]:
        """In text order."""
        return sorted((proposal for proposal, _ in self.with_evidence()), key=lambda proposal: proposal.edit.start)

    def rewrite(self, settings: RewriteSettings) -> Rewrite:
        return rewrite(self.surface, self.proposals, self.summaries, settings)

    def detached(self) -> "Findings":
        """A copy with all worked out, which does not keep its batch alive."""
        copy = Findings(Surface(self.document, self.surface.language))
        copy.summaries, copy.proposals = self.summaries, self.proposals
        return copy
