"""The bundled models on single pronouns, from plain text: GAP and WinoBias."""

import json
from collections import Counter, defaultdict

from common import arguments, open_resolver, show
from typed import entity_at

from ubiu_proj.formats.raw import RawDocument


def entity_by_edge(document, start, end):
    """The entity of the mention that shares an edge with the range, and is nearest to it in length."""
    offsets = document.offsets
    found = [
        (min(last - first, end - start) / max(last - first, end - start), number)
        for number, entity in enumerate(document.entities)
        for first, last in ((offsets[m.words[0]][0], offsets[m.words[-1]][1]) for m in entity.mentions)
        if first == start or last == end
    ]
    return max(found)[1] if found else None


def pronoun_f1(cases, documents, entity_of):
    """By group and in all: F1 over the yes-or-no answers for the listed spans."""
    tally = defaultdict(Counter)
    for case, document in zip(cases, documents, strict=True):
        entity = entity_of(document, *case["pronoun"])
        for side in ("right", "wrong"):
            for span in case[side]:
                for group in ("all", case["group"].partition("-")[0]):
                    tally[group][side, entity is not None and entity == entity_of(document, *span)] += 1
    return {
        group: 200 * count["right", True] / (2 * count["right", True] + count["right", False] + count["wrong", True])
        for group, count in sorted(tally.items())
    }


if __name__ == "__main__":
    given = arguments(__doc__, ("fast", "accurate", "large"))
    for tier in given.parts:
        resolver, rows = open_resolver(tier, "en"), []
        for name in ("en_gap", "en_winobias"):
            cases = list(map(json.loads, (given.corpora / name / "dev.jsonl").read_text("utf-8").splitlines()))
            texts = (RawDocument("text", "case", 1, case["text"]) for case in cases)
            documents = list(resolver.resolve(resolver.parsed(texts)))
            by_edge, by_head = (pronoun_f1(cases, documents, entity_of) for entity_of in (entity_by_edge, entity_at))
            rows += [[f"{name}, {group}", by_edge[group], by_head[group]] for group in by_edge]
        show(tier, ["", "F1 by edge", "by head"], rows)
