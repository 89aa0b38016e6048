"""Which of the proposed edits are made, chunk by chunk."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from ubiu_proj.rewriting.chunking import Cuts
from ubiu_proj.rewriting.edits import Edit
from ubiu_proj.rewriting.meanings import Kind
from ubiu_proj.rewriting.proposals import Proposal
from ubiu_proj.rewriting.settings import A_SENTENCE_EACH, Range, RewriteSettings
from ubiu_proj.text.surface import Surface


class Chooser:
    def __init__(self, surface: Surface, proposals: Sequence[Proposal], settings: RewriteSettings) -> None:
        self._text, self._cuts, self._settings = surface.text, Cuts(surface), settings
        self._sure = [
            proposal
            for proposal in proposals
            if proposal.edit.confidence >= settings.min_confidence
            and (proposal.kind is Kind.PRONOUN or not settings.pronouns_only)
        ]
        self._starts = [proposal.edit.start for proposal in self._sure]
        self._occurs = cache(lambda name, start, end: _occurs(name, surface.text[start:end]))

    def chunks(self) -> Iterator[tuple[Range, list[Edit]]]:
        chunk, length = self._settings.chunk, len(self._text)
        if isinstance(chunk, Sequence):
            ranges = [(min(int(start), length), min(int(end), length)) for start, end in chunk]
        elif chunk is None or chunk == A_SENTENCE_EACH:
            ranges = self._cuts.sentences() if chunk else self._cuts.paragraphs()
        else:
            return self._chunks_of_size(int(chunk))
        return ((each, self._edits(each)) for each in ranges)

    def _chunks_of_size(self, size: int) -> Iterator[tuple[Range, list[Edit]]]:
        """Each is as long as it can be, if both its input and its rewrite must fit."""
        start = 0
        while start < len(self._text):
            end = self._cuts.last(start, start + size) or start + size
            edits = self._edits((start, end))
            while end - start + sum(edit.growth for edit in edits) > size:
                earlier = self._cuts.last(start, end - 1)
                end, edits = (earlier, self._edits((start, earlier))) if earlier else (end, [])
            yield (start, end), edits
            start = end

    def _edits(self, chunk: Range) -> list[Edit]:
        inside = self._sure[bisect_left(self._starts, chunk[0]) : bisect_left(self._starts, chunk[1])]
        edits: list[Edit] = []
        #: The entities that an edit has named, each with the chunk or sentence in which it did.
        named: set[tuple[int, Range]] = set()
        for _, options in groupby(inside, lambda proposal: proposal.node):
            for proposal in options:
                if proposal.edit.end > chunk[1] or (edits and proposal.edit.start < edits[-1].end):
                    continue
                if self._is_needed(proposal, chunk, named):
                    edits.append(proposal.edit)
                    named.add((proposal.entity, proposal.sentence))
                    if proposal.kind is not Kind.PRONOUN or not self._stands_in(proposal, chunk):
                        named.add((proposal.entity, chunk))
                    break
                if proposal.kind is not Kind.PRONOUN_IN_FULL:
                    break
        return edits

    def _is_needed(self, proposal: Proposal, chunk: Range, named: set[tuple[int, Range]]) -> bool:
        def is_unnamed_in(scope: Range) -> bool:
            return (proposal.entity, scope) not in named and not self._stands_in(proposal, scope)

        is_whole_text = self._settings.chunk is None
        if self._settings.only_distant and not is_unnamed_in(proposal.sentence):
            return False
        if is_whole_text and proposal.kind is Kind.PRONOUN:
            return True
        if is_whole_text and proposal.kind is Kind.DESCRIPTION:
            # It is not known where the text will be cut, so a name in another sentence is not enough.
            return (proposal.entity, chunk) not in named and is_unnamed_in(proposal.sentence)
        return is_unnamed_in(chunk)

    def _stands_in(self, proposal: Proposal, scope: Range) -> bool:
        """Whether the name is there already."""
        has_sources = all(scope[0] <= start < scope[1] for start, _ in proposal.edit.sources)
        return has_sources or all(self._occurs(name, *scope) for name in proposal.names)


def _occurs(name: str, text: str) -> bool:
    """*Ann* does not occur in *Annex*. A script without capitals may join a name to its neighbours."""
    name, text = name.lower(), text.lower()
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        if not text[start - 1 : start].islower() and not text[end : end + 1].islower():
            return True
        start = text.find(name, end)
    return False
