"""A response's errors against the key, each with what was expected in its place."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ubiu_proj.evaluation.breakdown import MISSED_LINK, MISSED_MENTION, RIGHT, SPURIOUS_MENTION, judge
from ubiu_proj.evaluation.matching import Placed
from ubiu_proj.evaluation.scorer import Comparison
from ubiu_proj.text.document import Mention
from ubiu_proj.text.layout import Layout

Span = tuple[int, int]
#: A sentence in parts. The view writes a span as its words, which lead to the text.
Message = list[str | Span]


class Differences:
    def __init__(self, layout: Layout, mentions: Sequence[Mention], comparison: Comparison) -> None:
        self._layout, self._comparison, self._overt = layout, comparison, layout.document.overt_nodes()
        self._index = {id(mention): number for number, mention in enumerate(mentions)}
        matched = [(comparison.key[key][0], comparison.response[row][0]) for key, row in comparison.matched]
        self._partner = {id(response.mention): key for key, response in matched}
        self._found = {id(key): response.mention for key, response in matched}
        scored = {id(copies[0].mention) for copies in comparison.response}
        self._alone = {mention.head: mention for mention in mentions if id(mention) not in scored}
        successive = _successive(comparison.key) + _successive(comparison.response)
        self._before = {id(later): earlier for earlier, later in successive}
        self._after = {id(earlier): later for earlier, later in successive}
        self._missed: dict[int, list[Placed]] = defaultdict(list)
        for key, *_ in comparison.key:
            if id(key) not in self._found:
                self._missed[key.sentence].append(key)

    def errors(self) -> list[dict[str, Any]]:
        """An error belongs to a mention of the response, or else to words that the response did not mark."""
        errors = []
        for verdict, placed in judge(self._comparison):
            if verdict == MISSED_MENTION:
                errors.append(self._missed_mention(placed))
            elif verdict != RIGHT:
                message = self._spurious(placed) if verdict == SPURIOUS_MENTION else self._link(verdict, placed)
                errors.append({"kind": verdict, "mention": self._index[id(placed.mention)], "message": message})
        return errors

    def _missed_mention(self, key: Placed) -> dict[str, Any]:
        if key.arcs is None and (alone := self._alone.pop(self._overt[int(key.head)], None)):
            message = ["UBIU left it alone. ", *self._expected(key)]
            return {"kind": MISSED_MENTION, "mention": self._index[id(alone)], "message": message}
        what = "a zero here" if key.arcs is not None else "these words as a mention"
        message = [f"The key has {what}, and UBIU has not. ", *self._expected(key)]
        return {"kind": MISSED_MENTION, "words": self._key_span(key), "message": message}

    def _spurious(self, placed: Placed) -> Message:
        if instead := self._instead(placed):
            return ["The key marks other words here. Expected the mention ", self._key_span(instead), "."]
        return ["The key has these words in no chain. Expected no link to or from them."]

    def _link(self, verdict: str, placed: Placed) -> Message:
        expected = self._expected(self._partner[id(placed.mention)])
        if verdict == MISSED_LINK:
            return ["UBIU starts a new entity here. ", *expected]
        antecedent = placed.mention.antecedent or self._before[id(placed)].mention
        why = "belongs to another entity in the key" if id(antecedent) in self._partner else "is in no chain of the key"
        return ["It was linked to ", self._layout.span(antecedent.words), f", which {why}. ", *expected]

    def _expected(self, key: Placed) -> Message:
        if id(key) in self._before:
            return ["Expected a link to ", self._key_span(self._before[id(key)]), "."]
        if id(key) in self._after:
            return ["Expected a new entity here, which goes on with ", self._key_span(self._after[id(key)]), "."]
        return ["Expected a mention that stands alone."]

    def _instead(self, placed: Placed) -> Placed | None:
        """A missed mention that shares most of its words with this one."""
        words = set(placed.words)
        likely = (k for k in self._missed[placed.sentence] if 2 * len(words & {*k.words}) >= len(words | {*k.words}))
        return next(likely, None)

    def _key_span(self, key: Placed) -> Span:
        """The response's own mention where there is one. The key counts overt words, since zeros may differ."""
        if id(key) in self._found:
            return self._layout.span(self._found[id(key)].words)
        words = [word for word in key.words if word == int(word)] or [key.head + 0.5]
        return self._layout.span(tuple(self._overt[min(int(word), len(self._overt) - 1)] for word in words))


def _successive(side: list[list[Placed]]) -> list[tuple[Placed, Placed]]:
    """The pairs of mentions that follow each other in an entity."""
    latest: dict[int, Placed] = {}
    pairs = []
    for placed in sorted((copies[0] for copies in side), key=lambda placed: placed.head):
        if placed.entity in latest:
            pairs.append((latest[placed.entity], placed))
        latest[placed.entity] = placed
    return pairs
