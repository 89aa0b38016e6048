"""What the Python API returns."""

import html
import json
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.formats.jsonl import Record
from ubiu_proj.output.findings import Findings
from ubiu_proj.output.record import record_of
from ubiu_proj.output.table import Order, format_named
from ubiu_proj.resolve.resolver import Resolution, Resolver
from ubiu_proj.rewriting.edits import Edit
from ubiu_proj.rewriting.rewriter import Rewrite
from ubiu_proj.rewriting.settings import MIN_CONFIDENCE, Chunking, RewriteSettings
from ubiu_proj.text.document import Document, Mention

if TYPE_CHECKING:
    from ubiu_proj.book.records import Book, Character, Quotation
    from ubiu_proj.reasons.explanation import Explainer, Explanation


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
    #: The mention that names the entity best, and its plain form. Pronouns alone give no name.
    representative: Span
    name: str | None = None
    #: Such as person, group, place or thing, where the language module can tell.
    type: str | None = None

    @property
    def confidences(self) -> list[float | None]:
        return [mention.confidence for mention in self.mentions]


@dataclass
class Origin:
    """Where a batch of results came from. A pickle holds only the way to load the model again."""

    resolver: Resolver | None
    reload: Callable[[], Resolver] | None = None
    #: The batch's features, for as long as someone else holds them.
    resolution: Callable[[], Resolution | None] | None = None

    @classmethod
    def of(cls, resolver: Resolver, reload: Callable[[], Resolver] | None, resolution: Resolution) -> "Origin":
        return cls(resolver, reload, weakref.ref(resolution))

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, (None, self.reload)

    def explainer(self, document: Document, alone: bool) -> tuple["Explainer", int]:
        """An explainer, with the document's index in it. It resolves again only if the features are gone."""
        from ubiu_proj.reasons.explanation import Explainer

        if self.resolver is None and self.reload:
            self.resolver = self.reload()
        if self.resolver is None:
            raise UbiuError("a pickled result has no model to explain it; call model.resolve(result.document)")
        if (kept := self.resolution and self.resolution()) and not (alone and len(kept.chains.documents) > 1):
            return Explainer(self.resolver, kept), [other is document for other in kept.chains.documents].index(True)
        again = self.resolver.run([document])
        if _spans(again.chains.documents[0]) != _spans(document):
            raise UbiuError("the model no longer gives these chains; call model.resolve(result.document)")
        return Explainer(self.resolver, again), 0


def _spans(document: Document) -> list[list[tuple[int, ...]]]:
    return [[mention.words for mention in entity.mentions] for entity in document.entities]


class Result:
    """One resolved document."""

    def __init__(self, findings: Findings, origin: Origin) -> None:
        self.document, self._findings, self._origin = findings.document, findings, origin

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self._findings.detached(), self._origin)

    @property
    def text(self) -> str:
        return self._findings.surface.text

    @cached_property
    def chains(self) -> list[Chain]:
        """The entities with two mentions or more, by first mention."""
        return [
            Chain(tuple(map(self._span, entity.mentions)), self._span(best), name, type_)
            for entity, (best, name, type_, _) in zip(self.document.entities, self._findings.summaries, strict=True)
            if len(entity.mentions) > 1
        ]

    @cached_property
    def singletons(self) -> list[Span]:
        return [self._span(entity.mentions[0]) for entity in self.document.entities if len(entity.mentions) == 1]

    def _span(self, mention: Mention) -> Span:
        start, end = self._findings.surface.span(mention)
        head = "" if self.document.is_zero(mention.head) else self.document.form[mention.head]
        return Span(self.text[start:end], start, end, head, mention.confidence, mention.words, mention.head)

    def rewrite(
        self,
        min_confidence: float = MIN_CONFIDENCE,
        only_distant: bool = False,
        chunk: Chunking | None = None,
        pronouns_only: bool = False,
    ) -> Rewrite:
        """The text with names for pronouns and descriptions, its edits and chunks, and offsets both ways."""
        return self._findings.rewrite(RewriteSettings(min_confidence, only_distant, chunk, pronouns_only))

    @property
    def edits(self) -> list[Edit]:
        return self.rewrite().edits

    def to_dict(self, *settings: Any, **named: Any) -> Record:
        """The document's line of `--to jsonl`. It takes the arguments of `rewrite`."""
        return record_of(self._findings, RewriteSettings(*settings, **named))

    def to_json(self, *settings: Any, **named: Any) -> str:
        return json.dumps(self.to_dict(*settings, **named), ensure_ascii=False)

    def to(self, format: str, *settings: Any, **named: Any) -> str:
        """The document as `ubiu resolve --to` writes it. It takes the arguments of `rewrite` too."""
        writer, rewriting = format_named(format), RewriteSettings(*settings, **named)
        order = Order([self._findings], [1], rewriting, lambda: self._origin.explainer(self.document, alone=True)[0])
        return "".join(writer.write(order)).join(writer.frame())

    @cached_property
    def book(self) -> "Book":
        """The document read as a book: characters, quotations, their mentions and the chapters."""
        from ubiu_proj.book.reading import read_book

        return read_book(self.document, self._findings.surface.language)

    @property
    def cast(self) -> "list[Character]":
        return self.book.cast

    @property
    def quotations(self) -> "list[Quotation]":
        return self.book.quotations

    def explain(self, mention: Span | int) -> "Explanation":
        """Why a mention, or the word at a character offset, was linked or was not."""
        explainer, index = self._explainer
        if isinstance(mention, Span):
            return explainer.explain_mention(index, mention.nodes)
        for node in range(len(self.document)):
            if mention in range(*self._findings.surface.range(node, node)):
                return explainer.explain_word(index, node)[-1]
        raise UbiuError(f"there is no word at offset {mention}")

    @cached_property
    def _explainer(self) -> tuple["Explainer", int]:
        return self._origin.explainer(self.document, alone=False)

    def _repr_html_(self) -> str:
        frame = '<iframe sandbox="allow-scripts allow-downloads" style="width:100%;height:34rem;border:0" srcdoc="{}">'
        return frame.format(html.escape(self.to("html"))) + "</iframe>"

    def __repr__(self) -> str:
        return f"Result({[[mention.text for mention in chain.mentions] for chain in self.chains]})"
