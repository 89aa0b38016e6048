"""A resolved document with what its outputs need beyond the chains: each entity's name and type, and the rewrites."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from ubiu_proj.output.rewriting.naming import Namer
from ubiu_proj.output.rewriting.proposals import Proposal, propose
from ubiu_proj.output.rewriting.referents import Summary
from ubiu_proj.output.rewriting.rewriter import Rewrite, rewrite
from ubiu_proj.output.rewriting.settings import RewriteSettings
from ubiu_proj.output.rewriting.support import Choice, choices_of
from ubiu_proj.resolve.resolver import Resolution
from ubiu_proj.text.document import Entity
from ubiu_proj.text.surface import Surface


class Findings:
    def __init__(self, surface: Surface, choices: Sequence[Choice] = ()) -> None:
        self.surface, self.document, self.choices = surface, surface.document, choices

    @classmethod
    def of(cls, resolution: Resolution) -> Iterator["Findings"]:
        surfaces = Surface.of_batch(resolution.chains.documents, resolution.analysis.heads.batch)
        return map(cls, surfaces, choices_of(resolution))

    @cached_property
    def summaries(self) -> list[Summary]:
        """One for each of the document's entities."""
        surface, namer = self.surface, Namer(self.surface)

        def summary(entity: Entity) -> Summary:
            best, type_ = surface.representative(entity), surface.type(entity)
            is_chain = len(entity.mentions) > 1
            name = namer.name(best, type_ == "person") if is_chain and namer.can_name(best) else None
            return Summary(best, name.text if name else None, type_)

        return list(map(summary, self.document.entities))

    @cached_property
    def proposals(self) -> list[Proposal]:
        return propose(self.surface, self.choices)

    def rewrite(self, settings: RewriteSettings) -> Rewrite:
        return rewrite(self.surface, self.proposals, self.summaries, settings)

    def detached(self) -> "Findings":
        """A copy with all worked out, which does not keep its batch alive."""
        copy = Findings(Surface(self.document, self.surface.language))
        copy.summaries, copy.proposals = self.summaries, self.proposals
        return copy
