"""What the Python API returns."""

import html
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.formats import WRITERS
from ubiu_proj.output.rewriting.rewriter import rewrite
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.text.document import Document, Mention
from ubiu_proj.text.surface import Surface

if TYPE_CHECKING:
    from ubiu_proj.output.reasons.explanation import Explainer, Explanation


@dataclass(frozen=True)
class Span:
    """A mention. `text` is the result's `text[start:end]`; a zero's is empty."""

    text: str
    start: int
    end: int
    head: str
    #: How likely the link to its antecedent is right. None for a mention that has none.
    confidence: float | None
    #: The rows of the result's `document` that it covers, and that of its head.
    nodes: tuple[int, ...]
    head_node: int


@dataclass(frozen=True)
class Chain:
    mentions: tuple[Span, ...]
    #: The mention that names the entity best.
    representative: Span


class Result:
    """One resolved document."""

    def __init__(self, document: Document, resolver: Resolver) -> None:
        self.document = document
        self._resolver, self._surface = resolver, Surface(document, resolver.language)

    @property
    def text(self) -> str:
        return self._surface.text

    @cached_property
    def chains(self) -> list[Chain]:
        """The entities with two mentions or more, by first mention."""
        return [
            Chain(tuple(map(self._span, entity.mentions)), self._span(self._surface.representative(entity)))
            for entity in self.document.entities
            if len(entity.mentions) > 1
        ]

    @cached_property
    def singletons(self) -> list[Span]:
        return [self._span(entity.mentions[0]) for entity in self.document.entities if len(entity.mentions) == 1]

    def _span(self, mention: Mention) -> Span:
        start, end = self._surface.range(mention.words[0], mention.words[-1])
        head = "" if self.document.is_zero(mention.head) else self.document.form[mention.head]
        return Span(self.text[start:end], start, end, head, mention.confidence, mention.words, mention.head)

    def to_dict(self) -> dict[str, Any]:
        chains, singletons = list(map(asdict, self.chains)), list(map(asdict, self.singletons))
        return {"name": self.document.name, "text": self.text, "chains": chains, "singletons": singletons}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False)

    def to(self, format: str) -> str:
        """The document as `ubiu resolve --to` writes it."""
        if format == "text":
            return rewrite(self._surface)
        if format == "html":
            from ubiu_proj.output.page.building import sections, whole_page

            return whole_page(sections(self._explainer, [1]))
        if format not in WRITERS:
            raise UsageError(f"unknown format '{format}'; choose from {', '.join(WRITERS)}, text, html")
        return WRITERS[format](self.document, 1)

    def explain(self, mention: Span | int) -> "Explanation":
        """Why a mention, or the word at a character offset, was linked or was not."""
        if isinstance(mention, Span):
            rows, written = self._explainer.rows_at(0, mention.head_node), self._explainer.resolution.chains.written
            return self._explainer.explain(min(rows, key=lambda row: written[row].words != mention.nodes))
        for node in range(len(self.document)):
            if mention in range(*self._surface.range(node, node)):
                return self._explainer.explain_word(0, node)[-1]
        raise UbiuError(f"there is no word at offset {mention}")

    @cached_property
    def _explainer(self) -> "Explainer":
        """Resolves again, so that results which are never explained hold no features."""
        from ubiu_proj.output.reasons.explanation import Explainer

        return Explainer(self._resolver, self._resolver.run([self.document]))

    def _repr_html_(self) -> str:
        frame = '<iframe sandbox="allow-scripts allow-downloads" style="width:100%;height:34rem;border:0" srcdoc="{}">'
        return frame.format(html.escape(self.to("html"))) + "</iframe>"

    def __repr__(self) -> str:
        return f"Result({[[mention.text for mention in chain.mentions] for chain in self.chains]})"
