"""The bundled models on single pronouns, from plain text: GAP and WinoBias."""

import json
from collections import Counter, defaultdict

from common import arguments, open_resolver, show
from typed import entity_at

from ubiu_proj.formats.raw import RawDocument


def pronoun_f1(path, resolver):
    """By group and in all: F1 over the yes-or-no answers for the listed spans."""
    cases, tally = list(map(json.loads, path.read_text("utf-8").splitlines())), defaultdict(Counter)
    documents = resolver.resolve(resolver.parsed(RawDocument("text", "case", 1, case["text"]) for case in cases))
    for case, document in zip(cases, documents, strict=True):
        entity = entity_at(document, *case["pronoun"])
        for side in ("right", "wrong"):
            for span in case[side]:
                for group in ("all", case["group"].partition("-")[0]):
                    tally[group][side, entity is not None and entity == entity_at(document, *span)] += 1
    return {
        group: 200 * count["right", True] / (2 * count["right", True] + count["right", False] + count["wrong", True])
        for group, count in sorted(tally.items())
    }


if __name__ == "__main__":
    given = arguments(__doc__, ("fast", "accurate", "large"))
    for tier in given.parts:
        rows = [
            [f"{name}, {group}", f1]
            for name in ("en_gap", "en_winobias")
            for group, f1 in pronoun_f1(given.corpora / name / "dev.jsonl", open_resolver(tier, "en")).items()
        ]
        show(tier, ["", "F1"], rows)
