"""The bundled models on single pronouns, from plain text: GAP and WinoBias."""

import json
from collections import Counter, defaultdict

from common import arguments, open_resolver, show
from typed import entity_at

from ubiu_proj.formats.raw import RawDocument


def entity_ending_at(document, start, end):
    """As `entity_at`, or that of the shortest mention that ends with the range, as *composer Rudolf Friml* does."""
    if (entity := entity_at(document, start, end)) is not None:
        return entity
    found = [
        (len(m.words), number)
        for number, entity in enumerate(document.entities)
        for m in entity.mentions
        if document.offsets[m.words[0]][0] <= start and document.offsets[m.words[-1]][1] == end
    ]
    return min(found)[1] if found else None


def pronoun_f1(cases, documents, entity_of):
    """By group and in all: F1 over the yes-or-no answers for the listed spans."""
    tally = defaultdict(Counter)
    for case, document in zip(cases, documents, strict=True):
        entity = entity_at(document, *case["pronoun"])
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
            by_head, by_end = (pronoun_f1(cases, documents, entity_of) for entity_of in (entity_at, entity_ending_at))
            rows += [[f"{name}, {group}", by_head[group], by_end[group]] for group in by_head]
        show(tier, ["", "F1 by head", "by head or end"], rows)
