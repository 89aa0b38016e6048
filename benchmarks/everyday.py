"""The bundled models on what people type: the link cases, GAP and WinoBias, all from plain text."""

import re
from collections import Counter, defaultdict

from common import HERE, WORK, arguments, open_resolver, show
from marked import read_cases

from ubiu_proj.formats.raw import RawDocument


def resolved_cases(cases, model, lang):
    resolver = open_resolver(model, lang)
    return resolver.resolve(resolver.parsed(RawDocument("text", "case", 1, case["text"]) for case in cases))


def entity_at(document, start, end):
    """The entity of the mention whose head is in a range of characters, and whose edges are nearest to the range's."""
    offsets = document.offsets
    found = [
        (abs(offsets[m.words[0]][0] - start) + abs(offsets[m.words[-1]][1] - end), number)
        for number, entity in enumerate(document.entities)
        for m in entity.mentions
        if start <= offsets[m.head][0] < offsets[m.head][1] <= end
    ]
    return min(found)[1] if found else None


def holds(case, document):
    places = [
        list(re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", case["text"]))
        or list(re.finditer(re.escape(phrase), case["text"]))
        for phrase, _ in case.get("same") or case["different"]
    ]
    one, other = (
        entity_at(document, *own[n - 1].span())
        for own, (_, n) in zip(places, case.get("same") or case["different"], strict=True)
    )
    return (one is not None and one == other) == ("same" in case)


def link_cases(path, model):
    """Each link case of a file, and whether it holds."""
    by_language = defaultdict(list)
    for case in read_cases(path):
        if "rewrite" not in case:
            by_language[case["lang"]].append(case)
    for lang, cases in by_language.items():
        for case, document in zip(cases, resolved_cases(cases, model, lang), strict=True):
            yield case, holds(case, document)


def pronoun_f1(path, model):
    """By group and in all: F1 over the yes-or-no answers for the listed spans."""
    cases, tally = read_cases(path), defaultdict(Counter)
    for case, document in zip(cases, resolved_cases(cases, model, "en"), strict=True):
        own = entity_at(document, *case["pronoun"])
        for side in ("right", "wrong"):
            for span in case[side]:
                for group in ("all", case["group"].partition("-")[0]):
                    tally[group][side, own is not None and own == entity_at(document, *span)] += 1
    return {
        group: 200 * own["right", True] / (2 * own["right", True] + own["right", False] + own["wrong", True])
        for group, own in sorted(tally.items())
    }


if __name__ == "__main__":
    given = arguments(__doc__, ("default", "accurate"))
    files = [*sorted((HERE / "cases").glob("*.jsonl")), *given.corpora.parent.glob("cases/everyday.jsonl")]
    for tier in given.parts:
        model, rows = None if tier == "default" else tier, []
        for path in files:
            if not (results := list(link_cases(path, model))):
                continue
            rows.append(
                [
                    f"% of {len(results)} link cases in {path.name}",
                    100 * sum(held for _, held in results) / len(results),
                ]
            )
            failed = "".join(
                f"{case['kind']}: {case['text']!r} {case.get('same') or case['different']}\n"
                for case, held in results
                if not held
            )
            (WORK / f"failed.{path.stem}.txt").write_text(failed, "utf-8")
        for name in ("en_gap", "en_winobias"):
            rows += [
                [f"{name}, {group}", f1] for group, f1 in pronoun_f1(given.corpora / name / "dev.jsonl", model).items()
            ]
        show(tier, ["", "score"], rows)
