"""The words for a head of a resolution, as its document has them."""

from functools import cache, cached_property

from ubiu_proj.resolve.chains import Chains
from ubiu_proj.text.document import Entity, Mention
from ubiu_proj.text.layout import Layout
from ubiu_proj.text.surface import Surface

_SHORT = 6


class Names:
    def __init__(self, chains: Chains) -> None:
        self._chains, self._heads = chains, chains.entities.heads
        #: By the number of a document.
        self.layout = cache(lambda number: Layout(chains.documents[number]))
        self.surface = list(Surface.of_batch(chains.documents, self._heads.batch)).__getitem__
        self._entity_names: dict[int, str] = {}

    def document(self, row: int) -> int:
        return int(self._heads.document[row])

    def mention(self, row: int) -> Mention:
        """A head that was not written stands for itself."""
        if row in self._chains.written:
            return self._chains.written[row]
        head = int(self._heads.head[row] - self._heads.batch.document_start[self.document(row)])
        return Mention((head,), head)

    def short(self, row: int) -> str:
        return self._short(self.document(row), self.mention(row))

    def _short(self, document: int, mention: Mention) -> str:
        """Without its clauses and, if it is still long, cut around the head."""
        start, end = first, last = self.surface(document).short_span(mention)
        if end - start >= _SHORT:
            first = max(start, mention.head - _SHORT + 1)
            last = max(mention.head, first + _SHORT // 2)
        return "… " * (first > start) + self.layout(document).words(first, last) + " …" * (last < end)

    @cached_property
    def entity_of(self) -> dict[int, Entity]:
        """By the `id` of a mention."""
        entities = (entity for document in self._chains.documents for entity in document.entities)
        return {id(mention): entity for entity in entities for mention in entity.mentions}

    def entity(self, row: int) -> str:
        """Empty for an entity that has only pronouns."""
        entity, document = self.entity_of.get(id(self._chains.written.get(row))), self.document(row)
        if entity and id(entity) not in self._entity_names:
            best = self.surface(document).representative(entity)
            is_pronoun = self.surface(document).is_pronoun(best)
            self._entity_names[id(entity)] = "" if is_pronoun else self._short(document, best)
        return self._entity_names.get(id(entity), "")
